//! Row buffers with margins, so that vector loops need no scalar head or tail.
//!
//! Column x lives in cell `MARGIN + x`. A loop may run over cells on either side of the columns
//! that matter; what it computes there is never read into a result.

use std::ops::Range;

use fearless_simd::{Simd, SimdBase};

use crate::cpu::aligned::Aligned;

/// The lanes of the widest vector of 32-bit values.
pub const MARGIN: usize = 16;

/// The cells of `columns`.
pub fn cells(columns: &Range<usize>) -> Range<usize> {
    MARGIN + columns.start..MARGIN + columns.end
}

/// The cells of the aligned vectors that overlap `columns`.
#[inline(always)]
pub fn covering_cells<S: Simd>(_: S, columns: &Range<usize>) -> Range<usize> {
    let (lanes, cells) = (S::i32s::LEN, cells(columns));
    cells.start / lanes * lanes..cells.end.next_multiple_of(lanes)
}

/// The start of each vector in `length` values.
#[inline(always)]
pub fn offsets<S: Simd>(_: S, length: usize) -> impl Iterator<Item = usize> {
    (0..length / S::i32s::LEN).map(|vector| vector * S::i32s::LEN)
}

/// The first cell of each aligned vector that overlaps `columns`.
#[inline(always)]
pub fn vectors<S: Simd>(simd: S, columns: &Range<usize>) -> impl Iterator<Item = usize> {
    let Range { start, end } = covering_cells(simd, columns);
    offsets(simd, end - start).map(move |offset| start + offset)
}

/// The left neighbours of `cells`, the cells themselves, and their right neighbours.
#[inline(always)]
pub fn shifted<'a, T>(row: &'a [T], cells: &Range<usize>) -> [&'a [T]; 3] {
    let (start, length) = (cells.start, cells.len());
    [&row[start - 1..][..length], &row[start..][..length], &row[start + 1..][..length]]
}

#[inline(always)]
pub fn load<S: Simd, V: SimdBase<S>>(simd: S, row: &[V::Element], cell: usize) -> V {
    V::from_slice(simd, &row[cell..cell + V::LEN])
}

#[inline(always)]
pub fn store<S: Simd, V: SimdBase<S>>(row: &mut [V::Element], cell: usize, vector: V) {
    vector.store_slice(&mut row[cell..cell + V::LEN]);
}

/// Zeroed rows of 32-bit values, each aligned to the widest vector.
pub struct Rows<T> {
    storage: Aligned<T>,
    stride: usize,
}

impl<T: Copy + Default> Rows<T> {
    pub fn new(width: usize, count: usize) -> Self {
        // An odd number of cache lines keeps the rows out of each other's cache sets.
        let stride = width.next_multiple_of(2 * MARGIN) + 3 * MARGIN;
        Self { storage: Aligned::new(stride * count), stride }
    }

    pub fn stride(&self) -> usize {
        self.stride
    }

    #[inline(always)]
    pub fn row(&self, index: usize) -> &[T] {
        &self.storage[index * self.stride..][..self.stride]
    }

    #[inline(always)]
    pub fn row_mut(&mut self, index: usize) -> &mut [T] {
        let stride = self.stride;
        &mut self.run_mut(index..index + 1)[..stride]
    }

    /// Consecutive rows, back to back.
    #[inline(always)]
    pub fn run_mut(&mut self, rows: Range<usize>) -> &mut [T] {
        &mut self.storage[rows.start * self.stride..rows.end * self.stride]
    }

    #[inline(always)]
    pub fn three(&self, first: usize) -> [&[T]; 3] {
        [self.row(first), self.row(first + 1), self.row(first + 2)]
    }

    #[inline(always)]
    pub fn several_mut<const N: usize>(&mut self, first: usize) -> [&mut [T]; N] {
        let stride = self.stride;
        let mut rest = self.run_mut(first..first + N);
        let mut rows: [&mut [T]; N] = std::array::from_fn(|_| Default::default());
        for row in &mut rows {
            (*row, rest) = rest.split_at_mut(stride);
        }
        rows
    }

    /// The same `cells` of the first `N` rows. Their one length spares the checks of an index.
    #[inline(always)]
    pub fn parts_mut<const N: usize>(&mut self, cells: &Range<usize>) -> [&mut [T]; N] {
        let mut rows = self.several_mut::<N>(0);
        for row in &mut rows {
            *row = &mut std::mem::take(row)[cells.start..][..cells.len()];
        }
        rows
    }
}
