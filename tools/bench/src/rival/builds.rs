//! Compiling one hull on one thread, against Recast's build.

use std::time::Instant;

use nodegraph::{Compiler, Graph};

use super::level::{HULL, Level, graph_of};
use super::recast::Recast;
use super::table::{Table, milliseconds};
use super::{Fallible, median};

/// A graph of more nodes than this is given a hierarchy.
const LARGE: usize = 4096;

/// What a game can have worked out while a level loads, so that no route need. Gives about the bytes of it.
pub fn precompute(graph: &Graph) -> usize {
    graph.warm();
    graph.survey_floor(HULL) + if graph.nodes().len() > LARGE { graph.build_hierarchy(HULL) } else { 0 }
}

pub fn table() -> Table {
    let columns = [
        "Level",
        "Polygons",
        "Nodes",
        "Recast, ms",
        "Bytes",
        "nodegraph, ms",
        "Over Recast",
        "Bytes",
        "With precomputation, ms",
        "Over Recast",
        "Bytes more",
    ];
    Table::new("Compiling one hull on one thread, without reading files", columns)
}

pub fn row(level: &Level, recast: &mut Recast) -> Fallible<Vec<String>> {
    let (mut theirs, mut ours, pool) =
        (Vec::new(), Vec::new(), rayon::ThreadPoolBuilder::new().num_threads(1).build()?);
    let (mut nodes, mut bytes) = (0, [0; 2]);
    for _ in 0..level.build_rounds {
        theirs.push(recast.build()?);
        let ((seconds, graph), start) = (on_one_thread(Compiler::new(&level.map))?, Instant::now());
        bytes[1] = pool.install(|| precompute(&graph));
        ours.push([seconds, seconds + start.elapsed().as_secs_f64()]);
        (nodes, bytes[0]) = (graph.nodes().len(), graph.to_bytes().len());
    }

    let their_time = median(theirs.iter().map(|build| build.seconds));
    let [polygons, nodes, their_bytes] = [theirs[0].polygons, nodes, theirs[0].bytes].map(|count| count.to_string());
    let own = [0, 1].into_iter().flat_map(|stage| {
        let time = median(ours.iter().map(|times| times[stage]));
        [milliseconds(time), format!("{:.2}", time / their_time), bytes[stage].to_string()]
    });
    Ok([level.name.clone(), polygons, nodes, milliseconds(their_time), their_bytes].into_iter().chain(own).collect())
}

/// The seconds of a build in memory, less those of reading and parsing, and its graph.
pub fn on_one_thread(compiler: Compiler<'_>) -> Fallible<(f64, Graph)> {
    rayon::ThreadPoolBuilder::new().num_threads(1).build()?.install(|| {
        let start = Instant::now();
        let report = compiler.check();
        Ok(((start.elapsed() - report.reading_time).as_secs_f64(), graph_of(report)?))
    })
}
