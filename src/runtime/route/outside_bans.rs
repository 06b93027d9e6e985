//! Rebuilds a hull's links with the map's bans applied, for the audit.

use super::cost::Motion;
use super::tester::MoveTester;
use super::{Router, Traveller};
use crate::base::geometry::{Move, Moves};
use crate::runtime::graph::{CompiledLink, HullLinks, LinkAttributes};
use crate::runtime::level::HullId;
use crate::runtime::world::World;

/// The links that a traveller with every move can use, at their base costs. A node in a ban has no links.
pub(crate) fn links_outside_bans(router: &mut Router, world: &World, hull: HullId) -> HullLinks {
    let traveller = Traveller::new(hull).moves(Move::ALL.iter().copied().collect::<Moves>());
    let tester = &mut MoveTester::new(world, &traveller, &mut router.scratch).expect("the hull is the graph's own");
    let compiled = tester.filter().links;
    let poses = Vec::from_iter(compiled.poses.iter().map(|pose| pose.filter(|&pose| !tester.costs.is_in_ban(pose))));
    let mut links = Vec::new();
    for (from, start) in world.graph().node_ids().zip(&poses).filter_map(|(node, pose)| Some((node, (*pose)?))) {
        let mut hops = router.cache.hops_from(tester, from);
        hops.sort_by_key(|(to, hop)| (*to, hop.by));
        hops.dedup_by_key(|(to, hop)| (*to, hop.by));
        for (to, hop) in hops {
            let Some(end) = poses[to.index()] else { continue };
            let probed =
                LinkAttributes { gates: hop.gates, away: hop.away, apex: hop.apex, ..LinkAttributes::default() };
            let attributes = hop.link.map_or(probed, |edge| compiled.attributes(&edge).clone());
            let edge = compiled.edges_from(from).iter().find(|edge| (edge.to, edge.by) == (to, hop.by));
            let cost = edge.map_or(Motion::new(hop.by, start, end).base_cost, |edge| edge.cost);
            links.push(CompiledLink::new(from, to, hop.by, cost, attributes));
        }
    }
    compiled.with_links(poses, links)
}
