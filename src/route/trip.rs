//! One traveller in one world: what it may use, what that costs, and the work spent so far.

use std::sync::Arc;

use super::live::LiveLinks;
use super::{Collision, Costs, Leg, RequestError, Traveller};
use crate::geometry::{Move, Moves};
use crate::graph::{Edge, End, GateId, Gates, Graph, HullId, Layer};
use crate::probe::{Gait, GateCrossing, Prober, Scratch};
use crate::world::{View, World};

#[derive(Default)]
pub(super) struct ProbeScratch {
    pub probe: Scratch,
    pub crossings: Vec<GateCrossing>,
    pub live: LiveLinks,
    pub spare: Spare,
}

/// Emptied lists, for the next route to fill.
#[derive(Default)]
pub(super) struct Spare {
    pub steps: Vec<Step>,
    pub flags: Vec<bool>,
    pub legs: Vec<Leg>,
}

/// Why work stopped short.
pub(super) enum Halt {
    OverBudget,
    /// It can go on from where it is.
    Paused,
}

/// A move that the level allows. Its gates may not.
#[derive(Clone, Debug)]
pub(super) struct Hop {
    pub by: Move,
    /// With every gate open.
    pub cost: f32,
    pub gates: Gates,
    /// The platforms that must be shut.
    pub away: Gates,
    /// The link, unless a moveprobe found the hop.
    pub link: Option<Edge>,
    /// The steps that it comes to, if it leads round blockers.
    pub detour: Option<Arc<[Step]>>,
}

impl Hop {
    /// A straight one that passes no gate.
    pub fn free(by: Move, cost: f32) -> Hop {
        Hop { by, cost, gates: Gates::new(), away: Gates::new(), link: None, detour: None }
    }
}

#[derive(Clone, Debug)]
pub(super) struct Step {
    pub to: End,
    pub hop: Hop,
}

impl Step {
    /// Itself or, if it leads round blockers, the steps that do.
    pub fn unfolded(self) -> Vec<Step> {
        let Some(detour) = &self.hop.detour else { return vec![self] };
        let mut steps = detour.to_vec();
        steps.last_mut().into_iter().for_each(|last| last.to = self.to);
        steps
    }
}

pub(super) struct Trip<'a> {
    pub view: View<'a>,
    pub traveller: &'a Traveller,
    pub graph: &'a Graph,
    pub hull: HullId,
    pub layer: &'a Layer,
    /// The moves that it can make and may use.
    pub moves: Moves,
    /// The moves that it may use on a forced link, which needs no ability.
    forced_moves: Moves,
    /// Whether there are blockers, and they count.
    pub heeds_blockers: bool,
    /// Whether anything makes a cost differ from the graph's own.
    pub is_priced: bool,
    /// For moves off the graph under custom collision.
    ghost: Option<Gait>,
    pub scratch: &'a mut ProbeScratch,
    pub budget: u64,
    pub spent: u64,
    /// No piece of work begins once this much is spent.
    pub pause_at: u64,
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
        traveller.costs.check()?;
        let view = world.view(&traveller.phases);
        Ok(Trip {
            heeds_blockers: traveller.collision != Collision::Builtin && view.has_blockers(),
            is_priced: view.has_dangers()
                || world.stale.affect(hull)
                || !graph.areas.list.is_empty()
                || traveller.costs != Costs::default(),
            ghost: (traveller.collision == Collision::Custom)
                .then(|| graph.header.gait_of(&graph.hulls()[hull.index()]).ghostly()),
            layer: graph.layer(hull),
            view,
            traveller,
            graph,
            hull,
            moves,
            forced_moves,
            scratch,
            budget: u64::MAX,
            spent: 0,
            pause_at: u64::MAX,
        })
    }

    /// For a move off the graph.
    pub fn prober(&mut self) -> Prober<'_> {
        self.prober_for(true)
    }

    pub fn prober_for(&mut self, off_graph: bool) -> Prober<'_> {
        let solid = self.graph.prober(self.hull, &mut self.scratch.probe);
        if !off_graph {
            return solid;
        }
        let level = self.view.world.own.as_ref().map_or(solid.level, |own| own);
        Prober { level, gait: self.ghost.as_ref().unwrap_or(solid.gait), ..solid }
    }

    /// Whether the survey, which knows only the compiled level and the solid hull, speaks for moves off the graph.
    #[inline]
    pub fn is_surveyed_off_graph(&self) -> bool {
        self.ghost.is_none() && self.view.world.own.is_none()
    }

    /// Probes the level with the decks of the platforms that are open now.
    pub fn as_it_stands<T>(&mut self, work: impl FnOnce(&mut Prober<'_>) -> T) -> T {
        let view = self.view.clone();
        self.prober().among_decks(&|platform| view.is_open(GateId(platform)), work)
    }

    /// Whether the links as compiled will not do.
    pub fn is_live(&self) -> bool {
        self.heeds_blockers || self.is_priced
    }

    /// Whether the traveller may use the hop's move, whatever its gates say.
    #[inline]
    pub fn may_make(&self, hop: &Hop) -> bool {
        hop.link.as_ref().map_or(self.moves.contains(hop.by), |edge| self.may_take(edge))
    }

    #[inline]
    pub fn may_go_on(&self) -> Result<(), Halt> {
        if self.spent < self.pause_at { Ok(()) } else { Err(Halt::Paused) }
    }

    /// Counts one node expansion or probe.
    pub fn spend(&mut self) -> Result<(), Halt> {
        if self.spent >= self.budget {
            return Err(Halt::OverBudget);
        }
        self.spent += 1;
        Ok(())
    }

    pub fn admits(&self, gate: GateId) -> bool {
        self.view.toll(gate, &self.traveller.keys).is_some()
    }

    /// What passing the gates costs, or `None` if one bars the way or a platform that must be `away` is in it.
    pub fn tolls(&self, gates: &[GateId], away: &[GateId]) -> Option<f32> {
        let tolls = gates.iter().map(|&gate| self.view.toll(gate, &self.traveller.keys));
        if away.iter().any(|&platform| self.view.is_open(platform)) { None } else { tolls.sum() }
    }

    /// What the hop costs now, or `None` if a gate bars it.
    pub fn cost_of(&self, hop: &Hop) -> Option<f32> {
        Some(hop.cost + self.tolls(&hop.gates, &hop.away)?)
    }

    /// Whether the traveller may use the link's move, whatever its gates say.
    #[inline]
    pub fn may_take(&self, edge: &Edge) -> bool {
        self.moves.contains(edge.by)
            || edge.detail != 0 && self.layer.detail(edge).forced && self.forced_moves.contains(edge.by)
    }

    /// What the link costs now, or `None` if its move or a gate bars it.
    #[inline(always)]
    pub fn link_cost(&self, edge: &Edge) -> Option<f32> {
        match edge.detail {
            _ if !self.may_take(edge) => None,
            0 => Some(edge.cost),
            _ => Some(edge.cost + self.tolls(&self.layer.detail(edge).gates, &self.layer.detail(edge).away)?),
        }
    }

    pub fn link_hop(&self, edge: &Edge) -> Hop {
        Hop {
            by: edge.by,
            cost: edge.cost,
            gates: self.layer.detail(edge).gates.clone(),
            away: self.layer.detail(edge).away.clone(),
            link: Some(*edge),
            detour: None,
        }
    }
}
