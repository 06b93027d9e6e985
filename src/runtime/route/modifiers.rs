//! Finds the modifiers near some nodes: the blockers, dangers, stale places and areas that can affect their links.

use glam::{Vec2, Vec3};

use super::detour::max_detour_length;
use super::filter::QueryFilter;
use crate::base::collision::Region;
use crate::base::geometry::{Bounds, Move};

/// The greatest horizontal distance at which anything can affect a node's links or their detours. An overridden link
/// is the exception, since it may have any length.
pub(super) fn influence_radius(filter: &QueryFilter<'_>) -> f32 {
    let QueryFilter { graph, hull, hull_id, .. } = *filter;
    let longest_link = graph.level.pair_radius(hull_id, hull.moves.contains(Move::Fly));
    let replaces_jump = if hull.moves.contains(Move::Jump) { Move::Jump.cost_factor() * longest_link } else { 0.0 };
    let longest_path = max_detour_length(hull, longest_link).max(replaces_jump);
    // A path must come back to the link's far end, so it cannot go its whole length away.
    (longest_path + longest_link) / 2.0 + hull.width + graph.level.hang_offset(hull_id)
}

#[derive(Default)]
pub(super) struct Modifiers {
    /// A circle round each blocker, danger and stale place. Each radius includes the hull's width.
    circles: Vec<(Vec2, f32)>,
    /// Areas get no circles, because the circle round a road can cover the level.
    has_areas: bool,
    /// The sum of the fingerprints of the blockers, dangers and stale places.
    pub fingerprint: u64,
}

impl Modifiers {
    /// Replaces the list with the modifiers that the traveller sees near the nodes in a box.
    pub fn gather(&mut self, filter: &QueryFilter<'_>, nodes: Bounds) -> &Modifiers {
        let QueryFilter { ref view, traveller, graph, hull, hull_id, .. } = *filter;
        let radius = influence_radius(filter);
        let near = nodes.grown(radius);
        let region =
            Region::boxed(Bounds { min: near.min.with_z(f32::NEG_INFINITY), max: near.max.with_z(f32::INFINITY) });
        self.circles.clear();
        self.fingerprint = 0;
        let mut add = |place: Bounds, fingerprint: u64| {
            let gap = (place.min - nodes.max).max(nodes.min - place.max).truncate().max(Vec2::ZERO);
            if gap.length_squared() <= radius * radius {
                self.circles.push((place.centre().truncate(), place.size().truncate().length() / 2.0 + hull.width));
                self.fingerprint = self.fingerprint.wrapping_add(fingerprint);
            }
        };
        view.visit_dangers(region, |danger| add(danger.bounds(), danger.fingerprint));
        if filter.heeds_blockers {
            view.visit_blockers(region, |blocker| add(blocker.bounds, blocker.fingerprint));
        }
        for place in view.world.stale.seen_by(hull_id, &traveller.phases) {
            if region.touches(place.bounds().min, place.bounds().max) {
                add(place.bounds(), place.fingerprint());
            }
        }
        let (centre, half) = (near.centre(), near.size().truncate().max_element() / 2.0);
        self.has_areas = graph.level.areas_of(hull_id).any_in_plan(centre, centre, half, |_| true);
        self
    }

    pub fn is_empty(&self) -> bool {
        self.circles.is_empty() && !self.has_areas
    }

    /// Whether one may touch a path between two points that is at most `ratio` times as long as the straight line.
    /// Such a path lies within an ellipse.
    pub fn may_touch_path(&self, filter: &QueryFilter<'_>, from: Vec3, to: Vec3, ratio: f32) -> bool {
        let (longest, ends) = (ratio * from.distance(to), [from, to].map(Vec3::truncate));
        let is_in_ellipse = |&(centre, radius): &(Vec2, f32)| {
            // The first test spares most circles the square roots.
            centre.distance_squared(ends[0].midpoint(ends[1])) <= (longest / 2.0 + radius).powi(2)
                && ends[0].distance(centre) + ends[1].distance(centre) <= longest + 2.0 * radius
        };
        self.circles.iter().any(is_in_ellipse)
            || self.has_areas && {
                let minor_radius = (longest * longest - ends[0].distance_squared(ends[1])).max(0.0).sqrt() / 2.0;
                let areas = filter.graph.level.areas_of(filter.hull_id);
                areas.any_in_plan(from, to, minor_radius + filter.hull.width, |_| true)
            }
    }
}
