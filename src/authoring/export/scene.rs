//! Packs everything that the viewer shows. The format is gzip of a length, JSON, then arrays of 4-byte numbers.
//!
//! Positions are Z-up. `viewer/protocol.d.ts` documents each field.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::Write;
use std::path::Path;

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
use crate::authoring::audit::{Verdict, VerdictKind, neighbour_verdicts, unlinked_remark};
use crate::base::collision::SolidShape;
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::geometry::Move;
use crate::runtime::graph::{Draw, Graph, Link, Node, NodeId, Obstacle};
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

/// What a server adds to the scene.
#[derive(Default)]
pub(crate) struct Served<'a> {
    pub generation: u64,
    /// For each node.
    pub keys: Vec<u32>,
    /// The id of the level that the page already has.
    pub known_level: Option<&'a str>,
    pub overrides: Vec<Value>,
    pub entries: Vec<Value>,
}

/// A JSON object, and the arrays that are to be more of its fields.
struct Part(Value, Vec<(&'static str, Vec<u8>)>);

impl Part {
    /// Appends the arrays to `bytes`. Each field gets its array's byte offset and its number of words.
    fn place(self, bytes: &mut Vec<u8>) -> Value {
        let Part(mut json, arrays) = self;
        for (field, array) in arrays {
            json[field] = json!([bytes.len(), array.len() / 4]);
            bytes.extend(array);
        }
        json
    }
}

fn words(words: impl IntoIterator<Item = u32>) -> Vec<u8> {
    Vec::from_iter(words.into_iter().map(u32::to_le_bytes)).into_flattened()
}

fn points(points: impl IntoIterator<Item = Vec3>) -> Vec<u8> {
    words(points.into_iter().flat_map(|at| at.to_array().map(f32::to_bits)))
}

/// The number by which the scene knows a solid or a gate.
pub(crate) fn owner_of(graph: &Graph, obstacle: Obstacle) -> Option<u32> {
    match obstacle {
        Obstacle::Solid(solid) => Some(graph.gates().len() as u32 + solid.0),
        Obstacle::Gate(gate) => Some(gate.0),
        Obstacle::Own => None,
    }
}

/// The piece of a link that carries its arrow: the one that gets furthest towards its end. Another piece may lead away,
/// as the walk to a take-off can. Of pieces that get about as far, as those of a jump do, it takes the middle one.
fn arrow_stroke(points: &[[f32; 3]]) -> usize {
    let step = |from: usize, to: usize| Vec3::from(points[to]) - Vec3::from(points[from]);
    let gains = Vec::from_iter((1..points.len()).map(|end| step(end - 1, end).dot(step(0, points.len() - 1))));
    let most = gains.iter().copied().fold(0.0, f32::max);
    let best = Vec::from_iter((0..gains.len()).filter(|&index| gains[index] >= 0.9 * most));
    best.get(best.len() / 2).copied().unwrap_or_default()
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
        let with_arrow = (!two_way).then(|| arrow_stroke(points));
        for (index, stroke) in points.windows(2).enumerate() {
            let arrow = if with_arrow == Some(index) { ONE_WAY } else { 0 };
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

/// Without `served`, it is the scene of the offline page.
pub(super) fn pack(dump: &Dump<'_>, served: Option<&Served<'_>>) -> Vec<u8> {
    let (graph, mut arrays, offline) = (dump.graph, Vec::new(), Served::default());
    let Served { generation, keys, known_level, overrides, entries } = served.unwrap_or(&offline);
    let for_page = |found: &Diagnostic| if served.is_some() { found.clone() } else { without_folders(graph, found) };
    let findings = Vec::from_iter(dump.findings.iter().map(for_page));
    let node = |id: NodeId| {
        let node @ Node { name, kind, at, yaw, pinned, linked, hint, labels } = &graph.nodes[id];
        json!({
            "key": keys.get(id.index()).unwrap_or(&id.0),
            "name": name,
            "kind": kind,
            "at": at.map(shortest),
            "yaw": shortest(*yaw),
            "settle": !pinned,
            "linked": linked,
            "hint": hint,
            "tags": labels.tags,
            "made": graph.node_entity(id).is_some(),
            "summary": node_summary(graph, id),
            "source": graph.node_source(id),
            "colour": palette::of_node(node),
        })
    };
    let solid = |id: usize| {
        let solid = Obstacle::Solid(SolidId(id as u32));
        (graph.obstacle_name(solid), graph.obstacle_source(solid))
    };
    let level_id = level_id(graph);
    let level = (*known_level != Some(&level_id)).then(|| level(dump, &level_id).place(&mut arrays));
    let hulls: Vec<Part> =
        Vec::from_iter(dump.hulls()).into_par_iter().map(|id| hull(dump, id, served.is_none())).collect();
    let entity = |(id, entity): (EntityId, &Entity)| {
        let corners = [entity.min, entity.max].map(|corner| graph.to_z_up(corner));
        let (summary, source, colour) =
            (entity_summary(graph, id), graph.entity_source(id), palette::of_entity(entity.kind));
        json!({"name": entity.name, "kind": entity.kind.to_string(), "summary": summary, "source": source, "colour": colour, "corners": corners})
    };
    let legs = dump.route.iter().flat_map(|route| &route.legs);
    let mut json = json!({
        "generation": generation,
        "title": graph.provenance.as_ref().map_or("graph", |known| &known.inputs[0].path),
        "up": graph.up(),
        "inch": graph.units().inch(),
        "moves": Vec::from_iter(Move::ALL.iter().map(|&by| json!({"name": by.name(), "colour": palette::of_move(by)}))),
        "level": level,
        "solids": Vec::from_iter((0..graph.provenance.as_ref().map_or(0, |known| known.solids.len())).map(solid)),
        "overrides": overrides,
        "entries": entries,
        "gates": graph.gates(),
        "entities": Vec::from_iter(graph.level.header.entities.iter().map(entity)),
        "findings": findings,
        "route": Vec::from_iter(legs.map(|leg| json!({"move": leg.by.name(), "from": leg.from, "to": leg.to, "apex": leg.apex}))),
    });
    json["nodes"] = graph.node_ids().map(node).collect();
    json["hulls"] = hulls.into_iter().map(|hull| hull.place(&mut arrays)).collect();
    let mut text = json.to_string().into_bytes();
    text.resize(text.len().next_multiple_of(4), b' ');
    // Over loopback, compressing takes longer than sending.
    let level = if served.is_some() { Compression::none() } else { Compression::fast() };
    gzip(&[&(text.len() as u32).to_le_bytes(), &text, &arrays], level)
}

/// The offline page is sent to others, so it must not say where the map or the game is on this machine.
fn without_folders(graph: &Graph, found: &Diagnostic) -> Diagnostic {
    let (typed, inputs) = (Path::new(&found.file), graph.provenance.iter().flat_map(|known| &known.inputs));
    let from_map = inputs.map(|input| &input.path).filter(|path| typed.ends_with(path)).max_by_key(|path| path.len());
    let file = from_map.cloned().unwrap_or_else(|| typed.file_name().unwrap_or_default().to_string_lossy().into());
    // The later lines of this help name the folders of the game.
    let help = match found.code {
        Code::MissingCollision => found.help.as_ref().and_then(|help| help.lines().next()).map(str::to_owned),
        _ => found.help.clone(),
    };
    Diagnostic { file, help, ..found.clone() }
}

pub(super) fn gzip(parts: &[&[u8]], level: Compression) -> Vec<u8> {
    let mut packed = GzEncoder::new(Vec::new(), level);
    let written = parts.iter().try_for_each(|part| packed.write_all(part));
    written.and_then(|()| packed.finish()).expect("writing to memory does not fail")
}

/// The number as the mapper wrote it. Widening 0.1 to `f64` would give 0.10000000149.
fn shortest(number: f32) -> f64 {
    number.to_string().parse().unwrap_or_default()
}

/// Changes whenever the level's triangles or their owners do. It is far quicker than packing them.
fn level_id(graph: &Graph) -> String {
    let mut hasher = DefaultHasher::new();
    (graph.level.solids.fingerprint(), graph.gates().len()).hash(&mut hasher);
    graph
        .level
        .gate_solids
        .iter()
        .for_each(|(tag, shape)| (tag.owner, tag.opaque, shape.fingerprint()).hash(&mut hasher));
    volumes(graph).for_each(|(volume, gate, shape)| (volume.name(), gate, shape.fingerprint()).hash(&mut hasher));
    format!("{:016x}", hasher.finish())
}

fn level(dump: &Dump<'_>, id: &str) -> Part {
    let (graph, storeys) = (dump.graph, Storeys::new(dump));
    let (mut triangles, mut batches) = (Triangles::default(), BTreeMap::<Batch, Vec<u32>>::new());
    let sets = [Vec::from_iter(graph.level.solids.iter()), Vec::from_iter(graph.level.gate_solids.iter())];
    for (set, is_gates) in sets.into_iter().zip([false, true]) {
        let first_owner = if is_gates { 0 } else { graph.gates().len() as u32 };
        for (tag, shape) in set {
            let (roof, closed) = (storeys.of(shape).is_none(), matches!(shape, SolidShape::Convex(_)));
            triangles.add(first_owner + tag.owner, shape);
            let batch = Batch { gate: is_gates.then_some(tag.owner), volume: None, roof, clip: !tag.opaque, closed };
            batches.entry(batch).or_default().append(&mut triangles.indices);
        }
    }
    let mut keys = BTreeMap::new();
    for (volume, gate, shape) in volumes(graph) {
        triangles.add(gate.map_or(NO_OWNER, |gate| gate.0), shape);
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
    let json = json!({"id": id, "batches": Vec::from_iter(ranges), "volumes": keys});
    let (vertices, indices) = (points(triangles.vertices), words(batches.into_values().flatten()));
    Part(json, vec![("vertices", vertices), ("owners", words(triangles.owners)), ("indices", indices)])
}

/// For each node, its nearest neighbours that it has no link to. The offline page has no server to ask.
fn misses(dump: &Dump<'_>, hull: HullId) -> Value {
    let graph = dump.graph;
    let nearest = (MISS_PROBES / (graph.nodes().len() * dump.hulls().count()).max(1)).clamp(4, 16);
    let entry = |Verdict { nodes, by, message, at, obstacle, .. }: Verdict| {
        (nodes.map(|[_, to]| to), by, message, at, obstacle.and_then(|obstacle| owner_of(graph, obstacle)))
    };
    let of_node = |node: NodeId| {
        let all = neighbour_verdicts(graph, hull, node, nearest).into_iter();
        let (pruned, refused): (Vec<_>, Vec<_>) = all.partition(|miss| miss.verdict == VerdictKind::Pruned);
        Vec::from_iter([refused, pruned].into_iter().flat_map(|some| some.into_iter().take(nearest / 2)).map(entry))
    };
    json!(Vec::from_iter(graph.node_ids()).into_par_iter().map(of_node).collect::<Vec<_>>())
}

fn hull(dump: &Dump<'_>, id: HullId, with_misses: bool) -> Part {
    let (graph, hull) = (dump.graph, dump.graph.level.hull(id));
    let mut strokes =
        Strokes { graph, ends: Vec::new(), styles: Vec::new(), rests: Vec::new(), facings: BTreeMap::new() };
    graph.draw(id, &mut strokes);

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
    let json = json!({
        "name": hull.name,
        "coverage": floor.report,
        "width": hull.width,
        "height": hull.height,
        "centred": hull.centred,
        "moves": Vec::from_iter(hull.moves.iter().map(Move::name)),
        "linkGates": BTreeMap::from_iter(gated.map(|(index, link)| (index, link.gates))),
        "linkEntities": BTreeMap::from_iter(graph.links(id).enumerate().filter_map(|(index, link)| Some((index, link.entity?)))),
        "linkAccidents": BTreeMap::from_iter(graph.links(id).enumerate().filter_map(|(index, link)| Some((index, graph.sets_off(link, id)?)))),
        "entityNotes": Vec::from_iter(graph.level.header.entities.iter().map(|(entity, _)| unlinked_remark(graph, entity, id))),
        "lockedGates": Vec::from_iter(graph.gate_ids().map(|gate| graph.level.starts_locked(gate, id))),
        "facings": strokes.facings,
        "unusable": BTreeMap::from_iter(unusable),
        "misses": with_misses.then(|| misses(dump, id)),
    });
    let links = graph.links(id).flat_map(|link| [link.from.0, link.to.0, link.by as u32, link.cost.to_bits()]);
    let arrays = vec![
        ("covered", points(corners(true))),
        ("uncovered", points(corners(false))),
        ("rests", points(strokes.rests)),
        ("strokeEnds", points(strokes.ends)),
        ("strokeStyles", words(strokes.styles)),
        ("links", words(links)),
    ];
    Part(json, arrays)
}
