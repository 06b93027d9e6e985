//! Finds the shut door or platform that a follower must wait for.

use super::Pace;
use super::path::Path;
use crate::base::collision::{Region, Solid, SolidSet, Solids};
use crate::base::geometry::Move;
use crate::runtime::level::{GateId, GateKind};
use crate::runtime::probe::Pose;
use crate::runtime::route::{Leg, MoveTester};

/// The solids in a set that belong to one gate.
struct GateSolids<'a>(&'a SolidSet, GateId);

impl Solids for GateSolids<'_> {
    fn visit(&self, region: &Region, found: &mut dyn FnMut(Solid<'_>)) {
        self.0.visit(region, &mut |solid| {
            if solid.owner == self.1.0 {
                found(solid);
            }
        });
    }
}

/// The gate that a stride of this length would reach.
pub(super) fn door_ahead(
    tester: &mut MoveTester<'_>,
    pace: &Pace,
    path: &Path,
    from: Pose,
    length: f32,
) -> Option<GateId> {
    let (legs, ahead) = (&path.route.legs, path.ahead(from, length + pace.spacing));
    (path.leg()..legs.len().min(ahead.leg + 1)).find_map(|index| match &legs[index] {
        // A follower cannot wait in mid-air, so every gate on a jump must be open before it starts.
        leg if matches!(leg.by, Move::Jump | Move::Launch) => shut_gate(tester, pace, leg, None),
        // It cannot wait at the end of a ride either, if the deck there is missing.
        leg if !leg.by.is_probed() => shut_gate(tester, pace, legs.get(index + 1)?, Some([leg.poses[1]; 2])),
        leg => shut_gate(tester, pace, leg, Some([from, ahead.pose])),
    })
}

/// The first gate on the leg that must be waited for. With `between`, only gates that this move touches count.
fn shut_gate(tester: &mut MoveTester<'_>, pace: &Pace, leg: &Leg, between: Option<[Pose; 2]>) -> Option<GateId> {
    let graph = tester.filter().graph;
    leg.gates.iter().copied().find(|&gate| {
        let (solids, below) = match graph.gates()[gate.index()].kind {
            _ if tester.filter().view.is_open(gate) => return false,
            GateKind::Movable if pace.waits_at_doors => (&graph.level.gate_solids, 0.0),
            GateKind::Platform => (&graph.level.decks, tester.filter().hull.step.into()),
            _ => return false,
        };
        between.is_none_or(|[from, to]| {
            tester.prober().first_owner_hit(&GateSolids(solids, gate), from, to.at, below).is_some()
        })
    })
}
