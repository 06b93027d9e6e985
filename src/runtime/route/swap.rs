//! Converts a route to the ids of a recompiled graph, if the route is still valid there.

use super::{Leg, Route};
use crate::runtime::graph::{NodeId, PairOverride};
use crate::runtime::level::HullId;
use crate::runtime::world::Swap;

impl Swap {
    /// Returns the route with the new graph's ids. `hull` is the old id. Returns `None` if a new route is needed: a
    /// solid was added or removed near it, its hull changed, a gate on it may now refuse its traveller, or the override
    /// on one of its links changed.
    pub fn route(&self, route: &Route, hull: HullId) -> Option<Route> {
        self.keeps(&route.legs, hull).then(|| {
            let mut route = route.clone();
            route.legs.iter_mut().for_each(|leg| self.rename(leg));
            route
        })
    }

    /// Whether the legs, with their old ids, are valid in the new graph.
    pub(crate) fn keeps(&self, legs: &[Leg], old_hull: HullId) -> bool {
        let is_same = |hull: &HullId| self.new.level.hull(*hull) == self.old.level.hull(old_hull);
        self.hull(old_hull).filter(is_same).is_some_and(|hull| {
            legs.iter().all(|leg| {
                self.is_untouched(leg, hull) && self.is_still_admitted(leg) && self.has_same_override(leg, hull)
            })
        })
    }

    /// Gives a leg the new ids. The gates, entities and nodes that are gone are left out.
    pub(crate) fn rename(&self, leg: &mut Leg) {
        leg.gates = leg.gates.iter().filter_map(|&gate| self.gate(gate)).collect();
        leg.away = leg.away.iter().filter_map(|&gate| self.gate(gate)).collect();
        leg.entity = leg.entity.and_then(|old| self.new.entity_named(&self.old.level.entity(old).name).ok());
        [leg.from_node, leg.node] = self.new_nodes(leg);
        leg.span = leg.span.and_then(|mut span| {
            let [from, to] = span.ends.map(|node| *self.unmoved.get(node.index())?);
            span.ends = [from?, to?];
            Some(span)
        });
    }

    fn new_nodes(&self, leg: &Leg) -> [Option<NodeId>; 2] {
        [leg.from_node, leg.node].map(|node| *self.unmoved.get(node?.index())?)
    }

    fn is_untouched(&self, leg: &Leg, hull: HullId) -> bool {
        let ([from, to], reach) = (leg.poses.map(|pose| pose.at), self.new.level.hang_offset(hull));
        let lines = if leg.by.is_probed() { [(from, to); 2] } else { [(from, from), (to, to)] };
        !self.changed.iter().any(|changed| lines.iter().any(|&(from, to)| changed.touches(from, to, reach)))
    }

    fn is_still_admitted(&self, leg: &Leg) -> bool {
        leg.gates.iter().chain(&leg.away).all(|&gate| self.gate(gate).is_some())
            && !leg.gates.iter().any(|gate| self.stricter.contains(gate))
            && !leg.away.iter().any(|platform| self.opened.contains(platform))
    }

    /// Whether the mapper's override on the leg's pair of nodes is unchanged.
    fn has_same_override(&self, leg: &Leg, hull: HullId) -> bool {
        let (hull_links, [from, to]) = (self.new.hull_links(hull), self.new_nodes(leg));
        let Some((from, to)) = from.zip(to) else { return !leg.is_overridden };
        let Some(pair_override) = hull_links.override_of(from, to) else { return !leg.is_overridden };
        let links = hull_links.edges_from(from).iter().filter(|edge| edge.to == to && edge.by == leg.by);
        links.map(|edge| hull_links.attributes(edge)).any(|link| {
            link.gates.iter().copied().eq(leg.gates.iter().filter_map(|&gate| self.gate(gate)))
                && (link.forced || pair_override != PairOverride::Forbidden)
                && link.action.as_deref() == leg.action.as_deref()
                && link.labels == leg.labels
        })
    }
}
