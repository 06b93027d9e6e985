//! Finds crossings: the drops, jumps and other moves that lead where a short walk over the surface does not.
//!
//! Places are grouped into clusters a few hull widths across. For each pair of clusters, some of the pairs of places are
//! probed, nearest first, until one has a link. The result depends only on the level, and not on its nodes.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::OnceLock;

use glam::Vec3;
use rstar::primitives::GeomWithData;
use rstar::{AABB, RTree};
use rustc_hash::FxHashMap;

use super::grid::middle_of;
use super::link::link_between;
use super::stitcher::TileStitcher;
use super::tile::TileBuilder;
use super::validate;
use crate::base::collision::first_hit;
use crate::base::geometry::{Body, Bounds, Move};
use crate::runtime::probe::{Pose, Prober, Scratch, Stance};

/// A walk is short if it is at most this many times the straight line, plus `SHORT_WALK_WIDTHS` hull widths.
const SHORT_WALK: f32 = 1.5;
const SHORT_WALK_WIDTHS: f32 = 4.0;

/// One pair of places in every `rank / density` is probed. A short cut matters less than a way to another piece, and
/// most banks can be climbed anywhere.
const DENSE: usize = 8;
const SPARSE: usize = 2;

/// A move that two nodes would be linked by, if they were at its ends.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Crossing {
    pub from: End,
    pub to: End,
    pub by: Move,
    pub cost: f32,
}

/// One end of a crossing.
#[derive(Clone, Copy, Debug)]
pub(crate) struct End {
    pub pose: Pose,
    /// The index of the annex that it is in. `None` on the floor.
    pub annex: Option<u32>,
}

/// What a place belongs to.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Owner {
    Rect(u32),
    Annex(u32),
}

impl Owner {
    pub fn rect(self) -> Option<u32> {
        if let Owner::Rect(rect) = self { Some(rect) } else { None }
    }

    pub fn annex(self) -> Option<u32> {
        if let Owner::Annex(annex) = self { Some(annex) } else { None }
    }
}

/// A place where a crossing may start or end.
#[derive(Clone)]
pub(super) struct Place {
    pub at: Vec3,
    pub owner: Owner,
    /// Equal for the places of one cluster.
    pub cluster: (Owner, [i32; 3]),
    /// A move is tried only if one end is on a boundary. Wherever any move is clear, one from a boundary is clear too.
    is_boundary: bool,
    pose: OnceLock<Option<Pose>>,
}

impl Place {
    pub fn on_rect(stitcher: &TileStitcher<'_>, index: u32) -> Place {
        let rect = stitcher.rect(index);
        Place {
            at: rect.point(stitcher.builder.grid, middle_of(rect.middle_cell())),
            owner: Owner::Rect(index),
            cluster: (Owner::Rect(stitcher.cluster_of(index)), [0; 3]),
            is_boundary: rect.walls().next().is_some(),
            pose: OnceLock::new(),
        }
    }

    /// Its cluster is a cube with sides of `side`.
    pub fn in_annex(annex: u32, pose: Pose, side: f32) -> Place {
        let owner = Owner::Annex(annex);
        let cluster = (owner, (pose.at / side).floor().as_ivec3().to_array());
        Place { at: pose.at, owner, cluster, is_boundary: true, pose: Some(pose).into() }
    }

    pub fn stance(&self) -> Stance {
        self.pose.get().copied().flatten().map_or(Stance::Standing, |pose| pose.stance)
    }
}

/// How far one move can lead.
#[derive(Clone, Copy)]
pub(super) struct Span {
    /// Far enough for a step off a ladder or onto a bank, and from the middle of one rectangle to that of the next.
    near: f32,
    /// The box, relative to a place, that holds every place that one move can lead to.
    offsets: Bounds,
}

impl Span {
    /// `spacing` is the greatest distance between the places of an annex.
    pub fn new(TileBuilder { graph, hull, .. }: TileBuilder<'_>, spacing: f32) -> Span {
        let (own, range) = (graph.level.hull(hull), graph.settings().link_range);
        let (jumps, drops) = (own.moves.contains(Move::Jump), own.moves.contains(Move::Drop));
        let near = 2.0 * own.width + spacing;
        let across = (near + if jumps { own.jump_across } else { own.width }).min(range);
        let up = near.max(if jumps { own.jump_up + own.step } else { 0.0 }).min(range);
        let down = near.max(if jumps || drops { own.drop + own.step } else { 0.0 }).min(range);
        Span { near, offsets: Bounds { min: -Vec3::new(across, across, down), max: Vec3::new(across, across, up) } }
    }

    pub fn around(self, Bounds { min, max }: Bounds) -> Bounds {
        Bounds { min: min + self.offsets.min, max: max + self.offsets.max }
    }

    fn holds(self, from: &Place, to: &Place) -> bool {
        let offset = to.at - from.at;
        let is_in_reach = match [from, to].map(|place| place.stance() == Stance::Swimming) {
            // A swimmer swims up to the bank first.
            [true, _] => offset.truncate().length() <= self.near && offset.z >= -self.near,
            [false, true] => from.is_boundary || offset.length() <= self.near,
            [false, false] => from.is_boundary || to.is_boundary,
        };
        is_in_reach && self.offsets.contains(offset)
    }
}

pub(super) struct CrossingFinder<'a> {
    stitcher: &'a TileStitcher<'a>,
    span: Span,
    targets: RTree<GeomWithData<[f32; 3], &'a Place>>,
}

impl<'a> CrossingFinder<'a> {
    pub fn new(stitcher: &'a TileStitcher<'a>, span: Span, targets: &'a [Place]) -> CrossingFinder<'a> {
        let entries = targets.iter().map(|target| GeomWithData::new(target.at.to_array(), target));
        CrossingFinder { stitcher, span, targets: RTree::bulk_load(entries.collect()) }
    }

    /// At most one crossing from a cluster to each other cluster, with the owner of the place where it ends.
    pub fn leaving(&self, cluster: &[Place], scratch: &mut Scratch) -> Vec<(Crossing, Owner)> {
        let TileBuilder { graph, hull, .. } = self.stitcher.builder;
        let targets = self.targets_of(cluster);
        let to_cluster = |prober: &mut Prober<'_>, targets: &[&Place]| {
            let pairs = cluster.iter().flat_map(|from| targets.iter().map(move |&to| (from, to)));
            let mut pairs = Vec::from_iter(pairs.filter(|(from, to)| self.span.holds(from, to)));
            pairs.sort_by_cached_key(|(from, to)| from.at.distance_squared(to.at).to_bits());
            let is_sparse = cluster[0].stance() == Stance::Swimming || self.are_joined(&cluster[0], targets[0]);
            let density = if is_sparse { SPARSE } else { DENSE };
            let ranks = std::iter::successors(Some(0), |rank| Some(rank + 1 + rank / density));
            let mut tried = ranks.map_while(|rank| pairs.get(rank));
            tried.find_map(|(from, to)| Some((self.probe(prober, from, to)?, to.owner)))
        };
        // One way into a body of water is enough, since the hull can swim on from there.
        let go_together =
            |a: &&Place, b: &&Place| a.cluster == b.cluster || a.owner == b.owner && a.stance() == Stance::Swimming;
        graph.level.prober(hull, scratch).with_platforms(&|_| true, |prober| {
            targets.chunk_by(go_together).filter_map(|targets| to_cluster(prober, targets)).collect()
        })
    }

    /// The places within a move of the cluster that no short walk or swim leads to, sorted by cluster.
    fn targets_of(&self, cluster: &[Place]) -> Vec<&'a Place> {
        let (bounds, has_boundary) =
            (Bounds::of(cluster.iter().map(|place| place.at)), cluster.iter().any(|place| place.is_boundary));
        let Bounds { min, max } = self.span.around(bounds);
        let near = self.targets.locate_in_envelope(AABB::from_corners(min.to_array(), max.to_array()));
        let mut targets = Vec::from_iter(near.map(|entry| entry.data).filter(|to| has_boundary || to.is_boundary));

        let width = self.stitcher.builder.graph.level.hull(self.stitcher.builder.hull).width;
        let short_walk =
            |to: &Place| SHORT_WALK * to.at.distance(to.at.clamp(bounds.min, bounds.max)) + SHORT_WALK_WIDTHS * width;
        let joined = targets.iter().filter(|to| self.are_joined(&cluster[0], to));
        let walks = joined.map(|to| short_walk(to)).reduce(f32::max).map(|limit| self.walks_from(cluster, limit));
        targets.retain(|to| match (to.owner, &walks) {
            (Owner::Rect(rect), Some(walks)) => walks.get(&rect).is_none_or(|&length| length > short_walk(to)),
            _ => !self.are_joined(&cluster[0], to),
        });
        targets.sort_unstable_by_key(|to| (to.cluster, to.at.to_array().map(f32::to_bits)));
        targets
    }

    /// Whether the places are on one piece of floor, or in one annex.
    fn are_joined(&self, a: &Place, b: &Place) -> bool {
        match (a.owner, b.owner) {
            (Owner::Rect(a), Owner::Rect(b)) => self.stitcher.piece_of(a) == self.stitcher.piece_of(b),
            (a, b) => a == b,
        }
    }

    /// The length of the walk from the cluster to each rectangle that is within `limit`.
    fn walks_from(&self, cluster: &[Place], limit: f32) -> FxHashMap<u32, f32> {
        let mut lengths = FxHashMap::from_iter(cluster.iter().filter_map(|place| Some((place.owner.rect()?, 0.0))));
        // Lengths are never negative, so their bits sort as they do.
        let mut queue = BinaryHeap::from_iter(lengths.keys().map(|&rect| Reverse((0, rect))));
        let middle = |rect: u32| self.stitcher.rect(rect).middle_cell().as_vec2() * self.stitcher.builder.grid.cell;
        while let Some(Reverse((bits, rect))) = queue.pop() {
            let so_far = f32::from_bits(bits);
            if so_far > lengths[&rect] {
                continue;
            }
            for next in self.stitcher.rect(rect).neighbours() {
                let total = so_far + middle(rect).distance(middle(next));
                if total <= limit && lengths.get(&next).is_none_or(|&known| total < known) {
                    lengths.insert(next, total);
                    queue.push(Reverse((total.to_bits(), next)));
                }
            }
        }
        lengths
    }

    fn probe(&self, prober: &mut Prober<'_>, from: &Place, to: &Place) -> Option<Crossing> {
        let TileBuilder { graph, hull, grid, .. } = self.stitcher.builder;
        self.may_be_clear(prober, from, to).then_some(())?;
        let mut end = |place: &Place| {
            let pose = (*place.pose.get_or_init(|| validate::stand_on_rect(prober, grid, place.at)))?;
            Some(End { pose, annex: place.owner.annex() })
        };
        let (to, from) = (end(to)?, end(from)?);
        link_between(graph, hull, prober, from.pose, to.pose).map(|(by, cost)| Crossing { from, to, by, cost })
    }

    /// Casts a few rays, which rule out most pairs that a wall or a floor parts. They cost far less than the probes.
    fn may_be_clear(&self, prober: &Prober<'_>, from: &Place, to: &Place) -> bool {
        let own = self.stitcher.builder.graph.level.hull(self.stitcher.builder.hull);
        let is_clear = |a: Vec3, b: Vec3| first_hit(prober.level, &Body::POINT, a.as_dvec3(), b.as_dvec3()).is_none();
        let feet = |place: &Place| prober.params.feet(Pose { at: place.at, stance: place.stance() }).as_vec3();
        let [a, b] = [from, to].map(|place| feet(place) + Vec3::Z * 0.9 * own.height);
        let is_clear_at = |height: f32| {
            let [over_a, over_b] = [a, b].map(|head| head.with_z(height));
            [[over_a, a], [over_b, b], [over_a, over_b]].into_iter().all(|[a, b]| a == b || is_clear(a, b))
        };
        let over_a_fence = from.at.z + own.jump_up + 0.1 * own.height;
        is_clear(a, b)
            || a.z != b.z && is_clear_at(a.z.max(b.z))
            || own.moves.contains(Move::Jump) && over_a_fence > a.z.max(b.z) && is_clear_at(over_a_fence)
    }
}
