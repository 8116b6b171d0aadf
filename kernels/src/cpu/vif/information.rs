//! The information at each pixel, from its variances.
//!
//! With noise n, gain g = σ₁₂ / (σ₁² + ε) and residual v = ⌊max(σ₂² − g·σ₁₂, 0)⌋, a textured pixel
//! adds log(σ₁² + n) − log n to the denominator, and log(⌊min(g, limit)²·σ₁²⌋ + v + n) − log(v + n)
//! to the numerator. The gain's steps are in binary64.
//!
//! The reference looks a logarithm up by its argument's leading 16 bits. Those are a float's
//! exponent and 15 leading fraction bits: its *key*. The key shifted down by 4 is a logarithm in
//! Q11 that is linear between powers of two, and is summed in vectors. What the reference's table
//! adds to that fits a byte, so the lookups need half the cache.

use fearless_simd::prelude::*;

use super::taps::low_halves;
use super::tile::{TILE_WIDTH, Variances, position};
use crate::host::vif::{EPSILON_Q16, LOG_ENTRIES, NOISE_Q16, Sums, log2_table_q11};

pub struct Information {
    gain_limit: f64,
    /// How far each entry of the table is above the chord; the first is 0. The unused upper half
    /// lets any 16-bit number index it.
    excess_q11: Box<[u8; 2 * LOG_ENTRIES]>,
}

/// The table entries that a row needs: the denominator's beside a 0, and the numerator's two.
#[repr(align(64))]
pub struct Keys(pub [[[u16; 2]; TILE_WIDTH]; 2]);

/// The binary32 key of the noise.
const NOISE_KEY: u32 = (NOISE_Q16 as f32).to_bits() >> 8;

impl Information {
    pub fn new(gain_limit: f64) -> Self {
        let mut excess_q11 = Box::new([0; 2 * LOG_ENTRIES]);
        for (fraction, log_q11) in log2_table_q11().into_iter().enumerate() {
            // log₂(1 + f) − f lies between 0 and 0.087, which is 177 in Q11.
            excess_q11[fraction] = (usize::from(log_q11) - (15 << 11) - (fraction >> 4)) as u8;
        }
        Self { gain_limit, excess_q11 }
    }

    /// The sums over the first `width` columns.
    #[inline(always)]
    pub fn of_row<S: Simd>(
        &self,
        simd: S,
        row: &mut Variances,
        width: usize,
        keys: &mut Keys,
    ) -> Sums {
        let lanes = S::i32s::LEN;
        let padded = width.next_multiple_of(2 * lanes).min(TILE_WIDTH);
        let [reference, distorted, shared] = &mut row.0;
        for x in width..padded {
            (reference[position::<S>(x)], distorted[position::<S>(x)]) = (0, 0);
        }

        // Every term is under 2¹⁶ and a row has under 2¹⁵ of them, so no total overflows.
        let zero = S::i32s::splat(simd, 0);
        let [mut num, mut den, mut flat_low, mut flat_high, mut textured] = [zero; 5];
        let mut stored = 0;
        for at in (0..padded).step_by(lanes) {
            let sigma1_sq = S::i32s::from_slice(simd, &reference[at..at + lanes]);
            let sigma2_sq = S::i32s::from_slice(simd, &distorted[at..at + lanes]).max(zero);
            let is_textured = sigma1_sq.simd_gt(NOISE_Q16 - 1);
            let flat_variance = is_textured.select(zero, sigma2_sq);
            flat_low += flat_variance & 0xffff;
            flat_high += flat_variance >> 16;
            if !is_textured.any_true() {
                continue;
            }
            textured -= is_textured.to_vector();

            // A variance of 0 adds nothing to the denominator. A covariance of 0 makes the gain 0
            // and the numerator's logarithms equal, as if the pixel had been passed over.
            let sigma1_sq = is_textured.select(sigma1_sq, zero);
            let sigma12 = S::i32s::from_slice(simd, &shared[at..at + lanes]).max(zero);
            let sigma12 = (is_textured & sigma2_sq.simd_gt(zero)).select(sigma12, zero);
            let den_key = integer_key::<S>(sigma1_sq + NOISE_Q16);
            let [upper, lower] = self.numerator_keys::<S>([sigma1_sq, sigma2_sq, sigma12]);
            den += ((den_key - NOISE_KEY) >> 4).cast_signed();
            num += ((upper >> 4) - (lower >> 4)).cast_signed();
            let pairs =
                [low_halves::<S>(den_key, zero.cast_unsigned()), low_halves::<S>(upper, lower)];
            for (keys, &pair) in keys.0.iter_mut().zip(&pairs) {
                let out = keys[stored..stored + lanes].as_flattened_mut();
                (pair & (LOG_ENTRIES as u16 - 1)).store_slice(out);
            }
            stored += lanes;
        }

        let [den_excess, upper_excess, lower_excess] = self.total_excess(keys, stored);
        Sums {
            num_log_q11: i64::from(num.reduce_sum()) + upper_excess - lower_excess,
            den_log_q11: i64::from(den.reduce_sum()) + den_excess,
            flat_variance_q16: (i64::from(flat_high.reduce_sum()) << 16)
                + i64::from(flat_low.reduce_sum()),
            flat_count: width as i64 - i64::from(textured.reduce_sum()),
        }
    }

    /// The binary64 keys of the numerator's two logarithms, from variances that are not negative.
    #[inline(always)]
    fn numerator_keys<S: Simd>(
        &self,
        [sigma1_sq, sigma2_sq, sigma12]: [S::i32s; 3],
    ) -> [S::u32s; 2] {
        let [even1, odd1] = to_binary64::<S>(sigma1_sq);
        let [even2, odd2] = to_binary64::<S>(sigma2_sq);
        let [even12, odd12] = to_binary64::<S>(sigma12);
        let even = self.numerator_arguments::<S>(even1, even2, even12);
        let odd = self.numerator_arguments::<S>(odd1, odd2, odd12);
        [real_keys::<S>(even[0], odd[0]), real_keys::<S>(even[1], odd[1])]
    }

    /// Both are integers under 2⁴⁵, as the gain's square is at most 10⁴, so they add exactly.
    #[inline(always)]
    fn numerator_arguments<S: Simd>(
        &self,
        sigma1_sq: S::f64s,
        sigma2_sq: S::f64s,
        sigma12: S::f64s,
    ) -> [S::f64s; 2] {
        let gain = sigma12 / (sigma1_sq + EPSILON_Q16);
        let noise = (sigma2_sq - gain * sigma12).max(0.0).trunc() + f64::from(NOISE_Q16);
        let gain = gain.min(self.gain_limit);
        [(gain * gain * sigma1_sq).trunc() + noise, noise]
    }

    /// Compiled for the baseline, since scalar loads are faster here than gathers.
    #[inline(never)]
    fn total_excess(&self, keys: &Keys, count: usize) -> [i64; 3] {
        let excess = |key: u16| i64::from(self.excess_q11[usize::from(key)]);
        let pixels = keys.0[0][..count].iter().zip(&keys.0[1]);
        pixels.fold([0; 3], |totals, (&[den, _], &[upper, lower])| {
            [totals[0] + excess(den), totals[1] + excess(upper), totals[2] + excess(lower)]
        })
    }
}

/// The binary32 key of a positive integer. A variance is at most about 2³⁰, so it stays positive
/// with the noise added. Clearing the first bit below the leading 16 stops the conversion's
/// rounding from carrying into them.
#[inline(always)]
fn integer_key<S: Simd>(value: S::i32s) -> S::u32s {
    (value & !(value >> 16)).to_float::<S::f32s>().to_bits() >> 8
}

/// The keys of the even and the odd lanes, in lane order.
#[inline(always)]
fn real_keys<S: Simd>(even: S::f64s, odd: S::f64s) -> S::u32s {
    const HIGH: u64 = 0xffff_ffff << 32;
    ((even.to_bits() >> 32) | (odd.to_bits() & HIGH)).bitcast::<S::u32s>() >> 5
}

/// The even and the odd lanes, which are not negative, through the fraction bits of 2⁵².
#[inline(always)]
fn to_binary64<S: Simd>(value: S::i32s) -> [S::f64s; 2] {
    const OFFSET: f64 = (1u64 << 52) as f64;
    let both: S::u64s = value.bitcast();
    [
        S::f64s::from_bits((both & 0xffff_ffff) | OFFSET.to_bits()) - OFFSET,
        S::f64s::from_bits((both >> 32) | OFFSET.to_bits()) - OFFSET,
    ]
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cpu::Cpu;
    use crate::cpu::level::vectorized;

    fn key_of<S: Simd>(simd: S, value: i32) -> u32 {
        integer_key::<S>(S::i32s::splat(simd, value)).as_slice()[0]
    }

    #[test]
    fn keys_give_the_tables_logarithm_even_where_binary32_rounds_up() {
        let isa = Cpu::best().unwrap().isa;
        let (table, information) = (log2_table_q11(), Information::new(100.0));
        for (fraction, &log_q11) in table.iter().enumerate() {
            for shift in 2..=15 {
                let all_ones_below = ((LOG_ENTRIES + fraction + 1) << shift) - 1;
                let key = vectorized!(isa, simd => key_of(simd, all_ones_below as i32));
                let excess = information.excess_q11[key as usize % LOG_ENTRIES];
                let found = (key >> 4) - (127 << 11) + u32::from(excess);
                assert_eq!(found, u32::from(log_q11) + (shift << 11), "{all_ones_below}");
            }
        }
    }
}
