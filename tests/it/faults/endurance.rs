//! Long runs and many threads: memory stays flat, and the answers stay the same.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::{Arc, Barrier};

use fastrand::Rng;
use nodegraph::query::Session;
use nodegraph::{Graph, World};

/// Requests of every sort, bad ones too, which leave the world as they found it. Its names are its own.
fn round(graph: &Graph, number: usize) -> Vec<String> {
    let (mut random, mut lines) = (Rng::with_seed(1), Vec::new());
    for turn in 0..50 {
        let [a, b, c] = [(); 3].map(|()| {
            let [x, y, z] = random.choice(graph.nodes()).unwrap().at;
            format!("[{}, {}, {z}]", x + f32::from(random.i8(-60..60)), y + f32::from(random.i8(-60..60)))
        });
        let (id, gate) = (format!(r#""{number}-{turn}""#), &random.choice(graph.gates()).unwrap().name);
        let hull = &random.choice(graph.hulls()).unwrap().name;
        let (trip, blocker) =
            (format!(r#""from": {a}, "to": {b}, "hull": "{hull}""#), format!(r#""owner": {id}, "id": {id}"#));
        let (phase, post) = (format!(r#""phase": {id}"#), format!(r#"{{"base": {c}, "radius": 20, "height": 80}}"#));
        let busy = match turn % 25 {
            0 => format!(r#""op": "route", {trip}, {phase}"#),
            1 => format!(r#""op": "find_hint", "from": {a}"#),
            2 => r#""op": "step", "seconds": 0.1"#.to_owned(),
            _ => format!(r#""op": "probe", {trip}"#),
        };
        let requests = [
            format!(r#""op": "route", {trip}, "hold": {id}"#),
            format!(r#""op": "set", "gate": "{gate}", "open": false, {phase}"#),
            format!(r#""op": "add_blocker", {blocker}, "cylinder": {post}"#),
            format!(r#""op": "add_danger", "id": {id}, "at": {b}, "radius": 90, "cost": 2, {phase}"#),
            format!(r#""op": "add_follower", "id": {id}, "at": {a}, "to": {b}"#),
            busy,
            format!(r#""op": "check_route", "route": {id}"#),
            format!(r#""op": "bodies_at", "at": {a}"#),
            format!(r#""op": "can_see", "from": {a}, "to": {c}"#),
            format!(r#""op": "update_blocker", {blocker}, "enabled": false"#),
            format!(r#""op": "settle", "at": {c}"#),
            format!(r#""op": "begin_search", "search": {id}, {trip}"#),
            format!(r#""op": "cancel_search", "search": {id}"#),
            format!(r#""op": "route", "from": {id}, "to": {b}, "level": {id}"#),
            format!(r#""op": {id}"#),
            format!(r#""op": "remove_follower", "id": {id}"#),
            format!(r#""op": "remove_owner", "owner": {id}"#),
            format!(r#""op": "remove_phase", {phase}"#),
            format!(r#""op": "release_route", "route": {id}"#),
            format!(r#""op": "nearest", "from": {b}"#),
        ];
        lines.extend(requests.map(|fields| format!("{{{fields}}}")));
    }
    lines
}

/// A digest of one round's answers, but for the names in them, and the bytes that it left allocated.
fn play(session: &mut Session, number: usize) -> (u64, i64) {
    let (lines, mut digest, mut arrived) = (round(session.world().graph(), number), DefaultHasher::new(), 0);
    let own_name = format!(r#""{number}-"#);
    let held = allocation_counter::measure(|| {
        for answer in lines.iter().map(|line| session.answer(line)) {
            arrived += usize::from(answer.contains("arrived"));
            answer.replace(&own_name, "").hash(&mut digest);
        }
    });
    assert!(lines.len() == 1000 && arrived > 10, "{arrived} arrived");
    (digest.finish(), held.bytes_current)
}

fn session_on(graph: impl Into<Arc<Graph>>) -> Session {
    Session::new(World::new(graph))
}

/// The first rounds fill buffers and caches.
const WARM_UP: usize = 30;
/// Hash tables grow and shrink a little as names come and go.
const WOBBLE: i64 = 16 << 10;

#[test]
fn a_million_mixed_requests_run_in_flat_memory() {
    let mut session = session_on(Graph::load("graphs/depot.graph").unwrap());
    let (digests, held): (Vec<_>, Vec<_>) = (0..1000).map(|number| play(&mut session, number)).unzip();
    assert!(digests.iter().all(|digest| *digest == digests[0]));
    assert!(held[WARM_UP..].iter().sum::<i64>() < WOBBLE, "{held:?}");
}

#[test]
fn eight_threads_on_one_graph_answer_as_one_does_in_flat_memory() {
    for (name, tile_budget) in [("depot", None), ("valley", Some(200_000))] {
        let [alone, mut shared] = [(); 2].map(|()| Graph::load(format!("graphs/{name}.graph")).unwrap());
        shared.set_tile_budget(tile_budget);
        let (expected, shared, start) = (play(&mut session_on(alone), 0).0, Arc::new(shared), Barrier::new(8));
        let rounds = if tile_budget.is_some() { 1 } else { WARM_UP + 10 };
        let work = || {
            let mut session = session_on(shared.clone());
            // All meet the indexes, the tiles and the survey unbuilt.
            start.wait();
            let (digests, held): (Vec<_>, Vec<_>) = (0..rounds).map(|number| play(&mut session, number)).unzip();
            assert!(digests.iter().all(|digest| *digest == expected), "{name}");
            assert!(held.iter().skip(WARM_UP).sum::<i64>() < WOBBLE, "{held:?}");
        };
        std::thread::scope(|threads| (0..8).for_each(|_| _ = threads.spawn(work)));
        assert!(shared.tile_usage().bytes <= tile_budget.unwrap_or(usize::MAX));
    }
}
