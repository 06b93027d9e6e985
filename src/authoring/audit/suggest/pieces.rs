//! Chooses the pieces of floor that are covered with nodes. Any other gets a node only where a route must cross it.

use std::collections::HashSet;

use petgraph::graphmap::DiGraphMap;
use petgraph::visit::{Dfs, Walker};

use super::network::Network;
use crate::authoring::navmesh::{End, Explorer, Surface};
use crate::base::geometry::Move;

/// The least area, in hull footprints, of a piece with a way back. A smaller one is a crate's top or a ledge, which a
/// route can jump to without a node.
const LEAST_AREA: f32 = 16.0;
/// A piece with no way back must have this area, or this mean breadth in hull widths. Anything less is a pit, a trench
/// or a gap behind the scenery, and not a room.
const ONE_WAY_AREA: f32 = 256.0;
const ONE_WAY_BREADTH: f32 = 4.0;
/// The width of a person, in inches.
const PERSON: f32 = 32.0;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Part {
    /// Stands for all the pieces that have a node or a seed.
    Home,
    Piece(u32),
    Annex(u32),
}

/// The labels of the pieces that hold a seed, a node, a goal or the end of a ladder, that are large, or that a
/// walk leads to.
pub(super) fn wanted(surface: &Surface, explorer: &Explorer<'_>, network: &Network<'_>) -> HashSet<u32> {
    let (sizes, width) = (surface.piece_sizes(), network.mover.width());
    let standing = network.usable().filter(|&(_, pose)| network.mover.suits(pose));
    let mut wanted = HashSet::from_iter(standing.filter_map(|(_, pose)| surface.piece_at(pose.at)));
    wanted.extend(sizes.keys().filter(|&&piece| surface.is_seeded(piece)));

    let piece = |end: End| surface.piece_at(end.pose.at).filter(|_| end.annex.is_none());
    let part = |end: End| end.annex.map(Part::Annex).or_else(|| piece(end).map(Part::Piece));
    let crossings = explorer.crossings().iter();
    let backwards = crossings.clone().filter_map(|crossing| part(crossing.to).zip(part(crossing.from)));
    let backwards = backwards.chain(wanted.iter().map(|&piece| (Part::Home, Part::Piece(piece))));
    let backwards = DiGraphMap::<Part, ()>::from_edges(backwards);
    let with_a_way_back: HashSet<Part> = Dfs::new(&backwards, Part::Home).iter(&backwards).collect();

    // A trench is no room for being large to a rat.
    let widest = network.mover.graph.hulls().iter().map(|hull| hull.width).fold(width, f32::max);
    let unit = width.max(widest.min(PERSON * network.mover.graph.units().inch() as f32));
    let is_large = |&(piece, [area, outline]): &(u32, [f32; 2])| match with_a_way_back.contains(&Part::Piece(piece)) {
        true => area >= LEAST_AREA * width * width,
        false => area >= ONE_WAY_AREA * unit * unit || 2.0 * area / outline >= ONE_WAY_BREADTH * unit,
    };
    wanted.extend(sizes.into_iter().filter(is_large).map(|(piece, _)| piece));
    // The voxels miss a narrow gap or stair, and the floor beyond it is then a piece of its own.
    let is_on_the_way = |end: End| piece(end).is_some_and(|piece| wanted.contains(&piece));
    let walks = crossings.clone().filter(|crossing| crossing.by == Move::Walk && is_on_the_way(crossing.from));
    let beyond = walks.filter_map(|crossing| piece(crossing.to));
    wanted.extend(Vec::from_iter(beyond.filter(|&piece| with_a_way_back.contains(&Part::Piece(piece)))));
    let by_ladders = crossings.filter(|crossing| crossing.by == Move::Climb).map(|crossing| crossing.to);
    wanted.extend(by_ladders.chain(explorer.goals()).filter_map(piece));
    wanted
}
