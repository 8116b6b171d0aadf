//! The recursive Gaussian as a streaming filter, on eight lines of five planes at once.
//!
//! A recurrence cannot be vectorised along its line, so the lanes are lines: rows for the pass
//! across, columns for the pass down. The five planes hide each other's latency.

use fearless_simd::f32x8;
use fearless_simd::prelude::*;

use crate::host::ssimulacra2::gaussian::{Gaussian, RADIUS};

/// The side of the squares that are transposed between the passes.
pub(super) const TILE: usize = 8;
/// How many pixels a filter's output is behind its input.
pub(super) const LAG: usize = RADIUS - 1;
/// How far apart the two inputs of a step are.
const SPAN: usize = 2 * RADIUS;
/// The planes that are blurred: both pictures, their squares, and their product.
pub(super) const MOMENTS: usize = 5;

/// A step's inputs or outputs.
pub(super) type Moments<S> = [f32x8<S>; MOMENTS];

/// What a filter remembers. All zeros is the start of a line.
#[derive(Clone, Copy, Default)]
#[repr(align(32))]
pub(super) struct Filter {
    /// Input n, at n mod `SPAN`.
    inputs: [[[f32; TILE]; MOMENTS]; SPAN],
    /// Each cosine's output for input n, at n mod 2.
    cosines: [[[[f32; TILE]; 3]; MOMENTS]; 2],
}

impl Filter {
    /// Replaces the inputs of a line's tile number `index` with the outputs `LAG` pixels earlier.
    #[inline(always)]
    pub fn run<S: Simd>(
        &mut self,
        simd: S,
        gaussian: &Gaussian,
        index: usize,
        tile: &mut [Moments<S>; TILE],
    ) {
        let [even, odd] = &mut self.cosines;
        let (mut older, mut newer) = (even, odd);
        let mut slot = index * TILE % SPAN;
        for values in tile {
            for moment in 0..MOMENTS {
                let delayed = &mut self.inputs[slot][moment];
                let ends = f32x8::load_array_ref(simd, delayed) + values[moment];
                values[moment].store_array(delayed);
                let mut cosines = [ends; 3];
                for (k, cosine) in cosines.iter_mut().enumerate() {
                    let last = f32x8::load_array_ref(simd, &newer[moment][k]);
                    let before_last = f32x8::load_array_ref(simd, &older[moment][k]);
                    *cosine = ends * gaussian.gain[k] - last * gaussian.feedback[k] - before_last;
                    cosine.store_array(&mut older[moment][k]);
                }
                values[moment] = cosines[0] + cosines[1] + cosines[2];
            }
            (older, newer) = (newer, older);
            slot = if slot + 1 == SPAN { 0 } else { slot + 1 };
        }
    }
}

#[inline(always)]
pub(super) fn transpose<S: Simd>(simd: S, mut lines: [f32x8<S>; TILE]) -> [f32x8<S>; TILE] {
    // Each perfect shuffle rotates an element's six-bit index by one place.
    for _ in 0..TILE.ilog2() {
        let before = lines;
        for i in 0..TILE / 2 {
            (lines[2 * i], lines[2 * i + 1]) =
                simd.interleave_f32x8(before[i], before[i + TILE / 2]);
        }
    }
    lines
}
