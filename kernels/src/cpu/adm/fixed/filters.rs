//! The Q15 wavelet filters, built on 16-bit dot products.
//!
//! Four products of taps and 16-bit values total at most 54822 · 2¹⁵, which leaves room in 32 bits
//! for the rounding term.

use fearless_simd::prelude::*;

use crate::cpu::adm::wavelet::Filter;
use crate::cpu::dots::{add_dot, high_halves, low_halves, tap_pair};
use crate::host::adm::{HIGH_PASS_Q15, LOW_PASS_Q15};

/// For inputs that fit 16 bits.
#[derive(Clone, Copy)]
pub struct Narrow {
    pub shift: u32,
}

impl Filter for Narrow {
    type Value = i32;
    type Vector<S: Simd> = S::i32s;

    #[inline(always)]
    fn apply<S: Simd>(self, simd: S, [a, b, c, d]: [S::i32s; 4]) -> [S::i32s; 2] {
        let pairs = [low_halves::<S>(a, b), low_halves::<S>(c, d)];
        let [low, high] = both_bands(simd, (1 << self.shift) >> 1, pairs);
        [low >> self.shift, high >> self.shift]
    }
}

/// For inputs below 2³¹ − 2¹⁵, which are 2¹⁶ · high + low with both halves signed. The shift is at
/// most 16, so it drops bits of the low halves' sum alone.
#[derive(Clone, Copy)]
pub struct Wide {
    pub shift: u32,
}

impl Filter for Wide {
    type Value = i32;
    type Vector<S: Simd> = S::i32s;

    #[inline(always)]
    fn apply<S: Simd>(self, simd: S, taps: [S::i32s; 4]) -> [S::i32s; 2] {
        let [low, high] = Narrow { shift: self.shift }.apply(simd, taps);
        let [a, b, c, d] = taps;
        let pairs =
            [high_halves::<S>(a + 0x8000, b + 0x8000), high_halves::<S>(c + 0x8000, d + 0x8000)];
        let upper = both_bands(simd, 0, pairs);
        [low + (upper[0] << (16 - self.shift)), high + (upper[1] << (16 - self.shift))]
    }
}

/// The low-pass and the high-pass sum of two pairs of inputs, from `start`.
#[inline(always)]
pub fn both_bands<S: Simd>(simd: S, start: i32, pairs: [S::i16s; 2]) -> [S::i32s; 2] {
    let mut sums = [S::i32s::splat(simd, start); 2];
    for (sum, taps) in sums.iter_mut().zip(&[LOW_PASS_Q15, HIGH_PASS_Q15]) {
        *sum = add_dot(simd, *sum, pairs[0], tap_pair(taps[0], taps[1]));
        *sum = add_dot(simd, *sum, pairs[1], tap_pair(taps[2], taps[3]));
    }
    sums
}
