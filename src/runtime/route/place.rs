//! From the places that a request names to spots where the hull can be.

use glam::Vec3;

use super::trip::{Probing, Trip};
use super::{Place, RequestError};
use crate::base::collision::{Region, Solid, Solids};
use crate::base::geometry::Move;
use crate::runtime::graph::{Endpoint, NodeId, NodeKind};
use crate::runtime::level::{GateId, HullId};
use crate::runtime::probe::{Cause, DECK, Pose, ProbeFailure, Stance};
use crate::runtime::world::View;

/// The solids of the gates that turn a traveller away, of open platforms, and of the blockers that it heeds.
pub(crate) struct ActiveObstacles<'a> {
    view: View<'a>,
    hull: HullId,
    keys: &'a [String],
    with_blockers: bool,
    with_decks: bool,
}

impl Solids for ActiveObstacles<'_> {
    fn visit(&self, region: &Region, found: &mut dyn FnMut(Solid<'_>)) {
        self.view.world.graph().level.gate_solids.visit(region, &mut |solid| {
            if self.view.gate_cost(GateId(solid.owner), self.hull, self.keys).is_none() {
                found(solid);
            }
        });
        self.view.world.graph().level.decks.visit(region, &mut |solid| {
            if self.with_decks && self.view.is_open(GateId(solid.owner)) {
                found(Solid { owner: solid.owner | DECK, ..solid });
            }
        });
        if self.with_blockers {
            self.view.visit(region, found);
        }
    }
}

fn stopped_by(owner: u32, at: Vec3) -> ProbeFailure {
    if owner == View::BLOCKER {
        ProbeFailure::new(Cause::Blocker, at.as_dvec3())
    } else if owner & DECK != 0 {
        ProbeFailure::by(owner, Cause::NoRoom, at.as_dvec3())
    } else {
        ProbeFailure::by(owner, Cause::Gate, at.as_dvec3())
    }
}

impl<'a> Trip<'a> {
    fn barred(&self) -> ActiveObstacles<'a> {
        ActiveObstacles { with_decks: true, ..self.obstacles() }
    }

    /// The gates that turn the traveller away, and the blockers that it heeds.
    pub fn obstacles(&self) -> ActiveObstacles<'a> {
        ActiveObstacles {
            view: self.view.clone(),
            hull: self.hull,
            keys: &self.traveller.keys,
            with_blockers: self.heeds_blockers,
            with_decks: false,
        }
    }

    pub fn point(&self, at: [f32; 3]) -> Result<Vec3, RequestError> {
        RequestError::check_position(at).map(|at| self.graph.to_z_up(at))
    }

    pub fn place(&mut self, place: &Place) -> Result<Result<Endpoint, ProbeFailure>, RequestError> {
        let Some(node) = place.node(self.graph)?.filter(|node| self.graph.nodes[*node].linked) else {
            return Ok(self.position(self.graph.to_z_up(place.position(self.graph)?)));
        };
        Ok(match self.graph.endpoint(node, self.hull) {
            Some(end) => Ok(end),
            // Settling again recovers the reason.
            None => self
                .graph
                .nodes
                .settle(&self.graph.level, node, self.hull, &mut self.scratch.probe)
                .map(|pose| Endpoint { node: None, pose }),
        })
    }

    /// Like [`pose_at`](Trip::pose_at), moving a position sideways if it is cramped or on the lip of a ledge.
    pub fn position(&mut self, at: Vec3) -> Result<Endpoint, ProbeFailure> {
        let barred = self.barred();
        let pose = match self.pose_at(at) {
            // Deep inside a shut gate it stays put, so that the gate is what the route fails on.
            Ok(pose) if self.clear_of_gates(pose).is_err() => {
                self.with_open_platforms(|prober| prober.nudge(pose, &barred)).unwrap_or(pose)
            }
            Ok(pose) => pose,
            Err(failure) if failure.cause == Cause::NoRoom => {
                let on_foot = self.only_stance().is_none();
                let standing = on_foot
                    .then(|| self.with_open_platforms(|prober| prober.nudge(Pose::standing(at), &barred)))
                    .flatten();
                let is_on_the_floor = |pose: &Pose| at.z - pose.at.z <= self.graph.level.hull(self.hull).step;
                standing.filter(is_on_the_floor).or_else(|| self.adrift_near(at)).or(standing).ok_or(failure)?
            }
            Err(failure) if failure.cause == Cause::NoFooting => {
                let pose = self.with_open_platforms(|prober| prober.back_from_lip(failure.at)).ok_or(failure)?;
                self.unless_fallen_through(pose.at.with_z(at.z), pose)?
            }
            Err(failure) => self.adrift_near(at).ok_or(failure)?,
        };
        Ok(Endpoint { node: None, pose })
    }

    /// The nearest place to swim or to fly, if the traveller may, for a point that is too near a solid for that.
    fn adrift_near(&mut self, at: Vec3) -> Option<Pose> {
        let (barred, only) = (self.barred(), self.only_stance());
        let [swims, flies] = [(Move::Swim, Stance::Swimming), (Move::Fly, Stance::Flying)]
            .map(|(by, stance)| (only == Some(stance) || self.moves.contains(by)).then_some(stance));
        self.with_open_platforms(|prober| {
            let in_place = [swims, flies].into_iter().flatten().map(|stance| Pose { at, stance });
            let on_surface = swims.and_then(|stance| Some(Pose { at: prober.surface_under(at)?, stance }));
            in_place.chain(on_surface).find_map(|pose| prober.fit_adrift(pose).or_else(|| prober.nudge(pose, &barred)))
        })
    }

    /// How the traveller holds itself at a point: on the floor if that is near, else on a ladder, in water or in the air
    /// if it can be, else on the floor further down.
    pub fn pose_at(&mut self, at: Vec3) -> Result<Pose, ProbeFailure> {
        if let Some(stance) = self.only_stance() {
            // One that can stand may take off from the floor, or go in from the shore.
            let stands = self.graph.level.hull(self.hull).moves.stands();
            return self.adrift(at, stance).or_else(|failure| {
                let standing = stands.then(|| self.stand_under(at).ok()).flatten();
                let afloat = (stance == Stance::Swimming).then(|| self.on_water(at, standing)).flatten();
                afloat
                    .or(standing)
                    .or_else(|| self.with_open_platforms(|prober| prober.fit_adrift(Pose { at, stance })))
                    .ok_or(failure)
            });
        }
        let standing = self.stand_under(at);
        let step = self.graph.level.hull(self.hull).step;
        if standing.is_ok_and(|pose| at.z - pose.at.z <= step) {
            return standing;
        }
        let hanging = if self.moves.contains(Move::Climb) { self.on_ladder(at) } else { None };
        let mut adrift = [(Move::Swim, Stance::Swimming), (Move::Fly, Stance::Flying)].into_iter();
        let aloft = hanging.or_else(|| {
            adrift.find_map(|(by, stance)| self.moves.contains(by).then(|| self.adrift(at, stance).ok())?)
        });
        let afloat = || self.moves.contains(Move::Swim).then(|| self.on_water(at, standing.ok()))?;
        aloft.or_else(afloat).map_or(standing, Ok)
    }

    /// On the surface of the water under a point, unless the floor is within a step of that.
    fn on_water(&mut self, at: Vec3, standing: Option<Pose>) -> Option<Pose> {
        let pose = self.with_open_platforms(|prober| prober.settle_on_water(at, standing.map(|pose| pose.at.z)))?;
        self.unless_fallen_through(at, pose).ok()
    }

    fn adrift(&mut self, at: Vec3, stance: Stance) -> Result<Pose, ProbeFailure> {
        self.with_open_platforms(|prober| prober.adrift(at, stance))
    }

    /// Settles, unless that would put the traveller on the far side of a shut gate, such as a hatch that it stands on.
    fn stand_at(&mut self, at: Vec3) -> Result<Pose, ProbeFailure> {
        let foreseen =
            self.is_surveyed(Probing::OffGraph).then(|| self.graph.level.cached_rest(self.hull, at)).flatten();
        let pose = foreseen.map_or_else(|| self.with_open_platforms(|prober| prober.settle(at)), Ok)?;
        self.unless_fallen_through(at, pose)
    }

    /// The same for a point that may be at eye height.
    fn stand_under(&mut self, at: Vec3) -> Result<Pose, ProbeFailure> {
        let standing = self.stand_at(at);
        let inch = self.graph.units().inch() as f32;
        if standing.map_or_else(|failure| failure.cause != Cause::NoRoom, |pose| pose.at.z <= at.z + inch) {
            return standing;
        }
        let pose = self.with_open_platforms(|prober| prober.settle_position(at))?;
        self.unless_fallen_through(at, pose)
    }

    fn unless_fallen_through(&mut self, at: Vec3, pose: Pose) -> Result<Pose, ProbeFailure> {
        let barred = self.barred();
        self.prober().fell_through(&barred, at, pose).map_or(Ok(pose), |gate| Err(stopped_by(gate, at)))
    }

    /// The spot from which a probe of that move starts or ends: a node's own, if it suits the move.
    pub fn pose_for(&mut self, by: Move, place: &Place) -> Result<Result<Pose, ProbeFailure>, RequestError> {
        let at = self.graph.to_z_up(place.position(self.graph)?);
        let suits = |pose: &Pose| match pose.stance {
            Stance::Standing | Stance::Pinned => true,
            Stance::Hanging { .. } => !matches!(by, Move::Walk | Move::Fly),
            Stance::Swimming => matches!(by, Move::Swim | Move::Drop | Move::Jump),
            Stance::Flying | Stance::Forced => false,
        };
        Ok(match (place.node(self.graph)?.and_then(|node| self.graph.pose(node, self.hull)).filter(suits), by) {
            (Some(pose), _) => Ok(pose),
            (None, Move::Fly) => self.adrift(at, Stance::Flying),
            (None, Move::Swim) => self
                .adrift(at, Stance::Swimming)
                .or_else(|failure| self.stand_at(at).ok().or_else(|| self.on_ladder(at)).ok_or(failure)),
            (None, Move::Drop | Move::Jump) => self.stand_at(at).or_else(|failure| {
                let afloat = self.moves.contains(Move::Swim).then(|| self.adrift(at, Stance::Swimming).ok());
                afloat.flatten().or_else(|| self.on_ladder(at)).ok_or(failure)
            }),
            (None, Move::Climb) => self.on_ladder(at).map_or_else(|| self.stand_at(at), Ok),
            (None, _) => self.stand_at(at),
        })
    }

    pub fn clear_of_gates(&mut self, pose: Pose) -> Result<Pose, ProbeFailure> {
        let barred = self.barred();
        self.prober().overlapped(&barred, pose).map_or(Ok(pose), |gate| Err(stopped_by(gate, pose.at)))
    }

    /// The stance of a traveller that has no move on the ground. One that both flies and swims is placed as a flyer.
    fn only_stance(&self) -> Option<Stance> {
        let able = self.graph.level.hull(self.hull).moves;
        let only = |by| [self.moves, able].iter().any(|moves| moves.contains(by) && !moves.stands());
        only(Move::Fly).then_some(Stance::Flying).or(only(Move::Swim).then_some(Stance::Swimming))
    }

    fn on_ladder(&mut self, at: Vec3) -> Option<Pose> {
        let (graph, hull_links) = (self.graph, self.hull_links);
        let hanging =
            |node: NodeId| hull_links.poses[node.index()].filter(|pose| matches!(pose.stance, Stance::Hanging { .. }));
        let climbs = |node: &NodeId| graph.nodes[*node].kind == NodeKind::Climb;
        (graph.nodes.within(at.truncate(), graph.settings().link_range).filter(climbs))
            .flat_map(|from| {
                hull_links.edges_from(from).iter().filter_map(move |edge| hanging(from).zip(hanging(edge.to)))
            })
            .filter_map(|(low, high)| self.prober().hang_between(at, low, high))
            .min_by(|a, b| a.at.distance_squared(at).total_cmp(&b.at.distance_squared(at)))
    }
}
