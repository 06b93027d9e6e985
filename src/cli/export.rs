use super::{Abort, Exit};

/// Write the graph as an .ain file for a Source game
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: &Args) -> Result<Exit, Abort> {
    Err(Abort::Because("this command is not written yet".to_owned()))
}
