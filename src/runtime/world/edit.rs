//! Changes to the common state, or to one phase. A refused change changes nothing.

use std::sync::Arc;

use super::blocker::PlacedBlocker;
use super::danger::PlacedDanger;
use super::items::{Items, Placed};
use super::{Blocker, BlockerShape, Claim, Danger, Effect, Limits, Overlay, View, World, require};
use crate::runtime::graph::{NodeId, UnknownName};
use crate::runtime::level::{GateId, GateKind};
use crate::runtime::probe::Reason;

/// Why a change was refused.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ChangeError {
    /// A number or a shape is out of range.
    #[error("{0}")]
    BadValue(String),
    /// The blocker does not exist, or has another owner. One error covers both, so owners cannot detect each other.
    #[error("this owner has no blocker {0:?}")]
    UnknownBlocker(String),
    /// There is no such danger.
    #[error("no danger is called {0:?}")]
    UnknownDanger(String),
    /// The body has been removed, or is another world's.
    #[error("there is no such body")]
    UnknownBody,
    /// It names a level or a node that is not there.
    #[error(transparent)]
    UnknownName(#[from] UnknownName),
    /// The id is in use.
    #[error("the id {0:?} is taken")]
    DuplicateId(String),
    /// There would be more blockers than the limit, which is given.
    #[error("the limit of {0} blockers is reached")]
    TooMany(usize),
    /// The node is no hint, or the hint is not free, or it is not this owner's to release.
    #[error("{0}")]
    HintUnavailable(String),
    /// A probe refused a new node or link.
    #[error("{message}")]
    #[non_exhaustive]
    Refused {
        /// The kind of refusal.
        reason: Reason,
        /// The hull, the move, and what stopped it where.
        message: String,
    },
    /// There would be more added nodes, or more edited links, than the limit, which is given.
    #[error("the limit of {0} {1} is reached")]
    TooManyEdits(usize, &'static str),
}

/// Changes a [`World`]: its common state, or one phase.
#[derive(Debug)]
pub struct Edit<'a> {
    world: &'a mut World,
    phase: Option<String>,
}

impl<'a> Edit<'a> {
    pub(super) fn new(world: &'a mut World, phase: Option<String>) -> Edit<'a> {
        Edit { world, phase }
    }

    fn view(&self) -> View<'_> {
        self.world.view(self.phase.as_slice())
    }

    pub(super) fn overlay(&mut self) -> &mut Overlay {
        let Some(name) = &self.phase else { return &mut self.world.common };
        self.world.phases.entry(name.clone()).or_insert_with(|| Overlay::new(self.world.graph.units()))
    }

    /// Opens or shuts a gate.
    pub fn set_open(&mut self, gate: GateId, open: bool) {
        assert!(gate.index() < self.world.graph.gates().len(), "the gate is another graph's");
        if open {
            self.world.deck_offsets.remove(&gate);
        }
        // Games repeat this call on every tick.
        if self.overlay().open.insert(gate, open) != Some(open) {
            // A deck that leaves may uncover a way.
            self.world.log_gate(gate, open || self.world.graph.gates()[gate.index()].kind == GateKind::Platform);
        }
    }

    /// Locks or unlocks a gate.
    pub fn set_locked(&mut self, gate: GateId, locked: bool) {
        assert!(gate.index() < self.world.graph.gates().len(), "the gate is another graph's");
        if self.overlay().locked.insert(gate, locked) != Some(locked) {
            self.world.log_gate(gate, !locked);
        }
    }

    /// Adds a blocker and returns its id. Without an `id`, it generates one that this world has not generated before.
    pub fn add_blocker(
        &mut self,
        owner: &str,
        id: Option<&str>,
        shape: BlockerShape,
        enabled: bool,
    ) -> Result<String, ChangeError> {
        let is_used = |id: &str| self.world.overlays().any(|overlay| overlay.blockers.by_id.contains_key(id));
        let (number, made) = (self.world.ids_made + 1..)
            .map(|number| (number, format!("~{number}")))
            .find(|(_, id)| !is_used(id))
            .unwrap_or_default();
        let chosen = id.unwrap_or(&made);
        // One owner may use an id in several phases. Any other reuse would let one blocker hide another.
        let same_id: Vec<_> =
            self.world.overlays().filter_map(|overlay| overlay.blockers.by_id.get(chosen)?.as_ref()).collect();
        if same_id.iter().any(|other| self.phase.is_none() || other.blocker.owner != owner)
            || self.view().blocker(chosen).is_some()
        {
            return Err(ChangeError::DuplicateId(chosen.to_owned()));
        }
        let blocker = Blocker { id: chosen.to_owned(), owner: owner.to_owned(), enabled, shape };
        let placed = PlacedBlocker::new(blocker, self.world.graph.up(), Some(&self.world.limits))?;
        self.check_blocker_limits(owner)?;
        self.put_blocker(chosen, Some(placed));
        self.world.ids_made = if id.is_none() { number } else { self.world.ids_made };
        Ok(chosen.to_owned())
    }

    /// Gives a blocker another shape, enables or disables it, or both.
    pub fn update_blocker(
        &mut self,
        owner: &str,
        id: &str,
        shape: Option<BlockerShape>,
        enabled: Option<bool>,
    ) -> Result<(), ChangeError> {
        let (old, limits) = (self.owned_blocker(owner, id)?, shape.is_some().then_some(&self.world.limits));
        let blocker =
            Blocker { shape: shape.unwrap_or(old.shape.clone()), enabled: enabled.unwrap_or(old.enabled), ..old };
        let placed = PlacedBlocker::new(blocker, self.world.graph.up(), limits)?;
        // A phase that changes a common blocker gets a copy of its own.
        let lacks_copy = |name| self.world.phases.get(name).is_none_or(|own| !own.blockers.by_id.contains_key(id));
        if self.phase.as_ref().is_some_and(lacks_copy) {
            self.check_blocker_limits(owner)?;
        }
        self.put_blocker(id, Some(placed));
        Ok(())
    }

    /// Removes a blocker. Removing a common blocker also removes it from every phase.
    pub fn remove_blocker(&mut self, owner: &str, id: &str) -> Result<(), ChangeError> {
        self.owned_blocker(owner, id)?;
        self.put_blocker(id, None);
        if self.phase.is_none() {
            let is_its_copy =
                |item: &Option<Arc<PlacedBlocker>>| item.as_ref().is_none_or(|copy| copy.blocker.owner == owner);
            let with_copies =
                self.world.phases.iter().filter(|(_, phase)| phase.blockers.by_id.get(id).is_some_and(is_its_copy));
            for name in with_copies.map(|(name, _)| name.clone()).collect::<Vec<_>>() {
                self.world.edit_phase(&name).put_blocker(id, None);
            }
        }
        Ok(())
    }

    /// Removes an owner's blockers and releases its hints. An edit of the common state does so in every phase too.
    pub fn remove_owner(&mut self, owner: &str) {
        let blockers = self.world.blockers(owner, self.phase.as_slice());
        for id in Vec::from_iter(blockers.into_iter().map(|blocker| blocker.id.clone())) {
            self.remove_blocker(owner, &id).ok();
        }
        for node in self.world.overlays().flat_map(|overlay| overlay.claims.keys().copied()).collect::<Vec<_>>() {
            self.release_hint(node, owner, 0.0).ok();
        }
        if self.phase.is_none() {
            for name in self.world.phases.keys().cloned().collect::<Vec<_>>() {
                self.world.edit_phase(&name).remove_owner(owner);
            }
        }
    }

    /// Adds a danger or, if there is one of that id, replaces it, which is how a danger moves.
    pub fn set_danger(&mut self, id: &str, danger: Danger) -> Result<(), ChangeError> {
        let placed = PlacedDanger::new(id, danger, self.world.graph.up())?;
        self.put_danger(id, Some(placed));
        Ok(())
    }

    /// Removes a danger.
    pub fn remove_danger(&mut self, id: &str) -> Result<(), ChangeError> {
        self.view().danger(id).ok_or_else(|| ChangeError::UnknownDanger(id.to_owned()))?;
        self.put_danger(id, None);
        // Remove the phases' markers that hid this danger, or they would hide the next danger with this id.
        for phase in self.world.phases.values_mut().filter(|_| self.phase.is_none()) {
            phase.dangers.by_id.retain(|own, item| own != id || item.is_some());
        }
        Ok(())
    }

    /// Enables or disables a hint. Routes can use its node in either case.
    pub fn set_hint_enabled(&mut self, node: NodeId, enabled: bool) -> Result<(), ChangeError> {
        self.require_hint(node, self.world.graph.nodes[node].hint.is_some(), "is not a hint")?;
        self.overlay().hints_enabled.insert(node, enabled);
        Ok(())
    }

    /// Claims a free hint, so that searches no longer return it to others.
    pub fn claim_hint(&mut self, node: NodeId, owner: &str) -> Result<(), ChangeError> {
        self.require_hint(node, self.view().is_free_hint(node, Some(owner)), "is not a free hint")?;
        self.overlay().claims.insert(node, Claim::HeldBy(owner.to_owned()));
        Ok(())
    }

    /// Releases a hint. It is free again after `cooldown` seconds of the world's clock.
    pub fn release_hint(&mut self, node: NodeId, owner: &str, cooldown: f32) -> Result<(), ChangeError> {
        let is_held = self.view().claim(node) == Some(&Claim::HeldBy(owner.to_owned()));
        self.require_hint(node, is_held, "is not held by this owner")?;
        require(cooldown >= 0.0 && cooldown.is_finite(), "a cool-down must be 0 or more")?;
        let free_at = self.world.clock + f64::from(cooldown);
        self.overlay().claims.insert(node, Claim::Released { owner: owner.to_owned(), free_at });
        Ok(())
    }

    fn require_hint(&self, node: NodeId, holds: bool, problem: &str) -> Result<(), ChangeError> {
        let message = || format!("{} {problem}", self.world.graph.node_label(node));
        if holds { Ok(()) } else { Err(ChangeError::HintUnavailable(message())) }
    }

    fn owned_blocker(&self, owner: &str, id: &str) -> Result<Blocker, ChangeError> {
        let found = self.view().blocker(id).map(|placed| placed.blocker.clone());
        found.filter(|blocker| blocker.owner == owner).ok_or_else(|| ChangeError::UnknownBlocker(id.to_owned()))
    }

    fn check_blocker_limits(&self, owner: &str) -> Result<(), ChangeError> {
        let Limits { per_owner, total, .. } = self.world.limits;
        let counts = &self.world.blocker_counts;
        if counts.values().sum::<usize>() >= total {
            return Err(ChangeError::TooMany(total));
        }
        if *counts.get(owner).unwrap_or(&0) < per_owner { Ok(()) } else { Err(ChangeError::TooMany(per_owner)) }
    }

    pub(super) fn put_blocker(&mut self, id: &str, new: Option<PlacedBlocker>) {
        let hides = self.phase.is_some() && self.world.common.blockers.by_id.contains_key(id);
        self.record_change(id, new.as_ref(), |overlay| &overlay.blockers, Effect::Blocks);
        if let Some(added) = &new {
            self.world.count_blocker(&added.blocker.owner, 1);
        }
        if let Some(replaced) = self.overlay().blockers.by_id.get(id).cloned().flatten() {
            self.world.count_blocker(&replaced.blocker.owner, -1);
        }
        self.overlay().blockers.set(id, new.map(Arc::new), hides);
    }

    pub(super) fn put_danger(&mut self, id: &str, new: Option<PlacedDanger>) {
        let hides = self.phase.is_some() && self.world.common.dangers.by_id.contains_key(id);
        self.record_change(id, new.as_ref(), |overlay| &overlay.dangers, Effect::Endangers);
        self.overlay().dangers.set(id, new.map(Arc::new), hides);
    }

    /// Stamps and logs the places that a change to an item may affect.
    fn record_change<T: Placed>(
        &mut self,
        id: &str,
        new: Option<&T>,
        items: fn(&Overlay) -> &Items<T>,
        effect: Effect,
    ) {
        let (mut places, new) = (self.world.places_of(id, items), new.and_then(Placed::active_bounds));
        self.world.log_replaced(&places, new, effect);
        places.extend(new);
        let World { changes, phases, .. } = &mut *self.world;
        if self.phase.is_none() {
            places.iter().for_each(|&place| changes.record(place));
        }
        // A phase that hides the item is stamped too, since removing that phase will reveal it.
        let hiding = phases.iter().filter(|(_, overlay)| items(overlay).by_id.contains_key(id)).map(|(name, _)| name);
        for phase in hiding.chain(&self.phase) {
            places.iter().for_each(|&place| changes.record_in(phase, place));
        }
    }
}
