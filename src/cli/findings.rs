//! What `compile` and `check` share: which findings to look for, and how to report a build.

use std::io::{self, Write};
use std::path::Path;

use nodegraph::{Code, Compiler, Graph, Report, Severity, Staleness, Status};

use super::stdout::Stdout;
use super::{Exit, report};

#[derive(Clone, clap::Args)]
pub struct FindingArgs {
    /// Fail on a warning
    #[arg(long)]
    strict: bool,
    #[command(flatten)]
    scope: ScopeArgs,
    /// Print one line of JSON for each map
    #[arg(long)]
    pub json: bool,
}

#[derive(Clone, Default, clap::Args)]
pub struct ScopeArgs {
    /// Add advice on bottlenecks, tight links, useless switches and needless nodes
    #[arg(long)]
    notes: bool,
    /// Judge every one of a game's preset hulls, not only the first
    #[arg(long)]
    all_hulls: bool,
}

impl ScopeArgs {
    pub fn is_usual(&self) -> bool {
        !self.notes && !self.all_hulls
    }

    pub fn apply<'a>(&self, compiler: Compiler<'a>) -> Compiler<'a> {
        compiler.notes(self.notes).all_hulls(self.all_hulls)
    }
}

impl FindingArgs {
    pub fn apply<'a>(&self, compiler: Compiler<'a>) -> Compiler<'a> {
        self.scope.apply(compiler).strict(self.strict)
    }
}

pub fn print(map: &Path, built: &Report, json: bool) -> io::Result<Exit> {
    if json {
        writeln!(Stdout, "{}", built.to_json())?;
    } else {
        report::diagnostics(&built.diagnostics);
        writeln!(Stdout, "{}", summary(map, built))?;
    }
    Ok(match built.status {
        Status::Failed if built.graph.is_none() || is_unwritable(built) => Exit::BadInput,
        Status::Failed | Status::Stale => Exit::No,
        _ => Exit::Done,
    })
}

pub fn is_unwritable(built: &Report) -> bool {
    built.diagnostics.iter().any(|found| found.code == Code::CannotWrite)
}

pub fn summary(map: &Path, built: &Report) -> String {
    let tally = |severity| built.diagnostics.iter().filter(|found| found.severity == severity).count();
    let sizes =
        |graph: &Graph| [(graph.nodes().len(), "node"), (graph.link_count(), "link"), (graph.hulls().len(), "hull")];
    let sizes = built.graph.iter().flat_map(sizes);
    let findings =
        [(tally(Severity::Error), "error"), (tally(Severity::Warning), "warning"), (tally(Severity::Note), "note")];
    let counts = sizes.chain(findings.into_iter().filter(|&(number, _)| number > 0));
    let counts = counts.map(|(number, noun)| nodegraph::wording::count(number, noun)).collect::<Vec<_>>().join(", ");
    let (map, graph) = (map.display(), built.graph_path.display());
    match (built.status, &built.staleness) {
        (Status::Built, None | Some(Staleness::Missing | Staleness::Forced)) => format!("built {graph}: {counts}"),
        (Status::Built, Some(why)) => format!("built {graph} ({why}): {counts}"),
        (Status::Fresh, _) => format!("fresh {graph}: {counts}"),
        (Status::Stale, Some(why)) => format!("stale {graph}: {why}"),
        (Status::Failed, _) => format!("failed {map}: {counts}"),
        _ => format!("checked {map}: {counts}"),
    }
}
