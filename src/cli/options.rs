//! The flags that every command passes on to the compiler, so that all of them agree on when a graph is fresh.

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use clap::builder::{PossibleValue, PossibleValuesParser};
use nodegraph::{Code, Compiler, Output, Replace};

static GIVEN: OnceLock<Options> = OnceLock::new();
static OUTPUT: OnceLock<(PathBuf, Replace)> = OnceLock::new();

#[derive(Default, clap::Args)]
#[command(next_help_heading = "Reading maps")]
pub struct Options {
    /// A Source game's folder, such as hl2, in which to find props' collision. May be repeated [default: the game above the map, or at VPROJECT]
    #[arg(long, global = true, value_name = "FOLDER", env = "NODEGRAPH_GAME")]
    game: Vec<OsString>,
    /// Use a game's stock hulls instead of the map's: source, alien_swarm, reactive_drop, half_life, quake, quake2 or quake3, or one hull, as in source.human
    #[arg(long, global = true, value_name = "NAME", value_delimiter = ',')]
    preset: Vec<String>,
    /// Build even if the shape of a solid prop or an instance is unknown, though links may pass through it
    #[arg(long, global = true, value_name = "CODE", env = "NODEGRAPH_ALLOW", value_delimiter = ',', value_parser = allowable())]
    allow: Vec<String>,
}

/// An empty variable allows nothing.
fn allowable() -> PossibleValuesParser {
    [PossibleValue::new("missing-collision"), PossibleValue::new("").hide(true)].into()
}

impl Options {
    pub fn install(self) {
        GIVEN.get_or_init(|| self);
    }
}

pub fn compiler<'a>(map: &Path) -> Compiler<'a> {
    let given = GIVEN.get_or_init(Options::default);
    let games = given.game.iter().filter(|folder| !folder.is_empty());
    Compiler::new(map)
        .other_output(OUTPUT.get().cloned())
        .games(games)
        .presets(&given.preset)
        .allow(Some(Code::MissingCollision).filter(|&code| allows(code)))
}

/// Checks a command's output file before any work, and records it so that no graph is written if it is refused later.
pub fn plan_output(path: Option<&Path>, replace: Replace) -> io::Result<()> {
    let Some(path) = path else { return Ok(()) };
    OUTPUT.get_or_init(|| (path.to_owned(), replace));
    Output::new(path, replace).check()
}

pub fn allows(code: Code) -> bool {
    GIVEN.get().is_some_and(|given| given.allow.contains(&code.to_string()))
}

pub fn has_presets() -> bool {
    GIVEN.get().is_some_and(|given| !given.preset.is_empty())
}
