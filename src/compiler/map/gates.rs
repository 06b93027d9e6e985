//! Gates: every movable, controller and switch of one name is one gate.

use std::collections::BTreeMap;

use super::{Loader, Placement};
use crate::base::collision::{SolidSet, Tag};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::compiler::schema::{Built, GateSpec, Located, Movable, SourceRange};
use crate::runtime::level::{Gate, GateId, GateKind};

struct Draft {
    kind: GateKind,
    spec: GateSpec,
    /// Whether the player finds it locked if monsters do not, and the other way round.
    has_other_lock: bool,
    /// The latest declaration that gave any state.
    site: SourceRange,
    /// Each with whether it is opaque.
    solids: Vec<(Built, bool)>,
    /// The same for what is there while the gate is open. A drawbridge has both.
    deck: Vec<(Built, bool)>,
}

/// What a solid that is not the level's belongs to.
#[derive(Clone, Copy)]
pub(super) struct Part<'a> {
    pub gate: &'a str,
    pub is_deck: bool,
}

/// In the order of their names, which is that of their ids.
#[derive(Default)]
pub(super) struct Gates(BTreeMap<String, Draft>);

impl Gates {
    pub fn add_solid(&mut self, Part { gate, is_deck }: Part<'_>, form: Built, opaque: bool) {
        if let Some(draft) = self.0.get_mut(gate) {
            if is_deck { &mut draft.deck } else { &mut draft.solids }.push((form, opaque));
        }
    }

    /// It holds until a later declaration says whether the gate is locked.
    pub fn give_other_lock(&mut self, name: &str) {
        self.0.get_mut(name).into_iter().for_each(|draft| draft.has_other_lock = true);
    }

    pub fn other_locks(&self) -> Vec<GateId> {
        (0..).zip(self.0.values()).filter(|(_, draft)| draft.has_other_lock).map(|(id, _)| GateId(id)).collect()
    }

    /// Gives whether there was one.
    pub fn remove(&mut self, name: &str) -> bool {
        self.0.remove(name).is_some()
    }

    /// Each gate's id. They hold once every gate is declared.
    pub fn ids(&self) -> BTreeMap<String, GateId> {
        self.0.keys().cloned().zip((0..).map(GateId)).collect()
    }

    /// The gates, the solids of the movables and controllers, and the platforms' decks.
    pub fn finish(self) -> (Vec<Gate>, SolidSet, SolidSet) {
        let (mut gates, mut obstacles, mut decks) = (Vec::new(), SolidSet::default(), SolidSet::default());
        for (name, Draft { kind, spec, solids, deck, .. }) in self.0 {
            for (own, set) in [(solids, &mut obstacles), (deck, &mut decks)] {
                own.into_iter().for_each(|(form, opaque)| form.add_to(set, Tag { owner: gates.len() as u32, opaque }));
            }
            gates.push(Gate {
                name,
                kind,
                open: spec.open.unwrap_or(true),
                locked: spec.locked.unwrap_or(true),
                allow: spec.allow.unwrap_or_default(),
                invert: spec.invert.unwrap_or(false),
                cost: spec.cost.unwrap_or(0.0).abs(),
            });
        }
        (gates, obstacles, decks)
    }
}

impl Loader<'_> {
    pub(super) fn add_movable(&mut self, Located { value: movable, site }: Located<Movable>, placement: &Placement) {
        let name = placement.name(&movable.name);
        let kind = if movable.is_platform { GateKind::Platform } else { GateKind::Movable };
        self.declare_gate(&name, kind, movable.gate, &site, placement);
        let part = Part { gate: &name, is_deck: movable.is_platform };
        self.each(movable.shapes, |loader, shape| _ = loader.add_shape(shape, placement, Some(part)));
    }

    /// A later declaration overrides an earlier one, which is how a map patches the doors of one that it imports.
    pub(super) fn declare_gate(
        &mut self,
        name: &str,
        kind: GateKind,
        mut spec: GateSpec,
        site: &SourceRange,
        placement: &Placement,
    ) {
        spec.cost = spec.cost.map(|cost| placement.length(cost));
        self.require(!name.is_empty(), site, "name", "at least one character");
        self.check_name(name, site);
        self.copies.names_given += 1;
        self.require_amount(spec.cost, site, "cost");
        let blank = || Draft {
            kind,
            spec: GateSpec::default(),
            has_other_lock: false,
            site: site.clone(),
            solids: Vec::new(),
            deck: Vec::new(),
        };
        let draft = self.gates.0.entry(name.to_owned()).or_insert_with(blank);
        if spec == GateSpec::default() {
            return;
        }
        draft.has_other_lock &= spec.locked.is_none();
        let (merged, reversed) = (spec.clone().or(draft.spec.clone()), draft.spec.clone().or(spec));
        if merged != reversed && draft.site.source.input == site.source.input {
            let message =
                format!("the gate `{name}` was given another state on line {}; this one stands", draft.site.line());
            let warning = Diagnostic::warning(Code::GateConflict, &site.span(), message);
            self.diagnostics.push(warning.help("things that share a name are one gate; rename one to keep them apart"));
        }
        (draft.spec, draft.site) = (merged, site.clone());
    }
}

impl GateSpec {
    fn or(self, other: GateSpec) -> GateSpec {
        GateSpec {
            open: self.open.or(other.open),
            locked: self.locked.or(other.locked),
            allow: self.allow.or(other.allow),
            invert: self.invert.or(other.invert),
            cost: self.cost.or(other.cost),
        }
    }
}
