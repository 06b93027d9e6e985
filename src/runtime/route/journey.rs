//! Finds routes that cross between the levels of an atlas.
//!
//! The search runs over the ends of crossings. A route within a level enters the queue at a lower bound on its cost,
//! and is computed only when it reaches the front. An end is expanded again whenever it is reached at a lower fare,
//! so the journey is the cheapest that the purse allows.

use std::cmp::Reverse;
use std::collections::hash_map::Entry;
use std::collections::{BinaryHeap, HashMap};

use super::{Place, Request, RequestError, Route, Router, Traveller, place};
use crate::runtime::world::{Atlas, Crossing, Whereabouts, World};

/// A request for a route from a place in one level to a place in another, or in the same level.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct JourneyRequest {
    /// A level's name, and the start there.
    pub from: (String, Place),
    /// A level's name, and the goal there.
    pub to: (String, Place),
    /// Who is travelling. Its hull id belongs to the first level. In other levels, the hull is found by name.
    pub traveller: Traveller,
    /// The limit on the sum of the fares.
    pub purse: Option<u64>,
    /// What each unit of fare adds to the cost. A higher value makes the traveller walk further to save money.
    pub fare_cost: f32,
    /// Whether its routes are [taut](Request::taut).
    pub taut: bool,
}

impl JourneyRequest {
    /// For the default [`Traveller`], with no limit on fares.
    pub fn new(from: (&str, impl Into<Place>), to: (&str, impl Into<Place>)) -> JourneyRequest {
        let (from, to) = ((from.0.to_owned(), from.1.into()), (to.0.to_owned(), to.1.into()));
        JourneyRequest { from, to, traveller: Traveller::default(), purse: None, fare_cost: 0.0, taut: false }
    }
}

/// Routes within levels, with a crossing between each and the next.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Journey {
    /// In order of travel.
    pub sections: Vec<Section>,
    /// The total cost of its routes, crossings and fares, in the units of the first level.
    pub cost: f32,
    /// The sum of its crossings' fares.
    pub fare: u64,
}

/// The part of a journey that lies in one level.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Section {
    /// The level's name.
    pub level: String,
    /// In that level's own frame and units. It has no legs where one crossing leads straight to the next.
    pub route: Route,
    /// The name of the crossing to take at its end; `None` for the last.
    pub then: Option<String>,
}

/// A place that a section can start or end at.
struct Stop<'a> {
    level: &'a str,
    world: &'a World,
    traveller: Traveller,
    place: Place,
    /// Converts this level's units to the first level's.
    scale: f32,
}

/// One direction of a crossing, or else the goal.
struct Exit<'a> {
    /// The index of the stop where it begins.
    at: usize,
    /// The crossing's name, and the index of the stop where it ends.
    crossing: Option<(&'a str, usize)>,
    cost: f32,
    fare: u64,
}

/// One way to reach a stop.
#[derive(Clone, Copy)]
struct Arrival {
    stop: usize,
    cost: f32,
    fare: u64,
    /// The indices of the previous arrival and of the exit taken from it.
    parent: Option<(usize, usize)>,
}

struct Network<'a> {
    /// The start comes first.
    stops: Vec<Stop<'a>>,
    exits: Vec<Exit<'a>>,
}

impl<'a> Network<'a> {
    fn new(atlas: &'a Atlas, request: &'a JourneyRequest) -> Result<Network<'a>, RequestError> {
        let (first, hull) = (atlas.level(&request.from.0)?.graph(), request.traveller.hull);
        let hull = &first.hulls().get(hull.index()).ok_or(RequestError::UnknownHull(hull))?.name;
        let stop = |level: &'a str, place: Place| -> Result<Stop<'a>, RequestError> {
            let world = atlas.level(level)?;
            place.position(world.graph())?;
            let traveller = Traveller { hull: world.graph().hull_named(hull)?, ..request.traveller.clone() };
            let scale = (first.units().inch() / world.graph().units().inch()) as f32;
            Ok(Stop { level, world, traveller, place, scale })
        };
        let mut stops =
            vec![stop(&request.from.0, request.from.1.clone())?, stop(&request.to.0, request.to.1.clone())?];
        let mut exits = vec![Exit { at: 1, crossing: None, cost: 0.0, fare: 0 }];
        let mut stop_indices = HashMap::new();
        let keys = &request.traveller.keys;
        let admits =
            |crossing: &Crossing| crossing.allow.is_empty() || crossing.allow.iter().any(|key| keys.contains(key));
        for (name, crossing) in atlas.crossings().filter(|(_, crossing)| admits(crossing)) {
            let ends = [&crossing.from, &crossing.to].map(|Whereabouts { level, node }| {
                *stop_indices.entry((level, node)).or_insert_with(|| {
                    stops.push(stop(level, node.as_str().into()).ok()?);
                    Some(stops.len() - 1)
                })
            });
            let [Some(from), Some(to)] = ends else { continue };
            let cost = crossing.cost * stops[from].scale + crossing.fare as f32 * request.fare_cost;
            for (at, to) in [(from, to), (to, from)].into_iter().take(if crossing.one_way { 1 } else { 2 }) {
                exits.push(Exit { at, crossing: Some((name, to)), cost, fare: crossing.fare.into() });
            }
        }
        Ok(Network { stops, exits })
    }
}

pub(super) fn find(
    router: &mut Router,
    atlas: &Atlas,
    request: &JourneyRequest,
) -> Result<Option<Journey>, RequestError> {
    RequestError::check_amount(request.fare_cost)?;
    let Network { stops, exits } = Network::new(atlas, request)?;
    let mut routes: HashMap<(usize, usize), Option<Route>> = HashMap::new();
    let mut min_fare = vec![None; stops.len()];
    let mut arrivals = Vec::new();
    // Each entry is a total, the fares, an arrival, an exit to take next, and whether the total is an estimate.
    let mut queue = BinaryHeap::new();
    let mut reached = Some(Arrival { stop: 0, cost: 0.0, fare: 0, parent: None });
    loop {
        if let Some(arrival) = reached.take() {
            min_fare[arrival.stop] = Some(if request.purse.is_some() { arrival.fare } else { 0 });
            let here = &stops[arrival.stop];
            for (index, exit) in exits.iter().enumerate().filter(|(_, exit)| stops[exit.at].level == here.level) {
                let total = arrival.cost + lower_bound(router, here, &stops[exit.at])? + exit.cost;
                let fare = arrival.fare + exit.fare;
                if request.purse.is_none_or(|purse| fare <= purse) {
                    queue.push(Reverse((total.to_bits(), fare, arrivals.len(), index, true)));
                }
            }
            arrivals.push(arrival);
        }
        let Some(Reverse((total, fare, arrival, index, is_estimate))) = queue.pop() else { return Ok(None) };
        let (from, exit, cost) = (arrivals[arrival].stop, &exits[index], f32::from_bits(total));
        match exit.crossing {
            Some((_, to)) if min_fare[to].is_some_and(|lowest| lowest <= fare) => {}
            _ if is_estimate => {
                if let Entry::Vacant(unknown) = routes.entry((from, exit.at)) {
                    let Stop { world, traveller, place, .. } = &stops[from];
                    let within = Request::new(place.clone(), stops[exit.at].place.clone()).by(traveller.clone());
                    unknown.insert(router.route(world, &within.taut(request.taut))?.arrived());
                }
                let total = |route: &Route| arrivals[arrival].cost + route.cost * stops[from].scale + exit.cost;
                let exact = routes[&(from, exit.at)].as_ref().map(total);
                queue.extend(exact.map(|total| Reverse((total.to_bits(), fare, arrival, index, false))));
            }
            Some((_, stop)) => reached = Some(Arrival { stop, cost, fare, parent: Some((arrival, index)) }),
            None => {
                let back = std::iter::successors(Some((arrival, index)), |&(arrival, _)| arrivals[arrival].parent);
                let section = |(arrival, index): (usize, usize)| {
                    let (from, exit) = (arrivals[arrival].stop, &exits[index]);
                    let then = exit.crossing.map(|(name, _)| name.to_owned());
                    Some(Section {
                        level: stops[from].level.to_owned(),
                        route: routes[&(from, exit.at)].clone()?,
                        then,
                    })
                };
                let mut sections: Vec<Section> = back.filter_map(section).collect();
                sections.reverse();
                return Ok(Some(Journey { sections, cost, fare }));
            }
        }
    }
}

/// A lower bound on the cost between two stops of one level, in the first level's units.
fn lower_bound(router: &mut Router, from: &Stop<'_>, to: &Stop<'_>) -> Result<f32, RequestError> {
    let tester = &mut router.tester(from.world, &from.traveller)?;
    let ends = place::endpoint(tester, &from.place)?.ok().zip(place::endpoint(tester, &to.place)?.ok());
    Ok(ends.map_or(0.0, |(start, goal)| tester.costs.min_cost(start, goal) * from.scale))
}
