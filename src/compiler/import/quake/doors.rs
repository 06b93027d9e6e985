//! Imports doors: who can open each, which ones act together, and where one that starts open stands.

use std::collections::HashMap;

use glam::{DAffine3, DVec3};
use rstar::primitives::{GeomWithData, Rectangle};
use rstar::{RTree, RTreeObject};

use super::game::Game;
use crate::base::diagnostic::Diagnostic;
use crate::compiler::import::Meters;
use crate::compiler::import::entities::actors::{Action, Actor, ActorId};
use crate::compiler::import::entities::entity::{Entity, pose};
use crate::compiler::import::entities::movers::{self, GateState, Mover, Movers, Shapes};
use crate::compiler::schema::Located;
use crate::runtime::level::EntityKind;

pub(super) const STARTS_OPEN: u32 = 1;
const HALF_LIFE_OPENS_BY_USE: u32 = 256;

pub(super) struct Door {
    actor: ActorId,
    name: String,
    is_named: bool,
    is_shot: bool,
    has_master: bool,
    flags: u32,
    team: Option<String>,
    shapes: Shapes,
    /// `None` if the open door has no collision.
    travel: Option<DAffine3>,
}

impl Door {
    pub fn new(entity: &Entity<'_>, actor: ActorId, name: String, shapes: Shapes, travel: Option<DAffine3>) -> Door {
        Door {
            actor,
            name,
            is_named: entity.text("targetname").is_some(),
            is_shot: entity.is_set("health"),
            has_master: entity.text("master").is_some(),
            flags: entity.flags(),
            team: entity.text("team"),
            shapes,
            travel,
        }
    }

    fn has(&self, flag: u32) -> bool {
        self.flags & flag != 0
    }
}

pub(super) fn angles(entity: &Entity<'_>) -> Result<DVec3, Diagnostic> {
    entity.vector("angles", DVec3::Y * entity.number("angle").unwrap_or(0.0))
}

/// Returns the way that an entity moves or pushes.
pub(super) fn direction(entity: &Entity<'_>) -> Result<DVec3, Diagnostic> {
    let angles = angles(entity)?;
    Ok(match angles.to_array() {
        [0.0, -1.0, 0.0] => DVec3::Z,
        [0.0, -2.0, 0.0] => DVec3::NEG_Z,
        _ => pose(DVec3::ZERO, angles).x_axis,
    })
}

/// Returns a sliding door's travel, from where it is drawn to its far end.
pub(super) fn slide(game: Game, entity: &Entity<'_>, shapes: &Shapes) -> Result<DAffine3, Diagnostic> {
    let direction = direction(entity)?;
    let lip = match game {
        Game::HalfLife => entity.number("lip").unwrap_or(0.0) + 2.0,
        _ if entity.class == "func_water" => entity.number("lip").unwrap_or(0.0),
        Game::Quake3 => entity.number("lip").unwrap_or(8.0),
        Game::Quake | Game::Quake2 => entity.nonzero("lip").unwrap_or(8.0),
    };
    Ok(movers::slide(shapes, direction, lip))
}

/// Doors that act together share a gate. A door with a `targetname` keeps that name, since the game uses it.
pub(super) fn add_all(
    game: Game,
    doors: Vec<Located<Door>>,
    meters: &Meters,
    movers: &mut Movers,
    actors: &mut [Actor],
) -> Result<(), Diagnostic> {
    let leaders = match game {
        Game::Quake => chains(&doors, meters)?,
        Game::Quake2 | Game::Quake3 => teams(&doors),
        Game::HalfLife => (0..doors.len()).collect(),
    };
    let mut groups: HashMap<usize, Vec<&Door>> = HashMap::new();
    for (&leader, door) in leaders.iter().zip(&doors) {
        groups.entry(leader).or_default().push(&door.value);
    }
    let describe = |(leader, group): (usize, Vec<&Door>)| {
        let named = group.iter().find(|door| door.is_named);
        (leader, (named.unwrap_or(&group[0]).name.clone(), named.is_some(), lock(game, &group)))
    };
    let groups: HashMap<_, _> = groups.into_iter().map(describe).collect();
    let actor_ids = Vec::from_iter(doors.iter().map(|door| door.value.actor));
    for (leader, Located { value: door, site }) in leaders.iter().zip(doors) {
        let (shared_name, is_named, lock) = &groups[leader];
        let actor = &mut actors[door.actor];
        actor.leader = Some(actor_ids[*leader]);
        // Only the first door of a Quake 2 team heeds its name.
        if game == Game::Quake2 && actor_ids[*leader] != door.actor {
            actor.inputs = &[];
        }
        // A master is a lock that another entity can undo.
        let waits_for_master = game == Game::HalfLife && (!door.is_named || door.has(HALF_LIFE_OPENS_BY_USE));
        actor.opens_by_hand = !lock.locked_for_player || !lock.allow.is_empty() || waits_for_master;
        if actor.opens_by_hand {
            actor.usage = Some((EntityKind::Button, Action::Open));
        }
        let (starts_open, name) = (door.has(STARTS_OPEN), if door.is_named { door.name } else { shared_name.clone() });
        let start = GateState { open: starts_open, ..lock.clone() };
        let value = match door.travel {
            // Starting open swaps a door's two ends, so a touch-operated door is an ordinary door at its far end.
            Some(travel) if starts_open && !is_named && !lock.locked => {
                Mover::new(name, lock.clone(), movers::moved(door.shapes, travel))
            }
            Some(travel) => Mover::door(name, start, door.shapes, travel),
            None => Mover::new(name, start, door.shapes),
        };
        actor.body = Some(movers.add(Located { value, site }));
    }
    Ok(())
}

/// Returns the locks and keys of a group of doors, which must be in file order.
fn lock(game: Game, group: &[&Door]) -> GateState {
    const QUAKE_KEYS: [(u32, &str); 2] = [(8, "gold_key"), (16, "silver_key")];
    const QUAKE_2_NO_MONSTERS: u32 = 8;
    const HALF_LIFE_NO_MONSTERS: u32 = 512;
    let first = group[0];
    let keys = QUAKE_KEYS.iter().filter(|(flag, _)| game == Game::Quake && first.has(*flag));
    let allow = Vec::from_iter(keys.map(|&(_, key)| key.to_owned()));
    let waits = |door: &&Door| door.is_named || door.is_shot;
    let [locked, locked_for_player] = match game {
        Game::Quake => [group.iter().any(waits) || first.has(UNLINKED) || !allow.is_empty(); 2],
        Game::Quake2 => [waits(&first) || first.has(QUAKE_2_NO_MONSTERS), waits(&first)],
        Game::Quake3 => [first.is_shot || group.iter().any(|door| door.is_named); 2],
        // Half-Life's monsters open even a door that has a name.
        Game::HalfLife => [
            first.has_master || first.has(HALF_LIFE_NO_MONSTERS),
            first.has_master || first.is_named && !first.has(HALF_LIFE_OPENS_BY_USE),
        ],
    };
    GateState { locked, locked_for_player, allow, ..GateState::default() }
}

/// Quake's flag for a door that joins no chain, and so gets no opening volume.
const UNLINKED: u32 = 4;

/// Returns the first door of each door's chain. Quake chains a door to the next in the file whose bounds touch it.
fn chains(doors: &[Located<Door>], meters: &Meters) -> Result<Vec<usize>, Diagnostic> {
    let entry = |index: usize| {
        // The margin stops rounding errors from separating doors that touch.
        let bounds = movers::bounds(&doors[index].value.shapes).grown(1.0 / 32.0);
        GeomWithData::new(Rectangle::from_corners(bounds.min.to_array(), bounds.max.to_array()), index)
    };
    let linkable = (0..doors.len()).filter(|&index| !doors[index].value.has(UNLINKED));
    let tree = RTree::bulk_load(linkable.clone().map(entry).collect());
    let mut leaders = Vec::from_iter(0..doors.len());
    for index in linkable {
        let touching = Vec::from_iter(tree.locate_in_envelope_intersecting(entry(index).envelope()).map(|it| it.data));
        meters.comparisons.add(touching.len()).map_err(|why| Diagnostic::over_limit(&doors[index].site.span(), why))?;
        if let Some(next) = touching.into_iter().filter(|&next| next > index && leaders[next] == next).min() {
            leaders[next] = leaders[index];
        }
    }
    Ok(leaders)
}

/// Returns, for each door, the first door with the same `team`.
fn teams(doors: &[Located<Door>]) -> Vec<usize> {
    let mut firsts = HashMap::new();
    let teams = doors.iter().map(|door| door.value.team.as_ref()).enumerate();
    teams.map(|(index, team)| team.map_or(index, |team| *firsts.entry(team).or_insert(index))).collect()
}
