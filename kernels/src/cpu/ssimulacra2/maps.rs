//! The error maps of blurred moments, and their sums in raster order.

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, f64x2, f64x4, f64x8};

use super::blur::Moments;
use crate::cpu::widths::widen;
use crate::host::ssimulacra2::{SSIM_C2, Sums};

/// 1 − SSIM, before it is clamped at 0. The luminance term has no denominator in this metric.
#[inline(always)]
pub(super) fn ssim_error<S: Simd>(simd: S, blurred: &Moments<S>) -> f64x8<S> {
    let [mean_1, mean_2, square_1, square_2, product] = *blurred;
    let shift = mean_1 - mean_2;
    let luminance = f32x8::splat(simd, 1.0) - shift * shift;
    let covariance = (product - mean_1 * mean_2) * 2.0 + SSIM_C2;
    let variance = (square_1 - mean_1 * mean_1) + (square_2 - mean_2 * mean_2) + SSIM_C2;
    f64x8::splat(simd, 1.0) - widen(luminance) * widen(covariance) / widen(variance)
}

/// The relative change in edge strength: an artifact if positive, lost detail if negative.
#[inline(always)]
pub(super) fn edge_change<S: Simd>(pixels: [f32x8<S>; 2], blurred: &Moments<S>) -> f64x8<S> {
    let before = (widen(pixels[0]) - widen(blurred[0])).abs();
    let after = (widen(pixels[1]) - widen(blurred[1])).abs();
    (after + 1.0) / (before + 1.0) - 1.0
}

/// The sums so far. The three maps are lanes, so each sum keeps its order; lane 0 repeats lane 1.
#[derive(Default)]
pub(super) struct RunningSums([[f64; 4]; 2]);

impl RunningSums {
    #[inline(always)]
    pub fn add_row<S: Simd>(&mut self, simd: S, ssim: &[f64], edge: &[f64]) {
        let mut first = f64x4::load_array_ref(simd, &self.0[0]);
        let mut fourth = f64x4::load_array_ref(simd, &self.0[1]);
        let zero = f64x4::splat(simd, 0.0);
        let signs = f64x4::load_array(simd, [1.0, 1.0, 1.0, -1.0]);
        for (&ssim, &edge) in ssim.iter().zip(edge) {
            let signed = f64x2::splat(simd, ssim).combine(f64x2::splat(simd, edge)) * signs;
            // Unlike `max`, this keeps a NaN at every level.
            let term = signed.simd_lt(zero).select(zero, signed);
            let square = term * term;
            first += term;
            fourth += square * square;
        }
        self.0 = [first.into(), fourth.into()];
    }

    pub fn finish(self) -> Sums {
        self.0.map(|[_, sums @ ..]| sums)
    }
}
