//! A bounding-volume tree with four children to a node, which are tested together.
//!
//! It is built by sorting the boxes along a Morton curve. A game builds one for each tile as it loads, so the time to
//! build it matters as much as the time to search it.

use glam::{Vec3, Vec3A, Vec4};

use super::Region;
use crate::base::geometry::Bounds;

/// Marks a child that is an item's index, not a node's.
const LEAF: u32 = 1 << 31;

/// The curve halves each axis this many times.
const LEVELS: u32 = 16;

/// The boxes are stored by axis. A missing child's box is NaN, which no test passes.
#[derive(Clone)]
struct Node {
    min: [Vec4; 3],
    max: [Vec4; 3],
    children: [u32; 4],
}

#[derive(Clone)]
pub(super) struct Tree {
    /// The root is the last.
    nodes: Vec<Node>,
}

#[derive(Clone, Copy)]
struct Item {
    key: u64,
    index: u32,
}

impl Tree {
    pub fn new(boxes: impl Iterator<Item = Bounds>) -> Tree {
        let boxes = Vec::from_iter(boxes.map(|Bounds { min, max }| [Vec3A::from(min), Vec3A::from(max)]));
        let [low, high] = boxes.iter().copied().reduce(union).unwrap_or_default();
        let scale = (1 << LEVELS) as f32 / (high - low).max_element().max(f32::MIN_POSITIVE);
        let item = |(&[min, max], index): (&[Vec3A; 2], u32)| Item {
            key: sort_key((min.midpoint(max) - low) * scale, (max - min).max_element() * scale),
            index,
        };
        let mut items = Vec::from_iter(boxes.iter().zip(0..).map(item));
        items.sort_unstable_by_key(|item| item.key);
        let mut tree = Tree { nodes: Vec::with_capacity(items.len() / 2) };
        if !items.is_empty() {
            tree.add_node(&items, &boxes);
        }
        tree
    }

    /// Adds a node over the items, after its descendants. Returns its index and its box.
    fn add_node(&mut self, items: &[Item], boxes: &[[Vec3A; 2]]) -> (u32, [Vec3A; 2]) {
        let (mut groups, count) = ([items; 4], items.len().min(4));
        for next in 1..count {
            let largest = (0..next).max_by_key(|&group| groups[group].len()).unwrap_or(0);
            (groups[largest], groups[next]) = split(groups[largest]);
        }
        let (mut children, mut own) = ([0; 4], [[Vec3A::NAN; 2]; 4]);
        for (lane, group) in groups[..count].iter().enumerate() {
            (children[lane], own[lane]) = match group {
                [item] => (item.index | LEAF, boxes[item.index as usize]),
                _ => self.add_node(group, boxes),
            };
        }
        let by_axis = |end: usize| {
            let [a, b, c, d] = [own[0][end], own[1][end], own[2][end], own[3][end]];
            [Vec4::new(a.x, b.x, c.x, d.x), Vec4::new(a.y, b.y, c.y, d.y), Vec4::new(a.z, b.z, c.z, d.z)]
        };
        self.nodes.push(Node { min: by_axis(0), max: by_axis(1), children });
        (self.nodes.len() as u32 - 1, own[1..count].iter().copied().fold(own[0], union))
    }

    /// Calls `stops` with the index of each box that touches the region, until it returns true. Returns whether it did.
    #[inline]
    pub fn any_in(&self, region: &Region, mut stops: impl FnMut(usize) -> bool) -> bool {
        self.any(&|node| region.touches_four(node.min, node.max), &mut stops)
    }

    /// Like `any_in`, for the boxes that a segment meets.
    pub fn any_along(&self, from: Vec3, to: Vec3, mut stops: impl FnMut(usize) -> bool) -> bool {
        let per_rate = (to - from).recip();
        let meets = |node: &Node| {
            let (mut enter, mut leave, mut is_within) = (Vec4::ZERO, Vec4::ONE, node.min[0].cmple(node.max[0]));
            for axis in 0..3 {
                let (low, high) = (node.min[axis] - from[axis], node.max[axis] - from[axis]);
                if per_rate[axis].is_finite() {
                    let (a, b) = (low * per_rate[axis], high * per_rate[axis]);
                    (enter, leave) = (enter.max(a.min(b)), leave.min(a.max(b)));
                } else {
                    is_within &= low.cmple(Vec4::ZERO) & high.cmpge(Vec4::ZERO);
                }
            }
            (is_within & enter.cmple(leave)).bitmask()
        };
        self.any(&meets, &mut stops)
    }

    /// `test` returns a bit for each child to visit.
    #[inline]
    fn any(&self, test: &impl Fn(&Node) -> u32, stops: &mut impl FnMut(usize) -> bool) -> bool {
        self.nodes.last().is_some_and(|root| self.any_under(root, test, stops))
    }

    fn any_under<'a>(
        &'a self,
        mut node: &'a Node,
        test: &impl Fn(&Node) -> u32,
        stops: &mut impl FnMut(usize) -> bool,
    ) -> bool {
        let mut lanes = test(node);
        while lanes != 0 {
            let child = node.children[lanes.trailing_zeros() as usize % 4];
            lanes &= lanes - 1;
            if child & LEAF != 0 {
                if stops((child & !LEAF) as usize) {
                    return true;
                }
            } else if lanes == 0 {
                // Most nodes have one child to visit, and the last needs no call.
                node = &self.nodes[child as usize];
                lanes = test(node);
            } else if self.any_under(&self.nodes[child as usize], test, stops) {
                return true;
            }
        }
        false
    }
}

#[inline]
fn union([low, high]: [Vec3A; 2], [min, max]: [Vec3A; 2]) -> [Vec3A; 2] {
    [low.min(min), high.max(max)]
}

/// Four bits for each halving: one for size, and one for each axis. The size bit is set for the first cell that is
/// under half as wide as the box, so that a large box does not stretch the nodes over its small neighbours.
#[inline]
fn sort_key(centre: Vec3A, size: f32) -> u64 {
    let spread = |value: u32| {
        let bits = u64::from(value.min((1 << LEVELS) - 1));
        let bits = (bits | bits << 24) & 0x0000_00ff_0000_00ff;
        let bits = (bits | bits << 12) & 0x000f_000f_000f_000f;
        let bits = (bits | bits << 6) & 0x0303_0303_0303_0303;
        (bits | bits << 3) & 0x1111_1111_1111_1111
    };
    let size_bit = (size as u32 / 2).min((1 << LEVELS) - 1).checked_ilog2().map_or(0, |level| 8 << (4 * level));
    size_bit | spread(centre.x as u32) << 2 | spread(centre.y as u32) << 1 | spread(centre.z as u32)
}

/// Splits two or more sorted items at the highest bit in which their keys differ, or else in half.
#[inline]
fn split(items: &[Item]) -> (&[Item], &[Item]) {
    let differing = items[0].key ^ items[items.len() - 1].key;
    items.split_at(match differing.checked_ilog2() {
        Some(bit) if items.len() > 4 => items.partition_point(|item| item.key >> bit & 1 == 0),
        _ => items.len() / 2,
    })
}

#[cfg(test)]
mod tests {
    use parry3d::bounding_volume::Aabb;
    use parry3d::query::{Ray, RayCast};

    use super::*;

    fn all_of(search: impl FnOnce(&mut dyn FnMut(usize) -> bool) -> bool) -> Vec<usize> {
        let mut found = Vec::new();
        search(&mut |index| {
            found.push(index);
            false
        });
        found.sort_unstable();
        found
    }

    #[test]
    fn it_finds_what_a_scan_finds() {
        let (mut random, mut hits) = (fastrand::Rng::with_seed(1), [0, 0]);
        // Whole coordinates give flat boxes, equal boxes, and segments that run along faces.
        let mut point = |most: i16| Vec3::from([(); 3].map(|()| f32::from(random.i16(0..=most))));
        for (count, side) in [(0, 9), (1, 0), (2, 3), (5, 3), (17, 9), (300, 0), (300, 2), (3000, 60)] {
            let boxes = Vec::from_iter((0..count).map(|index| {
                let min = point(side);
                Bounds { min, max: min + point(if index % 50 == 49 { side } else { side.min(3) }) }
            }));
            let tree = Tree::new(boxes.iter().copied());
            let scan = |meets: &dyn Fn(Bounds) -> bool| Vec::from_iter((0..count).filter(|&index| meets(boxes[index])));
            for round in 0..200 {
                let (from, to) = (point(side), point(side));
                let to = [to, from, to.with_x(from.x), from.with_z(to.z)][round % 4];
                let everywhere = Region::boxed(Bounds { min: Vec3::NEG_INFINITY, max: Vec3::INFINITY });
                let region =
                    [Region::in_plan(from, to, 1.5), Region::boxed(Bounds::of([from, to])), everywhere][round % 3];
                let found =
                    [all_of(|stops| tree.any_in(&region, stops)), all_of(|stops| tree.any_along(from, to, stops))];
                assert_eq!(found[0], scan(&|each| region.touches(each.min, each.max)));
                let ray = Ray::new(from, to - from);
                assert_eq!(found[1], scan(&|each| Aabb::new(each.min, each.max).intersects_local_ray(&ray, 1.0)));
                assert_eq!(tree.any_in(&region, |_| true), !found[0].is_empty());
                hits = [0, 1].map(|kind| hits[kind] + found[kind].len());
            }
        }
        assert!(hits[0] > 10_000 && hits[1] > 10_000, "{hits:?}");
    }

    #[test]
    fn long_boxes_add_few_tests_to_a_search_among_small_ones() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut point = || Vec3::new(random.f32(), random.f32(), 0.0) * 1000.0;
        let boxes = Vec::from_iter((0..4000).map(|index| {
            let half = if index % 20 == 0 { Vec3::new(400.0, 1.0, 1.0) } else { Vec3::ONE };
            let centre = point();
            Bounds { min: centre - half, max: centre + half }
        }));
        let (tree, tests) = (Tree::new(boxes.into_iter()), std::cell::Cell::new(0));
        for region in (0..100).map(|_| Region::boxed(Bounds::of([point()]))) {
            let test = |node: &Node| {
                tests.set(tests.get() + 1);
                region.touches_four(node.min, node.max)
            };
            tree.any(&test, &mut |_| false);
        }
        assert!(tests.get() < 100 * 16, "{}", tests.get());
    }
}
