//! Large worlds: build time and memory, incremental builds, file size and tiles.

use std::fmt::Write;
use std::hint::black_box;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use fastrand::Rng;
use nodegraph::{BuildMemory, Compiler, Draw, Graph, HullId, Obstacle, Request, Router, Status, World};

use crate::race;

/// 708 cells a side are a million triangles.
const CELLS: u32 = 708;
const SIDE: f32 = 40.0 * CELLS as f32;
const TILE_BUDGET: usize = 16 << 20;

type Outcome<T> = Result<T, Box<dyn std::error::Error>>;

struct Folder(PathBuf);

impl Drop for Folder {
    fn drop(&mut self) {
        std::fs::remove_dir_all(&self.0).ok();
    }
}

impl Folder {
    fn write(&self, name: &str, text: impl AsRef<[u8]>) -> Outcome<PathBuf> {
        std::fs::write(self.0.join(name), text)?;
        Ok(self.0.join(name))
    }

    /// A flat level with so many nodes on a side, 300 apart, and a wall for every sixteen.
    fn plain(&self, count: u32) -> Outcome<PathBuf> {
        let side = 300 * count;
        let text = format!(
            r#"Map(intended: [Intended(code: "node-in-solid")], geometry: [
                Box(min: (0, 0, -9), max: ({side}, {side}, 0)),
                Scatter(shapes: [Box(min: (-300, -8, 0), max: (300, 8, 200))], min: (0, 0, 0), max: ({side}, {side}, 0), spacing: 1200),
                Prefab(path: "node.ron", copies: [Grid(at: (150, 150, 0), count: ({count}, {count}), spacing: (300, 300), jitter: 90)]),
            ])"#
        );
        self.write(&format!("plain{count}.ron"), text)
    }
}

pub fn run() -> Result<(), String> {
    let folder = Folder(std::env::temp_dir().join(format!("nodegraph-bench-{}", std::process::id())));
    let all = || {
        std::fs::create_dir_all(&folder.0)?;
        folder.write("node.ron", "Map(nodes: [Ground(at: (0, 0, 0))])")?;
        println!("| Work | Figure |\n|---|---|");
        terrain(&folder).and_then(|()| plains(&folder))
    };
    all().map_err(|error| error.to_string())
}

/// Compiles in this process, and prints the seconds and the peak of its memory in megabytes. Linux only.
pub fn measure(map: &Path) -> Result<(), String> {
    let start = Instant::now();
    built(Compiler::new(map).force(true));
    let status = std::fs::read_to_string("/proc/self/status").map_err(|error| error.to_string())?;
    let peak =
        status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.split_whitespace().next()?.parse::<f64>().ok());
    println!("{} {}", start.elapsed().as_secs_f64(), peak.ok_or("the peak of memory is not known")? / 1024.0);
    Ok(())
}

/// The least of some runs, each in a process of its own.
fn seconds_and_megabytes(map: &Path, runs: usize) -> Outcome<[f64; 2]> {
    (0..runs).try_fold([f64::INFINITY; 2], |least, _| {
        let output =
            String::from_utf8(Command::new(std::env::current_exe()?).arg("measure").arg(map).output()?.stdout)?;
        let (seconds, megabytes) = output.trim().split_once(' ').ok_or("the build failed")?;
        Ok([least[0].min(seconds.parse()?), least[1].min(megabytes.parse()?)])
    })
}

fn built(compiler: Compiler<'_>) -> Status {
    let report = compiler.compile();
    assert!(report.status != Status::Failed, "{}", report.diagnostics[0]);
    report.status
}

fn ratio(work: &str, [slow, fast]: [std::time::Duration; 2]) {
    println!(
        "| {work} | {:.1} times as fast ({:.0} ms against {:.0}) |",
        slow.div_duration_f64(fast),
        fast.as_secs_f64() * 1e3,
        slow.as_secs_f64() * 1e3
    );
}

fn whole_against_fresh(map: &Path) -> [std::time::Duration; 2] {
    race(
        3,
        [&mut || _ = built(Compiler::new(map).force(true)), &mut || {
            assert_eq!(built(Compiler::new(map)), Status::Fresh)
        }],
    )
}

fn plains(folder: &Folder) -> Outcome<()> {
    let [small, large, huge] = [folder.plain(100)?, folder.plain(316)?, folder.plain(1000)?];
    let ([time, memory], [more_time, more_memory]) =
        (seconds_and_megabytes(&small, 3)?, seconds_and_megabytes(&large, 3)?);
    println!(
        "| 100,000 nodes against 10,000 | {:.1} times the time, {:.1} times the memory |",
        more_time / time,
        more_memory / memory
    );
    ratio("Nothing changed, at 100,000 nodes", whole_against_fresh(&large));

    let [time, memory] = seconds_and_megabytes(&huge, 1)?;
    println!("| A million nodes | {time:.1} s and {memory:.0} MB |");
    long_routes(&huge)
}

fn long_routes(map: &Path) -> Outcome<()> {
    let load = || Graph::load(nodegraph::graph_path(map)).inspect(Graph::warm).map(World::new);
    let (worlds, start) = ([load()?, load()?], Instant::now());
    let bytes = worlds[1].graph().build_hierarchy(HullId(0));
    println!("| Its hierarchy | {:.1} s and {} MB |", start.elapsed().as_secs_f64(), bytes >> 20);
    for (what, spread) in [("corner to corner", 2000.0), ("between any places", 300_000.0)] {
        let ways = [(&worlds[0], 0.0), (&worlds[1], 0.0), (&worlds[1], 0.01)];
        let [mut plain, mut strode, mut slack] = ways.map(|(world, slack)| {
            let (mut router, mut random) = (Router::new(), Rng::with_seed(1));
            move || {
                let [x, y, far_x, far_y] = [(); 4].map(|()| random.f32() * spread);
                let request = Request::new([x, y, 0.0], [300_000.0 - far_x, 300_000.0 - far_y, 0.0]);
                drop(black_box(router.route(world, &request.smooth(false).slack(slack))));
            }
        });
        let [plain, strode, slack] =
            race(101, [&mut plain, &mut strode, &mut slack]).map(|time| time.as_secs_f64() * 1e3);
        println!(
            "| A route there, {what} | {plain:.2} ms; {strode:.2} with the hierarchy; {slack:.2} with 1% of slack too |"
        );
    }
    Ok(())
}

/// The terrain's faces as an OBJ file, with shared vertices.
#[derive(Default)]
struct Obj {
    text: String,
    indices: std::collections::HashMap<[u32; 3], usize>,
}

impl Draw for Obj {
    fn face(&mut self, _: Obstacle, corners: &[[f32; 3]]) {
        let mut line = "f".to_owned();
        for &[x, y, z] in corners {
            let next = self.indices.len() + 1;
            let index = *self.indices.entry([x, y, z].map(f32::to_bits)).or_insert(next);
            if index == next {
                _ = writeln!(self.text, "v {x} {y} {z}");
            }
            _ = write!(line, " {index}");
        }
        _ = writeln!(self.text, "{line}");
    }
}

fn terrain(folder: &Folder) -> Outcome<()> {
    let mut random = Rng::with_seed(1);
    let mut place = |index: u32| (index as f32 + 0.2 + 0.6 * random.f32()) * SIDE / 100.0;
    let nodes = String::from_iter(
        (0..10_000).map(|index| format!("Ground(at: ({:.0}, {:.0}, 1200)),\n", place(index % 100), place(index / 100))),
    );
    let map = |ground: &str, moved: u32| {
        format!(
            "Map(settings: (settle_depth: 1200), geometry: [{ground}], nodes: [Ground(at: ({}, 14000, 1200)),\n{nodes}])",
            14_000 + moved
        )
    };
    let generated = folder
        .write("generated.ron", map(&format!("Terrain(min: (0, 0, 0), max: ({SIDE}, {SIDE}, 1200), cell: 40)"), 0))?;
    built(Compiler::new(&generated));
    let mut obj = Obj::default();
    Graph::load(nodegraph::graph_path(&generated))?.draw_level(&mut obj);
    folder.write("ground.obj", obj.text)?;
    let meshed = |moved| folder.write("meshed.ron", map(r#"Mesh(path: "ground.obj", up: Z)"#, moved));

    let (path, memory, mut moved) = (meshed(0)?, BuildMemory::new(), 0);
    built(Compiler::new(&path).memory(&memory));
    let mut edit = || {
        moved += 30;
        assert!(meshed(moved).is_ok() && built(Compiler::new(&path).memory(&memory)) == Status::Built);
    };
    ratio(
        "One node moved, on the terrain as a mesh",
        race(3, [&mut || _ = built(Compiler::new(&path).force(true)), &mut edit]),
    );
    ratio("Nothing changed, on that terrain", whole_against_fresh(&path));

    let (file, size) = (nodegraph::graph_path(&path), |map: &Path| {
        nodegraph::graph_path(map).metadata().map(|file| file.len() as f64)
    });
    println!("| Its graph file, from the mesh | {:.2} bytes a triangle |", size(&path)? / f64::from(2 * CELLS * CELLS));
    println!("| Its graph file, from parameters | {:.2} MB |", size(&generated)? / 1e6);

    let load = || Graph::load(&file).expect("it was just built");
    let mut short_route = || {
        let outcome = Router::new()
            .route(&World::new(load()), &Request::new([9000.0, 9000.0, 1200.0], [10_200.0, 9700.0, 1200.0]));
        assert!(outcome.is_ok_and(|outcome| outcome.route().is_some()));
    };
    ratio(
        "Loading it and answering a short route, against loading every tile",
        race(5, [&mut || load().load_tiles([0.0; 3], [SIDE; 3]), &mut short_route]),
    );

    let (free, mut tight, mut router) = (World::new(load()), load(), Router::new());
    tight.set_tile_budget(Some(TILE_BUDGET));
    let (tight, mut most, mut same) = (World::new(tight), 0, 0);
    for step in 0..100_u8 {
        let request = Request::new(
            [100.0 + f32::from(step) * SIDE / 101.0, 100.0 + f32::from(step) * SIDE / 120.0, 1200.0],
            [SIDE - 100.0, SIDE - 100.0, 1200.0],
        );
        same += usize::from(router.route(&tight, &request)? == router.route(&free, &request)?);
        most = most.max(tight.graph().tile_usage().bytes);
    }
    let megabytes = |bytes: usize| bytes as f64 / f64::from(1 << 20);
    println!(
        "| Crossing it with 16 MB for tiles | {same} of 100 routes the same; {:.1} MB at most, against {:.1} |",
        megabytes(most),
        megabytes(free.graph().tile_usage().bytes)
    );
    Ok(())
}
