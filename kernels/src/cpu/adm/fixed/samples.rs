//! The wavelet at scale 0, where the vertical pass gives 16 bits.
//!
//! Its two rows of results keep the columns in order, two to a cell. So the horizontal pass finds
//! its pairs of inputs as they lie.

use std::ops::Range;

use bytemuck::{cast_slice, cast_slice_mut};
use fearless_simd::prelude::*;
use twinproof::Sample;

use super::filters::both_bands;
use crate::cpu::adm::rows::{MARGIN, Rows, covering_cells, load, offsets, store};
use crate::cpu::adm::wavelet::for_each_block;
use crate::cpu::dots::{high_halves, low_halves};
use crate::host::adm::mirror;

const HALF: i32 = 1 << 15;

/// Filters four whole rows, as far as the output `columns` need.
///
/// Samples are centred and shifted up to 16 bits, so that every depth rounds alike. libvmaf centres
/// the sum instead, and at 16 bits its 32-bit sum wraps before that. The two agree modulo 2³², and
/// the centred sum fits, so they are equal.
#[inline(always)]
pub fn vertical<S: Simd, T: Sample>(
    simd: S,
    rows: [&[T]; 4],
    depth: u32,
    columns: &Range<usize>,
    phases: &mut Rows<i32>,
) {
    let width = rows[0].len();
    let shift = if size_of::<T>() == 1 { 8 } else { 16 - depth };
    let [low, high] = phases.several_mut(0).map(cast_slice_mut::<i32, i16>);
    for_each_block(
        simd,
        rows,
        columns,
        #[inline(always)]
        |cell, block| {
            let (a, b) = (centred(simd, block[0], shift), centred(simd, block[1], shift));
            let (c, d) = (centred(simd, block[2], shift), centred(simd, block[3], shift));
            let even = both_bands(simd, HALF, [low_halves::<S>(a, b), low_halves::<S>(c, d)]);
            let odd = both_bands(simd, HALF, [high_halves::<S>(a, b), high_halves::<S>(c, d)]);
            store(low, 2 * cell, high_halves::<S>(even[0], odd[0]));
            store(high, 2 * cell, high_halves::<S>(even[1], odd[1]));
        },
    );
    for band in [low, high] {
        for outside in [-1, width as isize, width as isize + 1] {
            band[(2 * MARGIN).wrapping_add_signed(outside)] =
                band[2 * MARGIN + mirror(outside, width)];
        }
    }
}

#[inline(always)]
fn centred<S: Simd, T: Sample>(simd: S, samples: &[T], shift: u32) -> S::i32s {
    ((S::u16s::from_fn(simd, |lane| samples[lane].into()) << shift) ^ 0x8000).bitcast()
}

/// Finishes `columns` of the approximation band and of the three detail bands.
#[inline(always)]
pub fn horizontal<S: Simd>(
    simd: S,
    phases: &Rows<i32>,
    columns: &Range<usize>,
    [approximation, h, v, d]: [&mut [i32]; 4],
) {
    let cells = covering_cells(simd, columns);
    for (phase, [low, high]) in [[approximation, v], [h, d]].into_iter().enumerate() {
        let inputs: &[i16] =
            &cast_slice(phases.row(phase))[2 * cells.start - 1..][..2 * cells.len() + 2];
        let (low, high) = (&mut low[cells.clone()], &mut high[cells.clone()]);
        for x in offsets(simd, cells.len()) {
            let sums =
                both_bands(simd, HALF, [load(simd, inputs, 2 * x), load(simd, inputs, 2 * x + 2)]);
            store(low, x, sums[0] >> 16);
            store(high, x, sums[1] >> 16);
        }
    }
}
