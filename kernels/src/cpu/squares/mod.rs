//! Sums of squares over runs of samples, for `psnr`, `float_psnr` and `float_moment`.
//!
//! All of it counts in whole sample values. The float features divide their samples by
//! 2^(depth − 8) first, which changes exponents only, and so moves no rounding.

mod ordered;
mod tally;

pub use ordered::{ordered_sum, unit};
pub use tally::{Magnitudes, Square, Tally};

/// Samples in a run. A run's 8-bit squares total less than 2³¹.
pub const RUN: usize = 1 << 15;
