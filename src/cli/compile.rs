use std::path::{Path, PathBuf};

use nodegraph::{BuildMemory, Report};

use super::findings::{FindingArgs, print};
use super::stdout::Stdout;
use super::{Abort, Exit, options, report};

/// Build the graph file of each map, if it is stale
#[derive(Clone, clap::Args)]
pub struct Args {
    /// A .ron file, or an editor's map
    #[arg(required = true, value_name = "MAP")]
    maps: Vec<PathBuf>,
    /// Where to write the graph [default: graphs/NAME.graph, beside the map or its maps/ folder]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Also list the files that each graph depends on, for make or ninja
    #[arg(long, value_name = "FILE", conflicts_with = "watch")]
    depfile: Option<PathBuf>,
    /// Rebuild even if nothing changed
    #[arg(long)]
    force: bool,
    /// Keep running, and rebuild whenever an input is saved
    #[arg(long)]
    watch: bool,
    /// How many threads to use [default: one per core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    #[command(flatten)]
    findings: FindingArgs,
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

    let jobs = args.maps.iter().zip(&outputs);
    if !args.watch {
        let (mut worst, mut rules, mut inputs) = (Exit::Done, String::new(), outputs.clone());
        for (map, output) in jobs {
            let (exit, built) = build(map, output, args, None)?;
            (worst, rules) = (worst.max(exit), rules + &built.depfile());
            inputs.extend(built.inputs);
        }
        if let Some(path) = &args.depfile {
            nodegraph::write_atomically(path, rules.as_bytes(), &inputs)
                .map_err(|error| Abort::Because(format!("cannot write {}: {error}", path.display())))?;
        }
        return Ok(worst);
    }
    // The first watcher to fail ends the command, so they are not joined.
    let (failures, first_failure) = std::sync::mpsc::channel();
    for (map, output) in jobs {
        let (map, output, args, failures) = (map.clone(), output.clone(), args.clone(), failures.clone());
        std::thread::spawn(move || failures.send(watch(&map, &output, &args)));
    }
    drop(failures);
    first_failure.recv().unwrap_or(Ok(Exit::BadInput))
}

fn build(map: &Path, output: &Path, args: &Args, memory: Option<&BuildMemory>) -> Result<(Exit, Report), Abort> {
    let built = report::with_progress(&map.to_string_lossy(), |progress| {
        args.findings
            .apply(options::compiler(map))
            .output(output)
            .force(args.force)
            .memory(memory)
            .progress(progress)
            .compile()
    });
    Ok((print(map, &built, args.findings.json)?, built))
}

fn watch(map: &Path, output: &Path, args: &Args) -> Result<Exit, Abort> {
    let memory = BuildMemory::new();
    loop {
        let (exit, built) = build(map, output, args, Some(&memory))?;
        if Stdout::is_closed() {
            return Ok(exit);
        }
        built.wait_for_change()?;
    }
}
