//! The limits on a build's input. `docs/reference/diagnostics.md` lists the same figures.
//!
//! Each limit is well above real use. Where possible, work is counted before it is done, so that a refusal is quick.

use std::cell::Cell;
use std::fmt;

use crate::base::diagnostic::{Code, Diagnostic, Span};
use Unit::{Bytes, Count};

const MIB: u64 = 1 << 20;
const GIB: u64 = 1 << 30;

// Files.
pub(crate) const TEXT_MAP: Limit = Limit::new(256 * MIB, Bytes, "in a .ron, .vmf or .map file");
pub(crate) const FILE: Limit = Limit::new(GIB, Bytes, "in a file");
pub(crate) const FILES: Limit = Limit::new(100_000, Count, "files sought by a build");
pub(crate) const READING: Limit = Limit::new(4 * GIB, Bytes, "read or unpacked by a build, counting repeats");
pub(crate) const LUMPS: Limit = Limit::new(256 * MIB, Bytes, "unpacked from a .bsp's lumps");
/// Parsed entities take many times more memory than their text.
pub(crate) const ENTITY_LUMP: Limit = Limit::new(16 * MIB, Bytes, "of entities in a .bsp");
pub(crate) const MODEL: Limit = Limit::new(64 * MIB, Bytes, "in a model from a pakfile or a VPK");
/// Branches and leaves may be shared, so a small tree can take long to walk.
pub(crate) const TREE_STEPS: Limit = Limit::new(16_000_000, Count, "steps through a .bsp's trees and models");
pub(crate) const HEIGHTMAP_SIDE: Limit = Limit::new(8193, Count, "pixels on a side of a heightmap");
/// The greatest ratio of a glTF file's unpacked size to its stored size. Meshopt and Draco seldom exceed a few dozen.
pub(crate) const GLTF_EXPANSION: u64 = 256;
/// Any glTF file may unpack to this many bytes, whatever its stored size.
pub(crate) const GLTF_ALLOWANCE: u64 = 16 * MIB;
/// Bytes. No system opens a longer path.
pub(crate) const PATH: usize = 4096;

// Nesting.
/// Hammer nests about six deep.
pub(crate) const BLOCK_DEPTH: Limit = Limit::new(64, Count, "levels of nested blocks");
/// The `ron` crate counts up to two levels for each bracket.
pub(crate) const RON_DEPTH: Limit = Limit::new(128, Count, "levels of nested RON values");
pub(crate) const IMPORT_DEPTH: Limit = Limit::new(32, Count, "levels of nested imports and prefabs");
pub(crate) const INSTANCE_DEPTH: Limit = Limit::new(32, Count, "levels of nested instances");

// Expansion.
pub(crate) const IMPORTS: Limit = Limit::new(10_000, Count, "imports and prefabs in a map");
pub(crate) const INSTANCES: Limit = Limit::new(10_000, Count, "instances in a .vmf");
pub(crate) const REPLACEMENTS: Limit = Limit::new(256, Count, "`replace` keys on an instance");
pub(crate) const COPIES: Limit = Limit::new(4_000_000, Count, "copies in a map");
pub(crate) const NODES: Limit = Limit::new(4_000_000, Count, "nodes in a map");
pub(crate) const ENTRIES: Limit = Limit::new(10_000_000, Count, "shapes, nodes, links and other entries in a map");
/// Counted by [`solid_size`] for a convex solid.
pub(crate) const FACES: Limit = Limit::new(25_000_000, Count, "faces in a map");
pub(crate) const COPIED_TEXT: Limit = Limit::new(2 * GIB, Bytes, "of text in a map's copies");
pub(crate) const NAME: Limit = Limit::new(1024, Count, "bytes in a name or an entity's value");
pub(crate) const PATTERNS: Limit = Limit::new(4096, Count, "`materials` and `models` patterns on an import");
/// Limits the look-ups that scan a list. Prefabs multiply both the look-ups and the length of the list.
pub(crate) const COMPARISONS: Limit = Limit::new(2_000_000_000, Count, "comparisons to find what a map refers to");
/// Past this, a map's buttons and triggers are left out with a warning.
pub(crate) const SIGNALS: Limit = Limit::new(8_000_000, Count, "steps to follow a map's targets and outputs");
pub(crate) const FAULTS: Limit = Limit::new(100_000, Count, "errors and warnings in reading a map");

// Shapes. The time to build each grows with the square of its limit, or faster.
pub(crate) const BRUSH_SIDES: Limit = Limit::new(1024, Count, "sides on a brush");
pub(crate) const CONVEX_POINTS: Limit = Limit::new(16_384, Count, "points for a convex shape");
pub(crate) const CONVEX_FACES: Limit = Limit::new(4096, Count, "triangles on a convex shape");
pub(crate) const POLYGON: Limit = Limit::new(4096, Count, "corners on an OBJ face");
pub(crate) const DOORWAYS: Limit = Limit::new(256, Count, "doorways in a room");
pub(crate) const STEPS: u32 = 1024;
pub(crate) const CYLINDER_SIDES: u32 = 64;

// Terrains and scatters.
pub(crate) use crate::base::procedural::{MAX_CELLS as CELLS, MAX_OCTAVES as OCTAVES};
pub(crate) const SCATTERED_SOLIDS: usize = 64;
pub(crate) const CLEARINGS: Limit = Limit::new(4096, Count, "clearings in a scatter");
pub(crate) const GENERATED_ALONG_A_LINK: Limit = Limit::new(8_000_000, Count, "generated faces along a link");
pub(crate) const GENERATED_NEAR_NODES: Limit = Limit::new(200_000_000, Count, "generated faces near a map's nodes");

// Linking.
pub(crate) const HULLS: Limit = Limit::new(1024, Count, "hulls in a map");
pub(crate) const FOR_ALL_HULLS: Limit =
    Limit::new(32_000_000, Count, "nodes, overrides and entities, counted once for each hull");
pub(crate) const CONNECTORS: Limit =
    Limit::new(20_000, Count, "teleporters, pads, lifts and ladders, counted once for each hull");
/// No link of such nodes can be pruned.
pub(crate) const COINCIDENT_NODES: Limit = Limit::new(256, Count, "nodes within an inch of one node");
/// The time to prune grows with the cube of this number.
pub(crate) const NODES_IN_RANGE: Limit = Limit::new(2048, Count, "nodes within link range of one node");
/// The pair search ignores height, so nodes far above and below also take some time.
pub(crate) const NODES_IN_COLUMN: Limit = Limit::new(16_384, Count, "nodes around one node, at any height");
pub(crate) const PAIRS: Limit = Limit::new(250_000_000, Count, "pairs within link range, counted once for each hull");
pub(crate) const OVERRIDES_AT_A_NODE: Limit = Limit::new(16_384, Count, "overrides on one node");
/// Each of these expectations measures the whole level.
pub(crate) const COVERAGE_EXPECTATIONS: Limit = Limit::new(128, Count, "`Coverage` expectations in a map");

/// Returns how much a convex solid counts against [`FACES`]. Finding its corners and bevels takes quadratic time.
pub(crate) fn solid_size(faces: usize) -> usize {
    faces.max(faces.saturating_mul(faces) / 32)
}

#[derive(Clone, Copy, Debug)]
enum Unit {
    Count,
    Bytes,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Limit {
    pub most: u64,
    unit: Unit,
    /// The text that follows the figure in a message.
    what: &'static str,
}

impl Limit {
    const fn new(most: u64, unit: Unit, what: &'static str) -> Limit {
        Limit { most, unit, what }
    }

    #[inline]
    pub fn check(self, amount: impl TryInto<u64>) -> Result<(), Exceeded> {
        if amount.try_into().is_ok_and(|amount| amount <= self.most) { Ok(()) } else { Err(Exceeded(self)) }
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Exceeded(pub Limit);

impl std::error::Error for Exceeded {}

impl fmt::Display for Exceeded {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Limit { most, unit, what } = self.0;
        let figure = match unit {
            Bytes if most >= GIB => format!("{} GiB", most / GIB),
            Bytes => format!("{} MiB", most / MIB),
            Count => in_thousands(most),
        };
        write!(out, "past the limit of {figure} {what}")
    }
}

impl Diagnostic {
    pub(crate) fn over_limit(span: &Span, exceeded: Exceeded) -> Diagnostic {
        Diagnostic::error(Code::OverLimit, span, exceeded.to_string())
    }
}

fn in_thousands(number: u64) -> String {
    if number < 1000 { number.to_string() } else { format!("{},{:03}", in_thousands(number / 1000), number % 1000) }
}

/// A running total that is checked against a limit.
pub(crate) struct Meter {
    limit: Limit,
    total: Cell<u64>,
}

impl Meter {
    pub fn new(limit: Limit) -> Meter {
        Meter { limit, total: Cell::new(0) }
    }

    pub fn add(&self, amount: impl TryInto<u64>) -> Result<(), Exceeded> {
        self.total.set(self.total.get().saturating_add(amount.try_into().unwrap_or(u64::MAX)));
        self.limit.check(self.total.get())
    }

    pub fn total(&self) -> u64 {
        self.total.get()
    }
}
