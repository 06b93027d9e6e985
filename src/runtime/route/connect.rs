//! Moves of several steps that are found in play: by way of a jump or a dive, or out of a ban.

use super::cost::Motion;
use super::trip::{Halt, Hop, Probing, Step, Trip};
use crate::base::geometry::Move;
use crate::runtime::graph::Endpoint;
use crate::runtime::probe::{Pose, Segment};

impl Trip<'_> {
    /// A drop or a jump between two spots, with any moves to its start and on from its end.
    pub fn drop_or_jump(&mut self, by: Move, from: Pose, to: Pose, probing: Probing) -> Option<Hop> {
        if from.may_move_straight(to)
            && let Ok(hop) = self.prove(by, from, to, probing)
        {
            return Some(hop);
        }
        let mut steps = Vec::new();
        for Segment { by, from, to, cost } in
            self.over_bans(from, probing, |prober| prober.split(by, from, to, None)).ok()?
        {
            let hop = self.prove_motion(Motion { base: cost, ..Motion::new(by, from, to) }, probing).ok()?;
            steps.push(Step { to: Endpoint { node: None, pose: to }, hop });
        }
        Some(Hop::of_steps(by, steps))
    }

    /// The move to a spot by way of `exit` from the ban that it starts in, or a cheaper one that is no longer in the ban.
    pub fn connect_leaving(&mut self, from: Pose, exit: &Step, to: Pose) -> Result<Option<Hop>, Halt> {
        let by_exit = self.connect(exit.to.pose, to)?.map(|hop| {
            let (by, rest) = (hop.by, Step { to: Endpoint { node: None, pose: to }, hop }.unfolded());
            Hop::of_steps(by, std::iter::once(exit.clone()).chain(rest).collect())
        });
        let leaves_as_soon = |hop: &Hop| hop.cost - Motion::new(hop.by, from, to).base <= exit.hop.cost;
        let straight = if self.is_in_ban(to) { None } else { self.connect(from, to)?.filter(leaves_as_soon) };
        let both = straight.into_iter().chain(by_exit);
        Ok(both.min_by_key(|hop| self.cost_of(hop).unwrap_or(f32::INFINITY).to_bits()))
    }
}
