//! Computes what a move costs one traveller: its length, scaled by areas and the traveller's factors, plus danger.
//!
//! Areas, dangers and stale places are measured along the path of the hull's feet.

use std::cell::OnceCell;

use glam::{DVec3, Vec3};
use smallvec::SmallVec;

use super::filter::QueryFilter;
use super::modifiers::influence_radius;
use super::{Costs, RequestError};
use crate::base::collision::{Region, Solid, Solids};
use crate::base::geometry::{Body, Move, Tolerance};
use crate::runtime::graph::Endpoint;
use crate::runtime::level::{HullId, Level};
use crate::runtime::probe::{Cause, Pose, ProbeFailure};
use crate::runtime::world::PlacedDanger;

/// The cost factor inside a ban, for a traveller that starts there. It is large, so the shortest exit is the cheapest.
const ESCAPE_FACTOR: f32 = 100.0;

/// A path is tested twice, shifted slightly along and against this direction. No wall is likely to be parallel to it.
const SIDE_SHIFT: DVec3 = DVec3::new(0.37, 0.61, 0.0);

/// A move whose cost is to be computed.
#[derive(Clone, Copy)]
pub(crate) struct Motion<'a> {
    pub by: Move,
    pub from: Pose,
    pub to: Pose,
    /// The cost before the factors of areas and of the traveller.
    pub base_cost: f32,
    /// The tags of a forced link.
    pub tags: &'a [String],
    /// A jump's apex, if its arc is already known.
    pub apex: Option<f32>,
    /// Whether it may touch teleporters and pads, because it was made for one or the mapper forced it.
    pub ignores_triggers: bool,
}

impl Motion<'_> {
    pub fn new(by: Move, from: Pose, to: Pose) -> Motion<'static> {
        Motion {
            by,
            from,
            to,
            base_cost: from.at.distance(to.at) * by.cost_factor(),
            tags: &[],
            apex: None,
            ignores_triggers: false,
        }
    }
}

/// A straight piece of a path, over which the cost factor is constant.
pub(crate) struct Piece {
    pub from: DVec3,
    pub to: DVec3,
    /// Infinite in a ban.
    factor: f32,
}

impl Piece {
    /// Whether the piece is outside every ban, and is longer than the crack between two bans that touch.
    pub fn is_clear(&self, tolerance: Tolerance) -> bool {
        self.factor.is_finite() && self.from.distance(self.to) > tolerance.rounding()
    }
}

/// The solids of the areas that are banned to one traveller.
pub(crate) struct Bans<'a> {
    level: &'a Level,
    hull: HullId,
    costs: &'a Costs,
    /// See [`QueryFilter::live_triggers`].
    live_triggers: SmallVec<[u32; 4]>,
    ignores_triggers: bool,
}

impl Bans<'_> {
    fn includes(&self, index: u32) -> bool {
        let (area, trigger) = (&self.level.areas.list[index as usize], self.level.trigger_of(index));
        let is_on = match trigger.map(|entity| self.level.entity(entity).gate) {
            Some(_) if self.ignores_triggers => false,
            Some(Some(_)) => self.live_triggers.binary_search(&index).is_ok(),
            _ => area.exclude,
        };
        is_on
            && !area.is_allowed(&self.level.hull(self.hull).allow)
            && !area.is_allowed(&self.costs.allow)
            && !self.costs.ignores_banned_areas
            || area.tags.iter().any(|tag| self.costs.tags.get(tag) == Some(&f32::INFINITY))
    }
}

impl Solids for Bans<'_> {
    fn visit(&self, region: &Region, found: &mut dyn FnMut(Solid<'_>)) {
        self.level.areas_of(self.hull).solids.visit(region, &mut |solid| {
            if self.includes(solid.owner) {
                found(solid);
            }
        });
    }
}

/// One traveller's costs in one world. It never probes: the caller supplies the path.
pub(crate) struct CostModel<'a> {
    pub filter: QueryFilter<'a>,
    level: &'a Level,
    factors: &'a Costs,
    /// Whether any cost may differ from the compiled cost.
    pub alters_costs: bool,
    traveller_factor: OnceCell<f32>,
}

impl<'a> CostModel<'a> {
    pub fn new(filter: QueryFilter<'a>) -> Result<CostModel<'a>, RequestError> {
        let (level, factors) = (&filter.graph.level, &filter.traveller.costs);
        factors.check()?;
        let alters_costs = filter.view.has_dangers()
            || filter.view.world.stale.any_for(filter.hull_id)
            || !level.areas.list.is_empty()
            || *factors != Costs::default();
        Ok(CostModel { filter, level, factors, alters_costs, traveller_factor: OnceCell::new() })
    }

    /// Whether blockers or costs may change the compiled links, so that a search must use the link cache.
    pub fn alters_links(&self) -> bool {
        self.filter.heeds_blockers || self.alters_costs
    }

    /// Whether the traveller may meet a blocker, a danger or a stale place.
    pub fn has_live_modifiers(&self) -> bool {
        let QueryFilter { ref view, hull_id, heeds_blockers, .. } = self.filter;
        heeds_blockers || view.has_dangers() || view.world.stale.any_for(hull_id)
    }

    /// A lower bound on the factor by which the traveller's own costs scale any cost.
    pub fn traveller_factor(&self) -> f32 {
        *self.traveller_factor.get_or_init(|| {
            // A tag can apply twice: through an area and through a link.
            let of_tags: f32 = self.factors.tags.values().map(|factor| factor.min(1.0).powi(2)).product();
            // The heuristic divides by the result.
            (of_tags * self.factors.moves.values().copied().fold(1.0, f32::min)).max(1.0e-12)
        })
    }

    /// A lower bound on the factor that scales the cost of any move within `radius` of a point.
    pub fn min_factor_within(&self, at: Vec3, radius: f32) -> f32 {
        let discounts = self.filter.indexed().discounts();
        let near = discounts.filter(|discounts| discounts.is_within(self.filter.graph, at, radius));
        self.traveller_factor() * near.map_or(1.0, |discounts| discounts.factor)
    }

    /// Like `min_factor_within`, for the links or the joins at a point, and their detours.
    pub fn min_factor_near(&self, at: Vec3) -> f32 {
        self.min_factor_within(at, influence_radius(&self.filter))
    }

    /// A lower bound on the cost of a route between two points, if its base cost is at least `base_cost`.
    pub fn min_cost_between(&self, from: Vec3, to: Vec3, base_cost: f32) -> f32 {
        let discounted = self.filter.indexed().discounts().map_or(base_cost, |discounts| {
            let [first, last] = [from, to].map(|at| discounts.full_price_radius(self.filter.graph, at));
            discounts.min_cost(base_cost, first + last)
        });
        discounted * self.traveller_factor()
    }

    /// A lower bound on the cost of any route between two places.
    pub fn min_cost(&self, from: Endpoint, to: Endpoint) -> f32 {
        let (from, to) = (from.pose.at, to.pose.at);
        self.min_cost_between(from, to, from.distance(to)) * self.filter.indexed().cost_per_length()
    }

    /// Whether an area, a danger or a stale place lies over or under the move, so that its cost depends on its path.
    pub fn needs_path(&self, from: Vec3, to: Vec3) -> bool {
        if !self.alters_costs {
            return false;
        }
        let QueryFilter { ref view, traveller, hull_id, .. } = self.filter;
        let mut stale = view.world.stale.seen_by(hull_id, &traveller.phases).map(|place| place.bounds());
        self.crosses_area(from, to)
            || self.dangers_over(from, to).next().is_some()
            || stale.any(|place| self.region_over(from, to).touches(place.min, place.max))
    }

    /// The cost of a move without areas, dangers and stale places. It is exact if `needs_path` is false.
    pub fn flat_cost(&self, motion: Motion<'_>) -> Result<f32, ProbeFailure> {
        if !self.alters_costs {
            return Ok(motion.base_cost);
        }
        let of_move = self.factors.moves.get(&motion.by).copied().unwrap_or(1.0);
        let cost = motion.base_cost * of_move * self.tag_factor(motion.tags);
        if cost.is_finite() { Ok(cost) } else { Err(ProbeFailure::new(Cause::Banned, motion.from.at.as_dvec3())) }
    }

    /// The cost that a move would have if its path were straight.
    pub fn estimate_cost(&self, motion: Motion<'_>) -> Option<f32> {
        self.cost_along(motion, &[self.feet(motion.from), self.feet(motion.to)]).ok()
    }

    /// The cost of a move whose path is `feet`. A move may leave a ban that it starts in, but may not enter one.
    pub fn cost_along(&self, motion: Motion<'_>, feet: &[DVec3]) -> Result<f32, ProbeFailure> {
        let (cost, Motion { by, from, to, .. }) = (self.flat_cost(motion)?, motion);
        if !self.alters_costs {
            return Ok(cost);
        }
        // For a centred hull in flight, dangers and stale places are measured at its centre.
        let lift = self.lift(from).min(self.lift(to));
        if let Some(at) = self.first_stale(by, feet, lift) {
            return Err(ProbeFailure::new(Cause::Stale, at));
        }
        let bans = || Bans { ignores_triggers: motion.ignores_triggers, ..self.bans() };
        // A teleport has no path, so only its destination counts.
        if by == Move::Teleport {
            return if self.is_in(&bans(), to) {
                Err(ProbeFailure::new(Cause::Banned, to.at.as_dvec3()))
            } else {
                Ok(cost)
            };
        }
        let (mut length, mut weighted, mut has_left_ban, mut starts_inside) = (0.0, 0.0, false, None);
        let has_pieces = self.bans_tags() || self.crosses_area(from.at, to.at);
        for piece in if has_pieces { self.cut(&bans(), feet, lift) } else { SmallVec::new() } {
            let is_banned = piece.factor.is_infinite();
            // A start exactly on the edge of a ban is outside it.
            if is_banned && (has_left_ban || !*starts_inside.get_or_insert_with(|| self.is_in_ban(from))) {
                return Err(ProbeFailure::new(Cause::Banned, piece.from));
            }
            has_left_ban |= piece.is_clear(self.level.tolerance());
            // The riser of a stair adds nothing to a walk's length.
            let offset = piece.to - piece.from;
            let weight = if by == Move::Walk { offset.truncate().length() } else { offset.length() };
            length += weight;
            weighted += weight * f64::from(if is_banned { ESCAPE_FACTOR } else { piece.factor });
        }
        let danger_cost = |placed: &PlacedDanger| {
            let along: f64 = feet.windows(2).map(|leg| placed.cost_along(leg[0] + lift, leg[1] + lift)).sum();
            along * f64::from(self.tag_factor(&placed.danger.tags))
        };
        // A danger with an infinite factor was already handled as a ban.
        let mut extras: SmallVec<[f64; 8]> =
            self.dangers_over(from.at, to.at).map(danger_cost).filter(|extra| extra.is_finite()).collect();
        // The dangers come in no fixed order, and a sum of floats depends on its order.
        extras.sort_unstable_by(f64::total_cmp);
        let mean_factor = if length > 0.0 { weighted / length } else { 1.0 };
        Ok(((f64::from(cost) * mean_factor + extras.iter().sum::<f64>()) as f32).min(f32::MAX))
    }

    /// Cuts a path where it enters or leaves an area or a banned danger. Dangers are tested at `lift` above the feet.
    pub fn pieces(&self, feet: &[DVec3], lift: DVec3) -> SmallVec<[Piece; 8]> {
        self.cut(&self.bans(), feet, lift)
    }

    fn cut(&self, bans: &Bans<'_>, feet: &[DVec3], lift: DVec3) -> SmallVec<[Piece; 8]> {
        let tolerance = self.level.tolerance();
        let (body, shift) = (Body::feet(tolerance), SIDE_SHIFT * tolerance.rounding() / 8.0);
        // Each interval inside an area or a banned danger, with its factor and which of the two shifted paths it is on.
        let mut spans = SmallVec::<[([f64; 2], f32, usize); 8]>::new();
        let mut pieces = SmallVec::new();
        let bans_tags = self.bans_tags();
        for leg in feet.windows(2) {
            let (from, to) = (leg[0], leg[1]);
            spans.clear();
            let region = Region::swept(&Body { half: tolerance.rounding(), ..body }, from, to);
            self.level.areas_of(self.filter.hull_id).solids.visit(&region, &mut |solid| {
                let area = &self.level.areas.list[solid.owner as usize];
                let factor =
                    if bans.includes(solid.owner) { f32::INFINITY } else { area.cost * self.tag_factor(&area.tags) };
                for (side, shift) in [shift, -shift].into_iter().enumerate() {
                    spans.extend(solid.overlap(&body, from + shift, to + shift).map(|span| (span, factor, side)));
                }
            });
            if bans_tags {
                let dangers = self.dangers_over(from.as_vec3(), to.as_vec3());
                let banned = dangers.filter(|placed| self.tag_factor(&placed.danger.tags).is_infinite());
                for span in banned.filter_map(|placed| placed.span(from + lift, to + lift)) {
                    spans.extend([0, 1].map(|side| (span, f32::INFINITY, side)));
                }
            }
            let mut cuts: SmallVec<[f64; 18]> = spans.iter().flat_map(|(span, ..)| *span).chain([0.0, 1.0]).collect();
            cuts.sort_by(f64::total_cmp);
            cuts.dedup();
            pieces.extend(cuts.windows(2).map(|ends| {
                // Where areas overlap, only the highest and lowest factors count, so a crossroads costs as a road does.
                let [left, right] = [0, 1].map(|wanted| {
                    let covers = |([enter, leave], _, side): &&([f64; 2], f32, usize)| {
                        *side == wanted && *enter <= ends[0] && ends[1] <= *leave
                    };
                    let factors = spans.iter().filter(covers).map(|&(_, factor, _)| factor);
                    factors.clone().fold(1.0, f32::max) * factors.fold(1.0, f32::min)
                });
                // A path along the edge of a ban is outside it. A path along the seam between two bans is inside.
                Piece { from: from.lerp(to, ends[0]), to: from.lerp(to, ends[1]), factor: left.min(right) }
            }));
        }
        pieces
    }

    pub fn bans(&self) -> Bans<'a> {
        let live_triggers = self.filter.live_triggers.clone();
        Bans {
            level: self.level,
            hull: self.filter.hull_id,
            costs: self.factors,
            live_triggers,
            ignores_triggers: false,
        }
    }

    pub fn is_in_ban(&self, pose: Pose) -> bool {
        self.is_in(&self.bans(), pose)
    }

    fn is_in(&self, bans: &Bans<'_>, pose: Pose) -> bool {
        self.needs_path(pose.at, pose.at)
            && self.cut(bans, &[self.feet(pose); 2], self.lift(pose)).iter().any(|piece| piece.factor.is_infinite())
    }

    pub fn feet(&self, pose: Pose) -> DVec3 {
        self.level.params(self.filter.hull_id).feet(pose)
    }

    /// The offset from the hull's feet to the pose's position.
    pub fn lift(&self, pose: Pose) -> DVec3 {
        pose.at.as_dvec3() - self.feet(pose)
    }

    fn bans_tags(&self) -> bool {
        self.factors.tags.values().any(|factor| factor.is_infinite())
    }

    /// Whether the line crosses an area, seen from above.
    fn crosses_area(&self, from: Vec3, to: Vec3) -> bool {
        let half = self.level.tolerance().rounding() as f32;
        self.level.areas_of(self.filter.hull_id).any_in_plan(from, to, half, |_| true)
    }

    fn tag_factor(&self, tags: &[String]) -> f32 {
        tags.iter().filter_map(|tag| self.factors.tags.get(tag)).product()
    }

    fn region_over(&self, from: Vec3, to: Vec3) -> Region {
        Region::in_plan(from, to, self.level.tolerance().rounding() as f32)
    }

    /// The dangers that the traveller fears and that the line crosses, seen from above.
    fn dangers_over(&self, from: Vec3, to: Vec3) -> impl Iterator<Item = &'a PlacedDanger> + use<'a> {
        let fears = &self.factors.fears;
        self.filter.view.dangers_near(self.region_over(from, to)).into_iter().filter(move |placed| {
            let tags = &placed.danger.tags;
            placed.meets_in_plan(from, to)
                && (tags.is_empty() || fears.as_ref().is_none_or(|fears| fears.iter().any(|fear| tags.contains(fear))))
        })
    }

    /// The centre of a stale place that blocks the move.
    fn first_stale(&self, by: Move, feet: &[DVec3], lift: DVec3) -> Option<DVec3> {
        let point = |at: &DVec3| (at + lift).as_vec3();
        let (from, to) = (point(feet.first()?), point(feet.last()?));
        let mut places = self.filter.view.world.stale.seen_by(self.filter.hull_id, &self.filter.traveller.phases);
        let hit = places.find(|place| match by.is_probed() {
            false => place.holds(to),
            // A move that starts inside may leave, even if a stair first takes it nearer to the centre.
            true if place.holds(from) => place.blocks(from, to),
            true => feet.windows(2).any(|leg| place.blocks(point(&leg[0]), point(&leg[1]))),
        });
        hit.map(|place| place.bounds().centre().as_dvec3())
    }
}
