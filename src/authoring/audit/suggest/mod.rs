//! Suggests nodes for the space that the mapper's nodes miss. The surface gives candidates, and moveprobes test them.

mod bridge;
mod chain;
mod connect;
mod cover;
mod draft;
mod ends;
mod islands;
mod job;
mod key_points;
mod network;
mod nodes;
mod pieces;
mod planner;
mod splice;
mod stairs;
mod thin;

use std::fmt;
use std::sync::atomic::{AtomicU32, Ordering};

use glam::Vec3;
use serde::Serialize;

pub use splice::{SpliceError, add_nodes};

use super::space::Mover;
use crate::authoring::navmesh::{self, Piece, Progress, SurfaceError};
use crate::base::geometry::{Bounds, Move};
use crate::runtime::graph::{Graph, NodeKind};
use crate::runtime::level::HullId;
use crate::runtime::route::RequestError;
use job::{Job, Seeds};
use nodes::Nodes;

/// Rounds repeat until one adds no node. Two or three are usual.
const MAX_ROUNDS: usize = 12;

/// Why a node is where it is. Earlier variants are preferred.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Role {
    /// At the foot or the head of a stair or a ramp.
    Stair,
    /// In the mouth of a doorway or another gap.
    Doorway,
    /// Just off a corner.
    Corner,
    /// Well clear of every wall.
    Open,
    /// In a place that the other nodes do not cover.
    Nook,
    /// Between two nodes that are too far apart, or hidden from each other.
    Between,
    /// In a tight place, where the exact position matters.
    Passage,
    /// At the take-off or the landing of a drop.
    Drop,
    /// At the take-off or the landing of a jump.
    Jump,
    /// Where the hull gets on or off a ladder.
    Ladder,
    /// Where the hull enters or leaves the water.
    Shore,
    /// At an item, a button, a start or an exit that has too little floor round it for any other node.
    Goal,
}

impl Role {
    /// A factor on the score of a site with this role.
    fn preference(self) -> f32 {
        match self {
            Role::Stair | Role::Doorway => 1.5,
            Role::Corner => 1.3,
            Role::Passage => 0.7,
            _ => 1.0,
        }
    }
}

impl fmt::Display for Role {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(out)
    }
}

/// A node to add. It is displayed as the item to write in a map's `nodes`.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Suggestion {
    /// Ground, air, swim or climb.
    pub kind: NodeKind,
    /// In the map's frame.
    pub at: [f32; 3],
    /// For a climb node, the direction into the ladder, in degrees.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub yaw: Option<f32>,
    /// `not:NAME` for each hull for which the node would be an island.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tags: Vec<String>,
    /// Why it is there.
    pub role: Role,
    /// The name of the hull that it was placed for.
    pub hull: String,
}

impl fmt::Display for Suggestion {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [x, y, z] = self.at;
        write!(out, "{:?}(at: ({x}, {y}, {z})", self.kind)?;
        self.yaw.iter().try_for_each(|yaw| write!(out, ", yaw: {yaw}"))?;
        if !self.tags.is_empty() {
            // The escapes keep the text ASCII, so that it suits a map in any encoding.
            let tags = Vec::from_iter(self.tags.iter().map(|tag| format!("\"{}\"", tag.escape_default())));
            write!(out, ", tags: [{}]", tags.join(", "))?;
        }
        out.write_str(")")
    }
}

/// What a [`Suggester`] found.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Suggestions {
    /// The nodes to add.
    pub nodes: Vec<Suggestion>,
    /// If there was no node, player start or seed to start from, the pieces of floor.
    pub guessed_from: Vec<Piece>,
}

impl Suggestions {
    /// As one line of JSON.
    pub fn to_json(&self) -> String {
        crate::runtime::query::to_json(self)
    }
}

/// Proposes nodes that close a graph's holes, connect its level and cut its worst detours, on rayon's current pool.
///
/// ```no_run
/// use nodegraph::{Compiler, audit::Suggester};
///
/// let graph = Compiler::new("maps/bare.ron").needs_nodes(false).check().graph.unwrap();
/// for node in Suggester::new(&graph).seeds([[0.0, 0.0, 0.0]]).run()?.nodes {
///     println!("{node},");
/// }
/// # Ok::<(), nodegraph::navmesh::SurfaceError>(())
/// ```
#[derive(Clone)]
pub struct Suggester<'a> {
    graph: &'a Graph,
    hulls: Vec<HullId>,
    seeds: Vec<[f32; 3]>,
    walkers_fly: bool,
    within: Option<[[f32; 3]; 2]>,
    progress: &'a (dyn Fn(f32) + Sync),
}

impl fmt::Debug for Suggester<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Suggester").field("hulls", &self.hulls).field("seeds", &self.seeds).finish_non_exhaustive()
    }
}

impl<'a> Suggester<'a> {
    /// Suggests for the hulls that [`usual_hulls`](super::usual_hulls) returns.
    pub fn new(graph: &'a Graph) -> Suggester<'a> {
        Suggester {
            graph,
            hulls: super::usual_hulls(graph),
            seeds: Vec::new(),
            walkers_fly: false,
            within: None,
            progress: &|_| {},
        }
    }

    /// Suggests for these hulls instead.
    pub fn hulls(self, hulls: impl IntoIterator<Item = HullId>) -> Suggester<'a> {
        Suggester { hulls: hulls.into_iter().collect(), ..self }
    }

    /// Also fills the space that can be reached from these points.
    pub fn seeds(self, seeds: impl IntoIterator<Item = [f32; 3]>) -> Suggester<'a> {
        Suggester { seeds: seeds.into_iter().collect(), ..self }
    }

    /// Whether to fill the air for a hull that also walks. By default it is filled only for hulls that cannot walk.
    pub fn walkers_fly(self, walkers_fly: bool) -> Suggester<'a> {
        Suggester { walkers_fly, ..self }
    }

    /// Puts nodes only in the box with these opposite corners. The level is explored up to 256 hull widths beyond it.
    pub fn within(self, corner: [f32; 3], opposite: [f32; 3]) -> Suggester<'a> {
        Suggester { within: Some([corner, opposite]), ..self }
    }

    /// Sets a callback for an estimate of the share of the work that is done. It rises from 0 to 1.
    pub fn progress(self, progress: &'a (dyn Fn(f32) + Sync)) -> Suggester<'a> {
        Suggester { progress, ..self }
    }

    /// The same graph and options always give the same nodes.
    pub fn run(&self) -> Result<Suggestions, SurfaceError> {
        let graph = self.graph;
        navmesh::check_seeds(graph, &self.hulls, &self.seeds)?;
        let within = self.within.map(|corners| self.bounds(corners)).transpose()?;
        let most = AtomicU32::new(0);
        let report = |share: f32| {
            // Shares are never negative, so their bits sort as they do.
            if most.fetch_max(share.to_bits(), Ordering::Relaxed) < share.to_bits() {
                (self.progress)(share);
            }
        };
        let (mut nodes, mut left) = (Nodes::new(graph), Progress::new(&report));
        let are_missing = self.hulls.iter().all(|&hull| navmesh::lacks_seeds(graph, hull, &self.seeds, within));
        let mut seeds = Seeds { points: self.seeds.clone(), are_missing };

        // A new node may be an island to another hull, or lead to more floor. So the jobs take turns until none adds a
        // node. Running the suggester a second time then adds nothing.
        let movers = movers(graph, &self.hulls, self.walkers_fly, within.as_ref());
        let mut jobs = Vec::from_iter(movers.iter().map(|&mover| Job::new(mover, &nodes)));
        for _ in 0..MAX_ROUNDS {
            for (index, job) in jobs.iter_mut().enumerate() {
                job.take_turn(&mut nodes, &mut seeds, left.part(0.0, 0.9).nth(index, movers.len()))?;
            }
            left = left.part(0.9, 0.99);
        }
        // `check` judges these hulls too, so they must get no islands either.
        for mover in self::movers(graph, &super::usual_hulls(graph), false, None) {
            if !self.hulls.contains(&mover.hull) {
                Job::new(mover, &nodes).bar_islands(&mut nodes, &seeds);
            }
        }
        report(1.0);
        Ok(nodes.found)
    }

    fn bounds(&self, [a, b]: [[f32; 3]; 2]) -> Result<Bounds, RequestError> {
        let corners = [RequestError::check_position(a)?, RequestError::check_position(b)?];
        let Bounds { min, max } = Bounds::of(corners.map(|corner| self.graph.to_z_up(corner)));
        // A floor that is level with the bottom or the top is in the box.
        let margin = Vec3::Z * self.graph.level.tolerance().clearance() as f32;
        Ok(Bounds { min: min - margin, max: max + margin })
    }
}

/// One mover for each job. Walkers come first, since their nodes are the seeds for flyers. The widest walker is first,
/// since its nodes suit the others too.
fn movers<'a>(graph: &'a Graph, hulls: &[HullId], walkers_fly: bool, within: Option<&'a Bounds>) -> Vec<Mover<'a>> {
    let mut movers = Vec::new();
    for &hull in hulls {
        let moves = graph.level.hull(hull).moves;
        let below = [Move::Walk, Move::Swim].into_iter().find(|&by| moves.contains(by));
        let flies = moves.contains(Move::Fly) && (walkers_fly || below != Some(Move::Walk));
        movers.extend(below.into_iter().chain(flies.then_some(Move::Fly)).map(|by| Mover { graph, hull, by, within }));
    }
    movers.sort_by(|a, b| a.by.cmp(&b.by).then(b.width().total_cmp(&a.width())).then(a.hull.cmp(&b.hull)));
    movers.dedup_by_key(|mover| (mover.hull, mover.by));
    movers
}
