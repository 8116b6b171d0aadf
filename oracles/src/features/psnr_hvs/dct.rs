//! Daala's integer 8x8 DCT-II. It is built from reversible steps: butterflies in which one output
//! is halved, and rotations made of three shears.

use std::array::from_fn;

use crate::run::{At, Run};

/// In raster order.
pub type Block = [i64; 64];

/// Each rotation's three shears, as signed factors with their fractional bits.
const ROTATIONS: [[(i64, u32); 3]; 5] = [
    [(-13573, 15), (11585, 14), (-13573, 15)],
    [(-21895, 15), (15137, 14), (-21895, 15)],
    [(19195, 15), (11585, 14), (-7489, 13)],
    [(3227, 15), (-6393, 15), (3227, 15)],
    [(2485, 13), (-18205, 15), (2485, 13)],
];

pub struct Dct {
    factors: Vec<i64>,
}

impl Dct {
    pub fn new(run: &Run) -> Self {
        let factors = ROTATIONS.as_flattened().iter().map(|&(factor, _)| factor);
        Self { factors: run.table("dct.factors", factors) }
    }

    pub fn transform(&self, run: &Run, samples: &Block, at: At) -> Block {
        self.columns_to_rows(run, &self.columns_to_rows(run, samples, at), at)
    }

    fn columns_to_rows(&self, run: &Run, block: &Block, at: At) -> Block {
        let mut transformed = [0; 64];
        for (column, row) in transformed.chunks_exact_mut(8).enumerate() {
            row.copy_from_slice(&self.eight_points(run, from_fn(|k| block[8 * k + column]), at));
        }
        transformed
    }

    /// Halving rounds towards zero.
    fn eight_points(&self, run: &Run, x: [i64; 8], at: At) -> [i64; 8] {
        let rotate = |rotation: usize, a: i64, b: i64| {
            let shear = |step: usize, value: i64| {
                let factor = self.factors[3 * rotation + step];
                let product = run.hold::<i32>("dct.product_i32", value * factor.abs(), at);
                factor.signum() * run.round_shift("dct.shift", product, ROTATIONS[rotation][step].1)
            };
            let a = a + shear(0, b);
            let b = b + shear(1, a);
            (a + shear(2, b), b)
        };
        // Mirrored pairs give the even half its sums, and the odd half its differences.
        let (difference0, sum1) = (x[0] - x[7], x[1] + x[6]);
        let (difference2, sum3) = (x[2] - x[5], x[3] + x[4]);
        let (mean0, half_difference1) = (x[0] - difference0 / 2, x[6] - sum1 / 2);
        let (mean2, half_difference3) = (x[2] - difference2 / 2, sum3 / 2 - x[4]);

        let (outer, inner) = (mean0 + sum3 / 2, sum1 / 2 - mean2);
        let (y0, y4) = rotate(0, outer, inner - sum1);
        let (y6, y2) = rotate(1, outer - sum3, inner);

        let (half, whole) = rotate(2, difference2, half_difference1);
        let (first, second) = (whole / 2 - half_difference3, difference0 / 2 - half);
        let (y7, y1) = rotate(3, first, difference0 - second);
        let (y5, y3) = rotate(4, whole - first, second);
        [y0, y1, y2, y3, y4, y5, y6, y7]
    }
}
