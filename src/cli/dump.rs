//! `nodegraph dump` writes a graph as text, JSON or a picture.

use std::io::Write;
use std::path::PathBuf;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use nodegraph::export::{Dump, Format};
use nodegraph::{Diagnostic, Replace, Router};

use super::coverage::FloorArgs;
use super::findings::ScopeArgs;
use super::stdout::Stdout;
use super::traveller::TravellerArgs;
use super::{Abort, Exit, options, report};

/// Each format, its name, its other extensions, and its line of help.
const FORMATS: [(Format, &str, &[&str], &str); 9] = [
    (Format::Text, "text", &["txt"], "Every node with its links, to read"),
    (Format::Json, "json", &[], "Everything, for a program"),
    (Format::Dot, "dot", &["gv"], "For Graphviz"),
    (Format::Svg, "svg", &[], "The graph over the level, seen from above"),
    (Format::Html, "html", &["htm"], "The level and the graph in 3D, in one page that works offline"),
    (Format::Gltf, "gltf", &[], "For Blender: glTF as text"),
    (Format::Glb, "glb", &[], "The same, as binary"),
    (Format::Obj, "obj", &[], "The navmesh alone"),
    (Format::Pointfile, "pointfile", &["pts", "lin"], "A route or the findings, for Hammer and TrenchBroom"),
];

fn format_named(name: &str) -> Result<Format, String> {
    let name = name.to_lowercase();
    let found = FORMATS.iter().find(|(_, own, others, _)| *own == name || others.contains(&name.as_str()));
    found.map(|&(format, ..)| format).ok_or_else(|| format!("no format has the extension .{name}: give --format"))
}

fn format_parser() -> impl TypedValueParser<Value = Format> {
    let values = FORMATS.map(|(_, name, others, help)| PossibleValue::new(name).aliases(others).help(help));
    PossibleValuesParser::new(values).try_map(|name| format_named(&name))
}

/// Show what was built
#[derive(clap::Args)]
pub struct Args {
    /// A map, compiled first if its graph is stale, or a graph file
    level: PathBuf,
    /// The format [default: by the extension of -o, else text]
    #[arg(long, value_parser = format_parser())]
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
    /// Show only this finding: its number in the text dump, or a code such as `island`
    #[arg(long, value_name = "N|CODE", conflicts_with = "from")]
    finding: Option<String>,
    #[command(flatten)]
    traveller: TravellerArgs,
    #[command(flatten)]
    floor: FloorArgs,
    #[command(flatten)]
    scope: ScopeArgs,
}

pub fn run(args: &Args) -> Result<Exit, Abort> {
    let format = match (args.format, args.output.as_ref().and_then(|path| path.extension())) {
        (None, Some(extension)) => format_named(&extension.to_string_lossy()).map_err(Abort::Because)?,
        (format, _) => format.unwrap_or(Format::Text),
    };
    if args.from.is_some() && matches!(format, Format::Text | Format::Json | Format::Dot | Format::Obj) {
        bail!("only a picture can show a route: use the format svg, html, gltf, glb or pointfile");
    }
    options::plan_output(args.output.as_deref(), Replace::Generated)?;
    let opened = args.floor.open(&args.level, &args.scope, format)?;
    let world = args.traveller.gates.world(opened.graph.clone())?;
    let (graph, mut router, mut exit) = (world.graph(), Router::new(), Exit::Done);

    let ends = args.from.as_ref().zip(args.to.as_ref());
    let mut outcome = None;
    if let Some((from, to)) = ends {
        let request = args.traveller.request(graph, from, to)?;
        outcome = Some(router.route(&world, &request)?);
        if let Some(diagnosis) = router.diagnose(&world, &request)? {
            report::say(&format!("no route: {}", diagnosis.message));
            exit = Exit::No;
        }
    }
    let route = outcome.as_ref().and_then(|found| found.route());
    let findings = chosen(&opened.findings, args.finding.as_deref())?;
    if format == Format::Pointfile && route.is_none() {
        if exit == Exit::No {
            return Ok(exit);
        }
        if findings.iter().all(|finding| finding.at.is_none()) {
            if let Some(finding) = &args.finding {
                bail!("the finding {finding} has no place for a pointfile to mark");
            }
            // An editor's task must not fail on a clean map, nor leave the marks of an earlier run.
            report::say("note: the pointfile is empty, since no finding has a place");
        }
    }
    let hull = args.traveller.hull(graph)?;
    let coverage = args.floor.measure(&opened.graph, hull, format)?;
    let polygons = match coverage.first() {
        Some(first) if !matches!(format, Format::Html | Format::Svg) => first.surface.polygons()?,
        _ => Vec::new(),
    };
    let dump = Dump::new(graph).hull(hull).route(route).findings(&findings);
    let bytes = dump.coverage(&coverage).navmesh(&polygons).render(format);
    match &args.output {
        Some(path) => _ = opened.output(path, Replace::Generated).write(&bytes)?,
        None => Stdout.write_all(&bytes)?,
    }
    Ok(exit)
}

fn chosen(all: &[Diagnostic], which: Option<&str>) -> Result<Vec<Diagnostic>, Abort> {
    let Some(which) = which else { return Ok(all.to_vec()) };
    let is_chosen =
        |finding: &Diagnostic, number: usize| finding.code.to_string() == which || number.to_string() == which;
    let matching = all.iter().zip(1..).filter(|&(finding, number)| is_chosen(finding, number));
    let found: Vec<Diagnostic> = matching.map(|(finding, _)| finding.clone()).collect();
    if found.is_empty() {
        bail!("no finding matches {which:?}; the level has {}", nodegraph::wording::count(all.len(), "finding"));
    }
    Ok(found)
}
