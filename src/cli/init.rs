//! `nodegraph init` writes a map from a template.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use glam::Vec3;
use nodegraph::{Draw, Graph, Obstacle, Output, Replace, Router, Traveller, Units, Up, World};

use super::stdout::Stdout;
use super::{Abort, Exit, has_extension, options, report};

/// A mesh whose longest side is under this is taken to be in metres.
const SMALLEST_LEVEL_IN_INCHES: f32 = 400.0;

const MAX_FLOORS_TRIED: usize = 500;

/// Write a small commented map to start from
#[derive(clap::Args)]
pub struct Args {
    /// The map to write. An existing file is never replaced
    #[arg(default_value = "maps/level.ron")]
    map: PathBuf,
    /// Take the geometry from this map or .obj file
    #[arg(long, value_name = "FILE")]
    over: Option<PathBuf>,
}

pub fn run(args: &Args) -> Result<Exit, Abort> {
    let map = if args.map.extension().is_none() { args.map.with_extension("ron") } else { args.map.clone() };
    let shown = map.display();
    if !has_extension(&map, "ron") {
        bail!("{shown} is not a .ron file; to start from that level, say `init --over {shown}`");
    }
    let cannot_write = |error: io::Error| Abort::Because(format!("cannot write {shown}: {error}"));
    Output::new(&map, Replace::Nothing).write(b"")?;
    let text =
        args.over.as_ref().map_or(Ok(include_str!("templates/starter.ron").to_owned()), |level| over(level, &map));
    if let Err(abort) = text.and_then(|text| std::fs::write(&map, text).map_err(cannot_write)) {
        std::fs::remove_file(&map)?;
        return Err(abort);
    }
    let quote = if shown.to_string().contains(' ') { "\"" } else { "" };
    writeln!(Stdout, "wrote {shown}; see it with `nodegraph view {quote}{shown}{quote} --watch`")?;
    Ok(Exit::Done)
}

/// Returns the text of a map over `level`. It compiles the level to find its units, and a first node if it has none.
fn over(level: &Path, map: &Path) -> Result<String, Abort> {
    level.metadata().map_err(|error| Abort::Because(format!("cannot read {}: {error}", level.display())))?;
    let is_mesh = has_extension(level, "obj");
    if has_extension(level, "ain") {
        bail!("an .ain has no geometry; try `nodegraph convert {}`", level.display());
    } else if !is_mesh && !nodegraph::is_map(level) {
        bail!("{} is not a .vmf, .bsp, .map, .gltf, .glb, .obj or .ron file", level.display());
    }
    let relative = nodegraph::relative_path(level, &map.with_file_name(""));
    let shape = format!("{}(path: {relative:?})", if is_mesh { "Mesh" } else { "Import" });
    let text = |units: Units, up: Up, nodes: &str| {
        let size = if units == Units::Metres { "width: 0.66, height: 1.83" } else { "width: 26, height: 72" };
        let doubt = if is_mesh { " // guessed from the mesh's size" } else { "" };
        include_str!("templates/over.ron")
            .replace("@FRAME@", &format!("units: {units:?},{doubt}\n    up: {up:?},"))
            .replace("@SIZE@", size)
            .replace("@NODES@", nodes)
            .replace("@LEVEL@", &shape)
    };
    let graph_of = |file: &Path| -> Result<Graph, Abort> {
        let mut checked = options::compiler(file).needs_nodes(false).check();
        checked.graph.ok_or_else(|| {
            // The map is about to be removed, so report the faults against the mesh, which is its only input.
            for found in checked.diagnostics.iter_mut().filter(|_| is_mesh) {
                found.line = found.line.filter(|_| Path::new(&found.file) != map);
                found.file = level.to_string_lossy().into_owned();
            }
            report::abort(&checked.diagnostics)
        })
    };
    let mesh_in = |units: Units| {
        std::fs::write(map, text(units, Up::Y, ""))?;
        graph_of(map)
    };

    let (mut graph, mut floors) = (if is_mesh { mesh_in(Units::Inches)? } else { graph_of(level)? }, Floors::default());
    if !graph.nodes().is_empty() {
        return Ok(text(graph.units(), graph.up(), ""));
    }
    floors.up = if graph.up() == Up::Y { Vec3::Y } else { Vec3::Z };
    graph.draw_level(&mut floors);
    if floors.corners.is_empty() {
        bail!("{} has no solid geometry to place nodes on", level.display());
    }
    if is_mesh && floors.extent() < SMALLEST_LEVEL_IN_INCHES {
        graph = mesh_in(Units::Metres)?;
    }
    let (units, up) = (graph.units(), graph.up());
    let (world, mut router) = (World::new(graph), Router::new());
    floors.faces.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.dot(floors.up).total_cmp(&b.1.dot(floors.up))));
    let tried = floors.faces.iter().take(MAX_FLOORS_TRIED);
    let standing = tried.filter_map(|&(_, middle)| router.settle(&world, &Traveller::default(), middle).ok()?.ok());
    // Prefer a floor with a ceiling, since the largest floor of a sealed level is its roof.
    let (head, sky) = (floors.up * world.graph().hulls()[0].height, floors.up * floors.extent());
    let standing = standing.min_by_key(|&at| world.can_see(Vec3::from(at) + head, Vec3::from(at) + sky, &[]));
    let at = world.graph().show_point(standing.unwrap_or_default());
    Ok(text(units, up, &format!("        Ground(name: \"start\", at: {at}),\n")))
}

/// The faces that point up, each with its area from above and its middle.
#[derive(Default)]
struct Floors {
    up: Vec3,
    faces: Vec<(f32, Vec3)>,
    corners: Vec<Vec3>,
}

impl Floors {
    fn extent(&self) -> f32 {
        let [low, high] = [Vec3::min, Vec3::max].map(|pick| self.corners.iter().copied().reduce(pick));
        (high.unwrap_or_default() - low.unwrap_or_default()).max_element()
    }
}

impl Draw for Floors {
    fn face(&mut self, _: Obstacle, corners: &[[f32; 3]]) {
        let corners: Vec<Vec3> = corners.iter().copied().map(Vec3::from).collect();
        let area = corners.windows(2).map(|pair| (pair[0] - corners[0]).cross(pair[1] - corners[0]).dot(self.up)).sum();
        if area > 0.0 {
            self.faces.push((area, corners.iter().sum::<Vec3>() / corners.len() as f32));
        }
        self.corners.extend(corners);
    }
}
