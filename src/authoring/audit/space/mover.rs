//! Moveprobes for one hull and one kind of move.

use std::cell::RefCell;

use glam::Vec3;

use crate::authoring::navmesh::{Bans, enters_area, link_between};
use crate::base::geometry::{Bounds, Move};
use crate::runtime::graph::Graph;
use crate::runtime::level::HullId;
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
        self.bans().stop(a.at.as_dvec3(), b.at.as_dvec3())
    }

    /// Runs `work` with a prober that has every platform's deck in place.
    pub fn probe<T>(self, work: impl FnOnce(&mut Prober<'_>) -> T) -> T {
        SCRATCH.with_borrow_mut(|scratch| self.graph.level.prober(self.hull, scratch).with_platforms(&|_| true, work))
    }

    /// Whether the mapper wants no node at this point.
    pub fn is_excluded(self, at: Vec3) -> bool {
        let is_unwanted = |area: u32| self.bans().include(area) || !self.graph.level.areas.list[area as usize].suggest;
        self.within.is_some_and(|within| !within.contains(at))
            || enters_area(self.graph, self.hull, at.as_dvec3(), at.as_dvec3(), is_unwanted)
    }

    fn bans(&self) -> Bans<'_> {
        Bans { graph: self.graph, hull: self.hull }
    }
}
