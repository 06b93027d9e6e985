//! Imports Quake-family `.map` files, and Quake 3's `.bsp`. `docs/mapping/quake-maps.md` describes the result for mappers.

mod actors;
mod classes;
mod compiled;
mod doors;
mod game;
mod layers;
mod models;
mod parse;
mod patch;
mod points;
mod primitive;
mod solids;
mod textures;
mod tokens;

use std::sync::Arc;

use super::bytes::Malformed;
use super::entities::entity::{Entity, Scope};
use super::entities::keyvalues::{self, Block};
use super::entities::starts::player_start;
use super::inputs::Binary;
use super::props::MissingCollision;
use super::{ImportRules, Inputs};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::compiler::limits;
use crate::compiler::schema::{Located, MapFile, Source, decode};
use actors::Setting;
use compiled::Compiled;
pub(super) use compiled::is_compiled;
use game::Game;
use parse::RawEntity;
use points::{DefaultKeys, PointEntities};
use solids::Solids;
use textures::Textures;

pub(super) fn read(
    source: &Arc<Source>,
    rules: &ImportRules,
    inputs: &Inputs,
    diagnostics: &mut Vec<Diagnostic>,
) -> Result<MapFile, Diagnostic> {
    let mut entities = parse::entities(source)?;
    let game = Game::of(source, &entities)?;
    layers::drop_omitted(&mut entities);
    build(source, game, &entities, rules, inputs, diagnostics)
}

pub(super) fn read_compiled(
    file: &Binary,
    rules: &ImportRules,
    inputs: &Inputs,
    diagnostics: &mut Vec<Diagnostic>,
) -> Result<MapFile, Diagnostic> {
    let unreadable = |why: Malformed| file.error(&why);
    let compiled = Compiled::open(&file.bytes, rules).map_err(unreadable)?;
    let text = Source::new(&file.source.path, file.source.input, decode(compiled.entity_text));
    let blocks = keyvalues::parse_lump(&text).map_err(unreadable)?.blocks;
    // The map compiler has already made brushes for the solid models.
    let is_kept = |(_, keys): &(usize, Block<'_>)| keys.get("classname") != Some("misc_model");
    let entities = blocks.into_iter().enumerate().filter(is_kept).map(|(number, keys)| compiled.entity(number, keys));
    let entities = entities.collect::<Result<Vec<_>, _>>().map_err(unreadable)?;
    build(&file.source, Game::Quake3, &entities, rules, inputs, diagnostics)
}

fn build(
    source: &Arc<Source>,
    game: Game,
    entities: &[RawEntity<'_>],
    rules: &ImportRules,
    inputs: &Inputs,
    diagnostics: &mut Vec<Diagnostic>,
) -> Result<MapFile, Diagnostic> {
    let scope = Scope::root(source, inputs);
    let preset = Located { value: game.name().to_owned(), site: source.start() };
    let settings = game.settings().map(|value| Located { value, site: source.start() });
    let mut map =
        MapFile { presets: vec![preset], settings, has_only_players: game == Game::Quake3, ..MapFile::default() };
    let setting = Setting::new(game, game::is_standalone(source), entities);
    let mut solids = Solids::new(game, setting, Textures::new(game, entities, rules), &inputs.meters);
    let (mut points, mut missing) = (PointEntities::default(), MissingCollision::default());
    for raw in entities {
        let first_diagnostic = diagnostics.len();
        let defaults = DefaultKeys::new(&raw.keys);
        let keys = defaults.merged_with(&raw.keys);
        let entity = Entity::new(&keys, &scope);
        let added = solids.add(&entity, raw, &mut map, diagnostics);
        diagnostics.extend(added.err());
        diagnostics.extend(player_start(&entity, game.origin_height()).map(|at| map.entities.extend(at)).err());
        diagnostics.extend(points.add(game, &entity).err());
        diagnostics.extend(models::add(&entity, rules, &inputs.meters, &mut map, &mut missing).err());
        diagnostics.extend(scope.errors.take());
        // A compiled map has no line to point at, so the message names the entity.
        for found in
            diagnostics[first_diagnostic..].iter_mut().filter(|it| source.text.is_empty() && it.code == Code::BadValue)
        {
            found.message = format!("in entity {} ({}), {}", raw.number, entity.class, found.message);
        }
        if is_past_a_limit(diagnostics) {
            limits::FAULTS.check(diagnostics.len()).map_err(|why| Diagnostic::over_limit(&source.span(), why))?;
            return Ok(map);
        }
    }
    points.finish(&mut map, diagnostics);
    solids.finish(&mut map, diagnostics)?;
    diagnostics.extend(missing.warning());
    Ok(map)
}

fn is_past_a_limit(diagnostics: &[Diagnostic]) -> bool {
    diagnostics.last().is_some_and(|last| last.code == Code::OverLimit)
        || limits::FAULTS.check(diagnostics.len()).is_err()
}
