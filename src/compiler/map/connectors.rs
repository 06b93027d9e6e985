//! Validates teleporters, pads, lifts and ladders, and adds the nodes, links and areas that are made for them.

use std::collections::HashMap;

use glam::{DVec3, Vec3};

use super::connector_faults::Faults;
use super::gates::GateBuilder;
use super::nodes::NodeBuilder;
use super::validator::ItemContext;
use crate::base::collision::Tag;
use crate::base::diagnostic::Diagnostic;
use crate::base::geometry::{Bounds, Polytope};
use crate::compiler::connectors::{self, Action, Air, Connector};
use crate::compiler::schema::{Behaviour, Physics, Point, Push, SourceRange};
use crate::runtime::graph::{CompiledLink, EntitySource, NodeId};
use crate::runtime::level::{Area, EntityId, HullId, Level};

/// Inches a second squared, as in every game that is imported.
const GRAVITY: f64 = 800.0;
/// Inches a second. It bounds the length of one step of a flight.
const MAX_SPEED: f64 = 16384.0;

/// Converts a behaviour to the map's frame, and declares the platforms of a lift. `None` if it is not a connector's.
pub(super) fn action_of(
    behaviour: Behaviour,
    name: &str,
    volume: &[Polytope],
    gates: &mut GateBuilder,
    item: &mut ItemContext,
) -> Option<Action<String>> {
    let placement = item.placement;
    Some(match behaviour {
        Behaviour::Teleporter { to, landmark, velocity, physics } => Action::Teleport {
            to: point(to, "to", item),
            landmark: landmark.map(|at| point(at, "landmark", item)),
            velocity: vector(velocity, item),
            air: air(physics, item),
        },
        Behaviour::JumpPad { push, physics } => {
            let air = air(physics, item);
            let velocity = match push {
                Push::Velocity(velocity) | Push::Wind(velocity) => vector(velocity, item),
                Push::Apex(apex) => {
                    let middle = Bounds::of(volume.iter().flat_map(|part| part.vertices()).copied()).centre();
                    let offset = point(apex, "apex", item) - middle.as_dvec3();
                    item.require(offset.z > 0.0 || volume.is_empty(), "apex", "higher than the middle of the pad");
                    let seconds = (2.0 * offset.z / air.gravity).sqrt();
                    limited((offset / seconds).with_z(air.gravity * seconds), item)
                }
            };
            Action::Push { velocity, is_wind: matches!(push, Push::Wind(_)), air }
        }
        Behaviour::Lift { rise, one_way, decks } => {
            let rise = placement.length(rise);
            let decks = match decks {
                Some(names) => names.map(|deck| placement.name(&deck)),
                None => {
                    item.require_positive(rise, "rise").then_some(())?;
                    let names = [format!("{name}_bottom"), name.to_owned()];
                    for (name, up) in names.iter().zip([0.0, rise]) {
                        let deck = volume.iter().map(|part| part.placed(|at| at + Vec3::Z * up));
                        gates.declare_deck(name, up == 0.0, deck, item);
                    }
                    names
                }
            };
            Action::Lift { rise: rise.into(), one_way, decks: decks.map(Some) }
        }
        Behaviour::Ladder => Action::Ladder,
        _ => return None,
    })
}

fn point(at: Point, field: &str, item: &mut ItemContext) -> DVec3 {
    let at = item.placement.point(at);
    item.require_in_range(&at.to_array(), field);
    at.into()
}

fn vector(velocity: Point, item: &mut ItemContext) -> DVec3 {
    item.require_in_range(&velocity, "velocity");
    limited(item.placement.transform.transform_vector3(item.placement.frame.up.to_z_up(velocity).into()), item)
}

fn limited(velocity: DVec3, item: &ItemContext) -> DVec3 {
    velocity.clamp_length_max(item.placement.map_inches(MAX_SPEED).into())
}

fn air(Physics { gravity, air_control }: Physics, item: &mut ItemContext) -> Air {
    let gravity = item.placement.length(gravity.unwrap_or(item.placement.inches(GRAVITY)));
    item.require_positive(gravity, "gravity");
    item.require_non_negative(Some(air_control), "air_control");
    Air { gravity: gravity.into(), control: item.placement.length(air_control).into() }
}

pub(super) struct Linked {
    pub links: Vec<(HullId, CompiledLink)>,
    /// One for each connector that gives no link.
    pub warnings: Vec<(EntityId, Diagnostic)>,
}

/// Adds the connectors' nodes to `nodes` and their areas to the level.
///
/// `sites` and `records` have an entry for each entity, and `solid_label` names one of the level's solids.
pub(super) fn link(
    level: &mut Level,
    connectors: &[Connector],
    (sites, records): (&[SourceRange], &mut [EntitySource]),
    solid_label: &dyn Fn(u32) -> String,
    nodes: &mut NodeBuilder,
) -> Linked {
    let mut warnings = Vec::new();
    let (mut links, mut all_made) = (Vec::new(), connectors.iter().zip(connectors::make(level, connectors)).peekable());
    for (index, site) in sites.iter().enumerate() {
        let first = nodes.list.len() as u32;
        if let Some((connector, made)) = all_made.next_if(|(connector, _)| connector.entity.index() == index) {
            let (entity, mut counts) = (level.entity(connector.entity), HashMap::<String, u32>::new());
            let faults = Faults { level, connector, solid_label };
            warnings.extend(faults.warning(&made, site).map(|warning| (connector.entity, warning)));
            records[index].unlinked.extend(made.faults.iter().map(|&(hull, fault)| (hull, faults.describe(fault).why)));
            for mut node in made.nodes {
                let role = node.name.take().unwrap_or_default();
                let count = counts.entry(role.clone()).and_modify(|count| *count += 1).or_insert(1);
                nodes.add_made(node, format!("{}/{role}{count}", entity.name), site);
            }
            let renumbered = |link: CompiledLink| CompiledLink {
                from: NodeId(first + link.from.0),
                to: NodeId(first + link.to.0),
                ..link
            };
            links.extend(made.links.into_iter().map(|(hull, link)| (hull, renumbered(link))));
            if connector.action.is_trigger() {
                add_area(level, connector);
            }
        }
        level.header.entities.list[index].nodes = first..nodes.list.len() as u32;
    }
    // The copy drops what the probes cached about the areas.
    *level = level.share();
    Linked { links, warnings }
}

/// Bans the volume of a teleporter or a pad, so that no other move sets it off.
fn add_area(level: &mut Level, connector: &Connector) {
    let (entity, owner) = (level.entity(connector.entity), level.areas.list.len() as u32);
    let tags = vec![entity.kind.to_string().replace(' ', "_"), entity.name.clone()];
    let exclude = entity.gate.is_none_or(|gate| level.gates()[gate.index()].open);
    level.areas.list.push(Area { tags, cost: 1.0, exclude, suggest: true });
    for part in &connector.volume {
        level.areas.solids.add_polytope(Tag { owner, opaque: false }, part.clone());
    }
    level.header.entities.list[connector.entity.index()].area = Some(owner);
}
