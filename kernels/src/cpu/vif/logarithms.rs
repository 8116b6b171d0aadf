//! Sums of the reference's table logarithms, with hardly a lookup.
//!
//! The reference looks a logarithm up by its argument's leading 16 bits. Those are the exponent and
//! the 15 leading fraction bits of a *key*, which is laid out as a binary32 number. Read as an
//! integer, a key is a logarithm in Q23 that is linear between powers of two. A polynomial adds the
//! rest, and the table's Q11 is the sum's leading bits. Only a sum near a step is looked up.
//!
//! How near is found by trying every entry. So nothing rests on the polynomial's accuracy, or on the
//! library that made the table.

use fearless_simd::prelude::*;

use crate::cpu::level::{Isa, vectorized};
use crate::host::vif::{LOG_ENTRIES, log2_table_q11};

/// Keys come in whole groups of this many vectors, whose polynomials overlap in time.
const GROUP: usize = 4;
/// The keys of a group at the widest level.
pub const WIDEST_GROUP: usize = 16 * GROUP;

const FRACTION: u32 = 0x007f_ff00;
const ONE: u32 = 1f32.to_bits();
/// From Q23 to Q11.
const SHIFT: u32 = 12;
const STEP: u32 = 1 << SHIFT;
/// Binary32 numbers just above this are one unit of Q23 apart.
const ORIGIN: f32 = 2048.0;

/// 2¹¹·(log₂(1.5 + t) − 0.5 − t) for |t| ≤ 0.5, by Chebyshev interpolation.
const EXCESS_Q11: [f32; DEGREE + 1] = [
    174.0032, -78.24182, -656.5857, 291.8931, -145.9544, 76.73137, -42.577988, 30.25013, -17.747353,
];
const DEGREE: usize = 8;
/// The table rounds to nearest, after `log2f` has rounded to Q20.
const ROUNDING_Q11: f32 = 0.5 + 1.0 / 1024.0;

pub struct Logarithms {
    table_q11: Vec<u16>,
    /// A sum within this many units of Q23 from a step is looked up. It is a power of two.
    doubt: u32,
}

impl Logarithms {
    pub fn new(isa: Isa) -> Self {
        Self::of_table(isa, log2_table_q11())
    }

    fn of_table(isa: Isa, table_q11: Vec<u16>) -> Self {
        let mut logarithms = Self { table_q11, doubt: 1 };
        // From half a step on, every key is looked up.
        while !vectorized!(isa, simd => logarithms.gives_every_entry(simd)) {
            logarithms.doubt *= 2;
        }
        logarithms
    }

    #[inline(always)]
    fn gives_every_entry<S: Simd>(&self, simd: S) -> bool {
        let mut is_right = true;
        for first in (0..LOG_ENTRIES).step_by(S::u32s::LEN) {
            let keys = S::u32s::from_fn(simd, |lane| ONE | ((first + lane) as u32) << 8);
            let [sums] = self.sums_q23(simd, [keys]);
            for (&key, &sum) in keys.as_slice().iter().zip(sums.as_slice()) {
                is_right &= sum % STEP < 2 * self.doubt || sum >> SHIFT == self.look_up(key);
            }
        }
        is_right
    }

    /// The logarithm in Q11, plus a constant.
    pub fn look_up(&self, key: u32) -> u32 {
        let entry = u32::from(self.table_q11[(key & FRACTION) as usize >> 8]) - (15 << 11);
        ((key & 0xff80_0000).wrapping_add(ORIGIN.to_bits()) >> SHIFT) + entry
    }

    /// The sums are raised by the doubt, so that those near a step lie just above it.
    #[inline(always)]
    fn sums_q23<S: Simd, const N: usize>(&self, simd: S, keys: [S::u32s; N]) -> [S::u32s; N] {
        let constant = EXCESS_Q11[0] + ROUNDING_Q11 + self.doubt as f32 / STEP as f32 + ORIGIN;
        let mut excess = [S::f32s::splat(simd, EXCESS_Q11[DEGREE]); N];
        let mut offsets = excess;
        for (offset, &key) in offsets.iter_mut().zip(&keys) {
            *offset = S::f32s::from_bits((key & FRACTION) | ONE) - 1.5;
        }
        for power in (0..DEGREE).rev() {
            let coefficient = if power == 0 { constant } else { EXCESS_Q11[power] };
            for (excess, &offset) in excess.iter_mut().zip(&offsets) {
                *excess = excess.mul_add(offset, coefficient);
            }
        }
        let mut sums = keys;
        for (sum, excess) in sums.iter_mut().zip(&excess) {
            *sum = (*sum & !0xff) + excess.to_bits();
        }
        sums
    }

    /// The sum of [`Self::look_up`] over `keys`, which are whole groups, modulo 2³².
    #[inline(always)]
    pub fn total<S: Simd>(&self, simd: S, keys: &[u32]) -> u32 {
        let lanes = S::u32s::LEN;
        let clear_of_doubt = STEP - 2 * self.doubt;
        let (mut total, mut correction) = (S::u32s::splat(simd, 0), 0_u32);
        for keys in keys.chunks_exact(GROUP * lanes) {
            let mut group = [total; GROUP];
            for (vector, keys) in group.iter_mut().zip(keys.chunks_exact(lanes)) {
                *vector = S::u32s::from_slice(simd, keys);
            }
            let sums = self.sums_q23(simd, group);
            let mut is_sure = S::mask32s::splat(simd, true);
            for sum in sums {
                total += sum >> SHIFT;
                is_sure &= (sum & clear_of_doubt).simd_ne(0);
            }
            if is_sure.all_true() {
                continue;
            }
            let (mut doubtful, mut stored) = (0, [0; WIDEST_GROUP]);
            for (vector, &sum) in sums.iter().enumerate() {
                doubtful |= (sum & clear_of_doubt).simd_eq(0).to_bitmask() << (vector * lanes);
                sum.store_slice(&mut stored[vector * lanes..][..lanes]);
            }
            while doubtful != 0 {
                let at = doubtful.trailing_zeros() as usize;
                correction = correction
                    .wrapping_add(self.look_up(keys[at]))
                    .wrapping_sub(stored[at] >> SHIFT);
                doubtful &= doubtful - 1;
            }
        }
        total.reduce_sum().wrapping_add(correction)
    }
}

/// The key of a positive integer. Clearing the first bit below the leading 16 stops the
/// conversion's rounding from carrying into them.
#[inline(always)]
pub fn integer_keys<S: Simd>(value: S::i32s) -> S::u32s {
    (value & !(value >> 16)).to_float::<S::f32s>().to_bits()
}

/// The keys of two vectors in turn. Between 2 and 2⁵⁰ they differ from [`integer_keys`] by a constant.
#[inline(always)]
pub fn real_keys<S: Simd>(first: S::f64s, second: S::f64s) -> S::u32s {
    first.bitcast::<S::u32s>().unzip_high(second.bitcast::<S::u32s>()) << 3
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cpu::Level;

    #[inline(always)]
    fn log_q11<S: Simd>(simd: S, logarithms: &Logarithms, value: i32) -> u32 {
        let key = integer_keys::<S>(S::i32s::splat(simd, value)).as_slice()[0];
        logarithms.total(simd, &[key; WIDEST_GROUP]) / WIDEST_GROUP as u32
    }

    #[test]
    fn totals_are_those_of_any_table_even_where_binary32_rounds_up() {
        let mut skewed = log2_table_q11();
        skewed[12_345] += 1;
        for isa in Level::ALL.iter().copied().filter_map(Isa::detect) {
            assert!(Logarithms::new(isa).doubt < 8, "{isa:?} looks up too much");
            for table in [log2_table_q11(), skewed.clone()] {
                let logarithms = Logarithms::of_table(isa, table.clone());
                let constant = logarithms.look_up(ONE);
                for (fraction, &entry) in table.iter().enumerate() {
                    let shift = 2 + fraction as u32 % 14;
                    let all_ones_below = (((LOG_ENTRIES + fraction + 1) << shift) - 1) as i32;
                    let found =
                        vectorized!(isa, simd => log_q11(simd, &logarithms, all_ones_below));
                    assert_eq!(found - constant, u32::from(entry) + (shift << 11), "{fraction}");
                }
            }
        }
    }
}
