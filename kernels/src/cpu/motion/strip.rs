//! One strip of `motion`: difference, both blurs and the sum, a row at a time.

use std::ops::Range;

use fearless_simd::prelude::*;
use twinproof::{Plane, Sample};

use super::blur::{Difference, HALF, horizontal};
use super::window::{BLOCK, MARGIN, Window, margins, unpadded};
use crate::cpu::aligned::Aligned;
use crate::cpu::level::{Isa, vectorized};
use crate::cpu::prefetch::prefetch;

/// Where place 0 lies in its half of a row, so that the first column starts a cache line.
const LEAD: usize = HALF - MARGIN / 2;

pub struct Scratch<D> {
    differences: Window<D>,
    /// The even and the odd places of one padded row, after the vertical pass.
    columns_q8: [Aligned<i32>; 2],
    sad: u64,
}

pub struct Strip<'a, T> {
    pub current: Plane<'a, T>,
    pub depth: u32,
    pub rows: Range<usize>,
    /// The padded rows that the strip reads, of the earlier frame. The current ones replace them.
    pub earlier: &'a mut [T],
    /// Receives the blurred differences.
    pub traced: Option<&'a mut [i32]>,
}

impl<D: Difference> Scratch<D> {
    pub fn new(widest: usize) -> Self {
        Self {
            differences: Window::new(widest),
            columns_q8: [(); 2].map(|()| Aligned::new((widest.div_ceil(BLOCK) + 2) * HALF)),
            sad: 0,
        }
    }

    pub fn take_sad(&mut self) -> u64 {
        std::mem::take(&mut self.sad)
    }

    pub fn add_sad<T: Sample>(&mut self, isa: Isa, mut strip: Strip<'_, T>) {
        let Plane { width, height, .. } = strip.current;
        for (place, earlier) in (strip.rows.start..).zip(strip.earlier.chunks_exact_mut(width)) {
            let current = strip.current.row(unpadded(place, height));
            vectorized!(isa, _ => subtract(earlier, current, self.differences.row_mut(place)));
            let Some(row) = (place - strip.rows.start).checked_sub(2 * MARGIN) else { continue };
            vectorized!(isa, simd => self.blur_columns(simd, place - 2 * MARGIN, strip.depth, current));
            self.sad += u64::from(vectorized!(isa, _ => self.row_sad(earlier)));
            if let Some(traced) = &mut strip.traced {
                let [even, odd] = self.places();
                for (x, out) in traced[row * width..][..width].iter_mut().enumerate() {
                    *out = horizontal(even, odd, x / 2)[x % 2];
                }
            }
        }
    }

    /// The vertical pass for row `y`. The row after `last_read` is prefetched.
    #[inline(always)]
    fn blur_columns<S: Simd, T>(&mut self, simd: S, y: usize, depth: u32, last_read: &[T]) {
        let (width, blocks) = (last_read.len(), last_read.len().div_ceil(BLOCK));
        // A shift by a constant is cheaper.
        let depth = if size_of::<T>() == 1 { 8 } else { depth };
        let [a, b, c, d, e] = self.differences.rows(y, blocks);
        let [even, odd] = &mut self.columns_q8;
        let even = &mut even[HALF..].as_chunks_mut().0[..blocks];
        let odd = &mut odd[HALF..].as_chunks_mut().0[..blocks];
        for i in 0..blocks {
            prefetch(last_read.as_ptr(), width + i * BLOCK);
            let halves = D::vertical(simd, [&a[i], &b[i], &c[i], &d[i], &e[i]], depth);
            halves[0].store_array(&mut even[i]);
            halves[1].store_array(&mut odd[i]);
        }
        for (to, from) in margins(width) {
            self.columns_q8[to % 2][LEAD + to / 2] = self.columns_q8[from % 2][LEAD + from / 2];
        }
    }

    /// The even and the odd places of the padded row.
    #[inline(always)]
    fn places(&self) -> [&[i32]; 2] {
        [&self.columns_q8[0][LEAD..], &self.columns_q8[1][LEAD..]]
    }

    /// At most 2¹⁴ terms, each below 2¹⁶. The row after `last_read` is prefetched.
    #[inline(always)]
    fn row_sad<T>(&self, last_read: &[T]) -> u32 {
        let (width, whole) = (last_read.len(), last_read.len() / BLOCK);
        let [even, odd] = self.places();
        let mut sums = [0; HALF];
        let (even_blocks, odd_blocks) = (&even[..whole * HALF + 2], &odd[..whole * HALF + 2]);
        for i in 0..whole {
            prefetch(last_read.as_ptr(), width + i * BLOCK);
            let block = i * HALF..(i + 1) * HALF + 2;
            let (even, odd) = (&even_blocks[block.clone()], &odd_blocks[block]);
            for (pair, sum) in sums.iter_mut().enumerate() {
                let [left, right] = horizontal(even, odd, pair);
                *sum += left.unsigned_abs() + right.unsigned_abs();
            }
        }
        let mut sad = sums.iter().sum();
        for x in whole * BLOCK..width {
            sad += horizontal(even, odd, x / 2)[x % 2].unsigned_abs();
        }
        sad
    }
}

/// The differences of a row, which then replaces the earlier one.
#[inline(always)]
fn subtract<T: Sample, D: Difference>(earlier: &mut [T], current: &[T], out: &mut [D]) {
    for (out, (earlier, &current)) in out.iter_mut().zip(earlier.iter_mut().zip(current)) {
        *out = D::between(std::mem::replace(earlier, current).into(), current.into());
    }
}
