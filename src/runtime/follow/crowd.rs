//! Steps many followers in one call, and spreads their routing over the steps.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::planner::Need;
use super::{Event, Follower};
use crate::runtime::route::{RequestError, Router};
use crate::runtime::world::World;

/// The default budget for a step is one unit of work for each follower, and no less than this.
const MIN_BUDGET: u64 = 250;

/// The followers of one world, under keys that you choose.
///
/// ```
/// use nodegraph::{Crowd, Event, Follower, Graph, Router, Traveller, World};
///
/// let (mut world, mut router) = (World::new(Graph::load("graphs/depot.graph")?), Router::new());
/// let mut guard = Follower::new(&mut world, Traveller::default(), [-1000.0, -520.0, 0.0])?;
/// guard.go_to(&mut world, "crane_cab")?;
/// let mut crowd = Crowd::new();
/// crowd.followers.insert("guard", guard);
/// while !crowd.events().any(|(_, event)| *event == Event::Arrived) {
///     crowd.step(&mut world, &mut router, 1.0 / 60.0)?;
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct Crowd<K> {
    /// They move in the order of their keys. Call [`Follower::remove`] on one that you take out for good.
    pub followers: BTreeMap<K, Follower>,
    /// The routing work that one step may do, in the units of [`Router::work`]. The followers that are left over
    /// wait for a later step. `None` gives a budget that costs about as much time as moving the crowd does.
    pub budget: Option<u64>,
    /// The work beyond the budget that the last route took. Later steps pay it back.
    pub(super) debt: u64,
}

impl<K> Default for Crowd<K> {
    fn default() -> Crowd<K> {
        Crowd { followers: BTreeMap::new(), budget: None, debt: 0 }
    }
}

impl<K> Crowd<K> {
    /// A crowd with no followers.
    pub fn new() -> Crowd<K> {
        Crowd::default()
    }

    /// Advances the world's clock, and moves every follower. If a value is bad, nothing changes.
    pub fn step(&mut self, world: &mut World, router: &mut Router, seconds: f32) -> Result<(), RequestError> {
        RequestError::check_amount(seconds)?;
        let counts = self.followers.values().map(|follower| follower.count_strides(world, seconds));
        let strides = counts.into_iter().try_fold(1, |most, count| count.map(|count| count.max(most)))?;
        let budget = self.budget.unwrap_or((self.followers.len() as u64).max(MIN_BUDGET)).max(1);
        let (mut followers, mut queue) = (Vec::from_iter(self.followers.values_mut()), Vec::new());
        followers.iter_mut().for_each(|follower| follower.begin_step(seconds));
        world.advance(seconds);
        let (seconds, mut spent) = (seconds / strides as f32, self.debt);
        for stride in 0..strides {
            // A step that is longer than a frame gets a budget for each of its strides, unless the game has set one.
            if stride > 0 && self.budget.is_none() {
                spent = spent.saturating_sub(budget);
            }
            for (index, follower) in followers.iter_mut().enumerate() {
                if let Some(need) = follower.observe(world, router, seconds)? {
                    // After a second of waiting, the order is only by time, so that no follower starves.
                    let waited = follower.planner.waited;
                    let urgency = (need == Need::Improvement, Reverse(follower.priority));
                    queue.push(((waited < 1.0).then_some(urgency), Reverse(waited.to_bits()), index));
                }
            }
            queue.sort_unstable();
            for (.., index) in queue.drain(..) {
                // To find the way out of a solid takes no search.
                if spent < budget || followers[index].planner.is_trapped {
                    spent += followers[index].route(world, router)?;
                }
            }
            followers.iter_mut().try_for_each(|follower| follower.stride(world, router, seconds))?;
        }
        self.debt = spent.saturating_sub(budget);
        Ok(())
    }

    /// What happened in the last step, follower by follower.
    pub fn events(&self) -> impl Iterator<Item = (&K, &Event)> {
        self.followers.iter().flat_map(|(key, follower)| follower.events().iter().map(move |event| (key, event)))
    }
}
