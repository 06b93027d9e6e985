//! nodegraph against Recast and Detour: the same triangles, agent and pairs, with the two taking turns.

mod builds;
pub mod crowd;
mod level;
mod mesh;
mod pairs;
mod recast;
mod routes;
mod scaling;
mod table;
mod terrain;

use std::path::PathBuf;

use level::Level;
use recast::{Driver, Recast};

type Fallible<T> = Result<T, Box<dyn std::error::Error + Send + Sync>>;

#[derive(clap::Args)]
pub struct Options {
    /// Meshes in metres with Y up, and .vmf maps
    #[arg(required_unless_present_any = ["terrain", "threads"])]
    maps: Vec<PathBuf>,
    /// Add a terrain of a million triangles, with 10,000 nodes
    #[arg(long)]
    terrain: bool,
    /// Add two threads against one, on 15,000 nodes and ten hulls
    #[arg(long)]
    threads: bool,
    /// Write each level's map and pairs here, and use those that are here already
    #[arg(long, value_name = "DIR")]
    keep: Option<PathBuf>,
    /// Leave the other half out
    #[arg(long)]
    only: Option<Half>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Half {
    Compile,
    Routes,
}

pub fn run(options: &Options) -> Result<(), String> {
    compare(options).map_err(|error| error.to_string())
}

fn compare(options: &Options) -> Fallible<()> {
    let scratch = tempfile::tempdir()?;
    let folder = options.keep.as_deref().unwrap_or(scratch.path());
    let wants = |half| options.only.is_none_or(|only| only == half);

    if options.terrain || !options.maps.is_empty() {
        let driver = Driver::compile(scratch.path())?;
        let given = options.maps.iter().map(|map| {
            Level::suggested(map, folder, &driver).map_err(|error| format!("{}: {error}", map.display()).into())
        });
        let (mut builds, mut routes) = (builds::table(), routes::Tables::new());
        for level in given.chain(options.terrain.then(|| terrain::level(folder))) {
            let level = level?;
            eprintln!("Measuring {}", level.name);
            let graph = level.graph()?;
            let mut recast = Recast::start(&driver, &graph, level.tile_size)?;
            if wants(Half::Compile) {
                builds.add(builds::row(&level, &mut recast)?);
            }
            if wants(Half::Routes) {
                routes.measure(&level, graph, &mut recast)?;
            }
        }
        print!("{builds}{routes}");
    }
    if wants(Half::Compile) {
        print!("{}", scaling::hulls(&options.maps)?);
    }
    if options.threads {
        print!("{}", scaling::threads(folder)?);
    }
    Ok(())
}

/// The upper one, of an even number.
fn median(values: impl IntoIterator<Item = f64>) -> f64 {
    percentile(values, 50)
}

/// NaN if there are no values.
fn percentile(values: impl IntoIterator<Item = f64>, percent: usize) -> f64 {
    let mut values = Vec::from_iter(values);
    values.sort_by(f64::total_cmp);
    values.get((values.len() * percent / 100).min(values.len().saturating_sub(1))).copied().unwrap_or(f64::NAN)
}
