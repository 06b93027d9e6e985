//! Writes small glTF files.

use base64::Engine;
use serde_json::{Value, json};

use crate::support::{Level, Project};

pub const U8: u32 = 5121;
pub const I16: u32 = 5122;
pub const F32: u32 = 5126;

/// The mesh of a cube from -1 to 1, in the material `stone`.
pub const CUBE: usize = 0;

pub struct Scene {
    pub json: Value,
    pub buffer: Vec<u8>,
}

impl Scene {
    /// A floor 20 m square, with the nodes `west` and `east` 3 m either side of x = 0.
    pub fn new() -> Scene {
        let json = json!({"asset": {"version": "2.0"}, "scenes": [{}], "materials": [{"name": "stone"}]});
        let mut scene = Scene { json, buffer: Vec::new() };
        let corner = |bits: u8| [1, 2, 4].map(|axis| if bits & axis == 0 { -1.0 } else { 1.0 });
        let corners = scene.floats("VEC3", &(0..8).flat_map(corner).collect::<Vec<_>>());
        let sides = [[0, 2, 3, 1], [4, 5, 7, 6], [0, 1, 5, 4], [2, 6, 7, 3], [0, 4, 6, 2], [1, 3, 7, 5]];
        let order = scene.accessor("SCALAR", U8, 36, sides.map(|[a, b, c, d]| [a, b, c, a, c, d]).as_flattened());
        scene.mesh(json!({"attributes": {"POSITION": corners}, "indices": order, "material": 0}));
        scene.add(json!({"name": "floor", "mesh": CUBE, "translation": [0, -1, 0], "scale": [10, 1, 10]}));
        scene.add(json!({"name": "ng_node_west", "translation": [-3, 0, 0]}));
        scene.add(json!({"name": "east", "translation": [3, 0, 0], "extras": {"nodegraph": "node"}}));
        scene
    }

    pub fn with(objects: impl IntoIterator<Item = Value>) -> Scene {
        let mut scene = Scene::new();
        objects.into_iter().for_each(|object| scene.add(object));
        scene
    }

    /// Adds to one of the document's lists, and gives the index.
    pub fn push(&mut self, list: &str, item: Value) -> usize {
        append(&mut self.json[list], item)
    }

    pub fn add(&mut self, object: Value) {
        let index = self.push("nodes", object);
        append(&mut self.json["scenes"][0]["nodes"], index.into());
    }

    pub fn mesh(&mut self, primitive: Value) -> usize {
        self.push("meshes", json!({"primitives": [primitive]}))
    }

    pub fn view(&mut self, bytes: &[u8]) -> usize {
        let offset = self.buffer.len();
        self.buffer.extend(bytes);
        self.buffer.resize(self.buffer.len().next_multiple_of(4), 0);
        self.push("bufferViews", json!({"buffer": 0, "byteOffset": offset, "byteLength": bytes.len()}))
    }

    pub fn accessor(&mut self, shape: &str, kind: u32, count: usize, bytes: &[u8]) -> usize {
        let view = self.view(bytes);
        self.push("accessors", json!({"bufferView": view, "type": shape, "componentType": kind, "count": count}))
    }

    /// `shape` is `VEC3` or `VEC4`.
    pub fn floats(&mut self, shape: &str, numbers: &[f32]) -> usize {
        let width: usize = shape[3..].parse().unwrap();
        self.accessor(shape, F32, numbers.len() / width, &float_bytes(numbers))
    }

    pub fn text_with_buffer_at(&self, uri: &str) -> String {
        let mut json = self.json.clone();
        json["buffers"] = json!([{"byteLength": self.buffer.len(), "uri": uri}]);
        format!("{json:#}")
    }

    pub fn text(&self) -> String {
        let encoded = base64::engine::general_purpose::STANDARD.encode(&self.buffer);
        self.text_with_buffer_at(&format!("data:application/octet-stream;base64,{encoded}"))
    }

    pub fn binary(&self) -> Vec<u8> {
        let mut json = self.json.clone();
        json["buffers"] = json!([{"byteLength": self.buffer.len()}]);
        let mut text = json.to_string().into_bytes();
        text.resize(text.len().next_multiple_of(4), b' ');
        let word = |value: usize| (value as u32).to_le_bytes();
        let header = [*b"glTF", word(2), word(28 + text.len() + self.buffer.len()), word(text.len()), *b"JSON"];
        [header.as_flattened(), &text, &word(self.buffer.len()), b"BIN\0", &self.buffer].concat()
    }

    /// Holds it as `map.gltf`.
    pub fn project(&self) -> Project {
        let project = Project::with(&[]);
        project.write("map.gltf", self.text());
        project
    }

    pub fn level(&self) -> Level {
        self.project().level("map.gltf")
    }
}

fn append(list: &mut Value, item: Value) -> usize {
    if list.is_null() {
        *list = json!([]);
    }
    let list = list.as_array_mut().unwrap();
    list.push(item);
    list.len() - 1
}

pub fn float_bytes(numbers: &[f32]) -> Vec<u8> {
    numbers.iter().flat_map(|number| number.to_le_bytes()).collect()
}

/// A wall across the floor, from x = -0.25 to 0.25.
pub fn wall(name: &str, extras: Value) -> Value {
    json!({"name": name, "mesh": CUBE, "translation": [0, 2, 0], "scale": [0.25, 2, 10], "extras": extras})
}

pub fn crosses(level: &mut Level) -> bool {
    level.ask(json!({"op": "reachable", "from": "west", "to": "east"}))["reachable"] == true
}

/// Checks the first thing that a line of sight along +X meets, 1 m above the floor.
#[track_caller]
pub fn assert_first_hit(level: &mut Level, z: f32, solid: &str, x: f32) {
    let answer = level.ask(json!({"op": "sight", "from": [-9, 1, z], "to": [9, 1, z]}));
    crate::support::assert_json(&answer["hits"][0], json!({"solid": solid, "at": [x, 1, z]}));
}
