//! What the mapper claims about the finished graph: `expect` and `intended`.

use std::cell::LazyCell;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::Arc;

use glam::Vec3;

use super::{Loader, Placement};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::geometry::Hull;
use crate::base::wording;
use crate::compiler::limits;
use crate::compiler::schema::{CoverageSpec, ExpectSpec, IntentSpec, Located, PlaceSpec, SourceRange};
use crate::runtime::graph::{Node, NodeId};
use crate::runtime::level::{GateId, HullId};
use crate::runtime::route::{Place, Request, Traveller};

/// The findings that a mapper may mean.
const INTENDABLE: [Code; 14] = [
    Code::Island,
    Code::Trap,
    Code::NodeInSolid,
    Code::NodeNoFloor,
    Code::NodeOnMovable,
    Code::DuplicateNode,
    Code::ForcedLinkBlocked,
    Code::IdleSwitch,
    Code::BadShape,
    Code::MissingCollision,
    Code::Bottleneck,
    Code::TightLink,
    Code::SwitchBypass,
    Code::NeedlessNodes,
];

pub(crate) enum Expectation {
    Trip(Box<ExpectedTrip>),
    #[cfg(feature = "navmesh")]
    Coverage {
        hull: HullId,
        at_least: f32,
        seeds: Vec<[f32; 3]>,
        site: SourceRange,
    },
}

impl Expectation {
    pub fn places(&self) -> Vec<&Place> {
        match self {
            Expectation::Trip(trip) => vec![&trip.request.from, &trip.request.to],
            #[cfg(feature = "navmesh")]
            Expectation::Coverage { .. } => Vec::new(),
        }
    }
}

pub(crate) struct ExpectedTrip {
    pub request: Request,
    pub arrives: bool,
    pub max_length: Option<f32>,
    /// Each with whether it is to be open.
    pub gates: Vec<(GateId, bool)>,
    pub site: SourceRange,
}

pub(crate) struct Suppression {
    pub code: Code,
    pub node: Option<NodeId>,
    pub hulls: Option<Vec<String>>,
    /// For a prefab's that names no node, which must not silence the map round it.
    pub within: Option<PrefabParts>,
    pub site: SourceRange,
}

/// What one file of a prefab brings to the map, over all its copies.
pub(crate) struct PrefabParts {
    /// In order.
    nodes: Vec<Range<usize>>,
    files: Arc<[String]>,
}

impl PrefabParts {
    pub fn account_for(&self, finding: &Diagnostic) -> bool {
        let is_own = |node: usize| {
            let copy = self.nodes.partition_point(|ids| ids.end <= node);
            self.nodes.get(copy).is_some_and(|ids| ids.contains(&node))
        };
        if finding.nodes.is_empty() {
            self.files.contains(&finding.file)
        } else {
            finding.nodes.iter().all(|&node| is_own(node as usize))
        }
    }
}

#[derive(Default)]
pub(super) struct Unresolved {
    expectations: Vec<(Located<ExpectSpec>, Placement)>,
    intents: Vec<(Located<IntentSpec>, Placement)>,
    /// The intents of prefabs that name no node, by the id of their file and their place in it.
    blankets: BTreeMap<(usize, usize), (Located<IntentSpec>, Placement, PrefabParts)>,
}

impl Unresolved {
    /// The nodes and the files are the claiming file's own, with those that it imports.
    pub fn add(
        &mut self,
        expect: Vec<Located<ExpectSpec>>,
        intended: Vec<Located<IntentSpec>>,
        placement: &Placement,
        nodes: Range<usize>,
        files: &[String],
    ) {
        // Coverage is a share of the whole level, which a prefab cannot speak for.
        let is_taken =
            |spec: &Located<ExpectSpec>| !(placement.is_in_prefab && matches!(spec.value, ExpectSpec::Coverage(_)));
        self.expectations.extend(expect.into_iter().filter(is_taken).map(|spec| (spec, placement.clone())));
        let files = LazyCell::new(|| Arc::<[String]>::from(files));
        for (index, spec) in intended.into_iter().enumerate() {
            if placement.is_in_prefab && spec.value.at.is_none() {
                let first = || (spec, placement.clone(), PrefabParts { nodes: Vec::new(), files: files.clone() });
                let (.., parts) = self.blankets.entry((placement.file, index)).or_insert_with(first);
                parts.nodes.push(nodes.clone());
            } else {
                self.intents.push((spec, placement.clone()));
            }
        }
    }

    pub fn blanket_count(&self) -> usize {
        self.blankets.values().map(|(.., parts)| parts.nodes.len()).sum()
    }

    /// The nodes after it move down by one.
    pub fn remove_node(&mut self, node: NodeId) {
        let moved = |bound: usize| bound - usize::from(node.index() < bound);
        for ids in self.blankets.values_mut().flat_map(|(.., parts)| &mut parts.nodes) {
            *ids = moved(ids.start)..moved(ids.end);
        }
    }
}

impl Loader<'_> {
    pub(super) fn resolve_claims(&mut self, hulls: &[Hull]) -> (Vec<Expectation>, Vec<Suppression>) {
        let (Unresolved { expectations, intents, blankets }, gates) =
            (std::mem::take(&mut self.claims), self.gates.ids());
        let measures = expectations.iter().filter(|(spec, _)| matches!(spec.value, ExpectSpec::Coverage(_)));
        for (count, (spec, _)) in (1_usize..).zip(measures) {
            self.within(limits::COVERAGE_EXPECTATIONS.check(count), &spec.site);
        }
        // Each position is held against every node.
        let mut placed = intents.iter().filter(|(spec, _)| matches!(spec.value.at, Some(PlaceSpec::Position(_))));
        if placed.any(|(spec, _)| self.count_comparisons(self.nodes.len(), &spec.site).is_none()) {
            return Default::default();
        }
        let blankets = blankets.into_values().map(|(spec, placement, parts)| (spec, placement, Some(parts)));
        let intents = intents.into_iter().map(|(spec, placement)| (spec, placement, None)).chain(blankets);
        (
            expectations
                .into_iter()
                .filter_map(|(spec, placement)| self.expectation(spec, &placement, hulls, &gates))
                .collect(),
            intents.filter_map(|(spec, placement, within)| self.intent(spec, &placement, within, hulls)).collect(),
        )
    }

    fn expectation(
        &mut self,
        spec: Located<ExpectSpec>,
        placement: &Placement,
        hulls: &[Hull],
        gates: &BTreeMap<String, GateId>,
    ) -> Option<Expectation> {
        let (arrives, site) = (matches!(spec.value, ExpectSpec::Route(_)), spec.site);
        let trip = match spec.value {
            ExpectSpec::Route(trip) | ExpectSpec::NoRoute(trip) => trip,
            ExpectSpec::Coverage(spec) => return self.expected_coverage(spec, site, placement, hulls),
        };
        let (from, to) =
            (self.place(&trip.from, placement, &site, "from"), self.place(&trip.to, placement, &site, "to"));
        let hull = self.expected_hull(trip.hull, &site, placement, hulls);
        self.require_amount(trip.max_length, &site, "max_length");
        self.require(arrives || trip.max_length.is_none(), &site, "max_length", "left out of a `NoRoute`");

        let mut states = Vec::new();
        for (field, names) in [("open", &trip.open), ("shut", &trip.shut)] {
            let span = LazyCell::new(|| site.field(field));
            for name in names.iter().map(|name| placement.name(name)) {
                states.extend(gates.get(&name).map(|&gate| (gate, field == "open")));
                if !gates.contains_key(&name) && !self.incomplete && self.goes_on() {
                    let error = Diagnostic::error(Code::UnknownGate, &span, format!("no gate is called `{name}`"));
                    let hint = self.suggest(&name, gates.keys().map(String::as_str));
                    self.diagnostics.push(error.with_help(hint));
                }
            }
        }
        let shut = BTreeSet::from_iter(&trip.shut);
        let is_twice = trip.open.iter().any(|name| shut.contains(name));
        self.require(!is_twice, &site, "shut", "other gates than those in `open`");
        self.require(trip.moves.as_ref().is_none_or(|moves| !moves.is_empty()), &site, "moves", "at least one move");
        let moves = trip.moves.map(|moves| moves.into_iter().collect());
        let traveller = Traveller { hull: hull?, moves, keys: trip.keys, ..Traveller::default() };
        let max_length = trip.max_length.map(|length| placement.length(length));
        let request = Request::new(from?, to?).by(traveller);
        Some(Expectation::Trip(Box::new(ExpectedTrip { request, arrives, max_length, gates: states, site })))
    }

    /// The importing map may have replaced the hull that an imported expectation is about.
    fn expected_hull(
        &mut self,
        name: Option<String>,
        site: &SourceRange,
        placement: &Placement,
        hulls: &[Hull],
    ) -> Option<HullId> {
        let Some(name) = name else { return Some(HullId::default()) };
        self.hull_named(hulls, &name, (!placement.is_imported).then(|| site.field("hull")).as_ref())
    }

    #[cfg(feature = "navmesh")]
    fn expected_coverage(
        &mut self,
        spec: CoverageSpec,
        site: SourceRange,
        placement: &Placement,
        hulls: &[Hull],
    ) -> Option<Expectation> {
        let hull = self.expected_hull(spec.hull, &site, placement, hulls)?;
        let seeds: Vec<[f32; 3]> =
            spec.seeds.iter().map(|&at| self.frame.up.to_map_axes(placement.point(at))).collect();
        let walks = hulls.get(hull.index())?.moves.contains(crate::base::geometry::Move::Walk);
        let is_valid = self.require((0.0..=1.0).contains(&spec.at_least), &site, "at_least", "a share from 0 to 1")
            & self.require(walks, &site, "hull", "one that walks")
            & self.require_in_range(seeds.as_flattened(), &site, "seeds");
        is_valid.then_some(Expectation::Coverage { hull, at_least: spec.at_least, seeds, site })
    }

    #[cfg(not(feature = "navmesh"))]
    fn expected_coverage(
        &mut self,
        _: CoverageSpec,
        site: SourceRange,
        _: &Placement,
        _: &[Hull],
    ) -> Option<Expectation> {
        let error = Diagnostic::error(Code::BadValue, &site.span(), "this build of nodegraph cannot measure coverage");
        self.diagnostics.push(error.help("build it with the `navmesh` feature"));
        None
    }

    fn intent(
        &mut self,
        Located { value: spec, site }: Located<IntentSpec>,
        placement: &Placement,
        within: Option<PrefabParts>,
        hulls: &[Hull],
    ) -> Option<Suppression> {
        let names = INTENDABLE.map(|code| code.to_string());
        let code = names.iter().position(|name| *name == spec.code).map(|index| INTENDABLE[index]);
        if code.is_none() {
            let error = Diagnostic::error(
                Code::BadValue,
                &site.field("code"),
                format!("`{}` is not a finding that can be intended", spec.code),
            );
            self.diagnostics.push(error.with_help(wording::suggest(&spec.code, names.iter().map(String::as_str))));
        }
        if let Some(names) = spec.hulls.as_ref().filter(|_| !placement.is_imported) {
            let named_at = site.field("hulls");
            names.iter().for_each(|name| _ = self.hull_named(hulls, name, Some(&named_at)));
        }
        let node = match spec.at.map(|at| self.place(&at, placement, &site, "at")) {
            None => None,
            Some(Some(Place::Node(node))) => Some(node),
            Some(Some(Place::Position(at))) => {
                let distance = |node: &Node| Vec3::from(node.at).distance(at.into()).to_bits();
                let (nearest, node) = (0..).zip(&self.nodes).min_by_key(|(_, node)| distance(node))?;
                let is_near =
                    f32::from_bits(distance(node)) <= super::hulls::settings(self.settings, self.frame).link_range;
                Some(self.require(is_near, &site, "at", "within link range of a node").then_some(NodeId(nearest))?)
            }
            Some(_) => return None,
        };
        // Missing collision is about no node, but in an editor only a node can carry the mark.
        let node = node.filter(|_| code != Some(Code::MissingCollision));
        Some(Suppression { code: code?, node, hulls: spec.hulls, within, site })
    }

    fn place(&mut self, place: &PlaceSpec, placement: &Placement, site: &SourceRange, field: &str) -> Option<Place> {
        match place {
            PlaceSpec::Name(name) => self.node_named(&placement.name(name), || site.field(field)).map(Place::Node),
            PlaceSpec::Position(at) => {
                let at = self.frame.up.to_map_axes(placement.point(*at));
                self.require_in_range(&at, site, field).then_some(Place::Position(at))
            }
        }
    }
}
