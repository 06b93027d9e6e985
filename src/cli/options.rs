//! The flags that every command passes on to the compiler, so that all of them agree on when a graph is fresh.

use std::ffi::OsString;
use std::path::Path;
use std::sync::OnceLock;

use nodegraph::Compiler;

static GIVEN: OnceLock<Options> = OnceLock::new();

#[derive(Default, clap::Args)]
#[command(next_help_heading = "Reading maps")]
pub struct Options {
    /// A Source game's folder, such as hl2, in which and in whose VPKs to find props' collision. May be repeated
    #[arg(long, global = true, value_name = "FOLDER", env = "NODEGRAPH_GAME")]
    game: Vec<OsString>,
    /// Use a game's stock hulls instead of the map's: source, half_life, quake, quake2 or quake3, or one hull, as in source.human
    #[arg(long, global = true, value_name = "NAME", value_delimiter = ',')]
    preset: Vec<String>,
}

impl Options {
    pub fn adopt(self) {
        GIVEN.get_or_init(|| self);
    }
}

pub fn compiler<'a>(map: &Path) -> Compiler<'a> {
    let given = GIVEN.get_or_init(Options::default);
    Compiler::new(map).games(given.game.iter().filter(|folder| !folder.is_empty())).presets(&given.preset)
}

pub fn has_presets() -> bool {
    GIVEN.get().is_some_and(|given| !given.preset.is_empty())
}
