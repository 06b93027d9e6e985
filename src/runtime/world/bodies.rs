//! Bodies: the capsules of players and other characters. Routes ignore them, and followers keep clear of them.

use glam::{Vec2, Vec3};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::grid::Grid;
use super::intent::{Intent, Rank, Segment, Turn, nearest_on};
use super::{ChangeError, World, require};
use crate::base::collision::Region;
use crate::base::geometry::{Bounds, MAX_COORDINATE, Units, is_in_range};

/// The finest cell size in inches. It is a few bodies wide.
const CELL: f64 = 128.0;

/// Identifies a body in its world. The id of a removed body is not reused.
///
/// It stays valid when a [`Crowd`](crate::Crowd) is saved and restored, so you can save it too.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct BodyId(#[serde(deserialize_with = "crate::base::whole::one")] pub(crate) u64);

/// An upright capsule.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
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
    /// The avoidance groups that it is in, one for each bit. See [`Follower::avoids`](crate::Follower::avoids).
    #[serde(deserialize_with = "crate::base::whole::one")]
    pub groups: u32,
}

impl Capsule {
    /// Creates a capsule that exists in every phase, and is in the first group.
    pub fn new(at: impl Into<[f32; 3]>, radius: f32, height: f32) -> Capsule {
        Capsule { at: at.into(), radius, height, phases: Vec::new(), groups: 1 }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct PlacedBody {
    pub capsule: Capsule,
    pub feet: Vec3,
    /// `None` unless a follower moves it.
    pub follower: Option<FollowerState>,
}

/// The part of a follower's state that other followers read.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct FollowerState {
    pub velocity: Vec2,
    /// The rest of its jump or fall. It cannot stop, so others treat all of this as its body.
    flight: Vec<Segment>,
    /// The best request that it give way, since it last looked.
    pub push: Option<(Rank, BodyId)>,
    intent: Intent,
}

impl PlacedBody {
    pub fn intent(&self) -> Option<&Intent> {
        self.follower.as_ref().map(|state| &state.intent)
    }

    pub fn flight(&self) -> &[Segment] {
        self.follower.as_ref().map_or(&[], |state| &state.flight)
    }

    fn bounds(&self) -> Bounds {
        Bounds::of(self.flight().as_flattened().iter().copied().chain([self.feet])).grown(self.capsule.radius)
    }

    fn turn_bounds(&self) -> Option<Bounds> {
        let turn = self.intent()?.turn.as_ref()?;
        Some(Bounds::of(turn.passage.as_flattened().iter().copied().chain([turn.entry])))
    }

    /// The horizontal offset from another body to this one, or to the nearest point of its flight. `None` if one is
    /// above the other. Followers treat bodies as cylinders, so that none stands on the shoulders of another.
    #[inline]
    pub fn offset_from(&self, feet: Vec3, height: f32) -> Option<Vec2> {
        let (at, [low, high]) = (feet.truncate(), [feet.z - self.capsule.height, feet.z + height]);
        let own = self.overlaps_in_height(feet, height).then(|| self.feet.truncate() - at);
        let ahead = nearest_on(self.flight(), at, [low, high]).map(|(_, point)| point.truncate() - at);
        own.into_iter().chain(ahead).min_by_key(|offset| offset.length_squared().to_bits())
    }

    /// Whether this capsule overlaps another.
    fn overlaps(&self, feet: Vec3, &Capsule { radius, height, .. }: &Capsule) -> bool {
        let core = |feet: f32, radius: f32, height: f32| {
            [feet + radius.min(height / 2.0), feet + (height - radius).max(height / 2.0)]
        };
        let (own, other) = (core(self.feet.z, self.capsule.radius, self.capsule.height), core(feet.z, radius, height));
        let apart = (self.feet - feet).with_z((own[0] - other[1]).max(other[0] - own[1]).max(0.0));
        self.overlaps_in_height(feet, height) && apart.length() < self.capsule.radius + radius
    }

    /// Both bodies must round alike, or one could be left touching the other and unable to move away.
    fn overlaps_in_height(&self, feet: Vec3, height: f32) -> bool {
        self.feet.z < feet.z + height && feet.z < self.feet.z + self.capsule.height
    }

    fn is_in(&self, phases: &[String]) -> bool {
        self.capsule.phases.iter().all(|own| phases.contains(own))
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Bodies {
    all: FxHashMap<BodyId, PlacedBody>,
    by_place: Grid<BodyId>,
    by_turn: Grid<BodyId>,
    /// The last number that was used for an id or a seniority.
    pub numbers_used: u64,
}

impl Bodies {
    pub fn new(units: Units) -> Bodies {
        let grid = Grid::new((CELL * units.inch()) as f32);
        Bodies { all: FxHashMap::default(), by_place: grid.clone(), by_turn: grid, numbers_used: 0 }
    }

    pub fn next_number(&mut self) -> u64 {
        self.numbers_used += 1;
        self.numbers_used
    }

    #[inline]
    pub fn get(&self, id: BodyId) -> Option<&PlacedBody> {
        self.all.get(&id)
    }

    /// Every body, in the order of their ids.
    pub fn sorted(&self) -> Vec<(BodyId, &PlacedBody)> {
        let mut all = Vec::from_iter(self.all.iter().map(|(id, body)| (*id, body)));
        all.sort_unstable_by_key(|(id, _)| *id);
        all
    }

    /// Adds a body under an id that is not in use.
    pub fn insert(&mut self, id: BodyId, body: PlacedBody) {
        self.by_place.insert(body.bounds(), id);
        self.by_turn.replace(None, body.turn_bounds(), id);
        self.all.insert(id, body);
    }

    fn remove(&mut self, id: BodyId) -> Option<PlacedBody> {
        let body = self.all.remove(&id)?;
        self.by_place.replace(Some(body.bounds()), None, id);
        self.by_turn.replace(body.turn_bounds(), None, id);
        Some(body)
    }

    /// Visits, in any order, the bodies in those phases whose bounds touch the region in plan.
    #[inline]
    pub fn near<'a>(&'a self, region: &Region, phases: &[String], mut found: impl FnMut(BodyId, &'a PlacedBody)) {
        self.by_place.visit(region, |id| {
            let body = &self.all[id];
            if body.is_in(phases) {
                found(*id, body);
            }
        });
    }

    /// Like `near`, for the bodies whose turns touch the region.
    pub fn turns_near<'a>(
        &'a self,
        region: &Region,
        phases: &[String],
        mut found: impl FnMut(BodyId, &'a PlacedBody, &'a Turn),
    ) {
        self.by_turn.visit(region, |id| {
            let body = &self.all[id];
            if let Some(turn) = body.intent().and_then(|intent| intent.turn.as_ref()).filter(|_| body.is_in(phases)) {
                found(*id, body, turn);
            }
        });
    }

    /// Changes a body's capsule or position, or its follower's velocity.
    #[inline]
    pub fn change(&mut self, id: BodyId, change: impl FnOnce(&mut PlacedBody)) -> Result<(), ChangeError> {
        let body = self.all.get_mut(&id).ok_or(ChangeError::UnknownBody)?;
        let before = body.bounds();
        change(body);
        self.by_place.replace(Some(before), Some(body.bounds()), id);
        Ok(())
    }

    pub fn set_flight(&mut self, id: BodyId, flight: Vec<Segment>) {
        self.change(id, |body| body.follower.get_or_insert_default().flight = flight).ok();
    }

    pub fn set_intent(&mut self, id: BodyId, change: impl FnOnce(&mut Intent)) {
        let Some(body) = self.all.get_mut(&id) else { return };
        let before = body.turn_bounds();
        change(&mut body.follower.get_or_insert_default().intent);
        self.by_turn.replace(before, body.turn_bounds(), id);
    }

    /// Asks a follower to give way, unless one of a higher rank has asked.
    pub fn push(&mut self, id: BodyId, by: (Rank, BodyId)) {
        if let Some(state) = self.all.get_mut(&id).and_then(|body| body.follower.as_mut()) {
            state.push = Some(state.push.map_or(by, |known| known.min(by)));
        }
    }
}

pub(crate) fn check_capsule(capsule: &Capsule) -> Result<(), ChangeError> {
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
        let id = BodyId(self.bodies.next_number());
        self.bodies.insert(id, PlacedBody { feet: self.graph.to_z_up(capsule.at), capsule, follower: None });
        Ok(id)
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
        self.bodies.remove(id).map(|body| body.capsule).ok_or(ChangeError::UnknownBody)
    }

    /// A body's capsule, or `None` if it has been removed.
    pub fn body(&self, id: BodyId) -> Option<&Capsule> {
        self.bodies.get(id).map(|body| &body.capsule)
    }

    /// The bodies that a capsule would overlap, in the order of their ids. For checking a spawn point.
    pub fn bodies_overlapping(&self, capsule: &Capsule) -> Vec<BodyId> {
        let (feet, mut found) = (self.graph.to_z_up(capsule.at), Vec::new());
        self.bodies.near(&Region::in_plan(feet, feet, capsule.radius), &capsule.phases, |id, body| {
            found.extend(body.overlaps(feet, capsule).then_some(id));
        });
        found.sort_unstable();
        found
    }
}
