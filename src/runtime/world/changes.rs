//! Where the world has changed of late, so that a router forgets only what it knew of those places.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::base::geometry::Bounds;

/// A router that falls further behind than this forgets everything.
const LOG_CAPACITY: usize = 512;

/// Stamps are unique in the process, so two clones of a world that go their own ways never share a later one.
/// They decide only what is cached, never an answer.
static STAMPS: AtomicU64 = AtomicU64::new(1);

pub(super) fn new_stamp() -> u64 {
    STAMPS.fetch_add(1, Ordering::Relaxed)
}

#[derive(Clone, Debug)]
pub(crate) struct ChangeLog {
    /// The stamp of the state before the oldest change that is remembered.
    first: u64,
    /// Each change's place, and the stamp of the state after it.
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

    /// The places changed since the state with that stamp; `None` if this world does not remember being in it.
    pub fn since(&self, stamp: u64) -> Option<impl Iterator<Item = Bounds>> {
        let seen = if stamp == self.first {
            0
        } else {
            1 + self.recent.binary_search_by_key(&stamp, |&(_, stamp)| stamp).ok()?
        };
        Some(self.recent.range(seen..).map(|&(place, _)| place))
    }
}
