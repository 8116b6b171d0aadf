//! The blurred plane at half size. [`crate::host::half_size`] has the formula.

use fearless_simd::f32x16;
use fearless_simd::prelude::*;

use super::sad::{Changes, Strip, Tracked};
use crate::host::half_size::{Position, positions};

pub struct Halver {
    columns: Vec<Position>,
    rows: Vec<Position>,
}

impl Halver {
    pub fn new(width: usize, height: usize) -> Self {
        Self { columns: positions(width), rows: positions(height) }
    }

    /// Replaces `strip` with its rows of the halved plane.
    #[inline(always)]
    pub fn update<S: Simd>(
        &self,
        simd: S,
        full: &Tracked,
        mut strip: Strip,
        changes: &mut Changes,
    ) {
        for y in strip.rows.clone() {
            let Position { before, after, weight: dy } = self.rows[y];
            let (top, bottom) = (full.row(before as usize), full.row(after as usize));
            strip.replace_row(
                simd,
                y,
                changes,
                #[inline(always)]
                |x| {
                    let mut values = [0.0; _];
                    for (out, column) in values.iter_mut().zip(self.columns.iter().skip(x)) {
                        let (left, right) = (column.before as usize, column.after as usize);
                        let dx = column.weight;
                        *out = (1.0 - dy) * (1.0 - dx) * top[left]
                            + (1.0 - dy) * dx * top[right]
                            + dy * (1.0 - dx) * bottom[left]
                            + dy * dx * bottom[right];
                    }
                    f32x16::load_array(simd, values)
                },
            );
        }
    }
}
