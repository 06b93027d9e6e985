//! Finds the boundary edges of a mesh's walkable surface.
//!
//! An edge that two walkable triangles share is interior, and any other edge of a walkable triangle is a boundary. Away
//! from the boundary the floor is *smooth*: it has no step or gap, and is never too steep for the hull.

use glam::{DVec2, DVec3, Vec2, Vec3, Vec3Swizzles};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Config;
use super::grown::LinearFn;
use crate::base::collision::Region;

pub(super) type Edges = SmallVec<[LinearFn; 3]>;

/// Returns each triangle's boundary edges in the region, or `None` for a triangle that is too steep. Each edge is a
/// function that is positive where the hull is entirely on the triangle's side of it.
pub(super) fn find_edges(
    triangles: &[[Vec3; 3]],
    config: &Config,
    region: &Region,
    corner: DVec2,
) -> Vec<Option<Edges>> {
    let mut boundaries = Vec::with_capacity(triangles.len());
    let mut unmatched = FxHashMap::with_capacity_and_hasher(triangles.len(), Default::default());
    for (index, &[a, b, c]) in triangles.iter().enumerate() {
        let face = (b.as_dvec3() - a.as_dvec3()).cross(c.as_dvec3() - a.as_dvec3());
        let is_walkable = face.truncate().length_squared() < (face.z * config.params.gradient * 0.9999).powi(2);
        boundaries.push(is_walkable.then(SmallVec::new));
        // The edges run anticlockwise seen from above, so a neighbour has the shared edge reversed.
        let edges = if face.z > 0.0 { [[a, b], [b, c], [c, a]] } else { [[b, a], [c, b], [a, c]] };
        let is_near = |[from, to]: &[Vec3; 2]| {
            is_walkable
                && region.touches_in_plan(from.min(*to).xy(), from.max(*to).xy())
                && !region.is_separated_from([*from, *to])
        };
        for [from, to] in edges.into_iter().filter(is_near) {
            if unmatched.remove(&key(to, from)).is_none()
                && let Some((twin, _)) = unmatched.insert(key(from, to), (index, [from, to]))
            {
                // An overlapping triangle has this edge in the same direction. It is a boundary of the earlier one.
                boundaries[twin].get_or_insert_default().push(edge_function([from, to], config, corner));
            }
        }
    }
    for (index, edge) in unmatched.into_values() {
        boundaries[index].get_or_insert_default().push(edge_function(edge, config, corner));
    }
    boundaries
}

/// The bits of a directed edge. Adding zero turns -0 into 0.
#[inline]
fn key(from: Vec3, to: Vec3) -> [u64; 3] {
    [0, 1, 2].map(|axis| u64::from((from[axis] + 0.0).to_bits()) << 32 | u64::from((to[axis] + 0.0).to_bits()))
}

fn edge_function([from, to]: [Vec3; 2], config: &Config, corner: DVec2) -> LinearFn {
    let (from, body) = (from.xy().as_dvec2(), &config.params.body);
    let inward = (to.xy().as_dvec2() - from).perp().normalize();
    LinearFn::new(inward.as_vec2(), (inward.dot(corner - from) - body.half * body.footprint.reach(inward)) as f32)
}

/// Returns a function for the triangle's height at a point. That returns `None` outside it, or if it is near vertical.
pub(super) fn height_over(corners: [Vec3; 3], corner: DVec2) -> impl Fn(Vec2) -> Option<f32> {
    let [a, b, c] = corners.map(|at| at.as_dvec3() - corner.extend(0.0));
    let face: DVec3 = (b - a).cross(c - a);
    let (per_area, is_upright) = (face.z.recip(), face.z * face.z * 100.0 <= face.truncate().length_squared());
    move |at| {
        let at = at.as_dvec2();
        let [of_a, of_b] = [(b, c), (c, a)].map(|(from, to)| (from.xy() - at).perp_dot(to.xy() - at) * per_area);
        let of_c = 1.0 - of_a - of_b;
        (!is_upright && of_a.min(of_b).min(of_c) >= -1.0e-9).then_some((a.z * of_a + b.z * of_b + c.z * of_c) as f32)
    }
}
