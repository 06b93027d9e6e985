//! Brushes and patches, into the level or into gates.

use glam::{DVec3, Vec3};

use super::classes::{self, Role};
use super::game::Game;
use super::parse::Written;
use super::primitive::{Fault, Form, Primitive};
use super::textures::{self, Textures};
use super::{patch, points};
use crate::diagnostic::{Code, Diagnostic};
use crate::geometry::{Bounds, MAX_COORDINATE, brush};
use crate::import::Meters;
use crate::import::entities::entity::Entity;
use crate::limits;
use crate::schema::{Built, Located, MapFile, Material, Movable, Shape};

pub(super) struct Solids<'a> {
    pub game: Game,
    pub textures: Textures<'a>,
    pub meters: &'a Meters,
}

impl<'a> Solids<'a> {
    pub fn add(
        &mut self,
        entity: &Entity<'_>,
        written: &Written<'a>,
        map: &mut MapFile,
        diagnostics: &mut Vec<Diagnostic>,
    ) {
        let mut faces = written.primitives.iter().flat_map(Primitive::faces).peekable();
        let is_all_trigger = faces.peek().is_some() && faces.all(|face| textures::is_trigger(face.texture));
        let (gate, is_platform) = match classes::role(self.game, entity, is_all_trigger) {
            Role::Nothing => return,
            Role::Level => (None, false),
            Role::Movable(gate) => (Some(gate), false),
            Role::Platform(gate) => (Some(gate), true),
        };
        let shapes = self.shapes(entity, written, diagnostics);
        match gate {
            None => map.geometry.extend(shapes),
            Some(_) if shapes.is_empty() => {}
            Some(gate) => {
                let unnamed = || format!("{}_{}", entity.class, points::id_at(middle(&shapes).to_array()));
                let name = entity.name("targetname").unwrap_or_else(unnamed);
                map.movables.push(entity.locate(Movable { name, shapes, gate, is_platform }));
            }
        }
    }

    fn shapes(
        &mut self,
        entity: &Entity<'_>,
        written: &Written<'a>,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Vec<Located<Shape>> {
        let solid_is = classes::solid_material(self.game, entity);
        let mut shapes = Vec::new();
        for (index, primitive) in written.primitives.iter().enumerate() {
            let name = match written.number {
                0 => format!("brush {index}"),
                number => format!("brush {index} of entity {number}"),
            };
            if super::is_past_a_limit(diagnostics) {
                break;
            }
            match self.built(primitive) {
                Ok(None) => {}
                Ok(Some((material, form))) => {
                    let material = if material == Material::Solid { solid_is } else { material };
                    shapes.push(entity.scope.locate(Shape::Built { name, material, form }, primitive.at));
                }
                Err(Fault { at, why, code: Code::BadShape }) => {
                    let span = entity.scope.source.site(at).span();
                    let warning = Diagnostic::warning(Code::BadShape, &span, format!("{name} is left out: {why}"));
                    diagnostics.push(warning.help("links may pass through where it stands; mend or delete it"));
                }
                Err(Fault { at, why, code }) => {
                    let span = entity.scope.source.site(at).span();
                    diagnostics.push(Diagnostic::error(code, &span, format!("{name}: {why}")));
                }
            }
        }
        shapes
    }

    /// `None` for one that nothing collides with, whose shape does not matter.
    fn built(&mut self, primitive: &Primitive<'a>) -> Result<Option<(Material, Built)>, Fault<'a>> {
        let form = primitive.form.as_ref().map_err(Fault::clone)?;
        let fault = |why: &str| Fault::bad_shape(primitive.at, why);
        let count = |faces| self.meters.faces.add(faces).map_err(|why| Fault::over_limit(primitive.at, why));
        match form {
            Form::Brush(faces) => {
                let material = self.textures.contents(faces);
                if material == Material::Passable {
                    return Ok(None);
                }
                count(limits::solid_size(faces.len()))?;
                // Like the map compilers, go on without a plane whose points lie on a line.
                let planes: Vec<_> = faces.iter().filter_map(|face| brush::plane_through(face.points)).collect();
                let solid = brush::solid(&planes).ok_or_else(|| fault("its planes do not enclose a solid"))?;
                Ok(Some((material, Built::Convex(solid))))
            }
            Form::Patch { texture, rows } => {
                let material = self.textures.material(texture, None);
                if !rows.iter().flatten().all(|at| at.abs().max_element() <= MAX_COORDINATE.into()) {
                    return Err(fault("it has a point far outside the world"));
                }
                // A patch has no inside, so one of water is only a waterfall to look at.
                let collides = matches!(material, Material::Solid | Material::Clip);
                count(if collides { patch::most_triangles(rows) } else { 0 })?;
                Ok(collides.then(|| (material, Built::Mesh(patch::triangles(rows)))))
            }
        }
    }
}

fn middle(shapes: &[Located<Shape>]) -> DVec3 {
    let corners = |shape: &Located<Shape>| -> Vec<Vec3> {
        match &shape.value {
            Shape::Built { form: Built::Convex(solid), .. } => solid.bounds().corners().to_vec(),
            Shape::Built { form: Built::Mesh(mesh), .. } => mesh.vertices.clone(),
            _ => Vec::new(),
        }
    };
    Bounds::of(shapes.iter().flat_map(corners)).centre().as_dvec3()
}
