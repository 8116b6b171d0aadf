//! The stages that `float_ssim` and `float_ms_ssim` are made of.

use std::fmt::Display;

use bytemuck::{Pod, Zeroable};
use twinproof::{Format, Result};

use crate::gpu::toolkit::{Buffer, ByValue, Context, Element, Kernel, ORDERED_SUM_F64};
use crate::gpu::toolkit::{OrderedSum, Source, device_files};
use crate::gpu::twin::Step;
use crate::host::float_ms_ssim::low_pass_taps;
use crate::host::float_ssim::{C1, C2, C3, Shrink, TERM_NAMES, WINDOW, sample_unit, window_taps};

const SOURCE: Source = Source {
    name: "float_ssim",
    files: device_files![
        "shared/frame_samples.h",
        "twins/float_ssim/reduce.h",
        "twins/float_ssim/window.h",
    ],
    switches: &[],
    binary64: true,
};

pub const SOURCES: &[&Source] = &[&SOURCE, &ORDERED_SUM_F64];

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Window {
    taps: [f32; WINDOW / 2 + 1],
    stabilisers: [f32; 3],
}

impl Element for Window {
    const NAME: &'static str = "Window";
}

/// A reference and a distorted plane on the 8-bit scale, back to back.
pub struct Pair {
    size: (usize, usize),
    values: Buffer<f32>,
}

impl Pair {
    pub fn new(context: &Context, size: (usize, usize)) -> Result<Self> {
        Ok(Self { size, values: context.zeros(2 * size.0 * size.1)? })
    }

    fn planes(&self) -> [Buffer<f32>; 2] {
        let area = self.size.0 * self.size.1;
        [self.values.slice(0..area), self.values.slice(area..2 * area)]
    }

    pub fn record(&self, step: &mut Step<'_>, suffix: impl Display) -> Result<()> {
        for (name, plane) in ["ref", "dis"].into_iter().zip(self.planes()) {
            step.trace_reals(format_args!("{name}{suffix}"), self.size.0, &plane)?;
        }
        Ok(())
    }
}

/// How many windows fit across and down a plane.
fn windows((width, height): (usize, usize)) -> (usize, usize) {
    (width + 1 - WINDOW, height + 1 - WINDOW)
}

pub struct Stages {
    format: Format,
    shrink: Kernel,
    halve: Kernel,
    window_terms: Kernel,
    ordered_sum: OrderedSum<f64, f64>,
    low_pass_taps: Buffer<f32>,
    window: ByValue<Window>,
    terms: Buffer<f64>,
}

impl Stages {
    /// For pairs of up to `size`, each of which gives `sums` sums.
    pub fn new(
        context: &Context,
        format: Format,
        size: (usize, usize),
        sums: usize,
    ) -> Result<Self> {
        let (program, (across, down)) = (context.load(&SOURCE, &[])?, windows(size));
        Ok(Self {
            format,
            shrink: program.kernel("shrink")?,
            halve: program.kernel("halve")?,
            window_terms: program.kernel("window_terms")?,
            ordered_sum: OrderedSum::new(context, across * down, sums)?,
            low_pass_taps: context.table(low_pass_taps().as_flattened())?,
            window: ByValue(Window { taps: window_taps(), stabilisers: [C1, C2, C3] }),
            terms: context.zeros(sums * across * down)?,
        })
    }

    /// Fills `pair` from a plane of the current frames.
    pub fn load(
        &self,
        step: &Step<'_>,
        plane: usize,
        shrink: Option<Shrink>,
        pair: &Pair,
    ) -> Result<()> {
        // A box of one sample changes nothing.
        let (factor, tap) = shrink.map_or((1, 1.0), |shrink| (shrink.factor, shrink.tap));
        let (width, height) = self.format.plane_size(plane);
        let (depth, unit) = (self.format.depth() as i32, sample_unit(self.format));
        let inputs = [step.now().reference(plane), step.now().distorted(plane)];
        inputs.into_iter().zip(pair.planes()).try_for_each(|(samples, output)| {
            self.shrink.launch(
                [pair.size.0, pair.size.1],
                &[samples, &depth, &width, &height, &unit, &factor, &tap, &pair.size.0, &output],
            )
        })
    }

    pub fn halve(&self, pair: &Pair, halved: &Pair) -> Result<()> {
        self.halve.launch(
            [halved.size.0, halved.size.1, 2],
            &[&pair.values, &pair.size.0, &pair.size.1, &self.low_pass_taps, &halved.values],
        )
    }

    /// Sums luminance, contrast, structure and, if `sums` has room for a fourth, their product. The
    /// names of the recorded planes end in `suffix`.
    pub fn sum_windows(
        &self,
        step: &mut Step<'_>,
        pair: &Pair,
        suffix: impl Display,
        sums: &Buffer<f64>,
    ) -> Result<()> {
        let ((width, height), (across, down)) = (pair.size, windows(pair.size));
        let (area, with_product) = (across * down, i32::from(sums.len() > TERM_NAMES.len()));
        let terms = self.terms.slice(0..sums.len() * area);
        self.window_terms.launch(
            [across, down],
            &[&pair.values, &width, &height, &self.window, &with_product, &terms],
        )?;
        for (index, name) in TERM_NAMES.into_iter().enumerate() {
            let plane = terms.slice(index * area..(index + 1) * area);
            step.trace_reals(format_args!("{name}{suffix}"), across, &plane)?;
        }
        self.ordered_sum.run(&terms, sums)
    }
}
