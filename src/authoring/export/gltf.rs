//! Writes the level and one hull's graph as glTF 2.0, which is Y-up and in metres.

use std::collections::BTreeMap;

use base64::Engine;
use glam::Vec3;
use serde_json::{Value, json};

use super::triangles::Triangles;
use super::volumes::{Volume, volumes};
use super::{Dump, palette};
use crate::base::collision::SolidShape;
use crate::base::geometry::{Bounds, Move, Polytope, Up};
use crate::runtime::graph::{Draw, Graph, Link, NodeId, Obstacle, obstacles};

const LINES: u8 = 1;
const TRIANGLES: u8 = 4;

#[derive(Default)]
struct Document {
    buffer: Vec<u8>,
    views: Vec<Value>,
    accessors: Vec<Value>,
    materials: Vec<Value>,
    meshes: Vec<Value>,
    objects: Vec<Value>,
    /// Metres in one of the map's units.
    scale: f32,
}

/// Draws a graph's nodes into a document, and collects its links.
struct GraphDrawer<'a> {
    graph: &'a Graph,
    document: &'a mut Document,
    lines: BTreeMap<Move, Triangles>,
    /// The mesh of a small cube, for each colour of node.
    markers: BTreeMap<&'static str, usize>,
}

pub(super) fn text(dump: &Dump<'_>) -> Vec<u8> {
    let (mut json, buffer) = build(dump);
    let encoded = base64::engine::general_purpose::STANDARD.encode(buffer);
    json["buffers"][0]["uri"] = format!("data:application/octet-stream;base64,{encoded}").into();
    (json.to_string() + "\n").into_bytes()
}

pub(super) fn binary(dump: &Dump<'_>) -> Vec<u8> {
    let (json, buffer) = build(dump);
    let mut text = json.to_string().into_bytes();
    text.resize(text.len().next_multiple_of(4), b' ');
    let word = |value: usize| (value as u32).to_le_bytes();
    let header = [*b"glTF", word(2), word(28 + text.len() + buffer.len()), word(text.len()), *b"JSON"];
    [header.as_flattened(), &text, [word(buffer.len()), *b"BIN\0"].as_flattened(), &buffer].concat()
}

fn build(dump: &Dump<'_>) -> (Value, Vec<u8>) {
    let graph = dump.graph;
    let mut document = Document { scale: (0.0254 / graph.units().inch()) as f32, ..Document::default() };
    let mut solids: BTreeMap<_, Triangles> = BTreeMap::new();
    for (of, shape) in obstacles(graph) {
        solids.entry(if let Obstacle::Gate(gate) = of { Some(gate) } else { None }).or_default().add(0, shape);
    }
    for (gate, triangles) in &solids {
        let (name, colour) = match gate {
            None => ("level".to_owned(), "#b4bcc6"),
            Some(gate) => (format!("gate {}", graph.gates()[gate.index()].name), palette::GATE),
        };
        document.object(&name, triangles, TRIANGLES, colour);
    }
    let mut by_kind: BTreeMap<Volume, Triangles> = BTreeMap::new();
    volumes(graph).for_each(|(volume, _, shape)| by_kind.entry(volume).or_default().add(0, shape));
    for (&volume, triangles) in &by_kind {
        document.object(volume.name(), triangles, TRIANGLES, palette::of_volume(volume));
    }
    let mut navmesh = Triangles::default();
    for polygon in dump.navmesh.iter().filter(|polygon| !polygon.is_empty()) {
        navmesh.add_face(0, &Vec::from_iter(polygon.iter().map(|&at| graph.to_z_up(at))));
    }
    document.object("navmesh", &navmesh, TRIANGLES, palette::NAVMESH);
    let mut drawer = GraphDrawer { graph, document: &mut document, lines: BTreeMap::new(), markers: BTreeMap::new() };
    graph.draw(dump.pictured_hull(), &mut drawer);
    for (by, lines) in drawer.lines {
        document.object(&format!("{by} links"), &lines, LINES, palette::of_move(by));
    }
    let mut route = Triangles::default();
    for leg in dump.route.iter().flat_map(|route| &route.legs) {
        add_line(&mut route, graph, &graph.line_of(leg.from, leg.to, leg.apex));
    }
    document.object("route", &route, LINES, palette::ROUTE);

    let json = json!({
        "asset": {"version": "2.0", "generator": "nodegraph"},
        "scene": 0,
        "scenes": [{"nodes": Vec::from_iter(0..document.objects.len())}],
        "nodes": document.objects,
        "meshes": document.meshes,
        "materials": document.materials,
        "accessors": document.accessors,
        "bufferViews": document.views,
        "buffers": [{"byteLength": document.buffer.len()}],
    });
    (json, document.buffer)
}

fn add_line(lines: &mut Triangles, graph: &Graph, points: &[[f32; 3]]) {
    for &end in points.windows(2).flatten() {
        let index = lines.vertex(0, graph.to_z_up(end));
        lines.indices.push(index);
    }
}

impl Document {
    fn convert(&self, at: Vec3) -> Vec3 {
        Up::Y.to_map_axes(at * self.scale).into()
    }

    fn object(&mut self, name: &str, shape: &Triangles, mode: u8, colour: &str) {
        if !shape.indices.is_empty() {
            let mesh = self.mesh(name, shape, mode, colour);
            self.objects.push(json!({"name": name, "mesh": mesh}));
        }
    }

    fn mesh(&mut self, name: &str, shape: &Triangles, mode: u8, colour: &str) -> usize {
        const FLOAT: u16 = 5126;
        const UNSIGNED_INT: u16 = 5125;
        let vertices: Vec<Vec3> = shape.vertices.iter().map(|&at| self.convert(at)).collect();
        let Bounds { min, max } = Bounds::of(vertices.iter().copied());
        let positions =
            json!({"componentType": FLOAT, "type": "VEC3", "count": vertices.len(), "min": min, "max": max});
        let positions =
            self.accessor(positions, vertices.iter().flat_map(|at| at.to_array()).flat_map(f32::to_le_bytes));
        let indices = json!({"componentType": UNSIGNED_INT, "type": "SCALAR", "count": shape.indices.len()});
        let indices = self.accessor(indices, shape.indices.iter().flat_map(|index| index.to_le_bytes()));

        // Squaring is a good enough conversion from sRGB to glTF's linear colour.
        let channel = |at: usize| (f32::from(u8::from_str_radix(&colour[at..at + 2], 16).unwrap_or(0)) / 255.0).powi(2);
        let surface = json!({"baseColorFactor": [channel(1), channel(3), channel(5), 1], "metallicFactor": 0});
        self.materials.push(json!({"name": name, "doubleSided": true, "pbrMetallicRoughness": surface}));
        let primitive = json!({"attributes": {"POSITION": positions}, "indices": indices, "mode": mode, "material": self.materials.len() - 1});
        self.meshes.push(json!({"name": name, "primitives": [primitive]}));
        self.meshes.len() - 1
    }

    fn accessor(&mut self, mut accessor: Value, bytes: impl Iterator<Item = u8>) -> usize {
        let start = self.buffer.len();
        self.buffer.extend(bytes);
        accessor["bufferView"] = self.views.len().into();
        self.views.push(json!({"buffer": 0, "byteOffset": start, "byteLength": self.buffer.len() - start}));
        self.accessors.push(accessor);
        self.accessors.len() - 1
    }
}

impl Draw for GraphDrawer<'_> {
    fn link(&mut self, link: Link<'_>, _: bool, points: &[[f32; 3]]) {
        add_line(self.lines.entry(link.by).or_default(), self.graph, points);
    }

    fn node(&mut self, id: NodeId, at: [f32; 3], _: bool) {
        let (graph, node) = (self.graph, &self.graph.nodes[id]);
        let colour = palette::of_node(node);
        let mesh = *self.markers.entry(colour).or_insert_with(|| {
            let (half, mut cube) = (Vec3::splat(5.0 * graph.units().inch() as f32), Triangles::default());
            cube.add(0, SolidShape::Convex(&Polytope::cuboid(Bounds { min: -half, max: half })));
            self.document.mesh("node", &cube, TRIANGLES, colour)
        });
        let (name, translation) = (graph.node_label(id), self.document.convert(graph.to_z_up(at)));
        let extras = json!({"id": id, "kind": node.kind});
        self.document.objects.push(json!({"name": name, "mesh": mesh, "translation": translation, "extras": extras}));
    }
}
