//! Finding, checking and explaining routes.

use std::ffi::c_char;
use std::mem::MaybeUninit;
use std::sync::Arc;

use nodegraph::{NodeId, Place, Request, Router};

use crate::arguments::{output, required};
use crate::request::NgRequest;
use crate::route::NgRoute;
use crate::status::{Failure, NgStatus, free, guard};
use crate::text::Text;
use crate::values::NG_NO_NODE;
use crate::world::NgWorld;

/// Buffers for searching any world. Keep one for each thread.
#[derive(Default)]
pub struct NgRouter {
    router: Router,
    /// Lent to C until the next explanation.
    why: Text,
}

fn with_both_ends(request: Option<&NgRequest>) -> Result<&Request, Failure> {
    let request = &required(request, "request")?.request;
    for (place, end) in [(&request.from, "start"), (&request.to, "goal")] {
        if *place == Place::Node(NodeId(NG_NO_NODE)) {
            return Err(Failure::new(NgStatus::NotFound, format!("the request has no {end}")));
        }
    }
    Ok(request)
}

/// A router with empty buffers.
#[unsafe(no_mangle)]
pub extern "C" fn ng_router_new(router: Option<&mut MaybeUninit<Option<Box<NgRouter>>>>) -> NgStatus {
    guard(|| output(router, "router").map(|out| *out = Some(Box::default())))
}

/// Frees the router.
#[unsafe(no_mangle)]
pub extern "C" fn ng_router_free(router: Option<Box<NgRouter>>) {
    free(router);
}

/// Fills `route` with the cheapest route. Having none is an outcome, not a failure. A failure empties `route`.
#[unsafe(no_mangle)]
pub extern "C" fn ng_router_route(
    router: Option<&mut NgRouter>,
    world: Option<&NgWorld>,
    request: Option<&NgRequest>,
    route: Option<&mut NgRoute>,
) -> NgStatus {
    guard(|| {
        let route = required(route, "route")?;
        let (old, router) = (route.clear(), &mut required(router, "router")?.router);
        old.into_iter().for_each(|old| router.recycle(old));
        let (world, request) = (required(world, "world")?.session.world(), with_both_ends(request)?);
        let outcome = router.route(world, request)?;
        route.fill(outcome, router.work(), &request.traveller, world.compiled_graph());
        Ok(())
    })
}

/// Whether the route's traveller can still take it: no gate turns it away, and no blocker lies on it.
/// Where no route was found, it is not valid. The world must be of the graph that it was found in.
#[unsafe(no_mangle)]
pub extern "C" fn ng_router_is_valid(
    router: Option<&mut NgRouter>,
    world: Option<&NgWorld>,
    route: Option<&NgRoute>,
    valid: Option<&mut MaybeUninit<bool>>,
) -> NgStatus {
    guard(|| {
        let (valid, router) = (output(valid, "valid")?, &mut required(router, "router")?.router);
        let world = required(world, "world")?.session.world();
        let Some(found) = &required(route, "route")?.found else { return Ok(()) };
        if found.graph.as_ptr() != Arc::as_ptr(world.compiled_graph()) {
            return Err(Failure::new(NgStatus::BadValue, "the route was found in another graph"));
        }
        *valid = router.is_valid(world, &found.traveller, &found.route)?;
        Ok(())
    })
}

/// A sentence on why the request does not arrive, or NULL if it does. It may search the whole graph, whatever the
/// budget. The sentence lasts until the router explains again or is freed.
#[unsafe(no_mangle)]
pub extern "C" fn ng_router_explain(
    router: Option<&mut NgRouter>,
    world: Option<&NgWorld>,
    request: Option<&NgRequest>,
    why: Option<&mut MaybeUninit<*const c_char>>,
) -> NgStatus {
    guard(|| {
        let (why, handle) = (output(why, "why")?, required(router, "router")?);
        let diagnosis = handle.router.diagnose(required(world, "world")?.session.world(), with_both_ends(request)?)?;
        handle.why = Text::or_null(diagnosis.as_ref().map(|found| found.message.as_str()));
        *why = handle.why.as_ptr();
        Ok(())
    })
}

#[cfg(test)]
mod tests {
    use std::ffi::CStr;

    use nodegraph::{GateId, Graph, World};

    use super::*;
    use crate::status::ng_last_error;

    #[test]
    fn a_panic_in_the_library_becomes_a_status() {
        let graph = Graph::load(concat!(env!("CARGO_MANIFEST_DIR"), "/../../graphs/depot.graph")).unwrap();
        let (world, request) = (NgWorld::new(World::new(graph)), NgRequest { request: Request::new("spawn", "vent") });
        let (mut router, mut route) = (NgRouter::default(), NgRoute::default());
        assert_eq!(ng_router_route(Some(&mut router), Some(&world), Some(&request), Some(&mut route)), NgStatus::Ok);

        // No call from C can do this. If the panic left the `extern "C"` function, the test would abort.
        route.found.as_mut().unwrap().route.legs[0].gates.push(GateId(999));
        let status =
            ng_router_is_valid(Some(&mut router), Some(&world), Some(&route), Some(&mut MaybeUninit::uninit()));
        assert_eq!(status, NgStatus::Panic);
        // SAFETY: the message is a string, which lasts until this thread fails again.
        let message = unsafe { CStr::from_ptr(ng_last_error()) }.to_str().unwrap();
        assert!(message.starts_with("a bug in nodegraph: index out of bounds"), "{message}");
    }
}
