//! Which nodes are within link range of a place.

use glam::Vec2;

use super::{Endpoint, Graph, HullId, NodeId, Settings};
use crate::runtime::probe::{Pose, Stance};

impl Graph {
    /// How far apart two spots may be and still be tested for a link.
    pub(crate) fn range_between(&self, a: Pose, b: Pose) -> f32 {
        let flying = a.stance == Stance::Flying || b.stance == Stance::Flying;
        if flying { self.settings().air_link_range } else { self.settings().link_range }
    }

    /// The furthest, in plan, that a climber hangs from its node.
    pub(crate) fn hang_offset(&self, hull: HullId) -> f32 {
        self.hulls()[hull.index()].width + 16.0 * self.units().inch() as f32
    }

    /// The furthest apart, in plan, that the ends of a pair in range can be.
    pub(crate) fn pair_radius(&self, hull: HullId, flies: bool) -> f32 {
        let Settings { link_range, air_link_range, .. } = *self.settings();
        let range = if flies { link_range.max(air_link_range) } else { link_range };
        range + 2.0 * self.hang_offset(hull)
    }

    /// The nodes within link range of `from`, with where the hull is at each.
    pub(crate) fn ends_in_range<'a>(
        &'a self,
        from: Endpoint,
        hull: HullId,
        poses: &'a [Option<Pose>],
        flies: bool,
    ) -> impl Iterator<Item = Endpoint> {
        (self.nodes_in_plan(from.pose.at.truncate(), self.pair_radius(hull, flies)))
            .filter_map(|node| Some(Endpoint { node: Some(node), pose: poses[node.index()]? }))
            .filter(move |&to| {
                let range = self.range_between(from.pose, to.pose);
                from.pose.at.distance(to.pose.at) <= range || self.separation(from, to) <= range
            })
    }

    /// The distance that link range applies to: as placed or as settled, whichever is less.
    pub(crate) fn separation(&self, a: Endpoint, b: Endpoint) -> f32 {
        let placed = |end: Endpoint| end.node.map_or(end.pose.at, |node| self.placed_at(node));
        placed(a).distance(placed(b)).min(a.pose.at.distance(b.pose.at))
    }

    pub(crate) fn nodes_in_plan(&self, centre: Vec2, radius: f32) -> impl Iterator<Item = NodeId> {
        self.node_index().within(centre, radius)
    }
}
