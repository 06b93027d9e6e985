//! Collects the map's entities, and what opens each gate.

use std::collections::HashMap;

use super::files::FileReader;
use super::gates::GateBuilder;
use super::geometry::GeometryBuilder;
use super::hulls::HullSettings;
use super::validator::{ItemContext, Validator};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::geometry::Bounds;
use crate::compiler::schema::{Behaviour, Combination, EntitySpec, Extent, GateSpec, SourceRange};
use crate::runtime::level::{Characters, Entities, Entity, EntityId, EntityKind, GateKind, HullId, Opening};

/// An entity that still refers to hulls and gates by name.
struct Draft {
    entity: Entity,
    users: Characters,
    hulls: Option<Vec<String>>,
    gate: Option<String>,
    site: SourceRange,
    is_imported: bool,
}

/// Gates that open when all of some entities have been used.
struct UnresolvedOpening {
    gates: Vec<String>,
    by: Vec<usize>,
    site: SourceRange,
    is_imported: bool,
}

#[derive(Default)]
pub(super) struct EntityBuilder {
    drafts: Vec<Draft>,
    openings: Vec<UnresolvedOpening>,
    /// The latest entity that was given each name. An earlier one keeps the name, and this one has a suffix.
    by_name: HashMap<String, usize>,
    /// The last number that was put after each name or kind.
    numbers: HashMap<String, usize>,
}

impl EntityBuilder {
    pub fn add(
        &mut self,
        spec: EntitySpec,
        geometry: &mut GeometryBuilder,
        gates: &mut GateBuilder,
        files: &mut FileReader,
        item: &mut ItemContext,
    ) {
        let placement = item.placement;
        let bounds = match spec.extent {
            Extent::Point(at) => Bounds::of([placement.point(at)]),
            Extent::Volume(shapes) => {
                let volume = geometry.build_volume(shapes, files, item);
                Bounds::of(volume.iter().flat_map(|part| part.vertices()).copied())
            }
        };
        let corners = [bounds.min, bounds.max].map(|corner| placement.map_frame.up.to_map_axes(corner));
        item.require_in_range(corners.as_flattened(), "at");
        let Bounds { min, max } = Bounds::of(corners.map(Into::into));
        let kind = kind_of(&spec.behaviour);
        let name = self.unique_name(spec.name.as_deref(), kind, item);
        let gate = spec.gate.map(|gate| placement.name(&gate)).or(spec.open.map(|_| name.clone()));
        if let Some(gate) = &gate {
            gates.declare(gate, GateKind::Switch, GateSpec { open: spec.open, ..GateSpec::default() }, item);
        }
        let mut key = None;
        match spec.behaviour {
            Behaviour::Opener { opens, .. } => self.add_opening(opens, vec![self.drafts.len()], item),
            Behaviour::Key { key: own } => key = own.or(spec.name).or_else(|| Some(name.clone())),
            Behaviour::Start => geometry.starts.push(min.into()),
            _ => {}
        }
        let (min, max) = (min.into(), max.into());
        let entity = Entity { name, kind, min, max, hulls: Vec::new(), gate: None, key, area: None, nodes: 0..0 };
        let (site, is_imported) = (item.site.clone(), placement.is_imported);
        self.drafts.push(Draft { entity, users: spec.users, hulls: spec.hulls, gate, site, is_imported });
    }

    /// A file may be imported twice without a prefix, so a name from an import gets a number if it is taken.
    fn unique_name(&mut self, given: Option<&str>, kind: EntityKind, item: &mut ItemContext) -> String {
        item.require_name(given);
        let wanted = item.placement.name(&given.map_or_else(|| kind.to_string().replace(' ', "_"), str::to_owned));
        item.check_name_length(&wanted);
        let mut name = wanted.clone();
        if given.is_some() && !item.placement.is_imported && self.by_name.contains_key(&name) {
            let first = &self.drafts[self.by_name[&name]].site;
            let error = Diagnostic::error(
                Code::DuplicateName,
                &item.site.field("name"),
                format!("two entities are called `{name}`"),
            );
            item.validator.report(error.with_help(format!("the first is at {}:{}", first.source.path, first.line())));
        }
        while self.by_name.contains_key(&name) || given.is_none() && name == wanted {
            let number = self.numbers.entry(wanted.clone()).or_insert(usize::from(given.is_some()));
            *number += 1;
            name = format!("{wanted}{}{number}", if given.is_some() { "_" } else { "" });
        }
        self.by_name.insert(name.clone(), self.drafts.len());
        self.by_name.extend(given.map(|_| (wanted, self.drafts.len())));
        name
    }

    pub fn add_combination(&mut self, Combination { of, opens }: Combination, item: &mut ItemContext) {
        item.require(!of.is_empty(), "of", "at least one name");
        let by = Vec::from_iter(of.iter().filter_map(|name| self.find(&item.placement.name(name), "of", item)));
        self.add_opening(opens, by, item);
    }

    fn add_opening(&mut self, gates: Vec<String>, mut by: Vec<usize>, item: &ItemContext) {
        let gates = gates.iter().map(|gate| item.placement.name(gate)).collect();
        by.sort_unstable();
        by.dedup();
        let (site, is_imported) = (item.site.clone(), item.placement.is_imported);
        self.openings.push(UnresolvedOpening { gates, by, site, is_imported });
    }

    fn find(&self, name: &str, field: &str, item: &mut ItemContext) -> Option<usize> {
        let found = self.by_name.get(name).copied();
        if found.is_none() && !item.validator.is_incomplete {
            let message = format!("no entity is called `{name}`");
            let error = Diagnostic::error(Code::UnknownEntity, &item.site.field(field), message);
            item.validator.report_unknown(error, name, self.drafts.iter().map(|draft| draft.entity.name.as_str()));
        }
        found
    }

    /// Replaces the names of hulls and gates with ids. Also returns where each entity is written.
    pub fn resolve(
        self,
        hulls: &HullSettings,
        gates: &GateBuilder,
        first_node: usize,
        validator: &mut Validator,
    ) -> (Entities, Vec<SourceRange>) {
        let (gate_ids, mut entities, mut sites) = (gates.ids(), Entities::default(), Vec::new());
        for Draft { mut entity, users, hulls: names, gate, site, is_imported } in self.drafts {
            // The importing map may have replaced the hulls that an imported entity names.
            let span = (!is_imported).then(|| site.field("hulls"));
            let find = |name: &String| hulls.find(name, span.as_ref(), validator);
            let named = names.map(|names| Vec::from_iter(names.iter().filter_map(find)));
            let is_user = |hull: &HullId| {
                users.include(&hulls.list[hull.index()]) && named.as_ref().is_none_or(|named| named.contains(hull))
            };
            entity.hulls = (0..hulls.list.len() as u32).map(HullId).filter(is_user).collect();
            entity.gate = gate.and_then(|name| gate_ids.get(name.as_str()).copied());
            entity.nodes = first_node as u32..first_node as u32;
            entities.list.push(entity);
            sites.push(site);
        }
        for UnresolvedOpening { gates, by, site, is_imported } in self.openings {
            let by = Vec::from_iter(by.into_iter().map(|index| EntityId(index as u32)));
            for name in gates {
                match gate_ids.get(name.as_str()) {
                    Some(&gate) => entities.openings.push(Opening { gate, by: by.clone() }),
                    // A patch may have removed the gate of an import.
                    None if is_imported || validator.is_incomplete => {}
                    None => {
                        let message = format!("no gate is called `{name}`");
                        let error = Diagnostic::error(Code::UnknownGate, &site.field("opens"), message);
                        validator.report_unknown(error, &name, gate_ids.keys().copied());
                    }
                }
            }
        }
        entities.openings.sort_unstable();
        entities.openings.dedup();
        (entities, sites)
    }
}

fn kind_of(behaviour: &Behaviour) -> EntityKind {
    match behaviour {
        Behaviour::Teleporter { .. } => EntityKind::Teleporter,
        Behaviour::JumpPad { .. } => EntityKind::JumpPad,
        Behaviour::Lift { .. } => EntityKind::Lift,
        Behaviour::Ladder => EntityKind::Ladder,
        Behaviour::Opener { kind, .. } => *kind,
        Behaviour::Key { .. } => EntityKind::Key,
        Behaviour::Item => EntityKind::Item,
        Behaviour::Start => EntityKind::Start,
        Behaviour::Exit => EntityKind::Exit,
    }
}
