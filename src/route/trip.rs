//! One traveller in one world: what it may use, what that costs, and the work spent so far.

use super::{RequestError, Traveller};
use crate::geometry::{Move, Moves};
use crate::graph::{Edge, End, GateId, Gates, Graph, HullId, Layer};
use crate::probe::{Cause, Crossing, Prober, Scratch, Spot, Stop};
use crate::world::World;

#[derive(Default)]
pub(super) struct ProbeScratch {
    pub probe: Scratch,
    crossings: Vec<Crossing>,
}

pub(super) struct OverBudget;

/// A move that the level allows. Its gates may not.
#[derive(Clone, Debug)]
pub(super) struct Hop {
    pub by: Move,
    /// With every gate open.
    pub cost: f32,
    pub gates: Gates,
    /// The link, unless a moveprobe found the hop.
    pub link: Option<Edge>,
}

#[derive(Clone, Debug)]
pub(super) struct Step {
    pub to: End,
    pub hop: Hop,
}

pub(super) struct Trip<'a> {
    pub world: &'a World,
    pub graph: &'a Graph,
    pub hull: HullId,
    pub layer: &'a Layer,
    /// The moves that it can make and may use.
    pub moves: Moves,
    /// The moves that it may use on a forced link, which needs no ability.
    forced_moves: Moves,
    pub keys: &'a [String],
    pub scratch: &'a mut ProbeScratch,
    pub budget: u64,
    pub spent: u64,
}

impl<'a> Trip<'a> {
    pub fn new(
        world: &'a World,
        traveller: &'a Traveller,
        scratch: &'a mut ProbeScratch,
    ) -> Result<Trip<'a>, RequestError> {
        let (graph, hull): (&Graph, _) = (world.graph(), traveller.hull);
        let able = graph.hulls().get(hull.index()).ok_or(RequestError::UnknownHull(hull))?.moves;
        let usual = if able.contains(Move::Walk) { able.without(Move::Fly) } else { able };
        let moves = traveller.moves.map_or(usual, |asked| asked.shared_with(able));
        let forced_moves = traveller.moves.unwrap_or_else(|| Move::ALL.iter().copied().collect());
        let (layer, keys) = (graph.layer(hull), traveller.keys.as_slice());
        Ok(Trip { world, graph, hull, layer, moves, forced_moves, keys, scratch, budget: u64::MAX, spent: 0 })
    }

    pub fn prober(&mut self) -> Prober<'_> {
        self.graph.prober(self.hull, &mut self.scratch.probe)
    }

    /// Counts one node expansion or probe.
    pub fn spend(&mut self) -> Result<(), OverBudget> {
        if self.spent >= self.budget {
            return Err(OverBudget);
        }
        self.spent += 1;
        Ok(())
    }

    pub fn admits(&self, gate: GateId) -> bool {
        self.world.toll(gate, self.keys).is_some()
    }

    fn tolls(&self, gates: &[GateId]) -> Option<f32> {
        gates.iter().map(|&gate| self.world.toll(gate, self.keys)).sum()
    }

    /// What the hop costs now, or `None` if a gate bars it.
    pub fn cost_of(&self, hop: &Hop) -> Option<f32> {
        Some(hop.cost + self.tolls(&hop.gates)?)
    }

    /// Whether the traveller may use the link's move, whatever its gates say.
    #[inline]
    pub fn may_take(&self, edge: &Edge) -> bool {
        self.moves.contains(edge.by)
            || edge.detail != 0 && self.layer.detail(edge).forced && self.forced_moves.contains(edge.by)
    }

    /// What the link costs now, or `None` if its move or a gate bars it.
    #[inline]
    pub fn link_cost(&self, edge: &Edge) -> Option<f32> {
        match edge.detail {
            _ if !self.may_take(edge) => None,
            0 => Some(edge.cost),
            _ => Some(edge.cost + self.tolls(&self.layer.detail(edge).gates)?),
        }
    }

    pub fn link_hop(&self, edge: &Edge) -> Hop {
        Hop { by: edge.by, cost: edge.cost, gates: self.layer.detail(edge).gates.clone(), link: Some(*edge) }
    }

    /// The move between two positions that needs no graph, if they are near enough and the level allows it.
    pub fn direct(&mut self, start: End, goal: End) -> Result<Option<Hop>, OverBudget> {
        let near = start.spot.at.distance(goal.spot.at) <= self.graph.settings().local_limit;
        let allowed =
            start.node.is_none() && goal.node.is_none() && (near || start.spot.move_to(goal.spot) == Some(Move::Fly));
        if allowed { self.connect(start.spot, goal.spot) } else { Ok(None) }
    }

    /// A move off the graph. Jumps are for nodes alone, so only a drop can stand in for a walk.
    pub fn connect(&mut self, from: Spot, to: Spot) -> Result<Option<Hop>, OverBudget> {
        let Some(by) = from.move_to(to) else { return Ok(None) };
        let may_drop = by == Move::Walk && self.moves.contains(Move::Drop);
        if !self.moves.contains(by) && !may_drop {
            return Ok(None);
        }
        match self.attempt(by, from, to)? {
            Ok(hop) => Ok(self.moves.contains(by).then_some(hop)),
            Err(stop) if may_drop && stop.cause.may_be_a_drop() => Ok(self.attempt(Move::Drop, from, to)?.ok()),
            Err(_) => Ok(None),
        }
    }

    pub fn attempt(&mut self, by: Move, from: Spot, to: Spot) -> Result<Result<Hop, Stop>, OverBudget> {
        self.spend()?;
        let proved = self.prober().attempt(by, from, to);
        Ok(proved.map(|()| Hop {
            by,
            cost: from.at.distance(to.at) * by.cost_factor(),
            gates: self.gates_crossed(),
            link: None,
        }))
    }

    /// The gates that a move passes, or the first thing to stop it, be it the level or a gate.
    pub fn probe(&mut self, by: Move, from: Spot, to: Spot) -> Result<Gates, Stop> {
        let proved = self.prober().attempt(by, from, to);
        let gates = self.gates_crossed();
        match self.scratch.crossings.iter().find(|crossing| !self.admits(GateId(crossing.owner))) {
            Some(shut) if proved.is_ok() || by != Move::Jump => Err(Stop::by(shut.owner, Cause::Gate, shut.at)),
            _ => proved.map(|()| gates),
        }
    }

    fn gates_crossed(&mut self) -> Gates {
        let ProbeScratch { probe, crossings } = self.scratch;
        self.graph.prober(self.hull, probe).crossings(&self.graph.gate_solids, crossings);
        crossings.iter().map(|crossing| GateId(crossing.owner)).collect()
    }
}
