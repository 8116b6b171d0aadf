//! Vector approximations of the library's functions, each with a proved error bound.
//!
//! All are truncated Taylor series, so each bound is a remainder plus rounding. With u = 2⁻⁵³,
//! a series of n terms, its coefficients included, rounds by at most 3n·u times the sum of its
//! terms' magnitudes, whether or not `mul_add` fuses.

use std::f64::consts::{FRAC_PI_2, FRAC_PI_4, LN_2, LOG2_E, PI, SQRT_2};

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, f64x8, i32x8};

use crate::cpu::widths::{narrow, widen};

/// 2⁻ⁿ.
pub(super) const fn bits(n: u32) -> f64 {
    1.0 / (1_u64 << n) as f64
}

/// The relative error of [`sin`], [`atan2`] and [`exp`].
pub(super) const SERIES_ERROR: f64 = bits(42);
/// The relative error of [`power_2_4`] and [`cube_root`], where the residual is within its limit.
pub(super) const ROOT_ERROR: f64 = bits(41);
pub(super) const RESIDUAL_LIMIT: f64 = bits(10);
/// How far [`hue_weight`] is from the reference's value.
pub(super) const HUE_WEIGHT_ERROR: f64 = bits(40);

/// The coefficients signⁿ / (first + step·n)!.
const fn inverse_factorials<const N: usize>(first: usize, step: usize, sign: f64) -> [f64; N] {
    let (mut series, mut n) = ([0.0; N], 0);
    let (mut numerator, mut factorial, mut factor) = (1.0, 1_u64, 0);
    while n < N {
        while factor < first + step * n {
            factor += 1;
            factorial *= factor as u64;
        }
        series[n] = numerator / factorial as f64;
        (numerator, n) = (numerator * sign, n + 1);
    }
    series
}

/// The first coefficients of (1 − e)^(−power).
const fn binomial(power: f64) -> [f64; 4] {
    let second = power * (power + 1.0) / 2.0;
    [1.0, power, second, second * (power + 2.0) / 3.0]
}

/// Horner's rule on the even and the odd terms apart, which halves its latency.
#[inline(always)]
fn polynomial<S: Simd, const N: usize>(x: f64x8<S>, series: [f64; N]) -> f64x8<S> {
    let square = x * x;
    let mut halves = [f64x8::splat(x.simd, series[N - 1]); 2];
    halves[N % 2] = f64x8::splat(x.simd, series[N - 2]);
    for n in (0..N - 2).rev() {
        halves[n % 2] = halves[n % 2].mul_add(square, series[n]);
    }
    halves[1].mul_add(x, halves[0])
}

/// A guess at x^(−1/N). Nothing rests on its accuracy, since its users measure their residual.
#[inline(always)]
pub(super) fn guess_inverse_root<S: Simd, const N: u32>(x: f64x8<S>) -> f32x8<S> {
    // A float's bits are nearly 2²³·(log₂ x + 127 − 0.045), which gives the root within 4%.
    let (x, inverse) = (narrow(x), 1.0 / N as f32);
    let origin = (1.0 + inverse) * (127.0 - 0.045) * (1 << 23) as f32;
    let logarithm = x.bitcast::<i32x8<S>>().to_float::<f32x8<S>>().mul_add(-inverse, origin);
    let root: f32x8<S> = logarithm.to_int::<i32x8<S>>().bitcast();
    let mut even_power = root * root;
    if N == 5 {
        even_power *= even_power;
    }
    let residual = (-x * root).mul_add(even_power, 1.0);
    let [_, first, second, third] = const { binomial(1.0 / N as f64) };
    let correction = residual.mul_add(third as f32, second as f32).mul_add(residual, first as f32);
    (root * residual).mul_add(correction, root)
}

/// x^2.4 = (x·r)³·(1 − e)^(−3/5) for any r, and the residual e = 1 − x·r⁵.
///
/// Remainder: under 0.38·e⁴ ≤ 0.76·`ROOT_ERROR`. Rounding, and 2.4's own on 1/16..4: under 32u.
#[inline(always)]
pub(super) fn power_2_4<S: Simd>(x: f64x8<S>, guess: f32x8<S>) -> (f64x8<S>, f64x8<S>) {
    let root = widen(guess);
    let (scaled, square) = (x * root, root * root);
    let residual = (-scaled).mul_add(square * square, 1.0);
    (scaled * scaled * scaled * polynomial(residual, const { binomial(0.6) }), residual)
}

/// x^(1/3) = x·r²·(1 − e)^(−2/3) for any r, and the residual e = 1 − x·r³.
///
/// Remainder: under 0.46·e⁴ ≤ 0.92·`ROOT_ERROR`. Rounding, and 1/3's own on 1/128..8: under 32u.
#[inline(always)]
pub(super) fn cube_root<S: Simd>(x: f64x8<S>, guess: f32x8<S>) -> (f64x8<S>, f64x8<S>) {
    let root = widen(guess);
    let scaled = x * (root * root);
    let residual = (-scaled).mul_add(root, 1.0);
    (scaled * polynomial(residual, const { binomial(2.0 / 3.0) }), residual)
}

/// For |x| ≤ 1.571. Remainder: x¹⁹/19! < 0.78·2⁻⁴⁴·|sin x|. Rounding: under 70u·|sin x|.
#[inline(always)]
pub(super) fn sin<S: Simd>(x: f64x8<S>) -> f64x8<S> {
    x * polynomial(x * x, const { inverse_factorials::<9>(1, 2, -1.0) })
}

/// For |x| ≤ 1.571, within 2⁻⁴⁶ absolutely. Remainder: x²⁰/20! < 32u. Rounding: under 80u.
#[inline(always)]
fn cos<S: Simd>(x: f64x8<S>) -> f64x8<S> {
    polynomial(x * x, const { inverse_factorials::<10>(0, 2, -1.0) })
}

/// For −64 ≤ x ≤ 0, as 2ᵏ·eʳ with |r| < 0.347.
///
/// r is off by under 128u. Remainder: under 90u. Rounding: under 80u.
#[inline(always)]
pub(super) fn exp<S: Simd>(x: f64x8<S>) -> f64x8<S> {
    // Adding this rounds to an integer k, and leaves the exponent field of 2ᵏ in the low bits.
    const SHIFTER: f64 = (3_u64 << 51) as f64 + 1023.0;
    let shifted = x.mul_add(LOG2_E, SHIFTER);
    let reduced = (shifted - SHIFTER).mul_add(-LN_2, x);
    polynomial(reduced, const { inverse_factorials::<12>(0, 1, 1.0) })
        * f64x8::from_bits(shifted.to_bits() << 52)
}

/// An angle as `base + atan(tangent)`, with |tangent| < 0.4143.
#[derive(Clone, Copy)]
pub(super) struct Angle<S: Simd> {
    pub base: f64x8<S>,
    pub tangent: f64x8<S>,
}

/// The angle of (x, y), neither of which is −0, from the nearest multiple of π/4. The origin's is 0.
///
/// The tangent is off by at most 3u, relatively, and so is the base.
#[inline(always)]
pub(super) fn reduce_angle<S: Simd>(y: f32x8<S>, x: f32x8<S>) -> Angle<S> {
    let simd = x.simd;
    let (zero, across, up) = (f32x8::splat(simd, 0.0), x.abs(), y.abs());
    // Turn the point back by the direction (p, q), whose parts are 0 or ±1.
    let eighth = (SQRT_2 - 1.0) as f32;
    let (steep, shallow) = (across.simd_lt(up * eighth), up.simd_le(across * eighth));
    let one = f32x8::splat(simd, 1.0);
    let (p, q) = (steep.select(zero, one.copysign(x)), shallow.select(zero, one.copysign(y)));
    let eighths = (f32x8::splat(simd, 2.0) - shallow.select(p + p, p)).copysign(y);
    let along = widen(x * p) + widen(y * q);
    let aside = widen(y * p) - widen(x * q);
    Angle { base: widen(eighths) * FRAC_PI_4, tangent: aside / along.max(f64::MIN_POSITIVE) }
}

/// The angle's value, which is at least 0.999 of the arctangent's size.
///
/// Remainder: t³⁰/31 < 0.51·2⁻⁴², relative to the arctangent. Rounding: under 70u.
#[inline(always)]
pub(super) fn atan2<S: Simd>(Angle { base, tangent }: Angle<S>) -> f64x8<S> {
    const SERIES: [f64; 15] = {
        let (mut series, mut n) = ([0.0; 15], 0);
        while n < series.len() {
            series[n] = if n % 2 == 0 { 1.0 } else { -1.0 } / (2 * n + 1) as f64;
            n += 1;
        }
        series
    };
    tangent.mul_add(polynomial(tangent * tangent, SERIES), base)
}

/// The standard's T for a hue of 0 to 2.5π + 10⁻⁴, from one sine and cosine.
///
/// Those are within δ = 2⁻⁴⁴, the reduction's 8u included. The double angle's cosine and sine are
/// then within 4δ and 3δ, the triple's 11δ, and the quadruple's 16δ and 14δ, so T is within 9.2δ.
/// The roundings here, and the reference's (of arguments up to 32, and its library's), add under δ.
#[inline(always)]
pub(super) fn hue_weight<S: Simd>(hue: f64x8<S>) -> f64x8<S> {
    // Cosine and sine of the phases π/6, π/30 and 7π/20.
    const FIRST: [f64; 2] = [0.8660254037844386, 0.5];
    const THIRD: [f64; 2] = [0.9945218953682733, 0.10452846326765347];
    const FOURTH: [f64; 2] = [0.4539904997395468, 0.8910065241883679];
    // An odd number of half turns negates the odd harmonics.
    let (past_first, past_second) = (hue.simd_gt(FRAC_PI_2), hue.simd_gt(3.0 * FRAC_PI_2));
    let reduced = past_second.select(hue - 2.0 * PI, past_first.select(hue - PI, hue));
    let (sin_1, cos_1) = (sin(reduced), cos(reduced));
    let (sin_2, cos_2) = (sin_1 * (cos_1 + cos_1), cos_1.mul_add(cos_1 + cos_1, -1.0));
    let twice = cos_2 + cos_2;
    let (sin_3, cos_3) = (sin_1 * (twice + 1.0), cos_1 * (twice - 1.0));
    let (sin_4, cos_4) = (sin_2 * twice, cos_2.mul_add(twice, -1.0));
    let odd = cos_1.mul_add(-0.17 * FIRST[0], sin_1 * (-0.17 * FIRST[1]))
        + cos_3.mul_add(0.32 * THIRD[0], sin_3 * (-0.32 * THIRD[1]));
    let even =
        cos_2.mul_add(0.24, 1.0) + cos_4.mul_add(-0.2 * FOURTH[0], sin_4 * (-0.2 * FOURTH[1]));
    even + (past_first ^ past_second).select(-odd, odd)
}
