//! `compile --watch`, and the server behind `view --watch`.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use serde_json::{Value, json};

use crate::support::{Project, assert_has, assert_json};

/// A command that runs until it is dropped.
struct Running(Child, Receiver<String>);

impl Running {
    fn start(project: &Project, line: &str) -> Running {
        let mut command = Command::new(env!("CARGO_BIN_EXE_nodegraph"));
        command.args(line.split(' ')).current_dir(project.path("")).stdout(Stdio::piped()).stderr(Stdio::null());
        let (mut child, (sender, lines)) = (command.spawn().unwrap(), channel());
        let output = BufReader::new(child.stdout.take().unwrap());
        std::thread::spawn(move || output.lines().map_while(Result::ok).try_for_each(|line| sender.send(line)));
        Running(child, lines)
    }

    fn line(&self) -> String {
        self.1.recv_timeout(Duration::from_secs(60)).expect("a line of output")
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).ok();
    }
}

/// As an editor does it: beside the file, then renamed over it.
fn save(project: &Project, name: &str, content: &[u8]) {
    project.write("maps/.swap", content);
    std::fs::rename(project.path("maps/.swap"), project.path(name)).unwrap();
}

#[test]
fn compile_watch_rebuilds_on_each_save_of_any_input_and_outlives_an_error() {
    let project = Project::samples();
    let (watch, mesh) = (Running::start(&project, "compile maps/ruins.ron --watch"), project.read("maps/hills.obj"));
    assert_has(&watch.line(), "built graphs/ruins.graph: 24 nodes");
    save(&project, "maps/hills.obj", b"v broken\n");
    assert_eq!(watch.line(), "failed maps/ruins.ron: 1 error");
    save(&project, "maps/hills.obj", &[&mesh[..], b"# mended\n"].concat());
    assert_has(&watch.line(), "(hills.obj changed)");
}

/// `view --watch`, and the parts of the address that it printed.
struct Server {
    running: Running,
    host: String,
    token: String,
}

impl Server {
    fn start(project: &Project, map: &str) -> Server {
        let running = Running::start(project, &format!("view {map} --watch --no-open"));
        let url = running.line();
        let (host, token) = url.trim_start_matches("http://").trim_end_matches('/').split_once('/').unwrap();
        assert!(host.starts_with("127.0.0.1:") && token.len() == 32, "{url}");
        running.line();
        Server { host: host.to_owned(), token: token.to_owned(), running }
    }

    /// `OURS` and `TOKEN` stand for the server's. Returns the status and the body.
    fn send(&self, start: &str, headers: &str, body: &str) -> (String, Vec<u8>) {
        let head = format!("{start} HTTP/1.1\r\n{headers}").replace("OURS", &self.host).replace("TOKEN", &self.token);
        let (mut stream, mut response) = (TcpStream::connect(&self.host).unwrap(), Vec::new());
        stream.write_all(format!("{head}Content-Length: {}\r\n\r\n{body}", body.len()).as_bytes()).unwrap();
        stream.read_to_end(&mut response).unwrap();
        let body = response.split_off(response.windows(4).position(|bytes| bytes == b"\r\n\r\n").unwrap() + 4);
        (String::from_utf8_lossy(&response[9..12]).into_owned(), body)
    }

    fn post(&self, path: &str, body: Value) -> Value {
        serde_json::from_slice(&self.send(&format!("POST /TOKEN/{path}"), OUR_PAGE, &body.to_string()).1).unwrap()
    }

    fn status(&self, query: &str) -> Value {
        serde_json::from_slice(&self.send(&format!("GET /TOKEN/status{query}"), OUR_PAGE, "").1).unwrap()
    }

    /// Waits for a status that `is_wanted` accepts.
    fn until(&self, is_wanted: impl Fn(&Value) -> bool) {
        let mut status = self.status("");
        while !is_wanted(&status) {
            let next = self.status(&format!("?after={}", status["version"]));
            assert_ne!(next["version"], status["version"], "{status}");
            status = next;
        }
    }

    /// The scene's JSON, and the words of its arrays.
    fn scene(&self, query: &str) -> (Value, Vec<u32>) {
        let (packed, mut bytes) = (self.send(&format!("GET /TOKEN/scene{query}"), OUR_PAGE, "").1, Vec::new());
        flate2::read::GzDecoder::new(&packed[..]).read_to_end(&mut bytes).unwrap();
        let words = Vec::from_iter(bytes.as_chunks::<4>().0.iter().map(|&word| u32::from_le_bytes(word)));
        let length = words[0] as usize;
        (serde_json::from_slice(&bytes[4..4 + length]).unwrap(), words[1 + length / 4..].to_vec())
    }
}

const OUR_PAGE: &str = "Host: OURS\r\nOrigin: http://OURS\r\n";

#[test]
fn the_server_answers_only_its_own_page_and_serves_no_file() {
    let project = Project::samples();
    let (server, map) = (Server::start(&project, "maps/depot.ron"), project.read("maps/depot.ron"));
    let edit = r#"{"edits": [{"op": "add", "kind": "ground", "at": [0, 0, 0]}]}"#;
    let other_token = format!("POST /{}/edit", Server::start(&project, "maps/depot.ron").token);
    for (start, headers, status) in [
        ("GET /TOKEN/", "Host: OURS\r\n", "200"),
        ("GET /TOKEN/scene", "Host: OURS\r\nSec-Fetch-Site: same-origin\r\n", "200"),
        ("GET /TOKEN/scene", "Host: OURS\r\nSec-Fetch-Site: cross-site\r\n", "403"),
        ("GET /TOKEN/scene", "Host: rebound.example\r\n", "403"),
        ("GET /TOKEN/scene", "", "403"),
        ("GET /", "Host: OURS\r\n", "403"),
        ("GET /scene", "Host: OURS\r\n", "403"),
        ("POST /TOKEN/edit", "Host: OURS\r\nOrigin: http://elsewhere.example\r\n", "403"),
        ("POST /TOKEN/edit", "Host: OURS\r\nOrigin: null\r\n", "403"),
        ("POST /TOKEN/edit", "Host: OURS\r\n", "403"),
        ("POST /edit", OUR_PAGE, "403"),
        ("POST //edit", OUR_PAGE, "403"),
        (&other_token, OUR_PAGE, "403"),
        ("GET /TOKEN/edit", OUR_PAGE, "404"),
        ("GET /TOKEN/maps/depot.ron", "Host: OURS\r\n", "404"),
        ("GET /TOKEN/../maps/depot.ron", "Host: OURS\r\n", "404"),
        ("NONSENSE", "", "400"),
    ] {
        assert_eq!(server.send(start, headers, edit).0, status, "{start} with {headers:?}");
    }
    assert_eq!(project.read("maps/depot.ron"), map);
    let answer = server.post("query", json!({"op": "reachable", "from": "spawn", "to": "vent"}));
    assert_eq!(answer, json!([{"reachable": true}]));
    assert_has(server.post("edit", json!({"edits": 1}))["error"]["message"].as_str().unwrap(), "cannot be read");
    server.send("POST /TOKEN/edit", OUR_PAGE, edit);
    assert_ne!(project.read("maps/depot.ron"), map);
    assert_has(&server.running.line(), "built graphs/depot.graph (depot.ron changed)");
}

#[test]
fn the_page_edits_an_empty_level_and_hears_of_each_change() {
    let room = r#"Map(geometry: [Room(min: (-300, -300, 0), max: (300, 300, 128)), Box(min: (90, 90, 0), max: (110, 110, 128), name: "pillar")])"#;
    let project = Project::with(&[("map.ron", room)]);
    let server = Server::start(&project, "map.ron");
    let (empty, _) = server.scene("");
    let roofs = Vec::from_iter(empty["level"]["batches"].as_array().unwrap().iter().map(|it| &it["kind"]["roof"]));
    assert_eq!((&empty["nodes"], roofs), (&json!([]), vec![&json!(false), &json!(true)]));

    let add = |[x, y]: [i32; 2]| json!({"op": "add", "kind": "ground", "at": [x, y, 0]});
    let outcome = server.post("edit", json!({"edits": ([[-200, 0], [-100, 0], [0, 0], [200, 200]].map(add))}));
    let (keys, (scene, _)) =
        (&outcome["selected"], server.scene(&format!("?level={}", empty["level"]["id"].as_str().unwrap())));
    assert_json(&scene, json!({"level": null, "generation": outcome["generation"]}));
    assert_json(&server.status("")["editing"], json!({"undo": "add 4 nodes", "redo": null, "reloads": 0}));

    let explain =
        |from: usize, to: usize| server.post("explain", json!({"hull": "human", "from": keys[from], "to": keys[to]}));
    assert_json(&explain(0, 2)["moves"][0], json!({"verdict": "pruned", "servedBy": [keys[0], keys[1], keys[2]]}));
    let owner = explain(2, 3)["moves"][0]["owner"].as_u64().unwrap();
    assert_eq!(scene["solids"][owner as usize - scene["gates"].as_array().unwrap().len()][0], "pillar");
    assert_has(&explain(0, 9)["moves"].to_string(), "pruned: served by #0 > #1 > #2");

    server.post("coverage", json!({"on": true}));
    server.until(|status| status["editing"]["coverage"] == "on");
    assert!(server.scene("").0["hulls"][0]["coverage"]["share"].as_f64().unwrap() > 0.9);

    save(&project, "map.ron", b"Map(");
    server.until(|status| status["errors"][0]["code"] == "syntax");
    save(&project, "map.ron", room.replace("])", "], nodes: [Ground(at: (0, 0, 0))])").as_bytes());
    server.until(|status| status["errors"] == json!([]));
    assert_json(&server.scene("").0, json!({"nodes": [{"key": keys[2]}]}));
}

#[test]
fn the_arrow_of_a_one_way_link_points_to_its_end() {
    let project = Project::samples();
    let (scene, words) = Server::start(&project, "maps/foundry.ron").scene("");
    let array = |field: &str| {
        let [offset, count] = [0, 1].map(|index| scene["hulls"][0][field][index].as_u64().unwrap() as usize);
        &words[offset / 4..][..count]
    };
    let point = |bits: &[u32]| glam::Vec3::from_array([0, 1, 2].map(|axis| f32::from_bits(bits[axis])));
    let arrows =
        array("strokeEnds").chunks(6).zip(array("strokeStyles").chunks(2)).filter(|(_, style)| style[1] & 1 != 0);
    let arrows = Vec::from_iter(arrows.map(|(ends, _)| point(&ends[3..]) - point(ends)));

    struct OneWay(Vec<glam::Vec3>);
    impl nodegraph::Draw for OneWay {
        fn link(&mut self, _: nodegraph::Link<'_>, two_way: bool, points: &[[f32; 3]]) {
            self.0.extend((!two_way).then(|| glam::Vec3::from(points[points.len() - 1]) - glam::Vec3::from(points[0])));
        }
    }
    let mut links = OneWay(Vec::new());
    project.level("maps/foundry.ron").graph().draw(nodegraph::HullId(0), &mut links);
    assert!(arrows.len() == links.0.len() && arrows.len() > 5);
    for (arrow, link) in arrows.iter().zip(links.0) {
        assert!(arrow.normalize().dot(link.normalize()) > 0.5, "{arrow} on {link}");
    }
}

#[cfg(unix)]
#[test]
fn watching_a_link_follows_its_target() {
    let project = Project::samples();
    std::os::unix::fs::symlink("maps/depot.ron", project.path("link.ron")).unwrap();
    let watch = Running::start(&project, "compile link.ron --watch");
    assert_has(&watch.line(), "built");
    save(&project, "maps/depot.ron", b"Map()");
    assert_has(&watch.line(), "failed");
}

#[test]
fn a_viewer_that_is_dropped_gives_up_its_port() {
    use nodegraph::serve::Viewer;
    let viewer = Viewer::start(0).unwrap();
    let port = viewer.url().split([':', '/']).nth(4).unwrap().parse().unwrap();
    assert!(Viewer::start(port).is_err());
    drop(viewer);
    let is_free =
        |_| Viewer::start(port).inspect_err(|_| std::thread::sleep(std::time::Duration::from_millis(50))).is_ok();
    assert!((0..1200).any(is_free));
}
