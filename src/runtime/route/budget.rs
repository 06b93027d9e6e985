//! Counts the work that a request does, and stops or pauses it at a limit.

/// Why work stopped early.
pub(super) enum Halt {
    OverBudget,
    /// The work can be resumed.
    Paused,
}

/// One unit of work is one node expansion or one probe.
pub(super) struct WorkBudget {
    pub spent: u64,
    limit: u64,
    /// `check_pause` fails once `spent` reaches this.
    pause_at: u64,
}

impl WorkBudget {
    /// A budget that never pauses. `None` means no limit.
    pub fn new(limit: Option<u64>) -> WorkBudget {
        WorkBudget { spent: 0, limit: limit.unwrap_or(u64::MAX), pause_at: u64::MAX }
    }

    /// A budget that continues from `spent`, and pauses after `work` more units.
    pub fn sliced(limit: Option<u64>, spent: u64, work: u64) -> WorkBudget {
        WorkBudget { spent, pause_at: spent.saturating_add(work), ..WorkBudget::new(limit) }
    }

    #[inline]
    pub fn check_pause(&self) -> Result<(), Halt> {
        if self.spent < self.pause_at { Ok(()) } else { Err(Halt::Paused) }
    }

    pub fn spend(&mut self) -> Result<(), Halt> {
        if self.spent >= self.limit {
            return Err(Halt::OverBudget);
        }
        self.spent += 1;
        Ok(())
    }
}
