//! Games' stock hulls, in inches.

use super::entities::tables;
use crate::schema::HullSpec;

pub(crate) const GAMES: &[&str] = &["source"];

/// `None` if the game is not one of [`GAMES`].
pub(crate) fn hulls(game: &str) -> Option<Vec<HullSpec>> {
    (game == "source").then(|| tables::hulls().collect())
}
