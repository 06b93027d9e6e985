//! Source's `.ain` node graphs.
