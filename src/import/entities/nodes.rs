//! Node, hint and link entities.

use std::collections::{HashMap, HashSet};

use glam::{DAffine3, DVec3};

use super::entity::Entity;
use super::tables;
use crate::diagnostic::{Code, Diagnostic};
use crate::geometry::Move;
use crate::schema::{ClimbNode, HintNode, IntentSpec, LinkSpec, Located, MapFile, NodeSpec, PlaceSpec, PlainNode};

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
    nodes: Vec<Found>,
    /// `info_hint`s come after all the others, which so keep the engine's indices.
    lone_hints: Vec<Found>,
    /// Each link entity's overrides, with their ends still blank.
    links: Vec<([NodeKey; 2], Located<Vec<LinkSpec>>)>,
}

impl Nodes {
    pub fn add_node(&mut self, entity: &Entity<'_>) -> Result<(), Diagnostic> {
        const NO_DROP: u32 = 512;
        let pose = entity.pose()?;
        let (name, at, settle) = (None, pose.translation.as_vec3().to_array(), !entity.flag(NO_DROP));
        let yaw = yaw_of(pose);
        let (tags, data) = (Vec::new(), None);
        let hint = |linked| HintNode {
            tags: Vec::new(),
            data: None,
            name: None,
            at,
            settle: settle && linked,
            kind: tables::hint_kind(entity.integer("hinttype").unwrap_or(0)),
            yaw,
            fov: entity.number("nodefov").map(|fov| fov as f32).filter(|fov| *fov > 0.0 && *fov <= 360.0),
            group: entity.text("group"),
            enabled: !entity.is_set("starthintdisabled"),
            linked,
        };
        let (list, spec) = match entity.class.as_str() {
            "info_node_air" => (&mut self.nodes, NodeSpec::Air(PlainNode { name, at, settle, tags, data })),
            "info_node_climb" => (&mut self.nodes, NodeSpec::Climb(ClimbNode { name, at, yaw, tags, data })),
            "info_node_hint" => (&mut self.nodes, NodeSpec::Hint(hint(true))),
            "info_node_air_hint" => (&mut self.nodes, NodeSpec::AirHint(hint(true))),
            "info_hint" => (&mut self.lone_hints, NodeSpec::Hint(hint(false))),
            _ => (&mut self.nodes, NodeSpec::Ground(PlainNode { name, at, settle, tags, data })),
        };
        let (prefix, id) = (&entity.scope.id_prefix, entity.integer("nodeid"));
        let fallback = id.map_or_else(|| entity.name_or_id(), |id| format!("{prefix}node{id}"));
        let spawn_flags = entity.integer("spawnflags").unwrap_or(0) as u32;
        let listed = Listed { name: String::new(), id: id.unwrap_or(0) as i32, spawn_flags, at, yaw };
        list.push(Found {
            listed: (entity.class != "info_hint").then_some(listed),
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
        let flagged = tables::HULLS.iter().enumerate().filter(|(bit, _)| entity.flag(1 << bit));
        let hulls: Vec<String> = flagged.map(|(_, (name, ..))| (*name).to_owned()).collect();
        let by = match entity.integer("linktype") {
            Some(2) => Move::Jump,
            Some(4) => Move::Fly,
            Some(8) => Move::Climb,
            _ => Move::Walk,
        };
        let blank = String::new;
        let (open, allow, invert) = state(entity);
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
        let (mut in_scope, mut anywhere) = (HashMap::new(), HashMap::new());
        for (node, name) in self.nodes.iter().zip(&names) {
            in_scope.entry(&node.key).or_insert(name);
            anywhere.entry(node.key.1).or_insert(name);
        }
        for (keys, Located { value: specs, site }) in self.links {
            let ends = keys.each_ref().map(|key| in_scope.get(key).or(anywhere.get(&key.1)).copied());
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
