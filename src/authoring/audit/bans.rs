//! A graph's links as the map's bans leave them. Bans are applied in play, so the compiled links do not show them.

use crate::runtime::graph::{Graph, HullId, HullLinks};
use crate::runtime::route::Router;
use crate::runtime::world::World;

/// A copy in which these hulls have no node in a ban and no link through one, and have the jumps over bans and the
/// dormant links that routes would use. `None` if nothing is banned to them.
pub(super) fn apply(graph: &Graph, hulls: &[HullId]) -> Option<Graph> {
    let is_affected = |hull: HullId| {
        hulls.contains(&hull) && graph.areas.list.iter().any(|area| area.bans(&graph.hulls()[hull.index()].allow))
    };
    if !graph.hull_ids().any(is_affected) {
        return None;
    }
    let (world, mut router) = (World::new(graph.with_layers(graph.layers.clone())), Router::new());
    let hull_links = |hull: HullId| -> HullLinks {
        if is_affected(hull) { router.links_outside_bans(&world, hull) } else { graph.hull_links(hull).clone() }
    };
    Some(graph.with_layers(graph.hull_ids().map(hull_links).collect()))
}
