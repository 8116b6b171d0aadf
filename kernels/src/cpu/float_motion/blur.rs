//! The blur of `float_motion`: down the columns, then along the rows.
//!
//! Samples are put on the 8-bit scale, less 128, which is exact. Each pass rounds every product,
//! and adds them from the first tap.

use fearless_simd::f32x16;
use fearless_simd::prelude::*;
use twinproof::{Format, Frame, Sample};

use super::sad::{Changes, LANES, Strip};
use crate::cpu::aligned::Aligned;
use crate::cpu::motion::window::{BLOCK, MARGIN, TAPS, Window, margins, unpadded};
use crate::cpu::prefetch::prefetch;

/// Where place 0 lies in a row, so that the first column starts a cache line.
const LEAD: usize = LANES - MARGIN;

pub struct Blur {
    /// Shorter filters are padded with zeros, whose products change no sum.
    taps: [f32; TAPS],
    centred: Window<f32>,
    /// One padded row after the vertical pass.
    columns: Aligned<f32>,
}

impl Blur {
    pub fn new(taps: &[f32], format: Format) -> Self {
        let mut padded = [0.0; TAPS];
        padded[MARGIN - taps.len() / 2..][..taps.len()].copy_from_slice(taps);
        Self {
            taps: padded,
            centred: Window::new(format.width()),
            columns: Aligned::new(format.width().next_multiple_of(BLOCK) + 2 * LANES),
        }
    }

    /// Replaces `strip` with its rows of the blurred plane.
    #[inline(always)]
    pub fn update<S: Simd>(
        &mut self,
        simd: S,
        frame: &Frame,
        plane: usize,
        mut strip: Strip,
        changes: &mut Changes,
    ) {
        let ((width, height), depth) = (frame.format().plane_size(plane), frame.format().depth());
        for place in strip.rows.start..strip.rows.end + 2 * MARGIN {
            let (source, centred) = (unpadded(place, height), self.centred.row_mut(place));
            let next_samples = match depth {
                8 => centre(frame.plane::<u8>(plane).row(source), 8, centred),
                _ => centre(frame.plane::<u16>(plane).row(source), depth, centred),
            };
            if place < strip.rows.start + 2 * MARGIN {
                continue;
            }
            let (y, block_bytes) = (place - 2 * MARGIN, BLOCK * depth.div_ceil(8) as usize);
            let next_row = strip.next_row(y);
            self.blur_columns(
                simd,
                y,
                width,
                #[inline(always)]
                |block| {
                    prefetch(next_samples, block * block_bytes);
                    prefetch(next_row, block * BLOCK);
                },
            );
            let (taps, places) = (self.taps, &self.columns[LEAD..]);
            strip.replace_row(
                simd,
                y,
                changes,
                #[inline(always)]
                |x| {
                    let near = &places[x..x + LANES + 2 * MARGIN];
                    filter(simd, taps, [near, &near[1..], &near[2..], &near[3..], &near[4..]])
                },
            );
        }
    }

    /// The vertical pass for row `y`, which calls `hint` with each block's number.
    #[inline(always)]
    fn blur_columns<S: Simd>(&mut self, simd: S, y: usize, width: usize, hint: impl Fn(usize)) {
        let (taps, blocks) = (self.taps, width.div_ceil(BLOCK));
        let [a, b, c, d, e] = self.centred.rows(y, blocks);
        let columns = &mut self.columns[LANES..].as_chunks_mut::<BLOCK>().0[..blocks];
        for i in 0..blocks {
            hint(i);
            for x in [0, LANES] {
                let lines = [&a[i][x..], &b[i][x..], &c[i][x..], &d[i][x..], &e[i][x..]];
                filter(simd, taps, lines).store_slice(&mut columns[i][x..x + LANES]);
            }
        }
        for (to, from) in margins(width) {
            self.columns[LEAD + to] = self.columns[LEAD + from];
        }
    }
}

/// Gives the address at which `samples` end, for prefetching.
#[inline(always)]
fn centre<T: Sample>(samples: &[T], depth: u32, out: &mut [f32]) -> *const u8 {
    let unit = 1.0 / f32::from(1u16 << (depth - 8));
    for (out, &sample) in out.iter_mut().zip(samples) {
        *out = f32::from(sample.into()) * unit - 128.0;
    }
    samples.as_ptr_range().end.cast()
}

#[inline(always)]
fn filter<S: Simd>(simd: S, taps: [f32; TAPS], lines: [&[f32]; TAPS]) -> f32x16<S> {
    let mut sum = f32x16::from_slice(simd, &lines[0][..LANES]) * taps[0];
    for tap in 1..TAPS {
        sum += f32x16::from_slice(simd, &lines[tap][..LANES]) * taps[tap];
    }
    sum
}
