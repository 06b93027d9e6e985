//! Noticing a shut door or platform in time to wait for it.

use super::Follower;
use crate::base::collision::{Region, Solid, SolidSet, Solids};
use crate::base::geometry::Move;
use crate::runtime::level::{GateId, GateKind};
use crate::runtime::probe::Pose;
use crate::runtime::route::trip::Trip;
use crate::runtime::route::{Leg, RequestError, Router};
use crate::runtime::world::World;

struct OneGate<'a>(&'a SolidSet, GateId);

impl Solids for OneGate<'_> {
    fn visit(&self, region: &Region, found: &mut dyn FnMut(Solid<'_>)) {
        self.0.visit(region, &mut |solid| {
            if solid.owner == self.1.0 {
                found(solid);
            }
        });
    }
}

impl Follower {
    /// One that the next stride of that length would bring it up to.
    pub(super) fn door_ahead(
        &self,
        world: &World,
        router: &mut Router,
        length: f32,
    ) -> Result<Option<GateId>, RequestError> {
        let Some(course) = self.course.as_ref().filter(|course| !course.is_committed) else { return Ok(None) };
        let (first, legs) = (course.leg(), &course.route.legs);
        if legs[first..].iter().take(3).all(|leg| leg.gates.is_empty()) {
            return Ok(None);
        }
        let (mut trip, ahead) =
            (router.trip(world, &self.traveller)?, course.ahead(self.pose, length + self.pace.spacing));
        let shut_on = |index: usize| match &legs[index] {
            // It cannot wait in mid-air, so all that a jump needs must be open before it starts.
            leg if leg.by == Move::Jump => self.shut_gate(&mut trip, leg, None),
            // Nor can it wait where a lift is to set it down, if the deck is not there.
            leg if !leg.by.is_probed() => self.shut_gate(&mut trip, legs.get(index + 1)?, Some([leg.poses[1]; 2])),
            leg => self.shut_gate(&mut trip, leg, Some([self.pose, ahead.pose])),
        };
        Ok((first..legs.len().min(ahead.leg + 1)).find_map(shut_on))
    }

    /// One of the leg's that it must wait for: any at all, or one that a move between two spots would touch.
    fn shut_gate(&self, trip: &mut Trip<'_>, leg: &Leg, between: Option<[Pose; 2]>) -> Option<GateId> {
        let graph = trip.graph;
        leg.gates.iter().copied().find(|&gate| {
            let (solids, below) = match graph.gates()[gate.index()].kind {
                _ if trip.view.is_open(gate) => return false,
                GateKind::Movable if self.pace.waits_at_doors => (&graph.level.gate_solids, 0.0),
                GateKind::Platform => (&graph.level.decks, graph.level.hull(trip.hull).step.into()),
                _ => return false,
            };
            between.is_none_or(|[from, to]| trip.prober().met(&OneGate(solids, gate), from, to.at, below).is_some())
        })
    }
}
