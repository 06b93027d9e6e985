//! Collects the map's gates. All movables, controllers and switches with the same name form one gate.

use std::collections::BTreeMap;

use super::shapes;
use super::validator::ItemContext;
use crate::base::collision::{SolidSet, Tag};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::geometry::Polytope;
use crate::compiler::schema::{BuiltShape, GateSpec, Movable, SourceRange};
use crate::runtime::level::{Gate, GateId, GateKind};

/// A gate's shapes, each with whether it is opaque.
pub(super) type GateSolids = Vec<(BuiltShape, bool)>;

/// A gate that later declarations can still change.
pub(super) struct Draft {
    kind: GateKind,
    spec: GateSpec,
    /// Whether the gate is locked for the player when it is unlocked for monsters, and the reverse.
    is_player_lock_inverted: bool,
    /// The latest declaration that set any state.
    site: SourceRange,
    /// The solids that are present while the gate is shut.
    pub solids: GateSolids,
    /// The solids that are present while the gate is open. A drawbridge has both kinds.
    deck: GateSolids,
}

#[derive(Default)]
pub(super) struct GateBuilder {
    /// Gate ids follow the order of the names.
    drafts: BTreeMap<String, Draft>,
    pub declaration_count: usize,
}

impl GateBuilder {
    /// Declares a movable or a platform, and returns the list that its shapes belong in.
    pub fn declare_movable(&mut self, movable: &Movable, item: &mut ItemContext) -> &mut GateSolids {
        let kind = if movable.is_platform { GateKind::Platform } else { GateKind::Movable };
        let draft = self.declare(&item.placement.name(&movable.name), kind, movable.gate.clone(), item);
        if movable.is_platform { &mut draft.deck } else { &mut draft.solids }
    }

    /// Declares the platform at one stop of a lift. An earlier declaration keeps its state.
    pub fn declare_deck(
        &mut self,
        name: &str,
        open: bool,
        deck: impl Iterator<Item = Polytope>,
        item: &mut ItemContext,
    ) {
        let draft = self.declare(name, GateKind::Platform, GateSpec::default(), item);
        draft.spec.open.get_or_insert(open);
        draft.deck.extend(deck.map(|part| (BuiltShape::Convex(part), true)));
    }

    /// Adds a gate, or overrides its earlier state. A map can thus change the doors of a map that it imports.
    pub fn declare(&mut self, name: &str, kind: GateKind, mut spec: GateSpec, item: &mut ItemContext) -> &mut Draft {
        spec.cost = spec.cost.map(|cost| item.placement.length(cost));
        item.require_name(Some(name));
        item.check_name_length(name);
        item.require_non_negative(spec.cost, "cost");
        self.declaration_count += 1;
        let draft = self.drafts.entry(name.to_owned()).or_insert_with(|| Draft {
            kind,
            spec: GateSpec::default(),
            is_player_lock_inverted: false,
            site: item.site.clone(),
            solids: Vec::new(),
            deck: Vec::new(),
        });
        if spec == GateSpec::default() {
            return draft;
        }
        draft.is_player_lock_inverted &= spec.locked.is_none();
        let merged = merge(&spec, &draft.spec);
        if merged != merge(&draft.spec, &spec) && draft.site.source.input == item.site.source.input {
            let message =
                format!("the gate `{name}` was given another state on line {}; this one stands", draft.site.line());
            let hint = "things that share a name are one gate; rename one to keep them apart";
            item.validator.report(Diagnostic::warning(Code::GateConflict, &item.site.span(), message).help(hint));
        }
        (draft.spec, draft.site) = (merged, item.site.clone());
        draft
    }

    /// The inversion lasts until a later declaration sets `locked`.
    pub fn invert_player_lock(&mut self, name: &str) {
        if let Some(draft) = self.drafts.get_mut(name) {
            draft.is_player_lock_inverted = true;
        }
    }

    pub fn inverted_player_locks(&self) -> Vec<GateId> {
        let inverted = (0..).zip(self.drafts.values()).filter(|(_, draft)| draft.is_player_lock_inverted);
        inverted.map(|(id, _)| GateId(id)).collect()
    }

    /// Returns whether the gate existed.
    pub fn remove(&mut self, name: &str) -> bool {
        self.drafts.remove(name).is_some()
    }

    /// Returns each gate's id by name. The ids are final only after every gate is declared.
    pub fn ids(&self) -> BTreeMap<&str, GateId> {
        self.drafts.keys().map(String::as_str).zip((0..).map(GateId)).collect()
    }

    /// Returns the gates, and moves out the solids of the movables and controllers, and the decks of the platforms.
    pub fn finish(&mut self) -> (Vec<Gate>, SolidSet, SolidSet) {
        let (mut gates, mut obstacles, mut decks) = (Vec::new(), SolidSet::default(), SolidSet::default());
        for (name, Draft { kind, spec, solids, deck, .. }) in &mut self.drafts {
            for (solids, set) in [(solids, &mut obstacles), (deck, &mut decks)] {
                for (shape, opaque) in solids.drain(..) {
                    shapes::add_to_set(shape, set, Tag { owner: gates.len() as u32, opaque });
                }
            }
            gates.push(Gate {
                name: name.clone(),
                kind: *kind,
                open: spec.open.unwrap_or(true),
                locked: spec.locked.unwrap_or(true),
                allow: spec.allow.clone().unwrap_or_default(),
                invert: spec.invert.unwrap_or(false),
                cost: spec.cost.unwrap_or(0.0).abs(),
            });
        }
        (gates, obstacles, decks)
    }
}

fn merge(preferred: &GateSpec, fallback: &GateSpec) -> GateSpec {
    GateSpec {
        open: preferred.open.or(fallback.open),
        locked: preferred.locked.or(fallback.locked),
        allow: preferred.allow.as_ref().or(fallback.allow.as_ref()).cloned(),
        invert: preferred.invert.or(fallback.invert),
        cost: preferred.cost.or(fallback.cost),
    }
}
