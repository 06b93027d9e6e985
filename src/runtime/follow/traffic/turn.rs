//! Takes turns at a passage. A passage has no identity: two claims share one if they lie along each other.
//!
//! Those who go the same way enter in single file. They may keep the turn for a while after someone has begun to wait,
//! because each change of direction costs the time to empty the passage. The one that has waited longest never
//! defers to another, so no one starves.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use crate::base::collision::Region;
use crate::base::geometry::Bounds;
use crate::runtime::follow::ground::Ground;
use crate::runtime::follow::neighbours::Neighbour;
use crate::runtime::world::{PlacedBody, RideStage, Segment, Turn, nearest_on};

/// The seconds by which a follower may overtake the queue, beyond the time to go through the passage twice.
const BATCH_TIME: f32 = 5.0;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) enum Claim {
    #[default]
    None,
    /// It holds the seconds so far.
    Waiting(f32),
    /// The follower had the turn on its last route, and keeps it unless it now goes against the others.
    Renewing,
    Granted,
}

/// Whether a follower may have the turn that it asks for.
pub(crate) fn is_granted(ground: &Ground<'_>, asked: &Turn, is_renewal: bool) -> bool {
    let length: f32 = asked.passage.iter().map(|[from, to]| from.distance(*to)).sum();
    let (pace, waited) = (ground.pace(), asked.waited.unwrap_or(0.0));
    let batch = BATCH_TIME + (2.0 * length / pace.speed).min(4.0 * BATCH_TIME);
    let mut is_refused = false;
    others_near(ground, &asked.passage, |other, turn| {
        if is_refused {
            return;
        }
        let alignment = || alignment(ground, &asked.passage, other.body, &turn.passage);
        is_refused = match turn.waited {
            None => {
                let is_abreast = asked.to_entry > 0.0
                    && (asked.to_entry - turn.to_entry).abs() < other.reach + pace.spacing
                    && asked.entry.distance(turn.entry) < 2.0 * other.reach;
                is_abreast && !is_renewal && alignment() > 0.5 || alignment() < -0.5
            }
            Some(longer) => {
                let allowance = batch * [4.0, 1.0, 0.0][(turn.priority.cmp(&asked.priority) as i8 + 1) as usize];
                !is_renewal && longer > waited + allowance && alignment().abs() > 0.5
            }
        };
    });
    !is_refused
}

/// How far a follower that has the turn may go, so that it reaches the entry behind those who are nearer to it.
pub(crate) fn room_in_file(ground: &Ground<'_>, entry: Vec3, to_entry: f32) -> f32 {
    let mut room = f32::INFINITY;
    others_near(ground, &[[entry; 2]], |other, turn| {
        if turn.waited.is_none()
            && turn.seat.is_none_or(|seat| seat.stage == RideStage::Boarding)
            && turn.to_entry < to_entry
            && turn.entry.distance(entry) < 1.5 * other.reach
            && turn.to_entry > -other.reach
        {
            let lead = to_entry - turn.to_entry - other.reach - ground.pace().spacing / 2.0;
            room = room.min(lead.max(to_entry - 2.0 * other.reach).max(0.0) + 0.25 * other.velocity().length());
        }
    });
    room
}

/// Visits, in any order, the followers whose turns may be for the same passage.
pub(crate) fn others_near<'a>(
    ground: &Ground<'a>,
    passage: &[Segment],
    mut found: impl FnMut(Neighbour<'a>, &'a Turn),
) {
    let region = Region::boxed(Bounds::of(passage.as_flattened().iter().copied()).grown(2.0 * ground.width));
    ground.world.bodies.turns_near(&region, &ground.agent.traveller.phases, |id, body, turn| {
        if let Some(other) = Neighbour::new(ground, id, body, glam::Vec2::ZERO).filter(|other| other.intent.is_some()) {
            found(other, turn);
        }
    });
}

/// For how many hull widths two passages run the same way. It is negative if they run against each other.
fn alignment(ground: &Ground<'_>, own: &[Segment], body: &PlacedBody, other: &[Segment]) -> f32 {
    let (reach, mut sum) = (1.5 * (ground.width / 2.0 + body.capsule.radius), 0.0);
    for &[from, to] in own {
        let count = (from.distance(to) / ground.width).ceil().max(1.0);
        for sample in 0..count as u32 {
            let at = from.lerp(to, (sample as f32 + 0.5) / count);
            let directions = other.iter().filter_map(|segment| {
                let heights = [at.z - body.capsule.height, at.z + ground.height];
                let (_, near) = nearest_on(std::slice::from_ref(segment), at.truncate(), heights)?;
                let distance = near.truncate().distance(at.truncate());
                (distance < reach).then(|| (distance + gap_in_height(*segment, at.z), segment[1] - segment[0]))
            });
            if let Some((_, direction)) = directions.min_by(|a, b| a.0.total_cmp(&b.0)) {
                sum += Vec3::dot(to - from, direction.normalize_or_zero()) / count;
            }
        }
    }
    sum / ground.width
}

fn gap_in_height([from, to]: Segment, height: f32) -> f32 {
    (from.z.min(to.z) - height).max(height - from.z.max(to.z)).max(0.0)
}
