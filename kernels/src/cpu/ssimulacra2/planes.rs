//! The XYB planes of both pictures at one scale, inside the zeros that the blur reads.

use super::blur::{LAG, TILE};

/// Three channels of two pictures.
const PLANES: usize = 6;

/// A line holds one row of every plane. `LAG` lines of zeros come first and a tile of zeros opens
/// each row; zeros follow the rows and the lines to the end of the last tile that a sweep visits.
pub(super) struct Planes {
    pub width: usize,
    pub height: usize,
    stride: usize,
    values: Vec<f32>,
}

/// How many tiles bring the blur's output to the end of a line of `length` pixels.
pub(super) fn tiles(length: usize) -> usize {
    (length + LAG).div_ceil(TILE)
}

impl Planes {
    pub fn new((width, height): (usize, usize)) -> Self {
        let stride = (1 + tiles(width)) * TILE;
        let lines = LAG + tiles(height) * TILE;
        Self { width, height, stride, values: vec![0.0; lines * PLANES * stride] }
    }

    /// A plane's row in `line`, with its margins: pixel (x, y) is at `TILE + x` in line `LAG + y`.
    #[inline(always)]
    pub fn padded_row(&self, picture: usize, channel: usize, line: usize) -> &[f32] {
        &self.values[(line * PLANES + 3 * picture + channel) * self.stride..][..self.stride]
    }

    /// A plane's pixels, in raster order.
    pub fn pixels(&self, picture: usize, channel: usize) -> impl Iterator<Item = f32> {
        let row = move |y| &self.padded_row(picture, channel, LAG + y)[TILE..][..self.width];
        (0..self.height).flat_map(row).copied()
    }

    /// The picture's area, from the top, in strips of at most `rows` rows.
    pub fn strips(&mut self, rows: usize) -> impl Iterator<Item = Strip<'_>> + Send {
        let (width, stride, line) = (self.width, self.stride, PLANES * self.stride);
        self.values[LAG * line..][..self.height * line]
            .chunks_mut(rows * line)
            .map(move |values| Strip { width, height: values.len() / line, stride, values })
    }
}

/// Consecutive rows of [`Planes`], to be written.
pub(super) struct Strip<'a> {
    pub width: usize,
    pub height: usize,
    stride: usize,
    values: &'a mut [f32],
}

impl Strip<'_> {
    /// The three channels of a picture's row, without their margins.
    pub fn channels(&mut self, picture: usize, y: usize) -> [&mut [f32]; 3] {
        let start = (y * PLANES + 3 * picture) * self.stride;
        let mut rows = self.values[start..].chunks_exact_mut(self.stride);
        [(); 3].map(|()| &mut rows.next().expect("a line has six rows")[TILE..][..self.width])
    }
}
