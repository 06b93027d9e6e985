//! What is fuzzed, from which seeds, and what must hold. Both cargo-fuzz and `tests/it/fuzz.rs` run these.

mod folder;
pub mod graph;
mod maps;
mod mutate;
mod play;
mod source;

pub use graph::GRAPH;
pub use maps::{GLTF, OBJ, QUAKE, RON, SPLICE};
pub use mutate::mutant;
pub use play::{REQUESTS, SAVED};
pub use source::{AIN, BSP, PHY, VMF, VPK};

/// One way into the library.
pub struct Target {
    /// Inputs that it accepts.
    pub seeds: fn() -> Vec<Vec<u8>>,
    /// Whether the input was accepted. A panic is a finding.
    pub run: fn(&[u8]) -> bool,
}

/// The content of a file, by its path from the project's root.
macro_rules! project_file {
    ($path:literal) => {
        include_bytes!(concat!("../../../../", $path)).as_slice()
    };
}
use project_file;
