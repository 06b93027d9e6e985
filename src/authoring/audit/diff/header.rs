//! Changes to hulls, gates and settings.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::base::geometry::Hull;
use crate::runtime::graph::Graph;

/// Each field that differs, found through the items' JSON so that none can be forgotten.
fn field_changes<T: Serialize>(what: &str, was: &T, now: &T) -> Vec<String> {
    let fields = |item| {
        serde_json::from_str::<BTreeMap<String, serde_json::Value>>(&crate::runtime::query::to_json(item))
            .unwrap_or_default()
    };
    let (was, now) = (fields(was), fields(now));
    was.iter()
        .zip(now.values())
        .filter(|((_, a), b)| a != b)
        .map(|((field, a), b)| format!("{what}: {field} was {a}, and is {b}"))
        .collect()
}

/// With its moves by name, where its own form has bits, and with the tags that its own form leaves out.
fn hull_fields(hull: &Hull) -> serde_json::Value {
    let mut fields: serde_json::Value = serde_json::from_str(&crate::runtime::query::to_json(hull)).unwrap_or_default();
    fields["moves"] = hull.moves.to_string().into();
    fields["allow"] = hull.allow.clone().into();
    fields
}

pub(super) fn header_changes(old: &Graph, new: &Graph) -> Vec<String> {
    fn named<T: Serialize>(kind: &str, was: BTreeMap<&str, T>, now: BTreeMap<&str, T>) -> Vec<String> {
        let gone = was.keys().filter(|name| !now.contains_key(*name)).map(|name| format!("{kind} {name} is gone"));
        let others = now.iter().flat_map(|(name, item)| match was.get(name) {
            Some(before) => field_changes(&format!("{kind} {name}"), before, item),
            None => vec![format!("{kind} {name} is new")],
        });
        gone.chain(others).collect()
    }
    let [old_hulls, new_hulls] =
        [old, new].map(|graph| graph.hulls().iter().map(|hull| (hull.name.as_str(), hull_fields(hull))).collect());
    let [old_gates, new_gates] =
        [old, new].map(|graph| graph.gates().iter().map(|gate| (gate.name.as_str(), gate)).collect());
    let (frame, settings) = (
        field_changes("map", &old.level.header.frame, &new.level.header.frame),
        field_changes("settings", old.settings(), new.settings()),
    );
    let areas = Vec::from_iter(
        (crate::runtime::query::to_json(&old.level.areas) != crate::runtime::query::to_json(&new.level.areas))
            .then(|| "areas or roads differ".to_owned()),
    );
    [frame, settings, areas, named("hull", old_hulls, new_hulls), named("gate", old_gates, new_gates)].concat()
}
