//! Saves a level's world with its bodies and followers, and restores them.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::characters::Characters;
use super::{Fault, LevelContext, only};
use crate::runtime::follow::SavedCharacters;
use crate::runtime::world::{BodyId, SavedWorld, World};

/// The fields that a state has beside those of its world.
#[derive(Serialize, Deserialize)]
struct Extras {
    characters: SavedCharacters<String>,
    body_ids: BTreeMap<String, BodyId>,
}

#[derive(Serialize)]
struct State {
    #[serde(flatten)]
    world: SavedWorld,
    #[serde(flatten)]
    extras: Option<Extras>,
}

impl LevelContext<'_> {
    pub(super) fn save(&self, without_owners: &[String]) -> String {
        let mut copy = None;
        for owner in without_owners {
            copy.get_or_insert_with(|| self.world.clone()).edit().remove_owner(owner);
        }
        let (world, Characters { bodies, crowd, .. }) = (copy.as_ref().unwrap_or(self.world), &self.named.characters);
        let extras = (bodies.len() + crowd.followers.len() > 0)
            .then(|| Extras { characters: SavedCharacters::new(crowd, world), body_ids: bodies.clone() });
        only("state", &State { world: world.save(), extras })
    }

    pub(super) fn restore(&mut self, state: &Value, with_characters: bool) -> Result<String, Fault> {
        // Check the version first: a later version's fields may not parse, and that error would be less useful.
        let version = state["version"].as_u64().and_then(|version| u32::try_from(version).ok());
        version.map_or(Ok(()), SavedWorld::check_version).map_err(|error| Fault::new("bad-value", error))?;
        let unreadable = |error| Fault::new("bad-request", error);
        let saved = SavedWorld::deserialize(state).map_err(unreadable)?;
        let restored = World::restore(self.world.graph().clone(), &saved);
        let ((mut world, mut lost), mut characters) =
            (restored.map_err(|error| Fault::new("bad-value", error))?, Characters::default());
        if with_characters && state.get("characters").is_some() {
            let Extras { characters: saved, mut body_ids } = Extras::deserialize(state).map_err(unreadable)?;
            let crowd = saved.restore(&mut world, &mut lost)?;
            body_ids.retain(|id, body| {
                !crowd.followers.contains_key(id) && world.bodies.get(*body).is_some_and(|body| body.follower.is_none())
            });
            characters = Characters::restored(body_ids, crowd);
        }
        (*self.world, self.named.characters) = (world, characters);
        Ok(json!({"ok": true, "lost": lost}).to_string())
    }
}
