//! Replaces a running world's graph with a recompiled one.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::{ChangeError, Overlay, World, require};
use crate::runtime::graph::{Graph, NodeId};
use crate::runtime::level::{ChangedRegions, Gate, GateId, HullId};

/// What [`World::swap_graph`] changed. It carries ids, routes and followers over to the new graph.
pub struct Swap {
    /// The gates, hints, nodes and links whose state was lost because the new graph lacks them, each in a few words.
    pub lost: Vec<String>,
    pub(crate) old: Arc<Graph>,
    pub(crate) new: Arc<Graph>,
    /// Where the solids changed, and where the banned areas changed.
    pub(crate) changed: [ChangedRegions; 2],
    /// For each old node, the new one in the same place.
    pub(crate) unmoved: Vec<Option<NodeId>>,
    /// The old ids of the gates that may now refuse a traveller that they admitted before.
    pub(crate) stricter: BTreeSet<GateId>,
    /// The old ids of the gates that were shut and are now open. For a platform, this adds its deck.
    pub(crate) opened: BTreeSet<GateId>,
    gates: Vec<Option<GateId>>,
}

impl Swap {
    /// The new id of a gate, by its name.
    pub fn gate(&self, old: GateId) -> Option<GateId> {
        *self.gates.get(old.index())?
    }

    /// The new id of a hull, by its name.
    pub fn hull(&self, old: HullId) -> Option<HullId> {
        self.new.hull_named(&self.old.hulls().get(old.index())?.name).ok()
    }

    /// The new id of a node, by its name or else by its place.
    pub fn node(&self, old: NodeId) -> Option<NodeId> {
        let name = self.old.nodes().get(old.index())?.name.as_ref();
        name.and_then(|name| self.new.node_named(name).ok()).or(self.unmoved[old.index()])
    }
}

impl std::fmt::Debug for Swap {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("Swap").field("lost", &self.lost).finish_non_exhaustive()
    }
}

impl World {
    /// Switches to a recompiled graph of the same level. It keeps everything that [`save`](World::save) holds, and also
    /// bodies and stale links. Ids may differ: pass each id, route and follower that you hold through the [`Swap`].
    pub fn swap_graph(&mut self, graph: impl Into<Arc<Graph>>) -> Result<Swap, ChangeError> {
        let (old, new) = (self.graph.clone(), graph.into());
        require(old.level.header.frame == new.level.header.frame, "the new graph has other units or another up axis")?;
        let (mut world, lost) =
            World::restore(new, &self.save()).map_err(|error| ChangeError::BadValue(error.to_string()))?;
        let new = world.graph.clone();
        let changed = [ChangedRegions::between(&old.level, &new.level), ChangedRegions::bans(&old.level, &new.level)];
        let gates = old.level.gates_in(&new.level);
        let [stricter, opened] = self.changed_gates(&new, &gates);
        let swap = Swap { lost, changed, unmoved: old.nodes.matches_in(&new.nodes), stricter, opened, gates, old, new };
        world.game_collision = self.game_collision.take();
        std::mem::swap(&mut world.bodies, &mut self.bodies);
        self.stale.remap_hulls(|hull| swap.hull(hull));
        world.set_stale_places(std::mem::take(&mut self.stale));
        *self = world;
        Ok(swap)
    }

    /// The gates that the new graph makes stricter, and those that it opens, for a traveller with any keys and phases.
    fn changed_gates(&self, new: &Graph, new_ids: &[Option<GateId>]) -> [BTreeSet<GateId>; 2] {
        let (mut stricter, mut opened) = (BTreeSet::new(), BTreeSet::new());
        for ((id, was), new_id) in (0..).map(GateId).zip(self.graph.gates()).zip(new_ids) {
            let Some(now) = new_id.map(|id| &new.gates()[id.index()]).filter(|now| *now != was) else { continue };
            let opens = self.states([was.open, now.open], |overlay| overlay.open.get(&id).copied());
            let locks = self.states([was.locked, now.locked], |overlay| overlay.locked.get(&id).copied());
            let turns_away = |open: &[bool; 2], locked: &[bool; 2]| {
                let [needed_keys, needs_keys] = [0, 1].map(|when| !open[when] && locked[when]);
                needs_keys && !(needed_keys && admits_same_keys(was, now))
            };
            stricter.extend(opens.iter().any(|open| locks.iter().any(|locked| turns_away(open, locked))).then_some(id));
            opened.extend(opens.contains(&[false, true]).then_some(id));
        }
        [stricter, opened]
    }

    /// Every `[before, after]` value that one flag of a gate has in some phase. A value set by the game does not
    /// change.
    fn states(&self, in_maps: [bool; 2], set_in: impl Fn(&Overlay) -> Option<bool>) -> Vec<[bool; 2]> {
        let common = set_in(&self.common).map_or(in_maps, |state| [state; 2]);
        self.phases.values().filter_map(set_in).map(|state| [state; 2]).chain([common]).collect()
    }
}

/// Whether the new gate, while locked, admits every set of keys that the old one did.
fn admits_same_keys(was: &Gate, now: &Gate) -> bool {
    let (fewer, more) = if now.invert { (now, was) } else { (was, now) };
    was.invert == now.invert && fewer.allow.iter().all(|key| more.allow.contains(key))
}
