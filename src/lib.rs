//! A compiler and router for hand-placed waypoint graphs.
//!
//! ```text
//! files -> MapFile -> Map -> settle -> link and prune -> audit -> Graph -> graph file
//! Graph + World + Request -> Router -> Outcome
//! ```
//!
//! A [`Graph`] is immutable and shared. A [`World`] holds what changes in play, such as which doors are open.
//! A [`Router`] holds only buffers: keep one per thread. Every position is in the map's own units and axes.
//!
//! ```
//! use nodegraph::{Graph, Outcome, Request, Router, World};
//!
//! let mut world = World::new(Graph::load("graphs/depot.graph")?);
//! let mut router = Router::new();
//! let request = Request::new([-900.0, -500.0, 0.0], "vault");
//! assert_eq!(router.route(&world, &request)?, Outcome::Unreachable);
//!
//! world.set_open(world.graph().gate_named("vault_door")?, true);
//! for leg in &router.route(&world, &request)?.route().unwrap().legs {
//!     println!("{} to {:?}", leg.by, leg.to);
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! The `compile` feature adds `Compiler`, which builds a graph from its map when that has changed.

// Without the compiler, the constructors that only it calls are left over.
#![cfg_attr(not(feature = "compile"), allow(dead_code, unused_imports))]

// A module imports only from those above it. The blank lines keep rustfmt from sorting them.
mod limits;

#[doc(hidden)]
pub mod wording;

mod threads;

mod whole;

mod diagnostic;

mod geometry;

mod procedural;

mod collision;

mod probe;

mod graph;

mod world;

mod route;

#[cfg(feature = "query")]
pub mod query;

#[cfg(feature = "compile")]
mod schema;

#[cfg(feature = "compile")]
mod import;

#[cfg(feature = "compile")]
mod map;

#[cfg(feature = "compile")]
mod compile;

#[cfg(feature = "navmesh")]
pub mod navmesh;

#[cfg(feature = "compile")]
pub mod audit;

#[cfg(feature = "compile")]
mod build;

#[cfg(feature = "compile")]
pub mod export;

#[cfg(feature = "watch")]
pub mod serve;

#[cfg(feature = "compile")]
pub use build::{BuildMemory, Compiler, HullInfo, Info, NodeFile, Report, Staleness, Status, graph_path, is_map};
pub use collision::{Convex, Gatherer, OwnCollision};
pub use diagnostic::{Code, Diagnostic, Severity};
pub use geometry::{Footprint, Hull, Move, Moves, Units, Up};
pub use graph::{
    Draw, Gate, GateId, GateKind, Graph, Hint, HullId, Labels, Link, LoadError, Node, NodeId, NodeKind, Obstacle,
    Refusal, Settings, SolidId, TileUsage, UnknownName,
};
pub use probe::{Cause, Reason};
pub use route::{
    Activity, Collision, Costs, Diagnosis, Follower, Journey, JourneyRequest, Leg, Outcome, Pace, PendingRoute, Place,
    Probe, Progress, Request, RequestError, Route, Router, Section, Traveller, Wanted,
};
pub use world::{
    Atlas, Blocker, BlockerShape, BodyId, Capsule, ChangeError, Crossing, CrossingKind, Danger, Edit, Falloff, Limits,
    RestoreError, SavedWorld, SightHit, Swap, Whereabouts, World,
};

// For the command alone.
#[cfg(feature = "compile")]
#[doc(hidden)]
pub use {
    build::{Output, Replace, map_folders, relative_path},
    import::read_text,
};
