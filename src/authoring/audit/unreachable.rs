//! Warns of the items, keys and exits that cannot be reached from the starts, and of starts that are cut off.

use std::cell::LazyCell;
use std::cmp::Reverse;
use std::collections::HashSet;
use std::mem::discriminant;
use std::sync::Arc;

use rayon::prelude::*;

use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::wording;
use crate::compiler::import::Advice;
use crate::compiler::map::Annotations;
use crate::runtime::explain::{EndpointTree, Explainer, NearMiss};
use crate::runtime::graph::{Graph, NodeId};
use crate::runtime::level::{EntityId, EntityKind, HullId};
use crate::runtime::route::survey::{Cause, CutOff, Survey, survey};
use crate::runtime::world::World;

/// The most warnings for one hull. The last of them covers all that are left.
const MAX_WARNINGS: usize = 8;

pub(crate) type Unreached = Vec<(EntityId, HullId)>;

/// One warning, before it is worded.
struct Finding {
    /// The cause is that of the first entity.
    cut_off: CutOff,
    /// Whether the other entities have causes of other kinds.
    is_mixed: bool,
    hulls: Vec<HullId>,
}

/// Judges the players or, if the map has none, the `audited` hulls. It applies the suppressions that name an entity,
/// and marks them in `is_used`. It also returns each entity in the warnings, with each hull that cannot reach it.
pub(super) fn warnings(
    graph: &Arc<Graph>,
    audited: &[HullId],
    map: &Annotations,
    is_used: &mut [bool],
) -> (Vec<Diagnostic>, Unreached) {
    let players = Vec::from_iter(graph.hull_ids().filter(|&hull| graph.level.hull(hull).player));
    let mut hulls = if players.is_empty() { audited.to_vec() } else { players };
    hulls.retain(|&hull| graph.entities().iter().any(|entity| entity.kind == EntityKind::Start && entity.is_for(hull)));
    let world = World::cold(graph.clone());
    let surveys: Vec<Survey> = hulls.par_iter().map(|&hull| survey(&world, hull)).collect();

    let (mut findings, mut reached_by) = (Vec::<Finding>::new(), Vec::new());
    for (&hull, Survey { mut cut_off, reached }) in hulls.iter().zip(surveys) {
        cut_off.retain(|group| !is_intended(graph, hull, group, map, is_used));
        for new in merge(cut_off, hull) {
            let is_same = |known: &&mut Finding| {
                let [a, b] = [&known.cut_off, &new.cut_off];
                a.entities == b.entities && discriminant(&a.cause) == discriminant(&b.cause)
            };
            match findings.iter_mut().find(is_same) {
                Some(known) => known.hulls.push(hull),
                None => findings.push(new),
            }
        }
        reached_by.push(reached);
    }
    let report_all = |(hull, reached): (HullId, Vec<NodeId>)| {
        // If no start leads anywhere, a start is compared with every node.
        let nodes = if reached.is_empty() { graph.node_ids().collect() } else { reached };
        let tree = LazyCell::new(|| EndpointTree::new(nodes.iter().filter_map(|&node| graph.endpoint(node, hull))));
        let own = findings.iter().filter(|finding| finding.hulls[0] == hull);
        Vec::from_iter(own.map(|finding| report(graph, finding, &tree, map)))
    };
    let unreached = findings.iter().flat_map(|Finding { cut_off, hulls, .. }| {
        cut_off.entities.iter().flat_map(|&entity| hulls.iter().map(move |&hull| (entity, hull)))
    });
    (hulls.into_iter().zip(reached_by).flat_map(report_all).collect(), unreached.collect())
}

/// An entry for one entity also covers the others that the same gate or gap cuts off.
fn is_intended(graph: &Graph, hull: HullId, group: &CutOff, map: &Annotations, is_used: &mut [bool]) -> bool {
    let mut is_intended = false;
    for (suppression, is_used) in map.suppressions.iter().zip(is_used) {
        if suppression.entity.is_some_and(|entity| group.entities.binary_search(&entity).is_ok())
            && suppression.hulls.as_ref().is_none_or(|hulls| hulls.iter().any(|name| name == graph.hull_name(hull)))
        {
            (is_intended, *is_used) = (true, true);
        }
    }
    is_intended
}

/// Joins the entities that each have a fault of their own, by its kind. Then joins the smallest groups, if there are many.
fn merge(groups: Vec<CutOff>, hull: HullId) -> Vec<Finding> {
    let kind_of_own = |cause: &Cause| match cause {
        Cause::NoLink(_) | Cause::Locked(_) => None,
        Cause::Stranded(ends) if ends[0].node.is_some() => None,
        _ => Some(discriminant(cause)),
    };
    let mut merged = Vec::<Finding>::new();
    for cut_off in groups {
        let kind = kind_of_own(&cut_off.cause);
        match kind.and_then(|_| merged.iter_mut().find(|known| kind_of_own(&known.cut_off.cause) == kind)) {
            Some(known) => known.cut_off.entities.extend(cut_off.entities),
            None => merged.push(Finding { cut_off, is_mixed: false, hulls: vec![hull] }),
        }
    }
    let is_start = |cause: &Cause| matches!(cause, Cause::BadStart(_) | Cause::Stranded(_));
    merged.sort_by_key(|Finding { cut_off, .. }| (!is_start(&cut_off.cause), Reverse(cut_off.entities.len())));
    for Finding { cut_off, .. } in merged.split_off(merged.len().min(MAX_WARNINGS)) {
        merged[MAX_WARNINGS - 1].cut_off.entities.extend(cut_off.entities);
        merged[MAX_WARNINGS - 1].is_mixed = true;
    }
    merged
}

fn report(
    graph: &Graph,
    finding: &Finding,
    reached: &LazyCell<EndpointTree, impl FnOnce() -> EndpointTree>,
    map: &Annotations,
) -> Diagnostic {
    let (Finding { cut_off: CutOff { entities, cause }, is_mixed, hulls }, hull) = (finding, finding.hulls[0]);
    let (first, explainer) = (graph.level.entity(entities[0]), Explainer::new(graph, hull));
    let miss: Option<NearMiss> = match cause {
        Cause::Stranded(ends) => {
            let own = HashSet::<_>::from_iter(ends.iter().filter_map(|end| end.node));
            explainer.nearest_miss_in(ends, reached, |node| !own.contains(&node))
        }
        Cause::NoJoin(end) => explainer.nearest_miss_between(reached, &EndpointTree::new([*end])),
        Cause::NoLink(ends) => explainer.nearest_miss_between(reached, &EndpointTree::new(ends.iter().copied())),
        _ => None,
    };
    let label = |&id: &EntityId| format!("the {} `{}`", graph.level.entity(id).kind, graph.level.entity(id).name);
    let names = Vec::from_iter(hulls.iter().map(|&hull| graph.hull_name(hull)));
    let (subject, who) = (wording::list(entities.iter().map(label), 4), wording::list(&names, 6));
    let (is_one, place) = (entities.len() == 1, graph.show_point(first.centre()));
    let (verb, it) = if is_one { ("is", "it".to_owned()) } else { ("are", format!("`{}`", first.name)) };
    let mut message = match cause {
        _ if *is_mixed => format!("{subject} {verb} cut off for {who}, in several places"),
        Cause::BadStart(_) => format!("{subject} cannot be used by {who}"),
        Cause::Stranded(_) => format!("{subject} {verb} cut off from the rest of the level for {who}"),
        _ => format!("{subject} cannot be reached from a start by {who}"),
    };
    message += &match cause {
        Cause::BadStart(refusal) => format!(": {}", graph.describe(refusal, hull)),
        Cause::Stranded(_) if graph.node_ids().all(|node| graph.pose(node, hull).is_none()) => {
            ": the hull can use none of the map's nodes".to_owned()
        }
        Cause::Stranded(ends) if ends[0].node.is_none() => format!(": no node can be reached from {it}"),
        Cause::Stranded(_) | Cause::NoLink(_) => String::new(),
        Cause::NoSpot => format!(": the hull can stand nowhere that touches {it} at {place}, outside banned areas"),
        Cause::NoJoin(_) => format!(": no node leads to {it}"),
        Cause::Locked(why) => format!(": {why}"),
        Cause::NoOrder => format!(": there is no order of the buttons and keys that leads to {it}"),
    };
    if let Some(miss) = miss {
        message += &format!("; the nearest miss is {}", explainer.describe_miss(miss));
    }
    let ron = format!(
        r#"if that is meant, add `Intended(code: "unreachable", at: {:?})` to the map's `intended`"#,
        first.name
    );
    Diagnostic::warning(Code::Unreachable, &map.entity_sites[entities[0].index()].span(), message)
        .advise(&Advice {
            ron: &ron,
            entities: &format!("{ron}, in a RON map that imports this one"),
            gltf: &format!("{ron}, in a RON map that imports this one"),
        })
        .located(miss.map_or(first.centre(), |miss| explainer.position(miss)))
        .for_hulls(names)
}
