//! Joins brushes that can be climbed into whole ladders.

use super::{Actor, Device, cuboid};
use crate::base::geometry::Bounds;
use crate::compiler::import::names::id_at;
use crate::compiler::schema::Located;

/// A player keeps hold across a gap of this height.
const GAP: f32 = 32.0;

/// Adds an actor for each stack of brushes that have the same outline in plan.
pub(super) fn add(mut brushes: Vec<Located<Bounds>>, actors: &mut Vec<Actor>) {
    let outline = |bounds: Bounds| [bounds.min.x, bounds.min.y, bounds.max.x, bounds.max.y].map(|it| it.round() as i64);
    brushes.retain(|brush| brush.value.is_in_range());
    brushes.sort_by_key(|brush| (outline(brush.value), brush.value.min.z.round() as i64));
    brushes.dedup_by(|Located { value: upper, .. }, Located { value: lower, .. }| {
        let continues = outline(*upper) == outline(*lower) && upper.min.z <= lower.max.z + GAP;
        if continues {
            lower.max = lower.max.max(upper.max);
        }
        continues
    });
    actors.extend(brushes.into_iter().map(|Located { value: bounds, site }| {
        let label = format!("ladder_{}", id_at(bounds.centre().as_dvec3().to_array()));
        Actor { volume: cuboid(bounds, &site), device: Some(Device::Ladder), ..Actor::new("ladder", None, label, site) }
    }));
}
