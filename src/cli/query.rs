use std::io::{self, BufRead, Write};
use std::path::PathBuf;

use nodegraph::World;
use nodegraph::query::Session;

use super::{Abort, Exit, level};

/// Answer JSON requests from standard input, one per line
#[derive(clap::Args)]
pub struct Args {
    /// A map, compiled first if its graph is stale, or a graph file
    level: PathBuf,
}

pub fn run(args: &Args) -> Result<Exit, Abort> {
    let mut session = Session::new(World::new(level::open(&args.level)?.graph));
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
