//! Handles TrenchBroom's layers and groups. Each is a `func_group` with an id, which its members refer to.

use std::collections::{HashMap, HashSet};

use super::parse::RawEntity;
use crate::compiler::import::entities::keyvalues::Block;

/// The id of a layer or a group. The default layer, which is the world, has none.
type ParentId<'a> = Option<&'a str>;

/// Removes everything in a layer marked "omit from export", as TrenchBroom does before it compiles.
pub(super) fn drop_omitted(entities: &mut Vec<RawEntity<'_>>) {
    let mut groups_in: HashMap<ParentId<'_>, Vec<ParentId<'_>>> = HashMap::new();
    let mut pending = Vec::new();
    for RawEntity { keys, .. } in entities.iter() {
        if keys.get("_tb_type") == Some("_tb_group") {
            groups_in.entry(parent_id(keys)).or_default().push(keys.get("_tb_id"));
        } else if keys.get("_tb_layer_omit_from_export") == Some("1") {
            pending.push(keys.get("_tb_id"));
        }
    }
    let mut omitted = HashSet::new();
    while let Some(id) = pending.pop() {
        omitted.insert(id);
        pending.extend(groups_in.remove(&id).unwrap_or_default());
    }
    entities.retain(|RawEntity { keys, .. }| !omitted.contains(&keys.get("_tb_id").or(parent_id(keys))));
}

fn parent_id<'a>(keys: &Block<'a>) -> ParentId<'a> {
    keys.get("_tb_group").or(keys.get("_tb_layer"))
}
