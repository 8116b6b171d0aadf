//! The binary32 Gaussian windows of `float_vif` and SpEED, and their border rule.

use std::f64::consts::TAU;

use super::libm;

/// The window of pyramid level `scale`, whose deviation is a fifth of its length.
pub fn window(scale: usize, kernel_scale: f32) -> Vec<f32> {
    let length = window_length(scale, kernel_scale);
    taps(length, length as f32 / 5.0)
}

/// 17, 9, 5, 3 or 2, times the kernel scale, rounded up to an odd number from 3.
pub fn window_length(scale: usize, kernel_scale: f32) -> usize {
    let nominal = ((16 >> scale) + 1) as f32;
    ((nominal * kernel_scale).ceil() as usize | 1).max(3)
}

/// A Gaussian sampled at `length` integers around 0, and divided by its sum from left to right.
pub fn taps(length: usize, deviation: f32) -> Vec<f32> {
    let deviation = f64::from(deviation);
    // The reference divides by the density's constant factor. That cancels, but not its rounding.
    let peak = (1.0 / (deviation * TAU.sqrt())) as f32;
    let density = |tap: usize| {
        let x = tap as f64 - (length / 2) as f64;
        libm::exp(-0.5 * x / deviation * x / deviation) as f32 / peak
    };
    let sum = (0..length).fold(0.0, |sum, tap| sum + density(tap));
    (0..length).map(|tap| density(tap) / sum).collect()
}

/// Reflects `index` into `0..length`, once, without repeating the edge sample.
#[inline(always)]
pub fn mirror(index: isize, length: usize) -> usize {
    let index = index.unsigned_abs();
    if index < length { index } else { 2 * (length - 1) - index }
}
