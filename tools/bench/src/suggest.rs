//! How well suggested nodes serve a level that has none.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use glam::Vec3;
use nodegraph::audit::{Coverage, Suggester, Suggestion, Suggestions, add_nodes};
use nodegraph::navmesh::Surface;
use nodegraph::{Compiler, Graph, HullId, Move, NodeKind, Request, Router, Traveller, World};

type Failure = Box<dyn std::error::Error>;

const PAIRS: usize = 2000;
const HULL: HullId = HullId(0);

/// The agent of Recast's demo.
const MESH_HEADER: &str =
    r#"units: Metres, up: Y, hulls: [Hull(name: "agent", width: 1.2, height: 2, step: 0.9, max_slope: 45)],"#;

pub fn run(maps: &[PathBuf]) -> Result<(), String> {
    println!("| Level | Polygons | Nodes | Coverage | Pairs routed | Length, mean | 95th percentile | Seconds |");
    println!("|---|---|---|---|---|---|---|---|");
    for map in maps {
        let folder = std::env::temp_dir().join(format!("nodegraph-bench-{}", std::process::id()));
        let row = row(map, &folder);
        std::fs::remove_dir_all(&folder).ok();
        println!("{}", row.map_err(|error| format!("{}: {error}", map.display()))?);
    }
    Ok(())
}

fn row(map: &Path, folder: &Path) -> Result<String, Failure> {
    std::fs::create_dir_all(folder)?;
    let (bare, mut seeds) = without_nodes(map, folder)?;
    let graph = compile(&bare, &[], folder)?;
    if !graph.nodes().is_empty() {
        return Err("the level has nodes that cannot be taken out".into());
    }
    let start = Instant::now();
    let Suggestions { nodes, guessed_from, .. } = Suggester::new(&graph).hulls([HULL]).seeds(seeds.clone()).run()?;
    let seconds = start.elapsed().as_secs_f32();

    // A piece of floor that got no node must still count.
    seeds.extend(guessed_from.iter().filter(|piece| piece.taken).map(|piece| piece.at));
    let graph = Arc::new(compile(&bare, &nodes, folder)?);
    let coverage = Coverage::new(&graph, HULL, &seeds)?;
    let mut ratios = route_ratios(&graph, &coverage.surface)?;
    ratios.sort_by(f32::total_cmp);
    Ok(format!(
        "| {} | {} | {} | {}% | {:.1}% | {:.3} | {:.3} | {seconds:.1} |",
        map.file_name().unwrap_or_default().display(),
        coverage.surface.polygons()?.len(),
        nodes.len(),
        coverage.percent(),
        (1000 * ratios.len() / PAIRS) as f32 / 10.0,
        ratios.iter().sum::<f32>() / ratios.len() as f32,
        ratios.get(ratios.len() * 95 / 100).unwrap_or(&f32::NAN),
    ))
}

/// A RON map of the level alone, and the seeds that say where in it the mapper's nodes stood.
fn without_nodes(map: &Path, folder: &Path) -> Result<(String, Vec<[f32; 3]>), Failure> {
    let path = std::path::absolute(map)?;
    match map.extension().and_then(|extension| extension.to_str()) {
        Some("obj" | "glb" | "gltf") => {
            Ok((format!("Map({MESH_HEADER} geometry: [Mesh(path: {path:?})])"), Vec::new()))
        }
        Some("vmf") => {
            let whole = Compiler::new(map).needs_nodes(false).check().graph.ok_or("it does not compile")?;
            let grounded = whole.node_ids().filter(|node| whole.nodes()[node.index()].kind == NodeKind::Ground);
            let seeds = grounded.filter_map(|node| whole.rest(node, HULL)).collect();
            // Instances are named relative to the map, and the copy is elsewhere.
            let instances = format!("\"file\" \"{}/", path.with_file_name("").display());
            let text = nodegraph::read_text(map)?.replace("\"file\" \"", &instances);
            let text = text.replace("\"info_node", "\"removed_node").replace("\"info_hint", "\"removed_hint");
            std::fs::write(folder.join("bare.vmf"), text.replace("\"info_marine_hint", "\"removed_hint"))?;
            Ok((r#"Map(geometry: [Import(path: "bare.vmf")])"#.to_owned(), seeds))
        }
        _ => Ok((format!("Map(geometry: [Import(path: {path:?})])"), Vec::new())),
    }
}

fn compile(bare: &str, nodes: &[Suggestion], folder: &Path) -> Result<Graph, Failure> {
    let map = folder.join("map.ron");
    std::fs::write(&map, add_nodes(bare.as_bytes(), nodes)?)?;
    let report = Compiler::new(map).needs_nodes(false).check();
    Ok(report.graph.ok_or_else(|| report.diagnostics[0].to_string())?)
}

/// For each random pair that is routed, its length over that of the shortest path. The points are taken as they come,
/// so one where the hull turns out not to fit counts as a pair that failed.
fn route_ratios(graph: &Arc<Graph>, surface: &Surface) -> Result<Vec<f32>, Failure> {
    let mut world = World::new(graph.clone());
    graph.gate_ids().for_each(|gate| world.set_open(gate, true));
    // The navmesh knows no jumps, so a route may not gain by one.
    let (walker, mut router) = (Traveller::new(HULL).moves([Move::Walk]), Router::new());
    let mut random = fastrand::Rng::with_seed(1);
    let mut point = || surface.point([random.f32(), random.f32(), random.f32()]);
    let pairs = std::iter::from_fn(|| point().zip(point())).filter(|&(from, to)| surface.connects(from, to));

    let mut ratios = Vec::new();
    for (from, to) in pairs.take(PAIRS) {
        let path = surface.shortest_path(from, to).ok_or("the surface has no path between points that it connects")?;
        let shortest: f32 = path.windows(2).map(|leg| Vec3::from(leg[0]).distance(leg[1].into())).sum();
        let outcome = router.route(&world, &Request::new(from, to).by(walker.clone()))?;
        ratios.extend(outcome.route().map(|route| route.length / shortest));
    }
    Ok(ratios)
}
