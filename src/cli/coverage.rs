use super::{Abort, Exit};

/// Find the floor that the nodes miss
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: &Args) -> Result<Exit, Abort> {
    Err(Abort::Because("this command is not written yet".to_owned()))
}
