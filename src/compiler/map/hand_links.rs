//! Finds the teleporters, pads, lifts and ladders that the mapper has linked by hand.
//!
//! Made links there would bypass the mapper's gates and actions, and a ban would cut off the mapper's node.

use rstar::primitives::GeomWithData;
use rstar::{AABB, RTree};

use super::hulls::HullSettings;
use super::links::LinkRules;
use super::nodes::NodeBuilder;
use crate::base::geometry::{Bounds, is_in_range};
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
    Forced(Option<&'a [String]>),
    Climb,
}

impl<'a> HandLinks<'a> {
    pub fn new(hulls: &'a HullSettings, links: &'a LinkRules, nodes: &NodeBuilder) -> HandLinks<'a> {
        let forced =
            links.forced_starts().filter_map(|(node, hulls)| Some((nodes.position(node)?, HandLink::Forced(hulls))));
        let climbs =
            nodes.list.iter().filter(|node| node.kind == NodeKind::Climb).map(|node| (node.at, HandLink::Climb));
        let places = forced.chain(climbs).filter(|(at, _)| is_in_range((*at).into()));
        HandLinks { hulls, places: RTree::bulk_load(places.map(|(at, link)| GeomWithData::new(at, link)).collect()) }
    }

    /// Takes from a connector the hulls for which it is linked by hand.
    pub fn leave_to_the_mapper(&self, entity: &mut Entity) {
        let near = Bounds { min: entity.min.into(), max: entity.max.into() }
            .grown((NEAR * self.hulls.frame.units.inch()) as f32);
        for place in self.places.locate_in_envelope(AABB::from_corners(near.min.into(), near.max.into())) {
            let is_named = |hull: &HullId, names: &[String]| names.contains(&self.hulls.list[hull.index()].name);
            match place.data {
                HandLink::Forced(names) => {
                    entity.hulls.retain(|hull| names.is_some_and(|names| !is_named(hull, names)))
                }
                HandLink::Climb if entity.kind == EntityKind::Ladder => entity.hulls.clear(),
                HandLink::Climb => {}
            }
        }
    }
}
