//! Lists the changes to hulls, gates, entities and settings.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::authoring::audit::summary::EntityEntry;
use crate::base::geometry::Hull;
use crate::runtime::graph::Graph;
use crate::runtime::level::Areas;
use crate::runtime::query::to_json;

/// Describes each field that differs. It compares the items' JSON, so that a new field needs no code here.
fn field_changes<T: Serialize>(what: &str, was: &T, now: &T) -> Vec<String> {
    let fields = |item| serde_json::from_str::<BTreeMap<String, serde_json::Value>>(&to_json(item)).unwrap_or_default();
    let (was, now) = (fields(was), fields(now));
    let changed = was.iter().zip(now.values()).filter(|((_, a), b)| a != b);
    changed.map(|((field, a), b)| format!("{what}: {field} was {a}, and is {b}")).collect()
}

/// A hull's JSON, with its moves as names instead of bits, and with the fields that a graph file stores apart.
fn hull_fields(hull: &Hull) -> serde_json::Value {
    let mut fields: serde_json::Value = serde_json::from_str(&to_json(hull)).unwrap_or_default();
    fields["moves"] = hull.moves.to_string().into();
    fields["allow"] = hull.allow.clone().into();
    fields["player"] = hull.player.into();
    fields
}

fn named_changes<T: Serialize>(kind: &str, [was, now]: [BTreeMap<&str, T>; 2]) -> Vec<String> {
    let gone = was.keys().filter(|name| !now.contains_key(*name)).map(|name| format!("{kind} {name} is gone"));
    let others = now.iter().flat_map(|(name, item)| match was.get(name) {
        Some(before) => field_changes(&format!("{kind} {name}"), before, item),
        None => vec![format!("{kind} {name} is new")],
    });
    gone.chain(others).collect()
}

/// The areas other than those of teleporters and pads, which are reported as entities.
fn own_areas(graph: &Graph) -> Vec<(String, u64)> {
    let Areas { list, solids } = &graph.level.areas;
    let own = solids.iter().filter(|(tag, _)| graph.level.trigger_of(tag.owner).is_none());
    own.map(|(tag, shape)| (to_json(&list[tag.owner as usize]), shape.fingerprint())).collect()
}

pub(super) fn header_changes(old: &Graph, new: &Graph) -> Vec<String> {
    let hulls = [old, new].map(|graph| graph.hulls().iter().map(|hull| (&*hull.name, hull_fields(hull))).collect());
    let gates = [old, new].map(|graph| graph.gates().iter().map(|gate| (&*gate.name, gate)).collect());
    let mut changes = field_changes("map", &old.level.header.frame, &new.level.header.frame);
    changes.extend(field_changes("settings", old.settings(), new.settings()));
    let entities = [old, new].map(|graph| {
        EntityEntry::all(graph).map(|entry| (entry.name, EntityEntry { source: None, ..entry })).collect()
    });
    if own_areas(old) != own_areas(new) {
        changes.push("areas or roads differ".to_owned());
    }
    [changes, named_changes("hull", hulls), named_changes("gate", gates), named_changes("entity", entities)].concat()
}
