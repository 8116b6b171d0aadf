//! Splits a distorted coefficient t into restored and additive parts, given the reference's o.
//!
//! The restored part is o times t / o clamped to [0, 1]. Where the two pictures' (h, v) details
//! point the same way, it then grows toward t by at most the gain limit.

use std::ops::Range;

use fearless_simd::prelude::*;

use super::wide_product;
use crate::cpu::adm::rows::{Rows, load, store, vectors};
use crate::cpu::adm::stages::{ADDITIVE, DISTORTED, REFERENCE, RESTORED, SIGNAL_ROWS};
use crate::host::adm::COS_SQUARED_1_DEGREE;
use crate::host::float_adm::DIVISOR_GUARD;

#[inline(always)]
pub fn split<S: Simd>(simd: S, signals: &mut Rows<f32>, gain_limit: f64, columns: &Range<usize>) {
    let rows = signals.several_mut::<SIGNAL_ROWS>(0);
    for cell in vectors(simd, columns) {
        let oh: S::f32s = load(simd, rows[REFERENCE], cell);
        let ov: S::f32s = load(simd, rows[REFERENCE + 1], cell);
        let th: S::f32s = load(simd, rows[DISTORTED], cell);
        let tv: S::f32s = load(simd, rows[DISTORTED + 1], cell);
        let along = oh * th + ov * tv;
        let least = (oh * oh + ov * ov) * COS_SQUARED_1_DEGREE * (th * th + tv * tv);
        let aligned = along.simd_ge(0.0) & (along * along).simd_ge(least);
        for band in 0..3 {
            let o = load(simd, rows[REFERENCE + band], cell);
            let t = load(simd, rows[DISTORTED + band], cell);
            let restored = restore(simd, o, t, aligned, gain_limit);
            store(rows[RESTORED + band], cell, restored);
            store(rows[ADDITIVE + band], cell, t - restored);
        }
    }
}

#[inline(always)]
fn restore<S: Simd>(simd: S, o: S::f32s, t: S::f32s, aligned: S::mask32s, limit: f64) -> S::f32s {
    let ratio = t / (o + DIVISOR_GUARD);
    let capped = ratio.simd_gt(1.0).select(S::f32s::splat(simd, 1.0), ratio);
    let kept = ratio.simd_lt(0.0).select(S::f32s::splat(simd, 0.0), capped) * o;
    // The reference compares with t before it narrows, which monotonic rounding cannot tell from
    // after. If the limit is a binary32, the binary64 product is exact and so rounds only once.
    let amplified = match f64::from(limit as f32) == limit {
        true => kept * limit as f32,
        false => wide_product::<S>(kept, limit),
    };
    let raised = (aligned & kept.simd_gt(0.0)).select(amplified.min(t), kept);
    (aligned & kept.simd_lt(0.0)).select(amplified.max(t), raised)
}
