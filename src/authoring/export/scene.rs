//! Packs everything that the viewer shows. The format is gzip of a length, JSON, then arrays of 4-byte numbers.
//!
//! Positions are Z-up. `viewer/scene.js` reads this and documents each field.

use std::collections::BTreeMap;
use std::io::Write;

use flate2::Compression;
use flate2::write::GzEncoder;
use glam::Vec3;
use rayon::prelude::*;
use serde::Serialize;
use serde_json::{Value, json};

use super::plan::Storeys;
use super::triangles::Triangles;
use super::volumes::{Volume, volumes};
use super::{Dump, palette};
use crate::authoring::audit::summary::{entity_summary, node_summary};
use crate::authoring::audit::{near_misses, unlinked_remark};
use crate::base::collision::SolidShape;
use crate::base::geometry::Move;
use crate::runtime::graph::{Draw, Graph, Link, NodeId, Obstacle};
use crate::runtime::level::{Entity, EntityId, HullId, SolidId};
use crate::runtime::probe::Scratch;

/// Probes to spend on finding refused neighbours, over all nodes and hulls.
const MISS_PROBES: usize = 400_000;

const ONE_WAY: u32 = 1;
const GATED: u32 = 2;
/// The owner of water and areas, which cannot be picked.
const NO_OWNER: u32 = i32::MAX as u32;

/// Triangles that are drawn alike.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
struct Batch {
    gate: Option<u32>,
    volume: Option<Volume>,
    roof: bool,
    clip: bool,
    /// A convex solid, whose inside shows as a cut face when it is sliced.
    closed: bool,
}

#[derive(Default)]
struct Arrays(Vec<u8>);

impl Arrays {
    /// Returns the byte offset and the number of words.
    fn add(&mut self, words: impl IntoIterator<Item = u32>) -> [usize; 2] {
        let start = self.0.len();
        self.0.extend(words.into_iter().flat_map(u32::to_le_bytes));
        [start, (self.0.len() - start) / 4]
    }

    fn points(&mut self, points: impl IntoIterator<Item = Vec3>) -> [usize; 2] {
        self.add(points.into_iter().flat_map(|at| at.to_array().map(f32::to_bits)))
    }
}

struct Strokes<'a> {
    graph: &'a Graph,
    ends: Vec<Vec3>,
    /// For each stroke, its move and its flags.
    styles: Vec<u32>,
    rests: Vec<Vec3>,
    facings: BTreeMap<u32, Vec3>,
}

impl Draw for Strokes<'_> {
    fn link(&mut self, link: Link<'_>, two_way: bool, points: &[[f32; 3]]) {
        for (index, stroke) in points.windows(2).enumerate() {
            let arrow = if !two_way && index == (points.len() - 1) / 2 { ONE_WAY } else { 0 };
            self.ends.extend(stroke.iter().map(|&at| self.graph.to_z_up(at)));
            self.styles.extend([link.by as u32, arrow | if link.gates.is_empty() { 0 } else { GATED }]);
        }
    }

    fn node(&mut self, _: NodeId, at: [f32; 3], _: bool) {
        self.rests.push(self.graph.to_z_up(at));
    }

    fn facing(&mut self, node: NodeId, _: [f32; 3], direction: [f32; 3]) {
        self.facings.insert(node.0, self.graph.to_z_up(direction));
    }
}

pub(super) fn pack(dump: &Dump<'_>) -> Vec<u8> {
    let (graph, mut arrays) = (dump.graph, Arrays::default());
    let node = |id: NodeId| {
        let node = &graph.nodes[id];
        let (colour, fov) = (palette::of_node(node), node.hint.as_ref().map(|hint| hint.fov));
        json!({"name": node.name, "kind": node.kind, "made": graph.node_entity(id).is_some(), "summary": node_summary(graph, id), "source": graph.node_source(id), "colour": colour, "fov": fov})
    };
    let entity = |(id, entity): (EntityId, &Entity)| {
        let corners = [entity.min, entity.max].map(|corner| graph.to_z_up(corner));
        let (summary, source, colour) =
            (entity_summary(graph, id), graph.entity_source(id), palette::of_entity(entity.kind));
        json!({"name": entity.name, "kind": entity.kind.to_string(), "summary": summary, "source": source, "colour": colour, "corners": corners})
    };
    let legs = dump.route.iter().flat_map(|route| &route.legs);
    let json = json!({
        "title": graph.provenance.as_ref().map_or("graph", |known| &known.inputs[0].path),
        "up": graph.up(),
        "inch": graph.units().inch(),
        "moves": Vec::from_iter(Move::ALL.iter().map(|&by| json!({"name": by.name(), "colour": palette::of_move(by)}))),
        "level": level(dump, &mut arrays),
        "gates": graph.gates(),
        "entities": Vec::from_iter(graph.level.header.entities.iter().map(entity)),
        "nodes": Vec::from_iter(graph.node_ids().map(node)),
        "hulls": Vec::from_iter(dump.hulls().map(|id| hull(dump, id, &mut arrays))),
        "findings": dump.findings,
        "route": Vec::from_iter(legs.map(|leg| json!({"move": leg.by.name(), "from": leg.from, "to": leg.to, "apex": leg.apex}))),
    });
    let mut text = json.to_string().into_bytes();
    text.resize(text.len().next_multiple_of(4), b' ');
    let mut packed = GzEncoder::new(Vec::new(), Compression::fast());
    let length = (text.len() as u32).to_le_bytes();
    let written = [&length[..], &text, &arrays.0].into_iter().try_for_each(|part| packed.write_all(part));
    written.and_then(|()| packed.finish()).expect("writing to memory does not fail")
}

fn level(dump: &Dump<'_>, arrays: &mut Arrays) -> Value {
    let (graph, storeys) = (dump.graph, Storeys::new(dump));
    let (mut triangles, mut batches, mut solids) = (Triangles::default(), BTreeMap::<Batch, Vec<u32>>::new(), 0);
    let sets = [Vec::from_iter(graph.level.solids.iter()), Vec::from_iter(graph.level.gate_solids.iter())];
    for (set, is_gates) in sets.into_iter().zip([false, true]) {
        let first_owner = solids;
        for (tag, shape) in set {
            let (roof, closed) = (storeys.of(shape).is_none(), matches!(shape, SolidShape::Convex(_)));
            triangles.add(first_owner + tag.owner, shape);
            let batch = Batch { gate: is_gates.then_some(tag.owner), volume: None, roof, clip: !tag.opaque, closed };
            batches.entry(batch).or_default().append(&mut triangles.indices);
            solids = solids.max(if is_gates { 0 } else { tag.owner + 1 });
        }
    }
    let mut keys = BTreeMap::new();
    for (volume, gate, shape) in volumes(graph) {
        triangles.add(gate.map_or(NO_OWNER, |gate| solids + gate.0), shape);
        let closed = matches!(shape, SolidShape::Convex(_));
        let batch = Batch { gate: gate.map(|gate| gate.0), volume: Some(volume), roof: false, clip: false, closed };
        batches.entry(batch).or_default().append(&mut triangles.indices);
        keys.insert(volume, (volume.name(), palette::of_volume(volume)));
    }
    let mut first = 0;
    let ranges = batches.iter().map(|(batch, indices)| {
        first += indices.len();
        json!({"kind": batch, "first": first - indices.len(), "count": indices.len()})
    });
    let name = |solid: Obstacle| (graph.obstacle_name(solid), graph.obstacle_source(solid));
    json!({
        "batches": Vec::from_iter(ranges),
        "volumes": keys,
    "solids": Vec::from_iter((0..solids).map(|id| name(Obstacle::Solid(SolidId(id))))),
        "vertices": arrays.points(triangles.vertices),
        "owners": arrays.add(triangles.owners),
        "indices": arrays.add(batches.into_values().flatten()),
    })
}

fn hull(dump: &Dump<'_>, id: HullId, arrays: &mut Arrays) -> Value {
    let (graph, hull) = (dump.graph, dump.graph.level.hull(id));
    let mut strokes =
        Strokes { graph, ends: Vec::new(), styles: Vec::new(), rests: Vec::new(), facings: BTreeMap::new() };
    graph.draw(id, &mut strokes);

    let nearest = (MISS_PROBES / (graph.nodes().len() * dump.hulls().count()).max(1)).clamp(4, 16);
    let misses = |node: NodeId| {
        let found = near_misses(graph, id, node, nearest).into_iter().take(nearest / 2);
        Vec::from_iter(found.map(|(to, miss)| (to, miss.by, miss.message, miss.at)))
    };
    let misses: Vec<_> = Vec::from_iter(graph.node_ids()).into_par_iter().map(misses).collect();
    let unusable = graph.node_ids().filter(|&node| graph.pose(node, id).is_none()).filter_map(|node| {
        let failure = graph.nodes.settle(&graph.level, node, id, &mut Scratch::default()).err()?;
        Some((node.0, graph.describe(&graph.refusal(failure), id)))
    });
    let gated = graph.links(id).enumerate().filter(|(_, link)| !link.gates.is_empty());
    let floor = dump.floor(id);
    let corners = |wanted: bool| {
        let quads = floor.quads.iter().filter(move |&&(_, is_covered)| is_covered == wanted);
        quads.flat_map(|(corners, _)| [0, 1, 2, 0, 2, 3].map(|index| corners[index]))
    };
    json!({
        "name": hull.name,
        "coverage": floor.report,
        "covered": arrays.points(corners(true)),
        "uncovered": arrays.points(corners(false)),
        "width": hull.width,
        "height": hull.height,
        "moves": Vec::from_iter(hull.moves.iter().map(Move::name)),
        "rests": arrays.points(strokes.rests),
        "strokeEnds": arrays.points(strokes.ends),
        "strokeStyles": arrays.add(strokes.styles),
        "links": arrays.add(graph.links(id).flat_map(|link| [link.from.0, link.to.0, link.by as u32, link.cost.to_bits()])),
        "linkGates": BTreeMap::from_iter(gated.map(|(index, link)| (index, link.gates))),
        "linkEntities": BTreeMap::from_iter(graph.links(id).enumerate().filter_map(|(index, link)| Some((index, link.entity?)))),
        "linkAccidents": BTreeMap::from_iter(graph.links(id).enumerate().filter_map(|(index, link)| Some((index, graph.sets_off(link, id)?)))),
        "entityNotes": Vec::from_iter(graph.level.header.entities.iter().map(|(entity, _)| unlinked_remark(graph, entity, id))),
        "facings": strokes.facings,
        "unusable": BTreeMap::from_iter(unusable),
        "misses": misses,
    })
}
