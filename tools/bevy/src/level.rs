//! Levels: each gets a world when its graph loads, and keeps that world when the graph changes.

use std::collections::BTreeMap;
use std::sync::Arc;

use bevy::ecs::entity::EntityHashSet;
use bevy::prelude::*;
use nodegraph::{BodyId, Crowd, Graph, Outcome, Request, Router, Traveller};

use crate::events::refuse;
use crate::follower::Record;
use crate::{MapFrame, NavError, NavGraph};

/// A running level. Its transform places the map in the world. It gets a [`NavWorld`] once its graph has loaded.
#[derive(Clone, Component, Debug)]
#[require(Transform)]
pub struct NavLevel(pub Handle<NavGraph>);

/// The level that an entity is in. It is needed only while there are several levels.
#[derive(Clone, Component, Copy, Debug)]
pub struct InLevel(#[entities] pub Entity);

/// A level's state. Use its `world` and `router` for all that has no component, in the map's own units and axes.
#[derive(Component, Debug)]
pub struct NavWorld {
    /// The graph, and what has changed in play.
    pub world: nodegraph::World,
    /// The router that the followers use.
    pub router: Router,
    pub(crate) frame: MapFrame,
    pub(crate) crowd: Crowd<Entity>,
    pub(crate) followers: BTreeMap<Entity, Record>,
    pub(crate) bodies: BTreeMap<Entity, BodyId>,
    asset: AssetId<NavGraph>,
    loaded: Arc<Graph>,
    /// Whether it was made in this run, so that it has none of the components' settings yet.
    pub(crate) is_new: bool,
    /// Whether the graph or the frame changed in this run, so that every component must be placed again.
    pub(crate) is_outdated: bool,
}

impl NavWorld {
    fn new(asset: AssetId<NavGraph>, loaded: Arc<Graph>, frame: MapFrame) -> NavWorld {
        NavWorld {
            world: nodegraph::World::new(loaded.clone()),
            router: Router::new(),
            frame,
            crowd: Crowd::new(),
            followers: BTreeMap::new(),
            bodies: BTreeMap::new(),
            asset,
            loaded,
            is_new: true,
            is_outdated: true,
        }
    }

    /// Converts between the map's positions and Bevy's.
    pub fn frame(&self) -> MapFrame {
        self.frame
    }

    /// The points of a route between two points in Bevy's world, ends included. `None` if there is no route.
    pub fn path(&mut self, traveller: Traveller, from: Vec3, to: Vec3) -> Result<Option<Vec<Vec3>>, NavError> {
        let request = Request::new(self.frame.to_map(from), self.frame.to_map(to)).by(traveller);
        let Outcome::Arrived(route) = self.router.route(&self.world, &request)? else { return Ok(None) };
        Ok(Some(route.points().map(|at| self.frame.to_world(at)).collect()))
    }

    /// The library's follower for an entity, from the first run of the plugin after it was spawned.
    pub fn follower(&self, entity: Entity) -> Option<&nodegraph::Follower> {
        self.crowd.followers.get(&entity)
    }

    /// The same with its world, for the settings and the calls that [`Follower`](crate::Follower) lacks.
    pub fn follower_mut(&mut self, entity: Entity) -> Option<(&mut nodegraph::Follower, &mut nodegraph::World)> {
        Some((self.crowd.followers.get_mut(&entity)?, &mut self.world))
    }

    pub(crate) fn remove_follower(&mut self, entity: Entity) {
        self.followers.remove(&entity);
        if let Some(follower) = self.crowd.followers.remove(&entity) {
            follower.remove(&mut self.world);
        }
    }

    fn swap_graph(&mut self, graph: &Arc<Graph>) -> Result<(), NavError> {
        let swap = self.world.swap_graph(graph.clone())?;
        swap.lost.iter().for_each(|lost| warn!("the reloaded graph lacks {lost}"));
        let followers = self.crowd.followers.iter_mut();
        let failed =
            followers.filter_map(|(entity, each)| each.carry_over(&mut self.world, &swap).err().and(Some(*entity)));
        // Their hulls are gone. They are added again from their components, which reports the error.
        Vec::from_iter(failed).into_iter().for_each(|entity| self.remove_follower(entity));
        (self.loaded, self.is_outdated) = (graph.clone(), true);
        Ok(())
    }
}

pub(crate) fn load(
    mut levels: Query<(Entity, &NavLevel, Option<&mut NavWorld>)>,
    former_levels: Query<Entity, (With<NavWorld>, Without<NavLevel>)>,
    graphs: Res<Assets<NavGraph>>,
    transforms: TransformHelper,
    mut refused: Local<EntityHashSet>,
    mut commands: Commands,
) {
    former_levels.iter().for_each(|entity| _ = commands.entity(entity).try_remove::<NavWorld>());
    let refused_before = std::mem::take(&mut *refused);
    for (entity, NavLevel(handle), mut state) in &mut levels {
        if state.take_if(|state| state.asset != handle.id()).is_some() {
            commands.entity(entity).try_remove::<NavWorld>();
        }
        let Some(NavGraph(graph)) = graphs.get(handle) else { continue };
        let frame = match MapFrame::new(graph, &transforms.compute_global_transform(entity).unwrap_or_default()) {
            Ok(frame) => frame,
            Err(error) => {
                refused.insert(entity);
                if !refused_before.contains(&entity) {
                    refuse(&mut commands, entity, error);
                }
                continue;
            }
        };
        if let Some(mut state) = state {
            state.is_new = false;
            state.is_outdated = std::mem::replace(&mut state.frame, frame) != frame;
            match if Arc::ptr_eq(&state.loaded, graph) { Ok(()) } else { state.swap_graph(graph) } {
                Ok(()) => continue,
                Err(error) => warn!("the level {entity} starts again from its components: {error}"),
            }
        }
        commands.entity(entity).try_insert(NavWorld::new(handle.id(), graph.clone(), frame));
    }
}
