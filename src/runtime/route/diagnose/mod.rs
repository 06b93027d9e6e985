//! Why a request has no route, and what would give it one.

mod gates;
mod regions;

pub(super) use regions::Regions;

use super::cost::Motion;
use super::joins::{Joins, Side};
use super::planner::Planner;
use super::trip::{Halt, Probing, Trip};
use super::{Outcome, Request, RequestError, Router};
use crate::base::geometry::Move;
use crate::base::wording;
use crate::runtime::explain::{Explainer, LinkStatus, NearMiss};
use crate::runtime::graph::{Endpoint, Gates};
use crate::runtime::level::GateId;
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
}

impl Router {
    /// Says why the request does not arrive; `None` if it does. It ignores the budget and may visit the whole graph.
    pub fn diagnose(&mut self, world: &World, request: &Request) -> Result<Option<Diagnosis>, RequestError> {
        let (graph, hull) = (world.graph(), request.traveller.hull);
        let request = Request { smooth: false, partial: false, budget: None, ..request.clone() };
        let bad_end = |end: &str, refusal| {
            let message = format!("the {end} cannot be used: {}", graph.describe(refusal, hull));
            Some(Diagnosis { message, blocked_by: Vec::new(), at: Some(refusal.at) })
        };
        match &self.route(world, &request)? {
            Outcome::BadStart(refusal) => return Ok(bad_end("start", refusal)),
            Outcome::BadGoal(refusal) => return Ok(bad_end("goal", refusal)),
            Outcome::Unreachable => {}
            _ => return Ok(None),
        }
        let mut trip = Trip::new(world, &request.traveller, &mut self.probes)?;
        let (Ok(start), Ok(goal)) = (trip.place(&request.from)?, trip.place(&request.to)?) else { return Ok(None) };
        if trip.is_in_ban(goal.pose) {
            let at = graph.to_map_axes(goal.pose.at);
            let message = format!("the goal {} is in a banned area", graph.show_point(at));
            return Ok(Some(Diagnosis { message, blocked_by: Vec::new(), at: Some(at) }));
        }
        self.regions.take_if(|known| !known.hold_for(&trip));
        let regions = self.regions.get_or_insert_with(|| Regions::new(&mut trip));
        let Ok(mut diagnosis) = self.planner.diagnose(&mut trip, regions, start, goal) else { return Ok(None) };

        let usual = trip.moves.with(Move::Teleport).with(Move::Ride);
        drop(trip);
        if diagnosis.blocked_by.is_empty() {
            if let Some(ban) = self.ban_in_the_way(world, &request)? {
                return Ok(Some(ban));
            }
            let allowed = request.traveller.moves.unwrap_or(usual);
            // A request that lists no moves may already take every forced link.
            let may_help = |by| request.traveller.moves.is_some() || graph.level.hull(hull).moves.contains(by);
            for by in Move::ALL.iter().copied().filter(|&by| !allowed.contains(by) && may_help(by)) {
                if self.reachable(world, &request.clone().by(request.traveller.clone().moves(allowed.with(by))))? {
                    diagnosis.message += &format!("; allowing the move {by} would give a route");
                    break;
                }
            }
        }
        Ok(Some(diagnosis))
    }

    /// The first excluded area on the route that there would be without any.
    fn ban_in_the_way(&mut self, world: &World, request: &Request) -> Result<Option<Diagnosis>, RequestError> {
        let (graph, mut unbanned) = (world.graph(), request.clone());
        if !graph.level.areas.list.iter().any(|area| area.exclude) {
            return Ok(None);
        }
        unbanned.traveller.costs.ignores_banned_areas = true;
        let Outcome::Arrived(route) = self.route(world, &unbanned)? else { return Ok(None) };
        let ban = Trip::new(world, &request.traveller, &mut self.probes)?.first_ban(&route.legs);
        Ok(ban.map(|(at, tags)| {
            let at = graph.to_map_axes(at.as_vec3());
            let mut message =
                format!("every way enters a banned area, and the shortest does at {}", graph.show_point(at));
            if !tags.is_empty() {
                message += &format!(
                    "; that area is tagged {}, and a hull or a request can allow a tag",
                    wording::list(&tags, 6)
                );
            }
            Diagnosis { message, blocked_by: Vec::new(), at: Some(at) }
        }))
    }
}

impl Planner {
    fn diagnose(
        &mut self,
        trip: &mut Trip<'_>,
        regions: &mut Regions,
        start: Endpoint,
        goal: Endpoint,
    ) -> Result<Diagnosis, Halt> {
        let graph = trip.graph;
        self.starts.gather(trip, start, Side::Start);
        self.goals.gather(trip, goal, Side::Goal);
        let direct = trip.direct(start, goal)?.map(|hop| (None, hop.gates));
        let (on, off) = (ways(trip, regions, &mut self.starts)?, ways(trip, regions, &mut self.goals)?);
        let starts = on.iter().map(|(region, gates)| (Some(*region), gates.clone())).chain(direct);
        if let Some(gates) = gates::fewest_gates(trip, regions, starts, &off).filter(|gates| !gates.is_empty()) {
            let names = wording::list(graph.gate_names(&gates), 12);
            let message = match gates.len() {
                1 => format!("the gate {names} is shut; opening it would give a route"),
                _ => format!("the gates {names} are shut; opening them all would give a route"),
            };
            return Ok(Diagnosis {
                message,
                at: gates.first().and_then(|&gate| graph.gate_centre(gate)),
                blocked_by: gates,
            });
        }

        let open = |ways: Vec<(usize, Gates)>| {
            Vec::from_iter(ways.into_iter().filter(|(_, gates)| trip.gate_costs(gates, &[]).is_some()).map(|way| way.0))
        };
        let reached = regions.flood(trip, open(on), Regions::exits);
        let leading = regions.flood(trip, open(off), Regions::entries);
        let problem = match (reached.is_empty(), leading.is_empty()) {
            (true, _) => "no node can be reached from the start",
            (_, true) => "no node reaches the goal",
            _ => "nothing links the start's part of the graph to the goal's",
        };
        let Some(miss) = regions.nearest_miss(trip, [reached, leading], [start, goal]) else {
            return Ok(Diagnosis { message: problem.to_owned(), blocked_by: Vec::new(), at: None });
        };
        let message = format!("{problem}; the nearest miss is {}", describe_miss(trip, miss));
        Ok(Diagnosis { message, blocked_by: Vec::new(), at: Some(Explainer::new(graph, trip.hull).position(miss)) })
    }
}

/// As the graph describes it, unless the level allows the move and something about the request does not.
fn describe_miss(trip: &mut Trip<'_>, mut miss: NearMiss) -> String {
    let graph = trip.graph;
    if matches!(miss.status, LinkStatus::Linked | LinkStatus::Clear) {
        let (apart, limit) = (miss.from.pose.at.distance(miss.to.pose.at), graph.settings().local_limit);
        miss.status = match trip.probe(miss.by, miss.from.pose, miss.to.pose) {
            Err(failure) => LinkStatus::Refused { refusal: graph.refusal(failure), fits: None },
            Ok(_) if miss.from.node.or(miss.to.node).is_none() && apart > limit => {
                LinkStatus::OutOfRange { apart, limit }
            }
            Ok(_) => miss.status,
        };
    }
    let mut price = || trip.price(Motion::new(miss.by, miss.from.pose, miss.to.pose), Probing::OffGraph);
    let ban = matches!(miss.status, LinkStatus::Linked | LinkStatus::Clear)
        .then(|| price().err())
        .flatten()
        .map(|failure| failure.cause);
    let barred = match miss.status {
        LinkStatus::Linked | LinkStatus::Clear if !trip.moves.contains(miss.by) => {
            ", but the request does not allow that move"
        }
        _ if ban == Some(Cause::Stale) => ", but it is stale: it was found blocked a short while ago",
        _ if ban.is_some() => ", but it enters a banned area",
        LinkStatus::Linked => ", but a gate on the link is shut",
        _ => "",
    };
    Explainer::new(graph, trip.hull).describe_miss(miss) + barred
}

/// The joins that the level allows as the platforms stand: each one's region, and the gates that it passes.
fn ways(trip: &mut Trip<'_>, regions: &Regions, joins: &mut Joins) -> Result<Vec<(usize, Gates)>, Halt> {
    let mut ways = Vec::new();
    for index in 0..joins.len() {
        if joins.prove(trip, index)? && joins.hop(index).is_none_or(|hop| trip.gate_costs(&[], &hop.away).is_some()) {
            let gates = joins.hop(index).map(|hop| hop.gates.clone());
            ways.push((regions.of(joins.node(index)), gates.unwrap_or_default()));
        }
    }
    ways.sort_unstable();
    ways.dedup();
    Ok(ways)
}
