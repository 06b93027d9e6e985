//! What the mapper says about links: `Force`, `Forbid`, `Switch` and `Controller`.

use super::gates::Part;
use super::{Loader, Placement};
use crate::base::diagnostic::{Code, Diagnostic, Span};
use crate::base::geometry::{Hull, Move};
use crate::compiler::schema::{GateSpec, LinkSpec, Located, SourceRange};
use crate::runtime::graph::{Labels, NodeId};
use crate::runtime::level::{GateId, GateKind, HullId};

/// One override on one pair. A gate is known by its name until every gate is declared.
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

pub(super) struct Unresolved {
    pub ends: [String; 2],
    one_way: bool,
    hulls: Option<Vec<String>>,
    effect: Effect<String>,
    site: SourceRange,
    is_imported: bool,
}

impl Unresolved {
    /// A switch goes with its gate, and a forced link is freed of it.
    pub fn outlives_gate(&mut self, name: &str) -> bool {
        if let Effect::Force { gate, .. } = &mut self.effect {
            gate.take_if(|gate| gate == name);
        }
        !matches!(&self.effect, Effect::Switch(gate) if gate == name)
    }
}

impl Loader<'_> {
    pub(super) fn add_link(&mut self, Located { value: spec, site }: Located<LinkSpec>, placement: &Placement) {
        let (ends, one_way, hulls, effect) = match spec {
            LinkSpec::Force { from, to, by, one_way, hulls, cost, gate, action, tags, data } => {
                let cost = cost.map(|cost| placement.length(cost));
                self.require_amount(cost, &site, "cost");
                let gate = gate.map(|name| placement.name(&name));
                gate.iter()
                    .for_each(|name| self.declare_gate(name, GateKind::Switch, GateSpec::default(), &site, placement));
                (
                    [from, to],
                    one_way,
                    hulls,
                    Effect::Force {
                        by,
                        cost: cost.map(f32::abs),
                        gate,
                        action,
                        labels: self.labels(tags, data, &site),
                    },
                )
            }
            LinkSpec::Forbid { from, to, one_way, hulls } => ([from, to], one_way, hulls, Effect::Forbid),
            LinkSpec::Switch { name, from, to, hulls, open, locked, allow, invert, cost } => {
                let name = placement.name(&name);
                self.declare_gate(
                    &name,
                    GateKind::Switch,
                    GateSpec { open, locked, allow, invert, cost },
                    &site,
                    placement,
                );
                ([from, to], false, hulls, Effect::Switch(name))
            }
            LinkSpec::Controller { name, min, max, yaw, open, locked, allow, invert, cost } => {
                let name = placement.name(&name);
                self.declare_gate(
                    &name,
                    GateKind::Controller,
                    GateSpec { open, locked, allow, invert, cost },
                    &site,
                    placement,
                );
                if let Some(form) = self.cuboid(min, max, yaw, &site, placement) {
                    self.add_solids(vec![form], false, name.clone(), &site, Some(Part { gate: &name, is_deck: false }));
                }
                return;
            }
        };
        let ends = ends.map(|name| placement.name(&name));
        self.require(ends[0] != ends[1], &site, "to", "another node than `from`");
        self.overrides.push(Unresolved { ends, one_way, hulls, effect, site, is_imported: placement.is_imported });
    }

    pub(super) fn resolve_overrides(&mut self, hulls: &[Hull]) -> Vec<Override> {
        let (gates, unresolved) = (self.gates.ids(), std::mem::take(&mut self.overrides));
        let resolve = |Unresolved { ends: [from, to], one_way, hulls: named, effect, site, is_imported }| {
            let (from, to) = (self.node_named(&from, || site.field("from")), self.node_named(&to, || site.field("to")));
            let hulls = match named {
                None => (0..hulls.len() as u32).map(HullId).collect(),
                // The importing map may have replaced the hulls that an imported override names.
                Some(names) => {
                    let named_at = (!is_imported).then(|| site.field("hulls"));
                    names.iter().filter_map(|name| self.hull_named(hulls, name, named_at.as_ref())).collect()
                }
            };
            let effect = match effect {
                Effect::Force { by, cost, gate, action, labels } => {
                    Effect::Force { by, cost, gate: gate.map(|name| gates[&name]), action, labels }
                }
                Effect::Forbid => Effect::Forbid,
                Effect::Switch(name) => Effect::Switch(gates[&name]),
            };
            Some(Override { from: from?, to: to?, one_way, hulls, effect, site })
        };
        unresolved.into_iter().filter_map(resolve).collect()
    }

    /// An unknown name is an error if there is a span to report it at, unless a preset has replaced that hull.
    pub(super) fn hull_named(&mut self, hulls: &[Hull], name: &str, named_at: Option<&Span>) -> Option<HullId> {
        let found = hulls.iter().position(|hull| hull.name == name);
        let is_unknown = found.is_none() && self.replaced_hulls.iter().all(|hull| hull.name != name);
        if let Some(span) = named_at.filter(|_| is_unknown && !self.incomplete && self.goes_on()) {
            let hint = self.suggest(name, hulls.iter().map(|hull| hull.name.as_str()));
            self.diagnostics.push(
                Diagnostic::error(Code::UnknownHull, span, format!("no hull is called `{name}`")).with_help(hint),
            );
        }
        found.map(|index| HullId(index as u32))
    }
}
