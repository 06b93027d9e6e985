//! What differs from hull to hull in a game's level: the clips that stop it, the doors that it opens, and what harms it.

use std::sync::OnceLock;

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::{Areas, GateId, Graph, HullId, NodeId};
use crate::base::collision::{Region, Solid, SolidSet, SolidShape, Solids, TiledSolids};
use crate::base::geometry::{Bounds, Hull, Polytope};

/// The hull of this name is the player. Every other is a monster.
const PLAYER: &str = "player";

/// With a hull's name after it, the tag of a node that is moved aside if that hull has no room there.
pub(crate) const FIT_TAG: &str = "fit:";

/// Whom a trigger harms.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) struct Victims {
    pub player: bool,
    pub monsters: bool,
}

impl Victims {
    pub const ALL: Victims = Victims { player: true, monsters: true };

    /// `None` if it harms nobody.
    pub fn of(player: bool, monsters: bool) -> Option<Victims> {
        (player || monsters).then_some(Victims { player, monsters })
    }
}

/// Each list is sorted.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct HullRules {
    /// The owners of the level's solids that stop only the player.
    pub player_clips: Vec<u32>,
    pub monster_clips: Vec<u32>,
    /// The gates that start locked for the player and not for monsters, or the other way round.
    pub other_locks: Vec<GateId>,
    /// The areas that hold a victim when any part of its hull touches them.
    pub triggers: Vec<(u32, Victims)>,
}

/// What the rules make of a graph for one hull. Each part is made on first use.
#[derive(Default)]
pub(super) struct HullView {
    level: OnceLock<Unclipped>,
    areas: OnceLock<Areas>,
}

/// The level, less some solids.
struct Unclipped {
    level: TiledSolids,
    passed: Vec<u32>,
}

impl Solids for Unclipped {
    fn visit(&self, region: &Region, found: &mut dyn FnMut(Solid<'_>)) {
        self.level.visit(region, &mut |solid| {
            if self.passed.binary_search(&solid.owner).is_err() {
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

impl Graph {
    fn is_player(&self, hull: HullId) -> bool {
        self.hulls()[hull.index()].name == PLAYER
    }

    /// The solids of the level that stop the hull.
    #[inline]
    pub(crate) fn level_of(&self, hull: HullId) -> &dyn Solids {
        let rules = &self.header.hull_rules;
        if !rules.has_clips() {
            return &self.level;
        }
        self.hull_views[hull.index()].level.get_or_init(|| {
            let passed = if self.is_player(hull) { &rules.monster_clips } else { &rules.player_clips };
            Unclipped { level: self.level.share(), passed: passed.clone() }
        })
    }

    /// The areas, as the places where the hull's feet are when it is in them.
    #[inline]
    pub(crate) fn areas_of(&self, hull: HullId) -> &Areas {
        let triggers = &self.header.hull_rules.triggers;
        if triggers.is_empty() {
            return &self.areas;
        }
        self.hull_views[hull.index()].areas.get_or_init(|| {
            let mut solids = SolidSet::default();
            for (tag, shape) in self.areas.solids.iter() {
                let SolidShape::Convex(volume) = shape else { continue };
                let held = match triggers.binary_search_by_key(&tag.owner, |&(area, _)| area).map(|i| triggers[i].1) {
                    Err(_) => Some(volume.clone()),
                    Ok(Victims { player, monsters }) => (if self.is_player(hull) { player } else { monsters })
                        .then(|| grown(volume, &self.hulls()[hull.index()], self.units().inch() as f32))
                        .flatten(),
                };
                held.into_iter().for_each(|volume| solids.add_polytope(tag, volume));
            }
            Areas { list: self.areas.list.clone(), solids }
        })
    }

    pub(crate) fn starts_locked(&self, gate: GateId, hull: HullId) -> bool {
        let differs = self.header.hull_rules.other_locks.binary_search(&gate).is_ok() && self.is_player(hull);
        self.gates()[gate.index()].locked != differs
    }

    /// Whether the node is moved aside if the hull has no room there.
    pub(crate) fn is_fitted(&self, node: NodeId, hull: &Hull) -> bool {
        self.nodes[node.index()].labels.tags.iter().any(|tag| tag.strip_prefix(FIT_TAG) == Some(&hull.name))
    }
}

/// Where the feet are when the hull's box is in a volume. A hull that only rests against it is not.
fn grown(volume: &Polytope, hull: &Hull, inch: f32) -> Option<Polytope> {
    let (half, margin) = (hull.width / 2.0, inch / 8.0);
    // An area also holds the feet that are up to an inch under it.
    let reach = Bounds { min: Vec3::new(-half, -half, inch - hull.height), max: Vec3::new(half, half, 0.0) };
    let corners = reach.grown(-margin).corners();
    Polytope::around(&Vec::from_iter(volume.vertices().iter().flat_map(|&at| corners.map(|corner| at + corner))))
}
