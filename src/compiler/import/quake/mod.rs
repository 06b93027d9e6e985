//! Imports Quake-family `.map` files. `docs/mapping/quake-maps.md` describes the result for mappers.

mod actors;
mod classes;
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

use super::entities::entity::{Entity, Scope};
use super::entities::starts::player_start;
use super::props::MissingCollision;
use super::{ImportRules, Inputs};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::compiler::limits;
use crate::compiler::schema::{Located, MapFile, Source};
use actors::Setting;
use game::Game;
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

    let scope = Scope::root(source, inputs);
    let preset = Located { value: game.name().to_owned(), site: source.start() };
    let settings = game.settings().map(|value| Located { value, site: source.start() });
    let mut map =
        MapFile { presets: vec![preset], settings, has_only_players: game == Game::Quake3, ..MapFile::default() };
    let setting = Setting::new(game, game::is_standalone(source), &entities);
    let mut solids = Solids::new(game, setting, Textures::new(game, &entities, rules), &inputs.meters);
    let (mut points, mut missing) = (PointEntities::default(), MissingCollision::default());
    for raw in &entities {
        let defaults = DefaultKeys::new(&raw.keys);
        let keys = defaults.merged_with(&raw.keys);
        let entity = Entity::new(&keys, &scope);
        let added = solids.add(&entity, raw, &mut map, diagnostics);
        diagnostics.extend(added.err());
        diagnostics.extend(player_start(&entity, game.origin_height()).map(|at| map.entities.extend(at)).err());
        diagnostics.extend(points.add(game, &entity).err());
        diagnostics.extend(models::add(&entity, rules, &inputs.meters, &mut map, &mut missing).err());
        diagnostics.extend(scope.errors.take());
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
