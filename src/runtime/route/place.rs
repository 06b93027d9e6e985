//! From the places that a request names to spots where the hull can be.

use glam::Vec3;

use super::trip::{Probing, Trip};
use super::{Place, RequestError};
use crate::base::collision::{Region, Solid, Solids};
use crate::base::geometry::Move;
use crate::runtime::graph::{End, GateId, HullId, NodeId, NodeKind};
use crate::runtime::probe::{Cause, DECK, Spot, Stance, Stop};
use crate::runtime::world::View;

/// The solids of the gates that turn a traveller away, of open platforms, and of the blockers that it heeds.
pub(crate) struct Barred<'a> {
    view: View<'a>,
    hull: HullId,
    keys: &'a [String],
    with_blockers: bool,
    with_decks: bool,
}

impl Solids for Barred<'_> {
    fn visit(&self, region: &Region, found: &mut dyn FnMut(Solid<'_>)) {
        self.view.world.graph().gate_solids.visit(region, &mut |solid| {
            if self.view.toll(GateId(solid.owner), self.hull, self.keys).is_none() {
                found(solid);
            }
        });
        self.view.world.graph().decks.visit(region, &mut |solid| {
            if self.with_decks && self.view.is_open(GateId(solid.owner)) {
                found(Solid { owner: solid.owner | DECK, ..solid });
            }
        });
        if self.with_blockers {
            self.view.visit(region, found);
        }
    }
}

fn stopped_by(owner: u32, at: Vec3) -> Stop {
    if owner == View::BLOCKER {
        Stop::new(Cause::Blocker, at.as_dvec3())
    } else if owner & DECK != 0 {
        Stop::by(owner, Cause::NoRoom, at.as_dvec3())
    } else {
        Stop::by(owner, Cause::Gate, at.as_dvec3())
    }
}

impl<'a> Trip<'a> {
    fn barred(&self) -> Barred<'a> {
        Barred { with_decks: true, ..self.obstacles() }
    }

    /// The gates that turn the traveller away, and the blockers that it heeds.
    pub fn obstacles(&self) -> Barred<'a> {
        Barred {
            view: self.view.clone(),
            hull: self.hull,
            keys: &self.traveller.keys,
            with_blockers: self.heeds_blockers,
            with_decks: false,
        }
    }

    pub fn point(&self, at: [f32; 3]) -> Result<Vec3, RequestError> {
        RequestError::check_position(at).map(|at| self.graph.inward(at))
    }

    pub fn place(&mut self, place: &Place) -> Result<Result<End, Stop>, RequestError> {
        let Some(node) = place.node(self.graph)?.filter(|node| self.graph.nodes()[node.index()].linked) else {
            return Ok(self.position(self.graph.inward(place.position(self.graph)?)));
        };
        Ok(match self.graph.end(node, self.hull) {
            Some(end) => Ok(end),
            // Settling again recovers the reason.
            None => {
                self.graph.settle_node(node, self.hull, &mut self.scratch.probe).map(|spot| End { node: None, spot })
            }
        })
    }

    /// Like [`spot_at`](Trip::spot_at), moving a position sideways if it is cramped or on the lip of a ledge.
    pub fn position(&mut self, at: Vec3) -> Result<End, Stop> {
        let barred = self.barred();
        let spot = match self.spot_at(at) {
            // Deep inside a shut gate it stays put, so that the gate is what the route fails on.
            Ok(spot) if self.clear_of_gates(spot).is_err() => {
                self.as_it_stands(|prober| prober.nudge(spot, &barred)).unwrap_or(spot)
            }
            Ok(spot) => spot,
            Err(stop) if stop.cause == Cause::NoRoom => {
                let on_foot = self.only_stance().is_none();
                let standing =
                    on_foot.then(|| self.as_it_stands(|prober| prober.nudge(Spot::standing(at), &barred))).flatten();
                let is_on_the_floor = |spot: &Spot| at.z - spot.at.z <= self.graph.hulls()[self.hull.index()].step;
                standing.filter(is_on_the_floor).or_else(|| self.adrift_near(at)).or(standing).ok_or(stop)?
            }
            Err(stop) if stop.cause == Cause::NoFooting => {
                let spot = self.as_it_stands(|prober| prober.back_from_lip(stop.at)).ok_or(stop)?;
                self.unless_fallen_through(spot.at.with_z(at.z), spot)?
            }
            Err(stop) => self.adrift_near(at).ok_or(stop)?,
        };
        Ok(End { node: None, spot })
    }

    /// The nearest place to swim or to fly, if the traveller may, for a point that is too near a solid for that.
    fn adrift_near(&mut self, at: Vec3) -> Option<Spot> {
        let (barred, only) = (self.barred(), self.only_stance());
        let [swims, flies] = [(Move::Swim, Stance::Swimming), (Move::Fly, Stance::Flying)]
            .map(|(by, stance)| (only == Some(stance) || self.moves.contains(by)).then_some(stance));
        self.as_it_stands(|prober| {
            let in_place = [swims, flies].into_iter().flatten().map(|stance| Spot { at, stance });
            let on_surface = swims.and_then(|stance| Some(Spot { at: prober.surface_under(at)?, stance }));
            in_place.chain(on_surface).find_map(|spot| prober.fit_adrift(spot).or_else(|| prober.nudge(spot, &barred)))
        })
    }

    /// How the traveller holds itself at a point: on the floor if that is near, else on a ladder, in water or in the air
    /// if it can be, else on the floor further down.
    pub fn spot_at(&mut self, at: Vec3) -> Result<Spot, Stop> {
        if let Some(stance) = self.only_stance() {
            // One that can stand may take off from the floor, or go in from the shore.
            let stands = self.graph.hulls()[self.hull.index()].moves.stands();
            return self.adrift(at, stance).or_else(|stop| {
                let standing = stands.then(|| self.stand_under(at).ok()).flatten();
                let afloat = (stance == Stance::Swimming).then(|| self.on_water(at, standing)).flatten();
                afloat
                    .or(standing)
                    .or_else(|| self.as_it_stands(|prober| prober.fit_adrift(Spot { at, stance })))
                    .ok_or(stop)
            });
        }
        let standing = self.stand_under(at);
        let step = self.graph.hulls()[self.hull.index()].step;
        if standing.is_ok_and(|spot| at.z - spot.at.z <= step) {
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
    fn on_water(&mut self, at: Vec3, standing: Option<Spot>) -> Option<Spot> {
        let spot = self.as_it_stands(|prober| prober.settle_on_water(at, standing.map(|spot| spot.at.z)))?;
        self.unless_fallen_through(at, spot).ok()
    }

    fn adrift(&mut self, at: Vec3, stance: Stance) -> Result<Spot, Stop> {
        self.as_it_stands(|prober| prober.adrift(at, stance))
    }

    /// Settles, unless that would put the traveller on the far side of a shut gate, such as a hatch that it stands on.
    fn stand_at(&mut self, at: Vec3) -> Result<Spot, Stop> {
        let foreseen = self.is_surveyed(Probing::OffGraph).then(|| self.graph.foresee_rest(self.hull, at)).flatten();
        let spot = foreseen.map_or_else(|| self.as_it_stands(|prober| prober.settle(at)), Ok)?;
        self.unless_fallen_through(at, spot)
    }

    /// The same for a point that may be at eye height.
    fn stand_under(&mut self, at: Vec3) -> Result<Spot, Stop> {
        let standing = self.stand_at(at);
        let inch = self.graph.units().inch() as f32;
        if standing.map_or_else(|stop| stop.cause != Cause::NoRoom, |spot| spot.at.z <= at.z + inch) {
            return standing;
        }
        let spot = self.as_it_stands(|prober| prober.settle_position(at))?;
        self.unless_fallen_through(at, spot)
    }

    fn unless_fallen_through(&mut self, at: Vec3, spot: Spot) -> Result<Spot, Stop> {
        let barred = self.barred();
        self.prober().fell_through(&barred, at, spot).map_or(Ok(spot), |gate| Err(stopped_by(gate, at)))
    }

    /// The spot from which a probe of that move starts or ends: a node's own, if it suits the move.
    pub fn spot_for(&mut self, by: Move, place: &Place) -> Result<Result<Spot, Stop>, RequestError> {
        let at = self.graph.inward(place.position(self.graph)?);
        let suits = |spot: &Spot| match spot.stance {
            Stance::Standing | Stance::Pinned => true,
            Stance::Hanging { .. } => !matches!(by, Move::Walk | Move::Fly),
            Stance::Swimming => matches!(by, Move::Swim | Move::Drop | Move::Jump),
            Stance::Flying | Stance::Forced => false,
        };
        Ok(match (place.node(self.graph)?.and_then(|node| self.graph.spot(node, self.hull)).filter(suits), by) {
            (Some(spot), _) => Ok(spot),
            (None, Move::Fly) => self.adrift(at, Stance::Flying),
            (None, Move::Swim) => self
                .adrift(at, Stance::Swimming)
                .or_else(|stop| self.stand_at(at).ok().or_else(|| self.on_ladder(at)).ok_or(stop)),
            (None, Move::Drop | Move::Jump) => self.stand_at(at).or_else(|stop| {
                let afloat = self.moves.contains(Move::Swim).then(|| self.adrift(at, Stance::Swimming).ok());
                afloat.flatten().or_else(|| self.on_ladder(at)).ok_or(stop)
            }),
            (None, Move::Climb) => self.on_ladder(at).map_or_else(|| self.stand_at(at), Ok),
            (None, _) => self.stand_at(at),
        })
    }

    pub fn clear_of_gates(&mut self, spot: Spot) -> Result<Spot, Stop> {
        let barred = self.barred();
        self.prober().overlapped(&barred, spot).map_or(Ok(spot), |gate| Err(stopped_by(gate, spot.at)))
    }

    /// The stance of a traveller that has no move on the ground. One that both flies and swims is placed as a flyer.
    fn only_stance(&self) -> Option<Stance> {
        let able = self.graph.hulls()[self.hull.index()].moves;
        let only = |by| [self.moves, able].iter().any(|moves| moves.contains(by) && !moves.stands());
        only(Move::Fly).then_some(Stance::Flying).or(only(Move::Swim).then_some(Stance::Swimming))
    }

    fn on_ladder(&mut self, at: Vec3) -> Option<Spot> {
        let (graph, layer) = (self.graph, self.layer);
        let hanging =
            |node: NodeId| layer.spots[node.index()].filter(|spot| matches!(spot.stance, Stance::Hanging { .. }));
        let climbs = |node: &NodeId| graph.nodes()[node.index()].kind == NodeKind::Climb;
        (graph.nodes_in_plan(at.truncate(), graph.settings().link_range).filter(climbs))
            .flat_map(|from| layer.edges_from(from).iter().filter_map(move |edge| hanging(from).zip(hanging(edge.to))))
            .filter_map(|(low, high)| self.prober().hang_between(at, low, high))
            .min_by(|a, b| a.at.distance_squared(at).total_cmp(&b.at.distance_squared(at)))
    }
}
