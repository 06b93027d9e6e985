//! `compile --watch`, and the server behind `view --watch`.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use crate::support::{Project, assert_has};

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

#[test]
fn the_server_answers_only_its_own_page_and_serves_no_file() {
    let project = Project::samples();
    let server = Running::start(&project, "view maps/depot.ron --watch --no-open");
    let address = server.line().trim_start_matches("http://").trim_end_matches('/').to_owned();
    assert!(address.starts_with("127.0.0.1:"));
    assert_has(&server.line(), "built");
    let ask = |start: &str, headers: &str, body: &str| {
        let mut stream = TcpStream::connect(&address).unwrap();
        let request = format!(
            "{start} HTTP/1.1\r\n{}Content-Length: {}\r\n\r\n{body}",
            headers.replace("OURS", &address),
            body.len()
        );
        stream.write_all(request.as_bytes()).unwrap();
        let mut response = Vec::new();
        stream.read_to_end(&mut response).unwrap();
        String::from_utf8_lossy(&response).into_owned()
    };
    for (start, headers, status) in [
        ("GET /", "Host: OURS\r\n", "200"),
        ("GET /scene", "Host: OURS\r\nSec-Fetch-Site: same-origin\r\n", "200"),
        ("GET /scene", "Host: OURS\r\nSec-Fetch-Site: cross-site\r\n", "403"),
        ("GET /scene", "Host: rebound.example\r\n", "403"),
        ("GET /scene", "", "403"),
        ("POST /query", "Host: OURS\r\nOrigin: http://elsewhere.example\r\n", "403"),
        ("POST /query", "Host: OURS\r\n", "403"),
        ("GET /maps/depot.ron", "Host: OURS\r\n", "404"),
        ("GET /../maps/depot.ron", "Host: OURS\r\n", "404"),
        ("NONSENSE", "", "400"),
    ] {
        assert!(ask(start, headers, "").starts_with(&format!("HTTP/1.1 {status}")), "{start} with {headers:?}");
    }
    let answer = ask(
        "POST /query",
        "Host: OURS\r\nOrigin: http://OURS\r\n",
        r#"{"op": "reachable", "from": "spawn", "to": "vent"}"#,
    );
    assert!(answer.ends_with(r#"[{"reachable":true}]"#), "{answer}");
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
    let port = viewer.url().trim_end_matches('/').rsplit(':').next().unwrap().parse().unwrap();
    assert!(Viewer::start(port).is_err());
    drop(viewer);
    let is_free =
        |_| Viewer::start(port).inspect_err(|_| std::thread::sleep(std::time::Duration::from_millis(50))).is_ok();
    assert!((0..1200).any(is_free));
}
