//! Lists the stock hulls of each game, in inches.

use super::ain;
use crate::base::geometry::Move::{self, Climb, Drop, Fly, Jump, Swim, Walk};
use crate::compiler::schema::HullSpec;

pub(crate) const GAMES: &[&str] = &["source", "alien_swarm", "reactive_drop", "half_life", "quake", "quake2", "quake3"];

/// In all these games a player jumps at about 270 inches a second and runs at up to 320, under a gravity of 800.
const JUMP_UP: f32 = 45.0;
const JUMP_ACROSS: f32 = 216.0;

const PLAYER: &[Move] = &[Walk, Drop, Jump, Climb, Swim];
const MONSTER: &[Move] = &[Walk, Fly, Swim];

/// Name, width, height and moves.
type Row = (&'static str, f32, f32, &'static [Move]);

/// The four hulls that Half-Life's node graph tests, the commonest first, and a hull for bots.
const HALF_LIFE: &[Row] = &[
    ("human", 32.0, 72.0, &[Walk, Swim]),
    ("small", 24.0, 24.0, &[Walk, Swim]),
    ("large", 64.0, 64.0, &[Walk, Swim]),
    ("fly", 64.0, 64.0, &[Fly]),
    ("player", 32.0, 72.0, PLAYER),
];

/// In Quake everything collides as one of two boxes. Quake 2's soldier and tank are the same two sizes.
const QUAKE: &[Row] =
    &[("player", 32.0, 56.0, PLAYER), ("monster", 32.0, 56.0, MONSTER), ("large", 64.0, 88.0, MONSTER)];

const QUAKE_3: &[Row] = &[("player", 30.0, 56.0, PLAYER)];

/// Returns all the hulls of `game`, or one for `game.hull`. Empty if the name is unknown.
pub(crate) fn named(name: &str) -> Vec<HullSpec> {
    let (game, only) = name.split_once('.').map_or((name, None), |(game, hull)| (game, Some(hull)));
    hulls(game).into_iter().flatten().filter(|spec| only.is_none_or(|hull| spec.name == hull)).collect()
}

/// Returns every name that [`named`] accepts.
pub(crate) fn names() -> Vec<String> {
    let hulls = GAMES.iter().flat_map(|game| named(game).into_iter().map(move |hull| format!("{game}.{}", hull.name)));
    GAMES.iter().map(|game| game.to_string()).chain(hulls).collect()
}

/// `None` if the game is not one of [`GAMES`].
pub(crate) fn hulls(game: &str) -> Option<Vec<HullSpec>> {
    let rows = match game {
        "half_life" => HALF_LIFE,
        "quake" | "quake2" => QUAKE,
        "quake3" => QUAKE_3,
        _ => return ain::hulls_of(game),
    };
    let hull = |&(name, width, height, moves): &Row| HullSpec {
        name: name.to_owned(),
        width,
        height,
        moves: Some(moves.to_vec()),
        // Quake 2's monsters do not walk into a liquid.
        wade: (game == "quake2" && moves == MONSTER).then_some(1.0),
        jump_up: Some(JUMP_UP),
        jump_across: Some(JUMP_ACROSS),
        ..HullSpec::default()
    };
    Some(rows.iter().map(hull).collect())
}
