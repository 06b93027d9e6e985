//! The walk probe against the usual way to write one: up, forward and down with shape casts, half a width at a time.

use std::hint::black_box;
use std::path::PathBuf;

use glam::Vec3;
use nodegraph::{Draw, Graph, Hull, HullId, Move, NodeKind, Obstacle, Router, Traveller, World};
use parry3d::math::Pose;
use parry3d::query::{ShapeCastOptions, cast_shapes};
use parry3d::shape::{Cuboid, TriMesh};

const MAX_PAIRS: usize = 2000;

#[derive(Default)]
struct Triangles {
    vertices: Vec<Vec3>,
    indices: Vec<[u32; 3]>,
}

impl Draw for Triangles {
    fn face(&mut self, of: Obstacle, corners: &[[f32; 3]]) {
        if matches!(of, Obstacle::Solid(_)) {
            let first = self.vertices.len() as u32;
            self.vertices.extend(corners.iter().copied().map(Vec3::from));
            self.indices.extend((2..corners.len() as u32).map(|i| [first, first + i - 1, first + i]));
        }
    }
}

/// For a Z-up level in inches. It checks neither support nor slope, so it does less than the probe.
struct Stepper<'a> {
    level: TriMesh,
    hull: &'a Hull,
}

impl Stepper<'_> {
    const SKIN: f32 = 0.25;

    /// The share of the move that the box makes before it hits.
    fn cast(&self, feet: Vec3, motion: Vec3) -> Option<f32> {
        let half = Vec3::new(self.hull.width, self.hull.width, self.hull.height) / 2.0;
        let (pose, options) =
            (Pose::from_translation(feet + Vec3::Z * half.z), ShapeCastOptions::with_max_time_of_impact(1.0));
        let hit = cast_shapes(&pose, motion, &Cuboid::new(half), &Pose::IDENTITY, Vec3::ZERO, &self.level, options);
        hit.ok().flatten().map(|hit| hit.time_of_impact)
    }

    fn walks(&self, from: Vec3, to: Vec3) -> bool {
        let (line, up) = ((to - from).with_z(0.0), Vec3::Z * self.hull.step);
        let strides = (line.length() / (self.hull.width / 2.0)).ceil();
        let (stride, mut feet) = (line / strides, from + Vec3::Z * Self::SKIN);
        for _ in 0..strides as usize {
            // As in Source, it goes up only where going straight on fails.
            let mut lift = Vec3::ZERO;
            if self.cast(feet, stride).is_some() {
                lift = up * self.cast(feet, up).map_or(1.0, |share| (share - 0.01).max(0.0));
                if self.cast(feet + lift, stride).is_some() {
                    return false;
                }
            }
            let (above, down) = (feet + lift + stride, -(lift + up + Vec3::Z * Self::SKIN));
            let Some(share) = self.cast(above, down) else { return false };
            feet = above + down * share + Vec3::Z * Self::SKIN;
        }
        (feet.z - to.z).abs() < 1.0 + Self::SKIN
    }
}

/// Ground nodes within link range of each other: the work of a compile, passes and refusals alike.
fn pairs(graph: &Graph) -> Vec<(Vec3, Vec3)> {
    let grounded = graph.node_ids().filter(|node| graph.nodes()[node.index()].kind == NodeKind::Ground);
    let rests: Vec<Vec3> = grounded.filter_map(|node| graph.rest(node, HullId(0))).map(Vec3::from).collect();
    let all = rests.iter().flat_map(|&from| rests.iter().map(move |&to| (from, to)));
    let mut pairs: Vec<_> =
        all.filter(|(from, to)| from != to && from.distance(*to) <= graph.settings().link_range).collect();
    fastrand::Rng::with_seed(1).shuffle(&mut pairs);
    pairs.truncate(MAX_PAIRS);
    pairs
}

pub fn run(maps: &[PathBuf]) -> Result<(), String> {
    println!("| Map | Pairs | Same verdict | Probe, µs | Stepping, µs | Ratio |\n|---|--:|--:|--:|--:|--:|");
    for map in maps {
        let mut world = World::new(crate::compiled(map)?);
        let graph = world.graph().clone();
        graph.gate_ids().for_each(|gate| world.set_open(gate, true));
        let (pairs, mut triangles) = (pairs(&graph), Triangles::default());
        if pairs.is_empty() {
            continue;
        }
        graph.draw_level(&mut triangles);
        let level = TriMesh::new(triangles.vertices, triangles.indices).map_err(|error| error.to_string())?;
        let (stepper, mut router, traveller) =
            (Stepper { level, hull: &graph.hulls()[0] }, Router::new(), Traveller::default());
        let mut probe = |&(from, to): &(Vec3, Vec3)| {
            router
                .probe(&world, &traveller, Move::Walk, from.to_array(), to.to_array())
                .is_ok_and(|probe| probe.refusal.is_none())
        };
        let step = |&(from, to): &(Vec3, Vec3)| stepper.walks(from, to);

        let same = pairs.iter().filter(|pair| probe(pair) == step(pair)).count();
        let mut probe_all = || pairs.iter().for_each(|pair| _ = black_box(probe(pair)));
        let mut step_all = || pairs.iter().for_each(|pair| _ = black_box(step(pair)));
        let [ours, theirs] =
            crate::race(7, [&mut probe_all, &mut step_all]).map(|time| time.as_secs_f64() * 1.0e6 / pairs.len() as f64);
        let (name, count, share) = (crate::name(map), pairs.len(), 100.0 * same as f64 / pairs.len() as f64);
        println!("| {name} | {count} | {share:.1}% | {ours:.1} | {theirs:.1} | {:.1} |", theirs / ours);
    }
    Ok(())
}
