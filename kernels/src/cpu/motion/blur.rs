//! The two integer passes of `motion`'s blur, a block at a time.
//!
//! Each pass gives ⌊(Σ tap·value + 2^(shift−1)) / 2^shift⌋. The vertical one shifts by the depth
//! and the horizontal one by 16, so every input and output has a magnitude below 2¹⁶.
//!
//! Even and odd columns are kept apart. Pairwise products split them at no cost, and neighbouring
//! outputs then share their loads.

use std::ops::{Add, Mul, Shr};

use fearless_simd::i32x16;
use fearless_simd::prelude::*;

use super::window::{BLOCK, TAPS};
use crate::cpu::dots::add_dot;
use crate::host::motion::TAPS_Q16;

/// The even columns of a block, and the odd ones.
pub type Halves<S> = [i32x16<S>; 2];

pub const HALF: usize = BLOCK / 2;

/// A type that holds the sum of two differences: `i16` up to 12 bits, otherwise `i32`.
pub trait Difference: Copy + Default + Send + 'static {
    fn between(earlier: u16, current: u16) -> Self;

    fn vertical<S: Simd>(simd: S, rows: [&[Self; BLOCK]; TAPS], depth: u32) -> Halves<S>;
}

impl Difference for i16 {
    #[inline(always)]
    fn between(earlier: u16, current: u16) -> Self {
        earlier as i16 - current as i16
    }

    /// The taps fit 15 bits, and the sum is at most 2¹⁶·2¹².
    #[inline(always)]
    fn vertical<S: Simd>(simd: S, rows: [&[i16; BLOCK]; TAPS], depth: u32) -> Halves<S> {
        let (lanes, mut halves) = (S::i16s::LEN, [i32x16::splat(simd, 0); 2]);
        for x in (0..BLOCK).step_by(lanes) {
            let mut lines = [S::i16s::splat(simd, 0); TAPS];
            for (line, row) in lines.iter_mut().zip(&rows) {
                *line = S::i16s::from_slice(simd, &row[x..][..lanes]);
            }
            let groups = [lines[0] + lines[4], lines[1] + lines[3], lines[2]];
            for (parity, half) in halves.iter_mut().enumerate() {
                let mut sum = S::i32s::splat(simd, 1 << (depth - 1));
                for (&group, &tap) in groups.iter().zip(&TAPS_Q16) {
                    // The pair (tap, 0) picks the even column, and (0, tap) the odd one.
                    sum = add_dot(simd, sum, group, u32::from(tap) << (16 * parity));
                }
                (sum >> depth).store_slice(&mut half.as_mut_slice()[x / 2..][..lanes / 2]);
            }
        }
        halves
    }
}

impl Difference for i32 {
    #[inline(always)]
    fn between(earlier: u16, current: u16) -> Self {
        i32::from(earlier) - i32::from(current)
    }

    #[inline(always)]
    fn vertical<S: Simd>(simd: S, rows: [&[i32; BLOCK]; TAPS], _: u32) -> Halves<S> {
        let mut sides = [i32x16::splat(simd, 0); 2];
        for (side, out) in sides.iter_mut().enumerate() {
            let mut lines = [*out; TAPS];
            for (line, row) in lines.iter_mut().zip(rows) {
                *line = i32x16::from_slice(simd, &row[side * HALF..][..HALF]);
            }
            *out = shifted_by_16(lines);
        }
        sides[0].deinterleave(sides[1]).into()
    }
}

/// Columns 2·`pair` and 2·`pair` + 1, from the even and the odd padded places of their row.
#[inline(always)]
pub fn horizontal(even: &[i32], odd: &[i32], pair: usize) -> [i32; 2] {
    let [a, c, e] = [even[pair], even[pair + 1], even[pair + 2]];
    let [b, d, f] = [odd[pair], odd[pair + 1], odd[pair + 2]];
    [shifted_by_16([a, b, c, d, e]), shifted_by_16([b, c, d, e, f])]
}

/// The sum needs 33 bits, so it is halved. Only the outer tap is odd, and the bit that its product
/// drops cannot reach the result. The half is at most 2¹⁵·(2¹⁶ − 1) + 2¹⁴, which is below 2³¹.
#[inline(always)]
fn shifted_by_16<V>(lines: [V; TAPS]) -> V
where
    V: Copy + Add<Output = V> + Add<i32, Output = V> + Mul<i32, Output = V> + Shr<u32, Output = V>,
{
    const { assert!(TAPS_Q16[1].is_multiple_of(2) && TAPS_Q16[2].is_multiple_of(2)) };
    let outer = ((lines[0] + lines[4]) * i32::from(TAPS_Q16[0])) >> 1;
    let inner = (lines[1] + lines[3]) * i32::from(TAPS_Q16[1] / 2);
    let centre = lines[2] * i32::from(TAPS_Q16[2] / 2);
    (outer + inner + centre + (1 << 14)) >> 15
}
