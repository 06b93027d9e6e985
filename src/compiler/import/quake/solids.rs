//! Brushes and patches, into the level or into gates.

use glam::{DAffine3, DVec3};

use super::classes::{self, Role};
use super::doors::{self, Door, STARTS_OPEN};
use super::game::{self, Game};
use super::parse::RawEntity;
use super::primitive::{Face, Fault, Form, Primitive};
use super::textures::{self, Textures};
use super::{patch, points};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::geometry::{MAX_COORDINATE, Polytope};
use crate::compiler::import::Meters;
use crate::compiler::import::brush;
use crate::compiler::import::entities::entity::{Entity, pose};
use crate::compiler::import::entities::movers::{self, Mover, Movers, Shapes, Start, Train, moved};
use crate::compiler::limits;
use crate::compiler::schema::{Built, Hurt, Located, MapFile, Material, Shape};

pub(super) struct Solids<'a> {
    game: Game,
    textures: Textures<'a>,
    meters: &'a Meters,
    doors: Vec<Located<Door>>,
    movers: Movers,
}

impl<'a> Solids<'a> {
    pub fn new(game: Game, textures: Textures<'a>, meters: &'a Meters) -> Solids<'a> {
        Solids { game, textures, meters, doors: Vec::new(), movers: Movers::default() }
    }

    pub fn add(
        &mut self,
        entity: &Entity<'_>,
        written: &RawEntity<'a>,
        map: &mut MapFile,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Result<(), Diagnostic> {
        self.movers.note_stop(entity)?;
        let mut faces = written.primitives.iter().flat_map(Primitive::faces).peekable();
        let is_all_trigger = faces.peek().is_some() && faces.all(|face| textures::is_trigger(face.texture));
        let (game, role) = (self.game, classes::role(self.game, entity, is_all_trigger));
        let shapes = if matches!(role, Role::Nothing) { Vec::new() } else { self.shapes(entity, written, diagnostics) };
        if shapes.is_empty() {
            return Ok(());
        }
        let middle = movers::bounds(&shapes).centre().as_dvec3();
        let unnamed = || format!("{}_{}", entity.class, points::id_at(middle.to_array()));
        let name = entity.name("targetname").unwrap_or_else(unnamed);
        let about_origin = |angles| -> Result<DAffine3, Diagnostic> {
            let origin = origin(entity, written)?;
            Ok(pose(origin, angles) * DAffine3::from_translation(-origin))
        };
        let is_turned = classes::is_turned(game, entity);
        let angles = if is_turned { entity.vector("angles", DVec3::ZERO)? } else { DVec3::ZERO };
        let turn = if is_turned { about_origin(angles)? } else { DAffine3::IDENTITY };
        let shapes = moved(shapes, turn);
        let stays = game::is_standalone(&entity.scope.source);
        match role {
            Role::Pool if entity.flag(STARTS_OPEN) => {
                let travel = doors::slide(game, entity, &shapes)?;
                map.geometry.extend(moved(shapes, travel));
            }
            Role::Level | Role::Pool | Role::Nothing => map.geometry.extend(shapes),
            Role::Hurt(victims) => {
                map.hurts.push(entity.locate(Hurt { name: entity.name("targetname"), shapes, victims }))
            }
            Role::Door => {
                let travel = if entity.class == "func_door" {
                    doors::slide(game, entity, &shapes)?
                } else {
                    let degrees = entity.nonzero("distance").unwrap_or(if game == Game::HalfLife { 0.0 } else { 90.0 });
                    about_origin(angles + movers::swing(entity, degrees))? * turn.inverse()
                };
                self.doors.push(entity.locate(Door::new(entity, name, shapes, (!stays).then_some(travel))));
            }
            Role::Lift if stays => {
                let start = Start::locked(entity.text("targetname").is_some());
                self.movers.add(entity.locate(Mover { name, start, shapes: Vec::new(), deck: shapes }));
            }
            Role::Lift => {
                let lip = match game {
                    Game::Quake2 => entity.nonzero("lip"),
                    Game::Quake3 => entity.number("lip"),
                    Game::Quake | Game::HalfLife => None,
                };
                let is_at_top = game != Game::Quake3 && entity.text("targetname").is_some();
                self.movers.add_lift(entity, name, shapes, lip.unwrap_or(8.0), is_at_top);
            }
            Role::Train => {
                let train = match game {
                    _ if entity.class != "func_train" => Train::on_track(entity, origin(entity, written)?, true, true),
                    Game::Quake | Game::Quake2 => Train::at_corner(entity, movers::bounds(&shapes).min.as_dvec3()),
                    Game::Quake3 => Train::at_corner(entity, origin(entity, written)?),
                    Game::HalfLife => Train::at_corner(entity, middle),
                };
                self.movers.add_train(entity.locate(Mover::new(name, Start::locked(false), shapes)), train);
            }
            Role::Movable { open } => self.movers.add(entity.locate(Mover::new(name, Start::locked(open), shapes))),
        }
        Ok(())
    }

    /// Adds the gates. The map must have its link entities.
    pub fn finish(mut self, map: &mut MapFile) -> Result<(), Diagnostic> {
        doors::add_all(self.game, self.doors, self.meters, &mut self.movers)?;
        self.movers.finish(map);
        Ok(())
    }

    fn shapes(&mut self, entity: &Entity<'_>, written: &RawEntity<'a>, diagnostics: &mut Vec<Diagnostic>) -> Shapes {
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
                    let material = classes::material(self.game, entity, material);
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
                let solid = enclosed(faces).ok_or_else(|| fault("its planes do not enclose a solid"))?;
                Ok(Some((material, Built::Convex(solid))))
            }
            Form::Patch { texture, rows } => {
                let material = self.textures.material(texture, None);
                if !rows.iter().flatten().all(|at| at.abs().max_element() <= MAX_COORDINATE.into()) {
                    return Err(fault("it has a point far outside the world"));
                }
                // A patch has no inside, so one of water is only a waterfall to look at.
                let collides = material.stops_hulls();
                count(if collides { patch::most_triangles(rows) } else { 0 })?;
                Ok(collides.then(|| (material, Built::Mesh(patch::triangles(rows)))))
            }
        }
    }
}

/// Like the map compilers, it goes on without a plane whose points lie on a line.
fn enclosed(faces: &[Face<'_>]) -> Option<Polytope> {
    brush::solid(&Vec::from_iter(faces.iter().filter_map(|face| brush::plane_through(face.points))))
}

/// What an entity turns about: the middle of its origin brush, or else its `origin`.
fn origin(entity: &Entity<'_>, written: &RawEntity<'_>) -> Result<DVec3, Diagnostic> {
    let brush = written.primitives.iter().map(Primitive::faces).find(|faces| faces.iter().any(textures::is_origin));
    match brush.and_then(enclosed) {
        Some(solid) => Ok(solid.bounds().centre().as_dvec3()),
        None => entity.vector("origin", DVec3::ZERO),
    }
}
