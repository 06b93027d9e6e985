//! `nodegraph compile` writes graph files, once or on each save.

use std::path::{Path, PathBuf};

use nodegraph::{BuildMemory, Output, Replace, Report};

use super::findings::{FindingArgs, is_unwritable, print};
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
    /// Exit with 1 if a graph is stale, instead of building it. Writes nothing
    #[arg(long, conflicts_with_all = ["force", "watch", "depfile", "notes", "all_hulls"])]
    check: bool,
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
    if let Some(path) = args.maps.iter().find(|path| args.check && !nodegraph::is_map(path)) {
        bail!("{} is not a map: --check takes the map, not its graph", path.display());
    }
    let outputs: Vec<PathBuf> =
        args.maps.iter().map(|map| args.output.clone().unwrap_or_else(|| nodegraph::graph_path(map))).collect();
    for (index, output) in outputs.iter().enumerate() {
        let clashes = |&other: &usize| outputs[other] == *output && args.maps[other] != args.maps[index];
        if let Some(other) = (0..index).find(clashes) {
            let [a, b, output] = [&args.maps[other], &args.maps[index], output].map(|path| path.display());
            bail!("{a} and {b} would both be written to {output}");
        }
    }
    let threads = rayon::ThreadPoolBuilder::new().num_threads(args.threads.unwrap_or(0).into());
    threads.build_global().map_err(|error| Abort::Because(format!("cannot start the threads: {error}")))?;

    let mut jobs = args.maps.iter().zip(&outputs);
    if let Some(path) = &args.depfile {
        return build_with_depfile(&outputs, path, args);
    }
    if !args.watch {
        return jobs.try_fold(Exit::Done, |worst, (map, output)| Ok(worst.max(build(map, output, args, None)?.0)));
    }
    outputs.iter().try_for_each(|output| Output::new(output, Replace::Generated).check())?;
    // The first watcher to fail ends the command, so they are not joined.
    let (failures, first_failure) = std::sync::mpsc::channel();
    for (map, output) in jobs {
        let (map, output, args, failures) = (map.clone(), output.clone(), args.clone(), failures.clone());
        std::thread::spawn(move || failures.send(watch(&map, &output, &args)));
    }
    drop(failures);
    first_failure.recv().unwrap_or(Ok(Exit::BadInput))
}

fn build_with_depfile(outputs: &[PathBuf], path: &Path, args: &Args) -> Result<Exit, Abort> {
    if outputs.iter().any(|output| std::path::absolute(output).ok() == std::path::absolute(path).ok()) {
        bail!("the graph and the depfile would both be written to {}", path.display());
    }
    options::plan_output(Some(path), Replace::Generated)?;
    let depfile = Output::new(path, Replace::Generated);
    depfile.inputs(outputs).check()?;
    let (mut worst, mut rules, mut inputs, mut is_refused) = (Exit::Done, String::new(), outputs.to_owned(), false);
    for (map, output) in args.maps.iter().zip(outputs) {
        let (exit, built) = build(map, output, args, None)?;
        (worst, rules) = (worst.max(exit), rules + &built.depfile());
        is_refused |= is_unwritable(&built);
        inputs.extend(built.inputs);
    }
    if !is_refused {
        depfile.inputs(&inputs).write(rules.as_bytes())?;
    }
    Ok(worst)
}

fn build(map: &Path, output: &Path, args: &Args, memory: Option<&BuildMemory>) -> Result<(Exit, Report), Abort> {
    report::unused_patch(map);
    let built = report::with_progress(&map.to_string_lossy(), |progress| {
        let compiler = args.findings.apply(options::compiler(map)).output(output);
        if args.check {
            compiler.verify()
        } else {
            compiler.force(args.force).memory(memory).progress(progress).compile()
        }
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
