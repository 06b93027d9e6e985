//! Explains an entity: what it is, and the links that it gives each hull or why it gives none.

use super::explain::{Explanation, HullExplanation, Verdict, VerdictKind};
use super::summary::{entity_summary, link_summary};
use crate::runtime::graph::{Graph, Link, NodeId};
use crate::runtime::level::{EntityId, HullId};

/// Explains a teleporter, a button or another entity. With no `hull`, for every hull.
pub fn explain_entity(graph: &Graph, entity: EntityId, hull: Option<HullId>) -> Explanation {
    let hulls = graph.hull_ids().filter(|&each| hull.is_none_or(|only| only == each));
    let hulls = hulls.map(|hull| for_hull(graph, entity, hull)).collect();
    Explanation { subject: format!("{}: {}", graph.entity_label(entity), entity_summary(graph, entity)), hulls }
}

fn for_hull(graph: &Graph, id: EntityId, hull: HullId) -> HullExplanation {
    let is_own = |node: NodeId| graph.node_entity(node) == Some(id);
    // A ladder also has links to the nodes near it, which are not its own.
    let uses = |link: &Link<'_>| {
        link.entity == Some(id) && is_own(link.from) && is_own(link.to)
            || link.parts.iter().any(|part| part.entity == Some(id))
    };
    let verdict = |link: Link<'_>| {
        let (ends, message) = ([link.from, link.to].map(|node| graph.node_label(node)), link_summary(graph, link));
        Verdict::new(link.by, ends, VerdictKind::Linked, format!("linked, {message}"))
    };
    let moves = Vec::from_iter(graph.links(hull).filter(uses).map(verdict));
    let remarks = Vec::from_iter(moves.is_empty().then(|| unlinked_remark(graph, id, hull)));
    HullExplanation { hull: graph.hull_name(hull).to_owned(), remarks, moves }
}

/// What to say of a hull that has no link by way of an entity. The hull is the subject.
pub(crate) fn unlinked_remark(graph: &Graph, id: EntityId, hull: HullId) -> String {
    let (entity, mut reasons) =
        (graph.level.entity(id), graph.provenance.iter().flat_map(|known| &known.entities[id.index()].unlinked));
    match reasons.find(|(own, _)| *own == hull) {
        Some((_, why)) => format!("has no link: {why}"),
        None if !entity.is_for(hull) => "cannot use it".to_owned(),
        None if entity.kind.is_connector() => "has no link".to_owned(),
        None => "can use it".to_owned(),
    }
}
