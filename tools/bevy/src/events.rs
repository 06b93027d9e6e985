//! What the plugin tells a game. Each event is triggered on the entity that it is about.

use bevy::prelude::*;
use nodegraph::{ChangeError, Graph, Move, RequestError, SpecialLink, UnknownName};

use crate::{Gate, InLevel, MovingGate, NavWorld};

/// A follower reached its goal, or came within range of its target.
#[derive(Clone, Debug, EntityEvent)]
#[non_exhaustive]
pub struct Arrived {
    /// The follower.
    pub entity: Entity,
}

/// A follower began to wait for the game to open a door, or to bring a lift.
#[derive(Clone, Debug, EntityEvent)]
#[non_exhaustive]
pub struct AtDoor {
    /// The follower.
    pub entity: Entity,
    /// The gate's name.
    pub gate: String,
    /// The entity whose [`Gate`] or [`MovingGate`] has that name, if there is one.
    pub door: Option<Entity>,
}

/// A follower started a jump, a drop, a climb, a ride, a teleport, a launch, or a forced link that has an action.
#[derive(Clone, Debug, EntityEvent)]
#[non_exhaustive]
pub struct LinkBegan {
    /// The follower.
    pub entity: Entity,
    /// Its move.
    pub by: Move,
    /// The name of the teleporter, jump pad, lift or ladder that it uses.
    pub uses: Option<String>,
    /// The action that the mapper gave the link.
    pub action: Option<String>,
}

/// A follower finished or left the link of its last [`LinkBegan`].
#[derive(Clone, Debug, EntityEvent)]
#[non_exhaustive]
pub struct LinkEnded {
    /// The follower.
    pub entity: Entity,
    /// Its move.
    pub by: Move,
    /// The action that the mapper gave the link.
    pub action: Option<String>,
}

/// A follower has no route, or cannot stand where it is, or bodies have blocked it for too long.
#[derive(Clone, Debug, EntityEvent)]
#[non_exhaustive]
pub struct Stuck {
    /// The follower.
    pub entity: Entity,
}

/// A component has a bad value. Its last good one stays in effect, but a bad goal stops its follower. The error is logged too.
#[derive(Clone, Debug, EntityEvent)]
#[non_exhaustive]
pub struct Refused {
    /// The entity that has the component.
    pub entity: Entity,
    /// What is wrong.
    pub error: NavError,
}

/// Why a component was refused.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum NavError {
    /// The graph has no hull, node or gate of that name.
    #[error(transparent)]
    UnknownName(#[from] UnknownName),
    /// A goal or a speed is out of range.
    #[error(transparent)]
    Request(#[from] RequestError),
    /// A position or a size is out of range, or a limit is reached.
    #[error(transparent)]
    Change(#[from] ChangeError),
    /// There are several levels, and the entity names none.
    #[error("there are several levels, so it needs an `InLevel`")]
    SeveralLevels,
    /// The entity's `InLevel` is not a level.
    #[error("its `InLevel` names {0}, which has no `NavLevel`")]
    NotALevel(Entity),
    /// A follower's goal is to chase itself.
    #[error("a follower cannot chase itself")]
    ChasesItself,
    /// A level is stretched or flattened, so its hulls would be too.
    #[error("a level's scale must be the same on every axis, and not 0")]
    BadScale,
}

pub(crate) fn refuse(commands: &mut Commands, entity: Entity, error: NavError) {
    error!("nodegraph cannot use {entity}: {error}");
    commands.trigger(Refused { entity, error });
}

type Door = (Entity, AnyOf<(&'static Gate, &'static MovingGate)>, Option<&'static InLevel>);

/// Triggers the events of each level's last step.
pub(crate) fn report(levels: Query<(Entity, &NavWorld)>, doors: Query<Door>, mut commands: Commands) {
    for (level, NavWorld { world, crowd, .. }) in &levels {
        let door_named = |name: &str| {
            let mut here = doors.iter().filter(|(.., named)| named.is_none_or(|named| named.0 == level));
            let has_stop = |moving: &MovingGate| moving.stops.iter().any(|(gate, _)| gate == name);
            here.find(|(_, (gate, moving), _)| {
                gate.is_some_and(|gate| gate.name == name) || moving.is_some_and(has_stop)
            })
            .map(|(door, ..)| door)
        };
        crowd.events().for_each(|(&entity, event)| trigger(&mut commands, world.graph(), door_named, entity, event));
    }
}

fn trigger(
    commands: &mut Commands,
    graph: &Graph,
    door_named: impl Fn(&str) -> Option<Entity>,
    entity: Entity,
    event: &nodegraph::Event,
) {
    match event.clone() {
        nodegraph::Event::Arrived => commands.trigger(Arrived { entity }),
        nodegraph::Event::Stuck => commands.trigger(Stuck { entity }),
        nodegraph::Event::AtDoor(gate) => {
            let gate = graph.gates()[gate.index()].name.clone();
            commands.trigger(AtDoor { entity, door: door_named(&gate), gate });
        }
        nodegraph::Event::LinkBegan(SpecialLink { by, entity: used, action, .. }) => {
            let uses = used.and_then(|used| graph.entities().get(used.index())).map(|used| used.name.clone());
            commands.trigger(LinkBegan { entity, by, uses, action });
        }
        nodegraph::Event::LinkEnded(SpecialLink { by, action, .. }) => {
            commands.trigger(LinkEnded { entity, by, action });
        }
        _ => {}
    }
}
