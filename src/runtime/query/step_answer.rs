//! What the `step` request answers about each follower.

use serde::Serialize;

use crate::runtime::follow::{Activity, Event, Follower, Progress};
use crate::runtime::graph::Graph;
use crate::runtime::level::GateId;
use crate::runtime::world::World;

#[derive(Serialize)]
pub(super) struct StepAnswer<'a> {
    id: &'a str,
    at: [f32; 3],
    velocity: [f32; 3],
    facing: [f32; 3],
    activity: &'static str,
    #[serde(rename = "move")]
    by: Option<&'static str>,
    routed: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    door: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    action: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    blocked_at: Option<[f32; 3]>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    events: Vec<EventAnswer<'a>>,
}

#[derive(Default, Serialize)]
struct EventAnswer<'a> {
    event: &'static str,
    #[serde(rename = "move", skip_serializing_if = "Option::is_none")]
    by: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    entity: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    action: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    door: Option<&'a str>,
}

fn gate_name(graph: &Graph, gate: GateId) -> &str {
    &graph.gates()[gate.index()].name
}

impl<'a> StepAnswer<'a> {
    pub fn new(world: &'a World, id: &'a str, follower: &'a Follower) -> StepAnswer<'a> {
        let Progress { at, velocity, facing, activity, by, routed, blocked_at } = follower.progress(world);
        let door = if let Activity::AtDoor(gate) = activity { Some(gate_name(world.graph(), gate)) } else { None };
        let action = follower.legs().first().and_then(|leg| leg.action.as_deref());
        let events = follower.events().iter().map(|event| EventAnswer::new(world.graph(), event)).collect();
        let (activity, by) = (activity.name(), by.map(|by| by.name()));
        StepAnswer { id, at, velocity, facing, activity, by, routed, door, action, blocked_at, events }
    }
}

impl<'a> EventAnswer<'a> {
    fn new(graph: &'a Graph, event: &'a Event) -> EventAnswer<'a> {
        let named = EventAnswer { event: event.name(), ..EventAnswer::default() };
        match event {
            Event::LinkBegan(link) | Event::LinkEnded(link) => {
                let entity = link
                    .entity
                    .and_then(|entity| graph.entities().get(entity.index()))
                    .map(|entity| entity.name.as_str());
                EventAnswer { by: Some(link.by.name()), entity, action: link.action.as_deref(), ..named }
            }
            Event::AtDoor(gate) => EventAnswer { door: Some(gate_name(graph, *gate)), ..named },
            Event::Arrived | Event::Stuck => named,
        }
    }
}
