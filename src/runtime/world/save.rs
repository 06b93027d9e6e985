//! Saving a world, and restoring it over the same graph or a recompiled one.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::blocker::PlacedBlocker;
use super::danger::PlacedDanger;
use super::graph_edits::SavedEdits;
use super::items::Items;
use super::{Blocker, BlockerShape, ChangeError, Claim, Danger, Edit, Limits, Overlay, World, require};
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
    #[serde(default)]
    edits: Option<SavedEdits>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct SavedOverlay {
    open: BTreeMap<String, bool>,
    locked: BTreeMap<String, bool>,
    /// A value of `None` hides the common item with that id.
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
    /// Returns everything that differs from the map's initial state.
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
                blockers: saved_items(&overlay.blockers, |placed| placed.blocker.clone()),
                dangers: saved_items(&overlay.dangers, |placed| placed.danger.clone()),
                hints_enabled: overlay.hints_enabled.iter().map(|(node, enabled)| (key(node), *enabled)).collect(),
                claims: overlay.claims.iter().map(|(node, claim)| (key(node), claim.clone())).collect(),
            }
        };
        let phases = self.phases.iter().map(|(name, overlay)| (name.clone(), saved(overlay))).collect();
        let World { limits, clock, ids_made, .. } = *self;
        SavedWorld {
            version: VERSION,
            limits,
            clock,
            ids_made,
            common: saved(&self.common),
            phases,
            edits: SavedEdits::of(graph),
        }
    }

    /// Applies a saved state to a graph. Also returns a short description of each saved gate, hint, node or
    /// link that it lacks.
    pub fn restore(graph: impl Into<Arc<Graph>>, saved: &SavedWorld) -> Result<(World, Vec<String>), RestoreError> {
        SavedWorld::check_version(saved.version)?;
        check_time(saved.clock)?;
        let ids_made = saved.ids_made.min(u64::MAX / 2);
        // Hints are found in the compiled graph, so that a removed one keeps its state.
        let (graph, mut lost) = (graph.into().compiled_arc().clone(), Vec::new());
        let edited = saved.edits.as_ref().map_or(Ok(graph.clone()), |edits| edits.apply(&graph, &mut lost))?;
        let mut world = World { limits: saved.limits.check()?, clock: saved.clock, ids_made, ..World::new(edited) };
        saved.common.apply(&graph, &mut world.edit(), &mut lost)?;
        for (name, overlay) in &saved.phases {
            overlay.apply(&graph, &mut world.edit_phase(name), &mut lost)?;
        }
        lost.sort_unstable();
        lost.dedup();
        Ok((world, lost))
    }
}

fn saved_items<T, U>(items: &Items<T>, save: impl Fn(&T) -> U) -> BTreeMap<String, Option<U>> {
    items.by_id.iter().map(|(id, item)| (id.clone(), item.as_deref().map(&save))).collect()
}

fn check_time(seconds: f64) -> Result<(), ChangeError> {
    require((0.0..f64::INFINITY).contains(&seconds), "a time must be finite, and 0 or more")
}

impl SavedOverlay {
    /// Checks the values that `PlacedBlocker::new` and `PlacedDanger::new` do not check.
    fn check(&self) -> Result<(), ChangeError> {
        // Blockers are restored without limits. That is safe only for polygons, whose corners are all given.
        let is_polygon = |blocker: &Blocker| matches!(blocker.shape, BlockerShape::Polygon { .. });
        require(self.blockers.values().flatten().all(is_polygon), "a saved blocker is a polygon")?;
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

        let is_hint = |node: &NodeId| graph.nodes[*node].hint.is_some();
        let hint_at = |at: [f32; 3]| graph.node_ids().filter(is_hint).find(|&node| graph.nodes[node].at == at);
        let mut hint = |key: &HintKey| {
            let (found, label) = match key {
                HintKey::Name(name) => (graph.node_named(name).ok().filter(is_hint), name.clone()),
                HintKey::At(at) => (hint_at(*at), graph.show_point(*at)),
            };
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
