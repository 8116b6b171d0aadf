//! The sum of a scale's largest banding values, which the reference takes in binary64.

use std::ops::Range;

/// Whether `sum`, of binary32 terms that are each 0 or at least `least`, is free of rounding in
/// every order. It may itself have been taken in any order.
///
/// With 2ᵉ ≤ `least`, each term is a multiple of 2ᵉ⁻²³, so sums are exact up to 2ᵉ⁺³⁰. No term is
/// negative, so a partial sum past that limit would have left the total at the limit or above.
/// A banding value that is not 0 is at least ½, which makes the limit at least 2²⁹.
#[inline]
pub fn sum_is_exact(sum: f64, least: f32) -> bool {
    const EXPONENT: u32 = 0xff << 23;
    let binade = f32::from_bits(least.max(0.5).to_bits() & EXPONENT);
    sum < f64::from(binade) * f64::from(1 << 30)
}

/// Moves the `count` largest of a plane's values to its start, in the order that the reference sums
/// them in: that of Hoare's FIND for position `count`, descending, from raster order.
///
/// `begin_round` is given the values, a round's range and its pivot. It may make the round's first
/// swaps, and returns the range that neither scan has passed, which must not be empty.
#[inline(always)]
pub fn find_with(
    values: &mut [f32],
    count: usize,
    mut begin_round: impl FnMut(&mut [f32], Range<usize>, f32) -> Range<usize>,
) {
    let mut open = 0..values.len();
    while open.len() > 1 && open.contains(&count) {
        let pivot = values[count];
        // All before `front` are at least the pivot, and all from `back` at most.
        let Range { start: mut front, end: mut back } = begin_round(values, open.clone(), pivot);
        while front < back {
            front += values[front..].iter().take_while(|&&value| value > pivot).count();
            back -= values[..back].iter().rev().take_while(|&&value| value < pivot).count();
            if front < back {
                values.swap(front, back - 1);
                (front, back) = (front + 1, back - 1);
            }
        }
        if back <= count {
            // No value is negative, so after a pivot of 0 only zeros are left to move.
            if pivot == 0.0 {
                return;
            }
            open.start = front;
        }
        if count < front {
            open.end = back;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_limit_follows_the_least_term() {
        let limit = f64::from(1 << 29);
        assert!(sum_is_exact(limit.next_down(), 0.0) && !sum_is_exact(limit, 0.99));
        assert!(sum_is_exact(limit, 1.0) && !sum_is_exact(8.0 * limit, 7.9));
    }

    #[test]
    fn find_selects_the_largest_of_every_short_list() {
        for code in 0..4u32.pow(6) {
            let values: [f32; 6] = std::array::from_fn(|at| (code >> (2 * at) & 3) as f32);
            let mut sorted = values;
            sorted.sort_by(|a, b| b.total_cmp(a));
            for count in 1..=6 {
                let mut found = values;
                find_with(&mut found, count, |_, open, _| open);
                found[..count].sort_by(|a, b| b.total_cmp(a));
                assert_eq!(found[..count], sorted[..count], "{values:?}");
            }
        }
    }
}
