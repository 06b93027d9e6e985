//! Writes the actors that matter to a traveller into the map, as entities and combinations.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use super::devices::Failure;
use super::openings::{self, Openings, Switch};
use super::wiring::Wiring;
use super::{Actor, ActorId, Device, Fault, cuboid, signals};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::geometry::Bounds;
use crate::compiler::import::names::UniqueNames;
use crate::compiler::schema::{
    AreaSpec, Behaviour, Combination, EntitySpec, Extent, LinkSpec, Located, MapFile, Shape,
};
use crate::runtime::level::EntityKind;

/// A map with more broken entities than this gets no warning for the rest, so that warnings never stop a build.
const MOST_WARNINGS: usize = 1000;

/// Using all of `by` opens `gates`.
struct Way {
    by: Vec<Opener>,
    gates: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Opener {
    id: ActorId,
    /// Whether this is a second entity for the actor, which works only once some others have been used.
    is_later: bool,
}

struct Writer<'a> {
    wiring: &'a Wiring<'a>,
    switches: &'a BTreeMap<ActorId, Switch>,
    names: UniqueNames,
    entities: Vec<(ActorId, EntitySpec)>,
    warnings: Vec<Diagnostic>,
}

pub(super) fn add(wiring: &Wiring<'_>, map: &mut MapFile, diagnostics: &mut Vec<Diagnostic>) {
    let of_links = map.links.iter().filter_map(|link| match &link.value {
        LinkSpec::Switch { name, .. } | LinkSpec::Controller { name, .. } => Some(name),
        _ => None,
    });
    let mut declared: HashSet<String> = map.movables.iter().map(|it| &it.value.name).chain(of_links).cloned().collect();
    let mut gate_names = UniqueNames::default();
    gate_names.taken.extend(wiring.actors.iter().filter_map(|actor| Some(actor.body.as_ref()?.gate.clone())));
    gate_names.taken.extend(declared.iter().cloned());

    let start = signals::start(wiring);
    let switches = openings::switches(wiring, &start, &mut gate_names);
    let found = openings::find(wiring, &start, &switches);
    let mut writer = Writer {
        wiring,
        switches: &switches,
        names: UniqueNames::default(),
        entities: Vec::new(),
        warnings: Vec::new(),
    };
    for (id, actor) in wiring.actors.iter().enumerate() {
        writer.add_devices(id, actor, found.applied.get(&id), map);
    }
    declared.extend(writer.entities.iter().filter_map(|(_, spec)| spec.gate.clone()));
    writer.add_openers(found, declared, &mut gate_names, map);

    writer.entities.sort_by_key(|(id, _)| *id);
    let locate = |(id, value): (ActorId, _)| Located { value, site: wiring.actors[id].site.clone() };
    // These come before the starts, which take numbered names that are still free.
    map.entities.splice(..0, writer.entities.into_iter().map(locate));
    diagnostics.extend(writer.warnings.into_iter().take(MOST_WARNINGS));
    if let (Err(why), Some(actor)) = (wiring.steps.add(0), wiring.actors.first()) {
        let message = format!("the map's buttons and triggers are left out: they go {why}");
        let warning = Diagnostic::warning(Code::BrokenEntity, &actor.site.source.span(), message);
        diagnostics.push(warning.help("declare those that routes need in a RON map's `entities`"));
    }
}

impl Writer<'_> {
    /// Adds an actor's own device, and the first remote one that it applies.
    fn add_devices(&mut self, id: ActorId, actor: &Actor, applied: Option<&BTreeSet<ActorId>>, map: &mut MapFile) {
        if let Some(fault) = &actor.fault {
            let matters = actor.device.is_some() || actor.usage.is_some() && !actor.outputs.is_empty();
            self.warnings.extend(matters.then(|| actor.warning(fault.clone())));
            return;
        }
        let remote = applied.into_iter().flatten().map(|&id| &self.wiring.actors[id]).find(|other| {
            // Only touch tells where the player is when it acts.
            let is_touched =
                actor.usage.is_some_and(|(kind, _)| kind == EntityKind::Trigger) && !actor.volume.is_empty();
            other.fault.is_none() && (is_touched || matches!(other.device, Some(Device::Exit)))
        });
        for owner in Some(actor).filter(|actor| !actor.is_remote).into_iter().chain(remote) {
            let Some(device) = owner.device.as_ref().filter(|_| self.wiring.users(actor).is_some()) else { continue };
            let is_point =
                matches!(device, Device::Key(_) | Device::Item) || !owner.is_remote && actor.volume.is_empty();
            match device.behaviour(owner, self.wiring) {
                Ok(Behaviour::Item | Behaviour::Key { .. }) if actor.starts_disabled => {}
                Ok(behaviour) if !is_point || matches!(behaviour, Behaviour::Item | Behaviour::Key { .. }) => {
                    let mut spec = self.spec(id, &actor.label, behaviour);
                    match actor.body.as_ref().filter(|_| matches!(device, Device::Lift)) {
                        Some(body) if !body.is_open => (spec.gate, spec.open) = (Some(body.gate.clone()), Some(false)),
                        _ if device.carries() => self.switch(id, &mut spec, true),
                        _ => self.switch(id, &mut spec, false),
                    }
                    self.entities.push((id, spec));
                }
                Ok(_) => self.warnings.push(actor.warning(Fault::new("it has no volume", "give it a valid brush"))),
                Err(Failure::Broken(fault)) => self.warnings.push(owner.warning(fault)),
                Err(Failure::Random(fault)) => {
                    self.warnings.push(owner.warning(fault));
                    map.areas.push(Located { value: ban(actor.bounds()), site: actor.site.clone() });
                }
            }
        }
    }

    fn spec(&mut self, id: ActorId, label: &str, behaviour: Behaviour) -> EntitySpec {
        let actor = &self.wiring.actors[id];
        let extent = match actor.body.as_ref().and_then(|body| body.bounds) {
            _ if !actor.volume.is_empty() => Extent::Volume(actor.volume.clone()),
            Some(bounds) => Extent::Volume(cuboid(bounds, &actor.site)),
            None => Extent::Point(actor.origin().as_vec3().into()),
        };
        let spec = EntitySpec::new(Some(self.names.claim(label)), extent, behaviour);
        EntitySpec {
            users: self.wiring.users(actor).unwrap_or(spec.users),
            falls: actor.falls,
            needs_touch: actor.needs_touch,
            ..spec
        }
    }

    /// Gives an entity its actor's switch. One that starts on matters only to a route that the entity `carries`.
    fn switch(&self, id: ActorId, spec: &mut EntitySpec, carries: bool) {
        let actor = &self.wiring.actors[id];
        match (self.switches.get(&id), &actor.body) {
            (Some(switch), _) if carries || !switch.is_open => {
                (spec.gate, spec.open) = (Some(switch.gate.clone()), Some(switch.is_open));
            }
            // A door fires its targets only for a player who can open it.
            (_, Some(body)) if actor.opens_by_hand => spec.gate = Some(body.gate.clone()),
            _ => {}
        }
    }

    /// Adds the actors that open a gate in `declared`, then those that switch such an actor on, and so on.
    fn add_openers(
        &mut self,
        found: Openings<'_>,
        declared: HashSet<String>,
        gates: &mut UniqueNames,
        map: &mut MapFile,
    ) {
        let actors = self.wiring.actors;
        let way = |by: Vec<ActorId>, gates: Vec<String>| Way {
            by: by.into_iter().map(|id| Opener { id, is_later: false }).collect(),
            gates,
        };
        let owned = |gates: BTreeSet<&str>| Vec::from_iter(gates.into_iter().map(str::to_owned));
        let mut ways = Vec::from_iter(found.by.into_iter().map(|(by, gates)| way(by, owned(gates))));
        let mut later = BTreeMap::new();
        for (id, (earlier, opens)) in found.after {
            // An entity has one gate, so one that starts switched off cannot also wait for others.
            if !actors[id].opens_by_hand && self.switches.get(&id).is_none_or(|switch| switch.is_open) {
                let gate = gates.claim(&format!("{}_ready", actors[id].label));
                ways.push(way(earlier, vec![gate.clone()]));
                ways.push(Way { by: vec![Opener { id, is_later: true }], gates: owned(opens) });
                later.insert(id, gate);
            }
        }

        let mut by_gate: HashMap<&str, Vec<&Way>> = HashMap::new();
        for way in &ways {
            // A door that a player opens by hand is not a button for itself.
            let by_hand = way.by.iter().map(|opener| &actors[opener.id]).filter(|actor| actor.opens_by_hand);
            let own = HashSet::<&String>::from_iter(by_hand.filter_map(|actor| Some(&actor.body.as_ref()?.gate)));
            for gate in way.gates.iter().filter(|gate| !own.contains(gate)) {
                by_gate.entry(gate).or_default().push(way);
            }
        }
        let (mut pending, mut useful) = (Vec::from_iter(declared), BTreeMap::<&[Opener], BTreeSet<String>>::new());
        while let Some(gate) = pending.pop() {
            for way in by_gate.remove(gate.as_str()).unwrap_or_default() {
                if !useful.contains_key(&way.by[..]) {
                    pending.extend(way.by.iter().filter_map(|&Opener { id, is_later }| match is_later {
                        true => later.get(&id).cloned(),
                        false => self.switches.get(&id).filter(|switch| !switch.is_open).map(|it| it.gate.clone()),
                    }));
                }
                useful.entry(&way.by).or_default().insert(gate.clone());
            }
        }

        let mut names = BTreeMap::new();
        for opener @ Opener { id, is_later } in BTreeSet::from_iter(useful.keys().flat_map(|by| by.iter().copied())) {
            let Some((kind, _)) = actors[id].usage else { continue };
            let opens = Vec::from_iter(useful.get(&[opener][..]).into_iter().flatten().cloned());
            let is_item = matches!(actors[id].device, Some(Device::Key(_) | Device::Item));
            let label = format!("{}{}", actors[id].label, if is_item { "_pickup" } else { "" });
            let mut spec = self.spec(id, &label, Behaviour::Opener { kind, opens });
            match is_later {
                true => (spec.gate, spec.open) = (later.get(&id).cloned(), Some(false)),
                false => self.switch(id, &mut spec, false),
            }
            names.insert(opener, spec.name.clone().unwrap_or_default());
            self.entities.push((id, spec));
        }
        for (by, opens) in useful.into_iter().filter(|(by, _)| by.len() > 1) {
            let of = by.iter().filter_map(|opener| names.get(opener).cloned()).collect();
            let value = Combination { of, opens: Vec::from_iter(opens) };
            map.combinations.push(Located { value, site: actors[by[0].id].site.clone() });
        }
    }
}

/// An area tests only the feet, so this one is larger than the trigger by a player's size.
fn ban(trigger: Bounds) -> AreaSpec {
    let Bounds { min, max } = trigger.grown(16.0);
    let shape =
        Shape::Box { min: min.with_z(min.z - 40.0).into(), max: max.into(), name: None, yaw: 0.0, material: None };
    AreaSpec::Area { shape, tags: vec!["random".to_owned()], cost: None, exclude: true, suggest: true }
}
