//! Decides when a follower needs a new route, and gives its walker that route.

mod observe;
pub mod pursuit;
mod replan;
pub mod routing;
mod watch;

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::Activity;
use super::ground::Ground;
use super::line::Point;
use super::report::{Purpose, Signal};
use super::walker::Walker;
use crate::runtime::graph::NodeId;
use crate::runtime::route::{Leg, stored_legs};
use pursuit::Pursuit;

/// The seconds for which a follower stays where it has retreated to.
const RETREAT_PAUSE: f32 = 1.5;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) enum Goal {
    /// A position, or the position of a node. A straight goal is reached without the graph.
    Place {
        at: Vec3,
        node: Option<NodeId>,
        is_straight: bool,
    },
    Chase(Pursuit),
}

/// Why a follower wants a route, from the most urgent reason to the least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) enum Need {
    /// Its path is cut, so that even an overridden leg may be abandoned.
    Blocked,
    /// Its path does not lead to its goal.
    NewGoal,
    /// It keeps its path unless the new route is cheaper.
    Improvement,
}

/// How its last request for a route ended.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
enum State {
    #[default]
    Routed,
    /// The route ends short of the goal, or there is none.
    Short,
    Arrived,
    Stranded,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct Planner {
    pub goal: Option<Goal>,
    pub need: Option<Need>,
    /// Whether a gate or a blocker has closed on it, since its last route.
    pub is_trapped: bool,
    state: State,
    /// A route to try before asking for one.
    #[serde(with = "stored_legs")]
    pub given_route: Vec<Leg>,
    /// The position that the game has set, until the next step applies it.
    pub put_at: Option<Vec3>,
    retreat_to: Option<[Vec3; 2]>,
    /// The number of its retreats since it was given its goal.
    retreats: u8,
    /// Whether it has been settled since the game put it somewhere.
    is_placed: bool,
    /// The way from where it rests to its last route.
    way_back: Vec<Point>,
    /// The number of the world's changes that it has seen. `None` if it must check everything.
    pub seen: Option<u64>,
    /// The number of changes and the stamp of the stale places at its last search, and the seconds since then.
    searched_in: Option<[u64; 2]>,
    since_search: f32,
    /// The seconds for which it has needed a route.
    pub waited: f32,
    /// Whether a change or a move of its target may give it a better route.
    may_improve: bool,
    /// The seconds until it leaves the place that it has retreated to, and since it looked at its target.
    pause: f32,
    since_sighting: f32,
}

fn state_of(ground: &Ground<'_>) -> [u64; 2] {
    [ground.world.log.count(), ground.world.stale.stamp]
}

impl Planner {
    pub fn require(&mut self, need: Need) {
        self.need = Some(self.need.map_or(need, |known| known.min(need)));
    }

    pub fn set_goal(&mut self, goal: Option<Goal>) {
        (self.goal, self.given_route, self.retreats) = (goal, Vec::new(), 0);
        self.state = if self.state == State::Stranded { self.state } else { State::Routed };
        self.require(Need::NewGoal);
    }

    /// Whether an order is the one that it has. It is a new one if the game has since moved it from where it arrived.
    pub fn is_repeat(&self, goal: &Goal, walker: &Walker) -> bool {
        let was_moved = self.state == State::Arrived
            && (walker.purpose == Purpose::Rest(None) || self.put_at.is_some_and(|at| at != walker.mover.pose.at));
        self.goal.as_ref() == Some(goal) && !was_moved
    }

    /// Handles a repeat of its order. That makes it search again only if something has changed.
    pub fn repeat_goal(&mut self, world: [u64; 2]) {
        if self.state != State::Arrived && self.searched_in != Some(world) {
            self.require(if self.state == State::Routed { Need::Improvement } else { Need::NewGoal });
        }
    }

    pub fn forget_world(&mut self) {
        (self.seen, self.searched_in) = (None, None);
    }

    pub fn is_stranded(&self) -> bool {
        self.state == State::Stranded
    }

    pub fn activity(&self, walker: &Walker) -> Activity {
        match self.state {
            State::Stranded if self.need.is_none() => Activity::Stranded,
            State::Arrived => Activity::Arrived,
            _ if !walker.is_resting() => walker.status,
            _ if self.goal.is_none() => Activity::Idle,
            State::Short => Activity::NoRoute,
            _ if self.pause > 0.0 || self.need.is_none() => Activity::Waiting,
            _ => Activity::Moving,
        }
    }

    /// The position of the goal.
    pub fn position(&self) -> Option<Vec3> {
        self.goal.as_ref().map(|goal| match goal {
            Goal::Place { at, .. } => *at,
            Goal::Chase(pursuit) => pursuit.at,
        })
    }

    fn rest(&mut self, walker: &mut Walker, goal: Option<Vec3>) {
        if !walker.is_resting() {
            self.way_back.clear();
        }
        self.way_back.splice(..0, walker.path.way_to_line());
        walker.rest(goal);
    }

    /// Acts on the end of the walker's path.
    fn finish(&mut self, ground: &Ground<'_>, walker: &mut Walker) {
        match (walker.purpose, &self.goal) {
            (Purpose::Escape, _) => self.require(Need::Blocked),
            (Purpose::Retreat, _) => {
                self.pause = RETREAT_PAUSE * f32::from(self.retreats.min(8));
                self.require(Need::NewGoal);
            }
            _ if self.need.is_some_and(|need| need < Need::Improvement) => {}
            (_, Some(Goal::Chase(pursuit))) if !pursuit.is_in_reach(ground, walker.mover.pose.at) => {}
            _ => (self.state, self.need) = (State::Arrived, None),
        }
        let is_done = matches!(self.state, State::Arrived | State::Short);
        self.rest(walker, self.position().filter(|_| is_done));
    }

    /// Acts on a signal, except for a blocked place, which must be marked in the world.
    pub fn heed(&mut self, ground: &mut Ground<'_>, walker: &mut Walker, signal: Signal) {
        match signal {
            Signal::Finished => self.finish(ground, walker),
            Signal::Cornered(at) if self.state != State::Stranded => {
                self.retreat_to = Some(at);
                self.require(Need::Blocked);
            }
            Signal::Displaced => {
                // In a dead end it must first let the others past, or it would push them out again.
                self.retreat_to = (!ground.is_open(walker.mover.pose)).then_some([walker.pilot.passing_place; 2]);
                self.state = State::Routed;
                self.require(Need::NewGoal);
            }
            Signal::Strayed => self.require(Need::NewGoal),
            Signal::Lost | Signal::Blocked(_) => self.require(Need::Blocked),
            Signal::Cornered(_) => {}
        }
    }
}

fn chase(ground: &Ground<'_>, pursuit: &Pursuit) -> Purpose {
    // It stops a little inside its reach, so that the target's next small move does not start it again.
    let reach = pursuit.reach(ground);
    let within = reach - (ground.pace().spacing / 4.0).min(reach / 2.0);
    Purpose::Chase { target: pursuit.sighting.map_or(pursuit.at, |(at, _)| at), within, body: pursuit.body }
}
