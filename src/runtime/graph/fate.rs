//! Why two places are linked or not, worked out again on request so that a graph need not store its refusals.

use glam::DVec3;
use rstar::RTree;
use rstar::primitives::GeomWithData;

use super::{Binding, Graph, HullId, NodeId, Refusal};
use crate::base::collision::{Region, Solids};
use crate::base::geometry::{Body, Hull, Move};
use crate::runtime::probe::{Cause, Scratch, Spot, Stance, Stop};

/// One end of a move: a node, or a position off the graph.
#[derive(Clone, Copy, Debug)]
pub(crate) struct End {
    pub node: Option<NodeId>,
    pub spot: Spot,
}

/// What became of one pair, for one hull, direction and move.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Fate {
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
pub(crate) struct Miss {
    pub from: End,
    pub to: End,
    pub by: Move,
    pub fate: Fate,
}

/// Ends, for finding the nearest.
pub(crate) struct EndTree(RTree<GeomWithData<[f32; 3], End>>);

impl EndTree {
    pub fn new(ends: impl IntoIterator<Item = End>) -> EndTree {
        EndTree(RTree::bulk_load(ends.into_iter().map(|end| GeomWithData::new(end.spot.at.to_array(), end)).collect()))
    }
}

/// How many of a source's nearest neighbours may be passed over, so that the inside of a large group costs little.
const NEIGHBOURS_SEEN: usize = 64;
/// How many of the nearest pairs are weighed for a [`Miss`].
const PAIRS_WEIGHED: usize = 48;

impl Graph {
    pub(crate) fn end(&self, node: NodeId, hull: HullId) -> Option<End> {
        self.spot(node, hull).map(|spot| End { node: Some(node), spot })
    }

    pub(crate) fn fate(&self, hull: HullId, by: Move, from: End, to: End, scratch: &mut Scratch) -> Fate {
        self.measured(Miss { from, to, by, fate: self.unmeasured_fate(hull, by, from, to, scratch) }, hull).fate
    }

    /// Adds the widest that would pass a squeeze, which takes many probes.
    fn measured(&self, miss: Miss, hull: HullId) -> Miss {
        match miss.fate {
            Fate::Refused { refusal, .. } if is_squeeze(&refusal) => {
                let fits = self.widest_that_passes(hull, miss.by, miss.from.spot, miss.to.spot);
                Miss { fate: Fate::Refused { refusal, fits }, ..miss }
            }
            _ => miss,
        }
    }

    fn unmeasured_fate(&self, hull: HullId, by: Move, from: End, to: End, scratch: &mut Scratch) -> Fate {
        let (layer, nodes) = (self.layer(hull), from.node.zip(to.node));
        if nodes.is_some_and(|(a, b)| layer.edges_from(a).iter().any(|edge| edge.to == b && edge.by == by)) {
            return Fate::Linked;
        }
        let binding = nodes.and_then(|(a, b)| layer.binding(a, b));
        if binding == Some(Binding::Forbidden) {
            return Fate::Forbidden;
        }
        let (apart, limit) = (self.separation(from, to), self.range_between(from.spot, to.spot));
        let proved = self.prober(hull, scratch).attempt_link(by, from.spot, to.spot);
        match proved.and_then(|()| self.first_ban(hull, &scratch.feet()).map_or(Ok(()), Err)) {
            Ok(()) if apart > limit => Fate::OutOfRange { apart, limit },
            Ok(()) => Fate::Clear,
            Err(stop) => Fate::Refused { refusal: self.refusal(stop), fits: None },
        }
    }

    /// Where a path first enters an area that the map bans to the hull.
    pub(crate) fn first_ban(&self, hull: HullId, path: &[DVec3]) -> Option<Stop> {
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
            first.map(|enter| Stop::new(Cause::Banned, leg[0].lerp(leg[1], enter)))
        })
    }

    /// Probes for a hull like one of the graph's, with another size.
    pub(crate) fn attempt_as(
        &self,
        resized: &Hull,
        by: Move,
        from: Spot,
        to: Spot,
        scratch: &mut Scratch,
    ) -> Result<(), Stop> {
        let gait = self.header.gait_of(resized);
        let mut prober = self.prober_as(self.hull_named(&resized.name).unwrap_or_default(), &gait, scratch);
        // On a slope, another width rests at another height.
        let mut resettle = |spot: Spot| {
            if spot.stance == Stance::Standing {
                prober.place_on_decks(|prober| prober.settle(spot.at))
            } else {
                Ok(spot)
            }
        };
        let ends = resettle(from).and_then(|from| Ok((from, resettle(to)?)));
        ends.and_then(|(from, to)| prober.attempt_link(by, from, to))
    }

    fn widest_that_passes(&self, hull: HullId, by: Move, from: Spot, to: Spot) -> Option<f32> {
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
        sources: &[End],
        targets: &[End],
        scratch: &mut Scratch,
    ) -> Option<Miss> {
        let [sources, targets] = [sources, targets].map(|ends| EndTree::new(ends.iter().copied()));
        self.nearest_miss_between(hull, &sources, &targets, scratch)
    }

    /// The same, in a time that depends on the smaller group alone.
    pub(crate) fn nearest_miss_between(
        &self,
        hull: HullId,
        sources: &EndTree,
        targets: &EndTree,
        scratch: &mut Scratch,
    ) -> Option<Miss> {
        let ends = |tree: &EndTree| Vec::from_iter(tree.0.iter().map(|entry| entry.data));
        let pairs = if sources.0.size() <= targets.0.size() {
            near_pairs(&ends(sources), targets, |_| true)
        } else {
            let backward = near_pairs(&ends(targets), sources, |_| true).into_iter();
            backward.filter_map(|(to, from, _)| Some((from, to, from.spot.move_to(to.spot)?))).collect()
        };
        self.likeliest(hull, pairs, scratch)
    }

    /// The same, where the targets are those in `tree` that are `wanted`.
    pub(crate) fn nearest_miss_in(
        &self,
        hull: HullId,
        sources: &[End],
        tree: &EndTree,
        wanted: impl Fn(NodeId) -> bool,
        scratch: &mut Scratch,
    ) -> Option<Miss> {
        self.likeliest(hull, near_pairs(sources, tree, wanted), scratch)
    }

    fn likeliest(&self, hull: HullId, mut pairs: Vec<(End, End, Move)>, scratch: &mut Scratch) -> Option<Miss> {
        let length = |(from, to, _): &(End, End, Move)| from.spot.at.distance(to.spot.at);
        pairs.sort_by(|a, b| length(a).total_cmp(&length(b)).then((a.0.node, a.1.node).cmp(&(b.0.node, b.1.node))));
        let weighed = pairs.into_iter().take(PAIRS_WEIGHED);
        let weigh = |(from, to, by)| {
            let miss = Miss { from, to, by, fate: self.unmeasured_fate(hull, by, from, to, scratch) };
            (self.remoteness(&miss, hull, scratch), miss)
        };
        weighed.map(weigh).min_by_key(|(remoteness, _)| *remoteness).map(|(_, miss)| self.measured(miss, hull))
    }

    /// Low for a pair that all but links; among the rest, low for a short one.
    fn remoteness(&self, miss: &Miss, hull: HullId, scratch: &mut Scratch) -> u8 {
        let mut half_passes = || {
            let mut narrower = self.hulls()[hull.index()].clone();
            narrower.width /= 2.0;
            self.attempt_as(&narrower, miss.by, miss.from.spot, miss.to.spot, scratch).is_ok()
        };
        let links_another_hull = |(from, to): (NodeId, NodeId)| {
            self.hull_ids().any(|other| self.links_from(from, other).any(|link| link.to == to && link.by == miss.by))
        };
        match miss.fate {
            Fate::Linked | Fate::Clear | Fate::Forbidden => 0,
            Fate::OutOfRange { apart, limit } if apart < 1.25 * limit => 1,
            Fate::Refused { refusal, .. } if is_squeeze(&refusal) && half_passes() => 1,
            Fate::Refused { .. } if miss.from.node.zip(miss.to.node).is_some_and(links_another_hull) => 1,
            _ => 2,
        }
    }

    pub(crate) fn end_label(&self, end: End) -> String {
        end.node.map_or_else(|| self.show_point(self.outward(end.spot.at)), |node| self.node_label(node))
    }

    /// Where the miss fails.
    pub(crate) fn miss_position(&self, miss: Miss) -> [f32; 3] {
        match miss.fate {
            Fate::Refused { refusal, .. } => refusal.at,
            _ => self.outward(miss.from.spot.at.midpoint(miss.to.spot.at)),
        }
    }

    pub(crate) fn describe_miss(&self, miss: Miss, hull: HullId) -> String {
        let (from, to) = (self.end_label(miss.from), self.end_label(miss.to));
        format!("the {} from {from} to {to}: {}", miss.by, self.describe_miss_fate(miss, hull))
    }

    /// With the fate of a jump too, where a walk is refused and the hull could jump that far.
    pub(crate) fn describe_miss_fate(&self, Miss { from, to, by, fate }: Miss, hull: HullId) -> String {
        let might_jump = by == Move::Walk
            && matches!(fate, Fate::Refused { .. })
            && self.hulls()[hull.index()].moves.contains(Move::Jump);
        let jump = might_jump
            .then(|| self.prober(hull, &mut Scratch::default()).attempt_link(Move::Jump, from.spot, to.spot).err())
            .flatten();
        let jump = jump.filter(|stop| !matches!(stop.cause, Cause::JumpTooFar(_)) && from.node.and(to.node).is_some());
        // That the walk's wall also stops a run-up and a jump from far away is not worth saying.
        let is_far = from.spot.at.distance(to.spot.at) > self.hulls()[hull.index()].jump_across;
        let is_repeat = |stop: &Stop| matches!(fate, Fate::Refused { refusal, .. } if refusal.obstacle == self.refusal(*stop).obstacle);
        let jump = jump.filter(|stop| !(is_far && stop.cause == Cause::Obstacle && is_repeat(stop)));
        self.describe_fate(fate, hull)
            + &jump.map(|stop| format!("; as a jump, {}", self.describe(&self.refusal(stop), hull))).unwrap_or_default()
    }

    pub(crate) fn describe_fate(&self, fate: Fate, hull: HullId) -> String {
        let length = |of| self.show_length(of);
        match fate {
            Fate::Linked => "linked".to_owned(),
            Fate::Clear => "clear".to_owned(),
            Fate::Forbidden => "forbidden by the map".to_owned(),
            Fate::OutOfRange { apart, limit } => format!("{} apart, the limit is {}", length(apart), length(limit)),
            Fate::Refused { refusal, fits: None } => self.describe(&refusal, hull),
            Fate::Refused { refusal, fits: Some(fits) } => {
                let (why, width) = (self.describe(&refusal, hull), self.hulls()[hull.index()].width);
                format!("{why}; there is room for a width of {}, the hull is {}", length(fits), length(width))
            }
        }
    }
}

/// Some of the shortest pairs from the sources to the wanted ends of the tree, each with its move.
fn near_pairs(sources: &[End], tree: &EndTree, wanted: impl Fn(NodeId) -> bool) -> Vec<(End, End, Move)> {
    let pairs_from = |from: End, seen: usize| {
        let nearest = tree.0.nearest_neighbor_iter(from.spot.at.to_array()).take(seen).map(|entry| entry.data);
        let pairs = nearest
            .filter(|to| to.node.is_none_or(&wanted))
            .filter_map(move |to| Some((from, to, from.spot.move_to(to.spot)?)));
        pairs.take(PAIRS_WEIGHED.div_ceil(sources.len()).max(4))
    };
    let mut pairs: Vec<(End, End, Move)> = sources.iter().flat_map(|&from| pairs_from(from, NEIGHBOURS_SEEN)).collect();
    if pairs.is_empty() {
        // The group is far from all others: find what is nearest to a few of its members, and their nearest in it.
        let own = EndTree::new(sources.iter().copied());
        let far =
            sources.iter().step_by(sources.len().div_ceil(16).max(1)).flat_map(|&from| pairs_from(from, usize::MAX));
        pairs.extend(far.filter_map(|(_, to, _)| {
            let mut nearest = own.0.nearest_neighbor_iter(to.spot.at.to_array());
            nearest.find_map(|from| Some((from.data, to, from.data.spot.move_to(to.spot)?)))
        }));
    }
    pairs
}

fn is_squeeze(refusal: &Refusal) -> bool {
    matches!(refusal.cause, Cause::Wall(_) | Cause::Obstacle)
}
