//! `nodegraph convert` writes a level's nodes as RON.

use std::io::Write;
use std::path::{Path, PathBuf};

use nodegraph::wording::count;
use nodegraph::{Output, Replace};

use super::stdout::Stdout;
use super::{Abort, Exit, has_extension, options, report};

/// Write a level's nodes and links as a RON file that you can edit, leaving the level as it is
#[derive(clap::Args)]
pub struct Args {
    /// A .vmf, .bsp, .map, .gltf, .glb or .ain file
    map: PathBuf,
    /// Where to write it [default: standard output, for a file in the current folder]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// The level to take the geometry from [default: the map itself, or the one that an .ain serves]
    #[arg(long, value_name = "MAP")]
    level: Option<PathBuf>,
    /// Replace the output if it exists, with any edits that were made to it
    #[arg(long)]
    force: bool,
}

pub fn run(args: &Args) -> Result<Exit, Abort> {
    if let Some(output) = args.output.as_ref().filter(|output| !has_extension(output, "ron")) {
        bail!("{} is not a .ron file, which is what `convert` writes", output.display());
    }
    if let Some(output) = args.output.as_ref().filter(|output| output.is_file() && !args.force) {
        bail!("{} exists; --force replaces it", output.display());
    }
    let folder = args.output.as_deref().and_then(Path::parent).unwrap_or(Path::new(""));
    let converted = options::compiler(&args.map).convert(args.level.as_deref(), folder);
    let file = converted.map_err(|errors| report::abort(&errors))?;
    let Some(output) = &args.output else {
        Stdout.write_all(file.text.as_bytes())?;
        return Ok(Exit::Done);
    };
    let replace = if args.force { Replace::Ron } else { Replace::Nothing };
    Output::new(output, replace).inputs(&file.inputs).write(file.text.as_bytes())?;
    writeln!(Stdout, "wrote {}: {}", output.display(), count(file.nodes, "node"))?;
    Ok(Exit::Done)
}
