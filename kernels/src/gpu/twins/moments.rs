//! The pyramid of `vif` and `float_vif`, for the kernels of `device/shared/moments.h`.

use twinproof::Result;

use crate::gpu::toolkit::{Argument, Buffer, Context, Element, Kernel};

/// Both pictures at one scale, and its window.
pub(super) struct Scale<Stored, Tap> {
    pub width: usize,
    pub height: usize,
    /// The reference, and then the distorted picture.
    pictures: Buffer<Stored>,
    taps: Buffer<Tap>,
}

impl<Stored: Element, Tap: Element> Scale<Stored, Tap> {
    pub fn new(context: &Context, (width, height): (usize, usize), taps: &[Tap]) -> Result<Self> {
        let pictures = context.zeros(2 * width * height)?;
        Ok(Self { width, height, pictures, taps: context.table(taps)? })
    }

    pub fn area(&self) -> usize {
        self.width * self.height
    }

    /// Plane `index` of several that have this scale's size.
    pub fn plane<T: Element>(&self, planes: &Buffer<T>, index: usize) -> Buffer<T> {
        planes.slice(index * self.area()..(index + 1) * self.area())
    }

    /// The two pictures, with their names in terms.
    pub fn pictures(&self) -> [(&'static str, Buffer<Stored>); 2] {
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

    /// Queues a kernel that takes the pictures, their size and the window, and then `rest`.
    pub fn measure(&self, kernel: &Kernel, rest: &[&dyn Argument]) -> Result<()> {
        let Self { width, height, pictures, taps } = self;
        let first: [&dyn Argument; 5] = [pictures, width, height, taps, &(taps.len() / 2)];
        kernel.launch([*width, *height], &[&first, rest].concat())
    }
}
