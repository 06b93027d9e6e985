//! Our end of the pipes to `recast/driver.cpp`, which describes the commands. All here is in the map's own frame.

use std::fmt::Display;
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Stdio};

use nodegraph::{Graph, Pace};

use super::Fallible;
use super::mesh::{Frame, Mesh, Point};
use super::pairs::Pair;
use super::routes::Attempt;

const SOURCES: [(&str, &str); 3] = [
    ("driver.cpp", include_str!("../../recast/driver.cpp")),
    ("crowd.cpp", include_str!("../../recast/crowd.cpp")),
    ("crowd.h", include_str!("../../recast/crowd.h")),
];
const NEEDS: &str = "the Recast driver needs a C++ compiler and Recast, as from `apt-get install g++ librecast-dev`";

/// The compiled program.
pub struct Driver(PathBuf);

impl Driver {
    pub fn compile(folder: &Path) -> Fallible<Driver> {
        SOURCES.iter().try_for_each(|(name, text)| std::fs::write(folder.join(name), text))?;
        let (program, mut compiler) = (folder.join("driver"), Command::new("c++"));
        compiler.current_dir(folder).args(["-std=c++17", "-O2", "-o", "driver", "driver.cpp", "crowd.cpp"]);
        compiler.args(["-lRecast", "-lDetourCrowd", "-lDetour"]);
        match compiler.status() {
            Ok(status) if status.success() => Ok(Driver(program)),
            Ok(_) => Err(format!("c++ failed: {NEEDS}").into()),
            Err(error) => Err(format!("cannot run c++ ({error}): {NEEDS}").into()),
        }
    }
}

pub struct Build {
    pub seconds: f64,
    pub polygons: usize,
    pub bytes: usize,
}

/// One step of a crowd: its CPU time, and where it leaves each agent.
pub struct CrowdFrame {
    pub seconds: f64,
    pub positions: Vec<Point>,
}

/// A running driver that holds one level.
pub struct Recast {
    child: Child,
    answers: BufReader<ChildStdout>,
    frame: Frame,
    is_built: bool,
}

impl Recast {
    /// With the graph's triangles, and its first hull as the agent. Without a tile size, the navmesh is one piece.
    pub fn start(driver: &Driver, graph: &Graph, tile_size: Option<u32>) -> Fallible<Recast> {
        let mut child = Command::new(&driver.0).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let answers = BufReader::new(child.stdout.take().ok_or("the Recast driver has no output")?);
        let mut recast = Recast { child, answers, frame: Frame::of(graph), is_built: false };

        let (hull, mut mesh) = (&graph.hulls()[0], Mesh::default());
        mesh.add_level(graph);
        let [radius, height, climb] =
            [hull.width / 2.0, hull.height, hull.step].map(|length| length * recast.frame.metres_per_unit);
        let (slope, tile_size) = (hull.max_slope, tile_size.unwrap_or(0));
        let (vertices, triangles) = (list(&mesh.vertices), list(&mesh.triangles));
        recast.send(&format!("level {radius} {height} {climb} {slope} {tile_size} {vertices} {triangles}"))?;
        Ok(recast)
    }

    pub fn build(&mut self) -> Fallible<Build> {
        self.send("build")?;
        let [seconds, polygons, bytes] = self.answer()?;
        self.is_built = true;
        Ok(Build { seconds: seconds.parse()?, polygons: polygons.parse()?, bytes: bytes.parse()? })
    }

    /// If there are anchors, the points are on floor that the navmesh connects to one.
    pub fn random_points(&mut self, count: usize, anchors: &[Point]) -> Fallible<Vec<Point>> {
        self.query(&format!("points {count}"), anchors)?;
        self.points(count)
    }

    pub fn routes(&mut self, pairs: &[Pair]) -> Fallible<Vec<Attempt>> {
        self.query("routes", pairs.as_flattened())?;
        let attempt = |_| {
            let [seconds, status, metres] = self.answer()?;
            let length = metres.parse::<f32>()? / self.frame.metres_per_unit;
            Ok(Attempt { seconds: seconds.parse()?, status: status.into(), length })
        };
        pairs.iter().map(attempt).collect()
    }

    pub fn start_crowd(&mut self, pace: &Pace, trips: &[Pair]) -> Fallible<()> {
        let [speed, acceleration] = [pace.speed, pace.acceleration].map(|rate| rate * self.frame.metres_per_unit);
        self.query(&format!("crowd {speed} {acceleration}"), trips.as_flattened())
    }

    /// Steps the crowd through one second, in that many frames.
    pub fn step_crowd(&mut self, frames: usize, agents: usize) -> Fallible<Vec<CrowdFrame>> {
        self.send(&format!("step {frames} {}", 1.0 / frames as f32))?;
        let frame = |_| {
            let [seconds] = self.answer()?;
            Ok(CrowdFrame { seconds: seconds.parse()?, positions: self.points(agents)? })
        };
        (0..frames).map(frame).collect()
    }

    fn points(&mut self, count: usize) -> Fallible<Vec<Point>> {
        let point = |_| {
            let [x, y, z] = self.answer()?;
            Ok(self.frame.to_map([x.parse()?, y.parse()?, z.parse()?]))
        };
        (0..count).map(point).collect()
    }

    fn query(&mut self, command: &str, points: &[Point]) -> Fallible<()> {
        if !self.is_built {
            self.build()?;
        }
        let points = Vec::from_iter(points.iter().map(|&at| self.frame.to_recast(at)));
        self.send(&format!("{command} {}", list(&points)))
    }

    fn send(&mut self, command: &str) -> Fallible<()> {
        let input = self.child.stdin.as_mut().ok_or("the Recast driver has no input")?;
        Ok(writeln!(input, "{command}")?)
    }

    fn answer<const WORDS: usize>(&mut self) -> Fallible<[String; WORDS]> {
        let mut line = String::new();
        self.answers.read_line(&mut line)?;
        let words = Vec::from_iter(line.split_whitespace().map(str::to_owned));
        words.try_into().map_err(|_| "the Recast driver stopped".into())
    }
}

impl Drop for Recast {
    fn drop(&mut self) {
        self.child.kill().and_then(|()| self.child.wait()).ok();
    }
}

fn list(triples: &[[impl Display; 3]]) -> String {
    triples.len().to_string() + &String::from_iter(triples.iter().map(|[a, b, c]| format!(" {a} {b} {c}")))
}
