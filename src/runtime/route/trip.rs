//! One traveller in one world: what it may use, what that costs, and the work spent so far.

use std::sync::Arc;

use super::link_cache::LiveLinks;
use super::{Collision, Costs, Leg, RequestError, Traveller};
use crate::base::geometry::{Move, Moves};
use crate::runtime::graph::{Edge, Endpoint, Gates, Graph, HullLinks, Part, gates_of_all};
use crate::runtime::level::{GateId, HullId};
use crate::runtime::probe::{GateCrossing, HullParams, Prober, Scratch};
use crate::runtime::world::{View, World};

#[derive(Default)]
pub(crate) struct ProbeScratch {
    pub probe: Scratch,
    pub crossings: Vec<GateCrossing>,
    pub live: LiveLinks,
    pub spare: BufferPool,
}

/// Emptied lists, for the next route to fill.
#[derive(Default)]
pub(crate) struct BufferPool {
    pub steps: Vec<Step>,
    pub flags: Vec<bool>,
    pub legs: Vec<Leg>,
}

/// Which collision a move is probed against.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Probing {
    /// The compiled level.
    Link,
    /// The game's own collision, if it has given one.
    Shortcut,
    /// The same, and under custom collision only its floors.
    OffGraph,
}

/// Why work stopped short.
pub(crate) enum Halt {
    OverBudget,
    /// It can go on from where it is.
    Paused,
}

/// A move that the level allows. Its gates may not.
#[derive(Clone, Debug)]
pub(crate) struct Hop {
    pub by: Move,
    /// With every gate open.
    pub cost: f32,
    pub gates: Gates,
    /// The platforms that must be shut.
    pub away: Gates,
    /// The link, unless a moveprobe found the hop.
    pub link: Option<Edge>,
    /// A jump's height above its take-off.
    pub apex: Option<f32>,
    /// The steps that it comes to, if there are several: round blockers, out of a ban, or to and from a jump.
    pub steps: Option<Arc<[Step]>>,
}

impl Hop {
    /// A straight one that passes no gate.
    pub fn free(by: Move, cost: f32) -> Hop {
        Hop { by, cost, gates: Gates::new(), away: Gates::new(), link: None, apex: None, steps: None }
    }

    /// One that stands for several steps, of which `by` is the main move.
    pub fn of_steps(by: Move, steps: Vec<Step>) -> Hop {
        let hops = || steps.iter().map(|step| &step.hop);
        let (gates, away) = (gates_of_all(hops().map(|hop| &hop.gates)), gates_of_all(hops().map(|hop| &hop.away)));
        let cost = hops().map(|hop| hop.cost).sum();
        Hop { gates, away, steps: Some(steps.into()), ..Hop::free(by, cost) }
    }

    /// Whether it is a walk that leaves the straight line.
    pub fn goes_round(&self) -> bool {
        self.by == Move::Walk && self.steps.is_some()
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Step {
    pub to: Endpoint,
    pub hop: Hop,
}

impl Step {
    /// Itself, or the steps that it stands for.
    pub fn unfolded(self) -> Vec<Step> {
        let Some(mut steps) = self.hop.steps.as_deref().map(<[Step]>::to_vec) else { return vec![self] };
        steps.last_mut().into_iter().for_each(|last| last.to = self.to);
        steps
    }
}

pub(crate) struct Trip<'a> {
    pub view: View<'a>,
    pub traveller: &'a Traveller,
    pub graph: &'a Graph,
    pub hull: HullId,
    pub hull_links: &'a HullLinks,
    /// The moves that it can make and may use.
    pub moves: Moves,
    /// The moves that it may use on a forced link, which needs no ability.
    forced_moves: Moves,
    /// Whether there are blockers, and they count.
    pub heeds_blockers: bool,
    /// Whether anything makes a cost differ from the graph's own.
    pub is_priced: bool,
    /// For moves off the graph under custom collision.
    ghost: Option<HullParams>,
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
                || !graph.level.areas.list.is_empty()
                || traveller.costs != Costs::default(),
            ghost: (traveller.collision == Collision::Custom)
                .then(|| graph.level.params_of(graph.level.hull(hull)).ignoring_walls()),
            hull_links: graph.hull_links(hull),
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
        self.prober_for(Probing::OffGraph)
    }

    pub fn prober_for(&mut self, probing: Probing) -> Prober<'_> {
        let compiled = self.graph.level.prober(self.hull, &mut self.scratch.probe);
        let own = self.view.world.own.as_ref().filter(|_| probing != Probing::Link);
        let ghost = self.ghost.as_ref().filter(|_| probing == Probing::OffGraph);
        Prober { level: own.map_or(compiled.level, |own| own), params: ghost.unwrap_or(compiled.params), ..compiled }
    }

    /// Whether the survey applies. It covers only the compiled level and the solid hull.
    #[inline]
    pub fn is_surveyed(&self, probing: Probing) -> bool {
        probing == Probing::Link
            || self.view.world.own.is_none() && (probing == Probing::Shortcut || self.ghost.is_none())
    }

    /// Probes the level with the decks of the platforms that are open now.
    pub fn with_open_platforms<T>(&mut self, work: impl FnOnce(&mut Prober<'_>) -> T) -> T {
        let view = self.view.clone();
        self.prober().with_platforms(&|platform| view.is_open(GateId(platform)), work)
    }

    /// Whether the links as compiled will not do.
    pub fn is_live(&self) -> bool {
        self.heeds_blockers || self.is_priced
    }

    /// Whether the traveller may use the hop's move, whatever its gates say.
    #[inline]
    pub fn may_make(&self, hop: &Hop) -> bool {
        let mut steps = hop.steps.iter().flat_map(|steps| steps.iter());
        match &hop.link {
            Some(edge) => self.may_take(edge),
            None => self.moves.contains(hop.by) && steps.all(|step| self.moves.contains(step.hop.by)),
        }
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
        self.view.gate_cost(gate, self.hull, &self.traveller.keys).is_some()
    }

    /// What passing the gates costs, or `None` if one bars the way or a platform that must be `away` is in it.
    pub fn gate_costs(&self, gates: &[GateId], away: &[GateId]) -> Option<f32> {
        let gate_costs = gates.iter().map(|&gate| self.view.gate_cost(gate, self.hull, &self.traveller.keys));
        if away.iter().any(|&platform| self.view.is_open(platform)) { None } else { gate_costs.sum() }
    }

    /// What the hop costs now, or `None` if a gate bars it.
    pub fn cost_of(&self, hop: &Hop) -> Option<f32> {
        Some(hop.cost + self.gate_costs(&hop.gates, &hop.away)?)
    }

    /// Whether the traveller may use the link's move, whatever its gates say.
    #[inline]
    pub fn may_take(&self, edge: &Edge) -> bool {
        if edge.attributes == 0 {
            return self.moves.contains(edge.by);
        }
        let attributes = self.hull_links.attributes(edge);
        if attributes.forced {
            return self.moves.contains(edge.by) || self.forced_moves.contains(edge.by);
        }
        let needed = self.hull_links.moves_needed(edge);
        self.moves.shared_with(needed) == needed
    }

    /// What the link costs now, or `None` if its move or a gate bars it.
    #[inline(always)]
    pub fn link_cost(&self, edge: &Edge) -> Option<f32> {
        match edge.attributes {
            _ if !self.may_take(edge) => None,
            0 => Some(edge.cost),
            _ => Some(
                edge.cost
                    + self
                        .gate_costs(&self.hull_links.attributes(edge).gates, &self.hull_links.attributes(edge).away)?,
            ),
        }
    }

    pub fn link_hop(&self, edge: &Edge) -> Hop {
        let (attributes, link) = (self.hull_links.attributes(edge), Some(*edge));
        let step = |Part { by, to, cost, gates, away, apex, .. }| Step {
            to: Endpoint { node: None, pose: to },
            hop: Hop { by, cost, gates, away, link, apex, steps: None },
        };
        Hop {
            by: edge.by,
            cost: edge.cost,
            gates: attributes.gates.clone(),
            away: attributes.away.clone(),
            link,
            apex: attributes.apex,
            steps: (!attributes.parts.is_empty()).then(|| attributes.parts.iter().cloned().map(step).collect()),
        }
    }
}
