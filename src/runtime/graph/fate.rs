//! Why two places are linked or not, worked out again on request so that a graph need not store its refusals.

use glam::DVec3;
use rstar::RTree;
use rstar::primitives::GeomWithData;

use super::{Graph, HullId, NodeId, PairOverride, Refusal};
use crate::base::collision::{Region, Solids};
use crate::base::geometry::{Body, Hull, Move};
use crate::runtime::probe::{Cause, Pose, ProbeFailure, Scratch, Stance};

/// One end of a move: a node, or a position off the graph.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Endpoint {
    pub node: Option<NodeId>,
    pub pose: Pose,
}

/// What became of one pair, for one hull, direction and move.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum LinkStatus {
    Linked,
    /// The probe passes, and there is no link: it is pruned, or an end is no node.
    Clear,
    Forbidden,
    /// The probe passes.
    OutOfRange {
        apart: f32,
        limit: f32,
    },
    /// `fits` is the width of a hull that would pass, where a narrower one would.
    Refused {
        refusal: Refusal,
        fits: Option<f32>,
    },
}

/// The pair that comes nearest to joining two groups.
#[derive(Clone, Copy, Debug)]
pub(crate) struct NearMiss {
    pub from: Endpoint,
    pub to: Endpoint,
    pub by: Move,
    pub status: LinkStatus,
}

/// Ends, for finding the nearest.
pub(crate) struct EndpointTree(RTree<GeomWithData<[f32; 3], Endpoint>>);

impl EndpointTree {
    pub fn new(ends: impl IntoIterator<Item = Endpoint>) -> EndpointTree {
        EndpointTree(RTree::bulk_load(
            ends.into_iter().map(|end| GeomWithData::new(end.pose.at.to_array(), end)).collect(),
        ))
    }
}

/// How many of a source's nearest neighbours may be passed over, so that the inside of a large group costs little.
const NEIGHBOURS_SEEN: usize = 64;
/// How many of the nearest pairs are weighed for a [`NearMiss`].
const PAIRS_WEIGHED: usize = 48;

impl Graph {
    pub(crate) fn end(&self, node: NodeId, hull: HullId) -> Option<Endpoint> {
        self.pose(node, hull).map(|pose| Endpoint { node: Some(node), pose })
    }

    pub(crate) fn status(
        &self,
        hull: HullId,
        by: Move,
        from: Endpoint,
        to: Endpoint,
        scratch: &mut Scratch,
    ) -> LinkStatus {
        self.measured(NearMiss { from, to, by, status: self.unmeasured_fate(hull, by, from, to, scratch) }, hull).status
    }

    /// Adds the widest that would pass a squeeze, which takes many probes.
    fn measured(&self, miss: NearMiss, hull: HullId) -> NearMiss {
        match miss.status {
            LinkStatus::Refused { refusal, .. } if is_squeeze(&refusal) => {
                let fits = self.widest_that_passes(hull, miss.by, miss.from.pose, miss.to.pose);
                NearMiss { status: LinkStatus::Refused { refusal, fits }, ..miss }
            }
            _ => miss,
        }
    }

    fn unmeasured_fate(
        &self,
        hull: HullId,
        by: Move,
        from: Endpoint,
        to: Endpoint,
        scratch: &mut Scratch,
    ) -> LinkStatus {
        let (hull_links, nodes) = (self.hull_links(hull), from.node.zip(to.node));
        if nodes.is_some_and(|(a, b)| hull_links.edges_from(a).iter().any(|edge| edge.to == b && edge.by == by)) {
            return LinkStatus::Linked;
        }
        let binding = nodes.and_then(|(a, b)| hull_links.binding(a, b));
        if binding == Some(PairOverride::Forbidden) {
            return LinkStatus::Forbidden;
        }
        let (apart, limit) = (self.separation(from, to), self.range_between(from.pose, to.pose));
        let proved = self.prober(hull, scratch).attempt_link(by, from.pose, to.pose);
        match proved.and_then(|()| self.first_ban(hull, &scratch.feet()).map_or(Ok(()), Err)) {
            Ok(()) if apart > limit => LinkStatus::OutOfRange { apart, limit },
            Ok(()) => LinkStatus::Clear,
            Err(failure) => LinkStatus::Refused { refusal: self.refusal(failure), fits: None },
        }
    }

    /// Where a path first enters an area that the map bans to the hull.
    pub(crate) fn first_ban(&self, hull: HullId, path: &[DVec3]) -> Option<ProbeFailure> {
        let (feet, allowed) = (Body::feet(self.header.frame.tolerance()), &self.hulls()[hull.index()].allow);
        path.windows(2).find_map(|leg| {
            let mut first = None::<f64>;
            self.areas_of(hull).solids.visit(&Region::swept(&feet, leg[0], leg[1]), &mut |solid| {
                if self.areas.list[solid.owner as usize].bans(allowed)
                    && let Some([enter, _]) = solid.overlap(&feet, leg[0], leg[1])
                {
                    first = Some(first.map_or(enter, |known| known.min(enter)));
                }
            });
            first.map(|enter| ProbeFailure::new(Cause::Banned, leg[0].lerp(leg[1], enter)))
        })
    }

    /// Probes for a hull like one of the graph's, with another size.
    pub(crate) fn attempt_as(
        &self,
        resized: &Hull,
        by: Move,
        from: Pose,
        to: Pose,
        scratch: &mut Scratch,
    ) -> Result<(), ProbeFailure> {
        let params = self.header.params_of(resized);
        let mut prober = self.prober_as(self.hull_named(&resized.name).unwrap_or_default(), &params, scratch);
        // On a slope, another width rests at another height.
        let mut resettle = |pose: Pose| {
            if pose.stance == Stance::Standing {
                prober.place_on_decks(|prober| prober.settle(pose.at))
            } else {
                Ok(pose)
            }
        };
        let ends = resettle(from).and_then(|from| Ok((from, resettle(to)?)));
        ends.and_then(|(from, to)| prober.attempt_link(by, from, to))
    }

    fn widest_that_passes(&self, hull: HullId, by: Move, from: Pose, to: Pose) -> Option<f32> {
        let (mut narrower, mut scratch) = (self.hulls()[hull.index()].clone(), Scratch::default());
        let (mut fits, mut sticks) = (narrower.width / 8.0, narrower.width);
        let mut passes = |width: f32| {
            narrower.width = width;
            self.attempt_as(&narrower, by, from, to, &mut scratch).is_ok()
        };
        passes(fits).then(|| {
            for _ in 0..16 {
                let middle = fits.midpoint(sticks);
                *if passes(middle) { &mut fits } else { &mut sticks } = middle;
            }
            fits
        })
    }

    /// Of the nearest pairs from one group to another, the one that a mapper most likely meant to link.
    pub(crate) fn nearest_miss(
        &self,
        hull: HullId,
        sources: &[Endpoint],
        targets: &[Endpoint],
        scratch: &mut Scratch,
    ) -> Option<NearMiss> {
        let [sources, targets] = [sources, targets].map(|ends| EndpointTree::new(ends.iter().copied()));
        self.nearest_miss_between(hull, &sources, &targets, scratch)
    }

    /// The same, in a time that depends on the smaller group alone.
    pub(crate) fn nearest_miss_between(
        &self,
        hull: HullId,
        sources: &EndpointTree,
        targets: &EndpointTree,
        scratch: &mut Scratch,
    ) -> Option<NearMiss> {
        let ends = |tree: &EndpointTree| Vec::from_iter(tree.0.iter().map(|entry| entry.data));
        let pairs = if sources.0.size() <= targets.0.size() {
            near_pairs(&ends(sources), targets, |_| true)
        } else {
            let backward = near_pairs(&ends(targets), sources, |_| true).into_iter();
            backward.filter_map(|(to, from, _)| Some((from, to, from.pose.move_to(to.pose)?))).collect()
        };
        self.likeliest(hull, pairs, scratch)
    }

    /// The same, where the targets are those in `tree` that are `wanted`.
    pub(crate) fn nearest_miss_in(
        &self,
        hull: HullId,
        sources: &[Endpoint],
        tree: &EndpointTree,
        wanted: impl Fn(NodeId) -> bool,
        scratch: &mut Scratch,
    ) -> Option<NearMiss> {
        self.likeliest(hull, near_pairs(sources, tree, wanted), scratch)
    }

    fn likeliest(
        &self,
        hull: HullId,
        mut pairs: Vec<(Endpoint, Endpoint, Move)>,
        scratch: &mut Scratch,
    ) -> Option<NearMiss> {
        let length = |(from, to, _): &(Endpoint, Endpoint, Move)| from.pose.at.distance(to.pose.at);
        pairs.sort_by(|a, b| length(a).total_cmp(&length(b)).then((a.0.node, a.1.node).cmp(&(b.0.node, b.1.node))));
        let weighed = pairs.into_iter().take(PAIRS_WEIGHED);
        let weigh = |(from, to, by)| {
            let miss = NearMiss { from, to, by, status: self.unmeasured_fate(hull, by, from, to, scratch) };
            (self.remoteness(&miss, hull, scratch), miss)
        };
        weighed.map(weigh).min_by_key(|(remoteness, _)| *remoteness).map(|(_, miss)| self.measured(miss, hull))
    }

    /// Low for a pair that all but links; among the rest, low for a short one.
    fn remoteness(&self, miss: &NearMiss, hull: HullId, scratch: &mut Scratch) -> u8 {
        let mut half_passes = || {
            let mut narrower = self.hulls()[hull.index()].clone();
            narrower.width /= 2.0;
            self.attempt_as(&narrower, miss.by, miss.from.pose, miss.to.pose, scratch).is_ok()
        };
        let links_another_hull = |(from, to): (NodeId, NodeId)| {
            self.hull_ids().any(|other| self.links_from(from, other).any(|link| link.to == to && link.by == miss.by))
        };
        match miss.status {
            LinkStatus::Linked | LinkStatus::Clear | LinkStatus::Forbidden => 0,
            LinkStatus::OutOfRange { apart, limit } if apart < 1.25 * limit => 1,
            LinkStatus::Refused { refusal, .. } if is_squeeze(&refusal) && half_passes() => 1,
            LinkStatus::Refused { .. } if miss.from.node.zip(miss.to.node).is_some_and(links_another_hull) => 1,
            _ => 2,
        }
    }

    pub(crate) fn end_label(&self, end: Endpoint) -> String {
        end.node.map_or_else(|| self.show_point(self.to_map_axes(end.pose.at)), |node| self.node_label(node))
    }

    /// Where the miss fails.
    pub(crate) fn miss_position(&self, miss: NearMiss) -> [f32; 3] {
        match miss.status {
            LinkStatus::Refused { refusal, .. } => refusal.at,
            _ => self.to_map_axes(miss.from.pose.at.midpoint(miss.to.pose.at)),
        }
    }

    pub(crate) fn describe_miss(&self, miss: NearMiss, hull: HullId) -> String {
        let (from, to) = (self.end_label(miss.from), self.end_label(miss.to));
        format!("the {} from {from} to {to}: {}", miss.by, self.describe_miss_fate(miss, hull))
    }

    /// With the fate of a jump too, where a walk is refused and the hull could jump that far.
    pub(crate) fn describe_miss_fate(&self, NearMiss { from, to, by, status }: NearMiss, hull: HullId) -> String {
        let might_jump = by == Move::Walk
            && matches!(status, LinkStatus::Refused { .. })
            && self.hulls()[hull.index()].moves.contains(Move::Jump);
        let jump = might_jump
            .then(|| self.prober(hull, &mut Scratch::default()).attempt_link(Move::Jump, from.pose, to.pose).err())
            .flatten();
        let jump =
            jump.filter(|failure| !matches!(failure.cause, Cause::JumpTooFar(_)) && from.node.and(to.node).is_some());
        // That the walk's wall also stops a run-up and a jump from far away is not worth saying.
        let is_far = from.pose.at.distance(to.pose.at) > self.hulls()[hull.index()].jump_across;
        let is_repeat = |failure: &ProbeFailure| matches!(status, LinkStatus::Refused { refusal, .. } if refusal.obstacle == self.refusal(*failure).obstacle);
        let jump = jump.filter(|failure| !(is_far && failure.cause == Cause::Obstacle && is_repeat(failure)));
        self.describe_fate(status, hull)
            + &jump
                .map(|failure| format!("; as a jump, {}", self.describe(&self.refusal(failure), hull)))
                .unwrap_or_default()
    }

    pub(crate) fn describe_fate(&self, status: LinkStatus, hull: HullId) -> String {
        let length = |of| self.show_length(of);
        match status {
            LinkStatus::Linked => "linked".to_owned(),
            LinkStatus::Clear => "clear".to_owned(),
            LinkStatus::Forbidden => "forbidden by the map".to_owned(),
            LinkStatus::OutOfRange { apart, limit } => {
                format!("{} apart, the limit is {}", length(apart), length(limit))
            }
            LinkStatus::Refused { refusal, fits: None } => self.describe(&refusal, hull),
            LinkStatus::Refused { refusal, fits: Some(fits) } => {
                let (why, width) = (self.describe(&refusal, hull), self.hulls()[hull.index()].width);
                format!("{why}; there is room for a width of {}, the hull is {}", length(fits), length(width))
            }
        }
    }
}

/// Some of the shortest pairs from the sources to the wanted ends of the tree, each with its move.
fn near_pairs(
    sources: &[Endpoint],
    tree: &EndpointTree,
    wanted: impl Fn(NodeId) -> bool,
) -> Vec<(Endpoint, Endpoint, Move)> {
    let pairs_from = |from: Endpoint, seen: usize| {
        let nearest = tree.0.nearest_neighbor_iter(from.pose.at.to_array()).take(seen).map(|entry| entry.data);
        let pairs = nearest
            .filter(|to| to.node.is_none_or(&wanted))
            .filter_map(move |to| Some((from, to, from.pose.move_to(to.pose)?)));
        pairs.take(PAIRS_WEIGHED.div_ceil(sources.len()).max(4))
    };
    let mut pairs: Vec<(Endpoint, Endpoint, Move)> =
        sources.iter().flat_map(|&from| pairs_from(from, NEIGHBOURS_SEEN)).collect();
    if pairs.is_empty() {
        // The group is far from all others: find what is nearest to a few of its members, and their nearest in it.
        let own = EndpointTree::new(sources.iter().copied());
        let far =
            sources.iter().step_by(sources.len().div_ceil(16).max(1)).flat_map(|&from| pairs_from(from, usize::MAX));
        pairs.extend(far.filter_map(|(_, to, _)| {
            let mut nearest = own.0.nearest_neighbor_iter(to.pose.at.to_array());
            nearest.find_map(|from| Some((from.data, to, from.data.pose.move_to(to.pose)?)))
        }));
    }
    pairs
}

fn is_squeeze(refusal: &Refusal) -> bool {
    matches!(refusal.cause, Cause::Wall(_) | Cause::Obstacle)
}
