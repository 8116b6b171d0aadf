//! `float_adm`: the row pipeline of [`super::adm`] in binary32.
//!
//! Lanes hold columns, and each does the reference's operations in its order, with no fused
//! multiply-add and with true division.

mod decouple;
mod masking;

use std::ops::Range;

use fearless_simd::prelude::*;
use twinproof::trace::Trace;
use twinproof::{Format, Sample, Spec};

use super::Cpu;
use super::adm::pyramid::Pyramid;
use super::adm::rows::{MARGIN, Rows, cells};
use super::adm::stages::{MASKED_PARTS, Stages, Weighted};
use super::adm::wavelet::{Filter, horizontal, vertical};
use super::kernel::Kernel;
use super::level::{Isa, vectorized};
use crate::host::adm::{Norms, Sums};
use crate::host::float_adm::{HIGH_PASS, LOW_PASS, ScalePlan};

pub(super) fn create(cpu: &Cpu, spec: &Spec, format: Format) -> Box<dyn Kernel> {
    let stages = |scale| Binary32 {
        isa: cpu.isa,
        plan: ScalePlan::new(spec, format, scale),
        sample_unit: 1.0 / (1 << (format.depth() - 8)) as f32,
    };
    Box::new(Pyramid::new(cpu, spec, format, stages))
}

struct Binary32 {
    isa: Isa,
    plan: ScalePlan,
    /// One step of a sample on the 8-bit scale: a power of two.
    sample_unit: f32,
}

/// The reference starts each sum from +0, which changes only a sum of four −0s. The tap of 0.84
/// gives −0 only for an input of −0, and no sample is that.
#[derive(Clone, Copy)]
struct Daubechies;

impl Filter for Daubechies {
    type Value = f32;
    type Vector<S: Simd> = S::f32s;

    #[inline(always)]
    fn apply<S: Simd>(self, _: S, [a, b, c, d]: [S::f32s; 4]) -> [S::f32s; 2] {
        [
            a * LOW_PASS[0] + b * LOW_PASS[1] + c * LOW_PASS[2] + d * LOW_PASS[3],
            a * HIGH_PASS[0] + b * HIGH_PASS[1] + c * HIGH_PASS[2] + d * HIGH_PASS[3],
        ]
    }
}

/// `x` · `factor`, formed in binary64 and narrowed.
#[inline(always)]
fn wide_product<S: Simd>(x: S::f32s, factor: f64) -> S::f32s {
    let (low, high) = x.widen();
    (low * factor).narrow(high * factor)
}

impl Stages for Binary32 {
    type Value = f32;
    type Sum = f32;

    fn filter_samples<T: Sample>(
        &self,
        rows: [&[T]; 4],
        columns: &Range<usize>,
        phases: &mut Rows<f32>,
    ) {
        let unit = self.sample_unit;
        let centred = move |sample: T| f32::from(sample.into()) * unit - 128.0;
        vertical(self.isa, Daubechies, (rows, centred), columns, phases);
    }

    fn filter_approximation(
        &self,
        rows: [&[f32]; 4],
        columns: &Range<usize>,
        phases: &mut Rows<f32>,
    ) {
        vertical(self.isa, Daubechies, (rows, std::convert::identity), columns, phases);
    }

    fn filter_row(&self, phases: &Rows<f32>, columns: &Range<usize>, bands: [&mut [f32]; 4]) {
        horizontal(self.isa, Daubechies, phases, columns, bands);
    }

    fn weigh(&self, signals: &mut Rows<f32>, columns: &Range<usize>, weighted: &mut Weighted<f32>) {
        let ScalePlan { gain_limit, weights, .. } = self.plan;
        vectorized!(self.isa, simd => decouple::split(simd, signals, gain_limit, columns));
        vectorized!(self.isa, simd => masking::weigh(simd, weights, signals, columns, weighted));
    }

    fn pool(
        &self,
        ring: &mut [Weighted<f32>; 3],
        slots: [usize; 3],
        columns: &Range<usize>,
        thresholds: &mut Rows<f32>,
        _: bool,
    ) -> Sums<f32> {
        let rows = slots.map(|slot| &ring[slot]);
        for (part, masker) in MASKED_PARTS.into_iter().filter(|_| self.plan.with_masking) {
            let threshold = thresholds.row_mut(part);
            vectorized!(self.isa, simd => masking::threshold(simd, rows, masker, columns, threshold));
        }
        // The sums run on for up to a vector after the last column.
        let (magnitudes, power) = (&mut ring[slots[1]].magnitudes, self.plan.power);
        for row in magnitudes.several_mut::<9>(0).into_iter().chain(thresholds.several_mut::<3>(0))
        {
            row[cells(columns).end..][..MARGIN].fill(0.0);
        }
        vectorized!(self.isa, simd => masking::pool(simd, power, magnitudes, thresholds, columns))
    }

    fn close(&self, rows: &[Sums<f32>], trace: Option<&mut Trace>) -> Norms {
        self.plan.close(rows, trace)
    }

    fn record(trace: &mut Trace, name: String, width: usize, plane: Vec<f32>) {
        trace.reals(name, width, plane);
    }
}
