//! nodegraph against itself: more hulls, and more threads.

use std::path::{Path, PathBuf};

use fastrand::Rng;
use nodegraph::{Compiler, Status};
use rayon::{ThreadPool, ThreadPoolBuilder};

use super::builds::on_one_thread;
use super::level::{is_hammer_map, keep};
use super::table::{Table, milliseconds};
use super::{Fallible, median};
use crate::race;

const HULL_ROUNDS: usize = 7;
const THREAD_ROUNDS: usize = 3;
const NODE_GRID: [u32; 2] = [125, 120];
const NODE_SPACING: u32 = 300;

/// On the Hammer maps among these, with their own nodes.
pub fn hulls(maps: &[PathBuf]) -> Fallible<Table> {
    let columns = ["Map", "Nodes", "Human, ms", "Ten hulls, ms", "Ten over one"];
    let mut table = Table::new("Ten hulls against one, on one thread, without reading files", columns);
    for map in maps.iter().filter(|map| is_hammer_map(map)) {
        let (mut times, mut nodes) = ([Vec::new(), Vec::new()], 0);
        for _ in 0..HULL_ROUNDS {
            for (preset, own) in ["source.human", "source"].into_iter().zip(&mut times) {
                let (seconds, graph) = on_one_thread(Compiler::new(map).presets([preset]).needs_nodes(false))?;
                own.push(seconds);
                nodes = graph.nodes().len();
            }
        }
        let [one, ten] = times.map(median);
        table.add([
            crate::name(map),
            nodes.to_string(),
            milliseconds(one),
            milliseconds(ten),
            format!("{:.2}", ten / one),
        ]);
    }
    Ok(table)
}

pub fn threads(folder: &Path) -> Fallible<Table> {
    let map = folder.join("ten_hulls.ron");
    keep(&map, || Ok(walled_hills().into()))?;
    eprintln!("Measuring two threads against one");
    let compile = |pool: &ThreadPool| {
        let report = pool.install(|| Compiler::new(&map).force(true).compile());
        assert!(report.status == Status::Built, "{}", report.diagnostics[0]);
    };
    let pool = |threads| ThreadPoolBuilder::new().num_threads(threads).build();
    let (single, double) = (pool(1)?, pool(2)?);
    let [one, two] =
        race(THREAD_ROUNDS, [&mut || compile(&single), &mut || compile(&double)]).map(|time| time.as_secs_f64());

    let columns = ["Nodes", "One thread, ms", "Two threads, ms", "Times as fast"];
    let mut table = Table::new("Two threads against one, for ten hulls, with reading and writing", columns);
    let nodes = NODE_GRID[0] * NODE_GRID[1];
    table.add([nodes.to_string(), milliseconds(one), milliseconds(two), format!("{:.2}", one / two)]);
    Ok(table)
}

/// Each node is written out, so that there is as much to read as in a map that was made by hand.
fn walled_hills() -> String {
    let ([columns, rows], mut random) = (NODE_GRID, Rng::with_seed(1));
    let mut place = |index: u32| index * NODE_SPACING + random.u32(NODE_SPACING / 5..NODE_SPACING * 4 / 5);
    let nodes = (0..columns * rows)
        .map(|index| format!("Ground(at: ({}, {}, 380)),\n", place(index % columns), place(index / columns)));
    let (nodes, [width, depth]) = (String::from_iter(nodes), NODE_GRID.map(|count| count * NODE_SPACING));
    format!(
        r#"Map(hulls: [Preset("source")], intended: [Intended(code: "node-in-solid")], geometry: [
    Terrain(name: "hills", min: (0, 0, 0), max: ({width}, {depth}, 380), cell: 128),
    Scatter(shapes: [Box(min: (-300, -8, -100), max: (300, 8, 200))], on: "hills",
        min: (0, 0, 0), max: ({width}, {depth}, 0), spacing: 1200),
], nodes: [
{nodes}])"#
    )
}
