//! Finds the next *passage* on a follower's line: a stretch where two cannot pass each other.
//!
//! Doorways and corridors are found by probing to both sides. Ladders, jumps, forced links and lifts are always
//! passages.

use glam::Vec2;
use serde::{Deserialize, Serialize};

use super::lift::Lift;
use crate::base::geometry::Move;
use crate::runtime::follow::ground::Ground;
use crate::runtime::follow::line::{Freedom, Line};

// These are in hull widths.
/// The distance between samples.
const INTERVAL: f32 = 0.5;
/// Two passages that are closer than this are one, because there is no room to wait between them.
const MIN_GAP: f32 = 3.0;
/// A longer passage is taken in parts.
const MAX_LENGTH: f32 = 64.0;

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Passage {
    /// Stations.
    pub entry: f64,
    pub exit: f64,
    /// In order.
    pub lifts: Vec<Lift>,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Scanner {
    /// The station up to which the line is scanned.
    pub scanned: f64,
    samples: u32,
    pub next: Option<Passage>,
}

impl Scanner {
    /// Scans up to a station, or else to the end of the first passage.
    pub fn scan(&mut self, ground: &mut Ground<'_>, line: &mut Line, station: f64) {
        loop {
            let limit = self.next.as_ref().map_or(station, |passage| {
                (passage.exit + ground.widths(MIN_GAP)).min(passage.entry + ground.widths(MAX_LENGTH))
            });
            if self.scanned >= limit.min(line.length()) {
                return;
            }
            let (from, mut to) = (self.scanned, self.scanned + ground.widths(INTERVAL));
            line.trace_to(ground, to);
            let ahead = line.after(from);
            let pieces = &ahead[..(ahead.partition_point(|(end, _)| *end < to) + 1).min(ahead.len())];
            let mut lift = None;
            let is_narrow = match pieces.iter().position(|(_, point)| point.freedom != Freedom::Free) {
                Some(index) => {
                    let (end, point) = pieces[index];
                    to = end;
                    lift = (point.by == Move::Ride).then(|| Lift::find(ground, line, end)).flatten();
                    true
                }
                None => !self.has_room(ground, line, to),
            };
            if is_narrow {
                let passage = self.next.get_or_insert(Passage { entry: from, exit: to, lifts: Vec::new() });
                passage.exit = passage.exit.max(to + ground.widths(INTERVAL));
                if let Some(lift) = lift {
                    (passage.entry, passage.exit) = (passage.entry.min(lift.board), passage.exit.max(lift.leave));
                    passage.lifts.push(lift);
                }
            }
            self.scanned = to;
        }
    }

    fn has_room(&mut self, ground: &mut Ground<'_>, line: &Line, station: f64) -> bool {
        let (pose, across) = (line.at(station).pose, line.direction_at(station).perp());
        self.samples = self.samples.wrapping_add(1);
        // The line may cross a doorway at an angle.
        let diagonal = |side: f32| across.rotate(Vec2::new(1.0, side) * std::f32::consts::FRAC_1_SQRT_2);
        match self.samples % 2 {
            0 => ground.has_room(pose, diagonal(1.0)) && ground.has_room(pose, diagonal(-1.0)),
            _ => ground.has_room(pose, across),
        }
    }
}
