//! Lists facts about Source: its hulls, materials and hint types.

use crate::base::geometry::Move;
use crate::compiler::schema::Material::{self, Clip, Lava, Passable, Slime, Solid, Water};
use crate::compiler::schema::{HullSpec, Located, MapFile, SourceRange};

/// Name, width and height, in the engine's order, which is also that of the hull bits in spawn flags.
pub(crate) const HULLS: [(&str, f32, f32); 10] = [
    ("human", 26.0, 72.0),
    ("small_centered", 40.0, 40.0),
    ("wide_human", 30.0, 72.0),
    ("tiny", 24.0, 24.0),
    ("wide_short", 70.0, 32.0),
    ("medium", 32.0, 64.0),
    ("tiny_centered", 16.0, 8.0),
    ("large", 80.0, 100.0),
    ("large_centered", 76.0, 76.0),
    ("medium_tall", 36.0, 100.0),
];

const MOVES: [Move; 4] = [Move::Walk, Move::Jump, Move::Climb, Move::Fly];

pub(crate) fn hulls() -> impl Iterator<Item = HullSpec> {
    HULLS.into_iter().map(|(name, width, height)| HullSpec {
        name: name.to_owned(),
        width,
        height,
        moves: Some(MOVES.to_vec()),
        centred: name.ends_with("_centered"),
        ..HullSpec::default()
    })
}

/// Returns a map that has only Source's hulls.
pub(crate) fn empty_map(site: &SourceRange) -> MapFile {
    let hulls = hulls().map(|value| Located { value, site: site.clone() }).collect();
    MapFile { hulls, hulls_are_preset: true, ..MapFile::default() }
}

pub(crate) const TRIGGER_TEXTURE: &str = "tools/toolstrigger";

/// Whether a material is one of the stock ones that make a brush a ladder.
pub(crate) fn is_ladder(material: &str) -> bool {
    let name = material.to_ascii_lowercase();
    name.starts_with("tools") && name.contains("ladder")
}

/// A brush has the material of its first side, unless any side is a liquid or see-through.
pub(crate) fn brush_material(sides: &[Material]) -> Material {
    let liquid = [Lava, Slime, Water].into_iter().find(|liquid| sides.contains(liquid));
    let clip = sides.iter().copied().find(|side| sides[0] == Solid && *side != Solid && side.stops_hulls());
    liquid.or(clip).unwrap_or(sides[0])
}

/// A `.vmf` has material names but not their flags, so the stock names are listed here. The first match wins.
pub(crate) const MATERIALS: &[(&str, Material)] = &[
    ("tools/toolsclip", Clip),
    ("tools/toolsclip_*", Clip),
    ("tools/toolsnpcclip", Clip),
    ("tools/toolsinvisible*", Clip),
    ("tools/ladderinvisible", Clip),
    ("tools/toolsblockbullets*", Clip),
    ("tools/toolsplayerclip*", Passable),
    ("tools/toolscontrolclip", Passable),
    ("tools/toolsgrenadeclip", Passable),
    ("tools/toolsblock_los", Passable),
    ("tools/toolsblocklight", Passable),
    ("tools/toolshint", Passable),
    ("tools/toolsskip", Passable),
    ("tools/toolsorigin", Passable),
    ("tools/toolsareaportal", Passable),
    ("tools/toolsoccluder", Passable),
    ("tools/toolsfog", Passable),
    ("glass/*", Clip),
    ("metal/metalfence*", Clip),
    ("metal/metalgrate*", Clip),
    ("*waterfall*", Solid),
    ("dev/dev_water*", Water),
    ("dev/dev_slime*", Water),
    ("nature/water*", Water),
    ("nature/sewer_water*", Water),
    ("nature/toxicslime*", Water),
    ("water/*", Water),
    ("liquids/*", Water),
];

/// Returns a hint's `kind`. A type that is not listed keeps its number.
pub(crate) fn hint_kind(hint_type: i64) -> String {
    let kind = match hint_type {
        0 => "",
        2 => "window",
        12 => "work_position",
        13 => "interesting",
        14 => "interesting_no_aim",
        15 => "inhibit_mines",
        16 => "interesting_stealth",
        100 => "cover_medium",
        101 => "cover_low",
        102 => "spawn",
        103 => "pinch",
        104 => "guard",
        105 => "enemy_disadvantaged",
        106 => "health_kit",
        400 => "antlion_burrow",
        401 => "antlion_flee",
        450 => "headcrab_burrow",
        451 => "headcrab_pod_exit",
        700 => "crow_fly_to",
        701 => "crow_perch",
        900 => "follow_wait",
        901 => "jump_override",
        902 => "squad_transition",
        903 => "npc_exit",
        904 => "strider",
        950 => "ally_move_away",
        951 => "ally_fear",
        other => return other.to_string(),
    };
    kind.to_owned()
}
