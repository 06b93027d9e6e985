//! Decides which moves, links and gates one traveller may use in one world, and which blockers lie in its way.

use glam::Vec3;
use smallvec::SmallVec;

use super::hop::Hop;
use super::{Collision, RequestError, Traveller};
use crate::base::collision::{Region, Solid, SolidSet, Solids};
use crate::base::geometry::{Hull, Move, Moves};
use crate::runtime::graph::{Edge, Endpoint, Graph, HullLinks, IndexedLinks, NodeId};
use crate::runtime::level::{GateId, HullId};
use crate::runtime::probe::DECK;
use crate::runtime::world::{PlacedBlocker, View, World};

/// One traveller's view of a world. It never probes.
pub(crate) struct QueryFilter<'a> {
    pub view: View<'a>,
    pub traveller: &'a Traveller,
    pub graph: &'a Graph,
    pub hull_id: HullId,
    pub hull: &'a Hull,
    pub links: &'a HullLinks,
    /// The moves that the hull can make and the request allows.
    pub moves: Moves,
    /// The moves allowed on a forced link or by an entity, which the hull need not be able to make.
    forced_moves: Moves,
    /// Whether the world has blockers and the traveller collides with them.
    pub heeds_blockers: bool,
    /// The areas of the switched teleporters and pads that are on for the traveller, in order.
    pub live_triggers: SmallVec<[u32; 4]>,
}

impl<'a> QueryFilter<'a> {
    pub fn new(world: &'a World, traveller: &'a Traveller) -> Result<QueryFilter<'a>, RequestError> {
        let (graph, hull_id): (&Graph, _) = (world.graph(), traveller.hull);
        let hull = graph.hulls().get(hull_id.index()).ok_or(RequestError::UnknownHull(hull_id))?;
        let default_moves = if hull.moves.contains(Move::Walk) { hull.moves.without(Move::Fly) } else { hull.moves };
        let moves = traveller.moves.map_or(default_moves, |asked| asked.intersection(hull.moves));
        let forced_moves = traveller.moves.unwrap_or_else(|| Move::ALL.iter().copied().collect());
        let (view, links) = (world.view(&traveller.phases), graph.hull_links(hull_id));
        let heeds_blockers = traveller.collision != Collision::Builtin && view.has_blockers();
        let is_on = |(_, gate): &&(u32, GateId)| view.gate_cost(*gate, hull_id, &traveller.keys).is_some();
        let live_triggers = graph.level.switched_triggers.iter().filter(is_on).map(|&(area, _)| area).collect();
        Ok(QueryFilter {
            view,
            traveller,
            graph,
            hull_id,
            hull,
            links,
            moves,
            forced_moves,
            heeds_blockers,
            live_triggers,
        })
    }

    #[inline]
    pub fn indexed(&self) -> IndexedLinks<'a> {
        self.graph.indexed(self.hull_id)
    }

    /// `None` if the hull cannot use the node.
    pub fn endpoint(&self, node: NodeId) -> Option<Endpoint> {
        self.graph.endpoint(node, self.hull_id)
    }

    /// One inch, in the map's units.
    pub fn inch(&self) -> f32 {
        self.graph.units().inch() as f32
    }

    /// Whether the traveller may make the link's moves. Gates are not checked.
    #[inline]
    fn allows_link(&self, edge: &Edge) -> bool {
        if edge.attributes == 0 {
            return self.moves.contains(edge.by);
        }
        if self.links.attributes(edge).forced {
            return self.moves.contains(edge.by) || self.forced_moves.contains(edge.by);
        }
        let needed = self.links.moves_needed(edge);
        self.moves.intersection(needed) == needed
            || !edge.by.is_probed()
                && needed.iter().all(|by| if by.is_probed() { self.moves } else { self.forced_moves }.contains(by))
    }

    /// Whether the traveller may make the hop's moves. Gates are not checked.
    #[inline]
    pub fn allows_hop(&self, hop: &Hop) -> bool {
        let mut steps = hop.steps.iter().flat_map(|steps| steps.iter());
        match &hop.link {
            Some(edge) => self.allows_link(edge),
            None => self.moves.contains(hop.by) && steps.all(|step| self.moves.contains(step.hop.by)),
        }
    }

    /// Whether the traveller may pass the gate.
    pub fn admits(&self, gate: GateId) -> bool {
        self.view.gate_cost(gate, self.hull_id, &self.traveller.keys).is_some()
    }

    /// The cost of passing the gates. `None` if a gate refuses the traveller, or a platform in `away` is open.
    pub fn gate_costs(&self, gates: &[GateId], away: &[GateId]) -> Option<f32> {
        let costs = gates.iter().map(|&gate| self.view.gate_cost(gate, self.hull_id, &self.traveller.keys));
        if self.is_any_open(away) { None } else { costs.sum() }
    }

    pub fn is_any_open(&self, gates: &[GateId]) -> bool {
        gates.iter().any(|&gate| self.view.is_open(gate))
    }

    /// The hop's cost with its gates. `None` if a gate blocks it.
    pub fn hop_cost(&self, hop: &Hop) -> Option<f32> {
        Some(hop.cost + self.gate_costs(&hop.gates, &hop.away)?)
    }

    /// Whether no gate blocks the hop.
    pub fn can_pass(&self, hop: &Hop) -> bool {
        self.hop_cost(hop).is_some()
    }

    /// A hop that a gate blocks is returned only if all are blocked.
    pub fn cheapest(&self, hops: impl IntoIterator<Item = Hop>) -> Option<Hop> {
        hops.into_iter().min_by_key(|hop| self.hop_cost(hop).unwrap_or(f32::INFINITY).to_bits())
    }

    /// The link's compiled cost with its gates. `None` if its move is not allowed or a gate blocks it.
    #[inline(always)]
    pub fn link_cost(&self, edge: &Edge) -> Option<f32> {
        if !self.allows_link(edge) {
            return None;
        }
        if edge.attributes == 0 {
            return Some(edge.cost);
        }
        let attributes = self.links.attributes(edge);
        Some(edge.cost + self.gate_costs(&attributes.gates, &attributes.away)?)
    }

    /// The region, at every height, that the hull covers between two points.
    pub fn swept(&self, from: Vec3, to: Vec3) -> Region {
        Region::in_plan(from, to, self.swept_half_width())
    }

    pub fn swept_half_width(&self) -> f32 {
        self.hull.width * 0.51 + self.inch()
    }

    /// Whether the hull's footprint crosses the blocker's between two points. Heights are ignored.
    pub fn may_hit(&self, blocker: &PlacedBlocker, from: Vec3, to: Vec3) -> bool {
        let half = self.hull.width / 2.0 + 2.0 * self.graph.level.tolerance().clearance() as f32;
        blocker.meets_in_plan(self.hull.shape, half, from.truncate(), to.truncate())
    }

    /// Returns false only if no blocker lies on the move.
    pub fn may_be_blocked(&self, from: Vec3, to: Vec3) -> bool {
        self.heeds_blockers && self.view.any_blocker(&self.swept(from, to), |blocker| self.may_hit(blocker, from, to))
    }

    /// Whether a blocker lies on the move at the height of both ends, so that no probe is needed.
    pub fn is_surely_blocked(&self, from: Vec3, to: Vec3) -> bool {
        self.heeds_blockers
            && self.view.any_blocker(&self.swept(from, to), |blocker| {
                blocker.bounds.max.z > from.z.max(to.z) + self.hull.step
                    && blocker.bounds.min.z < from.z.min(to.z) + self.hull.step
                    && self.may_hit(blocker, from, to)
            })
    }

    /// Returns false only if no gate, platform or blocker is above or below the hull at a point.
    pub fn may_meet_obstacle(&self, at: Vec3) -> bool {
        let level = &self.graph.level;
        let is_near = |solids: &SolidSet| solids.len() > 0 && solids.may_touch(&self.swept(at, at));
        self.heeds_blockers || is_near(&level.gate_solids) || is_near(&level.decks)
    }

    pub fn obstacles(&self) -> ActiveObstacles<'a> {
        let (view, traveller) = (self.view.clone(), self.traveller);
        ActiveObstacles { view, traveller, with_blockers: self.heeds_blockers, with_decks: false }
    }

    /// The obstacles, plus the decks of the open platforms.
    pub fn obstacles_and_decks(&self) -> ActiveObstacles<'a> {
        ActiveObstacles { with_decks: true, ..self.obstacles() }
    }
}

/// The solids of the gates that refuse a traveller, and of the blockers that it collides with.
pub(crate) struct ActiveObstacles<'a> {
    view: View<'a>,
    traveller: &'a Traveller,
    with_blockers: bool,
    with_decks: bool,
}

impl Solids for ActiveObstacles<'_> {
    fn visit(&self, region: &Region, found: &mut dyn FnMut(Solid<'_>)) {
        let level = &self.view.world.graph().level;
        level.gate_solids.visit(region, &mut |solid| {
            if self.view.gate_cost(GateId(solid.owner), self.traveller.hull, &self.traveller.keys).is_none() {
                found(solid);
            }
        });
        level.decks.visit(region, &mut |solid| {
            if self.with_decks && self.view.is_open(GateId(solid.owner)) {
                found(Solid { owner: solid.owner | DECK, ..solid });
            }
        });
        if self.with_blockers {
            self.view.visit(region, found);
        }
    }
}
