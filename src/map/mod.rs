//! Loads a map and all that it imports, and checks it once. Later stages take a [`Map`] and check nothing.

mod areas;
mod claims;
mod gates;
mod hulls;
mod nodes;
mod overrides;
mod placement;
mod shapes;

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

pub(crate) use claims::{Expectation, Intent};
pub(crate) use overrides::{Effect, Override};

use crate::collision::SolidSet;
use crate::diagnostic::{Code, Diagnostic, Severity, Span};
use crate::geometry::{Frame, Hull, MAX_COORDINATE};
use crate::graph::{Areas, Header, Node, NodeId, Origin, SolidSource};
use crate::import::{self, Inputs, MapFormat};
use crate::schema::{self, MapFile, SettingsSpec, Site, Source};
use placement::Placement;

/// Imports that import can multiply without end.
const MAX_IMPORTS: usize = 10_000;
const MAX_IMPORT_DEPTH: usize = 32;

/// A map with resolved names, numbers in range and Z-up geometry.
pub(crate) struct Map {
    pub header: Header,
    pub nodes: Vec<Node>,
    pub level: SolidSet,
    pub gate_solids: SolidSet,
    pub solids: Vec<SolidSource>,
    pub areas: Areas,
    pub notes: Annotations,
}

/// What a map says beyond the level and its nodes, and where it says it.
pub(crate) struct Annotations {
    pub node_sites: Vec<Site>,
    /// In the order written, imported ones first.
    pub overrides: Vec<Override>,
    pub expectations: Vec<Expectation>,
    pub intents: Vec<Intent>,
    /// Whether the hulls are a game's stock set, most of which a given map has no use for.
    pub hulls_are_preset: bool,
}

impl From<&Site> for Origin {
    fn from(site: &Site) -> Origin {
        Origin { file: site.source.input, line: site.line() }
    }
}

struct Loader<'a> {
    inputs: &'a mut Inputs,
    diagnostics: &'a mut Vec<Diagnostic>,
    frame: Frame,
    /// The files being read, outermost first.
    lineage: Vec<PathBuf>,
    imports: usize,
    /// Whether a file or an item could not be read, so that a name that seems unknown may only be lost.
    incomplete: bool,
    settings: SettingsSpec,
    level: SolidSet,
    solids: Vec<SolidSource>,
    areas: Areas,
    gates: gates::Gates,
    nodes: Vec<Node>,
    node_sites: Vec<Site>,
    node_names: HashMap<String, NodeId>,
    overrides: Vec<overrides::Unresolved>,
    claims: claims::Unresolved,
    hulls_are_preset: bool,
}

/// Reads the map called `name` in the inputs' folder. Gives `None` if any diagnostic is an error.
pub(crate) fn load(name: &str, inputs: &mut Inputs, diagnostics: &mut Vec<Diagnostic>) -> Option<Map> {
    let whole_file = Span::line(&name.into(), 0);
    let mut loader = Loader {
        lineage: vec![inputs.identity(name)],
        inputs,
        diagnostics,
        frame: Frame::default(),
        imports: 0,
        incomplete: false,
        settings: SettingsSpec::default(),
        level: SolidSet::default(),
        solids: Vec::new(),
        areas: Areas::default(),
        gates: gates::Gates::default(),
        nodes: Vec::new(),
        node_sites: Vec::new(),
        node_names: HashMap::new(),
        overrides: Vec::new(),
        claims: claims::Unresolved::default(),
        hulls_are_preset: false,
    };
    let file = loader.read_map(name, &whole_file, &import::MaterialRules::default())?;
    loader.frame = Frame { units: file.units, up: file.up };
    let hulls = loader.absorb(file, &Placement::root(loader.frame));
    loader.finish(hulls, &whole_file)
}

impl Loader<'_> {
    fn read(&mut self, path: &str, named_at: &Span) -> Option<Arc<Source>> {
        let error = match self.inputs.source(path) {
            Ok(source) => return Some(source),
            Err(error) => error,
        };
        let why = if error.kind() == std::io::ErrorKind::NotFound {
            "there is no such file".to_owned()
        } else {
            error.to_string()
        };
        let hint = (named_at.line > 0).then(|| "a path is relative to the file that names it".to_owned());
        self.diagnostics
            .push(Diagnostic::error(Code::MissingFile, named_at, format!("cannot read {path}: {why}")).with_hint(hint));
        None
    }

    fn read_map(&mut self, path: &str, named_at: &Span, rules: &import::MaterialRules) -> Option<MapFile> {
        let known = self.diagnostics.len();
        let file = self.read(path, named_at).and_then(|source| match MapFormat::of(path) {
            Some(MapFormat::Ron) => schema::parse(&source, self.diagnostics),
            Some(MapFormat::Vmf) => import::vmf::read(&source, rules, self.inputs, self.diagnostics),
            None => {
                let message = format!("{path} is not in a map format that nodegraph reads");
                self.diagnostics.push(Diagnostic::error(Code::BadValue, named_at, message).help(MapFormat::HINT));
                None
            }
        });
        self.incomplete |= self.diagnostics[known..].iter().any(|found| found.severity == Severity::Error);
        file
    }

    /// Adds all that a file holds. Gives its hulls: its own or, if it has none, those of its imports.
    fn absorb(&mut self, file: MapFile, placement: &Placement) -> Vec<Hull> {
        let mut imported: Vec<Hull> = Vec::new();
        for shape in file.geometry {
            for hull in self.add_shape(shape, placement, None) {
                if imported.iter().all(|known| known.name != hull.name) {
                    imported.push(hull);
                }
            }
        }
        file.settings.iter().for_each(|settings| self.add_settings(settings, placement));
        file.movables.into_iter().for_each(|movable| self.add_movable(movable, placement));
        file.nodes.into_iter().for_each(|node| self.add_node(node, placement));
        file.links.into_iter().for_each(|link| self.add_link(link, placement));
        file.areas.into_iter().for_each(|area| self.add_area(area, placement));
        self.claims.add(file.expect, file.intended, placement);
        if file.hulls.is_empty() {
            return imported;
        }
        self.hulls_are_preset = file.hulls_are_preset;
        self.hulls(file.hulls, placement)
    }

    fn import(
        &mut self,
        path: &str,
        site: &Site,
        place: impl FnOnce(Frame) -> Placement,
        rules: &import::MaterialRules,
    ) -> Vec<Hull> {
        let (identity, span) = (self.inputs.identity(path), site.field("path"));
        self.imports += 1;
        let refusal = match () {
            () if self.lineage.contains(&identity) => Some(format!("{path} imports itself")),
            () if self.lineage.len() > MAX_IMPORT_DEPTH => {
                Some(format!("imports nest more than {MAX_IMPORT_DEPTH} deep"))
            }
            () => (self.imports > MAX_IMPORTS).then(|| format!("the map makes more than {MAX_IMPORTS} imports")),
        };
        if let Some(message) = refusal {
            self.incomplete = true;
            self.diagnostics.push(Diagnostic::error(Code::BadValue, &span, message));
            return Vec::new();
        }
        let Some(file) = self.read_map(path, &span, rules) else { return Vec::new() };
        let placement = place(Frame { units: file.units, up: file.up });
        self.lineage.push(identity);
        let hulls = self.absorb(file, &placement);
        self.lineage.pop();
        hulls
    }

    fn finish(mut self, mut hulls: Vec<Hull>, whole_file: &Span) -> Option<Map> {
        if hulls.is_empty() {
            hulls.push(hulls::default_hull(self.frame));
        }
        if self.nodes.is_empty() && !self.incomplete {
            let error = Diagnostic::error(Code::NoNodes, whole_file, "the map has no nodes");
            self.diagnostics
                .push(error.help("add some: `nodes: [Ground(at: (0, 0, 0))]` in RON, or info_node entities in Hammer"));
        }
        let overrides = self.resolve_overrides(&hulls);
        let (expectations, intents) = self.resolve_claims(&hulls);
        if self.diagnostics.iter().any(|found| found.severity == Severity::Error) {
            return None;
        }
        let settings = hulls::settings(self.settings, self.frame);
        let (gates, gate_solids) = self.gates.finish();
        Some(Map {
            header: Header { frame: self.frame, settings, hulls, gates },
            nodes: self.nodes,
            level: self.level,
            gate_solids,
            solids: self.solids,
            areas: self.areas,
            notes: Annotations {
                node_sites: self.node_sites,
                overrides,
                expectations,
                intents,
                hulls_are_preset: self.hulls_are_preset,
            },
        })
    }

    /// Reports a bad field unless `holds`, and gives `holds`.
    fn require(&mut self, holds: bool, site: &Site, field: &str, rule: &str) -> bool {
        if !holds {
            self.diagnostics.push(Diagnostic::error(
                Code::BadValue,
                &site.field(field),
                format!("`{field}` must be {rule}"),
            ));
        }
        holds
    }

    fn require_in_range(&mut self, values: &[f32], site: &Site, field: &str) -> bool {
        let holds = values.iter().all(|value| value.abs() <= MAX_COORDINATE);
        holds || self.require(false, site, field, &format!("finite, and within {MAX_COORDINATE} of zero"))
    }

    fn require_amount(&mut self, value: Option<f32>, site: &Site, field: &str) -> bool {
        let holds = value.is_none_or(|value| (0.0..=MAX_COORDINATE).contains(&value));
        holds || self.require(false, site, field, &format!("from 0 to {MAX_COORDINATE}"))
    }
}
