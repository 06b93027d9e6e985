//! The JSON forms of the answers.

use serde::Serialize;
use serde_json::Value;

use crate::runtime::graph::{Graph, Labels, NodeId, Refusal};
use crate::runtime::level::{EntityId, EntityKind, HullId};
use crate::runtime::route::{Diagnosis, FloorEdge, Leg, Outcome, Probe, Route, Stop};
use crate::runtime::world::SightHit;

#[derive(Serialize)]
struct JsonRefusal {
    reason: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    at: Option<[f32; 3]>,
    solid: Option<String>,
    source: Option<String>,
    message: String,
}

impl JsonRefusal {
    fn new(graph: &Graph, hull: HullId, refusal: &Refusal) -> JsonRefusal {
        JsonRefusal {
            reason: refusal.cause.reason().name(),
            at: Some(refusal.at),
            solid: refusal.obstacle.map(|obstacle| graph.obstacle_name(obstacle)),
            source: refusal.obstacle.and_then(|obstacle| graph.obstacle_source(obstacle)),
            message: graph.describe(refusal, hull),
        }
    }
}

#[derive(Serialize)]
pub(super) struct RouteAnswer<'a> {
    status: &'static str,
    length: Option<f32>,
    cost: Option<f32>,
    legs: Vec<LegAnswer<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    stops: Option<Vec<StopAnswer<'a>>>,
    #[serde(flatten)]
    bad_end: Option<JsonRefusal>,
    #[serde(flatten)]
    explanation: Option<Explanation<'a>>,
}

#[derive(Serialize)]
struct Explanation<'a> {
    blocked_by: Vec<&'a str>,
    why: Option<String>,
    breaks_at: Option<[f32; 3]>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    needs: Vec<StopAnswer<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    out_of_reach: Vec<EntityAnswer<'a>>,
}

#[derive(Serialize)]
pub(super) struct EntityAnswer<'a> {
    entity: &'a str,
    kind: EntityKind,
    at: [f32; 3],
}

impl<'a> EntityAnswer<'a> {
    pub fn new(graph: &'a Graph, id: EntityId) -> EntityAnswer<'a> {
        let entity = graph.level.entity(id);
        EntityAnswer { entity: &entity.name, kind: entity.kind, at: entity.centre() }
    }
}

#[derive(Serialize)]
struct StopAnswer<'a> {
    #[serde(flatten)]
    entity: EntityAnswer<'a>,
    stand: [f32; 3],
    opens: Vec<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    after_legs: Option<usize>,
}

impl<'a> StopAnswer<'a> {
    fn new(graph: &'a Graph, stop: &Stop, has_legs: bool) -> StopAnswer<'a> {
        let (entity, opens) = (EntityAnswer::new(graph, stop.entity), graph.gate_names(&stop.opens));
        StopAnswer { entity, stand: stop.at, opens, after_legs: has_legs.then_some(stop.after_legs) }
    }
}

#[derive(Serialize)]
pub(super) struct LegAnswer<'a> {
    #[serde(rename = "move")]
    by: &'static str,
    from: [f32; 3],
    to: [f32; 3],
    node: Option<NodeId>,
    gates: Vec<&'a str>,
    cost: f32,
    #[serde(skip_serializing_if = "Option::is_none")]
    apex: Option<f32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    action: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    entity: Option<&'a str>,
    #[serde(flatten)]
    labels: LabelsAnswer<'a>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    node_tags: &'a [String],
    #[serde(skip_serializing_if = "Option::is_none")]
    node_data: Option<Value>,
}

#[derive(Default, Serialize)]
pub(crate) struct LabelsAnswer<'a> {
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    tags: &'a [String],
    #[serde(skip_serializing_if = "Option::is_none")]
    data: Option<Value>,
}

impl<'a> LabelsAnswer<'a> {
    pub fn new(labels: &'a Labels) -> LabelsAnswer<'a> {
        LabelsAnswer { tags: &labels.tags, data: labels.data.as_ref().and_then(|text| serde_json::from_str(text).ok()) }
    }

    fn of_node(graph: &'a Graph, node: Option<NodeId>) -> LabelsAnswer<'a> {
        node.map(|node| LabelsAnswer::new(&graph.nodes[node].labels)).unwrap_or_default()
    }
}

impl<'a> LegAnswer<'a> {
    pub fn new(graph: &'a Graph, leg: &'a Leg) -> LegAnswer<'a> {
        let LabelsAnswer { tags: node_tags, data: node_data } = LabelsAnswer::of_node(graph, leg.node);
        LegAnswer {
            by: leg.by.name(),
            from: leg.from,
            to: leg.to,
            node: leg.node,
            gates: graph.gate_names(&leg.gates),
            cost: leg.cost,
            apex: leg.apex,
            action: leg.action.as_deref(),
            entity: leg.entity.map(|entity| graph.level.entity(entity).name.as_str()),
            labels: LabelsAnswer::new(&leg.labels),
            node_tags,
            node_data,
        }
    }
}

#[derive(Serialize)]
pub(super) struct FoundAnswer<'a> {
    #[serde(flatten)]
    node: NearestAnswer<'a>,
    cost: Option<f32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    length: Option<f32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    legs: Option<Vec<LegAnswer<'a>>>,
}

impl<'a> FoundAnswer<'a> {
    pub fn new(graph: &'a Graph, hull: HullId, found: Option<(NodeId, f32)>, route: Option<&'a Route>) -> Self {
        let (node, cost) = found.unzip();
        let legs = route.map(|route| route.legs.iter().map(|leg| LegAnswer::new(graph, leg)).collect());
        FoundAnswer { node: NearestAnswer::new(graph, hull, node), cost, length: route.map(|route| route.length), legs }
    }
}

impl<'a> RouteAnswer<'a> {
    /// `diagnosis` is `None` if none was asked for.
    pub fn new(graph: &'a Graph, hull: HullId, outcome: &'a Outcome, diagnosis: Option<Option<Diagnosis>>) -> Self {
        RouteAnswer {
            status: outcome.status(),
            length: outcome.route().map(|route| route.length),
            cost: outcome.route().map(|route| route.cost),
            legs: outcome.route().iter().flat_map(|route| &route.legs).map(|leg| LegAnswer::new(graph, leg)).collect(),
            stops: None,
            bad_end: match outcome {
                Outcome::BadStart(refusal) | Outcome::BadGoal(refusal) => Some(JsonRefusal::new(graph, hull, refusal)),
                _ => None,
            },
            explanation: diagnosis.map(|diagnosis| Explanation {
                blocked_by: diagnosis.as_ref().map(|found| graph.gate_names(&found.blocked_by)).unwrap_or_default(),
                breaks_at: diagnosis.as_ref().and_then(|found| found.at),
                needs: diagnosis
                    .iter()
                    .flat_map(|found| &found.stops)
                    .map(|stop| StopAnswer::new(graph, stop, false))
                    .collect(),
                out_of_reach: diagnosis
                    .iter()
                    .flat_map(|found| &found.out_of_reach)
                    .map(|&id| EntityAnswer::new(graph, id))
                    .collect(),
                why: diagnosis.map(|found| found.message),
            }),
        }
    }

    /// `stops` is `None` if the request did not ask for buttons.
    pub fn with_stops(self, graph: &'a Graph, stops: Option<&[Stop]>) -> Self {
        RouteAnswer {
            stops: stops.map(|stops| stops.iter().map(|stop| StopAnswer::new(graph, stop, true)).collect()),
            ..self
        }
    }
}

#[derive(Serialize)]
pub(super) struct ProbeAnswer<'a> {
    clear: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    gates: Option<Vec<&'a str>>,
    #[serde(flatten)]
    why: Option<JsonRefusal>,
}

impl<'a> ProbeAnswer<'a> {
    pub fn new(graph: &'a Graph, hull: HullId, probe: &Probe) -> ProbeAnswer<'a> {
        let clear = probe.refusal.is_none();
        let why = probe.refusal.map(|refusal| JsonRefusal::new(graph, hull, &refusal));
        ProbeAnswer { clear, gates: clear.then(|| graph.gate_names(&probe.gates)), why }
    }
}

#[derive(Serialize)]
pub(super) struct NearestAnswer<'a> {
    id: Option<NodeId>,
    node: Option<&'a str>,
    at: Option<[f32; 3]>,
    #[serde(flatten)]
    labels: LabelsAnswer<'a>,
}

impl<'a> NearestAnswer<'a> {
    pub fn new(graph: &'a Graph, hull: HullId, id: Option<NodeId>) -> NearestAnswer<'a> {
        let node = id.and_then(|id| graph.nodes[id].name.as_deref());
        NearestAnswer { id, node, at: id.and_then(|id| graph.rest(id, hull)), labels: LabelsAnswer::of_node(graph, id) }
    }
}

#[derive(Serialize)]
pub(super) struct SettleAnswer {
    at: Option<[f32; 3]>,
    #[serde(flatten)]
    why: Option<JsonRefusal>,
}

impl SettleAnswer {
    pub fn new(graph: &Graph, hull: HullId, settled: Result<[f32; 3], Refusal>) -> SettleAnswer {
        let why = settled.err().map(|refusal| JsonRefusal { at: None, ..JsonRefusal::new(graph, hull, &refusal) });
        SettleAnswer { at: settled.ok(), why }
    }
}

#[derive(Serialize)]
pub(super) struct EdgeAnswer {
    kind: Option<&'static str>,
    at: Option<[f32; 3]>,
    distance: Option<f32>,
    #[serde(flatten)]
    why: Option<JsonRefusal>,
}

impl EdgeAnswer {
    pub fn new(graph: &Graph, hull: HullId, found: Result<Option<FloorEdge>, Refusal>) -> EdgeAnswer {
        let why = found.err().map(|refusal| JsonRefusal { at: None, ..JsonRefusal::new(graph, hull, &refusal) });
        let edge = found.ok().flatten();
        let (at, distance) = edge.map(|edge| (edge.at, edge.distance)).unzip();
        EdgeAnswer { kind: edge.map(|edge| edge.kind.name()), at, distance, why }
    }
}

#[derive(Serialize)]
pub(super) struct SightAnswer {
    clear: bool,
    hits: Vec<HitAnswer>,
}

#[derive(Serialize)]
struct HitAnswer {
    solid: String,
    source: Option<String>,
    at: [f32; 3],
}

impl SightAnswer {
    pub fn new(graph: &Graph, hits: &[SightHit]) -> SightAnswer {
        let hit = |hit: &SightHit| HitAnswer {
            solid: graph.obstacle_name(hit.obstacle),
            source: graph.obstacle_source(hit.obstacle),
            at: hit.at,
        };
        SightAnswer { clear: hits.is_empty(), hits: hits.iter().map(hit).collect() }
    }
}
