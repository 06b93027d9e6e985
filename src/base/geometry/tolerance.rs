//! Every margin that a probe uses, derived from one length.

use glam::Vec3;

/// The largest coordinate or size that a map or a request may hold. Past it, `f32` cannot tell whole units apart.
pub(crate) const MAX_COORDINATE: f32 = 1.0e7;

/// Whether every coordinate is within [`MAX_COORDINATE`] of zero. NaN is not.
pub(crate) fn is_in_range(at: Vec3) -> bool {
    at.abs().cmple(Vec3::splat(MAX_COORDINATE)).all()
}

/// Margins in a map's units.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Tolerance {
    pub inch: f64,
}

impl Tolerance {
    /// The gap that a hull keeps from walls and ceilings, as in Source. Because of it, an exact fit is refused.
    pub fn clearance(self) -> f64 {
        self.inch / 32.0 + 2.0 * self.noise()
    }

    /// Absorbs the rounding of positions to `f32`, so that an 18-inch kerb is a step of 18 at any height.
    pub fn rounding(self) -> f64 {
        self.inch / 128.0
    }

    /// How far past a corner a walk looks for its next floor. It is less than the clearance, so it cannot skip a wall.
    /// It is more than the rounding error in a large level, so it skips the slivers between faces that should be flush.
    pub fn lookahead(self) -> f64 {
        self.inch / 64.0
    }

    /// Overlaps thinner than this are `f64` noise between surfaces that touch.
    pub fn noise(self) -> f64 {
        self.inch * 1.0e-6
    }
}
