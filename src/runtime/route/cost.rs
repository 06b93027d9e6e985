//! What a move costs one traveller: its length, scaled by areas and the traveller's own factors, plus danger.
//!
//! Areas, dangers and stale places are measured along the path of the hull's feet.

use glam::{DVec3, Vec3};
use smallvec::SmallVec;

use super::trip::{Probing, Trip};
use crate::base::collision::Region;
use crate::base::geometry::Move;
use crate::runtime::graph::Endpoint;
use crate::runtime::probe::{Cause, Pose, ProbeFailure};
use crate::runtime::world::PlacedDanger;

/// The factor on travel inside a ban, for one who starts there. It is large so that the shortest way out is the cheapest.
const ESCAPE_FACTOR: f32 = 100.0;

/// A move to price.
#[derive(Clone, Copy)]
pub(crate) struct Motion<'a> {
    pub by: Move,
    pub from: Pose,
    pub to: Pose,
    /// Its cost before any factor.
    pub base: f32,
    /// Those of a forced link.
    pub tags: &'a [String],
    /// A jump's, if its arc is already known.
    pub apex: Option<f32>,
}

impl Motion<'_> {
    pub fn new(by: Move, from: Pose, to: Pose) -> Motion<'static> {
        Motion { by, from, to, base: from.at.distance(to.at) * by.cost_factor(), tags: &[], apex: None }
    }
}

impl<'a> Trip<'a> {
    pub fn tag_factor(&self, tags: &[String]) -> f32 {
        let costs = &self.traveller.costs;
        tags.iter().filter_map(|tag| costs.tags.get(tag)).product()
    }

    /// The least by which anything scales a cost, so that the search's estimates stay lower bounds.
    pub fn least_factor(&self) -> f32 {
        let costs = &self.traveller.costs;
        let of_areas = self.graph.level.areas.list.iter().map(|area| area.cost).fold(1.0, f32::min);
        // One area and one link may both have a tag.
        let of_tags: f32 = costs.tags.values().map(|factor| factor.min(1.0).powi(2)).product();
        // The search divides by it.
        (of_areas * of_tags * costs.moves.values().copied().fold(1.0, f32::min)).max(1.0e-12)
    }

    /// No route between the two costs less.
    pub fn least_cost(&self, from: Endpoint, to: Endpoint) -> f32 {
        from.pose.at.distance(to.pose.at) * self.least_factor() * self.graph.indexed(self.hull).cost_per_length()
    }

    /// Whether an area, a danger or a stale place lies over or under the move, so that its price depends on its path.
    pub fn needs_path(&self, from: Vec3, to: Vec3) -> bool {
        if !self.is_priced {
            return false;
        }
        let (region, areas) = (self.line_in_plan(from, to), &self.graph.level.areas_of(self.hull).solids);
        let mut stale = self.view.world.stale.seen_by(self.hull, &self.traveller.phases).map(|place| place.bounds());
        areas.len() > 0 && areas.may_touch(&region)
            || self.dangers_over(from, to).next().is_some()
            || stale.any(|place| region.touches(place.min, place.max))
    }

    fn line_in_plan(&self, from: Vec3, to: Vec3) -> Region {
        Region::in_plan(from, to, self.graph.level.tolerance().rounding() as f32)
    }

    /// The dangers that the traveller fears, and that the line crosses in plan.
    pub fn dangers_over(&self, from: Vec3, to: Vec3) -> impl Iterator<Item = &'a PlacedDanger> + use<'a> {
        let fears = &self.traveller.costs.fears;
        self.view.dangers_near(self.line_in_plan(from, to)).into_iter().filter(move |placed| {
            let tags = &placed.danger.tags;
            placed.meets_in_plan(from, to)
                && (tags.is_empty() || fears.as_ref().is_none_or(|fears| fears.iter().any(|fear| tags.contains(fear))))
        })
    }

    /// The cost of a move that the level allows or the mapper forced. It is probed again if its path matters.
    pub fn price(&mut self, motion: Motion<'_>, probing: Probing) -> Result<f32, ProbeFailure> {
        if !self.needs_path(motion.from.at, motion.to.at) {
            return self.price_in_the_open(motion);
        }
        self.prober_for(probing).retrace(motion.by, motion.from, motion.to, motion.apex);
        self.price_along(motion, &self.scratch.probe.feet())
    }

    /// The cost of the move that was just proved.
    pub fn price_proved(&self, motion: Motion<'_>) -> Result<f32, ProbeFailure> {
        if self.needs_path(motion.from.at, motion.to.at) {
            self.price_along(motion, &self.scratch.probe.feet())
        } else {
            self.price_in_the_open(motion)
        }
    }

    /// The cost that a move would have if its path were straight.
    pub fn estimate(&self, motion: Motion<'_>) -> Option<f32> {
        self.price_along(motion, &[motion.from, motion.to].map(|end| self.graph.level.params(self.hull).feet(end))).ok()
    }

    /// The cost of a move for which [`needs_path`](Trip::needs_path) is false.
    pub fn price_in_the_open(&self, motion: Motion<'_>) -> Result<f32, ProbeFailure> {
        if !self.is_priced {
            return Ok(motion.base);
        }
        let of_move = self.traveller.costs.moves.get(&motion.by).copied().unwrap_or(1.0);
        let cost = motion.base * of_move * self.tag_factor(motion.tags);
        if cost.is_finite() { Ok(cost) } else { Err(ProbeFailure::new(Cause::Banned, motion.from.at.as_dvec3())) }
    }

    /// A move may leave a ban that it starts in, and may not enter one.
    fn price_along(&self, motion: Motion<'_>, feet: &[DVec3]) -> Result<f32, ProbeFailure> {
        let (cost, Motion { by, from, to, .. }) = (self.price_in_the_open(motion)?, motion);
        if !self.is_priced {
            return Ok(cost);
        }
        // A centred hull in flight meets dangers and stale places with its middle.
        let to_middle = [from, to].map(|end| end.at.as_dvec3() - self.graph.level.params(self.hull).feet(end));
        let lift = to_middle[0].min(to_middle[1]);
        if let Some(at) = self.first_stale(by, feet, lift) {
            return Err(ProbeFailure::new(Cause::Stale, at));
        }
        // A teleport is nowhere in between.
        if by == Move::Teleport {
            return if self.is_in_ban(to) { Err(ProbeFailure::new(Cause::Banned, to.at.as_dvec3())) } else { Ok(cost) };
        }
        let (mut length, mut weighted, mut is_out) = (0.0, 0.0, false);
        let mut starts_inside = None;
        for piece in self.pieces(feet, lift) {
            let is_banned = piece.factor.is_infinite();
            // A start on the very edge is outside.
            if is_banned && (is_out || !*starts_inside.get_or_insert_with(|| self.is_in_ban(from))) {
                return Err(ProbeFailure::new(Cause::Banned, piece.from));
            }
            is_out |= piece.is_clear(self.graph.level.tolerance());
            // A riser adds nothing to a walk's length.
            let way = piece.to - piece.from;
            let weight = if by == Move::Walk { way.truncate().length() } else { way.length() };
            length += weight;
            weighted += weight * f64::from(if is_banned { ESCAPE_FACTOR } else { piece.factor });
        }
        let extra = |placed: &PlacedDanger| {
            let along: f64 = feet.windows(2).map(|leg| placed.cost_along(leg[0] + lift, leg[1] + lift)).sum();
            along * f64::from(self.tag_factor(&placed.danger.tags))
        };
        // An avoided danger is a ban, and was counted as one.
        let mut extras: SmallVec<[f64; 8]> =
            self.dangers_over(from.at, to.at).map(extra).filter(|extra| extra.is_finite()).collect();
        // A sum of floats depends on its order.
        extras.sort_unstable_by(f64::total_cmp);
        let mean_factor = if length > 0.0 { weighted / length } else { 1.0 };
        Ok(((f64::from(cost) * mean_factor + extras.iter().sum::<f64>()) as f32).min(f32::MAX))
    }

    fn first_stale(&self, by: Move, feet: &[DVec3], lift: DVec3) -> Option<DVec3> {
        let point = |at: &DVec3| (at + lift).as_vec3();
        let (from, to) = (point(feet.first()?), point(feet.last()?));
        let mut places = self.view.world.stale.seen_by(self.hull, &self.traveller.phases);
        let met = places.find(|place| match by.is_probed() {
            false => place.holds(to),
            // One who is already there may leave, even if a step first brings it nearer.
            true if place.holds(from) => place.lies_ahead(from, to),
            true => feet.windows(2).any(|leg| place.lies_ahead(point(&leg[0]), point(&leg[1]))),
        });
        met.map(|place| place.bounds().centre().as_dvec3())
    }
}
