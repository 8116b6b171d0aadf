//! Splits a distorted coefficient t into restored and additive parts, given the reference's o.
//!
//! The restored part is k · o, where k is t / o in Q15, clamped to [0, 1]. Where the two pictures'
//! (h, v) details point the same way, it then grows toward t by at most the gain limit. It never
//! opposes o, so the work is done on magnitudes: m = |o|, and u = t in o's direction, or 0.

use fearless_simd::prelude::*;

use super::products::{gather, multiply, spread};
use crate::cpu::adm::rows::{load, offsets, store};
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

/// [`is_aligned`] as a row of lane masks, by a binary32 test wherever that provably agrees with it.
///
/// With ε = 2⁻²⁴ and P = |o|²|t|² < 2¹²⁶, a dot product here is off by at most 4ε · |a||b|, and the
/// definition's by ε · |a||b|. The left sides then differ by 11ε · P and the right sides by
/// 12ε · P, to first order. So a gap of 32ε · P has the definition's sign. If P is 0, both pass.
#[inline(always)]
pub fn compare_angles<S: Simd>(simd: S, o: [&[i32]; 2], t: [&[i32]; 2], aligned: &mut [i32]) {
    const DOUBT: f32 = 1.0 / (1 << 19) as f32;
    for x in offsets(simd, aligned.len()) {
        let oh: S::f32s = load::<S, S::i32s>(simd, o[0], x).to_float();
        let ov: S::f32s = load::<S, S::i32s>(simd, o[1], x).to_float();
        let th: S::f32s = load::<S, S::i32s>(simd, t[0], x).to_float();
        let tv: S::f32s = load::<S, S::i32s>(simd, t[1], x).to_float();
        let along = oh * th + ov * tv;
        let lengths = (oh * oh + ov * ov) * (th * th + tv * tv);
        let gap = along * along.abs() - lengths * COS_SQUARED_1_DEGREE;
        store(aligned, x, gap.simd_ge(0.0).to_vector());

        let mut doubtful = gap.abs().simd_lt(lengths * DOUBT).to_bitmask();
        while doubtful != 0 {
            let x = x + doubtful.trailing_zeros() as usize;
            aligned[x] = -i32::from(is_aligned([o[0][x], o[1][x]], [t[0][x], t[1][x]]));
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

/// A vector of each band.
pub type Bands<S> = [<S as Simd>::i32s; 3];

/// The restored parts of `t`.
#[inline(always)]
pub fn restore<S: Simd>(
    simd: S,
    [o, t]: [Bands<S>; 2],
    aligned: S::mask32s,
    limit: GainLimit,
) -> Bands<S> {
    let m = each_band!(b => o[b].abs());
    let u = each_band!(b => o[b].simd_lt(0).select(-t[b], t[b]).max(0));
    let mut kept = each_band!(b => u[b].min(m[b]));
    if !(m[0] | m[1] | m[2]).simd_lt(SMALL).all_true() {
        // k · m / 2¹⁵ in two parts. A tie rounds up, so down in magnitude if o is negative.
        let k = ratios_q15(simd, u, m);
        let low = each_band!(b => (k[b] * (m[b] & 0x7fff) + ((o[b] >> 31) + 0x4000)) >> 15);
        kept = each_band!(b => m[b].simd_lt(SMALL).select(kept[b], k[b] * (m[b] >> 15) + low[b]));
    }
    let magnitudes = each_band!(b => aligned.select(limit.amplify::<S>(kept[b], u[b]), kept[b]));
    each_band!(b => o[b].simd_lt(0).select(-magnitudes[b], magnitudes[b]))
}

/// min(u / m, 1) where m is not small, through the Q30 reciprocal of m rounded to 15 bits.
#[inline(always)]
fn ratios_q15<S: Simd>(simd: S, u: Bands<S>, m: Bands<S>) -> Bands<S> {
    // The bit length of m >> 15, which converts exactly, is in its exponent.
    let exponents =
        each_band!(b => (m[b] >> 15).to_float::<S::f32s>().to_bits().cast_signed() >> 23);
    let dropped = each_band!(b => (exponents[b] - 126).max(0).cast_unsigned());
    let (m, one) = (each_band!(b => m[b].cast_unsigned()), S::u32s::splat(simd, 1));
    let leading = each_band!(b => (m[b] + ((one << dropped[b]) >> 1)) >> dropped[b]);
    let reciprocals = reciprocals_q30(simd, each_band!(b => leading[b].cast_signed().max(SMALL)));
    let reciprocals = each_band!(b => spread::<S>(reciprocals[b]));
    // Twice m is already clamped to 1, and keeps the quotient within a lane.
    let u = each_band!(b => spread::<S>(u[b].cast_unsigned().min(m[b] + m[b]).cast_signed()));
    let shifts = each_band!(b => spread::<S>((dropped[b] + 14).cast_signed()));
    let ratios_q16 = each_band!(b => gather::<S>([
        multiply(simd, reciprocals[b][0], u[b][0]) >> (shifts[b][0] & 63),
        multiply(simd, reciprocals[b][1], u[b][1]) >> shifts[b][1],
    ]));
    each_band!(b => ((ratios_q16[b] + 1) >> 1).min(1 << 15))
}

/// ⌊2³⁰ / n⌋ for n from 2¹⁴ to 2¹⁵. Binary32 can only round the quotient up to the next integer.
#[inline(always)]
pub fn reciprocals_q30<S: Simd>(simd: S, n: Bands<S>) -> Bands<S> {
    let quotients =
        each_band!(b => S::f32s::splat(simd, (1 << 30) as f32) / n[b].to_float::<S::f32s>());
    let estimates = each_band!(b => quotients[b].to_int::<S::i32s>());
    each_band!(b => estimates[b] + ((S::i32s::splat(simd, 1 << 30) - estimates[b] * n[b]) >> 31))
}
