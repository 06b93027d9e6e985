//! What keeps a script's requests to its own blockers and hints.

use serde_json::{Map, Value};

use crate::fault::Fault;

const WITH_OWNER: [&str; 6] =
    ["add_blocker", "update_blocker", "remove_blocker", "list_blockers", "remove_owner", "release_hint"];

/// These would take away other scripts' blockers, or lift the limits that a script is held to.
const FOR_THE_WORLD: [&str; 3] = ["restore", "remove_phase", "set_limits"];

/// Puts the request in the script's name, or refuses it.
pub fn sign(request: &mut Map<String, Value>, owner: &str) -> Result<(), Fault> {
    let op = request.get("op").and_then(Value::as_str).unwrap_or_default();
    if FOR_THE_WORLD.contains(&op) {
        return Err(Fault::new("bad-request", format!("`{op}` is for the world's handle, not a script's")));
    }
    let takes_owner = WITH_OWNER.contains(&op);
    if request.get("owner").is_some_and(|given| given != owner) {
        return Err(Fault::new("bad-request", "a script is the owner of all that it makes: leave `owner` out"));
    }
    if takes_owner {
        request.insert("owner".to_owned(), owner.into());
    }
    match request.remove("claim") {
        None | Some(Value::Null | Value::Bool(false)) => {}
        Some(claim) if claim == true || claim == owner => drop(request.insert("claim".to_owned(), owner.into())),
        Some(_) => return Err(Fault::new("bad-request", "a script claims hints for itself: give `claim` as true")),
    }
    Ok(())
}
