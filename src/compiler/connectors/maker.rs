//! Makes the nodes and links of one connector for one hull, out of probed moves.

use glam::{DVec2, DVec3, Vec3};
use smallvec::SmallVec;

use super::{Connector, Made, Scene};
use crate::base::collision::{Hit, Region, Solid, Solids};
use crate::base::geometry::{Bounds, Hull, Move};
use crate::runtime::graph::{CompiledLink, Gates, Labels, LinkAttributes, Node, NodeId, NodeKind, Part, gates_needed};
use crate::runtime::level::{GateId, HullId, Level};
use crate::runtime::probe::{Pose, Prober, Scratch, Stance};

/// Inches between a connector and a hull at one of the nodes round it.
const GAP: f64 = 4.0;

/// The most points that are tried from the middle of a side to its corner.
const MAX_ALONG_A_SIDE: f64 = 32.0;

/// A move may end at an existing node, by a walk of up to this many hull widths.
const SHARED_WIDTHS: f32 = 8.0;

pub(super) struct Maker<'a> {
    pub scene: &'a Scene<'a>,
    pub level: &'a Level,
    pub index: usize,
    pub connector: &'a Connector,
    pub hull_id: HullId,
    pub hull: &'a Hull,
    pub inch: f64,
    made: &'a mut Made,
    scratch: Scratch,
}

/// The volumes of the teleporters and pads that `includes` selects, by their indices.
pub(super) struct Triggers<'a, F>(pub &'a Scene<'a>, pub F);

impl<F: Fn(usize) -> bool> Solids for Triggers<'_, F> {
    fn visit(&self, region: &Region, found: &mut dyn FnMut(Solid<'_>)) {
        self.0.triggers.visit(region, &mut |solid| {
            if self.1(solid.owner as usize) {
                found(solid);
            }
        });
    }
}

impl Scene<'_> {
    pub fn gate_of(&self, connector: usize) -> Option<GateId> {
        self.level.entity(self.connectors[connector].entity).gate
    }

    fn acts_on(&self, connector: usize, hull: HullId) -> bool {
        self.level.entity(self.connectors[connector].entity).is_for(hull)
    }
}

impl<'a> Maker<'a> {
    pub fn new(scene: &'a Scene<'a>, index: usize, hull_id: HullId, made: &'a mut Made) -> Maker<'a> {
        let (level, connector) = (scene.level, &scene.connectors[index]);
        let (hull, inch, scratch) = (level.hull(hull_id), level.tolerance().inch, Scratch::default());
        Maker { scene, level, index, connector, hull_id, hull, inch, made, scratch }
    }

    pub fn prober(&mut self) -> Prober<'_> {
        self.level.prober(self.hull_id, &mut self.scratch)
    }

    /// Probes with the platforms as they are when the level starts.
    pub fn as_at_start<T>(&mut self, work: impl FnOnce(&mut Prober<'_>) -> T) -> T {
        let gates = self.level.gates();
        self.prober().with_platforms(&|deck| gates[deck as usize].open, work)
    }

    pub fn width(&self) -> f64 {
        self.hull.width.into()
    }

    pub fn feet(&self, pose: Pose) -> DVec3 {
        self.level.params(self.hull_id).feet(pose)
    }

    /// This connector's volume, and those of the others that act on the hull when the level starts.
    pub fn live_triggers(&self) -> Triggers<'a, impl Fn(usize) -> bool + use<'a>> {
        let Maker { scene, index, hull_id, .. } = *self;
        let is_on = move |other| scene.gate_of(other).is_none_or(|gate| scene.level.gates()[gate.index()].open);
        Triggers(scene, move |other| other == index || scene.acts_on(other, hull_id) && is_on(other))
    }

    /// Where a move first sets off one of the volumes. It is a little inside, so that a game surely sees the touch.
    pub fn touch(&mut self, volumes: &dyn Solids, from: DVec3, to: DVec3) -> Option<Hit> {
        let depth = self.inch / 4.0;
        self.prober().touch(volumes, from, to, depth)
    }

    /// Eight points round a box, in turn. The even ones face its sides, and the odd ones its corners.
    pub fn ring(&self, bounds: Bounds, further: f64) -> [DVec2; 8] {
        let reach = bounds.size().truncate().as_dvec2() / 2.0 + self.width() / 2.0 + GAP * self.inch + further;
        [(1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1)]
            .map(|(x, y)| bounds.centre().truncate().as_dvec2() + reach * DVec2::new(x.into(), y.into()))
    }

    /// Points along one side of the ring, from its middle outwards. `side` is an even index into [`ring`](Maker::ring).
    pub fn along_side(&self, bounds: Bounds, side: usize, further: f64) -> Vec<DVec2> {
        let ring = self.ring(bounds, further);
        let (middle, to_corner) = (ring[side], ring[side + 1] - ring[side]);
        let count = (4.0 * to_corner.length() / self.width()).ceil().min(MAX_ALONG_A_SIDE);
        let offsets = (1..count as u32).flat_map(|step| [1.0, -1.0].map(|sign| sign * f64::from(step) / count));
        std::iter::once(0.0).chain(offsets).map(|share| middle + to_corner * share).collect()
    }

    /// The point inside a box that is straight ahead of one beside it, up to half a hull's width in.
    pub fn straight_in(&self, bounds: Bounds, from: DVec2) -> DVec2 {
        let (centre, half) = (bounds.centre().truncate().as_dvec2(), bounds.size().truncate().as_dvec2() / 2.0);
        let inner = (half - self.width() / 2.0).max(DVec2::ZERO);
        from.clamp(centre - inner, centre + inner)
    }

    /// The pose that the compiler will give the hull at a node of this kind.
    pub fn pose_at(&mut self, kind: NodeKind, at: Vec3, yaw: f32) -> Option<Pose> {
        let moves = self.hull.moves;
        let placed = self.prober().place_on_decks(|prober| match kind {
            NodeKind::Ground => prober.settle(at),
            NodeKind::Air => prober.hover(at),
            NodeKind::Swim => prober.float(at),
            NodeKind::Climb => prober.hang(at, yaw),
        });
        placed.ok().filter(|_| kind.suits(moves))
    }

    /// The places to stand over a point and between two heights when the level starts, lowest first.
    pub fn floors(&mut self, at: DVec2, heights: [f64; 2]) -> SmallVec<[Pose; 4]> {
        self.as_at_start(|prober| prober.floors_at(at.as_vec2(), heights.map(|height| height as f32)))
    }

    /// Whether the hull can walk straight from one pose to the other when the level starts.
    pub fn is_same_floor(&mut self, a: Pose, b: Pose) -> bool {
        a.move_to(b) == Some(Move::Walk) && self.as_at_start(|prober| prober.attempt(Move::Walk, a, b).is_ok())
    }

    /// Whether a node here would hold the hull in this very pose.
    pub fn can_hold_a_node(&mut self, pose: Pose) -> bool {
        let inch = self.inch as f32;
        self.pose_at(kind_of(pose), pose.at, 0.0).is_some_and(|settled| settled.at.distance(pose.at) <= inch)
    }

    /// Adds a node. Its name is `role` for now: the loader adds the entity's name and a number.
    pub fn add_node(&mut self, role: &str, kind: NodeKind, at: Vec3, yaw: f32) -> NodeId {
        let (name, at, labels) = (Some(role.to_owned()), self.level.header.frame.up.to_map_axes(at), Labels::default());
        self.made.nodes.push(Node { name, kind, at, yaw, pinned: false, linked: true, hint: None, labels });
        NodeId(self.made.nodes.len() as u32 - 1)
    }

    /// The nodes made so far that the hull can use, within a distance of a point, nearest first.
    pub fn nodes_near(&mut self, at: Vec3, radius: f32) -> Vec<(NodeId, Pose)> {
        let up = self.level.header.frame.up;
        let placed =
            (0..).zip(&self.made.nodes).map(|(id, node)| (NodeId(id), node.kind, up.to_z_up(node.at), node.yaw));
        let near = Vec::from_iter(placed.filter(|&(_, _, own, _)| own.distance(at) <= radius));
        let poses = near.into_iter().filter_map(|(id, kind, own, yaw)| Some((id, self.pose_at(kind, own, yaw)?)));
        let mut poses = Vec::from_iter(poses);
        poses.sort_by(|a, b| a.1.at.distance(at).total_cmp(&b.1.at.distance(at)));
        poses
    }

    /// The node that holds the hull in this pose. It is added if there is none.
    pub fn node_for(&mut self, role: &str, pose: Pose) -> NodeId {
        let same = self.nodes_near(pose.at, self.hull.height).into_iter().find(|(_, own)| *own == pose);
        same.map_or_else(|| self.add_node(role, kind_of(pose), pose.at, 0.0), |(node, _)| node)
    }

    /// Ends a link whose last move ends at `landing`. Returns the node, and adds any move that leads on to it.
    pub fn finish_at(&mut self, landing: Pose, parts: &mut Vec<Part>) -> Option<NodeId> {
        let near = self.nodes_near(landing.at, SHARED_WIDTHS * self.hull.width);
        for (node, pose) in near {
            if self.made.nodes[node.index()].name.as_deref() != Some("exit") || pose.stance != landing.stance {
                continue;
            }
            if pose.at.distance(landing.at) <= self.inch as f32 {
                parts.last_mut()?.to = pose;
                return Some(node);
            }
            let onward = landing.move_to(pose).and_then(|by| self.probe(by, landing, pose, None));
            if let Some(part) = onward.filter(|part| part.gates.is_empty() && part.away.is_empty()) {
                parts.push(part);
                return Some(node);
            }
        }
        parts.last_mut()?.to = self.pose_at(kind_of(landing), landing.at, 0.0)?;
        Some(self.add_node("exit", kind_of(landing), landing.at, 0.0))
    }

    /// Probes one of the hull's own moves. It may touch no teleporter or pad that is always on, except `ignored`.
    pub fn probe(&mut self, by: Move, from: Pose, to: Pose, ignored: Option<usize>) -> Option<Part> {
        (self.hull.moves.contains(by) && self.prober().attempt(by, from, to).is_ok()).then_some(())?;
        self.part_of_last_probe(by, from, to, &|other| Some(other) == ignored)
    }

    /// A move that the caller has proved by other probes. It may touch the triggers that `ignores` selects.
    pub fn proved(
        &mut self,
        by: Move,
        from: Pose,
        to: Pose,
        apex: Option<f32>,
        ignores: &dyn Fn(usize) -> bool,
    ) -> Option<Part> {
        self.scratch.required_platforms = Default::default();
        self.prober().set_untested_path(by, from, to, apex);
        self.part_of_last_probe(by, from, to, ignores)
    }

    /// The move that was just probed, with its gates. A switched teleporter or pad on its path must be off.
    fn part_of_last_probe(&mut self, by: Move, from: Pose, to: Pose, ignores: &dyn Fn(usize) -> bool) -> Option<Part> {
        let (scene, level, hull_id, mut crossed) = (self.scene, self.level, self.hull_id, Vec::new());
        self.prober().crossings(&level.gate_solids, &mut crossed);
        let (gates, mut away) = gates_needed(&crossed, &self.scratch.required_platforms);
        self.prober()
            .crossings(&Triggers(scene, |other| scene.acts_on(other, hull_id) && !ignores(other)), &mut crossed);
        away.extend(crossed.iter().map(|other| scene.gate_of(other.owner as usize)).collect::<Option<Gates>>()?);
        let (cost, apex) = (from.at.distance(to.at) * by.cost_factor(), self.prober().apex());
        Some(Part { by, needs: [by].into(), to, cost, gates, away, apex, entity: None })
    }

    /// Adds a link whose main move is `by`, unless it has one already.
    pub fn add_link(&mut self, from: NodeId, to: NodeId, by: Move, mut parts: Vec<Part>) {
        let is_same = |(hull, link): &(HullId, CompiledLink)| (*hull, link.from, link.to) == (self.hull_id, from, to);
        if from == to || self.made.links.iter().any(is_same) {
            return;
        }
        let gate = self.scene.gate_of(self.index).filter(|gate| !parts[0].gates.contains(gate));
        parts[0].gates.extend(gate);
        let (cost, entity) = (parts.iter().map(|part| part.cost).sum(), Some(self.connector.entity));
        let attributes = LinkAttributes { entity, is_overridden: true, ..LinkAttributes::of_parts(parts) };
        self.made.links.push((self.hull_id, CompiledLink::new(from, to, by, cost, attributes)));
    }
}

fn kind_of(pose: Pose) -> NodeKind {
    match pose.stance {
        Stance::Flying => NodeKind::Air,
        Stance::Swimming => NodeKind::Swim,
        _ => NodeKind::Ground,
    }
}

/// A pose in which the hull cannot stay, such as in mid-air.
pub(super) fn passing(feet: DVec3) -> Pose {
    Pose { at: feet.as_vec3(), stance: Stance::Forced }
}

/// The most pieces of one connector that get nodes.
const MAX_PIECES: usize = 16;

/// Groups the parts of a volume that are within `gap` of each other, by their bounds. Each group lists its parts.
pub(super) fn pieces(connector: &Connector, gap: f32) -> Vec<(Bounds, Vec<usize>)> {
    let mut groups: Vec<(Bounds, Vec<usize>)> = Vec::new();
    for (index, part) in connector.volume.iter().enumerate() {
        let (mut bounds, mut members) = (part.bounds(), vec![index]);
        let near = bounds.grown(gap);
        let touches = |(other, _): &mut (Bounds, _)| other.min.cmple(near.max).all() && near.min.cmple(other.max).all();
        for (other, more) in groups.extract_if(.., touches) {
            bounds = Bounds::of([bounds.min, bounds.max, other.min, other.max]);
            members.extend(more);
        }
        if groups.len() < MAX_PIECES {
            groups.push((bounds, members));
        }
    }
    groups
}
