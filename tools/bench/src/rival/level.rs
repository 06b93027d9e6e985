//! The levels of the comparison. Each is a RON map with one hull, which only walks.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use nodegraph::audit::{Suggester, add_nodes};
use nodegraph::{Compiler, Graph, HullId, NodeKind, Output, Replace, Report, Router, World};

use super::Fallible;
use super::mesh::Point;
use super::recast::{Driver, Recast};

const SEEDS: usize = 2000;

pub const HULL: HullId = HullId(0);

/// The agent of Recast's demo.
pub const DEMO_HEADER: &str = r#"units: Metres, up: Y,
    hulls: [Hull(name: "agent", shape: Round, width: 1.2, height: 2, step: 0.9, max_slope: 45, moves: [Walk])]"#;
const HAMMER_HEADER: &str = r#"hulls: [Hull(name: "human", width: 26, height: 72, step: 18, moves: [Walk])]"#;

pub struct Level {
    pub name: String,
    pub map: PathBuf,
    /// Where the mapper's nodes stood. They tell the play area from the roofs and the top of the sky.
    pub anchors: Vec<Point>,
    /// Recast's, in cells.
    pub tile_size: Option<u32>,
    pub pair_count: usize,
    pub build_rounds: usize,
}

impl Level {
    /// The source's geometry, with nodes suggested from none.
    pub fn suggested(source: &Path, folder: &Path, driver: &Driver) -> Fallible<Level> {
        let (name, path) = (crate::name(source), std::path::absolute(source)?);
        let (bare, anchors) = if is_hammer_map(source) {
            let import = format!("Import(path: {path:?}, nodes: false, links: false)");
            let own = graph_of(Compiler::new(source).presets(["source.human"]).needs_nodes(false).check())?;
            (format!("Map({HAMMER_HEADER}, geometry: [{import}])"), ground_nodes(&own))
        } else {
            (format!("Map({DEMO_HEADER}, geometry: [Mesh(path: {path:?})])"), Vec::new())
        };
        let map = folder.join(format!("{name}.ron"));
        keep(&map, || {
            eprintln!("Suggesting nodes for {name}");
            // Seeded from Detour's floor, so that no island is served by one side alone.
            let graph = Arc::new(graph_of_text(&bare)?);
            let (mut seeds, world) =
                (Recast::start(driver, &graph, None)?.random_points(SEEDS, &anchors)?, World::new(graph.clone()));
            seeds.retain(|&at| matches!(Router::new().settle(&world, &HULL.into(), at), Ok(Ok(_))));
            let suggested = Suggester::new(&graph).hulls([HULL]).seeds(seeds).run()?;
            Ok(add_nodes(bare.as_bytes(), &suggested.nodes)?)
        })?;
        Ok(Level { name, map, anchors, tile_size: None, pair_count: 2000, build_rounds: 9 })
    }

    /// As a game would have it: from the bytes of its file.
    pub fn graph(&self) -> Fallible<Graph> {
        Ok(Graph::from_bytes(&graph_of(Compiler::new(&self.map).check())?.to_bytes())?)
    }
}

pub fn is_hammer_map(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("vmf"))
}

/// Makes the file, unless an earlier run has.
pub fn keep(path: &Path, content: impl FnOnce() -> Fallible<Vec<u8>>) -> Fallible<()> {
    if !path.exists() {
        Output::new(path, Replace::Nothing).write(&content()?)?;
    }
    Ok(())
}

pub fn graph_of(report: Report) -> Fallible<Graph> {
    Ok(report.graph.ok_or_else(|| report.diagnostics[0].to_string())?)
}

pub fn graph_of_text(map: &str) -> Fallible<Graph> {
    let file = tempfile::Builder::new().suffix(".ron").tempfile()?;
    std::fs::write(&file, map)?;
    graph_of(Compiler::new(file.path()).needs_nodes(false).check())
}

pub fn ground_nodes(graph: &Graph) -> Vec<Point> {
    let grounded = graph.node_ids().filter(|node| graph.nodes()[node.index()].kind == NodeKind::Ground);
    grounded.filter_map(|node| graph.rest(node, HULL)).collect()
}
