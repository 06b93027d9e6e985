//! Counts the importers' work over a whole build, so that the limits apply to all its files together.

use crate::compiler::limits::{self, Meter};

pub(crate) struct Meters {
    pub bytes: Meter,
    pub entries: Meter,
    pub faces: Meter,
    pub comparisons: Meter,
}

impl Meters {
    pub fn all(&self) -> [&Meter; 4] {
        [&self.bytes, &self.entries, &self.faces, &self.comparisons]
    }
}

impl Default for Meters {
    fn default() -> Meters {
        Meters {
            bytes: Meter::new(limits::READING),
            entries: Meter::new(limits::ENTRIES),
            faces: Meter::new(limits::FACES),
            comparisons: Meter::new(limits::COMPARISONS),
        }
    }
}
