//! Moveprobes for one hull and one kind of move.

use std::cell::RefCell;

use glam::Vec3;

use crate::authoring::navmesh::{enters_area, link_between};
use crate::base::geometry::{Bounds, Move};
use crate::runtime::graph::Graph;
use crate::runtime::level::{Area, HullId};
use crate::runtime::probe::{Pose, Prober, Scratch, Stance};

thread_local! {
    static SCRATCH: RefCell<Scratch> = RefCell::default();
}

#[derive(Clone, Copy)]
pub(in crate::authoring::audit) struct Mover<'a> {
    pub graph: &'a Graph,
    pub hull: HullId,
    /// A walk, a flight or a swim.
    pub by: Move,
    /// Nodes are wanted only in this box.
    pub within: Option<&'a Bounds>,
}

impl Mover<'_> {
    pub fn width(self) -> f32 {
        self.graph.level.hull(self.hull).width
    }

    pub fn range(self) -> f32 {
        let settings = self.graph.settings();
        if self.by == Move::Fly { settings.air_link_range } else { settings.link_range }
    }

    /// Whether two poses of this stance are joined by this mover's move.
    pub fn suits(self, pose: Pose) -> bool {
        pose.stance != Stance::Forced && pose.move_to(pose) == Some(self.by)
    }

    /// The hull's pose at a node of this mover's kind, if one were placed at this point.
    pub fn pose(self, at: Vec3) -> Option<Pose> {
        let pose = self.probe(|prober| match self.by {
            Move::Fly => prober.hover(at),
            Move::Swim => prober.float(at),
            _ => prober.settle(at),
        });
        pose.ok()
    }

    /// Whether the move is clear in both directions, at any distance.
    pub fn joins(self, a: Pose, b: Pose) -> bool {
        let is_clear = |from, to| self.probe(|prober| prober.attempt(self.by, from, to).is_ok());
        is_clear(a, b) && (self.by != Move::Walk || is_clear(b, a)) && !self.is_banned(a, b)
    }

    /// The move and the cost of the link that two nodes would get, by any of the hull's moves.
    pub fn link(self, from: Pose, to: Pose) -> Option<(Move, f32)> {
        self.probe(|prober| link_between(self.graph, self.hull, prober, from, to))
    }

    pub fn is_banned(self, a: Pose, b: Pose) -> bool {
        self.enters(a.at, b.at, |area| self.bans(area))
    }

    /// Runs `work` with a prober that has every platform's deck in place.
    pub fn probe<T>(self, work: impl FnOnce(&mut Prober<'_>) -> T) -> T {
        SCRATCH.with_borrow_mut(|scratch| self.graph.level.prober(self.hull, scratch).with_platforms(&|_| true, work))
    }

    /// Whether the mapper wants no node at this point.
    pub fn is_excluded(self, at: Vec3) -> bool {
        self.within.is_some_and(|within| !within.contains(at))
            || self.enters(at, at, |area| self.bans(area) || !area.suggest)
    }

    fn bans(self, area: &Area) -> bool {
        area.bans(&self.graph.level.hull(self.hull).allow)
    }

    fn enters(self, from: Vec3, to: Vec3, filter: impl Fn(&Area) -> bool) -> bool {
        enters_area(self.graph, self.hull, from.as_dvec3(), to.as_dvec3(), filter)
    }
}
