//! `nodegraph check` compiles maps in memory and prints their findings.

use std::path::PathBuf;

use super::findings::{FindingArgs, print};
use super::{Abort, Exit, options, report};

/// Report every fault in each map and test its expectations, writing nothing
#[derive(clap::Args)]
pub struct Args {
    /// A .ron file, or an editor's map
    #[arg(required = true, value_name = "MAP")]
    maps: Vec<PathBuf>,
    #[command(flatten)]
    findings: FindingArgs,
}

pub fn run(args: &Args) -> Result<Exit, Abort> {
    let mut exit = Exit::Done;
    for map in &args.maps {
        report::unused_patch(map);
        let checked = report::with_progress(&map.to_string_lossy(), |progress| {
            args.findings.apply(options::compiler(map)).progress(progress).check()
        });
        exit = exit.max(print(map, &checked, args.findings.json)?);
    }
    Ok(exit)
}
