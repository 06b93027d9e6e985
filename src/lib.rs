//! A compiler and router for hand-placed waypoint graphs.
//!
//! ```text
//! files -> MapFile -> Map -> settle -> link and prune -> audit -> Graph -> graph file
//! Graph + World + Request -> Router -> Outcome
//! ```
//!
//! A [`Graph`] is immutable and shared. A [`World`] holds what changes in play, such as which doors are open.
//! A [`Router`] holds buffers and a cache of link costs: keep one per thread. Every position is in the map's own units and axes.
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

// A folder imports only from those above it. The blank lines keep rustfmt from sorting them.
mod base;

mod runtime;

#[cfg(feature = "compile")]
mod compiler;

#[cfg(feature = "compile")]
mod authoring;

#[cfg(feature = "compile")]
mod build;

#[cfg(feature = "navmesh")]
mod editor;

#[cfg(feature = "navmesh")]
pub use authoring::navmesh;
#[cfg(feature = "compile")]
pub use authoring::{audit, export};
pub use base::collision::{Convex, Gatherer, OwnCollision};
pub use base::diagnostic::{Code, Diagnostic, Severity};
pub use base::geometry::{Footprint, Hull, Move, Moves, Units, Up};
#[doc(hidden)]
pub use base::wording;
#[cfg(feature = "compile")]
pub use build::{BuildMemory, Compiler, HullInfo, Info, NodeFile, Report, Staleness, Status, graph_path, is_map};
#[cfg(feature = "watch")]
pub use editor::serve;
pub use runtime::follow::{Activity, Crowd, Event, Follower, Pace, Progress, SavedCrowd, SpecialLink, Target};
pub use runtime::graph::{
    Draw, Graph, Hint, Labels, Link, LoadError, Node, NodeId, NodeKind, Obstacle, Refusal, TileUsage, UnknownName,
};
pub use runtime::level::{Entity, EntityId, EntityKind, Gate, GateId, GateKind, HullId, Opening, Settings, SolidId};
pub use runtime::probe::{Cause, Reason};
#[cfg(feature = "query")]
pub use runtime::query;
pub use runtime::route::{
    Collision, Costs, Diagnosis, EdgeKind, FloorEdge, Journey, JourneyRequest, Leg, Outcome, PendingRoute, Place, Plan,
    Probe, Request, RequestError, Route, Router, Section, Stop, Traveller, Wanted,
};
pub use runtime::world::{
    Atlas, Blocker, BlockerShape, BodyId, Capsule, ChangeError, Crossing, CrossingKind, Danger, Edit, Falloff,
    ForcedLink, Limits, NewNode, NodePair, RestoreError, SavedWorld, SightHit, Swap, Whereabouts, World,
};

// Only the binary uses these.
#[cfg(feature = "navmesh")]
#[doc(hidden)]
pub use editor::edit;
#[cfg(feature = "compile")]
#[doc(hidden)]
pub use {
    build::{Output, Replace, map_folders, relative_path},
    compiler::import::read_text,
};

/// Runs the examples in the programmer's manual as tests.
#[cfg(all(doctest, feature = "avoidance", feature = "cli"))]
#[doc = include_str!("../docs/programming/library.md")]
#[doc = include_str!("../docs/programming/world.md")]
#[doc = include_str!("../docs/programming/buttons.md")]
#[doc = include_str!("../docs/programming/followers.md")]
#[doc = include_str!("../docs/programming/large-worlds.md")]
struct Manual;
