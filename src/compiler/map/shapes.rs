//! Geometry: from shapes as written to solids.

use glam::Vec3;

use super::gates::Part;
use super::{Loader, Placement};
use crate::base::collision::{PackedTile, SolidSet, Tag};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::geometry::{Bounds, Frame, Hull, MAX_COORDINATE, Polytope, Units, Up, is_in_range};
use crate::compiler::import::{MapFormat, beside, gltf, obj};
use crate::compiler::limits;
use crate::compiler::schema::{Built, Located, Material, Mesh, Point, Shape, Source, SourceRange, decode, quoted};
use crate::runtime::graph::SolidSource;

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
        match shape {
            Shape::Import { .. } if gate.is_none() => return self.add_import(shape, &site, placement),
            Shape::Terrain(spec) if gate.is_none() => {
                self.incomplete |= self.add_terrain(spec, &site, placement).is_none()
            }
            Shape::Heightmap(spec) if gate.is_none() => {
                self.incomplete |= self.add_heightmap(spec, &site, placement).is_none()
            }
            Shape::Scatter(spec) if gate.is_none() => _ = self.add_scatter(spec, &site, placement),
            Shape::Prefab(spec) if gate.is_none() => _ = self.add_prefab(spec, &site, placement),
            _ => _ = self.add_simple_shape(shape, &site, placement, gate),
        }
        Vec::new()
    }

    fn add_simple_shape(
        &mut self,
        shape: Shape,
        site: &SourceRange,
        placement: &Placement,
        gate: Option<Part<'_>>,
    ) -> Option<()> {
        let (name, own, forms) = self.built(shape, site, placement)?;
        let own = own.unwrap_or(Material::Solid);
        let owner = self.solids.len() as u32;
        let material = placement.material.filter(|_| own.stops_hulls()).unwrap_or(own);
        match material {
            Material::Passable => {}
            // Water that comes and goes is not modelled.
            _ if material.is_liquid() && gate.is_some() => {}
            _ if material.is_liquid() => {
                let volumes = Vec::from_iter(forms.into_iter().flat_map(|form| self.liquid(form, &name, site)));
                self.add_harmful_liquid(material, &volumes, site);
                volumes.into_iter().for_each(|volume| self.water.add_polytope(Tag { owner: 0, opaque: false }, volume));
            }
            _ => self.add_solids(forms, material == Material::Solid, placement.solid_name(name), site, gate),
        }
        let owners = owner..self.solids.len() as u32;
        match material {
            Material::PlayerClip => self.hull_rules.player_clips.extend(owners),
            Material::MonsterClip => self.hull_rules.monster_clips.extend(owners),
            _ => {}
        }
        Some(())
    }

    /// The forms of shapes that make up one thing, and so share its material. `None` if any is in error.
    pub(super) fn parts(
        &mut self,
        shapes: Vec<Shape>,
        sites: impl Iterator<Item = SourceRange>,
        frame: Frame,
        material: Material,
        hint: &str,
    ) -> Option<Vec<Built>> {
        let (known, mut parts) = (self.diagnostics.len(), Vec::new());
        for (shape, site) in shapes.into_iter().zip(sites) {
            let Some((_, own, forms)) = self.built(shape, &site, &Placement::root(frame)) else { continue };
            if own.is_some_and(|own| own != material) {
                let error = Diagnostic::error(
                    Code::BadValue,
                    &site.field("material"),
                    "this shape cannot have a material of its own",
                );
                self.diagnostics.push(error.help(hint));
            }
            parts.extend(forms);
        }
        (!self.has_errors_since(known)).then_some(parts)
    }

    /// A shape's name, material and placed forms.
    pub(super) fn built(
        &mut self,
        shape: Shape,
        site: &SourceRange,
        placement: &Placement,
    ) -> Option<(String, Option<Material>, Vec<Built>)> {
        self.goes_on().then_some(())?;
        let one = |form: Option<Built>| form.map(|form| vec![form]);
        let (name, kind, material, forms) = match shape {
            Shape::Stairs(spec) => {
                (spec.name.clone(), "stairs".to_owned(), spec.material, self.stairs(&spec, site, placement))
            }
            Shape::Ramp(spec) => {
                (spec.name.clone(), "ramp".to_owned(), spec.material, self.ramp(&spec, site, placement))
            }
            Shape::Cylinder(spec) => {
                (spec.name.clone(), "cylinder".to_owned(), spec.material, self.cylinder(&spec, site, placement))
            }
            Shape::Room(spec) => {
                (spec.name.clone(), "room".to_owned(), spec.material, self.room(&spec, site, placement))
            }
            Shape::Box { min, max, name, yaw, material } => {
                (name, "box".to_owned(), material, one(self.cuboid(min, max, yaw, site, placement)))
            }
            Shape::Water { min, max, name, yaw } => {
                (name, "water".to_owned(), Some(Material::Water), one(self.cuboid(min, max, yaw, site, placement)))
            }
            Shape::Convex { points, name, yaw, material } => {
                (name, "convex".to_owned(), material, one(self.convex(&points, yaw, site, placement)))
            }
            Shape::Mesh { path, name, yaw, material, at, scale, up } => {
                let is_gltf = MapFormat::of(&path) == Some(MapFormat::Gltf);
                let usual = if is_gltf { placement.frame.units.inch() / Units::Metres.inch() } else { 1.0 };
                let inner =
                    placement.nested(placement.with_up(up.unwrap_or(Up::Y)), scale.map_or(usual, f64::from), yaw, at);
                let is_placeable = self.is_placeable(at, yaw, scale, site);
                let mesh = is_placeable.then(|| self.reading(|loader| loader.mesh(&path, site, placement))).flatten();
                self.fittings.push(inner.fitting(&path, site, self.solids.len()..self.solids.len() + 1));
                (name, path, material, one(mesh.map(|mesh| placed(Built::Mesh(mesh), &inner))))
            }
            Shape::Built { name, material, form } => (None, name, Some(material), Some(vec![placed(form, placement)])),
            Shape::Import { .. } | Shape::Terrain(_) | Shape::Heightmap(_) | Shape::Scatter(_) | Shape::Prefab(_) => {
                let message =
                    "`shapes` must be simple ones: an import, a prefab, a terrain or a scatter goes in `geometry`";
                self.diagnostics.push(Diagnostic::error(Code::BadValue, &site.span(), message));
                return None;
            }
        };
        let (name, forms) = (name.unwrap_or(kind), forms?);
        self.count_faces(&forms, site)?;
        Some((name, material, forms))
    }

    fn add_import(&mut self, import: Shape, site: &SourceRange, placement: &Placement) -> Vec<Hull> {
        let Shape::Import { path, name, yaw, material, at, scale, up, materials, models, prefix, nodes, links } =
            import
        else {
            return Vec::new();
        };
        if !self.is_placeable(at, yaw, scale, site) {
            self.incomplete = true;
            return Vec::new();
        }
        let longest = materials.keys().chain(models.keys()).map(String::len).max().unwrap_or(0);
        let patterns = placement.rules.count() + materials.len() + models.len();
        if self.within(limits::PATTERNS.check(patterns).and(limits::NAME.check(longest)), site).is_none() {
            return Vec::new();
        }
        let stand_in = |(pattern, shapes): (String, Vec<Shape>)| {
            let (sites, hint) =
                (site.entries(&quoted(&pattern)), "a stand-in is solid; leave out a shape that stops nothing");
            (pattern, self.parts(shapes, sites, Frame::default(), Material::Solid, hint).unwrap_or_default().into())
        };
        let models = models.into_iter().map(stand_in).collect();
        let rules = placement.rules.then_mapped(&materials, &models);
        let place = |own: Frame| {
            let scale = scale.map_or(placement.frame.units.inch() / own.units.inch(), f64::from);
            let mut inner = placement.nested(Frame { up: up.unwrap_or(own.up), ..own }, scale, yaw, at);
            (inner.name, inner.material) = (inner.name.or(name), inner.material.or(material));
            (inner.takes_nodes, inner.takes_links) = (inner.takes_nodes && nodes, inner.takes_links && links);
            inner.add_prefix(&prefix);
            inner.rules = rules.clone();
            inner
        };
        self.import(&beside(&site.source.path, &path), site, placement, place, &rules)
    }

    /// A mesh has no inside, so its liquid lies under each triangle: down to its lowest point, or further if it is a sheet.
    fn liquid(&mut self, form: Built, name: &str, site: &SourceRange) -> Vec<Polytope> {
        let mesh = match form {
            _ if !self.is_in_range(&form, name, site) => return Vec::new(),
            Built::Convex(volume) => return vec![volume],
            Built::Mesh(mesh) => mesh,
        };
        // Each triangle has been counted once, and becomes a prism of eight.
        if self.count(|totals| &totals.faces, 7 * mesh.triangles.len(), site).is_none() {
            return Vec::new();
        }
        let (bounds, inch) = (Bounds::of(mesh.vertices.iter().copied()), self.frame.units.inch() as f32);
        let bottom = bounds.min.z - if bounds.size().z < SHEET * inch { SHEET_DEPTH * inch } else { 0.0 };
        let tops = mesh.triangles.iter().map(|triangle| triangle.map(|corner| mesh.vertices[corner as usize]));
        tops.filter(|top| (top[1] - top[0]).cross(top[2] - top[0]).z != 0.0 && top.iter().any(|at| at.z > bottom))
            .filter_map(|top| Polytope::around(&[top, top.map(|at| at.with_z(bottom))].concat()))
            .collect()
    }

    fn is_in_range(&mut self, form: &Built, name: &str, site: &SourceRange) -> bool {
        let in_range = match form {
            Built::Convex(polytope) => polytope.is_valid(),
            Built::Mesh(mesh) => mesh.vertices.iter().copied().all(is_in_range),
        };
        if !in_range {
            let message = format!("{name} has a corner that is not finite and within {} of the origin", MAX_COORDINATE);
            self.diagnostics.push(Diagnostic::error(Code::BadValue, &site.span(), message));
        }
        in_range
    }

    pub(super) fn add_solids(
        &mut self,
        forms: Vec<Built>,
        opaque: bool,
        name: String,
        site: &SourceRange,
        gate: Option<Part<'_>>,
    ) {
        if !forms.iter().all(|form| self.is_in_range(form, &name, site)) {
            return;
        }
        if let Some(gate) = gate {
            return forms.into_iter().for_each(|form| self.gates.add_solid(gate, form, opaque));
        }
        let tag = self.new_owner(name, opaque, site);
        for form in forms {
            match form {
                Built::Mesh(mesh) if mesh.triangles.len() > PackedTile::MAX_SOLIDS => {
                    self.tiles
                        .packed
                        .extend(self.shelves.tiled(mesh, opaque).into_iter().map(|tile| tile.owned_by(tag.owner)));
                }
                form => form.add_to(&mut self.level, tag),
            }
        }
    }

    pub(super) fn new_owner(&mut self, name: String, opaque: bool, site: &SourceRange) -> Tag {
        self.check_name(&name, site);
        self.solids.push(SolidSource { name, origin: site.into() });
        Tag { owner: self.solids.len() as u32 - 1, opaque }
    }

    pub(super) fn cuboid(
        &mut self,
        min: Point,
        max: Point,
        yaw: f32,
        site: &SourceRange,
        placement: &Placement,
    ) -> Option<Built> {
        let (whole, turned) = self.block([min, max], yaw, site, placement)?;
        self.warn_if_faceless(whole, site);
        Some(placed(Built::Convex(Polytope::cuboid(Bounds { min: min.into(), max: max.into() })), &turned))
    }

    pub(super) fn convex(
        &mut self,
        points: &[Point],
        yaw: f32,
        site: &SourceRange,
        placement: &Placement,
    ) -> Option<Built> {
        if !(self.require_in_range(points.as_flattened(), site, "points") & self.require_in_range(&[yaw], site, "yaw"))
        {
            return None;
        }
        self.within(limits::CONVEX_POINTS.check(points.len()), site)?;
        // Points inside the shape take time too.
        self.count(|totals| &totals.faces, points.len(), site)?;
        let points: Vec<Vec3> = points.iter().copied().map(Vec3::from).collect();
        let Some(polytope) = Polytope::around(&points) else {
            let warning =
                Diagnostic::warning(Code::BadShape, &site.field("points"), "this shape is left out: it has no faces");
            self.diagnostics.push(warning.help("a convex shape needs at least three points that are not on one line"));
            return None;
        };
        self.within(limits::CONVEX_FACES.check(polytope.face_indices().len()), site)?;
        Some(placed(Built::Convex(polytope), &placement.turned_about(Bounds::of(points).centre().into(), yaw)))
    }

    fn mesh(&mut self, path: &str, site: &SourceRange, placement: &Placement) -> Option<Mesh> {
        let full = beside(&site.source.path, path);
        if let Some(known) = self.imports.meshes.get(&full) {
            return Some(known.clone());
        }
        let (named_at, is_obj) = (site.field("path"), path.to_ascii_lowercase().ends_with(".obj"));
        let may_be_shelved = is_obj && !placement.is_in_prefab && self.shelves.has_meshes();
        let recall = |hash| self.shelves.parsed(hash, || Err(())).ok().filter(Mesh::has_area);
        if may_be_shelved && let Some(mesh) = self.inputs.recalled(&full, recall) {
            return Some(mesh);
        }
        let read = self.inputs.binary(&full);
        let file = self.opened(read, &full, &named_at)?;
        let mesh = if MapFormat::of(path) == Some(MapFormat::Gltf) {
            gltf::mesh(&file, self.inputs, self.diagnostics)?
        } else {
            self.require(is_obj, site, "path", "an .obj, .gltf or .glb file; a map comes in through `Import`")
                .then_some(())?;
            // A mesh that has findings is not kept, so that the next build gives them again.
            let parse = || match obj::read(&Source::new(&full, file.source.input, decode(&file.bytes))) {
                Ok((mesh, warnings)) if warnings.is_empty() => Ok(mesh),
                Ok((mesh, warnings)) => Err((Some(mesh), warnings)),
                Err(error) => Err((None, vec![error])),
            };
            let hash = self.inputs.record[file.source.input as usize].hash.unwrap_or_default();
            self.shelves.parsed(hash, parse).map(Some).unwrap_or_else(|(mesh, findings)| {
                self.diagnostics.extend(findings);
                mesh
            })?
        };
        // The reader has already reported an OBJ that lists no face at all.
        if !(mesh.has_area() || is_obj && mesh.triangles.is_empty()) {
            self.diagnostics.push(Diagnostic::warning(
                Code::BadShape,
                &site.field("path"),
                format!("{path} has no faces"),
            ));
        }
        if placement.is_in_prefab {
            self.imports.meshes.insert(full, mesh.clone());
        }
        Some(mesh)
    }

    fn is_placeable(&mut self, at: Point, yaw: f32, scale: Option<f32>, site: &SourceRange) -> bool {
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

impl Mesh {
    fn has_area(&self) -> bool {
        self.triangles.iter().any(|triangle| {
            let [a, b, c] = triangle.map(|corner| self.vertices[corner as usize].as_dvec3());
            (b - a).cross(c - a).length_squared() != 0.0
        })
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
