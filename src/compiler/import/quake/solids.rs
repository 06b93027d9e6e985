//! Adds brushes and patches to the level's geometry or to gates.

use glam::{DAffine3, DVec3};

use super::actors::{self, Setting};
use super::classes;
use super::doors::{self, Door, STARTS_OPEN};
use super::game::{self, Game};
use super::parse::RawEntity;
use super::patch;
use super::primitive::{Fault, Primitive, PrimitiveShape};
use super::textures::{self, Textures};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::geometry::MAX_COORDINATE;
use crate::compiler::import::Meters;
use crate::compiler::import::entities::actors::Actors;
use crate::compiler::import::entities::entity::{Entity, pose};
use crate::compiler::import::entities::movers::{
    self, Body, GateState, Mover, Movers, Plat, Role, Shapes, Train, moved,
};
use crate::compiler::import::names::id_at;
use crate::compiler::limits;
use crate::compiler::schema::{BuiltShape, HurtTrigger, Located, MapFile, Material, Shape};

pub(super) struct Solids<'a> {
    game: Game,
    textures: Textures<'a>,
    meters: &'a Meters,
    doors: Vec<Located<Door>>,
    movers: Movers,
    setting: Setting,
    actors: Actors,
}

impl<'a> Solids<'a> {
    pub fn new(game: Game, setting: Setting, textures: Textures<'a>, meters: &'a Meters) -> Solids<'a> {
        Solids {
            game,
            textures,
            meters,
            doors: Vec::new(),
            movers: Movers::default(),
            setting,
            actors: Actors::default(),
        }
    }

    pub fn add(
        &mut self,
        entity: &Entity<'_>,
        raw: &RawEntity<'a>,
        map: &mut MapFile,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Result<(), Diagnostic> {
        let body = self.add_solids(entity, raw, map, diagnostics)?;
        map.geometry.extend(actors::teleporter_pad(self.game, entity).into_iter().flatten());
        let volume = if entity.class_matches(actors::VOLUMES) { self.volume(entity, raw)? } else { Vec::new() };
        let describe = |actor: &mut _| self.setting.describe(entity, volume, actor);
        self.actors.add(entity, body, self.meters, describe, |middle| unnamed(entity, middle))
    }

    /// Returns the entity's part in a gate, if it has one.
    fn add_solids(
        &mut self,
        entity: &Entity<'_>,
        raw: &RawEntity<'a>,
        map: &mut MapFile,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Result<Option<Body>, Diagnostic> {
        self.movers.add_stop(entity)?;
        let mut brushes = raw.primitives.iter().filter(|primitive| primitive.side_count() > 0).peekable();
        let is_all_trigger = brushes.peek().is_some() && brushes.all(Primitive::is_trigger);
        let (game, role) = (self.game, classes::role(self.game, entity, is_all_trigger));
        let shapes = if matches!(role, Role::Nothing) { Vec::new() } else { self.shapes(entity, raw, diagnostics) };
        if shapes.is_empty() {
            return Ok(None);
        }
        let middle = movers::bounds(&shapes).centre().as_dvec3();
        let name = entity.name("targetname").unwrap_or_else(|| unnamed(entity, middle));
        let about_origin = |angles| origin(entity, raw).map(|at| pose(at, angles) * DAffine3::from_translation(-at));
        let is_turned = classes::is_turned(game, entity);
        let angles = if is_turned { entity.vector("angles", DVec3::ZERO)? } else { DVec3::ZERO };
        let turn = if is_turned { about_origin(angles)? } else { DAffine3::IDENTITY };
        let shapes = moved(shapes, turn);
        let is_standalone = game::is_standalone(&entity.scope.source);
        let mut body = None;
        match role {
            Role::Liquid if entity.has_flag(STARTS_OPEN) => {
                let travel = doors::slide(game, entity, &shapes)?;
                map.geometry.extend(moved(shapes, travel));
            }
            Role::Level | Role::Liquid | Role::Nothing => map.geometry.extend(shapes),
            Role::HurtTrigger(victims) => {
                map.hurt_triggers.push(entity.locate(HurtTrigger { name: entity.name("targetname"), shapes, victims }))
            }
            Role::Door => {
                let travel = if entity.class == "func_door" {
                    doors::slide(game, entity, &shapes)?
                } else {
                    let degrees = entity.nonzero("distance").unwrap_or(if game == Game::HalfLife { 0.0 } else { 90.0 });
                    about_origin(angles + movers::swing(entity, degrees))? * turn.inverse()
                };
                // `doors` completes the body, once it knows the door's neighbours.
                let bounds = Some(movers::bounds(&shapes));
                body = Some(Body { gate: name.clone(), is_open: false, is_door: true, bounds, travel: None });
                let door = Door::new(entity, self.actors.list.len(), name, shapes, (!is_standalone).then_some(travel));
                self.doors.push(entity.locate(door));
            }
            Role::Lift if is_standalone && entity.class != "func_lift" => {
                let start = GateState::locked(entity.text("targetname").is_some());
                body = Some(self.movers.add(entity.locate(Mover { name, start, shapes: Vec::new(), deck: shapes })));
            }
            Role::Lift => {
                let lip = match game {
                    Game::Quake2 => entity.nonzero("lip"),
                    Game::Quake3 => entity.number("lip"),
                    Game::Quake | Game::HalfLife => None,
                };
                const TOGGLES: u32 = 1;
                let is_named = entity.text("targetname").is_some();
                let needs_firing =
                    game == Game::Quake3 && is_named || game == Game::HalfLife && entity.has_flag(TOGGLES);
                let plat = Plat { lip: lip.unwrap_or(8.0), is_at_top: game != Game::Quake3 && is_named, needs_firing };
                body = Some(self.movers.add_lift(entity, name, shapes, plat));
            }
            Role::Train => {
                let train = match game {
                    _ if entity.class != "func_train" => Train::on_track(entity, origin(entity, raw)?, true, true),
                    Game::Quake | Game::Quake2 => Train::at_corner(entity, movers::bounds(&shapes).min.as_dvec3()),
                    Game::Quake3 => Train::at_corner(entity, origin(entity, raw)?),
                    Game::HalfLife => Train::at_corner(entity, middle),
                };
                body = Some(self.movers.add_train(entity, name, shapes, train));
            }
            Role::Movable(start) => body = Some(self.movers.add(entity.locate(Mover::new(name, start, shapes)))),
        }
        Ok(body)
    }

    /// Adds the gates and the entities. The link entities must already be in the map.
    pub fn finish(mut self, map: &mut MapFile, diagnostics: &mut Vec<Diagnostic>) -> Result<(), Diagnostic> {
        doors::add_all(self.game, self.doors, self.meters, &mut self.movers, &mut self.actors.list)?;
        self.movers.finish(map);
        self.actors.finish(self.setting.rules, map, diagnostics);
        Ok(())
    }

    /// Returns the brushes of a trigger, whatever their textures. Those that are not valid are skipped.
    fn volume(&self, entity: &Entity<'_>, raw: &RawEntity<'a>) -> Result<Shapes, Diagnostic> {
        let mut shapes = Vec::new();
        for primitive in raw.primitives.iter().filter(|it| !it.is_origin()) {
            let counted = self.meters.faces.add(limits::solid_size(primitive.side_count()));
            counted.map_err(|why| Diagnostic::over_limit(&entity.site_of("classname").span(), why))?;
            let built = |form| Shape::Built { name: entity.class.clone(), material: Material::Solid, form };
            let shape = primitive.solid().map(BuiltShape::Convex).map(built);
            shapes.extend(shape.map(|shape| entity.scope.locate(shape, primitive.at)));
        }
        Ok(shapes)
    }

    fn shapes(&mut self, entity: &Entity<'_>, raw: &RawEntity<'a>, diagnostics: &mut Vec<Diagnostic>) -> Shapes {
        let mut shapes = Vec::new();
        for (index, primitive) in raw.primitives.iter().enumerate() {
            let name = match raw.number {
                0 => format!("brush {index}"),
                number => format!("brush {index} of entity {number}"),
            };
            if super::is_past_a_limit(diagnostics) {
                break;
            }
            match self.build(primitive) {
                Ok(None) => {}
                Ok(Some((material, form))) => {
                    let material = classes::material(self.game, entity, material);
                    let shape = entity.scope.locate(Shape::Built { name, material, form }, primitive.at);
                    let is_ladder = self.game == Game::Quake2 && primitive.faces().iter().any(textures::is_ladder);
                    if is_ladder && matches!(classes::role(self.game, entity, false), Role::Level) {
                        self.actors.ladders.brushes.push(shape.clone());
                    }
                    shapes.push(shape);
                }
                Err(Fault { at, why, code }) => {
                    let span = entity.scope.site(at).span();
                    diagnostics.push(match code {
                        Code::BadShape => Diagnostic::warning(code, &span, format!("{name} is left out: {why}"))
                            .help("links may pass through where it stands; mend or delete it"),
                        _ => Diagnostic::error(code, &span, format!("{name}: {why}")),
                    });
                }
            }
        }
        shapes
    }

    /// Returns `None` if nothing collides with the primitive.
    fn build(&mut self, primitive: &Primitive<'a>) -> Result<Option<(Material, BuiltShape)>, Fault<'a>> {
        let form = primitive.form.as_ref().map_err(Fault::clone)?;
        let fault = |why: &str| Fault::bad_shape(primitive.at, why);
        let count = |faces| self.meters.faces.add(faces).map_err(|why| Fault::over_limit(primitive.at, why));
        let brush = |material| {
            if material == Material::Passable {
                return Ok(None);
            }
            count(limits::solid_size(primitive.side_count()))?;
            let solid = primitive.solid().ok_or_else(|| fault("its planes do not enclose a solid"))?;
            Ok(Some((material, BuiltShape::Convex(solid))))
        };
        match form {
            PrimitiveShape::Brush(faces) => brush(self.textures.contents(faces)),
            PrimitiveShape::CompiledBrush { material, .. } => brush(*material),
            PrimitiveShape::Patch { texture, material, rows } => {
                let material = material.unwrap_or_else(|| self.textures.material(texture, None));
                if !rows.iter().flatten().all(|at| at.abs().max_element() <= MAX_COORDINATE.into()) {
                    return Err(fault("it has a point far outside the world"));
                }
                // A patch has no inside, so a water patch is only decoration.
                let collides = material.stops_hulls();
                count(if collides { patch::max_triangles(rows) } else { 0 })?;
                Ok(collides.then(|| (material, BuiltShape::Mesh(patch::triangles(rows)))))
            }
        }
    }
}

fn unnamed(entity: &Entity<'_>, middle: DVec3) -> String {
    format!("{}_{}", entity.class, id_at(middle.to_array()))
}

/// Returns the point that an entity turns about: the centre of its origin brush, or else its `origin` key.
fn origin(entity: &Entity<'_>, raw: &RawEntity<'_>) -> Result<DVec3, Diagnostic> {
    match raw.primitives.iter().find(|primitive| primitive.is_origin()).and_then(Primitive::solid) {
        Some(solid) => Ok(solid.bounds().centre().as_dvec3()),
        None => entity.vector("origin", DVec3::ZERO),
    }
}
