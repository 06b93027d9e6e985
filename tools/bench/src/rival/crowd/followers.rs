//! Our side of the comparison.

use nodegraph::{Crowd, Follower, Graph, Move, Pace, Router, Traveller, World};

use crate::chase::fresh_world;
use crate::rival::Fallible;
use crate::rival::level::HULL;
use crate::rival::pairs::Pair;
use crate::rival::recast::CrowdFrame;
use crate::thread_seconds;

pub const TICKS_A_SECOND: usize = 30;

pub fn seconds(frames: usize) -> f64 {
    frames as f64 / TICKS_A_SECOND as f64
}

/// It only walks, as Detour's agents do.
pub fn walker() -> Traveller {
    let mut traveller = Traveller::new(HULL);
    traveller.moves = Some([Move::Walk].into());
    traveller
}

pub struct Followers {
    world: World,
    router: Router,
    crowd: Crowd<usize>,
}

impl Followers {
    pub fn new(graph: &Graph, trips: &[Pair]) -> Fallible<Followers> {
        let (mut world, mut crowd) = (fresh_world(graph)?, Crowd::new());
        for (index, &[from, to]) in trips.iter().enumerate() {
            let mut follower = Follower::new(&mut world, walker(), from)?;
            follower.go_to(&mut world, to)?;
            crowd.followers.insert(index, follower);
        }
        Ok(Followers { world, router: Router::new(), crowd })
    }

    pub fn pace(&self) -> Pace {
        self.crowd.followers[&0].pace
    }

    pub fn step(&mut self, frames: usize) -> Fallible<Vec<CrowdFrame>> {
        let frame = |_| {
            let start = thread_seconds();
            self.crowd.step(&mut self.world, &mut self.router, seconds(1) as f32)?;
            let seconds = thread_seconds() - start;
            let positions = self.crowd.followers.values().map(|follower| follower.progress(&self.world).at);
            Ok(CrowdFrame { seconds, positions: positions.collect() })
        };
        (0..frames).map(frame).collect()
    }

    pub fn describe(&self, index: usize) -> String {
        let progress = self.crowd.followers[&index].progress(&self.world);
        format!("follower {index} is {} at {:?}", progress.activity.name(), progress.at)
    }
}
