//! What a game ships: the graph, the state of play, routes and followers.

// A module imports only from those above it. The blank lines keep rustfmt from sorting them.
pub mod probe;

pub mod level;

pub mod graph;

pub mod explain;

pub mod world;

pub mod route;

pub mod follow;

#[cfg(feature = "query")]
pub mod query;
