//! Generated levels, in inches with Z up, for the default hull. Each grows with its crowd.

use std::f32::consts::TAU;

use fastrand::Rng;
use glam::{Vec2, vec2};

use super::SIZES;
use super::trips::Trips;
use crate::rival::pairs::Pair;

/// The distance between neighbours in a block, and how far each may be from its place.
const PITCH: f32 = 64.0;
const JITTER: f32 = 5.0;
/// The floor beyond the outermost agents.
const MARGIN: f32 = 200.0;
const NODE_SPACING: f32 = 400.0;
pub const WALL: f32 = 16.0;
const DOOR: f32 = 96.0;
const AGENTS_A_DOOR: usize = 200;
const ROOM: f32 = 512.0;
const AGENTS_A_ROOM: usize = 10;

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
pub enum Scene {
    /// 100 meet 100 at each doorway in a wall
    Doorway,
    /// The same in a corridor 400 long (by default, only with 200)
    Corridor,
    /// Each crosses to the far side of a ring (by default, only with 200)
    Ring,
    /// Two blocks change places on an open field
    Field,
    /// Random trips through a grid of rooms
    Rooms,
}

impl Scene {
    pub fn usual_sizes(self) -> &'static [u16] {
        if matches!(self, Scene::Corridor | Scene::Ring) { &SIZES[..1] } else { &SIZES }
    }

    /// The map's text, and its trips.
    pub fn generate(self, count: usize) -> (String, Trips) {
        let fixed = |(plan, trips): (Plan, Vec<Pair>)| (plan.to_map(), Trips::Fixed(trips));
        match self {
            Scene::Doorway => fixed(passages(count, 10, vec2(WALL, DOOR))),
            Scene::Corridor => fixed(passages(count, 10, vec2(400.0, DOOR))),
            Scene::Ring => fixed(open(ring(count))),
            Scene::Field => {
                let abreast = (count as f32 / 2.0).sqrt().ceil() as usize;
                fixed(open(opposed(count, abreast, MARGIN, false, &mut Rng::with_seed(1))))
            }
            Scene::Rooms => (rooms(count).to_map(), Trips::Random { anchors: Vec::new() }),
        }
    }
}

/// A flat level, seen from above. A rectangle is its least and greatest corners.
pub struct Plan {
    pub floor: [Vec2; 2],
    pub walls: Vec<[Vec2; 2]>,
    nodes: Vec<Vec2>,
}

impl Plan {
    /// A floor under the trips, with a grid of nodes that keeps off the strip where `x` is within `clear` of 0.
    fn under(trips: &[Pair], clear: f32) -> Plan {
        let ends = trips.as_flattened().iter().map(|&[x, y, _]| vec2(x, y));
        let [min, max] = ends.fold([Vec2::ZERO; 2], |[min, max], at| [min.min(at), max.max(at)]);
        let steps = |from: f32, to: f32| (from / NODE_SPACING) as i32..=(to / NODE_SPACING) as i32;
        let grid = steps(min.x, max.x).flat_map(|x| steps(min.y, max.y).map(move |y| vec2(x as f32, y as f32)));
        let nodes = grid.map(|at| at * NODE_SPACING).filter(|at| at.x.abs() >= clear).collect();
        Plan { floor: [min - MARGIN, max + MARGIN], walls: Vec::new(), nodes }
    }

    pub fn to_map(&self) -> String {
        let solid = |[min, max]: [Vec2; 2], bottom: f32, top: f32| {
            format!("Box(min: ({}, {}, {bottom}), max: ({}, {}, {top})),\n", min.x, min.y, max.x, max.y)
        };
        let walls = String::from_iter(self.walls.iter().map(|&wall| solid(wall, 0.0, 200.0)));
        let nodes = String::from_iter(self.nodes.iter().map(|at| format!("Ground(at: ({}, {}, 0)),\n", at.x, at.y)));
        format!("Map(geometry: [\n{}{walls}], nodes: [\n{nodes}])\n", solid(self.floor, -WALL, 0.0))
    }
}

fn open(trips: Vec<Pair>) -> (Plan, Vec<Pair>) {
    (Plan::under(&trips, 0.0), trips)
}

/// Two blocks face each other along X, each with its front `gap` from the middle. Each keeps its shape, and goes to
/// the other's place or, if `is_beyond`, to just behind it.
fn opposed(count: usize, abreast: usize, gap: f32, is_beyond: bool, random: &mut Rng) -> Vec<Pair> {
    let depth = count.div_ceil(2).div_ceil(abreast) as f32 * PITCH;
    let travel = 2.0 * gap + depth - PITCH + if is_beyond { depth } else { 0.0 };
    let trip = |index: usize| {
        let (side, rank, file) = ([-1.0, 1.0][index % 2], index / 2 / abreast, index / 2 % abreast);
        let (x, y) = (gap + rank as f32 * PITCH, (file as f32 - (abreast - 1) as f32 / 2.0) * PITCH);
        let mut jitter = || JITTER * (2.0 * random.f32() - 1.0);
        [x, x - travel].map(|x| [side * x + jitter(), y + jitter(), 0.0])
    };
    (0..count).map(trip).collect()
}

/// A wall across the level, with a gap of this length and width for each two blocks. Even trips go east.
pub fn passages(count: usize, abreast: usize, size: Vec2) -> (Plan, Vec<Pair>) {
    let (half, apart, mut random) = (size / 2.0, abreast as f32 * PITCH + 2.0 * MARGIN, Rng::with_seed(1));
    let middles = Vec::from_iter((0..count.div_ceil(AGENTS_A_DOOR)).map(|door| door as f32 * apart));
    let trips = Vec::from_iter(middles.iter().enumerate().flat_map(|(door, middle)| {
        let here = AGENTS_A_DOOR.min(count - door * AGENTS_A_DOOR);
        let trips = opposed(here, abreast, half.x + MARGIN, true, &mut random);
        trips.into_iter().map(move |ends| ends.map(|[x, y, z]| [x, y + middle, z]))
    }));
    let mut plan = Plan::under(&trips, half.x + MARGIN / 2.0);
    let jambs = middles.iter().flat_map(|middle| [middle - half.y, middle + half.y]);
    let edges = Vec::from_iter([plan.floor[0].y].into_iter().chain(jambs).chain([plan.floor[1].y]));
    plan.walls = edges.chunks(2).map(|ends| [vec2(-half.x, ends[0]), vec2(half.x, ends[1])]).collect();
    plan.nodes.extend(middles.iter().flat_map(|&y| [-1.0, 1.0].map(|side| vec2(side * (half.x + 40.0), y))));
    (plan, trips)
}

fn ring(count: usize) -> Vec<Pair> {
    let (radius, mut random) = ((count as f32 * PITCH / TAU).max(MARGIN), Rng::with_seed(1));
    let trip = |index: usize| {
        let at = radius * Vec2::from_angle(TAU * (index as f32 + 0.1 * random.f32()) / count as f32);
        [at, -at].map(|end| [end.x, end.y, 0.0])
    };
    (0..count).map(trip).collect()
}

/// Each room has a node in its middle, and a doorway with a node at a random place in each inner wall.
fn rooms(count: usize) -> Plan {
    let (side, mut random) = ((count as f32 / AGENTS_A_ROOM as f32).sqrt().ceil() as u16, Rng::with_seed(1));
    let mut plan = Plan { floor: [Vec2::ZERO, Vec2::splat(f32::from(side) * ROOM)], walls: vec![], nodes: vec![] };
    for corner in (0..side * side).map(|index| vec2((index % side).into(), (index / side).into()) * ROOM) {
        plan.nodes.push(corner + ROOM / 2.0);
        for (along, across) in [(Vec2::X, Vec2::Y), (Vec2::Y, Vec2::X)] {
            if corner.dot(across) > 0.0 {
                let door = corner + along * (DOOR + random.f32() * (ROOM - 2.0 * DOOR)).round();
                let (jamb, thickness) = (along * DOOR / 2.0, across * WALL / 2.0);
                let parts = [[corner, door - jamb], [door + jamb, corner + along * ROOM]];
                plan.walls.extend(parts.map(|[from, to]| [from - thickness, to + thickness]));
                plan.nodes.push(door);
            }
        }
    }
    plan
}
