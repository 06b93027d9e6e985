//! The tables that speed up searches over one hull's links. A graph file stores none of them.

use std::sync::{Arc, OnceLock, Weak};

use super::{Discounts, Edge, Graph, Hierarchy, HullLinks, Landmarks, NodeId, Zones};
use crate::runtime::level::HullId;

/// Each table but the hierarchy is built on first use, through [`IndexedLinks`].
#[derive(Default)]
pub(crate) struct SearchIndex {
    identity: Arc<()>,
    discounts: OnceLock<Option<Discounts>>,
    zones: OnceLock<Zones>,
    landmarks: OnceLock<Landmarks>,
    cost_per_length: OnceLock<f32>,
    hierarchy: OnceLock<Hierarchy>,
}

/// One hull's links, with the index that belongs to them.
#[derive(Clone, Copy)]
pub(crate) struct IndexedLinks<'a> {
    pub(super) graph: &'a Graph,
    pub(super) hull: HullId,
    pub links: &'a HullLinks,
    pub(super) index: &'a SearchIndex,
}

impl<'a> IndexedLinks<'a> {
    /// Tells these links from those of every other hull and graph, and expires when the graph is dropped.
    pub fn identity(self) -> Weak<()> {
        Arc::downgrade(&self.index.identity)
    }

    /// `None` if there are no areas.
    pub fn discounts(self) -> Option<&'a Discounts> {
        self.index.discounts.get_or_init(|| Discounts::new(self.graph, self.hull)).as_ref()
    }

    pub fn zones(self) -> &'a Zones {
        self.index.zones.get_or_init(|| Zones::new(self.links))
    }

    #[inline]
    pub fn landmarks(self) -> &'a Landmarks {
        self.index.landmarks.get_or_init(|| match self.discounts() {
            Some(discounts) => {
                let (costs, radii) = discounts.for_landmarks(self.graph);
                Landmarks::new(self.links.poses.len(), costs, radii)
            }
            None => {
                let costs = self.links.edges().map(|(from, edge)| (from.0, edge.to.0, edge.cost));
                Landmarks::new(self.links.poses.len(), costs.collect(), Vec::new())
            }
        })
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
