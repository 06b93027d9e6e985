//! Routes that cross between the levels of an atlas.
//!
//! The search is over the ends of crossings. A route within a level enters the queue at the least that it could cost,
//! and is found only when it reaches the front. An end is kept once for each fare that is lower than any before it,
//! so the journey is the cheapest that the purse allows.

use std::cmp::Reverse;
use std::collections::hash_map::Entry;
use std::collections::{BinaryHeap, HashMap};

use super::trip::Trip;
use super::{Outcome, Place, Request, RequestError, Route, Router, Traveller};
use crate::runtime::world::{Atlas, Crossing, Whereabouts, World};

/// A request for a route from a place in one level to a place in another, or in the same.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct JourneyRequest {
    /// A level's name, and the start there.
    pub from: (String, Place),
    /// The same for the goal.
    pub to: (String, Place),
    /// Who is travelling. Its hull is one of the first level's, and is known by its name in the others.
    pub traveller: Traveller,
    /// The most that the fares may come to.
    pub purse: Option<u64>,
    /// What each unit of fare adds to the cost, for one who would rather walk a little than pay.
    pub fare_cost: f32,
}

impl JourneyRequest {
    /// For the default [`Traveller`], to whom money is no object.
    pub fn new(from: (&str, impl Into<Place>), to: (&str, impl Into<Place>)) -> JourneyRequest {
        let (from, to) = ((from.0.to_owned(), from.1.into()), (to.0.to_owned(), to.1.into()));
        JourneyRequest { from, to, traveller: Traveller::default(), purse: None, fare_cost: 0.0 }
    }
}

/// Routes within levels, with a crossing between each and the next.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Journey {
    /// In order of travel.
    pub sections: Vec<Section>,
    /// Of its routes, crossings and fares, in the units of the first level.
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
    /// From its level's units to the first level's.
    scale: f32,
}

/// One direction of a crossing, or else the goal.
struct Exit<'a> {
    at: usize,
    crossing: Option<(&'a str, usize)>,
    cost: f32,
    fare: u64,
}

/// One way to have reached a stop: by this exit, after that way.
#[derive(Clone, Copy)]
struct Way {
    stop: usize,
    cost: f32,
    fare: u64,
    after: Option<(usize, usize)>,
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
            Ok(Stop {
                level,
                world,
                traveller,
                place,
                scale: (first.units().inch() / world.graph().units().inch()) as f32,
            })
        };
        let mut stops =
            vec![stop(&request.from.0, request.from.1.clone())?, stop(&request.to.0, request.to.1.clone())?];
        let mut exits = vec![Exit { at: 1, crossing: None, cost: 0.0, fare: 0 }];
        let mut known = HashMap::new();
        let keys = &request.traveller.keys;
        let admits =
            |crossing: &Crossing| crossing.allow.is_empty() || crossing.allow.iter().any(|key| keys.contains(key));
        for (name, crossing) in atlas.crossings().filter(|(_, crossing)| admits(crossing)) {
            let ends = [&crossing.from, &crossing.to].map(|Whereabouts { level, node }| {
                *known.entry((level, node)).or_insert_with(|| {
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

impl Router {
    /// The cheapest journey that the purse allows, or `None` if there is none.
    /// A level that lacks the traveller's hull is not entered.
    pub fn journey(&mut self, atlas: &Atlas, request: &JourneyRequest) -> Result<Option<Journey>, RequestError> {
        RequestError::check_amount(request.fare_cost)?;
        let Network { stops, exits } = Network::new(atlas, request)?;
        let mut routes: HashMap<(usize, usize), Option<Route>> = HashMap::new();
        let mut least_fare = vec![None; stops.len()];
        let mut ways = Vec::new();
        // Each entry is a total, the fares, a way, an exit to go on to, and whether the total is only a bound.
        let mut queue = BinaryHeap::new();
        let mut reached = Some(Way { stop: 0, cost: 0.0, fare: 0, after: None });
        loop {
            if let Some(way) = reached.take() {
                least_fare[way.stop] = Some(if request.purse.is_some() { way.fare } else { 0 });
                for (index, exit) in
                    exits.iter().enumerate().filter(|(_, exit)| stops[exit.at].level == stops[way.stop].level)
                {
                    let (least, fare) = (self.least_cost(&stops[way.stop], &stops[exit.at])?, way.fare + exit.fare);
                    if request.purse.is_none_or(|purse| fare <= purse) {
                        queue.push(Reverse(((way.cost + least + exit.cost).to_bits(), fare, ways.len(), index, true)));
                    }
                }
                ways.push(way);
            }
            let Some(Reverse((total, fare, way, index, is_bound))) = queue.pop() else { return Ok(None) };
            let (from, exit, cost) = (ways[way].stop, &exits[index], f32::from_bits(total));
            match exit.crossing {
                Some((_, to)) if least_fare[to].is_some_and(|least| least <= fare) => {}
                _ if is_bound => {
                    if let Entry::Vacant(unknown) = routes.entry((from, exit.at)) {
                        unknown.insert(self.route_between(&stops[from], &stops[exit.at])?);
                    }
                    let total = |route: &Route| ways[way].cost + route.cost * stops[from].scale + exit.cost;
                    let exact = routes[&(from, exit.at)].as_ref().map(total);
                    queue.extend(exact.map(|total| Reverse((total.to_bits(), fare, way, index, false))));
                }
                Some((_, stop)) => reached = Some(Way { stop, cost, fare, after: Some((way, index)) }),
                None => {
                    let back = std::iter::successors(Some((way, index)), |&(way, _)| ways[way].after);
                    let section = |(way, index): (usize, usize)| {
                        let (from, exit) = (ways[way].stop, &exits[index]);
                        let (route, then) =
                            (routes[&(from, exit.at)].clone()?, exit.crossing.map(|(name, _)| name.to_owned()));
                        Some(Section { level: stops[from].level.to_owned(), route, then })
                    };
                    let mut sections: Vec<Section> = back.filter_map(section).collect();
                    sections.reverse();
                    return Ok(Some(Journey { sections, cost, fare }));
                }
            }
        }
    }

    fn least_cost(&mut self, from: &Stop<'_>, to: &Stop<'_>) -> Result<f32, RequestError> {
        let mut trip = Trip::new(from.world, &from.traveller, &mut self.probes)?;
        let ends = trip.place(&from.place)?.ok().zip(trip.place(&to.place)?.ok());
        Ok(ends.map_or(0.0, |(start, goal)| trip.least_cost(start, goal) * from.scale))
    }

    fn route_between(&mut self, from: &Stop<'_>, to: &Stop<'_>) -> Result<Option<Route>, RequestError> {
        let request = Request::new(from.place.clone(), to.place.clone()).by(from.traveller.clone());
        Ok(if let Outcome::Arrived(route) = self.route(from.world, &request)? { Some(route) } else { None })
    }
}
