//! The requests that change the world, or save it.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::request::JsonPlace;
use super::{Fault, LevelContext, OK, only};
use crate::runtime::world::{Blocker, BlockerShape, Danger, Edit, Falloff, Limits};

pub(super) const OPS: [&str; 16] = [
    "set",
    "gate_state",
    "add_blocker",
    "update_blocker",
    "remove_blocker",
    "list_blockers",
    "remove_owner",
    "set_limits",
    "add_danger",
    "remove_danger",
    "set_hint",
    "release_hint",
    "advance",
    "remove_phase",
    "save",
    "restore",
];

#[derive(Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub(super) enum Change {
    Set {
        gate: String,
        open: Option<bool>,
        locked: Option<bool>,
    },
    GateState {
        gate: String,
    },
    AddBlocker(BlockerFields),
    UpdateBlocker(BlockerFields),
    RemoveBlocker {
        owner: String,
        id: String,
    },
    ListBlockers {
        owner: String,
    },
    RemoveOwner {
        owner: String,
    },
    SetLimits {
        per_owner: Option<u64>,
        total: Option<u64>,
        min_size: Option<f32>,
        max_size: Option<f32>,
        max_coordinate: Option<f32>,
    },
    AddDanger {
        id: String,
        at: JsonPlace,
        radius: f32,
        cost: f32,
        #[serde(default)]
        falloff: Falloff,
        #[serde(default)]
        tags: Vec<String>,
    },
    RemoveDanger {
        id: String,
    },
    SetHint {
        node: JsonPlace,
        enabled: bool,
    },
    ReleaseHint {
        node: JsonPlace,
        owner: String,
        #[serde(default)]
        cooldown: f32,
    },
    Advance {
        seconds: f32,
    },
    RemovePhase {},
    Save {
        #[serde(default)]
        without_owners: Vec<String>,
    },
    Restore {
        state: Value,
        characters: Option<bool>,
    },
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct BlockerFields {
    owner: String,
    id: Option<String>,
    enabled: Option<bool>,
    r#box: Option<Value>,
    cylinder: Option<Value>,
    polygon: Option<Value>,
}

impl BlockerFields {
    fn shape(&self) -> Result<Option<BlockerShape>, Fault> {
        let kinds = [("box", &self.r#box), ("cylinder", &self.cylinder), ("polygon", &self.polygon)];
        let given = kinds.into_iter().filter_map(|(kind, fields)| Some(json!({kind: fields.as_ref()?})));
        match Vec::from_iter(given).as_slice() {
            [] => Ok(None),
            [shape] => BlockerShape::deserialize(shape).map(Some).map_err(|error| Fault::new("bad-request", error)),
            _ => Err(Fault::new("bad-request", "give only one of `box`, `cylinder` and `polygon`")),
        }
    }
}

#[derive(Serialize)]
struct Listed<'a> {
    id: &'a str,
    enabled: bool,
    #[serde(flatten)]
    shape: &'a BlockerShape,
}

impl LevelContext<'_> {
    pub(super) fn edit(&mut self, phases: &[String]) -> Result<Edit<'_>, Fault> {
        match phases {
            [] => Ok(self.world.edit()),
            [phase] => Ok(self.world.edit_phase(phase)),
            _ => Err(Fault::new("bad-value", "a change goes in one phase")),
        }
    }

    pub(super) fn change(&mut self, change: Change, phases: &[String]) -> Result<String, Fault> {
        let graph = self.world.graph().clone();
        let missing = |what: &str| Fault::new("bad-value", format!("give {what}"));
        match change {
            Change::SetLimits { .. } | Change::Advance { .. } | Change::Save { .. } | Change::Restore { .. }
                if !phases.is_empty() =>
            {
                return Err(Fault::new("bad-value", "this op is for the whole world, and takes no phase"));
            }
            Change::Set { open: None, locked: None, .. } => return Err(missing("`open`, `locked` or both")),
            Change::Set { gate, open, locked } => {
                let (gate, mut edit) = (graph.gate_named(&gate)?, self.edit(phases)?);
                if let Some(open) = open {
                    edit.set_open(gate, open);
                }
                if let Some(locked) = locked {
                    edit.set_locked(gate, locked);
                }
            }
            Change::GateState { gate } => {
                let (gate, view) = (graph.gate_named(&gate)?, self.world.view(phases));
                return Ok(json!({"open": view.is_open(gate), "locked": view.is_locked(gate)}).to_string());
            }
            Change::AddBlocker(fields) => {
                let shape = fields.shape()?.ok_or_else(|| missing("one of `box`, `cylinder` and `polygon`"))?;
                let (id, enabled) = (fields.id.as_deref(), fields.enabled.unwrap_or(true));
                return Ok(only("id", &self.edit(phases)?.add_blocker(&fields.owner, id, shape, enabled)?));
            }
            Change::UpdateBlocker(fields) => {
                match (fields.id.as_ref().ok_or_else(|| missing("an `id`"))?, fields.shape()?, fields.enabled) {
                    (_, None, None) => return Err(missing("a shape, `enabled` or both")),
                    (id, shape, enabled) => self.edit(phases)?.update_blocker(&fields.owner, id, shape, enabled)?,
                }
            }
            Change::RemoveBlocker { owner, id } => self.edit(phases)?.remove_blocker(&owner, &id)?,
            Change::ListBlockers { owner } => {
                let blockers = self.world.blockers(&owner, phases).into_iter();
                let listed = blockers.map(|Blocker { id, enabled, shape, .. }| Listed { id, enabled: *enabled, shape });
                return Ok(only("blockers", &Vec::from_iter(listed)));
            }
            Change::RemoveOwner { owner } => self.edit(phases)?.remove_owner(&owner),
            Change::SetLimits { per_owner, total, min_size, max_size, max_coordinate } => {
                // WebAssembly counts in 32 bits.
                let (old, count) = (self.world.limits(), |given: u64| given.try_into().unwrap_or(usize::MAX));
                self.world.set_limits(Limits {
                    per_owner: per_owner.map_or(old.per_owner, count),
                    total: total.map_or(old.total, count),
                    min_size: min_size.unwrap_or(old.min_size),
                    max_size: max_size.unwrap_or(old.max_size),
                    max_coordinate: max_coordinate.unwrap_or(old.max_coordinate),
                })?;
            }
            Change::AddDanger { id, at, radius, cost, falloff, tags } => {
                self.edit(phases)?.set_danger(&id, Danger { at: at.position(&graph)?, radius, cost, falloff, tags })?
            }
            Change::RemoveDanger { id } => self.edit(phases)?.remove_danger(&id)?,
            Change::SetHint { node, enabled } => self.edit(phases)?.set_hint_enabled(node.node(&graph)?, enabled)?,
            Change::ReleaseHint { node, owner, cooldown } => {
                self.edit(phases)?.release_hint(node.node(&graph)?, &owner, cooldown)?
            }
            Change::Advance { seconds } if !(0.0..f32::INFINITY).contains(&seconds) => {
                return Err(missing("`seconds` of 0 or more"));
            }
            Change::Advance { seconds } => self.world.advance(seconds),
            Change::RemovePhase {} if phases.is_empty() => return Err(missing("a `phase`")),
            Change::RemovePhase {} => phases.iter().for_each(|phase| self.world.remove_phase(phase)),
            Change::Save { without_owners } => return Ok(self.save(&without_owners)),
            Change::Restore { state, characters } => return self.restore(&state, characters.unwrap_or(true)),
        }
        Ok(OK.to_owned())
    }
}
