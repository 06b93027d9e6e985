//! Imports glTF and GLB scenes. `docs/mapping/blender.md` describes the result for mappers.

mod accessors;
mod asset;
mod deform;
mod document;
mod entities;
mod fault;
mod items;
mod layout;
mod names;
mod properties;
mod roles;
mod scene;

use glam::DAffine3;

use super::inputs::Binary;
use super::{ImportRules, Inputs};
use crate::base::diagnostic::Diagnostic;
use crate::base::geometry::{Units, Up};
use crate::compiler::schema::{MapFile, Material, Mesh};
use asset::Asset;
use layout::Surface;
use roles::{EntityRole, Role};

pub(super) fn read(
    file: &Binary,
    rules: &ImportRules,
    inputs: &mut Inputs,
    diagnostics: &mut Vec<Diagnostic>,
) -> Result<MapFile, Diagnostic> {
    let asset = Asset::open(file, inputs)?;
    let objects = scene::objects(&asset)?;
    let layout = layout::lay_out(&asset, &objects, rules, diagnostics)?;
    let geometry = layout.level.into_iter().map(Surface::into_shape).collect();
    let mut map = MapFile { units: Units::Metres, up: Up::Y, geometry, ..MapFile::default() };
    items::add(&objects, layout.role_objects, &mut map, &inputs.meters, diagnostics)?;
    Ok(map)
}

/// Returns every face that stops hulls, doors, platforms and lifts included, as one mesh: Y-up and in metres.
pub(crate) fn mesh(file: &Binary, inputs: &mut Inputs, diagnostics: &mut Vec<Diagnostic>) -> Option<Mesh> {
    let mesh = Asset::open(file, inputs).and_then(|asset| {
        let (objects, rules) = (scene::objects(&asset)?, ImportRules::default());
        let layout = layout::lay_out(&asset, &objects, &rules, diagnostics)?;
        let movables = layout
            .role_objects
            .into_iter()
            .filter(|item| matches!(item.role, Role::Door | Role::Platform | Role::Entity(EntityRole::Lift)));
        let surfaces = layout.level.into_iter().chain(movables.flat_map(|item| item.surfaces));
        let mut all = Mesh::default();
        for surface in surfaces.filter(|surface| matches!(surface.material, Material::Solid | Material::Clip)) {
            layout::append(&mut all, &surface.into_faces(), DAffine3::IDENTITY);
        }
        Ok(all)
    });
    mesh.map_err(|fatal| diagnostics.push(fatal)).ok()
}
