//! A plane that each frame overwrites, and the sum of how much it changed.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{f32x4, f32x16};

use crate::cpu::aligned::Aligned;
use crate::cpu::motion::window::BLOCK;
use crate::cpu::prefetch::prefetch;
use crate::cpu::workers::strips;

/// Rows that are summed side by side, to hide the latency of each one's additions.
const GROUP_ROWS: usize = 8;
const STRIP_ROWS: usize = 4 * GROUP_ROWS;

/// The columns in a vector, and in a cache line. A block has two.
pub const LANES: usize = BLOCK / 2;

pub struct Tracked {
    width: usize,
    /// Rows of whole blocks.
    values: Aligned<f32>,
    row_sads: Vec<f32>,
}

impl Tracked {
    pub fn new(width: usize, height: usize) -> Self {
        let values = Aligned::new(width.next_multiple_of(BLOCK) * height);
        Self { width, values, row_sads: vec![0.0; height] }
    }

    #[inline(always)]
    pub fn row(&self, y: usize) -> &[f32] {
        &self.values[y * self.width.next_multiple_of(BLOCK)..][..self.width]
    }

    pub fn strips(&mut self) -> impl Iterator<Item = Strip<'_>> + Send {
        let width = self.width;
        strips(self.row_sads.len(), STRIP_ROWS)
            .zip(self.values.chunks_mut(STRIP_ROWS * width.next_multiple_of(BLOCK)))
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

/// The absolute changes in one group of rows: block after block, and row after row within each.
pub struct Changes(Aligned<f32>);

type GroupBlock = [[f32; BLOCK]; GROUP_ROWS];

impl Changes {
    pub fn new(widest: usize) -> Self {
        Self(Aligned::new(GROUP_ROWS * widest.next_multiple_of(BLOCK)))
    }

    #[inline(always)]
    fn blocks(&mut self, count: usize) -> &mut [GroupBlock] {
        &mut self.0.as_chunks_mut().0.as_chunks_mut().0[..count]
    }
}

/// Each row's sum from the left. The reference adds in binary64 and narrows after each term, which
/// for two binary32 values equals their binary32 sum (53 ≥ 2·24 + 2).
#[inline(always)]
fn row_sums<S: Simd>(simd: S, blocks: &[GroupBlock]) -> [f32; GROUP_ROWS] {
    let mut sums = [f32x4::splat(simd, 0.0); GROUP_ROWS / 4];
    for block in blocks {
        for x in (0..BLOCK).step_by(4) {
            for (sums, [a, b, c, d]) in sums.iter_mut().zip(block.as_chunks().0) {
                // A 4x4 transpose, which gives each row a lane.
                let (a, b) =
                    (f32x4::from_slice(simd, &a[x..x + 4]), f32x4::from_slice(simd, &b[x..x + 4]));
                let (c, d) =
                    (f32x4::from_slice(simd, &c[x..x + 4]), f32x4::from_slice(simd, &d[x..x + 4]));
                let (ac, bd) = (a.interleave(c), b.interleave(d));
                let ((first, second), (third, fourth)) =
                    (ac.0.interleave(bd.0), ac.1.interleave(bd.1));
                *sums = *sums + first + second + third + fourth;
            }
        }
    }
    sums[0].combine(sums[1]).to_array()
}

impl Strip<'_> {
    /// The row after `y`, for prefetching. [`Self::replace_row`] asks for the second cache line of
    /// each of its blocks, and leaves the first to the caller.
    #[inline(always)]
    pub fn next_row(&self, y: usize) -> *const f32 {
        let stride = self.width.next_multiple_of(BLOCK);
        self.values.as_ptr().wrapping_add((y + 1 - self.rows.start) * stride)
    }

    /// Sets row `y` from `values`, which gives the columns from `x`. Rows must come in order.
    #[inline(always)]
    pub fn replace_row<S: Simd>(
        &mut self,
        simd: S,
        y: usize,
        changes: &mut Changes,
        values: impl Fn(usize) -> f32x16<S>,
    ) {
        let (row, blocks) = (y - self.rows.start, self.width.div_ceil(BLOCK));
        let (member, next_row) = (row % GROUP_ROWS, self.next_row(y));
        let stored = &mut self.values.as_chunks_mut::<BLOCK>().0[row * blocks..][..blocks];
        let changes = changes.blocks(blocks);
        for (block, (stored, changed)) in stored.iter_mut().zip(&mut *changes).enumerate() {
            prefetch(next_row, block * BLOCK + LANES);
            for x in [0, LANES] {
                let (stored, new) = (&mut stored[x..x + LANES], values(block * BLOCK + x));
                let change = (f32x16::from_slice(simd, stored) - new).abs();
                change.store_slice(&mut changed[member][x..x + LANES]);
                new.store_slice(stored);
            }
        }
        changes[blocks - 1][member][self.width - (blocks - 1) * BLOCK..].fill(0.0);
        if member + 1 == GROUP_ROWS || y + 1 == self.rows.end {
            self.row_sads[row - member..=row].copy_from_slice(&row_sums(simd, changes)[..=member]);
        }
    }
}
