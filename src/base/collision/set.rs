//! A fixed set of solids, indexed by a parry3d `Bvh`.

use std::sync::OnceLock;

use glam::Vec3;
use parry3d::bounding_volume::Aabb;
use parry3d::partitioning::{Bvh, BvhBuildStrategy, TraversalAction};
use parry3d::query::{Ray, RayCast};
use parry3d::shape::Triangle;
use serde::{Deserialize, Serialize};

use super::{Region, Solid, SolidShape, Solids};
use crate::base::geometry::{Bounds, Polytope, is_in_range};

/// The attributes that are stored with each solid.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Tag {
    pub owner: u32,
    /// False for a clip, which stops movement and not sight.
    pub opaque: bool,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct SolidSet {
    polytopes: Vec<(Tag, Polytope)>,
    vertices: Vec<Vec3>,
    triangles: Vec<(Tag, [u32; 3])>,
    /// Built on first use. Leaf indices number the polytopes first, then the triangles.
    #[serde(skip)]
    tree: OnceLock<Bvh>,
}

impl SolidSet {
    pub(super) fn from_parts(
        polytopes: Vec<(Tag, Polytope)>,
        vertices: Vec<Vec3>,
        triangles: Vec<(Tag, [u32; 3])>,
    ) -> SolidSet {
        SolidSet { polytopes, vertices, triangles, tree: OnceLock::new() }
    }

    /// An estimate of its memory in bytes, including what the first probe builds.
    pub(super) fn memory(&self) -> usize {
        const TREE_PER_LEAF: usize = 80;
        let heap: usize = self.polytopes.iter().map(|(_, polytope)| polytope.memory()).sum();
        let lists = size_of_val(&*self.polytopes) + size_of_val(&*self.vertices) + size_of_val(&*self.triangles);
        lists + heap + TREE_PER_LEAF * self.len()
    }

    pub fn add_polytope(&mut self, tag: Tag, polytope: Polytope) {
        self.polytopes.push((tag, polytope));
        self.tree.take();
    }

    /// Triangles without area are left out: they have no planes, and their neighbours cover them.
    pub fn add_mesh(&mut self, tag: Tag, vertices: &[Vec3], triangles: &[[u32; 3]]) {
        let base = self.vertices.len() as u32;
        let has_area = |triangle: &&[u32; 3]| {
            let [a, b, c] = triangle.map(|i| vertices[i as usize].as_dvec3());
            (b - a).cross(c - a).length_squared() > 0.0
        };
        self.triangles.extend(triangles.iter().filter(has_area).map(|triangle| (tag, triangle.map(|i| base + i))));
        self.vertices.extend(vertices);
        self.tree.take();
    }

    pub fn len(&self) -> usize {
        self.polytopes.len() + self.triangles.len()
    }

    /// Whether every index and coordinate is in range, and every owner is below `owners`.
    pub fn is_valid(&self, owners: usize) -> bool {
        let owned = |tag: &Tag| (tag.owner as usize) < owners;
        let indexed = |corners: &[u32; 3]| corners.iter().all(|&i| (i as usize) < self.vertices.len());
        self.polytopes.iter().all(|(tag, polytope)| owned(tag) && polytope.is_valid())
            && self.triangles.iter().all(|(tag, corners)| owned(tag) && indexed(corners))
            && self.vertices.iter().copied().all(is_in_range)
    }

    pub fn iter(&self) -> impl Iterator<Item = (Tag, SolidShape<'_>)> {
        (0..self.len()).map(|leaf| self.leaf(leaf))
    }

    /// The owner of each opaque solid that the segment meets, with the fraction at which it does.
    pub fn cast_ray(&self, from: Vec3, to: Vec3) -> impl Iterator<Item = (u32, f32)> {
        let ray = Ray::new(from, to - from);
        self.tree().leaves(move |node| node.cast_ray(&ray, 1.0) <= 1.0).filter_map(move |leaf| {
            let (tag, shape) = self.leaf(leaf as usize);
            let fraction = match shape {
                _ if !tag.opaque => None,
                SolidShape::Triangle(corners) => {
                    // Slightly enlarged, so that no ray slips between neighbours.
                    let centre = corners.iter().sum::<Vec3>() / 3.0;
                    let [a, b, c] = corners.map(|at| (at - from) + (at - centre) * 1.0e-4);
                    Triangle::new(a, b, c).cast_local_ray(&Ray::new(Vec3::ZERO, ray.dir), 1.0, true)
                }
                SolidShape::Convex(_) => Solid { owner: tag.owner, shape }.ray_entry(from.as_dvec3(), to.as_dvec3()),
            };
            Some((tag.owner, fraction?))
        })
    }

    pub fn tree(&self) -> &Bvh {
        self.tree.get_or_init(|| {
            let leaves = self.iter().map(|(_, shape)| shape.bounds()).map(|Bounds { min, max }| Aabb::new(min, max));
            Bvh::from_iter(BvhBuildStrategy::Binned, leaves.enumerate())
        })
    }

    /// False only if no solid touches the region.
    pub fn may_touch(&self, region: &Region) -> bool {
        self.tree().leaves(|node| region.touches(node.mins(), node.maxs())).next().is_some()
    }

    #[inline]
    pub(super) fn leaf(&self, leaf: usize) -> (Tag, SolidShape<'_>) {
        match self.polytopes.get(leaf) {
            Some((tag, polytope)) => (*tag, SolidShape::Convex(polytope)),
            None => {
                let (tag, corners) = self.triangles[leaf - self.polytopes.len()];
                (tag, SolidShape::Triangle(corners.map(|i| self.vertices[i as usize])))
            }
        }
    }

    #[inline]
    pub(super) fn for_each_in(&self, region: &Region, mut found: impl FnMut(Solid<'_>)) {
        if self.len() == 0 {
            return;
        }
        self.tree().traverse(|node| {
            if !region.touches(node.mins(), node.maxs()) {
                return TraversalAction::Prune;
            }
            if let Some(leaf) = node.leaf_data() {
                let (tag, shape) = self.leaf(leaf as usize);
                found(Solid { owner: tag.owner, shape });
            }
            TraversalAction::Continue
        });
    }
}

impl Solids for SolidSet {
    fn visit(&self, region: &Region, found: &mut dyn FnMut(Solid<'_>)) {
        self.for_each_in(region, found);
    }
}
