//! Edits through the live viewer's server, as the page makes them.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use nodegraph::edit::Editor;
use nodegraph::serve::Viewer;
use nodegraph::{Compiler, NodeKind};
use serde_json::{Value, json};

/// How many nodes are moved on each map.
const EDITS: usize = 21;

/// A copy of the map is not made, since it may need the files round it. Every edit is undone.
pub fn run(maps: &[PathBuf]) -> Result<(), String> {
    println!(
        "| Map | Nodes | Whole build, ms | First edit, ms | Edit, median / worst, ms | Over a whole build | Preview, ms |"
    );
    println!("|---|--:|--:|--:|--:|--:|--:|");
    maps.iter().try_for_each(|map| measure(map))
}

fn measure(map: &Path) -> Result<(), String> {
    let viewer = Viewer::start_editing(0, Editor::new(Compiler::new(map)), Box::new(|_| Ok(Vec::new())), false);
    let viewer = viewer.map_err(|error| error.to_string())?;
    let (graph, whole) = timed(|| crate::compiled(map));
    let (graph, url) = (graph?, viewer.url());
    // An edit of nothing compiles the map, and writes no graph file.
    post(&url, "edit", &json!({"edits": []}))?;
    let scene = ask(&url, "GET", "scene", "")?;
    let mut unpacked = Vec::new();
    flate2::read::GzDecoder::new(&scene[..]).read_to_end(&mut unpacked).map_err(|error| error.to_string())?;
    let scene = serde_json::Deserializer::from_slice(&unpacked[4..]).into_iter::<Value>().flatten().next();
    let scene = scene.ok_or("the scene cannot be read")?;
    let next_scene = format!("scene?level={}", scene["level"]["id"].as_str().unwrap_or_default());

    let is_movable = |id: &_| graph.node_entity(*id).is_none() && graph.nodes()[id.0 as usize].kind == NodeKind::Ground;
    let (nodes, mut random) =
        (Vec::<nodegraph::NodeId>::from_iter(graph.node_ids().filter(is_movable)), fastrand::Rng::with_seed(1));
    let (mut edits, mut previews) = (Vec::new(), Vec::new());
    for step in 1..=EDITS {
        let id = random.choice(&nodes).ok_or("the map has no ground node")?.index();
        let (key, mut at) = (&scene["nodes"][id]["key"], graph.nodes()[id].at);
        at[0] += (8 + step) as f32 * graph.units().inch() as f32;
        let request = json!({"hull": graph.hulls()[0].name, "nodes": [{"key": key, "at": at}]});
        let (answer, time) = timed(|| post(&url, "preview", &request));
        previews.push(answer.map(|_| time)?);
        let request = json!({"edits": [{"op": "set", "node": key, "at": at}]});
        let (answer, time) = timed(|| post(&url, "edit", &request).and_then(|_| ask(&url, "GET", &next_scene, "")));
        edits.push(answer.map(|_| time)?);
    }
    (0..EDITS).try_for_each(|_| post(&url, "undo", &Value::Null))?;

    let first = edits.remove(0);
    [&mut edits, &mut previews].into_iter().for_each(|times| times.sort());
    let (median, worst) = (edits[edits.len() / 2], edits[edits.len() - 1]);
    let (share, preview) = (median.div_duration_f32(whole), previews[EDITS / 2].as_secs_f32() * 1000.0);
    let [whole, first, median, worst] = [whole, first, median, worst].map(|time| time.as_millis());
    let (name, nodes) = (crate::name(map), graph.nodes().len());
    println!("| {name} | {nodes} | {whole} | {first} | {median} / {worst} | {share:.2} | {preview:.1} |");
    Ok(())
}

fn timed<T>(work: impl FnOnce() -> T) -> (T, Duration) {
    let start = Instant::now();
    (work(), start.elapsed())
}

fn post(url: &str, path: &str, request: &Value) -> Result<(), String> {
    let answer = ask(url, "POST", path, &request.to_string())?;
    let answer: Value = serde_json::from_slice(&answer).map_err(|error| error.to_string())?;
    answer["error"]["message"].as_str().map_or(Ok(()), |message| Err(message.to_owned()))
}

/// Returns the body of the answer.
fn ask(url: &str, method: &str, path: &str, body: &str) -> Result<Vec<u8>, String> {
    let (host, token) = url.trim_start_matches("http://").split_once('/').unwrap_or_default();
    let head = format!("{method} /{token}{path} HTTP/1.1\r\nHost: {host}\r\nOrigin: http://{host}\r\n");
    let (request, mut answer) = (format!("{head}Content-Length: {}\r\n\r\n{body}", body.len()), Vec::new());
    let mut stream = TcpStream::connect(host).map_err(|error| error.to_string())?;
    stream
        .write_all(request.as_bytes())
        .and_then(|()| stream.read_to_end(&mut answer))
        .map_err(|error| error.to_string())?;
    let start = answer.windows(4).position(|bytes| bytes == b"\r\n\r\n").ok_or("the answer has no body")?;
    Ok(answer.split_off(start + 4))
}
