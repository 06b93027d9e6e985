//! A graph's links as the map's bans leave them. Bans are applied in play, so the compiled links do not show them.

use crate::runtime::graph::Graph;
use crate::runtime::level::HullId;
use crate::runtime::route::Router;
use crate::runtime::world::World;

/// A copy in which these hulls have no node in a ban and no link through one, and have the jumps over bans and the
/// dormant links that routes would use. `None` if nothing is banned to them.
pub(super) fn apply(graph: &Graph, hulls: &[HullId]) -> Option<Graph> {
    let is_affected = |hull: HullId| {
        hulls.contains(&hull) && graph.level.areas.list.iter().any(|area| area.bans(&graph.level.hull(hull).allow))
    };
    if !graph.hull_ids().any(is_affected) {
        return None;
    }
    let with_links = |links| Graph::new(graph.level.share(), graph.nodes.clone(), links, graph.provenance.clone());
    let compiled = |hull: HullId| graph.hull_links(hull).clone();
    let (world, mut router) = (World::new(with_links(graph.hull_ids().map(compiled).collect())), Router::new());
    let links = |hull| if is_affected(hull) { router.links_outside_bans(&world, hull) } else { compiled(hull) };
    Some(with_links(graph.hull_ids().map(links).collect()))
}
