//! Finds the gates that each button, trigger and target leaves passable, alone or with others.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::signals::{Play, State};
use super::wiring::Wiring;
use super::{ActorId, Device, touch};
use crate::compiler::import::names::UniqueNames;

/// How many counters or masters in a row are followed.
const ROUNDS: usize = 4;
/// Of more actors than this, only one set that is enough is found.
const MOST_FOR_ALTERNATIVES: usize = 8;
/// How far from a lift's deck a player who stands on it can reach.
const REACH: f32 = 64.0;

type GateSet<'a> = BTreeSet<&'a str>;

/// The gate that says whether an actor works.
#[derive(Clone)]
pub(super) struct Switch {
    pub gate: String,
    pub is_open: bool,
}

/// Gives a switch to each actor that the game can turn on or off. Those of one name and state share it.
pub(super) fn switches(wiring: &Wiring<'_>, start: &[State], names: &mut UniqueNames) -> BTreeMap<ActorId, Switch> {
    let (play, mut shared, mut switches) = (Play::new(wiring, start), HashMap::new(), BTreeMap::new());
    for (id, actor) in wiring.actors.iter().enumerate() {
        let is_lift = matches!(actor.device, Some(Device::Lift));
        if actor.opens_by_hand || actor.is_remote || is_lift || actor.device.is_none() && actor.usage.is_none() {
            continue;
        }
        let is_open = play.blocker(id).is_none();
        let is_wired = wiring.senders.contains_key(&id) || wiring.masters.contains_key(&id);
        if !is_open || is_wired || actor.is_once || actor.is_optional {
            let gate = shared.entry((&actor.label, is_open)).or_insert_with(|| switch_name(&actor.label, names));
            switches.insert(id, Switch { gate: gate.clone(), is_open });
        }
    }
    switches
}

/// A button's own name is taken by the gate of its solid.
pub(super) fn switch_name(label: &str, names: &mut UniqueNames) -> String {
    if names.taken.contains(label) { names.claim(&format!("{label}_on")) } else { names.claim(label) }
}

#[derive(Default)]
pub(super) struct Openings<'a> {
    /// The gates that each set of actors opens, and that no smaller part of the set does.
    pub by: BTreeMap<Vec<ActorId>, GateSet<'a>>,
    /// For an actor that does nothing until some others have been used: those others, and the gates that it then opens.
    pub after: BTreeMap<ActorId, (Vec<ActorId>, GateSet<'a>)>,
    /// The remote devices that each actor applies to its user.
    pub applied: BTreeMap<ActorId, BTreeSet<ActorId>>,
}

/// The actors that met at a counter, a master, a lock or a gate of several parts.
#[derive(Default)]
struct Junction {
    helpers: BTreeSet<ActorId>,
    blocked: BTreeSet<ActorId>,
}

#[derive(Clone, Copy)]
enum Part {
    Body(ActorId),
    Switch(ActorId),
}

struct Finder<'a> {
    wiring: &'a Wiring<'a>,
    start: &'a [State],
    switches: &'a BTreeMap<ActorId, Switch>,
    gates: HashMap<&'a str, Vec<Part>>,
    junctions: BTreeMap<ActorId, Junction>,
    found: Openings<'a>,
}

pub(super) fn find<'a>(
    wiring: &'a Wiring<'a>,
    start: &'a [State],
    switches: &'a BTreeMap<ActorId, Switch>,
) -> Openings<'a> {
    let mut gates: HashMap<&str, Vec<Part>> = HashMap::new();
    let bodies = || wiring.actors.iter().enumerate().filter_map(|(id, actor)| Some((id, actor.body.as_ref()?)));
    for (id, body) in bodies().filter(|(_, body)| body.bounds.is_some()) {
        gates.entry(&body.gate).or_default().push(Part::Body(id));
    }
    // A link entity that shares a door's name follows the door.
    let links = Vec::from_iter(bodies().filter(|(_, body)| !gates.contains_key(body.gate.as_str())));
    let parts = links.into_iter().map(|(id, body)| (&body.gate, Part::Body(id)));
    for (gate, part) in parts.chain(switches.iter().map(|(&id, switch)| (&switch.gate, Part::Switch(id)))) {
        gates.entry(gate).or_default().push(part);
    }

    let mut finder = Finder { wiring, start, switches, gates, junctions: BTreeMap::new(), found: Openings::default() };
    let is_usable = |id: &ActorId| {
        let actor = &wiring.actors[*id];
        actor.usage.is_some() && actor.fault.is_none() && wiring.users(actor).is_some()
    };
    for id in (0..start.len()).filter(is_usable) {
        let (opened, play) = finder.play(&[id]);
        finder.note_junctions(&[id], &play);
        finder.found.applied.extend(Some((id, play.applied)).filter(|(_, applied)| !applied.is_empty()));
        finder.found.by.extend(Some((vec![id], opened)).filter(|(_, opened)| !opened.is_empty()));
    }
    let mut tried = BTreeSet::new();
    for _ in 0..ROUNDS {
        for group in finder.groups().into_iter().filter(|group| group.len() > 1 && tried.insert(group.clone())) {
            finder.combine(group);
        }
    }
    // A chain that was cut short may have gone on to shut a gate again.
    if wiring.steps.add(0).is_ok() { finder.found } else { Openings::default() }
}

impl<'a> Finder<'a> {
    /// Uses the actors in turn. Returns the gates that this opens.
    fn play(&self, used: &[ActorId]) -> (GateSet<'a>, Play<'a>) {
        let mut play = Play::new(self.wiring, self.start);
        for &id in used.iter().take_while(|_| self.wiring.steps.add(1).is_ok()) {
            play.use_actor(id);
        }
        let dependants = play.changed.keys().filter_map(|id| self.wiring.dependants.get(id)).flatten();
        let affected = play.changed.keys().chain(dependants).take_while(|_| self.wiring.steps.add(1).is_ok());
        let mut opened = GateSet::from_iter(affected.flat_map(|&id| self.gates_of(id)));
        let before = Play::new(self.wiring, self.start);
        opened.retain(|gate| {
            let parts = &self.gates[gate];
            self.wiring.steps.add(parts.len()).is_ok()
                && parts.iter().all(|&part| self.is_passable(part, &play, used))
                && parts.iter().any(|&part| self.has_opened(part, &before, &play, used))
        });
        (opened, play)
    }

    fn gates_of(&self, id: ActorId) -> impl Iterator<Item = &'a str> + use<'a> {
        let body = self.wiring.actors[id].body.as_ref().map(|body| body.gate.as_str());
        body.into_iter().chain(self.switches.get(&id).map(|switch| switch.gate.as_str()))
    }

    fn is_passable(&self, part: Part, play: &Play<'_>, used: &[ActorId]) -> bool {
        let (Part::Body(id) | Part::Switch(id)) = part;
        let (actor, state) = (&self.wiring.actors[id], play.state(id));
        // What a loop keeps changing has no final state.
        let is_steady = state.changes <= 3;
        match (part, &actor.body) {
            (Part::Body(_), Some(body)) => match &body.travel {
                // Such a lift leaves as soon as it is fired, so it carries only a player who fires it from its deck.
                Some(travel) => {
                    let is_in_reach = |&id: &ActorId| {
                        body.bounds.is_some_and(|deck| touch(deck.grown(REACH), self.wiring.actors[id].bounds()))
                    };
                    !state.is_gone && state.is_open && (!travel.needs_firing || used.iter().any(is_in_reach))
                }
                // A door that starts open is at its other end while the rest of its gate is open.
                None if body.is_open && body.is_door => true,
                None => {
                    state.is_gone || is_steady && (state.is_open || actor.opens_by_hand && play.blocker(id).is_none())
                }
            },
            _ => is_steady && play.blocker(id).is_none(),
        }
    }

    fn has_opened(&self, part: Part, before: &Play<'_>, after: &Play<'_>, used: &[ActorId]) -> bool {
        let (Part::Body(id) | Part::Switch(id)) = part;
        let is_unblocked = before.blocker(id).is_some() && after.blocker(id).is_none();
        let (actor, old, new) = (&self.wiring.actors[id], before.state(id), after.state(id));
        match part {
            Part::Switch(_) => is_unblocked,
            Part::Body(_) if old.is_open || actor.body.as_ref().is_some_and(|body| body.is_open) => false,
            // One leaf of a double door is no button for the other.
            Part::Body(_)
                if actor.opens_by_hand
                    && before.blocker(id).is_none()
                    && used.iter().all(|&id| self.wiring.actors[id].opens_by_hand) =>
            {
                false
            }
            Part::Body(_) => new.is_open || new.is_gone && !old.is_gone || actor.opens_by_hand && is_unblocked,
        }
    }

    fn note_junctions(&mut self, used: &[ActorId], play: &Play<'_>) {
        for (ids, is_blocked) in [(&play.advanced, false), (&play.blockers, true)] {
            for &id in ids.iter().take_while(|_| self.wiring.steps.add(used.len()).is_ok()) {
                // All the parts of a gate are one junction.
                let first = self.gates_of(id).next().map(|gate| self.gates[gate][0]);
                let key = first.map_or(id, |(Part::Body(id) | Part::Switch(id))| id);
                let junction = self.junctions.entry(key).or_default();
                if is_blocked { &mut junction.blocked } else { &mut junction.helpers }.extend(used);
            }
        }
    }

    /// Returns the actors of each junction, with those that it blocked last.
    fn groups(&self) -> Vec<Vec<ActorId>> {
        let group =
            |Junction { helpers, blocked }: &Junction| helpers.difference(blocked).chain(blocked).copied().collect();
        self.junctions.values().map(group).collect()
    }

    /// Records the gates that a group opens, and that none of its members opens alone.
    fn combine(&mut self, mut group: Vec<ActorId>) {
        let alone = |id: &ActorId| self.found.by.get(&[*id][..]).into_iter().flatten().copied();
        let known = GateSet::from_iter(group.iter().flat_map(alone).take_while(|_| self.wiring.steps.add(1).is_ok()));
        for _ in 0..if group.len() <= MOST_FOR_ALTERNATIVES { group.len() } else { 1 } {
            let (opened, play) = self.play(&group);
            self.note_junctions(&group, &play);
            let mut remaining = &opened - &known;
            while let Some(gate) = remaining.pop_first() {
                let needed = self.needed_for(gate, group.clone());
                let gates = &self.play(&needed).0 - &known;
                remaining.retain(|gate| !gates.contains(gate));
                self.record(needed, gates);
            }
            group.rotate_left(1);
        }
    }

    /// Leaves out each actor that the gate opens without.
    fn needed_for(&self, gate: &str, mut group: Vec<ActorId>) -> Vec<ActorId> {
        for index in (0..group.len()).rev().take_while(|_| self.wiring.steps.add(1).is_ok()) {
            let left_out = group.remove(index);
            if !self.play(&group).0.contains(gate) {
                group.insert(index, left_out);
            }
        }
        group
    }

    /// A combination has no order, so it gets only the gates that open whichever actor is used last.
    fn record(&mut self, mut needed: Vec<ActorId>, gates: GateSet<'a>) {
        let (mut in_any_order, mut order) = (gates.clone(), needed.clone());
        for _ in (1..order.len()).take_while(|_| self.wiring.steps.add(1).is_ok()) {
            order.rotate_left(1);
            in_any_order = &in_any_order & &self.play(&order).0;
        }
        if let Some((&last, earlier)) = needed.split_last().filter(|_| in_any_order != gates) {
            let entry = self.found.after.entry(last).or_insert_with(|| (earlier.to_vec(), GateSet::new()));
            if entry.0 == earlier {
                entry.1.extend(&gates - &in_any_order);
            }
        }
        if !in_any_order.is_empty() {
            needed.sort_unstable();
            self.found.by.entry(needed).or_default().extend(in_any_order);
        }
    }
}
