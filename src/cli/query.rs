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
}

pub fn run(args: &Args) -> Result<Exit, Abort> {
    let names = Vec::from_iter(args.levels.iter().map(|path| path.file_stem().unwrap_or_default().to_string_lossy()));
    let mut session = Session::named(&names[0], World::new(level::open(&args.levels[0])?.graph));
    for (index, (name, path)) in names.iter().zip(&args.levels).enumerate().skip(1) {
        if names[..index].contains(name) {
            return Err(Abort::Because(format!("two levels would be called {name}")));
        }
        session.set_level(name, World::new(level::open(path)?.graph));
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
