//! The state that changes in play, on top of an immutable graph: gates, blockers, dangers, hints and bodies.

mod atlas;
mod blocker;
mod bodies;
mod changes;
mod danger;
mod edit;
mod graph_edits;
mod grid;
mod intent;
mod items;
mod save;
mod sight;
mod squares;
mod stale;
mod swap;
mod view;

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::Vec3;

pub use atlas::{Atlas, Crossing, CrossingKind, Whereabouts};
pub use blocker::{Blocker, BlockerShape, Limits};
pub(crate) use bodies::{Bodies, FollowerState, PlacedBody, check_capsule};
pub use bodies::{BodyId, Capsule};
pub use danger::{Danger, Falloff};
pub use edit::{ChangeError, Edit};
pub use graph_edits::{ForcedLink, NewNode, NodePair};
pub use save::{RestoreError, SavedWorld};
pub use sight::SightHit;
pub use swap::Swap;
pub(crate) use view::View;

use crate::base::collision::{GameCollision, OwnCollision};
use crate::base::geometry::{Bounds, Units, is_in_range};
use crate::runtime::graph::{Graph, NodeId};
use crate::runtime::level::{GateId, GateKind};
use crate::runtime::probe::LARGE_GRAPH;
pub(crate) use blocker::PlacedBlocker;
pub(crate) use changes::{ChangeLog, Effect};
pub(crate) use danger::PlacedDanger;
pub(crate) use intent::{Class, Intent, Queue, Rank, RideStage, Seat, Segment, Turn, nearest_on};
use items::{Items, Placed};
use squares::ChangedSquares;
pub(crate) use stale::StalePlaces;

/// The run-time state of one level. Cloning it shares the graph.
///
/// State is either common to everyone or belongs to a named phase. For a request in that phase, the phase's state
/// overrides the common state. Methods that take an id panic if it belongs to another graph and is out of range here.
#[derive(Clone, Debug)]
pub struct World {
    graph: Arc<Graph>,
    limits: Limits,
    common: Overlay,
    phases: BTreeMap<String, Overlay>,
    /// Seconds.
    clock: f64,
    /// The number in the last blocker id that was generated.
    ids_made: u64,
    /// The number of blockers of each owner, over all phases.
    blocker_counts: BTreeMap<String, usize>,
    pub(crate) game_collision: Option<GameCollision>,
    pub(crate) bodies: Bodies,
    pub(crate) stale: StalePlaces,
    /// Changes to blockers, dangers and stale places, which all affect the costs of links.
    pub(crate) changes: ChangedSquares,
    /// The changes that followers heed, in order.
    pub(crate) log: ChangeLog,
    /// How far the game has moved each deck from its place in the map.
    pub(crate) deck_offsets: BTreeMap<GateId, Vec3>,
    /// Changes whenever a gate does.
    pub(crate) gate_stamp: u64,
}

/// The differences from the map's initial state, in one phase or in the common state.
#[derive(Clone, Debug)]
struct Overlay {
    open: BTreeMap<GateId, bool>,
    locked: BTreeMap<GateId, bool>,
    blockers: Items<PlacedBlocker>,
    dangers: Items<PlacedDanger>,
    hints_enabled: BTreeMap<NodeId, bool>,
    claims: BTreeMap<NodeId, Claim>,
}

impl Overlay {
    fn new(units: Units) -> Overlay {
        Overlay {
            open: BTreeMap::new(),
            locked: BTreeMap::new(),
            blockers: Items::new(units),
            dangers: Items::new(units),
            hints_enabled: BTreeMap::new(),
            claims: BTreeMap::new(),
        }
    }
}

#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
enum Claim {
    HeldBy(String),
    /// The hint is unavailable until the clock reaches `free_at`. In a phase, this also hides the owner's common claim.
    Released {
        owner: String,
        free_at: f64,
    },
}

/// Fails with [`ChangeError::BadValue`] unless the condition holds.
fn require(holds: bool, message: impl ToString) -> Result<(), ChangeError> {
    if holds { Ok(()) } else { Err(ChangeError::BadValue(message.to_string())) }
}

impl World {
    /// Creates a world in the map's initial state. It also [warms](Graph::warm) a graph of up to 4,096 nodes.
    pub fn new(graph: impl Into<Arc<Graph>>) -> World {
        let graph = graph.into();
        if graph.nodes().len() <= LARGE_GRAPH {
            graph.warm();
        }
        World::cold(graph)
    }

    /// A world whose graph builds each index when a request first needs it.
    pub(crate) fn cold(graph: Arc<Graph>) -> World {
        let (limits, phases) = (Limits::new(graph.units()), BTreeMap::new());
        World {
            common: Overlay::new(graph.units()),
            bodies: Bodies::new(graph.units()),
            game_collision: None,
            stale: StalePlaces::default(),
            log: ChangeLog::default(),
            deck_offsets: BTreeMap::new(),
            gate_stamp: changes::new_stamp(),
            changes: ChangedSquares::new(graph.settings().link_range.max(graph.units().inch() as f32)),
            graph,
            limits,
            phases,
            clock: 0.0,
            ids_made: 0,
            blocker_counts: BTreeMap::new(),
        }
    }

    /// The graph that this world is based on. Adding or removing a node or a link replaces it.
    pub fn graph(&self) -> &Arc<Graph> {
        &self.graph
    }

    /// Makes run-time moveprobes use the game's collision instead of the level in the graph file. `None` restores the
    /// level. These probes place a route's ends, test direct moves, join the graph and smooth. Compiled links, sight,
    /// water, gates and blockers are not affected.
    pub fn set_own_collision(&mut self, collision: Option<Arc<dyn OwnCollision>>) {
        self.game_collision = collision.map(|collision| GameCollision { collision, up: self.graph.up() });
        self.renew_added_links();
    }

    /// Returns an editor for the common state.
    pub fn edit(&mut self) -> Edit<'_> {
        Edit::new(self, None)
    }

    /// Returns an editor for one phase. A phase does not need to be declared first.
    pub fn edit_phase(&mut self, name: &str) -> Edit<'_> {
        Edit::new(self, Some(name.to_owned()))
    }

    /// Discards every change that was made in a phase.
    pub fn remove_phase(&mut self, name: &str) {
        let Some(overlay) = self.phases.get(name) else { return };
        let blockers =
            Vec::from_iter(overlay.blockers.by_id.keys().flat_map(|id| self.places_of(id, |each| &each.blockers)));
        let dangers =
            Vec::from_iter(overlay.dangers.by_id.keys().flat_map(|id| self.places_of(id, |each| &each.dangers)));
        let gates = Vec::from_iter(overlay.open.keys().chain(overlay.locked.keys()).copied());
        self.changes.remove_phase(name);
        self.log_replaced(&blockers, None, Effect::Blocks);
        self.log_replaced(&dangers, None, Effect::Endangers);
        gates.into_iter().for_each(|gate| self.log_gate(gate, true));
        for removed in self.phases.remove(name).iter().flat_map(|overlay| overlay.blockers.by_id.values().flatten()) {
            self.count_blocker(&removed.blocker.owner, -1);
        }
    }

    /// Logs that the items at the `old` places were replaced. One may have hidden another, so each counts both ways.
    fn log_replaced(&mut self, old: &[Bounds], new: Option<Bounds>, effect: Effect) {
        old.iter().for_each(|&place| self.log.record(place, Effect::Opens));
        old.iter().copied().chain(new).for_each(|place| self.log.record(place, effect));
    }

    fn log_gate(&mut self, gate: GateId, may_open_a_way: bool) {
        self.gate_stamp = changes::new_stamp();
        let place = self.graph.level.gate_bounds(gate).unwrap_or(Bounds::EVERYWHERE);
        self.log.record(place, Effect::Switches);
        if may_open_a_way {
            self.log.record(place, Effect::Opens);
        }
    }

    fn overlays(&self) -> impl Iterator<Item = &Overlay> {
        std::iter::once(&self.common).chain(self.phases.values())
    }

    /// The bounds of the item with that id in each overlay. A change to one of them can hide or reveal any other.
    fn places_of<T: Placed>(&self, id: &str, items: impl Fn(&Overlay) -> &Items<T>) -> Vec<Bounds> {
        self.overlays().filter_map(|overlay| items(overlay).by_id.get(id)?.as_ref()?.active_bounds()).collect()
    }

    fn count_blocker(&mut self, owner: &str, change: isize) {
        match self.blocker_counts.get(owner).unwrap_or(&0).saturating_add_signed(change) {
            0 => self.blocker_counts.remove(owner),
            count => self.blocker_counts.insert(owner.to_owned(), count),
        };
    }

    /// The limits on blockers.
    pub fn limits(&self) -> Limits {
        self.limits
    }

    /// Sets the limits on later changes. Blockers that exist stay.
    pub fn set_limits(&mut self, limits: Limits) -> Result<(), ChangeError> {
        self.limits = limits.check()?;
        Ok(())
    }

    /// Advances the clock, which ends hints' cool-downs and stale links. A negative or non-finite time is ignored.
    pub fn advance(&mut self, seconds: f32) {
        self.clock += if seconds.is_finite() { f64::from(seconds.max(0.0)) } else { 0.0 };
        self.expire_stale_places();
    }

    /// Whether the gate is open in the common state.
    pub fn is_open(&self, gate: GateId) -> bool {
        self.view(&[]).is_open(gate)
    }

    /// Whether the gate is locked in the common state. A gate that is shut and locked admits travellers by their keys.
    pub fn is_locked(&self, gate: GateId) -> bool {
        self.view(&[]).is_locked(gate)
    }

    /// Opens or shuts a gate for everyone.
    pub fn set_open(&mut self, gate: GateId, open: bool) {
        self.edit().set_open(gate, open);
    }

    /// Locks or unlocks a gate for everyone.
    pub fn set_locked(&mut self, gate: GateId, locked: bool) {
        self.edit().set_locked(gate, locked);
    }

    /// Says that the game has moved a lift's deck by `offset` from where the map has this platform. Call it on each
    /// tick of a ride, and the followers on the deck move with it. Opening the platform puts its deck back.
    pub fn move_deck(&mut self, platform: GateId, offset: impl Into<[f32; 3]>) -> Result<(), ChangeError> {
        let (offset, gate) = (offset.into(), self.graph.gates().get(platform.index()));
        require(gate.is_some_and(|gate| gate.kind == GateKind::Platform), "only a platform has a deck")?;
        require(is_in_range(offset.into()), "a deck's offset must be a position in range")?;
        self.deck_offsets.insert(platform, self.graph.to_z_up(offset));
        Ok(())
    }

    /// An owner's blockers in those phases, including disabled ones, sorted by id.
    pub fn blockers(&self, owner: &str, phases: &[String]) -> Vec<&Blocker> {
        let all = self.view(phases).all_blockers().into_values().map(|placed| &placed.blocker);
        all.filter(|blocker| blocker.owner == owner).collect()
    }

    /// The common state with those phases applied. A later phase overrides an earlier one.
    pub(crate) fn view(&self, phases: &[String]) -> View<'_> {
        View::new(self, phases.iter().filter_map(|name| self.phases.get(name)))
    }
}
