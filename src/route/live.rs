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
    /// Only a link with gates, details or corners has one.
    hop: Option<Box<Hop>>,
}

impl LiveLink {
    fn new(to: NodeId, hop: Hop) -> LiveLink {
        let is_plain = hop.gates.is_empty()
            && hop.away.is_empty()
            && hop.detour.is_none()
            && hop.link.is_none_or(|edge| edge.detail == 0);
        LiveLink { to, cost: hop.cost, by: hop.by, hop: (!is_plain).then(|| Box::new(hop)) }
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
        match &self.hop {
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
    pub fn prepare(&mut self, trip: &Trip<'_>) {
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

    #[inline]
    pub fn from(&mut self, trip: &mut Trip<'_>, node: NodeId) -> &[LiveLink] {
        let known = self.0.last_mut().expect("live links are prepared before they are used");
        known.links[node.index()].get_or_insert_with(|| trip.live_links(node))
    }
}

impl Trip<'_> {
    /// Lends out the live links, which need the trip to work themselves out.
    #[inline]
    pub fn with_live_links<T>(&mut self, work: impl FnOnce(&mut LiveLinks, &mut Self) -> T) -> T {
        let mut live = std::mem::take(&mut self.scratch.live);
        let result = work(&mut live, self);
        self.scratch.live = live;
        result
    }

    /// The links that leave a node and that the traveller may take, whatever their gates say.
    pub fn hops_from(&mut self, node: NodeId) -> Vec<(NodeId, Hop)> {
        let all: Vec<(NodeId, Hop)> = if self.is_live() {
            self.with_live_links(|live, trip| {
                live.prepare(trip);
                live.from(trip, node).iter().map(|link| (link.to, link.hop())).collect()
            })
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
        let (area, width) =
            (Bounds { min: at - self.reach(), max: at + self.reach() }, self.graph.hulls()[self.hull.index()].width);
        let mut places: Vec<Bounds> = self.view.dangers_near(area).iter().map(|danger| danger.bounds()).collect();
        if self.heeds_blockers {
            places.extend(self.view.blockers_near(area).iter().map(|blocker| blocker.bounds));
        }
        let plan = at.truncate().as_dvec2();
        let region = Region::strip(plan, plan, self.reach().into(), [f64::NEG_INFINITY, f64::INFINITY]);
        self.graph.areas.solids.visit(&region, &mut |solid| places.push(solid.form.bounds()));
        places.into_iter().map(|place| (place.centre(), place.size().truncate().length() / 2.0 + width)).collect()
    }
}
