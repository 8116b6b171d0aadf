//! The blur of `float_motion`: down the columns, then along the rows.
//!
//! Samples are put on the 8-bit scale, less 128, which is exact. Each pass rounds every product,
//! and adds them from the first tap.

use twinproof::{Format, Frame, Sample};

use super::sad::{Changes, Strip};
use crate::cpu::motion::window::{MARGIN, TAPS, Window, mirror_margins, shifted, unpadded};

pub struct Blur {
    /// Shorter filters are padded with zeros, whose products change no sum.
    taps: [f32; TAPS],
    centred: Window<f32>,
    /// One padded row after the vertical pass.
    columns: Vec<f32>,
}

impl Blur {
    pub fn new(taps: &[f32], format: Format) -> Self {
        let mut padded = [0.0; TAPS];
        padded[MARGIN - taps.len() / 2..][..taps.len()].copy_from_slice(taps);
        Self {
            taps: padded,
            centred: Window::new(format.width()),
            columns: vec![0.0; format.width() + 2 * MARGIN],
        }
    }

    /// Replaces `strip` with its rows of the blurred plane.
    #[inline(always)]
    pub fn update(&mut self, frame: &Frame, plane: usize, mut strip: Strip, changes: &mut Changes) {
        let ((width, height), depth) = (frame.format().plane_size(plane), frame.format().depth());
        let (taps, columns) = (self.taps, &mut self.columns[..width + 2 * MARGIN]);
        for place in strip.rows.start..strip.rows.end + 2 * MARGIN {
            let (source, centred) = (unpadded(place, height), self.centred.row_mut(place, width));
            match depth {
                8 => centre(frame.plane::<u8>(plane).row(source), 8, centred),
                _ => centre(frame.plane::<u16>(plane).row(source), depth, centred),
            }
            if place < strip.rows.start + 2 * MARGIN {
                continue;
            }
            let y = place - 2 * MARGIN;
            let rows = self.centred.rows(y, width);
            for (x, out) in columns[MARGIN..][..width].iter_mut().enumerate() {
                *out = filter(taps, rows, x);
            }
            mirror_margins(columns);
            let runs = shifted(columns);
            strip.replace_row(
                y,
                changes,
                #[inline(always)]
                |x| filter(taps, runs, x),
            );
        }
    }
}

#[inline(always)]
fn centre<T: Sample>(samples: &[T], depth: u32, out: &mut [f32]) {
    let unit = 1.0 / f32::from(1u16 << (depth - 8));
    for (out, &sample) in out.iter_mut().zip(samples) {
        *out = f32::from(sample.into()) * unit - 128.0;
    }
}

#[inline(always)]
fn filter(taps: [f32; TAPS], lines: [&[f32]; TAPS], x: usize) -> f32 {
    taps[0] * lines[0][x]
        + taps[1] * lines[1][x]
        + taps[2] * lines[2][x]
        + taps[3] * lines[3][x]
        + taps[4] * lines[4][x]
}
