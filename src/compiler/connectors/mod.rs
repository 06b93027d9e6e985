//! Makes the nodes and links of *connectors*: teleporters, jump pads, lifts and ladders.
//!
//! A teleporter, a pad or a lift gets nodes on the floor beside it, and where it sets a hull down. A link between two
//! such nodes has several moves, each proved by a probe. A ladder gets climb nodes, which are then linked as usual.

mod approach;
mod flight;
mod ladder;
mod lift;
mod maker;
mod trajectory;
mod trigger;

use std::collections::HashMap;

use glam::DVec3;
use rayon::prelude::*;

use crate::base::collision::{SolidSet, Tag};
use crate::base::geometry::{Bounds, Move, Polytope};
use crate::runtime::graph::{CompiledLink, Node};
use crate::runtime::level::{EntityId, GateId, HullId, Level};
use maker::Maker;

/// A connector, with Z up and in the map's units.
pub(crate) struct Connector {
    pub entity: EntityId,
    /// It is not empty. A lift's is its deck at the bottom stop.
    pub volume: Vec<Polytope>,
    pub action: Action,
    /// The hulls to make links for, in order.
    pub hulls: Vec<HullId>,
}

#[derive(Clone)]
pub(crate) enum Action<G = GateId> {
    Teleport {
        to: DVec3,
        landmark: Option<DVec3>,
        velocity: DVec3,
        air: Air,
    },
    /// A wind adds to the hull's motion. Any other push replaces it.
    Push {
        velocity: DVec3,
        is_wind: bool,
        air: Air,
    },
    Lift {
        rise: f64,
        one_way: bool,
        decks: [Option<G>; 2],
    },
    Ladder,
}

/// The rules for a hull in the air.
#[derive(Clone, Copy)]
pub(crate) struct Air {
    pub gravity: f64,
    /// The horizontal speed that a player can gain by steering.
    pub control: f64,
}

/// What was made for one connector.
#[derive(Default)]
pub(crate) struct Made {
    pub nodes: Vec<Node>,
    /// Their ends are indices into `nodes`.
    pub links: Vec<(HullId, CompiledLink)>,
    /// The hulls that got no link, each with the reason.
    pub faults: Vec<(HullId, Fault)>,
    /// The hulls that can use it.
    pub users: Vec<HullId>,
}

/// Why a connector gives a hull no link. Positions are Z-up.
#[derive(Clone, Copy)]
pub(crate) enum Fault {
    /// The hull does not have this move.
    NoMove(Move),
    /// No walk, drop or jump from the floor round it touches it.
    NoApproach,
    /// The hull does not fit where it arrives.
    NoRoom { at: DVec3, solid: Option<u32> },
    /// The flight hits a solid, and ends on the floor that it left.
    Obstructed { at: DVec3, solid: u32 },
    /// The flight ends in no place to stand. It may have hit a solid first.
    NoLanding { at: DVec3, solid: Option<u32> },
    /// The hull comes back to a teleporter or a pad that it has left.
    Loop { at: DVec3 },
    /// A lift carries the hull into a solid.
    Crushed { at: DVec3, solid: u32 },
    /// There is no floor beside one end of a lift, or beside a ladder.
    NoFloor { at: DVec3 },
}

impl<G> Action<G> {
    /// Replaces the names of a lift's platforms with their ids. A platform may have been removed.
    pub fn resolve(self, id_of: impl Fn(G) -> Option<GateId>) -> Action {
        match self {
            Action::Teleport { to, landmark, velocity, air } => Action::Teleport { to, landmark, velocity, air },
            Action::Push { velocity, is_wind, air } => Action::Push { velocity, is_wind, air },
            Action::Lift { rise, one_way, decks } => {
                Action::Lift { rise, one_way, decks: decks.map(|deck| deck.and_then(&id_of)) }
            }
            Action::Ladder => Action::Ladder,
        }
    }

    /// Whether a touch sets it off.
    pub fn is_trigger(&self) -> bool {
        matches!(self, Action::Teleport { .. } | Action::Push { .. })
    }
}

impl Connector {
    pub fn bounds(&self) -> Bounds {
        Bounds::of(self.volume.iter().flat_map(|part| part.vertices()).copied())
    }
}

/// A level with its connectors.
struct Scene<'a> {
    level: &'a Level,
    connectors: &'a [Connector],
    /// The volumes of the teleporters and pads. Each one's owner is an index into `connectors`.
    triggers: SolidSet,
}

/// Returns one [`Made`] for each connector. The level must not have the areas of the teleporters and pads yet.
pub(crate) fn make(level: &Level, connectors: &[Connector]) -> Vec<Made> {
    let mut triggers = SolidSet::default();
    for (owner, connector) in (0..).zip(connectors).filter(|(_, connector)| connector.action.is_trigger()) {
        connector.volume.iter().for_each(|part| triggers.add_polytope(Tag { owner, opaque: false }, part.clone()));
    }
    let scene = &Scene { level, connectors, triggers };
    let mut made: Vec<Made> = (0..connectors.len()).into_par_iter().map(|index| make_one(scene, index)).collect();

    // A pad in mid-air has no approach of its own, and still works when another throws a hull into it.
    let mut users = HashMap::<EntityId, Vec<HullId>>::new();
    for (hull, link) in made.iter().flat_map(|made| &made.links) {
        let entities = link.attributes.iter().flat_map(|link| &link.parts).filter_map(|part| part.entity);
        entities.for_each(|entity| users.entry(entity).or_default().push(*hull));
    }
    for (made, connector) in made.iter_mut().zip(connectors) {
        made.users.extend(users.remove(&connector.entity).unwrap_or_default());
    }
    made
}

fn make_one(scene: &Scene<'_>, index: usize) -> Made {
    let (connector, mut made) = (&scene.connectors[index], Made::default());
    // The widest hull goes first, since its nodes usually suit the others too.
    let mut hulls = connector.hulls.clone();
    hulls.sort_by(|&a, &b| scene.level.hull(b).width.total_cmp(&scene.level.hull(a).width));
    let needs = match connector.action {
        Action::Lift { .. } => Some(Move::Walk),
        Action::Ladder => Some(Move::Climb),
        _ => None,
    };
    let lacks = |hull: HullId| needs.filter(|&by| !scene.level.hull(hull).moves.contains(by));
    made.faults.extend(hulls.iter().filter_map(|&hull| Some((hull, Fault::NoMove(lacks(hull)?)))));
    hulls.retain(|&hull| lacks(hull).is_none());
    for hull in hulls {
        let maker = &mut Maker::new(scene, index, hull, &mut made);
        let outcome = match connector.action {
            Action::Teleport { .. } | Action::Push { .. } => trigger::make(maker),
            Action::Lift { rise, one_way, decks } => lift::make(maker, rise, one_way, decks),
            Action::Ladder => ladder::make(maker),
        };
        made.users.extend(outcome.is_ok().then_some(hull));
        made.faults.extend(outcome.err().map(|fault| (hull, fault)));
    }
    made.faults.sort_by_key(|&(hull, _)| hull);
    made
}
