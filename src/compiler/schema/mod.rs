//! The contents of a map file, before validation. The RON parser and every importer produce a [`MapFile`].

#[cfg(feature = "navmesh")]
mod document;
#[cfg(feature = "navmesh")]
mod encoding;
mod entities;
mod expectations;
#[cfg(feature = "navmesh")]
mod group;
mod parse;
mod procedural;
mod size;
mod source;
mod tokens;
mod write;

use std::collections::BTreeMap;

use glam::Vec3;
use serde::Deserialize;

pub(crate) use entities::*;
pub(crate) use expectations::*;
pub(crate) use parse::parse;
pub(crate) use procedural::*;
pub(crate) use source::{Located, Source, SourceRange, decode};
pub(crate) use write::{Item, quoted};
#[cfg(feature = "navmesh")]
pub(crate) use {
    document::Document,
    encoding::Encoding,
    group::{Group, Layout},
    write::{list, point},
};

use crate::base::geometry::{Footprint, Frame, Move, Polytope, Units, Up};
use crate::runtime::level::Characters;

pub(crate) type Point = [f32; 3];

#[derive(Clone, Default)]
pub(crate) struct MapFile {
    pub units: Units,
    pub up: Up,
    pub settings: Option<Located<SettingsSpec>>,
    pub hulls: Vec<Located<HullSpec>>,
    /// Games' stock hulls, by name. They come before the map's own.
    pub presets: Vec<Located<String>>,
    pub geometry: Vec<Located<Shape>>,
    pub patch: Vec<Located<PatchSpec>>,
    pub movables: Vec<Located<Movable>>,
    pub nodes: Vec<Located<NodeSpec>>,
    pub links: Vec<Located<LinkSpec>>,
    pub areas: Vec<Located<AreaSpec>>,
    pub entities: Vec<Located<EntitySpec>>,
    pub combinations: Vec<Located<Combination>>,
    /// Triggers that do harm. Only importers fill this list and the next.
    pub hurt_triggers: Vec<Located<HurtTrigger>>,
    /// The gates that start locked for the player and not for monsters, or the reverse.
    pub inverted_player_locks: Vec<String>,
    pub expect: Vec<Located<ExpectSpec>>,
    pub intended: Vec<Located<IntentSpec>>,
    /// Whether the hulls are a game's stock set. A map usually needs only a few of those.
    pub hulls_are_preset: bool,
    /// Whether the game has no monsters, so that a hull is a player unless it says otherwise.
    pub has_only_players: bool,
}

impl MapFile {
    pub fn frame(&self) -> Frame {
        Frame { units: self.units, up: self.up }
    }
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(rename = "Settings", deny_unknown_fields)]
pub(crate) struct SettingsSpec {
    pub link_range: Option<f32>,
    pub air_link_range: Option<f32>,
    pub local_limit: Option<f32>,
    pub settle_depth: Option<f32>,
    pub prune: Option<bool>,
    pub link_entities: Option<bool>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(rename = "Hull", deny_unknown_fields)]
pub(crate) struct HullSpec {
    pub name: String,
    pub width: f32,
    pub height: f32,
    #[serde(default)]
    pub shape: Footprint,
    pub step: Option<f32>,
    pub max_slope: Option<f32>,
    pub moves: Option<Vec<Move>>,
    pub jump_up: Option<f32>,
    pub jump_across: Option<f32>,
    pub drop: Option<f32>,
    pub wade: Option<f32>,
    #[serde(default)]
    pub centred: bool,
    #[serde(default)]
    pub allow: Vec<String>,
    pub player: Option<bool>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize)]
pub(crate) enum Material {
    Solid,
    /// Stops movement, not sight.
    Clip,
    /// A clip that stops only the hull called `player`.
    PlayerClip,
    /// A clip that stops every other hull.
    MonsterClip,
    Water,
    /// Water that is also a banned area.
    Lava,
    /// Like lava, but the area has the tag `slime`.
    Slime,
    Passable,
}

impl Material {
    pub fn is_liquid(self) -> bool {
        matches!(self, Material::Water | Material::Lava | Material::Slime)
    }

    pub fn stops_hulls(self) -> bool {
        self != Material::Passable && !self.is_liquid()
    }
}

/// Maps name patterns, which may contain `*` and `?`, to materials.
pub(crate) type Materials = BTreeMap<String, Material>;

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) enum Shape {
    Box {
        min: Point,
        max: Point,
        name: Option<String>,
        #[serde(default)]
        yaw: f32,
        material: Option<Material>,
    },
    Convex {
        points: Vec<Point>,
        name: Option<String>,
        #[serde(default)]
        yaw: f32,
        material: Option<Material>,
    },
    Mesh {
        path: String,
        name: Option<String>,
        #[serde(default)]
        yaw: f32,
        material: Option<Material>,
        #[serde(default)]
        at: Point,
        scale: Option<f32>,
        up: Option<Up>,
    },
    Import {
        path: String,
        name: Option<String>,
        #[serde(default)]
        yaw: f32,
        material: Option<Material>,
        #[serde(default)]
        at: Point,
        scale: Option<f32>,
        up: Option<Up>,
        #[serde(default)]
        materials: Materials,
        /// Maps patterns of model names to the shapes that replace those models.
        #[serde(default)]
        models: BTreeMap<String, Vec<Shape>>,
        #[serde(default)]
        prefix: String,
        #[serde(default = "yes")]
        nodes: bool,
        #[serde(default = "yes")]
        links: bool,
    },
    Water {
        min: Point,
        max: Point,
        name: Option<String>,
        #[serde(default)]
        yaw: f32,
    },
    Stairs(SlopeSpec),
    Ramp(SlopeSpec),
    Cylinder(CylinderSpec),
    Room(RoomSpec),
    Terrain(TerrainSpec),
    Heightmap(HeightmapSpec),
    Scatter(ScatterSpec),
    Prefab(PrefabSpec),
    /// A brush or a surface that an importer has already converted.
    #[serde(skip)]
    Built {
        name: String,
        material: Material,
        form: BuiltShape,
    },
}

#[derive(Clone)]
pub(crate) enum BuiltShape {
    Convex(Polytope),
    Mesh(Mesh),
}

impl PartialEq for BuiltShape {
    fn eq(&self, other: &BuiltShape) -> bool {
        match (self, other) {
            (BuiltShape::Convex(a), BuiltShape::Convex(b)) => {
                (a.vertices(), a.face_indices()) == (b.vertices(), b.face_indices())
            }
            (BuiltShape::Mesh(a), BuiltShape::Mesh(b)) => a == b,
            _ => false,
        }
    }
}

#[derive(Clone, Default, PartialEq)]
pub(crate) struct Mesh {
    pub vertices: Vec<Vec3>,
    pub triangles: Vec<[u32; 3]>,
}

/// A gate's starting state. Another declaration of the same gate may set the fields that are `None`.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct GateSpec {
    pub open: Option<bool>,
    pub locked: Option<bool>,
    pub allow: Option<Vec<String>>,
    pub invert: Option<bool>,
    pub cost: Option<f32>,
}

#[derive(Clone)]
pub(crate) struct Movable {
    pub name: String,
    pub shapes: Vec<Located<Shape>>,
    pub gate: GateSpec,
    /// Whether its solids are present while it is open. Otherwise they are present while it is shut.
    pub is_platform: bool,
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) enum NodeSpec {
    Ground(PlainNode),
    Air(PlainNode),
    Swim(PlainNode),
    Climb(ClimbNode),
    Hint(HintNode),
    AirHint(HintNode),
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct PlainNode {
    pub name: Option<String>,
    pub at: Point,
    #[serde(default = "yes")]
    pub settle: bool,
    #[serde(default)]
    pub tags: Vec<String>,
    pub data: Option<serde_json::Value>,
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct ClimbNode {
    pub name: Option<String>,
    pub at: Point,
    pub yaw: f32,
    #[serde(default)]
    pub tags: Vec<String>,
    pub data: Option<serde_json::Value>,
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct HintNode {
    pub name: Option<String>,
    pub at: Point,
    #[serde(default = "yes")]
    pub settle: bool,
    #[serde(default)]
    pub kind: String,
    #[serde(default)]
    pub yaw: f32,
    pub fov: Option<f32>,
    pub group: Option<String>,
    #[serde(default = "yes")]
    pub enabled: bool,
    #[serde(default = "yes")]
    pub linked: bool,
    #[serde(default)]
    pub tags: Vec<String>,
    pub data: Option<serde_json::Value>,
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) enum LinkSpec {
    Force {
        from: String,
        to: String,
        #[serde(default)]
        by: Move,
        #[serde(default)]
        one_way: bool,
        hulls: Option<Vec<String>>,
        cost: Option<f32>,
        gate: Option<String>,
        action: Option<String>,
        #[serde(default)]
        tags: Vec<String>,
        data: Option<serde_json::Value>,
    },
    Forbid {
        from: String,
        to: String,
        #[serde(default)]
        one_way: bool,
        hulls: Option<Vec<String>>,
    },
    Switch {
        name: String,
        from: String,
        to: String,
        hulls: Option<Vec<String>>,
        open: Option<bool>,
        locked: Option<bool>,
        allow: Option<Vec<String>>,
        invert: Option<bool>,
        cost: Option<f32>,
    },
    Controller {
        name: String,
        min: Point,
        max: Point,
        #[serde(default)]
        yaw: f32,
        open: Option<bool>,
        locked: Option<bool>,
        allow: Option<Vec<String>>,
        invert: Option<bool>,
        cost: Option<f32>,
    },
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) enum AreaSpec {
    Area {
        shape: Shape,
        #[serde(default)]
        tags: Vec<String>,
        cost: Option<f32>,
        #[serde(default)]
        exclude: bool,
        #[serde(default = "yes")]
        suggest: bool,
    },
    Road {
        points: Vec<Point>,
        width: Option<f32>,
        #[serde(default)]
        tags: Vec<String>,
        cost: Option<f32>,
    },
}

/// A trigger that harms the characters that touch it.
#[derive(Clone)]
pub(crate) struct HurtTrigger {
    pub name: Option<String>,
    pub shapes: Vec<Located<Shape>>,
    pub victims: Characters,
}

/// A change to what a map imports.
#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) enum PatchSpec {
    MoveNode { node: PlaceSpec, to: Option<Point>, yaw: Option<f32> },
    EditNode(NodeChange),
    RemoveNode { node: PlaceSpec },
    RemoveLinks { from: String, to: String },
    RemoveGate { name: String },
    RemoveEntity { name: String },
    ForbidEntity { name: String, hulls: Option<Vec<String>> },
}

/// New values for the fields of an imported node.
#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct NodeChange {
    pub node: PlaceSpec,
    pub to: Option<Point>,
    pub yaw: Option<f32>,
    pub name: Option<String>,
    pub settle: Option<bool>,
    pub tags: Option<Vec<String>>,
    pub kind: Option<String>,
    pub fov: Option<f32>,
    pub group: Option<String>,
    pub enabled: Option<bool>,
    pub linked: Option<bool>,
}

fn yes() -> bool {
    true
}
