//! `nodegraph view` writes or serves the 3D viewer.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use nodegraph::export::{Dump, Format};
use nodegraph::serve::Viewer;
use nodegraph::{Code, Diagnostic, Graph, Replace};

use super::coverage::FloorArgs;
use super::findings::ScopeArgs;
use super::stdout::Stdout;
use super::{Abort, Exit, findings, options, report};

/// Open the level and its graph in 3D, in a browser
#[derive(clap::Args)]
pub struct Args {
    /// A map, compiled first if its graph is stale, or a graph file
    level: PathBuf,
    /// Serve the page on this machine, with routing and sight, and refresh it whenever an input is saved
    #[arg(long)]
    watch: bool,
    /// The port to serve on [default: any free one]
    #[arg(long, requires = "watch")]
    port: Option<u16>,
    /// Where to write the page [default: NAME.html beside the graph file]
    #[arg(short, long, value_name = "FILE", conflicts_with = "watch")]
    output: Option<PathBuf>,
    /// Print the page's address without opening a browser
    #[arg(long)]
    no_open: bool,
    #[command(flatten)]
    floor: FloorArgs,
    #[command(flatten)]
    scope: ScopeArgs,
}

pub fn run(args: &Args) -> Result<Exit, Abort> {
    if args.watch {
        return watch(args);
    }
    options::plan_output(args.output.as_deref(), Replace::Generated)?;
    let opened = args.floor.open(&args.level, &args.scope, Format::Html)?;
    let coverage = args.floor.measure(&opened.graph, None, Format::Html)?;
    let page = args.output.clone().unwrap_or_else(|| opened.graph_path.with_extension("html"));
    let html = Dump::new(&opened.graph).findings(&opened.findings).coverage(&coverage).render(Format::Html);
    opened.output(&page, Replace::Generated).write(&html)?;
    announce(&page, args)?;
    Ok(Exit::Done)
}

fn watch(args: &Args) -> Result<Exit, Abort> {
    let port = args.port.unwrap_or(0);
    if !nodegraph::is_map(&args.level) || !args.level.is_file() {
        bail!("--watch needs a map to recompile, and {} is not one", args.level.display());
    }
    let viewer =
        Viewer::start(port).map_err(|error| Abort::Because(format!("cannot listen on port {port}: {error}")))?;
    announce(Path::new(&viewer.url()), args)?;
    let memory = nodegraph::BuildMemory::new();
    loop {
        let mut built = report::with_progress(&args.level.to_string_lossy(), |progress| {
            let compiler = args.scope.apply(options::compiler(&args.level)).memory(&memory).progress(progress);
            // A graph that might have no nodes must not be written to the graph file.
            if args.floor.is_wanted(Format::Html) {
                compiler.allow([Code::MissingCollision]).needs_nodes(false).check()
            } else {
                compiler.open()
            }
        });
        // Make the summary before the graph is moved. Print it afterwards, to signal that the page has the graph.
        let summary = findings::summary(&args.level, &built);
        match built.graph.take().map(Arc::new) {
            Some(graph) => show(&viewer, &graph, &built.diagnostics, args),
            None => viewer.show(None, &built.diagnostics),
        }
        report::diagnostics(&built.diagnostics);
        writeln!(Stdout, "{summary}")?;
        built.wait_for_change()?;
    }
}

/// An edit may leave a seed in a wall. The graph is then shown without its floor.
fn show(viewer: &Viewer, graph: &Arc<Graph>, findings: &[Diagnostic], args: &Args) {
    let coverage = args.floor.measure(graph, None, Format::Html);
    if let Err(Abort::Because(why)) = &coverage {
        report::say(why);
    }
    viewer.show_dump(graph.clone(), &Dump::new(graph).findings(findings).coverage(&coverage.unwrap_or_default()));
}

fn announce(page: &Path, args: &Args) -> io::Result<()> {
    writeln!(Stdout, "{}", page.display())?;
    if !args.no_open && open::that_detached(page).is_err() {
        report::say("no browser could be started: open that yourself");
    }
    Ok(())
}
