//! A crowd that chases a running player across a level, with every move that its hull has.

use std::collections::HashSet;
use std::error::Error;

use glam::Vec3;
use nodegraph::{
    Activity, Capsule, Crowd, Follower, Graph, Move, NodeKind, Progress, Request, Router, Traveller, World,
};

use crate::thread_seconds;

const CHASERS: usize = 200;
const TICKS_A_SECOND: usize = 60;
const SECONDS: usize = 60;

pub const HEADER: &str = "\
| Level | Chasers | Median frame, ms | Worst over median | Pairs that overlapped | Sharp turns | Stranded |
|---|--:|--:|--:|--:|--:|--:|";

type Fallible<T> = Result<T, Box<dyn Error>>;

/// One row of the table.
pub fn measure(name: &str, graph: &Graph) -> Fallible<String> {
    let (hull, seconds) = (&graph.hulls()[0], 1.0 / TICKS_A_SECOND as f32);
    let places = places(graph)?;
    let (mut world, mut router, mut crowd) = (fresh_world(graph)?, Router::new(), Crowd::new());
    let player = world.add_body(Capsule::new(places[0], hull.width / 2.0, hull.height))?;
    for (index, &at) in places[1..].iter().enumerate() {
        let mut chaser = Follower::new(&mut world, Traveller::default(), at)?;
        chaser.chase(&mut world, player, 2.0 * hull.width)?;
        crowd.followers.insert(index, chaser);
    }
    let (mut times, mut tally) = (Vec::new(), Tally::default());
    for at in player_path(graph, &places, seconds)? {
        world.move_body(player, at)?;
        let start = thread_seconds();
        crowd.step(&mut world, &mut router, seconds)?;
        times.push(thread_seconds() - start);
        tally.add(graph, crowd.followers.values().map(|chaser| chaser.progress(&world)).collect());
    }
    times.sort_by(f64::total_cmp);
    let (median, worst) = (times[times.len() / 2], times[times.len() - 1]);
    Ok(format!(
        "| {name} | {} | {:.2} | {:.1} | {} | {:.2}% | {} |",
        crowd.followers.len(),
        median * 1e3,
        worst / median,
        tally.overlapped.len(),
        100.0 * f64::from(tally.sharp_turns) / f64::from(tally.walking_frames),
        tally.stranded.len(),
    ))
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
        let Some(at) = router.random_point(&world, &Traveller::default(), node, 12.0 * width, seed as u64)? else {
            continue;
        };
        let is_apart = places.iter().all(|other| Vec3::from(*other).distance(at.into()) > 3.0 * width);
        if places.len() <= CHASERS && is_apart && router.reachable(&world, &Request::new(at, node))? {
            places.push(at);
        }
    }
    if places.len() < 2 { Err("the level has no room for a chase".into()) } else { Ok(places) }
}

/// The player's position in each frame. It runs from place to place, a little faster than the chasers, and ignores them.
fn player_path(graph: &Graph, places: &[[f32; 3]], seconds: f32) -> Fallible<Vec<[f32; 3]>> {
    let (mut world, mut router, mut random) = (fresh_world(graph)?, Router::new(), fastrand::Rng::with_seed(1));
    let mut player = Follower::new(&mut world, Traveller::default(), places[0])?;
    player.pace.speed *= 1.25;
    let frame = |_| {
        if player.activity() != Activity::Moving {
            player.go_to(&mut world, places[random.usize(..places.len())])?;
        }
        Ok(player.step(&mut world, &mut router, seconds)?.at)
    };
    (0..SECONDS * TICKS_A_SECOND).map(frame).collect()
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
        let (hull, up) = (&graph.hulls()[0], if graph.up() == nodegraph::Up::Y { Vec3::Y } else { Vec3::Z });
        let (in_plan, slack) = (|vector: Vec3| vector.reject_from_normalized(up), hull.width / 26.0);
        for (index, each) in now.iter().enumerate() {
            for (other, near) in now[..index].iter().enumerate() {
                let apart = Vec3::from(each.at) - Vec3::from(near.at);
                if apart.dot(up).abs() < hull.height - slack && in_plan(apart).length() < hull.width - slack {
                    self.overlapped.insert([other, index]);
                }
            }
            self.stranded.extend((each.activity == Activity::Stranded).then_some(index));
        }
        for (was, each) in self.last.iter().zip(&now).filter(|(_, each)| each.by == Some(Move::Walk)) {
            if let [Some(old), Some(new)] = [was, each].map(|step| in_plan(step.velocity.into()).try_normalize()) {
                self.walking_frames += 1;
                self.sharp_turns += u32::from(old.dot(new) < std::f32::consts::FRAC_1_SQRT_2);
            }
        }
        self.last = now;
    }
}
