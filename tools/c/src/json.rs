//! JSON requests, for all that has no typed call.

use std::ffi::c_char;
use std::mem::MaybeUninit;

use serde_json::Value;

use crate::arguments::{output, required, text};
use crate::status::{Failure, NgStatus, guard};
use crate::text::Text;
use crate::world::NgWorld;

/// Answers one request of docs/reference/queries.md. A refused one gives a failing status, and its `error` object
/// as the answer. The answer lasts until the world's next query, or until the world is freed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ng_world_query(
    world: Option<&mut NgWorld>,
    request: *const c_char,
    answer: Option<&mut MaybeUninit<*const c_char>>,
) -> NgStatus {
    guard(|| {
        let (answer, world) = (output(answer, "answer")?, required(world, "world")?);
        // SAFETY: the header asks for a string or NULL. If it is the last answer, it is not read once that has gone.
        let json = world.session.answer(unsafe { text(request, "request") }?);
        world.answer = Text::new(&json);
        *answer = world.answer.as_ptr();
        refusal_in(&json).map_or(Ok(()), Err)
    })
}

fn refusal_in(answer: &str) -> Option<Failure> {
    let error: Value = serde_json::from_str(answer.strip_prefix(r#"{"error":"#)?.strip_suffix('}')?).ok()?;
    let status = match error["code"].as_str()? {
        "bad-value" => NgStatus::BadValue,
        "duplicate-id" => NgStatus::Duplicate,
        "limit" => NgStatus::Limit,
        "hint-unavailable" => NgStatus::HintUnavailable,
        code if code.starts_with("unknown-") => NgStatus::NotFound,
        _ => NgStatus::BadRequest,
    };
    Some(Failure::new(status, error["message"].as_str()?))
}
