//! The entities of a map: teleporters, jump pads, lifts and ladders, and the things that a player goes to.

use serde::Deserialize;

use super::{Located, Point, Shape, SourceRange};
use crate::runtime::level::{Characters, EntityKind};

/// One entity, from RON or from an importer. Lengths and speeds are in the file's units and axes.
#[derive(Clone)]
pub(crate) struct EntitySpec {
    /// An importer makes it unique in its file. `None` gets a name from the kind, such as `ladder1`.
    pub name: Option<String>,
    pub extent: Extent,
    pub behaviour: Behaviour,
    /// Whom the game lets use it.
    pub users: Characters,
    /// Narrows `users` to these hulls.
    pub hulls: Option<Vec<String>>,
    /// It works only while this gate admits the traveller. A gate that nothing else declares becomes a switch.
    pub gate: Option<String>,
    /// The starting state of `gate`.
    pub open: Option<bool>,
    /// Whether the game drops it to the floor when the level starts. Only a point falls.
    pub falls: bool,
    /// Whether it is a button that is pressed by walking into it.
    pub needs_touch: bool,
}

#[derive(Clone)]
pub(crate) enum Extent {
    /// For a start, the player's feet. For anything else, a point inside the thing, which a hull must touch.
    Point(Point),
    /// Convex shapes.
    Volume(Vec<Located<Shape>>),
}

#[derive(Clone)]
pub(crate) enum Behaviour {
    Teleporter {
        /// Where the feet arrive.
        to: Point,
        /// If given, the feet arrive as far from `to` as they were from this point.
        landmark: Option<Point>,
        /// The velocity on arrival.
        velocity: Point,
        physics: Physics,
    },
    JumpPad {
        push: Push,
        physics: Physics,
    },
    /// The volume is the deck at its bottom stop.
    Lift {
        rise: f32,
        /// Whether it carries nobody down.
        one_way: bool,
        /// The platforms at the bottom and at the top. If `None`, the loader adds `NAME_bottom` and `NAME`.
        decks: Option<[String; 2]>,
    },
    Ladder,
    /// `kind` is a button, a trigger or a target. Using it opens the gates.
    Opener {
        kind: EntityKind,
        opens: Vec<String>,
    },
    /// Whoever has touched it passes the gates that allow `key`. That defaults to the entity's name.
    Key {
        key: Option<String>,
    },
    Item,
    Start,
    Exit,
}

/// What a jump pad does to the velocity of a hull that touches it.
#[derive(Clone, Copy)]
pub(crate) enum Push {
    /// Sets it so that a throw from the middle of the volume peaks at this point.
    Apex(Point),
    /// Sets it to this.
    Velocity(Point),
    /// Adds the horizontal part to it. The vertical part is an acceleration.
    Wind(Point),
}

/// The game's rules for a hull in the air.
#[derive(Clone, Copy, Default)]
pub(crate) struct Physics {
    /// `None` means 800 inches a second squared.
    pub gravity: Option<f32>,
    /// The horizontal speed that a player can gain by steering.
    pub air_control: f32,
}

/// Gates that open only when all of some entities have been used.
#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Combination {
    /// The names of entities in the same file, or in a file that it imports.
    pub of: Vec<String>,
    pub opens: Vec<String>,
}

impl EntitySpec {
    /// An entity that is always on, and that everyone can use.
    pub fn new(name: Option<String>, extent: Extent, behaviour: Behaviour) -> EntitySpec {
        EntitySpec {
            name,
            extent,
            behaviour,
            users: Characters::ALL,
            hulls: None,
            gate: None,
            open: None,
            falls: false,
            needs_touch: false,
        }
    }
}

/// An item of RON's `entities` list.
#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) enum EntityItem {
    Teleporter {
        name: Option<String>,
        min: Point,
        max: Point,
        #[serde(default)]
        yaw: f32,
        to: Point,
        hulls: Option<Vec<String>>,
        gate: Option<String>,
        open: Option<bool>,
    },
    JumpPad {
        name: Option<String>,
        min: Point,
        max: Point,
        #[serde(default)]
        yaw: f32,
        apex: Option<Point>,
        velocity: Option<Point>,
        gravity: Option<f32>,
        #[serde(default)]
        air_control: f32,
        hulls: Option<Vec<String>>,
        gate: Option<String>,
        open: Option<bool>,
    },
    Lift {
        name: Option<String>,
        min: Point,
        max: Point,
        #[serde(default)]
        yaw: f32,
        rise: f32,
        #[serde(default)]
        one_way: bool,
        hulls: Option<Vec<String>>,
        gate: Option<String>,
        open: Option<bool>,
    },
    Ladder {
        name: Option<String>,
        min: Point,
        max: Point,
        #[serde(default)]
        yaw: f32,
        hulls: Option<Vec<String>>,
        gate: Option<String>,
        open: Option<bool>,
    },
    Button {
        name: Option<String>,
        at: Point,
        #[serde(default)]
        opens: Vec<String>,
        #[serde(default)]
        shoot: bool,
        hulls: Option<Vec<String>>,
    },
    Trigger {
        name: Option<String>,
        min: Point,
        max: Point,
        #[serde(default)]
        yaw: f32,
        #[serde(default)]
        opens: Vec<String>,
        hulls: Option<Vec<String>>,
    },
    Combination(Combination),
    Key {
        name: Option<String>,
        at: Point,
        key: Option<String>,
        hulls: Option<Vec<String>>,
    },
    Item(Marker),
    Start(Marker),
    Exit(Marker),
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Marker {
    name: Option<String>,
    at: Point,
    hulls: Option<Vec<String>>,
}

impl super::MapFile {
    /// Adds an item to `entities` or to `combinations`. Fails with the rule that the item breaks.
    pub fn add_entity(&mut self, item: EntityItem, site: SourceRange) -> Result<(), &'static str> {
        let cuboid = |min, max, yaw| {
            let value = Shape::Box { min, max, name: None, yaw, material: None };
            Extent::Volume(vec![Located { value, site: site.clone() }])
        };
        let spec = |name, extent, hulls, behaviour| EntitySpec { hulls, ..EntitySpec::new(name, extent, behaviour) };
        let marker = |Marker { name, at, hulls }, behaviour| spec(name, Extent::Point(at), hulls, behaviour);
        let value = match item {
            EntityItem::Teleporter { name, min, max, yaw, to, hulls, gate, open } => {
                let behaviour =
                    Behaviour::Teleporter { to, landmark: None, velocity: [0.0; 3], physics: Physics::default() };
                EntitySpec { gate, open, ..spec(name, cuboid(min, max, yaw), hulls, behaviour) }
            }
            EntityItem::JumpPad { name, min, max, yaw, apex, velocity, gravity, air_control, hulls, gate, open } => {
                let push = apex.map(Push::Apex).xor(velocity.map(Push::Velocity));
                let push = push.ok_or("a jump pad needs either `apex` or `velocity`")?;
                let behaviour = Behaviour::JumpPad { push, physics: Physics { gravity, air_control } };
                EntitySpec { gate, open, ..spec(name, cuboid(min, max, yaw), hulls, behaviour) }
            }
            EntityItem::Lift { name, min, max, yaw, rise, one_way, hulls, gate, open } => {
                let behaviour = Behaviour::Lift { rise, one_way, decks: None };
                EntitySpec { gate, open, ..spec(name, cuboid(min, max, yaw), hulls, behaviour) }
            }
            EntityItem::Ladder { name, min, max, yaw, hulls, gate, open } => {
                EntitySpec { gate, open, ..spec(name, cuboid(min, max, yaw), hulls, Behaviour::Ladder) }
            }
            EntityItem::Button { name, at, opens, shoot, hulls } => {
                let kind = if shoot { EntityKind::Target } else { EntityKind::Button };
                spec(name, Extent::Point(at), hulls, Behaviour::Opener { kind, opens })
            }
            EntityItem::Trigger { name, min, max, yaw, opens, hulls } => {
                spec(name, cuboid(min, max, yaw), hulls, Behaviour::Opener { kind: EntityKind::Trigger, opens })
            }
            EntityItem::Combination(value) => {
                self.combinations.push(Located { value, site });
                return Ok(());
            }
            EntityItem::Key { name, at, key, hulls } => spec(name, Extent::Point(at), hulls, Behaviour::Key { key }),
            EntityItem::Item(item) => marker(item, Behaviour::Item),
            EntityItem::Start(start) => marker(start, Behaviour::Start),
            EntityItem::Exit(exit) => marker(exit, Behaviour::Exit),
        };
        self.entities.push(Located { value, site });
        Ok(())
    }
}
