//! Tests a map's expectations: routes that must or must not exist, and coverage.

use std::sync::Arc;

use rayon::prelude::*;

use crate::base::collision::{Solids, first_hit};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::geometry::{Body, Hull, MAX_COORDINATE};
use crate::base::wording;
use crate::compiler::map::{Expectation, ExpectedRoute};
use crate::runtime::graph::{Graph, NodeKind};
use crate::runtime::level::HullId;
use crate::runtime::probe::{Cause, Scratch};
use crate::runtime::route::{Outcome, Place, Request, RequestError, Route, Router};
use crate::runtime::world::World;

pub(super) fn failures(graph: &Arc<Graph>, expectations: &[Expectation]) -> Vec<Diagnostic> {
    let (mut route_checks, mut found) = (Vec::<&ExpectedRoute>::new(), Vec::new());
    for expected in expectations {
        match expected {
            Expectation::Route(route_check) => route_checks.push(route_check),
            #[cfg(feature = "navmesh")]
            Expectation::Coverage { hull, at_least, seeds, site } => {
                found.extend(super::coverage::shortfall(graph, *hull, seeds, *at_least, &site.span()));
            }
        }
    }
    // A router's link cache is for one traveller and survives cloning the world. Sort by traveller to reuse it.
    let world = World::cold(graph.clone());
    route_checks.sort_by_cached_key(|route_check| {
        let traveller = &route_check.request.traveller;
        (traveller.hull, traveller.moves.map(|moves| Vec::from_iter(moves.iter())))
    });
    let share = route_checks.len().div_ceil(rayon::current_num_threads()).max(1);
    found.par_extend(route_checks.par_chunks(share).flat_map_iter(|route_checks| {
        let (mut router, world) = (Router::new(), &world);
        route_checks.iter().filter_map(move |route_check| {
            let unanswered = |error: RequestError| Some(failure(graph, route_check, error.to_string(), None));
            check(world.clone(), &mut router, route_check).unwrap_or_else(unanswered)
        })
    }));
    found
}

fn check(mut world: World, router: &mut Router, expected: &ExpectedRoute) -> Result<Option<Diagnostic>, RequestError> {
    for &(gate, open) in &expected.gates {
        world.set_open(gate, open);
        world.set_locked(gate, true);
    }
    let (graph, request) = (world.graph(), &expected.request);
    let hull = graph.hull_name(request.traveller.hull);
    let route_check = format!("from {} to {} for {hull}", label(graph, &request.from), label(graph, &request.to));

    let outcome =
        if expected.uses_buttons { router.plan(&world, request)?.outcome } else { router.route(&world, request)? };
    let (message, at) = match (outcome, expected.max_length) {
        (Outcome::Arrived(route), _) if !expected.arrives => (
            format!("expected no route {route_check}, but there is one: {}", outline(graph, &route)),
            middle_waypoint(&route),
        ),
        (Outcome::Arrived(route), Some(most)) if route.length > most => {
            let (most, best) = (graph.show_length(most), outline(graph, &route));
            (
                format!("expected a route {route_check} of at most {most}, but the best is {best}"),
                middle_waypoint(&route),
            )
        }
        (Outcome::Arrived(_), _) => return Ok(None),
        (Outcome::OverBudget, _) => {
            (format!("the search for the buttons on a route {route_check} reached its limit"), None)
        }
        _ if !expected.arrives => {
            return Ok(misplaced_end(&world, router, expected)?.or_else(|| misspelt_key(graph, expected)));
        }
        _ => {
            let (why, at) = router.diagnose(&world, request)?.map(|found| (found.message, found.at)).unzip();
            (format!("expected a route {route_check}, but {}", why.as_deref().unwrap_or("there is none")), at.flatten())
        }
    };
    Ok(Some(failure(graph, expected, message, at)))
}

fn failure(graph: &Graph, expected: &ExpectedRoute, message: String, at: Option<[f32; 3]>) -> Diagnostic {
    let Request { from, to, traveller, .. } = &expected.request;
    let nodes = [from, to].into_iter().filter_map(|place| place.node(graph).ok()?);
    let error = Diagnostic::error(Code::ExpectationFailed, &expected.site.span(), message);
    let error = error.about(nodes).for_hulls([graph.hull_name(traveller.hull)]);
    Diagnostic { at: at.or(from.position(graph).ok()), ..error }
}

fn label(graph: &Graph, place: &Place) -> String {
    match place.node(graph) {
        Ok(Some(node)) => graph.node_label(node),
        _ => graph.show_point(place.position(graph).unwrap_or_default()),
    }
}

/// Returns an error for a `NoRoute` that passes only because one of its ends is off the level.
fn misplaced_end(
    world: &World,
    router: &mut Router,
    expected: &ExpectedRoute,
) -> Result<Option<Diagnostic>, RequestError> {
    let (graph, Request { from, to, traveller, .. }) = (world.graph(), &expected.request);
    for (field, place) in [("from", from), ("to", to)] {
        let (node, at) = (place.node(graph)?, place.position(graph)?);
        let is_usable = |node| graph.hull_ids().any(|hull| graph.pose(node, hull).is_some());
        if node.is_some_and(is_usable) || node.is_none() && router.nearest(world, traveller, at)?.is_some() {
            continue;
        }
        let stay = Request::new(place.clone(), place.clone()).by(traveller.clone());
        let fits = !matches!(router.route(world, &stay)?, Outcome::BadStart(_) | Outcome::BadGoal(_));
        let is_ground = node.is_none_or(|node| graph.nodes[node].kind == NodeKind::Ground);
        if let Some(why) = why_off_the_level(graph, traveller.hull, at, fits, is_ground) {
            let message = format!("this `NoRoute` tests nothing: {} {why}", label(graph, place));
            let error = Diagnostic::error(Code::ExpectationFailed, &expected.site.field(field), message);
            let help = format!("correct `{field}`, so that it is a place on the level");
            return Ok(Some(error.with_help(help).located(at).about(node)));
        }
    }
    Ok(None)
}

/// Returns an error for a `NoRoute` with a key that no gate lists, if a gate lists a similar key.
fn misspelt_key(graph: &Graph, expected: &ExpectedRoute) -> Option<Diagnostic> {
    let known = || graph.gates().iter().flat_map(|gate| &gate.allow).map(String::as_str);
    let mut unknown = expected.request.traveller.keys.iter().filter(|key| known().all(|known| known != *key));
    let (key, meant) = unknown.find_map(|key| Some((key, wording::nearest(key, known())?)))?;
    let message = format!("this `NoRoute` does not test the key `{key}`, since no gate has it in its `allow`");
    let error = Diagnostic::error(Code::ExpectationFailed, &expected.site.field("keys"), message);
    Some(error.with_help(format!("did you mean `{meant}`?")))
}

/// A place where the hull does not fit is on the level if a tiny hull could be there, as in a vent or in deep water.
fn why_off_the_level(graph: &Graph, id: HullId, at: [f32; 3], fits: bool, needs_floor: bool) -> Option<String> {
    let (hull, at, inch) = (graph.level.hull(id), graph.to_z_up(at), graph.units().inch() as f32);
    let [above, below] = [at.z + hull.step, -MAX_COORDINATE].map(|z| at.with_z(z).as_dvec3());
    let reach = Body { half: f64::from(hull.width), ..Body::POINT };
    let solids: [&dyn Solids; 3] = [&graph.level.solids, &graph.level.decks, &graph.level.water];
    if solids.into_iter().all(|solids| first_hit(solids, &reach, above, below).is_none()) {
        return Some("is off the level, with nothing under it".to_owned());
    }
    let params = graph.level.params_of(&Hull { width: inch, height: inch, wade: None, ..hull.clone() });
    let mut scratch = Scratch::default();
    let mut prober = graph.level.prober_as(id, &params, &mut scratch);
    let failure = prober.place_on_decks(|prober| prober.settle(at)).err().filter(|_| !fits)?;
    match failure.cause {
        Cause::NoRoom => Some(format!("is inside {}", graph.obstacle_label(graph.refusal(failure).obstacle))),
        Cause::NoFloor if needs_floor && prober.float(at).is_err() => {
            Some(format!("has no floor within {} below it", graph.show_length(graph.settings().settle_depth)))
        }
        _ => None,
    }
}

fn outline(graph: &Graph, route: &Route) -> String {
    let passed = route.legs.iter().take(route.legs.len().saturating_sub(1)).filter_map(|leg| leg.node);
    let way = wording::list(passed.map(|node| graph.node_label(node)), 8);
    let length = graph.show_length(route.length);
    if way.is_empty() { format!("{length} long, and straight") } else { format!("{length} long, by way of {way}") }
}

/// The route's middle waypoint, or the middle of its only leg.
fn middle_waypoint(route: &Route) -> Option<[f32; 3]> {
    match &route.legs[..] {
        [only] => Some(std::array::from_fn(|axis| only.from[axis].midpoint(only.to[axis]))),
        legs => legs.get(legs.len() / 2).map(|leg| leg.from),
    }
}
