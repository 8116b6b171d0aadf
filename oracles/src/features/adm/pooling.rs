//! Sums of cubes in fixed point. The square, the cube and each row's sum are all shifted, by
//! amounts that grow with the band so that the total fits in 64 bits.

use super::masking::{COARSER_GAINED_BITS, FINEST_WEIGHT_BITS};
use super::scale::Scale;
use super::scores::Part;
use super::wavelet::FRACTION_BITS;
use crate::number::{Arithmetic, F32, F64};
use crate::run::{Plane, Run};

struct Shifts {
    square: u32,
    cube: u32,
    row: u32,
    /// Fractional bits of what is cubed.
    fraction: u32,
}

impl Shifts {
    fn new(scale: &Scale, part: Part, band: usize) -> Self {
        let bits = |count: usize| count.next_power_of_two().ilog2();
        let (columns, rows, fraction) = (&scale.columns, &scale.rows, FRACTION_BITS[scale.index]);
        let (across, down) = (bits(columns.length), bits(rows.length));
        let diagonal = u32::from(band == 2);
        let (square, cube, row, gained) = match (part, scale.index) {
            (Part::Den, 0) => (0, 0, bits(scale.scored_area()).saturating_sub(20), 0),
            (Part::Den, index) => {
                ([31, 30, 31][index - 1], bits(columns.scored.len()), bits(rows.scored.len()), 0)
            }
            (_, 0) => (29 + diagonal, across + diagonal - 4, down, FINEST_WEIGHT_BITS[band]),
            _ => (30, across, down, COARSER_GAINED_BITS),
        };
        Self { square, cube, row, fraction: fraction + gained }
    }

    /// How many units of the total make one.
    fn units(&self) -> f64 {
        let shifted = self.square + self.cube + self.row;
        (1u128 << (3 * self.fraction)) as f64 / (1u128 << shifted) as f64
    }
}

/// A row of the reference's cubes. They are weighted only after they are summed.
pub fn original_row(
    run: &Run,
    scale: &Scale,
    band: usize,
    y: usize,
    original: &[Plane<i64>; 3],
) -> i64 {
    let shifts = Shifts::new(scale, Part::Den, band);
    // The square's rounding term is a whole unit: a second half.
    let bias = 1 << shifts.square >> 1;
    let cubes = original[band].row(y)[scale.columns.scored.clone()].iter().map(|&value| {
        let square = run.round_shift("den.square_shift", value * value + bias, shifts.square);
        run.round_shift("den.cube_shift", square * value.abs(), shifts.cube)
    });
    let (sites, at) = ([Part::Den.sum_site(), "den.row_shift"], scale.at(band, (0, y)));
    run.shifted_sum::<u64>(sites, &cubes.collect::<Vec<_>>(), shifts.row, at)
}

/// A row of the cubes of what `magnitudes` have above their `thresholds`.
pub fn masked_row(
    run: &Run,
    scale: &Scale,
    (part, band): (Part, usize),
    y: usize,
    magnitudes: impl Iterator<Item = i64>,
    thresholds: &[i64],
) -> i64 {
    let shifts = Shifts::new(scale, part, band);
    // At scale 0 the thresholds are Q17.
    let alignment = if scale.index == 0 { shifts.fraction - 17 } else { 0 };
    let positions = scale.columns.scored.clone().zip(magnitudes.zip(thresholds));
    let cubes = positions.map(|(x, (magnitude, threshold))| {
        let at = scale.at(band, (x, y));
        let excess = magnitude - (threshold << alignment);
        let excess = run.hold::<i32>("masked.excess_i32", excess, at).max(0);
        let square = run.round_shift("masked.square_shift", excess * excess, shifts.square);
        let square = run.hold::<i32>("masked.square_i32", square, at);
        run.round_shift("masked.cube_shift", square * excess, shifts.cube)
    });
    let (sites, at) = ([part.sum_site(), "masked.row_shift"], scale.at(band, (0, y)));
    run.shifted_sum::<i64>(sites, &cubes.collect::<Vec<_>>(), shifts.row, at)
}

/// A band's total, as a sum of weighted cubes on the 8-bit scale.
pub fn to_real<A: Arithmetic>(
    run: &Run,
    scale: &Scale,
    (part, band): (Part, usize),
    total: i128,
    weight: f32,
) -> F32<A> {
    let units = Shifts::new(scale, part, band).units();
    let wide = F64::<A>::from_integer(total) / units;
    run.after_pixel_work(match (part, scale.index) {
        (Part::Den, _) => {
            run.store("den.store", wide * run.pow("den.pow", F32::from(weight).wide(), 3.0))
        }
        (_, 0) => run.store("masked.store", wide),
        _ => run.store("masked.store", F32::from_integer(total) / units as f32),
    })
}
