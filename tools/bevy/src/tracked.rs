//! Keeps each level's world the same as the components that describe things in it.

use std::collections::BTreeMap;

use bevy::prelude::*;

use crate::events::refuse;
use crate::{InLevel, NavError, NavLevel, NavWorld};

/// A component that stands for something in a level's world.
pub(crate) trait Tracked: Component {
    /// Adds the thing, or updates it. `is_edited` is false if only the entity's transform has changed.
    fn apply(&self, level: &mut NavWorld, entity: Entity, pose: &Pose, is_edited: bool) -> Result<(), NavError>;

    /// Removes the thing, if it is there.
    fn remove(level: &mut NavWorld, entity: Entity);
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Pose {
    pub local: Transform,
    pub global: GlobalTransform,
}

/// What was last done for one entity.
pub(crate) struct Applied {
    level: Option<Entity>,
    pose: Pose,
    is_refused: bool,
}

/// Compares with the last run and does not read `RemovedComponents`, which a fixed schedule can miss.
pub(crate) fn sync<T: Tracked>(
    components: Query<(Entity, Ref<T>, &Transform, Option<&InLevel>)>,
    mut levels: Query<(Entity, Option<&mut NavWorld>), With<NavLevel>>,
    transforms: TransformHelper,
    mut applied: Local<BTreeMap<Entity, Applied>>,
    mut commands: Commands,
) {
    let only_level = levels.single().ok().map(|(level, _)| level);
    let has_levels = !levels.is_empty();
    let level_of = |named: Option<&InLevel>| named.map(|named| named.0).or(only_level);
    applied.retain(|&entity, before| {
        let stays = components.get(entity).is_ok_and(|(.., named)| level_of(named) == before.level);
        if !stays && let Some((_, Some(mut level))) = before.level.and_then(|level| levels.get_mut(level).ok()) {
            T::remove(&mut level, entity);
        }
        stays
    });

    for (entity, component, &local, named) in &components {
        let pose = Pose { local, global: transforms.compute_global_transform(entity).unwrap_or(local.into()) };
        let (level, before) = (level_of(named), applied.get(&entity));
        let is_reported = before.is_some_and(|before| before.is_refused);
        let result = match level.map(|level| levels.get_mut(level).map_err(|_| NavError::NotALevel(level))) {
            None if has_levels => Err(NavError::SeveralLevels),
            Some(Err(error)) => Err(error),
            None | Some(Ok((_, None))) => continue,
            Some(Ok((_, Some(mut level)))) => {
                let is_edited = before.is_none() || is_reported || component.is_changed() || level.is_outdated;
                if !is_edited && before.is_some_and(|before| before.pose == pose) {
                    continue;
                }
                component.apply(&mut level, entity, &pose, is_edited).inspect_err(|_| T::remove(&mut level, entity))
            }
        };
        applied.insert(entity, Applied { level, pose, is_refused: result.is_err() });
        if let (Err(error), false) = (result, is_reported) {
            refuse(&mut commands, entity, error);
        }
    }
}
