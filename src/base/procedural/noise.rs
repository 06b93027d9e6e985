//! Random numbers that depend only on a seed and a position, so that each tile can be generated separately.
//!
//! Graph files store seeds, so the output must never change. That is why no crate's generator is used.

use glam::{DVec2, I64Vec2};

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

    /// The next number, at least 0 and less than 1.
    pub fn next_f64(&mut self) -> f64 {
        (self.next() >> 11) as f64 / (1_u64 << 53) as f64
    }
}

/// Fractal value noise from 0 to 1, with a wavelength of 1. Each further octave has half the wavelength and amplitude.
pub(super) fn hills(seed: u64, at: DVec2, octaves: u8) -> f64 {
    let weights = (0..octaves).map(|octave| (octave, 1.0 / f64::from(1_u32 << octave)));
    let term = |(octave, weight)| weight * value_noise(seed.wrapping_add(u64::from(octave) << 56), at / weight);
    weights.clone().map(term).sum::<f64>() / weights.map(|(_, weight)| weight).sum::<f64>()
}

fn value_noise(seed: u64, at: DVec2) -> f64 {
    let (cell, within) = (at.floor().as_i64vec2(), at - at.floor());
    let ease = within * within * (3.0 - 2.0 * within);
    let corner = |x, y| SplitMix64::at(seed, cell.wrapping_add(I64Vec2::new(x, y))).next_f64();
    let row = |y| corner(0, y) * (1.0 - ease.x) + corner(1, y) * ease.x;
    row(0) * (1.0 - ease.y) + row(1) * ease.y
}
