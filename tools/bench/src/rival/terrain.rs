//! A million triangles of hills, with walls to go round, as one mesh.

use std::collections::HashMap;
use std::path::Path;

use fastrand::Rng;
use glam::{IVec2, Vec2};

use super::Fallible;
use super::level::{DEMO_HEADER, Level, graph_of_text, keep};
use super::mesh::Mesh;

/// Metres, and cells: 708 a side are a million triangles.
const SIDE: f32 = 708.0;
const HEIGHT: f32 = 30.0;
const NODES_A_SIDE: u16 = 100;
const WALLS_A_SIDE: u16 = 45;
/// Thinner than the agent, so that neither side finds floor in a wall or on it.
const WALL_SIZE: Vec2 = Vec2::new(10.0, 1.0);
/// Above and below the ground at its middle, which is enough on any slope that can be walked.
const WALL_REACH: f32 = 8.0;
const NODE_CLEARANCE: f32 = 1.0;

/// In plan.
struct Wall {
    centre: Vec2,
    half: Vec2,
}

pub fn level(folder: &Path) -> Fallible<Level> {
    let map = folder.join("terrain.ron");
    keep(&map, || {
        eprintln!("Generating the terrain");
        let (mesh, nodes) = generate()?;
        let path = std::path::absolute(map.with_extension("obj"))?;
        keep(&path, || Ok(mesh.to_obj().into()))?;
        Ok(format!("Map({DEMO_HEADER}, geometry: [Mesh(path: {path:?})], nodes: [\n{nodes}])").into())
    })?;
    let name = "terrain".to_owned();
    Ok(Level { name, map, anchors: Vec::new(), tile_size: Some(128), pair_count: 500, build_rounds: 3 })
}

/// The mesh, and the nodes as RON.
fn generate() -> Fallible<(Mesh, String)> {
    let (mut mesh, mut random) = (Mesh::default(), Rng::with_seed(1));
    let compiled = |shapes: &str| graph_of_text(&format!("Map({DEMO_HEADER}, geometry: [{shapes}])"));
    mesh.add_level(&compiled(&format!("Terrain(min: (0, 0, 0), max: ({SIDE}, {HEIGHT}, {SIDE}), cell: 1)"))?);
    let corner = |at: Vec2| at.round().as_ivec2();
    let heights: HashMap<IVec2, f32> = mesh.vertices.iter().map(|&[x, y, z]| (corner(Vec2::new(x, z)), y)).collect();
    let ground = |at: Vec2| heights[&corner(at)];

    let walls = Vec::from_iter((0..WALLS_A_SIDE.pow(2)).map(|index| Wall {
        centre: within_square(index, WALLS_A_SIDE, &mut random),
        half: if random.bool() { WALL_SIZE } else { WALL_SIZE.perp().abs() } / 2.0,
    }));
    let boxes = walls.iter().map(|&Wall { centre, half }| {
        let [min, max] = [-1.0, 1.0].map(|sign| point(centre + sign * half, ground(centre) + sign * WALL_REACH));
        format!("Box(min: {min}, max: {max}),")
    });
    mesh.add_level(&compiled(&String::from_iter(boxes))?);

    let is_clear =
        |at: Vec2| walls.iter().all(|wall| ((at - wall.centre).abs() - wall.half).max_element() > NODE_CLEARANCE);
    let nodes = (0..NODES_A_SIDE.pow(2)).map(|index| {
        let mut tries = std::iter::repeat_with(|| within_square(index, NODES_A_SIDE, &mut random)).take(1000);
        let at = tries.find(|&at| is_clear(at)).ok_or("walls leave a node no room")?;
        Ok(format!("Ground(at: {}),\n", point(at, ground(at) + 1.0)))
    });
    Ok((mesh, nodes.collect::<Fallible<_>>()?))
}

/// A random place in one square of a grid over the terrain, away from the square's edges.
fn within_square(index: u16, squares_a_side: u16, random: &mut Rng) -> Vec2 {
    let square = [index % squares_a_side, index / squares_a_side];
    Vec2::from(square.map(|first| f32::from(first) + 0.1 + 0.8 * random.f32())) * SIDE / f32::from(squares_a_side)
}

fn point(plan: Vec2, height: f32) -> String {
    format!("({:.2}, {height:.2}, {:.2})", plan.x, plan.y)
}
