//! A rectangle of a plane with a mirrored margin, and the separable filter on it.
//!
//! The reference filters down the columns and then along the rows, each as 0 + t₀x₀ + t₁x₁ + … in
//! binary32. Mirroring columns commutes with the first pass, so both margins are filled on
//! loading. Each pass is then one run over the tile's memory, whose taps lie a row or a sample
//! apart. An output lands on its first tap, so a pass works in place and uses up its margin.

use std::ops::Range;

use fearless_simd::prelude::*;

use super::Rows;
use crate::cpu::aligned::Aligned;
use crate::cpu::level::{Isa, vectorized};
use crate::host::gaussian::mirror;

/// The lanes of the widest level, and a cache line. Rows are padded to a multiple of it.
const LINE: usize = 16;

/// Vectors that are filtered together, to hide the latency of their additions.
const BATCH: usize = 8;

pub struct Tile {
    storage: Aligned<f32>,
    shape: Shape,
}

/// The size leaves out the margin.
#[derive(Debug, Clone, Copy)]
struct Shape {
    width: usize,
    height: usize,
    margin: usize,
    stride: usize,
}

impl Shape {
    fn new(width: usize, height: usize, margin: usize) -> Self {
        Self { width, height, margin, stride: (width + 2 * margin).next_multiple_of(LINE) }
    }

    fn len(self) -> usize {
        (self.height + 2 * self.margin) * self.stride
    }
}

impl Tile {
    /// Room for a rectangle of up to this size, and its margin.
    pub fn new(width: usize, height: usize, margin: usize) -> Self {
        let shape = Shape::new(width, height, margin);
        // A pass runs up to a batch past its end. No result depends on what it meets there.
        Self { storage: Aligned::new(shape.len() + BATCH * LINE), shape }
    }

    /// Reads a rectangle of `source`, whose sides must exceed the margin.
    pub fn load(
        &mut self,
        isa: Isa,
        source: &dyn Rows,
        (columns, rows): (Range<usize>, Range<usize>),
        margin: usize,
    ) {
        let (shape, (width, height)) =
            (Shape::new(columns.len(), rows.len(), margin), source.size());
        let inside = columns.start.saturating_sub(margin)..width.min(columns.end + margin);
        let left = margin.saturating_sub(columns.start);
        let right = left + inside.len();
        self.shape = shape;
        for (index, row) in
            self.values_mut()[..shape.len()].chunks_exact_mut(shape.stride).enumerate()
        {
            let y = mirror((rows.start + index) as isize - margin as isize, height);
            source.read(isa, inside.start, y, &mut row[left..right]);
            (0..left).for_each(|x| row[x] = row[2 * left - x]);
            (right..shape.width + 2 * margin).for_each(|x| row[x] = row[2 * (right - 1) - x]);
            row[shape.width + 2 * margin..].fill(0.0);
        }
    }

    /// Becomes the product of two tiles of one shape.
    pub fn multiply(&mut self, isa: Isa, a: &Self, b: &Self) {
        self.shape = a.shape;
        let products = &mut self.values_mut()[..a.shape.len()];
        vectorized!(isa, _ => multiply(a.values(), b.values(), products));
    }

    /// Filters with a window whose radius is the margin, which leaves none.
    pub fn filter(&mut self, isa: Isa, taps: &[f32]) {
        let Shape { height, margin, stride, .. } = self.shape;
        assert_eq!(taps.len(), 2 * margin + 1, "the window must span the margin");
        for step in [stride, 1] {
            pass_in_place(isa, taps, step, self.values_mut(), height * stride);
        }
        self.shape.margin = 0;
    }

    /// Filters with a window that fits the margin, and writes the even rows and columns to `out`.
    pub fn halve(
        &self,
        isa: Isa,
        taps: &[f32],
        spare: &mut Self,
        out: &mut [f32],
        out_stride: usize,
    ) {
        let Shape { width, height, margin, stride } = self.shape;
        let (unused_margin, spare) = (margin - taps.len() / 2, spare.values_mut());
        for y in 0..height / 2 {
            let (from, to) =
                (&self.values()[(2 * y + unused_margin) * stride..], &mut spare[y * stride..]);
            vectorized!(isa, simd => for x in (0..stride).step_by(batch_len(simd)) {
                store(weighted_sums(simd, taps, stride, &from[x..]), &mut to[x..]);
            });
        }
        pass_in_place(isa, taps, 1, spare, height / 2 * stride);
        for y in 0..height / 2 {
            let pairs = spare[y * stride + unused_margin..][..width].as_chunks::<2>().0;
            let out = &mut out[y * out_stride..][..width / 2];
            out.iter_mut().zip(pairs).for_each(|(out, [even, _])| *out = *even);
        }
    }

    /// Width and height.
    pub fn size(&self) -> (usize, usize) {
        (self.shape.width, self.shape.height)
    }

    /// Row `y` of a filtered tile.
    #[inline(always)]
    pub fn row(&self, y: usize) -> &[f32] {
        &self.values()[y * self.shape.stride..][..self.shape.width]
    }

    /// Row `y` of a filtered tile, padded to whole vectors of any level.
    #[inline(always)]
    pub fn padded_row(&mut self, y: usize) -> &mut [f32] {
        let Shape { width, stride, .. } = self.shape;
        &mut self.values_mut()[y * stride..][..width.next_multiple_of(LINE)]
    }

    #[inline(always)]
    fn values(&self) -> &[f32] {
        &self.storage
    }

    #[inline(always)]
    fn values_mut(&mut self) -> &mut [f32] {
        &mut self.storage
    }
}

#[inline(always)]
fn multiply(a: &[f32], b: &[f32], products: &mut [f32]) {
    for ((product, a), b) in products.iter_mut().zip(a).zip(b) {
        *product = a * b;
    }
}

/// Replaces the first `len` values by their weighted sums.
fn pass_in_place(isa: Isa, taps: &[f32], step: usize, values: &mut [f32], len: usize) {
    vectorized!(isa, simd => for start in (0..len).step_by(batch_len(simd)) {
        let values = &mut values[start..];
        store(weighted_sums(simd, taps, step, values), values);
    });
}

#[inline(always)]
fn batch_len<S: Simd>(_: S) -> usize {
    BATCH * S::f32s::LEN
}

/// `Σ taps[k] · values[i + k·step]`, for one batch of i.
#[inline(always)]
fn weighted_sums<S: Simd>(simd: S, taps: &[f32], step: usize, values: &[f32]) -> [S::f32s; BATCH] {
    let mut sums = [S::f32s::splat(simd, 0.0); BATCH];
    for (index, &tap) in taps.iter().enumerate() {
        let batch = &values[index * step..index * step + batch_len(simd)];
        for (sum, lanes) in sums.iter_mut().zip(batch.chunks_exact(S::f32s::LEN)) {
            *sum += S::f32s::from_slice(simd, lanes) * tap;
        }
    }
    sums
}

#[inline(always)]
fn store<S: Simd, V: SimdBase<S, Element = f32>>(batch: [V; BATCH], out: &mut [f32]) {
    for (vector, lanes) in batch.iter().zip(out[..BATCH * V::LEN].chunks_exact_mut(V::LEN)) {
        vector.store_slice(lanes);
    }
}

#[cfg(test)]
mod tests {
    use twinproof::Plane;

    use super::*;
    use crate::Level;
    use crate::host::gaussian;

    /// One filtered sample, as the reference computes it.
    fn filtered(plane: Plane<f32>, taps: &[f32], x: usize, y: usize) -> f32 {
        let along = |centre: usize, length, value: &dyn Fn(usize) -> f32| {
            let indices = centre as isize - taps.len() as isize / 2..;
            taps.iter().zip(indices).fold(0.0, |sum, (tap, i)| sum + tap * value(mirror(i, length)))
        };
        along(x, plane.width, &|x| along(y, plane.height, &|y| plane.row(y)[x]))
    }

    #[test]
    fn tiles_at_every_edge_give_the_bits_of_the_plain_filter() {
        let samples: Vec<_> = (0..37 * 13).map(|i| (i * i * 31 % 256) as f32 - 128.0).collect();
        let plane = Plane { width: 37, height: 13, samples: &samples[..] };
        let [wide, narrow] = [0, 1].map(|scale| gaussian::window(scale, 1.0));
        let [mut tile, mut spare] = [(); 2].map(|()| Tile::new(37, 13, 8));
        for isa in Level::ALL.iter().filter_map(|&level| Isa::detect(level)) {
            for (columns, rows) in [(0..37, 0..13), (0..2, 12..13), (10..20, 2..9), (36..37, 0..4)]
            {
                let mut half = [0.0; 18 * 6];
                tile.load(isa, &plane, (columns.clone(), rows.clone()), 8);
                tile.halve(isa, &narrow, &mut spare, &mut half, 18);
                tile.filter(isa, &wide);
                for (y, x) in (0..rows.len()).flat_map(|y| (0..columns.len()).map(move |x| (y, x)))
                {
                    let expected = |taps| filtered(plane, taps, columns.start + x, rows.start + y);
                    let case = (isa, &columns, &rows, x, y);
                    assert_eq!(tile.row(y)[x].to_bits(), expected(&wide).to_bits(), "{case:?}");
                    if x % 2 == 0 && y % 2 == 0 && x + 1 < columns.len() && y + 1 < rows.len() {
                        let found = half[y / 2 * 18 + x / 2];
                        assert_eq!(found.to_bits(), expected(&narrow).to_bits(), "{case:?}");
                    }
                }
            }
        }
    }
}
