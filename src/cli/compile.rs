use std::io::{self, Write};
use std::path::{Path, PathBuf};

use nodegraph::{Code, Compiler, Report, Severity, Staleness, Status};

use super::{Abort, Exit, report};

/// Build the graph file of each map, if it is stale
#[derive(clap::Args)]
pub struct Args {
    /// A .ron or Hammer .vmf map
    #[arg(required = true, value_name = "MAP")]
    maps: Vec<PathBuf>,
    /// Where to write the graph [default: graphs/NAME.graph, beside the map or its maps/ folder]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Rebuild even if nothing changed
    #[arg(long)]
    force: bool,
    /// Fail on a warning
    #[arg(long)]
    strict: bool,
    /// How many threads to use [default: one per core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    /// Print one line of JSON for each map
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args) -> Result<Exit, Abort> {
    let outputs: Vec<PathBuf> =
        args.maps.iter().map(|map| args.output.clone().unwrap_or_else(|| nodegraph::graph_path(map))).collect();
    for (index, output) in outputs.iter().enumerate() {
        if let Some(other) = (0..index).find(|&other| outputs[other] == *output && args.maps[other] != args.maps[index])
        {
            let [a, b, output] = [&args.maps[other], &args.maps[index], output].map(|path| path.display());
            return Err(Abort::Because(format!("{a} and {b} would both be written to {output}")));
        }
    }
    let threads = rayon::ThreadPoolBuilder::new().num_threads(args.threads.unwrap_or(0).into());
    threads.build_global().map_err(|error| Abort::Because(format!("cannot start the threads: {error}")))?;

    let mut exit = Exit::Done;
    for (map, output) in args.maps.iter().zip(outputs) {
        let built = report::with_progress(&map.to_string_lossy(), |progress| {
            Compiler::new(map).output(output).force(args.force).strict(args.strict).progress(progress).compile()
        });
        exit = exit.max(print(map, &built, args.json)?);
    }
    Ok(exit)
}

pub fn print(map: &Path, built: &Report, json: bool) -> io::Result<Exit> {
    if json {
        writeln!(io::stdout(), "{}", built.to_json())?;
    } else {
        report::diagnostics(&built.diagnostics);
        writeln!(io::stdout(), "{}", summary(map, built))?;
    }
    let unwritable = built.diagnostics.iter().any(|found| found.code == Code::CannotWrite);
    Ok(match built.status {
        Status::Failed if built.graph.is_none() || unwritable => Exit::BadInput,
        Status::Failed => Exit::No,
        _ => Exit::Done,
    })
}

fn summary(map: &Path, built: &Report) -> String {
    let tally = |severity| built.diagnostics.iter().filter(|found| found.severity == severity).count();
    let sizes = built
        .graph
        .iter()
        .flat_map(|graph| [(graph.nodes().len(), "node"), (graph.link_count(), "link"), (graph.hulls().len(), "hull")]);
    let findings =
        [(tally(Severity::Error), "error"), (tally(Severity::Warning), "warning"), (tally(Severity::Note), "note")];
    let counts = sizes.chain(findings.into_iter().filter(|&(number, _)| number > 0));
    let counts = counts.map(|(number, noun)| nodegraph::wording::count(number, noun)).collect::<Vec<_>>().join(", ");
    let (map, graph) = (map.display(), built.graph_path.display());
    match (built.status, &built.staleness) {
        (Status::Built, None | Some(Staleness::Missing | Staleness::Forced)) => format!("built {graph}: {counts}"),
        (Status::Built, Some(why)) => format!("built {graph} ({why}): {counts}"),
        (Status::Fresh, _) => format!("fresh {graph}: {counts}"),
        (Status::Failed, _) => format!("failed {map}: {counts}"),
        _ => format!("checked {map}: {counts}"),
    }
}
