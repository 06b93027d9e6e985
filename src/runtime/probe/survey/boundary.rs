//! Where walkable triangles join. Over a sheet of them, a hull's feet rise no faster than its slope allows.

use glam::{DVec2, DVec3, Vec2, Vec3, Vec3Swizzles};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Scale;
use super::grown::Line;
use crate::base::collision::Region;

pub(super) type Hems = SmallVec<[Line; 3]>;

/// For each triangle, `None` if it is too steep. Else a line for each edge in the region that no other walkable
/// triangle carries on from, which is positive where the hull is clear of that edge.
pub(super) fn hems(triangles: &[[Vec3; 3]], scale: &Scale, region: &Region, corner: DVec2) -> Vec<Option<Hems>> {
    let mut hems = Vec::with_capacity(triangles.len());
    let mut open = FxHashMap::with_capacity_and_hasher(triangles.len(), Default::default());
    for (index, &[a, b, c]) in triangles.iter().enumerate() {
        let face = (b.as_dvec3() - a.as_dvec3()).cross(c.as_dvec3() - a.as_dvec3());
        let is_walkable = face.truncate().length_squared() < (face.z * scale.params.gradient * 0.9999).powi(2);
        hems.push(is_walkable.then(SmallVec::new));
        // Anticlockwise from above, so a neighbour runs the edge the other way.
        let edges = if face.z > 0.0 { [[a, b], [b, c], [c, a]] } else { [[b, a], [c, b], [a, c]] };
        let is_near = |[from, to]: &[Vec3; 2]| {
            is_walkable
                && region.touches_in_plan(from.min(*to).xy(), from.max(*to).xy())
                && !region.is_beside([*from, *to])
        };
        for [from, to] in edges.into_iter().filter(is_near) {
            if open.remove(&key(to, from)).is_none()
                && let Some((twin, _)) = open.insert(key(from, to), (index, [from, to]))
            {
                hems[twin].iter_mut().for_each(|own| own.push(hem([from, to], scale, corner)));
            }
        }
    }
    for (index, edge) in open.into_values() {
        hems[index].iter_mut().for_each(|own| own.push(hem(edge, scale, corner)));
    }
    hems
}

#[inline]
fn key(from: Vec3, to: Vec3) -> [u64; 3] {
    [0, 1, 2].map(|axis| u64::from((from[axis] + 0.0).to_bits()) << 32 | u64::from((to[axis] + 0.0).to_bits()))
}

fn hem([from, to]: [Vec3; 2], scale: &Scale, corner: DVec2) -> Line {
    let (from, body) = (from.xy().as_dvec2(), &scale.params.body);
    let inward = (to.xy().as_dvec2() - from).perp().normalize();
    Line::new(inward.as_vec2(), (inward.dot(corner - from) - body.half * body.footprint.reach(inward)) as f32)
}

/// The triangle's height over a point of the plan, if it lies there and is not all but upright.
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
