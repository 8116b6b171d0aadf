//! The reference's binary64 sum of binary32 squares, in raster order, from the runs' exact totals.
//!
//! Up to 2⁵³ nothing rounds, and only 16-bit frames can get further. A square is 0 or 1 modulo 4,
//! also once it is rounded to binary32. So from 2⁵³ to 2⁵⁵, a sum that is a multiple of 4 stays
//! one, and loses exactly the low bit of each square: where the spacing is 2 that bit is a tie,
//! which goes down to the even significand, and where it is 4 the bit is under half. That covers
//! any 3840x2160 frame. A run that neither rule covers is added term by term.

use twinproof::Format;

use super::{Magnitudes, RUN, Tally};
use crate::cpu::workers::strips;

/// One sample value on the 8-bit scale of the float features.
pub fn unit(format: Format) -> f64 {
    1.0 / f64::from(1 << (format.depth() - 8))
}

/// The sum over the first `count` magnitudes, given the [`Square::Binary32`](super::Square)
/// tally of each run.
pub fn ordered_sum(magnitudes: Magnitudes<'_>, count: usize, tallies: &[Tally]) -> f64 {
    // Always a binary64 value, and at most 2⁶⁰.
    let mut sum = 0;
    for (run, tally) in strips(count, RUN).zip(tallies) {
        let exact = sum + tally.squares;
        sum = if exact <= 1 << 53 {
            exact
        } else if sum >= 1 << 53 && exact <= 1 << 55 && sum.is_multiple_of(4) {
            exact - tally.odd_squares
        } else {
            magnitudes.words(run).fold(sum as f64, add_square) as u64
        };
    }
    sum as f64
}

fn add_square(sum: f64, magnitude: u16) -> f64 {
    sum + f64::from(f32::from(magnitude) * f32::from(magnitude))
}

#[cfg(test)]
mod tests {
    use twinproof::{Frame, Layout};

    use super::*;
    use crate::Level;
    use crate::cpu::level::Isa;
    use crate::cpu::squares::Square;

    #[test]
    fn past_the_limit_every_square_loses_just_its_low_bit() {
        for magnitude in 0..=u16::MAX {
            let square = add_square(0.0, magnitude) as u64;
            assert_eq!(square % 2 == 1, magnitude % 2 == 1 && magnitude < 1 << 12);
            for sum in [1 << 53, (1 << 53) + 4, (1 << 54) - 4, 1 << 54, (1u64 << 54) + 4] {
                assert_eq!(add_square(sum as f64, magnitude) as u64, sum + (square & !1));
            }
        }
    }

    /// The first tally stands for all that came before, which puts each rule within reach.
    #[test]
    fn each_rule_gives_the_sum_in_order() {
        let format = Format::new(1001, 150, Layout::Yuv400, 16).unwrap();
        let count = format.samples();
        let frame = Frame::from_fn(format, |_, x, y| (x * x * 7919 + y * 104_729) as u16).unwrap();
        let magnitudes = Magnitudes::Samples(&frame);
        for isa in Level::ALL.iter().filter_map(|&level| Isa::detect(level)) {
            let mut tallies: Vec<Tally> = strips(count, RUN)
                .map(|run| magnitudes.tally(isa, run, Square::Binary32))
                .collect();
            for start in [0, (1 << 53) - (1 << 46), (1 << 53) - 3, 1 << 53] {
                tallies[0] = Tally { squares: start, ..Tally::default() };
                let expected = magnitudes.words(RUN..count).fold(start as f64, add_square);
                assert_eq!(ordered_sum(magnitudes, count, &tallies), expected, "{start}");
            }
        }
    }
}
