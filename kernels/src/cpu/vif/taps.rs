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

    /// The next scale's window, at the first of those positions. After the last scale it is empty.
    pub const fn of_decimation(scale: usize) -> Self {
        match scale + 1 {
            SCALES => Self { pairs: [0; MAX_PAIRS], shift: 0 },
            next => Self::centred(next, radius(scale)),
        }
    }
}

/// The samples under each of some windows, less 2³¹. Each pair is used up as soon as it is loaded,
/// which leaves the registers to the taps.
#[inline(always)]
pub fn filter<S: Simd, const N: usize>(
    simd: S,
    windows: [Taps; N],
    pair_at: impl Fn(usize) -> S::i16s,
) -> [S::u32s; N] {
    let mut sums = [S::u32s::splat(simd, 0); N];
    for index in 0..MAX_PAIRS {
        for (sum, window) in sums.iter_mut().zip(&windows) {
            if window.pairs[index] != 0 {
                let taps: S::i16s = S::u32s::splat(simd, window.pairs[index]).bitcast();
                *sum += pair_at(index).pairwise_dot_product(taps).cast_unsigned();
            }
        }
    }
    for (sum, window) in sums.iter_mut().zip(&windows) {
        *sum <<= window.shift;
    }
    sums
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
