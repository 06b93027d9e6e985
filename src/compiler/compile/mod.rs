//! The compiler: settle the nodes, find the pairs in range, probe and prune them, apply the overrides.

mod forced;
mod incremental;
mod link;
mod mesh_scale;
mod overrides;
mod pairs;
#[cfg(feature = "navmesh")]
mod preview;
mod settle;
mod substitutes;

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};

use rayon::prelude::*;

use crate::base::diagnostic::Diagnostic;
use crate::compiler::map::{Annotations, Map};
use crate::runtime::graph::{CompiledLink, Graph, HullLinks, Input, NodeTable, Provenance};
use crate::runtime::level::{HullId, Level};
use crate::runtime::probe::{BuiltFloor, Pose};
pub(crate) use incremental::PreviousBuild;
use incremental::{Comparison, HullResults};
use overrides::HullOverrides;

/// Raise this whenever the same inputs would give another graph, so that cached graphs are rebuilt.
pub(crate) const RULES: u32 = 10;

/// What every stage needs in order to link one hull.
#[derive(Clone, Copy)]
struct HullJob<'a> {
    level: &'a Level,
    nodes: &'a NodeTable,
    hull: HullId,
    /// The hull's pose at each node, or `None` if it cannot use the node.
    poses: &'a [Option<Pose>],
    overrides: &'a HullOverrides<'a>,
}

/// Returns the graph, the map's annotations, and the number of pairs that were not reused from the previous build.
///
/// With `memory`, it reuses the build that is there and replaces it with this one. The caller adds the warnings to the
/// graph's provenance, since the audit finds more.
pub(crate) fn compile(
    map: Map,
    memory: Option<&mut Option<Arc<PreviousBuild>>>,
    inputs: Vec<Input>,
    progress: &(dyn Fn(f32) + Sync),
    warnings: &mut Vec<Diagnostic>,
) -> (Graph, Annotations, usize) {
    let Map { mut level, nodes, solids, entities, made_links, notes } = map;
    let (keeps_results, previous) = (memory.is_some(), memory.as_deref().and_then(Option::as_deref));
    if let Some(previous) = previous {
        level.solids.inherit(&previous.level.solids);
    }
    let comparison = previous.and_then(|previous| Comparison::new(previous, &level, &nodes));
    let previous = |hull| comparison.as_ref()?.for_hull(hull);
    let poses = Vec::from_iter(level.hull_ids().map(|hull| settle::poses(&level, &nodes, hull, previous(hull))));

    // Progress is summed in fixed point, since there is no atomic float.
    const ONE: f64 = 1.0e12;
    let (done, judged) = (AtomicU64::new(0), AtomicUsize::new(0));
    let advance = |share_of_a_hull: f64, pairs_judged: usize| {
        judged.fetch_add(pairs_judged, Ordering::Relaxed);
        let step = (share_of_a_hull * ONE / poses.len() as f64) as u64;
        progress(((done.fetch_add(step, Ordering::Relaxed) + step) as f64 / ONE) as f32);
    };
    let link_hull = |hull: HullId| {
        let overrides = HullOverrides::new(&notes.overrides, hull);
        let job = HullJob { level: &level, nodes: &nodes, hull, poses: &poses[hull.index()], overrides: &overrides };
        let order = |link: &CompiledLink| (link.from, link.to, link.by);
        let mut floor = BuiltFloor::default();
        let has_changed = |at, reach| previous(hull).is_none_or(|previous| previous.has_changed(at, reach));
        let reusable = previous(hull).map(|previous| (previous.floor(), &has_changed as _));
        level.floor_map_or(hull, |map| floor = level.map_floor(map, hull, job.poses, reusable));
        let pairs = pairs::in_range(job);
        let (mut links, path_lengths) = link::link(job, &pairs, previous(hull), &advance);
        links.par_sort_by_key(order);
        let results = keeps_results.then(|| HullResults::new(job, pairs, path_lengths, links.clone(), floor));
        let poses = forced::add(job, &poses, &mut links);
        links.extend(overrides.apply_to_made(made_links.iter().filter(|(own, _)| *own == hull).map(|(_, link)| link)));
        links.sort_by_key(order);
        (HullLinks::new(poses, links, overrides.summary()), results)
    };
    let (links, results): (_, Vec<_>) = Vec::from_iter(level.hull_ids()).into_par_iter().map(link_hull).unzip();
    if let Some(memory) = memory {
        let hulls = results.into_iter().flatten().collect();
        *memory = Some(Arc::new(PreviousBuild { level: level.share(), nodes: nodes.clone(), hulls }));
    }

    let origins = notes.node_sites.iter().map(Into::into).collect();
    let provenance = Provenance {
        rules: RULES,
        options: Vec::new(),
        inputs,
        warnings: Vec::new(),
        solids,
        nodes: origins,
        entities,
    };
    let graph = Graph::new(level, nodes, links, Some(provenance));
    settle::check(&graph, &poses, &notes, warnings);
    warnings.extend(mesh_scale::check(&graph, &poses, &notes.mesh_placements));
    forced::check(&graph, &notes.overrides, warnings);
    (graph, notes, judged.into_inner())
}
