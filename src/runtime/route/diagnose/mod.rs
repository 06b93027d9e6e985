//! Explains why a request has no route, and what would give it one.

mod gates;
mod regions;

pub(super) use regions::{Border, Regions};

use super::budget::{Halt, WorkBudget};
use super::connect::direct_move;
use super::errands::advise;
use super::filter::QueryFilter;
use super::joins::{Joins, Side};
use super::{Motion, MoveTester, Outcome, ProbeMode, Request, RequestError, Router, Stop, place};
use crate::base::collision::{Region, Solids};
use crate::base::geometry::{Body, Move};
use crate::base::wording;
use crate::runtime::explain::{Explainer, LinkStatus, NearMiss};
use crate::runtime::graph::{Endpoint, Gates};
use crate::runtime::level::{EntityId, GateId};
use crate::runtime::probe::Cause;
use crate::runtime::world::World;

/// Why a request has no route.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Diagnosis {
    /// A sentence for a person.
    pub message: String,
    /// The fewest shut gates whose opening together would give a route, by name. Empty if no gates would.
    pub blocked_by: Vec<GateId>,
    /// Where the route breaks, if there is one such place.
    pub at: Option<[f32; 3]>,
    /// The buttons and keys that give a route, in order. Empty if none do. Each `after_legs` is for an unsmoothed route.
    pub stops: Vec<Stop>,
    /// If no buttons and keys give a route: those that open a gate in the way, and that cannot be reached.
    pub out_of_reach: Vec<EntityId>,
}

impl Diagnosis {
    fn new(message: String, at: Option<[f32; 3]>) -> Diagnosis {
        Diagnosis { message, blocked_by: Vec::new(), at, stops: Vec::new(), out_of_reach: Vec::new() }
    }
}

pub(super) fn diagnose(
    router: &mut Router,
    world: &World,
    request: &Request,
) -> Result<Option<Diagnosis>, RequestError> {
    let request = &Request { smooth: false, taut: false, partial: false, budget: None, ..request.clone() };
    let Some(mut diagnosis) = find_cause(router, world, request)? else { return Ok(None) };
    // The goal may be on a platform that a button brings, and then no gate is found to be in the way.
    if !diagnosis.blocked_by.is_empty() || world.graph().level.decks.len() > 0 {
        let find_gates = |router: &mut Router, may_open: &dyn Fn(GateId) -> bool| {
            let tester = &mut MoveTester::new(world, &request.traveller, &mut router.scratch).ok()?;
            let [start, goal] = [&request.from, &request.to].map(|end| place::endpoint(tester, end).ok()?.ok());
            let regions = router.regions.as_ref()?;
            Ends::new(tester, regions, start?, goal?).ok()?.fewest_gates(tester.filter(), regions, may_open)
        };
        advise(router, world, request, find_gates, &mut diagnosis)?;
    }
    Ok(Some(diagnosis))
}

fn find_cause(router: &mut Router, world: &World, request: &Request) -> Result<Option<Diagnosis>, RequestError> {
    let (graph, hull) = (world.graph(), request.traveller.hull);
    let bad_end = |end: &str, refusal| {
        Diagnosis::new(format!("the {end} cannot be used: {}", graph.describe(refusal, hull)), Some(refusal.at))
    };
    match &router.route(world, request)? {
        Outcome::BadStart(refusal) => return Ok(Some(bad_end("start", refusal))),
        Outcome::BadGoal(refusal) => return Ok(Some(bad_end("goal", refusal))),
        Outcome::Unreachable => {}
        _ => return Ok(None),
    }
    let mut tester = MoveTester::new(world, &request.traveller, &mut router.scratch)?;
    let ends = (place::endpoint(&mut tester, &request.from)?, place::endpoint(&mut tester, &request.to)?);
    let (Ok(start), Ok(goal)) = ends else { return Ok(None) };
    if tester.costs.is_in_ban(goal.pose) {
        let at = graph.to_map_axes(goal.pose.at);
        return Ok(Some(Diagnosis::new(format!("the goal {} is in a banned area", graph.show_point(at)), Some(at))));
    }
    router.regions.take_if(|regions| !regions.is_valid_for(tester.filter()));
    let regions = router.regions.get_or_insert_with(|| Regions::new(&mut tester, &mut router.cache));
    let Ok(mut diagnosis) = find_break(&mut tester, regions, start, goal) else {
        return Ok(None);
    };
    if !diagnosis.blocked_by.is_empty() {
        return Ok(Some(diagnosis));
    }

    let allowed = request
        .traveller
        .moves
        .unwrap_or(tester.filter().moves.with(Move::Teleport).with(Move::Ride).with(Move::Launch));
    drop(tester);
    if let Some(ban) = find_ban(router, world, request)? {
        return Ok(Some(ban));
    }
    // A request that lists no moves may already take every forced link.
    let may_help = |by| request.traveller.moves.is_some() || graph.level.hull(hull).moves.contains(by);
    for by in Move::ALL.iter().copied().filter(|&by| !allowed.contains(by) && may_help(by)) {
        if router.reachable(world, &request.clone().by(request.traveller.clone().moves(allowed.with(by))))? {
            diagnosis.message += &format!("; allowing the move {by} would give a route");
            break;
        }
    }
    Ok(Some(diagnosis))
}

/// Finds a route that ignores excluded areas, and reports the first ban on it.
fn find_ban(router: &mut Router, world: &World, request: &Request) -> Result<Option<Diagnosis>, RequestError> {
    let (graph, areas, mut unbanned) = (world.graph(), &world.graph().level.areas.list, request.clone());
    if !areas.iter().any(|area| area.exclude) && graph.level.switched_triggers.is_empty() {
        return Ok(None);
    }
    unbanned.traveller.costs.ignores_banned_areas = true;
    let Outcome::Arrived(route) = router.route(world, &unbanned)? else { return Ok(None) };
    let mut tester = router.tester(world, &request.traveller)?;
    let mut failures = route.legs.iter().filter_map(|leg| tester.cost(leg.motion(), leg.probe_mode()).err());
    let entry = failures.find(|failure| failure.cause == Cause::Banned).map(|failure| failure.at);
    // A route that starts in a ban never enters it, but the exit may be on the wrong side.
    let start = route.legs.first().map(|leg| leg.poses[0]).filter(|&start| tester.costs.is_in_ban(start));
    let Some(at) = entry.or(start.map(|start| tester.costs.feet(start))) else { return Ok(None) };

    let (inch, mut tags, mut entity) = (graph.units().inch(), Vec::new(), None);
    let near = Body { half: inch, below: inch, above: 2.0 * inch, ..Body::POINT };
    tester.costs.bans().visit(&Region::swept(&near, at, at), &mut |solid| {
        if solid.overlap(&near, at, at).is_some() {
            tags.extend(areas[solid.owner as usize].tags.iter().map(String::as_str));
            entity = entity.into_iter().chain(graph.level.trigger_of(solid.owner)).min();
        }
    });
    tags.sort_unstable();
    tags.dedup();
    let at = graph.to_map_axes(at.as_vec3());
    let mut message = format!("every way enters a banned area, and the shortest does at {}", graph.show_point(at));
    if let Some(entity) = entity.map(|id| graph.level.entity(id)) {
        message += &format!("; that area is the {} `{}`", entity.kind, entity.name);
    } else if !tags.is_empty() {
        let tags = wording::list(&tags, 6);
        message += &format!("; that area is tagged {tags}, and a hull or a request can allow a tag");
    }
    Ok(Some(Diagnosis::new(message, Some(at))))
}

/// The moves at the two ends of a request, each with its gates. A join also has its region.
struct Ends {
    direct: Option<Gates>,
    starts: Vec<(usize, Gates)>,
    goals: Vec<(usize, Gates)>,
}

impl Ends {
    fn new(tester: &mut MoveTester<'_>, regions: &Regions, start: Endpoint, goal: Endpoint) -> Result<Ends, Halt> {
        Ok(Ends {
            direct: direct_move(tester, &mut WorkBudget::new(None), start, goal)?.map(|hop| hop.gates),
            starts: joined_regions(tester, regions, start, Side::Start)?,
            goals: joined_regions(tester, regions, goal, Side::Goal)?,
        })
    }

    /// `None` if no gates would give a route.
    fn fewest_gates(
        &self,
        filter: &QueryFilter<'_>,
        regions: &Regions,
        may_open: &dyn Fn(GateId) -> bool,
    ) -> Option<Vec<GateId>> {
        let joins = self.starts.iter().map(|(region, gates)| (Some(*region), gates.clone()));
        let firsts = joins.chain(self.direct.clone().map(|gates| (None, gates)));
        gates::fewest_gates(filter, regions, firsts, &self.goals, may_open).filter(|gates| !gates.is_empty())
    }
}

/// Reports the shut gates between the two ends, or else the nearest miss.
fn find_break(
    tester: &mut MoveTester<'_>,
    regions: &mut Regions,
    start: Endpoint,
    goal: Endpoint,
) -> Result<Diagnosis, Halt> {
    let ends = Ends::new(tester, regions, start, goal)?;
    let (filter, graph) = (tester.filter(), tester.filter().graph);
    if let Some(gates) = ends.fewest_gates(filter, regions, &|_| true) {
        let names = wording::list(graph.gate_names(&gates), 12);
        let message = match gates.len() {
            1 => format!("the gate {names} is shut; opening it would give a route"),
            _ => format!("the gates {names} are shut; opening them all would give a route"),
        };
        let at = graph.gate_centre(gates[0]);
        return Ok(Diagnosis { blocked_by: gates, ..Diagnosis::new(message, at) });
    }

    let open = |joins: Vec<(usize, Gates)>| {
        joins.into_iter().filter(|(_, gates)| filter.gate_costs(gates, &[]).is_some()).map(|join| join.0).collect()
    };
    let from_start = regions.reachable(filter, open(ends.starts), Regions::exits);
    let to_goal = regions.reachable(filter, open(ends.goals), Regions::entries);
    let problem = match (from_start.is_empty(), to_goal.is_empty()) {
        (true, _) => "no node can be reached from the start",
        (_, true) => "no node reaches the goal",
        _ => "nothing links the start's part of the graph to the goal's",
    };
    let Some(miss) = regions.nearest_miss(filter, [from_start, to_goal], [start, goal]) else {
        return Ok(Diagnosis::new(problem.to_owned(), None));
    };
    let at = Explainer::new(graph, filter.hull_id).position(miss);
    Ok(Diagnosis::new(format!("{problem}; the nearest miss is {}", describe_miss(tester, miss)), Some(at)))
}

/// Describes a miss. If the level allows the move, this adds what stops it for this request.
fn describe_miss(tester: &mut MoveTester<'_>, mut miss: NearMiss) -> String {
    let (graph, NearMiss { by, from, to, .. }) = (tester.filter().graph, miss);
    let is_possible = |miss: &NearMiss| matches!(miss.status, LinkStatus::Linked | LinkStatus::Clear);
    if is_possible(&miss) {
        let (apart, limit) = (from.pose.at.distance(to.pose.at), graph.settings().local_limit);
        miss.status = match tester.probe(by, from.pose, to.pose) {
            Err(failure) => LinkStatus::Refused { refusal: graph.refusal(failure), fits: None },
            Ok(_) if from.node.or(to.node).is_none() && apart > limit => LinkStatus::OutOfRange { apart, limit },
            Ok(_) => miss.status,
        };
    }
    let reason = match is_possible(&miss).then(|| tester.cost(Motion::new(by, from.pose, to.pose), ProbeMode::OffGraph))
    {
        Some(_) if !tester.filter().moves.contains(by) => ", but the request does not allow that move",
        Some(Err(failure)) if failure.cause == Cause::Stale => {
            ", but it is stale: it was found blocked a short while ago"
        }
        Some(Err(_)) => ", but it enters a banned area",
        _ if matches!(miss.status, LinkStatus::Linked) => ", but a gate on the link is shut",
        _ => "",
    };
    Explainer::new(graph, tester.filter().hull_id).describe_miss(miss) + reason
}

/// The region and gates of each join at one end that the level allows, with the platforms as they are now.
fn joined_regions(
    tester: &mut MoveTester<'_>,
    regions: &Regions,
    end: Endpoint,
    side: Side,
) -> Result<Vec<(usize, Gates)>, Halt> {
    let (mut found, mut joins, budget) = (Vec::new(), Joins::default(), &mut WorkBudget::new(None));
    joins.gather(tester, end, side);
    for index in 0..joins.len() {
        if joins.test(tester, budget, index)?
            && joins.hop(index).is_none_or(|hop| !tester.filter().is_any_open(&hop.away))
        {
            let gates = joins.hop(index).map(|hop| hop.gates.clone());
            found.push((regions.of(joins.node(index)), gates.unwrap_or_default()));
        }
    }
    found.sort_unstable();
    found.dedup();
    Ok(found)
}
