//! Finds the shut door or platform that a follower must wait for.

use glam::Vec3;

use crate::base::collision::{Region, Solid, SolidSet, Solids};
use crate::runtime::follow::ground::Ground;
use crate::runtime::follow::line::Freedom;
use crate::runtime::follow::path::Path;
use crate::runtime::level::{GateId, GateKind};
use crate::runtime::probe::Pose;

/// The solids in a set that belong to some gates.
struct GateSolids<'a>(&'a SolidSet, &'a dyn Fn(GateId) -> bool);

impl Solids for GateSolids<'_> {
    fn visit(&self, region: &Region, found: &mut dyn FnMut(Solid<'_>)) {
        self.0.visit(region, &mut |solid| {
            if self.1(GateId(solid.owner)) {
                found(solid);
            }
        });
    }
}

/// The first gate within `range` that must be waited for, with the distance that the follower may still go.
/// The decks of its lift are left out, because they are called in turn.
pub(super) fn door_ahead(
    ground: &mut Ground<'_>,
    path: &Path,
    mut from: Pose,
    range: f32,
    lift: [Option<GateId>; 2],
) -> Option<(GateId, f32)> {
    let (level, pace, view) = (&ground.world.graph().level, ground.pace(), ground.tester.filter().view.clone());
    if level.gate_solids.len() + level.decks.len() == 0 {
        return None;
    }
    let is_shut = |gate: GateId| match level.gates()[gate.index()].kind {
        GateKind::Movable => pace.waits_at_doors && !view.is_open(gate),
        GateKind::Platform => !view.is_open(gate) && !lift.contains(&Some(gate)),
        _ => false,
    };
    let (step, mut distance) = (ground.tester.filter().hull.step.into(), 0.0);
    for (index, point) in path.pieces().enumerate() {
        let legs = path.line.legs.get(path.leg()..=point.leg).unwrap_or_default();
        if point.freedom == Freedom::Flight {
            // A follower cannot wait in mid-air, so every gate on a flight must be open before it starts.
            let last = path.flight(index).last().unwrap_or(point).leg;
            let mut gates = path.line.legs[point.leg..=last].iter().flat_map(|leg| &leg.gates);
            return gates.find(|gate| is_shut(**gate)).map(|gate| (*gate, distance));
        }
        let (length, left) = (point.distance(from.at), range + pace.spacing - distance);
        let to: Vec3 = if length > left { point.part_way(from.at, left / length).at } else { point.pose.at };
        let is_missing = |gate: GateId| is_shut(gate) && legs.iter().any(|leg| leg.gates.contains(&gate));
        let prober = ground.tester.prober();
        let door = prober.first_hit_on(&GateSolids(&level.gate_solids, &is_shut), from, to, 0.0);
        if let Some(hit) = door.or_else(|| prober.first_hit_on(&GateSolids(&level.decks, &is_missing), from, to, step))
        {
            return Some((
                GateId(hit.owner),
                (distance + hit.fraction as f32 * length.min(left) - pace.spacing).max(0.0),
            ));
        }
        if length > left {
            break;
        }
        (from, distance) = (point.pose, distance + length);
    }
    None
}
