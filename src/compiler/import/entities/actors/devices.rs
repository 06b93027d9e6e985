//! Turns what an actor does to a traveller into a [`Behaviour`], by looking up the entities that it aims at.

use glam::{DAffine3, DVec3};

use super::Actor;
use super::wiring::Wiring;
use crate::base::geometry::Bounds;
use crate::base::wording;
use crate::compiler::schema::{Behaviour, Physics, Point, Push};

/// What an actor is to a traveller.
pub(crate) enum Device {
    Teleporter {
        /// If `None`, the key is missing.
        target: Option<String>,
        landmark: Option<String>,
        /// How far above the target the feet arrive.
        feet: f64,
        /// The speed on arrival, along the target's angles.
        speed: f64,
    },
    /// A teleporter to the actor's own origin.
    Destination,
    /// A pad whose throw peaks at its target.
    AimedPad {
        target: Option<String>,
    },
    /// A pad that sets this velocity.
    Pad(DVec3),
    Wind(DVec3),
    /// The actor's body has its travel.
    Lift,
    Ladder,
    Key(String),
    Item,
    Exit,
    Broken(Fault),
}

#[derive(Clone)]
pub(crate) struct Fault {
    pub why: String,
    pub help: String,
}

impl Fault {
    pub fn new(why: impl Into<String>, help: impl Into<String>) -> Fault {
        Fault { why: why.into(), help: help.into() }
    }
}

pub(super) enum Failure {
    Broken(Fault),
    /// It carries a traveller, but nobody can say where to.
    Random(Fault),
}

impl From<Fault> for Failure {
    fn from(fault: Fault) -> Failure {
        Failure::Broken(fault)
    }
}

const GRAVITY: f32 = 800.0;

impl Device {
    /// A push of Half-Life or Source, which adds to a walker's own motion. `None` if the walker can ignore it.
    pub fn push(velocity: DVec3, is_one_kick: bool) -> Option<Device> {
        const RUNNING_SPEED: f64 = 320.0;
        // At a lower upward speed, these games keep the player on the ground.
        const TAKE_OFF_SPEED: f64 = 180.0;
        let lifts = velocity.z > if is_one_kick { TAKE_OFF_SPEED } else { GRAVITY.into() };
        let device = if is_one_kick { Device::Pad(velocity) } else { Device::Wind(velocity) };
        (lifts || velocity.truncate().length() >= RUNNING_SPEED).then_some(device)
    }

    /// Whether it moves a traveller.
    pub(super) fn carries(&self) -> bool {
        !matches!(self, Device::Key(_) | Device::Item | Device::Exit | Device::Broken(_))
    }

    /// `actor` is the one that has this device.
    pub(super) fn behaviour(&self, actor: &Actor, wiring: &Wiring<'_>) -> Result<Behaviour, Failure> {
        // Monsters do not steer in the air.
        let steers = actor.users.is_some_and(|users| users.player);
        let physics = Physics { air_control: 0.0, ..wiring.rules.physics };
        let physics = if steers { wiring.rules.physics } else { physics };
        let pad = |push| Behaviour::JumpPad { push, physics };
        Ok(match self {
            Device::Teleporter { target, landmark, feet, speed } => {
                let pose = destination(target.as_deref(), "an info_teleport_destination", wiring)?;
                let landmark = landmark.as_deref().and_then(|name| wiring.find(name).next());
                Behaviour::Teleporter {
                    to: point(pose.translation + DVec3::Z * feet)?,
                    landmark: landmark.map(|id| point(wiring.actors[id].origin())).transpose()?,
                    velocity: point(pose.x_axis * speed)?,
                    physics,
                }
            }
            Device::Destination => {
                Behaviour::Teleporter { to: point(actor.origin())?, landmark: None, velocity: [0.0; 3], physics }
            }
            Device::AimedPad { target } => {
                let apex =
                    destination(target.as_deref(), "a target_position at the top of the arc", wiring)?.translation;
                let offset = apex - actor.bounds().centre().as_dvec3();
                // The margin outlasts the rounding when an import moves the map.
                if offset.z < 0.1 {
                    let help = "the target is the top of the arc: raise it above the middle of the pad";
                    return Err(Fault::new("its target is not above it", help).into());
                }
                if !actor.is_remote {
                    return Ok(pad(Push::Apex(point(apex)?)));
                }
                // The game aims from this actor, wherever the trigger that fires it is.
                let seconds = (2.0 * offset.z / f64::from(physics.gravity.unwrap_or(GRAVITY))).sqrt();
                pad(Push::Velocity(point(offset.with_z(2.0 * offset.z) / seconds)?))
            }
            Device::Pad(velocity) => pad(Push::Velocity(point(*velocity)?)),
            Device::Wind(velocity) => pad(Push::Wind(point(*velocity)?)),
            Device::Lift => match actor.body.as_ref().and_then(|body| body.travel.as_ref()) {
                Some(travel) if travel.rise > 0.0 => {
                    let [_, _, rise] = point(DVec3::Z * travel.rise)?;
                    Behaviour::Lift { rise, one_way: true, decks: Some(travel.decks.clone()) }
                }
                _ => return Err(Fault::new("it does not rise", "set its `height` to how far it travels").into()),
            },
            Device::Ladder => Behaviour::Ladder,
            Device::Key(key) => Behaviour::Key { key: Some(key.clone()) },
            Device::Item => Behaviour::Item,
            Device::Exit => Behaviour::Exit,
            Device::Broken(fault) => return Err(fault.clone().into()),
        })
    }
}

fn point(value: DVec3) -> Result<Point, Fault> {
    let fits = value.is_finite() && Bounds::of([value.as_vec3()]).is_in_range();
    let fault = || Fault::new("its speed or its destination is out of range", "correct its keys, or its target's");
    fits.then(|| value.as_vec3().into()).ok_or_else(fault)
}

/// Returns the pose of the entity that a `target` names. `usual` describes such an entity.
fn destination(target: Option<&str>, usual: &str, wiring: &Wiring<'_>) -> Result<DAffine3, Failure> {
    // Enough to tell a real choice from copies in one place, and few enough that a long list is not searched.
    const COMPARED: usize = 64;
    let target =
        target.ok_or_else(|| Fault::new("it has no `target`", format!("set `target` to the name of {usual}")))?;
    let mut found = wiring.find(target).map(|id| &wiring.actors[id]);
    let Some(first) = found.next() else {
        let similar = wording::nearest(target, wiring.some_names());
        let help =
            similar.map_or_else(|| format!("give that `targetname` to {usual}"), |it| format!("did you mean `{it}`?"));
        return Err(Fault::new(format!("no entity is called `{target}`"), help).into());
    };
    if let Some(Fault { why, help }) = &first.fault {
        return Err(Fault::new(format!("its target `{target}` is broken: {why}"), help).into());
    }
    if wiring.rules.picks_at_random && found.take(COMPARED).any(|other| other.origin().distance(first.origin()) > 1.0) {
        let why = format!("several entities are called `{target}`, and the game picks one at random");
        return Err(Failure::Random(Fault::new(why, "routes keep out of it; rename all but one to have it linked")));
    }
    Ok(first.pose)
}
