//! Convex polygons and linear functions, seen from above.

use std::ops::{Add, Neg, Sub};

use glam::DVec2;
use smallvec::SmallVec;

use crate::runtime::probe::floor_map::Band;
use crate::runtime::probe::section::{fast_max, fast_min};

/// A linear function of a horizontal position: the height of a plane, or a half-plane where it is positive.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Linear {
    pub slope: DVec2,
    pub base: f64,
}

impl Linear {
    pub fn constant(base: f64) -> Linear {
        Linear { slope: DVec2::ZERO, base }
    }

    pub fn bottom_of(band: Band) -> Linear {
        Linear { slope: band.slope, base: band.low }
    }

    pub fn top_of(band: Band) -> Linear {
        Linear { slope: band.slope, base: band.high }
    }

    /// The signed distance from the line through `at` with this unit normal.
    pub fn through(at: DVec2, normal: DVec2) -> Linear {
        Linear { slope: normal, base: -normal.dot(at) }
    }

    #[inline]
    pub fn at(self, at: DVec2) -> f64 {
        self.base + self.slope.dot(at)
    }

    #[inline]
    pub fn scaled(self, by: f64) -> Linear {
        Linear { slope: self.slope * by, base: self.base * by }
    }

    /// The most that the value changes when the position moves by one on each axis.
    #[inline]
    pub fn rate(self) -> f64 {
        self.slope.abs().element_sum()
    }
}

impl Sub for Linear {
    type Output = Linear;

    #[inline]
    fn sub(self, other: Linear) -> Linear {
        Linear { slope: self.slope - other.slope, base: self.base - other.base }
    }
}

impl Add<f64> for Linear {
    type Output = Linear;

    #[inline]
    fn add(self, shift: f64) -> Linear {
        Linear { base: self.base + shift, ..self }
    }
}

impl Neg for Linear {
    type Output = Linear;

    #[inline]
    fn neg(self) -> Linear {
        Linear { slope: -self.slope, base: -self.base }
    }
}

/// Why an edge of a polygon is where it is.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Cut {
    TileBorder,
    /// It follows nothing in the level, so the floor has no step along it.
    Arbitrary,
    /// It follows a solid.
    Solid,
    /// It follows a solid, and is known to have a step along it.
    Step,
}

/// A convex polygon. Its corners run anticlockwise.
pub(super) struct Polygon {
    corners: SmallVec<[DVec2; 7]>,
    /// One for the edge that leaves each corner.
    pub cuts: SmallVec<[Cut; 8]>,
}

// A derived `Clone` would copy the corners one by one.
impl Clone for Polygon {
    fn clone(&self) -> Polygon {
        Polygon { corners: SmallVec::from_slice(&self.corners), cuts: SmallVec::from_slice(&self.cuts) }
    }
}

impl Polygon {
    pub fn tile(min: f64, max: f64) -> Polygon {
        let corners = [[min, min], [max, min], [max, max], [min, max]].into_iter().map(DVec2::from).collect();
        Polygon { corners, cuts: SmallVec::from_elem(Cut::TileBorder, 4) }
    }

    pub fn edges(&self) -> impl Iterator<Item = [DVec2; 2]> {
        let corners = self.corners.as_slice();
        (0..corners.len()).map(|index| [corners[index], *corners.get(index + 1).unwrap_or(&corners[0])])
    }

    /// The least and the greatest value of a function on the polygon.
    #[inline]
    pub fn range(&self, function: Linear) -> [f64; 2] {
        let values = self.corners.iter().map(|&at| function.slope.dot(at));
        let [low, high] =
            values.fold([f64::INFINITY, f64::NEG_INFINITY], |[low, high], z| [fast_min(low, z), fast_max(high, z)]);
        [low + function.base, high + function.base]
    }

    /// The least and the greatest height of a band on the polygon.
    pub fn heights(&self, band: Band) -> [f64; 2] {
        let [low, high] = self.range(Linear { slope: band.slope, base: 0.0 });
        [band.low + low, band.high + high]
    }

    /// The part in which the function is positive.
    pub fn clip(&self, function: Linear, cut: Cut) -> Polygon {
        let mut kept = Polygon { corners: SmallVec::new(), cuts: SmallVec::new() };
        for ([from, to], &own) in self.edges().zip(&self.cuts) {
            let (here, there) = (function.at(from), function.at(to));
            if here > 0.0 {
                kept.corners.push(from);
                kept.cuts.push(own);
            }
            if (here > 0.0) != (there > 0.0) {
                kept.corners.push(from + (to - from) * (here / (here - there)));
                kept.cuts.push(if here > 0.0 { cut } else { own });
            }
        }
        kept
    }

    /// A point inside.
    pub fn centre(&self) -> DVec2 {
        self.corners.iter().sum::<DVec2>() / self.corners.len() as f64
    }

    pub fn bounds(&self) -> [DVec2; 2] {
        self.corners.iter().fold([self.corners[0]; 2], |[min, max], &at| [min.min(at), max.max(at)])
    }

    pub fn area(&self) -> f64 {
        self.edges().map(|[from, to]| (from - self.corners[0]).perp_dot(to - self.corners[0])).sum::<f64>() / 2.0
    }
}
