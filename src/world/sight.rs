//! Lines of sight.

use super::World;
use crate::graph::{GateId, Obstacle, SolidId};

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
    /// The level and shut movables count. Clips and controllers do not.
    pub fn sight(&self, from: impl Into<[f32; 3]>, to: impl Into<[f32; 3]>) -> Vec<SightHit> {
        let (from, to) = (self.graph.inward(from.into()), self.graph.inward(to.into()));
        let mut met: Vec<(Obstacle, f32)> = Vec::new();
        self.graph.level.cast_ray(from, to, |owner, fraction| met.push((Obstacle::Solid(SolidId(owner)), fraction)));
        self.graph.gate_solids.cast_ray(from, to, |owner, fraction| {
            if !self.is_open(GateId(owner)) {
                met.push((Obstacle::Gate(GateId(owner)), fraction));
            }
        });
        met.sort_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
        met.dedup_by_key(|(obstacle, _)| *obstacle);
        met.sort_by(|a, b| a.1.total_cmp(&b.1));
        let hit = |(obstacle, fraction)| SightHit { obstacle, at: self.graph.outward(from + (to - from) * fraction) };
        met.into_iter().map(hit).collect()
    }
}
