//! The rules by which buttons and keys open gates, and the state that they lead to. Nothing here probes.

use glam::Vec3;

use crate::runtime::graph::{Gates, Graph};
use crate::runtime::level::{EntityId, GateId, Opening};
use crate::runtime::route::diagnose::Border;
use crate::runtime::route::filter::QueryFilter;
use crate::runtime::route::spots::Spot;

/// A search that only bounds what is possible may set these in ways that no real gate can be.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct GateState {
    /// Its state in the world.
    pub is_open: bool,
    pub admits: bool,
    /// Whether a hand or a shot passes its solid.
    pub is_clear: bool,
    /// Whether its deck is in the way.
    pub obstructs: bool,
}

impl GateState {
    const OPEN: GateState = GateState { is_open: true, admits: true, is_clear: true, obstructs: true };
}

/// What the traveller has done so far, and the state of the gates after that.
#[derive(Clone)]
pub(super) struct Progress {
    /// Sorted.
    pub used: Vec<EntityId>,
    pub keys: Vec<String>,
    pub gates: Vec<GateState>,
}

impl Progress {
    fn allows(&self, gates: &[GateId], away: &[GateId]) -> bool {
        gates.iter().all(|gate| self.gates[gate.index()].admits)
            && away.iter().all(|gate| !self.gates[gate.index()].obstructs)
    }

    pub fn can_cross(&self, border: &Border) -> bool {
        self.allows(&border.gates, &border.away)
    }

    pub fn can_use(&self, spot: &Spot) -> bool {
        self.allows(&spot.gates, &spot.away) && spot.between.iter().all(|gate| self.gates[gate.index()].is_clear)
    }

    fn has_used(&self, entity: EntityId) -> bool {
        self.used.binary_search(&entity).is_ok()
    }

    /// Adds what another state allows, and keeps all that this one allows.
    pub fn widen(&mut self, other: &Progress) {
        for (own, other) in self.gates.iter_mut().zip(&other.gates) {
            own.admits |= other.admits;
            own.is_clear |= other.is_clear;
        }
    }
}

/// What one entity does for one traveller.
#[derive(Clone, Default)]
struct Effect<'a> {
    openings: Vec<&'a Opening>,
    /// The locked gates that list its key.
    keyed: Gates,
}

pub(super) struct Locks<'a> {
    graph: &'a Graph,
    /// By entity.
    effects: Vec<Effect<'a>>,
    /// The entities that have an effect.
    pub openers: Vec<EntityId>,
    /// By gate: whether opening it can close a way, as a deck or a switched teleporter can.
    may_harm: Vec<bool>,
    /// By gate: a point on it, if it has a solid and can be opened in several ways.
    contested: Vec<Option<Vec3>>,
    /// The state before anything is used.
    pub initial: Progress,
}

impl<'a> Locks<'a> {
    pub fn new(graph: &'a Graph, filter: &QueryFilter<'_>) -> Locks<'a> {
        let (entities, view, hull) = (&graph.level.header.entities, &filter.view, filter.hull_id);
        let is_usable = |entity: &EntityId| graph.level.entity(*entity).is_for(hull);
        let mut effects = vec![Effect::default(); entities.list.len()];
        for opening in entities.openings.iter().filter(|opening| !view.is_open(opening.gate)) {
            if opening.by.iter().all(is_usable) {
                opening.by.iter().for_each(|entity| effects[entity.index()].openings.push(opening));
            }
        }
        for (id, entity) in entities.iter().filter(|(id, entity)| entity.key.is_some() && is_usable(id)) {
            let cost = |gate, keys: &[String]| view.gate_cost(gate, hull, keys);
            let is_keyed = |&gate: &GateId| cost(gate, entity.key.as_slice()) != cost(gate, &[]);
            effects[id.index()].keyed = graph.gate_ids().filter(is_keyed).collect();
        }
        let has_effect = |Effect { openings, keyed }: &Effect<'_>| !(openings.is_empty() && keyed.is_empty());
        let openers = entities.iter().map(|(id, _)| id).filter(|id| has_effect(&effects[id.index()])).collect();

        let mut may_harm = vec![false; graph.gates().len()];
        let decks = graph.level.decks.iter().map(|(tag, _)| GateId(tag.owner));
        decks
            .chain(graph.level.switched_triggers.iter().map(|&(_, gate)| gate))
            .for_each(|gate| may_harm[gate.index()] = true);

        let (mut ways, mut contested) = (vec![0_usize; graph.gates().len()], vec![None; graph.gates().len()]);
        let keyed = effects.iter().flat_map(|effect| &effect.keyed).copied();
        entities.openings.iter().map(|opening| opening.gate).chain(keyed).for_each(|gate| ways[gate.index()] += 1);
        for (tag, shape) in graph.level.gate_solids.iter().chain(graph.level.decks.iter()) {
            contested[tag.owner as usize] = (ways[tag.owner as usize] > 1).then(|| shape.bounds().centre());
        }

        let state = |gate| match view.is_open(gate) {
            true => GateState::OPEN,
            false => GateState { is_open: false, admits: filter.admits(gate), is_clear: false, obstructs: false },
        };
        let (keys, gates) = (filter.traveller.keys.clone(), graph.gate_ids().map(state).collect());
        Locks { graph, effects, openers, may_harm, contested, initial: Progress { used: Vec::new(), keys, gates } }
    }

    /// The gates that the entity can help to open.
    pub fn gates_of(&self, entity: EntityId) -> impl Iterator<Item = GateId> {
        let Effect { openings, keyed } = &self.effects[entity.index()];
        let unlocked = keyed.iter().copied().filter(|gate| !self.graph.gates()[gate.index()].invert);
        openings.iter().map(|opening| opening.gate).chain(unlocked)
    }

    /// By gate: whether one of the entities can help to open it.
    pub fn opened_by<'e>(&self, entities: impl IntoIterator<Item = &'e EntityId>) -> Vec<bool> {
        let mut is_opened = vec![false; self.graph.gates().len()];
        entities.into_iter().flat_map(|&entity| self.gates_of(entity)).for_each(|gate| is_opened[gate.index()] = true);
        is_opened
    }

    /// The straight distance to an entity. If another opens the same gate, the way on to that gate counts too.
    pub fn distance(&self, from: Vec3, entity: EntityId) -> f32 {
        let at = self.graph.to_z_up(self.graph.level.entity(entity).centre());
        let gate = self.gates_of(entity).find_map(|gate| self.contested[gate.index()]);
        from.distance(at) + gate.map_or(0.0, |gate| at.distance(gate))
    }

    /// Whether using the entity would bring a gate nearer to opening.
    pub fn is_useful(&self, progress: &Progress, entity: EntityId) -> bool {
        let is_key = self.effects[entity.index()].openings.is_empty();
        let is_wanted = |gate: GateId| match progress.gates[gate.index()] {
            GateState { admits, .. } if is_key => !admits,
            GateState { is_open, .. } => !is_open,
        };
        self.gates_of(entity).any(is_wanted) && !progress.has_used(entity)
    }

    /// Whether using the entity can never close a way.
    pub fn is_harmless(&self, entity: EntityId) -> bool {
        let Effect { openings, keyed } = &self.effects[entity.index()];
        openings.iter().all(|opening| !self.may_harm[opening.gate.index()])
            && keyed.iter().all(|gate| !self.graph.gates()[gate.index()].invert && !self.may_harm[gate.index()])
    }

    /// Records a use of the entity. Returns the gates that it opens, or that its key now passes.
    pub fn apply(&self, progress: &mut Progress, entity: EntityId) -> Vec<GateId> {
        let (Effect { openings, keyed }, mut opened) = (&self.effects[entity.index()], Vec::new());
        if let Err(index) = progress.used.binary_search(&entity) {
            progress.used.insert(index, entity);
            progress.keys.extend(self.graph.level.entity(entity).key.clone());
        }
        for Opening { gate, by } in openings {
            if !progress.gates[gate.index()].is_open && by.iter().all(|&entity| progress.has_used(entity)) {
                progress.gates[gate.index()] = GateState::OPEN;
                opened.push(*gate);
            }
        }
        for &gate in keyed {
            let state = &mut progress.gates[gate.index()];
            let admits = state.is_open || !self.graph.gates()[gate.index()].invert;
            opened.extend((admits && !state.admits).then_some(gate));
            state.admits = admits;
        }
        opened
    }

    /// Whether a traveller in state `a` can do all that one in state `b` can, from the same place.
    pub fn is_as_good(&self, a: &Progress, b: &Progress) -> bool {
        let mut gates = a.gates.iter().zip(&b.gates).zip(&self.may_harm);
        gates.all(|((a, b), &may_harm)| a == b || !may_harm && a.admits >= b.admits && a.is_open >= b.is_open)
            && b.used.iter().all(|&entity| !self.is_useful(a, entity))
            && a.used.iter().all(|&entity| self.is_harmless(entity) || b.has_used(entity))
    }
}
