//! One row of a Daubechies-2 analysis step, in any arithmetic.
//!
//! Output i filters inputs 2i − 1 to 2i + 2, down the columns and then along the row. The vertical
//! pass stores even and odd columns apart, so the horizontal one decimates without a shuffle.

use std::ops::Range;

use fearless_simd::prelude::*;

use super::rows::{MARGIN, Rows, covering_cells, load, offsets, shifted, store, vectors};
use crate::cpu::level::{Isa, vectorized};
use crate::cpu::prefetch::prefetch;
use crate::host::adm::mirror;

/// The pair of 4-tap filters.
pub trait Filter: Copy {
    type Value: Copy + Default;
    type Vector<S: Simd>: SimdBase<S, Element = Self::Value>;

    /// The low-pass and the high-pass result.
    fn apply<S: Simd>(self, simd: S, taps: [Self::Vector<S>; 4]) -> [Self::Vector<S>; 2];
}

/// The rows that [`vertical`] writes: low-pass even and odd columns, then high-pass.
pub const PHASE_ROWS: usize = 4;

/// The inputs that `outputs` read, on an axis of `side` inputs.
pub fn support(outputs: &Range<usize>, side: usize) -> Range<usize> {
    (2 * outputs.start).saturating_sub(1)..side.min(2 * outputs.end + 1)
}

/// Filters four whole input rows, as far as the output `columns` need.
pub fn vertical<F: Filter, T: Copy + Default>(
    isa: Isa,
    filter: F,
    (rows, convert): ([&[T]; 4], impl Fn(T) -> F::Value + Copy),
    columns: &Range<usize>,
    phases: &mut Rows<F::Value>,
) {
    let width = rows[0].len();
    vectorized!(isa, simd => filter_columns(simd, filter, rows, convert, columns, phases));

    let place = |x: isize| (x.rem_euclid(2) as usize, MARGIN.wrapping_add_signed(x.div_euclid(2)));
    for outside in [-1, width as isize, width as isize + 1] {
        let [from, to] = [mirror(outside, width) as isize, outside].map(place);
        for band in [0, 2] {
            phases.row_mut(band + to.0)[to.1] = phases.row(band + from.0)[from.1];
        }
    }
}

#[inline(always)]
fn filter_columns<S: Simd, F: Filter, T: Copy + Default>(
    simd: S,
    filter: F,
    rows: [&[T]; 4],
    convert: impl Fn(T) -> F::Value + Copy,
    columns: &Range<usize>,
    phases: &mut Rows<F::Value>,
) {
    let lanes = F::Vector::<S>::LEN;
    let [low_even, low_odd, high_even, high_odd] = phases.several_mut(0);
    for_each_block(
        simd,
        rows,
        columns,
        #[inline(always)]
        |cell, block| {
            let left = filter.apply(simd, converted(simd, block, 0, convert));
            let right = filter.apply(simd, converted(simd, block, lanes, convert));
            let (low, high) = (left[0].deinterleave(right[0]), left[1].deinterleave(right[1]));
            store(low_even, cell, low.0);
            store(low_odd, cell, low.1);
            store(high_even, cell, high.0);
            store(high_odd, cell, high.1);
        },
    );
}

/// Visits two vectors of 32-bit lanes from each of four whole rows at a time, as far as the output
/// `columns` need. `visit` also gets the cell of the first pair of columns.
#[inline(always)]
pub fn for_each_block<S: Simd, T: Copy + Default>(
    simd: S,
    rows: [&[T]; 4],
    columns: &Range<usize>,
    mut visit: impl FnMut(usize, [&[T]; 4]),
) {
    let (lanes, width) = (S::i32s::LEN, rows[0].len());
    let [a, b, c, d] = [rows[0], &rows[1][..width], &rows[2][..width], &rows[3][..width]];
    let inputs = support(columns, width);
    let mut padded = [[T::default(); 2 * MARGIN]; 4];
    for cell in vectors(simd, &(inputs.start / 2..inputs.end.div_ceil(2))) {
        let x = 2 * (cell - MARGIN);
        let end = x + 2 * lanes;
        prefetch_next_rows(rows, x);
        if size_of::<T>() == 4 {
            prefetch_next_rows(rows, x + lanes);
        }
        let block = if end <= width {
            [&a[x..end], &b[x..end], &c[x..end], &d[x..end]]
        } else {
            pad(rows, x, &mut padded);
            let [a, b, c, d] = &padded;
            [&a[..2 * lanes], &b[..2 * lanes], &c[..2 * lanes], &d[..2 * lanes]]
        };
        visit(cell, block);
    }
}

/// Asks for column `x` of the two rows that the next output row adds to these.
#[inline(always)]
fn prefetch_next_rows<T>([.., third, last]: [&[T]; 4], x: usize) {
    let stride = last.as_ptr().addr().wrapping_sub(third.as_ptr().addr()) / size_of::<T>();
    prefetch(last.as_ptr(), stride.wrapping_add(x));
    prefetch(last.as_ptr(), stride.wrapping_mul(2).wrapping_add(x));
}

/// A frame's rows have no margin, so their last, partial vector is copied.
#[cold]
fn pad<T: Copy>(rows: [&[T]; 4], from: usize, padded: &mut [[T; 2 * MARGIN]; 4]) {
    for (row, padded) in rows.iter().zip(padded) {
        padded[..row.len() - from].copy_from_slice(&row[from..]);
    }
}

#[inline(always)]
fn converted<S: Simd, V: SimdBase<S>, T: Copy>(
    simd: S,
    [a, b, c, d]: [&[T]; 4],
    x: usize,
    convert: impl Fn(T) -> V::Element + Copy,
) -> [V; 4] {
    [
        V::from_fn(simd, |lane| convert(a[x + lane])),
        V::from_fn(simd, |lane| convert(b[x + lane])),
        V::from_fn(simd, |lane| convert(c[x + lane])),
        V::from_fn(simd, |lane| convert(d[x + lane])),
    ]
}

/// Finishes `columns` of the approximation band and of the three detail bands.
pub fn horizontal<F: Filter>(
    isa: Isa,
    filter: F,
    phases: &Rows<F::Value>,
    columns: &Range<usize>,
    [approximation, h, v, d]: [&mut [F::Value]; 4],
) {
    for (first, outputs) in [(0, [approximation, v]), (2, [h, d])] {
        let inputs = [phases.row(first), phases.row(first + 1)];
        vectorized!(isa, simd => filter_row(simd, filter, inputs, columns, outputs));
    }
}

#[inline(always)]
fn filter_row<S: Simd, F: Filter>(
    simd: S,
    filter: F,
    [even, odd]: [&[F::Value]; 2],
    columns: &Range<usize>,
    [low, high]: [&mut [F::Value]; 2],
) {
    let cells = covering_cells(simd, columns);
    let ([before, second, _], [_, first, after]) = (shifted(odd, &cells), shifted(even, &cells));
    let (low, high) = (&mut low[cells.clone()], &mut high[cells.clone()]);
    for x in offsets(simd, cells.len()) {
        let taps = [
            load(simd, before, x),
            load(simd, first, x),
            load(simd, second, x),
            load(simd, after, x),
        ];
        let results = filter.apply(simd, taps);
        store(low, x, results[0]);
        store(high, x, results[1]);
    }
}
