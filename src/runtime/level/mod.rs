//! A level without its nodes and links: collision, hulls, gates and areas. It is all that a probe needs.

mod changes;
mod entities;
mod hull_rules;
mod items;

use std::sync::OnceLock;

use glam::{DVec3, Vec3};

pub(crate) use changes::ChangedRegions;
pub(crate) use entities::Entities;
pub use entities::{Entity, EntityId, EntityKind, Opening};
#[cfg(feature = "compile")]
pub(crate) use hull_rules::Characters;
pub(crate) use hull_rules::HullRules;
use hull_rules::HullView;
pub(crate) use items::{Area, Areas, Header, id};
pub use items::{Gate, GateId, GateKind, HullId, Settings, SolidId};

use crate::base::collision::{Region, SolidSet, SolidShape, Solids, TiledSolids, Tiles};
use crate::base::geometry::{Body, Bounds, Hull, Move, Tolerance};
use crate::runtime::probe::{
    BuiltFloor, Cause, FloorMap, HullParams, Pose, ProbeFailure, Prober, Reusable, Scratch, Stance, WalkResult,
};

/// Working out the planes of this many convex solids takes some tens of milliseconds.
const MAX_WARMED_SOLIDS: usize = 8192;

/// The shapes that a [`Level`] is made from. Its fields of the same names describe them.
pub(crate) struct Geometry {
    pub solids: TiledSolids,
    pub gate_solids: SolidSet,
    pub decks: SolidSet,
    pub water: SolidSet,
    pub areas: Areas,
    pub starts: Vec<[f32; 3]>,
}

impl Default for Geometry {
    fn default() -> Geometry {
        let (gate_solids, decks, water, areas, starts) = Default::default();
        Geometry { solids: TiledSolids::new(Tiles::default(), 0), gate_solids, decks, water, areas, starts }
    }
}

pub(crate) struct Level {
    pub header: Header,
    /// The static solids. Each one's owner is a [`SolidId`].
    pub solids: TiledSolids,
    /// The solids of movables and controllers. Each one's owner is a [`GateId`].
    pub gate_solids: SolidSet,
    /// The solids of platforms. Each one's owner is a [`GateId`].
    pub decks: SolidSet,
    pub water: SolidSet,
    pub areas: Areas,
    /// Where players' feet start, in the map's axes.
    pub starts: Vec<[f32; 3]>,
    /// The areas of the teleporters and pads, in order.
    triggers: Vec<(u32, EntityId)>,
    /// The areas of those that have a gate.
    pub switched_triggers: Vec<(u32, GateId)>,
    /// One per hull.
    params: Vec<HullParams>,
    /// One per hull.
    views: Vec<HullView>,
    /// One per hull. It is empty if the graph's file has none, until it is built.
    floors: Vec<OnceLock<FloorMap>>,
    pub uses_floor_maps: bool,
    /// One per gate.
    gate_bounds: OnceLock<Vec<Option<Bounds>>>,
}

impl Level {
    /// The hulls must be valid.
    pub fn new(header: Header, geometry: Geometry) -> Level {
        let Geometry { solids, gate_solids, decks, water, areas, starts } = geometry;
        let params = |hull| HullParams::new(hull, header.frame.tolerance(), header.settings.settle_depth);
        let triggers = Vec::from_iter(header.entities.triggers());
        let switched = |&(area, entity): &(u32, EntityId)| Some((area, header.entities.list[entity.index()].gate?));
        Level {
            switched_triggers: triggers.iter().filter_map(switched).collect(),
            triggers,
            params: header.hulls.iter().map(params).collect(),
            views: header.hulls.iter().map(|_| HullView::default()).collect(),
            uses_floor_maps: true,
            gate_bounds: OnceLock::new(),
            floors: header.hulls.iter().map(|_| OnceLock::new()).collect(),
            header,
            solids,
            gate_solids,
            decks,
            water,
            areas,
            starts,
        }
    }

    /// A copy that shares the tiles of this level, and has no floor maps.
    pub fn share(&self) -> Level {
        let geometry = Geometry {
            solids: self.solids.share(),
            gate_solids: self.gate_solids.clone(),
            decks: self.decks.clone(),
            water: self.water.clone(),
            areas: self.areas.clone(),
            starts: self.starts.clone(),
        };
        Level::new(self.header.clone(), geometry)
    }

    /// Unpacks the floor maps and, in a small level, all that a probe would otherwise prepare on first use.
    pub fn warm(&self) {
        self.solids.prepare_if_small();
        self.floor_maps().flatten().for_each(|map| _ = map.unpack());
        let is_loaded = self.solids.is_loaded();
        let shapes = is_loaded.then(|| self.solids.iter()).into_iter().flatten().chain(self.gate_solids.iter());
        let convex =
            shapes.filter_map(|(_, shape)| if let SolidShape::Convex(solid) = shape { Some(solid) } else { None });
        for solid in convex.take(MAX_WARMED_SOLIDS) {
            self.header.hulls.iter().for_each(|hull| _ = solid.planes(hull.shape));
        }
        self.hull_ids().for_each(|hull| _ = (self.solids_of(hull), self.areas_of(hull)));
    }

    pub fn settings(&self) -> &Settings {
        &self.header.settings
    }

    pub fn tolerance(&self) -> Tolerance {
        self.header.frame.tolerance()
    }

    pub fn hull(&self, hull: HullId) -> &Hull {
        &self.header.hulls[hull.index()]
    }

    pub fn hull_ids(&self) -> impl Iterator<Item = HullId> + use<> {
        (0..self.header.hulls.len() as u32).map(HullId)
    }

    pub fn gates(&self) -> &[Gate] {
        &self.header.gates
    }

    pub fn entity(&self, entity: EntityId) -> &Entity {
        &self.header.entities.list[entity.index()]
    }

    /// The bounds of a gate's solids, if it has any.
    pub fn gate_bounds(&self, gate: GateId) -> Option<Bounds> {
        self.gate_bounds.get_or_init(|| {
            let mut all = vec![None::<Bounds>; self.gates().len()];
            for (tag, shape) in self.gate_solids.iter().chain(self.decks.iter()) {
                let (known, new) = (&mut all[tag.owner as usize], shape.bounds());
                *known = Some(known.map_or(new, |old| Bounds::of([old.min, old.max, new.min, new.max])));
            }
            all
        })[gate.index()]
    }

    pub fn find_gate(&self, name: &str) -> Option<GateId> {
        self.gates().binary_search_by(|gate| gate.name.as_str().cmp(name)).ok().map(|index| GateId(index as u32))
    }

    /// For each of this level's gates, the gate of the same name in `other`.
    pub fn gates_in(&self, other: &Level) -> Vec<Option<GateId>> {
        self.gates().iter().map(|gate| other.find_gate(&gate.name)).collect()
    }

    pub fn starts_locked(&self, gate: GateId, hull: HullId) -> bool {
        let differs = self.header.hull_rules.inverted_player_locks.binary_search(&gate).is_ok();
        self.gates()[gate.index()].locked != (differs && self.hull(hull).player)
    }

    pub fn params(&self, hull: HullId) -> &HullParams {
        &self.params[hull.index()]
    }

    /// The probe parameters for a hull that is not one of the level's, such as a resized copy.
    pub fn params_of(&self, hull: &Hull) -> HullParams {
        HullParams::new(hull, self.tolerance(), self.settings().settle_depth)
    }

    /// The static solids that stop the hull.
    #[inline]
    pub fn solids_of(&self, hull: HullId) -> &(dyn Solids + Sync) {
        self.views[hull.index()].solids(&self.solids, &self.header.hull_rules, self.hull(hull))
    }

    /// The areas, as volumes to test the hull's feet against.
    #[inline]
    pub fn areas_of(&self, hull: HullId) -> &Areas {
        self.views[hull.index()].areas(self, hull)
    }

    pub fn prober<'a>(&'a self, hull: HullId, scratch: &'a mut Scratch) -> Prober<'a> {
        self.prober_as(hull, self.params(hull), scratch)
    }

    /// A prober that collides with the hull's solids, and has other sizes or limits.
    pub fn prober_as<'a>(&'a self, hull: HullId, params: &'a HullParams, scratch: &'a mut Scratch) -> Prober<'a> {
        let [decks, water] = [&self.decks, &self.water].map(|set| (set.len() > 0).then_some(set));
        Prober { decks, water, ..Prober::new(self.solids_of(hull), params, scratch) }
    }

    /// Where a path of the feet first enters an area that the map bans to the hull.
    pub fn first_ban(&self, hull: HullId, path: &[DVec3]) -> Option<ProbeFailure> {
        let is_banned = |area: u32| self.areas.list[area as usize].bans(&self.hull(hull).allow);
        self.first_area(hull, path, is_banned).map(|(at, _)| ProbeFailure::new(Cause::Banned, at))
    }

    /// Where a path of the feet first enters one of the areas that `counts` selects, and that area's index.
    pub fn first_area(&self, hull: HullId, path: &[DVec3], counts: impl Fn(u32) -> bool) -> Option<(DVec3, u32)> {
        let feet = Body::feet(self.tolerance());
        path.windows(2).find_map(|leg| {
            let mut first = None::<(f64, u32)>;
            self.areas_of(hull).solids.visit(&Region::swept(&feet, leg[0], leg[1]), &mut |solid| {
                if counts(solid.owner)
                    && let Some([enter, _]) = solid.overlap(&feet, leg[0], leg[1])
                    && first.is_none_or(|known| (enter, solid.owner) < known)
                {
                    first = Some((enter, solid.owner));
                }
            });
            first.map(|(enter, area)| (leg[0].lerp(leg[1], enter), area))
        })
    }

    /// Whether it has any teleporter or pad that other moves keep out of.
    pub fn has_triggers(&self) -> bool {
        !self.triggers.is_empty()
    }

    /// The teleporter or pad that an area belongs to.
    pub fn trigger_of(&self, area: u32) -> Option<EntityId> {
        self.triggers.binary_search_by_key(&area, |&(own, _)| own).ok().map(|index| self.triggers[index].1)
    }

    /// The teleporter or pad whose area is within an inch of the feet.
    pub fn trigger_near(&self, hull: HullId, feet: Vec3) -> Option<EntityId> {
        let (inch, at, mut found) = (self.tolerance().inch, feet.as_dvec3(), None);
        let near = Body { half: inch, below: inch, above: 2.0 * inch, ..Body::POINT };
        self.areas_of(hull).solids.visit(&Region::swept(&near, at, at), &mut |solid| {
            found = found.max(solid.overlap(&near, at, at).and_then(|_| self.trigger_of(solid.owner)));
        });
        found
    }

    /// How far apart two poses may be and still be tested for a link.
    pub fn range_between(&self, a: Pose, b: Pose) -> f32 {
        let flying = a.stance == Stance::Flying || b.stance == Stance::Flying;
        if flying { self.settings().air_link_range } else { self.settings().link_range }
    }

    /// The greatest horizontal distance between a climb node and the hull that hangs at it.
    pub fn hang_offset(&self, hull: HullId) -> f32 {
        self.hull(hull).width + 16.0 * self.header.frame.units.inch() as f32
    }

    /// The greatest horizontal distance between two nodes that are within link range for the hull.
    pub fn pair_radius(&self, hull: HullId, flies: bool) -> f32 {
        let Settings { link_range, air_link_range, .. } = *self.settings();
        let range = if flies { link_range.max(air_link_range) } else { link_range };
        range + 2.0 * self.hang_offset(hull)
    }

    /// The hull's floor map. If there is none yet, `make` makes it.
    pub fn floor_map_or(&self, hull: HullId, make: impl FnOnce(&mut FloorMap)) -> &FloorMap {
        // Build outside `get_or_init`. While a rayon thread waits for the tiles it may run another call to this
        // method, which would deadlock.
        self.floors[hull.index()].get().unwrap_or_else(|| {
            let mut map = FloorMap::new(self.params(hull));
            make(&mut map);
            self.floors[hull.index()].get_or_init(|| map)
        })
    }

    /// Every hull's floor map, in use or not.
    pub fn floor_maps(&self) -> impl Iterator<Item = Option<&FloorMap>> {
        self.floors.iter().map(OnceLock::get)
    }

    #[inline]
    pub fn floor_map(&self, hull: HullId) -> Option<&FloorMap> {
        self.floors[hull.index()].get().filter(|_| self.uses_floor_maps)
    }

    /// Builds a floor map round the poses in which the hull stands at its nodes.
    pub fn map_floor(
        &self,
        map: &mut FloorMap,
        hull: HullId,
        poses: &[Option<Pose>],
        old: Option<Reusable<'_>>,
    ) -> BuiltFloor {
        let stands = |pose: &Pose| pose.stance == Stance::Standing && self.hull(hull).moves.contains(Move::Walk);
        let points = Vec::from_iter(poses.iter().map(|pose| Some(pose.filter(stands)?.at)));
        map.build(self.solids_of(hull), &points, self.settings().link_range, old)
    }

    /// Where the hull settles from a point. `None` if the floor map has no answer, so that a probe is needed.
    #[inline]
    pub fn cached_rest(&self, hull: HullId, at: Vec3) -> Option<Pose> {
        let pose = Pose::standing(self.floor_map(hull)?.settle(at)?);
        (!self.is_near_deck(hull, pose, pose) && !self.may_be_too_deep(hull, pose, pose)).then_some(pose)
    }

    /// The result of a walk, whatever gates it passes. `None` if the floor map has no answer, so that a probe is needed.
    #[inline]
    pub fn cached_walk(&self, hull: HullId, from: Pose, to: Pose) -> Option<WalkResult> {
        let both_stand = (from.stance, to.stance) == (Stance::Standing, Stance::Standing);
        let map = self.floor_map(hull).filter(|_| both_stand && !self.is_near_deck(hull, from, to))?;
        let is_sure =
            |result: &WalkResult| !matches!(result, WalkResult::Passes(_)) || !self.may_be_too_deep(hull, from, to);
        map.walk(from.at, to.at).filter(is_sure)
    }

    /// About how far a walk gets before it leaves the floor. `None` if the floor map has no answer.
    #[inline]
    pub fn cached_free_distance(&self, hull: HullId, from: Pose, to: Pose) -> Option<f32> {
        let is_plain = from.stance == Stance::Standing && !self.is_near_deck(hull, from, to);
        self.floor_map(hull)
            .filter(|_| is_plain && !self.may_be_too_deep(hull, from, to))?
            .free_distance(from.at, to.at)
    }

    /// Whether a platform may lie over or under the line between two poses. The floor map leaves platforms out.
    #[inline]
    pub fn is_near_deck(&self, hull: HullId, from: Pose, to: Pose) -> bool {
        self.is_near(&self.decks, hull, from, to)
    }

    #[inline]
    fn is_near(&self, solids: &SolidSet, hull: HullId, from: Pose, to: Pose) -> bool {
        let half = || self.params(hull).half_width() as f32 * 1.01;
        solids.len() > 0 && solids.may_touch(&Region::in_plan(from.at, to.at, half()))
    }

    #[inline]
    fn may_be_too_deep(&self, hull: HullId, from: Pose, to: Pose) -> bool {
        self.hull(hull).wade.is_some() && self.is_near(&self.water, hull, from, to)
    }
}
