//! Tools for mappers: checks of a graph, suggested nodes, dumps and the viewer.

// A module imports only from those above it. The blank lines keep rustfmt from sorting them.
#[cfg(feature = "navmesh")]
pub mod navmesh;

pub mod audit;

pub mod export;
