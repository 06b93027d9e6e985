//! A crowd that chases a running player across a level, with every move that its hull has.

use std::collections::HashSet;
use std::error::Error;

use glam::Vec3;
use nodegraph::{
    Activity, Capsule, Crowd, Follower, Graph, Move, NodeKind, Progress, Request, Router, Traveller, Up, World,
};

use crate::thread_seconds;

const CHASERS: usize = 200;
const TICK: f32 = 1.0 / 60.0;
const FRAMES: usize = 1800;

pub const HEADER: &str = "\
| Level | Chasers | Median frame, ms | Worst over median | Pairs that overlapped | Sharp turns | Stranded |
|---|--:|--:|--:|--:|--:|--:|";

type Fallible<T> = Result<T, Box<dyn Error + Send + Sync>>;

/// One row of the table.
pub fn measure(name: &str, graph: &Graph) -> Fallible<String> {
    let places = places(graph)?;
    let path = player_path(graph, &places)?;
    let mut tally = Tally::default();
    let first = run(graph, &places, &path, |crowd| tally.add(graph, crowd))?;
    // Both runs take the same steps, so the difference between them is the machine's noise.
    let second = run(graph, &places, &path, drop)?;
    let mut times = Vec::from_iter(first.into_iter().zip(second).map(|(one, other)| one.min(other)));
    times.sort_by(f64::total_cmp);
    let (median, worst) = (times[times.len() / 2], times[times.len() - 1]);
    Ok(format!(
        "| {name} | {} | {:.2} | {:.1} | {} | {:.2}% | {} |",
        places.len() - 1,
        median * 1e3,
        worst / median,
        tally.overlapped.len(),
        100.0 * f64::from(tally.sharp_turns) / f64::from(tally.walking_frames),
        tally.stranded.len(),
    ))
}

/// The time of each frame, from a fresh load. The player starts at the first place, and a chaser at each other.
fn run(
    graph: &Graph,
    places: &[[f32; 3]],
    path: &[[f32; 3]],
    mut watch: impl FnMut(Vec<Progress>),
) -> Fallible<Vec<f64>> {
    let (mut world, mut router, mut crowd, hull) =
        (fresh_world(graph)?, Router::new(), Crowd::new(), &graph.hulls()[0]);
    let player = world.add_body(Capsule::new(places[0], hull.width / 2.0, hull.height))?;
    for (index, &at) in places[1..].iter().enumerate() {
        let mut chaser = Follower::new(&mut world, Traveller::default(), at)?;
        chaser.chase(&mut world, player, 2.0 * hull.width)?;
        crowd.followers.insert(index, chaser);
    }
    let frame = |&at: &[f32; 3]| {
        world.move_body(player, at)?;
        let start = thread_seconds();
        crowd.step(&mut world, &mut router, TICK)?;
        let seconds = thread_seconds() - start;
        watch(crowd.followers.values().map(|chaser| chaser.progress(&world)).collect());
        Ok(seconds)
    };
    path.iter().map(frame).collect()
}

/// The graph as it is straight from its file, with every gate open.
pub fn fresh_world(graph: &Graph) -> Fallible<World> {
    let mut world = World::new(Graph::from_bytes(&graph.to_bytes())?);
    graph.gate_ids().for_each(|gate| world.set_open(gate, true));
    Ok(world)
}

/// Places that are well apart, in the part of the level that has the most nodes. Routes join them both ways.
fn places(graph: &Graph) -> Fallible<Vec<[f32; 3]>> {
    let (world, mut router, width) = (fresh_world(graph)?, Router::new(), graph.hulls()[0].width);
    let nodes = Vec::from_iter(graph.node_ids().filter(|&node| graph.nodes()[node.index()].kind == NodeKind::Ground));
    let mut joined = Vec::new();
    for &hub in nodes.iter().step_by(nodes.len() / 16 + 1) {
        let mut reaches = |from, to| router.reachable(&world, &Request::new(from, to)) == Ok(true);
        let own = Vec::from_iter(nodes.iter().copied().filter(|&node| reaches(hub, node) && reaches(node, hub)));
        joined = std::cmp::max_by_key(joined, own, Vec::len);
    }
    let mut places = Vec::<[f32; 3]>::new();
    for (seed, &node) in joined.iter().cycle().take(20 * CHASERS).enumerate() {
        if places.len() > CHASERS {
            break;
        }
        let Some(at) = router.random_point(&world, &Traveller::default(), node, 24.0 * width, seed as u64)? else {
            continue;
        };
        let is_apart = places.iter().all(|other| distance(graph, *other, at) > 2.0 * width);
        if is_apart && router.reachable(&world, &Request::new(at, node))? {
            places.push(at);
        }
    }
    if places.len() < 2 { Err("the level has no room for a chase".into()) } else { Ok(places) }
}

/// The player's position in each frame. It runs from place to place, a little faster than the chasers, and ignores them.
fn player_path(graph: &Graph, places: &[[f32; 3]]) -> Fallible<Vec<[f32; 3]>> {
    let (mut world, mut router, mut random) = (fresh_world(graph)?, Router::new(), fastrand::Rng::with_seed(1));
    let mut player = Follower::new(&mut world, Traveller::default(), places[0])?;
    player.pace.speed *= 1.25;
    let frame = |_| {
        if player.activity() != Activity::Moving {
            player.go_to(&mut world, places[random.usize(..places.len())])?;
        }
        Ok(player.step(&mut world, &mut router, TICK)?.at)
    };
    (0..FRAMES).map(frame).collect()
}

fn in_plan(graph: &Graph, vector: Vec3) -> Vec3 {
    if graph.up() == Up::Y { vector.with_y(0.0) } else { vector.with_z(0.0) }
}

/// The distance between two hulls' axes. It is infinite if one hull is above the other.
fn distance(graph: &Graph, one: [f32; 3], other: [f32; 3]) -> f32 {
    let apart = Vec3::from(one) - Vec3::from(other);
    let across = in_plan(graph, apart);
    if apart.distance(across) < 0.99 * graph.hulls()[0].height { across.length() } else { f32::INFINITY }
}

#[derive(Default)]
struct Tally {
    last: Vec<Progress>,
    overlapped: HashSet<[usize; 2]>,
    stranded: HashSet<usize>,
    /// The frames in which a chaser walked on, and those in which its velocity also turned by more than 45 degrees.
    walking_frames: u32,
    sharp_turns: u32,
}

impl Tally {
    fn add(&mut self, graph: &Graph, now: Vec<Progress>) {
        let width = graph.hulls()[0].width;
        for (index, each) in now.iter().enumerate() {
            let overlapped = (0..index).filter(|&other| distance(graph, each.at, now[other].at) < 0.99 * width);
            self.overlapped.extend(overlapped.map(|other| [other, index]));
            self.stranded.extend((each.activity == Activity::Stranded).then_some(index));
        }
        for (was, each) in self.last.iter().zip(&now).filter(|(_, each)| each.by == Some(Move::Walk)) {
            if let [Some(old), Some(new)] = [was, each].map(|step| in_plan(graph, step.velocity.into()).try_normalize())
            {
                self.walking_frames += 1;
                self.sharp_turns += u32::from(old.dot(new) < std::f32::consts::FRAC_1_SQRT_2);
            }
        }
        self.last = now;
    }
}
