//! Node, hint and link entities.

use std::collections::{HashMap, HashSet};
use std::f64::consts::SQRT_2;

use glam::{DAffine3, DVec2, DVec3};

use super::entity::Entity;
use super::tables;
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::geometry::Move;
use crate::compiler::schema::{
    ClimbNode, HintNode, IntentSpec, LinkSpec, Located, MapFile, NodeSpec, PlaceSpec, PlainNode, SourceRange,
};
use crate::runtime::graph::FIT_TAG;

/// A node is known to link entities by the number of its scope and its `nodeid`.
type NodeKey = (usize, i64);

/// A node entity, as the engine lists it in its graph.
#[derive(Clone, Debug)]
pub(crate) struct Listed {
    pub name: String,
    pub id: i32,
    pub spawn_flags: u32,
    pub at: [f32; 3],
    pub yaw: f32,
}

struct Found {
    /// `None` for a hint that is no node in the engine. Its name is still blank.
    listed: Option<Listed>,
    spec: Located<NodeSpec>,
    key: NodeKey,
    targetname: Option<String>,
    /// The name to use if the `targetname` will not do.
    fallback: String,
    /// The codes of the findings that the mapper marked as intended here.
    intended: Option<String>,
}

/// Names can be settled, and links resolved, only once every instance is read.
#[derive(Default)]
pub(crate) struct Nodes {
    /// Otherwise the entities are those of our own editor files, which differ a little.
    is_source: bool,
    nodes: Vec<Found>,
    /// `info_hint`s come after all the others, which so keep the engine's indices.
    lone_hints: Vec<Found>,
    /// Each link entity's overrides, with their ends still blank.
    links: Vec<([NodeKey; 2], Located<Vec<LinkSpec>>)>,
}

impl Nodes {
    pub fn of_source() -> Nodes {
        Nodes { is_source: true, ..Nodes::default() }
    }

    pub fn add_node(&mut self, entity: &Entity<'_>) -> Result<(), Diagnostic> {
        const NO_DROP: u32 = 512;
        let pose = entity.pose()?;
        let (name, at, settle) = (None, pose.translation.as_vec3().to_array(), !entity.flag(NO_DROP));
        let yaw = yaw_of(pose);
        let fitted = flagged_hulls(entity, !NO_DROP).filter(|_| self.is_source);
        let tags = Vec::from_iter(fitted.map(|hull| format!("{FIT_TAG}{hull}")));
        let (data, is_marine) = (None, entity.class.ends_with("_marine_hint"));
        let hint = |linked| HintNode {
            tags: if linked { tags.clone() } else { Vec::new() },
            data: None,
            name: None,
            at,
            settle: settle && linked,
            kind: if is_marine {
                "marine".to_owned()
            } else {
                tables::hint_kind(entity.integer("hinttype").unwrap_or(0))
            },
            yaw,
            fov: entity.number("nodefov").map(|fov| fov as f32).filter(|fov| *fov > 0.0 && *fov <= 360.0),
            group: entity.text("group"),
            enabled: !entity.is_set("starthintdisabled"),
            linked,
        };
        let (list, spec) = match entity.class.as_str() {
            "info_node_air" => (&mut self.nodes, NodeSpec::Air(PlainNode { name, at, settle, tags, data })),
            "info_node_climb" => (&mut self.nodes, NodeSpec::Climb(ClimbNode { name, at, yaw, tags, data })),
            "info_node_hint" | "info_node_marine_hint" => (&mut self.nodes, NodeSpec::Hint(hint(true))),
            "info_node_air_hint" => (&mut self.nodes, NodeSpec::AirHint(hint(true))),
            "info_hint" | "info_marine_hint" => (&mut self.lone_hints, NodeSpec::Hint(hint(false))),
            _ => (&mut self.nodes, NodeSpec::Ground(PlainNode { name, at, settle, tags, data })),
        };
        let (prefix, id) = (&entity.scope.id_prefix, entity.integer("nodeid"));
        let fallback = id.map_or_else(|| entity.name_or_id(), |id| format!("{prefix}node{id}"));
        let listed = Listed { name: String::new(), id: id.unwrap_or(0) as i32, spawn_flags: entity.flags(), at, yaw };
        list.push(Found {
            listed: entity.class.starts_with("info_node").then_some(listed),
            spec: entity.locate(spec),
            key: (entity.scope.number, id.unwrap_or(i64::MIN)),
            targetname: entity.name("targetname"),
            intended: entity.text("nodegraph_intended"),
            fallback,
        });
        Ok(())
    }

    /// Every link entity switches its pair. Hull bits in its spawn flags also force the link.
    pub fn add_link(&mut self, entity: &Entity<'_>) {
        let hulls: Vec<String> = flagged_hulls(entity, !0).map(str::to_owned).collect();
        let by = match entity.integer("linktype") {
            Some(2) => Move::Jump,
            Some(4) => Move::Fly,
            Some(8) => Move::Climb,
            _ => Move::Walk,
        };
        let blank = String::new;
        let (open, allow, invert) = state(entity);
        // In Source, only a controller reads `InvertAllow`.
        let invert = invert.map(|invert| invert && !self.is_source);
        let name = entity.name_or_id();
        let mut specs = vec![LinkSpec::Switch {
            name,
            from: blank(),
            to: blank(),
            hulls: None,
            open,
            locked: None,
            allow,
            invert,
            cost: None,
        }];
        if !hulls.is_empty() {
            let hulls = Some(hulls);
            specs.push(LinkSpec::Force {
                from: blank(),
                to: blank(),
                by,
                one_way: false,
                hulls,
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

    /// Adds the nodes and links to the map. Gives the nodes that the engine lists, in its order.
    pub fn finish(mut self, map: &mut MapFile, diagnostics: &mut Vec<Diagnostic>) -> Vec<Listed> {
        self.nodes.append(&mut self.lone_hints);
        let names = unique_names(&self.nodes);
        let (mut in_scope, mut anywhere) = (HashMap::<_, Vec<_>>::new(), HashMap::<_, Vec<_>>::new());
        for (node, name) in self.nodes.iter().zip(&names).filter(|(node, _)| node.listed.is_some()) {
            in_scope.entry(node.key).or_default().push((name, &node.spec.site));
            anywhere.entry(node.key.1).or_default().push((name, &node.spec.site));
        }
        for (keys, Located { value: specs, site }) in self.links {
            let found = keys.map(|key| in_scope.get(&key).or(anywhere.get(&key.1)).map_or(&[][..], Vec::as_slice));
            let shared = keys.iter().zip(found).filter(|(_, nodes)| nodes.len() > 1);
            diagnostics.extend(shared.map(|(key, nodes)| shared_id(key.1, nodes, &site)));
            let ends = found.map(|nodes| nodes.first().map(|&(name, _)| name));
            let (start, end) = match ends {
                [Some(start), Some(end)] if start != end => (start, end),
                _ => {
                    let lost = ends
                        .iter()
                        .position(Option::is_none)
                        .map(|end| format!("no node has the nodeid {}", keys[end].1));
                    let message =
                        format!("this link is left out: {}", lost.as_deref().unwrap_or("its ends are one node"));
                    diagnostics.push(Diagnostic::warning(Code::UnknownNode, &site.span(), message));
                    continue;
                }
            };
            for mut spec in specs {
                if let LinkSpec::Switch { from, to, .. } | LinkSpec::Force { from, to, .. } = &mut spec {
                    (*from, *to) = (start.clone(), end.clone());
                }
                map.links.push(Located { value: spec, site: site.clone() });
            }
        }
        let mut roster = Vec::new();
        for (Found { mut spec, intended, listed, .. }, unique) in self.nodes.into_iter().zip(names) {
            roster.extend(listed.map(|listed| Listed { name: unique.clone(), ..listed }));
            map.intended.extend(intended.iter().flat_map(|codes| codes.split_whitespace()).map(|code| {
                let value =
                    IntentSpec { code: code.to_owned(), at: Some(PlaceSpec::Name(unique.clone())), hulls: None };
                Located { value, site: spec.site.clone() }
            }));
            let (NodeSpec::Ground(PlainNode { name, .. })
            | NodeSpec::Air(PlainNode { name, .. })
            | NodeSpec::Swim(PlainNode { name, .. })
            | NodeSpec::Climb(ClimbNode { name, .. })
            | NodeSpec::Hint(HintNode { name, .. })
            | NodeSpec::AirHint(HintNode { name, .. })) = &mut spec.value;
            *name = Some(unique);
            map.nodes.push(spec);
        }
        roster
    }
}

/// The entity's own angles do not turn its box. Its instance's do: the mapper drew it round something in there.
pub(crate) fn controller(entity: &Entity<'_>) -> Result<Located<LinkSpec>, Diagnostic> {
    let (origin, half) = (entity.pose()?.translation, DVec3::new(8.0, 32.0, 36.0));
    let (low, high, placement) = (entity.vector("mins", -half)?, entity.vector("maxs", half)?, entity.scope.placement);
    let (centre, half) = (origin + placement.transform_vector3(low.midpoint(high)), (high - low).abs() / 2.0);
    let (min, max) = ((centre - half).as_vec3().to_array(), (centre + half).as_vec3().to_array());
    let (name, (open, allow, invert)) = (entity.name_or_id(), state(entity));
    Ok(entity.locate(LinkSpec::Controller {
        name,
        min,
        max,
        yaw: yaw_of(placement),
        open,
        locked: None,
        allow,
        invert,
        cost: None,
    }))
}

/// It shuts the links through a sphere while the physics object that is its parent lies still, as that does at first.
/// Four boxes make the sphere's outline, an octagon. They are smaller than it by a human's hull, since the engine
/// tests the line between two nodes.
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

/// The hulls whose bits are among both its spawn flags and `mask`.
fn flagged_hulls(entity: &Entity<'_>, mask: u32) -> impl Iterator<Item = &'static str> {
    let flags = entity.flags() & mask;
    tables::HULLS.into_iter().enumerate().filter(move |(bit, _)| flags >> bit & 1 != 0).map(|(_, (name, ..))| name)
}

/// Like the engine, a link takes the first of the nodes that have its id.
fn shared_id(id: i64, nodes: &[(&String, &SourceRange)], link: &SourceRange) -> Diagnostic {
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

/// `open`, `allow` and `invert`. In the engine, a link that is off and allows nobody is shut whatever the inversion.
fn state(entity: &Entity<'_>) -> (Option<bool>, Option<Vec<String>>, Option<bool>) {
    let allow = entity.text("allowuse");
    let invert = allow.is_some() && entity.is_set("invertallow");
    (Some(entity.is_set("initialstate")), allow.map(|name| vec![name]), Some(invert))
}

/// A node's `targetname` if it alone has it, else one from its `nodeid`, numbered if that too is taken.
fn unique_names(nodes: &[Found]) -> Vec<String> {
    let mut uses: HashMap<&str, usize> = HashMap::new();
    nodes.iter().filter_map(|node| node.targetname.as_deref()).for_each(|name| *uses.entry(name).or_default() += 1);
    let mut taken: HashSet<String> =
        uses.iter().filter(|(_, count)| **count == 1).map(|(name, _)| (*name).to_owned()).collect();
    let mut repeats: HashMap<&str, usize> = HashMap::new();
    let mut names = Vec::new();
    for node in nodes {
        let mut name = node.targetname.clone().filter(|name| uses[name.as_str()] == 1);
        while name.is_none() {
            let repeat = repeats.entry(&node.fallback).or_default();
            *repeat += 1;
            let candidate = if *repeat == 1 { node.fallback.clone() } else { format!("{}_{repeat}", node.fallback) };
            name = taken.insert(candidate.clone()).then_some(candidate);
        }
        names.extend(name);
    }
    names
}
