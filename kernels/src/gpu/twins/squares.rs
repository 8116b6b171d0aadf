//! What `float_psnr` and `float_moment` share: binary64 sums of binary32 squares of luma.
//!
//! In whole samples, each square is a whole number. While the total cannot pass 2⁵³, no partial sum
//! rounds, and integers added in any order give it. Past that, at 16 bits and over 2²¹ samples,
//! the squares are stored and summed in order.

use twinproof::{Format, Result};

use crate::gpu::toolkit::{Argument, SAMPLE, Source, device_files};
use crate::gpu::toolkit::{Buffer, Context, Kernel, ORDERED_SUM_F64, OrderedSum, Program};
use crate::gpu::twin::Step;

pub(super) const SOURCE: Source = Source {
    name: "squares",
    files: device_files!["shared/sample_pairs.h", "twins/squares.h"],
    switches: &[SAMPLE],
    binary64: false,
};

pub(super) const SOURCES: &[&Source] = &[&SOURCE, &ORDERED_SUM_F64];

/// One sample on the 8-bit scale. It is a power of two, so scaling a sum by it is exact.
pub(super) fn sample_unit(format: Format) -> f64 {
    1.0 / f64::from(1u32 << (format.depth() - 8))
}

/// Launches a kernel of `squares.h` over the luma of both frames.
pub(super) fn over_luma(
    kernel: &Kernel,
    step: &Step<'_>,
    format: Format,
    output: &dyn Argument,
) -> Result<()> {
    let (now, area) = (step.now(), format.plane_area(0));
    kernel.launch([area], &[now.reference(0), now.distorted(0), &area, output])
}

/// The sums of planes of squares, in raster order.
pub(super) struct InOrder {
    format: Format,
    store: Kernel,
    squares: Buffer<f32>,
    sum: OrderedSum<f32, f64>,
    sums: Buffer<f64>,
}

impl InOrder {
    /// For a kernel that stores `planes` planes, or `None` if no sum of this format can round.
    pub fn if_needed(
        context: &Context,
        format: Format,
        (program, store): (&Program, &str),
        planes: usize,
    ) -> Result<Option<Self>> {
        // Even after rounding, a square is at most 4^depth.
        let area = format.plane_area(0);
        if (area as u64) << (2 * format.depth()) <= 1 << f64::MANTISSA_DIGITS {
            return Ok(None);
        }
        Ok(Some(Self {
            format,
            store: program.kernel(store)?,
            sum: OrderedSum::new(context, area, planes)?,
            squares: context.zeros(area * planes)?,
            sums: context.zeros(planes)?,
        }))
    }

    /// Reads back an `f64` for each plane.
    pub fn enqueue(&self, step: &mut Step<'_>) -> Result<()> {
        over_luma(&self.store, step, self.format, &self.squares)?;
        self.sum.run(&self.squares, &self.sums)?;
        step.read_back(&self.sums)
    }
}
