//! The live viewer: the page of `dump --format html`, served on loopback with the real router behind it.

mod http;

use std::io;
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use serde_json::json;

use crate::authoring::export::{Dump, live_page};
use crate::base::diagnostic::Diagnostic;
use crate::runtime::graph::Graph;
use crate::runtime::query::Session;
use crate::runtime::world::World;
use http::{Request, Response};

/// Serves the viewer from threads of its own, until it is dropped.
#[derive(Debug)]
pub struct Viewer {
    port: u16,
    shown: Arc<Mutex<Shown>>,
    is_stopped: Arc<AtomicBool>,
}

#[derive(Clone, Debug, Default)]
struct Shown {
    /// The last good graph, and its scene.
    level: Option<(Arc<Graph>, Arc<[u8]>)>,
    /// Increases with each good graph. The page polls it, and fetches the scene when it changes.
    generation: u64,
    /// Why the latest build gave no graph.
    errors: Arc<[Diagnostic]>,
}

impl Viewer {
    /// Listens on 127.0.0.1 alone. Port 0 takes any free one.
    pub fn start(port: u16) -> io::Result<Viewer> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port))?;
        let viewer = Viewer { port: listener.local_addr()?.port(), shown: Arc::default(), is_stopped: Arc::default() };
        let (port, shown, is_stopped) = (viewer.port, viewer.shown.clone(), viewer.is_stopped.clone());
        std::thread::spawn(move || {
            for mut stream in listener.incoming().flatten().take_while(|_| !is_stopped.load(Ordering::SeqCst)) {
                let shown = shown.clone();
                let serve = move || {
                    let now = || shown.lock().unwrap_or_else(PoisonError::into_inner).clone();
                    match Request::read(&mut stream) {
                        Ok(request) => respond(&request, port, &now()).write(&mut stream),
                        Err(_) => Response::refusal("400 Bad Request").write(&mut stream),
                    }
                };
                // If no thread can be started, the connection is dropped and the page tries again.
                std::thread::Builder::new().spawn(serve).ok();
            }
        });
        Ok(viewer)
    }

    /// The page's address.
    pub fn url(&self) -> String {
        format!("http://127.0.0.1:{}/", self.port)
    }

    /// Shows the result of a build. Without a graph, the diagnostics appear over the last good one.
    pub fn show(&self, graph: Option<Graph>, diagnostics: &[Diagnostic]) {
        match graph.map(Arc::new) {
            Some(graph) => self.show_dump(graph.clone(), &Dump::new(&graph).findings(diagnostics)),
            None => self.shown.lock().unwrap_or_else(PoisonError::into_inner).errors = diagnostics.into(),
        }
    }

    /// Shows a graph with the dump's findings, route and coverage.
    pub fn show_dump(&self, graph: Arc<Graph>, dump: &Dump<'_>) {
        let level = Some((graph, dump.scene().into()));
        let mut shown = self.shown.lock().unwrap_or_else(PoisonError::into_inner);
        *shown = Shown { level, generation: shown.generation + 1, errors: Arc::default() };
    }
}

impl Drop for Viewer {
    fn drop(&mut self) {
        self.is_stopped.store(true, Ordering::SeqCst);
        // Only a connection wakes the thread that listens.
        TcpStream::connect((Ipv4Addr::LOCALHOST, self.port)).ok();
    }
}

/// Any web page can send requests to loopback. Checking `Host` stops DNS rebinding, and checking `Origin` and
/// `Sec-Fetch-Site` stops requests from other sites.
fn is_from_our_page(request: &Request, port: u16) -> bool {
    let is_ours = |host: &&str| ["127.0.0.1", "localhost"].iter().any(|name| *host == format!("{name}:{port}"));
    let Some(host) = request.header("host").filter(is_ours) else { return false };
    let opens_the_page = request.method == "GET" && request.path == "/";
    request.header("origin").map_or(request.method == "GET", |origin| origin == format!("http://{host}"))
        && (opens_the_page || request.header("sec-fetch-site").is_none_or(|site| site == "same-origin"))
}

fn respond(request: &Request, port: u16, shown: &Shown) -> Response {
    if !is_from_our_page(request, port) {
        return Response::refusal("403 Forbidden");
    }
    match (request.method.as_str(), request.path.as_str(), &shown.level) {
        ("GET", "/", _) => Response::ok("text/html; charset=utf-8", live_page()),
        ("GET", "/status", _) => {
            let status = json!({"generation": shown.generation, "errors": &shown.errors[..]});
            Response::ok("application/json", status.to_string())
        }
        ("GET", "/scene", Some((_, scene))) => Response::ok("application/octet-stream", &scene[..]),
        // Each request starts from the map's initial state, so the server keeps no state for a page.
        ("POST", "/query", Some((graph, _))) => {
            let mut session = Session::new(World::new(graph.clone()));
            let answers: Vec<String> =
                request.body.split(|&byte| byte == b'\n').map(|line| session.answer(line)).collect();
            Response::ok("application/json", format!("[{}]", answers.join(",")))
        }
        _ => Response::refusal("404 Not Found"),
    }
}
