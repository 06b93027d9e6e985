//! Random numbers that depend on a seed and a place alone, so that any part of a world can be made without the rest.
//!
//! Graph files hold seeds, so these must never change: that rules out a crate's generator.

use glam::{DVec2, I64Vec2};

/// SplitMix64.
pub(crate) struct SplitMix64(u64);

impl SplitMix64 {
    pub fn at(seed: u64, place: I64Vec2) -> SplitMix64 {
        let mix = |state: u64, with: i64| SplitMix64(state ^ with as u64).next();
        SplitMix64(mix(mix(SplitMix64(seed).next(), place.x), place.y))
    }

    fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let bits = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        bits ^ bits >> 31
    }

    /// From 0 up to 1.
    pub fn roll(&mut self) -> f64 {
        (self.next() >> 11) as f64 / (1_u64 << 53) as f64
    }
}

/// Smooth hills from 0 to 1, a unit apart. Each further octave adds hills of half the width and half the height.
pub(super) fn hills(seed: u64, at: DVec2, octaves: u8) -> f64 {
    let weights = (0..octaves).map(|octave| (octave, 1.0 / f64::from(1_u32 << octave)));
    let layers =
        weights.clone().map(|(octave, weight)| weight * value(seed.wrapping_add(u64::from(octave) << 56), at / weight));
    layers.sum::<f64>() / weights.map(|(_, weight)| weight).sum::<f64>()
}

fn value(seed: u64, at: DVec2) -> f64 {
    let (cell, within) = (at.floor().as_i64vec2(), at - at.floor());
    let ease = within * within * (3.0 - 2.0 * within);
    let corner = |x, y| SplitMix64::at(seed, cell.wrapping_add(I64Vec2::new(x, y))).roll();
    let row = |y| corner(0, y) * (1.0 - ease.x) + corner(1, y) * ease.x;
    row(0) * (1.0 - ease.y) + row(1) * ease.y
}
