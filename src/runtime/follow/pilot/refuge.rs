//! Finds where a follower goes to get off the *lane* of another: the way that the other wants to go.
//!
//! It steps aside if it can. If not, it goes ahead of the other along the lane, until it can.

use glam::{Vec2, Vec3};
use smallvec::SmallVec;

use super::decision::Decision;
use crate::base::geometry::heading;
use crate::runtime::follow::neighbours::Neighbour;
use crate::runtime::world::{Segment, nearest_on};

const DIRECTIONS: usize = 16;

/// The most places beside the lane that are probed.
const MAX_PROBES: usize = 10;

pub(super) enum Refuge {
    /// It is off the lane.
    Here,
    /// It goes this far in a direction. This also holds the way that others must then clear for it.
    Towards(Vec2, f32, Vec<Segment>),
    /// It has nowhere to go.
    None,
}

/// Directions all round, from `first` outwards to both sides.
fn directions(first: Vec2) -> impl Iterator<Item = Vec2> {
    // A sixteenth of a circle.
    let turns = std::iter::successors(Some(Vec2::X), |last| Some(last.rotate(Vec2::new(0.923_879_5, 0.382_683_4))));
    turns
        .flat_map(|turn| [turn * Vec2::new(1.0, -1.0), turn])
        .skip(1)
        .take(DIRECTIONS)
        .map(move |turn| first.rotate(turn))
}

pub(super) fn find_refuge(now: &mut Decision<'_, '_>, pusher: &Neighbour<'_>, lane: &[Segment]) -> Refuge {
    let (feet, spacing, width) = (now.feet(), now.ground.pace().spacing, now.ground.width);
    // The lane runs from corner to corner, so its heights on stairs and in flights are only roughly right.
    let heights = [feet.z - pusher.body.capsule.height - width / 2.0, feet.z + now.ground.height + width / 2.0];
    let clearance = pusher.reach + spacing / 2.0 + width / 16.0;
    let is_clear =
        |at: Vec2| nearest_on(lane, at, heights).is_none_or(|(_, near)| near.truncate().distance(at) >= clearance);
    let nearest = nearest_on(lane, feet.truncate(), heights).filter(|_| !is_clear(feet.truncate()));
    let Some((index, near)) = nearest else { return Refuge::Here };
    let away = -pusher.offset.normalize_or(Vec2::X);
    let along = (lane[index][1] - lane[index][0]).truncate().normalize_or(away);
    // It goes a little further than it must, so that it is not asked again.
    let (aside, wanted) = ((feet - near).truncate().dot(along.perp()), clearance + spacing / 2.0);
    let options = directions(along.perp()).filter_map(|direction| {
        let across = direction.dot(along.perp());
        let to_side = (wanted - aside * across.signum()) / across.abs();
        let distances = [width, 2.5 * width].map(|most| to_side.min(most));
        let distance = distances.into_iter().find(|far| is_clear(feet.truncate() + direction * far))?;
        // Others must make room for the rest. They do so best if the push leads away from the pusher.
        let pushing = (1.0 - free_of_bodies(now, direction, distance)? / distance) * (4.0 - 2.0 * direction.dot(away));
        let turning = (1.0 - direction.dot(now.mover.facing.unwrap_or_default())) / 2.0;
        Some((distance + width * (pushing + turning), direction, distance))
    });
    let mut options = SmallVec::<[_; DIRECTIONS]>::from_iter(options);
    options.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut options = options.into_iter().take(MAX_PROBES);
    match options.find(|&(_, direction, far)| now.ground.room_to_step(now.mover.pose, direction, far) >= far) {
        Some((_, direction, far)) => Refuge::Towards(direction, far, vec![[feet, feet + direction.extend(0.0) * far]]),
        None => go_ahead(now, near, &lane[index..], along),
    }
}

/// How much of a short move is free of bodies. `None` if one that will not make room is in the way.
fn free_of_bodies(now: &Decision<'_, '_>, direction: Vec2, distance: f32) -> Option<f32> {
    now.found.neighbours.iter().try_fold(distance, |free, other| {
        let own = other.time_to_contact(direction, 0.0);
        let makes_room =
            || other.yields_to(now.found.intent.rank) && other.intent.is_some_and(|intent| !intent.is_cornered);
        (own >= distance || makes_room()).then_some(free.min(own))
    })
}

/// Goes along the lane from its point `near`, or else in the most similar direction that is open.
fn go_ahead(now: &mut Decision<'_, '_>, near: Vec3, lane: &[Segment], along: Vec2) -> Refuge {
    let (feet, width) = (now.feet(), now.ground.width);
    let on_lane = [2.0, 1.0, 0.4].into_iter().filter_map(|widths| {
        let (at, rest) = point_along(near, lane, widths * width)?;
        let (direction, distance) = (at - feet).truncate().normalize_and_length();
        (distance > width / 8.0).then_some((direction, distance, distance, Some((at, rest))))
    });
    for (direction, distance, least, joined) in
        on_lane.chain(directions(along).map(|each| (each, width, width / 4.0, None)))
    {
        if free_of_bodies(now, direction, width / 8.0).is_none() {
            continue;
        }
        let free = now.ground.room_to_step(now.mover.pose, direction, distance);
        if free >= least {
            let (end, rest) = joined.unwrap_or((feet + direction.extend(0.0) * free, &[]));
            let onward = rest.iter().enumerate().map(|(index, &[from, to])| [if index == 0 { end } else { from }, to]);
            return Refuge::Towards(direction, free, [[feet, end]].into_iter().chain(onward).collect());
        }
    }
    Refuge::None
}

/// The point at a distance along a way from `start`, which is on its first segment, with the segments from there on.
fn point_along(mut start: Vec3, way: &[Segment], mut distance: f32) -> Option<(Vec3, &[Segment])> {
    for (index, &[_, end]) in way.iter().enumerate() {
        if start.distance(end) >= distance {
            return Some((start.move_towards(end, distance), &way[index..]));
        }
        (distance, start) = (distance - start.distance(end), end);
    }
    None
}

/// The direction in which a follower leaves the bodies that it overlaps. `None` if it overlaps none.
pub(super) fn separation(now: &mut Decision<'_, '_>) -> Option<Vec2> {
    let overlapped =
        now.found.neighbours.iter().filter(|other| other.gap < -0.01 * other.reach && other.body.flight().is_empty());
    let away = overlapped.map(|other| other.offset.normalize_or_zero() * other.gap).reduce(|a, b| a + b)?;
    // Those at the very same point go in directions that are a golden angle apart.
    let away = away.normalize_or(heading((now.ground.agent.body.0 % 4096) as f64 * 137.5).as_vec2());
    let step = now.ground.width / 4.0;
    directions(away)
        .take(DIRECTIONS / 2 + 1)
        .find(|direction| now.ground.room_to_step(now.mover.pose, *direction, step) >= step)
}
