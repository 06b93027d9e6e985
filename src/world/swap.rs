//! Putting a recompiled graph under a running world.

use std::sync::Arc;

use super::{ChangeError, World};
use crate::graph::{Changed, GateId, Graph, HullId, NodeId};

/// What [`World::swap_graph`] changed. It carries ids, routes and followers over to the new graph.
pub struct Swap {
    /// The gates and hints whose state was lost because the new graph lacks them, each in a few words.
    pub lost: Vec<String>,
    pub(crate) old: Arc<Graph>,
    pub(crate) new: Arc<Graph>,
    /// The solids, and the areas that are banned.
    pub(crate) changed: [Changed; 2],
    /// For each old node, the new one in the same place.
    pub(crate) unmoved: Vec<Option<NodeId>>,
    gates: Vec<Option<GateId>>,
}

impl Swap {
    /// The new id of a gate, by its name.
    pub fn gate(&self, old: GateId) -> Option<GateId> {
        *self.gates.get(old.index())?
    }

    /// The new id of a hull, by its name.
    pub fn hull(&self, old: HullId) -> Option<HullId> {
        self.new.hull_named(&self.old.hulls().get(old.index())?.name).ok()
    }

    /// The new id of a node, by its name or else by its place.
    pub fn node(&self, old: NodeId) -> Option<NodeId> {
        let name = self.old.nodes().get(old.index())?.name.as_ref();
        name.and_then(|name| self.new.node_named(name).ok()).or(self.unmoved[old.index()])
    }
}

impl std::fmt::Debug for Swap {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("Swap").field("lost", &self.lost).finish_non_exhaustive()
    }
}

impl World {
    /// Takes up a recompiled graph of the same level. All that [`save`](World::save) holds stays, and so do bodies
    /// and stale links. Ids may differ: pass each that you hold, each route and each follower through the [`Swap`].
    pub fn swap_graph(&mut self, graph: impl Into<Arc<Graph>>) -> Result<Swap, ChangeError> {
        let (old, new) = (self.graph.clone(), graph.into());
        if old.header.frame != new.header.frame {
            return Err(ChangeError::BadValue("the new graph has other units or another up axis".to_owned()));
        }
        let (mut world, lost) =
            World::restore(new.clone(), &self.save()).map_err(|error| ChangeError::BadValue(error.to_string()))?;
        let changed = [Changed::between(&old, &new), Changed::bans(&old, &new)];
        let swap = Swap { lost, changed, unmoved: old.nodes_in(&new), gates: old.gates_in(&new), old, new };
        std::mem::swap(&mut world.bodies, &mut self.bodies);
        std::mem::swap(&mut world.stale, &mut self.stale);
        world.stale.rename_hulls(|hull| swap.hull(hull));
        *self = world;
        Ok(swap)
    }
}
