//! The binary32 planes of `float_vif` and SpEED: reading their rows, prescaling and filtering them.

mod resample;
mod rows;
mod tile;

pub(super) use resample::Resampler;
pub(super) use rows::{Difference, Levels, Rows};
pub(super) use tile::Tile;

/// Adds `factor` times each value to its sum.
#[inline(always)]
pub(super) fn add_scaled(values: &[f32], factor: f32, sums: &mut [f32]) {
    for (sum, value) in sums.iter_mut().zip(values) {
        *sum += factor * value;
    }
}
