//! Masking thresholds and a row's sums of cubes, with each of libvmaf's wraps.
//!
//! A threshold adds, over the three bands, 1/30 of each of eight neighbours and 1/15 of the centre.

use std::ops::Range;

use fearless_simd::prelude::*;

use super::products::{multiply, spread};
use crate::cpu::adm::rows::{cells, covering_cells, load, offsets, shifted, store};
use crate::cpu::adm::stages::{REFERENCE, Weighted, mask_rows};
use crate::host::adm::{Pooling, Rounding};

/// A wrapped square makes a cube negative. Offset by this, it can be shifted as unsigned.
const OFFSET: u64 = 1 << 63;

/// The three bands' sums of one part, as [`Pooling`] defines them.
struct Cubes<'a, S: Simd> {
    poolings: [Pooling; 3],
    magnitudes: [&'a [i32]; 3],
    /// Each lane's distance from the first column, in the first vector.
    places: S::u32s,
    columns: u32,
    sums: [S::u64s; 3],
}

impl<'a, S: Simd> Cubes<'a, S> {
    #[inline(always)]
    fn new(
        simd: S,
        &poolings: &[Pooling; 3],
        rows: [&'a [i32]; 3],
        columns: &Range<usize>,
    ) -> Self {
        let covering = covering_cells(simd, columns);
        let lead = cells(columns).start - covering.start;
        Self {
            poolings,
            magnitudes: [
                &rows[0][covering.clone()],
                &rows[1][covering.clone()],
                &rows[2][covering],
            ],
            places: S::u32s::from_fn(simd, |lane| lane.wrapping_sub(lead) as u32),
            columns: columns.len() as u32,
            sums: [S::u64s::splat(simd, 0); 3],
        }
    }

    /// Adds the vector at offset `x`. Its lanes outside the columns count as zeros, which add nothing.
    #[inline(always)]
    fn add(&mut self, simd: S, x: usize, threshold: S::i32s) {
        let is_inside = (self.places + x as u32).simd_lt(self.columns);
        let (Self { poolings, magnitudes, .. }, zero) = (&*self, S::i32s::splat(simd, 0));
        let excess = each_band!(b => load::<S, S::i32s>(simd, magnitudes[b], x) - (threshold << poolings[b].threshold_shift));
        let excess = each_band!(b => spread::<S>(is_inside.select(excess[b].max(zero), zero)));
        let squares = each_band!(b => [multiply(simd, excess[b][0], excess[b][0]), multiply(simd, excess[b][1], excess[b][1])]);
        let squares = each_band!(b => rounded::<S>(squares[b], poolings[b].square, 0));
        let cubes = each_band!(b => [multiply(simd, squares[b][0], excess[b][0]), multiply(simd, squares[b][1], excess[b][1])]);
        let cubes = each_band!(b => rounded::<S>(cubes[b], poolings[b].cube, OFFSET));
        self.sums = each_band!(b => self.sums[b] + cubes[b][0] + cubes[b][1]);
    }

    #[inline(always)]
    fn finish(self) -> [i64; 3] {
        let mut totals = [0; 3];
        for (band, total) in totals.iter_mut().enumerate() {
            let offsets = (OFFSET >> self.poolings[band].cube.shift)
                .wrapping_mul(self.magnitudes[0].len() as u64);
            *total = self.sums[band].reduce_sum().wrapping_sub(offsets) as i64;
        }
        totals
    }
}

#[inline(always)]
fn rounded<S: Simd>(
    [even, odd]: [S::u64s; 2],
    Rounding { add, shift }: Rounding,
    offset: u64,
) -> [S::u64s; 2] {
    [(even + (add as u64 + offset)) >> shift, (odd + (add as u64 + offset)) >> shift]
}

/// The denominator's sums. Its square is not narrowed in libvmaf, but it fits: at most
/// (2.104e9)² >> 31, or (1.473e9)² >> 30 at scale 2.
#[inline(always)]
pub fn unmasked<S: Simd>(
    simd: S,
    poolings: &[Pooling; 3],
    row: &Weighted<i32>,
    columns: &Range<usize>,
) -> [i64; 3] {
    let mut cubes = Cubes::new(simd, poolings, row.magnitudes.three(REFERENCE), columns);
    for x in offsets(simd, covering_cells(simd, columns).len()) {
        cubes.add(simd, x, S::i32s::splat(simd, 0));
    }
    cubes.finish()
}

/// The sums of `part` in the middle one of `rows`, under the threshold that `masker` sets.
#[inline(always)]
pub fn masked<S: Simd>(
    simd: S,
    poolings: &[Pooling; 3],
    rows: [&Weighted<i32>; 3],
    (part, masker): (usize, usize),
    columns: &Range<usize>,
    mut traced: Option<&mut [i32]>,
) -> [i64; 3] {
    let (first, cells) = (mask_rows(masker), covering_cells(simd, columns));
    let centres = &rows[1].masks.row(first + 1)[cells.clone()];
    let neighbours = [
        shifted(rows[0].masks.row(first), &cells),
        shifted(rows[1].masks.row(first), &cells),
        shifted(rows[2].masks.row(first), &cells),
    ];
    let mut cubes = Cubes::new(simd, poolings, rows[1].magnitudes.three(3 * part), columns);
    for x in offsets(simd, cells.len()) {
        let mut threshold: S::i32s = load(simd, centres, x);
        for neighbour in neighbours.as_flattened() {
            threshold += load::<S, S::i32s>(simd, neighbour, x);
        }
        if let Some(traced) = &mut traced {
            store(traced, cells.start + x, threshold);
        }
        cubes.add(simd, x, threshold);
    }
    cubes.finish()
}
