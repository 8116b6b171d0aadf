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

/// One step for each of the three bands. These stages are long chains of short steps, and a
/// processor overlaps the chains only if their steps alternate.
macro_rules! each_band {
    ($band:ident => $step:expr) => {
        [
            {
                let $band = 0;
                $step
            },
            {
                let $band = 1;
                $step
            },
            {
                let $band = 2;
                $step
            },
        ]
    };
}

mod decouple;
mod filters;
mod pooling;
mod products;
mod samples;
#[cfg(test)]
mod tests;
mod weights;

use std::ops::Range;

use twinproof::trace::Trace;
use twinproof::{Format, Sample, Spec};

use super::rows::Rows;
use super::stages::{MASKED_PARTS, Stages, Weighted};
use super::wavelet::{horizontal, vertical};
use crate::cpu::level::{Isa, vectorized};
use crate::host::adm::{AIM, DEN, Norms, ScalePlan, Sums};
use decouple::GainLimit;
use filters::{Narrow, Wide};
use weights::{Coarser, Finest, split, weigh};

pub struct FixedPoint {
    isa: Isa,
    plan: ScalePlan,
}

impl FixedPoint {
    pub fn new(isa: Isa, spec: &Spec, format: Format, scale: usize) -> Self {
        Self { isa, plan: ScalePlan::new(spec, format, scale) }
    }
}

impl Stages for FixedPoint {
    type Value = i32;
    type Sum = i64;

    fn filter_samples<T: Sample>(
        &self,
        rows: [&[T]; 4],
        columns: &Range<usize>,
        phases: &mut Rows<i32>,
    ) {
        // Scale 0's first shift drops the samples' own bits.
        let depth = self.plan.wavelet_shifts[0];
        vectorized!(self.isa, simd => samples::vertical(simd, rows, depth, columns, phases));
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
            0 => vectorized!(self.isa, simd => samples::horizontal(simd, phases, columns, bands)),
            _ => horizontal(self.isa, Wide { shift }, phases, columns, bands),
        }
    }

    fn weigh(&self, signals: &mut Rows<i32>, columns: &Range<usize>, weighted: &mut Weighted<i32>) {
        let (weights, limit) = (self.plan.weights, GainLimit::new(self.plan.gain_limit));
        vectorized!(self.isa, simd => split(simd, limit, signals, columns));
        match self.plan.scale {
            0 => {
                vectorized!(self.isa, simd => weigh(simd, Finest(weights), signals, columns, weighted))
            }
            _ => {
                vectorized!(self.isa, simd => weigh(simd, Coarser(weights), signals, columns, weighted))
            }
        }
    }

    fn pool(
        &self,
        ring: &mut [Weighted<i32>; 3],
        slots: [usize; 3],
        columns: &Range<usize>,
        thresholds: &mut Rows<i32>,
        is_traced: bool,
    ) -> Sums<i64> {
        let (rows, poolings) = (slots.map(|slot| &ring[slot]), &self.plan.pooling);
        let mut sums = Sums::default();
        sums[DEN] = vectorized!(self.isa, simd => pooling::unmasked(simd, &poolings[DEN], rows[1], columns));
        for (part, masker) in MASKED_PARTS {
            let is_wanted = part != AIM || self.plan.with_aim;
            if is_wanted || is_traced {
                let traced = is_traced.then(|| thresholds.row_mut(part));
                let found = vectorized!(self.isa, simd => {
                    pooling::masked(simd, &poolings[part], rows, (part, masker), columns, traced)
                });
                sums[part] = if is_wanted { found } else { [0; 3] };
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
