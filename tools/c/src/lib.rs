//! nodegraph as a C library. `docs/programming/c-and-lua.md` is the manual, and doc comments here become
//! `include/nodegraph.h`.
//!
//! Handles and outputs cross as `Option<&T>`, `Option<&mut T>` and `Option<Box<T>>`, each of which is a nullable
//! pointer, so only strings and arrays need `unsafe`. What C must promise is at the top of the header.

#[cfg(panic = "abort")]
compile_error!("a panic must unwind to become NG_STATUS_PANIC: build with `panic = \"unwind\"`");

mod arguments;
mod text;

// In the order of the header. The blank lines keep rustfmt from sorting them.
mod version;

mod status;

mod values;

mod graph;

mod world;

mod gates;

mod shape;

mod blockers;

mod request;

mod route;

mod router;

mod json;
