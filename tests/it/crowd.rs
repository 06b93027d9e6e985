//! Many followers at once, judged with parry3d rather than with the probes that they use.

mod changes;
#[allow(dead_code)]
#[path = "../../examples/crowd.rs"]
mod example;
mod lifts;
mod passages;
mod pursuit;
mod random;
mod saves;
mod stepping;

use std::collections::HashMap;

use glam::Vec3;
use nodegraph::{
    Activity, BlockerShape, Crowd, Draw, Event, Follower, Move, Obstacle, Progress, Request, Router, Traveller, World,
};
use parry3d::bounding_volume::{Aabb, BoundingVolume};
use parry3d::math::Pose;
use parry3d::shape::{ConvexPolyhedron, Cuboid, Shape};

use crate::support::Level;

const TICK: f32 = 1.0 / 30.0;

type Trip = ([f32; 3], [f32; 3]);

/// The hull, less a fifth of an inch for parry3d's rounding.
const HALF: Vec3 = Vec3::new(12.8, 12.8, 35.8);

#[derive(Default)]
struct Corners(HashMap<Obstacle, Vec<Vec3>>);

impl Draw for Corners {
    fn face(&mut self, of: Obstacle, corners: &[[f32; 3]]) {
        self.0.entry(of).or_default().extend(corners.iter().copied().map(Vec3::from));
    }
}

/// Checks, tick by tick, that no follower goes into a solid.
#[derive(Default)]
struct Watch {
    solids: HashMap<String, (ConvexPolyhedron, Aabb, Option<nodegraph::GateId>)>,
    /// For how many ticks each solid has been there, and each follower in a solid.
    present: HashMap<String, u32>,
    inside: HashMap<(usize, String), u32>,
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
        let mut inside = Vec::new();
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
        }
        tally(&mut self.inside, inside);
        for ((index, solid), ticks) in &self.inside {
            // Only a solid that closed on it may hold a follower, and not for long. In a crowd, others must first make room.
            let is_near = |other: &&Progress| Vec3::from(other.at).distance(crowd[*index].at.into()) < 52.0;
            let limit = if crowd.iter().filter(is_near).count() > 1 { 100 } else { 40 };
            assert!(
                *ticks == self.present[solid] && *ticks < limit,
                "{:?} has been in {solid} for {ticks} ticks",
                crowd[*index]
            );
        }
    }
}

/// The first two followers whose cylinders overlap.
fn overlap(crowd: &[Progress], [width, height]: [f32; 2]) -> Option<[Progress; 2]> {
    let mut pairs = crowd.iter().enumerate().flat_map(|(index, a)| crowd[..index].iter().map(move |b| [*a, *b]));
    pairs.find(|[a, b]| {
        let apart = Vec3::from(a.at) - Vec3::from(b.at);
        apart.truncate().length() < width - 0.1 && apart.z.abs() < height - 0.1
    })
}

/// A crowd on default settings. Each tick checks that its followers stay apart and speed up like bodies.
struct Run {
    world: World,
    router: Router,
    crowd: Crowd<usize>,
    traveller: Traveller,
    last: Vec<Progress>,
    events: Vec<(usize, Event)>,
    seconds: f32,
    /// The frames in which a follower moved, and those in which it also turned by more than 45 degrees.
    moves: [u32; 2],
}

impl Run {
    fn new(level: &Level, hull: Option<&str>) -> Run {
        let traveller = Traveller::new(hull.map(|name| level.graph().hull_named(name).unwrap()).unwrap_or_default());
        let (world, router, crowd) = (level.0.world().clone(), Router::new(), Crowd::new());
        Run { world, router, crowd, traveller, last: Vec::new(), events: Vec::new(), seconds: 0.0, moves: [0; 2] }
    }

    fn with_trips(mut self, trips: impl IntoIterator<Item = Trip>) -> Run {
        for (from, to) in trips {
            let index = self.add(from);
            self.order(index, |follower, world| follower.go_to(world, to).unwrap());
        }
        self
    }

    fn add(&mut self, at: [f32; 3]) -> usize {
        let index = self.crowd.followers.len();
        self.crowd.followers.insert(index, Follower::new(&mut self.world, self.traveller.clone(), at).unwrap());
        index
    }

    fn order(&mut self, index: usize, order: impl FnOnce(&mut Follower, &mut World)) {
        order(self.crowd.followers.get_mut(&index).unwrap(), &mut self.world);
    }

    fn order_all(&mut self, order: impl Fn(&mut Follower, &mut World)) {
        self.crowd.followers.values_mut().for_each(|follower| order(follower, &mut self.world));
    }

    /// Steps with no checks.
    fn step(&mut self) -> Vec<Progress> {
        self.crowd.step(&mut self.world, &mut self.router, TICK).unwrap();
        self.events.extend(self.crowd.events().map(|(index, event)| (*index, event.clone())));
        self.seconds += TICK;
        let now = self.crowd.followers.values().map(|follower| follower.progress(&self.world)).collect();
        std::mem::replace(&mut self.last, now)
    }

    #[track_caller]
    fn tick(&mut self) {
        let before = self.step();
        let hull = &self.world.graph().hulls()[self.traveller.hull.index()];
        assert_eq!(overlap(&self.last, [hull.width, hull.height]), None, "after {} s", self.seconds);
        for (was, now) in before.iter().zip(&self.last).filter(|(_, now)| now.by == Some(Move::Walk)) {
            let [old, new] = [was, now].map(|each| Vec3::from(each.velocity).truncate());
            assert!(new.length() < old.length() + 600.0 * TICK + 2.0, "{was:?} {now:?}");
            if old.length().min(new.length()) > 0.0 {
                self.moves[0] += 1;
                self.moves[1] += u32::from(old.normalize().dot(new.normalize()) < std::f32::consts::FRAC_1_SQRT_2);
            }
        }
    }

    #[track_caller]
    fn wait(&mut self, seconds: f32) {
        for _ in 0..(seconds / TICK).round() as u32 {
            self.tick();
        }
    }

    fn all(&self, activity: Activity) -> bool {
        !self.last.is_empty() && self.last.iter().all(|each| each.activity == activity)
    }

    /// Ticks until all have arrived, and calls `game` after each tick.
    #[track_caller]
    fn arrive_within(&mut self, seconds: f32, mut game: impl FnMut(&mut Run)) {
        let deadline = self.seconds + seconds;
        loop {
            self.tick();
            game(self);
            if self.all(Activity::Arrived) {
                return;
            }
            let late = self.last.iter().enumerate().filter(|(_, each)| each.activity != Activity::Arrived);
            assert!(self.seconds < deadline, "{:?}", Vec::from_iter(late));
        }
    }

    fn at(&self, index: usize) -> Vec3 {
        self.last[index].at.into()
    }
}

fn field() -> Level {
    Level::new(
        "Map(geometry: [FLOOR], nodes: [Ground(at: (0, 0, 0)), Ground(at: (-500, 0, 0)), Ground(at: (500, 0, 0))])",
    )
}

/// A wall along the Y axis, with one opening.
fn passage(length: u16, width: u16) -> Level {
    let (x, y) = (length / 2, width / 2);
    Level::new(&format!(
        "Map(geometry: [FLOOR, Box(min: (-{x}, -4000, 0), max: ({x}, -{y}, 200)), Box(min: (-{x}, {y}, 0), max: ({x}, 4000, 200))],
        nodes: [Ground(at: (-{near}, 0, 0)), Ground(at: ({near}, 0, 0)), Ground(at: (-{far}, 0, 0)), Ground(at: ({far}, 0, 0))])",
        near = x + 40,
        far = x + 500,
    ))
}

/// A place in ranks of five, which start at `x` and go away from the Y axis.
fn in_ranks(index: u8, x: f32) -> [f32; 3] {
    [x + x.signum() * 48.0 * f32::from(index / 5), 48.0 * f32::from(index % 5) - 96.0, 0.0]
}

/// The trips of two groups that change sides.
fn both_ways(count: u8, x: f32) -> impl Iterator<Item = Trip> {
    (0..count).flat_map(move |index| [-x, x].map(|x| (in_ranks(index, x), in_ranks(index, -x - x.signum() * 300.0))))
}

#[test]
fn in_the_example_all_who_can_arrive_do_and_none_enters_a_solid_or_another() {
    for seed in 1..=std::env::var("NODEGRAPH_SEEDS").map_or(3, |count| count.parse().unwrap()) {
        let mut yard = example::Yard::new(seed).unwrap();
        let (mut watch, mut last) = (Watch::new(&yard.world), Vec::new());
        while !yard.is_settled() {
            last = yard.tick().unwrap();
            watch.look(&yard.world, &last);
            assert_eq!(overlap(&last, [26.0, 72.0]), None);
            let late = last.iter().filter(|each| each.activity != Activity::Arrived);
            assert!(yard.ticks < 240 * example::TICKS_A_SECOND, "seed {seed}: {:?}", Vec::from_iter(late));
        }
        for (each, goal) in last.iter().zip(&yard.goals).filter(|(each, _)| each.activity != Activity::Arrived) {
            assert!(
                !Router::new().reachable(&yard.world, &Request::new([-290.0, -48.0, 0.0], *goal)).unwrap(),
                "{each:?}"
            );
        }
    }
}

#[test]
fn the_same_calls_give_the_same_steps() {
    let [mut first, mut second] = [(); 2].map(|()| example::Yard::new(7).unwrap());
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

#[test]
fn a_ring_crosses_a_field_with_few_sharp_turns() {
    let spoke = |index: u8| {
        glam::Vec2::from(<[f32; 2]>::from(libm::sincosf(f32::from(index) * std::f32::consts::TAU / 80.0))).extend(0.0)
            * 600.0
    };
    let mut run =
        Run::new(&field(), None).with_trips((0..80).map(|index| (spoke(index).into(), (-spoke(index)).into())));
    run.arrive_within(30.0, |_| {});
    assert!(run.moves[0] > 10_000 && run.moves[1] * 200 < run.moves[0], "{:?}", run.moves);
}

#[test]
fn a_crowd_with_one_goal_gathers_round_it_and_then_stands_still_though_the_order_is_repeated() {
    let mut run = Run::new(&field(), None).with_trips((0..50).map(|index| (in_ranks(index, -200.0), [0.0; 3])));
    let repeat = |run: &mut Run| run.order_all(|follower, world| follower.go_to(world, [0.0; 3]).unwrap());
    run.arrive_within(15.0, repeat);
    assert!((0..50).all(|index| run.at(index).length() < 300.0));
    run.wait(3.0);
    for _ in 0..60 {
        repeat(&mut run);
        run.tick();
        assert!(
            run.last.iter().all(|each| each.velocity == [0.0; 3] && !each.routed && each.activity == Activity::Arrived)
        );
    }

    // None of them may count as arrived beside others who still stand at the old goal.
    run.order_all(|follower, world| follower.go_to(world, [900.0, 0.0, 0.0]).unwrap());
    run.arrive_within(20.0, |run| {
        assert!(run.last.iter().all(|each| each.activity != Activity::Arrived || each.at[0] > 500.0));
    });
}

#[test]
fn a_crowd_that_is_put_in_one_place_spreads_out() {
    let mut run = Run::new(&field(), None).with_trips([([0.0; 3], [0.0; 3]); 12]);
    (0..150).for_each(|_| drop(run.step()));
    run.arrive_within(1.0, |_| {});
}

#[test]
fn followers_walk_through_the_groups_that_they_do_not_avoid() {
    let mut run = Run::new(&field(), None)
        .with_trips([([-200.0, 0.0, 0.0], [200.0, 0.0, 0.0]), ([200.0, 0.0, 0.0], [-200.0, 0.0, 0.0])]);
    for index in 0..2 {
        run.order(index, |follower, _| (follower.groups, follower.avoids) = (1 << index, 1 << index));
    }
    while !run.all(Activity::Arrived) {
        run.step();
        assert!(run.seconds < 4.0 && run.last.iter().all(|each| each.at[1] == 0.0));
    }

    // One that alone avoids the other keeps out of its way.
    run.order(0, |follower, _| follower.avoids = u32::MAX);
    run.order_all(|follower, world| {
        let [x, ..] = world.body(follower.body()).unwrap().at;
        follower.go_to(world, [-x, 0.0, 0.0]).unwrap()
    });
    run.arrive_within(6.0, |run| assert_eq!(run.at(1).y, 0.0));
}
