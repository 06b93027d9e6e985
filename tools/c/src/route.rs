//! The result of a request. C reads it through pointers to single structs, so those structs can gain fields.

use std::ffi::c_char;
use std::mem::MaybeUninit;
use std::sync::{Arc, Weak};

use nodegraph::{Graph, Leg, Outcome, Route, Traveller};

use crate::arguments::{output, required};
use crate::status::{Failure, NgStatus, free, guard};
use crate::text::Text;
use crate::values::{NG_NO_NODE, NgMove, NgVec3, bit_of};

/// How a request ended. Only a route that arrived or is partial has legs.
#[repr(i32)]
#[derive(Clone, Copy, Default)]
pub enum NgOutcome {
    /// The route is new, or its last request was an error.
    #[default]
    None = 0,
    /// The route reaches the goal.
    Arrived = 1,
    /// It ends at the reachable node nearest the goal.
    Partial = 2,
    /// There is no route. ng_router_explain says why.
    Unreachable = 3,
    /// The hull cannot be at the start.
    BadStart = 4,
    /// The hull cannot be at the goal.
    BadGoal = 5,
    /// The budget ran out.
    OverBudget = 6,
}

/// A route as a whole. Later versions may add fields at the end.
#[repr(C)]
#[derive(Default)]
pub struct NgSummary {
    pub outcome: NgOutcome,
    /// A route from a node to itself has no legs.
    pub leg_count: u32,
    pub length: f32,
    pub cost: f32,
    /// The node expansions plus probes that it took, which is what a budget counts.
    pub work: u64,
}

/// One move of a route. Later versions may add fields at the end, so never step from one leg to the next.
#[repr(C)]
pub struct NgLeg {
    pub r#move: NgMove,
    pub from: NgVec3,
    pub to: NgVec3,
    /// The node at its end, or NG_NO_NODE.
    pub node: u32,
    pub cost: f32,
    /// For a proved jump, how far above `from` its parabola peaks. Otherwise 0.
    pub apex: f32,
    pub gate_count: u32,
    pub tag_count: u32,
    /// The gates that it passes, open or not.
    pub gates: *const u32,
    /// A forced link's tags.
    pub tags: *const *const c_char,
    /// A forced link's action, or NULL.
    pub action: *const c_char,
    /// A forced link's data as JSON, or NULL.
    pub data: *const c_char,
    /// The name of the teleporter, jump pad, lift or ladder that it uses, or NULL.
    pub entity: *const c_char,
}

/// A leg, and the memory that it points to.
struct LentLeg {
    leg: NgLeg,
    _memory: (Vec<u32>, Vec<Text>, Vec<*const c_char>, [Text; 3]),
}

impl LentLeg {
    fn new(leg: &Leg, graph: &Graph) -> LentLeg {
        let gates = Vec::from_iter(leg.gates.iter().map(|gate| gate.0));
        let tag_texts = Vec::from_iter(leg.labels.tags.iter().map(|tag| Text::new(tag)));
        let tags = Vec::from_iter(tag_texts.iter().map(Text::as_ptr));
        let [action, data] = [&leg.action, &leg.labels.data].map(|text| Text::or_null(text.as_deref()));
        let entity = Text::or_null(leg.entity.map(|entity| graph.entities()[entity.index()].name.as_str()));
        let leg = NgLeg {
            r#move: bit_of(leg.by),
            from: leg.from.into(),
            to: leg.to.into(),
            node: leg.node.map_or(NG_NO_NODE, u32::from),
            cost: leg.cost,
            apex: leg.apex.unwrap_or(0.0),
            gate_count: gates.len() as u32,
            tag_count: tags.len() as u32,
            gates: gates.as_ptr(),
            tags: tags.as_ptr(),
            action: action.as_ptr(),
            data: data.as_ptr(),
            entity: entity.as_ptr(),
        };
        LentLeg { leg, _memory: (gates, tag_texts, tags, [action, data, entity]) }
    }
}

/// Where a router puts its answer. Keep one for each character, and fill it again.
#[derive(Default)]
pub struct NgRoute {
    summary: NgSummary,
    legs: Vec<LentLeg>,
    pub(crate) found: Option<Found>,
}

/// What it takes to check a route later.
pub(crate) struct Found {
    pub route: Route,
    pub traveller: Traveller,
    /// Weak, so that a forgotten route does not keep a level in memory.
    pub graph: Weak<Graph>,
}

impl NgRoute {
    /// Gives back the old route, whose memory a router can use again.
    pub(crate) fn clear(&mut self) -> Option<Route> {
        self.summary = NgSummary::default();
        self.legs.clear();
        self.found.take().map(|found| found.route)
    }

    pub(crate) fn fill(&mut self, outcome: Outcome, work: u64, traveller: &Traveller, graph: &Arc<Graph>) {
        let (outcome, route) = match outcome {
            Outcome::Arrived(route) => (NgOutcome::Arrived, Some(route)),
            Outcome::Partial(route) => (NgOutcome::Partial, Some(route)),
            Outcome::BadStart(_) => (NgOutcome::BadStart, None),
            Outcome::BadGoal(_) => (NgOutcome::BadGoal, None),
            Outcome::OverBudget => (NgOutcome::OverBudget, None),
            _ => (NgOutcome::Unreachable, None),
        };
        let (length, cost) = route.as_ref().map_or((0.0, 0.0), |route| (route.length, route.cost));
        self.legs.extend(route.iter().flat_map(|route| &route.legs).map(|leg| LentLeg::new(leg, graph)));
        self.summary = NgSummary { outcome, leg_count: self.legs.len() as u32, length, cost, work };
        self.found = route.map(|route| Found { route, traveller: traveller.clone(), graph: Arc::downgrade(graph) });
    }
}

/// An empty route.
#[unsafe(no_mangle)]
pub extern "C" fn ng_route_new(route: Option<&mut MaybeUninit<Option<Box<NgRoute>>>>) -> NgStatus {
    guard(|| output(route, "route").map(|out| *out = Some(Box::default())))
}

/// Frees the route, with its summary and its legs.
#[unsafe(no_mangle)]
pub extern "C" fn ng_route_free(route: Option<Box<NgRoute>>) {
    free(route);
}

/// The route as a whole. It lasts until the route is filled again or freed.
#[unsafe(no_mangle)]
pub extern "C" fn ng_route_summary(
    route: Option<&NgRoute>,
    summary: Option<&mut MaybeUninit<*const NgSummary>>,
) -> NgStatus {
    guard(|| {
        let summary = output(summary, "summary")?;
        *summary = &required(route, "route")?.summary;
        Ok(())
    })
}

/// One leg, from 0. It and all that it points to last until the route is filled again or freed.
#[unsafe(no_mangle)]
pub extern "C" fn ng_route_leg(
    route: Option<&NgRoute>,
    index: u32,
    leg: Option<&mut MaybeUninit<*const NgLeg>>,
) -> NgStatus {
    guard(|| {
        let (leg, legs) = (output(leg, "leg")?, &required(route, "route")?.legs);
        let beyond = || Failure::new(NgStatus::NotFound, format!("there is no leg {index} among {}", legs.len()));
        *leg = &legs.get(index as usize).ok_or_else(beyond)?.leg;
        Ok(())
    })
}

#[cfg(test)]
mod tests {
    use std::ffi::CStr;

    use nodegraph::{Request, Router, World};

    use super::*;

    // No sample graph has labels on a link, so the tests in C cannot see these.
    #[test]
    fn a_leg_lends_what_the_mapper_wrote_on_its_link() {
        let world = World::new(Graph::load(concat!(env!("CARGO_MANIFEST_DIR"), "/../../graphs/depot.graph")).unwrap());
        let outcome = Router::new().route(&world, &Request::new("spawn", "vent")).unwrap();
        let mut leg = outcome.route().unwrap().legs[0].clone();
        leg.action = Some("pull\0lever".to_owned());
        (leg.labels.tags, leg.labels.data) = (vec!["wet".to_owned(), "loud".to_owned()], Some("[1]".to_owned()));

        let lent = LentLeg::new(&leg, world.graph());
        drop(leg);
        let NgLeg { action, data, tags, tag_count, .. } = lent.leg;
        assert_eq!(tag_count, 2);
        // SAFETY: there are two tags, and `lent` keeps all four strings.
        let texts = unsafe { [action, data, *tags, *tags.add(1)].map(|text| CStr::from_ptr(text).to_str().unwrap()) };
        assert_eq!(texts, ["pull\u{fffd}lever", "[1]", "wet", "loud"]);
    }
}
