//! A quick test, on zones, of whether a search can succeed.

use super::generation_array::GenerationArray;
use super::joins::Joins;
use super::trip::{Halt, Trip};

/// In a graph of no more nodes than this, probing a join to save a search would cost more than it saves.
const SMALL: usize = 512;

#[derive(Default)]
pub(super) struct ZoneCheck {
    reached: GenerationArray<()>,
    /// Zones that hold a node in range of the goal.
    wanted: GenerationArray<()>,
    pending: Vec<usize>,
}

impl ZoneCheck {
    /// False only if there is no route. In a large graph, exact for a traveller who may use the move that its zones are made of.
    pub fn may_connect(&mut self, trip: &mut Trip<'_>, starts: &mut Joins, goals: &mut Joins) -> Result<bool, Halt> {
        let (zones, is_small) = (trip.graph.indexed(trip.hull).zones(), trip.hull_links.poses.len() <= SMALL);
        self.reached.reset(zones.count());
        self.wanted.reset(zones.count());
        self.pending.clear();
        (0..goals.len()).for_each(|goal| self.wanted.set(zones.of(goals.node(goal)), ()));

        for start in 0..starts.len() {
            let first = zones.of(starts.node(start));
            if goals.len() == 0 || self.reached.get(first).is_some() || !is_small && starts.cost(trip, start)?.is_none()
            {
                continue;
            }
            self.enter(first);
            while let Some(zone) = self.pending.pop() {
                if self.wanted.get(zone).is_some() {
                    for goal in 0..goals.len() {
                        if zones.of(goals.node(goal)) == zone && (is_small || goals.cost(trip, goal)?.is_some()) {
                            return Ok(true);
                        }
                    }
                }
                for exit in zones.exits(zone).iter().filter(|exit| trip.link_cost(exit).is_some()) {
                    self.enter(zones.of(exit.to));
                }
            }
        }
        Ok(false)
    }

    fn enter(&mut self, zone: usize) {
        if self.reached.get(zone).is_none() {
            self.reached.set(zone, ());
            self.pending.push(zone);
        }
    }
}
