//! A level of `float_vif`'s pyramid.

use twinproof::Result;

use super::Channel;
use crate::gpu::toolkit::{Buffer, ByValue, Context, Kernel};

/// Both pictures at one scale, and its window.
pub(super) struct Scale {
    pub width: usize,
    pub height: usize,
    /// The reference, and then the distorted picture.
    pictures: Buffer<f32>,
    taps: Buffer<f32>,
}

impl Scale {
    pub fn new(context: &Context, (width, height): (usize, usize), taps: &[f32]) -> Result<Self> {
        let pictures = context.zeros(2 * width * height)?;
        Ok(Self { width, height, pictures, taps: context.table(taps)? })
    }

    pub fn area(&self) -> usize {
        self.width * self.height
    }

    /// Plane `index` of several that have this scale's size.
    pub fn plane(&self, planes: &Buffer<f32>, index: usize) -> Buffer<f32> {
        planes.slice(index * self.area()..(index + 1) * self.area())
    }

    /// The two pictures, with their names in terms.
    pub fn pictures(&self) -> [(&'static str, Buffer<f32>); 2] {
        [("ref", self.plane(&self.pictures, 0)), ("dis", self.plane(&self.pictures, 1))]
    }

    /// Queues the pictures, from those of the `finer` scale under this scale's window.
    pub fn fill(&self, halve: &Kernel, finer: &Self) -> Result<()> {
        let (Self { width, height, pictures, .. }, radius) = (finer, self.taps.len() / 2);
        halve.launch(
            [self.width, self.height, 2],
            &[pictures, width, height, &self.taps, &radius, &self.pictures],
        )
    }

    /// Queues each pixel's terms, and its moments if they are wanted.
    pub fn measure(
        &self,
        kernel: &Kernel,
        channel: &ByValue<Channel>,
        terms: &Buffer<f32>,
        moments: &Option<Buffer<f32>>,
    ) -> Result<()> {
        let (Self { width, height, pictures, taps }, radius) = (self, &(self.taps.len() / 2));
        kernel.launch(
            [*width, *height],
            &[pictures, width, height, taps, radius, channel, terms, moments],
        )
    }
}
