//! Partitions a tile into convex cells, each with one floor, in a BSP tree.
//!
//! A polygon's solids first divide its heights into *layers*: the ranges in which the feet may be able to rest. Each
//! layer is then a cell, or is empty, or is cut in two. The layers are cut separately, so a roof adds no cuts to a floor.
//!
//! A branch is built when a search first reaches it. Roofs and the insides of walls therefore cost almost nothing.

use std::rc::Rc;

use glam::DVec2;
use smallvec::SmallVec;

use super::cell::Cell;
use super::classify::{Finding, classify};
use super::column::{Column, overlap};
use super::polygon::{Cut, Linear, Polygon};
use super::sheet::{SheetFinder, Triangle};
use super::solids::{Part, TileSolids};
use crate::runtime::probe::floor_map::Sizes;

/// A polygon with more solids than this, or more that are not walkable triangles, is halved before any is grown.
const MAX_PARTS: usize = 512;
const MAX_OBSTACLES: usize = 32;
/// Below this depth, the floor is left in doubt.
const MAX_DEPTH: u32 = 192;
/// A unit of work is narrowing one part. A branch takes about this many more, and one for each eight of its parts.
const WORK_PER_BRANCH: usize = 8;
/// A polygon is halved at this share of its length. The true middle is too often where a solid ends.
const MIDDLE: f64 = 0.487_31;

/// The least and the greatest height.
pub(super) type Heights = [f64; 2];
type HeightList = SmallVec<[Heights; 4]>;

#[derive(Clone, Copy)]
pub(super) enum Node {
    /// The hull cannot stand here.
    Empty,
    Cell(u32),
    /// This node is the positive side of the line, and the next is the negative side.
    Cut(Linear, u32),
    /// The first node if the feet are within these heights, and the next node for other heights.
    Layer(Heights, u32),
    /// The hull overlaps a solid between these heights. This node has the others.
    Solid(Heights, u32),
    /// An index into `pending`.
    Pending(u32),
}

/// Which triangles are grown and tested by their faces. The others are tested by their bounds.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) enum Detail {
    None,
    /// All but the walkable ones, which are likely to form a sheet.
    Obstacles,
    All,
}

/// The heights that one branch of the tree deals with, and what it inherits.
#[derive(Clone, Copy)]
pub(super) struct Layer {
    pub heights: Heights,
    /// The last list of the parts that were left to other layers.
    set_aside: Option<u32>,
    pub detail: Detail,
    depth: u32,
}

/// A branch that no search has reached yet.
struct Branch {
    polygon: Polygon,
    parts: Rc<Vec<Part>>,
    layer: Layer,
    /// If false, the parts and the layer are those of a larger polygon.
    is_narrowed: bool,
}

/// The root is node 0.
pub(super) struct Tree<'a> {
    sizes: &'a Sizes,
    solids: TileSolids<'a>,
    sheets: SheetFinder,
    nodes: Vec<Node>,
    pending: Vec<Option<Branch>>,
    /// Lists of parts that are above or below a layer, each with the index of the list before it.
    set_aside: Vec<(Vec<Part>, Option<u32>)>,
    pub cells: Vec<Cell>,
    /// For each cell with a wide band, its node and its branch.
    wide_cells: Vec<Option<(u32, Branch)>>,
    /// When none is left, the rest of the floor is left in doubt. It is counted and not timed, so that the result is
    /// the same on any machine.
    work_left: usize,
}

impl<'a> Tree<'a> {
    pub fn new(solids: TileSolids<'a>, sizes: &'a Sizes, work_left: usize) -> Tree<'a> {
        let (heights, sheets) = ([f64::NEG_INFINITY, f64::INFINITY], SheetFinder::new(&solids));
        let layer = Layer { heights, set_aside: None, detail: Detail::None, depth: 0 };
        let polygon = Polygon::tile(-sizes.overlap(), sizes.tile + sizes.overlap());
        let pending = vec![Some(Branch { polygon, parts: solids.parts().into(), layer, is_narrowed: false })];
        Tree {
            sizes,
            solids,
            sheets,
            nodes: vec![Node::Pending(0)],
            pending,
            set_aside: Vec::new(),
            cells: Vec::new(),
            wide_cells: Vec::new(),
            work_left,
        }
    }

    /// Returns a node, and builds it first if it is pending.
    #[inline]
    pub fn node(&mut self, index: u32) -> Node {
        while let Node::Pending(branch) = self.nodes[index as usize] {
            self.nodes[index as usize] = self.build(index, branch);
        }
        self.nodes[index as usize]
    }

    /// Makes a cell with a wide band pending again, so that its band will be narrow along an edge that has a step.
    /// Returns false if it is narrow already.
    pub fn refine(&mut self, cell: u32, edge: usize) -> bool {
        let Some((node, mut branch)) = self.wide_cells[cell as usize].take() else { return false };
        branch.polygon.cuts[edge] = Cut::Step;
        self.pending.push(Some(branch));
        self.nodes[node as usize] = Node::Pending(self.pending.len() as u32 - 1);
        true
    }

    #[inline(never)]
    fn build(&mut self, node: u32, branch: u32) -> Node {
        let Branch { polygon, parts, mut layer, is_narrowed } =
            self.pending[branch as usize].take().expect("a branch is built once");
        layer.depth += 1;
        self.spend(WORK_PER_BRANCH + parts.len() / 8);
        if layer.depth > MAX_DEPTH || self.work_left == 0 {
            return self.add_cell(Cell::doubtful(polygon, layer.heights), None);
        }
        if is_narrowed { self.resolve(node, polygon, parts, layer) } else { self.narrow(polygon, &parts, layer) }
    }

    fn defer(&mut self, polygon: Polygon, parts: &Rc<Vec<Part>>, layer: Layer, is_narrowed: bool) -> Node {
        self.pending.push(Some(Branch { polygon, parts: parts.clone(), layer, is_narrowed }));
        Node::Pending(self.pending.len() as u32 - 1)
    }

    fn spend(&mut self, work: usize) {
        self.work_left = self.work_left.saturating_sub(work);
    }

    fn add_cell(&mut self, cell: Cell, wide: Option<(u32, Branch)>) -> Node {
        self.cells.push(cell);
        self.wide_cells.push(wide);
        Node::Cell(self.cells.len() as u32 - 1)
    }

    /// Adds nodes, and returns the index of the first.
    fn add<const N: usize>(&mut self, nodes: [Node; N]) -> u32 {
        self.nodes.extend(nodes);
        (self.nodes.len() - N) as u32
    }

    fn narrow(&mut self, polygon: Polygon, outer: &[Part], mut layer: Layer) -> Node {
        let (bounds, centre) = (polygon.bounds(), polygon.centre());
        let mut parts = Vec::with_capacity(outer.len());
        parts.extend(outer.iter().filter(|part| self.solids.reaches(part, bounds)));
        let obstacles = || parts.iter().filter(|part| !self.solids.is_walkable_triangle(part)).count();
        if layer.detail == Detail::None
            && (self.is_small(&polygon) || parts.len() <= MAX_PARTS && obstacles() <= MAX_OBSTACLES)
        {
            layer.detail = Detail::Obstacles;
        }
        parts.retain_mut(|part| {
            let needs = |own: &Triangle| if own.is_walkable { Detail::All } else { Detail::Obstacles };
            let is_deferred = self.solids.shape(part).triangle.as_ref().is_some_and(|own| needs(own) > layer.detail);
            self.spend(usize::from(!is_deferred));
            is_deferred || self.solids.narrow(part, &polygon, centre)
        });
        self.split_layers(polygon, parts.into(), layer)
    }

    fn split_layers(&mut self, polygon: Polygon, parts: Rc<Vec<Part>>, outer: Layer) -> Node {
        let solid = union(parts.iter().filter(|part| part.covers).map(|part| [part.bottom[1], part.top[0]]), 0.0);
        let (layers, mut node) = (self.layers(&parts, outer.heights, &solid), Node::Empty);
        for &heights in &solid {
            node = Node::Solid(heights, self.add([node]));
        }
        for heights in layers {
            let own = self.defer(polygon.clone(), &parts, Layer { heights, ..outer }, true);
            node = Node::Layer(heights, self.add([own, node]));
        }
        node
    }

    /// The ranges within `heights` that hold the top of a solid, have support, and are not `solid`.
    fn layers(&self, parts: &[Part], heights: Heights, solid: &[Heights]) -> HeightList {
        let (params, noise) = (&self.sizes.params, self.sizes.params.tolerance.noise());
        let exposed = parts.iter().filter(|part| !part.is_buried);
        let tops = union(exposed.map(|part| [part.top[0] - noise, part.top[1] + noise]), 0.0);
        let supports = parts.iter().filter(|part| part.may_support).map(|part| {
            [part.bottom[0] + params.body.above - params.support.above, part.top[1] + params.support.below]
        });
        let supports = union(supports, 0.0);
        let starts = std::iter::once(f64::NEG_INFINITY).chain(solid.iter().map(|range| range[1]));
        let free = starts.zip(solid.iter().map(|range| range[0]).chain([f64::INFINITY]));
        let within = |a: Heights, b: Heights| Some([a[0].max(b[0]), a[1].min(b[1])]).filter(|both| both[0] <= both[1]);
        let mut found = HeightList::new();
        for free in free.filter_map(|(low, high)| within([low - noise, high + noise], heights)) {
            for tops in tops.iter().filter_map(|&tops| within(tops, free)) {
                found.extend(supports.iter().filter_map(|&supports| within(supports, tops)));
            }
        }
        union(found.into_iter(), self.sizes.wide_band())
    }

    /// Returns the parts that may stop or support the hull in a layer.
    fn set_others_aside(&mut self, all: &[Part], mut layer: Layer) -> (Vec<Part>, Layer) {
        let (mut parts, mut others) = (Vec::with_capacity(all.len()), Vec::new());
        let ([least, most], depth) = (layer.heights, self.sizes.params.support.below);
        // A cell's band may reach above its layer, and a solid there is still in the way.
        let roof = most + self.sizes.rough_band();
        for part in all {
            let matters = part.bottom[0] < roof && part.top[1] + if part.may_support { depth } else { 0.0 } >= least;
            if matters { &mut parts } else { &mut others }.push(*part);
        }
        if !others.is_empty() {
            self.spend(others.len() / 2);
            self.set_aside.push((others, layer.set_aside));
            layer.set_aside = Some(self.set_aside.len() as u32 - 1);
        }
        (parts, layer)
    }

    fn classify(&mut self, polygon: &Polygon, parts: &mut Vec<Part>, layer: Layer) -> Finding {
        let lists = std::iter::successors(layer.set_aside, |&list| self.set_aside[list as usize].1);
        let set_aside = &SmallVec::<[_; 8]>::from_iter(lists.map(|list| &self.set_aside[list as usize].0[..]))[..];
        let (sizes, solids, bounds, centre) = (self.sizes, &self.solids, polygon.bounds(), polygon.centre());
        if layer.detail == Detail::None && !parts.iter().all(|part| solids.is_walkable_triangle(part)) {
            return Finding::Halve;
        }
        let sheet = self.sheets.find(solids, sizes, polygon, parts, layer.heights[1]);
        let (sheets, heights) = (&self.sheets, layer.heights);
        // No one side of a solid need show that it is outside the polygon. Such a solid must not spoil a bare sheet.
        let is_outside = |part: &Part| match &solids.shape(part).triangle {
            Some(triangle) => !sheets.includes(part) && sheets.misses(triangle, centre),
            None => !part.covers && overlap(polygon, solids.sides(part), sizes).is_none(),
        };
        parts.retain(|part| sheet.is_none() || !is_outside(part));
        let column = Column { sizes, solids, polygon, bounds, centre, heights, parts, set_aside, sheet, sheets };
        classify(&column, layer.detail)
    }

    fn resolve(&mut self, node: u32, polygon: Polygon, all: Rc<Vec<Part>>, outer: Layer) -> Node {
        let (mut parts, layer) = self.set_others_aside(&all, outer);
        match self.classify(&polygon, &mut parts, layer) {
            Finding::Empty => Node::Empty,
            Finding::Cell(cell) => {
                let is_wide = cell.is_sheet && cell.band.height() > self.sizes.narrow_band();
                let branch = is_wide.then_some(Branch { polygon, parts: all, layer: outer, is_narrowed: true });
                self.add_cell(cell, branch.map(|branch| (node, branch)))
            }
            Finding::NeedsDetail if parts.len() > MAX_OBSTACLES && !self.is_small(&polygon) => {
                self.halve(polygon, parts, layer)
            }
            Finding::NeedsDetail => self.narrow(polygon, &parts, Layer { detail: Detail::All, ..layer }),
            Finding::Buried(shapes) => {
                parts.iter_mut().for_each(|part| part.is_buried |= shapes.contains(&part.shape));
                self.split_layers(polygon, parts.into(), layer)
            }
            Finding::Cut(lines, _) => self.cut(polygon, &lines, Cut::Solid, &parts.into(), layer),
            Finding::Halve => self.halve(polygon, parts, layer),
        }
    }

    /// Halving so small a polygon would leave out few of its solids, since they are grown by the hull.
    fn is_small(&self, polygon: &Polygon) -> bool {
        let [min, max] = polygon.bounds();
        (max - min).max_element() < 2.0 * self.sizes.width()
    }

    fn halve(&mut self, polygon: Polygon, parts: Vec<Part>, layer: Layer) -> Node {
        let [min, max] = polygon.bounds();
        let normal = if max.x - min.x >= max.y - min.y { DVec2::X } else { DVec2::Y };
        let line = Linear::through(min.lerp(max, MIDDLE), normal);
        self.cut(polygon, &[line], Cut::Arbitrary, &parts.into(), layer)
    }

    /// Cuts off what lies on the negative side of each line in turn.
    fn cut(&mut self, polygon: Polygon, lines: &[Linear], cut: Cut, parts: &Rc<Vec<Part>>, layer: Layer) -> Node {
        let Some((&line, rest)) = lines.split_first() else { return self.defer(polygon, parts, layer, false) };
        let [low, high] = polygon.range(line);
        if (-low).min(high) < self.sizes.unit / 2.0 {
            return self.cut(polygon, rest, cut, parts, layer);
        }
        let inside = self.cut(polygon.clip(line, cut), rest, cut, parts, layer);
        let outside = self.defer(polygon.clip(-line, cut), parts, layer, false);
        Node::Cut(line, self.add([inside, outside]))
    }
}

/// Sorts the ranges, and joins those that overlap or are at most `gap` apart.
fn union(ranges: impl Iterator<Item = Heights>, gap: f64) -> HeightList {
    let mut joined = HeightList::new();
    for [mut low, mut high] in ranges.filter(|range| range[0] <= range[1]) {
        // Most ranges add nothing.
        if joined.iter().any(|known| known[0] <= low && high <= known[1]) {
            continue;
        }
        let first = joined.iter().take_while(|known| known[1] + gap < low).count();
        let end = first + joined[first..].iter().take_while(|known| known[0] - gap <= high).count();
        if first == end {
            joined.insert(first, [low, high]);
            continue;
        }
        (low, high) = (low.min(joined[first][0]), high.max(joined[end - 1][1]));
        joined[first] = [low, high];
        if end > first + 1 {
            joined.drain(first + 1..end);
        }
    }
    joined
}
