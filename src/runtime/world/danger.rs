//! Dangers: spheres that add to the cost of travel.

use glam::{DVec3, Vec3};
use serde::{Deserialize, Serialize};

use super::ChangeError;
use super::items::{Placed, fingerprint};
use crate::base::geometry::{Bounds, MAX_COORDINATE, Up, distance_to_segment};

/// How a danger's cost changes from its middle to its edge.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Falloff {
    /// It is the same throughout.
    #[default]
    None,
    /// It falls evenly to nothing.
    Linear,
}

/// A sphere that routes pay to cross.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Danger {
    /// Its middle, in the map's frame.
    pub at: [f32; 3],
    /// Its radius.
    pub radius: f32,
    /// The extra cost per unit of length, at its middle.
    pub cost: f32,
    /// How that changes towards its edge.
    pub falloff: Falloff,
    /// What it is, for travellers who fear only some things. Everyone fears a danger without tags.
    pub tags: Vec<String>,
}

impl Danger {
    /// Creates a danger with no falloff and no tags.
    pub fn new(at: impl Into<[f32; 3]>, radius: f32, cost: f32) -> Danger {
        Danger { at: at.into(), radius, cost, falloff: Falloff::None, tags: Vec::new() }
    }
}

/// A validated danger, with its centre in the Z-up frame.
#[derive(Clone, Debug)]
pub(crate) struct PlacedDanger {
    pub id: String,
    pub danger: Danger,
    centre: Vec3,
    pub fingerprint: u64,
}

impl Placed for PlacedDanger {
    fn id(&self) -> &str {
        &self.id
    }

    fn active_bounds(&self) -> Option<Bounds> {
        Some(self.bounds())
    }
}

impl PlacedDanger {
    pub(super) fn new(id: &str, danger: Danger, up: Up) -> Result<PlacedDanger, ChangeError> {
        let in_range = |value: f32| (0.0..=MAX_COORDINATE).contains(&value);
        let is_placed = danger.at.iter().all(|axis| in_range(axis.abs()));
        if !(is_placed && in_range(danger.cost) && in_range(danger.radius) && danger.radius > 0.0) {
            let rule = format!(
                "a danger needs a radius over 0, a cost of 0 or more, and every number within {MAX_COORDINATE}"
            );
            return Err(ChangeError::BadValue(rule));
        }
        let Danger { at, radius, cost, falloff, ref tags } = danger;
        let fingerprint = fingerprint(("danger", falloff as u8, tags), at.into_iter().chain([radius, cost]));
        Ok(PlacedDanger { id: id.to_owned(), centre: up.to_z_up(at), danger, fingerprint })
    }

    pub fn bounds(&self) -> Bounds {
        Bounds { min: self.centre - self.danger.radius, max: self.centre + self.danger.radius }
    }

    /// Whether a line passes over, under or through it.
    pub fn meets_in_plan(&self, from: Vec3, to: Vec3) -> bool {
        distance_to_segment(self.centre.truncate(), from.truncate(), to.truncate()) <= self.danger.radius
    }

    /// The fractions of a line between which it is inside.
    pub fn span(&self, from: DVec3, to: DVec3) -> Option<[f64; 2]> {
        let Some(([enter, leave], nearest, _)) = self.chord(from, to) else {
            return (from.distance(self.centre.as_dvec3()) < self.danger.radius.into()).then_some([0.0, 1.0]);
        };
        (enter < leave).then(|| [enter, leave].map(|end| ((end + nearest) / from.distance(to)).clamp(0.0, 1.0)))
    }

    /// Clips a segment to the sphere. Returns the ends of the chord, measured from the line's closest point to the
    /// centre; that point's distance along the line; and its distance from the centre. `None` for zero length.
    fn chord(&self, from: DVec3, to: DVec3) -> Option<([f64; 2], f64, f64)> {
        let (radius, offset) = (f64::from(self.danger.radius), self.centre.as_dvec3() - from);
        let direction = (to - from).try_normalize()?;
        let (nearest, miss) = (offset.dot(direction), offset.cross(direction).length());
        let half_chord = (radius * radius - miss * miss).max(0.0).sqrt();
        Some(([-nearest, from.distance(to) - nearest].map(|end| end.clamp(-half_chord, half_chord)), nearest, miss))
    }

    /// The extra cost of the straight line between two points.
    pub fn cost_along(&self, from: DVec3, to: DVec3) -> f64 {
        let radius = f64::from(self.danger.radius);
        let Some(([enter, leave], _, miss)) = self.chord(from, to) else { return 0.0 };
        // The integral of the distance from the middle.
        let integral = |t: f64| {
            (t * libm::hypot(t, miss) + if miss > 1.0e-9 { miss * miss * libm::asinh(t / miss) } else { 0.0 }) / 2.0
        };
        let reduction =
            if self.danger.falloff == Falloff::Linear { (integral(leave) - integral(enter)) / radius } else { 0.0 };
        f64::from(self.danger.cost) * (leave - enter - reduction).max(0.0)
    }
}
