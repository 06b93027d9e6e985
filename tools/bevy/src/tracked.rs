//! Keeps each level's world the same as the components that describe things in it.

use std::collections::BTreeMap;

use bevy::ecs::entity_disabling::Disabled;
use bevy::ecs::query::QueryFilter;
use bevy::prelude::*;

use crate::events::refuse;
use crate::{InLevel, NavError, NavLevel, NavWorld};

/// A component that stands for something in a level's world.
pub(crate) trait Tracked: Component {
    /// The entities on which the component counts.
    type Filter: QueryFilter;

    /// Adds the thing, or updates it. `is_edited` is false if the component's own fields are as they were.
    fn apply(&self, level: &mut NavWorld, entity: Entity, pose: &Pose, is_edited: bool) -> Result<(), NavError>;

    /// Removes the thing, if it is there.
    fn remove(_level: &mut NavWorld, _entity: Entity) {}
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
    /// The error that was reported.
    refusal: Option<String>,
}

type Placed<T> = (Entity, Ref<'static, T>, &'static Transform, Option<&'static InLevel>);
type Level = (Entity, Has<Disabled>, Option<&'static mut NavWorld>);

/// Compares with the last run and does not read `RemovedComponents`, which a fixed schedule can miss.
pub(crate) fn sync<T: Tracked>(
    components: Query<Placed<T>, T::Filter>,
    mut levels: Query<Level, With<NavLevel>>,
    transforms: TransformHelper,
    mut applied: Local<BTreeMap<Entity, Applied>>,
    mut commands: Commands,
) {
    let active = Vec::from_iter(levels.iter().filter(|(_, is_disabled, _)| !is_disabled).map(|(level, ..)| level));
    // Without an `InLevel`, an entity stays in its level while another loads.
    let level_of = |named: Option<&InLevel>, before: Option<Entity>| match (named, &active[..]) {
        (Some(&InLevel(level)), _) | (None, &[level]) => Some(level),
        (None, []) => before,
        (None, _) => before.filter(|level| active.contains(level)),
    };
    applied.retain(|&entity, before| {
        let stays = components.get(entity).is_ok_and(|(.., named)| level_of(named, before.level) == before.level);
        if !stays && let Some((.., Some(mut level))) = before.level.and_then(|level| levels.get_mut(level).ok()) {
            T::remove(&mut level, entity);
        }
        stays
    });

    for (entity, component, &local, named) in &components {
        let pose = Pose { local, global: transforms.compute_global_transform(entity).unwrap_or(local.into()) };
        let before = applied.get(&entity);
        let level = level_of(named, before.and_then(|before| before.level));
        let result = match level.map(|level| levels.get_mut(level).map_err(|_| NavError::NotALevel(level))) {
            None if !active.is_empty() => Err(NavError::SeveralLevels),
            Some(Err(error)) if named.is_some() => Err(error),
            None | Some(Err(_) | Ok((.., None))) => continue,
            Some(Ok((.., Some(mut level)))) => {
                let is_edited = before.is_none_or(|it| it.refusal.is_some()) || component.is_changed() || level.is_new;
                if !is_edited && !level.is_outdated && before.is_some_and(|before| before.pose == pose) {
                    continue;
                }
                component.apply(&mut level, entity, &pose, is_edited)
            }
        };
        let refusal = result.as_ref().err().map(NavError::to_string);
        let is_reported = before.is_some_and(|before| before.refusal == refusal);
        applied.insert(entity, Applied { level, pose, refusal });
        if let (Err(error), false) = (result, is_reported) {
            refuse(&mut commands, entity, error);
        }
    }
}
