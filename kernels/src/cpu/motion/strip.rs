//! One strip of `motion`: difference, both blurs and the sum, a row at a time.

use std::ops::{Add, Range};

use twinproof::{Plane, Sample};

use super::window::{MARGIN, TAPS, Window, mirror_margins, shifted, unpadded};
use crate::host::motion::TAPS_Q16;

/// A type that holds the sum of two differences: `i16` up to 12 bits, otherwise `i32`.
pub trait Difference: Copy + Default + Add<Output = Self> + Into<i32> + Send + 'static {
    fn between(earlier: u16, current: u16) -> Self;
}

impl Difference for i16 {
    #[inline(always)]
    fn between(earlier: u16, current: u16) -> Self {
        earlier as i16 - current as i16
    }
}

impl Difference for i32 {
    #[inline(always)]
    fn between(earlier: u16, current: u16) -> Self {
        i32::from(earlier) - i32::from(current)
    }
}

pub struct Scratch<D> {
    differences: Window<D>,
    /// One padded row after the vertical pass.
    columns_q8: Vec<i32>,
    sad: u64,
}

impl<D: Difference> Scratch<D> {
    pub fn new(widest: usize) -> Self {
        Self { differences: Window::new(widest), columns_q8: vec![0; widest + 2 * MARGIN], sad: 0 }
    }

    pub fn take_sad(&mut self) -> u64 {
        std::mem::take(&mut self.sad)
    }
}

pub struct Strip<'a, T> {
    pub earlier: Plane<'a, T>,
    pub current: Plane<'a, T>,
    pub depth: u32,
    pub rows: Range<usize>,
    /// Receives these rows of `current`.
    pub kept: &'a mut [T],
    /// Receives the blurred differences.
    pub traced: Option<&'a mut [i32]>,
}

impl<T: Sample> Strip<'_, T> {
    #[inline(always)]
    pub fn add_sad<D: Difference>(mut self, scratch: &mut Scratch<D>) {
        let Plane { width, height, .. } = self.current;
        let columns_q8 = &mut scratch.columns_q8[..width + 2 * MARGIN];
        for place in self.rows.start..self.rows.end + 2 * MARGIN {
            let source = unpadded(place, height);
            let pairs = self.earlier.row(source).iter().zip(self.current.row(source));
            for (out, (&a, &b)) in scratch.differences.row_mut(place, width).iter_mut().zip(pairs) {
                *out = D::between(a.into(), b.into());
            }
            let Some(done) = (place - self.rows.start).checked_sub(2 * MARGIN) else { continue };
            let y = self.rows.start + done;
            self.kept[done * width..][..width].copy_from_slice(self.current.row(y));

            let rows = scratch.differences.rows(y, width);
            for (x, out) in columns_q8[MARGIN..][..width].iter_mut().enumerate() {
                *out = blur(rows, x, self.depth);
            }
            mirror_margins(columns_q8);
            let runs = shifted(columns_q8);
            // At most 2¹⁴ terms, each below 2¹⁶.
            let mut row_sad = 0;
            for x in 0..width {
                row_sad += blur(runs, x, 16).unsigned_abs();
            }
            scratch.sad += u64::from(row_sad);
            if let Some(traced) = &mut self.traced {
                for (x, out) in traced[done * width..][..width].iter_mut().enumerate() {
                    *out = blur(runs, x, 16);
                }
            }
        }
    }
}

/// ⌊(Σ tap·value + 2^(shift−1)) / 2^shift⌋, for values of magnitude below 2¹⁶.
///
/// The sum needs 33 bits, so it is halved. Only the outer tap is odd, and the bit that its product
/// drops cannot reach the result. The half is at most 2¹⁵·(2¹⁶ − 1) + 2¹⁴, which is below 2³¹.
#[inline(always)]
fn blur<D: Difference>(lines: [&[D]; TAPS], x: usize, shift: u32) -> i32 {
    const { assert!(TAPS_Q16[1].is_multiple_of(2) && TAPS_Q16[2].is_multiple_of(2)) };
    let outer = ((lines[0][x] + lines[4][x]).into() * i32::from(TAPS_Q16[0])) >> 1;
    let inner = (lines[1][x] + lines[3][x]).into() * i32::from(TAPS_Q16[1] / 2);
    let centre = lines[2][x].into() * i32::from(TAPS_Q16[2] / 2);
    (outer + inner + centre + (1 << (shift - 2))) >> (shift - 1)
}
