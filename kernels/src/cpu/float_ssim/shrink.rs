//! The box filter: binary32 products, added in binary64.
//!
//! No addition rounds, so the columns of a box are summed first. A sample is zero or at least 2⁻⁸,
//! and the tap is at least 2⁻¹² (the factor is at most 64), so every product is a multiple of
//! 2^(−20−23). A box totals less than 2⁹, which is 2⁵² such units.

use super::picture::Picture;
use crate::host::float_ssim::{Shrink, reflect};

pub(super) struct Scratch {
    row: Vec<f32>,
    /// The sums of a row of boxes' columns, from the first box's left edge.
    columns: Vec<f64>,
}

impl Scratch {
    pub fn new(shrink: Shrink, width: usize) -> Self {
        Self { row: vec![0.0; width], columns: vec![0.0; width + shrink.factor] }
    }

    /// Fills `output` with rows of the result, from `first_row` on.
    #[inline(always)]
    pub fn strip(&mut self, shrink: Shrink, source: Picture, first_row: usize, output: &mut [f32]) {
        let Shrink { factor, tap, size: (width, _) } = shrink;
        let margin = factor / 2;
        for (y, output) in (first_row..).zip(output.chunks_exact_mut(width)) {
            self.columns.fill(0.0);
            for line in y * factor..(y + 1) * factor {
                let line = reflect(line as isize - margin as isize, source.height);
                source.read(0, line, &mut self.row);
                for (sum, &sample) in self.columns[margin..].iter_mut().zip(&self.row) {
                    *sum += f64::from(sample * tap);
                }
            }
            for at in (0..margin).chain(margin + source.width..self.columns.len()) {
                let mirrored = reflect(at as isize - margin as isize, source.width);
                self.columns[at] = self.columns[margin + mirrored];
            }
            // With a constant factor the loop vectorises. These are 540p's and 1080p's.
            match factor {
                2 => sum_boxes(&self.columns, 2, output),
                4 => sum_boxes(&self.columns, 4, output),
                _ => sum_boxes(&self.columns, factor, output),
            }
        }
    }
}

#[inline(always)]
fn sum_boxes(columns: &[f64], factor: usize, output: &mut [f32]) {
    for (value, columns) in output.iter_mut().zip(columns.chunks_exact(factor)) {
        *value = columns.iter().sum::<f64>() as f32;
    }
}
