//! Imports Source's `.bsp` maps, versions 19 to 21. `docs/mapping/hammer.md` describes the result for mappers.

mod brushes;
mod displacements;
mod lumps;
mod static_props;
mod textures;

use glam::DVec3;

use super::bytes::Parsed;
use super::entities::entity::{Entity, Scope};
use super::entities::keyvalues;
use super::entities::level::{LevelBuilder, SourceLevel};
use super::entities::{source, source_actors};
use super::inputs::Binary;
use super::{ImportRules, Inputs};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::compiler::limits;
use crate::compiler::schema::{BuiltShape, Located, Material, Shape, Source, SourceRange, decode};
use brushes::{Brush, Brushes};
use lumps::{Bsp, Lump};
use textures::Surfaces;

pub(super) fn read(
    file: &Binary,
    rules: &ImportRules,
    inputs: &mut Inputs,
    diagnostics: &mut Vec<Diagnostic>,
) -> Result<SourceLevel, Diagnostic> {
    build(file, rules, inputs, diagnostics).map_err(|why| file.error(&why))
}

fn build(
    file: &Binary,
    rules: &ImportRules,
    inputs: &mut Inputs,
    diagnostics: &mut Vec<Diagnostic>,
) -> Parsed<SourceLevel> {
    let bsp = Bsp::open(&file.bytes)?;
    limits::ENTITY_LUMP.check(bsp.length_of(Lump::ENTITIES)?)?;
    let (scope, meters) = (Scope::root(&file.source, inputs), inputs.meters.clone());
    let site = file.source.start();
    let mut level = LevelBuilder::new(&file.source, bsp.stored(Lump::PAKFILE)?, rules, inputs, diagnostics);

    let surfaces = Surfaces::read(&bsp, rules)?;
    let brushes = Brushes::read(&bsp, &surfaces)?;
    let world = brushes.build(brushes.of_model(0, &meters)?, DVec3::ZERO)?;
    level.add_ladder_brushes(None, ladders(&world, &site));
    level.map.geometry.extend(shapes(world, &site, level.diagnostics));
    let terrain = displacements::read(&bsp, &surfaces, &meters)?;
    level.map.geometry.extend(terrain.into_iter().map(|value| Located { value, site: site.clone() }));
    for prop in static_props::read(&bsp, &meters)? {
        level.add_static_prop(&prop, site.clone())?;
    }

    let text = Source::new(&file.source.path, file.source.input, decode(&bsp.bytes(Lump::ENTITIES)?));
    let lump = keyvalues::parse_lump(&text)?;
    let entities = Vec::from_iter(lump.blocks.iter().map(|block| Entity::new(block, &scope)));

    meters.bytes.add(bsp.unpacked.total())?;
    meters.entries.add(entities.len())?;
    // Entities may share a model, so all their brushes are counted before any is built.
    let own = |entity| brush_model(entity).map(|model| brushes.of_model(model, &meters)).transpose();
    for (entity, own) in entities.iter().zip(entities.iter().map(own).collect::<Parsed<Vec<_>>>()?) {
        let outcome = match (own, entity.vector("origin", DVec3::ZERO)) {
            (None, _) => level.add_entity(entity, None, Vec::new()),
            (Some(_), Err(error)) => Err(error),
            (Some(own), Ok(origin)) => {
                let own = brushes.build(own, origin)?;
                level.add_ladder_brushes(Some(entity), ladders(&own, &site));
                let is_needed = entity.class_matches(source_actors::VOLUMES);
                let volume = volume(own.iter().filter(|_| is_needed), &site);
                let is_solid =
                    own.iter().any(|brush| !brush.is_trigger || source::ignores_trigger_texture(&entity.class));
                let solids = is_solid.then(|| shapes(own, &site, level.diagnostics));
                level.add_entity(entity, solids, volume)
            }
        };
        for error in outcome.err().into_iter().chain(scope.errors.take()) {
            // There is no line to point at, so the message names the entity.
            let message = format!("in {}, {}", entity.name_or_id(), error.message);
            level.diagnostics.push(Diagnostic { message, ..error });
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

fn ladders(brushes: &[Brush], site: &SourceRange) -> Vec<Located<Shape>> {
    volume(brushes.iter().filter(|brush| brush.is_ladder), site)
}

/// Returns the valid brushes, whatever their contents.
fn volume<'a>(brushes: impl Iterator<Item = &'a Brush>, site: &SourceRange) -> Vec<Located<Shape>> {
    shapes(brushes.map(|brush| Brush { material: Material::Solid, ..brush.clone() }).collect(), site, &mut Vec::new())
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
        shapes.push(Located {
            value: Shape::Built { name, material, form: BuiltShape::Convex(solid) },
            site: site.clone(),
        });
    }
    shapes
}
