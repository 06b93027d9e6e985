//! Turns objects with roles into a map's nodes, gates, overrides, areas, entities and hulls.

use glam::{DMat3, DVec3, Vec3};

use super::entities::Entities;
use super::layout::{RoleObject, Surface};
use super::names::{self, Names};
use super::properties::Properties;
use super::roles::{LinkRole, NodeRole, Role};
use super::scene::Object;
use crate::base::diagnostic::Diagnostic;
use crate::base::geometry::{Bounds, Footprint, heading};
use crate::compiler::import::Meters;
use crate::compiler::schema::{
    AreaSpec, ClimbNode, GateSpec, HintNode, HullSpec, IntentSpec, LinkSpec, MapFile, Movable, NodeSpec, PlaceSpec,
    PlainNode, Shape,
};

struct Builder<'a> {
    map: &'a mut MapFile,
    nodes: Names,
    gates: Names,
}

pub(super) fn add(
    objects: &[Object<'_>],
    mut role_objects: Vec<RoleObject<'_>>,
    map: &mut MapFile,
    meters: &Meters,
    diagnostics: &mut Vec<Diagnostic>,
) -> Result<(), Diagnostic> {
    // Each object comes after those that it may name.
    role_objects.sort_by_key(|item| match item.role {
        Role::Entity(role) if role.carries() => 1,
        Role::Link(_) | Role::Entity(_) => 2,
        _ => 0,
    });
    let mut entities = Entities::new(objects);
    let mut builder = Builder { map, nodes: Names::default(), gates: Names::default() };
    for RoleObject { object, role, surfaces } in role_objects {
        if role.has_shape() && surfaces.is_empty() {
            let help = "give the role to a mesh, to its parent, or to a cube empty with no children";
            diagnostics.push(object.warning("it is left out, since it has no faces").help(help));
            continue;
        }
        let properties = &mut Properties::new(object, diagnostics);
        match role {
            Role::Node(kind) => builder.add_node(object, kind, properties),
            Role::Link(kind) => builder.add_link(object, kind, properties),
            Role::Entity(role) => {
                let entity = entities.read(object, role, surfaces, &mut builder.gates, properties);
                builder.map.entities.extend(entity.map(|entity| object.locate(entity)));
            }
            Role::Hull => builder.map.hulls.extend(hull(object, properties).map(|hull| object.locate(hull))),
            Role::Door | Role::Platform => builder.add_movable(RoleObject { object, role, surfaces }, properties),
            Role::Controller => builder.add_controller(object, surfaces, properties),
            Role::Area => builder.map.areas.push(object.locate(area(surfaces, properties))),
            Role::Material(_) => builder.map.geometry.extend(surfaces.into_iter().map(Surface::into_shape)),
        }
        properties.warn_of_typos();
        let compared =
            builder.nodes.compared.take() + builder.gates.compared.take() + std::mem::take(&mut entities.compared);
        meters.comparisons.add(compared).map_err(|why| object.fault_error(why))?;
    }
    Ok(())
}

impl Builder<'_> {
    fn add_node(&mut self, object: &Object<'_>, kind: NodeRole, properties: &mut Properties<'_>) {
        let name = self.nodes.assign(object);
        for code in properties.list("intended").unwrap_or_default() {
            let at = Some(PlaceSpec::Name(name.clone()));
            self.map.intended.push(object.locate(IntentSpec { code, at, hulls: None }));
        }
        let node = PlainNode {
            name: Some(name),
            at: object.pose.translation.as_vec3().to_array(),
            settle: properties.flag("settle").unwrap_or(true),
            tags: properties.list("tags").unwrap_or_default(),
            data: properties.data("data"),
        };
        let yaw = yaw(object);
        self.map.nodes.push(object.locate(match kind {
            NodeRole::Ground => NodeSpec::Ground(node),
            NodeRole::Air => NodeSpec::Air(node),
            NodeRole::Swim => NodeSpec::Swim(node),
            NodeRole::Climb => {
                NodeSpec::Climb(ClimbNode { name: node.name, at: node.at, yaw, tags: node.tags, data: node.data })
            }
            NodeRole::Hint => NodeSpec::Hint(hint(node, yaw, properties)),
            NodeRole::AirHint => NodeSpec::AirHint(hint(node, yaw, properties)),
        }));
    }

    fn add_link(&mut self, object: &Object<'_>, kind: LinkRole, properties: &mut Properties<'_>) {
        let ends =
            ["from", "to"].map(|key| Some(self.nodes.resolve(properties.required(key, Properties::text)?, object)));
        let [Some(from), Some(to)] = ends else { return };
        let hulls = properties.list("hulls");
        let link = match kind {
            LinkRole::Force => LinkSpec::Force {
                from,
                to,
                hulls,
                by: properties.one_move("by").unwrap_or_default(),
                one_way: properties.flag("one_way").unwrap_or(false),
                cost: properties.number("cost"),
                gate: properties.text("gate").map(|gate| self.gates.resolve(gate, object)),
                action: properties.text("action"),
                tags: properties.list("tags").unwrap_or_default(),
                data: properties.data("data"),
            },
            LinkRole::Forbid => {
                LinkSpec::Forbid { from, to, hulls, one_way: properties.flag("one_way").unwrap_or(false) }
            }
            LinkRole::Switch => {
                let (name, GateSpec { open, locked, allow, invert, cost }) = self.gate(object, properties);
                LinkSpec::Switch { name, from, to, hulls, open, locked, allow, invert, cost }
            }
        };
        self.map.links.push(object.locate(link));
    }

    fn add_movable(&mut self, RoleObject { object, role, surfaces }: RoleObject<'_>, properties: &mut Properties<'_>) {
        let (name, mut gate) = self.gate(object, properties);
        if role == Role::Door {
            // A door is modelled closed, and is unlocked unless the mapper locks it.
            (gate.open, gate.locked) = (gate.open.or(Some(false)), gate.locked.or(Some(false)));
        }
        let shapes = surfaces.into_iter().map(Surface::into_shape).collect();
        self.map.movables.push(object.locate(Movable { name, shapes, gate, is_platform: role == Role::Platform }));
    }

    /// The controller's box is the smallest that contains the faces and has the object's yaw.
    fn add_controller(&mut self, object: &Object<'_>, surfaces: Vec<Surface<'_>>, properties: &mut Properties<'_>) {
        let yaw = yaw(object);
        let facing = heading(yaw.into());
        let forward = DVec3::new(facing.x, 0.0, -facing.y);
        let axes = DMat3::from_cols(forward, DVec3::Y, forward.cross(DVec3::Y));
        let own = Bounds::of(corners(surfaces).map(|at| (axes.transpose() * at.as_dvec3()).as_vec3()));
        let (centre, half) = ((axes * own.centre().as_dvec3()).as_vec3(), own.size() / 2.0);
        let (min, max) = ((centre - half).to_array(), (centre + half).to_array());
        let (name, GateSpec { open, locked, allow, invert, cost }) = self.gate(object, properties);
        let controller = LinkSpec::Controller { name, min, max, yaw, open, locked, allow, invert, cost };
        self.map.links.push(object.locate(controller));
    }

    /// Objects share a gate only if they have the same `gate` property.
    fn gate(&mut self, object: &Object<'_>, properties: &mut Properties<'_>) -> (String, GateSpec) {
        let state = GateSpec {
            open: properties.flag("open"),
            locked: properties.flag("locked"),
            allow: properties.list("allow"),
            invert: properties.flag("invert"),
            cost: properties.number("cost"),
        };
        (properties.text("gate").unwrap_or_else(|| self.gates.assign(object)), state)
    }
}

fn hint(PlainNode { name, at, settle, tags, data }: PlainNode, yaw: f32, properties: &mut Properties<'_>) -> HintNode {
    HintNode {
        name,
        at,
        settle,
        tags,
        data,
        yaw,
        kind: properties.text("kind").unwrap_or_default(),
        fov: properties.number("fov"),
        group: properties.text("group"),
        enabled: properties.flag("enabled").unwrap_or(true),
        linked: properties.flag("linked").unwrap_or(true),
    }
}

fn hull(object: &Object<'_>, properties: &mut Properties<'_>) -> Option<HullSpec> {
    let [width, height] = ["width", "height"].map(|key| properties.required(key, Properties::number));
    Some(HullSpec {
        name: names::label(object).to_owned(),
        shape: properties.choice("shape", &[("box", Footprint::Box), ("round", Footprint::Round)]).unwrap_or_default(),
        moves: properties.moves("moves"),
        step: properties.number("step"),
        max_slope: properties.number("max_slope"),
        jump_up: properties.number("jump_up"),
        jump_across: properties.number("jump_across"),
        drop: properties.number("drop"),
        wade: properties.number("wade"),
        centred: properties.flag("centred").unwrap_or(false),
        allow: properties.list("allow").unwrap_or_default(),
        player: properties.flag("player"),
        width: width?,
        height: height?,
    })
}

fn area(surfaces: Vec<Surface<'_>>, properties: &mut Properties<'_>) -> AreaSpec {
    let points = corners(surfaces).map(Into::into).collect();
    AreaSpec::Area {
        shape: Shape::Convex { points, name: None, yaw: 0.0, material: None },
        tags: properties.list("tags").unwrap_or_default(),
        cost: properties.number("cost"),
        exclude: properties.flag("exclude").unwrap_or(false),
        suggest: properties.flag("suggest").unwrap_or(true),
    }
}

fn corners(surfaces: Vec<Surface<'_>>) -> impl Iterator<Item = Vec3> {
    surfaces.into_iter().flat_map(|surface| surface.into_faces().vertices)
}

/// Returns the heading of the object's X axis, rounded to 0.001 degrees because exporters round their rotations.
fn yaw(object: &Object<'_>) -> f32 {
    let forward = object.pose.x_axis;
    let degrees = libm::atan2(-forward.z, forward.x).to_degrees();
    ((degrees * 1000.0).round() / 1000.0).rem_euclid(360.0).abs() as f32
}
