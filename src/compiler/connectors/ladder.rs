//! Makes the nodes of a ladder: climb nodes on its face, and a ground node on each floor beside it.

use glam::{DVec2, DVec3, Vec3};

use super::Fault;
use super::maker::{Maker, pieces};
use crate::base::geometry::{Bounds, Move, Polytope};
use crate::runtime::graph::NodeKind;
use crate::runtime::probe::Pose;

/// Inches inside the face at which a climb node is put. A hull must overlap a ladder that is not solid.
const INSET: f64 = 2.0;
/// The greatest vertical part of a face's normal.
const MAX_LEAN: f64 = 0.5;
/// The most faces that are tried.
const MAX_FACES: usize = 6;

/// A plane that touches the ladder, and has all of it on one side.
struct Face {
    /// A point on it, in the middle of the ladder's width.
    middle: DVec3,
    normal: DVec3,
    /// The ladder's size across the face and through it.
    size: DVec2,
}

/// The nodes on one face, as they are placed.
struct Layout {
    yaw: f32,
    /// Lowest first.
    climbs: Vec<Vec3>,
    grounds: Vec<Pose>,
}

pub(super) fn make(maker: &mut Maker<'_>) -> Result<(), Fault> {
    let mut outcome = Err(Fault::NoFloor { at: maker.connector.bounds().centre().into() });
    for (bounds, parts) in pieces(maker.connector, maker.hull.width) {
        let parts = Vec::from_iter(parts.into_iter().map(|part| &maker.connector.volume[part]));
        let layouts = faces(&parts).into_iter().filter_map(|face| lay_out(maker, &face, bounds));
        // Of two faces that serve as many floors, the larger is the ladder's front.
        let Some(Layout { yaw, climbs, grounds }) =
            layouts.min_by_key(|layout| std::cmp::Reverse(floor_count(layout, bounds)))
        else {
            continue;
        };
        // A wider hull may have made the nodes already.
        let reach = maker.hull.height / 2.0;
        for at in climbs {
            if !maker.nodes_near(at, reach).iter().any(|(_, pose)| pose.move_to(*pose) == Some(Move::Climb)) {
                maker.add_node("climb", NodeKind::Climb, at, yaw);
            }
        }
        for pose in grounds {
            let near = maker.nodes_near(pose.at, 4.0 * maker.hull.width);
            if !near.into_iter().any(|(_, other)| maker.is_same_floor(pose, other)) {
                maker.node_for("landing", pose);
            }
        }
        outcome = Ok(());
    }
    outcome
}

/// The number of different heights at which a hull can step off.
fn floor_count(layout: &Layout, bounds: Bounds) -> usize {
    let mut heights = Vec::from_iter(layout.grounds.iter().map(|pose| pose.at.z));
    heights.sort_unstable_by(f32::total_cmp);
    heights.dedup_by(|next, kept| *next - *kept < bounds.size().z / 8.0);
    heights.len()
}

/// The upright faces that point in different directions, largest first.
fn faces(parts: &[&Polytope]) -> Vec<Face> {
    let corners = Vec::from_iter(parts.iter().flat_map(|part| part.vertices()).map(|at| at.as_dvec3()));
    let area = |face: Vec<Vec3>| {
        let fan = face.windows(2).map(|edge| (edge[0] - face[0]).as_dvec3().cross((edge[1] - face[0]).as_dvec3()));
        fan.sum::<DVec3>()
    };
    let mut areas = Vec::from_iter(parts.iter().flat_map(|part| part.faces()).map(area));
    areas.sort_by(|a, b| b.length().total_cmp(&a.length()));
    let mut faces: Vec<Face> = Vec::new();
    for normal in areas.into_iter().filter_map(DVec3::try_normalize).filter(|normal| normal.z.abs() <= MAX_LEAN) {
        if faces.len() == MAX_FACES || faces.iter().any(|face| face.normal.dot(normal) > 0.9) {
            continue;
        }
        let extent = |axis: DVec3| {
            let along = corners.iter().map(move |at| at.dot(axis));
            [along.clone().fold(f64::INFINITY, f64::min), along.fold(f64::NEG_INFINITY, f64::max)]
        };
        let across = DVec3::Z.cross(normal).normalize();
        let ([left, right], [back, front]) = (extent(across), extent(normal));
        let middle = across * (left + right) / 2.0 + normal * front;
        faces.push(Face { middle, normal, size: DVec2::new(right - left, front - back) });
    }
    faces
}

impl Face {
    fn outward(&self) -> DVec2 {
        self.normal.truncate().normalize()
    }

    /// The point of the face at a height.
    fn at(&self, height: f64) -> DVec3 {
        let run = -(height - self.middle.z) * self.normal.z / self.normal.truncate().length();
        (self.middle.truncate() + self.outward() * run).extend(height)
    }
}

/// `None` unless the hull can climb between two of its nodes, and get off at one.
fn lay_out(maker: &mut Maker<'_>, face: &Face, bounds: Bounds) -> Option<Layout> {
    let (outward, inch, width) = (face.outward(), maker.inch, maker.width());
    let yaw = libm::atan2(-outward.y, -outward.x).to_degrees() as f32 + 0.0;
    let [low, high, reach] = [bounds.min.z, bounds.max.z, maker.hull.height].map(f64::from);
    let hang = |maker: &mut Maker<'_>, height: f64| {
        let at = (face.at(height) - (outward * INSET * inch).extend(0.0)).as_vec3();
        Some((at, maker.pose_at(NodeKind::Climb, at, yaw)?))
    };
    let jump = if maker.hull.moves.contains(Move::Jump) { f64::from(maker.hull.jump_up) } else { 0.0 };
    let (mut rungs, mut grounds) = (Vec::new(), Vec::<Pose>::new());
    // The floors are sought in front of the ladder, beyond it, and to each side.
    let (beside, clear) = (outward * width / 2.0, width + 4.0 * inch);
    let offsets = [outward * 1.5 * width, -outward * (face.size.y + clear), outward * clear]
        .into_iter()
        .chain([1.0, -1.0].map(|side| beside + outward.perp() * side * (face.size.x / 2.0 + clear)));
    // A ladder that leans is somewhere else at each height.
    let heights = if face.normal.z.abs() < 0.01 { vec![low] } else { vec![low, low.midpoint(high), high] };
    for at in offsets.flat_map(|offset| heights.iter().map(move |&height| face.at(height).truncate() + offset)) {
        for floor in maker.floors(at, [low - reach - jump, high + reach / 2.0]) {
            let Some(ground) = maker.pose_at(NodeKind::Ground, floor.at, 0.0) else { continue };
            // A ladder that ends overhead is caught with the hands after a jump, while the feet are below it.
            let lowest = if f64::from(ground.at.z) < low - reach { low - reach + inch } else { low };
            let Some((node, hanging)) = hang(maker, f64::from(ground.at.z).clamp(lowest, high)) else { continue };
            if climbs(maker, ground, hanging) && !grounds.iter().any(|&other| maker.is_same_floor(ground, other)) {
                grounds.push(ground);
                rungs.push((node, hanging));
            }
        }
    }
    // An end with no floor may be reached by a jump or from water. A long ladder needs nodes within link range.
    let count =
        ((high - low) / (0.45 * f64::from(maker.level.settings().link_range)).max(reach)).ceil().clamp(1.0, 64.0);
    for height in (0..=count as u32).map(|step| low + (high - low) * f64::from(step) / count) {
        let near = if count > 2.0 || height == low || height == high { reach } else { high - low };
        if rungs.iter().all(|(node, _)| (f64::from(node.z) - height).abs() > near) {
            rungs.extend(hang(maker, height));
        }
    }
    rungs.sort_by(|a, b| a.0.z.total_cmp(&b.0.z));
    rungs.dedup_by(|next, kept| f64::from(next.0.z - kept.0.z) < 4.0 * inch);
    let can_climb = rungs.windows(2).any(|pair| climbs(maker, pair[0].1, pair[1].1));
    (can_climb && !grounds.is_empty()).then(|| Layout {
        yaw,
        climbs: rungs.iter().map(|rung| rung.0).collect(),
        grounds,
    })
}

fn climbs(maker: &mut Maker<'_>, a: Pose, b: Pose) -> bool {
    [(a, b), (b, a)].into_iter().any(|(from, to)| maker.prober().attempt(Move::Climb, from, to).is_ok())
}
