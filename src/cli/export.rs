//! `nodegraph export` writes an `.ain` file.

use std::io::Write;
use std::path::{Path, PathBuf};

use nodegraph::export::ain::{Export, ExportError, MAX_NODES, Roster};
use nodegraph::wording::count;
use nodegraph::{Code, Graph, Replace};

use super::opened_map::OpenedMap;
use super::stdout::Stdout;
use super::{Abort, Exit, opened_map, options, report};

/// Write the graph as an .ain file for a Source game
#[derive(clap::Args)]
pub struct Args {
    /// A map, or a graph file
    level: PathBuf,
    /// Where to write it [default: where the game looks, under maps/graphs]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// The compiled level that the game will load, which gives the map's version and the order of its nodes
    #[arg(long, value_name = "FILE")]
    bsp: Option<PathBuf>,
    /// The map version to write, in place of the level's
    #[arg(long, value_name = "N")]
    map_version: Option<i32>,
    /// The version of the file: 37, or 41 for Alien Swarm, or 42 for Reactive Drop [default: that of the game's own]
    #[arg(long, value_name = "N")]
    ain_version: Option<i32>,
    /// The most nodes that the game loads
    #[arg(long, value_name = "N", default_value_t = MAX_NODES)]
    max_nodes: usize,
}

pub fn run(args: &Args) -> Result<Exit, Abort> {
    options::plan_output(args.output.as_deref(), Replace::Ain)?;
    let Some(mut opened) = opened_map::open_for_export(&args.level)? else { return Ok(Exit::No) };
    let source = match &args.bsp {
        Some(bsp) => Some(bsp.clone()),
        None => source_level(args, &opened)?,
    };
    let output = args.output.clone().unwrap_or_else(|| Roster::path_for(source.as_ref().unwrap_or(&args.level)));
    // The game checks the file against the .bsp, which may be older than the .vmf.
    let source = args.bsp.clone().or_else(|| Roster::served_by(&output, "bsp")).or(source);
    opened.inputs.extend(source.clone());
    let mut roster = match &source {
        Some(path) => Roster::load(path).map_err(|error| Abort::Because(error.message))?,
        None => Roster::default(),
    };
    roster.map_version = args.map_version.or(roster.map_version);
    let version = args.ain_version.map_or_else(|| Roster::version_for(source.as_deref(), &output), Ok);
    let unknown =
        |error| Abort::Because(format!("{error}; if it loads version 37, 41 or 42, say which with --ain-version"));
    roster.ain_version = Some(version.map_err(unknown)?);

    let Export { ain, losses, .. } = export(args, &opened.graph, &roster)?;
    if let Some(copy) = opened.output(&output, Replace::Ain).write(&ain.to_bytes())? {
        report::say(&format!("note: the file that was at {} is kept as {}", output.display(), copy.display()));
    }
    for unread in opened.findings.iter().filter(|found| found.code == Code::MissingCollision) {
        report::say(&format!("note: the file's links may pass through props or instances: {}", unread.message));
    }
    losses.iter().for_each(|loss| report::say(&format!("note: {loss}")));
    let (nodes, links) = (count(ain.nodes.len(), "node"), count(ain.links.len(), "link"));
    let of_game = if ain.version == 37 { String::new() } else { format!(" in format {}", ain.version) };
    let of_level = source.map(|path| format!(" of {}", path.display())).unwrap_or_default();
    let (output, version) = (output.display(), ain.map_version);
    writeln!(Stdout, "wrote {output}: {nodes} and {links}{of_game}, for version {version}{of_level}")?;
    Ok(Exit::Done)
}

/// If the map names no hulls and the file is for another game, compiles the map again with that game's hulls.
fn export(args: &Args, graph: &Graph, roster: &Roster) -> Result<Export, Abort> {
    match Export::new(graph, roster, args.max_nodes) {
        Err(ExportError::OtherHulls { preset, .. }) if nodegraph::is_map(&args.level) && !options::has_presets() => {
            let built = options::compiler(&args.level).presets([preset]).check();
            let graph = built.graph.ok_or_else(|| report::abort(&built.diagnostics))?;
            Export::new(&graph, roster, args.max_nodes)
        }
        other => other,
    }
    .map_err(with_advice)
}

/// The `.bsp` or `.vmf` that the map is or imports.
fn source_level(args: &Args, opened: &OpenedMap) -> Result<Option<PathBuf>, Abort> {
    let Some(name) = Roster::level_of(&opened.graph) else { return Ok(None) };
    if !nodegraph::is_map(&args.level) {
        bail!("a graph file lacks the node ids of {name}; export the map, or give --bsp");
    }
    let Some(file_name) = Path::new(name).file_name() else { return Ok(None) };
    // The inputs have the letter case that the file really has.
    let has_name = |input: &Path| input.file_name().is_some_and(|real| real.eq_ignore_ascii_case(file_name));
    Ok(opened.inputs.iter().find(|input| input.is_file() && has_name(input)).cloned())
}

fn with_advice(error: ExportError) -> Abort {
    let advice = match error {
        ExportError::TooManyNodes { .. } => "; remove some, or give --max-nodes if the game allows more",
        ExportError::NoEngineHull => "; rename one, or give --preset source",
        ExportError::NoMapVersion => "; give --bsp or --map-version",
        ExportError::Displaced { .. } => "; import the level without `at`, `yaw`, `scale` or `up`",
        ExportError::OtherHulls { preset, .. } => &format!("; export the map with --preset {preset}"),
        _ => "",
    };
    Abort::Because(format!("{error}{advice}"))
}
