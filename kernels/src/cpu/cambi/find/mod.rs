//! The reference's sum of a plane's largest values, where its order matters.
//!
//! That order is the one that Hoare's FIND leaves. A round swaps the n-th value from the front that
//! is at most the pivot with the n-th from the back that is at least the pivot, so vectors can
//! find many pairs at once. Most of a plane is usually 0, and those parts are never touched.

use std::ops::Range;

use fearless_simd::prelude::*;

use super::contrast::Sparse;
use crate::cpu::prefetch::prefetch;
use crate::host::cambi::{find_with, sum_is_exact};

/// The values that one `u64` has a bit for.
const BLOCK: usize = 64;
/// How many values ahead of a scan memory is asked for.
const AHEAD: usize = 4 * BLOCK;

/// A plane of values that are each 0 or at least ½. It starts as zeros.
pub struct Plane {
    blocks: Vec<[f32; BLOCK]>,
    /// A block that is not marked is all zeros.
    marks: Marks,
}

struct Marks(Vec<bool>);

impl Marks {
    /// Marks the at most [`BLOCK`] values from `at`.
    #[inline(always)]
    fn set(&mut self, at: usize, length: usize) {
        (self.0[at / BLOCK], self.0[(at + length - 1) / BLOCK]) = (true, true);
    }

    /// Whether the [`BLOCK`] values from `at` are known to be 0.
    #[inline(always)]
    fn is_blank(&self, at: usize) -> bool {
        !(self.0[at / BLOCK] | self.0[at.div_ceil(BLOCK)])
    }
}

impl Plane {
    pub fn new(largest_area: usize) -> Self {
        // A row's last vector may run past the plane's end.
        let blocks = largest_area.div_ceil(BLOCK) + 1;
        Self { blocks: vec![[0.0; BLOCK]; blocks], marks: Marks(vec![false; blocks]) }
    }

    /// Takes the next strip's values.
    #[inline(always)]
    pub fn write<S: Simd>(&mut self, _: S, strip: &Sparse) {
        let (plane, lanes) = (self.blocks.as_flattened_mut(), S::i16s::LEN);
        // Lanes that run into the next row are 0, and are written before that row is.
        for (&position, values) in strip.positions.iter().zip(strip.values.chunks_exact(lanes)) {
            plane[position as usize..][..lanes].copy_from_slice(values);
            self.marks.set(position as usize, lanes);
        }
    }

    /// The sum of the `count` largest of the first `area` values. It leaves only zeros.
    #[inline(always)]
    pub fn take_top_sum<S: Simd>(&mut self, simd: S, area: usize, count: usize) -> f64 {
        let values = self.blocks.as_flattened_mut();
        find_with(
            &mut values[..area],
            count,
            #[inline(always)]
            |values, open, pivot| swap_ends(simd, values, &mut self.marks, open, pivot),
        );
        values[count..count.next_multiple_of(BLOCK)].fill(0.0);
        let mut sum = 0.0;
        for (index, (block, mark)) in self.blocks.iter_mut().zip(&mut self.marks.0).enumerate() {
            if std::mem::take(mark) {
                if index * BLOCK < count {
                    sum = add_block(simd, sum, block);
                }
                block.fill(0.0);
            }
        }
        sum
    }
}

/// Makes a round's swaps until its scans are near each other, and returns what they have left.
///
/// Only the front needs new marks: a swap puts 0 at the back, or replaces what was above 0 there.
#[inline(always)]
fn swap_ends<S: Simd>(
    simd: S,
    values: &mut [f32],
    marks: &mut Marks,
    mut open: Range<usize>,
    pivot: f32,
) -> Range<usize> {
    while let Some((front, rest)) = values[open.clone()].split_first_chunk_mut::<BLOCK>()
        && let Some(([_, ..], back)) = rest.split_last_chunk_mut::<BLOCK>()
    {
        let back_is_blank = marks.is_blank(open.end - BLOCK);
        if back_is_blank && pivot > 0.0 {
            open.end -= BLOCK;
            continue;
        }
        let low = match marks.is_blank(open.start) {
            true => u64::MAX,
            false => stops::<S, true>(simd, front, pivot),
        };
        if back_is_blank {
            // Zeros change places with zeros.
            open = open.start + BLOCK..open.end - low.count_ones() as usize;
            continue;
        }
        let high = stops::<S, false>(simd, back, pivot).reverse_bits();
        marks.set(open.start, BLOCK);
        prefetch_block(front.as_ptr().wrapping_add(AHEAD));
        prefetch_block(back.as_ptr().wrapping_sub(AHEAD));
        let [from_front, from_back] = swap_pairs(front, back, low, high);
        open = open.start + from_front..open.end - from_back;
    }
    open.clone().step_by(BLOCK).for_each(|at| marks.set(at, BLOCK.min(open.end - at)));
    open
}

/// A bit for each value at which the scan from the front, or else that from the back, stops.
#[inline(always)]
fn stops<S: Simd, const FRONT: bool>(simd: S, block: &[f32; BLOCK], pivot: f32) -> u64 {
    let mut bits = 0;
    for (index, values) in block.chunks_exact(S::f32s::LEN).enumerate() {
        let values = S::f32s::from_slice(simd, values);
        let stops = if FRONT { values.simd_le(pivot) } else { values.simd_ge(pivot) };
        bits |= stops.to_bitmask() << (index * S::f32s::LEN);
    }
    bits
}

/// Swaps the stops of two blocks in pairs, and returns how far each scan got. `high` counts from
/// the end of `back`.
#[inline(always)]
fn swap_pairs(
    front: &mut [f32; BLOCK],
    back: &mut [f32; BLOCK],
    mut low: u64,
    mut high: u64,
) -> [usize; 2] {
    if low & high == u64::MAX {
        let (first, last) = (*front, *back);
        for at in 0..BLOCK {
            (front[at], back[at]) = (last[BLOCK - 1 - at], first[BLOCK - 1 - at]);
        }
        return [BLOCK; 2];
    }
    for _ in 0..low.count_ones().min(high.count_ones()) {
        let (a, b) = (low.trailing_zeros() as usize, high.trailing_zeros() as usize);
        std::mem::swap(&mut front[a % BLOCK], &mut back[BLOCK - 1 - b % BLOCK]);
        (low, high) = (low & (low - 1), high & (high - 1));
    }
    [low.trailing_zeros() as usize, high.trailing_zeros() as usize]
}

#[inline(always)]
fn prefetch_block(start: *const f32) {
    (0..BLOCK).step_by(16).for_each(|at| prefetch(start, at));
}

/// `sum` after the block's values, in order.
///
/// A sum that stays in its binade is a multiple of its last place throughout. If the values are
/// too, nothing rounds, and any order will do.
#[inline(always)]
fn add_block<S: Simd>(simd: S, sum: f64, block: &[f32; BLOCK]) -> f64 {
    prefetch_block(block.as_ptr().wrapping_add(AHEAD));
    let (mut totals, mut least) = (S::f64s::splat(simd, 0.0), S::f32s::splat(simd, f32::MAX));
    for values in block.chunks_exact(S::f32s::LEN) {
        let values = S::f32s::from_slice(simd, values);
        let (first, second) = values.widen();
        totals += first + second;
        least = least.min(values.simd_gt(0.0).select(values, least));
    }
    let total = sum + totals.reduce_sum();
    let same_binade = total.to_bits() >> 52 == sum.to_bits() >> 52;
    let least = if same_binade { least.reduce_min() } else { 0.0 };
    if sum_is_exact(total, least) {
        total
    } else {
        block.iter().fold(sum, |sum, &value| sum + f64::from(value))
    }
}

#[cfg(test)]
mod tests;
