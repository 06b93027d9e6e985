//! The WebAssembly half of the npm package. `index.ts` is the other half, and the only caller.

use std::sync::Arc;

use nodegraph::query::Session;
use nodegraph::{Graph, Outcome, Request, Router, World};
use wasm_bindgen::prelude::*;

/// A loaded graph.
#[wasm_bindgen]
#[derive(Debug)]
pub struct RawGraph(Arc<Graph>);

#[wasm_bindgen]
impl RawGraph {
    /// Throws the reason as a string if the bytes are not a graph.
    #[wasm_bindgen(constructor)]
    pub fn new(bytes: &[u8]) -> Result<RawGraph, String> {
        Graph::from_bytes(bytes).map(|graph| RawGraph(Arc::new(graph))).map_err(|error| error.to_string())
    }
}

/// One or more levels, and what has changed in them.
#[wasm_bindgen]
#[derive(Debug)]
pub struct RawWorld {
    session: Session,
    router: Router,
}

#[wasm_bindgen]
impl RawWorld {
    /// Starts with one level.
    #[wasm_bindgen(constructor)]
    pub fn new(graph: &RawGraph) -> RawWorld {
        RawWorld { session: Session::new(World::new(graph.0.clone())), router: Router::new() }
    }

    /// Adds or replaces a level.
    pub fn set_level(&mut self, name: &str, graph: &RawGraph) {
        self.session.set_level(name, World::new(graph.0.clone()));
    }

    /// Answers one JSON request.
    pub fn answer(&mut self, request: &str) -> String {
        self.session.answer(request)
    }

    /// The coordinates of a route's points, or `None` if there is no route. For a bad argument it throws, and `answer`
    /// gives the reason. Numbers cross from JavaScript faster than an array does.
    #[expect(clippy::too_many_arguments)]
    pub fn path(
        &mut self,
        x: f32,
        y: f32,
        z: f32,
        to_x: f32,
        to_y: f32,
        to_z: f32,
        hull: Option<String>,
    ) -> Result<Option<Vec<f32>>, String> {
        let world = self.session.world();
        let hull = hull.map(|name| world.graph().hull_named(&name)).transpose().map_err(|_| String::new())?;
        let request = Request::new([x, y, z], [to_x, to_y, to_z]).by(hull.unwrap_or_default());
        Ok(match self.router.route(world, &request).map_err(|_| String::new())? {
            Outcome::Arrived(route) => Some(route.points().flatten().collect()),
            _ => None,
        })
    }
}

/// Every `op` that a request may have.
#[wasm_bindgen]
pub fn ops() -> Vec<String> {
    Session::ops().map(String::from).collect()
}
