//! Bilinear reduction to half size, as `float_motion` does it under `motion_add_scale1`.
//!
//! A side of n samples becomes ⌈n/2⌉. With binary32 weights `dx` and `dy`, an output is
//!
//! ```text
//! ((((1−dy)·(1−dx))·top_left + ((1−dy)·dx)·top_right) + (dy·(1−dx))·bottom_left) + (dy·dx)·bottom_right
//! ```
//!
//! with every operation rounded to binary32.

/// Where one output column, or row, reads its input.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Position {
    pub before: u32,
    /// `before + 1`, or `before` where the position is a whole number.
    pub after: u32,
    /// The weight of `after`: `dx` or `dy`.
    pub weight: f32,
}

/// The positions for a side of `length` samples.
///
/// None needs a border rule. From a length of 2, the ratio is at least 1.5, which keeps every
/// position a quarter of a sample inside the side; rounding moves it by less than 2⁻⁸.
pub fn positions(length: usize) -> Vec<Position> {
    let halved = length.div_ceil(2);
    let ratio = length as f32 / halved as f32;
    let position = |index: usize| {
        let centre = ((index as f64 + 0.5) * f64::from(ratio) - 0.5) as f32;
        let before = centre.floor();
        Position { before: before as u32, after: centre.ceil() as u32, weight: centre - before }
    };
    (0..halved).map(position).collect()
}

#[cfg(test)]
mod tests {
    use twinproof::Format;

    #[test]
    fn no_position_leaves_its_side() {
        for length in 2..=Format::MAX_SIDE {
            let positions = super::positions(length);
            let (first, last) = (positions[0], positions[positions.len() - 1]);
            assert!(first.before == 0 && first.weight >= 0.25, "{length}");
            assert_eq!(last.after as usize, length - 1);
        }
    }
}
