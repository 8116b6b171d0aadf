//! Splits a distorted coefficient t into restored and additive parts, given the reference's o.
//!
//! The restored part is k · o, where k is t / o in Q15, clamped to [0, 1]. Where the two pictures'
//! (h, v) details point the same way, it then grows toward t by at most the gain limit. It never
//! opposes o, so the work is done on magnitudes: m = |o|, and u = t in o's direction, or 0.

use std::ops::Range;

use fearless_simd::prelude::*;

use super::products::{gather, multiply, spread};
use crate::cpu::adm::rows::{Rows, load, store, vectors};
use crate::cpu::adm::stages::{ADDITIVE, ALIGNED, DISTORTED, REFERENCE, RESTORED, SIGNAL_ROWS};
use crate::host::adm::COS_SQUARED_1_DEGREE;

/// The angle test as defined: three exact products, rounded to binary32 and compared in binary64.
#[cold]
pub fn is_aligned(o: [i32; 2], t: [i32; 2]) -> bool {
    let dot = |a: [i32; 2], b: [i32; 2]| {
        let [h, v] = [0, 1].map(|band| i64::from(a[band]) * i64::from(b[band]));
        f64::from(h.wrapping_add(v) as f32)
    };
    let along = dot(o, t);
    along >= 0.0 && along * along >= f64::from(COS_SQUARED_1_DEGREE) * dot(o, o) * dot(t, t)
}

/// Fills the `ALIGNED` row, by a binary32 test wherever that provably agrees with [`is_aligned`].
///
/// With ε = 2⁻²⁴ and P = |o|²|t|² < 2¹²⁶, a dot product here is off by at most 4ε · |a||b|, and the
/// definition's by ε · |a||b|. The left sides then differ by 11ε · P and the right sides by
/// 12ε · P, to first order. So a gap of 32ε · P has the definition's sign. If P is 0, both pass.
#[inline(always)]
pub fn compare_angles<S: Simd>(simd: S, signals: &mut Rows<i32>, columns: &Range<usize>) {
    const DOUBT: f32 = 1.0 / (1 << 19) as f32;
    let rows = signals.several_mut::<SIGNAL_ROWS>(0);
    for cell in vectors(simd, columns) {
        let oh: S::f32s = load::<S, S::i32s>(simd, rows[REFERENCE], cell).to_float();
        let ov: S::f32s = load::<S, S::i32s>(simd, rows[REFERENCE + 1], cell).to_float();
        let th: S::f32s = load::<S, S::i32s>(simd, rows[DISTORTED], cell).to_float();
        let tv: S::f32s = load::<S, S::i32s>(simd, rows[DISTORTED + 1], cell).to_float();
        let along = oh * th + ov * tv;
        let lengths = (oh * oh + ov * ov) * (th * th + tv * tv);
        let gap = along * along.abs() - lengths * COS_SQUARED_1_DEGREE;
        store(rows[ALIGNED], cell, gap.simd_ge(0.0).to_vector());

        let mut doubtful = gap.abs().simd_lt(lengths * DOUBT).to_bitmask();
        while doubtful != 0 {
            let x = cell + doubtful.trailing_zeros() as usize;
            let o = [rows[REFERENCE][x], rows[REFERENCE + 1][x]];
            let t = [rows[DISTORTED][x], rows[DISTORTED + 1][x]];
            rows[ALIGNED][x] = -i32::from(is_aligned(o, t));
            doubtful &= doubtful - 1;
        }
    }
}

#[derive(Clone, Copy)]
pub enum GainLimit {
    /// A magnitude above `ceiling` would be amplified past any u.
    Whole {
        gain: u32,
        ceiling: u32,
    },
    Fractional(f64),
}

impl GainLimit {
    pub fn new(limit: f64) -> Self {
        let gain = limit as u32;
        match f64::from(gain) == limit {
            true => Self::Whole { gain, ceiling: (1_u32 << 31).div_ceil(gain) },
            false => Self::Fractional(limit),
        }
    }

    /// min(`kept` · limit, `u`), with the product in binary64, truncated.
    #[inline(always)]
    fn amplify<S: Simd>(self, kept: S::i32s, u: S::i32s) -> S::i32s {
        let (kept, u) = (kept.cast_unsigned(), u.cast_unsigned());
        let amplified = match self {
            Self::Whole { gain, ceiling } => kept.min(ceiling) * gain,
            Self::Fractional(limit) => {
                let (low, high) = kept.widen();
                floor_product::<S>(low, limit).narrow(floor_product::<S>(high, limit))
            }
        };
        amplified.min(u).cast_signed()
    }
}

/// min(⌊`x` · `factor`⌋, 2³¹) in the low half. Integers pass through the significand of 2⁵².
#[inline(always)]
fn floor_product<S: Simd>(x: S::u64s, factor: f64) -> S::u64s {
    const TWO_52: f64 = (1_u64 << 52) as f64;
    let x = S::f64s::from_bits(x | TWO_52.to_bits()) - TWO_52;
    let product = (x * factor).min(f64::from(1_u32 << 31));
    let nearest = product + TWO_52;
    nearest.to_bits() + (nearest - TWO_52).simd_gt(product).to_vector().cast_unsigned()
}

/// Below this m, the rounded k · m is simply min(u, m).
///
/// For u ≤ m, the floored reciprocal and the rounding put k within ½ + m/2¹⁵ < 1 of 2¹⁵ · u/m, so
/// k · m/2¹⁵ is within less than ½ of u. For u > m, k is clamped to 1, as 2³⁰/m > m + 1.
pub const SMALL: i32 = 1 << 14;

/// Fills one band of the restored and additive signals.
#[inline(always)]
pub fn split<S: Simd>(
    simd: S,
    signals: &mut Rows<i32>,
    band: usize,
    limit: GainLimit,
    columns: &Range<usize>,
) {
    let mut rows = signals.several_mut::<SIGNAL_ROWS>(0);
    let indices = [REFERENCE + band, DISTORTED + band, ALIGNED, RESTORED + band, ADDITIVE + band];
    let [reference, distorted, aligned, restored, additive] =
        rows.get_disjoint_mut(indices).expect("the signals have separate rows");
    let length = reference.len();
    let (reference, distorted, aligned) =
        (&reference[..], &distorted[..length], &aligned[..length]);
    let (restored, additive) = (&mut restored[..length], &mut additive[..length]);
    for cell in vectors(simd, columns) {
        let (o, t): (S::i32s, S::i32s) = (load(simd, reference, cell), load(simd, distorted, cell));
        let (sign, m) = (o >> 31, o.abs());
        let u = ((t ^ sign) - sign).max(0);
        let kept = match m.simd_lt(SMALL).all_true() {
            true => u.min(m),
            false => {
                // k · m / 2¹⁵ in two parts. A tie rounds up, so down in magnitude if o is negative.
                let k = ratio_q15(simd, u, m);
                k * (m >> 15) + ((k * (m & 0x7fff) + (sign + 0x4000)) >> 15)
            }
        };
        let aligned = S::mask32s::from_vector(load(simd, aligned, cell));
        let magnitude = aligned.select(limit.amplify::<S>(kept, u), kept);
        let signed = (magnitude ^ sign) - sign;
        store(restored, cell, signed);
        store(additive, cell, t - signed);
    }
}

/// min(u / m, 1), through the Q30 reciprocal of m rounded to 15 bits.
#[inline(always)]
fn ratio_q15<S: Simd>(simd: S, u: S::i32s, m: S::i32s) -> S::i32s {
    // The bit length of m >> 15, which converts exactly, is in its exponent.
    let exponent = (m >> 15).to_float::<S::f32s>().to_bits().cast_signed() >> 23;
    let dropped = (exponent - 126).max(0).cast_unsigned();
    let m = m.cast_unsigned();
    let leading = (m + ((S::u32s::splat(simd, 1) << dropped) >> 1)) >> dropped;
    let reciprocal = spread::<S>(reciprocal_q30(simd, leading.cast_signed().max(1)));
    // Twice m is already clamped to 1, and keeps the quotient within a lane.
    let u = spread::<S>(u.cast_unsigned().min(m + m).cast_signed());
    let shift = spread::<S>((dropped + 14).cast_signed());
    let ratio_q16 = gather::<S>([
        multiply(simd, reciprocal[0], u[0]) >> (shift[0] & 63),
        multiply(simd, reciprocal[1], u[1]) >> shift[1],
    ]);
    ((ratio_q16 + 1) >> 1).min(1 << 15)
}

/// ⌊2³⁰ / n⌋ for n from 1 to 2¹⁵. The first quotient errs low, and its remainder is small enough
/// for binary32 to divide without crossing an integer.
#[inline(always)]
pub fn reciprocal_q30<S: Simd>(simd: S, n: S::i32s) -> S::i32s {
    let divisor: S::f32s = n.to_float();
    let estimate: S::i32s = (S::f32s::splat(simd, ((1 << 30) - 128) as f32) / divisor).to_int();
    let remainder = S::i32s::splat(simd, 1 << 30) - estimate * n;
    estimate + (remainder.to_float::<S::f32s>() / divisor).to_int::<S::i32s>()
}
