//! The binary32 Gaussian windows of `float_vif` and SpEED. They are tables, so they are computed
//! in the stored arithmetic `S`, and the oracle takes them as defined.

use std::f64::consts::TAU;

use crate::number::{F32, F64, Point};
use crate::run::Run;

/// The window of pyramid level `scale`, from 0 to 4. Its deviation is a fifth of its length.
pub fn window<S: Point>(run: &Run, scale: usize, kernel_scale: f32) -> Vec<f32> {
    let length = window_length::<S>(scale, kernel_scale);
    taps(run, length, F32::<S>::from_count(length) / 5.0)
}

/// The least odd length, from 3, that reaches (2^(4 − scale) + 1) · `kernel_scale`.
pub fn window_length<S: Point>(scale: usize, kernel_scale: f32) -> usize {
    let nominal = F32::<S>::from_count((1 << (4 - scale)) + 1) * kernel_scale;
    let whole = nominal.get().ceil() as usize;
    (whole / 2 * 2 + 1).max(3)
}

/// exp(−x²/2σ²) at `length` integers around zero, scaled to sum to about one.
pub fn taps<S: Point>(run: &Run, length: usize, deviation: F32<S>) -> Vec<f32> {
    let sigma = deviation.wide();
    // The reference divides by the density's constant. That cancels below, but its rounding stays.
    let constant = run.div("window.div", F64::from(1.0), sigma * TAU.sqrt());
    let constant = run.store("window.store", constant);
    let height = |tap: usize| {
        let x = F64::<S>::from_integer(tap as i64 - length as i64 / 2);
        let exponent = run.div("window.div", run.div("window.div", -0.5 * x, sigma) * x, sigma);
        run.div("window.div", run.store("window.store", run.exp("window.exp", exponent)), constant)
    };
    let heights: Vec<_> = (0..length).map(height).collect();
    let mut total = run.sum("window.sum");
    total.add_all(heights.iter().copied());
    let total = total.finish();
    run.table("window.taps", heights.iter().map(|&tap| run.div("window.div", tap, total).get()))
}
