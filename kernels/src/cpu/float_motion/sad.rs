//! A plane that each frame overwrites, and the sum of how much it changed.

use std::ops::Range;

use twinproof::Plane;

use crate::cpu::workers::strips;

/// Rows that are summed side by side, to hide the latency of each one's additions.
const GROUP_ROWS: usize = 8;
const STRIP_ROWS: usize = 4 * GROUP_ROWS;

pub struct Tracked {
    width: usize,
    values: Vec<f32>,
    row_sads: Vec<f32>,
}

impl Tracked {
    pub fn new(width: usize, height: usize) -> Self {
        Self { width, values: vec![0.0; width * height], row_sads: vec![0.0; height] }
    }

    pub fn plane(&self) -> Plane<'_, f32> {
        Plane { width: self.width, height: self.row_sads.len(), samples: &self.values }
    }

    pub fn strips(&mut self) -> impl Iterator<Item = Strip<'_>> + Send {
        let width = self.width;
        strips(self.row_sads.len(), STRIP_ROWS)
            .zip(self.values.chunks_mut(STRIP_ROWS * width))
            .zip(self.row_sads.chunks_mut(STRIP_ROWS))
            .map(move |((rows, values), row_sads)| Strip { rows, width, values, row_sads })
    }

    /// The SAD of the last update: the rows' sums, added from the top.
    pub fn sad(&self) -> f32 {
        self.row_sads.iter().fold(0.0, |sum, row| sum + row)
    }
}

pub struct Strip<'a> {
    pub rows: Range<usize>,
    width: usize,
    values: &'a mut [f32],
    row_sads: &'a mut [f32],
}

/// The absolute changes in one group of rows.
pub struct Changes {
    rows: Vec<f32>,
    stride: usize,
}

impl Changes {
    pub fn new(widest: usize) -> Self {
        // An odd number of cache lines, so that the rows fall in different cache sets.
        let stride = widest.next_multiple_of(32) + 16;
        Self { rows: vec![0.0; GROUP_ROWS * stride], stride }
    }

    /// Each row's sum from the left. The reference adds in binary64 and narrows after each term,
    /// which for two binary32 values equals their binary32 sum (53 ≥ 2·24 + 2).
    #[inline(always)]
    fn row_sums(&self, width: usize) -> [f32; GROUP_ROWS] {
        let rows: [&[f32]; GROUP_ROWS] =
            std::array::from_fn(|row| &self.rows[row * self.stride..][..width]);
        let mut sums = [0.0; GROUP_ROWS];
        for x in 0..width {
            for (sum, row) in sums.iter_mut().zip(rows) {
                *sum += row[x];
            }
        }
        sums
    }
}

impl Strip<'_> {
    /// Sets column `x` of row `y` to `value(x)`. Rows must come in order.
    #[inline(always)]
    pub fn replace_row(&mut self, y: usize, changes: &mut Changes, value: impl Fn(usize) -> f32) {
        let (row, width) = (y - self.rows.start, self.width);
        let member = row % GROUP_ROWS;
        let stored = &mut self.values[row * width..][..width];
        let changed = &mut changes.rows[member * changes.stride..][..width];
        for (x, (stored, changed)) in stored.iter_mut().zip(changed).enumerate() {
            let new = value(x);
            (*stored, *changed) = (new, (*stored - new).abs());
        }
        if member + 1 == GROUP_ROWS || y + 1 == self.rows.end {
            self.row_sads[row - member..=row].copy_from_slice(&changes.row_sums(width)[..=member]);
        }
    }
}
