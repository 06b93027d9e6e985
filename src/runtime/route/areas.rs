//! Where a path is inside areas and bans, and the way out for one who starts in a ban.

use glam::DVec3;
use smallvec::SmallVec;

use super::cost::Motion;
use super::trip::{Probing, Step, Trip};
use super::{Leg, Traveller};
use crate::base::collision::{Region, Solid, Solids};
use crate::base::geometry::{Body, Move, Tolerance, heading};
use crate::runtime::graph::{Endpoint, Graph};
use crate::runtime::level::Area;
use crate::runtime::probe::{Cause, Pose, Prober, Stance};

/// How many directions are tried for the way out of a ban.
const EXIT_HEADINGS: u8 = 16;

/// The direction in which a path is shifted a little to each side. It is along no likely wall.
const ASIDE: DVec3 = DVec3::new(0.37, 0.61, 0.0);

/// A straight piece of a path, all in the same areas.
pub(crate) struct Piece {
    pub from: DVec3,
    pub to: DVec3,
    /// Infinite in a ban.
    pub factor: f32,
}

impl Piece {
    /// Whether it is outside every ban, and more than the crack between two that touch.
    pub fn is_clear(&self, tolerance: Tolerance) -> bool {
        self.factor.is_finite() && self.from.distance(self.to) > tolerance.rounding()
    }
}

/// The solids of the areas that are banned to one traveller.
struct Bans<'a> {
    graph: &'a Graph,
    traveller: &'a Traveller,
}

impl Bans<'_> {
    fn includes(&self, area: &Area) -> bool {
        let costs = &self.traveller.costs;
        let is_excluded = area.bans(&self.graph.hulls()[self.traveller.hull.index()].allow) && area.bans(&costs.allow);
        is_excluded && !costs.ignores_banned_areas
            || area.tags.iter().any(|tag| costs.tags.get(tag) == Some(&f32::INFINITY))
    }
}

impl Solids for Bans<'_> {
    fn visit(&self, region: &Region, found: &mut dyn FnMut(Solid<'_>)) {
        self.graph.level.areas_of(self.traveller.hull).solids.visit(region, &mut |solid| {
            if self.includes(&self.graph.level.areas.list[solid.owner as usize]) {
                found(solid);
            }
        });
    }
}

impl<'a> Trip<'a> {
    fn bans(&self) -> Bans<'a> {
        Bans { graph: self.graph, traveller: self.traveller }
    }

    /// Probes with jumps that keep the feet out of banned areas, unless they start in one.
    pub fn over_bans<T>(&mut self, from: Pose, probing: Probing, work: impl FnOnce(&mut Prober<'_>) -> T) -> T {
        let (bans, applies) =
            (self.bans(), self.graph.level.areas_of(self.hull).solids.len() > 0 && !self.is_in_ban(from));
        work(&mut Prober { bans: applies.then_some(&bans), ..self.prober_for(probing) })
    }

    /// Cuts a path where it enters or leaves an area or an avoided danger. `lift` is from the feet to where dangers are met.
    pub fn pieces(&self, feet: &[DVec3], lift: DVec3) -> SmallVec<[Piece; 8]> {
        let tolerance = self.graph.level.tolerance();
        let (body, aside) = (Body::feet(tolerance), ASIDE * tolerance.rounding() / 8.0);
        // Each stretch of a leg that is inside something, with its factor and the side on which it is.
        let mut spans = SmallVec::<[([f64; 2], f32, usize); 8]>::new();
        let mut pieces = SmallVec::new();
        let avoids = self.traveller.costs.tags.values().any(|factor| factor.is_infinite());
        for leg in feet.windows(2) {
            let (from, to) = (leg[0], leg[1]);
            spans.clear();
            let region = Region::swept(&Body { half: tolerance.rounding(), ..body }, from, to);
            self.graph.level.areas_of(self.hull).solids.visit(&region, &mut |solid| {
                let area = &self.graph.level.areas.list[solid.owner as usize];
                let factor =
                    if self.bans().includes(area) { f32::INFINITY } else { area.cost * self.tag_factor(&area.tags) };
                for (side, shift) in [aside, -aside].into_iter().enumerate() {
                    spans.extend(solid.overlap(&body, from + shift, to + shift).map(|span| (span, factor, side)));
                }
            });
            for placed in avoids.then(|| self.dangers_over(from.as_vec3(), to.as_vec3())).into_iter().flatten() {
                let span =
                    placed.span(from + lift, to + lift).filter(|_| self.tag_factor(&placed.danger.tags).is_infinite());
                spans.extend(span.into_iter().flat_map(|span| [0, 1].map(|side| (span, f32::INFINITY, side))));
            }
            let mut cuts: SmallVec<[f64; 18]> = spans.iter().flat_map(|(span, ..)| *span).chain([0.0, 1.0]).collect();
            cuts.sort_by(f64::total_cmp);
            cuts.dedup();
            pieces.extend(cuts.windows(2).map(|ends| {
                // Of overlapping areas, the dearest and the cheapest both count, so a crossroads is no cheaper than a road.
                let [left, right] = [0, 1].map(|wanted| {
                    let covers = |([enter, leave], _, side): &&([f64; 2], f32, usize)| {
                        *side == wanted && *enter <= ends[0] && ends[1] <= *leave
                    };
                    let factors = spans.iter().filter(covers).map(|&(_, factor, _)| factor);
                    factors.clone().fold(1.0, f32::max) * factors.fold(1.0, f32::min)
                });
                // A path along the edge of a ban is outside it. One along the seam between two is inside.
                Piece { from: from.lerp(to, ends[0]), to: from.lerp(to, ends[1]), factor: left.min(right) }
            }));
        }
        pieces
    }

    pub fn is_in_ban(&self, pose: Pose) -> bool {
        let feet = self.graph.level.params(self.hull).feet(pose);
        self.needs_path(pose.at, pose.at)
            && self.pieces(&[feet; 2], pose.at.as_dvec3() - feet).iter().any(|piece| piece.factor.is_infinite())
    }

    /// Where the legs first enter a banned area, with the tags of those that are there.
    pub fn first_ban(&mut self, legs: &[Leg]) -> Option<(DVec3, Vec<&'a str>)> {
        let at = legs.iter().find_map(|leg| {
            let motion = Motion { apex: leg.apex, ..Motion::new(leg.by, leg.poses[0], leg.poses[1]) };
            self.price(motion, leg.probing())
                .err()
                .filter(|failure| failure.cause == Cause::Banned)
                .map(|failure| failure.at)
        });
        // Legs that start in a ban never enter it, and the way out may be on the wrong side.
        let start = legs.first().map(|leg| leg.poses[0]).filter(|&start| self.is_in_ban(start));
        let at = at.or(start.map(|start| self.graph.level.params(self.hull).feet(start)))?;
        let (inch, list, mut tags) = (self.graph.units().inch(), &self.graph.level.areas.list, Vec::new());
        let near = Body { half: inch, below: inch, above: 2.0 * inch, ..Body::POINT };
        self.bans().visit(&Region::swept(&near, at, at), &mut |solid| {
            if solid.overlap(&near, at, at).is_some() {
                tags.extend(list[solid.owner as usize].tags.iter().map(String::as_str));
            }
        });
        tags.sort_unstable();
        tags.dedup();
        Some((at, tags))
    }

    /// The shortest straight move out of the ban that a spot is in, if it is in one.
    pub fn way_out_of_ban(&mut self, from: Pose) -> Option<Step> {
        let by = from.move_to(from).filter(|&by| by != Move::Climb && self.moves.contains(by))?;
        if !self.is_in_ban(from) {
            return None;
        }
        let (tolerance, range) = (self.graph.level.tolerance(), f64::from(self.graph.settings().link_range));
        let lift = from.at.as_dvec3() - self.graph.level.params(self.hull).feet(from);
        let stance = if by == Move::Walk { Stance::Standing } else { from.stance };
        let level =
            (0..EXIT_HEADINGS).map(|turn| heading(360.0 * f64::from(turn) / f64::from(EXIT_HEADINGS)).extend(0.0));
        let upright = [DVec3::Z, DVec3::NEG_Z].into_iter().filter(|_| stance.is_adrift());
        let mut exits = Vec::new();
        for direction in level.chain(upright) {
            // How far the move gets matters, and not whether it arrives.
            let far = Pose { at: from.at + (direction * range).as_vec3(), stance };
            self.with_open_platforms(|prober| prober.attempt(by, from, far).is_ok());
            let pieces = self.pieces(&self.scratch.probe.feet(), lift);
            let is_exit = |piece: &&Piece| {
                piece.is_clear(tolerance) && (piece.to - piece.from).dot(direction) > tolerance.rounding()
            };
            exits.extend(pieces.iter().find(is_exit).map(|piece| {
                let beyond = ((piece.to - piece.from) / 2.0).clamp_length_max(tolerance.inch);
                Pose { at: (piece.from + beyond + lift).as_vec3(), stance }
            }));
        }
        exits.sort_by(|a, b| a.at.distance(from.at).total_cmp(&b.at.distance(from.at)));
        exits.into_iter().find_map(|pose| {
            let hop = self.prove(by, from, pose, Probing::OffGraph).ok().filter(|hop| self.cost_of(hop).is_some())?;
            Some(Step { to: Endpoint { node: None, pose }, hop })
        })
    }
}
