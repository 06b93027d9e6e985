//! Graph files. Hardly a mutant would pass a checksum or LZ4, so an input is a file that has been opened out: each
//! section and each unpacked tile after a mark and its tag, with no lengths. It is sealed again before it is loaded.

use nodegraph::export::{Dump, Format};
use nodegraph::query::Session;
use nodegraph::{Draw, Graph, Link, NodeId, Obstacle, World};
use serde_json::json;

use super::{Target, maps, play, project_file};

/// What loads can be written, drawn, dumped, probed and routed on.
pub const GRAPH: Target = Target { seeds, run };

const MAGIC: &[u8] = b"NODEGRPH";
const MARK: &[u8] = b"\n--8<--";
const LEVEL: &[u8] = b"LEVL";
/// A tile's place, and then its solids before LZ4.
const TILE: &[u8] = b"tile";
/// The same after LZ4, so that the compression is damaged too.
const PACKED_TILE: &[u8] = b"pack";

/// Drawing makes every tile, and a few bytes can rightly ask for a million.
const MAX_TILES_DRAWN: usize = 16;

/// A tile's bounds, and its first owner.
type Place = ([u8; 24], u32);

fn seeds() -> Vec<Vec<u8>> {
    let mut hamlet = maps::hamlet();
    let whole = hamlet.to_bytes();
    hamlet.strip();
    let samples = [
        project_file!("graphs/depot.graph"),
        project_file!("graphs/foundry.graph"),
        project_file!("graphs/harbour.graph"),
        project_file!("graphs/outpost.graph"),
        project_file!("graphs/ruins.graph"),
        project_file!("graphs/valley.graph"),
    ];
    let mut seeds = Vec::from_iter(samples.into_iter().chain([&*whole, &*hamlet.to_bytes()]).map(open));
    seeds.extend([open_with(&whole, PACKED_TILE), whole]);
    seeds
}

/// A sound graph file, opened out.
pub fn open(file: &[u8]) -> Vec<u8> {
    open_with(file, TILE)
}

fn open_with(file: &[u8], tile_tag: &[u8]) -> Vec<u8> {
    let count = u32::from_le_bytes(file[12..16].try_into().unwrap()) as usize;
    let (table, mut rest, mut opened) = (&file[16..][..28 * count], &file[32 + 28 * count..], Vec::new());
    for entry in table.chunks(28) {
        let (tag, length) = (&entry[..4], u64::from_le_bytes(entry[4..12].try_into().unwrap()));
        let mut body = rest.split_off(..length as usize).unwrap();
        if tag == LEVEL {
            let tiles: Vec<(Place, Vec<u8>)>;
            (tiles, body) = postcard::take_from_bytes(body).unwrap();
            for (place, packed) in tiles {
                let solids =
                    if tile_tag == TILE { lz4_flex::decompress_size_prepended(&packed).unwrap() } else { packed };
                opened.extend([MARK, tile_tag, &postcard::to_stdvec(&place).unwrap(), &solids].concat());
            }
        }
        opened.extend([MARK, tag, body].concat());
    }
    opened
}

/// The file, with good checksums, of anything that was opened out.
pub fn seal(opened: &[u8]) -> Vec<u8> {
    let marks = Vec::from_iter((0..opened.len()).filter(|&at| opened[at..].starts_with(MARK)).chain([opened.len()]));
    let parts = marks.windows(2).filter_map(|ends| opened[ends[0] + MARK.len()..ends[1]].split_at_checked(4));
    let (tiles, sections): (Vec<_>, Vec<_>) = parts.partition(|(tag, _)| [TILE, PACKED_TILE].contains(tag));
    let pack = |(tag, body): (&[u8], &[u8])| {
        let (place, solids): (Place, _) = postcard::take_from_bytes(body).ok()?;
        Some((place, if tag == TILE { lz4_flex::compress_prepend_size(solids) } else { solids.to_vec() }))
    };
    let tiles = postcard::to_stdvec(&Vec::from_iter(tiles.into_iter().filter_map(pack))).unwrap();

    let checksum = |bytes: &[u8]| blake3::hash(bytes).as_bytes()[..16].to_vec();
    let mut table = [MAGIC, &1_u32.to_le_bytes(), &(sections.len() as u32).to_le_bytes()].concat();
    let mut bodies = Vec::new();
    for (tag, body) in sections {
        let body = if tag == LEVEL { [&tiles, body].concat() } else { body.to_vec() };
        table.extend([tag, &(body.len() as u64).to_le_bytes(), &checksum(&body)].concat());
        bodies.extend(body);
    }
    [&table[..], &checksum(&table), &bodies].concat()
}

/// An input that starts as a file does is taken as one, for the sake of the table's reader.
fn run(input: &[u8]) -> bool {
    let file = if input.starts_with(MAGIC) { input.to_vec() } else { seal(input) };
    let Ok(mut graph) = Graph::from_bytes(&file) else { return false };
    Graph::from_bytes(&graph.to_bytes()).expect("a graph that loaded loads again");
    // Each input takes one of the ways to use a graph, and always the same one.
    let mut random = fastrand::Rng::with_seed(input.len() as u64);
    if random.u8(..4) == 0 {
        graph.set_tile_budget(Some(1 << 20));
    }
    draw(&graph, &mut random);
    if !graph.nodes().is_empty() {
        travel(graph, &mut random);
    }
    true
}

struct FinitePoints;

impl FinitePoints {
    fn check(points: &[[f32; 3]]) {
        assert!(points.as_flattened().iter().all(|axis| axis.is_finite()), "{points:?} is drawn");
    }
}

impl Draw for FinitePoints {
    fn face(&mut self, _: Obstacle, corners: &[[f32; 3]]) {
        FinitePoints::check(corners);
    }

    fn node(&mut self, _: NodeId, at: [f32; 3], _: bool) {
        FinitePoints::check(&[at]);
    }

    fn facing(&mut self, _: NodeId, at: [f32; 3], direction: [f32; 3]) {
        FinitePoints::check(&[at, direction]);
    }

    fn link(&mut self, _: Link<'_>, _: bool, points: &[[f32; 3]]) {
        FinitePoints::check(points);
    }
}

fn draw(graph: &Graph, random: &mut fastrand::Rng) {
    graph.hull_ids().for_each(|hull| graph.draw(hull, &mut FinitePoints));
    if graph.tile_usage().tiles <= MAX_TILES_DRAWN {
        graph.draw_level(&mut FinitePoints);
        let formats = [Format::Text, Format::Json, Format::Dot, Format::Svg, Format::Html, Format::Glb];
        let format = formats[random.usize(..formats.len())];
        let dump = Dump::new(graph).render(format);
        assert!(format != Format::Json || serde_json::from_slice::<serde_json::Value>(&dump).is_ok());
    }
}

fn travel(graph: Graph, random: &mut fastrand::Rng) {
    let mut session = Session::new(World::new(graph));
    let graph = session.world().graph().clone();
    let hulls = Vec::from_iter(graph.hull_ids());
    for (round, hull) in [hulls[0], hulls[random.usize(..hulls.len())]].into_iter().enumerate() {
        let [start, goal] = [(); 2].map(|()| random.usize(..graph.nodes().len()));
        let [from, to] = [start, goal].map(|node| graph.nodes()[node].at);
        let by = ["walk", "drop", "jump", "climb", "fly", "swim"][random.usize(..6)];
        let id = round.to_string();
        let requests = [
            json!({"op": "route", "from": start, "to": goal, "explain": true}),
            json!({"op": "route", "from": to, "to": from, "partial": true, "hold": id}),
            json!({"op": "probe", "from": start, "to": goal, "move": by}),
            json!({"op": "sight", "from": from, "to": to}),
            json!({"op": "find_hint", "from": start, "facing": to}),
            json!({"op": "add_follower", "id": id, "at": from, "to": goal}),
            json!({"op": "step", "seconds": 0.5}),
        ];
        for mut request in requests {
            request["hull"] = graph.hull_name(hull).into();
            play::ask(&mut session, request.to_string().as_bytes());
        }
        // The second round goes by the hierarchy and among a blocker, which wakes the pruned pairs.
        hulls.iter().for_each(|&hull| _ = graph.build_hierarchy(hull));
        let size = [40.0 * graph.units().inch(); 3];
        let blocker = json!({"op": "add_blocker", "owner": id, "box": {"centre": to, "size": size}});
        play::ask(&mut session, blocker.to_string().as_bytes());
    }
}
