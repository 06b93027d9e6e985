//! The routes that a map says must exist, or must not, and the coverage that it demands.

use std::sync::Arc;

use crate::diagnostic::{Code, Diagnostic};
use crate::graph::Graph;
use crate::map::Expectation;
use crate::route::{Outcome, Place, Route, Router};
use crate::wording;
use crate::world::World;

pub(super) fn check(graph: &Arc<Graph>, expected: &Expectation) -> Option<Diagnostic> {
    #[cfg_attr(not(feature = "navmesh"), allow(clippy::infallible_destructuring_match))]
    let expected = match expected {
        Expectation::Trip(trip) => trip,
        #[cfg(feature = "navmesh")]
        Expectation::Coverage { hull, at_least, seeds, site } => {
            return super::coverage::shortfall(graph, *hull, seeds, *at_least, &site.span());
        }
    };
    let (mut world, mut router, request) = (World::new(graph.clone()), Router::new(), &expected.request);
    for &(gate, open) in &expected.gates {
        world.set_open(gate, open);
        world.set_locked(gate, true);
    }
    let label = |place: &Place| match place.node(graph) {
        Ok(Some(node)) => graph.node_label(node),
        _ => graph.show_point(place.position(graph).unwrap_or_default()),
    };
    let hull = graph.hull_name(request.traveller.hull);
    let trip = format!("from {} to {} for {hull}", label(&request.from), label(&request.to));

    let (message, at) = match (router.route(&world, request).ok()?, expected.max_length) {
        (Outcome::Arrived(route), _) if !expected.arrives => {
            (format!("expected no route {trip}, but there is one: {}", outline(graph, &route)), landmark(&route))
        }
        (Outcome::Arrived(route), Some(most)) if route.length > most => {
            let most = graph.show_length(most);
            (
                format!("expected a route {trip} of at most {most}, but the best is {}", outline(graph, &route)),
                landmark(&route),
            )
        }
        _ if !expected.arrives => return None,
        _ => {
            let diagnosis = router.diagnose(&world, request).ok()??;
            (format!("expected a route {trip}, but {}", diagnosis.message), diagnosis.at)
        }
    };
    let nodes = [&request.from, &request.to].into_iter().filter_map(|place| place.node(graph).ok()?);
    let error =
        Diagnostic::error(Code::ExpectationFailed, &expected.site.span(), message).about(nodes).for_hulls([hull]);
    Some(error.located(at.or(request.from.position(graph).ok())?))
}

fn outline(graph: &Graph, route: &Route) -> String {
    let passed = route.legs.iter().take(route.legs.len().saturating_sub(1)).filter_map(|leg| leg.node);
    let way = wording::list(passed.map(|node| graph.node_label(node)), 8);
    let length = graph.show_length(route.length);
    if way.is_empty() { format!("{length} long, and straight") } else { format!("{length} long, by way of {way}") }
}

/// The route's middle waypoint, or the middle of its only leg.
fn landmark(route: &Route) -> Option<[f32; 3]> {
    match &route.legs[..] {
        [only] => Some(std::array::from_fn(|axis| only.from[axis].midpoint(only.to[axis]))),
        legs => legs.get(legs.len() / 2).map(|leg| leg.from),
    }
}
