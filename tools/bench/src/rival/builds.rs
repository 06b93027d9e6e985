//! Compiling one hull on one thread, against Recast's build.

use std::time::Instant;

use nodegraph::{Compiler, Graph};

use super::level::{Level, graph_of};
use super::recast::Recast;
use super::table::{Table, milliseconds};
use super::{Fallible, median};

/// A way to compile. Each gets its own columns.
struct Variant {
    name: &'static str,
    configure: fn(Compiler<'_>) -> Compiler<'_>,
}

const VARIANTS: &[Variant] = &[Variant { name: "nodegraph", configure: |compiler| compiler }];

pub fn table() -> Table {
    let shared = ["Level", "Polygons", "Nodes", "Recast, ms", "Bytes"].map(str::to_owned);
    let own = VARIANTS.iter().flat_map(|each| [format!("{}, ms", each.name), "Over Recast".into(), "Bytes".into()]);
    Table::new("Compiling one hull on one thread, without reading files", shared.into_iter().chain(own))
}

pub fn row(level: &Level, recast: &mut Recast) -> Fallible<Vec<String>> {
    let (mut theirs, mut ours) = (Vec::new(), Vec::from_iter(VARIANTS.iter().map(|_| Vec::new())));
    let mut nodes = 0;
    for _ in 0..level.build_rounds {
        theirs.push(recast.build()?);
        for (variant, rounds) in VARIANTS.iter().zip(&mut ours) {
            let (seconds, graph) = on_one_thread((variant.configure)(Compiler::new(&level.map)))?;
            rounds.push((seconds, graph.to_bytes().len()));
            nodes = graph.nodes().len();
        }
    }

    let their_time = median(theirs.iter().map(|build| build.seconds));
    let [polygons, nodes, bytes] = [theirs[0].polygons, nodes, theirs[0].bytes].map(|count| count.to_string());
    let own = ours.iter().flat_map(|rounds| {
        let time = median(rounds.iter().map(|&(seconds, _)| seconds));
        [milliseconds(time), format!("{:.2}", time / their_time), rounds[0].1.to_string()]
    });
    Ok([level.name.clone(), polygons, nodes, milliseconds(their_time), bytes].into_iter().chain(own).collect())
}

/// The seconds of a build in memory, less those of reading and parsing, and its graph.
pub fn on_one_thread(compiler: Compiler<'_>) -> Fallible<(f64, Graph)> {
    rayon::ThreadPoolBuilder::new().num_threads(1).build()?.install(|| {
        let start = Instant::now();
        let report = compiler.check();
        Ok(((start.elapsed() - report.reading_time).as_secs_f64(), graph_of(report)?))
    })
}
