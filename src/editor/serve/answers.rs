//! Answers each request of the page.

use std::sync::Arc;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::http::Response;
use super::site::{Content, Scene, Site, in_background};
use crate::authoring::audit::{Coverage, Verdict, explain, pruned_verdicts};
use crate::authoring::export::{live_page, owner_of};
use crate::editor::edit::{EditError, Editor, Key, MapEdit, Outcome, PreviewNode, Snapshot};
use crate::runtime::query::{Session, to_json};
use crate::runtime::route::Place;
use crate::runtime::world::World;

/// The JSON of an answer.
type Answer = Result<String, EditError>;

#[derive(Deserialize)]
struct EditRequest {
    edits: Vec<MapEdit>,
    label: Option<String>,
}

#[derive(Deserialize)]
struct PreviewRequest {
    hull: String,
    nodes: Vec<PreviewNode>,
    #[serde(default)]
    fit: bool,
}

#[derive(Deserialize)]
struct FixRequest {
    generation: u64,
    hull: String,
    finding: Option<usize>,
    hole: Option<usize>,
}

#[derive(Deserialize)]
struct ExplainRequest {
    hull: String,
    from: Key,
    to: Option<Key>,
}

#[derive(Deserialize)]
struct CoverageRequest {
    on: bool,
}

/// `None` if there is no such request.
pub(super) fn answer(site: &Arc<Site>, method: &str, path: &str, query: &str, body: &[u8]) -> Option<Response> {
    let parameter = |name: &str| query.split('&').find_map(|pair| pair.strip_prefix(name)?.strip_prefix('='));
    let answer = match (method, path) {
        ("GET", "") => return Some(Response::ok("text/html; charset=utf-8", live_page())),
        ("GET", "scene") => {
            return Some(Response::ok("application/octet-stream", site.scene()?.pack(parameter("level"))));
        }
        ("GET", "status") => Ok(site.status(parameter("after").and_then(|seen| seen.parse().ok())).to_string()),
        ("POST", "query") => Ok(queries(&*site.scene()?, body)),
        ("POST", "explain") => scene(site).and_then(|scene| explanation(&scene, parse(body)?)),
        ("POST", "preview") => scene(site).and_then(|scene| preview(&scene, parse(body)?)),
        ("POST", "fix") => scene(site).and_then(|scene| fix(&scene, parse(body)?)),
        ("POST", "edit") => step(site, |editor| {
            parse(body).and_then(|EditRequest { edits, label }| editor.apply(&edits, label.as_deref()))
        }),
        ("POST", "undo") => step(site, Editor::undo),
        ("POST", "redo") => step(site, Editor::redo),
        ("POST", "coverage") => parse(body).map(|CoverageRequest { on }| {
            site.want_coverage(on);
            "{}".to_owned()
        }),
        _ => return None,
    };
    let failure = |error: EditError| json!({"error": {"message": error.0}}).to_string();
    Some(Response::ok("application/json", answer.unwrap_or_else(failure)))
}

fn parse<T: DeserializeOwned>(body: &[u8]) -> Result<T, EditError> {
    serde_json::from_slice(body).map_err(|error| EditError(format!("the request cannot be read: {error}")))
}

fn scene(site: &Site) -> Result<Arc<Scene>, EditError> {
    site.scene().ok_or_else(|| EditError("the map has not compiled yet".to_owned()))
}

fn read_only() -> EditError {
    EditError("this graph cannot be edited".to_owned())
}

fn edited(scene: &Scene) -> Result<(&Snapshot, &[Coverage]), EditError> {
    match &scene.content {
        Content::Edited { snapshot, coverage, .. } => Ok((snapshot, coverage)),
        Content::Packed(_) => Err(read_only()),
    }
}

/// Each request starts from the map's initial state, so the server keeps no state for a page.
fn queries(scene: &Scene, body: &[u8]) -> String {
    let mut session = Session::new(World::new(scene.graph.clone()));
    let answers = Vec::from_iter(body.split(|&byte| byte == b'\n').map(|line| session.answer(line)));
    format!("[{}]", answers.join(","))
}

fn step(site: &Arc<Site>, take: impl FnOnce(&mut Editor) -> Result<Outcome, EditError>) -> Answer {
    let mut answer = json!(site.with_editor(take).ok_or_else(read_only)??);
    answer["generation"] = scene(site)?.generation.into();
    Ok(answer.to_string())
}

fn preview(scene: &Scene, PreviewRequest { hull, nodes, fit }: PreviewRequest) -> Answer {
    Ok(to_json(&edited(scene)?.0.preview(&hull, &nodes, fit)?))
}

fn fix(scene: &Scene, FixRequest { generation, hull, finding, hole }: FixRequest) -> Answer {
    let (snapshot, coverage) = edited(scene)?;
    let holes = coverage.iter().find(|coverage| coverage.hull == hull).map_or(&[][..], |coverage| &coverage.holes);
    let (finding, hole) = (finding.and_then(|at| snapshot.findings().get(at)), hole.and_then(|at| holes.get(at)));
    let fix = in_background(|| match (generation == scene.generation, finding, hole) {
        (true, Some(finding), _) => snapshot.fix_finding(finding, &hull),
        (true, _, Some(hole)) => snapshot.fix_hole(hole, &hull),
        _ => Err(EditError("the map has changed meanwhile; try again".to_owned())),
    });
    Ok(to_json(&fix?))
}

fn explanation(Scene { graph, keys, .. }: &Scene, ExplainRequest { hull, from, to }: ExplainRequest) -> Answer {
    let node = |key| keys.node(key);
    let (hull, from, to) = (graph.hull_named(&hull)?, node(from)?, to.map(node).transpose()?);
    let found = explain(&World::cold(graph.clone()), &Place::Node(from), to.map(Place::Node).as_ref(), Some(hull));
    let mut found = found.map_err(|error| EditError(error.to_string()))?;
    let mut own = found.hulls.remove(0);
    own.moves.extend(to.is_none().then(|| pruned_verdicts(graph, hull, from)).into_iter().flatten());
    let verdict = |Verdict { by, verdict, message, at, served_by, nodes, obstacle, .. }: Verdict| -> Option<Value> {
        let ([from, to], owner) = (nodes?.map(|node| keys.of(node)), obstacle.and_then(|it| owner_of(graph, it)));
        let path = Vec::from_iter(served_by.into_iter().map(|node| keys.of(node)));
        Some(
            json!({"move": by, "from": from, "to": to, "verdict": verdict, "message": message, "at": at, "owner": owner, "servedBy": path}),
        )
    };
    let moves = Vec::from_iter(own.moves.into_iter().filter_map(verdict));
    Ok(json!({"subject": found.subject, "remarks": own.remarks, "moves": moves}).to_string())
}
