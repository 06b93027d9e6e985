//! A hull's coverage, for drawing. This type also exists without the `navmesh` feature, and is then empty.

use glam::Vec3;
use serde_json::Value;

use super::Dump;
use crate::runtime::level::HullId;

#[derive(Default)]
pub(super) struct Floor<'a> {
    /// Each quad's corners, and whether it is covered.
    pub quads: &'a [([Vec3; 4], bool)],
    /// The paths that the graph lacks, in the map's frame.
    pub detours: Vec<&'a [[f32; 3]]>,
    /// The coverage as JSON, or null.
    pub report: Value,
}

impl Floor<'_> {
    pub fn points(&self) -> impl Iterator<Item = Vec3> {
        self.quads.iter().map(|(corners, _)| corners[0].midpoint(corners[2]))
    }
}

impl Dump<'_> {
    #[cfg(feature = "navmesh")]
    pub(super) fn floor(&self, hull: HullId) -> Floor<'_> {
        let Some(coverage) = self.coverage.iter().find(|coverage| coverage.surface.hull() == hull) else {
            return Floor::default();
        };
        let detours = coverage.detours.iter().map(|detour| &detour.way[..]).collect();
        Floor { quads: &coverage.quads, detours, report: serde_json::json!(coverage) }
    }

    #[cfg(not(feature = "navmesh"))]
    pub(super) fn floor(&self, _: HullId) -> Floor<'_> {
        Floor::default()
    }
}
