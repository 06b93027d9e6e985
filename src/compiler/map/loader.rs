//! Walks a map and its imports and prefabs, passes each item to a builder, and assembles the [`Map`].

use std::collections::HashMap;

use super::connectors::Linked;
use super::entities::{EntityBuilder, Resolved, drop_to_the_floor};
use super::files::{FileReader, OpenedFile};
use super::geometry::GeometryBuilder;
use super::hulls::HullSettings;
use super::landscape::LandscapeBuilder;
use super::links::LinkRules;
use super::nodes::NodeBuilder;
use super::placement::Placement;
use super::prefabs::{Batch, CopyNames};
use super::validator::Validator;
use super::{Annotations, Map, MeshCache, Options, areas, connectors, expectations, patch, shapes, workload};
use crate::base::collision::TiledSolids;
use crate::base::diagnostic::{Code, Diagnostic, Severity, Span};
use crate::base::geometry::{Frame, Hull};
use crate::compiler::import::{Advice, ImportRules, Inputs, resolve_relative};
use crate::compiler::limits;
use crate::compiler::schema::{LinkSpec, Located, MapFile, Material, PrefabSpec, Shape, Source, SourceRange, quoted};
use crate::runtime::graph::{NodeTable, SolidSource};
use crate::runtime::level::{EntityKind, Geometry, Header, HullRules, Level};

const NO_NODES: Advice<'_> = Advice {
    ron: "add some, such as `nodes: [Ground(at: (0, 0, 0))]`; `nodegraph suggest` proposes them",
    entities: "place `info_node` entities, or let `nodegraph suggest` propose nodes",
    gltf: "add empties whose names start with `ng_node`, or let `nodegraph suggest` propose nodes",
};

/// Loads the map called `name` in the inputs' folder. The map is `None` if any diagnostic is an error.
pub(crate) fn load(
    name: &str,
    options: &Options,
    mut cache: Option<&mut MeshCache>,
    inputs: &mut Inputs,
) -> (Option<Map>, Vec<Diagnostic>) {
    let (whole_file, mut validator) = (Span::line(&name.into(), 0), Validator::new(inputs.meters.clone()));
    for game in options.games.iter().filter(|game| !inputs.folder.join(game).is_dir()) {
        let message = format!("the game folder {} is not there", inputs.folder.join(game).display());
        validator.report(Diagnostic::error(Code::MissingFile, &whole_file, message));
    }
    let mut files = FileReader::new(name, inputs, cache.as_deref_mut());
    let map = files.read_map(name, &whole_file, &ImportRules::default(), &mut validator).and_then(|file| {
        let loader = Loader {
            validator: &mut validator,
            files,
            geometry: GeometryBuilder::default(),
            landscape: LandscapeBuilder::default(),
            nodes: NodeBuilder::default(),
            links: LinkRules::default(),
            entities: EntityBuilder::default(),
            hulls: HullSettings::new(file.frame()),
            expectations: expectations::Unresolved::default(),
            copy_names: CopyNames::default(),
        };
        loader.load(file, options, &whole_file)
    });
    let map = validator.trim_diagnostics(&whole_file).and(map);
    if let Some(cache) = cache {
        cache.finish_build(map.is_some());
    }
    (map, validator.diagnostics)
}

/// Owns the builders, and does the recursion into imports and prefabs. No builder refers to the loader.
struct Loader<'a> {
    validator: &'a mut Validator,
    files: FileReader<'a>,
    geometry: GeometryBuilder,
    landscape: LandscapeBuilder,
    nodes: NodeBuilder,
    links: LinkRules,
    entities: EntityBuilder,
    hulls: HullSettings,
    expectations: expectations::Unresolved,
    copy_names: CopyNames,
}

impl Loader<'_> {
    fn load(mut self, file: MapFile, options: &Options, whole_file: &Span) -> Option<Map> {
        let (root, site) = (Placement::root(file.frame()), Source::without_text(&whole_file.file, 0).start());
        let hulls = self.add_file(file, &site, &root);
        self.hulls.choose(hulls, &options.presets, &mut self.validator.item(&site, &root));
        if self.validator.has_stopped() {
            return None;
        }
        if self.nodes.list.is_empty() && !self.validator.is_incomplete && !options.allows_no_nodes {
            let error = Diagnostic::error(Code::NoNodes, whole_file, "the map has no nodes");
            self.validator.report(error.advise(&NO_NODES));
        }
        self.finish(whole_file)
    }

    /// Adds everything in a file. Returns its hulls or, if it has none, the hulls of its imports.
    fn add_file(&mut self, mut file: MapFile, named_at: &SourceRange, placement: &Placement) -> Vec<Hull> {
        if self.validator.has_stopped() || self.validator.item(named_at, placement).count_file(&file).is_none() {
            return Vec::new();
        }
        let first_node = self.nodes.list.len();
        let imported_hulls = self.add_geometry(file.geometry, placement);

        let Loader { validator, files, geometry, nodes, links, entities, hulls, expectations, .. } = self;
        files.record_placement(placement);
        hulls.are_players |= file.has_only_players;
        patch::apply(
            file.patch,
            first_node,
            placement,
            patch::Patched { nodes, links, entities, expectations },
            validator,
        );
        // A prefab's settings and hulls apply only when it is compiled alone.
        if let Some(settings) = file.settings.filter(|_| !placement.is_in_prefab) {
            hulls.add_settings(settings.value, &mut validator.item(&settings.site, placement));
        }
        validator.each(file.movables, placement, |movable, item| {
            let solids = links.gates.declare_movable(&movable, item);
            let shapes = movable.shapes;
            item.validator.each(shapes, placement, |shape, item| geometry.add_shape(shape, Some(solids), files, item));
        });
        if placement.takes_nodes {
            validator.each(file.nodes, placement, |node, item| nodes.add(node, item));
        } else {
            file.links.retain(|link| matches!(link.value, LinkSpec::Controller { .. }));
        }
        if placement.takes_links {
            validator.each(file.links, placement, |link, item| links.add(link, item));
        }
        for name in &file.inverted_player_locks {
            links.gates.invert_player_lock(&placement.name(name));
        }
        validator.each(file.areas, placement, |area, item| areas::add(&mut geometry.areas, area, item));
        validator.each(file.hurt_triggers, placement, |hurt, item| geometry.add_hurt(hurt, files, item));
        validator
            .each(file.entities, placement, |spec, item| entities.add(spec, geometry, &mut links.gates, files, item));
        validator.each(file.combinations, placement, |combination, item| entities.add_combination(combination, item));
        if placement.takes_nodes && placement.takes_links {
            let (own_nodes, own_files) = (first_node..nodes.list.len(), files.paths_since(placement.file_id));
            expectations.add(file.expect, file.intended, placement, own_nodes, own_files);
        }
        if placement.is_in_prefab || file.hulls.is_empty() && file.presets.is_empty() {
            return imported_hulls;
        }
        hulls.are_preset = file.hulls.is_empty() || file.hulls_are_preset;
        hulls.build(file.presets, file.hulls, placement, validator)
    }

    /// Adds a file's `geometry` list. Returns the hulls of its imports.
    fn add_geometry(&mut self, shapes: Vec<Located<Shape>>, placement: &Placement) -> Vec<Hull> {
        // The first of several equal imports or meshes counts against the limits for all of them.
        let mut repeats = HashMap::<ImportKey, u64>::new();
        for key in shapes.iter().filter_map(|shape| import_key(&shape.value)) {
            *repeats.entry(key).or_default() += 1;
        }
        let (multiplier, mut hulls) = (self.validator.multiplier, Vec::<Hull>::new());
        for Located { value: shape, site } in shapes {
            if self.validator.has_stopped() {
                break;
            }
            let (key, first_diagnostic) = (import_key(&shape), self.validator.diagnostics.len());
            let count = key.as_ref().and_then(|key| repeats.get_mut(key)).map_or(1, std::mem::take);
            self.validator.multiplier = multiplier.saturating_mul(count);
            for hull in self.add_shape(shape, &site, placement) {
                // One hull past the limit is enough to refuse the map, unless the file's own hulls replace these.
                if limits::HULLS.check(hulls.len()).is_ok() && hulls.iter().all(|known| known.name != hull.name) {
                    hulls.push(hull);
                }
            }
            self.validator.multiplier = multiplier;
            // A shape with an error may be only partly counted, so each of its repeats is counted separately.
            if let Some(key) = key.filter(|_| count > 0 && self.validator.has_errors_since(first_diagnostic)) {
                repeats.remove(&key);
            }
        }
        hulls
    }

    /// Adds one entry of `geometry`. Returns its hulls, if it is an import.
    fn add_shape(&mut self, shape: Shape, site: &SourceRange, placement: &Placement) -> Vec<Hull> {
        let Loader { validator, files, geometry, landscape, .. } = self;
        let item = &mut validator.item(site, placement);
        match shape {
            Shape::Import { .. } => return self.add_import(shape, site, placement).unwrap_or_default(),
            Shape::Prefab(spec) => _ = self.add_prefab(spec, site, placement),
            Shape::Terrain(spec) => validator.is_incomplete |= landscape.add_terrain(spec, geometry, item).is_none(),
            Shape::Heightmap(spec) => {
                validator.is_incomplete |= landscape.add_heightmap(spec, geometry, files, item).is_none()
            }
            Shape::Scatter(spec) => _ = landscape.add_scatter(spec, geometry, files, item),
            _ => geometry.add_shape(shape, None, files, item),
        }
        Vec::new()
    }

    fn add_import(&mut self, import: Shape, site: &SourceRange, placement: &Placement) -> Option<Vec<Hull>> {
        let Shape::Import { path, name, yaw, material, at, scale, up, materials, models, prefix, nodes, links } =
            import
        else {
            return None;
        };
        let item = &mut self.validator.item(site, placement);
        if !shapes::require_transform(at, yaw, scale, item) {
            self.validator.is_incomplete = true;
            return None;
        }
        let longest = materials.keys().chain(models.keys()).map(String::len).max().unwrap_or(0);
        let patterns = placement.rules.count() + materials.len() + models.len();
        item.check_limit(limits::PATTERNS.check(patterns).and(limits::NAME.check(longest)))?;
        let stand_in = |(pattern, shapes): (String, Vec<Shape>)| {
            let hint = "a stand-in is solid; leave out a shape that stops nothing";
            let (shapes, frame) = (shapes.into_iter().zip(site.entries(&quoted(&pattern))), Frame::default());
            let parts =
                self.geometry.build_group(shapes, frame, Material::Solid, hint, &mut self.files, item.validator);
            (pattern, parts.unwrap_or_default().into())
        };
        let rules = placement.rules.with_overrides(&materials, &models.into_iter().map(stand_in).collect());
        let path = resolve_relative(&site.source.path, &path);
        let OpenedFile { file, canonical_path, id } = self.files.open_import(&path, &rules, item)?;

        let scale = scale.map_or(placement.frame.units.inch() / file.units.inch(), f64::from);
        let mut inner = placement.nested(Frame { units: file.units, up: up.unwrap_or(file.up) }, scale, yaw, at);
        (inner.name, inner.material) = (inner.name.or(name), inner.material.or(material));
        (inner.takes_nodes, inner.takes_links) = (inner.takes_nodes && nodes, inner.takes_links && links);
        (inner.rules, inner.file_id) = (rules, id);
        inner.add_prefix(&prefix);

        let first_solid = self.geometry.sources.len();
        self.files.import_stack.push(canonical_path);
        let hulls = self.add_file(file, site, &inner);
        self.files.import_stack.pop();
        self.geometry.mesh_placements.push(inner.mesh(&path, site, first_solid..self.geometry.sources.len()));
        Some(hulls)
    }

    fn add_prefab(&mut self, spec: PrefabSpec, site: &SourceRange, placement: &Placement) -> Option<()> {
        let item = &mut self.validator.item(site, placement);
        let terrain = spec.on.as_ref().map(|name| self.landscape.find_terrain(name, item));
        let entries = spec.copies.into_iter().zip(site.entries("copies"));
        let batches: Option<Vec<_>> =
            entries.map(|(copies, site)| Batch::new(copies, &mut item.entry(&site))).collect();
        let path = resolve_relative(&site.source.path, &spec.path);
        let opened = self.files.open_import(&path, &placement.rules, item);
        let Some(batches) = batches.filter(|_| terrain != Some(None)) else {
            self.validator.is_incomplete = true;
            return None;
        };
        let OpenedFile { file, canonical_path, id } = opened?;

        let stem = || std::path::Path::new(&path).file_stem().unwrap_or_default().to_string_lossy().into_owned();
        let (base_name, scale) = (spec.name.unwrap_or_else(stem), placement.frame.units.inch() / file.units.inch());
        let (multiplier, mut first_warnings) = (self.validator.multiplier, None);
        self.validator.multiplier = multiplier.saturating_mul(batches.iter().map(|it| it.positions.len() as u64).sum());
        self.files.import_stack.push(canonical_path);
        let copies = batches.iter().flat_map(|batch| batch.positions.iter().map(move |&at| (batch, at)));
        for (number, (batch, at)) in (1..).zip(copies) {
            let name = batch.name.clone().unwrap_or_else(|| format!("{base_name}{number}"));
            let mut inner = placement.nested(file.frame(), scale, batch.yaw, placement.frame.up.to_map_axes(at));
            if let Some(terrain) = terrain.flatten() {
                let ground = self.landscape.terrain(terrain).height_at(inner.transform.translation.truncate());
                inner.transform.translation.z = ground + f64::from(placement.length(at.z));
            }
            inner.add_prefix(&format!("{name}/"));
            (inner.name, inner.file_id, inner.is_in_prefab) = (Some(placement.name(&name)), id, true);

            let (first, names_before) = (self.validator.diagnostics.len(), self.name_count());
            self.add_file(file.clone(), site, &inner);
            self.validator.multiplier = 0;
            // Copies that name no node or gate may share a name.
            if self.name_count() > names_before && !self.validator.has_stopped() {
                let named_at = if batch.name.is_some() { &batch.site } else { site };
                if let Err(clash) = self.copy_names.insert(placement.name(&name), named_at) {
                    // The clash is the cause of any errors about this copy's nodes and gates, so it replaces them.
                    self.validator.diagnostics.truncate(first);
                    self.validator.report(clash);
                }
            }
            // Stop at the first copy with an error, since the next copies would repeat it.
            if self.validator.has_errors_since(first) || self.validator.has_stopped() {
                let (name, line) = (placement.name(&name), batch.site.line());
                let help = format!("in the copy `{name}`, placed at {}:{line}", site.source.path);
                for error in self.validator.diagnostics[first..].iter_mut().filter(|it| it.severity == Severity::Error)
                {
                    error.help.get_or_insert_with(|| help.clone());
                }
                self.validator.is_incomplete = true;
                break;
            }
            // Drop this copy's warnings if they equal those of the first copy.
            let diagnostics = &mut self.validator.diagnostics;
            let first_warnings = first_warnings.get_or_insert(first..diagnostics.len()).clone();
            if number > 1 && diagnostics[first_warnings] == diagnostics[first..] {
                diagnostics.truncate(first);
            }
        }
        self.validator.multiplier = multiplier;
        self.files.import_stack.pop();
        Some(())
    }

    /// Returns how many times a node or a gate has been given a name.
    fn name_count(&self) -> usize {
        self.nodes.name_count + self.links.gates.declaration_count
    }

    /// Resolves names, runs the checks that need the whole map, and assembles it.
    fn finish(self, whole_file: &Span) -> Option<Map> {
        let Loader {
            validator,
            files,
            mut geometry,
            landscape,
            mut nodes,
            mut links,
            entities,
            hulls,
            expectations,
            ..
        } = self;
        let for_all_hulls =
            (nodes.list.len() + links.override_count() + entities.len()).saturating_mul(hulls.list.len());
        let checked = limits::HULLS.check(hulls.list.len()).and(limits::FOR_ALL_HULLS.check(for_all_hulls));
        checked.map_err(|why| validator.stop(Diagnostic::over_limit(whole_file, why))).ok()?;
        let Resolved { entities, connectors, sites: entity_sites, mut records, falling } =
            entities.resolve(&hulls, &links, &nodes, validator);
        let checked = limits::CONNECTORS.check(connectors.iter().map(|connector| connector.hulls.len()).sum::<usize>());
        checked.map_err(|why| validator.stop(Diagnostic::over_limit(whole_file, why))).ok()?;

        // Overrides and expectations may name the nodes that are made for entities, so the level is needed first.
        let built = (!validator.has_errors_since(0)).then(|| {
            let solids = TiledSolids::new(geometry.pack_into(landscape.tiles), geometry.sources.len());
            let GeometryBuilder { water, areas, sources, mesh_placements, hull_rules, .. } = geometry;
            let hull_rules = HullRules { inverted_player_locks: links.gates.inverted_player_locks(), ..hull_rules };
            let (gates, gate_solids, decks) = links.gates.finish();
            let starts =
                entities.list.iter().filter(|entity| entity.kind == EntityKind::Start).map(|start| start.min).collect();
            let (frame, settings) = (hulls.frame, hulls.settings());
            let header = Header { frame, settings, hulls: hulls.list.clone(), gates, hull_rules, entities };
            let mut level = Level::new(header, Geometry { solids, gate_solids, decks, water, areas, starts });
            falling.into_iter().for_each(|item| drop_to_the_floor(&mut level, item));
            let label = |solid: u32| {
                let SolidSource { name, origin } = &sources[solid as usize];
                format!("{name} ({})", origin.show(&files.inputs.record))
            };
            let made = connectors::link(&mut level, &connectors, (&entity_sites, &mut records), &label, &mut nodes);
            (level, made, sources, mesh_placements)
        });
        validator.is_incomplete |= built.is_none() && !connectors.is_empty();
        let (overrides, gates) = links.resolve(&nodes, &hulls, validator);
        let entities = built.as_ref().map(|(level, ..)| &level.header.entities);
        let (expectations, suppressions) =
            expectations::resolve(expectations, &nodes, &hulls, &gates, entities, validator);
        let (level, Linked { links: made_links, warnings: broken_entities }, solids, mesh_placements) =
            built.filter(|_| !validator.has_errors_since(0))?;
        let checked = workload::check(&overrides, &nodes, &hulls, &level.solids.contents, &solids, files.inputs);
        checked.map_err(|error| validator.stop(error)).ok()?;

        let (node_sites, hulls_are_preset) = (nodes.sites, hulls.are_preset);
        let notes = Annotations {
            files: files.into_placed_files(),
            node_sites,
            entity_sites,
            broken_entities,
            overrides,
            expectations,
            suppressions,
            mesh_placements,
            hulls_are_preset,
        };
        Some(Map {
            nodes: NodeTable::new(nodes.list, &level.header),
            level,
            solids,
            entities: records,
            made_links,
            notes,
        })
    }
}

/// The fields that decide how much an import or a mesh adds: its path, its material, and whether it takes nodes.
type ImportKey = (String, Option<Material>, Option<bool>);

fn import_key(shape: &Shape) -> Option<ImportKey> {
    match shape {
        Shape::Mesh { path, material, .. } => Some((path.clone(), *material, None)),
        Shape::Import { path, material, nodes, materials, models, .. } if materials.is_empty() && models.is_empty() => {
            Some((path.clone(), *material, Some(*nodes)))
        }
        _ => None,
    }
}
