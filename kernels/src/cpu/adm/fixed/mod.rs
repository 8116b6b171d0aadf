//! The stages of `adm`, with every value in a 32-bit lane.
//!
//! A filter's taps total 54822 in magnitude, and a centred sample is at most half its range. So for
//! every input the coefficients stay within these limits, on which the narrow arithmetic rests:
//!
//! | scale | after the vertical pass | bands |
//! |---|---|---|
//! | 0 | 27411 | 22930 |
//! | 1 | 1.258e9 | 2.104e9 |
//! | 2 | 1.760e9 | 1.473e9 |
//! | 3 | 1.232e9 | 2.061e9 |

mod decouple;
mod filters;
mod masking;
mod products;
#[cfg(test)]
mod tests;

use std::ops::Range;

use twinproof::trace::Trace;
use twinproof::{Format, Sample, Spec};

use super::rows::Rows;
use super::stages::{Stages, Weighted};
use super::wavelet::{horizontal, vertical};
use crate::cpu::level::{Isa, vectorized};
use crate::host::adm::{AIM, Norms, ScalePlan, Sums};
use decouple::GainLimit;
use filters::{Narrow, Wide};

pub struct FixedPoint {
    isa: Isa,
    plan: ScalePlan,
    mid_grey: i32,
}

impl FixedPoint {
    pub fn new(isa: Isa, spec: &Spec, format: Format, scale: usize) -> Self {
        Self { isa, plan: ScalePlan::new(spec, format, scale), mid_grey: 1 << (format.depth() - 1) }
    }
}

impl Stages for FixedPoint {
    type Value = i32;
    type Sum = i64;

    /// libvmaf centres the sum rather than the samples, and at 16 bits its 32-bit sum wraps before
    /// that. The two agree modulo 2³², and the centred sum fits, so they are equal.
    fn filter_samples<T: Sample>(
        &self,
        rows: [&[T]; 4],
        columns: &Range<usize>,
        phases: &mut Rows<i32>,
    ) {
        let mid_grey = self.mid_grey;
        let centred = move |sample: T| i32::from(sample.into()) - mid_grey;
        let filter = Narrow { shift: self.plan.wavelet_shifts[0] };
        vertical(self.isa, filter, (rows, centred), columns, phases);
    }

    fn filter_approximation(
        &self,
        rows: [&[i32]; 4],
        columns: &Range<usize>,
        phases: &mut Rows<i32>,
    ) {
        let (shift, input) = (self.plan.wavelet_shifts[0], (rows, std::convert::identity));
        match self.plan.scale {
            1 => vertical(self.isa, Narrow { shift }, input, columns, phases),
            _ => vertical(self.isa, Wide { shift }, input, columns, phases),
        }
    }

    fn filter_row(&self, phases: &Rows<i32>, columns: &Range<usize>, bands: [&mut [i32]; 4]) {
        let shift = self.plan.wavelet_shifts[1];
        match self.plan.scale {
            0 => horizontal(self.isa, Narrow { shift }, phases, columns, bands),
            _ => horizontal(self.isa, Wide { shift }, phases, columns, bands),
        }
    }

    fn decouple(&self, signals: &mut Rows<i32>, columns: &Range<usize>) {
        let limit = GainLimit::new(self.plan.gain_limit);
        vectorized!(self.isa, simd => decouple::compare_angles(simd, signals, columns));
        for band in 0..3 {
            vectorized!(self.isa, simd => decouple::split(simd, signals, band, limit, columns));
        }
    }

    fn weigh(&self, signals: &Rows<i32>, columns: &Range<usize>, weighted: &mut Weighted<i32>) {
        let weights = self.plan.weights;
        match self.plan.scale {
            0 => masking::weigh(self.isa, masking::Finest(weights), signals, columns, weighted),
            _ => masking::weigh(self.isa, masking::Coarser(weights), signals, columns, weighted),
        }
    }

    fn threshold(
        &self,
        rows: [&Weighted<i32>; 3],
        signal: usize,
        columns: &Range<usize>,
        threshold: &mut [i32],
    ) {
        vectorized!(self.isa, simd => masking::threshold(simd, rows, signal, columns, threshold));
    }

    fn pool(
        &self,
        magnitudes: &mut Rows<i32>,
        thresholds: &Rows<i32>,
        columns: &Range<usize>,
    ) -> Sums<i64> {
        let mut sums = Sums::default();
        for part in (0..3).filter(|&part| part != AIM || self.plan.with_aim) {
            for (band, pooling) in self.plan.pooling[part].iter().enumerate() {
                let rows = [magnitudes.row(3 * part + band), thresholds.row(part)];
                sums[part][band] =
                    vectorized!(self.isa, simd => masking::sum_cubes(simd, pooling, rows, columns));
            }
        }
        sums
    }

    fn close(&self, rows: &[Sums<i64>], trace: Option<&mut Trace>) -> Norms {
        self.plan.close(rows, trace)
    }

    fn record(trace: &mut Trace, name: String, width: usize, plane: Vec<i32>) {
        trace.integers(name, width, plane);
    }
}
