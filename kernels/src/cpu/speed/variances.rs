//! Each block's variance, Σ xᵢ·yᵢ / 25 where K·x = y, in binary32. The lanes are blocks.

use fearless_simd::prelude::*;
use twinproof::Plane;

use crate::host::speed::{BLOCK, Factors, ORDER};

/// Fills `variances` for the whole blocks of `plane`. Without factors, every x is 0.
#[inline(always)]
pub fn of_blocks<S: Simd>(
    simd: S,
    plane: Plane<f32>,
    factors: Option<&Factors>,
    variances: &mut [f32],
) {
    let (across, lanes) = (plane.width / BLOCK, S::f32s::LEN);
    let zeros = [S::f32s::splat(simd, 0.0); ORDER];
    for (first, variances) in (0..).step_by(lanes).zip(variances.chunks_mut(lanes)) {
        let mut samples = zeros;
        for (lane, block) in (first..first + variances.len()).enumerate() {
            let (left, top) = (block % across * BLOCK, block / across * BLOCK);
            for (y, samples) in (top..).zip(samples.as_chunks_mut::<BLOCK>().0) {
                for (vector, &sample) in samples.iter_mut().zip(&plane.row(y)[left..]) {
                    vector.as_mut_slice()[lane] = sample;
                }
            }
        }
        let mut solution = zeros;
        if let Some(factors) = factors {
            solve::<S>(factors, &samples, &mut solution);
        }
        let mut sum = solution[0] * samples[0] / ORDER as f32;
        for (&x, &y) in solution.iter().zip(&samples).skip(1) {
            sum += x * y / ORDER as f32;
        }
        variances.copy_from_slice(&sum.as_slice()[..variances.len()]);
    }
}

/// Solves R·x = Qᵀ·y from the last row up, into an `x` of zeros. Every sum runs from left to right.
#[inline(always)]
fn solve<S: Simd>(factors: &Factors, y: &[S::f32s; ORDER], x: &mut [S::f32s; ORDER]) {
    for (k, &y) in y.iter().enumerate() {
        for (sum, row) in x.iter_mut().zip(&factors.q_transposed) {
            *sum += y * row[k];
        }
    }
    for (i, row) in factors.r.iter().enumerate().rev() {
        let mut rest = x[i];
        for (&known, &factor) in x[i + 1..].iter().zip(&row[i + 1..]) {
            rest -= known * factor;
        }
        x[i] = rest / row[i];
    }
}
