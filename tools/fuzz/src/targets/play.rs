//! What a running game is given: requests, and saved worlds.

use std::sync::{Arc, LazyLock};

use nodegraph::query::Session;
use nodegraph::{Graph, SavedWorld, World};
use serde_json::{Value, json};

use super::{Target, project_file};

/// Lines of requests, which are accepted if none is refused. Each answer is JSON, and a refusal changes nothing.
pub const REQUESTS: Target = Target { seeds: request_seeds, run: requests };

/// A saved world, in JSON or, since that cannot hold every number, in postcard. What is restored can be played on.
pub const SAVED: Target = Target { seeds: saved_seeds, run: saved };

/// Bounds the time of one input.
const MAX_REQUESTS: usize = 64;

/// The first is that of a request which names none.
static LEVELS: LazyLock<[(&str, Arc<Graph>); 4]> = LazyLock::new(|| {
    let files = [
        ("depot", project_file!("graphs/depot.graph")),
        ("harbour", project_file!("graphs/harbour.graph")),
        ("outpost", project_file!("graphs/outpost.graph")),
        ("ruins", project_file!("graphs/ruins.graph")),
    ];
    files.map(|(name, file)| (name, Graph::from_bytes(file).unwrap().into()))
});

fn session() -> Session {
    let [(name, graph), others @ ..] = &*LEVELS;
    let mut session = Session::named(name, World::new(graph.clone()));
    others.iter().for_each(|(name, graph)| session.set_level(name, World::new(graph.clone())));
    session
}

/// The answer, or `None` for a refusal. Either is a JSON object on one line.
pub fn ask(session: &mut Session, request: &[u8]) -> Option<Value> {
    let line = session.answer(request);
    let answer: Value = serde_json::from_str(&line).expect("an answer is JSON");
    assert!(answer.is_object() && !line.contains('\n'), "{line}");
    let Some(error) = answer.get("error") else { return Some(answer) };
    assert!(error["code"].is_string() && error["message"].is_string(), "{line}");
    None
}

fn lines(input: &[u8]) -> impl Iterator<Item = &[u8]> {
    input.split(|&byte| byte == b'\n').filter(|line| !line.is_empty()).take(MAX_REQUESTS)
}

/// Each paragraph of `requests.jsonl`, the manual's example, and the restoring of a busy world.
fn request_seeds() -> Vec<Vec<u8>> {
    let [scripts, manual] =
        [project_file!("tools/fuzz/seeds/requests.jsonl"), project_file!("docs/reference/queries.md")]
            .map(|text| str::from_utf8(text).unwrap());
    let mut seeds = Vec::from_iter(scripts.split("\n\n").map(Vec::from));
    let restore = json!({"op": "restore", "state": state_after(&seeds[0])});
    seeds
        .push(format!("{restore}\n{}", json!({"op": "route", "from": "spawn", "to": "vault", "phase": "raid"})).into());
    seeds.push(Vec::from_iter(manual.lines().filter_map(|line| line.strip_prefix("> "))).join("\n").into());
    seeds
}

/// A twin is spared the requests that were refused. If they changed anything, it comes to answer otherwise.
fn requests(input: &[u8]) -> bool {
    let (mut session, mut twin, mut is_accepted) = (session(), session(), true);
    let mut answer = |request: &[u8]| {
        let answer = ask(&mut session, request);
        if answer.is_some() {
            assert_eq!(answer, ask(&mut twin, request), "for {}", request.escape_ascii());
        }
        assert_eq!(session.world().save(), twin.world().save(), "after {}", request.escape_ascii());
        answer
    };
    lines(input).for_each(|request| is_accepted &= answer(request).is_some());
    for (level, _) in &*LEVELS {
        let mut demand = |mut request: Value| {
            request["level"] = (*level).into();
            answer(request.to_string().as_bytes()).unwrap_or_else(|| panic!("{request} is refused"))
        };
        demand(json!({"op": "step", "seconds": 0.1}));
        let saved = demand(json!({"op": "save"}));
        demand(json!({"op": "restore", "state": saved["state"]}));
    }
    is_accepted
}

fn state_after(requests: &[u8]) -> SavedWorld {
    let mut session = session();
    lines(requests).for_each(|request| _ = ask(&mut session, request));
    session.world().save()
}

fn saved_seeds() -> Vec<Vec<u8>> {
    let states = [state_after(&request_seeds()[0]), state_after(b"")];
    states.iter().flat_map(|state| [serde_json::to_vec(state).unwrap(), postcard::to_stdvec(state).unwrap()]).collect()
}

fn saved(input: &[u8]) -> bool {
    let read =
        if input.starts_with(b"{") { serde_json::from_slice(input).ok() } else { postcard::from_bytes(input).ok() };
    let restore = |state: &SavedWorld| World::restore(LEVELS[0].1.clone(), state).map(|(world, _lost)| world);
    let Some(world) = read.and_then(|state| restore(&state).ok()) else { return false };
    let again: SavedWorld = serde_json::from_str(&json!(world.save()).to_string()).expect("a saved world can be read");
    restore(&again).expect("a saved world can be restored");

    let mut session = Session::new(world);
    let questions = br#"{"op": "route", "from": [-900, -500, 0], "to": "vault", "phase": "raid", "explain": true}
        {"op": "find_hint", "from": "spawn", "claim": "scout"}
        {"op": "sight", "from": [-900, -500, 40], "to": [0, 0, 40]}
        {"op": "advance", "seconds": 9}
        {"op": "remove_owner", "owner": "ann"}
        {"op": "remove_phase", "phase": "raid"}
        {"op": "reachable", "from": "spawn", "to": "crane_cab"}"#;
    for request in lines(questions) {
        assert!(ask(&mut session, request).is_some(), "{} is refused", request.escape_ascii());
    }
    true
}
