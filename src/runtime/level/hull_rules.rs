//! Rules of imported games that differ between the player and monsters: clip brushes, locked doors and harmful triggers.

use std::sync::OnceLock;

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::{Areas, GateId, HullId, Level};
use crate::base::collision::{Region, Solid, SolidSet, SolidShape, Solids, TiledSolids};
use crate::base::geometry::{Bounds, Hull, Polytope};

/// Whom a trigger or another entity acts on.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) struct Characters {
    pub player: bool,
    pub monsters: bool,
}

impl Characters {
    #[cfg(feature = "compile")]
    pub const ALL: Characters = Characters { player: true, monsters: true };

    #[cfg(feature = "compile")]
    pub const PLAYERS: Characters = Characters { player: true, monsters: false };

    /// `None` if that is nobody.
    #[cfg(feature = "compile")]
    pub fn of(player: bool, monsters: bool) -> Option<Characters> {
        (player || monsters).then_some(Characters { player, monsters })
    }

    pub fn include(self, hull: &Hull) -> bool {
        if hull.player { self.player } else { self.monsters }
    }
}

/// Each list is sorted.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct HullRules {
    /// The owners of the level's solids that stop only the player.
    pub player_clips: Vec<u32>,
    /// The owners of those that stop only monsters.
    pub monster_clips: Vec<u32>,
    /// The gates that start locked for the player and not for monsters, or the other way round.
    pub inverted_player_locks: Vec<GateId>,
    /// The areas that apply when any part of the hull touches them, and not only its feet.
    pub triggers: Vec<(u32, Characters)>,
}

/// One hull's solids and areas, after the rules are applied. Each is built on first use.
#[derive(Default)]
pub(super) struct HullView {
    solids: OnceLock<FilteredSolids>,
    areas: OnceLock<Areas>,
}

/// The level's solids, less those with some owners.
struct FilteredSolids {
    all: TiledSolids,
    /// Sorted.
    ignored: Vec<u32>,
}

impl Solids for FilteredSolids {
    fn visit(&self, region: &Region, found: &mut dyn FnMut(Solid<'_>)) {
        self.all.visit(region, &mut |solid| {
            if self.ignored.binary_search(&solid.owner).is_err() {
                found(solid);
            }
        });
    }
}

impl HullRules {
    /// Whether the hulls collide with different solids.
    pub fn has_clips(&self) -> bool {
        !(self.player_clips.is_empty() && self.monster_clips.is_empty())
    }
}

impl HullView {
    /// The solids that stop the hull: all of them, less the clips that are meant for other hulls.
    #[inline]
    pub fn solids<'a>(&'a self, all: &'a TiledSolids, rules: &HullRules, hull: &Hull) -> &'a (dyn Solids + Sync) {
        if !rules.has_clips() {
            return all;
        }
        self.solids.get_or_init(|| {
            let ignored = if hull.player { &rules.monster_clips } else { &rules.player_clips };
            FilteredSolids { all: all.share(), ignored: ignored.clone() }
        })
    }

    /// The areas as volumes to test the hull's feet against. A trigger is grown by the hull, or left out if it does
    /// not act on this hull.
    #[inline]
    pub fn areas<'a>(&'a self, level: &'a Level, id: HullId) -> &'a Areas {
        let (all, hurts) = (&level.areas, &level.header.hull_rules.triggers);
        if hurts.is_empty() && !level.has_triggers() {
            return all;
        }
        self.areas.get_or_init(|| {
            let (mut solids, hull, inch) = (SolidSet::default(), level.hull(id), level.tolerance().inch as f32);
            for (tag, shape) in all.solids.iter() {
                let SolidShape::Convex(volume) = shape else { continue };
                let hurt = hurts.binary_search_by_key(&tag.owner, |&(area, _)| area).map(|index| hurts[index].1);
                let volume = match (hurt, level.trigger_of(tag.owner)) {
                    (Ok(victims), _) => grown(volume, hull, inch, 0.0).filter(|_| victims.include(hull)),
                    // The games pad a body's box by an inch when they look for the triggers that it touches.
                    (_, Some(entity)) => {
                        grown(volume, hull, inch, 1.25 * inch).filter(|_| level.entity(entity).is_for(id))
                    }
                    _ => Some(volume.clone()),
                };
                if let Some(volume) = volume {
                    solids.add_polytope(tag, volume);
                }
            }
            Areas { list: all.list.clone(), solids }
        })
    }
}

/// The positions of the feet at which the hull's box overlaps a volume. Resting against the volume does not count.
fn grown(volume: &Polytope, hull: &Hull, inch: f32, padding: f32) -> Option<Polytope> {
    let (half, margin) = (hull.width / 2.0 + padding, inch / 8.0);
    // The test of the feet already reaches an inch upwards.
    let reach = Bounds { min: Vec3::new(-half, -half, inch - hull.height), max: Vec3::new(half, half, 0.0) };
    volume.swept(reach.grown(-margin))
}
