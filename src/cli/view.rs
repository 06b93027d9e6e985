//! `nodegraph view` writes or serves the 3D viewer.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use nodegraph::Replace;
use nodegraph::edit::Editor;
use nodegraph::export::{Dump, Format};
use nodegraph::serve::Viewer;

use super::coverage::FloorArgs;
use super::findings::ScopeArgs;
use super::stdout::Stdout;
use super::{Abort, Exit, findings, options, report};

/// Open the level and its graph in 3D, in a browser
#[derive(clap::Args)]
pub struct Args {
    /// A map, compiled first if its graph is stale, or a graph file
    level: PathBuf,
    /// Serve the page on this machine, to edit the graph and try routes. It follows each save of an input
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
    let editor = Editor::new(args.scope.apply(options::compiler(&args.level)));
    let main = editor.main_file();
    let viewer = Viewer::start_editing(port, editor, args.floor.measurer(), args.floor.is_wanted(Format::Html))
        .map_err(|error| Abort::Because(format!("cannot listen on port {port}: {error}")))?;
    announce(Path::new(&viewer.url()), args)?;
    if main.is_patch {
        let (patch, level) = (main.path.display(), args.level.display());
        let verb = if main.exists { "are" } else { "will be" };
        report::say(&format!("edits {verb} saved in {patch}: compile that file in place of {level}"));
    }
    while let Some((map, built)) = report::with_progress(&args.level.to_string_lossy(), |bar| viewer.refresh(bar)) {
        report::diagnostics(&built.diagnostics);
        writeln!(Stdout, "{}", findings::summary(&map, &built))?;
        built.wait_for_change()?;
    }
    Ok(Exit::Done)
}

fn announce(page: &Path, args: &Args) -> io::Result<()> {
    writeln!(Stdout, "{}", page.display())?;
    if !args.no_open && open::that_detached(page).is_err() {
        report::say("no browser could be started: open that yourself");
    }
    Ok(())
}
