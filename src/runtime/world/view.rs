//! A read-only view of a world for one request: the common state, with the request's phases applied.

use std::collections::BTreeMap;
use std::sync::Arc;

use smallvec::SmallVec;

use super::blocker::PlacedBlocker;
use super::danger::PlacedDanger;
use super::items::{Items, Placed};
use super::{Claim, Overlay, World};
use crate::base::collision::{Region, Solid, SolidShape, Solids};
use crate::runtime::graph::NodeId;
use crate::runtime::level::{GateId, HullId};

/// A stack of overlays. Its [`Solids`] are the enabled blockers.
#[derive(Clone)]
pub(crate) struct View<'a> {
    pub world: &'a World,
    /// The common state comes first. Later overlays override earlier ones.
    overlays: SmallVec<[&'a Overlay; 4]>,
}

impl<'a> View<'a> {
    /// The owner that blockers have as solids, which is no gate's id.
    pub const BLOCKER: u32 = u32::MAX;

    pub(super) fn new(world: &'a World, phases: impl Iterator<Item = &'a Overlay>) -> View<'a> {
        View { world, overlays: std::iter::once(&world.common).chain(phases).collect() }
    }

    /// The number of the request's phases that the world has.
    pub fn phase_count(&self) -> usize {
        self.overlays.len() - 1
    }

    fn latest<T>(&self, of: impl Fn(&'a Overlay) -> Option<T>) -> Option<T> {
        self.overlays.iter().rev().find_map(|overlay| of(overlay))
    }

    pub fn is_open(&self, gate: GateId) -> bool {
        self.latest(|overlay| overlay.open.get(&gate).copied()).unwrap_or(self.world.graph.gates()[gate.index()].open)
    }

    pub fn is_locked(&self, gate: GateId) -> bool {
        self.lock(gate).unwrap_or(self.world.graph.gates()[gate.index()].locked)
    }

    /// The lock state that the game has set, if any. It applies to every hull.
    fn lock(&self, gate: GateId) -> Option<bool> {
        self.latest(|overlay| overlay.locked.get(&gate).copied())
    }

    /// The cost of passing the gate for a hull with these keys, or `None` if the gate does not admit it.
    pub fn gate_cost(&self, id: GateId, hull: HullId, keys: &[String]) -> Option<f32> {
        let gate = &self.world.graph.gates()[id.index()];
        if self.is_open(id) {
            Some(0.0)
        } else if self.lock(id).unwrap_or_else(|| self.world.graph.level.starts_locked(id, hull)) {
            (keys.iter().any(|key| gate.allow.contains(key)) != gate.invert).then_some(0.0)
        } else {
            Some(gate.cost)
        }
    }

    /// The claim or cool-down that is in force on a hint, if any.
    pub(super) fn claim(&self, node: NodeId) -> Option<&'a Claim> {
        let mut released = SmallVec::<[&String; 2]>::new();
        self.overlays.iter().rev().filter_map(|overlay| overlay.claims.get(&node)).find(|claim| match claim {
            Claim::HeldBy(owner) => !released.contains(&owner),
            Claim::Released { owner, free_at } => {
                released.push(owner);
                *free_at > self.world.clock
            }
        })
    }

    /// Whether the node is an enabled hint that is not cooling down, and that nobody but `asker` holds.
    pub fn is_free_hint(&self, node: NodeId, asker: Option<&str>) -> bool {
        let Some(hint) = &self.world.graph.nodes[node].hint else { return false };
        self.latest(|overlay| overlay.hints_enabled.get(&node).copied()).unwrap_or(hint.enabled)
            && self.claim(node).is_none_or(|claim| matches!(claim, Claim::HeldBy(owner) if asker == Some(owner)))
    }

    pub fn has_blockers(&self) -> bool {
        self.overlays.iter().any(|overlay| !overlay.blockers.by_place.is_empty())
    }

    pub fn has_dangers(&self) -> bool {
        self.overlays.iter().any(|overlay| !overlay.dangers.by_place.is_empty())
    }

    pub(super) fn blocker(&self, id: &str) -> Option<&'a Arc<PlacedBlocker>> {
        self.latest(|overlay| overlay.blockers.by_id.get(id))?.as_ref()
    }

    pub(super) fn danger(&self, id: &str) -> Option<&'a Arc<PlacedDanger>> {
        self.latest(|overlay| overlay.dangers.by_id.get(id))?.as_ref()
    }

    pub(super) fn all_blockers(&self) -> BTreeMap<&'a str, &'a PlacedBlocker> {
        let ids = self.overlays.iter().flat_map(|overlay| overlay.blockers.by_id.keys());
        ids.filter_map(|id| Some((id.as_str(), &**self.blocker(id)?))).collect()
    }

    /// The enabled blockers that touch the region, ignoring height. Their order depends on the world's history.
    pub fn blockers_near(&self, region: Region) -> SmallVec<[&'a PlacedBlocker; 8]> {
        let mut near = SmallVec::new();
        self.any_blocker(&region, |blocker| {
            near.push(blocker);
            false
        });
        near
    }

    /// Like `blockers_near`, for dangers.
    pub fn dangers_near(&self, region: Region) -> SmallVec<[&'a PlacedDanger; 8]> {
        let mut near = SmallVec::new();
        self.any_danger(&region, |danger| {
            near.push(danger);
            false
        });
        near
    }

    /// Whether `counts` holds for one of `blockers_near`. It stops at the first.
    pub fn any_blocker(&self, region: &Region, counts: impl FnMut(&'a PlacedBlocker) -> bool) -> bool {
        self.any_item(region, |overlay| &overlay.blockers, counts)
    }

    pub fn any_danger(&self, region: &Region, counts: impl FnMut(&'a PlacedDanger) -> bool) -> bool {
        self.any_item(region, |overlay| &overlay.dangers, counts)
    }

    fn any_item<T: Placed + 'a>(
        &self,
        region: &Region,
        items: impl Fn(&'a Overlay) -> &'a Items<T>,
        mut counts: impl FnMut(&'a T) -> bool,
    ) -> bool {
        self.overlays.iter().enumerate().any(|(depth, overlay)| {
            items(overlay).by_place.any(region, |item| {
                self.overlays[depth + 1..].iter().all(|over| !items(over).by_id.contains_key(item.id())) && counts(item)
            })
        })
    }
}

impl Solids for View<'_> {
    fn visit(&self, region: &Region, found: &mut dyn FnMut(Solid<'_>)) {
        for blocker in self.blockers_near(*region) {
            if region.touches(blocker.bounds.min, blocker.bounds.max) {
                found(Solid { owner: View::BLOCKER, shape: SolidShape::Convex(&blocker.solid) });
            }
        }
    }
}
