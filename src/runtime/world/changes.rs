//! A log of the places that changed recently, so that a follower heeds only the changes that concern it.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicU64, Ordering};

use serde::{Deserialize, Serialize};

use crate::base::geometry::Bounds;

/// A follower that is more than this many changes behind checks its whole route, which is then the quicker way.
const LOG_CAPACITY: usize = 1024;

/// A stamp identifies one state of a world. Stamps are unique in the process, so clones that diverge get different
/// ones. They affect only caching, never a result.
static STAMPS: AtomicU64 = AtomicU64::new(1);

pub(super) fn new_stamp() -> u64 {
    STAMPS.fetch_add(1, Ordering::Relaxed)
}

/// What a change may do to the routes at its place.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Effect {
    /// A blocker may cut them.
    Blocks,
    /// A gate may cut them, or make their followers wait.
    Switches,
    /// They may cost more.
    Endangers,
    /// There may be a new or a cheaper one.
    Opens,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct ChangeLog {
    /// The number of changes before the oldest in the log.
    forgotten: u64,
    recent: VecDeque<(Bounds, Effect)>,
}

impl ChangeLog {
    pub fn record(&mut self, place: Bounds, effect: Effect) {
        if self.recent.len() >= LOG_CAPACITY {
            self.recent.pop_front();
            self.forgotten += 1;
        }
        self.recent.push_back((place, effect));
    }

    /// The number of changes so far.
    pub fn count(&self) -> u64 {
        self.forgotten + self.recent.len() as u64
    }

    /// The changes after the first `count`, or `None` if they are not all in the log.
    pub fn since(&self, count: u64) -> Option<impl Iterator<Item = (Bounds, Effect)>> {
        let seen = count.checked_sub(self.forgotten).filter(|_| count <= self.count())?;
        Some(self.recent.range(seen as usize..).copied())
    }

    /// A copy without the first `count` changes.
    pub fn without_first(&self, count: u64) -> ChangeLog {
        self.since(count).map_or_else(|| self.clone(), |rest| ChangeLog { forgotten: count, recent: rest.collect() })
    }
}
