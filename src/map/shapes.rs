//! Geometry: from shapes as written to solids.

use glam::Vec3;

use super::{Loader, Placement};
use crate::collision::{SolidSet, Tag};
use crate::diagnostic::{Code, Diagnostic};
use crate::geometry::{Bounds, Frame, Hull, MAX_COORDINATE, Polytope, Up};
use crate::graph::SolidSource;
use crate::import::{beside, obj};
use crate::schema::{Built, Located, Material, Mesh, Point, Shape, Site};

impl Loader<'_> {
    /// Adds a shape to the level, or to the named gate. Gives the hulls that an import brings.
    pub(super) fn add_shape(&mut self, shape: Located<Shape>, placement: &Placement, gate: Option<&str>) -> Vec<Hull> {
        let site = &shape.site;
        let (name, material, form) = match shape.value {
            Shape::Box { min, max, name, yaw, material } => {
                (name.unwrap_or_else(|| "box".to_owned()), material, self.cuboid(min, max, yaw, site, placement))
            }
            Shape::Convex { points, name, yaw, material } => {
                (name.unwrap_or_else(|| "convex".to_owned()), material, self.convex(&points, yaw, site, placement))
            }
            Shape::Mesh { path, name, yaw, material, at, scale, up } => {
                let inner =
                    placement.nested(placement.with_up(up.unwrap_or(Up::Y)), scale.unwrap_or(1.0).into(), yaw, at);
                let mesh = self.is_placeable(at, yaw, scale, site).then(|| self.mesh(&path, site)).flatten();
                (name.unwrap_or(path), material, mesh.map(|mesh| placed(Built::Mesh(mesh), &inner)))
            }
            Shape::Built { name, material, form } => (name, Some(material), Some(placed(form, placement))),
            Shape::Import { .. } if gate.is_some() => {
                self.require(false, site, "shapes", "Box, Convex or Mesh: a movable cannot import a map");
                return Vec::new();
            }
            Shape::Import { path, name, yaw, material, at, scale, up, materials, prefix } => {
                if !self.is_placeable(at, yaw, scale, site) {
                    self.incomplete = true;
                    return Vec::new();
                }
                let rules = placement.rules.then_mapped(&materials);
                let place = |own: Frame| {
                    let scale = scale.map_or(placement.frame.units.inch() / own.units.inch(), f64::from);
                    let mut inner = placement.nested(Frame { up: up.unwrap_or(own.up), ..own }, scale, yaw, at);
                    (inner.name, inner.material) = (inner.name.or(name), inner.material.or(material));
                    (inner.prefix, inner.rules) = (placement.name(&prefix), rules.clone());
                    inner
                };
                return self.import(&beside(&site.source.path, &path), site, place, &rules);
            }
        };
        let stops_hulls = |material: &Material| matches!(material, Material::Solid | Material::Clip);
        let material = Some(material.unwrap_or(Material::Solid)).filter(stops_hulls);
        if let Some((form, material)) =
            form.zip(material.map(|own| placement.material.unwrap_or(own)).filter(stops_hulls))
        {
            let name = placement.name.as_ref().map(|import| format!("{import}: {name}")).unwrap_or(name);
            self.add_solid(form, material == Material::Solid, name, site, gate);
        }
        Vec::new()
    }

    pub(super) fn add_solid(&mut self, form: Built, opaque: bool, name: String, site: &Site, gate: Option<&str>) {
        let in_range = match &form {
            Built::Convex(polytope) => polytope.is_valid(),
            Built::Mesh(mesh) => mesh.vertices.iter().all(|at| at.abs().cmple(Vec3::splat(MAX_COORDINATE)).all()),
        };
        if !in_range {
            let message = format!("{name} has a corner that is not finite and within {} of the origin", MAX_COORDINATE);
            self.diagnostics.push(Diagnostic::error(Code::BadValue, &site.span(), message));
        } else if let Some(gate) = gate {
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
        let source = self.read(&beside(&site.source.path, path), &site.field("path"))?;
        if !self.require(
            path.to_ascii_lowercase().ends_with(".obj"),
            site,
            "path",
            "an .obj file; a map comes in through `Import`",
        ) {
            return None;
        }
        let mesh = obj::read(&source).map_err(|error| self.diagnostics.push(error)).ok()?;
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
