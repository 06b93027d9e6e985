//! Validates teleporters, pads, lifts and ladders, and adds the nodes, links and areas that are made for them.

use std::collections::HashMap;

use glam::{DVec3, Vec3};

use super::gates::GateBuilder;
use super::nodes::NodeBuilder;
use super::validator::{ItemContext, Validator};
use crate::base::collision::Tag;
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::geometry::{Bounds, Polytope};
use crate::base::wording;
use crate::compiler::connectors::{self, Action, Air, Connector, Fault, Made};
use crate::compiler::schema::{Behaviour, Physics, Point, Push, SourceRange};
use crate::runtime::graph::{CompiledLink, NodeId};
use crate::runtime::level::{Area, Entity, EntityKind, HullId, Level};
use crate::runtime::probe::DECK;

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

/// Adds the connectors' nodes to `nodes` and their areas to the level, and returns their links.
///
/// `sites` says where each entity is written, and `solid_label` names one of the level's solids.
pub(super) fn link(
    level: &mut Level,
    connectors: &[Connector],
    sites: &[SourceRange],
    solid_label: &dyn Fn(u32) -> String,
    nodes: &mut NodeBuilder,
    validator: &mut Validator,
) -> Vec<(HullId, CompiledLink)> {
    let (mut links, mut all_made) = (Vec::new(), connectors.iter().zip(connectors::make(level, connectors)).peekable());
    for (index, site) in sites.iter().enumerate() {
        let first = nodes.list.len() as u32;
        if let Some((connector, made)) = all_made.next_if(|(connector, _)| connector.entity.index() == index) {
            let (entity, mut counts) = (level.entity(connector.entity), HashMap::<String, u32>::new());
            validator.diagnostics.extend(warning(level, entity, connector, &made, site, solid_label));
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
    links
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

/// Warns of a connector that no hull can use. One that only a larger hull cannot use is as its mapper meant it.
fn warning(
    level: &Level,
    entity: &Entity,
    connector: &Connector,
    made: &Made,
    site: &SourceRange,
    solid_label: &dyn Fn(u32) -> String,
) -> Option<Diagnostic> {
    let size = |hull: HullId| level.hull(hull).width * level.hull(hull).height;
    let &(_, fault) = made.faults.iter().min_by(|a, b| size(a.0).total_cmp(&size(b.0))).filter(|_| !made.is_used)?;
    let frame = level.header.frame;
    let show = |at: DVec3| frame.show_point(frame.up.to_map_axes(at.as_vec3()));
    let label = |solid: Option<u32>| match solid {
        Some(deck) if deck & DECK != 0 => level.gates()[(deck & !DECK) as usize].name.clone(),
        Some(solid) => solid_label(solid),
        None => "a solid".to_owned(),
    };
    let (middle, aim) = (connector.bounds().centre().as_dvec3(), "aim it at a floor, and clear the way there");
    let (at, why, help) = match fault {
        Fault::NoApproach => (
            middle,
            "no walk, drop or jump from the floor round it touches it".to_owned(),
            "move it within reach of a floor",
        ),
        Fault::NoRoom { at, solid } => (
            at,
            format!("there is no room at {}: the hull is inside {}", show(at), label(solid)),
            "make room for the hull there",
        ),
        Fault::Obstructed { at, solid } => (
            at,
            format!(
                "it throws the hull into {} at {}, and back to the floor that it left",
                label(Some(solid)),
                show(at)
            ),
            aim,
        ),
        Fault::NoLanding { at, solid: None } => {
            (at, format!("from {} the hull comes to no floor that it can stand on", show(at)), aim)
        }
        Fault::NoLanding { at, solid } => {
            (at, format!("it throws the hull into {} at {}, with no floor below", label(solid), show(at)), aim)
        }
        Fault::Loop { at } => (
            at,
            format!("at {} the hull comes to a teleporter or a pad again, and never rests", show(at)),
            "aim it at a floor that is clear of them",
        ),
        Fault::Crushed { at, solid } => (
            at,
            format!("it carries the hull into {} at {}", label(Some(solid)), show(at)),
            "clear the shaft, or shorten the travel",
        ),
        Fault::NoFloor { at } if entity.kind == EntityKind::Ladder => (
            at,
            "no face of it has both room to climb and a floor to step onto".to_owned(),
            "leave room in front of it, and end it at a floor",
        ),
        Fault::NoFloor { at } => {
            (at, format!("there is no way on or off it at {}", show(at)), "make it stop level with a floor")
        }
    };
    let hulls = Vec::from_iter(made.faults.iter().map(|&(hull, _)| level.hull(hull).name.as_str()));
    let message = format!("the {} {} gives no link for {}: {why}", entity.kind, entity.name, wording::list(&hulls, 4));
    let warning = Diagnostic::warning(Code::BrokenEntity, &site.span(), message).help(help);
    Some(warning.located(frame.up.to_map_axes(at.as_vec3())).for_hulls(hulls))
}
