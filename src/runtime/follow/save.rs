//! Saves a crowd with its world, and restores them.
//!
//! A save has two parts. The *description* names each follower's settings, position and goal, and every later version
//! reads it. The *snapshot* is the rest of their state, byte for byte. It is used only with the same graph and the same
//! version of nodegraph. Without it, each follower starts again from where it was, or from where it was about to land.

use std::collections::BTreeMap;
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::planner::pursuit::Pursuit;
use super::planner::{Goal, Planner};
use super::walker::Walker;
use super::{Activity, Crowd, Follower, Pace, capsule};
use crate::base::collision::decompress;
use crate::base::geometry::Move;
use crate::runtime::graph::Graph;
use crate::runtime::level::GateId;
use crate::runtime::route::{Collision, Costs, RequestError, Traveller};
use crate::runtime::world::{
    BodyId, Capsule, ChangeError, ChangeLog, FollowerState, PlacedBody, RestoreError, SavedWorld, StalePlaces, World,
    check_capsule,
};

/// Raise this when any type in a [`Snapshot`] changes.
const SNAPSHOT_VERSION: u32 = 1;

/// A world with its bodies and a crowd's followers. Write it in a serde format that names its fields, such as JSON.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SavedCrowd<K> {
    world: SavedWorld,
    characters: SavedCharacters<K>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct SavedCharacters<K> {
    /// The bodies that the game moves.
    bodies: Vec<(BodyId, Capsule)>,
    followers: Vec<(K, SavedFollower)>,
    budget: Option<u64>,
    /// A hash of the graph and the version that the snapshot is for.
    snapshot_for: String,
    /// In Base64, after its checksum.
    snapshot: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct SavedFollower {
    body: BodyId,
    at: [f32; 3],
    goal: Option<SavedGoal>,
    traveller: SavedTraveller,
    pace: Pace,
    taut: bool,
    priority: i32,
    groups: u32,
    avoids: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum SavedGoal {
    /// The node's name is used if the graph has it.
    Place {
        at: [f32; 3],
        node: Option<String>,
        straight: bool,
    },
    Chase {
        at: [f32; 3],
        body: Option<BodyId>,
        within: f32,
    },
}

/// A factor of `None` is a ban, because JSON has no infinity.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct SavedTraveller {
    hull: String,
    moves: Option<Vec<Move>>,
    keys: Vec<String>,
    phases: Vec<String>,
    collision: Collision,
    move_costs: BTreeMap<Move, Option<f32>>,
    tag_costs: BTreeMap<String, Option<f32>>,
    fears: Option<Vec<String>>,
    allow: Vec<String>,
}

/// A body's feet, and what its follower has published.
type BodyState = (Vec3, Option<FollowerState>);

/// The state that a description leaves out. It is written from references, and read into values.
#[derive(Serialize, Deserialize)]
struct Snapshot<P, W> {
    followers: Vec<(P, W, Option<Activity>, Option<BodyState>)>,
    stale: StalePlaces,
    log: ChangeLog,
    deck_offsets: BTreeMap<GateId, Vec3>,
    numbers_used: u64,
    debt: u64,
}

impl<K: Clone + Ord> Crowd<K> {
    /// Saves all that [`World::save`] does, and also the world's bodies and this crowd's followers with their routes.
    /// Followers that are not in the crowd are left out, with their bodies.
    pub fn save(&self, world: &World) -> SavedCrowd<K> {
        SavedCrowd { world: world.save(), characters: SavedCharacters::new(self, world) }
    }

    /// Restores a world and its crowd. With the same graph and the same version of nodegraph, the followers then take
    /// the steps that they would have taken. Otherwise they route again. Also returns what the graph lacks, as
    /// [`World::restore`] does. A follower whose hull is gone is left out, and is listed there.
    pub fn restore(
        graph: impl Into<Arc<Graph>>,
        saved: &SavedCrowd<K>,
    ) -> Result<(World, Crowd<K>, Vec<String>), RestoreError> {
        let (mut world, mut lost) = World::restore(graph, &saved.world)?;
        let crowd = saved.characters.restore(&mut world, &mut lost)?;
        Ok((world, crowd, lost))
    }
}

fn snapshot_key(world: &World) -> String {
    let graph = world.graph().compiled_arc().checksum();
    let key = postcard::to_stdvec(&(graph, env!("CARGO_PKG_VERSION"), SNAPSHOT_VERSION)).unwrap_or_default();
    blake3::hash(&key).to_hex()[..32].to_owned()
}

fn damaged(how: impl ToString) -> ChangeError {
    ChangeError::BadValue(how.to_string())
}

impl<K: Clone + Ord> SavedCharacters<K> {
    pub fn new(crowd: &Crowd<K>, world: &World) -> SavedCharacters<K> {
        let followers = crowd.followers.values().map(|each| {
            let body = world.bodies.get(each.body).map(|body| (body.feet, body.follower.clone()));
            (&each.planner, &each.walker, each.step.activity, body)
        });
        let seen = crowd.followers.values().filter_map(|each| each.planner.seen).min();
        let snapshot = Snapshot {
            followers: followers.collect(),
            stale: world.stale.clone(),
            log: world.log.without_first(seen.unwrap_or(world.log.count())),
            deck_offsets: world.deck_offsets.clone(),
            numbers_used: world.bodies.numbers_used,
            debt: crowd.debt,
        };
        let bytes = lz4_flex::compress_prepend_size(
            &postcard::to_stdvec(&snapshot).expect("a snapshot holds only plain values"),
        );
        let bodies = world.bodies.sorted().into_iter().filter(|(_, body)| body.follower.is_none());
        SavedCharacters {
            bodies: bodies.map(|(id, body)| (id, body.capsule.clone())).collect(),
            followers: crowd
                .followers
                .iter()
                .map(|(key, each)| (key.clone(), SavedFollower::new(each, world.graph())))
                .collect(),
            budget: crowd.budget,
            snapshot_for: snapshot_key(world),
            snapshot: BASE64_STANDARD.encode([blake3::hash(&bytes).as_bytes(), &bytes[..]].concat()),
        }
    }

    /// Adds the bodies and the followers to a world that has none.
    pub fn restore(&self, world: &mut World, lost: &mut Vec<String>) -> Result<Crowd<K>, ChangeError> {
        for (id, capsule) in &self.bodies {
            add_body(world, *id, capsule.clone())?;
        }
        let mut followers = Vec::new();
        for (key, saved) in &self.followers {
            match saved.restore(world)? {
                Some(follower) => followers.push((key.clone(), follower)),
                None => lost.push(format!("a follower of the hull {}", saved.traveller.hull)),
            }
        }
        let mut debt = 0;
        if self.snapshot_for == snapshot_key(world) {
            let snapshot = self.read_snapshot().ok_or_else(|| damaged("the followers' snapshot fails its checksum"))?;
            // The description may have been edited, as to take a follower out.
            let is_for = |(saved, (_, follower)): (&(Planner, Walker, _, _), &(K, Follower))| {
                saved.1.is_valid(world.graph(), follower.body)
            };
            if snapshot.followers.len() == followers.len() && snapshot.followers.iter().zip(&followers).all(is_for) {
                debt = snapshot.debt;
                snapshot.apply(world, followers.iter_mut().map(|(_, follower)| follower));
            }
        }
        let count = followers.len();
        let followers = BTreeMap::from_iter(followers);
        if followers.len() < count {
            return Err(damaged("two followers have the same key"));
        }
        Ok(Crowd { followers, budget: self.budget, debt })
    }

    fn read_snapshot(&self) -> Option<Snapshot<Planner, Walker>> {
        let bytes = BASE64_STANDARD.decode(&self.snapshot).ok()?;
        let (_, packed) = bytes.split_first_chunk().filter(|(sum, packed)| blake3::hash(packed).as_bytes() == *sum)?;
        decompress(packed)
    }
}

impl Snapshot<Planner, Walker> {
    fn apply<'a>(self, world: &mut World, followers: impl Iterator<Item = &'a mut Follower>) {
        for (follower, (planner, walker, activity, body)) in followers.zip(self.followers) {
            (follower.planner, follower.walker, follower.step.activity) = (planner, walker, activity);
            if let (Ok(capsule), Some((feet, follower_state))) = (world.remove_body(follower.body), body) {
                let capsule = Capsule { at: world.graph().to_map_axes(feet), ..capsule };
                world.bodies.insert(follower.body, PlacedBody { capsule, feet, follower: follower_state });
            }
        }
        world.set_stale_places(self.stale);
        (world.log, world.deck_offsets) = (self.log, self.deck_offsets);
        world.bodies.numbers_used = world.bodies.numbers_used.max(self.numbers_used);
    }
}

fn add_body(world: &mut World, id: BodyId, capsule: Capsule) -> Result<(), ChangeError> {
    check_capsule(&capsule)?;
    if world.body(id).is_some() || id.0 > u64::MAX / 2 {
        return Err(damaged(format!("the body id {} is repeated or out of range", id.0)));
    }
    world.bodies.numbers_used = world.bodies.numbers_used.max(id.0);
    world.bodies.insert(id, PlacedBody { feet: world.graph().to_z_up(capsule.at), capsule, follower: None });
    Ok(())
}

impl SavedFollower {
    fn new(follower: &Follower, graph: &Graph) -> SavedFollower {
        let &Follower { body, taut, priority, groups, avoids, mut pace, .. } = follower;
        // JSON has no infinity.
        (pace.patience, pace.stale_for) = (pace.patience.min(f32::MAX), pace.stale_for.min(f32::MAX));
        let goal = follower.planner.goal.as_ref().map(|goal| match *goal {
            Goal::Place { at, node, is_straight } => {
                let node = node.and_then(|node| graph.nodes().get(node.index())?.name.clone());
                SavedGoal::Place { at: graph.to_map_axes(at), node, straight: is_straight }
            }
            Goal::Chase(Pursuit { at, body, within, .. }) => {
                SavedGoal::Chase { at: graph.to_map_axes(at), body, within }
            }
        });
        let at = graph.to_map_axes(follower.planner.put_at.unwrap_or(follower.walker.next_foothold()));
        let traveller = SavedTraveller::new(&follower.traveller, graph);
        SavedFollower { body, at, goal, traveller, pace, taut, priority, groups, avoids }
    }

    /// `None` if its hull is gone.
    fn restore(&self, world: &mut World) -> Result<Option<Follower>, ChangeError> {
        let (graph, &SavedFollower { body, at, pace, taut, priority, groups, avoids, .. }) =
            (world.graph().clone(), self);
        let Some(traveller) = self.traveller.restore(&graph) else { return Ok(None) };
        pace.check().map_err(damaged)?;
        add_body(world, body, Capsule { groups, ..capsule(world, &traveller, at)? })?;
        let mut follower = Follower::with_body(world, traveller, body, graph.to_z_up(at));
        let position = |at: [f32; 3]| RequestError::check_position(at).map(|at| graph.to_z_up(at)).map_err(damaged);
        follower.planner.goal = match &self.goal {
            Some(SavedGoal::Place { at, node, straight }) => {
                let node = node.as_ref().and_then(|name| graph.node_named(name).ok());
                let at = node.map_or(position(*at)?, |node| graph.nodes.placed_at(node));
                Some(Goal::Place { at, node, is_straight: *straight })
            }
            Some(SavedGoal::Chase { at, body, within }) => {
                RequestError::check_amount(*within).map_err(damaged)?;
                Some(Goal::Chase(Pursuit::new(*body, position(*at)?, *within)))
            }
            None => None,
        };
        Ok(Some(Follower { pace, taut, priority, groups, avoids, ..follower }))
    }
}

fn map_values<K: Clone + Ord, A: Copy, B>(map: &BTreeMap<K, A>, change: impl Fn(A) -> B) -> BTreeMap<K, B> {
    map.iter().map(|(key, value)| (key.clone(), change(*value))).collect()
}

impl SavedTraveller {
    fn new(traveller: &Traveller, graph: &Graph) -> SavedTraveller {
        let Traveller { hull, moves, keys, phases, collision, costs } = traveller.clone();
        let finite = |factor: f32| factor.is_finite().then_some(factor);
        SavedTraveller {
            hull: graph.hulls().get(hull.index()).map(|hull| hull.name.clone()).unwrap_or_default(),
            moves: moves.map(|moves| moves.iter().collect()),
            move_costs: map_values(&costs.moves, finite),
            tag_costs: map_values(&costs.tags, finite),
            fears: costs.fears,
            allow: costs.allow,
            keys,
            phases,
            collision,
        }
    }

    fn restore(&self, graph: &Graph) -> Option<Traveller> {
        let SavedTraveller { hull, moves, keys, phases, collision, move_costs, tag_costs, fears, allow } = self.clone();
        let factor = |factor: Option<f32>| factor.unwrap_or(f32::INFINITY);
        let costs = Costs {
            moves: map_values(&move_costs, factor),
            tags: map_values(&tag_costs, factor),
            fears,
            allow,
            ..Costs::default()
        };
        let moves = moves.map(|moves| moves.into_iter().collect());
        Some(Traveller { hull: graph.hull_named(&hull).ok()?, moves, keys, phases, collision, costs })
    }
}
