//! Reads Source's outputs, and joins up those that cross the boundary of an instance.

use std::collections::HashMap;

use super::actors::{Actor, Event, Output};
use super::entity::{Entity, Scope};
use super::keyvalues::numbers;
use crate::compiler::import::Meters;
use crate::compiler::limits::Exceeded;

/// An instance's own inputs and outputs are written `instance:ENTITY;NAME`.
const PREFIX: &str = "instance:";

/// The map compiler routes an instance's inputs and outputs through a `func_instance_io_proxy`. This joins them directly.
#[derive(Default)]
pub(crate) struct Proxies {
    /// The prefix and suffix of the names in each instance, by the instance's name in lower case.
    affixes: HashMap<String, (String, String)>,
    /// The outputs that an instance adds to an entity in it, each with its key. The entity's name is in lower case.
    added: HashMap<(usize, String), Vec<(String, Output)>>,
}

impl Proxies {
    /// `inner` is the scope of the instance's contents.
    pub fn add_instance(&mut self, instance: &Entity<'_>, inner: &Scope, meters: &Meters) -> Result<(), Exceeded> {
        // A value that is too long only loses its output.
        let earlier = instance.scope.errors.take();
        self.affixes.extend(instance.name("targetname").map(|name| (name.to_ascii_lowercase(), inner.affixes.clone())));
        for (key, value) in pairs(instance) {
            let lower = key.to_ascii_lowercase();
            if let Some(((name, event), output)) = inner_part(&lower).zip(parse(instance, key, value)) {
                meters.entries.add(1)?;
                self.added.entry((inner.number, name.to_owned())).or_default().push((event.to_owned(), output));
            }
        }
        instance.scope.errors.replace(earlier);
        Ok(())
    }

    /// Sends each input of an instance to the entity in it that the input names.
    pub fn redirect(&self, actors: &mut [Actor]) {
        for output in actors.iter_mut().flat_map(|actor| &mut actor.outputs) {
            if let Some((name, input)) = inner_part(&output.input)
                && let Some((before, after)) = self.affixes.get(&output.target.to_ascii_lowercase())
            {
                let target = if name.starts_with('@') { name.to_owned() } else { format!("{before}{name}{after}") };
                (output.target, output.input) = (target, input.to_owned());
            }
        }
    }
}

fn inner_part(text: &str) -> Option<(&str, &str)> {
    text.strip_prefix(PREFIX)?.split_once(';')
}

/// Returns an entity's outputs. `fired` lists, in lower case, those that it sends when it does what it is for.
pub(super) fn of(entity: &Entity<'_>, fired: &[&str], proxies: &Proxies) -> Vec<Output> {
    let event = |key: &str| match key.to_ascii_lowercase().as_str() {
        key if fired.contains(&key) => Some(Event::Fired),
        "onendtouch" | "onendtouchall" => Some(Event::Left),
        "onhitmin" => Some(Event::HitMinimum),
        key if key.starts_with("onuser") => Some(Event::Passed(key.replacen("on", "fire", 1))),
        key if key.starts_with("onproxyrelay") => Some(Event::Passed(key.to_owned())),
        _ => None,
    };
    let own =
        pairs(entity).filter_map(|(key, value)| Some(Output { event: event(key)?, ..parse(entity, key, value)? }));
    let added =
        entity.text("targetname").and_then(|name| proxies.added.get(&(entity.scope.number, name.to_ascii_lowercase())));
    let added =
        added.into_iter().flatten().filter_map(|(key, output)| Some(Output { event: event(key)?, ..output.clone() }));
    own.chain(added).collect()
}

/// A `.vmf` keeps outputs in a `connections` block, and a `.bsp` among the keys.
fn pairs<'a>(entity: &Entity<'a>) -> impl Iterator<Item = (&'a str, &'a str)> {
    std::iter::once(entity.block).chain(entity.block.children("connections")).flat_map(|block| &block.pairs).copied()
}

/// The parts are the target, the input, its parameter, the delay, and how often it may be sent.
fn parse(entity: &Entity<'_>, key: &str, value: &str) -> Option<Output> {
    let value = entity.expand(key, value)?;
    // Later games separate the parts with the escape character, so that a parameter may hold commas.
    let mut parts = value.split(if value.contains('\x1b') { '\x1b' } else { ',' });
    let (target, input) = (entity.scope.with_affixes(parts.next()?), parts.next()?.to_ascii_lowercase());
    let mut number = || numbers(parts.next()?)?.first().copied();
    let (amount, delay, times) = (number().unwrap_or(0.0), number().unwrap_or(0.0), number());
    Some(Output { event: Event::Fired, target, input, amount, delay, is_once: times == Some(1.0) })
}
