//! Adds to a diagnosis what the traveller must press or take, or which button or key it cannot reach.

use super::explorer::Explorer;
use super::order::{Closure, State};
use super::{Stop, has_openers};
use crate::base::wording;
use crate::runtime::graph::Graph;
use crate::runtime::level::{Entity, EntityId, Gate, GateId};
use crate::runtime::route::budget::Halt;
use crate::runtime::route::{Diagnosis, Request, RequestError, Router};
use crate::runtime::world::World;

/// The most stops or gates that a message describes.
const MAX_CLAUSES: usize = 12;

/// The gates' names in backticks.
pub(super) fn quote(graph: &Graph, gates: &[GateId]) -> String {
    wording::list(graph.gate_names(gates).into_iter().map(|name| format!("`{name}`")), 6)
}

/// `find_gates` returns the fewest gates that would give a route, among those that a predicate accepts.
pub(in crate::runtime::route) fn advise(
    router: &mut Router,
    world: &World,
    request: &Request,
    find_gates: impl FnOnce(&mut Router, &dyn Fn(GateId) -> bool) -> Option<Vec<GateId>>,
    diagnosis: &mut Diagnosis,
) -> Result<(), RequestError> {
    let graph = world.graph();
    if !has_openers(graph) {
        return Ok(());
    }
    let mut explorer = Explorer::new(router, world, &request.traveller)?;
    let planned = explorer.plan(request);
    let (mut clauses, mut separator) = (Vec::new(), "; ");
    if let Ok(Some(plan)) = planned {
        (clauses, separator) = (plan.stops.iter().map(|stop| stop.describe(graph)).collect(), ", then ");
        diagnosis.stops = plan.stops;
    } else if !diagnosis.blocked_by.is_empty() {
        let has_opener = explorer.locks.opened_by(&explorer.locks.openers);
        // The way that the mapper meant is more likely to be through gates that buttons open.
        let gates = find_gates(explorer.router, &|gate| has_opener[gate.index()]);
        let gates = gates.unwrap_or_else(|| diagnosis.blocked_by.clone());
        explorer.renew_budget();
        if let Ok(Some((start, closure))) = explorer.closure_of(request) {
            for &gate in &gates {
                clauses.push(explorer.describe_gate(&start, &closure, gate, &mut diagnosis.out_of_reach));
            }
            if gates.iter().all(|gate| closure.widest.gates[gate.index()].admits) {
                clauses.push(match planned {
                    Ok(_) => "but there is no order in which that leads to the goal".to_owned(),
                    Err(_) => "but the search for an order to do that in reached its limit".to_owned(),
                });
            }
        }
        diagnosis.out_of_reach.sort_unstable();
        diagnosis.out_of_reach.dedup();
    }
    if clauses.len() > MAX_CLAUSES {
        let more = clauses.drain(MAX_CLAUSES - 1..).len();
        clauses.push(format!("{more} more"));
    }
    if !clauses.is_empty() {
        diagnosis.message += &format!("; {}", clauses.join(separator));
    }
    Ok(())
}

impl Explorer<'_> {
    fn closure_of(&mut self, request: &Request) -> Result<Option<(State, Closure)>, Halt> {
        let Some(start) = self.start(request)? else { return Ok(None) };
        self.closure(&start, &[]).map(|closure| Some((start, closure)))
    }

    /// The entities that help to open a gate, and that the closure does not reach.
    pub fn out_of_reach(&self, closure: &Closure, gate: GateId) -> Vec<EntityId> {
        let helps = |&entity: &EntityId| self.locks.gates_of(entity).any(|own| own == gate);
        self.locks.openers.iter().copied().filter(helps).filter(|id| !closure.done.used.contains(id)).collect()
    }

    /// Says how to open one gate, or why the traveller cannot.
    fn describe_gate(
        &self,
        start: &State,
        closure: &Closure,
        gate: GateId,
        out_of_reach: &mut Vec<EntityId>,
    ) -> String {
        let (graph, name) = (self.graph, quote(self.graph, &[gate]));
        let (mut progress, mut used) = (start.progress.clone(), Vec::new());
        for errand in closure.errands.iter().filter(|errand| self.locks.gates_of(errand.entity).any(|own| own == gate))
        {
            if !self.locks.is_useful(&progress, errand.entity) {
                continue;
            }
            let opens = self.locks.apply(&mut progress, errand.entity).into_iter().filter(|&own| own == gate).collect();
            let at = graph.to_map_axes(errand.spot.end.pose.at);
            used.push(Stop { entity: errand.entity, at, after_legs: 0, opens }.describe(graph));
            if progress.gates[gate.index()].admits {
                return wording::list(used, 6);
            }
        }
        let missing = self.out_of_reach(closure, gate);
        out_of_reach.extend(&missing);
        if !missing.is_empty() {
            return describe_missing(graph, gate, &missing);
        }
        let Gate { allow, invert, .. } = &graph.gates()[gate.index()];
        let is_key = |entity: &Entity| !invert && entity.key.as_ref().is_some_and(|key| allow.contains(key));
        if graph.openings().iter().any(|opening| opening.gate == gate) || graph.entities().iter().any(is_key) {
            format!("what opens {name} is not for {}", graph.hull_name(self.traveller.hull))
        } else {
            format!("no button or key opens {name}")
        }
    }
}

pub(super) fn describe_missing(graph: &Graph, gate: GateId, missing: &[EntityId]) -> String {
    let label = |&id: &EntityId| {
        let entity = graph.level.entity(id);
        format!("the {} `{}` at {}", entity.kind, entity.name, graph.show_point(entity.centre()))
    };
    let (names, verb) =
        (wording::list(missing.iter().map(label), 4), if missing.len() == 1 { "opens" } else { "open" });
    format!("{names}, which {verb} {}, cannot be reached", quote(graph, &[gate]))
}
