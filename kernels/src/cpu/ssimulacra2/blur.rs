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

/// Exchanges the two off-diagonal 4x4 quarters, then transposes each quarter. Only the first step
/// moves values between 128-bit halves, which is the costly kind of shuffle.
#[inline(always)]
pub(super) fn transpose<S: Simd>(mut lines: [f32x8<S>; TILE]) -> [f32x8<S>; TILE] {
    for i in 0..TILE / 2 {
        let (upper, lower) = (lines[i].split(), lines[i + TILE / 2].split());
        (lines[i], lines[i + TILE / 2]) = (upper.0.combine(lower.0), upper.1.combine(lower.1));
    }
    for [a, b, c, d] in lines.as_chunks_mut().0 {
        let (even, odd) = (interleave_halves(*a, *c), interleave_halves(*b, *d));
        (*a, *b) = interleave_halves(even.0, odd.0);
        (*c, *d) = interleave_halves(even.1, odd.1);
    }
    lines
}

/// `interleave`, on the low four lanes and on the high four apart.
#[inline(always)]
fn interleave_halves<S: Simd>(a: f32x8<S>, b: f32x8<S>) -> (f32x8<S>, f32x8<S>) {
    #[cfg(target_arch = "x86_64")]
    if let Some(avx2) = a.simd.level().as_avx2() {
        use std::arch::x86_64::{__m256, _mm256_unpackhi_ps, _mm256_unpacklo_ps};
        fearless_simd::kernel!(
            #[inline(always)]
            fn unpack(avx2: Avx2, a: __m256, b: __m256) -> (__m256, __m256) {
                (_mm256_unpacklo_ps(a, b), _mm256_unpackhi_ps(a, b))
            }
        );
        let (low, high) = unpack(avx2, a.into(), b.into());
        return (low.simd_into(a.simd), high.simd_into(a.simd));
    }
    let (a, b) = (a.split(), b.split());
    let (low, high) = (a.0.interleave(b.0), a.1.interleave(b.1));
    (low.0.combine(high.0), low.1.combine(high.1))
}
