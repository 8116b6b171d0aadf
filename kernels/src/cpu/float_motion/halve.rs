//! The blurred plane at half size. [`crate::host::half_size`] has the formula.

use twinproof::Plane;

use super::sad::{Changes, Strip};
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
    pub fn update(&self, full: Plane<'_, f32>, mut strip: Strip, changes: &mut Changes) {
        for y in strip.rows.clone() {
            let Position { before, after, weight: dy } = self.rows[y];
            let (top, bottom) = (full.row(before as usize), full.row(after as usize));
            strip.replace_row(y, changes, |x| {
                let Position { before, after, weight: dx } = self.columns[x];
                let (left, right) = (before as usize, after as usize);
                (1.0 - dy) * (1.0 - dx) * top[left]
                    + (1.0 - dy) * dx * top[right]
                    + dy * (1.0 - dx) * bottom[left]
                    + dy * dx * bottom[right]
            });
        }
    }
}
