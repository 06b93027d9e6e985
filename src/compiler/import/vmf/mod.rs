//! Imports Hammer's `.vmf` maps. `docs/mapping/hammer.md` describes the result for mappers.

mod brushes;

use std::collections::VecDeque;
use std::sync::Arc;

use super::disk::has_name;
use super::entities::entity::{Entity, Scope};
use super::entities::keyvalues::{self, Block, Dialect};
use super::entities::level::{LevelBuilder, SourceLevel};
use super::entities::movers::Shapes;
use super::entities::{source, source_actors, tables};
use super::inputs::exceeded;
use super::props::MissingKind;
use super::{ImportRules, Inputs, resolve_relative};
use crate::base::diagnostic::{Code, Diagnostic, Span};
use crate::compiler::limits;
use crate::compiler::schema::Source;

struct Importer<'a> {
    level: LevelBuilder<'a>,
    rules: ImportRules,
    main: Arc<Source>,
    /// How many levels above the main map's folder the enclosing `maps` folder is.
    maps_folder: Option<usize>,
    version: Option<i32>,
    /// Instances are read breadth first, so that nodes come in the map compiler's order.
    pending: VecDeque<Scope>,
    instances: usize,
}

pub(super) fn read(
    source: &Arc<Source>,
    rules: &ImportRules,
    inputs: &mut Inputs,
    diagnostics: &mut Vec<Diagnostic>,
) -> Result<SourceLevel, Diagnostic> {
    let mut importer = Importer {
        maps_folder: inputs
            .canonical_path(&source.path)
            .ancestors()
            .skip(1)
            .position(|folder| has_name(folder, "maps")),
        pending: VecDeque::from([Scope::root(source, inputs)]),
        level: LevelBuilder::new(source, &[], rules, inputs, diagnostics),
        rules: rules.then(tables::MATERIALS),
        main: source.clone(),
        version: None,
        instances: 0,
    };
    while let Some(scope) = importer.pending.pop_front() {
        importer.read_scope(&scope)?;
    }
    Ok(importer.level.finish(importer.version))
}

impl Importer<'_> {
    /// Hidden objects are in `hidden` blocks, which are ignored like every other unknown block.
    fn read_scope(&mut self, scope: &Scope) -> Result<(), Diagnostic> {
        let file = keyvalues::parse(&scope.source, Dialect::Editor)?;
        if file.children("world").chain(file.children("entity")).next().is_none() {
            let start = &scope.source.text[..0];
            return Err(scope.source.syntax_error(start, "this is not a Hammer map: it has no `world` block"));
        }
        for world in file.children("world") {
            if scope.number == 0 {
                self.version = world.get("mapversion").and_then(|version| version.parse().ok());
            }
            let shapes = self.brushes(world, None, scope)?;
            self.level.map.geometry.extend(shapes);
        }
        for block in file.children("entity") {
            let entity = Entity::new(block, scope);
            let over = |why| Diagnostic::over_limit(&entity.site_of("classname").span(), why);
            self.level.inputs.meters.entries.add(1).map_err(over)?;
            let outcome = self.read_entity(&entity);
            scope.errors.take().into_iter().chain(outcome.err()).try_for_each(|fault| self.report(fault))?;
        }
        Ok(())
    }

    /// Adds a diagnostic. Fails if a limit has been exceeded, which ends the import.
    fn report(&mut self, fault: Diagnostic) -> Result<(), Diagnostic> {
        if fault.code == Code::OverLimit {
            return Err(fault);
        }
        self.level.diagnostics.push(fault);
        limits::FAULTS.check(self.level.diagnostics.len()).map_err(|why| Diagnostic::over_limit(&self.main.span(), why))
    }

    fn brushes(&mut self, block: &Block<'_>, owner: Option<&Entity<'_>>, scope: &Scope) -> Result<Shapes, Diagnostic> {
        let (mut shapes, mut ladders) = (Vec::new(), Vec::new());
        for solid in block.children("solid") {
            match brushes::shapes(solid, scope, &self.rules, &self.level.inputs.meters) {
                Ok(own) => {
                    let mut materials = solid.children("side").filter_map(|side| side.get("material"));
                    if owner.is_some_and(|owner| owner.class == "func_ladder") || materials.any(tables::is_ladder) {
                        ladders.extend(own.iter().cloned());
                    }
                    shapes.extend(own);
                }
                Err(fault) => self.report(fault)?,
            }
        }

        self.level.add_ladder_brushes(owner, ladders);
        Ok(shapes)
    }

    /// Returns the brushes of a trigger, whatever their materials. Those that are not valid are skipped.
    fn volume(&self, entity: &Entity<'_>) -> Result<Shapes, Diagnostic> {
        let (mut shapes, all_solid) = (Vec::new(), ImportRules::default());
        for solid in entity.block.children("solid") {
            match brushes::shapes(solid, entity.scope, &all_solid, &self.level.inputs.meters) {
                Ok(own) => shapes.extend(own),
                Err(fault) if fault.code == Code::OverLimit => return Err(fault),
                Err(_) => {}
            }
        }
        Ok(shapes)
    }

    fn read_entity(&mut self, entity: &Entity<'_>) -> Result<(), Diagnostic> {
        if entity.class == "func_instance" {
            return self.queue_instance(entity);
        }
        let solids = has_solid_brushes(entity).then(|| self.brushes(entity.block, Some(entity), entity.scope));
        let volume = if entity.class_matches(source_actors::VOLUMES) { self.volume(entity)? } else { Vec::new() };
        self.level.add_entity(entity, solids.transpose()?, volume)
    }

    fn queue_instance(&mut self, entity: &Entity<'_>) -> Result<(), Diagnostic> {
        let (outer, site) = (entity.scope, entity.site_of("file"));
        let over = |why| Diagnostic::over_limit(&site.span(), why);
        let file = entity.text("file").unwrap_or_default();
        let Some(source) = self.find_instance(&file, outer, &site.span())? else {
            self.level.missing.add(MissingKind::Instance, &file, site);
            return Ok(());
        };
        let identity = self.level.inputs.canonical_path(&source.path);
        if outer.import_stack.contains(&identity) {
            let message = format!("{} is an instance of itself", source.path);
            return Err(Diagnostic::error(Code::BadValue, &site.span(), message));
        }
        self.instances += 1;
        limits::INSTANCES.check(self.instances).map_err(over)?;
        limits::INSTANCE_DEPTH.check(outer.import_stack.len()).map_err(over)?;
        let keys = entity.block.pairs.iter().map(|&(key, _)| key);
        let keys = Vec::from_iter(keys.filter(|key| key.to_ascii_lowercase().starts_with("replace")));
        limits::REPLACEMENTS.check(keys.len()).map_err(over)?;

        let fixup = entity.name("targetname").or_else(|| entity.text("name"));
        let fixup = fixup.unwrap_or_else(|| format!("InstanceAuto{}", self.instances));
        let replacement = |key: &str| {
            let value = entity.text(key)?;
            let (variable, with) = value.split_once(' ')?;
            (!variable.is_empty()).then(|| (variable.to_owned(), with.to_owned()))
        };
        let mut replacements: Vec<(String, String)> = keys.into_iter().filter_map(replacement).collect();
        replacements.sort_by_key(|(variable, _)| std::cmp::Reverse(variable.len()));
        let scope = Scope {
            source,
            placement: entity.pose()?,
            affixes: match entity.integer("fixup_style") {
                Some(1) => (String::new(), format!("-{fixup}")),
                Some(2) => Default::default(),
                _ => (format!("{fixup}-"), String::new()),
            },
            id_prefix: format!("{fixup}-"),
            number: self.instances,
            replacements,
            import_stack: outer.import_stack.iter().cloned().chain([identity]).collect(),
            errors: Default::default(),
        };
        self.level.proxies.add_instance(entity, &scope, &self.level.inputs.meters).map_err(over)?;
        self.pending.push_back(scope);
        Ok(())
    }

    /// Looks beside the file that names the instance, beside the main map, then in the enclosing `maps` folder.
    fn find_instance(&mut self, file: &str, outer: &Scope, at: &Span) -> Result<Option<Arc<Source>>, Diagnostic> {
        let file = if file.to_ascii_lowercase().ends_with(".vmf") { file.to_owned() } else { format!("{file}.vmf") };
        let in_maps = self.maps_folder.map(|levels| "../".repeat(levels) + &file);
        let near = [resolve_relative(&outer.source.path, &file), resolve_relative(&self.main.path, &file)];
        for path in near.into_iter().chain(in_maps.map(|path| resolve_relative(&self.main.path, &path))) {
            match self.level.inputs.source(&path).map_err(|error| exceeded(&error)) {
                Ok(source) => return Ok(Some(source)),
                Err(Some(why)) => {
                    return Err(Diagnostic::error(Code::OverLimit, at, format!("cannot read {path}: {why}")));
                }
                Err(None) => {}
            }
        }
        Ok(None)
    }
}

/// Brushes with only the trigger texture are not solid. This catches volumes whose class is not in the tables.
fn has_solid_brushes(entity: &Entity<'_>) -> bool {
    let is_trigger =
        |side: &Block<'_>| side.get("material").is_some_and(|name| name.eq_ignore_ascii_case(tables::TRIGGER_TEXTURE));
    let mut sides = entity.block.children("solid").flat_map(|solid| solid.children("side"));
    sides.any(|side| source::ignores_trigger_texture(&entity.class) || !is_trigger(side))
}
