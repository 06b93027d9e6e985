//! Dropping the waypoints that a moveprobe shows to be needless.

use super::trip::{Hop, OverBudget, Step, Trip};
use crate::geometry::Move;
use crate::graph::End;

/// A shortcut may cost this share more than the two legs that it replaces, since a straight line rounds both ways.
const ROUNDING: f32 = 1.0e-5;

/// Each pass drops at most every other waypoint, so a long straight run halves each time. Growing one leg node by
/// node instead would probe the same ground over and over.
pub(super) fn smooth(trip: &mut Trip<'_>, start: End, steps: &mut Vec<Step>) {
    // Whether the waypoint at the end of each step has been tried between its present neighbours.
    let mut needed = vec![false; steps.len()];
    loop {
        let (mut kept, mut next, count) = (0, 0, steps.len());
        while next < count {
            let from = if kept == 0 { start } else { steps[kept - 1].to };
            if next + 1 < count && !needed[next] {
                needed[next] = true;
                if let Ok(Some(hop)) = shortcut(trip, from, &steps[next], &steps[next + 1]) {
                    next += 1;
                    (steps[next].hop, needed[next]) = (hop, false);
                    needed[..kept].last_mut().into_iter().for_each(|before| *before = false);
                }
            }
            steps.swap(kept, next);
            needed.swap(kept, next);
            (kept, next) = (kept + 1, next + 1);
        }
        steps.truncate(kept);
        if kept == count {
            return;
        }
    }
}

fn shortcut(trip: &mut Trip<'_>, from: End, first: &Step, second: &Step) -> Result<Option<Hop>, OverBudget> {
    let (by, to) = (first.hop.by, second.to);
    let overridden = |a: End, b: End| a.node.zip(b.node).is_some_and(|(a, b)| trip.layer.binding(a, b).is_some());
    let is_free = |step: &Step| step.hop.by == by && !step.hop.link.is_some_and(|edge| trip.layer.detail(&edge).bound);
    if !matches!(by, Move::Walk | Move::Fly | Move::Swim)
        || !is_free(first)
        || !is_free(second)
        || from.spot.move_to(to.spot) != Some(by)
        || overridden(from, to)
    {
        return Ok(None);
    }
    let replaced = trip.cost_of(&first.hop).zip(trip.cost_of(&second.hop)).map(|(a, b)| (a + b) * (1.0 + ROUNDING));
    trip.spend()?;
    let hop = trip.prove(by, from.spot, to.spot, from.node.zip(to.node).is_none()).ok();
    Ok(hop.filter(|hop| trip.cost_of(hop).is_some_and(|cost| Some(cost) <= replaced)))
}
