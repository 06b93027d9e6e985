//! Hammer's `.vmf` maps. `docs/mapping/hammer.md` says what becomes of each thing in one.

mod brushes;

use std::collections::VecDeque;
use std::path::Path;
use std::sync::Arc;

use super::entities::entity::{Entity, Scope};
use super::entities::keyvalues::{self, Block};
use super::entities::level::{LevelBuilder, SourceLevel};
use super::entities::{source, tables};
use super::inputs::exceeded;
use super::props::{Models, Unread};
use super::{ImportRules, Inputs, beside};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::compiler::limits;
use crate::compiler::schema::{Located, MapFile, Shape, Source, SourceRange};

struct Importer<'a> {
    level: LevelBuilder<'a>,
    rules: ImportRules,
    main: Arc<Source>,
    /// How many folders above the main map's the enclosing `maps` folder is.
    maps_folder: Option<usize>,
    version: Option<i32>,
    /// Instances wait their turn, so that nodes come in the order that the map compiler gives them.
    pending: VecDeque<Scope>,
    instances: usize,
}

pub(crate) fn read(
    source: &Arc<Source>,
    rules: &ImportRules,
    inputs: &mut Inputs,
    diagnostics: &mut Vec<Diagnostic>,
) -> Option<MapFile> {
    read_level(source, rules, inputs, diagnostics).map(|level| level.map)
}

pub(super) fn read_level(
    source: &Arc<Source>,
    rules: &ImportRules,
    inputs: &mut Inputs,
    diagnostics: &mut Vec<Diagnostic>,
) -> Option<SourceLevel> {
    let is_maps = |folder: &Path| folder.file_name().is_some_and(|name| name.eq_ignore_ascii_case("maps"));
    let mut importer = Importer {
        maps_folder: inputs.identity(&source.path).ancestors().skip(1).position(is_maps),
        pending: VecDeque::from([Scope::whole(source, inputs)]),
        level: LevelBuilder::new(source, Models::new(rules), inputs, diagnostics),
        rules: rules.then(tables::MATERIALS),
        main: source.clone(),
        version: None,
        instances: 0,
    };
    while let Some(scope) = importer.pending.pop_front() {
        importer.read_scope(&scope).map_err(|fatal| importer.level.diagnostics.push(fatal)).ok()?;
    }
    Some(importer.level.finish(importer.version))
}

impl Importer<'_> {
    /// Hidden objects sit in `hidden` blocks, so they are passed over with every other unknown block.
    fn read_scope(&mut self, scope: &Scope) -> Result<(), Diagnostic> {
        let file = keyvalues::parse(&scope.source)?;
        if file.children("world").chain(file.children("entity")).next().is_none() {
            let start = scope.source.start().span();
            return Err(Diagnostic::error(Code::Syntax, &start, "this is not a Hammer map: it has no `world` block"));
        }
        for world in file.children("world") {
            if scope.number == 0 {
                self.version = world.get("mapversion").and_then(|version| version.parse().ok());
            }
            let shapes = self.brushes(world, scope)?;
            self.level.map.geometry.extend(shapes);
        }
        for block in file.children("entity") {
            let entity = Entity::new(block, scope);
            let over = |why| Diagnostic::over_limit(&entity.site_of("classname").span(), why);
            self.level.inputs.meters.entries.add(1).map_err(over)?;
            let outcome = self.read_entity(&entity);
            scope.faults.take().into_iter().chain(outcome.err()).try_for_each(|fault| self.report(fault))?;
        }
        Ok(())
    }

    /// Fails once a limit is passed, since to go on would only pass it further.
    fn report(&mut self, fault: Diagnostic) -> Result<(), Diagnostic> {
        if fault.code == Code::OverLimit {
            return Err(fault);
        }
        self.level.diagnostics.push(fault);
        limits::FAULTS.check(self.level.diagnostics.len()).map_err(|why| Diagnostic::over_limit(&self.main.span(), why))
    }

    fn brushes(&mut self, owner: &Block<'_>, scope: &Scope) -> Result<Vec<Located<Shape>>, Diagnostic> {
        let mut shapes = Vec::new();
        for solid in owner.children("solid") {
            match brushes::shapes(solid, scope, &self.rules, &self.level.inputs.meters) {
                Ok(own) => shapes.extend(own),
                Err(fault) => self.report(fault)?,
            }
        }
        Ok(shapes)
    }

    fn read_entity(&mut self, entity: &Entity<'_>) -> Result<(), Diagnostic> {
        if entity.class == "func_instance" {
            self.queue_instance(entity)
        } else if has_solid_brushes(entity) {
            let shapes = self.brushes(entity.block, entity.scope)?;
            self.level.add_brushes(entity, shapes)
        } else {
            self.level.add_point_entity(entity)
        }
    }

    fn queue_instance(&mut self, entity: &Entity<'_>) -> Result<(), Diagnostic> {
        let (outer, site) = (entity.scope, entity.site_of("file"));
        let over = |why| Diagnostic::over_limit(&site.span(), why);
        let file = entity.text("file").unwrap_or_default();
        let Some(source) = self.find_instance(&file, outer, &site)? else {
            self.level.missing.add(Unread::Instance, &file, site);
            return Ok(());
        };
        let identity = self.level.inputs.identity(&source.path);
        if outer.import_stack.contains(&identity) {
            return Err(Diagnostic::error(
                Code::BadValue,
                &site.span(),
                format!("{} is an instance of itself", source.path),
            ));
        }
        self.instances += 1;
        limits::INSTANCES
            .check(self.instances)
            .and(limits::INSTANCE_DEPTH.check(outer.import_stack.len()))
            .map_err(over)?;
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
        self.pending.push_back(Scope {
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
            faults: Default::default(),
        });
        Ok(())
    }

    /// Looks beside the file that names it, beside the main map, then in the `maps` folder that holds that.
    fn find_instance(
        &mut self,
        file: &str,
        outer: &Scope,
        site: &SourceRange,
    ) -> Result<Option<Arc<Source>>, Diagnostic> {
        let file = if file.to_ascii_lowercase().ends_with(".vmf") { file.to_owned() } else { format!("{file}.vmf") };
        let in_maps = self.maps_folder.map(|levels| "../".repeat(levels) + &file);
        let near = [beside(&outer.source.path, &file), beside(&self.main.path, &file)];
        for path in near.into_iter().chain(in_maps.map(|path| beside(&self.main.path, &path))) {
            match self.level.inputs.source(&path).map_err(|error| exceeded(&error)) {
                Ok(source) => return Ok(Some(source)),
                Err(Some(why)) => {
                    return Err(Diagnostic::error(Code::OverLimit, &site.span(), format!("cannot read {path}: {why}")));
                }
                Err(None) => {}
            }
        }
        Ok(None)
    }
}

/// Volumes of classes that are not in the tables give themselves away by the trigger texture.
fn has_solid_brushes(entity: &Entity<'_>) -> bool {
    let is_trigger =
        |side: &Block<'_>| side.get("material").is_some_and(|name| name.eq_ignore_ascii_case(tables::TRIGGER_TEXTURE));
    let mut sides = entity.block.children("solid").flat_map(|solid| solid.children("side"));
    sides.any(|side| source::ignores_trigger_texture(&entity.class) || !is_trigger(side))
}
