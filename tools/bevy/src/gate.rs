//! Gates that the game sets, and gates that follow a door or a lift as it moves.

use bevy::prelude::*;
use nodegraph::GateKind;

use crate::tracked::{Pose, Tracked};
use crate::{NavError, NavWorld};

/// How far from a stop a transform may be, and still be at that stop.
const STOP_DISTANCE: f32 = 0.01;
const STOP_DEGREES: f32 = 1.0;

/// Sets one of the graph's gates. Removing it leaves the gate as it is.
#[derive(Clone, Component, Debug, PartialEq, Reflect)]
#[reflect(Component)]
#[require(Transform)]
pub struct Gate {
    /// The gate's name in the graph.
    pub name: String,
    /// Whether it is open.
    pub open: bool,
    /// Whether it is locked while it is shut. `None` leaves the lock as it is.
    pub locked: Option<bool>,
}

impl Gate {
    /// An open gate.
    pub fn open(name: impl Into<String>) -> Gate {
        Gate { name: name.into(), open: true, locked: None }
    }

    /// A shut gate, with the lock that the map gave it.
    pub fn shut(name: impl Into<String>) -> Gate {
        Gate { open: false, ..Gate::open(name) }
    }
}

impl Tracked for Gate {
    type Filter = ();

    fn apply(&self, level: &mut NavWorld, _: Entity, _: &Pose, is_edited: bool) -> Result<(), NavError> {
        if is_edited {
            let gate = level.world.graph().gate_named(&self.name)?;
            level.world.set_open(gate, self.open);
            if let Some(locked) = self.locked {
                level.world.set_locked(gate, locked);
            }
        }
        Ok(())
    }
}

/// A door, a bridge or a lift whose gates follow its `Transform`. Each gate is open while the transform is at that
/// gate's stop, to within 0.01 and one degree. The riders of a lift move with it.
#[derive(Clone, Component, Debug, Default, PartialEq, Reflect)]
#[reflect(Component)]
#[require(Transform)]
pub struct MovingGate {
    /// Each gate's name, and the entity's `Transform` when that gate is open.
    pub stops: Vec<(String, Transform)>,
}

impl MovingGate {
    /// A door has one stop, and a lift has one for each of its platforms.
    pub fn new<Name: Into<String>>(stops: impl IntoIterator<Item = (Name, Transform)>) -> MovingGate {
        MovingGate { stops: stops.into_iter().map(|(name, at)| (name.into(), at)).collect() }
    }
}

impl Tracked for MovingGate {
    type Filter = ();

    fn apply(&self, level: &mut NavWorld, _: Entity, pose: &Pose, _: bool) -> Result<(), NavError> {
        let graph = level.world.graph().clone();
        let gates = self.stops.iter().map(|(name, _)| graph.gate_named(name)).collect::<Result<Vec<_>, _>>()?;
        let parent = pose.global.affine() * pose.local.compute_affine().inverse();
        for (gate, (_, stop)) in gates.into_iter().zip(&self.stops) {
            let offset = parent.transform_vector3(pose.local.translation - stop.translation);
            let degrees = pose.local.rotation.angle_between(stop.rotation).to_degrees();
            let is_open = offset.length() <= STOP_DISTANCE && degrees <= STOP_DEGREES;
            level.world.set_open(gate, is_open);
            if !is_open && graph.gates()[gate.index()].kind == GateKind::Platform {
                level.world.move_deck(gate, level.frame.vector_to_map(offset))?;
            }
        }
        Ok(())
    }
}
