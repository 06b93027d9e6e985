//! Quake-family `.map` files. `docs/quake-maps.md` says what becomes of each thing in one.

mod classes;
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

use glam::DAffine3;

use super::entities::entity::{Entity, Scope};
use super::{ImportRules, Inputs};
use crate::diagnostic::Diagnostic;
use crate::schema::{Located, MapFile, Source};
use game::Game;
use models::Models;
use points::{Points, Supplied};
use solids::Solids;
use textures::Textures;

pub(crate) fn read(
    source: &Arc<Source>,
    rules: &ImportRules,
    _: &mut Inputs,
    diagnostics: &mut Vec<Diagnostic>,
) -> Option<MapFile> {
    import(source, rules, diagnostics).map_err(|fatal| diagnostics.push(fatal)).ok()
}

fn import(source: &Arc<Source>, rules: &ImportRules, diagnostics: &mut Vec<Diagnostic>) -> Result<MapFile, Diagnostic> {
    let mut entities = parse::entities(source)?;
    let game = Game::of(source, &entities)?;
    layers::drop_omitted(&mut entities);

    let scope = Scope {
        source: source.clone(),
        placement: DAffine3::IDENTITY,
        affixes: Default::default(),
        id_prefix: String::new(),
        number: 0,
        replacements: Vec::new(),
        lineage: Vec::new(),
    };
    let preset = Located { value: game.name().to_owned(), site: source.start() };
    let mut map = MapFile { presets: vec![preset], ..MapFile::default() };
    let mut solids = Solids { game, textures: Textures::new(game, rules) };
    let (mut points, mut models) = (Points::default(), Models::default());
    for written in &entities {
        let supplied = Supplied::new(&written.keys);
        let keys = supplied.before(&written.keys);
        let entity = Entity::new(&keys, &scope);
        solids.add(&entity, written, &mut map, diagnostics);
        diagnostics.extend(points.add(game, &entity).err());
        diagnostics.extend(models.add(&entity, rules, &mut map).err());
    }
    points.finish(&mut map, diagnostics);
    diagnostics.extend(models.warning());
    Ok(map)
}
