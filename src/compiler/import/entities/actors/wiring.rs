//! Looks up actors by name, and holds the connections between them that never change.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::{Action, Actor, ActorId, Rules};
use crate::compiler::limits::{self, Meter};
use crate::runtime::level::Characters;

pub(super) struct Wiring<'a> {
    pub actors: &'a [Actor],
    pub rules: Rules,
    by_name: BTreeMap<String, Vec<ActorId>>,
    by_class: HashMap<&'a str, Vec<ActorId>>,
    /// The doors that move together, by their leader.
    pub teams: HashMap<ActorId, Vec<ActorId>>,
    /// The `multisource` that each actor depends on.
    pub masters: HashMap<ActorId, ActorId>,
    /// The reverse of `masters`.
    pub dependants: HashMap<ActorId, Vec<ActorId>>,
    /// For each actor, those that send it an input that it heeds.
    pub senders: HashMap<ActorId, BTreeSet<ActorId>>,
    /// Counts the work of following outputs.
    pub steps: Meter,
}

impl<'a> Wiring<'a> {
    pub fn new(actors: &'a [Actor], rules: Rules) -> Wiring<'a> {
        let mut wiring = Wiring {
            actors,
            rules,
            by_name: BTreeMap::new(),
            by_class: HashMap::new(),
            teams: HashMap::new(),
            masters: HashMap::new(),
            dependants: HashMap::new(),
            senders: HashMap::new(),
            steps: Meter::new(limits::SIGNALS),
        };
        for (id, actor) in actors.iter().enumerate() {
            for name in actor.name.iter().chain(&actor.alias) {
                wiring.by_name.entry(wiring.folded(name)).or_default().push(id);
            }
            if rules.has_wildcards {
                wiring.by_class.entry(&actor.class).or_default().push(id);
            }
            if let Some(leader) = actor.leader {
                wiring.teams.entry(leader).or_default().push(id);
            }
        }
        for (id, actor) in actors.iter().enumerate() {
            // A master that is missing, or of another class, holds nothing back.
            let master = actor.master.as_deref().and_then(|name| wiring.find(name).next());
            if let Some(master) = master.filter(|&master| wiring.is_multisource(master)) {
                wiring.masters.insert(id, master);
                wiring.dependants.entry(master).or_default().push(id);
            }
            for output in &actor.outputs {
                for target in wiring.targets(id, &output.target) {
                    let action = actors[target].action(&output.input);
                    if action.is_some_and(|action| action != Action::Kill || !wiring.is_multisource(target)) {
                        wiring.senders.entry(target).or_default().insert(id);
                    }
                }
            }
        }
        wiring
    }

    fn folded(&self, name: &str) -> String {
        if self.rules.names_ignore_case { name.to_ascii_lowercase() } else { name.to_owned() }
    }

    /// Returns who can use an actor, given its filter. `None` is nobody.
    pub fn users(&self, actor: &Actor) -> Option<Characters> {
        let filter = actor.filter.as_deref().and_then(|name| self.actors[self.find(name).next()?].passes);
        let (own, passed) = (actor.users?, filter.unwrap_or(Characters::ALL));
        Characters::of(own.player && passed.player, own.monsters && passed.monsters)
    }

    pub fn is_multisource(&self, id: ActorId) -> bool {
        self.actors[id].action("use") == Some(Action::Register)
    }

    /// Returns the actors that a name refers to. Those of one name are in file order.
    pub fn find(&self, name: &str) -> impl Iterator<Item = ActorId> {
        let mut name = self.folded(name);
        let star = name.find('*').filter(|_| self.rules.has_wildcards);
        name.truncate(star.unwrap_or(name.len()));
        let candidates = self.by_name.range(name.clone()..);
        let matches = move |found: &str| if star.is_some() { found.starts_with(&name) } else { found == name };
        candidates.take_while(move |(found, _)| matches(found)).flat_map(|(_, ids)| ids).copied()
    }

    /// Returns the actors that get an output. It stops short once the work is past its limit.
    pub fn targets(&self, sender: ActorId, target: &str) -> Vec<ActorId> {
        if target.eq_ignore_ascii_case("!self") {
            return vec![sender];
        }
        let within_limit = |_: &ActorId| self.steps.add(1).is_ok();
        let named = Vec::from_iter(self.find(target).take_while(within_limit));
        let of_class = self.by_class.get(self.folded(target).as_str()).filter(|_| named.is_empty());
        of_class.map_or(named, |ids| ids.iter().copied().take_while(within_limit).collect())
    }

    /// Returns names to suggest in place of a wrong one. It stops short once the work is past its limit.
    pub fn some_names(&self) -> impl Iterator<Item = &str> {
        self.by_name.keys().map(String::as_str).take(1000).take_while(|name| self.steps.add(1 + name.len() / 8).is_ok())
    }
}
