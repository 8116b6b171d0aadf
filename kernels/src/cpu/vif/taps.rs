//! A filter as dot products of 16-bit pairs.
//!
//! A 32-bit lane holds two neighbouring samples, each less 2¹⁵ so that it is signed. The taps sum
//! to 2¹⁶, so a filtered lane is the true sum less 2³¹, and that fits too. A window of radius r
//! covers r + 1 such pairs whether it starts on the first or the second sample of one, so the
//! same loads give two neighbouring outputs.

use fearless_simd::prelude::*;

use crate::host::vif::{HALF_TAPS_Q16, SCALES};

pub const MAX_RADIUS: usize = radius(0);
pub const MAX_PAIRS: usize = MAX_RADIUS + 1;

/// The sign bit of a 16-bit sample. Flipping it takes 2¹⁵ off, or puts it back.
pub const BIAS: u16 = 1 << 15;

/// The pairs under a window. Those past its radius are not read.
pub type Pairs<S> = [<S as Simd>::i16s; MAX_PAIRS];

pub const fn radius(scale: usize) -> usize {
    HALF_TAPS_Q16[scale].len() - 1
}

#[derive(Clone, Copy)]
pub struct Taps {
    pairs: [u32; MAX_PAIRS],
    /// The taps are stored shifted down by this, which drops only zeros.
    shift: u32,
}

impl Taps {
    /// The window of `scale`, centred on sample `centre` of the pairs.
    const fn centred(scale: usize, centre: usize) -> Self {
        let half = HALF_TAPS_Q16[scale];
        let shift = (half[0] > i16::MAX as u16) as u32;
        let mut pairs = [0; MAX_PAIRS];
        let mut sample = centre - radius(scale);
        while sample <= centre + radius(scale) {
            let tap = half[sample.abs_diff(centre)] as u32;
            assert!(tap.trailing_zeros() >= shift);
            pairs[sample / 2] |= (tap >> shift) << (sample % 2 * 16);
            sample += 1;
        }
        Self { pairs, shift }
    }

    /// The window of `scale` at its two positions.
    pub const fn of_moments(scale: usize) -> [Self; 2] {
        [Self::centred(scale, radius(scale)), Self::centred(scale, radius(scale) + 1)]
    }

    /// The next scale's window, at the first of those positions.
    pub const fn of_decimation(scale: usize) -> Option<Self> {
        if scale + 1 < SCALES { Some(Self::centred(scale + 1, radius(scale))) } else { None }
    }

    /// The filtered samples, less 2³¹.
    #[inline(always)]
    pub fn apply<S: Simd>(self, simd: S, samples: &Pairs<S>) -> S::u32s {
        let mut sum = S::i32s::splat(simd, 0);
        for (samples, &taps) in samples.iter().zip(&self.pairs) {
            if taps != 0 {
                sum +=
                    samples.pairwise_dot_product(S::u32s::splat(simd, taps).bitcast::<S::i16s>());
            }
        }
        sum.cast_unsigned() << self.shift
    }
}

/// (sum + 2¹⁵) >> 16, from a sum less 2³¹. The sum is at most 2³² − 2¹⁶, so nothing is lost.
#[inline(always)]
pub fn round_off_16<S: Simd>(biased: S::u32s) -> S::u32s {
    (biased + 0x8000_8000) >> 16
}

/// In each lane, the low half of `first` and then that of `second`.
#[inline(always)]
pub fn low_halves<S: Simd>(first: S::u32s, second: S::u32s) -> S::u16s {
    ((first & 0xffff) | (second << 16)).bitcast()
}

/// In each lane, the high half of `first` and then that of `second`.
#[inline(always)]
pub fn high_halves<S: Simd>(first: S::u32s, second: S::u32s) -> S::u16s {
    ((first >> 16) | (second & 0xffff_0000)).bitcast()
}
