//! Finds what lies beyond each edge of a cell, by passing the edge down the tree.

use glam::DVec2;

use super::cell::Cell;
use super::partition::{Heights, Node, Tree};
use super::polygon::Cut;
use crate::runtime::probe::floor_map::tile::Beyond;
use crate::runtime::probe::floor_map::{Band, Sizes, Surface};

/// A piece of a cell's edge. A portal holds the index of a cell.
#[derive(Clone, Copy)]
pub(super) struct Edge {
    pub ends: [DVec2; 2],
    pub beyond: Beyond,
}

impl Edge {
    /// Whether it is a step to a known floor.
    pub fn is_step(&self, cells: &[Cell]) -> bool {
        matches!(self.beyond, Beyond::Step(other) if cells[other as usize].surface != Surface::Doubtful)
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Found {
    /// A cell within a step of the feet.
    Cell(u32),
    /// The same, a little further on. The walk probe would not notice so thin a gap.
    CellBehind,
    /// A solid from the feet to more than a step above them.
    Wall,
    HighWall,
}

pub(super) struct EdgeFinder<'a> {
    pub tree: Tree<'a>,
    sizes: &'a Sizes,
    /// What lies along the current edge, between two fractions of its length.
    found: Vec<([f64; 2], Found)>,
    breaks: Vec<f64>,
}

/// A segment, and the heights of the feet on it.
struct Query {
    ends: [DVec2; 2],
    band: Band,
    heights: Heights,
    /// How far the feet may move up or down.
    reach: f64,
    is_behind: bool,
}

impl Query {
    fn new(ends: [DVec2; 2], band: Band, reach: f64) -> Query {
        let [a, b] = ends.map(|at| band.at(at));
        Query { ends, band, heights: [a[0].min(b[0]), a[1].max(b[1])], reach, is_behind: false }
    }
}

impl<'a> EdgeFinder<'a> {
    pub fn new(tree: Tree<'a>, sizes: &'a Sizes) -> EdgeFinder<'a> {
        EdgeFinder { tree, sizes, found: Vec::new(), breaks: Vec::new() }
    }

    /// The cells that may hold feet at a point, between two heights.
    pub fn cells_at(&mut self, at: DVec2, [low, high]: Heights) -> Vec<u32> {
        self.found.clear();
        let band = Band::level([low, high]);
        self.search(0, [0.0, 1.0], &Query::new([at; 2], band, self.sizes.params.tolerance.inch));
        self.found
            .iter()
            .filter_map(|(_, found)| if let Found::Cell(index) = *found { Some(index) } else { None })
            .collect()
    }

    /// Returns `None` if the cell has a step beside it, and was replaced by cells with narrower bands.
    pub fn edges(&mut self, cell: u32) -> Option<Vec<Edge>> {
        let (Sizes { params, unit, .. }, mut edges) = (self.sizes, Vec::with_capacity(8));
        let Cell { polygon, band, .. } = &self.tree.cells[cell as usize];
        let (polygon, band) = (polygon.clone(), *band);
        for (index, (ends, &cut)) in polygon.edges().zip(&polygon.cuts).enumerate() {
            let ((along, length), first) = ((ends[1] - ends[0]).normalize_and_length(), edges.len());
            if length < unit / 4.0 {
                continue;
            } else if cut == Cut::TileBorder {
                edges.push(Edge { ends, beyond: Beyond::NextTile });
                continue;
            }
            let reach = params.tolerance.inch / 8.0 + if cut == Cut::Arbitrary { 0.0 } else { params.step };
            let query = |depth: f64| Query::new(ends.map(|at| at - along.perp() * depth), band, reach);
            self.found.clear();
            self.search(0, [0.0, 1.0], &query(unit / 1024.0));
            self.split(cell, ends, cut, &mut edges);
            let is_unclear =
                |edge: &Edge| edge.beyond == Beyond::Unknown && cut != Cut::Arbitrary || edge.is_step(&self.tree.cells);
            if edges[first..].iter().any(is_unclear) && self.tree.refine(cell, index) {
                return None;
            }
            if edges[first..].iter().any(|edge| matches!(edge.beyond, Beyond::Wall | Beyond::HighWall | Beyond::Ledge))
            {
                let known = self.found.len();
                let reach = params.tolerance.inch / 8.0 + params.step;
                let behind = Query { is_behind: true, reach, ..query(1.5 * params.tolerance.lookahead()) };
                self.search(0, [0.0, 1.0], &behind);
                if self.found.len() > known {
                    edges.truncate(first);
                    self.split(cell, ends, cut, &mut edges);
                }
            }
        }
        Some(edges)
    }

    fn search(&mut self, mut node: u32, mut span: [f64; 2], query: &Query) {
        let Query { heights: [low, high], reach, .. } = *query;
        loop {
            node = match self.tree.node(node) {
                Node::Empty | Node::Pending(_) => return,
                Node::Cut(line, sides) => {
                    let [start, end] = query.ends.map(|at| line.at(at));
                    let [here, there] = span.map(|share| u32::from(start + (end - start) * share < 0.0));
                    if here != there {
                        let middle = (start / (start - end)).clamp(span[0], span[1]);
                        self.search(sides + here, [span[0], middle], query);
                        span[0] = middle;
                    }
                    sides + there
                }
                Node::Layer([least, most], own) if least <= high + reach && low - reach <= most => {
                    self.search(own + 1, span, query);
                    own
                }
                Node::Layer(_, own) => own + 1,
                Node::Solid([least, most], _) if least < low && high + self.sizes.params.step < most => {
                    let params = &self.sizes.params;
                    let is_high = least < low - params.step
                        && high + params.jump_up.max(params.step) + params.step + params.tolerance.inch < most;
                    let wall = if is_high { Found::HighWall } else { Found::Wall };
                    return self.found.extend((!query.is_behind).then_some((span, wall)));
                }
                Node::Solid(_, rest) => rest,
                Node::Cell(index) => {
                    let ends = span.map(|share| query.ends[0].lerp(query.ends[1], share));
                    let bands = ends.map(|at| (query.band.at(at), self.tree.cells[index as usize].band.at(at)));
                    if bands.iter().any(|(own, other)| other[0] <= own[1] + reach)
                        && bands.iter().any(|(own, other)| other[1] >= own[0] - reach)
                    {
                        self.found.push((span, if query.is_behind { Found::CellBehind } else { Found::Cell(index) }));
                    }
                    return;
                }
            };
        }
    }

    /// Splits an edge wherever what lies beyond it changes.
    fn split(&mut self, cell: u32, [from, to]: [DVec2; 2], cut: Cut, edges: &mut Vec<Edge>) {
        self.breaks.clear();
        self.breaks.extend(self.found.iter().flat_map(|(span, _)| *span).filter(|&share| 0.0 < share && share < 1.0));
        self.breaks.sort_unstable_by(f64::total_cmp);
        self.breaks.push(1.0);
        let (mut start, length, first) = (0.0, from.distance(to), edges.len());
        for &end in &self.breaks {
            if (end - start) * length < self.sizes.unit / 4.0 {
                continue;
            }
            let (ends, middle) = ([start, end].map(|share| from.lerp(to, share)), start.midpoint(end));
            let here =
                || self.found.iter().filter(|(span, _)| span[0] <= middle && middle < span[1]).map(|found| found.1);
            let mut cells = here().filter_map(|found| if let Found::Cell(index) = found { Some(index) } else { None });
            let beyond = match (cells.next(), cells.next()) {
                (Some(index), None) => self.portal([cell, index], ends, cut),
                (Some(_), _) => Beyond::Unknown,
                _ if here().any(|found| found == Found::CellBehind) => Beyond::Unknown,
                _ if here().any(|found| found == Found::HighWall) => Beyond::HighWall,
                _ if here().any(|found| found == Found::Wall) => Beyond::Wall,
                _ => Beyond::Ledge,
            };
            match edges[first..].last_mut() {
                Some(last) if last.beyond == beyond => last.ends[1] = ends[1],
                _ => edges.push(Edge { ends, beyond }),
            }
            start = end;
        }
    }

    fn portal(&self, cells: [u32; 2], ends: [DVec2; 2], cut: Cut) -> Beyond {
        let [cell, other] = cells.map(|index| &self.tree.cells[index as usize]);
        let heights = ends.map(|at| (cell.band.at(at), other.band.at(at)));
        let gap = heights.iter().fold(0.0, |gap: f64, (own, its)| gap.max(own[1] - its[0]).max(its[1] - own[0]));
        // Bands that meet hold the same floor.
        let is_one_sheet =
            cell.is_sheet && other.is_sheet && heights.iter().all(|(own, its)| own[0] <= its[1] && its[0] <= own[1]);
        if other.surface == Surface::Doubtful && other.band.height() > self.sizes.widest_band() {
            Beyond::Unknown
        } else if cut == Cut::Arbitrary || is_one_sheet || gap < self.sizes.unit {
            Beyond::Flush(cells[1])
        } else {
            Beyond::Step(cells[1])
        }
    }
}
