//! Weighting, masking thresholds and sums of cubes, with each of libvmaf's wraps.
//!
//! A threshold adds, over the three bands, 1/30 of each of eight neighbours and 1/15 of the centre.
//! The sum wraps modulo 2³², so any order gives it: the bands are added first.

use std::ops::Range;

use fearless_simd::prelude::*;

use super::products::{multiply, scale, spread};
use crate::cpu::adm::rows::{Rows, cells, covering_cells, load, offsets, shifted, store, vectors};
use crate::cpu::adm::stages::{ADDITIVE, REFERENCE, RESTORED, Weighted, mask_rows};
use crate::cpu::level::{Isa, vectorized};
use crate::host::adm::Pooling;

/// A weighted coefficient's magnitude, and its share of a threshold in either position.
pub struct Shares<S: Simd> {
    magnitude: S::i32s,
    neighbour: S::i32s,
    centre: S::i32s,
}

/// A scale's contrast sensitivity, in its number formats.
pub trait Weights: Copy {
    fn apply<S: Simd>(self, simd: S, band: usize, coefficient: S::i32s) -> Shares<S>;
}

/// Scale 0. The magnitude keeps all bits of the product, which is below 2¹⁶ · 22930. The shares
/// come from the product narrowed to 16 bits, and are narrowed again: the centre's wraps on noise.
#[derive(Clone, Copy)]
pub struct Finest(pub [u32; 3]);

impl Weights for Finest {
    #[inline(always)]
    fn apply<S: Simd>(self, _: S, band: usize, coefficient: S::i32s) -> Shares<S> {
        const THIRTIETH_Q17: i32 = 4369;
        let product = coefficient * self.0[band] as i32;
        // A value is narrowed by moving its 16 bits to the top of the lane, and back.
        let weighted_q12 = match band {
            2 => (product + 0xffff) >> 17,
            _ => (product + product + 0x8000) >> 16,
        };
        let share = weighted_q12.abs() * (THIRTIETH_Q17 << 4);
        let rounded = share + 0x8000;
        Shares {
            magnitude: product.abs(),
            neighbour: rounded >> 16,
            centre: (share + rounded) >> 16,
        }
    }
}

/// Scales 1 to 3.
#[derive(Clone, Copy)]
pub struct Coarser(pub [u32; 3]);

impl Weights for Coarser {
    #[inline(always)]
    fn apply<S: Simd>(self, simd: S, band: usize, coefficient: S::i32s) -> Shares<S> {
        const THIRTIETH_Q32: i32 = 143_165_577;
        const FIFTEENTH_Q32: i32 = 286_331_153;
        // libvmaf holds the rounding term 2³¹ in a signed 32-bit integer, so it subtracts it.
        const WRAPPED_HALF: i64 = -(1 << 31);
        // Read as signed, a weight with its top bit set is 2³² too small.
        let weight = self.0[band] as i32;
        let missing = (coefficient << 4) & (weight >> 31);
        let magnitude = (scale(simd, coefficient, weight, 1 << 27, 28) + missing).abs();
        Shares {
            magnitude,
            neighbour: scale(simd, magnitude, THIRTIETH_Q32, WRAPPED_HALF, 32),
            centre: scale(simd, magnitude, FIFTEENTH_Q32, WRAPPED_HALF, 32),
        }
    }
}

/// A signal's first mask row is its share as a neighbour; the second is what it adds as the centre.
pub fn weigh(
    isa: Isa,
    weights: impl Weights,
    signals: &Rows<i32>,
    columns: &Range<usize>,
    weighted: &mut Weighted<i32>,
) {
    for band in REFERENCE..REFERENCE + 3 {
        let (from, to) = (signals.row(band), weighted.magnitudes.row_mut(band));
        vectorized!(isa, simd => magnitudes(simd, from, columns, to));
    }
    for signal in [RESTORED, ADDITIVE] {
        vectorized!(isa, simd => {
            let bands = signals.three(signal);
            let magnitudes = weighted.magnitudes.several_mut::<3>(signal);
            let [neighbours, centres] = weighted.masks.several_mut(mask_rows(signal));
            for cell in vectors(simd, columns) {
                let h = weights.apply(simd, 0, load(simd, bands[0], cell));
                let v = weights.apply(simd, 1, load(simd, bands[1], cell));
                let d = weights.apply(simd, 2, load(simd, bands[2], cell));
                store(magnitudes[0], cell, h.magnitude);
                store(magnitudes[1], cell, v.magnitude);
                store(magnitudes[2], cell, d.magnitude);
                let neighbour = h.neighbour + v.neighbour + d.neighbour;
                store(neighbours, cell, neighbour);
                store(centres, cell, h.centre + v.centre + d.centre - neighbour);
            }
        });
    }
}

#[inline(always)]
fn magnitudes<S: Simd>(simd: S, from: &[i32], columns: &Range<usize>, to: &mut [i32]) {
    for cell in vectors(simd, columns) {
        store(to, cell, load::<S, S::i32s>(simd, from, cell).abs());
    }
}

#[inline(always)]
pub fn threshold<S: Simd>(
    simd: S,
    rows: [&Weighted<i32>; 3],
    signal: usize,
    columns: &Range<usize>,
    threshold: &mut [i32],
) {
    let (first, cells) = (mask_rows(signal), covering_cells(simd, columns));
    let centres = &rows[1].masks.row(first + 1)[cells.clone()];
    let threshold = &mut threshold[cells.clone()];
    let neighbours = [
        shifted(rows[0].masks.row(first), &cells),
        shifted(rows[1].masks.row(first), &cells),
        shifted(rows[2].masks.row(first), &cells),
    ];
    for x in offsets(simd, cells.len()) {
        let mut sum: S::i32s = load(simd, centres, x);
        for neighbour in neighbours.as_flattened() {
            sum += load::<S, S::i32s>(simd, neighbour, x);
        }
        store(threshold, x, sum);
    }
}

/// One row's sum, as [`Pooling`] defines it. Zeros after the last column add nothing.
///
/// The denominator's square is not narrowed in libvmaf, but it fits: at most (2.104e9)² >> 31, or
/// (1.473e9)² >> 30 at scale 2.
#[inline(always)]
pub fn sum_cubes<S: Simd>(
    simd: S,
    pooling: &Pooling,
    [magnitudes, thresholds]: [&[i32]; 2],
    columns: &Range<usize>,
) -> i64 {
    // A wrapped square makes a cube negative. Offset by 2⁶³, it can be shifted as unsigned.
    const OFFSET: u64 = 1 << 63;
    let Pooling { threshold_shift, square, cube, .. } = *pooling;
    let lanes = S::i32s::LEN;
    let terms = columns.len().next_multiple_of(lanes);
    let magnitudes = magnitudes[cells(columns).start..][..terms].chunks_exact(lanes);
    let thresholds = thresholds[cells(columns).start..][..terms].chunks_exact(lanes);
    let mut sum = S::u64s::splat(simd, 0);
    for (magnitude, threshold) in magnitudes.zip(thresholds) {
        let threshold = S::i32s::from_slice(simd, threshold) << threshold_shift;
        for x in spread::<S>((S::i32s::from_slice(simd, magnitude) - threshold).max(0)) {
            let squared = (multiply(simd, x, x) + square.add as u64) >> square.shift;
            sum += (multiply(simd, squared, x) + (cube.add as u64 + OFFSET)) >> cube.shift;
        }
    }
    sum.reduce_sum().wrapping_sub((OFFSET >> cube.shift).wrapping_mul(terms as u64)) as i64
}
