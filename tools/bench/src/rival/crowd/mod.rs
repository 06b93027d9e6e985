//! Followers against DetourCrowd: the same level, agent, trips and tick, with the two taking turns.

pub mod animation;
mod followers;
mod scenes;
mod score;
mod trips;

use std::path::{Path, PathBuf};

use clap::ValueEnum;
use nodegraph::Graph;

use super::level::{Level, graph_of_text, is_hammer_map};
use super::mesh::Point;
use super::pairs::Pair;
use super::recast::{Driver, Recast};
use super::table::Table;
use super::{Fallible, median};
use followers::{Followers, TICKS_A_SECOND};
use scenes::Scene;
use score::Score;
use trips::Trips;

const SIZES: [u16; 2] = [200, 2000];

#[derive(clap::Args)]
pub struct Options {
    /// Levels for random trips. A mesh or a .vmf gets suggested nodes; any other map keeps its own
    maps: Vec<PathBuf>,
    /// The generated scenes to run [default: all, unless levels are given]
    #[arg(long, value_delimiter = ',')]
    scenes: Vec<Scene>,
    /// The sizes of the crowd [default: 200,2000]
    #[arg(long, value_delimiter = ',', value_parser = clap::value_parser!(u16).range(2..=10_000))]
    agents: Vec<u16>,
    /// Stop a side after this much simulated time
    #[arg(long, value_name = "SECONDS", default_value_t = 240, value_parser = clap::value_parser!(u16).range(1..))]
    limit: u16,
    /// Write each scene's map and trips here, list the followers that are late, and reuse suggested nodes
    #[arg(long, value_name = "DIR")]
    keep: Option<PathBuf>,
}

pub fn run(options: &Options) -> Fallible<()> {
    let scratch = tempfile::tempdir()?;
    let folder = options.keep.as_deref().unwrap_or(scratch.path());
    std::fs::create_dir_all(folder)?;
    let mut bench = Bench { options, driver: Driver::compile(scratch.path())?, table: table() };
    let sizes = |usual: &[u16]| if options.agents.is_empty() { usual.to_vec() } else { options.agents.clone() };

    let wants_all = options.scenes.is_empty() && options.maps.is_empty();
    for scene in if wants_all { Scene::value_variants() } else { &options.scenes } {
        for count in sizes(scene.usual_sizes()) {
            let ((map, trips), name) = (scene.generate(count.into()), format!("{scene:?}").to_lowercase());
            std::fs::write(folder.join(format!("{name}_{count}.ron")), &map)?;
            bench.measure(&name, &graph_of_text(&map)?, &trips, count.into())?;
        }
    }
    for map in &options.maps {
        let (graph, anchors) =
            load(map, folder, &bench.driver).map_err(|error| format!("{}: {error}", map.display()))?;
        let trips = Trips::Random { anchors };
        for count in sizes(&SIZES) {
            bench.measure(&crate::name(map), &graph, &trips, count.into())?;
        }
    }
    print!("{}", bench.table);
    Ok(())
}

/// The graph, and the points that mark its play area.
fn load(map: &Path, folder: &Path, driver: &Driver) -> Fallible<(Graph, Vec<Point>)> {
    let has_extension = |wanted| map.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(wanted));
    if is_hammer_map(map) || ["obj", "glb", "gltf"].into_iter().any(has_extension) {
        let level = Level::suggested(map, folder, driver)?;
        return Ok((level.graph()?, level.anchors));
    }
    let graph = crate::compiled(map)?;
    let anchors = super::level::ground_nodes(&graph);
    Ok((graph, anchors))
}

struct Bench<'a> {
    options: &'a Options,
    driver: Driver,
    table: Table,
}

impl Bench<'_> {
    fn measure(&mut self, name: &str, graph: &Graph, trips: &Trips, count: usize) -> Fallible<()> {
        let mut recast = Recast::start(&self.driver, graph, None)?;
        let trips = trips.choose(count, graph, &mut recast)?;
        if trips.len() < count {
            eprintln!(
                "Leaving out {name} with {count} agents: it has room for {} trips that both can walk",
                trips.len()
            );
            return Ok(());
        }
        eprintln!("Measuring {name} with {count} agents");
        let mut followers = Followers::new(graph, &trips)?;
        recast.start_crowd(&followers.pace(), &trips)?;
        let [mut theirs, mut ours] = [(); 2].map(|()| Score::new(graph, &trips));
        // The sides take turns each second, so that a busy machine slows them alike.
        for _ in 0..self.options.limit {
            if !theirs.is_over() {
                recast.step_crowd(TICKS_A_SECOND, count)?.iter().for_each(|frame| theirs.add(frame));
            }
            if !ours.is_over() {
                followers.step(TICKS_A_SECOND)?.iter().for_each(|frame| ours.add(frame));
            }
        }
        if let Some(folder) = &self.options.keep {
            std::fs::write(folder.join(format!("{name}_{count}.trips")), lines(&trips))?;
            ours.late().for_each(|index| eprintln!("  Late: {}, for {:?}", followers.describe(index), trips[index][1]));
        }
        for cells in rows(&theirs, &ours) {
            self.table.add([vec![name.to_owned(), count.to_string()], cells].concat());
        }
        Ok(())
    }
}

/// A trip a line, as `x,y,z x,y,z`.
fn lines(trips: &[Pair]) -> String {
    trips.iter().map(|ends| ends.map(|[x, y, z]| format!("{x},{y},{z}")).join(" ") + "\n").collect()
}

fn table() -> Table {
    let columns = [
        "Scene",
        "Agents",
        "Crowd",
        "Median / worst frame, ms",
        "Over Detour",
        "Pairs that overlapped",
        "Deepest, inches",
        "Arrived",
        "Half / 95% / all arrived, s",
        "Over Detour",
    ];
    Table::new("Crowds, at 30 frames a second", columns)
}

fn rows(theirs: &Score, ours: &Score) -> [Vec<String>; 2] {
    // Both medians cover the same frames, in which most agents of both sides are on their way.
    let busy = theirs.busy_frames().min(ours.busy_frames());
    let frames = |score: &Score| {
        let worst = score.frame_seconds.iter().copied().fold(0.0, f64::max);
        [median(score.frame_seconds[..busy].iter().copied()), worst].map(|seconds| Some(seconds * 1e3))
    };
    let arrivals = |score: &Score| [50, 95, 100].map(|percent| score.frames_until(percent).map(followers::seconds));
    [("DetourCrowd", theirs), ("nodegraph", ours)].map(|(side, score)| {
        vec![
            side.to_owned(),
            show(frames(score), 2),
            show(over(frames(score), frames(theirs)), 2),
            score.overlapped.len().to_string(),
            format!("{:.1}", score.deepest_inches),
            score.arrived().to_string(),
            show(arrivals(score), 1),
            show(over(arrivals(score), arrivals(theirs)), 2),
        ]
    })
}

fn over<const N: usize>(own: [Option<f64>; N], base: [Option<f64>; N]) -> [Option<f64>; N] {
    std::array::from_fn(|index| Some(own[index]? / base[index]?))
}

fn show<const N: usize>(figures: [Option<f64>; N], digits: usize) -> String {
    figures.map(|figure| figure.map_or("-".to_owned(), |figure| format!("{figure:.digits$}"))).join(" / ")
}
