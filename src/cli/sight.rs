//! `nodegraph sight` tests a line of sight.

use std::io::Write;
use std::path::PathBuf;

use super::stdout::Stdout;
use super::traveller::{GateArgs, place};
use super::{Abort, Exit, opened_map};

/// Cast a line of sight, and name what is in the way
#[derive(clap::Args)]
pub struct Args {
    /// A map, compiled first if its graph is stale, or a graph file
    level: PathBuf,
    /// The eye: x,y,z, a node's name or a node's id
    #[arg(long, value_name = "PLACE", allow_hyphen_values = true)]
    from: String,
    /// What it looks at
    #[arg(long, value_name = "PLACE", allow_hyphen_values = true)]
    to: String,
    #[command(flatten)]
    gates: GateArgs,
}

pub fn run(args: &Args) -> Result<Exit, Abort> {
    let world = args.gates.world(opened_map::open(&args.level)?.graph)?;
    let (graph, mut out) = (world.graph(), Stdout);
    let hits = world.sight(place(graph, &args.from)?.position(graph)?, place(graph, &args.to)?.position(graph)?, &[]);
    writeln!(out, "{}", if hits.is_empty() { "clear" } else { "blocked" })?;
    for hit in &hits {
        writeln!(out, "  {} at {}", graph.obstacle_label(Some(hit.obstacle)), graph.show_point(hit.at))?;
    }
    Ok(if hits.is_empty() { Exit::Done } else { Exit::No })
}
