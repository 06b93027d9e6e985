//! `nodegraph info` summarises a graph file.

use std::io::Write;
use std::path::{Path, PathBuf};

use nodegraph::wording::count;
use nodegraph::{Info, LoadError};

use super::stdout::Stdout;
use super::{Abort, Exit, options};

/// Say what is in a graph file, and whether it is fresh. Nothing is compiled
#[derive(clap::Args)]
pub struct Args {
    /// A graph file, or the map whose graph file is meant
    level: PathBuf,
    /// Print one line of JSON
    #[arg(long)]
    json: bool,
}

/// The map of that name whose graph would be written to this path.
fn map_of(graph: &Path, name: &str) -> Option<PathBuf> {
    nodegraph::map_folders(graph).into_iter().map(|folder| folder.join(name)).find(|map| map.is_file())
}

pub fn run(args: &Args) -> Result<Exit, Abort> {
    let given_map = nodegraph::is_map(&args.level).then(|| args.level.clone());
    let path = given_map.as_ref().map_or_else(|| args.level.clone(), nodegraph::graph_path);
    let info = Info::load(&path).map_err(|error| {
        let can_rebuild = given_map.is_some() || matches!(error, LoadError::Damaged(_));
        let advice = if can_rebuild { "; `nodegraph compile` builds it" } else { "" };
        Abort::Because(format!("{}: {error}{advice}", path.display()))
    })?;
    let map = given_map.or_else(|| map_of(&path, info.map.as_ref()?));
    let staleness = map.map(|map| options::compiler(&map).output(&path).staleness().map(|why| why.to_string()));

    let mut out = Stdout;
    if args.json {
        let mut answer = serde_json::to_value(&info)?;
        answer["fresh"] = staleness.as_ref().map(Option::is_none).into();
        answer["because"] = staleness.flatten().into();
        writeln!(out, "{answer}")?;
        return Ok(Exit::Done);
    }
    let state = match staleness {
        None => "its map was not found".to_owned(),
        Some(why) => why.map_or("fresh".to_owned(), |why| format!("stale, as {why}")),
    };
    writeln!(out, "{}: {state}", path.display())?;
    writeln!(out, "{}, {}, {}", count(info.nodes, "node"), count(info.gates, "gate"), count(info.tiles, "tile"))?;
    let width = info.hulls.iter().map(|hull| hull.name.chars().count()).max().unwrap_or(0);
    for hull in &info.hulls {
        let links = String::from_iter(hull.links.iter().map(|(by, number)| format!(", {number} {by}")));
        writeln!(out, "  {:width$}  {}{links}", hull.name, count(hull.nodes, "node"))?;
    }
    writeln!(out, "{}", count(info.bytes, "byte"))?;
    info.sections.iter().try_for_each(|(tag, bytes)| writeln!(out, "  {tag}  {bytes:>10}"))?;
    Ok(Exit::Done)
}
