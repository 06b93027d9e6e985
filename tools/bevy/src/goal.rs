//! Goals, and the orders that they become for the crowd's followers.

use bevy::prelude::*;
use nodegraph::{Activity, Place, Target};

use crate::events::refuse;
use crate::{NavError, NavWorld};

/// Where a [`Follower`](crate::Follower) goes. Setting it again after an `Arrived` or a `Stuck` gives a new event.
/// Remove it to stop the follower.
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

/// A goal, in the library's terms.
#[derive(Debug, PartialEq)]
pub(crate) enum Order {
    Stop,
    GoTo(Place),
    Chase(Target, f32),
}

impl NavWorld {
    fn order_for(&self, entity: Entity, goal: Option<&Goal>, transforms: &TransformHelper) -> Result<Order, NavError> {
        Ok(match goal {
            None => Order::Stop,
            Some(Goal::Point(point)) => Order::GoTo(self.frame.to_map(*point).into()),
            Some(Goal::Node(name)) => Order::GoTo(self.world.graph().node_named(name)?.into()),
            Some(&Goal::Chase { target, .. }) if target == entity => return Err(NavError::ChasesItself),
            Some(&Goal::Chase { target, within }) => {
                let body = self.follower(target).map(nodegraph::Follower::body).or(self.bodies.get(&target).copied());
                let place = || Some(self.frame.to_map(transforms.compute_global_transform(target).ok()?.translation()));
                let target = body.map(Target::Body).or_else(|| place().map(|at| Target::Place(at.into())));
                target.map_or(Order::Stop, |target| Order::Chase(target, self.frame.length_to_map(within)))
            }
        })
    }
}

impl Order {
    fn give(self, follower: &mut nodegraph::Follower, world: &mut nodegraph::World) -> Result<Order, NavError> {
        match &self {
            Order::Stop => follower.stop(),
            Order::GoTo(place) => follower.go_to(world, place.clone())?,
            Order::Chase(target, within) => follower.chase(world, target.clone(), *within)?,
        }
        Ok(self)
    }
}

pub(crate) fn give_orders(
    mut levels: Query<&mut NavWorld>,
    goals: Query<Ref<Goal>>,
    transforms: TransformHelper,
    mut commands: Commands,
) {
    for mut level in &mut levels {
        for entity in Vec::from_iter(level.followers.keys().copied()) {
            let goal = goals.get(entity).ok();
            let order = level.order_for(entity, goal.as_deref(), &transforms);
            let NavWorld { followers, crowd, world, .. } = &mut *level;
            let (Some(record), Some(follower)) = (followers.get_mut(&entity), crowd.followers.get_mut(&entity)) else {
                continue;
            };
            // The library ignores a repeated order, but a game that sets the goal again waits for an event.
            let has_ended = matches!(follower.activity(), Activity::Arrived | Activity::NoRoute);
            if has_ended && (record.order.is_none() || goal.is_some_and(|goal| goal.is_changed())) {
                follower.stop();
                record.order = None;
            }
            let given = match (order, &record.order) {
                (Ok(order), Some(Ok(last))) if order == *last => continue,
                (order, _) => order.and_then(|order| order.give(follower, world)),
            };
            if let Err(error) = &given
                && record.order != Some(Err(error.to_string()))
            {
                follower.stop();
                refuse(&mut commands, entity, error.clone());
            }
            record.order = Some(given.map_err(|error| error.to_string()));
        }
    }
}
