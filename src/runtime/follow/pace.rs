//! How fast a follower moves, turns and loses patience.

use serde::{Deserialize, Serialize};

use crate::base::geometry::{Move, Units};
use crate::runtime::route::RequestError;

/// A rate of change is limited to this, so that its square is finite.
const INSTANT: f32 = 1.0e12;

/// A follower's speed and timing. Lengths are in the map's units, and times in seconds.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Pace {
    /// Its top speed on foot. The speeds of other moves [follow from it](Pace::speed_of). Default: 150 inches.
    pub speed: f32,
    /// The speed that it gains in a second. Default: 600 inches.
    pub acceleration: f32,
    /// The speed that it loses in a second. It stops at once if it would hit something. Default: 900 inches.
    pub braking: f32,
    /// The degrees that it turns in a second. Default: 540.
    pub turn_rate: f32,
    /// The gap that it tries to keep from other bodies. Default: 8 inches.
    pub spacing: f32,
    /// How long it waits for a body before it reports that it is stuck. Default: 2.
    pub patience: f32,
    /// How long a place that it reports as blocked stays stale. Default: 5.
    pub stale_for: f32,
    /// Whether it stops at a shut door that admits it, until the game opens the door. Default: true.
    /// It always waits for a platform.
    pub waits_at_doors: bool,
    #[serde(with = "by_move")]
    speeds: [Option<f32>; Move::ALL.len()],
}

impl Pace {
    pub(crate) fn new(units: Units) -> Pace {
        let inch = units.inch() as f32;
        Pace {
            speed: 150.0 * inch,
            acceleration: 600.0 * inch,
            braking: 900.0 * inch,
            turn_rate: 540.0,
            spacing: 8.0 * inch,
            patience: 2.0,
            stale_for: 5.0,
            waits_at_doors: true,
            speeds: [None; Move::ALL.len()],
        }
    }

    /// Its top speed on a move. Unless you set it, that is `speed` times 2/3 for a climb or a swim, 1.5 for a jump,
    /// 2 for a fall, 4 for a launch, and 1 for the rest. A teleport takes no time.
    pub fn speed_of(&self, by: Move) -> f32 {
        let factor = match by {
            Move::Climb | Move::Swim => 2.0 / 3.0,
            Move::Jump => 1.5,
            Move::Drop => 2.0,
            Move::Launch => 4.0,
            Move::Walk | Move::Fly | Move::Ride | Move::Teleport => 1.0,
        };
        self.speeds[by as usize].unwrap_or(self.speed * factor).min(INSTANT)
    }

    /// Gives a move its own top speed. `None` makes it follow `speed` again.
    pub fn set_speed_of(&mut self, by: Move, speed: Option<f32>) {
        self.speeds[by as usize] = speed;
    }

    /// Returns the error that a step would give for a speed or a rate that is out of range.
    pub fn check(&self) -> Result<(), RequestError> {
        let amounts = [self.speed, self.spacing].into_iter().chain(self.speeds.into_iter().flatten());
        amounts.into_iter().try_for_each(RequestError::check_amount)?;
        let rates = [self.acceleration, self.braking, self.turn_rate];
        let bad = rates.into_iter().find(|rate| !(*rate > 0.0 && rate.is_finite()));
        bad.map_or(Ok(()), |rate| Err(RequestError::BadRate(rate)))
    }

    /// The distance in which it stops from a speed.
    pub(super) fn braking_distance(&self, speed: f32) -> f32 {
        speed * speed / (2.0 * self.braking)
    }

    /// The highest speed for a stride from which it can slow to `end_speed` within a distance.
    pub(super) fn approach_speed(&self, distance: f32, end_speed: f32, seconds: f32) -> f32 {
        let (braking, distance) = (self.braking.min(INSTANT), distance.clamp(0.0, INSTANT));
        let (square, lag) = (2.0 * braking * distance + end_speed * end_speed, braking * seconds / 2.0);
        (square / ((square + lag * lag).sqrt() + lag).max(f32::MIN_POSITIVE)).max(end_speed)
    }
}

/// Stores the speeds by the names of their moves, so that a save outlives a new move.
mod by_move {
    use std::collections::BTreeMap;

    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    use crate::base::geometry::Move;

    type Speeds = [Option<f32>; Move::ALL.len()];

    pub fn serialize<S: Serializer>(speeds: &Speeds, out: S) -> Result<S::Ok, S::Error> {
        BTreeMap::from_iter(Move::ALL.iter().zip(speeds).filter_map(|(by, speed)| Some((by, (*speed)?)))).serialize(out)
    }

    pub fn deserialize<'a, D: Deserializer<'a>>(input: D) -> Result<Speeds, D::Error> {
        let speeds = BTreeMap::<Move, f32>::deserialize(input)?;
        Ok(std::array::from_fn(|index| speeds.get(&Move::ALL[index]).copied()))
    }
}
