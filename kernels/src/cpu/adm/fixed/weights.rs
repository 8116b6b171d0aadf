//! From a row's details to its weighted signals, with each of libvmaf's wraps.

use std::ops::Range;

use fearless_simd::prelude::*;

use super::decouple::{Bands, GainLimit, compare_angles, restore};
use super::products::scale;
use crate::cpu::adm::rows::{Rows, covering_cells, load, offsets, store};
use crate::cpu::adm::stages::{
    ADDITIVE, DISTORTED, REFERENCE, RESTORED, SIGNAL_ROWS, Weighted, mask_rows,
};

/// The weighted coefficients' magnitudes, and their shares of a threshold in either position.
pub struct Shares<S: Simd> {
    magnitudes: Bands<S>,
    neighbour: Bands<S>,
    centre: Bands<S>,
}

/// A scale's contrast sensitivity, in its number formats.
pub trait Weights: Copy {
    fn apply<S: Simd>(self, simd: S, coefficients: Bands<S>) -> Shares<S>;
}

/// Scale 0. The magnitude keeps all bits of the product, which is below 2¹⁶ · 22930. The shares
/// come from the product narrowed to 16 bits, and are narrowed again: the centre's wraps on noise.
#[derive(Clone, Copy)]
pub struct Finest(pub [u32; 3]);

impl Weights for Finest {
    #[inline(always)]
    fn apply<S: Simd>(self, _: S, coefficients: Bands<S>) -> Shares<S> {
        const THIRTIETH_Q17: i32 = 4369;
        // A value is narrowed by moving its 16 bits to the top of the lane, and back.
        let [h, v, d] = each_band!(b => coefficients[b] * self.0[b] as i32);
        let weighted_q12 = [(h + h + 0x8000) >> 16, (v + v + 0x8000) >> 16, (d + 0xffff) >> 17];
        let shares = each_band!(b => weighted_q12[b].abs() * (THIRTIETH_Q17 << 4));
        let rounded = each_band!(b => shares[b] + 0x8000);
        Shares {
            magnitudes: [h.abs(), v.abs(), d.abs()],
            neighbour: each_band!(b => rounded[b] >> 16),
            centre: each_band!(b => (shares[b] + rounded[b]) >> 16),
        }
    }
}

/// Scales 1 to 3.
#[derive(Clone, Copy)]
pub struct Coarser(pub [u32; 3]);

impl Weights for Coarser {
    #[inline(always)]
    fn apply<S: Simd>(self, simd: S, coefficients: Bands<S>) -> Shares<S> {
        const THIRTIETH_Q32: i32 = 143_165_577;
        const FIFTEENTH_Q32: i32 = 286_331_153;
        // libvmaf holds the rounding term 2³¹ in a signed 32-bit integer, so it subtracts it.
        const WRAPPED_HALF: i64 = -(1 << 31);
        // Read as signed, a weight with its top bit set is 2³² too small.
        let weights = each_band!(b => self.0[b] as i32);
        let weighted = each_band!(b => scale(simd, coefficients[b], weights[b], 1 << 27, 28));
        let magnitudes =
            each_band!(b => (weighted[b] + ((coefficients[b] << 4) & (weights[b] >> 31))).abs());
        Shares {
            magnitudes,
            neighbour: each_band!(b => scale(simd, magnitudes[b], THIRTIETH_Q32, WRAPPED_HALF, 32)),
            centre: each_band!(b => scale(simd, magnitudes[b], FIFTEENTH_Q32, WRAPPED_HALF, 32)),
        }
    }
}

/// Writes the restored signal. The additive one is never stored, so its first row holds the angles.
#[inline(always)]
pub fn split<S: Simd>(simd: S, limit: GainLimit, signals: &mut Rows<i32>, columns: &Range<usize>) {
    let cells = covering_cells(simd, columns);
    let mut rows = signals.parts_mut::<SIGNAL_ROWS>(&cells);
    let aligned = std::mem::take(&mut rows[ADDITIVE]);
    compare_angles(
        simd,
        [rows[REFERENCE], rows[REFERENCE + 1]],
        [rows[DISTORTED], rows[DISTORTED + 1]],
        aligned,
    );
    for x in offsets(simd, cells.len()) {
        let o = each_band!(b => load(simd, rows[REFERENCE + b], x));
        let t = each_band!(b => load(simd, rows[DISTORTED + b], x));
        let restored =
            restore(simd, [o, t], S::mask32s::from_vector(load(simd, aligned, x)), limit);
        each_band!(b => store(rows[RESTORED + b], x, restored[b]));
    }
}

/// A signal's first mask row is its share as a neighbour; the second is what it adds as the centre.
/// A threshold wraps modulo 2³², so any order gives it, and the bands are added here.
#[inline(always)]
pub fn weigh<S: Simd>(
    simd: S,
    weights: impl Weights,
    signals: &mut Rows<i32>,
    columns: &Range<usize>,
    weighted: &mut Weighted<i32>,
) {
    let cells = covering_cells(simd, columns);
    let signals = signals.parts_mut::<SIGNAL_ROWS>(&cells);
    let magnitudes = weighted.magnitudes.parts_mut::<9>(&cells);
    let masks = weighted.masks.parts_mut::<6>(&cells);
    for x in offsets(simd, cells.len()) {
        let restored: Bands<S> = each_band!(b => load(simd, signals[RESTORED + b], x));
        let additive =
            each_band!(b => load::<S, S::i32s>(simd, signals[DISTORTED + b], x) - restored[b]);
        each_band!(b => store(magnitudes[REFERENCE + b], x, load::<S, S::i32s>(simd, signals[REFERENCE + b], x).abs()));
        let both =
            [(RESTORED, weights.apply(simd, restored)), (ADDITIVE, weights.apply(simd, additive))];
        for (signal, shares) in &both {
            each_band!(b => store(magnitudes[signal + b], x, shares.magnitudes[b]));
            let [neighbour, centre] = [&shares.neighbour, &shares.centre];
            let neighbour = neighbour[0] + neighbour[1] + neighbour[2];
            store(masks[mask_rows(*signal)], x, neighbour);
            store(masks[mask_rows(*signal) + 1], x, centre[0] + centre[1] + centre[2] - neighbour);
        }
    }
}
