//! `nodegraph coverage`, and the arguments about the floor that it shares with `suggest`, `dump` and `view`.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use nodegraph::audit::{Coverage, Detour, usual_hulls};
use nodegraph::export::Format;
use nodegraph::navmesh::Piece;
use nodegraph::serve::Measure;
use nodegraph::wording::{count, list};
use nodegraph::{Graph, HullId, Move, Place, Units};

use super::findings::ScopeArgs;
use super::opened_map::OpenedMap;
use super::stdout::Stdout;
use super::traveller::place;
use super::{Abort, Exit, opened_map, report};

/// The most holes, and the most detours, that the text lists.
const LISTED: usize = 10;

/// Find the floor that the nodes miss
#[derive(clap::Args)]
pub struct Args {
    /// A map, which need have no nodes, or a graph file
    level: PathBuf,
    #[command(flatten)]
    scope: FloorScope,
    /// Print one line of JSON for each hull, with every hole and detour
    #[arg(long)]
    json: bool,
}

#[derive(clap::Args)]
pub struct FloorScope {
    /// The hulls [default: all, or the first of a game's stock hulls]
    #[arg(long, value_name = "NAME,...", value_delimiter = ',')]
    hull: Vec<String>,
    /// Every hull, even of a game's stock
    #[arg(long, conflicts_with = "hull")]
    all_hulls: bool,
    #[command(flatten)]
    pub seeds: SeedArgs,
}

#[derive(Clone, clap::Args)]
pub struct SeedArgs {
    /// Also count the floor that can be reached from this point, x,y,z. May be repeated
    #[arg(long, value_name = "POINT", allow_hyphen_values = true)]
    seed: Vec<String>,
}

impl FloorScope {
    pub fn hulls(&self, graph: &Graph) -> Result<Vec<HullId>, Abort> {
        Ok(match &self.hull[..] {
            [] if self.all_hulls => graph.hull_ids().collect(),
            [] => usual_hulls(graph),
            names => names.iter().map(|name| graph.hull_named(name)).collect::<Result<_, _>>()?,
        })
    }
}

impl SeedArgs {
    pub fn points(&self, graph: &Graph) -> Result<Vec<[f32; 3]>, Abort> {
        points(graph, &self.seed)
    }
}

/// The positions that the arguments give or name.
pub fn points(graph: &Graph, texts: &[String]) -> Result<Vec<[f32; 3]>, Abort> {
    let places: Vec<Place> = texts.iter().map(|text| place(graph, text)).collect::<Result<_, _>>()?;
    Ok(places.iter().map(|place| place.position(graph)).collect::<Result<_, _>>()?)
}

/// What `dump` and `view` show of the floor.
#[derive(clap::Args)]
pub struct FloorArgs {
    /// Show the walkable surface, with its holes and detours. The map then need have no nodes
    #[arg(long)]
    coverage: bool,
    #[command(flatten)]
    seeds: SeedArgs,
}

impl FloorArgs {
    pub fn is_wanted(&self, format: Format) -> bool {
        self.coverage || !self.seeds.seed.is_empty() || format == Format::Obj
    }

    pub fn open(&self, path: &Path, scope: &ScopeArgs, format: Format) -> Result<OpenedMap, Abort> {
        if self.is_wanted(format) {
            opened_map::open_without_nodes(path, scope)
        } else {
            opened_map::open_with(path, scope)
        }
    }

    /// Measures the coverage for the live viewer, whose page can ask for it at any time.
    pub fn measurer(&self) -> Measure {
        let seeds = self.seeds.clone();
        Box::new(move |graph| {
            measure(graph, usual_hulls(graph), &seeds).map_err(|abort| match abort {
                Abort::Because(why) => why,
                Abort::Reported => "the floor cannot be measured".to_owned(),
            })
        })
    }

    /// Measures the coverage that a dump in this format shows. It is empty if none is wanted.
    pub fn measure(&self, graph: &Arc<Graph>, hull: Option<HullId>, format: Format) -> Result<Vec<Coverage>, Abort> {
        let hulls = match (format, hull) {
            _ if !self.is_wanted(format) => return Ok(Vec::new()),
            (Format::Html, None) => usual_hulls(graph),
            (Format::Obj, None) => vec![graph.hull_ids().find(|&hull| walks(graph, hull)).unwrap_or_default()],
            (Format::Html | Format::Svg | Format::Gltf | Format::Glb | Format::Obj, _) => {
                vec![hull.unwrap_or_default()]
            }
            _ => bail!("only svg, html, gltf, glb and obj can show the floor"),
        };
        measure(graph, hulls, &self.seeds)
    }
}

pub fn run(args: &Args) -> Result<Exit, Abort> {
    let graph = opened_map::open_without_nodes(&args.level, &Default::default())?.graph;
    for coverage in measure(&graph, args.scope.hulls(&graph)?, &args.scope.seeds)? {
        let text = if args.json { coverage.to_json() } else { describe(&graph, &coverage) };
        writeln!(Stdout, "{text}")?;
    }
    Ok(Exit::Done)
}

fn walks(graph: &Graph, hull: HullId) -> bool {
    graph.hulls()[hull.index()].moves.contains(Move::Walk)
}

/// Measures those of the hulls that can walk.
fn measure(graph: &Arc<Graph>, mut hulls: Vec<HullId>, seeds: &SeedArgs) -> Result<Vec<Coverage>, Abort> {
    let names = list(hulls.iter().map(|&hull| graph.hull_name(hull)), 4);
    hulls.retain(|&hull| walks(graph, hull));
    if hulls.is_empty() {
        bail!("only a hull that walks has a floor, and {names} cannot");
    }
    let all = Coverage::of_hulls(graph, &hulls, &seeds.points(graph)?)?;
    explain_guess(graph, all[0].surface.guessed_from());
    Ok(all)
}

pub fn explain_guess(graph: &Graph, pieces: &[Piece]) {
    let show = |piece: &Piece| format!("{} at {}", show_area(graph, piece.area), graph.show_point(piece.at));
    let (taken, others): (Vec<&Piece>, Vec<&Piece>) = pieces.iter().partition(|piece| piece.taken);
    let guess = "with no node, player start or --seed to start from, the level is taken to be";
    for (label, pieces) in [(guess, taken), ("left out:", others)] {
        if !pieces.is_empty() {
            report::say(&format!("{label} {}", list(pieces.into_iter().map(show), 4)));
        }
    }
}

fn show_area(graph: &Graph, area: f32) -> String {
    match graph.units() {
        Units::Inches => format!("{area:.0} sq in"),
        _ => format!("{area:.2} sq m"),
    }
}

fn describe(graph: &Graph, coverage: &Coverage) -> String {
    let Coverage { hull, holes, detours, .. } = coverage;
    if coverage.area == 0.0 {
        return format!("{hull}: there is no floor that it can stand on");
    }
    let missing = detours.iter().filter(|detour| detour.route.is_none()).count();
    let of_which = if missing > 0 { format!(", of which {missing} with no route at all") } else { String::new() };
    let (percent, area) = (coverage.percent(), show_area(graph, coverage.area));
    let counts = format!("{}, {}", count(holes.len(), "hole"), count(detours.len(), "detour"));
    let mut lines = vec![format!("{hull}: {percent}% of {area} covered, {counts}{of_which}")];
    lines.extend(holes.iter().take(LISTED).map(|hole| {
        let [at, min, max] = [hole.at, hole.min, hole.max].map(|point| graph.show_point(point));
        format!("  hole of {} at {at}, from {min} to {max}", show_area(graph, hole.area))
    }));
    lines.extend((holes.len() > LISTED).then(|| format!("  and {}", count(holes.len() - LISTED, "smaller hole"))));
    lines.extend(detours.iter().take(LISTED).map(|detour| describe_detour(graph, detour)));
    lines.extend((detours.len() > LISTED).then(|| format!("  and {}", count(detours.len() - LISTED, "lesser detour"))));
    lines.join("\n")
}

fn describe_detour(graph: &Graph, detour: &Detour) -> String {
    let route =
        detour.route.map_or("no route".to_owned(), |length| format!("a route of {}", graph.show_length(length)));
    let [from, to] = [detour.from, detour.to].map(|node| graph.node_label(node));
    let (shortest, at) = (graph.show_length(detour.shortest), graph.show_point(detour.at));
    format!("  {route} from {from} to {to}, where the floor allows {shortest} by way of {at}")
}
