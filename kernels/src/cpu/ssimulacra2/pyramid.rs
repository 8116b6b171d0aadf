//! Builds every scale's XYB planes in one pass over the frames.
//!
//! Linear RGB is never stored whole: each scale keeps two rows, and halves them into the next
//! scale as soon as it has both.

use fearless_simd::prelude::*;
use twinproof::{Format, Frame, Spec};

use super::planes::{Planes, Strip};
use crate::cpu::Cpu;
use crate::cpu::full_row::load_full_row;
use crate::cpu::level::{Isa, vectorized};
use crate::host::ssimulacra2::colour::{self, KNOTS, YuvMatrix};
use crate::host::ssimulacra2::{SCALES, scale_sizes};

/// The rows of a frame that make one row of the last scale.
const STRIP_ROWS: usize = 1 << (SCALES - 1);
/// The pixels whose transfer function is looked up together; a multiple of any vector's length.
const RUN: usize = 64;

type ColourRow = [Vec<f32>; 3];
/// For each scale, the latest even and odd rows of linear RGB.
type Rings = Vec<[ColourRow; 2]>;

pub(super) struct Pyramid {
    decoder: Decoder,
    scales: Vec<Planes>,
    rings: Vec<Rings>,
}

impl Pyramid {
    pub fn new(cpu: &Cpu, spec: &Spec, format: Format) -> Self {
        let ring = |(width, _): (usize, usize)| {
            [(); 2].map(|()| [(); 3].map(|()| vec![0.0; width.next_multiple_of(RUN)]))
        };
        let (matrix, transfer) = (YuvMatrix::new(spec, format), colour::transfer_table());
        Self {
            decoder: Decoder { isa: cpu.isa, matrix, transfer },
            scales: scale_sizes(format).map(Planes::new).collect(),
            rings: cpu.workers.scratch(|| scale_sizes(format).map(ring).collect()),
        }
    }

    pub fn scales(&self) -> &[Planes] {
        &self.scales
    }

    pub fn build(&mut self, cpu: &Cpu, frames: [&Frame; 2]) {
        let height = self.scales.first().map_or(0, |planes| planes.height);
        let mut scales = self.scales.iter_mut();
        let mut strips: [_; SCALES] =
            std::array::from_fn(|scale| Some(scales.next()?.strips(STRIP_ROWS >> scale)));
        let jobs = (0..height)
            .step_by(STRIP_ROWS)
            .map(|top| (top, strips.each_mut().map(|strips| strips.as_mut()?.next())));
        cpu.workers.run(&mut self.rings, jobs, |rings, (top, mut strips)| {
            for (picture, frame) in frames.into_iter().enumerate() {
                for y in 0..STRIP_ROWS.min(height - top) {
                    self.decoder.linear_row(frame, top + y, &mut rings[0][y % 2]);
                    descend(cpu.isa, rings, &mut strips, picture, y);
                }
            }
        });
    }
}

/// Stores a strip's new row `y` as XYB, and likewise each row of a smaller scale that it completes.
fn descend(
    isa: Isa,
    rings: &mut Rings,
    strips: &mut [Option<Strip>],
    picture: usize,
    mut y: usize,
) {
    for (scale, strip) in strips.iter_mut().flatten().enumerate() {
        let (ring, smaller) = rings[scale..].split_first_mut().expect("each scale has a ring");
        let channels = strip.channels(picture, y);
        vectorized!(isa, _ => xyb_row(&ring[y % 2], channels));
        let awaits_partner = y.is_multiple_of(2) && y + 1 < strip.height;
        let Some(next) = smaller.first_mut().filter(|_| !awaits_partner) else { return };
        for (channel, out) in next[y / 2 % 2].iter_mut().enumerate() {
            // The last row of an odd height is its own partner.
            let [upper, lower] = [0, y % 2].map(|slot| &ring[slot][channel][..strip.width]);
            vectorized!(isa, _ => halve(upper, lower, out));
        }
        y /= 2;
    }
}

#[inline(always)]
fn xyb_row([r, g, b]: &ColourRow, [x_out, y_out, b_out]: [&mut [f32]; 3]) {
    let outputs = x_out.iter_mut().zip(y_out).zip(b_out);
    for (((x_out, y_out), b_out), ((&r, &g), &b)) in outputs.zip(r.iter().zip(g).zip(b)) {
        [*x_out, *y_out, *b_out] = colour::xyb([r, g, b]);
    }
}

/// The mean of each 2x2 block, summed in raster order. An odd last column counts twice.
#[inline(always)]
fn halve(upper: &[f32], lower: &[f32], out: &mut [f32]) {
    let ((upper, upper_odd), (lower, lower_odd)) = (upper.as_chunks(), lower.as_chunks());
    for ((out, [a, b]), [c, d]) in out.iter_mut().zip(upper).zip(lower) {
        *out = (a + b + c + d) * 0.25;
    }
    if let ([a], [c]) = (upper_odd, lower_odd) {
        out[upper.len()] = (a + a + c + c) * 0.25;
    }
}

/// Turns samples into linear RGB.
struct Decoder {
    isa: Isa,
    matrix: YuvMatrix,
    transfer: Box<[[f32; 2]; KNOTS]>,
}

impl Decoder {
    fn linear_row(&self, frame: &Frame, y: usize, row: &mut ColourRow) {
        for (plane, out) in row.iter_mut().enumerate() {
            load_full_row(self.isa, frame, plane, y, out);
        }
        vectorized!(self.isa, simd => {
            apply_matrix(self.matrix, row);
            for channel in row {
                for run in channel.as_chunks_mut().0 {
                    interpolate(simd, &self.transfer, run);
                }
            }
        });
    }
}

#[inline(always)]
fn apply_matrix(matrix: YuvMatrix, [first, second, third]: &mut ColourRow) {
    for ((first, second), third) in first.iter_mut().zip(second).zip(third) {
        [*first, *second, *third] = matrix.rgb([*first, *second, *third]);
    }
}

/// Applies the transfer function to values in 0..=1. The reference treats both ends apart, but
/// they fall on knots whose values are the 0 and 1 that it returns.
#[inline(always)]
fn interpolate<S: Simd>(simd: S, table: &[[f32; 2]; KNOTS], run: &mut [f32; RUN]) {
    let lanes = S::f32s::LEN;
    let mut knots = [0; RUN];
    for (values, knots) in run.chunks_exact_mut(lanes).zip(knots.chunks_exact_mut(lanes)) {
        let position = S::f32s::from_slice(simd, values) * (KNOTS - 1) as f32;
        let knot = position.to_int::<S::i32s>();
        knot.store_slice(knots);
        (position - knot.to_float::<S::f32s>()).store_slice(values);
    }
    let mut segments = [[0.0; 2]; RUN];
    // Indices are cheaper to load than to extract from vectors, which the optimiser would do.
    for (segment, &knot) in segments.iter_mut().zip(std::hint::black_box(&knots)) {
        *segment = table[knot as usize % KNOTS];
    }
    for (fraction, [start, rise]) in run.iter_mut().zip(std::hint::black_box(&segments)) {
        *fraction = start + rise * *fraction;
    }
}
