//! A traveller's size and abilities.

use serde::{Deserialize, Serialize};

use super::{Footprint, MAX_COORDINATE, Moves};

/// The size and abilities that links are proved for. Lengths are in the map's units.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Hull {
    /// Unique in its graph.
    pub name: String,
    /// The outline seen from above.
    pub shape: Footprint,
    /// The size along both horizontal axes.
    pub width: f32,
    /// The size along the up axis.
    pub height: f32,
    /// The most that a walk rises or descends at once.
    pub step: f32,
    /// The steepest walkable face, in degrees.
    pub max_slope: f32,
    /// The moves that links are proved for.
    pub moves: Moves,
    /// The highest that a jump's apex lies above its take-off.
    pub jump_up: f32,
    /// The greatest horizontal length of a jump.
    pub jump_across: f32,
    /// The furthest that a drop falls, or a jump lands below its take-off.
    pub drop: f32,
    /// The deepest water that it walks in. `None` means any.
    pub wade: Option<f32>,
    /// Whether a position in flight or afloat is the hull's centre rather than its feet.
    pub centred: bool,
    /// Tags, such as `harm` or `lava`. An excluded area that has one of them is not banned to this hull.
    // A graph file stores this in a separate section.
    #[serde(skip)]
    pub allow: Vec<String>,
    /// Whether it is a player or a bot, and not a monster. An imported level's clips, doors and entities may treat
    /// the two differently.
    // A graph file stores this in a separate section.
    #[serde(skip)]
    pub player: bool,
}

impl Hull {
    /// Whether a hull of this name is a player when it does not say.
    pub(crate) fn is_player_name(name: &str) -> bool {
        name == "player"
    }

    /// A hull that only walks, with Source's figures for an ordinary character.
    #[cfg(feature = "compile")]
    pub(crate) fn walker(name: &str, width: f32, height: f32, inch: f64) -> Hull {
        let inches = |count: f64| (count * inch) as f32;
        Hull {
            name: name.to_owned(),
            shape: Footprint::Box,
            width,
            height,
            step: inches(18.0),
            max_slope: 46.0,
            moves: [super::Move::Walk].into(),
            jump_up: inches(80.0),
            jump_across: inches(250.0),
            drop: inches(192.0),
            wade: None,
            centred: false,
            allow: Vec::new(),
            player: Hull::is_player_name(name),
        }
    }

    /// Returns the name, the value and the allowed range of each field that is out of range.
    pub(crate) fn faults(&self) -> impl Iterator<Item = (&'static str, f32, &'static str)> {
        let size = |field, value: f32| (field, value, "more than 0", value > 0.0 && value <= MAX_COORDINATE);
        let reach = |field, value: f32| (field, value, "0 or more", (0.0..=MAX_COORDINATE).contains(&value));
        [
            size("width", self.width),
            size("height", self.height),
            reach("step", self.step),
            reach("jump_up", self.jump_up),
            reach("jump_across", self.jump_across),
            reach("drop", self.drop),
            reach("wade", self.wade.unwrap_or(0.0)),
            ("max_slope", self.max_slope, "at least 0 and under 90 degrees", (0.0..90.0).contains(&self.max_slope)),
        ]
        .into_iter()
        .filter_map(|(field, value, rule, holds)| (!holds).then_some((field, value, rule)))
    }
}
