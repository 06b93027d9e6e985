//! The requests that add and remove nodes and links.

use serde::Deserialize;

use super::request::{JsonMove, JsonPlace};
use super::{Fault, OK, only};
use crate::runtime::graph::{Graph, NodeKind};
use crate::runtime::world::{ForcedLink, NewNode, NodePair, World};

pub(super) const OPS: [&str; 6] =
    ["add_node", "remove_node", "restore_node", "add_link", "remove_link", "restore_link"];

#[derive(Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub(super) enum GraphEdit {
    AddNode {
        at: [f32; 3],
        kind: Option<NodeKind>,
        name: Option<String>,
        #[serde(default)]
        yaw: f32,
        #[serde(default)]
        forced: bool,
    },
    RemoveNode {
        node: JsonPlace,
    },
    RestoreNode {
        node: JsonPlace,
    },
    AddLink {
        from: JsonPlace,
        to: JsonPlace,
        #[serde(default)]
        one_way: bool,
        hulls: Option<Vec<String>>,
        r#move: Option<JsonMove>,
        #[serde(default)]
        forced: bool,
        cost: Option<f32>,
        action: Option<String>,
        #[serde(default)]
        tags: Vec<String>,
    },
    RemoveLink(PairFields),
    RestoreLink(PairFields),
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct PairFields {
    from: JsonPlace,
    to: JsonPlace,
    #[serde(default)]
    one_way: bool,
    hulls: Option<Vec<String>>,
}

impl PairFields {
    fn pair(self, graph: &Graph) -> Result<NodePair, Fault> {
        let hulls = self.hulls.map(|names| names.iter().map(|name| graph.hull_named(name)).collect()).transpose()?;
        Ok(NodePair { from: self.from.node(graph)?, to: self.to.node(graph)?, one_way: self.one_way, hulls })
    }
}

impl GraphEdit {
    pub(super) fn apply(self, world: &mut World, phases: &[String]) -> Result<String, Fault> {
        if !phases.is_empty() {
            return Err(Fault::new("bad-value", "this op is for the whole world, and takes no phase"));
        }
        let graph = world.graph().clone();
        match self {
            GraphEdit::AddNode { at, kind, name, yaw, forced } => {
                let node = NewNode { kind: kind.unwrap_or(NodeKind::Ground), at, name, yaw, forced };
                return Ok(only("id", &world.add_node(node)?));
            }
            GraphEdit::RemoveNode { node } => world.remove_node(node.node(&graph)?)?,
            GraphEdit::RestoreNode { node } => world.restore_node(node.node(&graph)?)?,
            GraphEdit::AddLink { from, to, one_way, hulls, r#move, forced, cost, action, tags } => {
                let (pair, by) = (PairFields { from, to, one_way, hulls }.pair(&graph)?, r#move.map(|by| by.0));
                let hulls = if forced {
                    world.force_link(&pair, &ForcedLink { by: by.unwrap_or_default(), cost, action, tags })?;
                    graph.hull_ids().filter(|hull| pair.hulls.as_ref().is_none_or(|own| own.contains(hull))).collect()
                } else if cost.is_some() || action.is_some() || !tags.is_empty() {
                    return Err(Fault::new("bad-value", "only a `forced` link takes `cost`, `action` or `tags`"));
                } else {
                    world.add_link(&pair, by)?
                };
                return Ok(only("hulls", &Vec::from_iter(hulls.into_iter().map(|hull| graph.hull_name(hull)))));
            }
            GraphEdit::RemoveLink(fields) => world.remove_link(&fields.pair(&graph)?)?,
            GraphEdit::RestoreLink(fields) => world.restore_link(&fields.pair(&graph)?)?,
        }
        Ok(OK.to_owned())
    }
}
