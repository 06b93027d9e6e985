//! Followers: their settings go to the crowd, and their steps come back to their transforms.

use std::collections::btree_map::Entry;

use bevy::prelude::*;
use nodegraph::{Activity, Event, Move, Traveller};

use crate::goal::Order;
use crate::tracked::{Pose, Tracked};
use crate::{NavError, NavWorld};

/// A character that goes to its [`Goal`](crate::Goal), round the other characters.
/// To put it somewhere else, set its `Transform`.
#[derive(Clone, Component, Debug, Default, PartialEq, Reflect)]
#[reflect(Component, Default)]
#[require(Transform, Progress)]
pub struct Follower {
    /// The name of its hull. `None` is the graph's first hull.
    pub hull: Option<String>,
    /// Its top speed on foot. `None` is 3.81 metres a second.
    pub speed: Option<f32>,
    /// The keys that it carries, for locked gates.
    pub keys: Vec<String>,
    /// Followers of a lower priority give way to it.
    pub priority: i32,
    /// How far the entity's origin is above its feet.
    pub origin_height: f32,
    /// Whether the game moves the entity, by [`Progress::velocity`]. The plugin then sets its `Transform` only at a
    /// teleporter.
    pub moved_by_game: bool,
}

/// The result of a [`Follower`]'s last step.
#[derive(Clone, Component, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Progress {
    /// What it is doing.
    pub activity: Activity,
    /// Its velocity. A teleport has none.
    pub velocity: Vec3,
    /// Where its origin is after the step, in the world.
    pub translation: Vec3,
    /// The horizontal direction that it faces.
    pub facing: Dir3,
    /// The move that it is making, for choosing an animation.
    pub by: Option<Move>,
}

impl Default for Progress {
    fn default() -> Progress {
        Progress {
            activity: Activity::Idle,
            velocity: Vec3::ZERO,
            translation: Vec3::ZERO,
            facing: Dir3::NEG_Z,
            by: None,
        }
    }
}

/// What the plugin last exchanged with one of the crowd's followers.
#[derive(Debug)]
pub(crate) struct Record {
    default_speed: f32,
    /// The entity's own translation. Any other value means that the game has moved it.
    translation: Vec3,
    /// In the map.
    facing: [f32; 3],
    /// The last order that it was given, or the reason why that was refused. `None` gives the order again.
    pub order: Option<Result<Order, String>>,
}

impl Tracked for Follower {
    type Filter = ();

    fn apply(&self, level: &mut NavWorld, entity: Entity, pose: &Pose, is_edited: bool) -> Result<(), NavError> {
        let NavWorld { world, crowd, followers, frame, .. } = level;
        let (feet, translation) = (frame.below(pose.global.translation(), self.origin_height), pose.local.translation);
        let hull = self.hull.as_ref().map(|name| world.graph().hull_named(name)).transpose()?.unwrap_or_default();
        let is_edited = is_edited || !followers.contains_key(&entity);
        let follower = match crowd.followers.entry(entity) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(free) => free.insert(nodegraph::Follower::new(world, hull, feet)?),
        };
        let record = followers.entry(entity).or_insert_with(|| Record {
            default_speed: follower.pace.speed,
            translation,
            facing: follower.progress(world).facing,
            order: None,
        });
        if std::mem::replace(&mut record.translation, translation) != translation || self.moved_by_game {
            let distance = Vec3::from(follower.progress(world).at).distance(feet.into());
            follower.put_at(world, feet)?;
            // One that is put away from where it arrived, as at a respawn, sets off again.
            if follower.activity() == Activity::Arrived && distance > world.graph().hulls()[hull.index()].width {
                record.order = None;
            }
        }
        if is_edited {
            let mut traveller: Traveller = follower.traveller().clone();
            (traveller.hull, traveller.keys) = (hull, self.keys.clone());
            if traveller != *follower.traveller() {
                follower.set_traveller(world, traveller)?;
            }
            follower.priority = self.priority;
            let mut pace = follower.pace;
            pace.speed = self.speed.map_or(record.default_speed, |speed| frame.length_to_map(speed));
            pace.check()?;
            follower.pace = pace;
        }
        Ok(())
    }

    fn remove(level: &mut NavWorld, entity: Entity) {
        level.remove_follower(entity);
    }
}

pub(crate) fn step(mut levels: Query<&mut NavWorld>, time: Res<Time>) {
    for mut level in &mut levels {
        let NavWorld { world, router, crowd, .. } = &mut *level;
        if let Err(error) = crowd.step(world, router, time.delta_secs()) {
            error_once!("nodegraph moves no follower while one has a bad setting from `follower_mut`: {error}");
        }
    }
}

type Character = (Entity, Option<&'static Follower>, &'static mut Transform, &'static mut Progress);

pub(crate) fn write_transforms(
    mut levels: Query<&mut NavWorld>,
    parents: Query<&ChildOf>,
    mut entities: ParamSet<(TransformHelper, Query<Character>)>,
) {
    for (entity, _, _, mut progress) in &mut entities.p1() {
        if !levels.iter().any(|level| level.followers.contains_key(&entity)) {
            progress.set_if_neq(Progress { translation: progress.translation, facing: progress.facing, ..default() });
        }
    }
    for mut level in &mut levels {
        let NavWorld { world, crowd, followers, frame, .. } = &mut *level;
        let up = frame.vector_to_world(frame.up()).normalize();
        for ((&entity, follower), record) in crowd.followers.iter().zip(followers.values_mut()) {
            let parent =
                parents.get(entity).ok().and_then(|of| entities.p0().compute_global_transform(of.parent()).ok());
            let mut characters = entities.p1();
            let Ok((_, Some(settings), mut transform, mut progress)) = characters.get_mut(entity) else { continue };
            let nodegraph::Progress { at, velocity, facing, activity, by, .. } = follower.progress(world);
            // The game may turn a character that stands still.
            let turns = std::mem::replace(&mut record.facing, facing) != facing || velocity != [0.0; 3];
            let forward = || parent.unwrap_or_default().affine().transform_vector3(transform.rotation * Vec3::NEG_Z);
            let facing =
                Dir3::new(if turns { frame.vector_to_world(facing) } else { forward() }).unwrap_or(progress.facing);
            let (velocity, translation) =
                (frame.vector_to_world(velocity), frame.to_world(at) + up * settings.origin_height);
            progress.set_if_neq(Progress { activity, velocity, translation, facing, by });

            let teleports = |event: &Event| matches!(event, Event::LinkEnded(link) if link.by == Move::Teleport);
            if !settings.moved_by_game || follower.events().iter().any(teleports) {
                let global = Transform::from_translation(translation).looking_to(facing, up);
                let local = parent.map_or(global, |parent| GlobalTransform::from(global).reparented_to(&parent));
                let rotation = if turns && !settings.moved_by_game { local.rotation } else { transform.rotation };
                // No transform fits under a parent of scale 0.
                if local.is_finite() {
                    transform.set_if_neq(Transform { translation: local.translation, rotation, ..*transform });
                    record.translation = local.translation;
                }
            }
        }
    }
}
