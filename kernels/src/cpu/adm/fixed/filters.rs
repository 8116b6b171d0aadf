//! The Q15 wavelet filters, built on 16-bit dot products.
//!
//! Four products of taps and 16-bit values total at most 54822 · 2¹⁵, which leaves room in 32 bits
//! for the rounding term.

use fearless_simd::prelude::*;

use crate::cpu::adm::wavelet::Filter;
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
        let half = (1 << self.shift) >> 1;
        [
            (dot(simd, pairs, LOW_PASS_Q15) + half) >> self.shift,
            (dot(simd, pairs, HIGH_PASS_Q15) + half) >> self.shift,
        ]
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
        let pairs = [high_halves::<S>(a, b), high_halves::<S>(c, d)];
        [
            low + (dot(simd, pairs, LOW_PASS_Q15) << (16 - self.shift)),
            high + (dot(simd, pairs, HIGH_PASS_Q15) << (16 - self.shift)),
        ]
    }
}

#[inline(always)]
fn low_halves<S: Simd>(a: S::i32s, b: S::i32s) -> S::i16s {
    ((a & 0xffff) | (b << 16)).bitcast()
}

#[inline(always)]
fn high_halves<S: Simd>(a: S::i32s, b: S::i32s) -> S::i16s {
    (((a + 0x8000).cast_unsigned() >> 16) | ((b + 0x8000).cast_unsigned() & 0xffff_0000)).bitcast()
}

#[inline(always)]
fn dot<S: Simd>(simd: S, pairs: [S::i16s; 2], taps: [i16; 4]) -> S::i32s {
    let first = low_halves::<S>(splat(simd, taps[0]), splat(simd, taps[1]));
    let second = low_halves::<S>(splat(simd, taps[2]), splat(simd, taps[3]));
    pairs[0].pairwise_dot_product(first) + pairs[1].pairwise_dot_product(second)
}

#[inline(always)]
fn splat<S: Simd>(simd: S, tap: i16) -> S::i32s {
    S::i32s::splat(simd, tap.into())
}
