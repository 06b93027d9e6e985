//! The compiler: settle the nodes, find the pairs in range, probe and prune them, apply the overrides.

mod bindings;
mod forced;
mod link;
mod misfit;
mod pairs;
mod settle;

use std::sync::atomic::{AtomicU64, Ordering};

use rayon::prelude::*;

use crate::diagnostic::Diagnostic;
use crate::geometry::Move;
use crate::graph::{Detail, Graph, Input, Layer, NodeId, Provenance};
use crate::map::{Annotations, Map};
use bindings::Bindings;

/// Raise this whenever the same inputs would give another graph, so that cached graphs are rebuilt.
pub(crate) const RULES: u32 = 3;

/// A link before it is packed into its layer.
struct Proved {
    from: NodeId,
    to: NodeId,
    by: Move,
    cost: f32,
    detail: Detail,
}

/// The warnings are not yet in the graph's provenance: later checks add to them.
pub(crate) fn compile(
    map: Map,
    inputs: Vec<Input>,
    progress: &(dyn Fn(f32) + Sync),
    warnings: &mut Vec<Diagnostic>,
) -> (Graph, Annotations) {
    let Map { header, nodes, level, gate_solids, decks, water, solids, areas, notes } = map;
    let mut graph = Graph::unlinked(header, nodes, level, gate_solids);
    (graph.decks, graph.water, graph.areas) = (decks, water, areas);
    let origins = notes.node_sites.iter().map(Into::into).collect();
    graph.provenance =
        Some(Provenance { rules: RULES, options: Vec::new(), inputs, warnings: Vec::new(), solids, nodes: origins });

    let spots = settle::settle(&graph, &notes, warnings);
    warnings.extend(misfit::check(&graph, &spots, &notes.fittings));

    const WHOLE: f64 = 1.0e12;
    let done = AtomicU64::new(0);
    let advance = |share_of_a_hull: f64| {
        let step = (share_of_a_hull * WHOLE / spots.len() as f64) as u64;
        progress(((done.fetch_add(step, Ordering::Relaxed) + step) as f64 / WHOLE) as f32);
    };
    let hulls: Vec<_> = graph.hull_ids().collect();
    let layer = |(&hull, own): (_, &Vec<_>)| {
        let bindings = Bindings::new(&notes.overrides, hull);
        let pairs = pairs::in_range(&graph, hull, own, &bindings);
        let mut links = link::link(&graph, hull, own, &pairs, &bindings, &advance);
        let own = forced::add(&graph, hull, &spots, &bindings, &mut links);
        links.sort_by_key(|link| (link.from, link.to, link.by));
        let links = links.into_iter().map(|Proved { from, to, by, cost, detail }| (from, to, by, cost, detail));
        Layer::new(own, links, bindings.summary())
    };
    graph.layers = hulls.par_iter().zip(&spots).map(layer).collect();

    forced::check(&graph, &notes.overrides, warnings);
    (graph, notes)
}
