//! RON maps, Quake-family maps and meshes.

use std::sync::LazyLock;

use base64::Engine;
use nodegraph::audit::{Suggester, Suggestion, add_nodes};
use nodegraph::{Code, Graph, Report};
use serde_json::{Value, json};

use super::folder::{Folder, checked};
use super::{Target, project_file};

const HAMLET: &[u8] = project_file!("tools/fuzz/seeds/hamlet.ron");

/// A RON map, beside the files that the samples name.
pub const RON: Target = Target { seeds: ron_seeds, run: |input| check_ron(input).graph.is_some() };

/// `add_nodes` only inserts, and a map that compiled still parses and has the new nodes.
pub const SPLICE: Target = Target { seeds: splice_seeds, run: splice };

/// A `.map` in any dialect.
pub const QUAKE: Target = Target { seeds: quake_seeds, run: quake };

/// A `.gltf` or a `.glb`.
pub const GLTF: Target = Target { seeds: gltf_seeds, run: gltf };

/// An `.obj`, as a map's mesh.
pub const OBJ: Target = Target { seeds: obj_seeds, run: obj };

fn check_ron(map: &[u8]) -> Report {
    let folder = Folder::with(&[
        ("map.ron", map),
        ("hills.obj", project_file!("maps/hills.obj")),
        ("prefabs/cabin.ron", project_file!("maps/prefabs/cabin.ron")),
        ("prefabs/waypoint.ron", project_file!("maps/prefabs/waypoint.ron")),
    ]);
    checked(&folder.compiler("map.ron"))
}

/// A small level with a little of everything.
pub fn hamlet() -> Graph {
    let report = check_ron(HAMLET);
    report.graph.unwrap_or_else(|| panic!("{:#?}", report.diagnostics))
}

fn utf_16(text: &str, order: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(order).collect()
}

fn ron_seeds() -> Vec<Vec<u8>> {
    // A list this long is cut up by other code than a short one.
    let marks = String::from_iter((0..520).map(|x| format!("Hint(at: ({x}, 0, 0), kind: \"\", linked: false),\n")));
    let cabin = project_file!("maps/prefabs/cabin.ron");
    vec![
        HAMLET.into(),
        cabin.into(),
        utf_16(&String::from_utf8_lossy(cabin), u16::to_le_bytes),
        project_file!("maps/depot.ron").into(),
        project_file!("maps/foundry.ron").into(),
        project_file!("maps/harbour.ron").into(),
        project_file!("maps/ruins.ron").into(),
        format!("Map(nodes: [\n{marks}])").into(),
    ]
}

fn splice_seeds() -> Vec<Vec<u8>> {
    let texts = [
        "Map()",
        "// é\r\n(\r\n\tnodes: [\r\n\t\tAir(at: (0, 0, 0)) /* ] */ // ,\r\n\t],\r\n)\r\n",
        "#![enable(implicit_some)]\rMap(up: Z, nodes: [], /* nodes: [ */ version: 1 // )\r)",
        r##"Map(nodes: [Ground(name: r#"a"]"#, at: (0, 0, 0), data: {"é": ['x', "\u{e9}"]})], links: [])"##,
    ];
    let encoded = |text: &str| [text.into(), utf_16(text, u16::to_le_bytes), utf_16(text, u16::to_be_bytes)];
    texts.into_iter().flat_map(encoded).chain([project_file!("maps/prefabs/cabin.ron").into()]).collect()
}

/// A `Suggestion` can be had only by asking for one.
static SUGGESTED: LazyLock<Vec<Suggestion>> = LazyLock::new(|| {
    let folder = Folder::with(&[("map.ron", b"Map(geometry: [Box(min: (-64, -64, -8), max: (64, 64, 0))])")]);
    let graph = folder.compiler("map.ron").needs_nodes(false).check().graph.unwrap();
    let node = Suggester::new(&graph).seeds([[0.0; 3]]).run().unwrap().nodes.remove(0);
    vec![node.clone(), node]
});

fn splice(map: &[u8]) -> bool {
    let check = |map: &[u8]| Folder::with(&[("map.ron", map)]).compiler("map.ron").needs_nodes(false).check();
    let (spliced, before) = (add_nodes(map, &SUGGESTED), check(map).graph);
    if let Ok(spliced) = &spliced {
        let mut rest = spliced.iter();
        assert!(map.iter().all(|byte| rest.any(|kept| kept == byte)), "some of the mapper's text is gone");
    }
    let is_damaged = spliced.as_ref().is_err_and(|error| error.to_string().contains("damaged UTF-16"));
    if let Some(before) = before.filter(|_| !is_damaged) {
        let after = check(spliced.as_ref().expect("a map that compiles takes nodes"));
        assert!(after.diagnostics.iter().all(|found| found.code != Code::Syntax), "{:#?}", after.diagnostics);
        assert_eq!(after.graph.map(|graph| graph.nodes().len()), Some(before.nodes().len() + SUGGESTED.len()));
    }
    spliced.is_ok()
}

fn quake_seeds() -> Vec<Vec<u8>> {
    let arena = String::from_utf8_lossy(project_file!("tools/fuzz/seeds/arena.map"));
    let games = ["", "// Game: Quake\n", "// Game: Quake 2\n", "// Game: Half-Life\n"];
    games.map(|heading| format!("{heading}{arena}").into()).into()
}

fn quake(input: &[u8]) -> bool {
    let folder = Folder::with(&[("level.map", input)]);
    folder.compiles_and_converts(&folder.compiler("level.map"))
}

/// What the buffer views of `yard.gltf` look into.
fn yard_buffer() -> Vec<u8> {
    let corner = |bits: u8| [1, 2, 4].map(|axis| if bits & axis == 0 { -1.0_f32 } else { 1.0 });
    let sides = [[0_u8, 2, 3, 1], [4, 5, 7, 6], [0, 1, 5, 4], [2, 6, 7, 3], [0, 4, 6, 2], [1, 3, 7, 5]];
    let quantised = [[8192_i16, 0, -32767, 0], [8192, 0, 32767, 0], [8192, 32767, 0, 0]];
    let cube = (0..8).flat_map(corner).flat_map(f32::to_le_bytes);
    let faces = sides.into_iter().flat_map(|[a, b, c, d]| [a, b, c, a, c, d]);
    cube.chain(faces).chain(quantised.into_iter().flatten().flat_map(i16::to_le_bytes)).collect()
}

fn gltf_seeds() -> Vec<Vec<u8>> {
    let (text, buffer) = (project_file!("tools/fuzz/seeds/yard.gltf"), yard_buffer());
    let with_buffer = |entry: Value| {
        let mut document: Value = serde_json::from_slice(text).unwrap();
        document["buffers"][0] = entry;
        document.to_string().into_bytes()
    };
    let uri = format!("data:application/octet-stream;base64,{}", base64::prelude::BASE64_STANDARD.encode(&buffer));
    let mut chunk = with_buffer(json!({"byteLength": buffer.len()}));
    chunk.resize(chunk.len().next_multiple_of(4), b' ');
    let word = |value: usize| (value as u32).to_le_bytes();
    let header = [*b"glTF", word(2), word(28 + chunk.len() + buffer.len()), word(chunk.len()), *b"JSON"];
    vec![
        text.into(),
        with_buffer(json!({"byteLength": buffer.len(), "uri": uri})),
        [header.as_flattened(), &chunk, &word(buffer.len()), b"BIN\0", &buffer].concat(),
        project_file!("tests/it/gltf/meshopt.glb").into(),
        project_file!("tests/it/gltf/draco.glb").into(),
    ]
}

fn gltf(input: &[u8]) -> bool {
    let name = if input.starts_with(b"glTF") { "scene.glb" } else { "scene.gltf" };
    let folder = Folder::with(&[(name, input), ("yard.bin", &yard_buffer())]);
    folder.compiles_and_converts(&folder.compiler(name))
}

fn obj_seeds() -> Vec<Vec<u8>> {
    let concave =
        "o yard\nv -9 0 -9\nv 9 0 -9\nv 9 0 9\nv 0 0 4\nv -9 0 9\nvt 0 0\nvn 0 1 0\nf 5/1/1 4/1/1 3//1 2 -5\n";
    let sloppy = format!("{concave}vt nan? # slip\nusemtl\nv 0 3 \\\n 0 1 1\nf 1/7 2/8 \\\r\n 6/9\nl 1 2\n");
    vec![project_file!("maps/hills.obj").into(), concave.into(), sloppy.into()]
}

fn obj(input: &[u8]) -> bool {
    let map = br#"Map(units: Metres, up: Y,
        geometry: [Mesh(path: "mesh.obj"), Mesh(path: "mesh.obj", at: (0, -1, 0), material: Water)],
        nodes: [Ground(at: (-6, 2, 0)), Ground(at: (-2, 2, 1))])"#;
    checked(&Folder::with(&[("map.ron", map), ("mesh.obj", input)]).compiler("map.ron")).graph.is_some()
}
