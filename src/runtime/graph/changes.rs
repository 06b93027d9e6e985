//! What differs between two builds of one level.

use std::collections::HashMap;

use glam::Vec3;
use rstar::RTree;
use rstar::primitives::Rectangle;

use super::{GateId, Graph, Node, NodeId, NodeKind};
use crate::base::collision::{Region, SolidSet, differing};
use crate::base::geometry::Bounds;

/// Where solids, gates, platforms or water came or went.
pub(crate) struct ChangedRegions(RTree<Rectangle<[f32; 2]>>);

impl ChangedRegions {
    pub fn between(old: &Graph, new: &Graph) -> ChangedRegions {
        let mut places = new.level.changes_from(&old.level);
        for set in
            [|graph: &'_ Graph| &graph.gate_solids, |graph: &'_ Graph| &graph.decks] as [fn(&Graph) -> &SolidSet; 2]
        {
            let solids = |graph| {
                set(graph).iter().map(move |(tag, shape)| {
                    ((&graph.gates()[tag.owner as usize].name, shape.fingerprint()), shape.bounds())
                })
            };
            places.extend(differing(solids(old), solids(new)));
        }
        let pools =
            |water: &SolidSet| Vec::from_iter(water.iter().map(|(_, shape)| (shape.fingerprint(), shape.bounds())));
        places.extend(differing(pools(&old.water), pools(&new.water)));
        ChangedRegions::of(places)
    }

    /// Where an area that bans travel is new.
    pub fn bans(old: &Graph, new: &Graph) -> ChangedRegions {
        let bans = |graph: &Graph| {
            let banned = graph.areas.solids.iter().filter(|(tag, _)| graph.areas.list[tag.owner as usize].exclude);
            Vec::from_iter(banned.map(|(_, shape)| (shape.fingerprint(), shape.bounds())))
        };
        ChangedRegions::of(differing(bans(old), bans(new)))
    }

    fn of(places: Vec<Bounds>) -> ChangedRegions {
        let in_plan =
            |place: Bounds| Rectangle::from_corners(place.min.truncate().to_array(), place.max.truncate().to_array());
        ChangedRegions(RTree::bulk_load(places.into_iter().map(in_plan).collect()))
    }

    /// Whether any lies within `reach` of a line, at whatever height.
    pub fn touches(&self, from: Vec3, to: Vec3, reach: f32) -> bool {
        if self.0.size() == 0 {
            return false;
        }
        let region = Region::in_plan(from, to, reach);
        let area =
            rstar::AABB::from_corners(region.bounds.min.truncate().to_array(), region.bounds.max.truncate().to_array());
        self.0
            .locate_in_envelope_intersecting(area)
            .any(|place| region.touches_in_plan(place.lower().into(), place.upper().into()))
    }
}

impl Graph {
    /// For each of this graph's gates, the other's of that name.
    pub(crate) fn gates_in(&self, other: &Graph) -> Vec<Option<GateId>> {
        self.gates()
            .iter()
            .map(|gate| {
                other.gates().binary_search_by(|its| its.name.cmp(&gate.name)).ok().map(|index| GateId(index as u32))
            })
            .collect()
    }

    /// For each of this graph's nodes, one of the other's that is placed just as it is. None is given twice.
    pub(crate) fn nodes_in(&self, other: &Graph) -> Vec<Option<NodeId>> {
        fn key(node: &Node) -> (NodeKind, [u32; 3], u32, bool, bool) {
            (node.kind, node.at.map(f32::to_bits), node.yaw.to_bits(), node.pinned, node.linked)
        }
        // Most edits leave most nodes their ids.
        let is_same = |id: NodeId| self.nodes.get(id.index()).map(key) == other.nodes.get(id.index()).map(key);
        let mut rest: HashMap<_, Vec<NodeId>> = HashMap::new();
        other
            .node_ids()
            .filter(|&id| !is_same(id))
            .for_each(|id| rest.entry(key(&other.nodes[id.index()])).or_default().push(id));
        self.node_ids()
            .map(|id| if is_same(id) { Some(id) } else { rest.get_mut(&key(&self.nodes[id.index()]))?.pop() })
            .collect()
    }
}
