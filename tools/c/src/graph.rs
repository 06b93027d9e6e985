//! Loading a graph, and its names and ids.

use std::ffi::{c_char, c_void};
use std::mem::MaybeUninit;
use std::sync::Arc;

use nodegraph::{Graph, UnknownName};

use crate::arguments::{array, output, required, text};
use crate::status::{Failure, NgStatus, free, guard};
use crate::text::Text;
use crate::values::NgVec3;

/// A compiled level. It never changes, so any number of worlds and threads can share it.
pub struct NgGraph {
    pub(crate) graph: Arc<Graph>,
    node_names: Vec<Text>,
    hull_names: Vec<Text>,
    gate_names: Vec<Text>,
}

impl NgGraph {
    fn new(graph: Graph) -> Box<NgGraph> {
        Box::new(NgGraph {
            node_names: graph.nodes().iter().map(|node| Text::or_null(node.name.as_deref())).collect(),
            hull_names: graph.hulls().iter().map(|hull| Text::new(&hull.name)).collect(),
            gate_names: graph.gates().iter().map(|gate| Text::new(&gate.name)).collect(),
            graph: Arc::new(graph),
        })
    }
}

/// Reads and validates a graph file.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ng_graph_load(
    path: *const c_char,
    graph: Option<&mut MaybeUninit<Option<Box<NgGraph>>>>,
) -> NgStatus {
    guard(|| {
        let graph = output(graph, "graph")?;
        // SAFETY: the header asks for a string or NULL.
        let path = unsafe { text(path, "path") }?;
        *graph = Some(NgGraph::new(Graph::load(path).map_err(|error| Failure::from(error).about(path))?));
        Ok(())
    })
}

/// The same from memory, which you may free at once.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ng_graph_load_bytes(
    bytes: *const c_void,
    size: usize,
    graph: Option<&mut MaybeUninit<Option<Box<NgGraph>>>>,
) -> NgStatus {
    guard(|| {
        let graph = output(graph, "graph")?;
        // SAFETY: the header asks for `size` bytes or NULL.
        let bytes = unsafe { array(bytes.cast::<u8>(), size, "bytes") }?;
        *graph = Some(NgGraph::new(Graph::from_bytes(bytes)?));
        Ok(())
    })
}

/// Frees the handle. Worlds keep the graph itself for as long as they need it.
#[unsafe(no_mangle)]
pub extern "C" fn ng_graph_free(graph: Option<Box<NgGraph>>) {
    free(graph);
}

/// Builds the indexes that the first route for each hull would otherwise build.
/// ng_world_new does so too, for a graph of up to 4,096 nodes.
#[unsafe(no_mangle)]
pub extern "C" fn ng_graph_warm(graph: Option<&NgGraph>) -> NgStatus {
    guard(|| required(graph, "graph").map(|handle| handle.graph.warm()))
}

fn count_of(graph: Option<&NgGraph>, count: Option<&mut MaybeUninit<u32>>, of: fn(&Graph) -> usize) -> NgStatus {
    guard(|| {
        let count = output(count, "count")?;
        *count = of(&required(graph, "graph")?.graph) as u32;
        Ok(())
    })
}

/// How many nodes there are. Their ids run from 0, as do those of hulls and gates.
#[unsafe(no_mangle)]
pub extern "C" fn ng_graph_node_count(graph: Option<&NgGraph>, count: Option<&mut MaybeUninit<u32>>) -> NgStatus {
    count_of(graph, count, |graph| graph.nodes().len())
}

/// How many hulls there are.
#[unsafe(no_mangle)]
pub extern "C" fn ng_graph_hull_count(graph: Option<&NgGraph>, count: Option<&mut MaybeUninit<u32>>) -> NgStatus {
    count_of(graph, count, |graph| graph.hulls().len())
}

/// How many gates there are.
#[unsafe(no_mangle)]
pub extern "C" fn ng_graph_gate_count(graph: Option<&NgGraph>, count: Option<&mut MaybeUninit<u32>>) -> NgStatus {
    count_of(graph, count, |graph| graph.gates().len())
}

/// # Safety
/// `name` is a string or null.
unsafe fn find(
    graph: Option<&NgGraph>,
    name: *const c_char,
    id: Option<&mut MaybeUninit<u32>>,
    look_up: fn(&Graph, &str) -> Result<u32, UnknownName>,
) -> NgStatus {
    guard(|| {
        // Not zero, which is an id: a failure that goes unchecked must not open some other gate.
        let id = required(id, "id")?.write(u32::MAX);
        // SAFETY: the caller promises it.
        *id = look_up(&required(graph, "graph")?.graph, unsafe { text(name, "name") }?)?;
        Ok(())
    })
}

/// The id of the node with that name. A failure gives an id that nothing has.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ng_graph_find_node(
    graph: Option<&NgGraph>,
    name: *const c_char,
    id: Option<&mut MaybeUninit<u32>>,
) -> NgStatus {
    // SAFETY: the header asks for a string or NULL.
    unsafe { find(graph, name, id, |graph, name| Ok(graph.node_named(name)?.0)) }
}

/// The same for a hull.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ng_graph_find_hull(
    graph: Option<&NgGraph>,
    name: *const c_char,
    id: Option<&mut MaybeUninit<u32>>,
) -> NgStatus {
    // SAFETY: the header asks for a string or NULL.
    unsafe { find(graph, name, id, |graph, name| Ok(graph.hull_named(name)?.0)) }
}

/// The same for a gate.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ng_graph_find_gate(
    graph: Option<&NgGraph>,
    name: *const c_char,
    id: Option<&mut MaybeUninit<u32>>,
) -> NgStatus {
    // SAFETY: the header asks for a string or NULL.
    unsafe { find(graph, name, id, |graph, name| Ok(graph.gate_named(name)?.0)) }
}

fn name_among(
    names: Option<&Vec<Text>>,
    kind: &str,
    id: u32,
    name: Option<&mut MaybeUninit<*const c_char>>,
) -> NgStatus {
    guard(|| {
        let name = output(name, "name")?;
        *name = required(names, "graph")?.get(id as usize).ok_or_else(|| Failure::no_such(kind, id))?.as_ptr();
        Ok(())
    })
}

/// The node's name, or NULL if it has none. It lasts until this handle is freed.
#[unsafe(no_mangle)]
pub extern "C" fn ng_graph_node_name(
    graph: Option<&NgGraph>,
    node: u32,
    name: Option<&mut MaybeUninit<*const c_char>>,
) -> NgStatus {
    name_among(graph.map(|graph| &graph.node_names), "node", node, name)
}

/// The hull's name. It lasts until this handle is freed.
#[unsafe(no_mangle)]
pub extern "C" fn ng_graph_hull_name(
    graph: Option<&NgGraph>,
    hull: u32,
    name: Option<&mut MaybeUninit<*const c_char>>,
) -> NgStatus {
    name_among(graph.map(|graph| &graph.hull_names), "hull", hull, name)
}

/// The gate's name. It lasts until this handle is freed.
#[unsafe(no_mangle)]
pub extern "C" fn ng_graph_gate_name(
    graph: Option<&NgGraph>,
    gate: u32,
    name: Option<&mut MaybeUninit<*const c_char>>,
) -> NgStatus {
    name_among(graph.map(|graph| &graph.gate_names), "gate", gate, name)
}

/// Where the mapper put the node.
#[unsafe(no_mangle)]
pub extern "C" fn ng_graph_node_position(
    graph: Option<&NgGraph>,
    node: u32,
    at: Option<&mut MaybeUninit<NgVec3>>,
) -> NgStatus {
    guard(|| {
        let (at, nodes) = (output(at, "at")?, required(graph, "graph")?.graph.nodes());
        *at = nodes.get(node as usize).ok_or_else(|| Failure::no_such("node", node))?.at.into();
        Ok(())
    })
}
