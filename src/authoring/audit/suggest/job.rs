//! The work for one hull, either in the air or on the floor and in the water. It keeps its spaces between turns.

use glam::Vec3;

use super::connect::CrossingPlacer;
use super::draft::Draft;
use super::network::Network;
use super::nodes::Nodes;
use super::planner::Planner;
use super::{MAX_ROUNDS, islands, pieces};
use crate::authoring::audit::space::{Mover, Space, water_samples};
use crate::authoring::navmesh::{Depth, End, Explorer, Progress, SurfaceError, Survey, WaterSamples};
use crate::base::geometry::Move;
use crate::runtime::graph::NodeKind;
use crate::runtime::probe::{Pose, Stance};

/// The shares of a turn's work that are taken to be done after the exploring, and after the first round.
const EXPLORED: f32 = 0.5;
const FIRST_ROUND: f32 = 0.8;

/// Where the hulls start from, besides the mapper's nodes and the player starts.
pub(super) struct Seeds {
    pub points: Vec<[f32; 3]>,
    /// Whether no hull has anything to start from.
    pub are_missing: bool,
}

pub(super) struct Job<'a> {
    network: Network<'a>,
    /// `None` for a hull that does not walk, and before the first turn.
    explorer: Option<Explorer<'a>>,
    /// The floor comes before the water.
    spaces: Vec<Space<'a>>,
    /// How many nodes there were when it last found that no more would help.
    seen: Option<usize>,
}

impl<'a> Job<'a> {
    /// The mover flies, walks, or else only swims.
    pub fn new(mover: Mover<'a>, nodes: &Nodes<'_>) -> Job<'a> {
        Job { network: Network::new(mover, nodes), explorer: None, spaces: Vec::new(), seen: None }
    }

    /// Adds nodes until no more would help. Does nothing if no node has been added since the last turn.
    pub fn take_turn(
        &mut self,
        nodes: &mut Nodes<'a>,
        seeds: &mut Seeds,
        progress: Progress<'a>,
    ) -> Result<(), SurfaceError> {
        if self.seen == Some(nodes.len()) {
            return Ok(());
        }
        self.network.update(nodes);
        if self.network.mover.by == Move::Fly {
            self.spaces = vec![self.air(nodes, seeds)?];
        } else if self.spaces.is_empty() {
            self.explore(nodes, seeds, progress.part(0.0, EXPLORED))?;
        }
        let mut left = progress.part(EXPLORED, 1.0);
        for _ in 0..MAX_ROUNDS {
            let is_done = self.round(nodes, left.part(0.0, FIRST_ROUND));
            left = left.part(FIRST_ROUND, 1.0);
            if is_done && !self.bar_islands(nodes, seeds) && !self.explore_from_new_nodes(nodes, seeds)? {
                self.seen = Some(nodes.len());
                break;
            }
        }
        Ok(())
    }

    /// Keeps the hull off the new nodes that would be islands for it. Returns whether there were any.
    pub fn bar_islands(&mut self, nodes: &mut Nodes<'_>, seeds: &Seeds) -> bool {
        let mut islands = islands::out_of_reach(&self.network, nodes, &self.spaces);
        if let Some(floor) = self.spaces.iter().find_map(|space| space.floor.as_ref()).filter(|_| islands.is_empty()) {
            islands = islands::round_a_start(&self.network, nodes, floor, &seeds.points);
        }
        for &node in &islands {
            nodes.bar(node, self.network.mover.hull);
            self.network.poses[node] = None;
        }
        !islands.is_empty()
    }

    /// Covers each space and then connects them. Returns whether another round would add nothing.
    fn round(&mut self, nodes: &mut Nodes<'a>, progress: Progress<'_>) -> bool {
        let (mut planners, mut is_done, parts) = (Vec::new(), true, self.spaces.len() + 1);
        for (index, space) in self.spaces.iter().enumerate() {
            let draft = Draft::new(space.mover, nodes, &self.network.poses);
            let mut planner = Planner::new(space, draft, self.wanted_samples(space, nodes));
            let rounds = (0..MAX_ROUNDS).map(|_| planner.round(progress.nth(index, parts)));
            let rounds = Vec::from_iter(rounds.take_while(|sites| !sites.is_empty()));
            is_done &= rounds.len() < MAX_ROUNDS;
            rounds.into_iter().flatten().for_each(|site| nodes.add(site, space.mover.hull));
            self.network.update(nodes);
            planners.push(planner);
        }
        let count = nodes.len();
        if let Some(explorer) = &self.explorer {
            let mut crossings = Vec::from_iter(explorer.crossings());
            for space in &self.spaces {
                let closed = islands::closed_bodies(space, &self.network, nodes);
                let is_open =
                    |end: End| closed.is_empty() || space.body_at(end.pose).is_none_or(|body| !closed.contains(&body));
                crossings.retain(|crossing| is_open(crossing.from) && is_open(crossing.to));
            }
            CrossingPlacer::new(&planners, &mut self.network, nodes).run(&crossings, explorer.goals());
        }
        progress.report(1, 1);
        let wants_no_more = |planner: &Planner<'_>| planner.is_wanted == self.wanted_samples(planner.space, nodes);
        is_done && nodes.len() == count && planners.iter().all(wants_no_more)
    }

    /// For each sample, whether it is to be covered.
    fn wanted_samples(&self, space: &Space<'_>, nodes: &Nodes<'_>) -> Vec<bool> {
        let closed = islands::closed_bodies(space, &self.network, nodes);
        let floor = space.floor.as_ref().zip(self.explorer.as_ref());
        let pieces = floor.map(|(surface, explorer)| (surface, pieces::wanted(surface, explorer, &self.network)));
        let is_wanted = |place: usize| match (&pieces, &self.explorer) {
            _ if closed.contains(&space.body_of(place)) => false,
            (Some((surface, wanted)), _) => wanted.contains(&surface.piece_of(place as u32)),
            (None, Some(explorer)) => explorer.reaches_water(space.body_of(place)),
            (None, None) => true,
        };
        space.samples.iter().map(|sample| is_wanted(sample.place)).collect()
    }

    fn explore(
        &mut self,
        nodes: &mut Nodes<'_>,
        seeds: &mut Seeds,
        progress: Progress<'a>,
    ) -> Result<(), SurfaceError> {
        let mover = self.network.mover;
        let swims = mover.graph.level.hull(mover.hull).moves.contains(Move::Swim) && mover.graph.level.water.len() > 0;
        let water = swims.then(|| Space::of_water(Mover { by: Move::Swim, ..mover }));
        if mover.by == Move::Walk {
            let waters = water.as_ref().map(water_samples).unwrap_or_default();
            let explorer = self.explorer(Depth::Crossings, &waters, nodes, seeds, progress)?;
            self.spaces.push(self.floor(&explorer));
            self.explorer = Some(explorer);
        }
        self.spaces.extend(water);
        Ok(())
    }

    /// If it guesses which floor is the level, the guess becomes the seeds of the other hulls.
    fn explorer(
        &self,
        depth: Depth,
        waters: &WaterSamples,
        nodes: &mut Nodes<'_>,
        seeds: &mut Seeds,
        progress: Progress<'a>,
    ) -> Result<Explorer<'a>, SurfaceError> {
        let Mover { graph, hull, within, .. } = self.network.mover;
        let survey = Survey { graph, hull, depth, within: within.copied(), may_guess: seeds.are_missing, progress };
        let explorer = Explorer::new(survey, &seeds.points, waters)?;
        if seeds.are_missing {
            nodes.found.guessed_from.extend(explorer.guessed_from());
            seeds.points.extend(explorer.seeds().iter().map(|&at| graph.to_map_axes(at)));
            seeds.are_missing = explorer.seeds().is_empty();
        }
        Ok(explorer)
    }

    fn floor(&self, explorer: &Explorer<'_>) -> Space<'a> {
        let goals = explorer.goals().filter(|goal| goal.annex.is_none()).map(|goal| goal.pose);
        Space::of_floor(self.network.mover, explorer.surface(), &Vec::from_iter(goals))
    }

    /// The new nodes will be seeds once they are in the map. Returns whether they lead to more space.
    fn explore_from_new_nodes(&mut self, nodes: &mut Nodes<'_>, seeds: &mut Seeds) -> Result<bool, SurfaceError> {
        if self.network.mover.by == Move::Fly {
            if self.seen.replace(nodes.len()) == Some(nodes.len()) {
                return Ok(false);
            }
            let (before, air) = (self.spaces[0].places.len(), self.air(nodes, seeds)?);
            self.spaces[0] = air;
            return Ok(self.spaces[0].places.len() != before);
        }
        let is_new = |&(node, pose): &(usize, Pose)| pose.stance == Stance::Standing && nodes.id_of(node).is_none();
        let feet = Vec::from_iter(self.network.usable().filter(is_new).map(|(_, pose)| pose.at));
        let has_grown = self.explorer.as_mut().map_or(Ok(false), |explorer| explorer.add_seeds(&feet))?;
        if let Some(explorer) = self.explorer.as_ref().filter(|_| has_grown) {
            self.spaces[0] = self.floor(explorer);
        }
        Ok(has_grown)
    }

    /// The air that a flight reaches from the seeds, the player starts, and the nodes of any hull.
    fn air(&self, nodes: &mut Nodes<'_>, seeds: &mut Seeds) -> Result<Space<'a>, SurfaceError> {
        let mover @ Mover { graph, hull, .. } = self.network.mover;
        let is_seed = |&node: &usize| match nodes.suggestion(node) {
            // Another flyer's node may be an island for this one, until a turn has shown that it is not.
            Some(new) => new.kind != NodeKind::Air || Some(node) < self.seen,
            None => !nodes.is_made(node) && nodes.id_of(node).is_some_and(|id| graph.nodes[id].linked),
        };
        let usable = (0..nodes.len()).filter(is_seed).filter(|&node| !nodes.is_barred(node, hull));
        let mut points = Vec::from_iter(usable.map(|node| nodes.position(node)));
        points.extend(graph.level.starts.iter().map(|&at| graph.to_z_up(at)));
        if points.is_empty() && seeds.are_missing {
            self.explorer(Depth::Floor, &WaterSamples::default(), nodes, seeds, Progress::default())?;
        }
        points.extend(seeds.points.iter().map(|&at| graph.to_z_up(at)));
        let height = Vec3::Z * graph.level.hull(hull).height;
        let aloft = |at: Vec3| mover.pose(at).or_else(|| mover.pose(at + height));
        Ok(Space::of_air(mover, &Vec::from_iter(points.into_iter().filter_map(aloft))))
    }
}
