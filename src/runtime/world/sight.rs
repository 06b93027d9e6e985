//! Tests lines of sight against the level and its gates.

use glam::Vec3;

use super::{View, World};
use crate::runtime::graph::Obstacle;
use crate::runtime::level::{GateId, SolidId};

/// Something that a line of sight crosses.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SightHit {
    /// What it is.
    pub obstacle: Obstacle,
    /// Where the line first meets it.
    pub at: [f32; 3],
}

impl World {
    /// What lies between two points, nearest first, each thing once. Empty if they see each other.
    ///
    /// The level, shut movables and open platforms count. Clips, controllers and blockers do not.
    pub fn sight(&self, from: impl Into<[f32; 3]>, to: impl Into<[f32; 3]>, phases: &[String]) -> Vec<SightHit> {
        let view = self.view(phases);
        let (from, to) = (self.graph.to_z_up(from.into()), self.graph.to_z_up(to.into()));
        let mut met: Vec<(Obstacle, f32)> = Vec::new();
        self.graph.level.solids.any_ray_hit(from, to, |owner, fraction| {
            met.push((Obstacle::Solid(SolidId(owner)), fraction));
            false
        });
        let gates = view.gates_in_sight(from, to);
        met.extend(gates.map(|(owner, fraction)| (Obstacle::Gate(GateId(owner)), fraction)));
        met.sort_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
        met.dedup_by_key(|(obstacle, _)| *obstacle);
        met.sort_by(|a, b| a.1.total_cmp(&b.1));
        let hit =
            |(obstacle, fraction)| SightHit { obstacle, at: self.graph.to_map_axes(from + (to - from) * fraction) };
        met.into_iter().map(hit).collect()
    }

    /// Whether nothing lies between two points. It stops at the first thing that does.
    pub fn can_see(&self, from: impl Into<[f32; 3]>, to: impl Into<[f32; 3]>, phases: &[String]) -> bool {
        self.view(phases).can_see(self.graph.to_z_up(from.into()), self.graph.to_z_up(to.into()))
    }
}

impl View<'_> {
    pub(crate) fn can_see(&self, from: Vec3, to: Vec3) -> bool {
        !self.world.graph.level.solids.any_ray_hit(from, to, |_, _| true)
            && self.gates_in_sight(from, to).next().is_none()
    }

    fn gates_in_sight(&self, from: Vec3, to: Vec3) -> impl Iterator<Item = (u32, f32)> {
        let level = &self.world.graph.level;
        let shut = level.gate_solids.cast_ray(from, to).filter(|&(owner, _)| !self.is_open(GateId(owner)));
        shut.chain(level.decks.cast_ray(from, to).filter(|&(owner, _)| self.is_open(GateId(owner))))
    }
}
