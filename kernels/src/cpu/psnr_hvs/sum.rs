//! The one sequential binary32 sum, a block at a time.
//!
//! The terms are finite and not negative. While the sum stays in one binade, its bit pattern counts
//! units in the last place, and an addition raises it by a count that depends only on the term and,
//! through ties, on the pattern's parity. So a block's 64 additions raise it as they raise the
//! binade's first value of the same parity. Those two trials run for all of a group's blocks at
//! once. A block that would leave the binade is added term by term.

use fearless_simd::f32x16;
use fearless_simd::prelude::*;

use super::blocks::{GROUP, Group};

const BINADE_VALUES: u32 = 1 << 23;

/// `sum`, after adding the terms of the group's first `count` blocks in order.
#[inline(always)]
pub(super) fn add_group<S: Simd>(simd: S, sum: f32, terms: &Group<f32>, count: usize) -> f32 {
    let (mut bits, mut next) = (sum.to_bits(), 0);
    while next < count {
        let binade = bits - bits % BINADE_VALUES;
        let [from_even, from_odd] = trials(simd, binade, terms);
        while next < count {
            let block = next;
            next += 1;
            let rise = if bits % 2 == 0 { from_even[block] } else { from_odd[block] };
            // A trial starts no higher than the sum, so if the sum stays inside, the trial did.
            if bits + rise >= binade + BINADE_VALUES {
                bits = add_block(f32::from_bits(bits), terms, block).to_bits();
                break;
            }
            bits += rise;
        }
    }
    f32::from_bits(bits)
}

/// How far each block raises the bit patterns `binade` and `binade + 1`.
#[inline(always)]
fn trials<S: Simd>(simd: S, binade: u32, terms: &Group<f32>) -> [[u32; GROUP]; 2] {
    let mut even = f32x16::splat(simd, f32::from_bits(binade));
    let mut odd = f32x16::splat(simd, f32::from_bits(binade + 1));
    for terms in &terms.0 {
        let terms = f32x16::from_slice(simd, terms);
        even += terms;
        odd += terms;
    }
    [(even.to_bits() - binade).to_array(), (odd.to_bits() - (binade + 1)).to_array()]
}

fn add_block(sum: f32, terms: &Group<f32>, block: usize) -> f32 {
    terms.0.iter().fold(sum, |sum, terms| sum + terms[block])
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Level;
    use crate::cpu::level::{Isa, vectorized};

    #[test]
    fn gives_the_sequential_sum_through_ties_and_binades() {
        let mut state = 1u32;
        let mut random = |below: u32| {
            state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
            (state >> 8) % below
        };
        for isa in Level::ALL.iter().filter_map(|&level| Isa::detect(level)) {
            for start in [0.0, 1.0, 8_300_000.0, 16_700_000.0, 1e9] {
                // Quarters tie often once the sum's last place is 1 or 2.
                for (unit, range) in [(0.25, 8), (0.25, 4096), (1e-3, 1 << 24), (0.0, 1)] {
                    let mut sum: f32 = start;
                    for count in (1..=GROUP).cycle().take(200) {
                        let mut terms = Group::default();
                        terms.0.as_flattened_mut().fill_with(|| random(range) as f32 * unit);
                        let expected = (0..count).fold(sum, |sum, at| add_block(sum, &terms, at));
                        sum = vectorized!(isa, simd => add_group(simd, sum, &terms, count));
                        assert_eq!(sum.to_bits(), expected.to_bits(), "{isa:?} {start} {range}");
                    }
                }
            }
        }
    }
}
