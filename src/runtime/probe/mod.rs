//! Moveprobes: each tests whether a hull can make one move, and returns the reason if it cannot.
//!
//! The tests are exact, with no voxels and no sampling. They work in configuration space: each solid is *grown* by the
//! hull (a Minkowski sum), so that the hull becomes a point, its *feet*. Every move is a straight line when seen from
//! above, so the grown solids need only be cut by the vertical plane through that line.
//!
//! `section` cuts one solid, and `slice` holds the cuts of all the solids near a line. `walk`, `jump` and `settle`
//! solve their moves in that plane. `fly`, `climb` and `water` use straight sweeps. `floor_map` answers most
//! walks without a probe. Start at [`Prober::attempt`].
//!
//! Probes test only the level, its water and its platforms. [`Prober::crossings`] then finds the gates on the path.

mod climb;
#[cfg(feature = "compile")]
mod contact;
mod crossings;
mod decks;
mod floor_map;
mod fly;
mod footing;
mod jump;
mod nudge;
mod pose;
mod refusal;
mod section;
mod settle;
mod slice;
mod split;
#[cfg(test)]
mod tests;
mod walk;
mod water;

use std::borrow::Cow;

use glam::DVec3;

#[cfg(feature = "compile")]
pub(crate) use contact::Contact;
pub(crate) use crossings::GateCrossing;
pub(crate) use decks::{DECK, RequiredPlatforms};
pub(crate) use floor_map::{BuiltFloor, FloorMap, LARGE_GRAPH, Reusable, StoredFloor, WalkResult};
pub(crate) use pose::{Pose, Stance};
pub(crate) use refusal::ProbeFailure;
pub use refusal::{Cause, Reason};
pub(crate) use split::{FailedWalk, Segment};

use crate::base::collision::{Hit, SolidSet, Solids, first_hit};
use crate::base::geometry::{Body, Hull, Move, Tolerance};

/// A hull's sizes and limits, in `f64` and with the tolerances added. [`Hull`] describes the limits.
#[derive(Clone, Copy, Debug)]
pub(crate) struct HullParams {
    pub tolerance: Tolerance,
    /// The hull, relative to its feet, grown sideways and upward by the clearance.
    body: Body,
    /// The hull is supported if a solid overlaps this: the central half of the footprint, from the feet down.
    support: Body,
    step: f64,
    /// The tangent of `max_slope`.
    gradient: f64,
    jump_up: f64,
    jump_across: f64,
    drop: f64,
    wade: Option<f64>,
    settle_depth: f64,
    /// The height of the hull's position above its feet, while it flies or swims.
    flight_offset: f64,
    /// Whether the hull passes through walls and ceilings, and needs only floors.
    is_ghost: bool,
}

impl HullParams {
    pub fn new(hull: &Hull, tolerance: Tolerance, settle_depth: f32) -> HullParams {
        let [width, height, step] = [hull.width, hull.height, hull.step].map(f64::from);
        // The extra millionth lets a 45-degree ramp pass a limit of 45.
        let gradient = libm::tan(f64::from(hull.max_slope).to_radians()) + 1.0e-6;
        let (footprint, clearance, rounding) = (hull.shape, tolerance.clearance(), tolerance.rounding());
        HullParams {
            tolerance,
            body: Body { footprint, half: width / 2.0 + clearance, below: 0.0, above: height + clearance },
            support: Body {
                footprint,
                half: width / 4.0 - tolerance.noise(),
                below: step + width / 4.0 * gradient + rounding,
                above: rounding,
            },
            step: step + rounding,
            gradient,
            jump_up: f64::from(hull.jump_up) + rounding,
            jump_across: f64::from(hull.jump_across) + rounding,
            drop: f64::from(hull.drop) + rounding,
            wade: hull.wade.map(|depth| f64::from(depth) + rounding),
            settle_depth: f64::from(settle_depth) + rounding,
            flight_offset: if hull.centred { height / 2.0 } else { 0.0 },
            is_ghost: false,
        }
    }

    pub fn ignoring_walls(self) -> HullParams {
        HullParams { is_ghost: true, ..self }
    }

    /// Shrinks the body to the feet, to test a jump against banned areas.
    fn feet_only(&self) -> HullParams {
        let body = Body { half: self.tolerance.clearance(), ..Body::feet(self.tolerance) };
        HullParams { body, is_ghost: false, ..*self }
    }

    /// Returns the first solid that a sweep hits. A ghost hits nothing.
    fn first_hit(&self, level: &dyn Solids, body: &Body, from: DVec3, to: DVec3) -> Option<Hit> {
        if self.is_ghost { None } else { first_hit(level, body, from, to) }
    }

    /// The body for a sweep that may start or end on a floor.
    pub fn resting_body(&self) -> Body {
        Body { below: -self.tolerance.rounding(), ..self.body }
    }

    /// Half the hull's width, with the clearance.
    pub fn half_width(&self) -> f64 {
        self.body.half
    }

    /// The body for flight, which also keeps the clearance from the floor.
    fn flying_body(&self) -> Body {
        Body { below: self.tolerance.clearance(), ..self.body }
    }

    pub fn feet(&self, pose: Pose) -> DVec3 {
        pose.at.as_dvec3() - DVec3::Z * if pose.stance.is_floating() { self.flight_offset } else { 0.0 }
    }
}

/// Reusable buffers, and the results of the last probe.
#[derive(Default)]
pub(crate) struct Scratch {
    slice: slice::Slice,
    /// The path of the feet, up to any failure. For a successful jump it holds only the two ends.
    path: Vec<DVec3>,
    arc: Option<jump::Arc>,
    blocked_arcs: Vec<jump::BlockedArcs>,
    pub required_platforms: RequiredPlatforms,
}

impl Scratch {
    /// The path of the feet in the last probe. A jump becomes chords that are within the clearance of its arc.
    pub fn feet(&self) -> Cow<'_, [DVec3]> {
        self.arc.map_or(Cow::Borrowed(&self.path), |arc| arc.chords(64).into())
    }
}

/// Probes one hull against one level.
pub(crate) struct Prober<'a> {
    pub level: &'a dyn Solids,
    /// The platforms' solids, or `None` if the level has no platforms.
    pub decks: Option<&'a SolidSet>,
    pub water: Option<&'a SolidSet>,
    /// Areas that a jump must keep the feet out of.
    pub bans: Option<&'a dyn Solids>,
    pub params: &'a HullParams,
    pub scratch: &'a mut Scratch,
}

impl<'a> Prober<'a> {
    /// Creates a prober with no platforms, water or bans.
    pub fn new(level: &'a dyn Solids, params: &'a HullParams, scratch: &'a mut Scratch) -> Prober<'a> {
        Prober { level, decks: None, water: None, bans: None, params, scratch }
    }

    /// Tests one move between two poses, and records its path and the platforms that it requires.
    pub fn attempt(&mut self, by: Move, from: Pose, to: Pose) -> Result<(), ProbeFailure> {
        self.scratch.required_platforms = RequiredPlatforms::default();
        match self.decks {
            Some(decks) if by.is_probed() => self.attempt_near_decks(decks, by, from, to),
            _ => self.attempt_without_decks(by, from, to),
        }
    }

    /// Tests one move against `self.level`, ignoring `self.decks`.
    fn attempt_without_decks(&mut self, by: Move, from: Pose, to: Pose) -> Result<(), ProbeFailure> {
        self.scratch.path.clear();
        self.scratch.arc = None;
        match by {
            Move::Walk => self.walk(from.at.as_dvec3(), to, 0.0),
            Move::Drop if to.stance == Stance::Swimming => self.cross_shore(to, from, false, self.params.drop),
            Move::Drop => self.walk(from.at.as_dvec3(), to, self.params.drop),
            Move::Jump => self.jump(self.params.feet(from), self.params.feet(to)),
            Move::Climb => self.climb(from, to),
            Move::Fly => self.fly(from, to),
            Move::Swim => self.swim(from, to),
            Move::Teleport | Move::Ride | Move::Launch => Ok(()),
        }
    }

    /// Sets the path without a test, so that the gates on it can be found. It is a straight line, or the parabola with
    /// that apex. A drop that ends in mid-air goes out and then down.
    pub fn set_untested_path(&mut self, by: Move, from: Pose, to: Pose, apex: Option<f32>) {
        let (start, end) = (self.params.feet(from), self.params.feet(to));
        let corner = (by == Move::Drop && to.stance == Stance::Forced).then_some(end.with_z(start.z));
        self.scratch.path.clear();
        self.scratch.path.extend([Some(start), corner, Some(end)].into_iter().flatten());
        self.scratch.arc = apex.map(|apex| jump::Arc::with_apex(start, end, apex.into()));
    }

    /// Recomputes the path of a move that was tested or forced earlier. A jump with an `apex` keeps that arc.
    pub fn retrace(&mut self, by: Move, from: Pose, to: Pose, apex: Option<f32>) {
        if apex.is_some() || by == Move::Fly || !by.is_probed() || self.attempt(by, from, to).is_err() {
            self.set_untested_path(by, from, to, apex);
        }
    }

    /// The height of the arc's peak above the take-off, if the last probe was a jump.
    pub fn apex(&self) -> Option<f32> {
        self.scratch.arc.map(|arc| arc.apex() as f32)
    }

    /// A copy of the last probe's path, for drawing. A jump has fewer chords than in [`Scratch::feet`].
    pub fn trace(&self) -> Vec<DVec3> {
        self.scratch.arc.map_or_else(|| self.scratch.path.clone(), |arc| arc.chords(16))
    }
}
