//! Collects the map's entities, and what opens each gate.

use std::collections::HashMap;

use glam::{DVec3, Vec3};
use wildmatch::WildMatch;

use super::connectors;
use super::files::FileReader;
use super::gates::GateBuilder;
use super::geometry::GeometryBuilder;
use super::hand_links::HandLinks;
use super::hulls::HullSettings;
use super::links::LinkRules;
use super::nodes::NodeBuilder;
use super::validator::{ItemContext, Validator};
use crate::base::collision::{Region, Solids, first_hit};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::geometry::{Body, Bounds, Polytope};
use crate::compiler::connectors::{Action, Connector};
use crate::compiler::schema::{Behaviour, BuiltShape, Combination, EntitySpec, Extent, GateSpec, Located, SourceRange};
use crate::runtime::graph::EntitySource;
use crate::runtime::level::{Characters, Entities, Entity, EntityId, EntityKind, GateKind, HullId, Level, Opening};

/// Inches round a switched ladder in which its gate applies. A hull that hangs on it is within this distance.
const LADDER_GATE: f64 = 3.0;

/// Inches. An item is this wide, and its point rests at most this far above the floor.
const ITEM_SIZE: f64 = 24.0;
/// Inches that Quake 3 drops an item. The other games drop it less far, or remove it.
const MAX_FALL: f64 = 4096.0;

/// An entity that still refers to hulls and gates by name.
struct Draft {
    entity: Entity,
    volume: Vec<Polytope>,
    action: Option<Action<String>>,
    users: Characters,
    hulls: Option<Vec<String>>,
    /// The hulls of each `ForbidEntity`.
    forbidden: Vec<Located<Option<Vec<String>>>>,
    gate: Option<String>,
    site: SourceRange,
    is_imported: bool,
    is_removed: bool,
    falls: bool,
}

/// Gates that open when all of some entities have been used.
struct UnresolvedOpening {
    gates: Vec<String>,
    by: Vec<usize>,
    site: SourceRange,
    is_imported: bool,
}

#[derive(Default)]
pub(super) struct Resolved {
    pub entities: Entities,
    pub connectors: Vec<Connector>,
    /// Where each entity is written.
    pub sites: Vec<SourceRange>,
    pub records: Vec<EntitySource>,
    /// The items that the game drops to the floor.
    pub falling: Vec<EntityId>,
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
        let (volume, point) = match spec.extent {
            Extent::Point(at) => (Vec::new(), Some(placement.point(at))),
            Extent::Volume(shapes) => (geometry.build_volume(shapes, files, item), None),
        };
        let corners = volume.iter().flat_map(|part| part.vertices()).copied().chain(point);
        let corners = Vec::from_iter(corners.map(|corner| placement.map_frame.up.to_map_axes(corner)));
        // A shape that could not be built has been reported.
        if corners.is_empty() || !item.require_in_range(corners.as_flattened(), "at") {
            item.validator.is_incomplete |= item.validator.has_errors_since(0);
            return;
        }
        let Bounds { min, max } = Bounds::of(corners.into_iter().map(Vec3::from));
        let kind = kind_of(&spec.behaviour);
        let name = self.unique_name(spec.name.as_deref(), kind, item);
        // A lift's own name is that of its top platform.
        let own_gate = || if kind == EntityKind::Lift { format!("{name}_ride") } else { name.clone() };
        let gate = spec.gate.map(|gate| placement.name(&gate)).or(spec.open.map(|_| own_gate()));
        if let Some(gate) = &gate {
            // A ladder's links are found as any others are, so its gate must be a volume that they cross.
            let gate_kind = if kind == EntityKind::Ladder { GateKind::Controller } else { GateKind::Switch };
            let gate = gates.declare(gate, gate_kind, GateSpec { open: spec.open, ..GateSpec::default() }, item);
            let margin = Bounds::of([Vec3::ZERO]).grown(placement.map_inches(LADDER_GATE));
            let grown = volume.iter().filter(|_| kind == EntityKind::Ladder).filter_map(|part| part.swept(margin));
            gate.solids.extend(grown.map(|part| (BuiltShape::Convex(part), false)));
        }
        let (mut key, mut action) = (None, None);
        match spec.behaviour {
            Behaviour::Opener { opens, .. } => self.add_opening(opens, vec![self.drafts.len()], item),
            Behaviour::Key { key: own } => key = own.or(spec.name).or_else(|| Some(name.clone())),
            behaviour => action = connectors::action_of(behaviour, &name, &volume, gates, item),
        }
        let (min, max) = (min.into(), max.into());
        self.drafts.push(Draft {
            entity: Entity {
                name,
                kind,
                min,
                max,
                hulls: Vec::new(),
                gate: None,
                key,
                needs_touch: spec.needs_touch,
                area: None,
                nodes: 0..0,
            },
            action: action.filter(|_| !volume.is_empty()),
            volume,
            users: spec.users,
            hulls: spec.hulls,
            forbidden: Vec::new(),
            gate,
            site: item.site.clone(),
            is_imported: placement.is_imported,
            is_removed: false,
            falls: spec.falls && point.is_some(),
        });
    }

    pub fn len(&self) -> usize {
        self.drafts.len()
    }

    pub fn has(&self, name: &str) -> bool {
        self.by_name.contains_key(name)
    }

    pub fn remove(&mut self, pattern: &str, item: &mut ItemContext) {
        self.matching(pattern, item).into_iter().for_each(|draft| draft.is_removed = true);
    }

    /// Takes away the links of the entities that match. Routes still keep out of them.
    pub fn forbid(&mut self, pattern: &str, hulls: Option<Vec<String>>, item: &mut ItemContext) {
        let forbidden = Located { value: hulls, site: item.site.clone() };
        self.matching(pattern, item).into_iter().for_each(|draft| draft.forbidden.push(forbidden.clone()));
    }

    /// The entities whose names match a pattern. It is an error if there are none.
    fn matching(&mut self, pattern: &str, item: &mut ItemContext) -> Vec<&mut Draft> {
        let matcher = WildMatch::new(pattern);
        if !self.drafts.iter().any(|draft| matcher.matches(&draft.entity.name)) {
            let (first, help) = (item.validator.diagnostics.len(), "a patch changes only what the map imports");
            self.find(pattern, "name", item);
            item.validator.diagnostics[first..]
                .iter_mut()
                .for_each(|error| _ = error.help.get_or_insert(help.to_owned()));
        }
        self.drafts.iter_mut().filter(|draft| matcher.matches(&draft.entity.name)).collect()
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

    /// Replaces the names of hulls and gates with ids.
    pub fn resolve(
        self,
        hulls: &HullSettings,
        links: &LinkRules,
        nodes: &NodeBuilder,
        validator: &mut Validator,
    ) -> Resolved {
        let (Resolved { mut entities, mut connectors, mut sites, mut records, mut falling }, mut ids) =
            (Resolved::default(), Vec::new());
        let (gate_ids, by_hand) = (links.gates.ids(), HandLinks::new(hulls, links, nodes));
        let gate_id = |name: String| gate_ids.get(name.as_str()).copied();
        for Draft {
            mut entity,
            volume,
            action,
            users,
            hulls: names,
            forbidden,
            gate,
            site,
            is_imported,
            is_removed,
            falls,
        } in self.drafts
        {
            let id = EntityId(entities.list.len() as u32);
            ids.push((!is_removed).then_some(id));
            if is_removed {
                continue;
            }
            // The importing map may have replaced the hulls that an imported entity names.
            entity.hulls = hulls.find_all(names, (!is_imported).then(|| site.field("hulls")), validator);
            entity.hulls.retain(|hull| users.include(&hulls.list[hull.index()]));
            entity.gate = gate.and_then(gate_id);
            let (mut linked, mut unlinked) = (entity.hulls.clone(), Vec::new());
            let mut exclude = |why: &str, is_excluded: &dyn Fn(HullId) -> bool| {
                unlinked.extend(linked.extract_if(.., |hull| is_excluded(*hull)).map(|hull| (hull, why.to_owned())));
            };
            if action.is_some() {
                exclude("the map's `link_entities` is false", &|_| !hulls.links_entities());
                let others = by_hand.hulls_linked(&entity);
                exclude("the map links it by hand", &|hull| others.contains(&hull));
                // A teleporter or a pad that is only forbidden still acts on the hull, which must keep out of it.
                entity.hulls.retain(|hull| hulls.links_entities() && !others.contains(hull));
            }
            for Located { value: names, site } in forbidden {
                let forbidden = hulls.find_all(names, Some(site.field("hulls")), validator);
                exclude(&format!("{}:{} forbids it", site.source.path, site.line()), &|hull| forbidden.contains(&hull));
            }
            if !action.as_ref().is_some_and(Action::is_trigger) {
                entity.hulls.clone_from(&linked);
            }
            if let Some(action) = action.filter(|_| !entity.hulls.is_empty()) {
                connectors.push(Connector { entity: id, volume, action: action.resolve(gate_id), hulls: linked });
            }
            records.push(EntitySource { origin: (&site).into(), unlinked });
            falling.extend(falls.then_some(id));
            entities.list.push(entity);
            sites.push(site);
        }
        for UnresolvedOpening { gates, by, site, is_imported } in self.openings {
            let Some(by) = by.into_iter().map(|index| ids[index]).collect::<Option<Vec<_>>>() else { continue };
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
        Resolved { entities, connectors, sites, records, falling }
    }
}

/// Lowers an item until it is just above the solid, the gate or the platform that is under it when the level starts.
pub(super) fn drop_to_the_floor(level: &mut Level, item: EntityId) {
    let (up, inch, gates) = (level.header.frame.up, level.tolerance().inch, level.gates());
    let top = up.to_z_up(level.entity(item).min).as_dvec3();
    // A body with no height would pass through a triangle.
    let body = Body { half: ITEM_SIZE * inch / 2.0, above: ITEM_SIZE * inch / 2.0, ..Body::POINT };
    let bottom = top - DVec3::Z * MAX_FALL * inch;
    let mut fractions = Vec::from_iter(first_hit(&level.solids, &body, top, bottom).map(|hit| hit.fraction));
    for (solids, is_there_if_open) in [(&level.gate_solids, false), (&level.decks, true)] {
        solids.visit(&Region::swept(&body, top, bottom), &mut |solid| {
            let is_there = gates[solid.owner as usize].open == is_there_if_open;
            fractions.extend(solid.overlap(&body, top, bottom).filter(|_| is_there).map(|[enter, _]| enter));
        });
    }
    let Some(fall) = fractions.into_iter().reduce(f64::min) else { return };
    let rest = top.with_z(top.z.min(top.lerp(bottom, fall).z + ITEM_SIZE * inch));
    let entity = &mut level.header.entities.list[item.index()];
    [entity.min, entity.max] = [up.to_map_axes(rest.as_vec3()); 2];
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
