//! A node's links as they are now: priced, cut or led round blockers, and with the dormant pairs that have woken.
//!
//! They are worked out when a search first expands the node, and kept until something changes near it. So a change
//! costs next to nothing, and neither does a place that no route visits.

use glam::Vec3;

use super::trip::{Hop, Trip};
use super::{Collision, Costs};
use crate::collision::{Region, Solids};
use crate::geometry::{Bounds, Move};
use crate::graph::{Edge, End, Gates, HullId, NodeId, STRETCH};

/// How many kinds of traveller one router keeps links for.
const KINDS_KEPT: usize = 16;

/// Small, because the search reads many.
pub(super) struct LiveLink {
    pub to: NodeId,
    cost: f32,
    by: Move,
    /// Whether its cost is all that the search needs to know.
    is_simple: bool,
    /// Only a link with gates, details or corners has one.
    hop: Option<Box<Hop>>,
}

impl LiveLink {
    fn new(to: NodeId, hop: Hop) -> LiveLink {
        let is_simple = hop.gates.is_empty() && hop.away.is_empty() && hop.link.is_none_or(|edge| edge.detail == 0);
        LiveLink {
            to,
            cost: hop.cost,
            by: hop.by,
            is_simple,
            hop: (!is_simple || hop.detour.is_some()).then(|| Box::new(hop)),
        }
    }

    pub fn hop(&self) -> Hop {
        let link = Some(Edge { to: self.to, cost: self.cost, by: self.by, detail: 0 });
        self.hop.as_deref().cloned().unwrap_or(Hop {
            by: self.by,
            cost: self.cost,
            gates: Gates::new(),
            away: Gates::new(),
            link,
            detour: None,
        })
    }

    /// What it costs now, or `None` if its move or a gate bars it.
    #[inline]
    pub fn cost(&self, trip: &Trip<'_>) -> Option<f32> {
        match self.hop.as_ref().filter(|_| !self.is_simple) {
            None => trip.moves.contains(self.by).then_some(self.cost),
            Some(hop) => trip.cost_of(hop).filter(|_| trip.may_make(hop)),
        }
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
    links: Vec<Option<Box<[LiveLink]>>>,
    /// The nodes that have an overridden link, which may be of any length and so cross any change.
    far_reaching: Vec<NodeId>,
}

/// The one in use comes last.
#[derive(Default)]
pub(super) struct LiveLinks(Vec<Known>);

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
            far_reaching: trip.layer.bound_nodes().collect(),
        });
        for place in changes.since(known.stamp).into_iter().flatten() {
            let radius = place.size().truncate().length() / 2.0 + trip.reach();
            let near = trip.graph.nodes_in_plan(place.centre().truncate(), radius);
            near.chain(known.far_reaching.iter().copied()).for_each(|node| known.links[node.index()] = None);
        }
        known.stamp = changes.stamp();
        self.0.drain(..self.0.len().saturating_sub(KINDS_KEPT - 1));
        self.0.push(known);
    }

    /// Those of a node whose links are worked out.
    #[inline]
    pub fn known(&self, node: NodeId) -> &[LiveLink] {
        self.0.last().and_then(|known| known.links[node.index()].as_deref()).unwrap_or_default()
    }

    #[inline]
    fn slot(&mut self, node: NodeId) -> &mut Option<Box<[LiveLink]>> {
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
    pub fn work_out_links(&mut self, node: NodeId) {
        if self.scratch.live.slot(node).is_none() {
            *self.scratch.live.slot(node) = Some(self.live_links(node));
        }
    }

    /// The links that leave a node and that the traveller may take, whatever their gates say.
    pub fn hops_from(&mut self, node: NodeId) -> Vec<(NodeId, Hop)> {
        let all: Vec<(NodeId, Hop)> = if self.is_live() {
            self.prepare_live_links();
            self.work_out_links(node);
            self.scratch.live.known(node).iter().map(|link| (link.to, link.hop())).collect()
        } else {
            self.layer.edges_from(node).iter().map(|edge| (edge.to, self.link_hop(edge))).collect()
        };
        all.into_iter().filter(|(_, hop)| self.may_make(hop)).collect()
    }

    /// How far from a node, in plan, anything can bear on its links or on the ways round what blocks them.
    fn reach(&self) -> f32 {
        let hull = &self.graph.hulls()[self.hull.index()];
        let longest = self.graph.pair_radius(self.hull, hull.moves.contains(Move::Fly));
        self.longest_detour(longest) + hull.width + self.graph.hang_offset(self.hull)
    }

    fn live_links(&mut self, node: NodeId) -> Box<[LiveLink]> {
        let (graph, layer) = (self.graph, self.layer);
        let Some(from) = graph.end(node, self.hull) else { return Box::default() };
        let mut links = Vec::new();
        for edge in layer.edges_from(node) {
            let hops = graph.spot(edge.to, self.hull).map(|to| self.link_now(from.spot, to, edge));
            links.extend(hops.into_iter().flatten().map(|hop| LiveLink::new(edge.to, hop)));
        }

        let disturbances = if graph.settings().prune { self.disturbances_near(from.spot.at) } else { Vec::new() };
        let moves = graph.hulls()[self.hull.index()].moves;
        if !disturbances.is_empty() {
            let mut others: Vec<End> =
                graph.ends_in_range(from, self.hull, &layer.spots, moves.contains(Move::Fly)).collect();
            others.sort_unstable_by_key(|end| end.node);
            for End { node: to, spot } in others {
                let Some((to, by)) =
                    to.zip(from.spot.move_to(spot)).filter(|&(to, by)| to != node && moves.contains(by))
                else {
                    continue;
                };
                // A substitute is at most `STRETCH` times the pair's length, so it lies within this ellipse.
                let (ends, most) =
                    ([from.spot.at, spot.at].map(Vec3::truncate), STRETCH * from.spot.at.distance(spot.at));
                let may_touch = |(centre, radius): &(Vec3, f32)| {
                    ends[0].distance(centre.truncate()) + ends[1].distance(centre.truncate()) <= most + 2.0 * radius
                };
                let is_dormant = || {
                    layer.binding(node, to).is_none()
                        && layer.edges_from(node).iter().all(|edge| (edge.to, edge.by) != (to, by))
                };
                if disturbances.iter().any(may_touch) && is_dormant() {
                    links.extend(self.pair_now(by, from.spot, spot).into_iter().map(|hop| LiveLink::new(to, hop)));
                }
            }
        }
        links.into()
    }

    /// A circle round each blocker, danger and area in reach, grown by the hull.
    fn disturbances_near(&self, at: Vec3) -> Vec<(Vec3, f32)> {
        let (area, width) = (Region::in_plan(at, at, self.reach()), self.graph.hulls()[self.hull.index()].width);
        let mut places: Vec<Bounds> = self.view.dangers_near(area).map(|danger| danger.bounds()).collect();
        if self.heeds_blockers {
            places.extend(self.view.blockers_near(area).map(|blocker| blocker.bounds));
        }
        let stale = self.view.world.stale.seen_by(self.hull, &self.traveller.phases);
        places.extend(stale.map(|place| place.bounds()).filter(|place| area.touches(place.min, place.max)));
        self.graph.areas.solids.visit(&area, &mut |solid| places.push(solid.form.bounds()));
        places.into_iter().map(|place| (place.centre(), place.size().truncate().length() / 2.0 + width)).collect()
    }
}
