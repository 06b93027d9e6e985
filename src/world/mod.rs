//! What changes in play, over an immutable graph.

mod sight;

use std::sync::Arc;

pub use sight::SightHit;

use crate::graph::{GateId, Graph};

/// The run-time state of one level. It is small: cloning it shares the graph.
///
/// Methods that take an id panic if it belongs to another graph and is out of range here.
#[derive(Clone, Debug)]
pub struct World {
    graph: Arc<Graph>,
    gates: Vec<GateState>,
}

#[derive(Clone, Copy, Debug)]
struct GateState {
    open: bool,
    locked: bool,
}

impl World {
    /// The level as its map starts it.
    pub fn new(graph: impl Into<Arc<Graph>>) -> World {
        let graph = graph.into();
        let gates = graph.gates().iter().map(|gate| GateState { open: gate.open, locked: gate.locked }).collect();
        World { graph, gates }
    }

    /// The graph underneath.
    pub fn graph(&self) -> &Arc<Graph> {
        &self.graph
    }

    /// Whether the gate is open now.
    pub fn is_open(&self, gate: GateId) -> bool {
        self.gates[gate.index()].open
    }

    /// Whether the gate, while shut, turns away those without its keys.
    pub fn is_locked(&self, gate: GateId) -> bool {
        self.gates[gate.index()].locked
    }

    /// Opens or shuts a gate.
    pub fn set_open(&mut self, gate: GateId, open: bool) {
        self.gates[gate.index()].open = open;
    }

    /// Locks or unlocks a gate.
    pub fn set_locked(&mut self, gate: GateId, locked: bool) {
        self.gates[gate.index()].locked = locked;
    }

    /// What passing the gate costs the holder of these keys, or `None` if it turns them away.
    pub(crate) fn toll(&self, id: GateId, keys: &[String]) -> Option<f32> {
        let gate = &self.graph.gates()[id.index()];
        match self.gates[id.index()] {
            GateState { open: true, .. } => Some(0.0),
            GateState { locked: false, .. } => Some(gate.cost),
            _ => (keys.iter().any(|key| gate.allow.contains(key)) != gate.invert).then_some(0.0),
        }
    }
}
