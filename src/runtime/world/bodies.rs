//! Bodies: the capsules of players and other characters. Routes ignore them, and followers keep clear of them.

use glam::{Vec2, Vec3};
use slotmap::SlotMap;

use super::grid::Grid;
use super::{ChangeError, World, require};
use crate::base::collision::Region;
use crate::base::geometry::{Bounds, MAX_COORDINATE, Units, is_in_range};

/// The finest cell size in inches. It is a few bodies wide.
const CELL: f64 = 128.0;

slotmap::new_key_type! {
    struct Key;
}

/// Identifies a body in its world. The id of a removed body is not reused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BodyId(Key);

/// An upright capsule.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Capsule {
    /// Its lowest point, in the map's frame.
    pub at: [f32; 3],
    /// Half its width.
    pub radius: f32,
    /// From its lowest point to its highest.
    pub height: f32,
    /// Only travellers that are in all of these phases meet this body.
    pub phases: Vec<String>,
}

impl Capsule {
    /// Creates a capsule that exists in every phase.
    pub fn new(at: impl Into<[f32; 3]>, radius: f32, height: f32) -> Capsule {
        Capsule { at: at.into(), radius, height, phases: Vec::new() }
    }
}

/// A follower's priority in a crowd. The smaller value has the higher priority, and the right of way.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Rank {
    /// The sequence number of the follower's goal, so the follower that has travelled longest goes first.
    pub seniority: u64,
    /// A pushed follower takes its pusher's seniority, so that it can push others. This is its depth in that chain.
    pub push_depth: u8,
}

/// The state of a follower that its neighbours read in order to avoid it.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(not(feature = "avoidance"), allow(dead_code))]
pub(crate) struct AvoidanceState {
    pub rank: Rank,
    pub velocity: Vec2,
    /// Its preferred direction, before avoidance.
    pub preferred_direction: Vec2,
    /// Whether it is passing through followers of lower priority.
    pub squeezes: bool,
    /// The X and Y of its goal, once it has arrived.
    pub resting_at: Option<Vec2>,
}

#[derive(Clone, Debug)]
pub(crate) struct PlacedBody {
    pub capsule: Capsule,
    pub feet: Vec3,
    /// `None` unless a follower moves it.
    pub avoidance: Option<AvoidanceState>,
}

impl PlacedBody {
    fn bounds(&self) -> Bounds {
        Bounds::of([self.feet]).grown(self.capsule.radius)
    }

    pub fn overlaps(&self, feet: Vec3, radius: f32, height: f32) -> bool {
        self.feet.truncate().distance(feet.truncate()) < self.contact_distance(feet.z, radius, height)
    }

    /// The horizontal distance between axes at which another capsule touches this one. It is 0 if one is above the
    /// other.
    pub fn contact_distance(&self, feet: f32, radius: f32, height: f32) -> f32 {
        let core = |feet: f32, radius: f32, height: f32| {
            [feet + radius.min(height / 2.0), feet + (height - radius).max(height / 2.0)]
        };
        let (own, other) = (core(self.feet.z, self.capsule.radius, self.capsule.height), core(feet, radius, height));
        let apart = (own[0] - other[1]).max(other[0] - own[1]).max(0.0);
        let heights_overlap = self.feet.z < feet + height && feet < self.feet.z + self.capsule.height;
        if heights_overlap { ((self.capsule.radius + radius).powi(2) - apart * apart).max(0.0).sqrt() } else { 0.0 }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Bodies {
    all: SlotMap<Key, PlacedBody>,
    by_place: Grid<Key>,
    goals_given: u64,
}

impl Bodies {
    pub fn new(units: Units) -> Bodies {
        Bodies { all: SlotMap::with_key(), by_place: Grid::new((CELL * units.inch()) as f32), goals_given: 0 }
    }

    pub fn next_seniority(&mut self) -> u64 {
        self.goals_given += 1;
        self.goals_given
    }

    pub fn get(&self, id: BodyId) -> Option<&PlacedBody> {
        self.all.get(id.0)
    }

    pub fn get_mut(&mut self, id: BodyId) -> Option<&mut PlacedBody> {
        self.all.get_mut(id.0)
    }

    /// Visits, in any order, the bodies in those phases whose surface is within a horizontal `distance` of a point.
    pub fn near<'a>(
        &'a self,
        at: Vec3,
        distance: f32,
        phases: &[String],
        mut found: impl FnMut(BodyId, &'a PlacedBody),
    ) {
        self.by_place.visit(&Region::in_plan(at, at, distance), |&key| {
            let body = &self.all[key];
            if (body.feet - at).truncate().length_squared() <= (distance + body.capsule.radius).powi(2)
                && body.capsule.phases.iter().all(|own| phases.contains(own))
            {
                found(BodyId(key), body);
            }
        });
    }

    fn change(&mut self, id: BodyId, change: impl FnOnce(&mut PlacedBody)) -> Result<(), ChangeError> {
        let body = self.all.get_mut(id.0).ok_or(ChangeError::UnknownBody)?;
        let before = body.bounds();
        change(body);
        if body.bounds() != before {
            self.by_place.remove(before, |key| *key == id.0);
            self.by_place.insert(body.bounds(), id.0);
        }
        Ok(())
    }
}

fn check_capsule(capsule: &Capsule) -> Result<(), ChangeError> {
    let in_range = [capsule.radius, capsule.height].iter().all(|size| *size > 0.0 && *size <= MAX_COORDINATE);
    require(in_range, format_args!("a body's radius and height must be over 0, and at most {MAX_COORDINATE}"))?;
    check_position(capsule.at).map(drop)
}

fn check_position(at: [f32; 3]) -> Result<[f32; 3], ChangeError> {
    require(is_in_range(at.into()), format_args!("a body must be within {MAX_COORDINATE} of zero")).map(|()| at)
}

impl World {
    /// Adds a body. A [`Follower`](crate::Follower) adds its own.
    pub fn add_body(&mut self, capsule: Capsule) -> Result<BodyId, ChangeError> {
        check_capsule(&capsule)?;
        let body = PlacedBody { feet: self.graph.to_z_up(capsule.at), capsule, avoidance: None };
        let (place, key) = (body.bounds(), self.bodies.all.insert(body));
        self.bodies.by_place.insert(place, key);
        Ok(BodyId(key))
    }

    /// Moves a body's lowest point. It touches no route and no link, so it is cheap enough for every tick.
    pub fn move_body(&mut self, id: BodyId, to: impl Into<[f32; 3]>) -> Result<(), ChangeError> {
        let feet = self.graph.to_z_up(check_position(to.into())?);
        self.bodies.change(id, |body| (body.capsule.at, body.feet) = (self.graph.to_map_axes(feet), feet))
    }

    /// Replaces a body's capsule, as when a player crouches.
    pub fn set_body(&mut self, id: BodyId, capsule: Capsule) -> Result<(), ChangeError> {
        check_capsule(&capsule)?;
        self.bodies.change(id, |body| (body.feet, body.capsule) = (self.graph.to_z_up(capsule.at), capsule))
    }

    /// Removes a body and returns its capsule.
    pub fn remove_body(&mut self, id: BodyId) -> Result<Capsule, ChangeError> {
        let body = self.bodies.all.remove(id.0).ok_or(ChangeError::UnknownBody)?;
        self.bodies.by_place.remove(body.bounds(), |key| *key == id.0);
        Ok(body.capsule)
    }

    /// A body's capsule, or `None` if it has been removed.
    pub fn body(&self, id: BodyId) -> Option<&Capsule> {
        self.bodies.all.get(id.0).map(|body| &body.capsule)
    }

    /// The bodies that a capsule would overlap, in the order of their ids. For checking a spawn point.
    pub fn bodies_overlapping(&self, capsule: &Capsule) -> Vec<BodyId> {
        let (feet, mut found) = (self.graph.to_z_up(capsule.at), Vec::new());
        self.bodies.near(feet, capsule.radius, &capsule.phases, |id, body| {
            found.extend(body.overlaps(feet, capsule.radius, capsule.height).then_some(id));
        });
        found.sort_unstable();
        found
    }
}
