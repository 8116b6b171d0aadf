//! The sizes of the four wavelet scales, the part of each that is scored, and the border rule.

use std::ops::Range;

use twinproof::Format;

pub const SCALES: usize = 4;

/// The bands of one scale.
#[derive(Debug, Clone)]
pub struct Extent {
    pub width: usize,
    pub height: usize,
    /// The scored columns: all but about a tenth on each side.
    pub columns: Range<usize>,
    /// The scored rows, likewise.
    pub rows: Range<usize>,
}

impl Extent {
    pub fn new(format: Format, scale: usize) -> Self {
        let [width, height] = [format.width(), format.height()].map(|n| band_sides(n)[scale]);
        let scored = |side: usize| crop(side)..side - crop(side);
        Self { width, height, columns: scored(width), rows: scored(height) }
    }

    /// How many coefficients of a band are scored.
    pub fn area(&self) -> usize {
        self.columns.len() * self.rows.len()
    }
}

/// The side of the bands at each scale, for a frame's side.
pub fn band_sides(side: usize) -> [usize; SCALES] {
    std::array::from_fn(|scale| side.div_ceil(2 << scale))
}

/// How many coefficients are not scored, at each end of a band's side.
pub fn crop(band_side: usize) -> usize {
    (band_side as f64 * 0.1 - 0.5) as usize
}

/// The sample that stands in for `index`. The last sample is repeated, and the first is not.
pub fn mirror(index: isize, side: usize) -> usize {
    let index = index.unsigned_abs();
    if index < side { index } else { 2 * side - 1 - index }
}
