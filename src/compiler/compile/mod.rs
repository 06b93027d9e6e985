//! The compiler: settle the nodes, find the pairs in range, probe and prune them, apply the overrides.

mod bindings;
mod corridor;
mod forced;
mod foresight;
mod link;
mod memory;
mod misfit;
mod pairs;
mod settle;
mod substitutes;

use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};

use rayon::prelude::*;

use crate::base::diagnostic::Diagnostic;
use crate::base::geometry::Move;
use crate::compiler::map::{Annotations, Map};
use crate::runtime::graph::{Detail, Graph, Input, Layer, NodeId, Provenance};
use bindings::Bindings;
use corridor::Corridors;
use foresight::Foresight;
pub(crate) use memory::Past;
use memory::{Comparison, Worked};

/// Raise this whenever the same inputs would give another graph, so that cached graphs are rebuilt.
pub(crate) const RULES: u32 = 8;

/// A link before it is packed into its layer.
#[derive(Clone)]
struct Proved {
    from: NodeId,
    to: NodeId,
    by: Move,
    cost: f32,
    /// Most have none.
    detail: Option<Box<Detail>>,
}

impl Proved {
    fn order(&self) -> (NodeId, NodeId, Move) {
        (self.from, self.to, self.by)
    }
}

/// The warnings are not yet in the graph's provenance: later checks add to them.
/// With `memory`, it starts from what is there and leaves what it has worked out. Also gives how many pairs it judged.
pub(crate) fn compile(
    map: Map,
    memory: Option<&mut Option<Past>>,
    inputs: Vec<Input>,
    progress: &(dyn Fn(f32) + Sync),
    warnings: &mut Vec<Diagnostic>,
) -> (Graph, Annotations, usize) {
    let Map { header, nodes, mut level, gate_solids, decks, water, solids, areas, starts, notes } = map;
    let (remembers, past) = (memory.is_some(), memory.as_deref().and_then(Option::as_ref));
    past.into_iter().for_each(|past| level.inherit(&past.graph.level));
    let mut graph = Graph::unlinked(header, nodes, level, gate_solids);
    (graph.decks, graph.water, graph.areas, graph.starts) = (decks, water, areas, starts);
    let origins = notes.node_sites.iter().map(Into::into).collect();
    graph.provenance =
        Some(Provenance { rules: RULES, options: Vec::new(), inputs, warnings: Vec::new(), solids, nodes: origins });

    let comparison = past.and_then(|past| Comparison::new(past, &graph));
    let recall = |hull| comparison.as_ref()?.for_hull(hull);
    let spots = settle::settle(&graph, &notes, recall, warnings);
    warnings.extend(misfit::check(&graph, &spots, &notes.fittings));

    const WHOLE: f64 = 1.0e12;
    let (done, judged) = (AtomicU64::new(0), AtomicUsize::new(0));
    let advance = |share_of_a_hull: f64, pairs_judged: usize| {
        judged.fetch_add(pairs_judged, Ordering::Relaxed);
        let step = (share_of_a_hull * WHOLE / spots.len() as f64) as u64;
        progress(((done.fetch_add(step, Ordering::Relaxed) + step) as f64 / WHOLE) as f32);
    };
    let hulls: Vec<_> = graph.hull_ids().collect();
    let corridors = Corridors::new(&graph, &spots);
    let layer = |(&hull, own): (_, &Vec<_>)| {
        let bindings = Bindings::new(&notes.overrides, hull);
        let pairs = pairs::in_range(&graph, hull, own, &bindings);
        let foresight = Foresight::new(&graph, hull, &corridors, own, &pairs);
        let (mut links, served) = link::link(foresight, own, &pairs, &bindings, recall(hull), &advance);
        links.par_sort_by_key(Proved::order);
        let worked = remembers.then(|| Worked::new(own.clone(), pairs, served, links.clone(), bindings.summary()));
        let own = forced::add(&graph, hull, &spots, &bindings, &mut links);
        links.sort_by_key(Proved::order);
        let links = links.into_iter().map(|Proved { from, to, by, cost, detail }| (from, to, by, cost, detail));
        (Layer::new(own, links, bindings.summary()), worked)
    };
    let (layers, worked): (Vec<_>, Vec<_>) = hulls.par_iter().zip(&spots).map(layer).unzip();
    drop(corridors);
    graph.layers = layers;
    if let Some(memory) = memory {
        *memory = Some(Past { graph: graph.without_links(), hulls: worked.into_iter().flatten().collect() });
    }

    forced::check(&graph, &notes.overrides, warnings);
    (graph, notes, judged.into_inner())
}
