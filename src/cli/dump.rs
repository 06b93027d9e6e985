use std::io::{self, Write};
use std::path::PathBuf;

use clap::ValueEnum;
use nodegraph::Router;
use nodegraph::export::{Dump, Format};

use super::trip::TripArgs;
use super::{Abort, Exit, level, report};

/// Show what was built
#[derive(clap::Args)]
pub struct Args {
    /// A map, compiled first if its graph is stale, or a graph file
    level: PathBuf,
    /// The format [default: by the extension of -o, else text]
    #[arg(long)]
    format: Option<Format>,
    /// Write to this file instead of standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Draw a route from here: x,y,z, a node's name or a node's id
    #[arg(long, value_name = "PLACE", allow_hyphen_values = true, requires = "to")]
    from: Option<String>,
    /// The goal of that route
    #[arg(long, value_name = "PLACE", allow_hyphen_values = true, requires = "from")]
    to: Option<String>,
    #[command(flatten)]
    trip: TripArgs,
}

pub fn run(args: &Args) -> Result<Exit, Abort> {
    let by_extension = || Format::from_str(args.output.as_ref()?.extension()?.to_str()?, true).ok();
    let format = args.format.or_else(by_extension).unwrap_or(Format::Text);
    if args.from.is_some() && format != Format::Svg {
        return Err(Abort::Because("only a picture can show a route: add --format svg".to_owned()));
    }
    let level = level::open(&args.level)?;
    let world = args.trip.world(level.graph)?;
    let (graph, mut router, mut exit) = (world.graph(), Router::new(), Exit::Done);

    let request =
        args.from.as_ref().zip(args.to.as_ref()).map(|(from, to)| args.trip.request(graph, from, to)).transpose()?;
    let outcome = request.as_ref().map(|request| router.route(&world, request)).transpose()?;
    if let Some(diagnosis) = request.map(|request| router.diagnose(&world, &request)).transpose()?.flatten() {
        report::say(&format!("no route: {}", diagnosis.message));
        exit = Exit::No;
    }
    let bytes = Dump::new(graph)
        .hull(args.trip.hull(graph)?)
        .route(outcome.as_ref().and_then(|found| found.route()))
        .render(format);
    match &args.output {
        Some(path) => nodegraph::write_atomically(path, &bytes, &level.inputs)
            .map_err(|error| Abort::Because(format!("cannot write {}: {error}", path.display())))?,
        None => io::stdout().write_all(&bytes)?,
    }
    Ok(exit)
}
