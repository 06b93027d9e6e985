//! Source's compiled maps, versions 19 to 21. `docs/mapping/hammer.md` says what becomes of each thing in one.

mod brushes;
mod displacements;
mod lumps;
mod static_props;
mod textures;

use glam::DVec3;

use super::bytes::{Malformed, Parsed, require};
use super::entities::entity::{Entity, Scope};
use super::entities::level::{LevelBuilder, SourceLevel};
use super::entities::{keyvalues, source};
use super::inputs::Binary;
use super::props::Models;
use super::{ImportRules, Inputs};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::compiler::limits;
use crate::compiler::schema::{Built, Located, MapFile, Material, Shape, Source, SourceRange, decode};
use brushes::{Brush, Brushes};
use lumps::{Bsp, Lump};
use textures::Surfaces;

pub(crate) fn read(
    file: &Binary,
    rules: &ImportRules,
    inputs: &mut Inputs,
    diagnostics: &mut Vec<Diagnostic>,
) -> Option<MapFile> {
    read_level(file, rules, inputs, diagnostics).map(|level| level.map)
}

pub(super) fn read_level(
    file: &Binary,
    rules: &ImportRules,
    inputs: &mut Inputs,
    diagnostics: &mut Vec<Diagnostic>,
) -> Option<SourceLevel> {
    build(file, rules, inputs, diagnostics).map_err(|why| diagnostics.push(file.refusal(&why))).ok()
}

fn build(
    file: &Binary,
    rules: &ImportRules,
    inputs: &mut Inputs,
    diagnostics: &mut Vec<Diagnostic>,
) -> Parsed<SourceLevel> {
    let bsp = Bsp::open(&file.bytes)?;
    limits::ENTITY_LUMP.check(bsp.length_of(Lump::ENTITIES)?)?;
    let (scope, meters) = (Scope::whole(&file.source, inputs), inputs.meters.clone());
    let site = file.source.start();
    let models = Models::new(rules).with_pakfile(&file.source.path, bsp.stored(Lump::PAKFILE)?);
    let mut level = LevelBuilder::new(&file.source, models, inputs, diagnostics);

    let surfaces = Surfaces::read(&bsp, rules)?;
    let brushes = Brushes::read(&bsp, &surfaces)?;
    let world = shapes(brushes.build(brushes.of_model(0, &meters)?, DVec3::ZERO)?, &site, level.diagnostics);
    level.map.geometry.extend(world);
    let terrain = displacements::read(&bsp, &surfaces, &meters)?;
    level.map.geometry.extend(terrain.into_iter().map(|value| Located { value, site: site.clone() }));
    for prop in static_props::read(&bsp, &meters)? {
        level.add_static_prop(&prop, site.clone())?;
    }

    let text = Source::new(&file.source.path, file.source.input, decode(&bsp.bytes(Lump::ENTITIES)?));
    let entities = keyvalues::parse_entities(&text).map_err(|error| {
        Malformed::new(format!("on line {} of its entities, {}", error.line.unwrap_or(1), error.message))
    })?;
    require(!entities.is_empty(), "it has no entities, not even the world")?;
    meters.bytes.add(bsp.unpacked.total())?;
    meters.entries.add(entities.len())?;
    let entities = Vec::from_iter(entities.iter().map(|block| Entity::new(block, &scope)));
    // Entities may share a model, so all their brushes are counted before any is built.
    let own = |entity| brush_model(entity).map(|model| brushes.of_model(model, &meters)).transpose();
    for (entity, own) in entities.iter().zip(entities.iter().map(own).collect::<Parsed<Vec<_>>>()?) {
        let outcome = match (own, entity.vector("origin", DVec3::ZERO)) {
            (None, _) => level.add_point_entity(entity),
            (Some(_), Err(error)) => Err(error),
            (Some(own), Ok(origin)) => add_brush_entity(&mut level, entity, brushes.build(own, origin)?),
        };
        for error in outcome.err().into_iter().chain(scope.faults.take()) {
            level.diagnostics.push(naming(entity, error));
        }
        if level.diagnostics.last().is_some_and(|last| last.code == Code::OverLimit) {
            break;
        }
        limits::FAULTS.check(level.diagnostics.len())?;
    }
    Ok(level.finish(Some(bsp.revision)))
}

/// A brush entity's `model` is a star and an index.
fn brush_model(entity: &Entity<'_>) -> Option<u32> {
    entity.text("model")?.strip_prefix('*')?.parse().ok()
}

fn add_brush_entity(level: &mut LevelBuilder<'_>, entity: &Entity<'_>, brushes: Vec<Brush>) -> Result<(), Diagnostic> {
    if brushes.iter().any(|brush| !brush.is_trigger || source::ignores_trigger_texture(&entity.class)) {
        let shapes = shapes(brushes, &entity.site_of("model"), level.diagnostics);
        level.add_brushes(entity, shapes)?;
    }
    Ok(())
}

fn shapes(brushes: Vec<Brush>, site: &SourceRange, diagnostics: &mut Vec<Diagnostic>) -> Vec<Located<Shape>> {
    let mut shapes = Vec::new();
    for Brush { index, solid, material, .. } in brushes.into_iter().filter(|brush| brush.material != Material::Passable)
    {
        let name = format!("brush {index}");
        let Some(solid) = solid else {
            let message = format!("{name} is left out: its planes do not enclose a solid");
            diagnostics.push(Diagnostic::warning(Code::BadShape, &site.span(), message));
            continue;
        };
        shapes.push(Located { value: Shape::Built { name, material, form: Built::Convex(solid) }, site: site.clone() });
    }
    shapes
}

/// There is no line to point at, so the message must say which entity it is about.
fn naming(entity: &Entity<'_>, error: Diagnostic) -> Diagnostic {
    Diagnostic { message: format!("in {}, {}", entity.name_or_id(), error.message), ..error }
}
