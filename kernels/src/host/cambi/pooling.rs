//! The sum of a scale's largest banding values, which the reference takes in binary64.

/// Whether `sum`, of binary32 terms that are each 0 or at least `least`, is free of rounding in
/// every order. It may itself have been taken in any order.
///
/// With 2ᵉ ≤ `least`, each term is a multiple of 2ᵉ⁻²³, so sums are exact up to 2ᵉ⁺³⁰. No term is
/// negative, so a partial sum past that limit would have left the total at the limit or above.
/// A banding value that is not 0 is at least ½, which makes the limit at least 2²⁹.
pub fn sum_is_exact(sum: f64, least: f32) -> bool {
    const EXPONENT: u32 = 0xff << 23;
    let binade = f32::from_bits(least.max(0.5).to_bits() & EXPONENT);
    sum < f64::from(binade) * f64::from(1 << 30)
}

/// The sum of the `count` largest of a plane's values, in the order that the reference leaves them
/// in: that of Hoare's FIND for position `count`, descending, from raster order.
pub fn ordered_top_sum(values: &mut [f32], count: usize) -> f64 {
    let mut open = 0..values.len();
    while open.len() > 1 && open.contains(&count) {
        let pivot = values[count];
        // All before `front` are at least the pivot, and all from `back` at most.
        let (mut front, mut back) = (open.start, open.end);
        while front < back {
            front += values[front..].iter().take_while(|&&value| value > pivot).count();
            back -= values[..back].iter().rev().take_while(|&&value| value < pivot).count();
            if front < back {
                values.swap(front, back - 1);
                (front, back) = (front + 1, back - 1);
            }
        }
        if back <= count {
            open.start = front;
        }
        if count < front {
            open.end = back;
        }
    }
    values[..count].iter().fold(0.0, |sum, &value| sum + f64::from(value))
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
                let expected = f64::from(sorted[..count].iter().sum::<f32>());
                assert_eq!(ordered_top_sum(&mut values.clone(), count), expected, "{values:?}");
            }
        }
    }
}
