//! Which nodes are within link range of a place.

use glam::Vec2;

use super::{End, Graph, HullId, NodeId, Settings};
use crate::runtime::probe::{Spot, Stance};

impl Graph {
    /// How far apart two spots may be and still be tested for a link.
    pub(crate) fn range_between(&self, a: Spot, b: Spot) -> f32 {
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
        from: End,
        hull: HullId,
        spots: &'a [Option<Spot>],
        flies: bool,
    ) -> impl Iterator<Item = End> {
        (self.nodes_in_plan(from.spot.at.truncate(), self.pair_radius(hull, flies)))
            .filter_map(|node| Some(End { node: Some(node), spot: spots[node.index()]? }))
            .filter(move |&to| {
                let range = self.range_between(from.spot, to.spot);
                from.spot.at.distance(to.spot.at) <= range || self.separation(from, to) <= range
            })
    }

    /// The distance that link range applies to: as placed or as settled, whichever is less.
    pub(crate) fn separation(&self, a: End, b: End) -> f32 {
        let placed = |end: End| end.node.map_or(end.spot.at, |node| self.placed_at(node));
        placed(a).distance(placed(b)).min(a.spot.at.distance(b.spot.at))
    }

    pub(crate) fn nodes_in_plan(&self, centre: Vec2, radius: f32) -> impl Iterator<Item = NodeId> {
        self.node_index().within(centre, radius)
    }
}
