//! One scale's picture, with its mask in the spare bits of each pixel.

/// The bits of a pixel that hold its 10-bit level. Rounding a deeper sample can give 1024.
pub const LEVEL: i16 = 0x7ff;
/// Set outside the mask.
pub const UNMASKED: i16 = 1 << 14;
/// Set, making the pixel negative, outside the mask and at levels that no visible step reaches.
/// A pixel that does count is just its level.
pub const UNCOUNTED: i16 = i16::MIN;

/// The most 16-bit lanes that a vector has.
pub const MAX_LANES: usize = 32;

pub struct Layer {
    pub width: usize,
    pub height: usize,
    /// Rows end in uncounted pixels: up to a whole vector, and then one more vector.
    pub stride: usize,
    pub pixels: Vec<i16>,
    /// Whether each row has a counted pixel.
    pub occupied: Vec<bool>,
}

impl Layer {
    pub fn new((width, height): (usize, usize)) -> Self {
        let stride = width.next_multiple_of(MAX_LANES) + MAX_LANES;
        let (pixels, occupied) = (vec![UNCOUNTED; stride * height], vec![false; height]);
        Self { width, height, stride, pixels, occupied }
    }

    /// Row `y`, with its padding.
    #[inline(always)]
    pub fn row(&self, y: usize) -> &[i16] {
        &self.pixels[y * self.stride..][..self.stride]
    }

    /// The pixels in raster order.
    pub fn raster(&self) -> impl Iterator<Item = i16> {
        self.pixels.chunks(self.stride).flat_map(|row| &row[..self.width]).copied()
    }
}
