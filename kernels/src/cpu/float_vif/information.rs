//! Each pixel's information terms, from its local moments.
//!
//! With variances σ₁² and σ₂², covariance σ₁₂, gain g = σ₁₂/σ₁², residual v = σ₂² − g·σ₁₂ and noise n:
//! num = log2(1 + g²σ₁² / (v + n)) and den = log2(1 + σ₁²/n). Each argument is finished in binary64
//! and narrowed, and log2 is the reference's polynomial. Where σ₁² < n, den is 1 and num is
//! 1 − σ₂²·n²/255².

use fearless_simd::prelude::*;

use crate::cpu::separable::Tile;
use crate::host::float_vif::{Channel, EPSILON, LOG2_COEFFICIENTS};

/// Takes the filtered x, y, x², y² and xy, and leaves num and den in the first two tiles.
#[inline(always)]
pub fn moments_to_terms<S: Simd>(simd: S, channel: Channel, tiles: &mut [Tile; 5]) {
    let [x, y, xx, yy, xy] = tiles;
    let lanes = S::f32s::LEN;
    for row in 0..x.size().1 {
        let (x, y, xx) = (x.padded_row(row), y.padded_row(row), xx.padded_row(row));
        let (yy, xy) = (yy.padded_row(row), xy.padded_row(row));
        // Two loops, as one chain from the moments to the terms is too long to overlap the next.
        let outputs = x
            .chunks_exact_mut(lanes)
            .zip(y.chunks_exact_mut(lanes))
            .zip(xx.chunks_exact_mut(lanes));
        for (((x, y), xx), (yy, xy)) in
            outputs.zip(yy.chunks_exact(lanes).zip(xy.chunks_exact(lanes)))
        {
            let [num, den, offset] = arguments(simd, channel, [x, y, xx, yy, xy]);
            num.store_slice(x);
            den.store_slice(y);
            offset.store_slice(xx);
        }
        let terms = x.chunks_exact_mut(lanes).zip(y.chunks_exact_mut(lanes));
        for ((num, den), offset) in terms.zip(xx.chunks_exact(lanes)) {
            let logs = log2(simd, [S::f32s::from_slice(simd, num), S::f32s::from_slice(simd, den)]);
            (logs[0] + S::f32s::from_slice(simd, offset)).store_slice(num);
            logs[1].store_slice(den);
        }
    }
}

/// The arguments of both logarithms, and an offset to add to the first logarithm.
///
/// The polynomial gives exactly 0 at 1 and 1 at 2, so the special cases become arguments too.
#[inline(always)]
fn arguments<S: Simd>(simd: S, channel: Channel, moments: [&[f32]; 5]) -> [S::f32s; 3] {
    let (zero, one) = (S::f32s::splat(simd, 0.0), S::f32s::splat(simd, 1.0));
    let (x, y) = (S::f32s::from_slice(simd, moments[0]), S::f32s::from_slice(simd, moments[1]));
    let reference = (S::f32s::from_slice(simd, moments[2]) - x * x).max(zero);
    let distorted = (S::f32s::from_slice(simd, moments[3]) - y * y).max(zero);
    let covariance = S::f32s::from_slice(simd, moments[4]) - x * y;

    let gain = covariance / (reference + EPSILON);
    let residual = (distorted - gain * covariance).max(EPSILON);
    let gain = gain.min(channel.gain_limit);
    let vanishes = reference.simd_lt(EPSILON);
    let reference = vanishes.select(zero, reference);

    let (low, high) = residual.widen();
    let num =
        one_plus_ratio::<S>(gain * gain * reference, (low + channel.noise, high + channel.noise));
    let den = if channel.noise == 2.0 {
        // Halving is exact, and a sum of two binary32 values rounds the same way through
        // binary64, as 53 ≥ 2·24 + 2.
        reference * 0.5 + one
    } else {
        let noise = S::f64s::splat(simd, channel.noise);
        one_plus_ratio::<S>(reference, (noise, noise))
    };

    // In these cases the reference sets the gain to 0, whatever it does to the residual.
    let no_gain = vanishes | distorted.simd_lt(EPSILON) | covariance.simd_lt(zero);
    let flat = reference.simd_lt(channel.noise_ceiling);
    [
        (no_gain | flat).select(one, num),
        flat.select(one + one, den),
        flat.select(one - distorted * channel.flat_penalty, zero),
    ]
}

#[inline(always)]
fn one_plus_ratio<S: Simd>(dividend: S::f32s, divisor: (S::f64s, S::f64s)) -> S::f32s {
    let (low, high) = dividend.widen();
    (low / divisor.0 + 1.0).narrow(high / divisor.1 + 1.0)
}

/// The exponent plus the polynomial of the fraction, by Horner's rule without fusing.
///
/// No argument is below 1. With no noise one can be ∞ or the default NaN, whose bits the
/// reference reads in the same way.
#[inline(always)]
fn log2<S: Simd, const N: usize>(simd: S, mut values: [S::f32s; N]) -> [S::f32s; N] {
    let mut fractions = values;
    for fraction in &mut fractions {
        *fraction = S::f32s::from_bits(fraction.to_bits() & 0x007F_FFFF | 0x3F80_0000) - 1.0;
    }
    let mut sums = [S::f32s::splat(simd, LOG2_COEFFICIENTS[0]); N];
    for &coefficient in &LOG2_COEFFICIENTS[1..] {
        for (sum, &fraction) in sums.iter_mut().zip(&fractions) {
            *sum = *sum * fraction + coefficient;
        }
    }
    for ((value, &sum), &fraction) in values.iter_mut().zip(&sums).zip(&fractions) {
        let exponent = (value.to_bits() >> 23 & 0xFF).bitcast::<S::i32s>() - 127;
        *value = S::f32s::float_from(exponent) + sum * fraction;
    }
    values
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Level;
    use crate::cpu::level::{Isa, vectorized};

    #[inline(always)]
    fn log2_of<S: Simd>(simd: S, value: f32) -> f32 {
        log2(simd, [S::f32s::splat(simd, value)])[0].as_slice()[0]
    }

    #[test]
    fn the_logarithm_is_exact_where_the_special_cases_rely_on_it() {
        for isa in Level::ALL.iter().filter_map(|&level| Isa::detect(level)) {
            let log2 = |value| vectorized!(isa, simd => log2_of(simd, value)).to_bits();
            assert_eq!([1.0, 2.0, f32::INFINITY].map(log2), [0.0, 1.0, 128.0].map(f32::to_bits));
            // The default NaN is negative on x86 and positive on Arm.
            assert_eq!(log2(f32::from_bits(0xFFC0_0000)), log2(f32::from_bits(0x7FC0_0000)));
        }
    }
}
