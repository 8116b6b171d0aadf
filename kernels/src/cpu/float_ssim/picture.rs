//! Planes that read as binary32 on the 8-bit scale, however they are stored.

use std::fmt::Display;

use twinproof::trace::Trace;
use twinproof::{Frame, Samples};

use crate::cpu::prefetch::prefetch_all;
use crate::host::float_ssim::sample_unit;

#[derive(Clone, Copy)]
pub(in crate::cpu) struct Picture<'a> {
    pub width: usize,
    pub height: usize,
    source: Source<'a>,
}

#[derive(Clone, Copy)]
enum Source<'a> {
    Bytes(&'a [u8]),
    Words { samples: &'a [u16], unit: f32 },
    Floats(&'a [f32]),
}

impl<'a> Picture<'a> {
    pub fn of_frame(frame: &'a Frame, plane: usize) -> Self {
        let format = frame.format();
        let (width, height) = format.plane_size(plane);
        let source = match frame.samples() {
            Samples::U8(_) => Source::Bytes(frame.plane(plane).samples),
            Samples::U16(_) => {
                Source::Words { samples: frame.plane(plane).samples, unit: sample_unit(format) }
            }
        };
        Self { width, height, source }
    }

    pub fn is_of_frame(&self) -> bool {
        !matches!(self.source, Source::Floats(_))
    }

    /// Fills `values` from row `y`, starting at column `x`. The next row's are prefetched.
    #[inline(always)]
    pub fn read(&self, x: usize, y: usize, values: &mut [f32]) {
        let span = y * self.width + x..y * self.width + x + values.len();
        let below = span.start + self.width..span.end + self.width;
        match self.source {
            Source::Floats(samples) => prefetch_all(samples, below),
            Source::Bytes(samples) => prefetch_all(samples, below),
            Source::Words { samples, .. } => prefetch_all(samples, below),
        }
        match self.source {
            Source::Floats(samples) => values.copy_from_slice(&samples[span]),
            Source::Bytes(samples) => {
                for (value, &sample) in values.iter_mut().zip(&samples[span]) {
                    *value = f32::from(sample);
                }
            }
            Source::Words { samples, unit } => {
                for (value, &sample) in values.iter_mut().zip(&samples[span]) {
                    *value = f32::from(sample) * unit;
                }
            }
        }
    }
}

/// Room for a smaller reference and distorted plane.
pub(in crate::cpu) struct Reduced {
    pub width: usize,
    pub height: usize,
    planes: [Vec<f32>; 2],
}

impl Reduced {
    /// Holds planes of up to `size`.
    pub fn new((width, height): (usize, usize)) -> Self {
        Self { width, height, planes: std::array::from_fn(|_| vec![0.0; width * height]) }
    }

    /// Splits both planes into jobs of `rows` rows: the picture to read, the first row, the values.
    pub fn jobs<'a>(
        &'a mut self,
        sources: [Picture<'a>; 2],
        rows: usize,
    ) -> impl Iterator<Item = (Picture<'a>, usize, &'a mut [f32])> + Send {
        let (width, area) = (self.width, self.width * self.height);
        sources.into_iter().zip(&mut self.planes).flat_map(move |(source, plane)| {
            let strips = plane[..area].chunks_mut(rows * width).enumerate();
            strips.map(move |(strip, values)| (source, strip * rows, values))
        })
    }

    pub fn pictures(&self) -> [Picture<'_>; 2] {
        let (width, height) = (self.width, self.height);
        self.planes.each_ref().map(|plane| Picture { width, height, source: Source::Floats(plane) })
    }

    pub fn record(&self, trace: &mut Trace, suffix: impl Display) {
        for (name, plane) in ["ref", "dis"].into_iter().zip(&self.planes) {
            let values = plane[..self.width * self.height].iter().copied();
            trace.reals(format!("{name}{suffix}"), self.width, values);
        }
    }
}
