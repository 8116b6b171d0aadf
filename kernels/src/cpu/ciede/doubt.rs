//! Rounds enclosures to binary32, and remembers the lanes where that was not enough.
//!
//! Rounding is monotone, so all of an interval rounds as its two ends do when they agree. Forming
//! an end rounds too, by 2⁻⁵³ of its size; every radius given here has that much to spare.

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, f64x8, mask32x8};

use super::{Block, LANES};
use crate::cpu::widths::narrow;

/// The lanes in which some rounding is not proved to be the reference's.
#[derive(Clone, Copy)]
pub(super) struct Doubt<S: Simd> {
    proved: mask32x8<S>,
}

impl<S: Simd> Doubt<S> {
    #[inline(always)]
    pub fn none(simd: S) -> Self {
        Self { proved: mask32x8::splat(simd, true) }
    }

    #[inline(always)]
    pub fn all(simd: S) -> Self {
        Self { proved: mask32x8::splat(simd, false) }
    }

    /// Rounds a number that lies within `radius` of `value`.
    #[inline(always)]
    pub fn round_absolute(&mut self, value: f64x8<S>, radius: f64) -> f32x8<S> {
        self.round_between(value - radius, value + radius)
    }

    /// Rounds a number that lies within `radius`·|`value`| of `value`.
    #[inline(always)]
    pub fn round_relative(&mut self, value: f64x8<S>, radius: f64) -> f32x8<S> {
        self.round_between(value * (1.0 - radius), value * (1.0 + radius))
    }

    #[inline(always)]
    fn round_between(&mut self, one_end: f64x8<S>, other_end: f64x8<S>) -> f32x8<S> {
        let rounded = narrow(one_end);
        self.proved &= rounded.simd_eq(narrow(other_end));
        rounded
    }

    /// A bit for each pixel of a block that is in doubt.
    #[inline(always)]
    pub fn pixels(block: &Block<Self>) -> u64 {
        let mut pixels = 0;
        for (vector, doubt) in block.iter().enumerate() {
            pixels |= (!doubt.proved).to_bitmask() << (vector * LANES);
        }
        pixels
    }
}
