//! `nodegraph query` answers JSON requests.

use std::io::{self, BufRead, Read, Write};
use std::path::PathBuf;

use nodegraph::World;
use nodegraph::query::{MAX_REQUEST_BYTES, Session};

use super::stdout::Stdout;
use super::{Abort, Exit, opened_map};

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
        let graph = opened_map::open(path)?.graph;
        if args.hierarchy {
            for hull in graph.hull_ids() {
                graph.build_hierarchy(hull);
            }
        }
        Ok::<_, Abort>(World::new(graph))
    };
    let names = Vec::from_iter(args.levels.iter().map(|path| path.file_stem().unwrap_or_default().to_string_lossy()));
    let mut session = Session::named(&names[0], world(&args.levels[0])?);
    for (index, (name, path)) in names.iter().zip(&args.levels).enumerate().skip(1) {
        if names[..index].contains(name) {
            bail!("two levels would be called {name}");
        }
        session.set_level(name, world(path)?);
    }
    let (mut input, mut line) = (io::stdin().lock(), Vec::new());
    // Read at most one byte over the limit. That is enough to refuse the line, and the rest of it is skipped.
    while !Stdout::is_closed() && (&mut input).take(MAX_REQUEST_BYTES as u64 + 1).read_until(b'\n', &mut line)? > 0 {
        let request = line.strip_suffix(b"\n").unwrap_or(&line);
        let is_too_long = request.len() > MAX_REQUEST_BYTES;
        if is_too_long || !request.trim_ascii().is_empty() {
            Stdout.write_all((session.answer(request) + "\n").as_bytes())?;
        }
        if is_too_long {
            input.skip_until(b'\n')?;
        }
        line.clear();
    }
    Ok(Exit::Done)
}
