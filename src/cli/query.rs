use std::io::{self, BufRead, Write};
use std::path::PathBuf;

use nodegraph::World;
use nodegraph::query::Session;

use super::{Abort, Exit, level};

/// Answer JSON requests from standard input, one per line
#[derive(clap::Args)]
pub struct Args {
    /// A map, compiled first if its graph is stale, or a graph file. A request names any but the first by its file's stem
    #[arg(required = true, value_name = "LEVEL")]
    levels: Vec<PathBuf>,
    /// First build each hull's hierarchy, which speeds up long routes in very large graphs
    #[arg(long)]
    hierarchy: bool,
}

pub fn run(args: &Args) -> Result<Exit, Abort> {
    let world = |path: &PathBuf| {
        let graph = level::open(path)?.graph;
        graph.hull_ids().filter(|_| args.hierarchy).for_each(|hull| _ = graph.build_hierarchy(hull));
        Ok::<_, Abort>(World::new(graph))
    };
    let names = Vec::from_iter(args.levels.iter().map(|path| path.file_stem().unwrap_or_default().to_string_lossy()));
    let mut session = Session::named(&names[0], world(&args.levels[0])?);
    for (index, (name, path)) in names.iter().zip(&args.levels).enumerate().skip(1) {
        if names[..index].contains(name) {
            return Err(Abort::Because(format!("two levels would be called {name}")));
        }
        session.set_level(name, world(path)?);
    }
    let mut out = io::stdout().lock();
    for line in io::stdin().lock().split(b'\n') {
        let line = line?;
        if !line.trim_ascii().is_empty() {
            out.write_all((session.answer(line) + "\n").as_bytes())?;
            out.flush()?;
        }
    }
    Ok(Exit::Done)
}
