//! Putting a recompiled graph under a running world.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::{ChangeError, Overlay, World};
use crate::runtime::graph::{Graph, NodeId};
use crate::runtime::level::{ChangedRegions, Gate, GateId, HullId};

/// What [`World::swap_graph`] changed. It carries ids, routes and followers over to the new graph.
pub struct Swap {
    /// The gates and hints whose state was lost because the new graph lacks them, each in a few words.
    pub lost: Vec<String>,
    pub(crate) old: Arc<Graph>,
    pub(crate) new: Arc<Graph>,
    /// The solids, and the areas that are banned.
    pub(crate) changed: [ChangedRegions; 2],
    /// For each old node, the new one in the same place.
    pub(crate) unmoved: Vec<Option<NodeId>>,
    /// By their old ids, the gates that may turn away someone whom they admitted.
    pub(crate) stricter: BTreeSet<GateId>,
    /// The same for those that were shut and are open, which puts a platform's deck in the way.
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
    /// Takes up a recompiled graph of the same level. All that [`save`](World::save) holds stays, and so do bodies
    /// and stale links. Ids may differ: pass each that you hold, each route and each follower through the [`Swap`].
    pub fn swap_graph(&mut self, graph: impl Into<Arc<Graph>>) -> Result<Swap, ChangeError> {
        let (old, new) = (self.graph.clone(), graph.into());
        if old.level.header.frame != new.level.header.frame {
            return Err(ChangeError::BadValue("the new graph has other units or another up axis".to_owned()));
        }
        let (mut world, lost) =
            World::restore(new.clone(), &self.save()).map_err(|error| ChangeError::BadValue(error.to_string()))?;
        let changed = [ChangedRegions::between(&old.level, &new.level), ChangedRegions::bans(&old.level, &new.level)];
        let gates = old.level.gates_in(&new.level);
        let [stricter, opened] = self.restated_gates(&new, &gates);
        let swap = Swap { lost, changed, unmoved: old.nodes.matches_in(&new.nodes), stricter, opened, gates, old, new };
        world.own = self.own.take();
        std::mem::swap(&mut world.bodies, &mut self.bodies);
        std::mem::swap(&mut world.stale, &mut self.stale);
        world.stale.rename_hulls(|hull| swap.hull(hull));
        *self = world;
        Ok(swap)
    }

    /// The gates that the new graph makes stricter, and those that it opens, for a traveller with any keys and phases.
    fn restated_gates(&self, new: &Graph, new_ids: &[Option<GateId>]) -> [BTreeSet<GateId>; 2] {
        let (mut stricter, mut opened) = (BTreeSet::new(), BTreeSet::new());
        for ((id, was), new_id) in (0..).map(GateId).zip(self.graph.gates()).zip(new_ids) {
            let Some(now) = new_id.map(|id| &new.gates()[id.index()]).filter(|now| *now != was) else { continue };
            let opens = self.states([was.open, now.open], |overlay| overlay.open.get(&id).copied());
            let locks = self.states([was.locked, now.locked], |overlay| overlay.locked.get(&id).copied());
            let turns_away = |open: &[bool; 2], locked: &[bool; 2]| match [0, 1].map(|when| !open[when] && locked[when])
            {
                [_, false] => false,
                [false, true] => true,
                [true, true] => !honours_keys(was, now),
            };
            stricter.extend(opens.iter().any(|open| locks.iter().any(|locked| turns_away(open, locked))).then_some(id));
            opened.extend(opens.contains(&[false, true]).then_some(id));
        }
        [stricter, opened]
    }

    /// Each way in which a traveller may see one flag of a gate, before and after. What the game has set outlives a swap.
    fn states(&self, in_maps: [bool; 2], set_in: impl Fn(&Overlay) -> Option<bool>) -> Vec<[bool; 2]> {
        let common = set_in(&self.common).map_or(in_maps, |state| [state; 2]);
        self.phases.values().filter_map(set_in).map(|state| [state; 2]).chain([common]).collect()
    }
}

/// Whether all who passed the gate while it was locked still do.
fn honours_keys(was: &Gate, now: &Gate) -> bool {
    let (fewer, more) = if now.invert { (now, was) } else { (was, now) };
    was.invert == now.invert && fewer.allow.iter().all(|key| more.allow.contains(key))
}
