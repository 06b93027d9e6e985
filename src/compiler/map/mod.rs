//! Loads a map and all that it imports, and checks it once. Later stages take a [`Map`] and check nothing.

mod areas;
mod blocks;
mod expectations;
mod files;
mod gates;
mod hulls;
mod landscape;
mod links;
mod mesh_cache;
mod nodes;
mod patch;
mod placement;
mod prefabs;
mod primitives;
mod shapes;
mod tile_density;
mod validator;
mod workload;

use std::collections::{BTreeMap, HashMap};
use std::io;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

pub(crate) use expectations::{Expectation, ExpectedTrip, Suppression};
pub(crate) use links::{Effect, Override};
pub(crate) use mesh_cache::{MeshCache, Shelves};

use crate::base::collision::{PackedTile, SolidSet, TiledSolids, Tiles};
use crate::base::diagnostic::{Code, Diagnostic, Severity, Span};
use crate::base::geometry::{Frame, Hull, MAX_COORDINATE};
use crate::compiler::import::{self, Inputs, MapFormat};
use crate::compiler::limits;
use crate::compiler::schema::{LinkSpec, Located, MapFile, SettingsSpec, Source, SourceRange};
use crate::runtime::graph::{Node, NodeId, NodeTable, Origin, SolidSource};
use crate::runtime::level::{Areas, Geometry, Header, HullRules, Level};
pub(crate) use placement::Fitting;
use placement::Placement;

/// A map with resolved names, numbers in range and Z-up geometry.
pub(crate) struct Map {
    pub level: Level,
    pub nodes: NodeTable,
    /// Indexed by `SolidId`.
    pub solids: Vec<SolidSource>,
    pub notes: Annotations,
}

/// What the caller says of how to read a map.
#[derive(Clone, Default)]
pub(crate) struct Options {
    /// Relative to the map's folder.
    pub games: Vec<String>,
    pub presets: Vec<String>,
    pub allows_no_nodes: bool,
}

impl Options {
    /// What a graph must have been built with to be fresh. The games are not part of it, only the files found in them.
    pub fn summary(&self) -> Vec<String> {
        let presets = self.presets.iter().map(|preset| format!("preset {preset}"));
        presets.chain(self.allows_no_nodes.then(|| "no nodes".to_owned())).collect()
    }
}

/// What a map says beyond the level and its nodes, and where it says it.
pub(crate) struct Annotations {
    pub node_sites: Vec<SourceRange>,
    /// In the order written, imported ones first.
    pub overrides: Vec<Override>,
    pub expectations: Vec<Expectation>,
    pub intents: Vec<Suppression>,
    pub fittings: Vec<Fitting>,
    /// Whether the hulls are a game's stock set, most of which a given map has no use for.
    pub hulls_are_preset: bool,
}

impl From<&SourceRange> for Origin {
    fn from(site: &SourceRange) -> Origin {
        Origin { file: site.source.input, line: site.line() }
    }
}

struct Loader<'a> {
    inputs: &'a mut Inputs,
    diagnostics: &'a mut Vec<Diagnostic>,
    frame: Frame,
    /// The files being read, outermost first.
    import_stack: Vec<PathBuf>,
    imports: files::Imports,
    copies: prefabs::Tally,
    /// Whether a file or an item could not be read, so that a name that seems unknown may only be lost.
    incomplete: bool,
    is_past_a_limit: bool,
    totals: validator::Totals,
    settings: SettingsSpec,
    /// The solids that have no tiles of their own.
    level: SolidSet,
    tiles: Tiles,
    /// Of terrains and scatters.
    generated_tiles: usize,
    /// The index of the latest terrain of each name.
    terrain_names: BTreeMap<String, usize>,
    shelves: &'a mut Shelves,
    water: SolidSet,
    solids: Vec<SolidSource>,
    areas: Areas,
    starts: Vec<[f32; 3]>,
    gates: gates::Gates,
    hull_rules: HullRules,
    /// The map's own, if the caller's presets have taken their place.
    replaced_hulls: Vec<Hull>,
    nodes: Vec<Node>,
    node_sites: Vec<SourceRange>,
    node_names: HashMap<String, NodeId>,
    /// Each name, with the file whose patch removed it.
    removed_nodes: HashMap<String, Arc<str>>,
    fittings: Vec<Fitting>,
    overrides: Vec<links::Unresolved>,
    claims: expectations::Unresolved,
    hulls_are_preset: bool,
}

/// Reads the map called `name` in the inputs' folder. Gives `None` if any diagnostic is an error.
pub(crate) fn load(
    name: &str,
    options: &Options,
    shelves: &mut Shelves,
    inputs: &mut Inputs,
    diagnostics: &mut Vec<Diagnostic>,
) -> Option<Map> {
    let whole_file = Span::line(&name.into(), 0);
    for game in options.games.iter().filter(|game| !inputs.folder.join(game).is_dir()) {
        let message = format!("the game folder {} is not there", inputs.folder.join(game).display());
        diagnostics.push(Diagnostic::error(Code::MissingFile, &whole_file, message));
    }
    let loader = Loader {
        import_stack: vec![inputs.identity(name)],
        inputs,
        diagnostics,
        frame: Frame::default(),
        imports: files::Imports::of(name),
        copies: prefabs::Tally::default(),
        tiles: Tiles::default(),
        generated_tiles: 0,
        terrain_names: BTreeMap::new(),
        shelves,
        incomplete: false,
        is_past_a_limit: false,
        totals: validator::Totals::default(),
        settings: SettingsSpec::default(),
        level: SolidSet::default(),
        water: SolidSet::default(),
        solids: Vec::new(),
        areas: Areas::default(),
        starts: Vec::new(),
        gates: gates::Gates::default(),
        hull_rules: HullRules::default(),
        replaced_hulls: Vec::new(),
        nodes: Vec::new(),
        node_sites: Vec::new(),
        node_names: HashMap::new(),
        removed_nodes: HashMap::new(),
        fittings: Vec::new(),
        overrides: Vec::new(),
        claims: expectations::Unresolved::default(),
        hulls_are_preset: false,
    };
    let map = loader.load(options, &whole_file);
    validator::cut_short(diagnostics, &whole_file).and(map)
}

impl Loader<'_> {
    fn load(mut self, options: &Options, whole_file: &Span) -> Option<Map> {
        let file = self.read_map(&whole_file.file, whole_file, &import::ImportRules::default())?;
        self.frame = Frame { units: file.units, up: file.up };
        let site = Source::without_text(&whole_file.file, 0).start();
        let mut hulls = self.add_file(file, &Placement::root(self.frame), &site);
        if !options.presets.is_empty() {
            let presets = options.presets.iter().map(|name| Located { value: name.clone(), site: site.clone() });
            let stock = self.hulls(presets.collect(), Vec::new(), &Placement::root(self.frame));
            self.replaced_hulls = std::mem::replace(&mut hulls, stock);
        }
        self.goes_on().then_some(())?;
        if self.nodes.is_empty() && !self.incomplete && !options.allows_no_nodes {
            let advice = import::Advice {
                ron: "add some, such as `nodes: [Ground(at: (0, 0, 0))]`; `nodegraph suggest` proposes them",
                entities: "place `info_node` entities, or let `nodegraph suggest` propose nodes",
                gltf: "add empties whose names start with `ng_node`, or let `nodegraph suggest` propose nodes",
            };
            self.diagnostics.push(Diagnostic::error(Code::NoNodes, whole_file, "the map has no nodes").advise(&advice));
        }
        self.finish(hulls, whole_file)
    }

    /// What was read, or else a diagnostic.
    fn opened<T>(&mut self, read: io::Result<T>, path: &str, named_at: &Span) -> Option<T> {
        let error = match read {
            Ok(file) => return Some(file),
            Err(error) => error,
        };
        let why = if error.kind() == io::ErrorKind::NotFound {
            "there is no such file".to_owned()
        } else {
            error.to_string()
        };
        let code = import::code_of(&error);
        let is_lost = named_at.line > 0 && code == Code::MissingFile;
        let hint = is_lost.then(|| "a path is relative to the file that names it".to_owned());
        self.diagnostics.push(Diagnostic::error(code, named_at, format!("cannot read {path}: {why}")).with_help(hint));
        self.is_past_a_limit |= code == Code::OverLimit;
        None
    }

    /// Counts the work as reading and parsing.
    fn reading<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let (start, known) = (Instant::now(), self.diagnostics.len());
        let read = work(self);
        self.inputs.reading_time += start.elapsed();
        self.is_past_a_limit |= self.diagnostics[known..].iter().any(|found| found.code == Code::OverLimit);
        read
    }

    fn read_map(&mut self, path: &str, named_at: &Span, rules: &import::ImportRules) -> Option<MapFile> {
        let known = self.diagnostics.len();
        let file = match MapFormat::of(path) {
            Some(format) => {
                let read = self.reading(|loader| format.read(path, rules, loader.inputs, loader.diagnostics));
                self.opened(read, path, named_at).flatten()
            }
            None => {
                let message = format!("{path} is not in a map format that nodegraph reads");
                self.diagnostics.push(Diagnostic::error(Code::BadValue, named_at, message).help(MapFormat::HINT));
                None
            }
        };
        self.incomplete |= self.has_errors_since(known);
        file
    }

    /// Adds all that a file holds. Gives its hulls: its own or, if it has none, those of its imports.
    fn add_file(&mut self, file: MapFile, placement: &Placement, named_at: &SourceRange) -> Vec<Hull> {
        let (mut imported, first_node) = (Vec::<Hull>::new(), self.nodes.len());
        if !self.goes_on() || self.count_file(&file, placement, named_at).is_none() {
            return imported;
        }
        let mut repeats = validator::Repeats::of(&file.geometry);
        self.each(file.geometry, |loader, shape| {
            for hull in loader.add_counting_repeats(shape, placement, &mut repeats) {
                // One too many is enough for a refusal, unless the file's own hulls replace them.
                if limits::HULLS.check(imported.len()).is_ok() && imported.iter().all(|known| known.name != hull.name) {
                    imported.push(hull);
                }
            }
        });
        self.patch(file.patch, first_node, placement);
        // A prefab's settings and hulls serve only for checking it alone.
        for settings in file.settings.iter().filter(|_| !placement.is_in_prefab) {
            self.add_settings(settings, placement);
        }
        self.each(file.movables, |loader, movable| loader.add_movable(movable, placement));
        self.each(file.nodes.into_iter().filter(|_| placement.takes_nodes), |loader, node| {
            loader.add_node(node, placement)
        });
        let is_taken = |link: &Located<LinkSpec>| {
            placement.takes_links && (placement.takes_nodes || matches!(link.value, LinkSpec::Controller { .. }))
        };
        self.each(file.links.into_iter().filter(is_taken), |loader, link| loader.add_link(link, placement));
        file.other_locks.iter().for_each(|name| self.gates.give_other_lock(&placement.name(name)));
        self.each(file.areas, |loader, area| loader.add_area(area, placement));
        self.each(file.hurts, |loader, hurt| loader.add_hurt(hurt, placement));
        self.each(file.starts, |loader, Located { value, site }| {
            let at = loader.frame.up.to_map_axes(placement.point(value));
            if loader.require_in_range(&at, &site, "origin") {
                loader.starts.push(at);
            }
        });
        if placement.takes_nodes && placement.takes_links {
            let (nodes, files) = (first_node..self.nodes.len(), &self.imports.paths[placement.file..]);
            self.claims.add(file.expect, file.intended, placement, nodes, files);
        }
        if placement.is_in_prefab || file.hulls.is_empty() && file.presets.is_empty() {
            return imported;
        }
        let hulls = self.hulls(file.presets, file.hulls, placement);
        self.hulls_are_preset |= file.hulls_are_preset;
        hulls
    }

    /// Stops once a limit is passed.
    fn each<T>(&mut self, items: impl IntoIterator<Item = T>, mut add: impl FnMut(&mut Self, T)) {
        for item in items {
            if !self.goes_on() {
                break;
            }
            add(self, item);
        }
    }

    fn finish(mut self, mut hulls: Vec<Hull>, whole_file: &Span) -> Option<Map> {
        if hulls.is_empty() {
            hulls.push(hulls::default_hull(self.frame));
        }
        let for_all_hulls = (self.nodes.len() + self.overrides.len()).saturating_mul(hulls.len());
        let checked = limits::HULLS.check(hulls.len()).and(limits::FOR_ALL_HULLS.check(for_all_hulls));
        checked.map_err(|why| self.refuse(Diagnostic::over_limit(whole_file, why))).ok()?;
        let overrides = self.resolve_overrides(&hulls);
        let (expectations, intents) = self.resolve_claims(&hulls);
        if self.has_errors_since(0) {
            return None;
        }
        let settings = hulls::settings(self.settings, self.frame);
        self.check_workload(&hulls, settings, &overrides).map_err(|error| self.refuse(error)).ok()?;
        self.tiles.packed.extend(PackedTile::cover(&self.level));
        let hull_rules = HullRules { other_locks: self.gates.other_locks(), ..self.hull_rules };
        let (gates, gate_solids, decks) = self.gates.finish();
        let header = Header { frame: self.frame, settings, hulls, gates, hull_rules };
        let (nodes, solids) = (NodeTable::new(self.nodes, &header), TiledSolids::new(self.tiles, self.solids.len()));
        let geometry =
            Geometry { solids, gate_solids, decks, water: self.water, areas: self.areas, starts: self.starts };
        Some(Map {
            level: Level::new(header, geometry, nodes.bounds()),
            nodes,
            solids: self.solids,
            notes: Annotations {
                node_sites: self.node_sites,
                overrides,
                expectations,
                intents,
                fittings: self.fittings,
                hulls_are_preset: self.hulls_are_preset,
            },
        })
    }

    fn has_errors_since(&self, known: usize) -> bool {
        self.diagnostics[known..].iter().any(|found| found.severity == Severity::Error)
    }

    /// The name that may have been meant. Looking reads every name, which would make a large map with many slips, or
    /// with a long one, slow to refuse.
    fn suggest<'n>(&self, given: &str, known: impl IntoIterator<Item = &'n str>) -> Option<String> {
        (self.diagnostics.len() < 50 && given.len() <= 128).then(|| crate::base::wording::suggest(given, known))?
    }

    /// Reports a bad field unless `holds`, and gives `holds`.
    fn require(&mut self, holds: bool, site: &SourceRange, field: &str, rule: &str) -> bool {
        if !holds {
            self.diagnostics.push(Diagnostic::error(
                Code::BadValue,
                &site.field(field),
                format!("`{field}` must be {rule}"),
            ));
        }
        holds
    }

    fn require_in_range(&mut self, values: &[f32], site: &SourceRange, field: &str) -> bool {
        let holds = values.iter().all(|value| value.abs() <= MAX_COORDINATE);
        holds || self.require(false, site, field, &format!("finite, and within {MAX_COORDINATE} of zero"))
    }

    fn require_amount(&mut self, value: Option<f32>, site: &SourceRange, field: &str) -> bool {
        let holds = value.is_none_or(|value| (0.0..=MAX_COORDINATE).contains(&value));
        holds || self.require(false, site, field, &format!("from 0 to {MAX_COORDINATE}"))
    }
}
