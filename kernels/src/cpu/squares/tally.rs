//! The exact totals of one run.

use std::ops::Range;

use fearless_simd::prelude::*;
use twinproof::{Frame, Samples};

use super::RUN;
use crate::cpu::level::{Isa, vectorized};
use crate::cpu::prefetch::prefetch;

/// The processor's own prefetcher stops at the end of each page, so the next page is asked for.
const PAGE_BYTES: usize = 4096;

/// The numbers to be squared, indexed as a frame's samples are.
#[derive(Clone, Copy)]
pub enum Magnitudes<'a> {
    Samples(&'a Frame),
    /// Absolute differences.
    Errors(&'a Frame, &'a Frame),
}

/// How a square is formed. Up to 12 bits the two agree.
#[derive(Clone, Copy)]
pub enum Square {
    Exact,
    Binary32,
}

#[derive(Debug, Clone, Copy, Default)]
pub struct Tally {
    /// The sum of the magnitudes, for [`Magnitudes::Samples`].
    pub sum: u64,
    pub squares: u64,
    /// How many squares are odd, for [`Square::Binary32`] at 16 bits.
    pub odd_squares: u64,
}

impl<'a> Magnitudes<'a> {
    /// The totals of `run`, which is at most [`RUN`] long.
    pub fn tally(self, isa: Isa, run: Range<usize>, square: Square) -> Tally {
        assert!(run.len() <= RUN);
        match self {
            Self::Samples(frame) => tally::<false>(isa, [frame; 2], run, square),
            Self::Errors(a, b) => tally::<true>(isa, [a, b], run, square),
        }
    }

    /// The magnitudes of a luma `run` of more than 8 bits, in order.
    pub(super) fn words(self, run: Range<usize>) -> impl Iterator<Item = u16> + 'a {
        let luma = |frame: &'a Frame| &frame.plane::<u16>(0).samples[run.clone()];
        let (a, b) = match self {
            Self::Samples(frame) => (luma(frame), None),
            Self::Errors(a, b) => (luma(a), Some(luma(b))),
        };
        a.iter().enumerate().map(move |(index, a)| a.abs_diff(b.map_or(0, |b| b[index])))
    }
}

fn tally<const ERRORS: bool>(
    isa: Isa,
    frames: [&Frame; 2],
    run: Range<usize>,
    square: Square,
) -> Tally {
    match frames.map(Frame::samples) {
        [Samples::U8(a), Samples::U8(b)] => {
            let (a, b) = (&a[run.clone()], &b[run]);
            vectorized!(isa, simd => of_8_bits::<_, ERRORS>(simd, a, b))
        }
        [Samples::U16(a), Samples::U16(b)] => {
            let (a, b) = (&a[run.clone()], &b[run]);
            vectorized!(isa, simd => match square {
                _ if frames[0].format().depth() <= 12 => of_12_bits::<_, ERRORS>(simd, a, b),
                Square::Exact => plain::<_, ERRORS>(a, b, |value| value * value),
                Square::Binary32 => of_rounded_squares::<_, ERRORS>(simd, a, b),
            })
        }
        _ => unreachable!("the frames share a format"),
    }
}

impl Tally {
    /// With the sum and the squares that vectors found added.
    #[inline(always)]
    fn plus(self, sum: u64, squares: u64) -> Self {
        Self { sum: self.sum + sum, squares: self.squares + squares, ..self }
    }
}

#[inline(always)]
fn plain<T: Copy + Into<u32>, const ERRORS: bool>(
    a: &[T],
    b: &[T],
    square: impl Fn(u32) -> u32,
) -> Tally {
    let mut tally = Tally::default();
    for (&a, &b) in a.iter().zip(b) {
        let value = if ERRORS { a.into().abs_diff(b.into()) } else { a.into() };
        tally = tally.plus(if ERRORS { 0 } else { value.into() }, square(value).into());
    }
    tally
}

#[inline(always)]
fn load<S: Simd, V: SimdInt<S>, const ERRORS: bool>(
    simd: S,
    a: &[V::Element],
    b: &[V::Element],
) -> V {
    let ahead = PAGE_BYTES / size_of::<V::Element>();
    prefetch(a.as_ptr(), ahead);
    if ERRORS {
        prefetch(b.as_ptr(), ahead);
    }
    let (a, b) = (V::from_slice(simd, a), V::from_slice(simd, b));
    if ERRORS { a.max(b) - a.min(b) } else { a }
}

/// No lane can overflow, as the whole run's total fits one.
#[inline(always)]
fn of_8_bits<S: Simd, const ERRORS: bool>(simd: S, a: &[u8], b: &[u8]) -> Tally {
    let (a, b) = (a.chunks_exact(S::u8s::LEN), b.chunks_exact(S::u8s::LEN));
    let rest = plain::<_, ERRORS>(a.remainder(), b.remainder(), |value| value * value);
    let [mut sum, mut squares] = [S::i32s::splat(simd, 0); 2];
    for (a, b) in a.zip(b) {
        let pairs: S::u16s = load::<S, S::u8s, ERRORS>(simd, a, b).bitcast();
        let (low, high) = ((pairs & 0xff).cast_signed(), (pairs >> 8).cast_signed());
        squares += low.pairwise_dot_product(low) + high.pairwise_dot_product(high);
        if !ERRORS {
            sum += (low + high).pairwise_widening_add();
        }
    }
    rest.plus(sum.reduce_sum() as u64, squares.reduce_sum() as u64)
}

#[inline(always)]
fn of_12_bits<S: Simd, const ERRORS: bool>(simd: S, a: &[u16], b: &[u16]) -> Tally {
    // Each vector adds two squares below 2²⁴ to a lane, so 64 vectors stay below 2³¹.
    let (lanes, block) = (S::u16s::LEN, 64 * S::u16s::LEN);
    let whole = a.len() - a.len() % lanes;
    let rest = plain::<_, ERRORS>(&a[whole..], &b[whole..], |value| value * value);
    let (mut sum, mut squares) = (S::i32s::splat(simd, 0), S::u64s::splat(simd, 0));
    for (a, b) in a.chunks(block).zip(b.chunks(block)) {
        let mut block_squares = S::i32s::splat(simd, 0);
        for (a, b) in a.chunks_exact(lanes).zip(b.chunks_exact(lanes)) {
            let values = load::<S, S::u16s, ERRORS>(simd, a, b).cast_signed();
            block_squares += values.pairwise_dot_product(values);
            if !ERRORS {
                sum += values.pairwise_widening_add();
            }
        }
        squares += block_squares.cast_unsigned().pairwise_widening_add();
    }
    rest.plus(sum.reduce_sum() as u64, squares.reduce_sum())
}

/// A run's squares are integers that total less than 2⁴⁷, so binary64 adds them exactly in any
/// order. Its magnitudes total less than 2³¹.
#[inline(always)]
fn of_rounded_squares<S: Simd, const ERRORS: bool>(simd: S, a: &[u16], b: &[u16]) -> Tally {
    let (a, b) = (a.chunks_exact(S::u16s::LEN), b.chunks_exact(S::u16s::LEN));
    let rounded = |value: u32| (value as f32 * value as f32) as u32;
    let rest = plain::<_, ERRORS>(a.remainder(), b.remainder(), rounded);
    let odd_rest = plain::<_, ERRORS>(a.remainder(), b.remainder(), |value| rounded(value) & 1);
    let (mut sum, mut odd) = (S::u32s::splat(simd, 0), S::u16s::splat(simd, 0));
    let mut squares = [S::f64s::splat(simd, 0.0); 2];
    for (a, b) in a.zip(b) {
        let values = load::<S, S::u16s, ERRORS>(simd, a, b);
        // From 2¹² a square needs over 24 bits, and is rounded to an even number.
        odd += values.min(1 << 12) & 1;
        let pairs: S::u32s = values.bitcast();
        for (half, squares) in [pairs & 0xffff, pairs >> 16].into_iter().zip(&mut squares) {
            let floats: S::f32s = half.cast_signed().to_float();
            let (first, second) = (floats * floats).widen();
            *squares += first + second;
            if !ERRORS {
                sum += half;
            }
        }
    }
    Tally {
        odd_squares: odd_rest.squares + u64::from(odd.reduce_sum()),
        ..rest.plus(sum.reduce_sum().into(), (squares[0] + squares[1]).reduce_sum() as u64)
    }
}
