//! Collects the map's rules about links: `Force`, `Forbid`, `Switch` and `Controller`.

use std::collections::HashMap;

use super::gates::GateBuilder;
use super::hulls::HullSettings;
use super::nodes::{NodeBuilder, labels};
use super::shapes;
use super::validator::{ItemContext, Validator};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::geometry::Move;
use crate::compiler::schema::{GateSpec, LinkSpec, SourceRange};
use crate::runtime::graph::{Labels, NodeId};
use crate::runtime::level::{GateId, GateKind, HullId};

/// What an override does to a pair of nodes. `G` is the gate's name until every gate is declared.
#[derive(Clone)]
pub(crate) enum Effect<G = GateId> {
    Force { by: Move, cost: Option<f32>, gate: Option<G>, action: Option<String>, labels: Labels },
    Forbid,
    Switch(G),
}

pub(crate) struct Override {
    pub from: NodeId,
    pub to: NodeId,
    pub one_way: bool,
    pub hulls: Vec<HullId>,
    pub effect: Effect,
    pub site: SourceRange,
}

impl Override {
    pub fn directions(&self) -> impl Iterator<Item = (NodeId, NodeId)> {
        [(self.from, self.to), (self.to, self.from)].into_iter().take(if self.one_way { 1 } else { 2 })
    }
}

/// An override that still refers to nodes, hulls and gates by name.
struct UnresolvedOverride {
    ends: [String; 2],
    one_way: bool,
    hulls: Option<Vec<String>>,
    effect: Effect<String>,
    site: SourceRange,
    is_imported: bool,
}

#[derive(Default)]
pub(super) struct LinkRules {
    pub gates: GateBuilder,
    overrides: Vec<UnresolvedOverride>,
}

impl LinkRules {
    pub fn add(&mut self, spec: LinkSpec, item: &mut ItemContext) {
        let placement = item.placement;
        let (ends, one_way, hulls, effect) = match spec {
            LinkSpec::Force { from, to, by, one_way, hulls, cost, gate, action, tags, data } => {
                let (cost, gate) = (cost.map(|cost| placement.length(cost)), gate.map(|name| placement.name(&name)));
                item.require_non_negative(cost, "cost");
                if let Some(name) = &gate {
                    self.gates.declare(name, GateKind::Switch, GateSpec::default(), item);
                }
                let labels = labels(tags, data, item);
                ([from, to], one_way, hulls, Effect::Force { by, cost: cost.map(f32::abs), gate, action, labels })
            }
            LinkSpec::Forbid { from, to, one_way, hulls } => ([from, to], one_way, hulls, Effect::Forbid),
            LinkSpec::Switch { name, from, to, hulls, open, locked, allow, invert, cost } => {
                let name = placement.name(&name);
                self.gates.declare(&name, GateKind::Switch, GateSpec { open, locked, allow, invert, cost }, item);
                ([from, to], false, hulls, Effect::Switch(name))
            }
            LinkSpec::Controller { name, min, max, yaw, open, locked, allow, invert, cost } => {
                let (name, spec) = (placement.name(&name), GateSpec { open, locked, allow, invert, cost });
                let gate = self.gates.declare(&name, GateKind::Controller, spec, item);
                for part in shapes::cuboid(min, max, yaw, item).unwrap_or_default() {
                    if shapes::require_in_range(&part, &name, item) {
                        gate.solids.push((part, false));
                    }
                }
                return;
            }
        };
        let (ends, is_imported) = (ends.map(|name| placement.name(&name)), placement.is_imported);
        item.require(ends[0] != ends[1], "to", "another node than `from`");
        self.overrides.push(UnresolvedOverride { ends, one_way, hulls, effect, site: item.site.clone(), is_imported });
    }

    /// The start of each forced link other than a walk, with its move and the names of its hulls.
    pub fn forced_starts(&self) -> impl Iterator<Item = (&str, Move, Option<&[String]>)> {
        let forced = self.overrides.iter().filter_map(|each| match each.effect {
            Effect::Force { by, .. } if by != Move::Walk => Some((each, by)),
            _ => None,
        });
        forced.flat_map(|(each, by)| {
            each.ends[..if each.one_way { 1 } else { 2 }]
                .iter()
                .map(move |end| (end.as_str(), by, each.hulls.as_deref()))
        })
    }

    pub fn override_count(&self) -> usize {
        self.overrides.len()
    }

    /// Removes the overrides for which `matches` accepts the two node names. Returns whether there were any.
    pub fn remove_overrides(&mut self, matches: impl Fn(&[String; 2]) -> bool) -> bool {
        self.overrides.extract_if(.., |each| matches(&each.ends)).count() > 0
    }

    /// Makes the overrides so far follow the nodes that a patch has renamed. The keys are the old names.
    pub fn rename_nodes(&mut self, names: &HashMap<String, String>) {
        for end in self.overrides.iter_mut().flat_map(|each| &mut each.ends) {
            if let Some(new) = names.get(end) {
                end.clone_from(new);
            }
        }
    }

    /// Removes a gate and its switches. Its forced links stay, without a gate.
    pub fn remove_gate(&mut self, name: &str, item: &mut ItemContext) {
        if self.gates.remove(name) {
            self.overrides.retain_mut(|each| {
                if let Effect::Force { gate, .. } = &mut each.effect {
                    gate.take_if(|gate| gate == name);
                }
                !matches!(&each.effect, Effect::Switch(gate) if gate == name)
            });
        } else if !item.validator.is_incomplete {
            let message = format!("no import has a gate called `{name}`");
            let error = Diagnostic::error(Code::UnknownGate, &item.site.field("name"), message);
            item.validator.report_unknown(error, name, self.gates.ids().into_keys());
        }
    }

    /// Replaces the names in the overrides with ids. Drops the overrides that name an unknown node.
    pub fn resolve(
        self,
        nodes: &NodeBuilder,
        hulls: &HullSettings,
        validator: &mut Validator,
    ) -> (Vec<Override>, GateBuilder) {
        let gate_ids = self.gates.ids();
        let resolve = |UnresolvedOverride { ends: [from, to], one_way, hulls: names, effect, site, is_imported }| {
            let (from, to) = (nodes.find(&from, &site, "from", validator), nodes.find(&to, &site, "to", validator));
            let hulls = match names {
                None => (0..hulls.list.len() as u32).map(HullId).collect(),
                Some(names) => {
                    // The importing map may have replaced the hulls that an imported override names.
                    let span = (!is_imported).then(|| site.field("hulls"));
                    names.iter().filter_map(|name| hulls.find(name, span.as_ref(), validator)).collect()
                }
            };
            let effect = match effect {
                Effect::Force { by, cost, gate, action, labels } => {
                    Effect::Force { by, cost, gate: gate.map(|name| gate_ids[name.as_str()]), action, labels }
                }
                Effect::Forbid => Effect::Forbid,
                Effect::Switch(name) => Effect::Switch(gate_ids[name.as_str()]),
            };
            Some(Override { from: from?, to: to?, one_way, hulls, effect, site })
        };
        (self.overrides.into_iter().filter_map(resolve).collect(), self.gates)
    }
}
