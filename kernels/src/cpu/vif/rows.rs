//! Reads a tile's columns of a picture's rows, a vector at a time, with the borders mirrored.

use fearless_simd::prelude::*;
use twinproof::Sample;

use crate::cpu::prefetch::prefetch;

const ROWS_AHEAD: usize = 8;

/// The index `margin` before `shifted`, mirrored about the end samples. The last rows and columns
/// may reach further than the mirror does, for outputs that are dropped.
#[inline(always)]
pub fn mirror(shifted: usize, margin: usize, length: usize) -> usize {
    let index = shifted.abs_diff(margin);
    index.min((2 * (length - 1)).saturating_sub(index))
}

/// Where one vector of a tile lies in any row.
#[derive(Clone, Copy)]
pub struct Source {
    first: usize,
    /// At a border, the bytes that each lane takes from the vector at `first`.
    order: Option<[u8; 64]>,
}

impl Source {
    /// For the vector that starts `margin` before column `x`, in rows of `width`.
    #[inline(always)]
    pub fn new<S: Simd>(_: S, x: usize, margin: usize, width: usize) -> Self {
        let lanes = S::u16s::LEN;
        if x >= margin && x - margin + lanes <= width {
            return Self { first: x - margin, order: None };
        }
        let column = |lane: usize| mirror((x + lane).min(width - 1 + 2 * margin), margin, width);
        let first = (0..lanes).map(column).fold(width.saturating_sub(lanes), usize::min);
        let byte = |byte: usize| (2 * (column(byte / 2 % lanes) - first) + byte % 2) as u8;
        Self { first, order: Some(std::array::from_fn(byte)) }
    }

    #[inline(always)]
    pub fn read<S: Simd, T: Sample>(&self, simd: S, row: &[T]) -> S::u16s {
        let lanes = S::u16s::LEN;
        // A tile's rows are too short for the processor to foresee the next.
        prefetch(row.as_ptr(), ROWS_AHEAD * row.len() + self.first + lanes - 1);
        let samples = match row.get(self.first..self.first + lanes) {
            Some(samples) => S::u16s::from_fn(simd, |lane| samples[lane].into()),
            None => S::u16s::from_slice(simd, &padded(row)[..lanes]),
        };
        let Some(order) = &self.order else { return samples };
        let order = S::u8s::from_slice(simd, &order[..2 * lanes]);
        samples.bitcast::<S::u8s>().swizzle_dyn(order).bitcast()
    }
}

/// For a row that is narrower than a vector.
#[cold]
fn padded<T: Sample>(row: &[T]) -> [u16; 32] {
    std::array::from_fn(|x| row.get(x).map_or(0, |&sample| sample.into()))
}
