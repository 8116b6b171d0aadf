//! The information at each pixel, from its variances.
//!
//! With noise n, gain g = σ₁₂ / (σ₁² + ε) and residual v = ⌊max(σ₂² − g·σ₁₂, 0)⌋, a textured pixel
//! adds log(σ₁² + n) − log n to the denominator, and log(⌊min(g, limit)²·σ₁²⌋ + v + n) − log(v + n)
//! to the numerator. The gain's steps are in binary64.

use fearless_simd::prelude::*;

use super::logarithms::{Logarithms, WIDEST_GROUP, integer_keys, real_keys};
use super::tile::{TILE_WIDTH, Variances, position};
use crate::cpu::level::Isa;
use crate::host::vif::{EPSILON_Q16, NOISE_Q16, Sums};

const NOISE_KEY: u32 = (NOISE_Q16 as f32).to_bits();
const KEY_ROOM: usize = TILE_WIDTH + WIDEST_GROUP;

pub struct Information {
    gain_limit: f64,
    logarithms: Logarithms,
}

/// The arguments of a row's logarithms: the denominator's, and the numerator's upper and lower one.
#[repr(align(64))]
pub struct Keys([[u32; KEY_ROOM]; 3]);

impl Keys {
    pub const EMPTY: Self = Self([[0; KEY_ROOM]; 3]);
}

impl Information {
    pub fn new(isa: Isa, gain_limit: f64) -> Self {
        Self { gain_limit, logarithms: Logarithms::new(isa) }
    }

    /// The sums over the first `width` columns.
    #[inline(always)]
    pub fn of_row<S: Simd>(
        &self,
        simd: S,
        row: &mut Variances,
        width: usize,
        Keys(keys): &mut Keys,
    ) -> Sums {
        let lanes = S::i32s::LEN;
        let padded = width.next_multiple_of(2 * lanes).min(TILE_WIDTH);
        for x in width..padded {
            (row.0[0][position::<S>(x)], row.0[1][position::<S>(x)]) = (0, 0);
        }

        // Every term is under 2¹⁶ and a row has under 2¹⁵ of them, so no total overflows.
        let zero = S::i32s::splat(simd, 0);
        let [mut flat_low, mut flat_high, mut flat_count] = [zero; 3];
        let mut stored = 0;
        for at in (0..padded / lanes).map(|vector| vector * lanes) {
            let variances =
                [&row.0[0][at..][..lanes], &row.0[1][at..][..lanes], &row.0[2][at..][..lanes]];
            let sigma1_sq = S::i32s::from_slice(simd, variances[0]);
            let sigma2_sq = S::i32s::from_slice(simd, variances[1]);
            let is_textured = sigma1_sq.simd_gt(NOISE_Q16 - 1);
            if !is_textured.all_true() {
                let flat_variance = is_textured.select(zero, sigma2_sq.max(zero));
                flat_low += flat_variance & 0xffff;
                flat_high += flat_variance >> 16;
                flat_count -= (!is_textured).to_vector();
                if !is_textured.any_true() {
                    continue;
                }
            }

            // A pixel that is passed over gets logarithms that cancel. A variance is at most about
            // 2³⁰, so it stays positive with the noise added.
            let den = integer_keys::<S>(is_textured.select(sigma1_sq, zero) + NOISE_Q16);
            let first = self.numerator_arguments(simd, variances, 0);
            let second = self.numerator_arguments(simd, variances, lanes / 2);
            let lower = real_keys::<S>(first[1], second[1]);
            let least = sigma2_sq.min(S::i32s::from_slice(simd, variances[2]));
            let upper = (is_textured & least.simd_gt(zero))
                .select(real_keys::<S>(first[0], second[0]), lower);
            for (keys, vector) in keys.iter_mut().zip([den, upper, lower]) {
                vector.store_slice(&mut keys[stored..][..lanes]);
            }
            stored += lanes;
        }

        let whole = stored.next_multiple_of(WIDEST_GROUP);
        let mut totals = [0; 3];
        for (total, keys) in totals.iter_mut().zip(keys) {
            keys[stored..][..WIDEST_GROUP].fill(NOISE_KEY);
            *total = self.logarithms.total(simd, &keys[..whole]);
        }
        let [den, upper, lower] = totals.map(i64::from);
        Sums {
            num_log_q11: upper - lower,
            den_log_q11: den - whole as i64 * i64::from(self.logarithms.look_up(NOISE_KEY)),
            flat_variance_q16: (i64::from(flat_high.reduce_sum()) << 16)
                + i64::from(flat_low.reduce_sum()),
            flat_count: i64::from(flat_count.reduce_sum()) - (padded - width) as i64,
        }
    }

    /// For half a vector of pixels, from `first` on. Where a pixel counts, both are integers under
    /// 2⁴⁵, as the gain's square is at most 10⁴, so they add exactly.
    #[inline(always)]
    fn numerator_arguments<S: Simd>(
        &self,
        simd: S,
        variances: [&[i32]; 3],
        first: usize,
    ) -> [S::f64s; 2] {
        let sigma1_sq = S::f64s::from_fn(simd, |lane| variances[0][first + lane].into());
        let sigma2_sq = S::f64s::from_fn(simd, |lane| variances[1][first + lane].into());
        let sigma12 = S::f64s::from_fn(simd, |lane| variances[2][first + lane].into());
        let gain = sigma12 / (sigma1_sq + EPSILON_Q16);
        let noise = (sigma2_sq - gain * sigma12).max(0.0).trunc() + f64::from(NOISE_Q16);
        let gain = gain.min(self.gain_limit);
        [(gain * gain * sigma1_sq).trunc() + noise, noise]
    }
}
