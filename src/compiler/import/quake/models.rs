//! Entities that the map compiler replaces with the solids of another file, which is not read.

use glam::{DAffine3, DVec3};

use super::points;
use crate::base::diagnostic::Diagnostic;
use crate::compiler::import::entities::entity::Entity;
use crate::compiler::import::props::{self, Missing, Unread, placed};
use crate::compiler::import::{ImportRules, Meters};
use crate::compiler::schema::{MapFile, Material, Shape};

#[derive(Default)]
pub(super) struct Models {
    missing: Missing,
}

impl Models {
    /// Places what the mapper gave in a model's stead. Passes over any other class.
    pub fn add(
        &mut self,
        entity: &Entity<'_>,
        rules: &ImportRules,
        meters: &Meters,
        map: &mut MapFile,
    ) -> Result<(), Diagnostic> {
        const AUTO_CLIP: u32 = 2;
        let (key, collides) = match entity.class.as_str() {
            "misc_model" => ("model", entity.flag(AUTO_CLIP)),
            "misc_external_map" => ("_external_map", true),
            _ => return Ok(()),
        };
        let name = entity.text(key).unwrap_or_default();
        let Some(forms) = rules.stand_in(&name) else {
            if collides {
                self.missing.add(Unread::QuakeModel, &name, entity.site_of(key));
            }
            return Ok(());
        };
        props::count(forms, meters).map_err(|why| Diagnostic::over_limit(&entity.site_of(key).span(), why))?;
        points::check_angle(entity);
        let scale = entity.number("modelscale").filter(|&scale| scale > 0.0).unwrap_or(1.0);
        let pose = entity.pose()? * DAffine3::from_scale(DVec3::splat(scale));
        for form in forms.iter().map(|form| placed(form, pose)) {
            map.geometry.push(entity.locate(Shape::Built { name: name.clone(), material: Material::Solid, form }));
        }
        Ok(())
    }

    pub fn warning(&self) -> Option<Diagnostic> {
        self.missing.warning()
    }
}
