use super::{Abort, Exit};

/// Propose nodes for the floor that is missed
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: &Args) -> Result<Exit, Abort> {
    Err(Abort::Because("this command is not written yet".to_owned()))
}
