//! The shapes that are generated from parameters, and prefabs.

use serde::Deserialize;

use super::{Material, Point, Shape, yes};
use crate::base::whole;

/// Stairs or a ramp, rising towards +X before `yaw` is applied.
#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct SlopeSpec {
    pub min: Point,
    pub max: Point,
    #[serde(default, deserialize_with = "whole::optional")]
    pub steps: Option<u32>,
    pub name: Option<String>,
    #[serde(default)]
    pub yaw: f32,
    pub material: Option<Material>,
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct CylinderSpec {
    pub base: Point,
    pub radius: f32,
    pub height: f32,
    #[serde(default, deserialize_with = "whole::optional")]
    pub sides: Option<u32>,
    pub name: Option<String>,
    #[serde(default)]
    pub yaw: f32,
    pub material: Option<Material>,
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct RoomSpec {
    pub min: Point,
    pub max: Point,
    pub thickness: Option<f32>,
    #[serde(default = "yes")]
    pub floor: bool,
    #[serde(default = "yes")]
    pub roof: bool,
    #[serde(default)]
    pub doorways: Vec<Doorway>,
    pub name: Option<String>,
    #[serde(default)]
    pub yaw: f32,
    pub material: Option<Material>,
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Doorway {
    pub wall: Wall,
    /// The distance from the middle of the wall, towards the east or the north.
    #[serde(default)]
    pub offset: f32,
    pub width: Option<f32>,
    pub height: Option<f32>,
}

/// A wall's index times 90 degrees is its yaw.
#[derive(Clone, Copy, Deserialize)]
pub(crate) enum Wall {
    East,
    North,
    West,
    South,
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct TerrainSpec {
    pub min: Point,
    pub max: Point,
    pub cell: Option<f32>,
    #[serde(default, deserialize_with = "whole::one")]
    pub seed: u64,
    pub wavelength: Option<f32>,
    #[serde(default, deserialize_with = "whole::optional")]
    pub octaves: Option<u8>,
    pub name: Option<String>,
    #[serde(default)]
    pub yaw: f32,
    pub material: Option<Material>,
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct HeightmapSpec {
    pub path: String,
    pub min: Point,
    pub max: Point,
    pub name: Option<String>,
    #[serde(default)]
    pub yaw: f32,
    pub material: Option<Material>,
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct ScatterSpec {
    pub shapes: Vec<Shape>,
    pub min: Point,
    pub max: Point,
    pub spacing: f32,
    #[serde(default, deserialize_with = "whole::one")]
    pub seed: u64,
    pub density: Option<f32>,
    pub scale: Option<[f32; 2]>,
    pub on: Option<String>,
    #[serde(default)]
    pub clearings: Vec<ClearingSpec>,
    pub name: Option<String>,
    #[serde(default)]
    pub yaw: f32,
    pub material: Option<Material>,
}

#[derive(Clone, Deserialize)]
#[serde(rename = "Clearing", deny_unknown_fields)]
pub(crate) struct ClearingSpec {
    pub at: Point,
    pub radius: f32,
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct PrefabSpec {
    pub path: String,
    pub name: Option<String>,
    pub on: Option<String>,
    pub copies: Vec<Copies>,
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) enum Copies {
    One {
        at: Point,
        #[serde(default)]
        yaw: f32,
        name: Option<String>,
    },
    Grid {
        at: Point,
        #[serde(deserialize_with = "whole::pair")]
        count: [u32; 2],
        spacing: [f32; 2],
        #[serde(default)]
        yaw: f32,
        #[serde(default)]
        jitter: f32,
        #[serde(default, deserialize_with = "whole::one")]
        seed: u64,
    },
}
