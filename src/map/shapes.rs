//! Geometry: from shapes as written to solids.

use glam::Vec3;

use super::gates::Part;
use super::{Loader, Placement};
use crate::collision::{SolidSet, Tag};
use crate::diagnostic::{Code, Diagnostic};
use crate::geometry::{Bounds, Frame, Hull, MAX_COORDINATE, Polytope, Units, Up};
use crate::graph::SolidSource;
use crate::import::{MapFormat, beside, gltf, obj};
use crate::schema::{Built, Located, Material, Mesh, Point, Shape, Site};

/// Inches. A mesh of water that is thinner than the first is a surface, with the second beneath it.
const SHEET: f32 = 16.0;
const SHEET_DEPTH: f32 = 384.0;

impl Loader<'_> {
    /// Adds a shape to the level, or to a gate. Gives the hulls that an import brings.
    pub(super) fn add_shape(
        &mut self,
        shape: Located<Shape>,
        placement: &Placement,
        gate: Option<Part<'_>>,
    ) -> Vec<Hull> {
        let Located { value: shape, site } = shape;
        if gate.is_none() && matches!(shape, Shape::Import { .. }) {
            return self.add_import(shape, &site, placement);
        }
        let Some((name, own, form)) = self.built(shape, &site, placement) else { return Vec::new() };
        let stops_hulls = matches!(own, Material::Solid | Material::Clip);
        match placement.material.filter(|_| stops_hulls).unwrap_or(own) {
            Material::Passable => {}
            // Water that comes and goes is not modelled.
            Material::Water if gate.is_some() => {}
            Material::Water => self.add_water(form, &name, &site),
            material => {
                let name = placement.name.as_ref().map(|import| format!("{import}: {name}")).unwrap_or(name);
                self.add_solid(form, material == Material::Solid, name, &site, gate);
            }
        }
        Vec::new()
    }

    /// A shape's name, material and placed form.
    fn built(&mut self, shape: Shape, site: &Site, placement: &Placement) -> Option<(String, Material, Built)> {
        let (name, kind, material, form) = match shape {
            Shape::Box { min, max, name, yaw, material } => {
                (name, "box".to_owned(), material, self.cuboid(min, max, yaw, site, placement))
            }
            Shape::Water { min, max, name, yaw } => {
                (name, "water".to_owned(), Some(Material::Water), self.cuboid(min, max, yaw, site, placement))
            }
            Shape::Convex { points, name, yaw, material } => {
                (name, "convex".to_owned(), material, self.convex(&points, yaw, site, placement))
            }
            Shape::Mesh { path, name, yaw, material, at, scale, up } => {
                let is_gltf = MapFormat::of(&path) == Some(MapFormat::Gltf);
                let usual = if is_gltf { placement.frame.units.inch() / Units::Metres.inch() } else { 1.0 };
                let inner =
                    placement.nested(placement.with_up(up.unwrap_or(Up::Y)), scale.map_or(usual, f64::from), yaw, at);
                let mesh = self.is_placeable(at, yaw, scale, site).then(|| self.mesh(&path, site)).flatten();
                self.fittings.push(inner.fitting(&path, site, self.solids.len()..self.solids.len() + 1));
                (name, path, material, mesh.map(|mesh| placed(Built::Mesh(mesh), &inner)))
            }
            Shape::Built { name, material, form } => (None, name, Some(material), Some(placed(form, placement))),
            Shape::Import { .. } => {
                self.require(false, site, "shapes", "Box, Convex or Mesh: only `geometry` can import a map");
                return None;
            }
        };
        Some((name.unwrap_or(kind), material.unwrap_or(Material::Solid), form?))
    }

    fn add_import(&mut self, import: Shape, site: &Site, placement: &Placement) -> Vec<Hull> {
        let Shape::Import { path, name, yaw, material, at, scale, up, materials, models, prefix, nodes, links } =
            import
        else {
            return Vec::new();
        };
        if !self.is_placeable(at, yaw, scale, site) {
            self.incomplete = true;
            return Vec::new();
        }
        let mut stand_in = |shapes: Vec<Shape>| {
            let in_its_own_frame = Placement::root(Frame::default());
            shapes.into_iter().filter_map(|shape| Some(self.built(shape, site, &in_its_own_frame)?.2)).collect()
        };
        let models = models.into_iter().map(|(pattern, shapes)| (pattern, stand_in(shapes))).collect();
        let rules = placement.rules.then_mapped(&materials, &models);
        let place = |own: Frame| {
            let scale = scale.map_or(placement.frame.units.inch() / own.units.inch(), f64::from);
            let mut inner = placement.nested(Frame { up: up.unwrap_or(own.up), ..own }, scale, yaw, at);
            (inner.name, inner.material) = (inner.name.or(name), inner.material.or(material));
            (inner.takes_nodes, inner.takes_links) = (inner.takes_nodes && nodes, inner.takes_links && links);
            (inner.prefix, inner.rules) = (placement.name(&prefix), rules.clone());
            inner
        };
        self.import(&beside(&site.source.path, &path), site, place, &rules)
    }

    /// A mesh has no inside, so its water lies under each triangle: down to its lowest point, or further if it is a sheet.
    fn add_water(&mut self, form: Built, name: &str, site: &Site) {
        if !self.is_in_range(&form, name, site) {
            return;
        }
        let tag = Tag { owner: 0, opaque: false };
        let Built::Mesh(mesh) = form else { return form.add_to(&mut self.water, tag) };
        let (bounds, inch) = (Bounds::of(mesh.vertices.iter().copied()), self.frame.units.inch() as f32);
        let bottom = bounds.min.z - if bounds.size().z < SHEET * inch { SHEET_DEPTH * inch } else { 0.0 };
        for triangle in &mesh.triangles {
            let top = triangle.map(|corner| mesh.vertices[corner as usize]);
            if (top[1] - top[0]).cross(top[2] - top[0]).z != 0.0 && top.iter().any(|at| at.z > bottom) {
                let column = Polytope::around(&[top, top.map(|at| at.with_z(bottom))].concat());
                column.into_iter().for_each(|column| self.water.add_polytope(tag, column));
            }
        }
    }

    fn is_in_range(&mut self, form: &Built, name: &str, site: &Site) -> bool {
        let in_range = match form {
            Built::Convex(polytope) => polytope.is_valid(),
            Built::Mesh(mesh) => mesh.vertices.iter().all(|at| at.abs().cmple(Vec3::splat(MAX_COORDINATE)).all()),
        };
        if !in_range {
            let message = format!("{name} has a corner that is not finite and within {} of the origin", MAX_COORDINATE);
            self.diagnostics.push(Diagnostic::error(Code::BadValue, &site.span(), message));
        }
        in_range
    }

    pub(super) fn add_solid(&mut self, form: Built, opaque: bool, name: String, site: &Site, gate: Option<Part<'_>>) {
        if !self.is_in_range(&form, &name, site) {
            return;
        }
        if let Some(gate) = gate {
            self.gates.add_solid(gate, form, opaque);
        } else {
            form.add_to(&mut self.level, Tag { owner: self.solids.len() as u32, opaque });
            self.solids.push(SolidSource { name, origin: site.into() });
        }
    }

    pub(super) fn cuboid(
        &mut self,
        min: Point,
        max: Point,
        yaw: f32,
        site: &Site,
        placement: &Placement,
    ) -> Option<Built> {
        let finite = self.require_in_range(&min, site, "min")
            & self.require_in_range(&max, site, "max")
            & self.require_in_range(&[yaw], site, "yaw");
        let bounds = Bounds { min: min.into(), max: max.into() };
        (finite && self.require(bounds.min.cmple(bounds.max).all(), site, "max", "at least `min` on every axis")).then(
            || placed(Built::Convex(Polytope::cuboid(bounds)), &placement.turned_about(bounds.centre().into(), yaw)),
        )
    }

    pub(super) fn convex(&mut self, points: &[Point], yaw: f32, site: &Site, placement: &Placement) -> Option<Built> {
        if !(self.require_in_range(points.as_flattened(), site, "points") & self.require_in_range(&[yaw], site, "yaw"))
        {
            return None;
        }
        let points: Vec<Vec3> = points.iter().copied().map(Vec3::from).collect();
        let Some(polytope) = Polytope::around(&points) else {
            let warning =
                Diagnostic::warning(Code::BadShape, &site.field("points"), "this shape is left out: it has no faces");
            self.diagnostics.push(warning.help("a convex shape needs at least three points that are not on one line"));
            return None;
        };
        Some(placed(Built::Convex(polytope), &placement.turned_about(Bounds::of(points).centre().into(), yaw)))
    }

    fn mesh(&mut self, path: &str, site: &Site) -> Option<Mesh> {
        let (full, named_at) = (beside(&site.source.path, path), site.field("path"));
        let mesh = if MapFormat::of(path) == Some(MapFormat::Gltf) {
            let read = self.inputs.binary(&full);
            gltf::mesh(&self.opened(read, &full, &named_at)?, self.inputs, self.diagnostics)?
        } else {
            let (read, is_obj) = (self.inputs.source(&full), path.to_ascii_lowercase().ends_with(".obj"));
            let source = self.opened(read, &full, &named_at)?;
            self.require(is_obj, site, "path", "an .obj, .gltf or .glb file; a map comes in through `Import`")
                .then_some(())?;
            obj::read(&source).map_err(|error| self.diagnostics.push(error)).ok()?
        };
        if mesh.triangles.is_empty() {
            self.diagnostics.push(Diagnostic::warning(
                Code::BadShape,
                &site.field("path"),
                format!("{path} has no faces"),
            ));
        }
        Some(mesh)
    }

    fn is_placeable(&mut self, at: Point, yaw: f32, scale: Option<f32>, site: &Site) -> bool {
        self.require_in_range(&at, site, "at")
            & self.require_in_range(&[yaw], site, "yaw")
            & self.require(scale.is_none_or(|scale| scale > 0.0 && scale.is_finite()), site, "scale", "more than 0")
    }
}

fn placed(form: Built, placement: &Placement) -> Built {
    match form {
        Built::Convex(polytope) => Built::Convex(polytope.placed(|at| placement.point(at))),
        Built::Mesh(mut mesh) => {
            mesh.vertices.iter_mut().for_each(|at| *at = placement.point(*at));
            Built::Mesh(mesh)
        }
    }
}

impl Built {
    pub(super) fn add_to(self, set: &mut SolidSet, tag: Tag) {
        match self {
            Built::Convex(polytope) => set.add_polytope(tag, polytope),
            Built::Mesh(mesh) => set.add_mesh(tag, &mesh.vertices, &mesh.triangles),
        }
    }
}
