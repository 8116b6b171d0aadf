//! The last rows of a tile, as the pairs that the filters down its columns take.

use std::ops::Range;

use fearless_simd::prelude::*;
use twinproof::Sample;

use super::rows::Source;
use super::taps::{BIAS, MAX_PAIRS, ROWS, Taps, filter, radius};
use super::tile::{Limbs, SPAN, is_deep};
use crate::cpu::dots::{high_halves, low_halves};

/// The 16-bit lanes of the widest vector, and of the narrowest.
const BLOCK: usize = 32;
const LEAST_LANES: usize = 8;

/// Two consecutive rows of each picture.
pub type RowPairs<'a, T> = [[&'a [T]; 2]; 2];

/// One quantity in a block of columns. A slot has two rows: their even columns paired, and then
/// their odd ones.
pub type Slots = [[i16; 2 * BLOCK]; MAX_PAIRS];

pub struct Ring {
    /// One for each vector of the tile's columns and their margins.
    sources: Vec<Source>,
    /// All that a block of columns needs lies together, so a pass along the tile is one stream.
    blocks: Vec<Limbs<Slots>>,
    /// The pairs of rows taken so far.
    taken: usize,
}

/// A vector of columns, once it holds all the rows of a window.
pub struct Window<'a> {
    pub limbs: &'a Limbs<Slots>,
    slots: &'a [usize; MAX_PAIRS],
    at: usize,
}

impl Ring {
    pub fn new() -> Self {
        Self {
            sources: Vec::with_capacity(SPAN / LEAST_LANES),
            blocks: vec![Limbs::filled([[0; 2 * BLOCK]; MAX_PAIRS]); SPAN / BLOCK],
            taken: 0,
        }
    }

    /// Moves to `columns` of pictures that are `width` wide.
    #[inline(always)]
    pub fn start<S: Simd>(&mut self, simd: S, columns: &Range<usize>, margin: usize, width: usize) {
        let starts = (columns.start..columns.end + 2 * margin).step_by(S::u16s::LEN);
        self.sources.clear();
        self.sources.extend(starts.map(|x| Source::new(simd, x, margin, width)));
    }

    /// Takes the next rows, which have `depth` bits. `visit` gets each vector's place and window as
    /// soon as it is ready, so that its arithmetic overlaps the wait for memory.
    #[inline(always)]
    pub fn take<S: Simd, T: Sample, const SCALE: usize>(
        &mut self,
        simd: S,
        rows: &[RowPairs<'_, T>],
        depth: u32,
        mut visit: impl FnMut(usize, Window<'_>),
    ) {
        let (lanes, slot_of) = (S::u16s::LEN, |pair: usize| pair % (radius(SCALE) + ROWS / 2));
        let first = self.taken;
        self.taken += rows.len();
        let mut slots = [0; MAX_PAIRS];
        for (age, slot) in slots.iter_mut().enumerate() {
            *slot = slot_of(self.taken + age);
        }
        for (vector, source) in self.sources.iter().take(SPAN / lanes).enumerate() {
            let x = vector * lanes;
            let (limbs, at) = (&mut self.blocks[x / BLOCK], 2 * (x % BLOCK));
            for (pair, pictures) in rows.iter().enumerate() {
                let reference = paired(simd, pictures[0], source, depth);
                let distorted = paired(simd, pictures[1], source, depth);
                for parity in 0..2 {
                    let place = (slot_of(first + pair), at + parity * lanes);
                    store_limbs::<S, T>(simd, [reference[parity], distorted[parity]], limbs, place);
                }
            }
            visit(x, Window { limbs, slots: &slots, at });
        }
    }
}

impl Window<'_> {
    /// Filters the even and the odd columns of one of the [`Self::limbs`].
    #[inline(always)]
    pub fn filter<S: Simd, const N: usize>(
        &self,
        simd: S,
        taps: [Taps; N],
        start: i32,
        limb: &Slots,
    ) -> [[S::i32s; N]; 2] {
        let lanes = S::i16s::LEN;
        let even = filter(
            simd,
            taps,
            start,
            #[inline(always)]
            |age| S::i16s::from_slice(simd, &limb[self.slots[age]][self.at..][..lanes]),
        );
        let odd = filter(
            simd,
            taps,
            start,
            #[inline(always)]
            |age| S::i16s::from_slice(simd, &limb[self.slots[age]][self.at + lanes..][..lanes]),
        );
        [even, odd]
    }
}

/// The even and the odd columns of two rows, paired and shifted up to 16 bits.
#[inline(always)]
fn paired<S: Simd, T: Sample>(
    simd: S,
    rows: [&[T]; 2],
    source: &Source,
    depth: u32,
) -> [S::i16s; 2] {
    let shift = if is_deep::<T>() { 16 - depth } else { 8 };
    let upper = (source.read(simd, rows[0]) << shift).bitcast();
    let lower = (source.read(simd, rows[1]) << shift).bitcast();
    [low_halves::<S>(upper, lower), high_halves::<S>(upper, lower)]
}

#[inline(always)]
fn store_limbs<S: Simd, T>(
    simd: S,
    [a, b]: [S::i16s; 2],
    limbs: &mut Limbs<Slots>,
    (slot, at): (usize, usize),
) {
    let cells = at..at + S::i16s::LEN;
    (a ^ BIAS).store_slice(&mut limbs.samples[0][slot][cells.clone()]);
    (b ^ BIAS).store_slice(&mut limbs.samples[1][slot][cells.clone()]);
    let factors = [[a, a], [b, b], [a, b]];
    for (product, &[a, b]) in factors.iter().enumerate() {
        (high_limbs(simd, a, b) ^ BIAS).store_slice(&mut limbs.high[product][slot][cells.clone()]);
        if is_deep::<T>() {
            ((a * b) ^ BIAS).store_slice(&mut limbs.low[product][slot][cells.clone()]);
        }
    }
}

/// The high halves of the unsigned products.
#[inline(always)]
fn high_limbs<S: Simd>(simd: S, a: S::i16s, b: S::i16s) -> S::i16s {
    let (a, b) = (a.cast_unsigned(), b.cast_unsigned());
    S::i16s::from_fn(simd, |lane| ((u32::from(a[lane]) * u32::from(b[lane])) >> 16) as i16)
}
