//! Links a few added or moved nodes for one hull, exactly as the next build would.

use super::incremental::{Comparison, PreviousBuild};
use super::overrides::HullOverrides;
use super::{HullJob, forced, link, pairs, settle};
use crate::compiler::map::Override;
use crate::runtime::graph::{HullLinks, NodeId, NodeTable};
use crate::runtime::level::{HullId, Level};

impl PreviousBuild {
    /// The hull's links at the nodes that `is_wanted` selects. `level` and `overrides` are those of this build. `nodes`
    /// are its nodes, of which some may have changed, and then any new ones.
    pub fn links_at(
        &self,
        level: &Level,
        nodes: &NodeTable,
        overrides: &[Override],
        hull: HullId,
        is_wanted: impl Fn(NodeId) -> bool,
    ) -> HullLinks {
        let (comparison, overrides) = (Comparison::new(self, level, nodes), HullOverrides::new(overrides, hull));
        let previous = comparison.as_ref().and_then(|comparison| comparison.for_hull(hull));
        let poses = [settle::poses(level, nodes, hull, previous)];
        let job = HullJob { level, nodes, hull, poses: &poses[0], overrides: &overrides };
        let (mut links, _) = link::link(job, &pairs::in_range(job), previous, &|_, _| {});
        let poses = forced::add(job, &poses, &mut links);
        links.retain(|link| is_wanted(link.from) || is_wanted(link.to));
        links.sort_by_key(|link| (link.from, link.to, link.by));
        HullLinks::new(poses, links, Vec::new())
    }
}
