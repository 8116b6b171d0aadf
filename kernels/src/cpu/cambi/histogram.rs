//! For each level and each column, the counted pixels of that level in the window there.
//!
//! As the window moves down, a row enters it and a row leaves. Only the columns where those differ
//! change anything, and banded pictures have them in runs. A run of one level adds its overlap
//! with each column's window, a trapezoid, in whole vectors.

use fearless_simd::prelude::*;

use super::layer::MAX_LANES;

/// The largest step, which is also the widest reach of a window.
const MARGIN: usize = 32;

/// The key of every pixel that is not counted.
const NONE: i16 = -1;

pub struct Histogram {
    /// A row that takes the updates of [`NONE`] and is never read, then the levels from −[`MARGIN`].
    /// A count is at most 65², and all are 0 between strips.
    counts: Vec<i16>,
    /// Where the first row starts, so that vectors do not straddle cache lines.
    origin: usize,
    stride: usize,
    reach: usize,
}

impl Histogram {
    /// For layers of up to this stride, whose counted levels go up to `brightest`.
    pub fn new(layer_stride: usize, brightest: i16, window: usize) -> Self {
        // An odd number of cache lines keeps neighbouring levels in different sets.
        let stride = (layer_stride + 2 * MARGIN) | MAX_LANES;
        let counts = vec![0; stride * (brightest as usize + 2 + 2 * MARGIN) + MAX_LANES];
        let origin = counts.as_ptr().addr().wrapping_neg() % 64 / size_of::<i16>();
        Self { counts, origin, stride, reach: window / 2 }
    }

    /// The rows above and below a pixel that its window covers.
    pub fn reach(&self) -> usize {
        self.reach
    }

    /// The counts of `level` from column `x`. It may be up to a step from a counted level.
    #[inline(always)]
    pub fn counts<S: Simd>(&self, simd: S, level: isize, x: usize) -> S::i16s {
        let at = self.row_start(level) + MARGIN + x;
        S::i16s::from_slice(simd, &self.counts[at..at + S::i16s::LEN])
    }

    #[inline(always)]
    fn row_start(&self, level: isize) -> usize {
        self.origin + (level + 1 + MARGIN as isize) as usize * self.stride
    }

    /// Adds one padded row of a layer, and takes another away.
    #[inline(always)]
    pub fn slide<S: Simd>(&mut self, simd: S, entering: &[i16], leaving: &[i16], width: usize) {
        let lanes = S::i16s::LEN;
        // The first column after the last change of either key in an earlier vector.
        let mut open_since = 0;
        for x in (0..width).step_by(lanes) {
            let (entering, leaving) = (&entering[x..x + lanes + 1], &leaving[x..x + lanes + 1]);
            let (new, old) = (keys(simd, &entering[..lanes]), keys(simd, &leaving[..lanes]));
            let same_next =
                new.simd_eq(keys(simd, &entering[1..])) & old.simd_eq(keys(simd, &leaving[1..]));
            let ends = (!same_next).to_bitmask();
            let mut changing_ends = ends & !new.simd_eq(old).to_bitmask();
            while changing_ends != 0 {
                let lane = changing_ends.trailing_zeros() as usize;
                changing_ends &= changing_ends - 1;
                let start = after_last(ends & ((1 << lane) - 1), x, open_since);
                self.replace_run(simd, start, x + lane + 1, [entering[lane], leaving[lane]]);
            }
            open_since = after_last(ends, x, open_since);
        }
    }

    /// Counts columns `start..end` as `new` and no longer as `old`.
    #[inline(always)]
    fn replace_run<S: Simd>(&mut self, simd: S, start: usize, end: usize, [new, old]: [i16; 2]) {
        let (lanes, reach) = (S::i16s::LEN, self.reach);
        let new = if new < 0 { self.origin } else { self.row_start(new.into()) };
        let old = if old < 0 { self.origin } else { self.row_start(old.into()) };
        // Positions count from the row's margin, and stay under 2¹⁵ as a side is at most 2¹⁴.
        let (first, last) = (MARGIN + start - reach, MARGIN + end + reach - 1);
        let plateau = (end - start).min(2 * reach + 1) as i16;
        let mut at = first / lanes * lanes;
        let lane_numbers = S::i16s::from_fn(simd, |lane| lane as i16);
        let mut rising = lane_numbers + (at as i16 + 1 - first as i16);
        let mut falling = -lane_numbers + (last as i16 + 1 - at as i16);
        while at <= last {
            let overlap = rising.min(falling).min(plateau).max(0);
            let counts = &mut self.counts[new + at..new + at + lanes];
            (S::i16s::from_slice(simd, counts) + overlap).store_slice(counts);
            let counts = &mut self.counts[old + at..old + at + lanes];
            (S::i16s::from_slice(simd, counts) - overlap).store_slice(counts);
            rising += lanes as i16;
            falling -= lanes as i16;
            at += lanes;
        }
    }
}

#[inline(always)]
fn keys<S: Simd>(simd: S, pixels: &[i16]) -> S::i16s {
    S::i16s::from_slice(simd, pixels).max(NONE)
}

/// The column after the last set lane of a vector at `x`, if there is one.
#[inline(always)]
fn after_last(lanes: u64, x: usize, otherwise: usize) -> usize {
    let after = x + (u64::BITS - lanes.leading_zeros()) as usize;
    std::hint::select_unpredictable(lanes != 0, after, otherwise)
}
