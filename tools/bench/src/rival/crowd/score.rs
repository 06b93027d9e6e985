//! Judges a crowd from its positions alone, so that both sides get the same rules.

use std::collections::HashSet;

use glam::{Vec3, Vec3Swizzles};
use nodegraph::Graph;

use super::followers::TICKS_A_SECOND;
use crate::rival::level::HULL;
use crate::rival::mesh::{Frame, Point};
use crate::rival::pairs::Pair;
use crate::rival::recast::CrowdFrame;

const METRES_AN_INCH: f32 = 0.0254;
/// The time without an arrival after which the last agents count as stuck.
const STALL_SECONDS: usize = 30;

/// The agent's cylinder. Its lengths and positions are in inches, with Y up.
pub struct Cylinder {
    frame: Frame,
    pub width: f32,
    height: f32,
}

impl Cylinder {
    pub fn of(graph: &Graph) -> Cylinder {
        let (frame, hull) = (Frame::of(graph), &graph.hulls()[HULL.index()]);
        let [width, height] = [hull.width, hull.height].map(|length| length * frame.metres_per_unit / METRES_AN_INCH);
        Cylinder { frame, width, height }
    }

    pub fn place(&self, at: Point) -> Vec3 {
        Vec3::from(self.frame.to_recast(at)) / METRES_AN_INCH
    }

    /// The distance in plan. It is infinite if the two share no more than an inch of height.
    pub fn distance(&self, one: Vec3, other: Vec3) -> f32 {
        if (one.y - other.y).abs() < self.height - 1.0 { one.xz().distance(other.xz()) } else { f32::INFINITY }
    }
}

pub struct Score {
    /// The time of each frame, until the run is over.
    pub frame_seconds: Vec<f64>,
    /// The pairs that have ever overlapped by more than an inch.
    pub overlapped: HashSet<[usize; 2]>,
    pub deepest_inches: f32,
    cylinder: Cylinder,
    /// Each agent's goal, until it first comes within its own width of it.
    goals: Vec<Option<Vec3>>,
    /// The number of frames before each arrival, in order.
    arrivals: Vec<usize>,
}

impl Score {
    pub fn new(graph: &Graph, trips: &[Pair]) -> Score {
        let cylinder = Cylinder::of(graph);
        let goals = trips.iter().map(|&[_, to]| Some(cylinder.place(to))).collect();
        let (frame_seconds, overlapped, arrivals) = Default::default();
        Score { frame_seconds, overlapped, deepest_inches: 0.0, cylinder, goals, arrivals }
    }

    pub fn add(&mut self, frame: &CrowdFrame) {
        if self.is_over() {
            return;
        }
        self.frame_seconds.push(frame.seconds);
        let mut places = Vec::from_iter(frame.positions.iter().map(|&at| self.cylinder.place(at)).enumerate());
        let (cylinder, width) = (&self.cylinder, self.cylinder.width);
        for &(index, at) in &places {
            if self.goals[index].take_if(|goal| cylinder.distance(at, *goal) <= width).is_some() {
                self.arrivals.push(self.frame_seconds.len());
            }
        }
        places.sort_unstable_by(|(_, one), (_, other)| one.x.total_cmp(&other.x));
        for (rank, &(index, at)) in places.iter().enumerate() {
            for &(other, near) in places[rank + 1..].iter().take_while(|(_, near)| near.x - at.x < width) {
                let depth = width - cylinder.distance(at, near);
                self.deepest_inches = self.deepest_inches.max(depth);
                if depth > 1.0 {
                    self.overlapped.insert([index.min(other), index.max(other)]);
                }
            }
        }
    }

    pub fn arrived(&self) -> usize {
        self.arrivals.len()
    }

    /// Whether all have arrived, or most have and the rest seem stuck.
    pub fn is_over(&self) -> bool {
        let quiet = self.arrivals.last().map_or(0, |last| self.frame_seconds.len() - last);
        self.arrived() == self.goals.len() || self.frames_until(50).is_some() && quiet >= STALL_SECONDS * TICKS_A_SECOND
    }

    pub fn late(&self) -> impl Iterator<Item = usize> {
        (0..self.goals.len()).filter(|&index| self.goals[index].is_some())
    }

    /// The number of frames until this share of the agents had arrived.
    pub fn frames_until(&self, percent: usize) -> Option<usize> {
        self.arrivals.get((self.goals.len() * percent).div_ceil(100) - 1).copied()
    }

    /// The number of frames in which most agents were on their way.
    pub fn busy_frames(&self) -> usize {
        self.frames_until(50).unwrap_or(self.frame_seconds.len())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rival::level::graph_of_text;

    /// For the default hull, which is 26 wide and 72 high. Both goals are 500 along X from the first positions.
    fn score(frames: &[[Point; 2]]) -> Score {
        let graph = graph_of_text("Map(geometry: [Box(min: (0, 0, -9), max: (99, 99, 0))])").unwrap();
        let mut score = Score::new(&graph, &frames[0].map(|[x, y, z]| [[x, y, z], [x + 500.0, y, z]]));
        frames.iter().for_each(|positions| score.add(&CrowdFrame { seconds: 1.0, positions: positions.to_vec() }));
        score
    }

    #[test]
    fn a_pair_counts_once_if_it_overlaps_by_more_than_an_inch() {
        let pairs = |at: Point| score(&[[[0.0; 3], at], [at, [0.0; 3]]]).overlapped.len();
        let places = [[24.5, 0.0, 0.0], [25.5, 0.0, 0.0], [0.0, 24.5, 70.0], [0.0, 0.0, 72.0], [18.0, 18.0, 0.0]];
        assert_eq!(places.map(pairs), [1, 0, 1, 0, 0]);
    }

    #[test]
    fn an_agent_arrives_when_it_first_comes_within_its_width() {
        let score = score(&[0.0, 473.0, 475.0, 0.0].map(|x| [[x, 0.0, 0.0], [0.0, 99.0, 0.0]]));
        assert_eq!([50, 100].map(|percent| score.frames_until(percent)), [Some(3), None]);
        assert_eq!((score.busy_frames(), Vec::from_iter(score.late())), (3, vec![1]));
    }
}
