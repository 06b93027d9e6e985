//! `nodegraph route` prints one route.

use std::io::{self, Write};
use std::path::PathBuf;

use nodegraph::{Graph, Outcome, Route, Router, Stop};

use super::stdout::Stdout;
use super::traveller::TravellerArgs;
use super::{Abort, Exit, opened_map};

/// Find one route, or say why there is none
#[derive(clap::Args)]
pub struct Args {
    /// A map, compiled first if its graph is stale, or a graph file
    level: PathBuf,
    /// The start: x,y,z, a node's name or a node's id
    #[arg(long, value_name = "PLACE", allow_hyphen_values = true)]
    from: String,
    /// The goal
    #[arg(long, value_name = "PLACE", allow_hyphen_values = true)]
    to: String,
    #[command(flatten)]
    traveller: TravellerArgs,
    /// Go by way of the buttons and keys that the route needs
    #[arg(long)]
    buttons: bool,
    /// The most node expansions plus probes to spend
    #[arg(long, value_name = "N")]
    budget: Option<u64>,
    /// Print the answer as `query` would
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args) -> Result<Exit, Abort> {
    let world = args.traveller.gates.world(opened_map::open(&args.level)?.graph)?;
    let (graph, mut router, mut out) = (world.graph(), Router::new(), Stdout);
    let mut request = args.traveller.request(graph, &args.from, &args.to)?;
    request.budget = args.budget;
    let (outcome, stops) = match args.buttons {
        true => router.plan(&world, &request).map(|plan| (plan.outcome, plan.stops))?,
        false => (router.route(&world, &request)?, Vec::new()),
    };
    if args.json {
        writeln!(out, "{}", nodegraph::query::explained_route(&mut router, &world, &request, args.buttons)?)?;
    } else {
        let trip = format!("from {} to {} for {}", args.from, args.to, graph.hull_name(request.traveller.hull));
        match &outcome {
            Outcome::Arrived(route) => write_route(&mut out, graph, &format!("route {trip}"), route, &stops)?,
            Outcome::Partial(route) => write_route(&mut out, graph, &format!("partial route {trip}"), route, &stops)?,
            Outcome::OverBudget => writeln!(out, "the budget ran out before a route {trip} was found")?,
            _ => writeln!(out, "no route {trip}")?,
        }
        if stops.is_empty()
            && let Some(diagnosis) = router.diagnose(&world, &request)?
        {
            writeln!(out, "  {}", diagnosis.message)?;
        }
    }
    Ok(if matches!(outcome, Outcome::Arrived(_)) { Exit::Done } else { Exit::No })
}

fn write_route(out: &mut impl Write, graph: &Graph, title: &str, route: &Route, stops: &[Stop]) -> io::Result<()> {
    writeln!(out, "{title}: {} long, cost {}", graph.show_length(route.length), graph.show_length(route.cost))?;
    let mut stops = stops.iter().peekable();
    let width = route.legs.iter().map(|leg| leg.by.name().len()).fold(5, usize::max);
    for index in 0..=route.legs.len() {
        while let Some(stop) = stops.next_if(|stop| stop.after_legs == index) {
            writeln!(out, "  {}", stop.describe(graph))?;
        }
        let Some(leg) = route.legs.get(index) else { break };
        let node = leg.node.map(|node| graph.node_label(node) + " ").unwrap_or_default();
        write!(
            out,
            "  {:<width$} {:>8} to {node}{}",
            leg.by,
            graph.show_length(leg.length()),
            graph.show_point(leg.to)
        )?;
        write!(out, "{}", leg.entity.map(|entity| format!(", by {}", graph.entity_label(entity))).unwrap_or_default())?;
        write!(out, "{}", graph.describe_gates(&leg.gates))?;
        writeln!(out, "{}", leg.action.as_ref().map(|action| format!(", action {action:?}")).unwrap_or_default())?;
    }
    Ok(())
}
