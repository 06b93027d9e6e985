//! `nodegraph explain` prints why a link or a move exists or not.

use std::io::Write;
use std::path::PathBuf;

use nodegraph::audit::{self, HullExplanation};
use nodegraph::{Graph, Place, World};

use super::stdout::Stdout;
use super::traveller::place;
use super::{Abort, Exit, opened_map};

/// Say why two nodes are linked or not, how one node settled, what an entity does, or how a probe between positions goes
#[derive(clap::Args)]
pub struct Args {
    /// A map, compiled first if its graph is stale, or a graph file
    level: PathBuf,
    /// A node's name, a node's id, or x,y,z; or, alone, an entity's name
    #[arg(value_name = "A", allow_hyphen_values = true)]
    first: String,
    /// Another
    #[arg(value_name = "B", allow_hyphen_values = true)]
    second: Option<String>,
    /// Only this hull
    #[arg(long, value_name = "NAME")]
    hull: Option<String>,
    /// Print one line of JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args) -> Result<Exit, Abort> {
    let world = World::new(opened_map::open(&args.level)?.graph);
    let (graph, mut out) = (world.graph(), Stdout);
    let second = args.second.as_ref().map(|text| place(graph, text)).transpose()?;
    let hull = args.hull.as_deref().map(|name| graph.hull_named(name)).transpose()?;
    let entity = graph.entity_named(&args.first).ok().filter(|_| second.is_none());
    let (first, explanation) = match (place(graph, &args.first), entity) {
        (Ok(first), _) => (Some(first.clone()), audit::explain(&world, &first, second.as_ref(), hull)?),
        (Err(_), Some(entity)) => (None, audit::explain_entity(graph, entity, hull)),
        (Err(unknown), None) => return Err(unknown),
    };
    if args.json {
        writeln!(out, "{}", serde_json::to_string(&explanation)?)?;
        return Ok(Exit::Done);
    }

    // Hulls with the same text are printed together.
    let is_probe = [first.as_ref(), second.as_ref()].iter().any(|place| matches!(place, Some(Place::Position(_))));
    let mut texts: Vec<(Vec<&str>, String)> = Vec::new();
    for each in &explanation.hulls {
        let text = describe(graph, each, is_probe);
        match texts.iter_mut().find(|(_, known)| *known == text) {
            Some((hulls, _)) => hulls.push(&each.hull),
            None => texts.push((vec![&each.hull], text)),
        }
    }
    writeln!(out, "{}", explanation.subject)?;
    texts.iter().try_for_each(|(hulls, text)| write!(out, "\n{}:\n{text}", hulls.join(", ")))?;
    Ok(Exit::Done)
}

fn describe(graph: &Graph, hull: &HullExplanation, is_probe: bool) -> String {
    let mut lines: Vec<String> = hull.remarks.iter().map(|remark| format!("  {remark}\n")).collect();
    for verdict in &hull.moves {
        let ends = if is_probe { String::new() } else { format!(" {} to {}:", verdict.from, verdict.to) };
        lines.push(format!("  {:<5}{ends} {}\n", verdict.by, verdict.message));
        lines.extend(verdict.trace.iter().map(|&at| format!("          {}\n", graph.show_point(at))));
    }
    lines.concat()
}
