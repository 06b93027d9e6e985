//! Maths, collision and messages. Nothing here uses nodes.

// A module imports only from those above it. The blank lines keep rustfmt from sorting them.
pub mod wording;

pub mod threads;

pub mod whole;

pub mod diagnostic;

pub mod geometry;

pub mod procedural;

pub mod collision;
