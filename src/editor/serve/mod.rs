//! The live viewer: the page of `dump --format html`, served on loopback with the real router behind it.
//!
//! `viewer/protocol.d.ts` describes the requests.

mod answers;
mod http;
mod site;

use std::io;
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::authoring::audit::Coverage;
use crate::authoring::export::Dump;
use crate::base::diagnostic::Diagnostic;
use crate::build::Report;
use crate::editor::edit::Editor;
use crate::runtime::graph::Graph;
use http::{Request, Response};
use site::Site;

/// Measures the floor of a graph, or says why it cannot.
#[doc(hidden)]
pub type Measure = Box<dyn Fn(&Arc<Graph>) -> Result<Vec<Coverage>, String> + Send + Sync>;

/// Serves the viewer from threads of its own, until it is dropped.
#[derive(Debug)]
pub struct Viewer {
    address: Address,
    site: Arc<Site>,
    is_stopped: Arc<AtomicBool>,
}

#[derive(Clone, Debug)]
struct Address {
    port: u16,
    /// The secret first part of every path.
    token: String,
}

impl Viewer {
    /// Listens on 127.0.0.1 alone. Port 0 takes any free one.
    pub fn start(port: u16) -> io::Result<Viewer> {
        Viewer::serve(port, Site::new(None))
    }

    /// Serves a page that can edit a map. It shows nothing until [`Viewer::refresh`] is called.
    #[doc(hidden)]
    pub fn start_editing(port: u16, editor: Editor, measure: Measure, shows_coverage: bool) -> io::Result<Viewer> {
        Viewer::serve(port, Site::new(Some((editor, measure, shows_coverage))))
    }

    fn serve(port: u16, site: Site) -> io::Result<Viewer> {
        let (listener, mut secret) = (TcpListener::bind((Ipv4Addr::LOCALHOST, port))?, [0; 16]);
        getrandom::fill(&mut secret).map_err(|error| io::Error::other(error.to_string()))?;
        let token = format!("{:032x}", u128::from_le_bytes(secret));
        let address = Address { port: listener.local_addr()?.port(), token };
        let viewer = Viewer { address, site: site.into(), is_stopped: Arc::default() };
        let (address, site, is_stopped) = (viewer.address.clone(), viewer.site.clone(), viewer.is_stopped.clone());
        std::thread::spawn(move || {
            for mut stream in listener.incoming().flatten().take_while(|_| !is_stopped.load(Ordering::SeqCst)) {
                let (address, site) = (address.clone(), site.clone());
                let serve = move || match Request::read(&mut stream) {
                    Ok(request) => respond(&request, &address, &site).write(&mut stream),
                    Err(_) => Response::refusal("400 Bad Request").write(&mut stream),
                };
                // If no thread can be started, the connection is dropped and the page tries again.
                std::thread::Builder::new().spawn(serve).ok();
            }
        });
        Ok(viewer)
    }

    /// The page's address. It holds a random token, without which the server answers nothing.
    pub fn url(&self) -> String {
        format!("http://127.0.0.1:{}/{}/", self.address.port, self.address.token)
    }

    /// Shows the result of a build. Without a graph, the diagnostics appear over the last good one.
    pub fn show(&self, graph: Option<Graph>, diagnostics: &[Diagnostic]) {
        match graph.map(Arc::new) {
            Some(graph) => self.show_dump(graph.clone(), &Dump::new(&graph).findings(diagnostics)),
            None => self.site.show_errors(diagnostics),
        }
    }

    /// Shows a graph with the dump's findings, route and coverage.
    pub fn show_dump(&self, graph: Arc<Graph>, dump: &Dump<'_>) {
        self.site.show_dump(graph, dump);
    }

    /// Shows the edited map as it is on disk, and then brings its graph file up to date. Returns the file that was
    /// compiled, and the report. `None` if this viewer has no editor.
    #[doc(hidden)]
    pub fn refresh(&self, progress: &(dyn Fn(f32) + Sync)) -> Option<(PathBuf, Report)> {
        let (root, state) = self.site.with_editor(|editor| {
            editor.refresh(progress);
            (editor.root(), editor.failure().map_or(Ok(editor.snapshot().cloned()), Err))
        })?;
        Some((root, state.map_or_else(Some, |snapshot| Some(snapshot?.write_graph()))?))
    }
}

impl Drop for Viewer {
    fn drop(&mut self) {
        self.is_stopped.store(true, Ordering::SeqCst);
        // Only a connection wakes the thread that listens.
        TcpStream::connect((Ipv4Addr::LOCALHOST, self.address.port)).ok();
    }
}

/// Returns the rest of the path after the token, if the request is from the page that was opened.
///
/// Any web page can send requests to loopback. Checking `Host` stops DNS rebinding, and checking `Origin` and
/// `Sec-Fetch-Site` stops requests from other sites. The token also stops other programs and other users.
fn admit<'a>(request: &'a Request, Address { port, token }: &Address) -> Option<&'a str> {
    let is_ours = |host: &&str| ["127.0.0.1", "localhost"].iter().any(|name| *host == format!("{name}:{port}"));
    let host = request.header("host").filter(is_ours)?;
    let (given, path) = request.path.strip_prefix('/')?.split_once('/')?;
    let opens_the_page = request.method == "GET" && path.is_empty();
    // Hashes are compared in constant time.
    let is_admitted = blake3::hash(given.as_bytes()) == blake3::hash(token.as_bytes())
        && request.header("origin").map_or(request.method == "GET", |origin| origin == format!("http://{host}"))
        && (opens_the_page || request.header("sec-fetch-site").is_none_or(|site| site == "same-origin"));
    is_admitted.then_some(path)
}

fn respond(request: &Request, address: &Address, site: &Arc<Site>) -> Response {
    let Some(path) = admit(request, address) else {
        let body = "Open the address that `nodegraph view --watch` printed.".into();
        return Response { body, ..Response::refusal("403 Forbidden") };
    };
    let (path, query) = path.split_once('?').unwrap_or((path, ""));
    answers::answer(site, &request.method, path, query, &request.body).unwrap_or(Response::refusal("404 Not Found"))
}
