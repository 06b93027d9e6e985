//! Refuses a map whose linking would take too long or too much memory, by looking at where its nodes are.

use std::cmp::Reverse;

use glam::{DVec2, IVec2, Vec2, Vec3};
use rustc_hash::FxHashMap;

use super::tile_density::Spread;
use super::{Loader, Override};
use crate::base::diagnostic::{Diagnostic, Span};
use crate::base::geometry::{Bounds, Hull, Move};
use crate::compiler::import::Advice;
use crate::compiler::limits::{self, Exceeded, Meter};
use crate::runtime::graph::NodeKind;
use crate::runtime::level::Settings;

const CROWDED: Advice<'_> = Advice {
    ron: "spread the nodes out or lower `link_range`, and check the map's `units`",
    entities: "spread the nodes out, or delete some",
    gltf: "spread the nodes out or delete some, and check that the scene is in metres",
};
const DETAIL_HINT: &str = "use a larger `cell` or `spacing`, fewer pixels, or smaller and simpler shapes";

/// The nodes, counted in squares so large that a node's pairs lie in its own and the eight round it.
struct DensityGrid {
    /// Z-up.
    places: Vec<Vec3>,
    side: f32,
    counts: FxHashMap<IVec2, usize>,
}

impl DensityGrid {
    fn new(places: Vec<Vec3>, side: f32) -> DensityGrid {
        let mut census = DensityGrid { places, side, counts: FxHashMap::default() };
        for &at in &census.places {
            *census.counts.entry(census.square(at.truncate())).or_default() += 1;
        }
        census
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

    /// The count of each square with nodes in or beside the box, and how many squares were looked at.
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

/// Counts of the nodes round one node.
#[derive(Default)]
struct Neighbours {
    /// Those that the compiler will look at.
    column: usize,
    /// Those that may be in range once they have settled.
    crowd: usize,
    /// Those that may then be in the same place.
    pose: usize,
}

impl Loader<'_> {
    pub(super) fn check_workload(
        &self,
        hulls: &[Hull],
        settings: Settings,
        overrides: &[Override],
    ) -> Result<(), Diagnostic> {
        check_overrides(overrides)?;

        let flies = hulls.iter().any(|hull| hull.moves.contains(Move::Fly));
        let air_range = if flies { settings.air_link_range } else { 0.0 };
        let (range, width) =
            (settings.link_range.max(air_range), hulls.iter().map(|hull| hull.width).fold(0.0, f32::max));
        // As far as the compiler looks: a climber hangs off its node.
        let side = range + 2.0 * (width + 16.0 * self.frame.units.inch() as f32);
        let census = DensityGrid::new(self.nodes.iter().map(|node| self.frame.up.to_z_up(node.at)).collect(), side);
        self.check_crowds(&census, hulls.len(), Settings { air_link_range: air_range, ..settings }).map_err(
            |(node, why)| {
                let error = Diagnostic::over_limit(&self.node_sites[node].span(), why);
                error.advise(&CROWDED).located(self.nodes[node].at)
            },
        )?;
        let longest = range.min(Bounds::of(census.places.iter().copied()).size().truncate().length());
        self.check_generated(&census, longest.into(), width.into())
    }

    fn check_crowds(&self, census: &DensityGrid, hulls: usize, settings: Settings) -> Result<(), (usize, Exceeded)> {
        let (most, pairs) = census.counts.iter().fold((0, 0), |(most, pairs), (&square, &count)| {
            let around = census.count_around(square);
            (around.max(most), pairs + count as u64 * around as u64)
        });
        if limits::SPOT.check(most).and(limits::PAIRS.check(pairs * hulls as u64)).is_ok() {
            return Ok(());
        }

        let mut members: FxHashMap<IVec2, Vec<usize>> = FxHashMap::default();
        for (node, at) in census.places.iter().enumerate() {
            members.entry(census.square(at.truncate())).or_default().push(node);
        }
        // The fullest first, where a refusal is likeliest.
        let mut squares = Vec::from_iter(&members);
        squares.sort_unstable_by_key(|(_, own)| (Reverse(own.len()), own[0]));
        let pairs = Meter::new(limits::PAIRS);
        for (&square, own) in squares {
            // The nodes in a quarter of a square are all around each other.
            limits::COLUMN.check(own.len() / 4).map_err(|why| (own[own.len() / 2], why))?;
            let near =
                Vec::from_iter(DensityGrid::around(square).filter_map(|near| members.get(&near)).flatten().copied());
            for &node in own {
                let Neighbours { column, crowd, pose } = self.neighbours(node, &near, census, settings);
                let checked = limits::CROWD.check(crowd).and(limits::SPOT.check(pose));
                let checked = checked.and(limits::COLUMN.check(column)).and(pairs.add(crowd * hulls));
                checked.map_err(|why| (node, why))?;
            }
        }
        Ok(())
    }

    fn neighbours(&self, node: usize, near: &[usize], census: &DensityGrid, settings: Settings) -> Neighbours {
        let (own, inch, mut counts) = (&self.nodes[node], self.frame.units.inch() as f32, Neighbours::default());
        for &other in near.iter().filter(|&&other| other != node) {
            let apart = census.places[other] - census.places[node];
            if apart.truncate().length() > census.side {
                continue;
            }
            let (range, fall) = match [own.kind, self.nodes[other].kind] {
                [NodeKind::Air, NodeKind::Air] => (settings.air_link_range, 0.0),
                [NodeKind::Air, _] | [_, NodeKind::Air] => (settings.air_link_range, settings.settle_depth),
                _ => (settings.link_range, settings.settle_depth),
            };
            let (least, may_link) =
                (apart.with_z((apart.z.abs() - fall).max(0.0)).length(), own.linked && self.nodes[other].linked);
            counts.column += 1;
            counts.crowd += usize::from(may_link && least <= range);
            counts.pose += usize::from(may_link && least <= inch);
        }
        counts
    }

    /// A few numbers can ask for any amount of ground, and a build keeps every tile that a probe touches.
    fn check_generated(&self, census: &DensityGrid, link_length: f64, width: f64) -> Result<(), Diagnostic> {
        let terrains = self.tiles.terrains.iter().map(|(tag, terrain)| (tag, Spread::of_terrain(terrain)));
        let scatters = self.tiles.scatters.iter().map(|(tag, scatter)| (tag, Spread::of_scatter(scatter)));
        let total = Meter::new(limits::GENERATED_NEAR_NODES);
        for (tag, spread) in terrains.chain(scatters) {
            let (counts, looked_at) = census.counts_near(spread.bounds);
            let (nodes, along) = (counts.iter().sum::<usize>() as f64, faces_along(&spread, link_length, width));
            let in_squares = counts.len() as f64 * faces_along(&spread, 0.0, census.side.into());
            let near =
                in_squares.min(nodes * nodes * along).min(spread.tiles.element_product() * spread.faces_in_a_tile);
            let checked = limits::GENERATED_ALONG_A_LINK.check(along.min(near) as u64).and(total.add(near as u64));
            checked.and(self.inputs.meters.comparisons.add(looked_at)).map_err(|why| {
                let origin = &self.solids[tag.owner as usize].origin;
                let file = self.inputs.record[origin.file as usize].path.as_str();
                Diagnostic::over_limit(&Span::line(&file.into(), origin.line), why).help(DETAIL_HINT)
            })?;
        }
        Ok(())
    }
}

/// About how many faces are in the tiles that a square of that width touches, as it moves so far.
fn faces_along(spread: &Spread, length: f64, width: f64) -> f64 {
    let in_tiles = |length: f64| DVec2::splat(length) / spread.tile_size.max(DVec2::splat(f64::MIN_POSITIVE));
    let (across, along) =
        ((in_tiles(width + 2.0 * spread.overhang) + 1.0).min(spread.tiles), in_tiles(length).min(spread.tiles));
    let tiles = across.element_product() + along.x * across.y + along.y * across.x;
    tiles.min(spread.tiles.element_product()) * spread.faces_in_a_tile
}

/// Each of a node's overrides is held against all its links.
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
