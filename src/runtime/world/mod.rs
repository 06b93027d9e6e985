//! What changes in play, over an immutable graph.

mod atlas;
mod blocker;
mod bodies;
mod changes;
mod danger;
mod edit;
mod grid;
mod items;
mod save;
mod sight;
mod stale;
mod swap;
mod view;

use std::collections::BTreeMap;
use std::sync::Arc;

pub use atlas::{Atlas, Crossing, CrossingKind, Whereabouts};
pub use blocker::{Blocker, BlockerShape, Limits};
pub(crate) use bodies::{AvoidanceState, Bodies, Rank};
pub use bodies::{BodyId, Capsule};
pub use danger::{Danger, Falloff};
pub use edit::{ChangeError, Edit};
pub use save::{RestoreError, SavedWorld};
pub use sight::SightHit;
pub use swap::Swap;
pub(crate) use view::View;

use crate::base::collision::{GameCollision, OwnCollision};
use crate::base::geometry::Units;
use crate::runtime::graph::{Graph, NodeId};
use crate::runtime::level::GateId;
pub(crate) use blocker::PlacedBlocker;
use changes::ChangeLog;
pub(crate) use danger::PlacedDanger;
use items::Items;
use stale::StalePlaces;

/// The run-time state of one level. Cloning it shares the graph.
///
/// State is common to all, or belongs to a named phase, where it is seen over the common state by those who ask
/// for that phase. Methods that take an id panic if it belongs to another graph and is out of range here.
#[derive(Clone, Debug)]
pub struct World {
    graph: Arc<Graph>,
    limits: Limits,
    common: Overlay,
    phases: BTreeMap<String, Overlay>,
    /// Seconds.
    clock: f64,
    /// How many blocker ids have been made up.
    ids_made: u64,
    /// By owner, over all phases.
    blocker_counts: BTreeMap<String, usize>,
    pub(crate) own: Option<GameCollision>,
    pub(crate) bodies: Bodies,
    pub(crate) stale: StalePlaces,
    /// To anything that bears on links' costs.
    pub(crate) changes: ChangeLog,
    /// To blockers alone, so that dangers on the move cost followers nothing.
    pub(crate) blocker_changes: ChangeLog,
    /// Changes whenever a gate does.
    pub(crate) gate_stamp: u64,
}

/// What differs from the map in one phase, or for everyone.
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
    /// It cools down until `free_at` by the world's clock. In a phase, it goes on hiding that owner's common claim.
    Released {
        owner: String,
        free_at: f64,
    },
}

impl World {
    /// The level as its map starts it.
    pub fn new(graph: impl Into<Arc<Graph>>) -> World {
        let graph = graph.into();
        let (limits, phases) = (Limits::new(graph.units()), BTreeMap::new());
        World {
            common: Overlay::new(graph.units()),
            bodies: Bodies::new(graph.units()),
            own: None,
            stale: StalePlaces::default(),
            blocker_changes: ChangeLog::new(),
            gate_stamp: changes::new_stamp(),
            graph,
            limits,
            phases,
            clock: 0.0,
            ids_made: 0,
            blocker_counts: BTreeMap::new(),
            changes: ChangeLog::new(),
        }
    }

    /// The graph underneath.
    pub fn graph(&self) -> &Arc<Graph> {
        &self.graph
    }

    /// Makes the moveprobes off the graph read the game's collision instead of the level in the graph file, or with
    /// `None` read the level again. They place a route's ends, move directly, join the graph and smooth. Links are
    /// still trusted as they were compiled, and sight, water, gates and blockers are as before.
    pub fn set_own_collision(&mut self, collision: Option<Arc<dyn OwnCollision>>) {
        self.own = collision.map(|collision| GameCollision { collision, up: self.graph.up() });
    }

    /// For changing the common state.
    pub fn edit(&mut self) -> Edit<'_> {
        Edit::new(self, None)
    }

    /// For changing what is seen in one phase alone. A phase needs no declaring.
    pub fn edit_phase(&mut self, name: &str) -> Edit<'_> {
        Edit::new(self, Some(name.to_owned()))
    }

    /// Forgets all that was changed in a phase.
    pub fn remove_phase(&mut self, name: &str) {
        let Some(overlay) = self.phases.remove(name) else { return };
        overlay.blockers.by_id.values().flatten().for_each(|gone| self.count_blocker(&gone.blocker.owner, -1));
        (self.changes, self.blocker_changes, self.gate_stamp) =
            (ChangeLog::new(), ChangeLog::new(), changes::new_stamp());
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

    /// Moves the clock on, which ends hints' cool-downs and stale links. A time that is negative or not finite is ignored.
    pub fn advance(&mut self, seconds: f32) {
        self.clock += if seconds.is_finite() { f64::from(seconds.max(0.0)) } else { 0.0 };
        self.forget_stale_places();
    }

    /// Whether the gate is open in the common state.
    pub fn is_open(&self, gate: GateId) -> bool {
        self.view(&[]).is_open(gate)
    }

    /// Whether the gate, while shut, turns away those without its keys, in the common state.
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

    /// An owner's blockers as they are seen in those phases, disabled ones too, in the order of their ids.
    pub fn blockers(&self, owner: &str, phases: &[String]) -> Vec<&Blocker> {
        self.view(phases)
            .all_blockers()
            .into_values()
            .map(|placed| &placed.blocker)
            .filter(|blocker| blocker.owner == owner)
            .collect()
    }

    /// The common state under those phases, of which a later one overrides an earlier.
    pub(crate) fn view(&self, phases: &[String]) -> View<'_> {
        View::new(self, phases.iter().filter_map(|name| self.phases.get(name)))
    }
}
