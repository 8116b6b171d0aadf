//! Eight lanes, between binary32 and binary64.

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, f64x8};

/// Exact.
#[inline(always)]
pub(super) fn widen<S: Simd>(values: f32x8<S>) -> f64x8<S> {
    let (low, high) = values.widen();
    low.combine(high)
}

/// Rounds to nearest.
#[inline(always)]
pub(super) fn narrow<S: Simd>(values: f64x8<S>) -> f32x8<S> {
    let (low, high) = values.split();
    low.narrow(high)
}
