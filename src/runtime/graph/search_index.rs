//! The tables that speed up searches over one hull's links. A graph file stores none of them.

use std::sync::OnceLock;

use super::{Edge, Hierarchy, HullLinks, Landmarks, NodeId, Zones};

/// Each table but the hierarchy is built on first use, through [`IndexedLinks`].
#[derive(Default)]
pub(crate) struct SearchIndex {
    zones: OnceLock<Zones>,
    landmarks: OnceLock<Landmarks>,
    cost_per_length: OnceLock<f32>,
    hierarchy: OnceLock<Hierarchy>,
}

/// One hull's links, with the index that belongs to them.
#[derive(Clone, Copy)]
pub(crate) struct IndexedLinks<'a> {
    pub links: &'a HullLinks,
    pub(super) index: &'a SearchIndex,
}

impl<'a> IndexedLinks<'a> {
    pub fn zones(self) -> &'a Zones {
        self.index.zones.get_or_init(|| Zones::new(self.links))
    }

    pub fn landmarks(self) -> &'a Landmarks {
        self.index.landmarks.get_or_init(|| Landmarks::new(self.links))
    }

    /// The lowest ratio of cost to length on any link, and at most 1. A free teleport makes it 0.
    pub fn cost_per_length(self) -> f32 {
        let poses = &self.links.poses;
        let ratio = |(from, edge): (NodeId, &Edge)| {
            Some(edge.cost / poses[from.index()]?.at.distance(poses[edge.to.index()]?.at))
        };
        *self.index.cost_per_length.get_or_init(|| self.links.edges().filter_map(ratio).fold(1.0, f32::min))
    }

    /// `None` until [`build_hierarchy`](IndexedLinks::build_hierarchy) is called.
    pub fn hierarchy(self) -> Option<&'a Hierarchy> {
        self.index.hierarchy.get()
    }

    pub fn build_hierarchy(self) -> &'a Hierarchy {
        // Build outside `get_or_init`. While a rayon thread waits for the clusters it may run another call to this
        // method, which would deadlock.
        self.index.hierarchy.get().unwrap_or_else(|| {
            let built = Hierarchy::new(self.links, self.landmarks());
            self.index.hierarchy.get_or_init(|| built)
        })
    }
}
