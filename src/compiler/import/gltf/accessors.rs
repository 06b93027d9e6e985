//! Decodes accessors into the triangles of a mesh and the transforms of its instances.

use std::collections::HashMap;

use draco_gltf::{ComponentType, KHR_DRACO_MESH_COMPRESSION, MeshIndex, PrimitiveIndex};
use glam::{DAffine3, DQuat, DVec3};

use super::asset::Asset;
use super::deform::Deformation;
use super::document::{self, Instancing, Primitive};
use super::fault::Fault;
use crate::compiler::limits;
use crate::compiler::schema::Mesh;

const TRIANGLES: u32 = 4;
const STRIP: u32 = 5;
const FAN: u32 = 6;

/// The faces of a mesh that share a material.
pub(super) struct Part<'a> {
    pub material: Option<&'a str>,
    pub faces: Mesh,
}

/// Returns the parts of a mesh that have faces. Points and lines are skipped.
pub(super) fn parts<'a>(asset: &'a Asset, mesh: usize, deformation: &Deformation) -> Result<Vec<Part<'a>>, Fault> {
    let primitives = &asset.document.meshes.get(mesh).ok_or(format!("there is no mesh {mesh}"))?.primitives;
    let mut parts = Vec::new();
    // Primitives often share one long list of vertices, which is then read once.
    let mut shared: Option<(usize, Vec<f64>)> = None;
    for (index, primitive) in primitives.iter().enumerate() {
        let mode = primitive.mode.unwrap_or(TRIANGLES);
        let Some(&positions) = primitive.attributes.get("POSITION").filter(|_| mode >= TRIANGLES) else { continue };
        let faces = if primitive.extensions.contains_key(KHR_DRACO_MESH_COMPRESSION) {
            draco_faces(asset, primitive, PrimitiveIndex::new(MeshIndex(mesh), index), deformation)?
        } else if !deformation.is_identity() {
            let attribute = |name: &str| primitive.attributes.get(name).map(|&found| read(asset, found, 4)).transpose();
            let positions = deformation.apply(asset, primitive, read(asset, positions, 3)?, attribute)?;
            plain_faces(asset, primitive, &positions, mode)?
        } else {
            if shared.as_ref().is_none_or(|(accessor, _)| *accessor != positions) {
                shared = Some((positions, read(asset, positions, 3)?));
            }
            plain_faces(asset, primitive, shared.as_ref().map_or(&[], |(_, numbers)| numbers), mode)?
        };
        let material = primitive.material.and_then(|index| asset.document.materials.get(index)?.name.as_deref());
        if !faces.triangles.is_empty() {
            parts.push(Part { material, faces });
        }
    }
    Ok(parts)
}

/// Returns the transform from each instance's frame to its node's.
pub(super) fn instances(asset: &Asset, instancing: &Instancing) -> Result<Vec<DAffine3>, Fault> {
    let column = |name: &str, width: u8| match instancing.attributes.get(name) {
        Some(&accessor) => read(asset, accessor, width),
        None => Ok(Vec::new()),
    };
    let (translations, rotations, scales) = (column("TRANSLATION", 3)?, column("ROTATION", 4)?, column("SCALE", 3)?);
    let count = (translations.len() / 3).max(rotations.len() / 4).max(scales.len() / 3);
    limits::COPIES.check(count)?;
    let vector = |column: &[f64], row: usize| column.get(3 * row..3 * row + 3).map(DVec3::from_slice);
    let pose = |row: usize| {
        let rotation = rotations.get(4 * row..4 * row + 4).map_or(DQuat::IDENTITY, DQuat::from_slice);
        let translation = vector(&translations, row).unwrap_or_default();
        document::pose(translation, rotation, vector(&scales, row).unwrap_or(DVec3::ONE))
    };
    Ok((0..count).map(pose).collect())
}

fn plain_faces(asset: &Asset, primitive: &Primitive, positions: &[f64], mode: u32) -> Result<Mesh, Fault> {
    let order = match primitive.indices {
        Some(accessor) => read(asset, accessor, 1)?,
        None => (0..positions.len() / 3).map(|index| index as f64).collect(),
    };
    assemble(asset, positions, &order, mode)
}

/// Draco decodes to a triangle list, whatever the primitive's mode.
fn draco_faces(
    asset: &Asset,
    primitive: &Primitive,
    index: PrimitiveIndex,
    deformation: &Deformation,
) -> Result<Mesh, Fault> {
    let geometry = asset.data.read_primitive(index)?;
    asset.meters.bytes.add(geometry.attributes().iter().map(|found| found.bytes().len()).sum::<usize>())?;
    let attribute = |name: &str, width| {
        let found = geometry.attributes().iter().find(|found| found.semantic() == name && found.components() == width);
        found.map(|found| numbers(asset, found.bytes(), found.component_type(), found.normalized())).transpose()
    };
    let (positions, order) =
        attribute("POSITION", 3)?.zip(geometry.indices()).ok_or("its Draco data has no triangles".to_owned())?;
    let positions = deformation.apply(asset, primitive, positions, |name| attribute(name, 4))?;
    assemble(asset, &positions, &numbers(asset, order.bytes(), order.component_type(), false)?, TRIANGLES)
}

/// Only the vertices in use are kept.
fn assemble(asset: &Asset, positions: &[f64], order: &[f64], mode: u32) -> Result<Mesh, Fault> {
    asset.meters.faces.add(if mode == TRIANGLES { order.len() / 3 } else { order.len() })?;
    let (positions, _) = positions.as_chunks::<3>();
    let mut mesh = Mesh::default();
    let mut kept: HashMap<usize, u32> = HashMap::new();
    let mut corners = Vec::with_capacity(order.len());
    for index in order.iter().map(|&index| index as usize) {
        let at = positions.get(index).ok_or_else(|| format!("a face uses vertex {index} of {}", positions.len()))?;
        corners.push(*kept.entry(index).or_insert_with(|| {
            mesh.vertices.push(DVec3::from_array(*at).as_vec3());
            mesh.vertices.len() as u32 - 1
        }));
    }
    let runs = corners.windows(3);
    mesh.triangles = match mode {
        TRIANGLES => corners.as_chunks().0.to_vec(),
        // Every other triangle of a strip runs the other way round.
        STRIP => runs.enumerate().map(|(i, run)| [run[0], run[1 + i % 2], run[2 - i % 2]]).collect(),
        FAN => runs.map(|run| [corners[0], run[1], run[2]]).collect(),
        _ => return Err(format!("there is no primitive mode {mode}").into()),
    };
    Ok(mesh)
}

/// Reads an accessor whose elements must have `width` components.
pub(super) fn read(asset: &Asset, accessor: usize, width: u8) -> Result<Vec<f64>, Fault> {
    let read = || {
        let data = asset.data.accessor_source().read_accessor(accessor)?;
        match ComponentType::from_gltf(data.component_type.into()) {
            Some(kind) if data.components == width => numbers(asset, &data.bytes, kind, data.normalized),
            _ => Err(format!("a {} will not do here", data.accessor_type).into()),
        }
    };
    read().map_err(|Fault { code, why }| Fault { code, why: format!("accessor {accessor}: {why}") })
}

fn numbers(asset: &Asset, bytes: &[u8], kind: ComponentType, normalized: bool) -> Result<Vec<f64>, Fault> {
    fn widen<const SIZE: usize, T: Into<f64>>(bytes: &[u8], read: fn([u8; SIZE]) -> T) -> Vec<f64> {
        bytes.as_chunks().0.iter().map(|&number| read(number).into()).collect()
    }
    let size = match kind {
        ComponentType::I8 | ComponentType::U8 => 1,
        ComponentType::I16 | ComponentType::U16 => 2,
        _ => 4,
    };
    asset.meters.bytes.add(bytes.len() / size * size_of::<f64>())?;
    let (mut numbers, greatest): (_, f64) = match kind {
        ComponentType::I8 => (widen(bytes, i8::from_le_bytes), i8::MAX.into()),
        ComponentType::U8 => (widen(bytes, u8::from_le_bytes), u8::MAX.into()),
        ComponentType::I16 => (widen(bytes, i16::from_le_bytes), i16::MAX.into()),
        ComponentType::U16 => (widen(bytes, u16::from_le_bytes), u16::MAX.into()),
        ComponentType::U32 => return Ok(widen(bytes, u32::from_le_bytes)),
        ComponentType::F32 => {
            let numbers = widen(bytes, f32::from_le_bytes);
            let is_finite = numbers.iter().all(|number| number.is_finite());
            return if is_finite { Ok(numbers) } else { Err("a number is not finite".to_owned().into()) };
        }
        other => return Err(format!("glTF 2.0 has no numbers of type {other:?}").into()),
    };
    if normalized {
        numbers.iter_mut().for_each(|number| *number = (*number / greatest).max(-1.0));
    }
    Ok(numbers)
}
