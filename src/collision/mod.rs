//! Convex solids in a bounding-volume tree, and exact sweeps and rays against them.

mod region;
mod set;
mod solid;
mod sweep;
#[cfg(test)]
mod tests;

pub(crate) use region::Region;
pub(crate) use set::{SolidSet, Tag};
pub(crate) use solid::{Form, Solid};
pub(crate) use sweep::{Hit, first_hit};

/// All that a probe knows of the world. No answer may depend on the order of the solids.
pub(crate) trait Solids {
    /// Yields every solid that touches the region, and possibly others.
    fn visit(&self, region: &Region, found: &mut dyn FnMut(Solid<'_>));
}
