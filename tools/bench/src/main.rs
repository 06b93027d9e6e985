//! Benchmarks. Each prints a Markdown table; `docs/performance.md` holds the current ones.

mod chase;
mod compile;
mod edit;
mod growth;
mod rival;
mod scale;
mod suggest;
mod walk;
mod web;
mod world;

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use clap::Parser;
use rustix::time::{ClockId, clock_gettime};

#[derive(Parser)]
enum Benchmark {
    /// The walk probe against stepping with parry3d's own shape casts
    Walk { maps: Vec<PathBuf> },
    /// Reading and compiling each map, for all its hulls
    Compile { maps: Vec<PathBuf> },
    /// Moving nodes in the live viewer, up to the scene with the new links
    Edit { maps: Vec<PathBuf> },
    /// Routing among 4,096 blockers and 1,000 dangers
    World,
    /// Worlds of up to a million nodes, and a terrain of a million triangles
    Scale,
    /// How time grows on awkward maps, such as a crowded room or a row of doors
    Growth,
    #[command(hide = true)]
    Measure { map: PathBuf },
    /// Nodes suggested for each map from none, against its navmesh
    Suggest { maps: Vec<PathBuf> },
    /// Compiling and routing, side by side with Recast and Detour
    Rival(rival::Options),
    /// Crowds, side by side with DetourCrowd
    Crowd(rival::crowd::Options),
    /// A crowd that chases a player, on each map or graph file
    Chase { levels: Vec<PathBuf> },
    /// The npm package in Node.js against native code, on each map or graph file. Run tools/web/pack first
    Web { levels: Vec<PathBuf> },
    /// Draw two groups of followers that meet at a doorway, as an animated SVG
    Doorway { output: PathBuf },
}

fn main() -> Result<(), String> {
    match Benchmark::parse() {
        Benchmark::Walk { maps } => walk::run(&maps),
        Benchmark::Edit { maps } => edit::run(&maps),
        Benchmark::World => world::run(),
        Benchmark::Growth => growth::run(),
        Benchmark::Scale => scale::run(),
        Benchmark::Measure { map } => scale::measure(&map),
        Benchmark::Suggest { maps } => suggest::run(&maps),
        Benchmark::Compile { maps } => compile::run(&maps),
        Benchmark::Rival(options) => rival::run(&options),
        Benchmark::Crowd(options) => rival::crowd::run(&options).map_err(|error| error.to_string()),
        Benchmark::Chase { levels } => {
            println!("{}", chase::HEADER);
            levels.iter().try_for_each(|level| {
                let graph = opened(level)?;
                let row =
                    chase::measure(&name(level), &graph).map_err(|error| format!("{}: {error}", level.display()))?;
                println!("{row}");
                Ok(())
            })
        }
        Benchmark::Web { levels } => web::run(&levels).map_err(|error| error.to_string()),
        Benchmark::Doorway { output } => rival::crowd::animation::write(&output).map_err(|error| error.to_string()),
    }
}

fn compiled(map: &Path) -> Result<nodegraph::Graph, String> {
    let report = nodegraph::Compiler::new(map).check();
    report.graph.ok_or_else(|| report.diagnostics[0].to_string())
}

fn opened(level: &Path) -> Result<nodegraph::Graph, String> {
    if nodegraph::is_map(level) {
        compiled(level)
    } else {
        nodegraph::Graph::load(level).map_err(|error| error.to_string())
    }
}

fn name(map: &Path) -> String {
    map.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

/// The median time of each contender. They take turns, so a busy machine slows them alike.
fn race<const N: usize>(rounds: usize, mut contenders: [&mut dyn FnMut(); N]) -> [Duration; N] {
    let mut times = [(); N].map(|()| Vec::new());
    for _ in 0..rounds {
        for (contender, own) in contenders.iter_mut().zip(&mut times) {
            let start = Instant::now();
            contender();
            own.push(start.elapsed());
        }
    }
    times.map(|mut own| *own.select_nth_unstable(rounds / 2).1)
}

/// The thread's CPU time. By the wall clock, the worst frame would be one in which another process ran.
fn thread_seconds() -> f64 {
    let time = clock_gettime(ClockId::ThreadCPUTime);
    time.tv_sec as f64 + time.tv_nsec as f64 / 1e9
}
