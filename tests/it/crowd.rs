//! Many followers at once, judged with parry3d rather than with the probes that they use.

#[allow(dead_code)]
#[path = "../../examples/crowd.rs"]
mod example;

use std::collections::HashMap;

use glam::Vec3;
use nodegraph::{Activity, BlockerShape, Draw, Follower, Obstacle, Progress, Request, Router, Traveller, World};
use parry3d::bounding_volume::{Aabb, BoundingVolume};
use parry3d::math::Pose;
use parry3d::shape::{ConvexPolyhedron, Cuboid, Shape};

use crate::support::Level;

/// The hull, less a fifth of an inch for parry3d's rounding.
const HALF: Vec3 = Vec3::new(12.8, 12.8, 35.8);

#[derive(Default)]
struct Corners(HashMap<Obstacle, Vec<Vec3>>);

impl Draw for Corners {
    fn face(&mut self, of: Obstacle, corners: &[[f32; 3]]) {
        self.0.entry(of).or_default().extend(corners.iter().copied().map(Vec3::from));
    }
}

/// Watches a crowd tick by tick.
#[derive(Default)]
struct Watch {
    solids: HashMap<String, (ConvexPolyhedron, Aabb, Option<nodegraph::GateId>)>,
    /// For how many ticks each solid has been there, each follower in a solid, and each pair overlapped.
    present: HashMap<String, u32>,
    inside: HashMap<(usize, String), u32>,
    overlapped: HashMap<(usize, usize), u32>,
    longest_overlap: u32,
    overlapped_ticks: u32,
}

fn tally<K: std::hash::Hash + Eq>(counts: &mut HashMap<K, u32>, now: Vec<K>) {
    *counts = now
        .into_iter()
        .map(|key| (counts.get(&key).map_or(1, |ticks| ticks + 1), key))
        .map(|(ticks, key)| (key, ticks))
        .collect();
}

impl Watch {
    fn new(world: &World) -> Watch {
        let (mut watch, mut corners) = (Watch::default(), Corners::default());
        world.graph().draw_level(&mut corners);
        for (of, points) in corners.0 {
            watch.add(format!("{of:?}"), &points, if let Obstacle::Gate(gate) = of { Some(gate) } else { None });
        }
        watch
    }

    fn add(&mut self, name: String, points: &[Vec3], gate: Option<nodegraph::GateId>) {
        self.solids.entry(name).or_insert_with(|| {
            let solid = ConvexPolyhedron::from_convex_hull(points).unwrap();
            let bounds = solid.compute_local_aabb();
            (solid, bounds, gate)
        });
    }

    fn look(&mut self, world: &World, crowd: &[Progress]) {
        for blocker in world.blockers("crane", &[]) {
            let BlockerShape::Polygon { points, bottom, top } = &blocker.shape else { unreachable!() };
            self.add(
                blocker.id.clone(),
                &Vec::from_iter(points.iter().flat_map(|&[x, y]| [*bottom, *top].map(|z| Vec3::new(x, y, z)))),
                None,
            );
        }
        let there =
            Vec::from_iter(self.solids.iter().filter(|(_, (.., gate))| gate.is_none_or(|gate| !world.is_open(gate))));
        tally(&mut self.present, there.iter().map(|(name, _)| (*name).clone()).collect());
        let (mut inside, mut overlapped) = (Vec::new(), Vec::new());
        for (index, each) in crowd.iter().enumerate() {
            let centre = Vec3::from(each.at) + Vec3::Z * 36.0;
            let near =
                there.iter().filter(|(_, (_, bounds, _))| bounds.intersects(&Aabb::from_half_extents(centre, HALF)));
            let meets = |solid| {
                parry3d::query::intersection_test(
                    &Pose::from_translation(centre),
                    &Cuboid::new(HALF),
                    &Pose::IDENTITY,
                    solid,
                )
                .unwrap()
            };
            inside.extend(
                near.filter(|(_, (solid, ..))| meets(solid).intersecting).map(|(name, _)| (index, (*name).clone())),
            );
            let overlaps = |other: &usize| {
                let apart = Vec3::from(each.at) - Vec3::from(crowd[*other].at);
                apart.truncate().length() < 25.0 && apart.z.abs() < 46.0
            };
            overlapped.extend((0..index).filter(overlaps).map(|other| (other, index)));
        }
        tally(&mut self.inside, inside);
        for ((index, solid), ticks) in &self.inside {
            // Only a solid that closed on it may hold a follower, and not for long.
            assert!(
                *ticks == self.present[solid] && *ticks < 40,
                "{:?} has been in {solid} for {ticks} ticks",
                crowd[*index]
            );
        }
        self.overlapped_ticks += overlapped.len() as u32;
        tally(&mut self.overlapped, overlapped);
        self.longest_overlap = self.overlapped.values().copied().fold(self.longest_overlap, u32::max);
    }

    #[track_caller]
    fn assert_none_stayed_overlapped(&self) {
        println!("longest overlap {} ticks, {} in all", self.longest_overlap, self.overlapped_ticks);
        assert!(
            self.overlapped.is_empty() && self.longest_overlap < 3 * example::TICKS_A_SECOND,
            "{} ticks",
            self.longest_overlap
        );
    }
}

#[test]
fn in_the_example_all_who_can_arrive_do_and_none_enters_a_solid_or_stays_overlapped() {
    for seed in 1..=std::env::var("NODEGRAPH_SEEDS").map_or(1, |count| count.parse().unwrap()) {
        let mut crowd = example::Crowd::new(seed).unwrap();
        let (mut watch, mut last) = (Watch::new(&crowd.world), Vec::new());
        while !crowd.is_settled() || !watch.overlapped.is_empty() {
            last = crowd.tick().unwrap();
            watch.look(&crowd.world, &last);
            let late = last.iter().filter(|each| each.activity != Activity::Arrived);
            assert!(crowd.ticks < 240 * example::TICKS_A_SECOND, "seed {seed}: {:?}", Vec::from_iter(late));
        }
        println!("seed {seed}: {} s", crowd.ticks / example::TICKS_A_SECOND);
        watch.assert_none_stayed_overlapped();
        for (each, goal) in last.iter().zip(&crowd.goals).filter(|(each, _)| each.activity != Activity::Arrived) {
            assert!(
                !Router::new().reachable(&crowd.world, &Request::new([-290.0, -48.0, 0.0], *goal)).unwrap(),
                "{each:?}"
            );
        }
    }
}

#[test]
fn the_same_calls_give_the_same_steps() {
    let [mut first, mut second] = [(); 2].map(|()| example::Crowd::new(7).unwrap());
    let mut tick_both = || {
        let crowd = first.tick().unwrap();
        assert_eq!(crowd, second.tick().unwrap());
        crowd
    };
    let start = tick_both();
    let end = (1..250).map(|_| tick_both()).last().unwrap();
    let moved =
        start.iter().zip(&end).filter(|(start, end)| Vec3::from(start.at).distance(end.at.into()) > 100.0).count();
    assert!(moved > example::FOLLOWERS * 3 / 4, "only {moved} moved");
}

/// Runs until all have arrived and parted, and gives the seconds that took.
fn run(level: &Level, trips: impl Iterator<Item = ([f32; 3], [f32; 3])>) -> u32 {
    let (mut world, mut router) = (level.0.world().clone(), Router::new());
    let mut followers = Vec::new();
    for (from, to) in trips {
        followers.push(Follower::new(&mut world, Traveller::default(), from).unwrap());
        followers.last_mut().unwrap().go_to(&mut world, to).unwrap();
    }
    let mut watch = Watch::new(&world);
    for tick in 0..2400 {
        world.advance(0.05);
        let crowd = Vec::from_iter(followers.iter_mut().map(|each| each.step(&mut world, &mut router, 0.05).unwrap()));
        watch.look(&world, &crowd);
        if watch.overlapped.is_empty() && crowd.iter().all(|each| each.activity == Activity::Arrived) {
            watch.assert_none_stayed_overlapped();
            println!("{} s", tick / 20);
            return tick / 20;
        }
    }
    panic!("{:?}", Vec::from_iter(followers.iter().map(|each| (each.activity(), world.body(each.body()).unwrap().at))));
}

fn in_ranks(index: u8, side: f32) -> [f32; 3] {
    [side * (200.0 + 40.0 * f32::from(index / 5)), 40.0 * f32::from(index % 5) - 80.0, 0.0]
}

#[test]
fn two_crowds_change_places_through_a_doorway_and_a_passage_that_fit_one() {
    for half_length in [8, 100] {
        let level = Level::new(&format!(
            "Map(geometry: [FLOOR, Box(min: (-{half_length}, -4000, 0), max: ({half_length}, -20, 200)), Box(min: (-{half_length}, 20, 0), max: ({half_length}, 4000, 200))],
            nodes: [Ground(at: (-140, 0, 0)), Ground(at: (140, 0, 0))])"
        ));
        let trips = (0..20).flat_map(|index| [-1.0, 1.0].map(|side| (in_ranks(index, side), in_ranks(index, -side))));
        assert!(run(&level, trips) < 100);
    }
}

#[test]
fn a_crowd_with_one_goal_gathers_round_it_and_one_put_in_one_place_spreads_out() {
    let level = Level::new("Map(geometry: [FLOOR], nodes: [Ground(at: (0, 0, 0))])");
    assert!(run(&level, (0..50).map(|index| (in_ranks(index, -1.0), [0.0; 3]))) < 15);
    assert!(run(&level, (0..12).map(|_| ([0.0; 3], [0.0; 3]))) < 5);
}

#[test]
fn two_queues_pass_each_other_on_one_ladder() {
    let level = Level::new(
        "Map(geometry: [FLOOR, Box(min: (0, -300, 0), max: (600, 300, 300))],
        nodes: [Ground(at: (-90, 0, 0)), Climb(at: (0, 0, 0), yaw: 0), Climb(at: (0, 0, 300), yaw: 0), Ground(at: (90, 0, 300))])",
    );
    let ends = |index| (in_ranks(index, -1.0), (Vec3::from(in_ranks(index, 1.0)) + Vec3::Z * 300.0).to_array());
    assert!(run(&level, (0..4).map(ends).flat_map(|(low, high)| [(low, high), (high, low)])) < 60);
}
