//! What the `describe` request answers: the names that other requests may use.

use serde::Serialize;

use super::answer::EntityAnswer;
use crate::base::geometry::{Units, Up};
use crate::runtime::graph::{Graph, NodeId};

#[derive(Serialize)]
pub(super) struct Description<'a> {
    units: &'static str,
    up: &'static str,
    hulls: Vec<HullAnswer<'a>>,
    gates: Vec<&'a str>,
    nodes: Vec<NodeAnswer<'a>>,
    entities: Vec<EntityAnswer<'a>>,
}

#[derive(Serialize)]
struct HullAnswer<'a> {
    name: &'a str,
    width: f32,
    height: f32,
}

#[derive(Serialize)]
struct NodeAnswer<'a> {
    id: NodeId,
    node: Option<&'a str>,
    at: [f32; 3],
}

impl<'a> Description<'a> {
    pub fn new(graph: &'a Graph) -> Description<'a> {
        let hulls = graph.hulls().iter().map(|it| HullAnswer { name: &it.name, width: it.width, height: it.height });
        let node = |id: NodeId| NodeAnswer { id, node: graph.nodes[id].name.as_deref(), at: graph.nodes[id].at };
        Description {
            units: if graph.units() == Units::Metres { "metres" } else { "inches" },
            up: if graph.up() == Up::Y { "y" } else { "z" },
            hulls: hulls.collect(),
            gates: graph.gates().iter().map(|gate| gate.name.as_str()).collect(),
            nodes: graph.node_ids().map(node).collect(),
            entities: graph.level.header.entities.iter().map(|(id, _)| EntityAnswer::new(graph, id)).collect(),
        }
    }
}
