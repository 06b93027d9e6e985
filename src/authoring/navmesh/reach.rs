//! Explores what a hull can reach from its seeds.
//!
//! The search is breadth-first. A walk reaches a whole piece of floor. From each piece, crossings and the links of
//! teleporters, pads and lifts lead to more pieces, and to annexes. An *annex* is a connected set of places that are not
//! on the surface: a body of water, a ladder, or one point where the hull fits though the voxels show no floor.

use std::collections::BTreeMap;

use glam::Vec3;
use rayon::prelude::*;

use super::crossings::{Crossing, CrossingFinder, End, Owner, Place, Span};
use super::fixtures::{self, RUNG_SPACING};
use super::grid::{CLUSTER, middle_of};
use super::seeds::StartPoints;
use super::stitcher::TileStitcher;
use super::tile::TileBuilder;
use super::{Piece, Progress, Surface, SurfaceError, validate};
use crate::base::geometry::{Bounds, Move};
use crate::runtime::graph::Graph;
use crate::runtime::level::HullId;
use crate::runtime::probe::{Pose, Prober, Scratch, Stance};

/// The share of the work that is taken to go on building tiles.
const TILES_SHARE: f32 = 0.6;
/// Progress is reported after this many clusters.
const BATCH: usize = 256;

/// The water that a hull can swim in, as points of a lattice.
#[derive(Default)]
pub(crate) struct WaterSamples {
    pub spacing: f32,
    /// For each connected body, its points that are beside the water's surface or a solid.
    pub bodies: Vec<Vec<Pose>>,
}

/// How much an [`Explorer`] looks for.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Depth {
    /// The floor that walks reach.
    Walks,
    /// The floor that any move but flight reaches.
    Floor,
    /// That floor, and also the crossings that lead back to places already reached.
    Crossings,
}

/// What to explore.
#[derive(Clone, Copy)]
pub(crate) struct Survey<'a> {
    pub graph: &'a Graph,
    pub hull: HullId,
    pub depth: Depth,
    /// Floor outside this box is marked as excluded, and floor far from it is not built.
    pub within: Option<Bounds>,
    /// Whether to guess which floor is the level, if the hull has nothing to start from.
    pub may_guess: bool,
    pub progress: Progress<'a>,
}

struct Annex {
    places: Vec<Place>,
    is_reached: bool,
}

impl<'a> Survey<'a> {
    /// Of the whole level, with no report of progress.
    pub fn new(graph: &'a Graph, hull: HullId, depth: Depth) -> Survey<'a> {
        Survey { graph, hull, depth, within: None, may_guess: true, progress: Progress::default() }
    }
}

pub(crate) struct Explorer<'a> {
    survey: Survey<'a>,
    stitcher: TileStitcher<'a>,
    span: Span,
    /// The bodies of water come first, in their own order.
    annexes: Vec<Annex>,
    /// The two ends of each link that was made for an entity.
    made_links: Vec<[Owner; 2]>,
    goals: Vec<(Pose, Owner)>,
    seeds: Vec<Vec3>,
    guessed_from: Vec<Piece>,
    crossings: Vec<Crossing>,
}

impl<'a> Explorer<'a> {
    /// Explores from the mapper's nodes, the player starts and the seeds. Skips seeds where the hull cannot be.
    pub fn new(survey: Survey<'a>, seeds: &[[f32; 3]], waters: &WaterSamples) -> Result<Explorer<'a>, SurfaceError> {
        let Survey { graph, hull, within, progress, .. } = survey;
        let builder = TileBuilder::new(graph, hull, within);
        let span = Span::new(builder, waters.spacing.max(RUNG_SPACING * graph.units().inch() as f32));
        let stitcher = TileStitcher::new(builder, progress.part(0.0, TILES_SHARE));
        let (annexes, made_links, goals, feet, guessed_from, crossings) = Default::default();
        let mut explorer =
            Explorer { survey, stitcher, span, annexes, made_links, goals, seeds: feet, guessed_from, crossings };

        let StartPoints { mut feet, swimming, are_missing } = StartPoints::new(builder, seeds);
        if are_missing && survey.may_guess {
            explorer.guessed_from = Surface::of(explorer.stitcher.everything()?, builder).rank_pieces(graph);
            let taken = explorer.guessed_from.iter().filter(|piece| piece.taken);
            feet.extend(taken.map(|piece| graph.to_z_up(piece.at)));
        }
        let annexes =
            if survey.depth == Depth::Walks { Vec::new() } else { explorer.add_annexes(waters, &swimming)? };
        explorer.explore(&feet, annexes)?;
        for piece in &mut explorer.guessed_from {
            let under = explorer.stitcher.under(&[graph.to_z_up(piece.at)])?;
            piece.taken |= under.into_iter().flatten().any(|rect| explorer.stitcher.is_reached(rect));
        }
        Ok(explorer)
    }

    /// Explores from more places where the hull stands. Returns whether that reaches more floor.
    pub fn add_seeds(&mut self, feet: &[Vec3]) -> Result<bool, SurfaceError> {
        let under = self.stitcher.under(feet)?;
        let is_new = |rect: Option<u32>| rect.is_some_and(|rect| !self.stitcher.is_reached(rect));
        let new = Vec::from_iter(feet.iter().zip(under).filter(|&(_, rect)| is_new(rect)).map(|(&at, _)| at));
        self.explore(&new, Vec::new())?;
        Ok(!new.is_empty())
    }

    pub fn surface(&self) -> Surface {
        let surface = Surface::of(self.stitcher.reached(), self.stitcher.builder);
        let seeded = self.seeds.iter().filter_map(|&at| surface.piece_at(at)).collect();
        Surface { guessed_from: self.guessed_from.clone(), seeded, ..surface }
    }

    /// Where the hull stands at each seed, or on each piece that was guessed.
    pub fn seeds(&self) -> &[Vec3] {
        &self.seeds
    }

    pub fn guessed_from(&self) -> &[Piece] {
        &self.guessed_from
    }

    /// In an order that does not depend on where the search began.
    pub fn crossings(&self) -> &[Crossing] {
        &self.crossings
    }

    /// Where the hull stands to use each item, button, start and exit that it can reach.
    pub fn goals(&self) -> impl Iterator<Item = End> {
        let end = |&(pose, owner): &(Pose, Owner)| End { pose, annex: owner.annex() };
        self.goals.iter().filter(|&&(_, owner)| self.is_reached(owner)).map(end)
    }

    pub fn reaches_water(&self, body: usize) -> bool {
        self.annexes[body].is_reached
    }

    fn is_reached(&self, owner: Owner) -> bool {
        match owner {
            Owner::Rect(rect) => self.stitcher.is_reached(rect),
            Owner::Annex(annex) => self.annexes[annex as usize].is_reached,
        }
    }

    fn add_annex(&mut self, poses: &[Pose], cluster_side: f32) -> Owner {
        let annex = self.annexes.len() as u32;
        let places = poses.iter().map(|&pose| Place::in_annex(annex, pose, cluster_side)).collect();
        self.annexes.push(Annex { places, is_reached: false });
        Owner::Annex(annex)
    }

    /// Adds the water, the ladders, the made links and the goals. Returns the annexes that hold a seed.
    fn add_annexes(&mut self, waters: &WaterSamples, swimming: &[Pose]) -> Result<Vec<Owner>, SurfaceError> {
        let TileBuilder { graph, hull, grid, .. } = self.stitcher.builder;
        for body in &waters.bodies {
            self.add_annex(body, (CLUSTER as f32 * grid.cell).max(4.0 * waters.spacing));
        }
        let mut seeded = Vec::new();
        for (rungs, is_the_mappers) in fixtures::ladders(graph, hull) {
            // Each rung is a cluster, since each may be a landing.
            let ladder = self.add_annex(&rungs, grid.cell);
            seeded.extend(is_the_mappers.then_some(ladder));
        }
        seeded.extend(self.owners_of(swimming)?);
        let ends = self.owners_of(fixtures::made_links(graph, hull).as_flattened())?;
        self.made_links = ends.as_chunks().0.to_vec();
        let goals = fixtures::goals(graph, hull);
        self.goals = goals.iter().copied().zip(self.owners_of(&goals)?).collect();
        Ok(seeded)
    }

    /// For each pose, the rectangle or the water that the hull can go straight to and from. Failing that, it is a new
    /// annex.
    fn owners_of(&mut self, poses: &[Pose]) -> Result<Vec<Owner>, SurfaceError> {
        let TileBuilder { graph, hull, grid, .. } = self.stitcher.builder;
        let under = self.stitcher.under(&Vec::from_iter(poses.iter().map(|pose| pose.at)))?;
        let owner = |prober: &mut Prober<'_>, pose: Pose, rect: Option<u32>| {
            if pose.stance == Stance::Swimming {
                let places = self.annexes.iter().flat_map(|annex| &annex.places);
                let mut wet = Vec::from_iter(places.filter(|place| place.stance() == Stance::Swimming));
                wet.sort_by_cached_key(|place| place.at.distance_squared(pose.at).to_bits());
                let mut swims = |to: &Place| prober.attempt(Move::Swim, pose, Pose { at: to.at, ..pose }).is_ok();
                return wet.into_iter().take(8).find(|to| swims(to)).map(|place| place.owner);
            }
            let floor = self.stitcher.rect(rect?);
            let cell = floor.point(grid, middle_of(floor.nearest_cell(grid.to_lattice(pose.at.truncate()))));
            let on_floor = validate::stand_on_rect(prober, grid, cell)?;
            validate::walks_both_ways(prober, pose, on_floor).then_some(Owner::Rect(rect?))
        };
        let with_prober = |scratch: &mut Scratch, (&pose, rect): (&Pose, Option<u32>)| {
            graph.level.prober(hull, scratch).with_platforms(&|_| true, |prober| owner(prober, pose, rect))
        };
        let found: Vec<Option<Owner>> = poses.par_iter().zip(under).map_init(Scratch::default, with_prober).collect();
        let mut added = BTreeMap::new();
        let mut alone = |pose: Pose| {
            *added.entry(pose.at.to_array().map(f32::to_bits)).or_insert_with(|| self.add_annex(&[pose], grid.cell))
        };
        Ok(poses.iter().zip(found).map(|(&pose, owner)| owner.unwrap_or_else(|| alone(pose))).collect())
    }

    fn explore(&mut self, feet: &[Vec3], mut entered: Vec<Owner>) -> Result<(), SurfaceError> {
        self.seeds.extend(feet);
        entered.extend(self.stitcher.under(feet)?.into_iter().flatten().map(Owner::Rect));
        let mut done = 0;
        while !entered.is_empty() {
            let sources = self.enter(&entered)?;
            if self.survey.depth == Depth::Walks {
                break;
            }
            entered = self.cross_from(sources, &mut done)?;
            entered.extend(self.made_links.iter().filter(|&&[from, _]| self.is_reached(from)).map(|&[_, to]| to));
            entered.retain(|&owner| !self.is_reached(owner));
        }
        let bits = |end: End| end.pose.at.to_array().map(f32::to_bits);
        self.crossings.sort_by_key(|crossing| (bits(crossing.from), bits(crossing.to)));
        Ok(())
    }

    /// Marks the whole of each piece and annex, and returns the places that are newly reached.
    fn enter(&mut self, owners: &[Owner]) -> Result<Vec<Place>, SurfaceError> {
        let mut rects = self.stitcher.walk_from(&Vec::from_iter(owners.iter().filter_map(|owner| owner.rect())))?;
        rects.sort_unstable();
        let mut places = Vec::from_iter(rects.into_iter().map(|rect| Place::on_rect(&self.stitcher, rect)));
        for annex in owners.iter().filter_map(|owner| owner.annex()) {
            let Annex { places: own, is_reached } = &mut self.annexes[annex as usize];
            if !std::mem::replace(is_reached, true) {
                places.extend_from_slice(own);
            }
        }
        Ok(places)
    }

    /// Records the crossings from these places, and returns where they end. `done` counts the places for progress.
    fn cross_from(&mut self, mut sources: Vec<Place>, done: &mut usize) -> Result<Vec<Owner>, SurfaceError> {
        sources.sort_by_key(|place| place.cluster);
        let clusters = Vec::from_iter(sources.chunk_by(|a, b| a.cluster == b.cluster));
        let around = |cluster: &&[Place]| self.span.around(Bounds::of(cluster.iter().map(|place| place.at)));
        let rects = self.stitcher.rects_in(clusters.iter().map(around))?;
        let is_wanted = |owner: Owner| self.survey.depth == Depth::Crossings || !self.is_reached(owner);
        let floor = rects.into_iter().filter(|&rect| is_wanted(Owner::Rect(rect)));
        let annexes = self.annexes.iter().flat_map(|annex| &annex.places).filter(|place| is_wanted(place.owner));
        let targets = Vec::from_iter(floor.map(|rect| Place::on_rect(&self.stitcher, rect)).chain(annexes.cloned()));

        let (finder, mut found) = (CrossingFinder::new(&self.stitcher, self.span, &targets), Vec::new());
        for batch in clusters.chunks(BATCH) {
            let leaving = |scratch: &mut Scratch, cluster: &&[Place]| finder.leaving(cluster, scratch);
            found.par_extend(batch.par_iter().map_init(Scratch::default, leaving).flatten_iter());
            *done += batch.iter().map(|cluster| cluster.len()).sum::<usize>();
            self.survey.progress.part(TILES_SHARE, 1.0).report(*done, self.stitcher.rect_count());
        }
        self.crossings.extend(found.iter().map(|&(crossing, _)| crossing));
        Ok(found.into_iter().map(|(_, owner)| owner).collect())
    }
}
