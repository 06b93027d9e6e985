use std::io::{self, Write};
use std::path::{Path, PathBuf};

use nodegraph::audit::{Suggester, Suggestion, add_nodes};
use nodegraph::wording::count;
use nodegraph::{Graph, Units, Up};

use super::coverage::{SurveyArgs, explain_guess};
use super::{Abort, Exit, level, report};

/// Propose nodes that close holes, join islands and cut detours
#[derive(clap::Args)]
pub struct Args {
    /// A map, which need have no nodes, or a graph file
    map: PathBuf,
    #[command(flatten)]
    survey: SurveyArgs,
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
        return Err(Abort::Because("--write needs the map, not its graph file".to_owned()));
    }
    // A side file holds what earlier runs added.
    let source = target.as_ref().filter(|file| file.exists()).unwrap_or(&args.map);
    let level = level::open_bare(source, &Default::default())?;
    if !level.inputs.iter().any(|input| input.canonicalize().ok() == args.map.canonicalize().ok()) {
        return Err(Abort::Because(format!("{} does not import {}", source.display(), args.map.display())));
    }
    let graph = &level.graph;
    let suggester = Suggester::new(graph).hulls(args.survey.hulls(graph)?).seeds(args.survey.seeds.points(graph)?);
    let found = suggester.walkers_fly(args.fly).run()?;
    explain_guess(graph, &found.guessed_from);

    let written = target.as_ref().filter(|_| args.write && !found.nodes.is_empty());
    if let Some(file) = written {
        write(file, &args.map, graph, &found.nodes)
            .map_err(|error| Abort::Because(format!("cannot write {}: {error}", file.display())))?;
    }
    let mut out = io::stdout().lock();
    match written {
        _ if args.json => writeln!(out, "{}", found.to_json())?,
        Some(file) => writeln!(out, "added {} to {}", count(found.nodes.len(), "node"), file.display())?,
        None if found.nodes.is_empty() => report::say("no node would help"),
        None => found.nodes.iter().try_for_each(|node| writeln!(out, "{node}, // {}", node.role))?,
    }
    Ok(Exit::Done)
}

/// The RON file that holds, or is to hold, the map's new nodes.
fn node_file(map: &Path) -> Option<PathBuf> {
    let is_ron = map.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("ron"));
    nodegraph::is_map(map).then(|| if is_ron { map.to_owned() } else { map.with_extension("nodes.ron") })
}

/// The file is read now, not before the search, so that an edit saved meanwhile is kept.
fn write(file: &Path, map: &Path, graph: &Graph, nodes: &[Suggestion]) -> io::Result<()> {
    let before = match std::fs::read(file) {
        Err(error) if error.kind() == io::ErrorKind::NotFound && file != map => side_file(map, graph).into_bytes(),
        read => read?,
    };
    nodegraph::write_atomically(file, &add_nodes(&before, nodes).map_err(io::Error::other)?, &[])
}

fn side_file(map: &Path, graph: &Graph) -> String {
    let name = map.file_name().unwrap_or_default().to_string_lossy();
    let units =
        if graph.units() == Units::Inches { String::new() } else { format!("    units: {:?},\n", graph.units()) };
    let up = if graph.up() == Up::Z { "" } else { "    up: Y,\n" };
    format!(
        "// Nodes to go with the level's own. Compile this file in its place.\n\
         Map(\n{units}{up}    geometry: [Import(path: {name:?})],\n)\n"
    )
}
