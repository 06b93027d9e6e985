//! The handle that typed calls and JSON requests both act on.

use std::ffi::c_char;
use std::mem::MaybeUninit;

use nodegraph::query::Session;
use nodegraph::{Edit, World};

use crate::arguments::{output, required, text};
use crate::graph::NgGraph;
use crate::status::{Failure, NgStatus, free, guard};
use crate::text::Text;

/// What changes in play: gates, blockers, and all that JSON requests make.
pub struct NgWorld {
    pub(crate) session: Session,
    /// Lent to C until the next request.
    pub(crate) answer: Text,
    /// Lent to C until the next blocker is added.
    pub(crate) blocker_id: Text,
}

// The header lets threads share these, and the compiler cannot see C do so.
const _: () = {
    const fn is_shareable<T: Send + Sync>() {}
    is_shareable::<NgWorld>();
    is_shareable::<NgGraph>();
};

impl NgWorld {
    pub(crate) fn new(world: World) -> NgWorld {
        NgWorld { session: Session::new(world), answer: Text::default(), blocker_id: Text::default() }
    }

    pub(crate) fn edit(&mut self, phase: Option<&str>) -> Edit<'_> {
        match phase {
            Some(name) => self.session.world_mut().edit_phase(name),
            None => self.session.world_mut().edit(),
        }
    }
}

/// The level as its map starts it. JSON requests know it as "level".
#[unsafe(no_mangle)]
pub extern "C" fn ng_world_new(
    graph: Option<&NgGraph>,
    world: Option<&mut MaybeUninit<Option<Box<NgWorld>>>>,
) -> NgStatus {
    guard(|| {
        let world = output(world, "world")?;
        *world = Some(Box::new(NgWorld::new(World::new(required(graph, "graph")?.graph.clone()))));
        Ok(())
    })
}

/// Frees the world.
#[unsafe(no_mangle)]
pub extern "C" fn ng_world_free(world: Option<Box<NgWorld>>) {
    free(world);
}

/// Adds another level, for JSON requests that name it and for journeys. Typed calls keep to the first.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ng_world_add_level(
    world: Option<&mut NgWorld>,
    name: *const c_char,
    graph: Option<&NgGraph>,
) -> NgStatus {
    guard(|| {
        let (session, graph) = (&mut required(world, "world")?.session, &required(graph, "graph")?.graph);
        // SAFETY: the header asks for a string or NULL.
        let name = unsafe { text(name, "name") }?;
        if session.level(name).is_ok() {
            return Err(Failure::new(NgStatus::Duplicate, format!("there is a level called {name:?} already")));
        }
        session.set_level(name, World::new(graph.clone()));
        Ok(())
    })
}
