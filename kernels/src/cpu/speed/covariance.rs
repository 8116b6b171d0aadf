//! The mean and covariance of a plane's 5x5 patches.
//!
//! The reference sums each entry over the patches in raster order: a mean in binary32, and a
//! covariance in binary64 from centred samples. Here the lanes are entries, so each keeps that order.

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, f64x8};
use twinproof::Plane;

use crate::host::speed::{BLOCK, Matrix, ORDER, Vector};

/// A patch's row is read as one vector of this many lanes, of which five count.
const LANES: usize = 8;

/// Patches that are centred together, in 16 KiB.
const BATCH: usize = 64;

/// A value for each sample of a patch, padded to whole vectors with values that nothing reads.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct Padded([f64; ORDER.next_multiple_of(LANES)]);

impl Padded {
    const ZERO: Self = Self([0.0; _]);
}

#[derive(Clone, Copy)]
pub struct Patches<'a> {
    /// With [`Self::PADDING`] samples after its last row.
    pub plane: Plane<'a, f32>,
    /// Patches across and down.
    pub offsets: (usize, usize),
}

impl Patches<'_> {
    pub const PADDING: usize = LANES - BLOCK;

    #[inline(always)]
    pub fn means<S: Simd>(self, simd: S) -> Vector {
        let (across, down) = self.offsets;
        let mut sums = [f32x8::splat(simd, 0.0); BLOCK];
        for y in 0..down {
            for x in 0..across {
                for (row, sum) in sums.iter_mut().enumerate() {
                    *sum += self.patch_row(simd, x, y + row);
                }
            }
        }
        let sums = sums.map(f32x8::to_array);
        std::array::from_fn(|i| sums[i / BLOCK][i % BLOCK] / (across * down) as f32)
    }

    #[inline(always)]
    pub fn covariance<S: Simd>(self, simd: S, means: &Vector) -> Matrix {
        let (across, down) = self.offsets;
        let mut centre = Padded::ZERO;
        centre.0[..ORDER].copy_from_slice(&means.map(f64::from));
        let (mut sums, mut batch) = ([Padded::ZERO; ORDER], [Padded::ZERO; BATCH]);
        for y in 0..down {
            for left in (0..across).step_by(BATCH) {
                let batch = &mut batch[..BATCH.min(across - left)];
                // Each row's spare lanes are overwritten by the next row.
                for row in 0..BLOCK {
                    let lanes = row * BLOCK..row * BLOCK + LANES;
                    let centre = f64x8::from_slice(simd, &centre.0[lanes.clone()]);
                    for (x, patch) in (left..).zip(batch.iter_mut()) {
                        let (low, high) = self.patch_row(simd, x, y + row).widen();
                        (low.combine(high) - centre).store_slice(&mut patch.0[lanes.clone()]);
                    }
                }
                add_products(simd, batch, &mut sums);
            }
        }
        let entry =
            |i: usize, j: usize| (sums[i.max(j)].0[i.min(j)] / (across * down) as f64) as f32;
        std::array::from_fn(|i| std::array::from_fn(|j| entry(i, j)))
    }

    #[inline(always)]
    fn patch_row<S: Simd>(self, simd: S, x: usize, y: usize) -> f32x8<S> {
        f32x8::from_slice(simd, &self.plane.samples[y * self.plane.width + x..][..LANES])
    }
}

/// Adds each patch's outer product to the lower triangle, by blocks of sums that stay in registers.
#[inline(always)]
fn add_products<S: Simd>(simd: S, batch: &[Padded], sums: &mut [Padded; ORDER]) {
    for (top, rows) in (0..).step_by(BLOCK).zip(sums.as_chunks_mut::<BLOCK>().0) {
        for left in (0..top + BLOCK).step_by(LANES) {
            let mut block = [f64x8::splat(simd, 0.0); BLOCK];
            for (sum, row) in block.iter_mut().zip(&*rows) {
                *sum = f64x8::from_slice(simd, &row.0[left..][..LANES]);
            }
            for patch in batch {
                let columns = f64x8::from_slice(simd, &patch.0[left..][..LANES]);
                for (sum, &factor) in block.iter_mut().zip(&patch.0[top..][..BLOCK]) {
                    *sum += columns * factor;
                }
            }
            for (sum, row) in block.iter().zip(&mut *rows) {
                sum.store_slice(&mut row.0[left..][..LANES]);
            }
        }
    }
}
