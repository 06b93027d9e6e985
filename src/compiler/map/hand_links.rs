//! Finds the teleporters, pads, lifts and ladders that the mapper has linked by hand.
//!
//! Made links there would bypass the mapper's gates and actions, and a ban would cut off the mapper's node.

use rstar::primitives::GeomWithData;
use rstar::{AABB, RTree};

use super::hulls::HullSettings;
use super::links::LinkRules;
use super::nodes::NodeBuilder;
use crate::base::geometry::{Bounds, Move, is_in_range};
use crate::runtime::graph::NodeKind;
use crate::runtime::level::{Entity, EntityKind, HullId};

/// Inches. A climb node or the start of a forced link this near to an entity shows that the mapper linked it by hand.
const NEAR: f64 = 32.0;

pub(super) struct HandLinks<'a> {
    hulls: &'a HullSettings,
    /// Each forced link's start with its hulls, and each climb node.
    places: RTree<GeomWithData<[f32; 3], HandLink<'a>>>,
}

enum HandLink<'a> {
    Forced(Move, Option<&'a [String]>),
    Climb,
}

impl<'a> HandLinks<'a> {
    pub fn new(hulls: &'a HullSettings, links: &'a LinkRules, nodes: &NodeBuilder) -> HandLinks<'a> {
        let forced = links
            .forced_starts()
            .filter_map(|(node, by, hulls)| Some((nodes.position(node)?, HandLink::Forced(by, hulls))));
        let climbs =
            nodes.list.iter().filter(|node| node.kind == NodeKind::Climb).map(|node| (node.at, HandLink::Climb));
        let places = forced.chain(climbs).filter(|(at, _)| is_in_range((*at).into()));
        HandLinks { hulls, places: RTree::bulk_load(places.map(|(at, link)| GeomWithData::new(at, link)).collect()) }
    }

    /// The hulls for which a connector is linked by hand.
    pub fn hulls_linked(&self, entity: &Entity) -> Vec<HullId> {
        let near = Bounds { min: entity.min.into(), max: entity.max.into() }
            .grown((NEAR * self.hulls.frame.units.inch()) as f32);
        let places = || self.places.locate_in_envelope(AABB::from_corners(near.min.into(), near.max.into()));
        let up = self.hulls.frame.up;
        let is_in_it = |at: [f32; 3]| {
            let [at, a, b] = [at, entity.min, entity.max].map(|at| up.to_z_up(at).truncate());
            at == at.clamp(a.min(b), a.max(b))
        };
        let is_linked = |hull: &HullId| {
            places().any(|place| match place.data {
                // A forced jump beside a teleporter has nothing to do with it.
                HandLink::Forced(by, _) if by.is_probed() && !is_in_it(*place.geom()) => false,
                HandLink::Forced(_, names) => {
                    names.is_none_or(|names| names.contains(&self.hulls.list[hull.index()].name))
                }
                HandLink::Climb => entity.kind == EntityKind::Ladder,
            })
        };
        entity.hulls.iter().copied().filter(is_linked).collect()
    }
}
