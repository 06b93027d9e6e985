//! Applies the map's bans to a graph's links. The router applies bans in play, so the compiled links ignore them.

use crate::runtime::graph::Graph;
use crate::runtime::level::HullId;
use crate::runtime::route::{Router, links_outside_bans};
use crate::runtime::world::World;

/// Returns a copy in which these hulls have no node in a ban and no link through one. It adds the jumps over bans and
/// the dormant links that routes would use. Returns `None` if no ban affects the hulls.
pub(super) fn apply(graph: &Graph, hulls: &[HullId]) -> Option<Graph> {
    let is_affected = |hull: HullId| {
        hulls.contains(&hull) && graph.level.areas.list.iter().any(|area| area.bans(&graph.level.hull(hull).allow))
    };
    if !graph.hull_ids().any(is_affected) {
        return None;
    }
    let with_links = |links| Graph::new(graph.level.share(), graph.nodes.clone(), links, graph.provenance.clone());
    let compiled = |hull: HullId| graph.hull_links(hull).clone();
    let (world, mut router) = (World::cold(with_links(graph.hull_ids().map(compiled).collect()).into()), Router::new());
    let links = |hull| if is_affected(hull) { links_outside_bans(&mut router, &world, hull) } else { compiled(hull) };
    Some(with_links(graph.hull_ids().map(links).collect()))
}
