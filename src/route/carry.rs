//! Carrying a route over to a recompiled graph.

use super::{Leg, Route};
use crate::graph::{Binding, GateId, HullId, NodeId};
use crate::world::Swap;

impl Swap {
    /// The same route with the new graph's ids, or `None` if it must be asked for again: if a solid came or went near
    /// it, its hull changed, or a link that it takes was forbidden, unforced or switched. `hull` is the old id.
    pub fn route(&self, route: &Route, hull: HullId) -> Option<Route> {
        let mut route = route.clone();
        self.carry(&mut route.legs, 0, hull).map(|()| route)
    }

    /// Those before `first` are behind the traveller, and are left as they are.
    pub(super) fn carry(&self, legs: &mut [Leg], first: usize, old_hull: HullId) -> Option<()> {
        let hull =
            self.hull(old_hull).filter(|hull| self.new.hulls()[hull.index()] == self.old.hulls()[old_hull.index()])?;
        let reach = self.new.hang_offset(hull);
        for leg in &mut legs[first..] {
            let [from, to] = leg.spots.map(|spot| spot.at);
            let lines = if leg.by.is_probed() { [(from, to); 2] } else { [(from, from), (to, to)] };
            if self.changed.iter().any(|changed| lines.iter().any(|&(from, to)| changed.touches(from, to, reach))) {
                return None;
            }
            leg.gates
                .iter_mut()
                .chain(&mut leg.away)
                .try_for_each(|gate: &mut GateId| self.gate(*gate).map(|new| *gate = new))?;
            [leg.from_node, leg.node] = [leg.from_node, leg.node].map(|node| *self.unmoved.get(node?.index())?);
            self.is_still_meant(leg, leg.from_node.zip(leg.node), hull).then_some(())?;
        }
        Some(())
    }

    /// Whether the mapper's overrides on a leg's pair of nodes are what they were.
    fn is_still_meant(&self, leg: &Leg, nodes: Option<(NodeId, NodeId)>, hull: HullId) -> bool {
        let layer = self.new.layer(hull);
        match nodes.and_then(|(from, to)| Some((from, to, layer.binding(from, to)?))) {
            None => !leg.is_bound,
            Some((from, to, binding)) => {
                let mut links = self.new.links_from(from, hull).filter(|link| link.to == to && link.by == leg.by);
                links.any(|link| link.gates == leg.gates && (link.forced || binding != Binding::Forbidden))
            }
        }
    }
}
