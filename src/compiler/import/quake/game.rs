//! Detects which game a map is for. Textures and spawn flags mean different things in each.

use std::sync::Arc;

use super::parse::RawEntity;
use super::primitive::{Dialect, Face, PrimitiveShape};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::wording;
use crate::compiler::schema::{SettingsSpec, Source};

/// The key of `worldspawn` by which a mapper names the game.
const KEY: &str = "nodegraph_game";

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Game {
    Quake,
    HalfLife,
    Quake2,
    Quake3,
}

impl Game {
    const ALL: [Game; 4] = [Game::Quake, Game::HalfLife, Game::Quake2, Game::Quake3];

    /// Also the name of its hulls' preset.
    pub fn name(self) -> &'static str {
        match self {
            Game::Quake => "quake",
            Game::HalfLife => "half_life",
            Game::Quake2 => "quake2",
            Game::Quake3 => "quake3",
        }
    }

    /// Half-Life links nodes at any distance, so its mappers place them further apart than Source's.
    pub fn settings(self) -> Option<SettingsSpec> {
        const RANGE: Option<f32> = Some(2048.0);
        let settings = SettingsSpec { link_range: RANGE, air_link_range: RANGE, ..SettingsSpec::default() };
        (self == Game::HalfLife).then_some(settings)
    }

    /// Uses the mapper's `nodegraph_game` key, or else the editor's note, or else the format of the faces.
    pub fn of(source: &Arc<Source>, entities: &[RawEntity<'_>]) -> Result<Game, Diagnostic> {
        let world = |key: &str| entities.first()?.keys.get(key).filter(|value| !value.is_empty());
        if let Some(name) = world(KEY) {
            return Game::named(name).ok_or_else(|| {
                Diagnostic::error(Code::BadValue, &source.site(name).span(), format!("no game is called `{name}`"))
                    .with_help(wording::suggest(name, Game::ALL.map(Game::name)))
            });
        }
        // As in "J.A.C.K. 1.1.1064 (vpHalfLife)".
        let jack = world("_generator").and_then(|editor| editor.split_once("(vp")).map(|(_, plugin)| plugin);
        Ok(trenchbroom_game(source).or(jack).and_then(Game::named).unwrap_or_else(|| Game::from_faces(entities)))
    }

    /// How far the player's origin is above its feet.
    pub fn origin_height(self) -> f64 {
        if self == Game::HalfLife { 36.0 } else { 24.0 }
    }

    fn named(name: &str) -> Option<Game> {
        let fold = |name: &str| name.to_lowercase().replace(|next: char| !next.is_alphanumeric(), "");
        Game::ALL.into_iter().find(|game| fold(game.name()) == fold(name))
    }

    fn from_faces(entities: &[RawEntity<'_>]) -> Game {
        let primitives = || entities.iter().flat_map(|entity| &entity.primitives);
        let any = |holds: fn(&Face<'_>) -> bool| primitives().flat_map(|primitive| primitive.faces()).any(holds);
        let has_patches = primitives().any(|primitive| matches!(primitive.form, Ok(PrimitiveShape::Patch { .. })));
        if has_patches || any(|face| face.dialect == Dialect::BrushDef || face.texture.starts_with("common/")) {
            Game::Quake3
        } else if any(|face| face.flags.is_some()) {
            Game::Quake2
        } else if any(|face| face.dialect == Dialect::Valve) && !any(|face| face.texture.starts_with('*')) {
            Game::HalfLife
        } else {
            Game::Quake
        }
    }
}

fn trenchbroom_game(source: &Source) -> Option<&str> {
    source.text.lines().next()?.strip_prefix("// Game:")
}

/// Whether the map uses this project's TrenchBroom configuration, in which doors and platforms do not travel.
pub(super) fn is_standalone(source: &Source) -> bool {
    trenchbroom_game(source).is_some_and(|name| name.trim() == "Nodegraph")
}
