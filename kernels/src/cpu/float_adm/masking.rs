//! Weighting, masking thresholds and ordered row sums, in binary32.

use std::ops::Range;

use fearless_simd::prelude::*;

use super::wide_product;
use crate::cpu::adm::rows::{Rows, cells, load, store, vectors};
use crate::cpu::adm::stages::{ADDITIVE, REFERENCE, RESTORED, Weighted, mask_rows};
use crate::host::adm::Sums;
use crate::host::float_adm::{CENTRE_SHARE, NEIGHBOUR_SHARE};
use crate::host::libm;

/// A signal's mask rows are its three bands' shares as a neighbour.
#[inline(always)]
pub fn weigh<S: Simd>(
    simd: S,
    weights: [f32; 3],
    signals: &Rows<f32>,
    columns: &Range<usize>,
    weighted: &mut Weighted<f32>,
) {
    for (band, weight) in weights.into_iter().enumerate() {
        for signal in [REFERENCE, RESTORED, ADDITIVE] {
            let (from, to) =
                (signals.row(signal + band), weighted.magnitudes.row_mut(signal + band));
            let mut shares =
                (signal != REFERENCE).then(|| weighted.masks.row_mut(mask_rows(signal) + band));
            for cell in vectors(simd, columns) {
                let magnitude = (load::<S, S::f32s>(simd, from, cell) * weight).abs();
                store(to, cell, magnitude);
                if let Some(shares) = &mut shares {
                    store(shares, cell, wide_product::<S>(magnitude, NEIGHBOUR_SHARE));
                }
            }
        }
    }
}

/// Adds each band's neighbourhood in raster order, and then the bands. The centre's share joins its
/// sum in binary64.
#[inline(always)]
pub fn threshold<S: Simd>(
    simd: S,
    rows: [&Weighted<f32>; 3],
    signal: usize,
    columns: &Range<usize>,
    threshold: &mut [f32],
) {
    for band in 0..3 {
        let (centres, row) = (rows[1].magnitudes.row(signal + band), mask_rows(signal) + band);
        let above = &rows[0].masks.row(row)[..centres.len()];
        let level = &rows[1].masks.row(row)[..centres.len()];
        let below = &rows[2].masks.row(row)[..centres.len()];
        for x in vectors(simd, columns) {
            let mut sum: S::f32s = load(simd, above, x - 1);
            for (row, x) in [(above, x), (above, x + 1), (level, x - 1)] {
                sum += load::<S, S::f32s>(simd, row, x);
            }
            let (wide, centre) = (sum.widen(), load::<S, S::f32s>(simd, centres, x).widen());
            sum = (wide.0 + centre.0 * CENTRE_SHARE).narrow(wide.1 + centre.1 * CENTRE_SHARE);
            for (row, x) in [(level, x + 1), (below, x - 1), (below, x), (below, x + 1)] {
                sum += load::<S, S::f32s>(simd, row, x);
            }
            if band > 0 {
                sum += load::<S, S::f32s>(simd, threshold, x);
            }
            store(threshold, x, sum);
        }
    }
}

/// Replaces the magnitudes by their terms, and adds each row of those from the left.
#[inline(always)]
pub fn pool<S: Simd>(
    simd: S,
    power: Option<f32>,
    magnitudes: &mut Rows<f32>,
    thresholds: &Rows<f32>,
    columns: &Range<usize>,
) -> Sums<f32> {
    for index in 0..9 {
        let (row, threshold) = (magnitudes.row_mut(index), thresholds.row(index / 3));
        for cell in vectors(simd, columns) {
            let excess =
                load::<S, S::f32s>(simd, row, cell) - load::<S, S::f32s>(simd, threshold, cell);
            let x = excess.simd_lt(0.0).select(S::f32s::splat(simd, 0.0), excess);
            store(row, cell, if power.is_some() { x } else { x * x * x });
        }
        if let Some(power) = power {
            // A fully masked term is +0 to any power.
            for x in row[cells(columns)].iter_mut().filter(|x| **x != 0.0) {
                *x = libm::powf(*x, power);
            }
        }
    }

    // The nine sums advance together, so that each one's latency hides behind the others.
    let rows = magnitudes.several_mut::<9>(0);
    let mut sums = [[0.0; 3]; 3];
    for cell in cells(columns) {
        for (sum, row) in sums.as_flattened_mut().iter_mut().zip(&rows) {
            *sum += row[cell];
        }
    }
    sums
}
