//! What a brush is made of. A `.map` names its textures and does not hold their flags, so these go by the stock names.

use std::collections::HashMap;

use super::game::Game;
use super::primitive::{Face, Flags};
use crate::import::ImportRules;
use crate::import::entities::tables;
use crate::schema::Material::{self, Clip, Passable, Solid, Water};

// In each table the first match wins.

const QUAKE: &[(&str, Material)] = &[("clip", Clip), ("hint", Passable), ("hintskip", Passable), ("origin", Passable)];

const HALF_LIFE: &[(&str, Material)] = &[
    ("clip", Clip),
    ("clipbevel*", Clip),
    ("cliphull?", Clip),
    ("!*", Water),
    ("contentwater", Water),
    ("@*", Passable),
    ("boundingbox", Passable),
    ("contentempty", Passable),
    ("hint", Passable),
    ("noclip", Passable),
    ("origin", Passable),
    ("skip", Passable),
    ("splitface", Passable),
];

const QUAKE_2: &[(&str, Material)] = &[
    ("*/clip", Clip),
    ("*/clip_mon", Clip),
    ("*/hint", Passable),
    ("*/origin", Passable),
    ("*/skip", Passable),
    ("*/water?", Water),
    ("*/bluwter", Water),
    ("*/sewer?", Water),
    ("*/brlava", Water),
    ("*/tlava*", Water),
];

const QUAKE_3: &[(&str, Material)] = &[
    ("common/antiportal", Passable),
    ("common/areaportal", Passable),
    ("common/botclip", Passable),
    ("common/clusterportal", Passable),
    ("common/donotenter", Passable),
    ("common/hint*", Passable),
    ("common/lightgrid", Passable),
    ("common/missileclip", Passable),
    ("common/nodraw", Passable),
    ("common/nodrawnonsolid", Passable),
    ("common/nodrop", Passable),
    ("common/origin", Passable),
    ("common/skip", Passable),
    ("common/*clip*", Clip),
    ("common/cushion", Clip),
    ("common/invisible", Clip),
    ("common/ladder*", Clip),
    ("common/lava*", Water),
    ("common/slime*", Water),
    ("common/water*", Water),
    ("sfx/*fog*", Passable),
    ("liquids/*fog*", Passable),
    ("*liquids/*", Water),
    ("liquids_*/*", Water),
    // Quake's `*`, in a file's name.
    ("*/#*", Water),
];

/// Quake 2's content flags.
const WINDOW: u32 = 1 << 1;
const LIQUIDS: u32 = 0b111 << 3;
const MIST: u32 = 1 << 6;
const AREA_PORTAL: u32 = 1 << 15;
const CLIPS: u32 = 0b11 << 16;
const ORIGIN: u32 = 1 << 24;
/// Its surface flags.
const HINT_OR_SKIP: u32 = 0b11 << 8;

pub(super) struct Textures<'a> {
    game: Game,
    mapped: &'a ImportRules,
    stock: ImportRules,
    /// A map has thousands of faces to each texture.
    known: HashMap<(&'a str, Flags), Material>,
}

impl<'a> Textures<'a> {
    pub fn new(game: Game, mapped: &'a ImportRules) -> Textures<'a> {
        let table = match game {
            Game::Quake => QUAKE,
            Game::HalfLife => HALF_LIFE,
            Game::Quake2 => QUAKE_2,
            Game::Quake3 => QUAKE_3,
        };
        Textures { game, mapped, stock: ImportRules::default().then(table), known: HashMap::new() }
    }

    /// The mapper's patterns come first, then a face's own flags, then the stock names.
    pub fn material(&mut self, texture: &'a str, flags: Option<Flags>) -> Material {
        // Quake 3's compiler takes contents from shaders alone.
        let flags = flags.filter(|_| self.game == Game::Quake2).unwrap_or_default();
        *self.known.entry((texture, flags)).or_insert_with(|| {
            let name = texture.strip_prefix("textures/").unwrap_or(texture);
            let liquid = name.starts_with('*').then_some(Water);
            let given = self.mapped.named_material(name).or(flagged(flags)).or(liquid);
            given.unwrap_or_else(|| self.stock.material(name))
        })
    }

    /// As in Source, but that in Quake and Half-Life one face of hint makes the whole brush a hint.
    pub fn contents(&mut self, faces: &[Face<'a>]) -> Material {
        let all: Vec<Material> = faces.iter().map(|face| self.material(face.texture, face.flags)).collect();
        let hint_spreads = matches!(self.game, Game::Quake | Game::HalfLife);
        match all.as_slice() {
            [] => Solid,
            _ if hint_spreads && all.contains(&Passable) && !all.contains(&Water) => Passable,
            _ => tables::brush_material(&all),
        }
    }
}

fn flagged(Flags { contents, surface }: Flags) -> Option<Material> {
    if contents & LIQUIDS != 0 {
        Some(Water)
    } else if contents & (CLIPS | WINDOW) != 0 {
        Some(Clip)
    } else if contents & (MIST | AREA_PORTAL | ORIGIN) != 0 || surface & HINT_OR_SKIP != 0 {
        Some(Passable)
    } else {
        None
    }
}

pub(super) fn is_trigger(texture: &str) -> bool {
    let name = texture.rsplit('/').next().unwrap_or(texture);
    name.eq_ignore_ascii_case("trigger") || name.eq_ignore_ascii_case("aaatrigger")
}
