//! Followers: their settings and goals go to the crowd, and their steps come back to their transforms.

use std::collections::btree_map::Entry;

use bevy::prelude::*;
use nodegraph::{Activity, Move, Pace, Place, Target, Traveller};

use crate::events::{self, refuse};
use crate::tracked::{Pose, Tracked};
use crate::{NavError, NavWorld};

/// A character that goes to its [`Goal`], round the other characters. To put it somewhere else, set its `Transform`.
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
    /// Whether the game moves the entity, by [`Progress::velocity`]. The plugin then only reads its `Transform`.
    pub moved_by_game: bool,
}

/// Where a [`Follower`] goes. Remove it to stop the follower.
#[derive(Clone, Component, Debug, PartialEq, Reflect)]
#[reflect(Component)]
pub enum Goal {
    /// A point on a floor or, for a flyer or a swimmer, any point.
    Point(Vec3),
    /// The node of that name.
    Node(String),
    /// A moving entity. The follower stops if the entity is gone.
    Chase {
        /// Any entity that has a transform.
        #[entities]
        target: Entity,
        /// The length of route at which the follower has arrived.
        within: f32,
    },
}

impl Goal {
    /// The node of that name.
    pub fn node(name: impl Into<String>) -> Goal {
        Goal::Node(name.into())
    }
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
    /// `None` if its goal was refused.
    order: Option<Order>,
}

/// A goal, in the library's terms.
#[derive(Debug, PartialEq)]
enum Order {
    Stop,
    GoTo(Place),
    Chase(Target, f32),
}

impl Tracked for Follower {
    fn apply(&self, level: &mut NavWorld, entity: Entity, pose: &Pose, is_edited: bool) -> Result<(), NavError> {
        let NavWorld { world, crowd, followers, frame, .. } = level;
        let (feet, translation) = (frame.below(pose.global.translation(), self.origin_height), pose.local.translation);
        let hull = self.hull.as_ref().map(|name| world.graph().hull_named(name)).transpose()?.unwrap_or_default();
        let follower = match crowd.followers.entry(entity) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(free) => free.insert(nodegraph::Follower::new(world, hull, feet)?),
        };
        let record = followers.entry(entity).or_insert_with(|| Record {
            default_speed: follower.pace.speed,
            translation,
            facing: follower.progress(world).facing,
            order: Some(Order::Stop),
        });
        if is_edited {
            let mut traveller: Traveller = follower.traveller().clone();
            (traveller.hull, traveller.keys) = (hull, self.keys.clone());
            if traveller != *follower.traveller() {
                follower.set_traveller(world, traveller)?;
            }
            follower.priority = self.priority;
            follower.pace.speed = self.speed.map_or(record.default_speed, |speed| frame.length_to_map(speed));
            Pace::check(&follower.pace)?;
        }
        if std::mem::replace(&mut record.translation, translation) != translation || self.moved_by_game {
            follower.put_at(world, feet)?;
        }
        Ok(())
    }

    fn remove(level: &mut NavWorld, entity: Entity) {
        level.remove_follower(entity);
    }
}

impl NavWorld {
    fn order_for(&self, goal: Option<&Goal>, transforms: &TransformHelper) -> Result<Order, NavError> {
        Ok(match goal {
            None => Order::Stop,
            Some(Goal::Point(point)) => Order::GoTo(self.frame.to_map(*point).into()),
            Some(Goal::Node(name)) => Order::GoTo(self.world.graph().node_named(name)?.into()),
            Some(&Goal::Chase { target, within }) => {
                let body = self.follower(target).map(nodegraph::Follower::body).or(self.bodies.get(&target).copied());
                let place = || Some(self.frame.to_map(transforms.compute_global_transform(target).ok()?.translation()));
                let target = body.map(Target::Body).or_else(|| place().map(|at| Target::Place(at.into())));
                target.map_or(Order::Stop, |target| Order::Chase(target, self.frame.length_to_map(within)))
            }
        })
    }

    fn give_order(&mut self, entity: Entity, order: Order) -> Result<Order, NavError> {
        let is_new = self.followers[&entity].order.as_ref() != Some(&order);
        if let Some((follower, world)) = self.follower_mut(entity).filter(|_| is_new) {
            match &order {
                Order::Stop => follower.stop(),
                Order::GoTo(place) => follower.go_to(world, place.clone())?,
                Order::Chase(target, within) => follower.chase(world, target.clone(), *within)?,
            }
        }
        Ok(order)
    }
}

pub(crate) fn give_orders(
    mut levels: Query<&mut NavWorld>,
    goals: Query<&Goal>,
    transforms: TransformHelper,
    mut commands: Commands,
) {
    for mut level in &mut levels {
        for entity in Vec::from_iter(level.followers.keys().copied()) {
            let given =
                level.order_for(goals.get(entity).ok(), &transforms).and_then(|order| level.give_order(entity, order));
            let NavWorld { followers, crowd, .. } = &mut *level;
            let Some((record, follower)) = followers.get_mut(&entity).zip(crowd.followers.get_mut(&entity)) else {
                continue;
            };
            match given {
                Ok(order) => record.order = Some(order),
                Err(error) if record.order.take().is_some() => {
                    follower.stop();
                    refuse(&mut commands, entity, error);
                }
                Err(_) => {}
            }
        }
    }
}

pub(crate) fn step(mut levels: Query<&mut NavWorld>, time: Res<Time>, mut commands: Commands) {
    for mut level in &mut levels {
        let NavWorld { world, router, crowd, .. } = &mut *level;
        if let Err(error) = crowd.step(world, router, time.delta_secs()) {
            error_once!("nodegraph moves no follower while one has a bad setting from `follower_mut`: {error}");
            continue;
        }
        level.crowd.events().for_each(|(&entity, event)| events::trigger(&mut commands, &level, entity, event));
    }
}

type Character = (&'static Follower, &'static mut Transform, &'static mut Progress);

pub(crate) fn write_transforms(
    mut levels: Query<&mut NavWorld>,
    parents: Query<&ChildOf>,
    mut entities: ParamSet<(TransformHelper, Query<Character>)>,
) {
    for mut level in &mut levels {
        let NavWorld { world, crowd, followers, frame, .. } = &mut *level;
        let up = frame.vector_to_world(frame.up()).normalize();
        for ((&entity, follower), record) in crowd.followers.iter().zip(followers.values_mut()) {
            let parent =
                parents.get(entity).ok().and_then(|of| entities.p0().compute_global_transform(of.parent()).ok());
            let mut characters = entities.p1();
            let Ok((settings, mut transform, mut progress)) = characters.get_mut(entity) else { continue };
            let nodegraph::Progress { at, velocity, facing, activity, by, .. } = follower.progress(world);
            // The game may turn a character that stands still.
            let turns = std::mem::replace(&mut record.facing, facing) != facing || velocity != [0.0; 3];
            let (velocity, translation) =
                (frame.vector_to_world(velocity), frame.to_world(at) + up * settings.origin_height);
            let facing = Dir3::new(frame.vector_to_world(facing)).ok().filter(|_| turns).unwrap_or(progress.facing);
            progress.set_if_neq(Progress { activity, velocity, translation, facing, by });
            if !settings.moved_by_game {
                let global = Transform::from_translation(translation).looking_to(facing, up);
                let local = parent.map_or(global, |parent| GlobalTransform::from(global).reparented_to(&parent));
                let rotation = if turns { local.rotation } else { transform.rotation };
                transform.set_if_neq(Transform { translation: local.translation, rotation, ..*transform });
                record.translation = local.translation;
            }
        }
    }
}
