//! The compiler: settle the nodes, find the pairs in range, probe and prune them, apply the overrides.

mod bindings;
mod fast_path;
mod forced;
mod link;
mod memory;
mod misfit;
mod pairs;
mod settle;
mod shared_sweeps;
mod substitutes;

use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};

use rayon::prelude::*;

use crate::base::diagnostic::Diagnostic;
use crate::base::geometry::Move;
use crate::compiler::map::{Annotations, Map};
use crate::runtime::graph::{Graph, HullLinks, Input, LinkAttributes, NodeId, Provenance};
use bindings::Bindings;
use fast_path::WalkFastPath;
pub(crate) use memory::PreviousBuild;
use memory::{Comparison, HullResults};
use shared_sweeps::SharedSweeps;

/// Raise this whenever the same inputs would give another graph, so that cached graphs are rebuilt.
pub(crate) const RULES: u32 = 8;

/// A link before it is packed into its layer.
#[derive(Clone)]
struct CompiledLink {
    from: NodeId,
    to: NodeId,
    by: Move,
    cost: f32,
    /// Most have none.
    attributes: Option<Box<LinkAttributes>>,
}

impl CompiledLink {
    fn order(&self) -> (NodeId, NodeId, Move) {
        (self.from, self.to, self.by)
    }
}

/// The warnings are not yet in the graph's provenance: later checks add to them.
/// With `memory`, it starts from what is there and leaves what it has worked out. Also gives how many pairs it judged.
pub(crate) fn compile(
    map: Map,
    memory: Option<&mut Option<PreviousBuild>>,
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
    let poses = settle::settle(&graph, &notes, recall, warnings);
    warnings.extend(misfit::check(&graph, &poses, &notes.fittings));

    const WHOLE: f64 = 1.0e12;
    let (done, judged) = (AtomicU64::new(0), AtomicUsize::new(0));
    let advance = |share_of_a_hull: f64, pairs_judged: usize| {
        judged.fetch_add(pairs_judged, Ordering::Relaxed);
        let step = (share_of_a_hull * WHOLE / poses.len() as f64) as u64;
        progress(((done.fetch_add(step, Ordering::Relaxed) + step) as f64 / WHOLE) as f32);
    };
    let hulls: Vec<_> = graph.hull_ids().collect();
    let sweeps = SharedSweeps::new(&graph, &poses);
    let hull_links = |(&hull, own): (_, &Vec<_>)| {
        let bindings = Bindings::new(&notes.overrides, hull);
        let pairs = pairs::in_range(&graph, hull, own, &bindings);
        let fast_path = WalkFastPath::new(&graph, hull, &sweeps, own, &pairs);
        let (mut links, served) = link::link(fast_path, own, &pairs, &bindings, recall(hull), &advance);
        links.par_sort_by_key(CompiledLink::order);
        let worked = remembers.then(|| HullResults::new(own.clone(), pairs, served, links.clone(), bindings.summary()));
        let own = forced::add(&graph, hull, &poses, &bindings, &mut links);
        links.sort_by_key(CompiledLink::order);
        let links =
            links.into_iter().map(|CompiledLink { from, to, by, cost, attributes }| (from, to, by, cost, attributes));
        (HullLinks::new(own, links, bindings.summary()), worked)
    };
    let (layers, worked): (Vec<_>, Vec<_>) = hulls.par_iter().zip(&poses).map(hull_links).unzip();
    drop(sweeps);
    graph.layers = layers;
    if let Some(memory) = memory {
        *memory = Some(PreviousBuild { graph: graph.without_links(), hulls: worked.into_iter().flatten().collect() });
    }

    forced::check(&graph, &notes.overrides, warnings);
    (graph, notes, judged.into_inner())
}
