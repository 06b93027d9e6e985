//! Stale places: spheres that new routes avoid for a time, because an unknown obstacle blocked a traveller there.
//!
//! A sphere is marked rather than a link. A smoothed leg is not a link, and several links often pass one doorway.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::items::fingerprint;
use super::{ChangeError, World, require};
use crate::base::geometry::{Bounds, is_in_range};
use crate::runtime::level::HullId;

/// At this limit a new place replaces the oldest. This bounds the tests for each move.
const MAX_PLACES: usize = 256;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct StalePlace {
    hull: HullId,
    phases: Vec<String>,
    centre: Vec3,
    radius: f32,
    /// When it expires, by the world's clock.
    until: f64,
}

impl StalePlace {
    pub fn bounds(&self) -> Bounds {
        Bounds::of([self.centre]).grown(self.radius)
    }

    pub fn fingerprint(&self) -> u64 {
        fingerprint("stale", self.centre.extend(self.radius).to_array())
    }

    pub fn holds(&self, at: Vec3) -> bool {
        at.distance(self.centre) < self.radius
    }

    /// Whether a move goes towards the centre and enters the sphere. A traveller inside it may still move away.
    pub fn blocks(&self, from: Vec3, to: Vec3) -> bool {
        let share = (self.centre - from).dot(to - from) / from.distance_squared(to);
        share > 0.0 && self.holds(from.lerp(to, share.min(1.0)))
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct StalePlaces {
    places: Vec<StalePlace>,
    /// Changes whenever a place stops being stale.
    pub stamp: u64,
}

impl StalePlaces {
    /// Maps each place's hull to its new id, and removes the places whose hull has none.
    pub(super) fn remap_hulls(&mut self, new_id: impl Fn(HullId) -> Option<HullId>) {
        self.places.retain_mut(|place| new_id(place.hull).map(|hull| place.hull = hull).is_some());
    }

    pub(super) fn bounds(&self) -> impl Iterator<Item = Bounds> {
        self.places.iter().map(StalePlace::bounds)
    }

    pub fn any_for(&self, hull: HullId) -> bool {
        self.places.iter().any(|place| place.hull == hull)
    }

    pub fn seen_by<'a>(&'a self, hull: HullId, phases: &'a [String]) -> impl Iterator<Item = &'a StalePlace> {
        let in_phases = |place: &StalePlace| place.phases.iter().all(|own| phases.contains(own));
        self.places.iter().filter(move |place| place.hull == hull && in_phases(place))
    }
}

impl World {
    /// Keeps a hull's new routes a hull's width from a point, for some seconds of the world's clock. It applies to
    /// travellers who are in all of `phases`. Existing routes stay valid.
    pub fn mark_stale(
        &mut self,
        hull: HullId,
        phases: &[String],
        at: impl Into<[f32; 3]>,
        seconds: f32,
    ) -> Result<(), ChangeError> {
        let (at, radius) = (at.into(), self.graph.level.hull(hull).width);
        let is_valid = seconds > 0.0 && seconds.is_finite() && is_in_range(at.into());
        require(is_valid, "a stale place needs a position in range and a time over 0")?;
        let (centre, until) = (self.graph.to_z_up(at), self.clock + f64::from(seconds));
        let place = StalePlace { hull, phases: phases.to_vec(), centre, radius, until };
        if self.stale.places.len() == MAX_PLACES {
            self.changes.record(self.stale.places.remove(0).bounds());
            self.stale.stamp += 1;
        }
        self.changes.record(place.bounds());
        self.stale.places.push(place);
        Ok(())
    }

    pub(crate) fn set_stale_places(&mut self, stale: StalePlaces) {
        self.stale.bounds().chain(stale.bounds()).for_each(|place| self.changes.record(place));
        self.stale = stale;
    }

    pub(super) fn expire_stale_places(&mut self) {
        for over in self.stale.places.extract_if(.., |place| place.until <= self.clock) {
            self.changes.record(over.bounds());
            self.stale.stamp += 1;
        }
    }
}
