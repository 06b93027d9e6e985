//! Plays the inputs and outputs that follow when a player uses some actors, in the order of their delays.

use std::collections::{BTreeMap, BTreeSet};

use super::wiring::Wiring;
use super::{Action, ActorId, Event, Output, touch};

/// An actor that has fired this often is in a loop, and sends nothing more.
const MOST_FIRINGS: u32 = 16;
/// Milliseconds. The player leaves a trigger after everything else has happened.
const LEAVING: u64 = 1 << 40;

#[derive(Clone, Default)]
pub(super) struct State {
    pub is_open: bool,
    pub is_enabled: bool,
    pub is_gone: bool,
    /// How often `is_open` or `is_enabled` has changed.
    pub changes: u32,
    firings: u32,
    count: f64,
    registered: BTreeSet<ActorId>,
    /// The last signal that moved its team. Both leaves of a door may get one signal, and move once.
    moved_by: Option<u64>,
}

/// The state of every actor before the player does anything.
pub(super) fn start(wiring: &Wiring<'_>) -> Vec<State> {
    let mut states = Vec::from_iter(wiring.actors.iter().map(|actor| State {
        is_open: actor.body.as_ref().is_some_and(|body| body.is_open),
        is_enabled: !actor.starts_disabled,
        count: actor.counter.start,
        ..State::default()
    }));
    let mut play = Play::new(wiring, &states);
    for id in (0..states.len()).filter(|&id| wiring.actors[id].is_automatic) {
        play.act(id, Action::Fire, id, 0.0);
    }
    play.deliver(None);
    for (id, state) in play.changed {
        states[id] = State { changes: 0, moved_by: None, ..state };
    }
    states
}

pub(super) struct Play<'a> {
    wiring: &'a Wiring<'a>,
    start: &'a [State],
    pub changed: BTreeMap<ActorId, State>,
    /// The actors whose devices were applied to the player.
    pub applied: BTreeSet<ActorId>,
    /// The actors that were opened or enabled, or that counted something.
    pub advanced: BTreeSet<ActorId>,
    /// The actors that held back a signal, by being disabled or by being a master that is off.
    pub blockers: BTreeSet<ActorId>,
    /// Outputs and their senders, by time and then by the order of sending.
    queue: BTreeMap<(u64, u64), (ActorId, &'a Output)>,
    /// The key of the signal that is being delivered.
    now: (u64, u64),
    sent: u64,
}

impl<'a> Play<'a> {
    pub fn new(wiring: &'a Wiring<'a>, start: &'a [State]) -> Play<'a> {
        let [applied, advanced, blockers] = Default::default();
        let (changed, queue) = Default::default();
        Play { wiring, start, changed, applied, advanced, blockers, queue, now: (0, 0), sent: 0 }
    }

    pub fn state(&self, id: ActorId) -> &State {
        self.changed.get(&id).unwrap_or(&self.start[id])
    }

    fn state_mut(&mut self, id: ActorId) -> &mut State {
        self.changed.entry(id).or_insert_with(|| self.start[id].clone())
    }

    /// Returns the actor that stops this one from working: itself, or its master.
    pub fn blocker(&self, id: ActorId) -> Option<ActorId> {
        let master = self.wiring.masters.get(&id).copied().filter(|&master| !self.is_complete(master));
        (!self.state(id).is_enabled || self.state(id).is_gone).then_some(id).or(master)
    }

    fn is_complete(&self, multisource: ActorId) -> bool {
        let state = self.state(multisource);
        let senders = self.wiring.senders.get(&multisource).map_or(0, BTreeSet::len);
        state.is_gone || state.is_enabled && state.registered.len() == senders
    }

    /// The player uses an actor. If it starts switched off, that is for its own gate to say, so it works here.
    pub fn use_actor(&mut self, id: ActorId) {
        let Some((_, action)) = self.wiring.actors[id].usage.filter(|_| !self.state(id).is_gone) else { return };
        self.sent += 1;
        self.now = (0, self.sent);
        self.perform(id, action, id, 0.0);
        self.send(id, &Event::Left);
        self.deliver(Some(id));
    }

    fn deliver(&mut self, used: Option<ActorId>) {
        let actors = self.wiring.actors;
        let reach = used.map(|used| actors[used].bounds());
        while let Some((key, (sender, output))) = self.queue.pop_first() {
            self.now = key;
            for id in self.wiring.targets(sender, &output.target) {
                // A player is through a door that touches the trigger before they leave the trigger.
                let door = actors[id].body.as_ref().and_then(|body| body.bounds);
                if key.0 >= LEAVING && door.zip(reach).is_some_and(|(door, reach)| touch(door, reach)) {
                    continue;
                }
                match actors[id].action(&output.input) {
                    Some(action) => self.act(id, action, sender, output.amount),
                    None if self.state(id).is_gone => {}
                    None => self.fire(id, &Event::Passed(output.input.clone())),
                }
            }
        }
    }

    fn act(&mut self, id: ActorId, action: Action, sender: ActorId, amount: f64) {
        use Action::*;
        let can_be_blocked = matches!(action, Fire | Open | Toggle | Add | Subtract | Set | Apply);
        match self.blocker(id) {
            _ if self.state(id).is_gone => {}
            Some(blocker) if can_be_blocked => _ = self.blockers.insert(blocker),
            _ => self.perform(id, action, sender, amount),
        }
    }

    fn perform(&mut self, id: ActorId, action: Action, sender: ActorId, amount: f64) {
        let State { is_enabled, count, .. } = *self.state(id);
        match action {
            Action::Fire => self.fire(id, &Event::Fired),
            Action::EnableOrFire if is_enabled => self.fire(id, &Event::Fired),
            Action::Open | Action::Shut | Action::Toggle => self.move_team(id, action),
            Action::Enable | Action::EnableOrFire => self.enable(id, true),
            Action::Disable => self.enable(id, false),
            Action::ToggleEnabled => self.enable(id, !is_enabled),
            Action::Break | Action::Kill => {
                self.state_mut(id).is_gone = true;
                self.advanced.insert(id);
                if action == Action::Break {
                    self.fire(id, &Event::Fired);
                }
            }
            Action::Add => self.count_to(id, count + amount),
            Action::Subtract => self.count_to(id, count - amount),
            Action::Set => self.count_to(id, amount),
            Action::Register => {
                let registered = &mut self.state_mut(id).registered;
                if !registered.insert(sender) {
                    registered.remove(&sender);
                }
                self.advanced.insert(id);
                if self.is_complete(id) {
                    self.fire(id, &Event::Fired);
                }
            }
            Action::Apply => _ = self.applied.insert(id),
        }
    }

    fn enable(&mut self, id: ActorId, is_enabled: bool) {
        let state = self.state_mut(id);
        state.changes += u32::from(state.is_enabled != is_enabled);
        state.is_enabled = is_enabled;
        self.advanced.extend(is_enabled.then_some(id));
    }

    fn move_team(&mut self, id: ActorId, action: Action) {
        let (wiring, signal, own) = (self.wiring, Some(self.now.1), [id]);
        if self.state(id).moved_by == signal {
            return;
        }
        let team = wiring.actors[id].leader.map_or(&own[..], |leader| &wiring.teams[&leader]);
        for &member in team.iter().take_while(|_| wiring.steps.add(1).is_ok()) {
            let state = self.state_mut(member);
            let is_open = if action == Action::Toggle { !state.is_open } else { action == Action::Open };
            let has_moved = state.is_open != is_open;
            (state.is_open, state.moved_by, state.changes) = (is_open, signal, state.changes + u32::from(has_moved));
            if has_moved && is_open {
                self.advanced.insert(member);
                self.fire(member, &Event::Fired);
            }
        }
    }

    fn count_to(&mut self, id: ActorId, count: f64) {
        let (counter, before) = (self.wiring.actors[id].counter, self.state(id).count);
        // A counter with no range only holds a number.
        if counter.min >= counter.max {
            return;
        }
        let count = count.clamp(counter.min, counter.max);
        self.state_mut(id).count = count;
        self.advanced.insert(id);
        if count != before && (count == counter.max || count == counter.min) {
            self.fire(id, if count == counter.max { &Event::Fired } else { &Event::HitMinimum });
        }
    }

    fn fire(&mut self, id: ActorId, event: &Event) {
        let actor = &self.wiring.actors[id];
        let has_outputs =
            self.wiring.steps.add(actor.outputs.len()).is_ok() && actor.outputs.iter().any(|it| it.event == *event);
        if has_outputs && self.state(id).firings < if actor.is_once { 1 } else { MOST_FIRINGS } {
            self.state_mut(id).firings += 1;
            self.send(id, event);
        }
    }

    fn send(&mut self, id: ActorId, event: &Event) {
        let (actor, is_first) = (&self.wiring.actors[id], self.state(id).firings <= 1);
        if actor.fault.is_some() || self.wiring.steps.add(actor.outputs.len()).is_err() {
            return;
        }
        for output in actor.outputs.iter().filter(|it| it.event == *event && (is_first || !it.is_once)) {
            let delay = (output.delay * 1000.0).clamp(0.0, 1.0e8) as u64;
            self.sent += 1;
            let time = if *event == Event::Left { LEAVING } else { self.now.0 } + delay;
            self.queue.insert((time, self.sent), (id, output));
        }
    }
}
