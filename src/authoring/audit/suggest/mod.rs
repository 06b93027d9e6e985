//! Suggests nodes for the space that the mapper's nodes miss. The surface gives candidates, and moveprobes test them.

mod bridge;
mod chain;
mod cover;
mod draft;
mod key_points;
mod outlying;
mod planner;
mod splice;
mod stairs;
mod thin;

use std::fmt;

use glam::Vec3;
use serde::Serialize;

pub use splice::{SpliceError, add_nodes};

use super::space::{Mover, Space, reached_floor};
use crate::authoring::navmesh::{self, Piece, SurfaceError};
use crate::base::geometry::Move;
use crate::runtime::graph::{Graph, NodeKind};
use crate::runtime::level::HullId;
use crate::runtime::probe::Pose;
use draft::Draft;
use planner::Planner;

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
}

impl Role {
    /// A factor on the score of a site with this role.
    fn preference(self) -> f32 {
        match self {
            Role::Stair | Role::Doorway => 1.5,
            Role::Corner => 1.3,
            Role::Open | Role::Nook | Role::Between => 1.0,
            Role::Passage => 0.7,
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
    /// Ground, air or swim.
    pub kind: NodeKind,
    /// In the map's frame.
    pub at: [f32; 3],
    /// Why it is there.
    pub role: Role,
    /// The name of the hull that it was placed for.
    pub hull: String,
}

impl fmt::Display for Suggestion {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [x, y, z] = self.at;
        write!(out, "{:?}(at: ({x}, {y}, {z}))", self.kind)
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

/// Proposes nodes that close a graph's holes, join its islands and cut its worst detours, on rayon's current pool.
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
#[derive(Clone, Debug)]
pub struct Suggester<'a> {
    graph: &'a Graph,
    hulls: Vec<HullId>,
    seeds: Vec<[f32; 3]>,
    walkers_fly: bool,
}

impl<'a> Suggester<'a> {
    /// Suggests for the hulls that [`usual_hulls`](super::usual_hulls) returns.
    pub fn new(graph: &'a Graph) -> Suggester<'a> {
        Suggester { graph, hulls: super::usual_hulls(graph), seeds: Vec::new(), walkers_fly: false }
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

    /// The same graph and options always give the same nodes.
    pub fn run(&self) -> Result<Suggestions, SurfaceError> {
        navmesh::check_seeds(self.graph, &self.hulls, &self.seeds)?;
        let (movers, mut found) = (self.movers(), Suggestions::default());
        // A new node may be an island to another hull, or lead to more floor. So each mover runs again until no node
        // has been added since its last run. Running the suggester a second time then adds nothing.
        let mut seen = vec![None; movers.len()];
        for _ in 0..MAX_ROUNDS {
            for (&mover, seen) in movers.iter().zip(&mut seen) {
                if *seen != Some(found.nodes.len()) {
                    *seen = Some(found.nodes.len());
                    self.fill(mover, &mut found)?;
                }
            }
        }
        Ok(found)
    }

    /// Walkers come first, since their nodes are the seeds for flyers. The widest walker is first, since its nodes suit
    /// the others too.
    fn movers(&self) -> Vec<Mover<'a>> {
        let (graph, mut movers) = (self.graph, Vec::new());
        for &hull in &self.hulls {
            let moves = graph.level.hull(hull).moves;
            let used = if moves.contains(Move::Walk) && !self.walkers_fly { moves.without(Move::Fly) } else { moves };
            let filled = used.intersection([Move::Walk, Move::Fly, Move::Swim].into());
            movers.extend(filled.iter().map(|by| Mover { graph, hull, by }));
        }
        movers.sort_by(|a, b| a.by.cmp(&b.by).then(b.width().total_cmp(&a.width())).then(a.hull.cmp(&b.hull)));
        movers.dedup_by_key(|mover| (mover.hull, mover.by));
        movers
    }

    fn fill(&self, mover: Mover<'a>, found: &mut Suggestions) -> Result<(), SurfaceError> {
        let (graph, kind) = (self.graph, mover.node_kind());
        let earlier = found.nodes.iter().filter(|node| node.kind == kind).map(|node| graph.to_z_up(node.at));
        let draft = Draft::new(mover, earlier);
        let space = self.space_of(mover, found)?;
        let mut planner = Planner::new(&space, draft);
        let rounds = (0..MAX_ROUNDS).map(|_| planner.round());
        let mut sites = rounds.take_while(|sites| !sites.is_empty()).flatten().collect();
        outlying::drop_unlinked(&space, &found.nodes, &mut sites);
        for draft::Site { at, role, .. } in sites {
            let hull = graph.hull_name(mover.hull).to_owned();
            found.nodes.push(Suggestion { kind, at: graph.to_map_axes(at), role, hull });
        }
        Ok(())
    }

    fn space_of(&self, mover: Mover<'a>, found: &mut Suggestions) -> Result<Space<'a>, SurfaceError> {
        let (graph, hull) = (self.graph, mover.hull);
        let mut seeds = self.seeds.clone();
        let earlier = found.nodes.iter().filter(|node| mover.by == Move::Fly || node.kind == NodeKind::Ground);
        seeds.extend(earlier.map(|node| node.at));
        if mover.by == Move::Fly {
            seeds.extend(graph.nodes().iter().filter(|node| node.linked).map(|node| node.at));
            seeds.extend(&graph.level.starts);
        }
        let mut floor = |seeds: &[[f32; 3]]| {
            let surface = reached_floor(graph, hull, seeds)?;
            found.guessed_from.extend(surface.guessed_from());
            Ok::<_, SurfaceError>(surface)
        };
        match mover.by {
            Move::Walk => Ok(Space::of_floor(mover, floor(&seeds)?)),
            Move::Swim => Ok(Space::of_water(mover)),
            _ => {
                if seeds.is_empty() {
                    seeds.extend(floor(&[])?.guessed_from().iter().filter(|piece| piece.taken).map(|piece| piece.at));
                }
                let height = Vec3::Z * graph.level.hull(hull).height;
                let aloft = |at: Vec3| mover.pose(at).or_else(|| mover.pose(at + height));
                let poses: Vec<Pose> = seeds.into_iter().filter_map(|at| aloft(graph.to_z_up(at))).collect();
                Ok(Space::of_air(mover, &poses))
            }
        }
    }
}
