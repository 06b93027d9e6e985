//! Imports node, hint and link entities.

use std::collections::HashMap;
use std::f64::consts::SQRT_2;

use glam::{DAffine3, DVec2, DVec3};

use super::entity::Entity;
use super::tables;
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::geometry::Move;
use crate::compiler::import::names::UniqueNames;
use crate::compiler::schema::{
    ClimbNode, HintNode, IntentSpec, LinkSpec, Located, MapFile, NodeSpec, PlaceSpec, PlainNode, SourceRange,
};
use crate::runtime::graph::FIT_TAG;

/// A scope's number and a `nodeid`, by which link entities refer to a node.
type NodeKey = (usize, i64);

/// A node entity, as the engine lists it in its graph.
#[derive(Clone, Debug)]
pub(crate) struct EngineNode {
    pub name: String,
    pub id: i32,
    pub spawn_flags: u32,
    pub at: [f32; 3],
    pub yaw: f32,
}

struct PendingNode {
    /// `None` for a hint that is not a node in the engine. Its name is filled in by [`Nodes::finish`].
    engine_node: Option<EngineNode>,
    spec: Located<NodeSpec>,
    key: NodeKey,
    targetname: Option<String>,
    /// The name to use if the `targetname` is absent or shared.
    fallback: String,
    /// The codes of the findings that the mapper marked as intended here.
    intended: Option<String>,
}

/// Collects nodes and links. Names and link ends are resolved last, when every instance has been read.
#[derive(Default)]
pub(crate) struct Nodes {
    /// False for Quake-family maps, which use this project's entity definitions. Those differ slightly from Source's.
    is_source: bool,
    nodes: Vec<PendingNode>,
    /// `info_hint`s go after all other nodes, so that those keep the engine's indices.
    lone_hints: Vec<PendingNode>,
    /// Each link entity's overrides, with their ends still blank.
    links: Vec<([NodeKey; 2], Located<Vec<LinkSpec>>)>,
}

impl Nodes {
    pub fn of_source() -> Nodes {
        Nodes { is_source: true, ..Nodes::default() }
    }

    /// `hint_kind` replaces the kind that Source would give to the entity's `hinttype`.
    pub fn add_node(&mut self, entity: &Entity<'_>, hint_kind: Option<&str>) -> Result<(), Diagnostic> {
        const NO_DROP: u32 = 512;
        let pose = entity.pose()?;
        let (name, at, settle) = (None, pose.translation.as_vec3().to_array(), !entity.has_flag(NO_DROP));
        let yaw = yaw_of(pose);
        let fitted = flagged_hulls(entity, !NO_DROP).filter(|_| self.is_source);
        let tags = Vec::from_iter(fitted.map(|hull| format!("{FIT_TAG}{hull}")));
        let (data, hint_kind) = (None, hint_kind.or(entity.class.ends_with("_marine_hint").then_some("marine")));
        let hint = |linked| HintNode {
            tags: if linked { tags.clone() } else { Vec::new() },
            data: None,
            name: None,
            at,
            settle: settle && linked,
            kind: hint_kind.map_or_else(|| tables::hint_kind(entity.integer("hinttype").unwrap_or(0)), str::to_owned),
            yaw,
            fov: entity.number("nodefov").map(|fov| fov as f32).filter(|fov| *fov > 0.0 && *fov <= 360.0),
            group: entity.text("group"),
            enabled: !entity.is_set("starthintdisabled"),
            linked,
        };
        let (list, spec) = match entity.class.as_str() {
            "info_node_air" => (&mut self.nodes, NodeSpec::Air(PlainNode { name, at, settle, tags, data })),
            "info_node_swim" => (&mut self.nodes, NodeSpec::Swim(PlainNode { name, at, settle, tags, data })),
            "info_node_climb" => (&mut self.nodes, NodeSpec::Climb(ClimbNode { name, at, yaw, tags, data })),
            "info_node_hint" | "info_node_marine_hint" => (&mut self.nodes, NodeSpec::Hint(hint(true))),
            "info_node_air_hint" => (&mut self.nodes, NodeSpec::AirHint(hint(true))),
            "info_hint" | "info_marine_hint" => (&mut self.lone_hints, NodeSpec::Hint(hint(false))),
            _ => (&mut self.nodes, NodeSpec::Ground(PlainNode { name, at, settle, tags, data })),
        };
        let (prefix, id) = (&entity.scope.id_prefix, entity.integer("nodeid"));
        let fallback = id.map_or_else(|| entity.name_or_id(), |id| format!("{prefix}node{id}"));
        let engine_node =
            EngineNode { name: String::new(), id: id.unwrap_or(0) as i32, spawn_flags: entity.flags(), at, yaw };
        list.push(PendingNode {
            engine_node: entity.class.starts_with("info_node").then_some(engine_node),
            spec: entity.locate(spec),
            key: (entity.scope.number, id.unwrap_or(i64::MIN)),
            targetname: entity.name("targetname"),
            intended: entity.text("nodegraph_intended"),
            fallback,
        });
        Ok(())
    }

    /// Adds a switch between the entity's two nodes. Hull bits in its spawn flags also force the link.
    pub fn add_link(&mut self, entity: &Entity<'_>) {
        let hulls: Vec<String> = flagged_hulls(entity, !0).map(str::to_owned).collect();
        let by = match entity.integer("linktype") {
            Some(2) => Move::Jump,
            Some(4) => Move::Fly,
            Some(8) => Move::Climb,
            _ => Move::Walk,
        };
        let (open, allow, invert) = gate_state(entity);
        // In Source, only a controller reads `InvertAllow`.
        let invert = invert.map(|invert| invert && !self.is_source);
        let (name, from, to) = (entity.name_or_id(), String::new(), String::new());
        let switch = LinkSpec::Switch { name, from, to, hulls: None, open, locked: None, allow, invert, cost: None };
        let mut specs = vec![switch];
        if !hulls.is_empty() {
            specs.push(LinkSpec::Force {
                from: String::new(),
                to: String::new(),
                by,
                one_way: false,
                // The flags name Source's hulls. In other games, any flag stands for every hull.
                hulls: self.is_source.then_some(hulls),
                cost: None,
                gate: None,
                action: None,
                tags: Vec::new(),
                data: None,
            });
        }
        let ends = ["startnode", "endnode"].map(|key| (entity.scope.number, entity.integer(key).unwrap_or(-1)));
        self.links.push((ends, entity.locate(specs)));
    }

    /// Adds the nodes and links to the map. Returns the nodes that the engine lists, in its order.
    pub fn finish(mut self, map: &mut MapFile, diagnostics: &mut Vec<Diagnostic>) -> Vec<EngineNode> {
        self.nodes.append(&mut self.lone_hints);
        let names = unique_names(&self.nodes);
        let (mut in_scope, mut anywhere) = (HashMap::<_, Vec<_>>::new(), HashMap::<_, Vec<_>>::new());
        for (node, name) in self.nodes.iter().zip(&names).filter(|(node, _)| node.engine_node.is_some()) {
            in_scope.entry(node.key).or_default().push((name, &node.spec.site));
            anywhere.entry(node.key.1).or_default().push((name, &node.spec.site));
        }
        for (keys, Located { value: specs, site }) in self.links {
            let found = keys.map(|key| in_scope.get(&key).or(anywhere.get(&key.1)).map_or(&[][..], Vec::as_slice));
            let shared = keys.iter().zip(found).filter(|(_, nodes)| nodes.len() > 1);
            diagnostics.extend(shared.map(|(key, nodes)| duplicate_id_warning(key.1, nodes, &site)));
            let ends = found.map(|nodes| nodes.first().map(|&(name, _)| name));
            let Some((start, end)) = ends[0].zip(ends[1]).filter(|(start, end)| start != end) else {
                let why = match ends.iter().position(Option::is_none) {
                    Some(end) => format!("no node has the nodeid {}", keys[end].1),
                    None => "its ends are one node".to_owned(),
                };
                let message = format!("this link is left out: {why}");
                diagnostics.push(Diagnostic::warning(Code::UnknownNode, &site.span(), message));
                continue;
            };
            for mut spec in specs {
                if let LinkSpec::Switch { from, to, .. } | LinkSpec::Force { from, to, .. } = &mut spec {
                    (*from, *to) = (start.clone(), end.clone());
                }
                map.links.push(Located { value: spec, site: site.clone() });
            }
        }
        let mut engine_nodes = Vec::new();
        for (PendingNode { mut spec, intended, engine_node, .. }, unique) in self.nodes.into_iter().zip(names) {
            engine_nodes.extend(engine_node.map(|engine_node| EngineNode { name: unique.clone(), ..engine_node }));
            for code in intended.unwrap_or_default().split_whitespace().map(str::to_owned) {
                let value = IntentSpec { code, at: Some(PlaceSpec::Name(unique.clone())), hulls: None };
                map.intended.push(Located { value, site: spec.site.clone() });
            }
            let (NodeSpec::Ground(PlainNode { name, .. })
            | NodeSpec::Air(PlainNode { name, .. })
            | NodeSpec::Swim(PlainNode { name, .. })
            | NodeSpec::Climb(ClimbNode { name, .. })
            | NodeSpec::Hint(HintNode { name, .. })
            | NodeSpec::AirHint(HintNode { name, .. })) = &mut spec.value;
            *name = Some(unique);
            map.nodes.push(spec);
        }
        engine_nodes
    }
}

/// The box ignores the entity's own angles. It turns with its instance, to stay around what the mapper enclosed.
pub(crate) fn controller(entity: &Entity<'_>) -> Result<Located<LinkSpec>, Diagnostic> {
    let (origin, half) = (entity.pose()?.translation, DVec3::new(8.0, 32.0, 36.0));
    let (low, high, placement) = (entity.vector("mins", -half)?, entity.vector("maxs", half)?, entity.scope.placement);
    let (centre, half) = (origin + placement.transform_vector3(low.midpoint(high)), (high - low).abs() / 2.0);
    let (min, max) = ((centre - half).as_vec3().to_array(), (centre + half).as_vec3().to_array());
    let (name, yaw, (open, allow, invert)) = (entity.name_or_id(), yaw_of(placement), gate_state(entity));
    Ok(entity.locate(LinkSpec::Controller { name, min, max, yaw, open, locked: None, allow, invert, cost: None }))
}

/// This entity shuts the links through a sphere while its parent, a physics object, is at rest, as it is at the start.
/// Four boxes approximate the sphere with an octagon. They are shrunk by the human hull's size, because the engine
/// tests only the line between two nodes.
pub(crate) fn radial_controller(entity: &Entity<'_>) -> Result<Vec<Located<LinkSpec>>, Diagnostic> {
    let radius = entity.number("radius").unwrap_or(120.0);
    if entity.text("parentname").is_none() || radius <= 0.0 {
        return Ok(Vec::new());
    }
    let (centre, (_, width, height)) = (entity.pose()?.translation, tables::HULLS[0]);
    let reach = (radius - f64::from(width) / 2.0).max(1.0);
    let half = DVec2::new(reach, reach * (SQRT_2 - 1.0));
    let [min, max] = [(-half).extend((f64::from(height) - radius).min(0.0)), half.extend(radius)]
        .map(|corner| (centre + corner).as_vec3().to_array());
    let name = entity.name_or_id();
    let part = |yaw| {
        let (name, open) = (name.clone(), Some(false));
        LinkSpec::Controller { name, min, max, yaw, open, locked: None, allow: None, invert: None, cost: None }
    };
    Ok([0.0, 45.0, 90.0, 135.0].map(|yaw| entity.locate(part(yaw))).into())
}

/// Returns the hulls whose bits are set in both the spawn flags and `mask`.
fn flagged_hulls(entity: &Entity<'_>, mask: u32) -> impl Iterator<Item = &'static str> {
    let flags = entity.flags() & mask;
    tables::HULLS.into_iter().enumerate().filter(move |(bit, _)| flags >> bit & 1 != 0).map(|(_, (name, ..))| name)
}

/// Warns that several nodes have a link's id. Like the engine, the link uses the first.
fn duplicate_id_warning(id: i64, nodes: &[(&String, &SourceRange)], link: &SourceRange) -> Diagnostic {
    let label = |(name, site): &(&String, &SourceRange)| match site.line() {
        0 => (*name).clone(),
        line => format!("{name} ({}:{line})", site.source.path),
    };
    let (first, second) = (label(&nodes[0]), label(&nodes[1]));
    let message = format!("this link's nodeid {id} is that of both {first} and {second}; it takes the first");
    Diagnostic::warning(Code::DuplicateName, &link.span(), message).help("give each node a nodeid of its own")
}

fn yaw_of(pose: DAffine3) -> f32 {
    libm::atan2(pose.x_axis.y, pose.x_axis.x).to_degrees().rem_euclid(360.0) as f32
}

/// Returns `open`, `allow` and `invert`. In the engine, a link that is off and allows nobody ignores `invert`.
fn gate_state(entity: &Entity<'_>) -> (Option<bool>, Option<Vec<String>>, Option<bool>) {
    let allow = entity.text("allowuse");
    let invert = allow.is_some() && entity.is_set("invertallow");
    (Some(entity.is_set("initialstate")), allow.map(|name| vec![name]), Some(invert))
}

/// Names each node by its `targetname` if that is unique, or else by its fallback, with a number if that is taken.
fn unique_names(nodes: &[PendingNode]) -> Vec<String> {
    let mut uses: HashMap<&str, usize> = HashMap::new();
    for name in nodes.iter().filter_map(|node| node.targetname.as_deref()) {
        *uses.entry(name).or_default() += 1;
    }
    let own_name = |node: &PendingNode| node.targetname.clone().filter(|name| uses[name.as_str()] == 1);
    let mut names = UniqueNames::default();
    names.taken.extend(nodes.iter().filter_map(own_name));
    nodes.iter().map(|node| own_name(node).unwrap_or_else(|| names.claim(&node.fallback))).collect()
}
