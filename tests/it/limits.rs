//! Input past each limit of `docs/reference/diagnostics.md`, given to the binary under a cap on memory and time.

// Elsewhere `ulimit -v` caps nothing.
#![cfg(target_os = "linux")]

mod expansion;
mod files;
mod linking;
mod numbers;
mod shapes;

use std::time::Duration;

use serde_json::{Value, json};

use crate::bsp::writer::{floats, ints};
use crate::support::{Project, Run, assert_has};

const KILOBYTES: u32 = 1 << 20;

/// A guard against a hang, not a test of speed.
const PATIENCE: Duration = Duration::from_secs(120);

#[track_caller]
fn capped(project: &Project, arguments: &str) -> Run {
    let mut command = assert_cmd::Command::new("sh");
    command.args(["-c", &format!("ulimit -v {KILOBYTES} && exec \"$0\" {arguments}"), env!("CARGO_BIN_EXE_nodegraph")]);
    // Each thread reserves address space, which would tie the cap to the machine.
    command.envs([("RAYON_NUM_THREADS", "2"), ("MALLOC_ARENA_MAX", "1")]);
    let output = command.current_dir(project.path("")).timeout(PATIENCE).output().unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    let Some(status) = output.status.code() else { panic!("it hung or was killed: {}\n{stderr}", output.status) };
    Run { status, stdout, stderr }
}

/// `place` is a file, with its line if it has one.
#[track_caller]
fn assert_says(project: &Project, map: &str, status: i32, [code, place, message]: [&str; 3]) {
    let run = capped(project, &format!("check --json {map}"));
    assert_eq!(run.status, status, "{}{}", run.stdout, run.stderr);
    let report: Value = serde_json::from_str(&run.stdout).unwrap();
    let found = report["diagnostics"].as_array().unwrap().iter().filter(|found| found["code"] == code);
    let [found] = Vec::from_iter(found)[..] else { panic!("not one {code} in {report}") };
    assert_has(found["message"].as_str().unwrap(), message);
    let line = found["line"].as_u64().map(|line| format!(":{line}")).unwrap_or_default();
    assert_eq!(format!("{}{line}", found["file"].as_str().unwrap()), place, "{found}");
}

#[track_caller]
fn assert_refused(project: &Project, map: &str, place: &str, limit: &str) {
    assert_says(project, map, 2, ["over-limit", place, &format!("past the limit of {limit}")]);
}

fn one_file(name: &str, content: impl AsRef<[u8]>) -> Project {
    let project = Project::with(&[]);
    project.write(name, content);
    project
}

/// `map.ron`, with one node and with `geometry` on line 2.
fn with_geometry(geometry: &str) -> Project {
    one_file("map.ron", format!("Map(nodes: [Ground(at: (0, 0, 0))], geometry: [\n{geometry}])"))
}

fn repeated(count: usize, item: impl Fn(usize) -> String) -> String {
    (0..count).map(item).collect()
}

/// `map.gltf`, on one line, with a node and the objects. Mesh 0 is a triangle, and accessor 1 is that many zeros in threes.
fn scene(corner: f32, zeros: usize, objects: &[Value]) -> Project {
    let sparse = json!({"count": 1, "indices": {"bufferView": 1, "componentType": 5125}, "values": {"bufferView": 0}});
    let json = json!({
        "asset": {"version": "2.0"},
        "buffers": [{"uri": "map.bin", "byteLength": 40}],
        "bufferViews": [{"buffer": 0, "byteLength": 36}, {"buffer": 0, "byteOffset": 36, "byteLength": 4}],
        "accessors": [
            {"bufferView": 0, "type": "VEC3", "componentType": 5126, "count": 3},
            {"sparse": sparse, "type": "VEC3", "componentType": 5120, "count": zeros},
        ],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "nodes": ([objects, &[json!({"name": "ng_node"})]].concat()),
    });
    let project = one_file("map.gltf", json.to_string());
    project.write("map.bin", [floats(&[corner, 0.0, -9.0, 0.0, 0.0, 9.0, 9.0, 0.0, -9.0]), ints(&[0])].concat());
    project
}

/// A `.map` with a node, and with `primitives` on line 2.
fn quake(primitives: &str, keys: &str) -> Project {
    let node = format!(r#"{{ "classname" "info_node" "origin" "0 0 0" {keys} }}"#);
    one_file("a.map", format!("{{ \"classname\" \"worldspawn\"\n{primitives} }}\n{node}"))
}

/// Where a lump starts in a `.bsp`.
fn lump_start(bsp: &[u8], lump: usize) -> usize {
    u32::from_le_bytes(bsp[8 + 16 * lump..][..4].try_into().unwrap()) as usize
}

/// Gives a `.bsp`'s lump other content.
fn set_lump(bsp: &mut Vec<u8>, lump: usize, content: &[u8]) {
    let place = ints(&[bsp.len() as i32, content.len() as i32]);
    bsp[8 + 16 * lump..][..8].copy_from_slice(&place);
    bsp.extend(content);
}
