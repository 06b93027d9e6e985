//! Finds the pairs that the engine tests for a link: those in range and in sight, unless there is a nearer node in
//! nearly the same direction.

use std::collections::BTreeSet;

use glam::Vec3;

use super::nodes::Slot;
use super::{AinNode, TRACE_HULL};
use crate::base::collision::first_hit;
use crate::base::geometry::Body;
use crate::compiler::import::ain::ENGINE_SETTINGS;
use crate::runtime::graph::Graph;
use crate::runtime::level::Settings;

/// The cosine of 22.5 degrees.
const SAME_DIRECTION: f32 = 0.92388;
/// Inches by which either end of a line of sight may be raised.
const EYE_HEIGHT: f32 = 70.0;

/// Two slots, the lower first.
pub(super) type Ends = [usize; 2];

pub(super) fn ends(a: usize, b: usize) -> Ends {
    [a.min(b), a.max(b)]
}

pub(super) fn pairs(graph: &Graph, slots: &[Slot]) -> BTreeSet<Ends> {
    let mut pairs = BTreeSet::new();
    for (index, slot) in slots.iter().enumerate().filter(|(_, slot)| slot.kind != AinNode::DELETED) {
        // The earlier node of a pair decides for both.
        let is_candidate = |&other: &usize| {
            if other < index {
                pairs.contains(&[other, index])
            } else {
                other > index && sees(graph, slot, &slots[other])
            }
        };
        let kept = prune(slots, slot, Vec::from_iter((0..slots.len()).filter(is_candidate)));
        pairs.extend(kept.into_iter().filter(|&other| other > index).map(|other| [index, other]));
    }
    pairs
}

fn sees(graph: &Graph, from: &Slot, to: &Slot) -> bool {
    let (inch, Settings { link_range, air_link_range, .. }) = (graph.units().inch() as f32, ENGINE_SETTINGS);
    let range = if to.kind == AinNode::AIR { air_link_range } else { link_range };
    let is_clear = |rises: [f32; 2]| {
        let [start, end] = [(from, rises[0]), (to, rises[1])]
            .map(|(slot, rise)| (slot.origin + Vec3::Z * (slot.offsets[TRACE_HULL] + rise * inch)).as_dvec3());
        // This is not a test of sight, since clips stop it too.
        first_hit(&graph.level.solids, &Body::POINT, start, end).is_none()
    };
    to.kind != AinNode::DELETED
        && from.origin.distance(to.origin) <= range * inch
        && [[0.0, 0.0], [EYE_HEIGHT, EYE_HEIGHT], [EYE_HEIGHT, 0.0], [0.0, EYE_HEIGHT]].into_iter().any(is_clear)
}

/// The order matters: as in the engine, a candidate that is removed during its own inner loop finishes that loop.
fn prune(slots: &[Slot], node: &Slot, candidates: Vec<usize>) -> Vec<usize> {
    let span = |&other: &usize| (slots[other].origin - node.origin).normalize_and_length();
    let spans = Vec::from_iter(candidates.iter().map(span));
    let mut is_kept = vec![true; candidates.len()];
    for (own, &(direction, length)) in spans.iter().enumerate() {
        if !is_kept[own] {
            continue;
        }
        for (other, &(its_direction, its_length)) in spans.iter().enumerate() {
            let is_in_line = length.min(its_length) > 0.0 && direction.dot(its_direction) >= SAME_DIRECTION;
            let rivals = || [own, other].map(|index| &slots[candidates[index]]);
            if other != own && is_kept[other] && is_in_line && compete(node, rivals()) {
                is_kept[if its_length < length { own } else { other }] = false;
            }
        }
    }
    candidates.into_iter().zip(is_kept).filter_map(|(other, is_kept)| is_kept.then_some(other)).collect()
}

/// Whether either of a node's two neighbours may cause the other to be pruned.
fn compete(node: &Slot, [a, b]: [&Slot; 2]) -> bool {
    let (is_air, is_climb) = (|slot: &Slot| slot.kind == AinNode::AIR, |slot: &Slot| slot.kind == AinNode::CLIMB);
    let are_apart = is_air(a) != is_air(b)
        || is_climb(node) && (is_climb(a) || is_climb(b))
        || is_climb(a) && is_climb(b) && a.origin == b.origin
        || node.is_for_striders && a.is_for_striders != b.is_for_striders;
    !are_apart
}
