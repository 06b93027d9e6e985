//! Hammer's `.vmf` maps. `docs/hammer.md` says what becomes of each thing in one.

mod brushes;

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use glam::{DAffine3, Vec3};

use super::entities::entity::{Entity, Scope};
use super::entities::keyvalues::{self, Block};
use super::entities::nodes;
use super::entities::tables::{self, Role};
use super::{ImportRules, Inputs, beside};
use crate::diagnostic::{Code, Diagnostic};
use crate::geometry::{Bounds, Polytope};
use crate::schema::{Built, LinkSpec, Located, MapFile, Material, Movable, Shape, Site, Source};
use crate::wording;

/// Instances that place instances can multiply without end.
const MAX_INSTANCES: usize = 10_000;

/// The leaf of Half-Life 2's stock door, about its hinge.
const STOCK_DOOR: Bounds = Bounds { min: Vec3::new(-1.0, -1.0, -54.0), max: Vec3::new(1.0, 47.0, 54.0) };

/// Collision that the map refers to and does not hold.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Unread {
    Instance,
    StaticProp,
    MovableProp,
    Door,
}

struct Importer<'a> {
    inputs: &'a mut Inputs,
    diagnostics: &'a mut Vec<Diagnostic>,
    rules: ImportRules,
    main: Arc<Source>,
    map: MapFile,
    nodes: nodes::Nodes,
    /// Instances wait their turn, so that nodes come in the order that the map compiler gives them.
    pending: VecDeque<Scope>,
    instances: usize,
    unnamed_instances: usize,
    unread: BTreeMap<Unread, Vec<Site>>,
}

pub(crate) fn read(
    source: &Arc<Source>,
    rules: &ImportRules,
    inputs: &mut Inputs,
    diagnostics: &mut Vec<Diagnostic>,
) -> Option<MapFile> {
    let whole = Scope {
        source: source.clone(),
        placement: DAffine3::IDENTITY,
        affixes: Default::default(),
        id_prefix: String::new(),
        number: 0,
        replacements: Vec::new(),
        lineage: vec![inputs.identity(&source.path)],
    };
    let hulls = tables::hulls().map(|hull| whole.locate(hull, &source.text[..0])).collect();
    let mut importer = Importer {
        inputs,
        diagnostics,
        rules: rules.then(tables::MATERIALS),
        main: source.clone(),
        map: MapFile { hulls, hulls_are_preset: true, ..MapFile::default() },
        nodes: nodes::Nodes::default(),
        pending: VecDeque::from([whole]),
        instances: 0,
        unnamed_instances: 0,
        unread: BTreeMap::new(),
    };
    while let Some(scope) = importer.pending.pop_front() {
        importer.read_scope(&scope).map_err(|fatal| importer.diagnostics.push(fatal)).ok()?;
    }
    importer.report_unread();
    importer.nodes.finish(&mut importer.map, importer.diagnostics);
    agree_on_gates(&mut importer.map);
    Some(importer.map)
}

impl Importer<'_> {
    /// Hidden objects sit in `hidden` blocks, so they are passed over with every other unknown block.
    fn read_scope(&mut self, scope: &Scope) -> Result<(), Diagnostic> {
        let file = keyvalues::parse(&scope.source)?;
        if file.children("world").chain(file.children("entity")).next().is_none() {
            let start = scope.source.site(&scope.source.text[..0]).span();
            return Err(Diagnostic::error(Code::Syntax, &start, "this is not a Hammer map: it has no `world` block"));
        }
        for world in file.children("world") {
            let shapes = self.brushes(world, scope);
            self.map.geometry.extend(shapes);
        }
        for block in file.children("entity") {
            if let Err(error) = self.read_entity(&Entity::new(block, scope)) {
                if self.instances > MAX_INSTANCES {
                    return Err(error);
                }
                self.diagnostics.push(error);
            }
        }
        Ok(())
    }

    fn brushes(&mut self, owner: &Block<'_>, scope: &Scope) -> Vec<Located<Shape>> {
        let shapes = owner.children("solid").map(|solid| brushes::shapes(solid, scope, &self.rules));
        shapes.filter_map(|shapes| shapes.map_err(|warning| self.diagnostics.push(warning)).ok()).flatten().collect()
    }

    fn read_entity(&mut self, entity: &Entity<'_>) -> Result<(), Diagnostic> {
        let is_solid = entity.integer("solid") != Some(0);
        match entity.class.as_str() {
            "info_node" | "info_node_air" | "info_node_climb" | "info_node_hint" | "info_node_air_hint"
            | "info_hint" => {
                self.nodes.add_node(entity)?;
            }
            "info_node_link" => self.nodes.add_link(entity),
            "info_node_link_controller" => self.map.links.push(nodes::controller(entity)?),
            "func_instance" => self.queue_instance(entity)?,
            "prop_static" if is_solid => self.note_unread(Unread::StaticProp, entity),
            "prop_door_rotating" => {
                let pose = entity.pose()?;
                let form = Built::Convex(
                    Polytope::cuboid(STOCK_DOOR).placed(|at| pose.transform_point3(at.as_dvec3()).as_vec3()),
                );
                let leaf = Shape::Built { name: entity.name_or_id(), material: Material::Solid, form };
                self.add_solids(entity, vec![entity.locate(leaf)]);
                self.note_unread(Unread::Door, entity);
            }
            class if is_solid && (class.starts_with("prop_physics") || class.starts_with("prop_dynamic")) => {
                self.note_unread(Unread::MovableProp, entity);
            }
            _ if is_brush_entity(entity.block) => {
                let shapes = self.brushes(entity.block, entity.scope);
                self.add_solids(entity, shapes);
            }
            _ => {}
        }
        Ok(())
    }

    fn add_solids(&mut self, entity: &Entity<'_>, shapes: Vec<Located<Shape>>) {
        match tables::role(entity) {
            Role::Nothing => {}
            Role::Level => self.map.geometry.extend(shapes),
            Role::Movable(gate) => self.map.movables.push(entity.locate(Movable {
                name: entity.name_or_id(),
                shapes,
                gate,
                is_platform: false,
            })),
        }
    }

    fn queue_instance(&mut self, entity: &Entity<'_>) -> Result<(), Diagnostic> {
        let (outer, span) = (entity.scope, entity.site_of("file").span());
        let Some(source) = entity.text("file").and_then(|file| self.find_instance(&file, outer)) else {
            self.unread.entry(Unread::Instance).or_default().push(entity.site_of("file"));
            return Ok(());
        };
        let identity = self.inputs.identity(&source.path);
        if outer.lineage.contains(&identity) {
            return Err(Diagnostic::error(Code::BadValue, &span, format!("{} is an instance of itself", source.path)));
        }
        self.instances += 1;
        if self.instances > MAX_INSTANCES {
            return Err(Diagnostic::error(
                Code::BadValue,
                &span,
                format!("the map places more than {MAX_INSTANCES} instances"),
            ));
        }

        let fixup = entity.name("targetname").unwrap_or_else(|| {
            self.unnamed_instances += 1;
            format!("InstanceAuto{}", self.unnamed_instances)
        });
        let replacement = |&(key, _): &(&str, &str)| {
            let value = entity.text(key).filter(|_| key.to_ascii_lowercase().starts_with("replace"))?;
            let (variable, with) = value.split_once(' ').unwrap_or((&value, ""));
            (!variable.is_empty()).then(|| (variable.to_owned(), with.to_owned()))
        };
        let mut replacements: Vec<(String, String)> = entity.block.pairs.iter().filter_map(replacement).collect();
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
            lineage: outer.lineage.iter().cloned().chain([identity]).collect(),
        });
        Ok(())
    }

    /// Looks beside the file that names it, beside the main map, then in the `maps` folder that holds that.
    fn find_instance(&mut self, file: &str, outer: &Scope) -> Option<Arc<Source>> {
        let file = if file.to_ascii_lowercase().ends_with(".vmf") { file.to_owned() } else { format!("{file}.vmf") };
        let main = self.inputs.identity(&self.main.path);
        let is_maps =
            |folder: &std::path::Path| folder.file_name().is_some_and(|name| name.eq_ignore_ascii_case("maps"));
        let in_maps = main.ancestors().skip(1).position(is_maps).map(|levels| "../".repeat(levels) + &file);
        let near = [beside(&outer.source.path, &file), beside(&self.main.path, &file)];
        let mut paths = near.into_iter().chain(in_maps.map(|path| beside(&self.main.path, &path)));
        paths.find_map(|path| self.inputs.source(&path).ok())
    }

    fn note_unread(&mut self, what: Unread, entity: &Entity<'_>) {
        self.unread.entry(what).or_default().push(entity.site_of("model"));
    }

    fn report_unread(&mut self) {
        let Some(first) = self.unread.values().flatten().next() else { return };
        let tally = self.unread.iter().map(|(what, sites)| match what {
            Unread::Instance => wording::count(sites.len(), "missing instance"),
            Unread::StaticProp => wording::count(sites.len(), "static prop"),
            Unread::MovableProp => wording::count(sites.len(), "movable prop"),
            Unread::Door => format!("{} (given the stock door's size)", wording::count(sites.len(), "prop door")),
        });
        let message = format!("no collision was read for {}", wording::list(tally, 4));
        let warning = Diagnostic::warning(Code::MissingCollision, &first.span(), message);
        self.diagnostics
            .push(warning.help("links may pass through them; cover those that matter with tools/toolsnpcclip"));
    }
}

/// Volumes of classes that are not in the tables give themselves away by the trigger texture.
fn is_brush_entity(entity: &Block<'_>) -> bool {
    let is_trigger =
        |side: &Block<'_>| side.get("material").is_some_and(|name| name.eq_ignore_ascii_case("tools/toolstrigger"));
    let class = entity.get("classname").unwrap_or_default().to_ascii_lowercase();
    let is_solid_class = tables::is_always_solid(&class);
    let mut sides = entity.children("solid").flat_map(|solid| solid.children("side"));
    sides.any(|side| is_solid_class || !is_trigger(side))
}

/// Entities that share a name are one gate, which starts shut if any of them is, and locked if any shut one is.
fn agree_on_gates(map: &mut MapFile) {
    let movables = map
        .movables
        .iter_mut()
        .map(|Located { value, .. }| (&value.name, &mut value.gate.open, &mut value.gate.locked));
    let links = map.links.iter_mut().filter_map(|link| match &mut link.value {
        LinkSpec::Switch { name, open, locked, .. } | LinkSpec::Controller { name, open, locked, .. } => {
            Some((&*name, open, locked))
        }
        _ => None,
    });
    let declared: Vec<_> = movables.chain(links).collect();
    // Each gate's strictest state, as whether it is shut and then whether it is locked.
    let mut strictest: BTreeMap<&String, (bool, bool)> = BTreeMap::new();
    for (name, open, locked) in &declared {
        let known = strictest.entry(name).or_default();
        *known = (*known).max((**open == Some(false), **locked != Some(false)));
    }
    for (name, open, locked) in declared {
        (*open, *locked) = (Some(!strictest[name].0), Some(strictest[name].1));
    }
}
