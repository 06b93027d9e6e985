//! The editor: changes to a map's files, and the server through which the viewer makes them.

// A module imports only from those above it. The blank line keeps rustfmt from sorting them.
#[doc(hidden)]
pub mod edit;

#[cfg(feature = "watch")]
pub mod serve;
