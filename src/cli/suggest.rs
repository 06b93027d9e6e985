//! `nodegraph suggest` prints new nodes, or adds them to a map.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use nodegraph::audit::{Suggester, add_nodes};
use nodegraph::edit::new_patch;
use nodegraph::wording::count;
use nodegraph::{Diagnostic, Output, Replace, Severity};

use super::coverage::{FloorScope, explain_guess, points};
use super::stdout::Stdout;
use super::{Abort, Exit, has_extension, opened_map, options, report};

/// Propose nodes that close holes, connect the level and cut detours
#[derive(clap::Args)]
pub struct Args {
    /// A map, which need have no nodes, or a graph file
    map: PathBuf,
    #[command(flatten)]
    scope: FloorScope,
    /// Put nodes only in the box with these opposite corners, each x,y,z
    #[arg(long, num_args = 2, value_names = ["CORNER", "CORNER"], allow_hyphen_values = true, action = clap::ArgAction::Set)]
    within: Vec<String>,
    /// Fill the air for hulls that also walk
    #[arg(long)]
    fly: bool,
    /// Add them to the map or, for an editor's map, to NAME.nodes.ron beside it
    #[arg(long)]
    write: bool,
    /// Print one line of JSON instead of RON
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args) -> Result<Exit, Abort> {
    let target = node_file(&args.map);
    if args.write && target.is_none() {
        bail!("--write needs the map, not its graph file");
    }
    let output = target.as_ref().filter(|_| args.write).map(|file| Output::new(file, Replace::Ron));
    output.iter().try_for_each(Output::check)?;
    // An existing side file holds the nodes that earlier runs added.
    let source = target.as_ref().filter(|file| file.exists()).unwrap_or(&args.map);
    let opened = opened_map::open_without_nodes(source, &Default::default())?;
    if !opened.inputs.iter().any(|input| dunce::canonicalize(input).ok() == dunce::canonicalize(&args.map).ok()) {
        bail!("{} does not import {}", source.display(), args.map.display());
    }
    if *source != args.map {
        report::say(&format!("with the nodes in {}", source.display()));
    }
    let graph = &opened.graph;
    let suggester = Suggester::new(graph).hulls(args.scope.hulls(graph)?).seeds(args.scope.seeds.points(graph)?);
    let suggester = match points(graph, &args.within)?[..] {
        [corner, opposite] => suggester.within(corner, opposite),
        _ => suggester,
    };
    let label = format!("placing nodes in {}", args.map.display());
    let found = report::with_bar(&label, |progress| suggester.walkers_fly(args.fly).progress(progress).run())?;
    explain_guess(graph, &found.guessed_from);

    let written = target.as_ref().filter(|_| args.write && !found.nodes.is_empty());
    if let Some((file, output)) = written.zip(output) {
        let cannot_write = |error| Abort::Because(format!("cannot write {}: {error}", file.display()));
        // It is read now, not before the search, so that an edit saved meanwhile is kept.
        let before = content(file).map_err(cannot_write)?;
        let new_file = || new_patch(&args.map, graph).into_bytes();
        let start = before.clone().or_else(|| (*file != args.map).then(new_file));
        let start = start.ok_or_else(|| cannot_write(io::ErrorKind::NotFound.into()))?;
        let bytes = add_nodes(&start, &found.nodes).map_err(|error| cannot_write(io::Error::other(error)))?;
        let added = new_findings(file, &bytes, &opened.findings).map_err(cannot_write)?;
        added.iter().for_each(|found| report::say(&format!("with these nodes: {}", found.message)));
        if added.iter().any(|found| found.severity == Severity::Error) {
            report::say("nothing was written; without --write, the nodes are printed for you to choose from");
            return Ok(Exit::No);
        }
        if content(file).map_err(cannot_write)? != before {
            bail!("cannot write {}: it was saved while the nodes were being checked; run this again", file.display());
        }
        output.write(&bytes)?;
    }
    let mut out = Stdout;
    match written {
        _ if args.json => writeln!(out, "{}", found.to_json())?,
        Some(file) => writeln!(out, "added {} to {}", count(found.nodes.len(), "node"), file.display())?,
        None if found.nodes.is_empty() && graph.nodes().is_empty() => {
            let first = if args.within.is_empty() { "" } else { "the box, " };
            let causes = "the geometry, its units and up axis, and the hull's size";
            report::say(&format!("there is nowhere for a node: check {first}{causes}"));
            return Ok(Exit::No);
        }
        None if found.nodes.is_empty() => report::say("no node would help"),
        None => found.nodes.iter().try_for_each(|node| writeln!(out, "{node}, // {}", node.role))?,
    }
    Ok(Exit::Done)
}

/// The RON file that holds, or is to hold, the map's new nodes.
fn node_file(map: &Path) -> Option<PathBuf> {
    let is_ron = has_extension(map, "ron");
    nodegraph::is_map(map).then(|| if is_ron { map.to_owned() } else { map.with_extension("nodes.ron") })
}

/// The file's bytes, or `None` if it does not exist.
fn content(file: &Path) -> io::Result<Option<Vec<u8>>> {
    match std::fs::read(file) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        read => read.map(Some),
    }
}

/// The findings that the edited map would add. It is compiled from a file beside the map, so that its paths resolve.
fn new_findings(file: &Path, bytes: &[u8], before: &[Diagnostic]) -> io::Result<Vec<Diagnostic>> {
    let trial = file.with_file_name(format!(".suggest-{}.ron", std::process::id()));
    let after = std::fs::write(&trial, bytes).map(|()| options::compiler(&trial).check().diagnostics);
    std::fs::remove_file(&trial).ok();
    let (after, tally) = (after?, |all: &[Diagnostic], code| all.iter().filter(|found| found.code == code).count());
    let is_new = |found: &&Diagnostic| {
        tally(&after, found.code) > tally(before, found.code) && before.iter().all(|old| old.message != found.message)
    };
    Ok(after.iter().filter(is_new).cloned().collect())
}
