//! Leaving the line to pass bodies, by steps that probes have proved.

use glam::Vec2;

use super::course::{Ahead, is_passable};
use super::crowd::Crowd;
use super::steering::Steering;
use super::stride::HORIZON;
use super::{Activity, Follower};
use crate::runtime::route::trip::Probing;
use crate::runtime::route::{RequestError, Router};
use crate::runtime::world::World;

impl Follower {
    /// Takes one stride towards `next`, or wherever the crowd makes it. Gives the direction in which it wished to go.
    pub(super) fn go(
        &mut self,
        world: &World,
        router: &mut Router,
        crowd: &mut Crowd,
        next: Option<Ahead>,
        seconds: f32,
    ) -> Result<Vec2, RequestError> {
        let (speed, spacing) = (self.pace.speed, self.pace.spacing);
        let way = match next {
            Some(next) => (next.pose.at - self.pose.at).truncate(),
            None => self.way_back(crowd, seconds),
        };
        let (heading, is_free) = (way.normalize_or_zero(), self.is_free());
        let wish = if is_free { crowd.give_way(heading, spacing) } else { heading };
        if !is_free || wish == Vec2::ZERO || next.is_some() && crowd.neighbours.is_empty() || speed * seconds == 0.0 {
            next.map(|next| self.go_on(crowd, next));
            return Ok(wish);
        }
        if wish != heading {
            self.post.1 = 2.0 * self.pace.patience;
        }
        // What lies beyond the goal is no threat.
        let on_last_leg = self.course.as_ref().filter(|course| course.route.legs.len() - course.leg() == 1);
        let left = on_last_leg.map(|course| course.left(self.pose.at)).or(next.is_none().then(|| way.length()));
        let horizon = left.map_or(HORIZON, |left| (left / speed).clamp(HORIZON / 10.0, HORIZON));
        for velocity in (Steering { crowd, speed, spacing, horizon, momentum: self.velocity }).options(
            wish,
            wish != heading,
            next.is_some(),
        ) {
            let is_on_line = velocity == heading * speed;
            let step = if is_on_line { way.clamp_length_max(speed * seconds) } else { velocity * seconds };
            let has_moved = match next {
                Some(next) if is_on_line => self.go_on(crowd, next),
                _ => !crowd.bars(step) && self.step_aside(world, router, step)?,
            };
            if has_moved {
                break;
            }
        }
        Ok(wish)
    }

    /// From where it has been pushed to where it arrived, once that is free.
    fn way_back(&mut self, crowd: &Crowd, seconds: f32) -> Vec2 {
        self.post.1 -= seconds;
        let way = self.post.0 - self.pose.at.truncate();
        let is_taken =
            crowd.neighbours.iter().any(|other| other.offset.distance(way) < other.reach + self.pace.spacing / 2.0);
        let goes_back =
            self.activity == Activity::Arrived && self.post.1 > 0.0 && way.length() > self.pace.spacing / 8.0;
        if goes_back && !is_taken { way } else { Vec2::ZERO }
    }

    /// Leaves the line, if probes show both the step and a way back.
    fn step_aside(&mut self, world: &World, router: &mut Router, step: Vec2) -> Result<bool, RequestError> {
        let (mut trip, from) = (router.trip(world, &self.traveller)?, self.pose);
        let Ok(to) = trip.with_open_platforms(|prober| prober.shift(from, step)) else { return Ok(false) };
        let (by, legs) =
            (from.move_to(to).unwrap_or_default(), self.course.as_ref().map(|course| course.near_legs().1));
        let is_clear = trip.prove(by, from, to, Probing::OffGraph).is_ok_and(|hop| is_passable(&trip, &hop, legs));
        let is_done = is_clear && self.course.as_mut().is_none_or(|course| course.rejoin(&mut trip, from, to));
        self.pose = if is_done { to } else { from };
        Ok(is_done)
    }
}
