//! Estimates the work of linking from the positions of the nodes, and refuses a map that needs too much time or memory.

use std::cmp::Reverse;

use glam::{IVec2, Vec2, Vec3};
use rustc_hash::FxHashMap;

use super::Override;
use super::hulls::HullSettings;
use super::nodes::NodeBuilder;
use super::tile_density::TileDensity;
use crate::base::collision::{Tag, Tiles};
use crate::base::diagnostic::{Diagnostic, Span};
use crate::base::geometry::{Bounds, Move};
use crate::compiler::import::{Advice, Inputs};
use crate::compiler::limits::{self, Exceeded, Meter};
use crate::runtime::graph::{Node, NodeKind, SolidSource};
use crate::runtime::level::Settings;

const CROWDED: Advice<'_> = Advice {
    ron: "spread the nodes out or lower `link_range`, and check the map's `units`",
    entities: "spread the nodes out, or delete some",
    gltf: "spread the nodes out or delete some, and check that the scene is in metres",
};
const DETAIL_HINT: &str = "use a larger `cell` or `spacing`, fewer pixels, or smaller and simpler shapes";

/// Counts the nodes in each square of a grid. A node can link only to nodes in its own square or the eight around it.
struct DensityGrid {
    /// Z-up.
    positions: Vec<Vec3>,
    side: f32,
    counts: FxHashMap<IVec2, usize>,
}

impl DensityGrid {
    fn new(positions: Vec<Vec3>, side: f32) -> DensityGrid {
        let mut grid = DensityGrid { positions, side, counts: FxHashMap::default() };
        for &at in &grid.positions {
            *grid.counts.entry(grid.square(at.truncate())).or_default() += 1;
        }
        grid
    }

    fn square(&self, at: Vec2) -> IVec2 {
        (at / self.side).floor().as_ivec2()
    }

    fn around(square: IVec2) -> impl Iterator<Item = IVec2> {
        (0..9).map(move |index| square + IVec2::new(index % 3, index / 3) - 1)
    }

    fn count_around(&self, square: IVec2) -> usize {
        DensityGrid::around(square).filter_map(|near| self.counts.get(&near)).sum()
    }

    /// Returns the count of each occupied square in or beside the box, and the number of squares visited.
    fn counts_near(&self, bounds: Bounds) -> (Vec<usize>, usize) {
        let (first, last) = (self.square(bounds.min.truncate()) - 1, self.square(bounds.max.truncate()) + 1);
        let squares = (last - first + 1).as_u64vec2().element_product();
        if squares < self.counts.len() as u64 {
            let all = (first.y..=last.y).flat_map(|y| (first.x..=last.x).map(move |x| IVec2::new(x, y)));
            return (all.filter_map(|square| self.counts.get(&square).copied()).collect(), squares as usize);
        }
        let near = self.counts.iter().filter(|&(&square, _)| square.clamp(first, last) == square);
        (near.map(|(_, &count)| count).collect(), self.counts.len())
    }
}

/// The numbers of other nodes near one node.
#[derive(Default)]
struct Neighbours {
    /// The nodes that the pair search visits, at any height.
    in_column: usize,
    /// The nodes that may be within link range after settling.
    in_range: usize,
    /// The nodes that may be at the same position after settling.
    coincident: usize,
}

pub(super) fn check(
    overrides: &[Override],
    nodes: &NodeBuilder,
    hulls: &HullSettings,
    tiles: &Tiles,
    solids: &[SolidSource],
    inputs: &Inputs,
) -> Result<(), Diagnostic> {
    check_overrides(overrides)?;

    let (mut settings, inch) = (hulls.settings(), hulls.frame.units.inch() as f32);
    if !hulls.list.iter().any(|hull| hull.moves.contains(Move::Fly)) {
        settings.air_link_range = 0.0;
    }
    let range = settings.link_range.max(settings.air_link_range);
    let width = hulls.list.iter().map(|hull| hull.width).fold(0.0, f32::max);
    // This is the radius of the pair search. It exceeds the range because a climbing hull is offset from its node.
    let side = range + 2.0 * (width + 16.0 * inch);
    let grid = DensityGrid::new(nodes.list.iter().map(|node| hulls.frame.up.to_z_up(node.at)).collect(), side);
    let count_neighbours = |node, near: &[usize]| count_neighbours(node, near, &nodes.list, &grid, settings, inch);
    check_density(&grid, hulls.list.len(), count_neighbours).map_err(|(node, why)| {
        Diagnostic::over_limit(&nodes.sites[node].span(), why).advise(&CROWDED).located(nodes.list[node].at)
    })?;
    let longest = range.min(Bounds::of(grid.positions.iter().copied()).size().truncate().length());
    check_generated(tiles, &grid, longest.into(), width.into(), &inputs.meters.comparisons).map_err(|(tag, why)| {
        let origin = &solids[tag.owner as usize].origin;
        let file = inputs.record[origin.file as usize].path.as_str();
        Diagnostic::over_limit(&Span::line(&file.into(), origin.line), why).help(DETAIL_HINT)
    })
}

/// Checks the limits on nearby nodes and on pairs. An error has the index of the node to report it at.
fn check_density(
    grid: &DensityGrid,
    hull_count: usize,
    count_neighbours: impl Fn(usize, &[usize]) -> Neighbours,
) -> Result<(), (usize, Exceeded)> {
    // The counts per square are upper bounds, and are enough to accept most maps.
    let (mut most, mut pairs) = (0, 0);
    for (&square, &count) in &grid.counts {
        let around = grid.count_around(square);
        (most, pairs) = (around.max(most), pairs + count as u64 * around as u64);
    }
    if limits::COINCIDENT_NODES.check(most).and(limits::PAIRS.check(pairs * hull_count as u64)).is_ok() {
        return Ok(());
    }

    let mut members: FxHashMap<IVec2, Vec<usize>> = FxHashMap::default();
    for (node, at) in grid.positions.iter().enumerate() {
        members.entry(grid.square(at.truncate())).or_default().push(node);
    }
    // The fullest squares come first, since they are the likeliest to exceed a limit.
    let mut squares = Vec::from_iter(&members);
    squares.sort_unstable_by_key(|(_, own)| (Reverse(own.len()), own[0]));
    let pairs = Meter::new(limits::PAIRS);
    for (&square, own) in squares {
        // The nodes in one quarter of a square are all in each other's columns.
        limits::NODES_IN_COLUMN.check(own.len() / 4).map_err(|why| (own[own.len() / 2], why))?;
        let near = Vec::from_iter(DensityGrid::around(square).filter_map(|near| members.get(&near)).flatten().copied());
        for &node in own {
            let Neighbours { in_column, in_range, coincident } = count_neighbours(node, &near);
            let checked = limits::NODES_IN_RANGE.check(in_range).and(limits::COINCIDENT_NODES.check(coincident));
            let checked = checked.and(limits::NODES_IN_COLUMN.check(in_column)).and(pairs.add(in_range * hull_count));
            checked.map_err(|why| (node, why))?;
        }
    }
    Ok(())
}

fn count_neighbours(
    node: usize,
    near: &[usize],
    nodes: &[Node],
    grid: &DensityGrid,
    settings: Settings,
    inch: f32,
) -> Neighbours {
    let mut counts = Neighbours::default();
    for &other in near.iter().filter(|&&other| other != node) {
        let offset = grid.positions[other] - grid.positions[node];
        if offset.truncate().length() > grid.side {
            continue;
        }
        let (range, fall) = match [nodes[node].kind, nodes[other].kind] {
            [NodeKind::Air, NodeKind::Air] => (settings.air_link_range, 0.0),
            [NodeKind::Air, _] | [_, NodeKind::Air] => (settings.air_link_range, settings.settle_depth),
            _ => (settings.link_range, settings.settle_depth),
        };
        let least_distance = offset.with_z((offset.z.abs() - fall).max(0.0)).length();
        let may_link = nodes[node].linked && nodes[other].linked;
        counts.in_column += 1;
        counts.in_range += usize::from(may_link && least_distance <= range);
        counts.coincident += usize::from(may_link && least_distance <= inch);
    }
    counts
}

/// Checks the faces of terrains and scatters near the nodes. A build keeps every tile that a probe touches.
fn check_generated(
    tiles: &Tiles,
    grid: &DensityGrid,
    link_length: f64,
    hull_width: f64,
    comparisons: &Meter,
) -> Result<(), (Tag, Exceeded)> {
    let terrains = tiles.terrains.iter().map(|(tag, terrain)| (*tag, TileDensity::of_terrain(terrain)));
    let scatters = tiles.scatters.iter().map(|(tag, scatter)| (*tag, TileDensity::of_scatter(scatter)));
    let total = Meter::new(limits::GENERATED_NEAR_NODES);
    for (tag, density) in terrains.chain(scatters) {
        let (counts, visited) = grid.counts_near(density.bounds);
        let (nodes, along_link) = (counts.iter().sum::<usize>() as f64, density.faces_along(link_length, hull_width));
        let in_squares = counts.len() as f64 * density.faces_along(0.0, grid.side.into());
        let near = in_squares.min(nodes * nodes * along_link).min(density.face_count());
        let checked = limits::GENERATED_ALONG_A_LINK.check(along_link.min(near) as u64).and(total.add(near as u64));
        checked.and(comparisons.add(visited)).map_err(|why| (tag, why))?;
    }
    Ok(())
}

/// Limits the overrides on one node, because the compiler compares each of them with all the node's links.
fn check_overrides(overrides: &[Override]) -> Result<(), Diagnostic> {
    let mut counts = FxHashMap::<_, usize>::default();
    for each in overrides {
        for end in [each.from, each.to] {
            let count = counts.entry(end).and_modify(|count| *count += 1).or_insert(1);
            limits::OVERRIDES_AT_A_NODE.check(*count).map_err(|why| Diagnostic::over_limit(&each.site.span(), why))?;
        }
    }
    Ok(())
}
