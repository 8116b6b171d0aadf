//! The levels and the mask of each scale of one clip.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use twinproof::trace::Trace;
use twinproof::{Format, Result};

use crate::gpu::toolkit::{Buffer, Context, Element, Kernel, Program};
use crate::host::cambi::{SCALES, View};

/// As in `pyramid.h`.
const UNMASKED: u16 = 1 << 14;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Scale {
    start: u32,
    width: u32,
    height: u32,
    pub pooled: u32,
}

impl Element for Scale {
    const NAME: &'static str = "Scale";
}

impl Scale {
    pub fn size(&self) -> (usize, usize) {
        (self.width as usize, self.height as usize)
    }

    /// Its place in a buffer of all scales.
    pub fn range(&self) -> Range<usize> {
        self.start as usize..(self.start + self.width * self.height) as usize
    }
}

pub struct Pyramid {
    read_levels: Kernel,
    apply_mask: Kernel,
    filter_modes: Kernel,
    depth: u32,
    columns: Buffer<i32>,
    rows: Buffer<i32>,
    /// The full-size picture, before and after it gets its mask.
    full: [Buffer<u16>; 2],
    pub view: View,
    pub scales: [Scale; SCALES],
    pub table: Buffer<Scale>,
    pub pixels: Buffer<u16>,
}

impl Pyramid {
    pub fn new(context: &Context, program: &Program, view: View, format: Format) -> Result<Self> {
        let mut end = 0;
        let scales = std::array::from_fn(|scale| {
            let (width, height) = view.size(scale + usize::from(view.starts_halved));
            let fields = [end, width, height, view.top_count(scale)];
            let [start, width, height, pooled] = fields.map(|field| field as u32);
            end += (width * height) as usize;
            Scale { start, width, height, pooled }
        });
        let offsets = |indices: &[usize], stride: usize| {
            context.table(&indices.iter().map(|index| (index * stride) as i32).collect::<Vec<_>>())
        };
        let area = view.columns.len() * view.rows.len();
        Ok(Self {
            read_levels: program.kernel("read_levels")?,
            apply_mask: program.kernel("apply_mask")?,
            filter_modes: program.kernel("filter_modes")?,
            depth: format.depth(),
            columns: offsets(&view.columns, 1)?,
            rows: offsets(&view.rows, format.width())?,
            full: [context.zeros(area)?, context.zeros(area)?],
            table: context.table(&scales)?,
            pixels: context.zeros(end)?,
            scales,
            view,
        })
    }

    pub fn build(&self, samples: &Buffer<u8>) -> Result<()> {
        let Self { depth, columns, rows, full: [levels, masked], view, .. } = self;
        let (width, height) = view.size(0);
        let (undither, threshold) = (i32::from(view.undither), i32::from(view.mask_threshold()));
        self.read_levels.launch(
            [width, height],
            &[samples, depth, columns, rows, &width, &height, &undither, levels],
        )?;
        self.apply_mask.launch([width, height], &[levels, &width, &height, &threshold, masked])?;

        let (mut finer, mut finer_width) = (masked.clone(), width);
        for (index, scale) in self.scales.iter().enumerate() {
            let ((width, height), pixels) = (scale.size(), self.pixels.slice(scale.range()));
            let step = 1 + i32::from(index > 0 || view.starts_halved);
            self.filter_modes.launch(
                [width, height],
                &[&finer, &finer_width, &step, &width, &height, &pixels],
            )?;
            (finer, finer_width) = (pixels, width);
        }
        Ok(())
    }

    /// Records each scale's planes. This waits for the queue.
    pub fn record(&self, values: &Buffer<f32>, trace: &mut Trace) -> Result<()> {
        for (index, scale) in self.scales.iter().enumerate() {
            let name = |term| format!("{}{term}_scale{index}", self.view.term_prefix);
            let (width, pixels) = (scale.size().0, self.pixels.slice(scale.range()).read()?);
            trace.integers(name("levels"), width, pixels.iter().map(|pixel| pixel & !UNMASKED));
            trace.integers(name("mask"), width, pixels.iter().map(|pixel| pixel & UNMASKED == 0));
            trace.reals(name("c_values"), width, values.slice(scale.range()).read()?);
        }
        Ok(())
    }
}
