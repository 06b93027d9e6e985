//! Assigns each of a scene's faces to the level, or to an object that has a role.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use glam::{DAffine3, Vec3};

use super::accessors::{self, Part};
use super::asset::Asset;
use super::deform::Deformation;
use super::roles::{self, Role};
use super::scene::Object;
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::geometry::{Bounds, MAX_COORDINATE, Polytope, is_in_range};
use crate::compiler::import::ImportRules;
use crate::compiler::schema::{BuiltShape, Located, Material, Mesh, Shape};

/// Blender's cube empty, before it is scaled.
const EMPTY_CUBE: Bounds = Bounds { min: Vec3::NEG_ONE, max: Vec3::ONE };

/// Faces of one material, in the scene's frame.
pub(super) struct Surface<'a> {
    pub object: &'a Object<'a>,
    pub material: Material,
    pub form: BuiltShape,
}

/// An object with a role, and the faces of it and its descendants.
pub(super) struct RoleObject<'a> {
    pub object: &'a Object<'a>,
    pub role: Role,
    pub surfaces: Vec<Surface<'a>>,
}

#[derive(Default)]
pub(super) struct Layout<'a> {
    pub level: Vec<Surface<'a>>,
    pub role_objects: Vec<RoleObject<'a>>,
}

/// What an object passes on to its children.
#[derive(Clone, Copy, Default)]
struct InheritedState {
    /// An index into [`Layout::role_objects`].
    owner: Option<usize>,
    material: Option<Material>,
}

struct Placer<'a> {
    asset: &'a Asset,
    rules: &'a ImportRules,
    /// Each mesh is decoded once, however many objects share it, unless they deform it.
    meshes: HashMap<usize, Vec<Part<'a>>>,
    /// Each object's pose, by its node's index.
    poses: HashMap<usize, DAffine3>,
}

pub(super) fn lay_out<'a>(
    asset: &'a Asset,
    objects: &'a [Object<'a>],
    rules: &'a ImportRules,
    diagnostics: &mut Vec<Diagnostic>,
) -> Result<Layout<'a>, Diagnostic> {
    let poses = objects.iter().map(|object| (object.index, object.pose)).collect();
    let mut placer = Placer { asset, rules, meshes: HashMap::new(), poses };
    let mut layout = Layout::default();
    let mut states: Vec<InheritedState> = Vec::new();
    for object in objects {
        let mut state = object.parent.map(|parent| states[parent]).unwrap_or_default();
        let role = Role::of(object, diagnostics);
        match role {
            Some(Role::Material(material)) => state.material = Some(material),
            Some(role) => {
                state.owner = Some(layout.role_objects.len());
                layout.role_objects.push(RoleObject { object, role, surfaces: Vec::new() });
            }
            None => {}
        }
        states.push(state);

        let surfaces = match state.owner.map(|owner| &mut layout.role_objects[owner]) {
            Some(owner) if owner.role.has_shape() => &mut owner.surfaces,
            // The mesh of a marker is only a visual aid.
            Some(_) => continue,
            None => &mut layout.level,
        };
        if let Some(mesh) = object.node.mesh {
            surfaces.extend(placer.place(object, mesh, state.material)?);
        } else if role.is_some() && object.node.children.is_empty() {
            if let Some(cube) = cube(object, state.material.unwrap_or(Material::Solid))? {
                surfaces.push(cube);
            } else if matches!(role, Some(Role::Material(_))) {
                // An object with any other role is reported later, for having no faces.
                let warning = object.warning("it is left out, since it is scaled to nothing");
                diagnostics.push(Diagnostic { code: Code::BadShape, ..warning });
            }
        }
    }
    Ok(layout)
}

impl<'a> Placer<'a> {
    fn place(
        &mut self,
        object: &'a Object<'a>,
        mesh: usize,
        inherited: Option<Material>,
    ) -> Result<Vec<Surface<'a>>, Diagnostic> {
        let fault = |why| object.fault_error(why);
        let deformation = Deformation::of(self.asset, object.node, &self.poses).map_err(fault)?;
        let is_decoded = deformation.is_identity() && self.meshes.contains_key(&mesh);
        let decode = || accessors::parts(self.asset, mesh, &deformation).map_err(fault);
        let parts: &[Part<'_>] = match self.meshes.entry(mesh) {
            _ if !deformation.is_identity() => &decode()?,
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => new.insert(decode()?),
        };
        // Joints have already put a skinned mesh in the scene's frame.
        let pose = if object.node.skin.is_some() { DAffine3::IDENTITY } else { object.pose };
        let instances = match &object.node.extensions.instancing {
            Some(instancing) => accessors::instances(self.asset, instancing).map_err(fault)?,
            None => vec![DAffine3::IDENTITY],
        };
        let each: usize = parts.iter().map(|part| part.faces.triangles.len()).sum();
        // Decoding has already counted one copy. An instance without faces counts as one, since it still takes time.
        let faces = each.max(1).saturating_mul(instances.len()).saturating_sub(if is_decoded { 0 } else { each });
        let meters = &self.asset.meters;
        meters.faces.add(faces).and(meters.entries.add(parts.len())).map_err(|why| object.fault_error(why))?;

        let mut surfaces = Vec::new();
        for part in parts.iter() {
            let material = material(self.rules, object, part, inherited);
            let mut faces = Mesh::default();
            for instance in &instances {
                append(&mut faces, &part.faces, pose * *instance);
            }
            check_range(object, &faces.vertices)?;
            surfaces.push(Surface { object, material, form: BuiltShape::Mesh(faces) });
        }
        Ok(surfaces)
    }
}

/// The importing map's patterns come first, then the object's role, then a role in the material's name.
fn material(rules: &ImportRules, object: &Object<'_>, part: &Part<'_>, inherited: Option<Material>) -> Material {
    let mapped = part.material.into_iter().chain([object.name.as_str()]).find_map(|name| rules.named_material(name));
    let from_material_name = match part.material.and_then(roles::from_name) {
        Some((Role::Material(material), _)) => material,
        _ => Material::Solid,
    };
    mapped.or(inherited).unwrap_or(from_material_name)
}

pub(super) fn append(all: &mut Mesh, faces: &Mesh, pose: DAffine3) {
    let base = all.vertices.len() as u32;
    let mirrors = pose.matrix3.determinant() < 0.0;
    let wound = |&[a, b, c]: &[u32; 3]| if mirrors { [a, c, b] } else { [a, b, c] };
    all.vertices.extend(faces.vertices.iter().map(|at| pose.transform_point3(at.as_dvec3()).as_vec3()));
    all.triangles.extend(faces.triangles.iter().map(wound).map(|corners| corners.map(|corner| base + corner)));
}

fn cube<'a>(object: &'a Object<'a>, material: Material) -> Result<Option<Surface<'a>>, Diagnostic> {
    let corners = EMPTY_CUBE.corners().map(|at| object.pose.transform_point3(at.as_dvec3()).as_vec3());
    check_range(object, &corners)?;
    Ok(Polytope::around(&corners).map(|solid| Surface { object, material, form: BuiltShape::Convex(solid) }))
}

fn check_range(object: &Object<'_>, corners: &[Vec3]) -> Result<(), Diagnostic> {
    if corners.iter().copied().all(is_in_range) {
        return Ok(());
    }
    Err(object.error(format!("it has a corner that is not finite and within {MAX_COORDINATE} of the origin")))
}

impl Surface<'_> {
    pub fn into_shape(self) -> Located<Shape> {
        self.object.locate(Shape::Built { name: self.object.name.clone(), material: self.material, form: self.form })
    }

    pub fn into_faces(self) -> Mesh {
        let solid = match self.form {
            BuiltShape::Mesh(faces) => return faces,
            BuiltShape::Convex(solid) => solid,
        };
        // The convex hull of a Blender empty's cube has only triangular faces.
        let vertices: Vec<Vec3> = solid.faces().flatten().collect();
        let triangles = (0..vertices.len() as u32).step_by(3).map(|first| [first, first + 1, first + 2]).collect();
        Mesh { vertices, triangles }
    }
}
