//! A request for a route. It is opaque so that a new option is a new setter, which breaks no program.

use std::ffi::c_char;
use std::mem::MaybeUninit;

use nodegraph::{HullId, NodeId, Place, Request};

use crate::arguments::{output, required, text, texts};
use crate::status::{Failure, NgStatus, free, guard};
use crate::values::{NG_NO_NODE, NgCollision, NgMove, NgVec3, collision_of, moves_of};

/// Who is travelling, from where to where. Set what you need, and use it again. Its ids and numbers are checked when
/// it is routed.
pub struct NgRequest {
    pub(crate) request: Request,
}

fn change(request: Option<&mut NgRequest>, how: impl FnOnce(&mut Request) -> Result<(), Failure>) -> NgStatus {
    guard(|| how(&mut required(request, "request")?.request))
}

fn set(request: Option<&mut NgRequest>, how: impl FnOnce(&mut Request)) -> NgStatus {
    guard(|| required(request, "request").map(|handle| how(&mut handle.request)))
}

fn defaults() -> Request {
    Request::new(NodeId(NG_NO_NODE), NodeId(NG_NO_NODE))
}

/// A request for a whole, smoothed route for the first hull, with its usual moves and no keys. Both ends must be set.
#[unsafe(no_mangle)]
pub extern "C" fn ng_request_new(request: Option<&mut MaybeUninit<Option<Box<NgRequest>>>>) -> NgStatus {
    guard(|| output(request, "request").map(|out| *out = Some(Box::new(NgRequest { request: defaults() }))))
}

/// Frees the request.
#[unsafe(no_mangle)]
pub extern "C" fn ng_request_free(request: Option<Box<NgRequest>>) {
    free(request);
}

/// Makes it as it was when new.
#[unsafe(no_mangle)]
pub extern "C" fn ng_request_reset(request: Option<&mut NgRequest>) -> NgStatus {
    set(request, |request| *request = defaults())
}

/// Starts at a position.
#[unsafe(no_mangle)]
pub extern "C" fn ng_request_set_from(request: Option<&mut NgRequest>, at: NgVec3) -> NgStatus {
    set(request, |request| request.from = Place::Position(at.into()))
}

/// Starts at a node.
#[unsafe(no_mangle)]
pub extern "C" fn ng_request_set_from_node(request: Option<&mut NgRequest>, node: u32) -> NgStatus {
    set(request, |request| request.from = Place::Node(NodeId(node)))
}

/// Ends at a position.
#[unsafe(no_mangle)]
pub extern "C" fn ng_request_set_to(request: Option<&mut NgRequest>, at: NgVec3) -> NgStatus {
    set(request, |request| request.to = Place::Position(at.into()))
}

/// Ends at a node.
#[unsafe(no_mangle)]
pub extern "C" fn ng_request_set_to_node(request: Option<&mut NgRequest>, node: u32) -> NgStatus {
    set(request, |request| request.to = Place::Node(NodeId(node)))
}

/// The traveller's hull.
#[unsafe(no_mangle)]
pub extern "C" fn ng_request_set_hull(request: Option<&mut NgRequest>, hull: u32) -> NgStatus {
    set(request, |request| request.traveller.hull = HullId(hull))
}

/// The only moves that it may use, joined with `|`. 0 means its hull's usual ones.
#[unsafe(no_mangle)]
pub extern "C" fn ng_request_set_moves(request: Option<&mut NgRequest>, moves: NgMove) -> NgStatus {
    change(request, |request| moves_of(moves).map(|set| request.traveller.moves = (moves != 0).then_some(set)))
}

/// What stops it.
#[unsafe(no_mangle)]
pub extern "C" fn ng_request_set_collision(request: Option<&mut NgRequest>, collision: NgCollision) -> NgStatus {
    change(request, |request| collision_of(collision).map(|collision| request.traveller.collision = collision))
}

/// The keys that it holds. `keys` may be NULL if `count` is 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ng_request_set_keys(
    request: Option<&mut NgRequest>,
    keys: *const *const c_char,
    count: usize,
) -> NgStatus {
    // SAFETY: the header asks for `count` strings or NULL.
    change(request, |request| unsafe { texts(keys, count, "keys") }.map(|keys| request.traveller.keys = keys))
}

/// The phases that it sees, of which a later overrides an earlier. `phases` may be NULL if `count` is 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ng_request_set_phases(
    request: Option<&mut NgRequest>,
    phases: *const *const c_char,
    count: usize,
) -> NgStatus {
    // SAFETY: the header asks for `count` strings or NULL.
    change(request, |request| unsafe { texts(phases, count, "phases") }.map(|all| request.traveller.phases = all))
}

/// The tags of the dangers that it minds, beside those with no tags. NULL and 0 mean all dangers, as at first.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ng_request_set_fears(
    request: Option<&mut NgRequest>,
    tags: *const *const c_char,
    count: usize,
) -> NgStatus {
    change(request, |request| {
        // SAFETY: the header asks for `count` strings or NULL.
        let fears = unsafe { texts(tags, count, "tags") }?;
        request.traveller.costs.fears = (!tags.is_null()).then_some(fears);
        Ok(())
    })
}

/// The tags of the excluded areas that it may enter, beside those of its hull. `tags` may be NULL if `count` is 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ng_request_set_allow(
    request: Option<&mut NgRequest>,
    tags: *const *const c_char,
    count: usize,
) -> NgStatus {
    // SAFETY: the header asks for `count` strings or NULL.
    change(request, |request| unsafe { texts(tags, count, "tags") }.map(|tags| request.traveller.costs.allow = tags))
}

/// Its factor on the cost of each of these moves: more than 0, or INFINITY for a ban.
#[unsafe(no_mangle)]
pub extern "C" fn ng_request_set_move_cost(request: Option<&mut NgRequest>, moves: NgMove, factor: f32) -> NgStatus {
    change(request, |request| {
        request.traveller.costs.moves.extend(moves_of(moves)?.iter().map(|by| (by, factor)));
        Ok(())
    })
}

/// The same for the areas, roads, forced links and dangers that have this tag.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ng_request_set_tag_cost(
    request: Option<&mut NgRequest>,
    tag: *const c_char,
    factor: f32,
) -> NgStatus {
    change(request, |request| {
        // SAFETY: the header asks for a string or NULL.
        request.traveller.costs.tags.insert(unsafe { text(tag, "tag") }?.to_owned(), factor);
        Ok(())
    })
}

/// Whether to drop needless waypoints, as at first.
#[unsafe(no_mangle)]
pub extern "C" fn ng_request_set_smooth(request: Option<&mut NgRequest>, smooth: bool) -> NgStatus {
    set(request, |request| request.smooth = smooth)
}

/// Whether to bend at corners rather than at nodes. It is off at first, and includes smoothing.
#[unsafe(no_mangle)]
pub extern "C" fn ng_request_set_taut(request: Option<&mut NgRequest>, taut: bool) -> NgStatus {
    set(request, |request| request.taut = taut)
}

/// Whether to go to the nearest node that can be reached, when the goal cannot.
#[unsafe(no_mangle)]
pub extern "C" fn ng_request_set_partial(request: Option<&mut NgRequest>, partial: bool) -> NgStatus {
    set(request, |request| request.partial = partial)
}

/// The most node expansions plus probes to spend. UINT64_MAX means no limit, as at first.
#[unsafe(no_mangle)]
pub extern "C" fn ng_request_set_budget(request: Option<&mut NgRequest>, budget: u64) -> NgStatus {
    set(request, |request| request.budget = (budget != u64::MAX).then_some(budget))
}

/// The share by which the route may cost more than the cheapest, for a shorter search. It is 0 at first.
#[unsafe(no_mangle)]
pub extern "C" fn ng_request_set_slack(request: Option<&mut NgRequest>, slack: f32) -> NgStatus {
    set(request, |request| request.slack = slack)
}
