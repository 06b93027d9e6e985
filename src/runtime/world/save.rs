//! Saving a world, and restoring it over the same graph or a recompiled one.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::blocker::PlacedBlocker;
use super::danger::PlacedDanger;
use super::{Blocker, BlockerShape, ChangeError, Claim, Danger, Edit, Limits, Overlay, World};
use crate::runtime::graph::{Graph, NodeId};

const VERSION: u32 = 1;

/// A world's state by name, with no ids of its graph. Write it in a serde format that names its
/// fields, such as JSON or CBOR: only those are sure to be read by later versions.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SavedWorld {
    #[serde(deserialize_with = "crate::base::whole::one")]
    version: u32,
    limits: Limits,
    clock: f64,
    #[serde(deserialize_with = "crate::base::whole::one")]
    ids_made: u64,
    common: SavedOverlay,
    phases: BTreeMap<String, SavedOverlay>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct SavedOverlay {
    open: BTreeMap<String, bool>,
    locked: BTreeMap<String, bool>,
    /// `None` hides the common one.
    blockers: BTreeMap<String, Option<Blocker>>,
    dangers: BTreeMap<String, Option<Danger>>,
    hints_enabled: Vec<(HintKey, bool)>,
    claims: Vec<(HintKey, Claim)>,
}

/// A hint's name or, if it has none, where it was placed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum HintKey {
    Name(String),
    At([f32; 3]),
}

/// Why a saved world could not be restored.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum RestoreError {
    /// It was saved by a later version.
    #[error("the saved world is version {0}, and this nodegraph reads version {VERSION}")]
    TooNew(u32),
    /// It holds a blocker, a danger or a time that no world could have had.
    #[error("the saved world is damaged: {0}")]
    Damaged(#[from] ChangeError),
}

impl SavedWorld {
    pub(crate) fn check_version(version: u32) -> Result<(), RestoreError> {
        if version == VERSION { Ok(()) } else { Err(RestoreError::TooNew(version)) }
    }
}

impl World {
    /// All that has changed since the map's own state.
    pub fn save(&self) -> SavedWorld {
        let graph = &*self.graph;
        let key = |node: &NodeId| {
            let node = &graph.nodes[*node];
            node.name.clone().map_or(HintKey::At(node.at), HintKey::Name)
        };
        let saved = |overlay: &Overlay| {
            let [open, locked] = [&overlay.open, &overlay.locked].map(|states| {
                states.iter().map(|(gate, state)| (graph.gates()[gate.index()].name.clone(), *state)).collect()
            });
            SavedOverlay {
                open,
                locked,
                blockers: overlay
                    .blockers
                    .by_id
                    .iter()
                    .map(|(id, item)| (id.clone(), item.as_ref().map(|placed| placed.blocker.clone())))
                    .collect(),
                dangers: overlay
                    .dangers
                    .by_id
                    .iter()
                    .map(|(id, item)| (id.clone(), item.as_ref().map(|placed| placed.danger.clone())))
                    .collect(),
                hints_enabled: overlay.hints_enabled.iter().map(|(node, enabled)| (key(node), *enabled)).collect(),
                claims: overlay.claims.iter().map(|(node, claim)| (key(node), claim.clone())).collect(),
            }
        };
        let phases = self.phases.iter().map(|(name, overlay)| (name.clone(), saved(overlay))).collect();
        SavedWorld {
            version: VERSION,
            limits: self.limits,
            clock: self.clock,
            ids_made: self.ids_made,
            common: saved(&self.common),
            phases,
        }
    }

    /// The saved state over a graph, with the gates and hints that the graph no longer has, each in a few words.
    pub fn restore(graph: impl Into<Arc<Graph>>, saved: &SavedWorld) -> Result<(World, Vec<String>), RestoreError> {
        SavedWorld::check_version(saved.version)?;
        check_time(saved.clock)?;
        let ids_made = saved.ids_made.min(u64::MAX / 2);
        let (mut world, mut lost) =
            (World { limits: saved.limits.check()?, clock: saved.clock, ids_made, ..World::new(graph) }, Vec::new());
        let graph = world.graph.clone();
        saved.common.apply(&graph, &mut world.edit(), &mut lost)?;
        for (name, overlay) in &saved.phases {
            overlay.apply(&graph, &mut world.edit_phase(name), &mut lost)?;
        }
        lost.sort_unstable();
        lost.dedup();
        Ok((world, lost))
    }
}

fn check_time(seconds: f64) -> Result<(), ChangeError> {
    let is_sound = (0.0..f64::INFINITY).contains(&seconds);
    if is_sound { Ok(()) } else { Err(ChangeError::BadValue("a time must be finite, and 0 or more".to_owned())) }
}

impl SavedOverlay {
    /// What placing a blocker or a danger does not check.
    fn check(&self) -> Result<(), ChangeError> {
        // Blockers come back without limits, and only a polygon's own numbers bound it.
        if self.blockers.values().flatten().any(|blocker| !matches!(blocker.shape, BlockerShape::Polygon { .. })) {
            return Err(ChangeError::BadValue("a saved blocker is a polygon".to_owned()));
        }
        self.claims.iter().try_for_each(|(_, claim)| match claim {
            Claim::Released { free_at, .. } => check_time(*free_at),
            Claim::HeldBy(_) => Ok(()),
        })
    }

    fn apply(&self, graph: &Graph, edit: &mut Edit<'_>, lost: &mut Vec<String>) -> Result<(), ChangeError> {
        self.check()?;
        let mut gates = |states: &BTreeMap<String, bool>| {
            let find = |(name, state): (&String, &bool)| {
                Some((graph.gate_named(name).map_err(|_| lost.push(format!("gate {name}"))).ok()?, *state))
            };
            states.iter().filter_map(find).collect()
        };
        (edit.overlay().open, edit.overlay().locked) = (gates(&self.open), gates(&self.locked));

        let mut hint = |key: &HintKey| {
            let (found, label) = match key {
                HintKey::Name(name) => (graph.node_named(name).ok(), name.clone()),
                HintKey::At(at) => (
                    graph
                        .node_ids()
                        .zip(graph.nodes())
                        .find(|(_, node)| node.hint.is_some() && node.at == *at)
                        .map(|(id, _)| id),
                    graph.show_point(*at),
                ),
            };
            let found = found.filter(|node| graph.nodes[*node].hint.is_some());
            lost.extend(found.is_none().then(|| format!("hint {label}")));
            found
        };
        edit.overlay().hints_enabled =
            self.hints_enabled.iter().filter_map(|(key, enabled)| Some((hint(key)?, *enabled))).collect();
        edit.overlay().claims =
            self.claims.iter().filter_map(|(key, claim)| Some((hint(key)?, claim.clone()))).collect();

        for (id, blocker) in &self.blockers {
            let place = |blocker: Blocker| PlacedBlocker::new(Blocker { id: id.clone(), ..blocker }, graph.up(), None);
            edit.put_blocker(id, blocker.clone().map(place).transpose()?);
        }
        for (id, danger) in &self.dangers {
            edit.put_danger(id, danger.clone().map(|danger| PlacedDanger::new(id, danger, graph.up())).transpose()?);
        }
        Ok(())
    }
}
