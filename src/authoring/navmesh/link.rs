//! Predicts the link that two nodes would get. It tries the moves that `compile/link.rs` tries, and applies the bans.

use glam::DVec3;

use crate::base::collision::{Region, Solid, Solids};
use crate::base::geometry::{Body, Move};
use crate::runtime::graph::Graph;
use crate::runtime::level::HullId;
use crate::runtime::probe::{Pose, Prober};

/// The areas that a hull may not enter.
#[derive(Clone, Copy)]
pub(crate) struct Bans<'a> {
    pub graph: &'a Graph,
    pub hull: HullId,
}

impl Bans<'_> {
    /// The volume of a teleporter or a pad that starts off is ordinary floor.
    pub fn include(self, area: u32) -> bool {
        let level = &self.graph.level;
        let switch = level.switched_triggers.binary_search_by_key(&area, |&(area, _)| area).ok();
        let starts_on = |index: usize| level.gates()[level.switched_triggers[index].1.index()].open;
        level.areas.list[area as usize].bans(&level.hull(self.hull).allow) && switch.is_none_or(starts_on)
    }

    /// Whether feet that move in a straight line enter one.
    pub fn stop(self, from: DVec3, to: DVec3) -> bool {
        enters_area(self.graph, self.hull, from, to, |area| self.include(area))
    }
}

impl Solids for Bans<'_> {
    fn visit(&self, region: &Region, found: &mut dyn FnMut(Solid<'_>)) {
        self.graph.level.areas_of(self.hull).solids.visit(region, &mut |solid| {
            if self.include(solid.owner) {
                found(solid);
            }
        });
    }
}

/// The move and the cost of the link from one pose to another, if a route could use one.
pub(crate) fn link_between(
    graph: &Graph,
    hull: HullId,
    prober: &mut Prober<'_>,
    from: Pose,
    to: Pose,
) -> Option<(Move, f32)> {
    let (level, own, length) = (&graph.level, graph.level.hull(hull), from.at.distance(to.at));
    let usual = from.move_to(to).filter(|_| length <= level.range_between(from, to))?;
    let (bans, has_areas) = (Bans { graph, hull }, level.areas_of(hull).solids.len() > 0);
    let prober = &mut Prober { bans: has_areas.then_some(&bans), scratch: prober.scratch, ..*prober };
    let is_banned =
        |prober: &Prober<'_>| has_areas && prober.scratch.feet().windows(2).any(|leg| bans.stop(leg[0], leg[1]));
    let passes = |prober: &mut Prober<'_>, by, from, to| {
        own.moves.contains(by) && prober.attempt(by, from, to).is_ok() && !is_banned(prober)
    };

    let (may_drop, may_jump) = match prober.attempt(usual, from, to) {
        Ok(()) if is_banned(prober) => (false, true),
        Ok(()) => return own.moves.contains(usual).then(|| (usual, length * usual.cost_factor())),
        Err(failure) if usual == Move::Walk => (failure.cause.may_be_a_drop(), !prober.is_too_high(&failure)),
        Err(_) => (true, true),
    };
    let others = [(Move::Drop, may_drop && from.may_drop_to(to)), (Move::Jump, may_jump && from.may_jump_to(to))];
    others.into_iter().filter(|&(by, is_tried)| is_tried && own.moves.contains(by)).find_map(|(by, _)| {
        if from.may_move_straight(to) && passes(prober, by, from, to) {
            return Some((by, length * by.cost_factor()));
        }
        let parts = prober.split(by, from, to, None).ok()?;
        let is_clear = parts.iter().all(|part| passes(prober, part.by, part.from, part.to));
        is_clear.then(|| (by, parts.iter().map(|part| part.cost).sum()))
    })
}

/// Whether feet that move in a straight line enter an area whose index passes `filter`.
pub(crate) fn enters_area(graph: &Graph, hull: HullId, from: DVec3, to: DVec3, filter: impl Fn(u32) -> bool) -> bool {
    // The feet are an inch tall, so that they enter an area that starts at the floor.
    let feet = Body { above: graph.units().inch(), ..Body::POINT };
    let (areas, mut entered) = (graph.level.areas_of(hull), false);
    areas.solids.visit(&Region::swept(&feet, from, to), &mut |solid| {
        entered |= filter(solid.owner) && solid.overlap(&feet, from, to).is_some();
    });
    entered
}
