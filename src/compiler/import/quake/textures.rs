//! Finds a brush's material. A `.map` may have only texture names, so the stock names are listed here.

use std::collections::HashMap;

use super::game::Game;
use super::parse::RawEntity;
use super::primitive::{Face, Flags};
use crate::compiler::import::ImportRules;
use crate::compiler::import::entities::tables;
use crate::compiler::schema::Material::{self, Clip, Lava, MonsterClip, Passable, PlayerClip, Slime, Solid, Water};

// In each table the first match wins.

const QUAKE: &[(&str, Material)] = &[("clip", Clip), ("hint", Passable), ("hintskip", Passable), ("origin", Passable)];

const HALF_LIFE: &[(&str, Material)] = &[
    ("clip", Clip),
    ("clipbevel*", Clip),
    ("cliphull?", Clip),
    ("?!lava*", Lava),
    ("?!slime*", Slime),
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
    ("translucent*", Passable),
];

/// Valve's compiler takes these names for water. Zoner's Half-Life Tools, in their later versions, do not.
const ZHLT: &[(&str, Material)] = &[("!lava*", Lava), ("!slime*", Slime)];

const QUAKE_2: &[(&str, Material)] = &[
    ("*/clip", Clip),
    ("*/clip_mon", MonsterClip),
    ("*/hint", Passable),
    ("*/origin", Passable),
    ("*/skip", Passable),
    ("*/water?", Water),
    ("*/bluwter", Water),
    ("*/sewer?", Slime),
    ("*/brlava", Lava),
    ("*/tlava*", Lava),
];

pub(super) const QUAKE_3: &[(&str, Material)] = &[
    ("common/antiportal", Passable),
    ("common/areaportal", Passable),
    ("common/clusterportal", Passable),
    ("common/donotenter", Passable),
    ("common/hint*", Passable),
    ("common/lightgrid", Passable),
    ("common/monsterclip", Passable),
    ("common/nodraw", Passable),
    ("common/nodrawnonsolid", Passable),
    ("common/nodrop", Passable),
    ("common/origin", Passable),
    ("common/skip", Passable),
    ("common/*clip*", Clip),
    ("common/cushion", Clip),
    ("common/invisible", Clip),
    ("common/ladder*", Clip),
    ("common/lava*", Lava),
    ("common/slime*", Slime),
    ("common/water*", Water),
    ("sfx/*fog*", Passable),
    ("liquids/*fog*", Passable),
    ("*liquids*/*lava*", Lava),
    ("*liquids*/*slime*", Slime),
    ("liquids_lava/*", Lava),
    ("liquids_slime/*", Slime),
    ("*liquids/*", Water),
    ("liquids_*/*", Water),
    // Quake's `*`, in a file's name.
    ("*/#lava*", Lava),
    ("*/#slime*", Slime),
    ("*/#*", Water),
];

/// Quake 2's content flags.
const WINDOW: u32 = 1 << 1;
const LAVA: u32 = 1 << 3;
const SLIME: u32 = 1 << 4;
const WATER: u32 = 1 << 5;
const MIST: u32 = 1 << 6;
const AREA_PORTAL: u32 = 1 << 15;
const PLAYER_CLIP: u32 = 1 << 16;
const MONSTER_CLIP: u32 = 1 << 17;
const ORIGIN: u32 = 1 << 24;
const LADDER: u32 = 1 << 29;
/// Quake 2's surface flags.
const HINT_OR_SKIP: u32 = 0b11 << 8;

pub(super) struct Textures<'a> {
    game: Game,
    mapped: &'a ImportRules,
    stock: ImportRules,
    /// A cache, since a map has thousands of faces for each texture.
    known: HashMap<(&'a str, Flags), Material>,
}

impl<'a> Textures<'a> {
    pub fn new(game: Game, entities: &[RawEntity<'_>], mapped: &'a ImportRules) -> Textures<'a> {
        let table = match game {
            Game::Quake => QUAKE,
            Game::HalfLife => HALF_LIFE,
            Game::Quake2 => QUAKE_2,
            Game::Quake3 => QUAKE_3,
        };
        let mut keys = entities.iter().flat_map(|entity| &entity.keys.pairs);
        let is_for_zhlt = game == Game::HalfLife && keys.any(|(key, _)| key.starts_with("zhlt_"));
        let stock = ImportRules::default().then(if is_for_zhlt { ZHLT } else { &[] }).then(table);
        Textures { game, mapped, stock, known: HashMap::new() }
    }

    /// The mapper's patterns come first, then a face's own flags, then the stock names.
    pub fn material(&mut self, texture: &'a str, flags: Option<Flags>) -> Material {
        // Quake 3's compiler takes contents from shaders alone.
        let flags = flags.filter(|_| self.game == Game::Quake2).unwrap_or_default();
        *self.known.entry((texture, flags)).or_insert_with(|| {
            let name = texture.strip_prefix("textures/").unwrap_or(texture);
            let liquid = name.strip_prefix('*').map(starred_liquid);
            let given = self.mapped.named_material(name).or(material_from_flags(flags)).or(liquid);
            given.unwrap_or_else(|| self.stock.material(name))
        })
    }

    /// Returns a brush's material by Source's rule, with two exceptions. In Quake and Half-Life, one hint face makes
    /// the whole brush a hint. In Quake, only the first face can make it a liquid.
    pub fn contents(&mut self, faces: &[Face<'a>]) -> Material {
        let mut all: Vec<Material> = faces.iter().map(|face| self.material(face.texture, face.flags)).collect();
        if self.game == Game::Quake {
            // Later compilers ignore `skip`, which mappers use to hide a pool's sides.
            let first = faces.iter().position(|face| !face.texture.eq_ignore_ascii_case("skip"));
            match first.map(|first| all[first]).filter(|first| first.is_liquid()) {
                Some(liquid) => return liquid,
                None => all.retain(|face| !face.is_liquid()),
            }
        }
        let hint_spreads = matches!(self.game, Game::Quake | Game::HalfLife);
        match all.as_slice() {
            [] => Solid,
            _ if hint_spreads && all.contains(&Passable) && !all.iter().any(|face| face.is_liquid()) => Passable,
            _ => tables::brush_material(&all),
        }
    }
}

/// `name` is the part after the `*`.
fn starred_liquid(name: &str) -> Material {
    let name = name.to_ascii_lowercase();
    let harmful = [("lava", Lava), ("slime", Slime)].into_iter().find(|(start, _)| name.starts_with(start));
    harmful.map_or(Water, |(_, liquid)| liquid)
}

fn material_from_flags(Flags { contents, surface }: Flags) -> Option<Material> {
    let kinds = [
        (LAVA, Lava),
        (SLIME, Slime),
        (WATER, Water),
        (WINDOW, Clip),
        (PLAYER_CLIP | MONSTER_CLIP, Clip),
        (PLAYER_CLIP, PlayerClip),
        (MONSTER_CLIP, MonsterClip),
    ];
    let is_passable = contents & (MIST | AREA_PORTAL | ORIGIN) != 0 || surface & HINT_OR_SKIP != 0;
    let kind = kinds.into_iter().find(|&(flags, _)| contents & flags == flags);
    kind.map(|(_, material)| material).or(is_passable.then_some(Passable))
}

pub(super) fn is_origin(face: &Face<'_>) -> bool {
    face.texture.rsplit('/').next().is_some_and(|name| name.eq_ignore_ascii_case("origin"))
}

/// The flag is Quake 2's.
pub(super) fn is_ladder(face: &Face<'_>) -> bool {
    face.flags.is_some_and(|flags| flags.contents & LADDER != 0)
}

pub(super) fn is_trigger(texture: &str) -> bool {
    let name = texture.rsplit('/').next().unwrap_or(texture);
    name.eq_ignore_ascii_case("trigger") || name.eq_ignore_ascii_case("aaatrigger")
}
