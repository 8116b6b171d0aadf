//! Weighting, masking thresholds and ordered row sums, in binary32.

use std::ops::Range;

use fearless_simd::prelude::*;

use super::wide_product;
use crate::cpu::adm::rows::{Rows, cells, covering_cells, load, offsets, shifted, store, vectors};
use crate::cpu::adm::stages::{ADDITIVE, REFERENCE, RESTORED, Weighted, mask_rows};
use crate::host::adm::Sums;
use crate::host::float_adm::{CENTRE_SHARE, NEIGHBOUR_SHARE};
use crate::host::{greater, libm};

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
    let cells = covering_cells(simd, columns);
    let threshold = &mut threshold[cells.clone()];
    for band in 0..3 {
        let centres = &rows[1].magnitudes.row(signal + band)[cells.clone()];
        let row = mask_rows(signal) + band;
        let above = shifted(rows[0].masks.row(row), &cells);
        let level = shifted(rows[1].masks.row(row), &cells);
        let below = shifted(rows[2].masks.row(row), &cells);
        for x in offsets(simd, cells.len()) {
            let mut sum: S::f32s = load(simd, above[0], x);
            for neighbour in [above[1], above[2], level[0]] {
                sum += load::<S, S::f32s>(simd, neighbour, x);
            }
            let (wide, centre) = (sum.widen(), load::<S, S::f32s>(simd, centres, x).widen());
            sum = (wide.0 + centre.0 * CENTRE_SHARE).narrow(wide.1 + centre.1 * CENTRE_SHARE);
            for neighbour in [level[2], below[0], below[1], below[2]] {
                sum += load::<S, S::f32s>(simd, neighbour, x);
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
    let covering = covering_cells(simd, columns);
    for index in 0..9 {
        let row = magnitudes.row_mut(index);
        let threshold = &thresholds.row(index / 3)[covering.clone()];
        let terms = row[covering.clone()].iter_mut().zip(threshold);
        match power {
            None => {
                for (term, &threshold) in terms {
                    let x = greater(0.0, *term - threshold);
                    *term = x * x * x;
                }
            }
            Some(power) => {
                for (term, &threshold) in terms {
                    // A fully masked term is +0 to any power.
                    let x = greater(0.0, *term - threshold);
                    *term = if x == 0.0 { 0.0 } else { libm::powf(x, power) };
                }
            }
        }
    }

    // The nine sums advance together, so that each one's latency hides behind the others.
    let (first, length) = (cells(columns).start, columns.len());
    let mut rows: [&[f32]; 9] = Default::default();
    for (index, row) in rows.iter_mut().enumerate() {
        *row = &magnitudes.row(index)[first..][..length];
    }
    let mut sums = [[0.0; 3]; 3];
    for x in 0..length {
        for (sum, row) in sums.as_flattened_mut().iter_mut().zip(rows) {
            *sum += row[x];
        }
    }
    sums
}
