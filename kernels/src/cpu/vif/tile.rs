//! The local moments of a tile, a few rows at a time.
//!
//! Samples are first shifted up to 16 bits. The reference's shifts at lower depths then become
//! those of 16 bits, with the same results: a sum and its rounding constant both gain the same
//! zeros. A 32-bit product is filtered as two 16-bit limbs, whose sums H and L give
//! (2¹⁶·H + L + 2¹⁵) >> 16 = H + ((L + 2¹⁵) >> 16). At 8 bits the low limb of a product is zero.
//!
//! Sums come as one vector of even columns and one of odd columns, which avoids every shuffle.

use fearless_simd::prelude::*;

use super::ring::Window;
use super::taps::{BIAS, HALF, MAX_RADIUS, ROWS, Taps, filter};
use crate::cpu::dots::{high_halves, low_halves};

/// The columns that a tile scores: a multiple of any vector's lanes.
pub const TILE_WIDTH: usize = 960;
/// Those columns with both margins, in whole vectors.
pub const SPAN: usize = (TILE_WIDTH + 2 * MAX_RADIUS).next_multiple_of(32);

type Row = [i16; SPAN];

/// The quantities that are filtered, each less 2¹⁵.
#[derive(Clone)]
#[repr(C, align(64))]
pub struct Limbs<T> {
    pub samples: [T; 2],
    /// The halves of reference², distorted² and reference·distorted.
    pub high: [T; 3],
    pub low: [T; 3],
}

impl<T: Copy> Limbs<T> {
    pub fn filled(each: T) -> Self {
        Self { samples: [each; 2], high: [each; 3], low: [each; 3] }
    }
}

/// Whether samples have more than 8 bits.
pub const fn is_deep<T>() -> bool {
    size_of::<T>() > 1
}

/// σ₁², σ₂² and σ₁₂ of one row in Q16, as vectors of even and of odd columns in turn.
#[repr(align(64))]
pub struct Variances(pub [[i32; TILE_WIDTH]; 3]);

/// Where [`Variances`] holds column `x`.
#[inline(always)]
pub fn position<S: Simd>(x: usize) -> usize {
    let within = x % S::u16s::LEN;
    x - within + within % 2 * S::u32s::LEN + within / 2
}

/// The rows in hand, filtered down their columns.
#[repr(C)]
pub struct Tile {
    filtered: [Limbs<Row>; ROWS],
    /// Both pictures in every second row, under the next scale's window.
    smoothed: [[Row; 2]; ROWS / 2],
}

impl Tile {
    pub fn new() -> Self {
        Self {
            filtered: std::array::from_fn(|_| Limbs::filled([0; SPAN])),
            smoothed: [[[0; SPAN]; 2]; ROWS / 2],
        }
    }

    /// Filters the samples of the columns from `x` on, for the means and for the next scale.
    #[inline(always)]
    pub fn filter_samples<S: Simd, const SCALE: usize>(
        &mut self,
        simd: S,
        x: usize,
        window: &Window<'_>,
    ) {
        let taps = const { Taps::of_moments::<ROWS>(SCALE) };
        let halving = const { Taps::of_decimation::<{ ROWS / 2 }>(SCALE) };
        for (picture, limb) in window.limbs.samples.iter().enumerate() {
            let [even, odd] = window.filter(simd, taps, HALF, limb);
            for (row, (&even, &odd)) in self.filtered.iter_mut().zip(even.iter().zip(&odd)) {
                store::<S>(high_halves::<S>(even, odd), &mut row.samples[picture], x);
            }
            let [even, odd] = window.filter(simd, halving, HALF, limb);
            for (row, (&even, &odd)) in self.smoothed.iter_mut().zip(even.iter().zip(&odd)) {
                store::<S>(high_halves::<S>(even, odd), &mut row[picture], x);
            }
        }
    }

    /// Filters the products of the columns from `x` on.
    #[inline(always)]
    pub fn filter_products<S: Simd, T, const SCALE: usize>(
        &mut self,
        simd: S,
        x: usize,
        window: &Window<'_>,
    ) {
        let taps = const { Taps::of_moments::<ROWS>(SCALE) };
        let start = if is_deep::<T>() { HALF } else { 0 };
        for product in 0..3 {
            let [mut even, mut odd] = window.filter(simd, taps, start, &window.limbs.high[product]);
            if is_deep::<T>() {
                let low = window.filter(simd, taps, HALF, &window.limbs.low[product]);
                (even, odd) =
                    (add_low_limbs::<S, _>(even, low[0]), add_low_limbs::<S, _>(odd, low[1]));
            }
            for (row, (&even, &odd)) in self.filtered.iter_mut().zip(even.iter().zip(&odd)) {
                // The sum is less 2³¹, so its high half is already less 2¹⁵.
                store::<S>(high_halves::<S>(even, odd), &mut row.high[product], x);
                store::<S>(low_halves::<S>(even, odd) ^ BIAS, &mut row.low[product], x);
            }
        }
    }

    /// Filters a row along its length, and takes the means' products from the products' means.
    #[inline(always)]
    pub fn variances<S: Simd, const SCALE: usize>(
        &self,
        simd: S,
        row: usize,
        width: usize,
        out: &mut Variances,
    ) {
        let (lanes, taps) = (S::u16s::LEN, const { Taps::of_moments::<2>(SCALE) });
        let (row, width) = (&self.filtered[row], width.min(TILE_WIDTH));
        for x in (0..width).step_by(lanes) {
            let reference = along(simd, taps, 0, &row.samples[0], x);
            let distorted = along(simd, taps, 0, &row.samples[1], x);
            for parity in 0..2 {
                let (a, b) = (reference[parity] ^ i32::MIN, distorted[parity] ^ i32::MIN);
                let products = [high_word::<S>(a, a), high_word::<S>(b, b), high_word::<S>(a, b)];
                for (out, product) in out.0.iter_mut().zip(&products) {
                    product.store_slice(&mut out[x + parity * lanes / 2..][..lanes / 2]);
                }
            }
        }
        for (product, out) in out.0.iter_mut().enumerate() {
            for x in (0..width).step_by(lanes) {
                let high = along(simd, taps, HALF, &row.high[product], x);
                let sums =
                    add_low_limbs::<S, _>(high, along(simd, taps, HALF, &row.low[product], x));
                for (out, &sum) in out[x..][..lanes].chunks_exact_mut(lanes / 2).zip(&sums) {
                    (sum - S::i32s::from_slice(simd, out)).store_slice(out);
                }
            }
        }
    }

    /// The next scale's samples of one picture, from the even columns of row 2·`pair`.
    #[inline(always)]
    pub fn decimate<S: Simd, const SCALE: usize>(
        &self,
        simd: S,
        pair: usize,
        picture: usize,
        out: &mut [u16],
    ) {
        let (lanes, taps) = (S::u32s::LEN, const { Taps::of_decimation(SCALE) });
        let row = &self.smoothed[pair][picture];
        let whole = out.len().min(TILE_WIDTH / 2) / lanes * lanes;
        for at in (0..whole).step_by(lanes) {
            let samples = halved(simd, taps, row, at);
            out[at..][..lanes].copy_from_slice(&samples.as_slice()[..lanes]);
        }
        if let rest @ [_, ..] = &mut out[whole..] {
            rest.copy_from_slice(&halved(simd, taps, row, whole).as_slice()[..rest.len()]);
        }
    }
}

/// The next scale's samples from `at` on, in the first half of the lanes.
#[inline(always)]
fn halved<S: Simd>(simd: S, taps: [Taps; 1], row: &Row, at: usize) -> S::u16s {
    let sums = along(simd, taps, HALF, row, 2 * at)[0].bitcast::<S::i16s>();
    (sums.unzip_high(sums) ^ BIAS).cast_unsigned()
}

#[inline(always)]
fn store<S: Simd>(vector: S::i16s, row: &mut Row, at: usize) {
    vector.store_slice(&mut row[at..at + S::i16s::LEN]);
}

/// Filters a row.
#[inline(always)]
fn along<S: Simd, const N: usize>(
    simd: S,
    windows: [Taps; N],
    start: i32,
    row: &Row,
    at: usize,
) -> [S::i32s; N] {
    let row = &row[at..at + 2 * MAX_RADIUS + S::i16s::LEN];
    filter(
        simd,
        windows,
        start,
        #[inline(always)]
        |index| S::i16s::from_slice(simd, &row[2 * index..][..S::i16s::LEN]),
    )
}

/// Both sums started from [`HALF`]. That of the high limbs makes up for the low limbs' bias.
#[inline(always)]
fn add_low_limbs<S: Simd, const N: usize>(
    mut high: [S::i32s; N],
    low: [S::i32s; N],
) -> [S::i32s; N] {
    for (high, &low) in high.iter_mut().zip(&low) {
        *high += low >> 16;
    }
    high
}

/// (a·b + 2³¹) >> 32 of unsigned lanes, less 2³¹.
#[inline(always)]
fn high_word<S: Simd>(a: S::i32s, b: S::i32s) -> S::i32s {
    const LOW: u64 = 0xffff_ffff;
    const ADDED: u64 = 1 << 63 | 1 << 31;
    let (a, b): (S::u64s, S::u64s) = (a.bitcast(), b.bitcast());
    let even = (a & LOW) * (b & LOW) + ADDED;
    let odd = (a >> 32) * (b >> 32) + ADDED;
    ((even >> 32) | (odd & !LOW)).bitcast()
}
