//! Finds where two builds of one level differ.

use glam::Vec3;
use rstar::RTree;
use rstar::primitives::Rectangle;

use super::Level;
use crate::base::collision::{Region, SolidSet, differing};
use crate::base::geometry::Bounds;

/// The rectangles, seen from above, in which solids, gates, platforms or water were added or removed.
pub(crate) struct ChangedRegions(RTree<Rectangle<[f32; 2]>>);

impl ChangedRegions {
    pub fn between(old: &Level, new: &Level) -> ChangedRegions {
        let mut places = new.solids.changes_from(&old.solids);
        for set in
            [|level: &'_ Level| &level.gate_solids, |level: &'_ Level| &level.decks] as [fn(&Level) -> &SolidSet; 2]
        {
            let solids = |level| {
                set(level).iter().map(move |(tag, shape)| {
                    ((&level.gates()[tag.owner as usize].name, shape.fingerprint()), shape.bounds())
                })
            };
            places.extend(differing(solids(old), solids(new)));
        }
        let pools =
            |water: &SolidSet| Vec::from_iter(water.iter().map(|(_, shape)| (shape.fingerprint(), shape.bounds())));
        places.extend(differing(pools(&old.water), pools(&new.water)));
        ChangedRegions::of(places)
    }

    /// The regions in which a banned area was added or removed.
    pub fn bans(old: &Level, new: &Level) -> ChangedRegions {
        let bans = |level: &Level| {
            let banned = level.areas.solids.iter().filter(|(tag, _)| level.areas.list[tag.owner as usize].exclude);
            Vec::from_iter(banned.map(|(_, shape)| (shape.fingerprint(), shape.bounds())))
        };
        ChangedRegions::of(differing(bans(old), bans(new)))
    }

    fn of(places: Vec<Bounds>) -> ChangedRegions {
        let in_plan =
            |place: Bounds| Rectangle::from_corners(place.min.truncate().to_array(), place.max.truncate().to_array());
        ChangedRegions(RTree::bulk_load(places.into_iter().map(in_plan).collect()))
    }

    /// Whether any region lies within `reach` of a line, at any height.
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
