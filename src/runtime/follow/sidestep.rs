//! Moves a follower off its line to pass bodies. Every such step is probed first.

use glam::Vec2;

use super::crowd::Crowd;
use super::path::{PathPosition, is_passable};
use super::steering::Steering;
use super::stride::HORIZON;
use super::{Activity, Follower};
use crate::runtime::route::{Motion, RequestError, Router};
use crate::runtime::world::World;

impl Follower {
    /// Takes one stride towards `next`, or aside if bodies are in the way. Returns the preferred direction.
    pub(super) fn steer(
        &mut self,
        world: &World,
        router: &mut Router,
        crowd: &mut Crowd,
        next: Option<PathPosition>,
        seconds: f32,
    ) -> Result<Vec2, RequestError> {
        let (speed, spacing) = (self.pace.speed, self.pace.spacing);
        let way = match next {
            Some(next) => (next.pose.at - self.pose.at).truncate(),
            None => self.offset_to_rest(crowd, seconds),
        };
        let (heading, is_free) = (way.normalize_or_zero(), self.can_deviate());
        let preferred_direction = if is_free { crowd.give_way(heading, spacing) } else { heading };
        if !is_free
            || preferred_direction == Vec2::ZERO
            || next.is_some() && crowd.neighbours.is_empty()
            || speed * seconds == 0.0
        {
            self.advance_if_clear(crowd, next);
            return Ok(preferred_direction);
        }
        if preferred_direction != heading {
            self.return_time = 2.0 * self.pace.patience;
        }
        // Bodies beyond the goal do not matter.
        let on_last_leg = self.path.as_ref().filter(|path| path.route.legs.len() - path.leg() == 1);
        let left = on_last_leg.map(|path| path.distance_left(self.pose.at)).or(next.is_none().then(|| way.length()));
        let horizon = left.map_or(HORIZON, |left| (left / speed).clamp(HORIZON / 10.0, HORIZON));
        let steering = Steering { crowd, speed, spacing, horizon, recent_velocity: self.velocity };
        for velocity in steering.candidates(preferred_direction, preferred_direction != heading, next.is_some()) {
            let is_on_line = velocity == heading * speed;
            let step = if is_on_line { way.clamp_length_max(speed * seconds) } else { velocity * seconds };
            let has_moved = match next {
                Some(_) if is_on_line => self.advance_if_clear(crowd, next),
                _ => !crowd.blocks(step) && self.step_aside(world, router, step)?,
            };
            if has_moved {
                break;
            }
        }
        Ok(preferred_direction)
    }

    /// The offset back to where the follower arrived, after a push. It is zero while that place is occupied.
    fn offset_to_rest(&mut self, crowd: &Crowd, seconds: f32) -> Vec2 {
        self.return_time -= seconds;
        let way = self.rest_position - self.pose.at.truncate();
        let is_taken =
            crowd.neighbours.iter().any(|other| other.offset.distance(way) < other.reach + self.pace.spacing / 2.0);
        let goes_back =
            self.activity == Activity::Arrived && self.return_time > 0.0 && way.length() > self.pace.spacing / 8.0;
        if goes_back && !is_taken { way } else { Vec2::ZERO }
    }

    /// Leaves the line if both the step and a way back are clear. Returns whether the follower moved.
    fn step_aside(&mut self, world: &World, router: &mut Router, step: Vec2) -> Result<bool, RequestError> {
        let (mut tester, from) = (router.tester(world, &self.traveller)?, self.pose);
        let Ok(to) = tester.with_open_platforms(|prober| prober.shift(from, step)) else { return Ok(false) };
        let motion = Motion::new(from.move_to(to).unwrap_or_default(), from, to);
        let is_clear = is_passable(&mut tester, motion, self.path.as_ref());
        let is_done = is_clear && self.path.as_mut().is_none_or(|path| path.rejoin(&mut tester, from, to));
        self.pose = if is_done { to } else { from };
        Ok(is_done)
    }
}
