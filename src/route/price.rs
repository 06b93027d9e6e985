//! What a move costs one traveller: its length, scaled by areas and the traveller's own factors, plus danger.

use glam::{DVec3, Vec3};
use smallvec::SmallVec;

use super::trip::Trip;
use crate::collision::{Region, Solids};
use crate::geometry::{Body, Move};
use crate::graph::End;

impl Trip<'_> {
    fn tag_factor(&self, tags: &[String]) -> f32 {
        let costs = &self.traveller.costs;
        tags.iter().filter_map(|tag| costs.tags.get(tag)).product()
    }

    fn move_factor(&self, by: Move) -> f32 {
        self.traveller.costs.moves.get(&by).copied().unwrap_or(1.0)
    }

    /// Infinite for an area that is banned.
    fn area_factor(&self, area: u32) -> f32 {
        let area = &self.graph.areas.list[area as usize];
        let is_banned =
            area.bans(&self.graph.hulls()[self.hull.index()].allow) && area.bans(&self.traveller.costs.allow);
        if is_banned { f32::INFINITY } else { area.cost * self.tag_factor(&area.tags) }
    }

    /// The least by which anything scales a cost, so that the search's estimates stay lower bounds.
    pub fn least_factor(&self) -> f32 {
        let costs = &self.traveller.costs;
        let of_areas = self.graph.areas.list.iter().map(|area| area.cost).fold(1.0, f32::min);
        // One area and one link may both have a tag.
        let of_tags: f32 = costs.tags.values().map(|factor| factor.min(1.0).powi(2)).product();
        // The search divides by it.
        (of_areas * of_tags * costs.moves.values().copied().fold(1.0, f32::min)).max(1.0e-12)
    }

    /// No route between the two costs less.
    pub fn least_cost(&self, from: End, to: End) -> f32 {
        from.spot.at.distance(to.spot.at) * self.least_factor() * self.layer.cost_per_length()
    }

    /// The cost of a move whose bare cost is `base`, or `None` if it is stale, enters a banned area or has a banned tag.
    pub fn price(&self, by: Move, from: Vec3, to: Vec3, base: f32, tags: &[String]) -> Option<f32> {
        if !self.is_priced {
            return Some(base);
        }
        if self.is_stale(by, from, to) {
            return None;
        }
        let mut cost = f64::from(base * self.move_factor(by) * self.tag_factor(tags));
        // A teleport is nowhere in between.
        if by != Move::Teleport {
            let (start, end) = (from.as_dvec3(), to.as_dvec3());
            cost *= self.mean_area_factor(start, end);
            let mut extras = SmallVec::<[f64; 8]>::new();
            for placed in self.view.dangers_near(Region::in_plan(from, to, 0.0)) {
                let (tags, fears) = (&placed.danger.tags, &self.traveller.costs.fears);
                let is_feared =
                    tags.is_empty() || fears.as_ref().is_none_or(|fears| fears.iter().any(|fear| tags.contains(fear)));
                let extra = placed.cost_along(start, end);
                extras.extend((is_feared && extra > 0.0).then(|| extra * f64::from(self.tag_factor(tags))));
            }
            // A sum of floats depends on its order.
            extras.sort_unstable_by(f64::total_cmp);
            cost += extras.iter().sum::<f64>();
        }
        Some(cost as f32).filter(|cost| cost.is_finite())
    }

    pub fn is_stale(&self, by: Move, from: Vec3, to: Vec3) -> bool {
        let mut stale = self.view.world.stale.seen_by(self.hull, &self.traveller.phases);
        stale.any(|place| if by.is_probed() { place.lies_ahead(from, to) } else { place.holds(to) })
    }

    /// Where areas overlap, the dearest and the cheapest of them both count, so a crossroads is no cheaper than a road.
    fn mean_area_factor(&self, from: DVec3, to: DVec3) -> f64 {
        if self.graph.areas.list.is_empty() {
            return 1.0;
        }
        // An area that starts at the floor holds the feet that stand on it.
        let feet = Body { above: self.graph.units().inch(), ..Body::POINT };
        let mut spans: SmallVec<[([f64; 2], f32); 4]> = SmallVec::new();
        self.graph.areas.solids.visit(&Region::swept(&feet, from, to), &mut |solid| {
            spans.extend(solid.overlap(&feet, from, to).map(|span| (span, self.area_factor(solid.owner))));
        });
        let mut cuts: SmallVec<[f64; 10]> = spans.iter().flat_map(|(span, _)| *span).chain([0.0, 1.0]).collect();
        cuts.sort_by(f64::total_cmp);
        let piece = |ends: &[f64]| {
            let factors = spans
                .iter()
                .filter(|([enter, leave], _)| *enter <= ends[0] && ends[1] <= *leave)
                .map(|&(_, factor)| factor);
            f64::from(factors.clone().fold(1.0, f32::max) * factors.fold(1.0, f32::min)) * (ends[1] - ends[0])
        };
        cuts.windows(2).filter(|ends| ends[1] > ends[0]).map(piece).sum()
    }
}
