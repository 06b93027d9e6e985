//! Imports entities that the map compiler replaces with the solids of another file. That file is not read.

use super::points;
use crate::base::diagnostic::Diagnostic;
use crate::compiler::import::entities::entity::Entity;
use crate::compiler::import::props::{self, MissingCollision, MissingKind, transformed};
use crate::compiler::import::{ImportRules, Meters};
use crate::compiler::schema::MapFile;

/// Places the mapper's stand-in for a model, or adds the model to `missing`. Other classes are ignored.
pub(super) fn add(
    entity: &Entity<'_>,
    rules: &ImportRules,
    meters: &Meters,
    map: &mut MapFile,
    missing: &mut MissingCollision,
) -> Result<(), Diagnostic> {
    const AUTO_CLIP: u32 = 2;
    let (key, collides) = match entity.class.as_str() {
        "misc_model" => ("model", entity.has_flag(AUTO_CLIP)),
        "misc_external_map" => ("_external_map", true),
        _ => return Ok(()),
    };
    let name = entity.text(key).unwrap_or_default();
    let Some(forms) = rules.stand_in(&name) else {
        if collides {
            missing.add(MissingKind::QuakeModel, &name, entity.site_of(key));
        }
        return Ok(());
    };
    props::count(forms, meters).map_err(|why| Diagnostic::over_limit(&entity.site_of(key).span(), why))?;
    points::check_angle(entity);
    let pose = entity.scaled_pose("modelscale")?;
    let solids = forms.iter().map(|form| transformed(form, pose)).collect();
    map.geometry.extend(props::model_shapes(&name, solids, &entity.site_of("classname")));
    Ok(())
}
