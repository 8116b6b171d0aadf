//! The weighted squared errors of a group of blocks. Each block has a lane to itself, so its float
//! sums keep the reference's order.

use fearless_simd::prelude::*;
use fearless_simd::u16x8;

use super::dct::transform_block;
use crate::host::psnr_hvs::{BLOCK, BLOCK_AREA, STEP, Weights};

/// Blocks in a group: whole vectors at every level.
pub(super) const GROUP: usize = 16;

/// A value for each position in a block, and each block in a group.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub(super) struct Group<T>(pub [[T; GROUP]; BLOCK_AREA]);

impl<T: Copy + Default> Default for Group<T> {
    fn default() -> Self {
        Self([[T::default(); GROUP]; BLOCK_AREA])
    }
}

/// Loads the blocks from number `first` on, out of the eight `rows` that they lie in. Lanes past the
/// rows' end take their last columns.
#[inline(always)]
pub(super) fn gather<S: Simd>(simd: S, rows: &[u16], first: usize, group: &mut Group<u16>) {
    let width = rows.len() / BLOCK;
    for eighth in (0..GROUP).step_by(BLOCK) {
        let mut lefts = [0; BLOCK];
        for (block, left) in lefts.iter_mut().enumerate() {
            *left = ((first + eighth + block) * STEP).min(width - BLOCK);
        }
        for (y, positions) in group.0.as_chunks_mut::<BLOCK>().0.iter_mut().enumerate() {
            let row = &rows[y * width..][..width];
            let mut vectors = [u16x8::splat(simd, 0); BLOCK];
            for (vector, &left) in vectors.iter_mut().zip(&lefts) {
                *vector = u16x8::from_slice(simd, &row[left..][..BLOCK]);
            }
            // Three perfect shuffles transpose 8x8 values.
            for _ in 0..3 {
                let before = vectors;
                for at in 0..BLOCK / 2 {
                    (vectors[2 * at], vectors[2 * at + 1]) =
                        before[at].interleave(before[at + BLOCK / 2]);
                }
            }
            for (position, vector) in positions.iter_mut().zip(&vectors) {
                vector.store_slice(&mut position[eighth..][..BLOCK]);
            }
        }
    }
}

/// Fills `errors` for the first `count` blocks, from their reference and distorted samples.
#[inline(always)]
pub(super) fn weigh_errors<S: Simd>(
    simd: S,
    weights: &Weights,
    samples: &[Group<u16>; 2],
    count: usize,
    errors: &mut Group<f32>,
) {
    let (lanes, zero) = (S::f32s::LEN, S::f32s::splat(simd, 0.0));
    let mut blocks = [[S::i32s::splat(simd, 0); BLOCK_AREA]; 2];
    for first in (0..count.min(GROUP)).step_by(lanes) {
        let mut mask = zero;
        for (block, samples) in blocks.iter_mut().zip(samples) {
            for (value, samples) in block.iter_mut().zip(&samples.0) {
                let samples = &samples[first..][..lanes];
                *value = S::i32s::from_fn(simd, |lane| samples[lane].into());
            }
            let ratio = variance_ratio(simd, block);
            transform_block::<S>(block);
            let mut energy = zero;
            for (&coefficient, &masking) in block[1..].iter().zip(&weights.masking[1..]) {
                energy += S::f32s::float_from(coefficient * coefficient) * masking;
            }
            // The reference's binary64 root narrows to the binary32 root, as 53 ≥ 2·24 + 2.
            mask = mask.max((energy * ratio).sqrt() / 32.0);
        }
        for (at, errors) in errors.0.iter_mut().enumerate() {
            let mut error = S::f32s::float_from((blocks[0][at] - blocks[1][at]).abs());
            if at > 0 {
                error = (error - mask / weights.masking[at]).max(zero);
            }
            let weighted = error * weights.sensitivity[at];
            (weighted * weighted).store_slice(&mut errors[first..][..lanes]);
        }
    }
}

/// The total variance of the four quadrants over that of the block, or 0 for a flat block.
#[inline(always)]
fn variance_ratio<S: Simd>(simd: S, block: &[S::i32s; BLOCK_AREA]) -> S::f32s {
    const SIDE: usize = BLOCK / 2;
    let zero = S::f32s::splat(simd, 0.0);
    let halves = block.as_chunks::<{ SIDE * BLOCK }>().0;

    // Sums of samples stay below 2¹⁸, so they and the means are exact in binary32.
    let mut means = [[zero; 2]; 2];
    for (means, half) in means.iter_mut().zip(halves) {
        let mut sums = [S::i32s::splat(simd, 0); 2];
        for (at, &sample) in half.iter().enumerate() {
            sums[at / SIDE % 2] += sample;
        }
        *means = [S::f32s::float_from(sums[0]) / 16.0, S::f32s::float_from(sums[1]) / 16.0];
    }
    let mean = (means[0][0] + means[0][1] + means[1][0] + means[1][1]) / 4.0;

    let (mut whole, mut quadrants) = (zero, [[zero; 2]; 2]);
    for ((quadrants, means), half) in quadrants.iter_mut().zip(&means).zip(halves) {
        for row in half.as_chunks::<BLOCK>().0 {
            for (x, &sample) in row.iter().enumerate() {
                let sample = S::f32s::float_from(sample);
                let (global, local) = (sample - mean, sample - means[x / SIDE]);
                whole += global * global;
                quadrants[x / SIDE] += local * local;
            }
        }
    }
    let whole = whole * (1.0f32 / 63.0 * 64.0);
    let [[top_left, top_right], [bottom_left, bottom_right]] = quadrants;
    let unbias = 1.0f32 / 15.0 * 16.0;
    let parts = top_left * unbias + bottom_left * unbias + top_right * unbias;
    whole.simd_gt(zero).select((parts + bottom_right * unbias) / whole, zero)
}
