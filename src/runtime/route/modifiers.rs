//! Finds the modifiers near nodes and links: the blockers, dangers, stale places and areas that can affect them.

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

/// Whether a modifier may affect the links of the nodes in a box.
pub(super) fn any_near(filter: &QueryFilter<'_>, nodes: Bounds) -> bool {
    let near = nodes.grown(influence_radius(filter));
    let (centre, half) = (near.centre(), near.size().truncate().max_element() / 2.0);
    any_in_influence(filter, nodes, nodes, |_| true)
        || filter.graph.level.areas_of(filter.hull_id).any_in_plan(centre, centre, half, |_| true)
}

/// Whether a modifier may touch a path from a node that is at most `ratio` times as long as the straight line. Such a
/// path lies within an ellipse.
pub(super) fn may_touch_path(filter: &QueryFilter<'_>, from: Vec3, to: Vec3, ratio: f32) -> bool {
    let (longest, ends) = (ratio * from.distance(to), [from, to].map(Vec3::truncate));
    let is_in_ellipse = |place: Bounds| {
        let (centre, radius) = (place.centre().truncate(), place.size().truncate().length() / 2.0 + filter.hull.width);
        ends[0].distance(centre) + ends[1].distance(centre) <= longest + 2.0 * radius
    };
    // Areas get no circles, because the circle round a road can cover the level.
    let minor_radius = (longest * longest - ends[0].distance_squared(ends[1])).max(0.0).sqrt() / 2.0;
    any_in_influence(filter, Bounds::of([from]), Bounds::of([from, to]), is_in_ellipse)
        || filter.graph.level.areas_of(filter.hull_id).any_in_plan(from, to, minor_radius + filter.hull.width, |_| true)
}

/// The sum of the fingerprints of the blockers, dangers and stale places within `margin` of a line, seen from above.
pub(super) fn fingerprint_along(filter: &QueryFilter<'_>, from: Vec3, to: Vec3, margin: f32) -> u64 {
    let mut sum = 0_u64;
    any_live(filter, &Region::in_plan(from, to, margin), |_, fingerprint| {
        sum = sum.wrapping_add(fingerprint);
        false
    });
    sum
}

/// Whether `counts` holds for the bounds of a blocker, a danger or a stale place that may affect the nodes in a box.
/// Among many modifiers, one that counts usually lies in the small box `likely`, so that is searched first.
fn any_in_influence(filter: &QueryFilter<'_>, nodes: Bounds, likely: Bounds, counts: impl Fn(Bounds) -> bool) -> bool {
    let radius = influence_radius(filter);
    [likely.grown(radius / 8.0), nodes.grown(radius)].into_iter().any(|Bounds { min, max }| {
        let region = Region::boxed(Bounds { min: min.with_z(f32::NEG_INFINITY), max: max.with_z(f32::INFINITY) });
        any_live(filter, &region, |place, _| {
            let gap = (place.min - nodes.max).max(nodes.min - place.max).truncate().max(Vec2::ZERO);
            gap.length_squared() <= radius * radius && counts(place)
        })
    })
}

/// Calls `stops` with the bounds and the fingerprint of each blocker, danger and stale place that the traveller sees in
/// the region, until it returns true.
#[inline]
fn any_live(filter: &QueryFilter<'_>, region: &Region, mut stops: impl FnMut(Bounds, u64) -> bool) -> bool {
    let QueryFilter { ref view, traveller, hull_id, .. } = *filter;
    view.any_danger(region, |danger| stops(danger.bounds(), danger.fingerprint))
        || filter.heeds_blockers && view.any_blocker(region, |blocker| stops(blocker.bounds, blocker.fingerprint))
        || view.world.stale.seen_by(hull_id, &traveller.phases).any(|place| {
            region.touches(place.bounds().min, place.bounds().max) && stops(place.bounds(), place.fingerprint())
        })
}
