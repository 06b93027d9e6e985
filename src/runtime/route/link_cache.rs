//! A node's links as they are now: priced, cut or led round blockers, and with the dormant pairs that have woken.
//!
//! They are worked out when a search first expands the node, and kept until something changes near it. So a change
//! costs next to nothing, and neither does a place that no route visits.

use glam::Vec3;

use super::cost::Motion;
use super::trip::{Hop, Probing, Trip};
use super::{Collision, Costs};
use crate::base::collision::{Region, Solids};
use crate::base::geometry::{Bounds, Move};
use crate::runtime::graph::{Edge, Endpoint, MAX_PRUNE_RATIO, NodeId};
use crate::runtime::level::HullId;

/// How many kinds of traveller one router keeps links for.
const KINDS_KEPT: usize = 16;

/// Small, because the search reads many.
#[derive(Clone, Copy)]
struct LiveLink {
    to: NodeId,
    cost: f32,
    by: Move,
    /// Whether its cost is all that the search needs to know.
    is_simple: bool,
}

/// One node's.
pub(crate) struct NodeLinks {
    links: Box<[LiveLink]>,
    /// Only for the first few links: those with gates, details or corners.
    hops: Box<[Hop]>,
}

impl NodeLinks {
    fn new(mut all: Vec<(NodeId, Hop)>) -> NodeLinks {
        let is_simple = |hop: &Hop| {
            hop.gates.is_empty()
                && hop.away.is_empty()
                && hop.link.is_none_or(|edge| edge.attributes == 0)
                && (hop.steps.is_none() || hop.goes_round())
        };
        let is_bare = |hop: &Hop| is_simple(hop) && hop.steps.is_none() && hop.apex.is_none();
        all.sort_by_key(|(_, hop)| is_bare(hop));
        let links =
            all.iter().map(|(to, hop)| LiveLink { to: *to, cost: hop.cost, by: hop.by, is_simple: is_simple(hop) });
        NodeLinks {
            links: links.collect(),
            hops: all.into_iter().map(|(_, hop)| hop).take_while(|hop| !is_bare(hop)).collect(),
        }
    }

    /// Yields each link whose move and gates allow it: its index, where it leads and what it costs now.
    #[inline(always)]
    pub fn each_usable(&self, trip: &Trip<'_>, mut found: impl FnMut(usize, NodeId, f32)) {
        for (index, link) in self.links.iter().enumerate() {
            let cost = if link.is_simple {
                trip.moves.contains(link.by).then_some(link.cost)
            } else {
                trip.cost_of(&self.hops[index]).filter(|_| trip.may_make(&self.hops[index]))
            };
            if let Some(cost) = cost {
                found(index, link.to, cost);
            }
        }
    }

    pub fn hop(&self, index: usize) -> Hop {
        let LiveLink { to, cost, by, .. } = self.links[index];
        let link = Some(Edge { to, cost, by, attributes: 0 });
        self.hops.get(index).cloned().unwrap_or(Hop { link, ..Hop::free(by, cost) })
    }
}

/// All that a traveller's live links depend on. Gates and moves are judged on each use.
struct Kind {
    hull: HullId,
    phases: Vec<String>,
    heeds_blockers: bool,
    costs: Costs,
}

struct Known {
    kind: Kind,
    /// The state of the world that `links` holds for.
    stamp: u64,
    links: Vec<Option<NodeLinks>>,
    /// The nodes that have an overridden link, which may be of any length and so cross any change.
    far_reaching: Vec<NodeId>,
}

/// The one in use comes last.
#[derive(Default)]
pub(crate) struct LiveLinks(Vec<Known>);

impl LiveLinks {
    /// Turns to this traveller's links, and forgets those that changes have touched.
    fn prepare(&mut self, trip: &Trip<'_>) {
        let (traveller, changes) = (trip.traveller, &trip.view.world.changes);
        let heeds_blockers = traveller.collision != Collision::Builtin;
        let is_own = |Known { kind, stamp, .. }: &Known| {
            (kind.hull, kind.heeds_blockers) == (trip.hull, heeds_blockers)
                && (&kind.phases, &kind.costs) == (&traveller.phases, &traveller.costs)
                && changes.since(*stamp).is_some()
        };
        let mut known = self.0.iter().rposition(is_own).map(|index| self.0.remove(index)).unwrap_or_else(|| Known {
            kind: Kind {
                hull: trip.hull,
                phases: traveller.phases.clone(),
                heeds_blockers,
                costs: traveller.costs.clone(),
            },
            stamp: changes.stamp(),
            links: trip.graph.node_ids().map(|_| None).collect(),
            far_reaching: trip.hull_links.overridden_nodes().collect(),
        });
        for place in changes.since(known.stamp).into_iter().flatten() {
            let radius = place.size().truncate().length() / 2.0 + trip.reach();
            let near = trip.graph.nodes.within(place.centre().truncate(), radius);
            near.chain(known.far_reaching.iter().copied()).for_each(|node| known.links[node.index()] = None);
        }
        known.stamp = changes.stamp();
        self.0.drain(..self.0.len().saturating_sub(KINDS_KEPT - 1));
        self.0.push(known);
    }

    /// Those of a node whose links are worked out.
    #[inline]
    pub fn known(&self, node: NodeId) -> &NodeLinks {
        self.0
            .last()
            .and_then(|known| known.links[node.index()].as_ref())
            .expect("links are worked out before they are read")
    }

    #[inline]
    fn slot(&mut self, node: NodeId) -> &mut Option<NodeLinks> {
        &mut self.0.last_mut().expect("live links are prepared before they are used").links[node.index()]
    }
}

impl Trip<'_> {
    pub fn prepare_live_links(&mut self) {
        if self.is_live() {
            let mut live = std::mem::take(&mut self.scratch.live);
            live.prepare(self);
            self.scratch.live = live;
        }
    }

    #[inline]
    pub fn ensure_cached(&mut self, node: NodeId) {
        if self.scratch.live.slot(node).is_none() {
            self.fill_links(node);
        }
    }

    #[cold]
    fn fill_links(&mut self, node: NodeId) {
        *self.scratch.live.slot(node) = Some(NodeLinks::new(self.live_links(node)));
    }

    /// The links that leave a node and that the traveller may take, whatever their gates say.
    pub fn hops_from(&mut self, node: NodeId) -> Vec<(NodeId, Hop)> {
        let all: Vec<(NodeId, Hop)> = if self.is_live() {
            self.prepare_live_links();
            self.ensure_cached(node);
            let known = self.scratch.live.known(node);
            known.links.iter().enumerate().map(|(index, link)| (link.to, known.hop(index))).collect()
        } else {
            self.hull_links.edges_from(node).iter().map(|edge| (edge.to, self.link_hop(edge))).collect()
        };
        all.into_iter().filter(|(_, hop)| self.may_make(hop)).collect()
    }

    /// How far from a node, in plan, anything can bear on its links or on the ways round what blocks them.
    fn reach(&self) -> f32 {
        let hull = self.graph.level.hull(self.hull);
        let longest = self.graph.level.pair_radius(self.hull, hull.moves.contains(Move::Fly));
        self.longest_detour(longest) + hull.width + self.graph.level.hang_offset(self.hull)
    }

    fn live_links(&mut self, node: NodeId) -> Vec<(NodeId, Hop)> {
        let (graph, hull_links) = (self.graph, self.hull_links);
        let Some(from) = graph.endpoint(node, self.hull) else { return Vec::new() };
        let mut links = Vec::new();
        for edge in hull_links.edges_from(node) {
            let hops = graph.pose(edge.to, self.hull).map(|to| self.link_now(from.pose, to, edge));
            links.extend(hops.into_iter().flatten().map(|hop| (edge.to, hop)));
        }

        let disturbances =
            if graph.settings().prune { self.modifiers_near(Bounds::of([from.pose.at])) } else { Vec::new() };
        let moves = graph.level.hull(self.hull).moves;
        if !disturbances.is_empty() {
            let mut others: Vec<Endpoint> = graph
                .nodes
                .in_link_range(&graph.level, from, self.hull, &hull_links.poses, moves.contains(Move::Fly))
                .collect();
            others.sort_unstable_by_key(|end| end.node);
            for Endpoint { node: to, pose } in others {
                let Some((to, by)) =
                    to.zip(from.pose.move_to(pose)).filter(|&(to, by)| to != node && moves.contains(by))
                else {
                    continue;
                };
                // A substitute is at most so many times the pair's length, so it lies within an ellipse.
                let (ends, length) = ([from.pose.at, pose.at].map(Vec3::truncate), from.pose.at.distance(pose.at));
                let is_disturbed = |stretch: f32| {
                    disturbances.iter().any(|(centre, radius)| {
                        let by_way_of = ends[0].distance(centre.truncate()) + ends[1].distance(centre.truncate());
                        by_way_of <= stretch * length + 2.0 * radius
                    })
                };
                let is_linked = |by| hull_links.edges_from(node).iter().any(|edge| (edge.to, edge.by) == (to, by));
                if hull_links.override_of(node, to).is_some() || is_linked(by) {
                    continue;
                }
                let may_jump =
                    moves.contains(Move::Jump) && !is_linked(Move::Jump) && is_disturbed(Move::Jump.cost_factor());
                let wakes = is_disturbed(MAX_PRUNE_RATIO);
                if (wakes || may_jump) && !self.is_still_served(from, Endpoint { node: Some(to), pose }, by) {
                    let hops = self.pair_now(by, from.pose, pose, may_jump);
                    links.extend(hops.into_iter().filter(|hop| wakes || hop.by == Move::Jump).map(|hop| (to, hop)));
                }
            }
        }
        links
    }

    /// Whether two kept links still stand in for a dormant pair, so that it need not wake.
    fn is_still_served(&mut self, from: Endpoint, to: Endpoint, by: Move) -> bool {
        let (hull_links, Some((first, last))) = (self.hull_links, from.node.zip(to.node)) else { return false };
        let (direct, least_factor) = (Motion::new(by, from.pose, to.pose), self.least_factor());
        let mut cost_now = |motion: Motion<'_>| {
            (!self.may_be_blocked(motion.from.at, motion.to.at)).then(|| self.price(motion, Probing::Link).ok())?
        };
        let is_plain = |edge: &&Edge| edge.by == by && edge.attributes == 0;
        let mut vias = hull_links.edges_from(first).iter().filter(is_plain).filter_map(|edge| {
            let via = hull_links.poses[edge.to.index()]?;
            let legs = [Motion::new(by, from.pose, via), Motion::new(by, via, to.pose)];
            let is_short = edge.cost + legs[1].base <= MAX_PRUNE_RATIO * direct.base;
            (is_short && hull_links.edges_from(edge.to).iter().filter(is_plain).any(|onward| onward.to == last))
                .then_some(legs)
        });
        let mut limit = None;
        vias.any(|[before, after]| {
            let served = cost_now(before).and_then(|cost| Some(cost + cost_now(after)?));
            // A way round a blocker may be cheaper than the straight line through a danger.
            served.is_some_and(|cost| {
                cost <= MAX_PRUNE_RATIO
                    * *limit.get_or_insert_with(|| cost_now(direct).unwrap_or(direct.base * least_factor))
            })
        })
    }

    /// A circle round each blocker, danger and area in reach of the nodes in a box, grown by the hull.
    pub fn modifiers_near(&self, nodes: Bounds) -> Vec<(Vec3, f32)> {
        let Bounds { min, max } = nodes.grown(self.reach());
        let area = Region::boxed(Bounds { min: min.with_z(f32::NEG_INFINITY), max: max.with_z(f32::INFINITY) });
        let width = self.graph.level.hull(self.hull).width;
        let mut places: Vec<Bounds> = self.view.dangers_near(area).iter().map(|danger| danger.bounds()).collect();
        if self.heeds_blockers {
            places.extend(self.view.blockers_near(area).iter().map(|blocker| blocker.bounds));
        }
        let stale = self.view.world.stale.seen_by(self.hull, &self.traveller.phases);
        places.extend(stale.map(|place| place.bounds()).filter(|place| area.touches(place.min, place.max)));
        self.graph.level.areas_of(self.hull).solids.visit(&area, &mut |solid| places.push(solid.shape.bounds()));
        places.into_iter().map(|place| (place.centre(), place.size().truncate().length() / 2.0 + width)).collect()
    }
}
