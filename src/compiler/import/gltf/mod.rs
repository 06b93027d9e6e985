//! glTF and GLB scenes. `docs/mapping/blender.md` says what becomes of each thing in one.

mod accessors;
mod asset;
mod deform;
mod document;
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
use layout::{Layout, Surface};
use roles::Role;

pub(crate) fn read(
    file: &Binary,
    rules: &ImportRules,
    inputs: &mut Inputs,
    diagnostics: &mut Vec<Diagnostic>,
) -> Option<MapFile> {
    let meters = inputs.meters.clone();
    with_layout(file, rules, inputs, diagnostics, |layout, diagnostics| {
        let geometry = layout.level.into_iter().map(Surface::into_shape).collect();
        let mut map = MapFile { units: Units::Metres, up: Up::Y, geometry, ..MapFile::default() };
        items::add(layout.marked, &mut map, &meters, diagnostics).map(|()| map)
    })
}

/// Every face that stops hulls, doors and platforms included, as one mesh: Y-up and in metres.
pub(crate) fn mesh(file: &Binary, inputs: &mut Inputs, diagnostics: &mut Vec<Diagnostic>) -> Option<Mesh> {
    with_layout(file, &ImportRules::default(), inputs, diagnostics, |layout, _| {
        let movables = layout.marked.into_iter().filter(|item| matches!(item.role, Role::Door | Role::Platform));
        let surfaces = layout.level.into_iter().chain(movables.flat_map(|item| item.surfaces));
        let mut all = Mesh::default();
        for surface in surfaces.filter(|surface| matches!(surface.material, Material::Solid | Material::Clip)) {
            layout::append(&mut all, &surface.into_faces(), DAffine3::IDENTITY);
        }
        Ok(all)
    })
}

fn with_layout<T>(
    file: &Binary,
    rules: &ImportRules,
    inputs: &mut Inputs,
    diagnostics: &mut Vec<Diagnostic>,
    build: impl FnOnce(Layout<'_>, &mut Vec<Diagnostic>) -> Result<T, Diagnostic>,
) -> Option<T> {
    let built = Asset::open(file, inputs).and_then(|asset| {
        let objects = scene::objects(&asset)?;
        let layout = layout::lay_out(&asset, &objects, rules, diagnostics)?;
        build(layout, diagnostics)
    });
    built.map_err(|fatal| diagnostics.push(fatal)).ok()
}
