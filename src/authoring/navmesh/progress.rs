//! Reports how much of a long job is done.

/// One part of a job. Its own shares, from 0 to 1, are reported as shares of the whole job.
#[derive(Clone, Copy)]
pub(crate) struct Progress<'a> {
    report: &'a (dyn Fn(f32) + Sync),
    start: f32,
    size: f32,
}

impl Default for Progress<'_> {
    fn default() -> Self {
        Progress::new(&|_| {})
    }
}

impl<'a> Progress<'a> {
    pub fn new(report: &'a (dyn Fn(f32) + Sync)) -> Progress<'a> {
        Progress { report, start: 0.0, size: 1.0 }
    }

    /// The part between two shares of this one.
    pub fn part(self, from: f32, to: f32) -> Progress<'a> {
        Progress { start: self.start + from * self.size, size: (to - from) * self.size, ..self }
    }

    /// One of `count` equal parts.
    pub fn nth(self, index: usize, count: usize) -> Progress<'a> {
        self.part(index as f32 / count as f32, (index + 1) as f32 / count as f32)
    }

    pub fn report(self, done: usize, total: usize) {
        (self.report)(self.start + self.size * (done as f32 / total.max(1) as f32).min(1.0));
    }
}
