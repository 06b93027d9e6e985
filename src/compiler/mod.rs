//! Turns map files into a graph.

// A module imports only from those above it. The blank lines keep rustfmt from sorting them.
pub mod limits;

pub mod schema;

pub mod import;

pub mod connectors;

pub mod map;

pub mod compile;
