//! `nodegraph diff` prints the differences between two graphs.

use std::fmt::Display;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use nodegraph::Graph;
use nodegraph::audit::{Compared, Diff, LinkChange, ReachChange};
use nodegraph::export::ain::Ain;
use nodegraph::wording::list;

use super::stdout::Stdout;
use super::{Abort, Exit, opened_map};

/// How many entries of each kind are printed without `--all`.
const SHOWN: usize = 20;

/// How many nodes of a group are named.
const NAMED: usize = 4;

/// Say what an edit did to navigation: first of all, who can no longer get where
#[derive(clap::Args)]
pub struct Args {
    /// A map, a graph file or an .ain, before the edit
    old: PathBuf,
    /// The same, after it
    new: PathBuf,
    /// Exit with status 1 if any route was lost
    #[arg(long)]
    strict: bool,
    /// Print every entry, not the first 20 of each kind
    #[arg(long)]
    all: bool,
    /// Print one line of JSON
    #[arg(long)]
    json: bool,
}

enum Version {
    Graph(Arc<Graph>),
    Ain(Ain),
}

impl Version {
    fn compared(&self) -> Compared<'_> {
        match self {
            Version::Graph(graph) => Compared::Graph(graph),
            Version::Ain(ain) => Compared::Ain(ain),
        }
    }
}

/// Reads an `.ain`, or the backup that `export` made of one, with its own links. Any other file is opened as usual.
fn open(path: &Path) -> Result<Version, Abort> {
    let name = path.to_string_lossy().to_ascii_lowercase();
    if !name.ends_with(".ain") && !name.ends_with(".ain.orig") {
        return Ok(Version::Graph(opened_map::open(path)?.graph));
    }
    let refusal = |why: &dyn Display| Abort::Because(format!("cannot read {}: {why}", path.display()));
    let bytes = std::fs::read(path).map_err(|error| refusal(&error))?;
    Ain::from_bytes(&bytes).map(Version::Ain).map_err(|why| refusal(&why))
}

pub fn run(args: &Args) -> Result<Exit, Abort> {
    let (old, new) = (open(&args.old)?, open(&args.new)?);
    let diff = if args.all {
        Diff::in_full(old.compared(), new.compared(), if args.json { usize::MAX } else { NAMED })
    } else {
        Diff::between(old.compared(), new.compared())
    };
    if args.json {
        writeln!(Stdout, "{}", serde_json::to_string(&diff)?)?;
    } else if diff.is_empty() {
        writeln!(Stdout, "navigation is unchanged")?;
    } else {
        write_text(&mut Stdout, &diff, if args.all { usize::MAX } else { SHOWN })?;
    }
    Ok(if args.strict && diff.loses_routes() { Exit::No } else { Exit::Done })
}

fn write_text(out: &mut impl Write, diff: &Diff, shown: usize) -> io::Result<()> {
    let routes = |changes: &[ReachChange], verb: &str| changes.iter().map(|change| reach_line(change, verb)).collect();
    let links = |changes: &[LinkChange], when: &str| changes.iter().map(|change| link_line(change, when)).collect();
    let sections: [(&str, Vec<String>, usize); 10] = [
        ("routes lost", routes(&diff.routes_lost, "can no longer"), diff.routes_lost_unlisted),
        ("hulls removed, with all their routes", diff.hulls_removed.clone(), 0),
        ("routes gained", routes(&diff.routes_gained, "can now"), diff.routes_gained_unlisted),
        ("changes", diff.changes.clone(), 0),
        ("nodes removed", diff.nodes_removed.clone(), 0),
        ("nodes added", diff.nodes_added.clone(), 0),
        ("nodes changed", diff.nodes_changed.clone(), 0),
        ("links lost", links(&diff.links_lost, "now, "), 0),
        ("links gained", links(&diff.links_gained, "before, "), 0),
        ("links changed", links(&diff.links_changed, ""), 0),
    ];
    if !diff.loses_routes() {
        writeln!(out, "no routes lost")?;
    }
    for (title, lines, unlisted) in sections.iter().filter(|(_, lines, _)| !lines.is_empty()) {
        let (total, shown) = (lines.len() + unlisted, shown.min(lines.len()));
        writeln!(out, "{title} ({total}):")?;
        lines[..shown].iter().try_for_each(|line| writeln!(out, "  {line}"))?;
        if total > shown {
            writeln!(out, "  and {} more, which --all lists", total - shown)?;
        }
    }
    Ok(())
}

fn reach_line(change: &ReachChange, verb: &str) -> String {
    let (hulls, from, to) = (list(&change.hulls, 6), list(&change.from, NAMED), list(&change.to, NAMED));
    let back = if change.two_way { ", or back" } else { "" };
    let gates = change.condition.as_ref().map(|when| format!(", {when}")).unwrap_or_default();
    format!("{hulls} {verb} get from [{from}] to [{to}]{back}{gates}")
}

fn link_line(change: &LinkChange, when: &str) -> String {
    let arrow = if change.two_way { "<->" } else { "->" };
    let (hulls, entity) = (list(&change.hulls, 4), change.entity.as_ref().map(|entity| format!(", by the {entity}")));
    let LinkChange { by, from, to, why, .. } = change;
    format!("{by} {from} {arrow} {to} for {hulls}{}: {when}{why}", entity.unwrap_or_default())
}
