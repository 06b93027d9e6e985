//! Explains why two places are linked or not. A graph stores no refusals, so this probes again.

use rstar::RTree;
use rstar::primitives::GeomWithData;

use crate::base::geometry::{Hull, Move};
use crate::runtime::graph::{Endpoint, Graph, NodeId, PairOverride, Refusal};
use crate::runtime::level::HullId;
use crate::runtime::probe::{Cause, Pose, ProbeFailure, Scratch, Stance};

/// How many neighbours of each source are searched for a target. It bounds the work deep inside a large group.
const NEIGHBOURS_SEEN: usize = 64;
/// How many of the shortest pairs are probed to choose a [`NearMiss`].
const PAIRS_PROBED: usize = 48;

/// The state of one pair, for one hull, direction and move.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum LinkStatus {
    Linked,
    /// The probe passes, and there is no link: it was pruned, or one end is not a node.
    Clear,
    Forbidden,
    /// The probe passes, but the ends are too far apart.
    OutOfRange {
        apart: f32,
        limit: f32,
    },
    /// The probe fails. `fits` is the greatest width that would pass, if a narrower hull would.
    Refused {
        refusal: Refusal,
        fits: Option<f32>,
    },
}

/// The pair that comes closest to joining two groups of nodes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct NearMiss {
    pub from: Endpoint,
    pub to: Endpoint,
    pub by: Move,
    pub status: LinkStatus,
}

/// A spatial index of endpoints.
pub(crate) struct EndpointTree(RTree<GeomWithData<[f32; 3], Endpoint>>);

impl EndpointTree {
    pub fn new(ends: impl IntoIterator<Item = Endpoint>) -> EndpointTree {
        let entries = ends.into_iter().map(|end| GeomWithData::new(end.pose.at.to_array(), end));
        EndpointTree(RTree::bulk_load(entries.collect()))
    }
}

type Pair = (Endpoint, Endpoint, Move);

/// Explains the links of one hull.
#[derive(Clone, Copy)]
pub(crate) struct Explainer<'a> {
    graph: &'a Graph,
    hull: HullId,
}

impl<'a> Explainer<'a> {
    pub fn new(graph: &'a Graph, hull: HullId) -> Explainer<'a> {
        Explainer { graph, hull }
    }

    #[cfg(feature = "compile")]
    pub fn status(self, by: Move, from: Endpoint, to: Endpoint) -> LinkStatus {
        self.with_width(self.probe((from, to, by), &mut Scratch::default())).status
    }

    /// Like [`status`](Explainer::status), but leaves `fits` empty.
    fn probe(self, (from, to, by): Pair, scratch: &mut Scratch) -> NearMiss {
        let Explainer { graph, hull } = self;
        let (links, nodes) = (graph.hull_links(hull), from.node.zip(to.node));
        let status = if nodes.is_some_and(|(a, b)| links.edges_from(a).iter().any(|edge| (edge.to, edge.by) == (b, by)))
        {
            LinkStatus::Linked
        } else if nodes.and_then(|(a, b)| links.override_of(a, b)) == Some(PairOverride::Forbidden) {
            LinkStatus::Forbidden
        } else {
            let (apart, limit) = (graph.nodes.separation(from, to), graph.level.range_between(from.pose, to.pose));
            let proved = graph.level.prober(hull, scratch).attempt_link(by, from.pose, to.pose);
            match proved.err().or_else(|| graph.level.first_ban(hull, &scratch.feet())) {
                None if apart > limit => LinkStatus::OutOfRange { apart, limit },
                None => LinkStatus::Clear,
                Some(failure) => LinkStatus::Refused { refusal: graph.refusal(failure), fits: None },
            }
        };
        NearMiss { from, to, by, status }
    }

    /// Fills in `fits` by bisection, which takes many probes.
    fn with_width(self, mut miss: NearMiss) -> NearMiss {
        let (mut narrow, mut wide) = (self.own_hull().width / 8.0, self.own_hull().width);
        let (probed, mut scratch) = (miss, Scratch::default());
        if let LinkStatus::Refused { refusal, fits } = &mut miss.status
            && is_collision(refusal)
            && self.passes_with_width(&probed, narrow, &mut scratch)
        {
            for _ in 0..16 {
                let middle = narrow.midpoint(wide);
                *if self.passes_with_width(&probed, middle, &mut scratch) { &mut narrow } else { &mut wide } = middle;
            }
            *fits = Some(narrow);
        }
        miss
    }

    fn passes_with_width(self, miss: &NearMiss, width: f32, scratch: &mut Scratch) -> bool {
        let resized = Hull { width, ..self.own_hull().clone() };
        self.attempt_as(&resized, miss.by, miss.from.pose, miss.to.pose, scratch).is_ok()
    }

    /// Probes a link for a copy of the hull that has another size.
    pub fn attempt_as(
        self,
        resized: &Hull,
        by: Move,
        from: Pose,
        to: Pose,
        scratch: &mut Scratch,
    ) -> Result<(), ProbeFailure> {
        let params = self.graph.level.params_of(resized);
        let mut prober = self.graph.level.prober_as(self.hull, &params, scratch);
        // On a slope, another width rests at another height.
        let mut settle = |pose: Pose| match pose.stance {
            Stance::Standing => prober.place_on_decks(|prober| prober.settle(pose.at)),
            _ => Ok(pose),
        };
        let (from, to) = (settle(from)?, settle(to)?);
        prober.attempt_link(by, from, to)
    }

    /// Among the shortest pairs from one group to another, finds the one that a mapper most likely meant to link.
    #[cfg(feature = "compile")]
    pub fn nearest_miss(self, sources: &[Endpoint], targets: &[Endpoint]) -> Option<NearMiss> {
        let [sources, targets] = [sources, targets].map(|ends| EndpointTree::new(ends.iter().copied()));
        self.nearest_miss_between(&sources, &targets)
    }

    /// Like [`nearest_miss`](Explainer::nearest_miss). Its time depends on the size of the smaller group alone.
    pub fn nearest_miss_between(self, sources: &EndpointTree, targets: &EndpointTree) -> Option<NearMiss> {
        let ends = |tree: &EndpointTree| Vec::from_iter(tree.0.iter().map(|entry| entry.data));
        if sources.0.size() <= targets.0.size() {
            return self.nearest_miss_in(&ends(sources), targets, |_| true);
        }
        let backward = near_pairs(&ends(targets), sources, |_| true).into_iter();
        self.likeliest(backward.filter_map(|(to, from, _)| Some((from, to, from.pose.move_to(to.pose)?))).collect())
    }

    /// Like [`nearest_miss`](Explainer::nearest_miss). The targets are the nodes of `tree` that `wanted` accepts.
    pub fn nearest_miss_in(
        self,
        sources: &[Endpoint],
        tree: &EndpointTree,
        wanted: impl Fn(NodeId) -> bool,
    ) -> Option<NearMiss> {
        self.likeliest(near_pairs(sources, tree, wanted))
    }

    fn likeliest(self, mut pairs: Vec<Pair>) -> Option<NearMiss> {
        let length = |(from, to, _): &Pair| from.pose.at.distance(to.pose.at);
        pairs.sort_by(|a, b| length(a).total_cmp(&length(b)).then((a.0.node, a.1.node).cmp(&(b.0.node, b.1.node))));
        let (mut scratch, mut shortest, mut nearly) = (Scratch::default(), None, None);
        // A pair that no probe refuses comes first, then one that a small change would link, and then any other.
        for pair in pairs.into_iter().take(PAIRS_PROBED) {
            let miss = self.probe(pair, &mut scratch);
            if matches!(miss.status, LinkStatus::Linked | LinkStatus::Clear | LinkStatus::Forbidden) {
                return Some(miss);
            }
            shortest = shortest.or(Some(miss));
            nearly = nearly.or_else(|| self.is_nearly_linked(&miss, &mut scratch).then_some(miss));
        }
        nearly.or(shortest).map(|miss| self.with_width(miss))
    }

    /// Whether a small change would link a pair that is refused or out of range.
    fn is_nearly_linked(self, miss: &NearMiss, scratch: &mut Scratch) -> bool {
        let (graph, half) = (self.graph, self.own_hull().width / 2.0);
        let links_another_hull = |(from, to): (NodeId, NodeId)| {
            graph.hull_ids().any(|other| graph.links_from(from, other).any(|link| link.to == to && link.by == miss.by))
        };
        match miss.status {
            LinkStatus::OutOfRange { apart, limit } => apart < 1.25 * limit,
            LinkStatus::Refused { refusal, .. } => {
                miss.from.node.zip(miss.to.node).is_some_and(links_another_hull)
                    || is_collision(&refusal) && self.passes_with_width(miss, half, scratch)
            }
            _ => false,
        }
    }

    /// The name of the node, or else the position.
    pub fn label(self, end: Endpoint) -> String {
        let graph = self.graph;
        end.node.map_or_else(|| graph.show_point(graph.to_map_axes(end.pose.at)), |node| graph.node_label(node))
    }

    /// Where the probe stops, or else the middle of the pair.
    pub fn position(self, miss: NearMiss) -> [f32; 3] {
        match miss.status {
            LinkStatus::Refused { refusal, .. } => refusal.at,
            _ => self.graph.to_map_axes(miss.from.pose.at.midpoint(miss.to.pose.at)),
        }
    }

    pub fn describe_miss(self, miss: NearMiss) -> String {
        let (from, to) = (self.label(miss.from), self.label(miss.to));
        format!("the {} from {from} to {to}: {}", miss.by, self.describe_with_jump(miss))
    }

    /// Describes the status. For a refused walk between two nodes, it adds why the hull cannot jump instead.
    pub fn describe_with_jump(self, NearMiss { from, to, by, status }: NearMiss) -> String {
        let (Explainer { graph, hull }, mut text) = (self, self.describe(status));
        if let LinkStatus::Refused { refusal: walk, .. } = status
            && by == Move::Walk
            && from.node.and(to.node).is_some()
            && self.own_hull().moves.contains(Move::Jump)
            && let Err(jump) =
                graph.level.prober(hull, &mut Scratch::default()).attempt_link(Move::Jump, from.pose, to.pose)
        {
            let (jump, is_far) = (graph.refusal(jump), from.pose.at.distance(to.pose.at) > self.own_hull().jump_across);
            let is_same_wall = is_far && jump.cause == Cause::Obstacle && jump.obstacle == walk.obstacle;
            if !is_same_wall && !matches!(jump.cause, Cause::JumpTooFar(_)) {
                text += &format!("; as a jump, {}", graph.describe(&jump, hull));
            }
        }
        text
    }

    pub fn describe(self, status: LinkStatus) -> String {
        let length = |of| self.graph.show_length(of);
        match status {
            LinkStatus::Linked => "linked".to_owned(),
            LinkStatus::Clear => "clear".to_owned(),
            LinkStatus::Forbidden => "forbidden by the map".to_owned(),
            LinkStatus::OutOfRange { apart, limit } => {
                format!("{} apart, the limit is {}", length(apart), length(limit))
            }
            LinkStatus::Refused { refusal, fits: None } => self.graph.describe(&refusal, self.hull),
            LinkStatus::Refused { refusal, fits: Some(fits) } => {
                let (why, width) = (self.graph.describe(&refusal, self.hull), self.own_hull().width);
                format!("{why}; there is room for a width of {}, the hull is {}", length(fits), length(width))
            }
        }
    }

    fn own_hull(self) -> &'a Hull {
        self.graph.level.hull(self.hull)
    }
}

/// Some of the shortest pairs from the sources to the wanted endpoints of the tree.
fn near_pairs(sources: &[Endpoint], tree: &EndpointTree, wanted: impl Fn(NodeId) -> bool) -> Vec<Pair> {
    let pairs_from = |from: Endpoint, seen: usize| {
        let nearest = tree.0.nearest_neighbor_iter(from.pose.at.to_array()).take(seen).map(|entry| entry.data);
        let pairs = nearest
            .filter(|to| to.node.is_none_or(&wanted))
            .filter_map(move |to| Some((from, to, from.pose.move_to(to.pose)?)));
        pairs.take(PAIRS_PROBED.div_ceil(sources.len()).max(4))
    };
    let mut pairs: Vec<Pair> = sources.iter().flat_map(|&from| pairs_from(from, NEIGHBOURS_SEEN)).collect();
    if pairs.is_empty() {
        // No target is near. Find the targets nearest to a few sources, and pair each with its own nearest source.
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

/// Whether the hull hit something, so that a narrower one might pass.
fn is_collision(refusal: &Refusal) -> bool {
    matches!(refusal.cause, Cause::Wall(_) | Cause::Obstacle)
}
