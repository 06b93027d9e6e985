//! A log of the regions that changed recently, so that a follower checks only those parts of its route.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::base::geometry::Bounds;

/// A follower that is more than this many changes behind checks its whole route, which is then the quicker way.
const LOG_CAPACITY: usize = 512;

/// A stamp identifies one state of a world. Stamps are unique in the process, so clones that diverge get different
/// ones. They affect only caching, never a result.
static STAMPS: AtomicU64 = AtomicU64::new(1);

pub(super) fn new_stamp() -> u64 {
    STAMPS.fetch_add(1, Ordering::Relaxed)
}

#[derive(Clone, Debug)]
pub(crate) struct ChangeLog {
    /// The stamp of the state before the oldest change in the log.
    first: u64,
    /// Each change's bounds, and the stamp of the state after it.
    recent: VecDeque<(Bounds, u64)>,
}

impl ChangeLog {
    pub fn new() -> ChangeLog {
        ChangeLog { first: new_stamp(), recent: VecDeque::new() }
    }

    pub fn record(&mut self, place: Bounds) {
        if self.recent.len() == LOG_CAPACITY {
            self.first = self.recent.pop_front().map_or(self.first, |(_, stamp)| stamp);
        }
        self.recent.push_back((place, new_stamp()));
    }

    pub fn stamp(&self) -> u64 {
        self.recent.back().map_or(self.first, |&(_, stamp)| stamp)
    }

    /// The bounds of each change since the state with that stamp, or `None` if that state is not in the log.
    pub fn since(&self, stamp: u64) -> Option<impl Iterator<Item = Bounds>> {
        let find = || self.recent.binary_search_by_key(&stamp, |&(_, stamp)| stamp).ok();
        let seen = if stamp == self.first { 0 } else { 1 + find()? };
        Some(self.recent.range(seen..).map(|&(place, _)| place))
    }
}
