//! A filter as dot products of 16-bit pairs.
//!
//! A 32-bit lane holds two neighbouring samples, each less 2¹⁵ so that it is signed. The taps sum
//! to 2¹⁶, so a filtered lane is the true sum less 2³¹, and that fits too. A window of radius r
//! covers r + 1 such pairs whether it starts on the first or the second sample of one, so the
//! same loads give two neighbouring outputs.

use fearless_simd::prelude::*;

use crate::cpu::dots::add_dot;
use crate::host::vif::{HALF_TAPS_Q16, SCALES};

pub const MAX_RADIUS: usize = radius(0);
/// The rows that are filtered together. Their windows overlap, which spares loads from beyond the
/// first cache.
pub const ROWS: usize = 4;
pub const MAX_PAIRS: usize = MAX_RADIUS + ROWS / 2;

/// The sign bit of a 16-bit sample. Flipping it takes 2¹⁵ off, or puts it back.
pub const BIAS: i16 = i16::MIN;

pub const fn radius(scale: usize) -> usize {
    HALF_TAPS_Q16[scale].len() - 1
}

/// What rounds a sum that loses 16 bits. A sum is at most 2³² − 2¹⁶, which leaves room for it.
pub const HALF: i32 = 1 << 15;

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

    /// The window of `scale` at its first `N` positions.
    pub const fn of_moments<const N: usize>(scale: usize) -> [Self; N] {
        Self::spaced(scale, radius(scale), 1)
    }

    /// The next scale's window, at every second of those positions. After the last scale it is empty.
    pub const fn of_decimation<const N: usize>(scale: usize) -> [Self; N] {
        Self::spaced(scale + 1, radius(scale), 2)
    }

    const fn spaced<const N: usize>(scale: usize, first: usize, step: usize) -> [Self; N] {
        let (mut windows, mut index) = ([Self { pairs: [0; MAX_PAIRS], shift: 0 }; N], 0);
        while index < N && scale < SCALES {
            windows[index] = Self::centred(scale, first + index * step);
            index += 1;
        }
        windows
    }
}

/// The samples under each of some windows, less 2³¹, plus `start`: 0 or [`HALF`]. Each
/// pair is used up as soon as it is loaded, which leaves the registers to the taps.
#[inline(always)]
pub fn filter<S: Simd, const N: usize>(
    simd: S,
    windows: [Taps; N],
    start: i32,
    pair_at: impl Fn(usize) -> S::i16s,
) -> [S::i32s; N] {
    let mut sums = [S::i32s::splat(simd, start); N];
    for (sum, window) in sums.iter_mut().zip(&windows) {
        *sum >>= window.shift;
    }
    for index in 0..MAX_PAIRS {
        for (sum, window) in sums.iter_mut().zip(&windows) {
            if window.pairs[index] != 0 {
                *sum = add_dot(simd, *sum, pair_at(index), window.pairs[index]);
            }
        }
    }
    for (sum, window) in sums.iter_mut().zip(&windows) {
        *sum <<= window.shift;
    }
    sums
}
