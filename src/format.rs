//! The shape of a frame: size, chroma layout and bit depth.

use std::fmt;
use std::str::FromStr;

use crate::{Error, Result, suggest};

/// How chroma is sampled.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Layout {
    /// Chroma at half the width and half the height.
    Yuv420,
    /// Chroma at half the width.
    Yuv422,
    /// Chroma at full size.
    Yuv444,
    /// No chroma.
    Yuv400,
}

impl Layout {
    /// Every layout.
    pub const ALL: [Layout; 4] = [Self::Yuv420, Self::Yuv422, Self::Yuv444, Self::Yuv400];

    /// `420`, `422`, `444` or `400`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Yuv420 => "420",
            Self::Yuv422 => "422",
            Self::Yuv444 => "444",
            Self::Yuv400 => "400",
        }
    }

    /// How many times chroma is halved, across and down.
    pub fn chroma_shifts(self) -> (u32, u32) {
        match self {
            Self::Yuv420 => (1, 1),
            Self::Yuv422 => (1, 0),
            Self::Yuv444 | Self::Yuv400 => (0, 0),
        }
    }
}

impl fmt::Display for Layout {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl FromStr for Layout {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        Self::ALL
            .into_iter()
            .find(|layout| layout.name() == name)
            .ok_or_else(|| suggest::unknown("layout", name, Self::ALL.map(Self::name)))
    }
}

/// A size, layout and depth that twinproof can hold.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Format {
    width: usize,
    height: usize,
    layout: Layout,
    depth: u32,
}

impl Format {
    /// The longest side. It keeps every plane's area below 2³¹, as libvmaf's arithmetic assumes.
    pub const MAX_SIDE: usize = 16_384;

    /// The bit depths that the metrics are defined for.
    pub const DEPTHS: [u32; 4] = [8, 10, 12, 16];

    /// Checks the sides (1 to [`Self::MAX_SIDE`]) and the depth ([`Self::DEPTHS`]).
    pub fn new(width: usize, height: usize, layout: Layout, depth: u32) -> Result<Self> {
        let sides = 1..=Self::MAX_SIDE;
        if !sides.contains(&width) || !sides.contains(&height) {
            return Err(Error::Input(format!(
                "a frame of {width}x{height} is not supported: each side must be 1 to {}",
                Self::MAX_SIDE
            )));
        }
        if !Self::DEPTHS.contains(&depth) {
            return Err(Error::Input(format!(
                "a depth of {depth} bits is not supported: it must be 8, 10, 12 or 16"
            )));
        }
        Ok(Self { width, height, layout, depth })
    }

    /// Luma width, in samples.
    pub fn width(&self) -> usize {
        self.width
    }

    /// Luma height, in rows.
    pub fn height(&self) -> usize {
        self.height
    }

    /// The chroma layout.
    pub fn layout(&self) -> Layout {
        self.layout
    }

    /// Bits per sample.
    pub fn depth(&self) -> u32 {
        self.depth
    }

    /// The largest sample, 2^depth − 1.
    pub fn max_sample(&self) -> u16 {
        u16::MAX >> (16 - self.depth)
    }

    /// 3, or 1 without chroma.
    pub fn planes(&self) -> usize {
        if self.layout == Layout::Yuv400 { 1 } else { 3 }
    }

    /// Width and height of plane 0 (Y), 1 (Cb) or 2 (Cr). Odd sizes round up, as files store them.
    ///
    /// # Panics
    /// If the format has no such plane.
    pub fn plane_size(&self, plane: usize) -> (usize, usize) {
        assert!(plane < self.planes(), "{self} has no plane {plane}");
        let (across, down) = if plane == 0 { (0, 0) } else { self.layout.chroma_shifts() };
        (self.width.div_ceil(1 << across), self.height.div_ceil(1 << down))
    }

    /// Samples in one plane.
    pub fn plane_area(&self, plane: usize) -> usize {
        let (width, height) = self.plane_size(plane);
        width * height
    }

    /// Samples that come before `plane` in a frame.
    pub fn plane_offset(&self, plane: usize) -> usize {
        (0..plane).map(|earlier| self.plane_area(earlier)).sum()
    }

    /// Samples in a frame, over all planes.
    pub fn samples(&self) -> usize {
        self.plane_offset(self.planes())
    }

    /// Bytes in a frame: one a sample at 8 bits, otherwise two.
    pub fn bytes(&self) -> usize {
        self.samples() * self.depth.div_ceil(8) as usize
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}x{} {} {}-bit", self.width, self.height, self.layout, self.depth)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn odd_chroma_rounds_up() {
        let sizes = [Layout::Yuv420, Layout::Yuv422, Layout::Yuv444]
            .map(|layout| Format::new(5, 3, layout, 10).unwrap().plane_size(2));
        assert_eq!(sizes, [(3, 2), (3, 3), (5, 3)]);
        assert_eq!(Format::new(5, 3, Layout::Yuv420, 10).unwrap().bytes(), 54);
        assert_eq!(Format::new(5, 3, Layout::Yuv400, 8).unwrap().bytes(), 15);
    }

    #[test]
    fn refuses_other_sides_and_depths() {
        for (width, height, depth) in [(0, 4, 8), (4, 16_385, 8), (4, 4, 9), (4, 4, 14)] {
            assert!(Format::new(width, height, Layout::Yuv420, depth).is_err());
        }
    }
}
