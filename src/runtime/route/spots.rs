//! Finds the spots from which a hull can use an entity: touch it, press it, enter it or shoot it.
//!
//! A spot does not depend on the states of gates. It lists the states that it needs.

use glam::{DVec3, Vec2, Vec3};
use smallvec::SmallVec;

use super::filter::QueryFilter;
use super::tester::{MoveTester, ProbeMode};
use super::{RequestError, Router, Traveller};
use crate::base::collision::{Region, SolidSet, Solids, first_hit};
use crate::base::geometry::{Body, Bounds, Footprint, Move, is_in_range};
use crate::runtime::graph::{Endpoint, Gates, NodeId};
use crate::runtime::level::{EntityId, EntityKind, GateId};
use crate::runtime::probe::{Pose, Stance};
use crate::runtime::world::World;

// These lengths are in inches.
/// How far from its side a hull can press a button.
const ARM_REACH: f32 = 32.0;
/// The same, for a button that the hull must walk into. A game covers the rest by pushing on.
const TOUCH_REACH: f32 = 4.0;
/// How far from its side a hull touches a thing that has only a point.
pub(super) const PICKUP_REACH: f32 = 16.0;
/// How far a target can be shot from.
const SHOT_RANGE: f32 = 2048.0;
/// A point that is deeper than this in a solid is buried.
const MAX_DEPTH: f32 = 12.0;
/// A line to an entity stops this far short, so that it misses the entity's own solid and the wall behind it.
const MARGIN: f32 = 0.25;

/// The most nodes that are tried for one entity.
const MAX_NODES: usize = 512;
/// The most points that are tried between the middle of a box and one of its sides.
const MAX_INNER_POINTS: f32 = 3.0;

/// The height of the eyes as a share of the hull's height. In Source it is 64 of 72 units.
pub(super) const EYE_HEIGHT: f32 = 8.0 / 9.0;

/// A pose from which an entity can be used.
#[derive(Clone, Debug)]
pub(crate) struct Spot {
    pub end: Endpoint,
    /// The gates that must admit the hull: those that it overlaps there, and the one that switches the entity on.
    pub gates: Gates,
    /// The gates between the hull and the entity, which must be open.
    pub between: Gates,
    /// The platforms between them, which must be shut.
    pub away: Gates,
}

impl Spot {
    /// A spot that needs no gate.
    pub fn free(end: Endpoint) -> Spot {
        Spot { end, gates: Gates::new(), between: Gates::new(), away: Gates::new() }
    }
}

#[derive(Clone, Copy)]
enum Candidate {
    /// A point in plan, at any height.
    Column(Vec2),
    /// The nearest room for the hull, which may be a passage that it only just fits.
    Nudged,
    Node(NodeId),
}

/// Yields one entity's spots, the nearest to its middle first. For a target, the nodes that see it come first.
/// It probes only as far as it is read.
pub(crate) struct Spots {
    kind: EntityKind,
    gate: Option<GateId>,
    /// The entity's box or, for a point in a solid, the nearest points outside it.
    aims: SmallVec<[Bounds; 1]>,
    bounds: Bounds,
    /// How far the entity may be from the hull. It is negative if they must overlap.
    reach: f32,
    candidates: std::vec::IntoIter<Candidate>,
    poses: smallvec::IntoIter<[Pose; 4]>,
}

impl Router {
    /// The places from which the traveller can use an entity as the gates are now, the nearest to its middle first.
    /// For a target, the nodes that see it come first. A route to a place may not exist.
    pub fn places_to_use(
        &mut self,
        world: &World,
        traveller: &Traveller,
        entity: EntityId,
    ) -> Result<Vec<[f32; 3]>, RequestError> {
        let tester = &mut self.tester(world, traveller)?;
        let (mut spots, mut found) = (Spots::new(tester, entity), Vec::new());
        while let Some(Spot { end, gates, between, away }) = spots.next(tester) {
            let (filter, at) = (tester.filter(), world.graph().to_map_axes(end.pose.at));
            if filter.gate_costs(&gates, &away).is_some()
                && between.iter().all(|&gate| filter.view.is_open(gate))
                && super::place::endpoint(tester, &at.into())?
                    .is_ok_and(|placed| placed.pose.at.distance(end.pose.at) <= tester.filter().inch())
            {
                found.push(at);
            }
        }
        Ok(found)
    }
}

impl Spots {
    /// There are none if the entity is not for the hull.
    pub fn new(tester: &mut MoveTester<'_>, id: EntityId) -> Spots {
        let QueryFilter { graph, hull, hull_id, .. } = *tester.filter();
        let (entity, inch) = (graph.level.entity(id), tester.filter().inch());
        let bounds = Bounds::of([entity.min, entity.max].map(|corner| graph.to_z_up(corner)));
        let is_point = entity.min == entity.max;
        let reach = inch
            * match entity.kind {
                EntityKind::Button if entity.needs_touch => TOUCH_REACH,
                EntityKind::Button | EntityKind::Target => ARM_REACH,
                _ if is_point => PICKUP_REACH,
                _ => -MARGIN / 2.0,
            };
        let aims = if is_point { surface_points(tester, bounds.min, entity.kind) } else { [bounds].into() };

        let (centre, half) = (bounds.centre(), hull.width / 2.0);
        let [xs, ys] = [0, 1].map(|axis| offsets(bounds.size()[axis] / 2.0, half, reach, inch));
        let mut grid = Vec::from_iter(xs.iter().flat_map(|&x| ys.iter().map(move |&y| Vec2::new(x, y))));
        grid.sort_by(|a, b| a.length_squared().total_cmp(&b.length_squared()));
        let beside = grid.into_iter().map(|offset| Candidate::Column(centre.truncate() + offset));
        let beside = beside.chain([Candidate::Nudged]);

        let range = if entity.kind == EntityKind::Target { SHOT_RANGE * inch } else { 2.0 * (half + reach.abs()) };
        let radius = bounds.size().truncate().length() / 2.0 + range + graph.level.hang_offset(hull_id);
        let distance = |node| Some((graph.pose(node, hull_id)?.at.distance(centre).to_bits(), node));
        let mut nodes = Vec::from_iter(graph.nodes.within(centre.truncate(), radius).filter_map(distance));
        nodes.sort_unstable();
        let nodes = nodes.into_iter().take(MAX_NODES).map(|(_, node)| Candidate::Node(node));

        let candidates: Vec<_> = match entity.kind {
            _ if !entity.is_for(hull_id) => Vec::new(),
            EntityKind::Target => nodes.chain(beside).collect(),
            _ => beside.chain(nodes).collect(),
        };
        let (candidates, poses) = (candidates.into_iter(), SmallVec::new().into_iter());
        Spots { kind: entity.kind, gate: entity.gate, aims, bounds, reach, candidates, poses }
    }

    pub fn next(&mut self, tester: &mut MoveTester<'_>) -> Option<Spot> {
        loop {
            let end = match self.poses.next() {
                Some(pose) => Some(Endpoint { node: None, pose }).filter(|_| is_in_range(pose.at)),
                None => match self.candidates.next()? {
                    Candidate::Node(node) => tester.filter().endpoint(node),
                    Candidate::Column(point) => {
                        self.poses = self.poses_at(tester, point).into_iter();
                        continue;
                    }
                    Candidate::Nudged => {
                        let cramped = Pose::standing(self.bounds.centre().with_z(self.bounds.min.z));
                        let pose = tester.prober_for(ProbeMode::Shortcut).nudge(cramped, &SolidSet::default());
                        pose.filter(|_| tester.filter().moves.stands()).map(|pose| Endpoint { node: None, pose })
                    }
                },
            };
            if let Some(spot) = end.and_then(|end| self.test(tester, end)) {
                return Some(spot);
            }
        }
    }

    /// The poses at a point in plan that are at about the entity's height: on floors, on decks, or else afloat.
    fn poses_at(&self, tester: &mut MoveTester<'_>, point: Vec2) -> SmallVec<[Pose; 4]> {
        let QueryFilter { graph, hull, hull_id, moves, .. } = *tester.filter();
        let (Bounds { min, max }, middle) = (self.bounds, point.extend(self.bounds.centre().z));
        let heights = [min.z - self.reach.abs() - hull.height - hull.jump_up, max.z + hull.step];
        let (mut poses, mut prober) = (SmallVec::<[Pose; 4]>::new(), tester.prober_for(ProbeMode::Shortcut));
        if moves.stands() {
            poses = prober.floors_at(point, heights);
            if graph.level.is_near_deck(hull_id, Pose::standing(middle), Pose::standing(middle)) {
                let on_decks = prober.with_platforms(&|_| true, |prober| prober.floors_at(point, heights));
                poses.extend(Vec::from_iter(on_decks.into_iter().filter(|pose| !poses.contains(pose))));
            }
            // A higher floor needs less of a jump.
            poses.sort_by(|a, b| b.at.z.total_cmp(&a.at.z));
        }
        let at = middle - Vec3::Z * if hull.centred { 0.0 } else { hull.height / 2.0 };
        // A route puts a position on a floor that is within a step.
        if poses.iter().all(|floor| (at.z - floor.at.z).abs() > hull.step) {
            let floating = [(Move::Swim, Stance::Swimming), (Move::Fly, Stance::Flying)].into_iter();
            let mut allowed = floating.filter(|&(by, _)| moves.contains(by));
            poses.extend(allowed.find_map(|(_, stance)| prober.place_floating(at, stance).ok()));
        }
        poses
    }

    fn test(&self, tester: &mut MoveTester<'_>, end: Endpoint) -> Option<Spot> {
        let (level, pose) = (&tester.filter().graph.level, end.pose);
        if pose.stance == Stance::Forced || tester.costs.is_in_ban(pose) {
            return None;
        }
        let mut spot = freest(self.aims.iter().filter_map(|&aim| match self.kind {
            EntityKind::Target => shoot(tester.filter(), end, aim),
            _ => self.touch(tester, end, aim),
        }))?;
        let feet = tester.costs.feet(pose);
        spot.gates = owners_on(&level.gate_solids, &body_of(tester.filter()), feet, feet);
        // A hull that is in a doorway has opened the door.
        spot.between.retain(|gate| !spot.gates.contains(gate));
        spot.gates.extend(self.gate.filter(|gate| !spot.gates.contains(gate)));
        Some(spot)
    }

    fn touch(&self, tester: &mut MoveTester<'_>, end: Endpoint, aim: Bounds) -> Option<Spot> {
        let (QueryFilter { graph, hull, moves, .. }, inch) = (tester.filter(), tester.filter().inch());
        let (level, hull, body) = (&graph.level, *hull, body_of(tester.filter()));
        let feet = tester.costs.feet(end.pose).as_vec3();
        let nearest = feet.clamp(aim.min, aim.max);
        let offset = (nearest - feet).truncate().abs();
        let gap = match hull.shape {
            Footprint::Box if self.reach < 0.0 => offset.max_element() - hull.width / 2.0,
            Footprint::Box => (offset - hull.width / 2.0).max(Vec2::ZERO).length(),
            _ => offset.length() - hull.width / 2.0,
        };
        let rise = (aim.min.z - feet.z - hull.height - self.reach).max(0.0);
        let may_jump = moves.contains(Move::Jump) && matches!(end.pose.stance, Stance::Standing | Stance::Pinned);
        if gap > self.reach
            || feet.z - aim.max.z > self.reach.min(hull.step)
            || rise > if may_jump { hull.jump_up } else { 0.0 }
        {
            return None;
        }
        let solids = tester.prober_for(ProbeMode::Shortcut).level;
        let sweep = |mut spot: Spot, body: &Body, from: Vec3, to: Vec3| {
            let (from, to) = (from.as_dvec3(), to.as_dvec3());
            first_hit(solids, body, from, to).is_none().then(|| {
                spot.between.extend(owners_on(&level.gate_solids, body, from, to));
                spot.away.extend(owners_on(&level.decks, body, from, to));
                spot
            })
        };
        let mut spot = Spot::free(end);
        if rise > 0.0 {
            spot = sweep(spot, &body, feet, feet + Vec3::Z * rise)?;
        }
        if self.reach < 0.0 {
            return Some(spot);
        }
        // The line has a thickness, so that it cannot pass along the seam between two solids.
        let half = f64::from(MARGIN * inch) / 8.0;
        let finger = Body { half, below: half, above: half, ..Body::POINT };
        let [low, high] = [0.25, EYE_HEIGHT].map(|share| feet.z + rise + share * hull.height);
        let hand = feet.with_z(aim.centre().z.clamp(low, high));
        freest(lines_to(hand, aim, inch).filter_map(|to| sweep(spot.clone(), &finger, hand, to)))
    }
}

fn shoot(filter: &QueryFilter<'_>, end: Endpoint, aim: Bounds) -> Option<Spot> {
    let (level, inch) = (&filter.graph.level, filter.inch());
    let is_centred = filter.hull.centred && end.pose.stance.is_floating();
    let eyes = end.pose.at + Vec3::Z * if is_centred { 0.0 } else { filter.hull.height * EYE_HEIGHT };
    let is_seen =
        |to: &Vec3| eyes.distance(*to) <= SHOT_RANGE * inch && !level.solids.any_ray_hit(eyes, *to, |_, _| true);
    freest(lines_to(eyes, aim, inch).filter(is_seen).map(|to| {
        let [between, away] = [&level.gate_solids, &level.decks]
            .map(|solids| sorted(solids.cast_ray(eyes, to).map(|(owner, _)| GateId(owner)).collect()));
        Spot { between, away, ..Spot::free(end) }
    }))
}

/// The first of the spots with the fewest gates in the way. It stops at one that has none.
fn freest(spots: impl Iterator<Item = Spot>) -> Option<Spot> {
    let (count, mut best) = (|spot: &Spot| spot.between.len() + spot.away.len(), None);
    for spot in spots {
        if count(&spot) == 0 {
            return Some(spot);
        }
        best = best.filter(|best| count(best) <= count(&spot)).or(Some(spot));
    }
    best
}

/// The ends of lines from a point to a box: towards its nearest point, its middle, and the middle of each face.
fn lines_to(from: Vec3, aim: Bounds, inch: f32) -> impl Iterator<Item = Vec3> {
    let (outer, centre, half) = (aim.grown(MARGIN * inch), aim.centre(), aim.size() / 2.0);
    let faces = Vec3::AXES.map(|axis| centre + axis * half * (from - centre).signum());
    let count = if half == Vec3::ZERO { 1 } else { usize::MAX };
    [from.clamp(aim.min, aim.max), centre].into_iter().chain(faces).take(count).map(move |to| {
        // The line enters the box when it has crossed the nearer plane on every axis.
        let to_planes = from.clamp(outer.min, outer.max) - from;
        let entries = Vec3::select(to_planes.cmpeq(Vec3::ZERO), Vec3::ZERO, to_planes / (to - from));
        from.lerp(to, entries.max_element())
    })
}

/// The point itself or, if it is a little way into a solid, the nearest points outside. Only the near side of a wall
/// can then reach a button that is sunk in it. A button may be a gate's solid, but a key in a gate is locked up.
fn surface_points(tester: &mut MoveTester<'_>, at: Vec3, kind: EntityKind) -> SmallVec<[Bounds; 1]> {
    let (level, inch) = (&tester.filter().graph.level, f64::from(tester.filter().inch()));
    let all: [&dyn Solids; 3] = [tester.prober_for(ProbeMode::Shortcut).level, &level.gate_solids, &level.decks];
    let solids = &all[..if matches!(kind, EntityKind::Button | EntityKind::Target) { 3 } else { 1 }];
    // The shift keeps the lines off the seams between solids.
    let (from, length) = (at.as_dvec3() + DVec3::new(0.37, 0.61, 1.0) * inch * 1.0e-3, f64::from(MAX_DEPTH) * inch);
    let depth_along = |direction: DVec3| {
        let (to, mut spans) = (from + direction * length, Vec::new());
        for solids in solids {
            let region = Region::swept(&Body::POINT, from, to);
            solids.visit(&region, &mut |solid| spans.extend(solid.overlap(&Body::POINT, from, to)));
        }
        spans.sort_by(|a, b| a[0].total_cmp(&b[0]));
        let exit =
            spans.iter().fold(0.0, |exit, &[enter, leave]| if enter <= exit + 1.0e-4 { leave.max(exit) } else { exit });
        (exit < 1.0).then_some((exit * length, direction))
    };
    let exits = Vec::from_iter(DVec3::AXES.into_iter().flat_map(|axis| [axis, -axis]).filter_map(depth_along));
    let least = exits.iter().map(|exit| exit.0).fold(f64::INFINITY, f64::min);
    if least == 0.0 || exits.is_empty() {
        return [Bounds::of([at])].into();
    }
    // The middle of a block is about as near to each of its faces.
    let nearest = exits.into_iter().filter(|&(depth, _)| depth <= least * 1.25 + inch / 16.0);
    nearest.map(|(depth, direction)| Bounds::of([(from + direction * depth).as_vec3()])).collect()
}

/// The offsets from the middle of a box, along one axis, at which a hull is tried: in it, against it, and in reach.
fn offsets(half_size: f32, half_width: f32, reach: f32, inch: f32) -> Vec<f32> {
    let count = (half_size / half_width).ceil().min(MAX_INNER_POINTS);
    let mut offsets = Vec::from_iter((1..=count as u8).map(|index| half_size * f32::from(index) / count));
    let against = half_size + half_width + (MARGIN * inch).copysign(reach);
    offsets.extend([half_size + half_width / 2.0, against]);
    if reach > 0.0 {
        offsets.extend([against + reach / 2.0, against + reach - inch]);
    }
    [0.0].into_iter().chain(offsets.into_iter().flat_map(|offset| [-offset, offset])).collect()
}

/// The hull, less a little at its feet so that it does not overlap its floor.
fn body_of(filter: &QueryFilter<'_>) -> Body {
    let (half, above) = (f64::from(filter.hull.width) / 2.0, f64::from(filter.hull.height));
    Body { footprint: filter.hull.shape, half, below: -filter.graph.level.tolerance().clearance(), above }
}

fn owners_on(solids: &SolidSet, body: &Body, from: DVec3, to: DVec3) -> Gates {
    let mut owners = Gates::new();
    solids.visit(&Region::swept(body, from, to), &mut |solid| {
        owners.extend(solid.overlap(body, from, to).map(|_| GateId(solid.owner)));
    });
    sorted(owners)
}

fn sorted(mut gates: Gates) -> Gates {
    gates.sort_unstable();
    gates.dedup();
    gates
}
