//! Declares the parts of a glTF file's JSON that the importer reads.

use std::collections::BTreeMap;

use glam::{DAffine3, DMat4, DQuat, DVec3};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;
use serde_json::value::RawValue;

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default, expecting = "a glTF document")]
pub(super) struct Document {
    pub extensions_required: Vec<String>,
    pub scene: usize,
    pub scenes: Vec<Scene>,
    pub nodes: Vec<Node>,
    pub meshes: Vec<Mesh>,
    pub skins: Vec<Skin>,
    pub materials: Vec<Material>,
    pub buffers: Vec<Buffer>,
}

/// The same document, parsed only to find where each node is in the text.
#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub(super) struct RawNodes<'a> {
    pub nodes: Vec<&'a RawValue>,
}

#[derive(Default, Deserialize)]
#[serde(default, expecting = "a scene")]
pub(super) struct Scene {
    pub nodes: Vec<usize>,
}

#[derive(Default, Deserialize)]
#[serde(default, expecting = "a node")]
pub(super) struct Node {
    pub name: Option<String>,
    pub children: Vec<usize>,
    pub mesh: Option<usize>,
    pub skin: Option<usize>,
    /// Morph target weights, which override those of the mesh.
    pub weights: Option<Vec<f64>>,
    matrix: Option<[f64; 16]>,
    translation: DVec3,
    rotation: DQuat,
    scale: Option<DVec3>,
    pub extras: Value,
    pub extensions: NodeExtensions,
}

#[derive(Default, Deserialize)]
pub(super) struct NodeExtensions {
    #[serde(rename = "EXT_mesh_gpu_instancing")]
    pub instancing: Option<Instancing>,
}

#[derive(Deserialize)]
pub(super) struct Instancing {
    pub attributes: BTreeMap<String, usize>,
}

#[derive(Default, Deserialize)]
#[serde(default, expecting = "a mesh")]
pub(super) struct Mesh {
    pub primitives: Vec<Primitive>,
    pub weights: Vec<f64>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default, expecting = "a skin")]
pub(super) struct Skin {
    pub joints: Vec<usize>,
    pub inverse_bind_matrices: Option<usize>,
}

#[derive(Deserialize)]
#[serde(expecting = "a primitive")]
pub(super) struct Primitive {
    pub attributes: BTreeMap<String, usize>,
    pub indices: Option<usize>,
    pub material: Option<usize>,
    pub mode: Option<u32>,
    #[serde(default)]
    pub targets: Vec<BTreeMap<String, usize>>,
    #[serde(default)]
    pub extensions: BTreeMap<String, IgnoredAny>,
}

#[derive(Deserialize)]
#[serde(expecting = "a material")]
pub(super) struct Material {
    pub name: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "a buffer")]
pub(super) struct Buffer {
    #[serde(default)]
    pub byte_length: u64,
    pub uri: Option<String>,
}

impl Node {
    /// Returns the transform from the node's frame to its parent's.
    pub fn pose(&self) -> DAffine3 {
        match &self.matrix {
            Some(columns) => DAffine3::from_mat4(DMat4::from_cols_array(columns)),
            None => pose(self.translation, self.rotation, self.scale.unwrap_or(DVec3::ONE)),
        }
    }
}

/// Normalises the rotation, because exporters round it and that would add a scale.
pub(super) fn pose(translation: DVec3, rotation: DQuat, scale: DVec3) -> DAffine3 {
    let rotation = if rotation.length() > 0.0 { rotation.normalize() } else { DQuat::IDENTITY };
    DAffine3::from_scale_rotation_translation(scale, rotation, translation)
}
