//! Collects and resolves the map's `expect` and `intended` lists, which the audit checks against the finished graph.

use std::cell::LazyCell;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::Range;
use std::sync::Arc;

use glam::Vec3;

use super::gates::GateBuilder;
use super::hulls::HullSettings;
use super::nodes::NodeBuilder;
use super::placement::Placement;
use super::validator::{ItemContext, Validator};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::wording;
use crate::compiler::limits;
use crate::compiler::schema::{CoverageSpec, ExpectSpec, IntentSpec, Located, PlaceSpec, SourceRange, TripSpec};
use crate::runtime::graph::{Node, NodeId};
use crate::runtime::level::{Entities, EntityId, EntityKind, GateId, HullId};
use crate::runtime::route::{Place, Request, Traveller};

/// The findings that `intended` can suppress.
const SUPPRESSIBLE: [Code; 16] = [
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
    Code::Unreachable,
    Code::BrokenEntity,
];

pub(crate) enum Expectation {
    Route(Box<ExpectedRoute>),
    #[cfg(feature = "navmesh")]
    Coverage {
        hull: HullId,
        at_least: f32,
        seeds: Vec<[f32; 3]>,
        site: SourceRange,
    },
}

impl Expectation {
    #[cfg(feature = "navmesh")]
    pub fn site(&self) -> &SourceRange {
        match self {
            Expectation::Route(trip) => &trip.site,
            Expectation::Coverage { site, .. } => site,
        }
    }

    pub fn places(&self) -> Vec<&Place> {
        match self {
            Expectation::Route(trip) => vec![&trip.request.from, &trip.request.to],
            #[cfg(feature = "navmesh")]
            Expectation::Coverage { .. } => Vec::new(),
        }
    }
}

pub(crate) struct ExpectedRoute {
    pub request: Request,
    pub arrives: bool,
    pub max_length: Option<f32>,
    /// Whether the route may go by way of buttons and keys.
    pub uses_buttons: bool,
    /// The gates to set first, each with whether it is open.
    pub gates: Vec<(GateId, bool)>,
    pub site: SourceRange,
}

/// One entry of `intended`.
pub(crate) struct Suppression {
    pub code: Code,
    pub node: Option<NodeId>,
    /// What an entry for `unreachable` or `broken-entity` names, in place of a node.
    pub entity: Option<EntityId>,
    pub hulls: Option<Vec<String>>,
    /// Set if the entry is in a prefab and names no node. It must not suppress findings in the rest of the map.
    pub within: Option<PrefabScope>,
    pub site: SourceRange,
}

/// The nodes and files that one file of a prefab adds to the map, over all its copies.
pub(crate) struct PrefabScope {
    /// One range for each copy, in ascending order.
    nodes: Vec<Range<usize>>,
    files: Arc<[String]>,
}

impl PrefabScope {
    /// Returns whether the finding is about only these nodes or, if it names no node, about one of these files.
    pub fn covers(&self, finding: &Diagnostic) -> bool {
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

/// The entries as written. Their names are resolved after the whole map is loaded.
#[derive(Default)]
pub(super) struct Unresolved {
    expectations: Vec<(Located<ExpectSpec>, Placement)>,
    suppressions: Vec<(Located<IntentSpec>, Placement)>,
    /// The `intended` entries in prefabs that name no node, by file id and index in the list.
    prefab_wide: BTreeMap<(usize, usize), (Located<IntentSpec>, Placement, PrefabScope)>,
}

impl Unresolved {
    /// Adds one file's entries. `nodes` and `files` cover that file and its imports.
    pub fn add(
        &mut self,
        expect: Vec<Located<ExpectSpec>>,
        intended: Vec<Located<IntentSpec>>,
        placement: &Placement,
        nodes: Range<usize>,
        files: &[String],
    ) {
        // Coverage is measured on the whole level, so a prefab's `Coverage` is ignored.
        let is_taken =
            |spec: &Located<ExpectSpec>| !(placement.is_in_prefab && matches!(spec.value, ExpectSpec::Coverage(_)));
        self.expectations.extend(expect.into_iter().filter(is_taken).map(|spec| (spec, placement.clone())));
        let files = LazyCell::new(|| Arc::<[String]>::from(files));
        for (index, spec) in intended.into_iter().enumerate() {
            if placement.is_in_prefab && spec.value.at.is_none() {
                let first = || (spec, placement.clone(), PrefabScope { nodes: Vec::new(), files: files.clone() });
                let (.., scope) = self.prefab_wide.entry((placement.file_id, index)).or_insert_with(first);
                scope.nodes.push(nodes.clone());
            } else {
                self.suppressions.push((spec, placement.clone()));
            }
        }
    }

    pub fn len(&self) -> usize {
        self.expectations.len() + self.suppressions.len()
    }

    pub fn node_range_count(&self) -> usize {
        self.prefab_wide.values().map(|(.., scope)| scope.nodes.len()).sum()
    }

    /// Makes the entries so far follow the nodes that a patch has renamed. The keys are the old names.
    pub fn rename_nodes(&mut self, names: &HashMap<String, String>, is_entity: impl Fn(&str) -> bool) {
        let rename = |place: &mut PlaceSpec, placement: &Placement, may_be_entity: bool| {
            let old = placement.name_in(place).filter(|old| !(may_be_entity && is_entity(old)));
            if let Some(new) = old.and_then(|old| names.get(&old)) {
                *place = PlaceSpec::Renamed(new.clone());
            }
        };
        for (spec, placement) in &mut self.expectations {
            if let ExpectSpec::Route(trip) | ExpectSpec::NoRoute(trip) = &mut spec.value {
                [&mut trip.from, &mut trip.to].into_iter().for_each(|place| rename(place, placement, false));
            }
        }
        for (Located { value: IntentSpec { code, at, .. }, .. }, placement) in &mut self.suppressions {
            at.iter_mut().for_each(|place| rename(place, placement, is_about_entities(code)));
        }
    }

    /// Updates the node ranges after a removal, which lowers all later ids by one.
    pub fn remove_node(&mut self, node: NodeId) {
        let moved = |bound: usize| bound - usize::from(node.index() < bound);
        for ids in self.prefab_wide.values_mut().flat_map(|(.., scope)| &mut scope.nodes) {
            *ids = moved(ids.start)..moved(ids.end);
        }
    }
}

/// Whether the `at` of an `Intended` with this code names an entity, if there is one of that name.
pub(crate) fn is_about_entities(code: &str) -> bool {
    [Code::Unreachable, Code::BrokenEntity].iter().any(|known| known.to_string() == code)
}

/// Replaces the names in the entries with ids. Drops the entries that cannot be resolved. `entities` is
/// `None` after an error.
pub(super) fn resolve(
    Unresolved { expectations, suppressions, prefab_wide }: Unresolved,
    nodes: &NodeBuilder,
    hulls: &HullSettings,
    gates: &GateBuilder,
    entities: Option<&Entities>,
    validator: &mut Validator,
) -> (Vec<Expectation>, Vec<Suppression>) {
    let coverages = expectations.iter().filter(|(spec, _)| matches!(spec.value, ExpectSpec::Coverage(_)));
    for (count, (spec, placement)) in (1_usize..).zip(coverages) {
        validator.item(&spec.site, placement).check_limit(limits::COVERAGE_EXPECTATIONS.check(count));
    }
    // Each position is compared with every node.
    for (spec, placement) in
        suppressions.iter().filter(|(spec, _)| matches!(spec.value.at, Some(PlaceSpec::Position(_))))
    {
        if validator.item(&spec.site, placement).count_comparisons(nodes.list.len()).is_none() {
            return Default::default();
        }
    }
    let gate_ids = gates.ids();
    let expectations = Vec::from_iter(expectations.into_iter().filter_map(|(Located { value, site }, placement)| {
        let item = &mut validator.item(&site, &placement);
        match value {
            ExpectSpec::Route(spec) => resolve_route(spec, true, nodes, hulls, &gate_ids, item),
            ExpectSpec::NoRoute(spec) => resolve_route(spec, false, nodes, hulls, &gate_ids, item),
            ExpectSpec::Coverage(spec) => resolve_coverage(spec, hulls, item),
        }
    }));
    let prefab_wide = prefab_wide.into_values().map(|(spec, placement, scope)| (spec, placement, Some(scope)));
    let all = suppressions.into_iter().map(|(spec, placement)| (spec, placement, None)).chain(prefab_wide);
    let suppressions = all.filter_map(|(Located { value, site }, placement, scope)| {
        resolve_suppression(value, scope, nodes, hulls, entities, &mut validator.item(&site, &placement))
    });
    (expectations, suppressions.collect())
}

fn resolve_route(
    spec: TripSpec,
    arrives: bool,
    nodes: &NodeBuilder,
    hulls: &HullSettings,
    gate_ids: &BTreeMap<&str, GateId>,
    item: &mut ItemContext,
) -> Option<Expectation> {
    let ItemContext { site, placement, .. } = *item;
    let (from, to) = (resolve_place(&spec.from, "from", nodes, item), resolve_place(&spec.to, "to", nodes, item));
    let hull = resolve_hull(spec.hull, hulls, item);
    item.require_non_negative(spec.max_length, "max_length");
    item.require(arrives || spec.max_length.is_none(), "max_length", "left out of a `NoRoute`");

    let mut gates = Vec::new();
    for (field, names) in [("open", &spec.open), ("shut", &spec.shut)] {
        let span = LazyCell::new(|| site.field(field));
        for name in names.iter().map(|name| placement.name(name)) {
            if let Some(&gate) = gate_ids.get(name.as_str()) {
                gates.push((gate, field == "open"));
            } else if !item.validator.is_incomplete && !item.validator.has_stopped() {
                let error = Diagnostic::error(Code::UnknownGate, &span, format!("no gate is called `{name}`"));
                item.validator.report_unknown(error, &name, gate_ids.keys().copied());
            }
        }
    }
    let shut = BTreeSet::from_iter(&spec.shut);
    item.require(!spec.open.iter().any(|name| shut.contains(name)), "shut", "other gates than those in `open`");
    item.require(spec.moves.as_ref().is_none_or(|moves| !moves.is_empty()), "moves", "at least one move");
    let moves = spec.moves.map(|moves| moves.into_iter().collect());
    let traveller = Traveller { hull: hull?, moves, keys: spec.keys, ..Traveller::default() };
    let max_length = spec.max_length.map(|length| placement.length(length));
    let request = Request::new(from?, to?).by(traveller);
    let (uses_buttons, site) = (spec.buttons, site.clone());
    Some(Expectation::Route(Box::new(ExpectedRoute { request, arrives, max_length, uses_buttons, gates, site })))
}

#[cfg(feature = "navmesh")]
fn resolve_coverage(spec: CoverageSpec, hulls: &HullSettings, item: &mut ItemContext) -> Option<Expectation> {
    let hull = resolve_hull(spec.hull, hulls, item)?;
    let seeds = Vec::from_iter(spec.seeds.iter().map(|&at| item.placement.map_point(at)));
    let walks = hulls.list[hull.index()].moves.contains(crate::base::geometry::Move::Walk);
    let is_valid = item.require((0.0..=1.0).contains(&spec.at_least), "at_least", "a share from 0 to 1")
        & item.require(walks, "hull", "one that walks")
        & item.require_in_range(seeds.as_flattened(), "seeds");
    is_valid.then_some(Expectation::Coverage { hull, at_least: spec.at_least, seeds, site: item.site.clone() })
}

#[cfg(not(feature = "navmesh"))]
fn resolve_coverage(_: CoverageSpec, _: &HullSettings, item: &mut ItemContext) -> Option<Expectation> {
    let error = Diagnostic::error(Code::BadValue, &item.site.span(), "this build of nodegraph cannot measure coverage");
    item.validator.report(error.help("build it with the `navmesh` feature"));
    None
}

fn resolve_suppression(
    spec: IntentSpec,
    within: Option<PrefabScope>,
    nodes: &NodeBuilder,
    hulls: &HullSettings,
    entities: Option<&Entities>,
    item: &mut ItemContext,
) -> Option<Suppression> {
    let names = SUPPRESSIBLE.map(|code| code.to_string());
    let code = names.iter().position(|name| *name == spec.code).map(|index| SUPPRESSIBLE[index]);
    if code.is_none() {
        let message = format!("`{}` is not a finding that can be intended", spec.code);
        let hint = wording::suggest(&spec.code, names.iter().map(String::as_str));
        item.validator.report(Diagnostic::error(Code::BadValue, &item.site.field("code"), message).with_help(hint));
    }
    if let Some(names) = spec.hulls.as_ref().filter(|_| !item.placement.is_imported) {
        let span = item.site.field("hulls");
        for name in names {
            hulls.find(name, Some(&span), item.validator);
        }
    }
    if let (Some(code @ (Code::Unreachable | Code::BrokenEntity)), Some(at)) = (code, &spec.at) {
        let entity = Some(resolve_entity(code, at, nodes, hulls, entities?, item)?);
        return Some(Suppression { code, node: None, entity, hulls: spec.hulls, within, site: item.site.clone() });
    }
    let node = match spec.at.map(|at| resolve_place(&at, "at", nodes, item)) {
        None => None,
        Some(Some(Place::Node(node))) => Some(node),
        Some(Some(Place::Position(at))) => {
            let distance = |node: &Node| Vec3::from(node.at).distance(at.into());
            let (nearest, node) = (0..).zip(&nodes.list).min_by_key(|(_, node)| distance(node).to_bits())?;
            let is_near = distance(node) <= hulls.settings().link_range;
            Some(item.require(is_near, "at", "within link range of a node").then_some(NodeId(nearest))?)
        }
        Some(_) => return None,
    };
    // A missing-collision finding names no node, but in an editor the entry can be written only on a node.
    let node = node.filter(|_| code != Some(Code::MissingCollision));
    Some(Suppression { code: code?, node, entity: None, hulls: spec.hulls, within, site: item.site.clone() })
}

/// The entity with that name, or else the nearest to the node or the position. It must be of a kind that `code` is about.
fn resolve_entity(
    code: Code,
    at: &PlaceSpec,
    nodes: &NodeBuilder,
    hulls: &HullSettings,
    entities: &Entities,
    item: &mut ItemContext,
) -> Option<EntityId> {
    use EntityKind::{Exit, Item, Key, Start};
    let (kinds, is_judged): (_, fn(EntityKind) -> bool) = match code {
        Code::BrokenEntity => ("teleporter, pad, lift or ladder", EntityKind::is_connector),
        _ => ("item, key, start or exit", |kind| matches!(kind, Item | Key | Start | Exit)),
    };
    let judged = || entities.iter().filter(|(_, entity)| is_judged(entity.kind));
    item.count_comparisons(nodes.list.len() + entities.list.len())?;
    if let PlaceSpec::Name(name) = at {
        let name = item.placement.name(name);
        if let Some((id, _)) = judged().find(|(_, entity)| entity.name == name) {
            return Some(id);
        }
        if !item.validator.is_incomplete && nodes.list.iter().all(|node| node.name.as_ref() != Some(&name)) {
            let message = format!("no {kinds} is called `{name}`");
            let error = Diagnostic::error(Code::UnknownEntity, &item.site.field("at"), message);
            item.validator.report_unknown(error, &name, judged().map(|(_, entity)| entity.name.as_str()));
            return None;
        }
    }
    let at = match resolve_place(at, "at", nodes, item)? {
        Place::Position(at) => Vec3::from(at),
        Place::Node(node) => nodes.list[node.index()].at.into(),
        Place::Name(_) => return None,
    };
    let distances = judged().map(|(id, entity)| (at.distance(at.clamp(entity.min.into(), entity.max.into())), id));
    let near = distances.filter(|&(distance, _)| distance <= hulls.settings().link_range);
    let nearest = near.min_by_key(|(distance, _)| distance.to_bits()).map(|(_, id)| id);
    item.require(nearest.is_some(), "at", &format!("within link range of some {kinds}"));
    nearest
}

/// An unknown hull is no error in an imported file, because the importing map may have replaced its hulls.
fn resolve_hull(name: Option<String>, hulls: &HullSettings, item: &mut ItemContext) -> Option<HullId> {
    let Some(name) = name else { return Some(HullId::default()) };
    hulls.find(&name, (!item.placement.is_imported).then(|| item.site.field("hull")).as_ref(), item.validator)
}

fn resolve_place(place: &PlaceSpec, field: &str, nodes: &NodeBuilder, item: &mut ItemContext) -> Option<Place> {
    if let PlaceSpec::Position(at) = place {
        let at = item.placement.map_point(*at);
        return item.require_in_range(&at, field).then_some(Place::Position(at));
    }
    nodes.find(&item.placement.name_in(place)?, item.site, field, item.validator).map(Place::Node)
}
