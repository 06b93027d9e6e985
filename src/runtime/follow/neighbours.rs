//! Finds the bodies near a follower, and which of them are in its way.

use glam::{Vec2, Vec3};
use smallvec::SmallVec;

use super::ground::Ground;
use crate::base::collision::Region;
use crate::base::geometry::Bounds;
use crate::runtime::world::{BodyId, Class, Intent, PlacedBody, Rank, Segment, nearest_on};

/// This is more than the number of bodies of equal size that can touch one body.
const MAX_NEIGHBOURS: usize = 10;

#[derive(Clone, Copy)]
pub(super) struct Neighbour<'a> {
    pub id: BodyId,
    pub body: &'a PlacedBody,
    /// The horizontal offset from the follower.
    pub offset: Vec2,
    /// The distance at which they touch.
    pub reach: f32,
    /// The distance between their surfaces.
    pub gap: f32,
    /// `None` for a body that never gives way to this follower, such as one that the game moves.
    pub intent: Option<&'a Intent>,
}

impl<'a> Neighbour<'a> {
    /// `None` if the follower does not avoid the body.
    #[inline]
    pub fn new(ground: &Ground<'a>, id: BodyId, body: &'a PlacedBody, offset: Vec2) -> Option<Neighbour<'a>> {
        let (agent, reach) = (&ground.agent, ground.width / 2.0 + body.capsule.radius);
        let intent = body.intent().filter(|intent| intent.avoids & agent.groups != 0);
        let neighbour = Neighbour { id, body, offset, reach, gap: offset.length() - reach, intent };
        (id != agent.body && body.capsule.groups & agent.avoids != 0).then_some(neighbour)
    }

    /// The body with that id, as seen from a place.
    pub fn of(ground: &Ground<'a>, id: BodyId, feet: Vec3) -> Option<Neighbour<'a>> {
        let body = ground.world.bodies.get(id)?;
        Neighbour::new(ground, id, body, (body.feet - feet).truncate())
    }

    pub fn has_turn(&self) -> bool {
        self.intent.and_then(|intent| intent.turn.as_ref()).is_some_and(|turn| turn.waited.is_none())
    }

    /// The margin to keep from it. One that is already too near may come a little nearer, so that it can slide past.
    pub fn margin(&self, wanted: f32) -> f32 {
        wanted.min(0.6 * self.gap)
    }

    /// The gap from another place. `None` if it is above or below that place, or only touches it in height.
    fn gap_from(&self, ground: &Ground<'_>, feet: Vec3) -> Option<f32> {
        let slack = ground.height / 256.0;
        let offset = self.body.offset_from(feet + Vec3::Z * slack, ground.height - 2.0 * slack)?;
        Some(offset.length() - self.reach)
    }

    pub fn velocity(&self) -> Vec2 {
        self.body.follower.as_ref().filter(|_| self.body.flight().is_empty()).map_or(Vec2::ZERO, |state| state.velocity)
    }

    /// The direction in which it wants to go, unless it waits or rests.
    pub fn heading(&self) -> Option<Vec2> {
        let [from, to] = self.intent.filter(|intent| intent.rank.class <= Class::Travelling)?.way.first()?;
        (to - from).truncate().try_normalize().filter(|_| self.body.flight().is_empty())
    }

    /// Whether a follower of this rank can ask it to give way.
    pub fn yields_to(&self, rank: Rank) -> bool {
        self.intent.is_some_and(|intent| rank < intent.rank) && self.body.flight().is_empty()
    }

    /// How many times `motion` the follower can move before it comes within `margin` of the body.
    #[inline]
    pub fn time_to_contact(&self, motion: Vec2, margin: f32) -> f32 {
        let distance = self.gap + self.reach;
        let (toward, room) = (motion.dot(self.offset), (distance.powi(2) - (self.reach + margin).powi(2)).max(0.0));
        let discriminant = toward * toward - motion.length_squared() * room;
        if toward > 0.0 && discriminant > 0.0 { room / (toward + discriminant.sqrt()) } else { f32::INFINITY }
    }

    /// The point of a way that is nearest to the body, if a follower there would be within `margin` of it.
    pub fn place_on(&self, ground: &Ground<'_>, way: &[Segment], margin: f32) -> Option<Vec3> {
        let (feet, height) = (self.body.feet, self.body.capsule.height);
        let (_, point) = nearest_on(way, feet.truncate(), [feet.z - ground.height, feet.z + height])?;
        (point.truncate().distance(feet.truncate()) < self.reach + margin).then_some(point)
    }
}

pub(super) type Neighbours<'a> = SmallVec<[Neighbour<'a>; MAX_NEIGHBOURS]>;

/// Visits the bodies within `range` of the follower's surface, in any order.
#[inline]
fn visit<'a>(ground: &Ground<'a>, feet: Vec3, height: f32, range: f32, mut found: impl FnMut(Neighbour<'a>)) {
    let region = Region::boxed(Bounds { min: feet, max: feet }.grown(ground.width / 2.0 + range));
    ground.world.bodies.near(&region, &ground.agent.traveller.phases, |id, body| {
        if let Some(offset) = body.offset_from(feet, height)
            && let Some(neighbour) = Neighbour::new(ground, id, body, offset)
            && neighbour.gap < range
        {
            found(neighbour);
        }
    });
}

/// The nearest bodies within `range` of the follower's surface, nearest first.
pub(super) fn around<'a>(ground: &Ground<'a>, feet: Vec3, range: f32) -> Neighbours<'a> {
    let mut all = Neighbours::new();
    visit(ground, feet, ground.height, range, |new| {
        let index = all.iter().rposition(|old| (old.gap, old.id) < (new.gap, new.id)).map_or(0, |last| last + 1);
        if index < MAX_NEIGHBOURS {
            all.truncate(MAX_NEIGHBOURS - 1);
            all.insert(index, new);
        }
    });
    all
}

/// The bodies that a follower on a way would come within `margin` of, in the order of their ids.
pub(super) fn along<'a>(ground: &Ground<'a>, way: &[Segment], margin: f32) -> Neighbours<'a> {
    let (mut all, Some(&[start, _])) = (Neighbours::new(), way.first()) else { return Neighbours::new() };
    let region = Region::boxed(Bounds::of(way.as_flattened().iter().copied()).grown(ground.width / 2.0 + margin));
    ground.world.bodies.near(&region, &ground.agent.traveller.phases, |id, body| {
        let neighbour = Neighbour::new(ground, id, body, (body.feet - start).truncate());
        all.extend(neighbour.filter(|neighbour| neighbour.place_on(ground, way, margin).is_some()));
    });
    all.sort_unstable_by_key(|neighbour| neighbour.id);
    all
}

/// The start of a way, up to a length.
pub(super) fn first_part(way: &[Segment], mut length: f32) -> SmallVec<[Segment; 4]> {
    let parts = way.iter().map_while(|&[from, to]| {
        let allowed = length;
        length -= from.distance(to);
        (allowed > 0.0).then(|| [from, from.move_towards(to, allowed)])
    });
    parts.collect()
}

/// The body that a short move would go into, or further into.
pub(super) fn hit_by_step(ground: &Ground<'_>, from: Vec3, to: Vec3) -> Option<BodyId> {
    let mut overlaps = SmallVec::<[(BodyId, Option<f32>, f32); 4]>::new();
    visit(ground, to, ground.height, 0.0, |other| {
        let before = other.gap_from(ground, from);
        overlaps.push((other.id, before.filter(|gap| *gap < 0.0), other.gap));
    });
    overlaps.sort_unstable_by_key(|(id, ..)| *id);
    let entered = overlaps.iter().find(|(_, before, _)| before.is_none());
    // Where the game has put several in one place, a step is allowed if it reduces their total overlap.
    let growth: f32 = overlaps.iter().map(|(_, before, after)| after.powi(2) - before.unwrap_or(0.0).powi(2)).sum();
    entered.or(overlaps.first().filter(|_| growth > 0.0)).map(|(id, ..)| *id)
}

/// The bodies, and the flights of others, that a flight would go into. They are in the order of their ids.
pub(super) fn hit_by_flight<'a>(ground: &Ground<'a>, start: Vec3, flight: &[Segment]) -> Vec<Neighbour<'a>> {
    // The flight is sampled, so the hull is grown to cover the gaps.
    let (interval, mut all) = (ground.width / 2.0, Vec::<Neighbour<'a>>::new());
    for &[from, to] in flight {
        let count = (from.distance(to) / interval).ceil().max(1.0);
        let (rise, margin) = ((to.z - from.z) / count, from.truncate().distance(to.truncate()) / count / 8.0);
        for sample in 1..=count as u32 {
            let lowest = from.lerp(to, sample as f32 / count) - Vec3::Z * rise.max(0.0);
            visit(ground, lowest, ground.height + rise.abs(), margin, |other| {
                let before = other.gap_from(ground, start);
                if before.is_none_or(|gap| other.gap < gap - ground.width / 1024.0)
                    && all.iter().all(|known| known.id != other.id)
                {
                    all.push(other);
                }
            });
        }
    }
    all.sort_unstable_by_key(|neighbour| neighbour.id);
    all
}
