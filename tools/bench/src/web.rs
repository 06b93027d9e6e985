//! The npm package in Node.js against native code. Each side starts from a fresh load, and Node.js from a fresh process.

use std::error::Error;
use std::path::PathBuf;
use std::process::Command;
use std::time::Instant;

use nodegraph::query::Session;
use nodegraph::{Graph, Request, Router, Traveller, World};
use serde_json::{Value, json};

const ROUTES: usize = 5000;
const FOLLOWERS: usize = 100;
const STEPS: usize = 600;
const ROUNDS: usize = 3;

type Ends = [[f32; 3]; 2];

pub fn run(levels: &[PathBuf]) -> Result<(), Box<dyn Error>> {
    println!("| Level | `Router::route`, µs | `path` | JSON route, µs | `route` | JSON step, µs | `step` |");
    println!("|---|--:|--:|--:|--:|--:|--:|");
    let folder = tempfile::tempdir()?;
    let [graph_file, work_file] = ["level.graph", "work.json"].map(|name| folder.path().join(name));
    for level in levels {
        let graph = crate::opened(level)?;
        let bytes = graph.to_bytes();
        let pairs = random_pairs(graph)?;
        let routes = Vec::from_iter(pairs.iter().map(|[from, to]| json!({"op": "route", "from": from, "to": to})));
        let follower =
            |id: usize| json!({"op": "add_follower", "id": id.to_string(), "at": pairs[id][0], "to": pairs[id][1]});
        let steps = std::iter::repeat_n(json!({"op": "step", "seconds": 1.0 / 60.0}), STEPS);
        let crowd = Vec::from_iter((0..FOLLOWERS).map(follower).chain(steps));
        std::fs::write(&graph_file, &bytes)?;
        std::fs::write(&work_file, json!([routes, crowd]).to_string())?;

        // The sides take turns, and each keeps its best round, so that a busy machine favours neither.
        let mut best = [[f64::INFINITY; 3]; 3];
        for _ in 0..ROUNDS {
            let script = concat!(env!("CARGO_MANIFEST_DIR"), "/../web/bench.js");
            let node = Command::new("node").arg(script).args([&graph_file, &work_file]).output()?;
            let [first, later]: [[f64; 3]; 2] =
                serde_json::from_slice(&node.stdout).map_err(|_| String::from_utf8_lossy(&node.stderr).into_owned())?;
            let native = [time_routes(&bytes, &pairs)?, time_json(&bytes, &routes)?, time_json(&bytes, &crowd)?];
            for (best, time) in best.as_flattened_mut().iter_mut().zip([native, first, later].as_flattened()) {
                *best = best.min(*time);
            }
        }
        let [native, first, later] = best;
        let cells =
            (0..3).map(|i| format!(" {:.1} | {:.1}, {:.1} |", native[i], first[i] / native[i], later[i] / native[i]));
        println!("| {} |{}", crate::name(level), String::from_iter(cells));
    }
    Ok(())
}

/// Places on the floor that have a route between them.
fn random_pairs(graph: Graph) -> Result<Vec<Ends>, Box<dyn Error>> {
    let (world, mut router, mut random) = (World::new(graph), Router::new(), fastrand::Rng::with_seed(1));
    let radius = 200.0 * world.graph().units().inch() as f32;
    let mut places = Vec::new();
    for seed in 0..500 {
        let node = random.choice(world.graph().nodes()).ok_or("the level has no nodes")?;
        places.extend(router.random_point(&world, &Traveller::default(), node.at, radius, seed)?);
    }
    let pairs = (0..100 * ROUTES).filter_map(|_| Some([*random.choice(&places)?, *random.choice(&places)?]));
    let joined = pairs.filter(|[from, to]| router.reachable(&world, &Request::new(*from, *to)) == Ok(true));
    let joined = Vec::from_iter(joined.take(ROUTES));
    if joined.len() < ROUTES { Err("too few places have a route between them".into()) } else { Ok(joined) }
}

fn time_routes(graph: &[u8], pairs: &[Ends]) -> Result<f64, Box<dyn Error>> {
    let (world, mut router) = (World::new(Graph::from_bytes(graph)?), Router::new());
    Ok(median_microseconds(pairs, |[from, to]| router.route(&world, &Request::new(*from, *to))))
}

fn time_json(graph: &[u8], requests: &[Value]) -> Result<f64, Box<dyn Error>> {
    let mut session = Session::new(World::new(Graph::from_bytes(graph)?));
    Ok(median_microseconds(&Vec::from_iter(requests.iter().map(Value::to_string)), |line| session.answer(line)))
}

fn median_microseconds<T, R>(inputs: &[T], mut call: impl FnMut(&T) -> R) -> f64 {
    let mut times = Vec::from_iter(inputs.iter().map(|input| {
        let start = Instant::now();
        std::hint::black_box(call(input));
        start.elapsed()
    }));
    times.select_nth_unstable(inputs.len() / 2).1.as_secs_f64() * 1e6
}
