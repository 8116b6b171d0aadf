//! The rows and borders of a 5-tap blur, for the motion features.
//!
//! A side is padded by two samples at each end, mirrored about the last sample: `2 1 | 0 1 2`.
//! Output `i` reads the padded places `i..i + 5`.

use crate::cpu::aligned::Aligned;

pub const TAPS: usize = 5;
pub const MARGIN: usize = TAPS / 2;

/// Working rows hold whole blocks of this many columns, which any vector's length divides. So
/// loops need no tail. The columns past the width hold leftovers, which no sum takes.
pub const BLOCK: usize = 32;

/// The index that a padded place repeats, in a side of at least 3.
#[inline(always)]
pub fn unpadded(place: usize, length: usize) -> usize {
    let index = place.abs_diff(MARGIN);
    index.min(2 * (length - 1) - index)
}

/// Each place in the margins, with the place that it repeats.
#[inline(always)]
pub fn margins(length: usize) -> [(usize, usize); 2 * MARGIN] {
    let mirrored = |place| (place, MARGIN + unpadded(place, length));
    [mirrored(0), mirrored(1), mirrored(length + MARGIN), mirrored(length + MARGIN + 1)]
}

/// The last five padded rows.
pub struct Window<T> {
    rows: Aligned<T>,
    stride: usize,
}

impl<T: Copy + Default> Window<T> {
    pub fn new(widest: usize) -> Self {
        let stride = widest.next_multiple_of(BLOCK);
        Self { rows: Aligned::new(TAPS * stride), stride }
    }

    /// The room for the padded row `place`.
    #[inline(always)]
    pub fn row_mut(&mut self, place: usize) -> &mut [T] {
        &mut self.rows[place % TAPS * self.stride..][..self.stride]
    }

    /// The first `blocks` blocks of the rows that output row `y` reads, from the top.
    #[inline(always)]
    pub fn rows(&self, y: usize, blocks: usize) -> [&[[T; BLOCK]]; TAPS] {
        let rows = &self.rows[..];
        let row = |tap: usize| &rows[(y + tap) % TAPS * self.stride..].as_chunks().0[..blocks];
        [row(0), row(1), row(2), row(3), row(4)]
    }
}
