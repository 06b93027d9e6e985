//! Frames, hulls, shapes and tolerances. Everything inside the crate is Z-up and in the map's units.

mod body;
mod bounds;
mod frame;
mod hull;
mod moves;
mod polytope;
mod tolerance;

pub(crate) use body::Body;
pub use body::Footprint;
pub(crate) use bounds::{Bounds, distance_to_segment};
pub(crate) use frame::{Frame, heading, turn};
pub use frame::{Units, Up};
pub use hull::Hull;
pub use moves::{Move, Moves};
pub(crate) use polytope::{Plane, Polytope};
pub(crate) use tolerance::{MAX_COORDINATE, Tolerance, is_in_range};
