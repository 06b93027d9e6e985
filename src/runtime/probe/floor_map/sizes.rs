//! The lengths that a floor map is built with. All follow from the hull.

use crate::runtime::probe::HullParams;

#[derive(Clone, Copy)]
pub(super) struct Sizes {
    pub params: HullParams,
    /// The width of a tile.
    pub tile: f64,
    pub tiles_per_length: f64,
    /// Outlines are stored as multiples of this, and anything thinner is ignored.
    pub unit: f64,
}

impl Sizes {
    /// A band reaches at most this share of the way to another floor. So two bands that meet hold the same floor.
    pub const BAND_REACH: f64 = 0.45;

    pub fn new(params: &HullParams) -> Sizes {
        let inch = params.tolerance.inch;
        let tile = (64.0 * params.body.half).clamp(512.0 * inch, 1536.0 * inch);
        Sizes { params: *params, tile, tiles_per_length: tile.recip(), unit: tile / f64::from(1 << 21) }
    }

    /// Whether a map can give the probe's results for the hull. One that is no taller than its step can reach two floors
    /// at once. For one with almost no step, the probe's lookahead turns a slope into steps that are too high.
    pub fn suit_hull(&self) -> bool {
        let HullParams { body, step, gradient, tolerance, .. } = self.params;
        body.above > step + tolerance.inch && step > 4.0 * (tolerance.lookahead() * gradient + self.precision())
    }

    pub fn width(&self) -> f64 {
        2.0 * self.params.body.half
    }

    /// How far an outline may be from its true place, after all rounding.
    pub fn precision(&self) -> f64 {
        6.0 * self.unit
    }

    /// How far a tile reaches into its neighbours. A walk that leaves one is then well inside the next.
    pub fn overlap(&self) -> f64 {
        self.params.tolerance.inch / 8.0
    }

    /// A polygon that is narrower than this is not cut along its length.
    pub fn thin(&self) -> f64 {
        self.width() / 32.0
    }

    /// The height of a band that has steps in it or beside it. The narrower it is, the fewer walks are in doubt.
    pub fn narrow_band(&self) -> f64 {
        (self.params.step / 4.0).min(self.wide_band())
    }

    /// The height of the band round a stair's riser.
    pub fn rough_band(&self) -> f64 {
        (self.params.step * 0.9).min(self.wide_band()).max(self.narrow_band())
    }

    /// The height of a smooth floor's band, if another floor may be as near as the hull's height.
    pub fn wide_band(&self) -> f64 {
        self.params.body.above * Sizes::BAND_REACH
    }

    /// The height of a doubtful band, which holds at most one floor.
    pub fn widest_band(&self) -> f64 {
        self.params.body.above * 0.9
    }

    /// How far above a sheet the feet can be, and still be supported by it.
    pub fn sheet_slack(&self) -> f64 {
        let HullParams { body, support, gradient, .. } = self.params;
        support.below - (body.half - support.half) * gradient * std::f64::consts::SQRT_2 - self.precision()
    }
}
