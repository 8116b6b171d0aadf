//! Takes a strip of one scale through every stage, a row at a time.

use std::ops::Range;
use std::sync::Mutex;

use twinproof::{Frame, Sample};

use super::capture::Capture;
use super::rows::{MARGIN, Rows, cells};
use super::stages::{DISTORTED, REFERENCE, RESTORED, SIGNAL_ROWS, Stages, Weighted};
use super::wavelet::PHASE_ROWS;
use crate::host::adm::{AIM, Extent, NUM, Sums, mirror};

/// The two pictures that a scale transforms.
pub enum Source<'a, T> {
    Frames([&'a Frame; 2]),
    /// The finer scale's approximations, in which the pictures' rows alternate.
    Approximations(&'a Rows<T>, &'a Extent),
}

/// One thread's buffers.
pub struct Scratch<T> {
    phases: Rows<T>,
    /// Takes the approximation of a row that belongs to another strip.
    discarded: Rows<T>,
    signals: Rows<T>,
    /// Row y is in slot y mod 3.
    ring: [Weighted<T>; 3],
    /// A row for each part. The denominator is not masked, so its row stays zero.
    thresholds: Rows<T>,
}

impl<T: Copy + Default> Scratch<T> {
    pub fn new(width: usize) -> Self {
        Self {
            phases: Rows::new(width, PHASE_ROWS),
            discarded: Rows::new(width, 1),
            signals: Rows::new(width, SIGNAL_ROWS),
            ring: std::array::from_fn(|_| Weighted::new(width)),
            thresholds: Rows::new(width, 3),
        }
    }
}

/// The rows that one job owns, and its share of the outputs.
pub struct Strip<'a, A: Stages> {
    pub rows: Range<usize>,
    pub approximations: &'a mut [A::Value],
    pub sums: &'a mut [Sums<A::Sum>],
}

/// What all strips of a scale share.
pub struct Pass<'a, A: Stages> {
    pub stages: &'a A,
    pub source: Source<'a, A::Value>,
    pub extent: &'a Extent,
    /// The columns to transform.
    pub columns: Range<usize>,
    /// False for a scale that only feeds the next.
    pub scored: bool,
    pub capture: Option<&'a Mutex<Capture<A::Value>>>,
}

/// `range` and its two neighbours, on an axis of `side` values.
pub fn with_neighbours(range: &Range<usize>, side: usize) -> Range<usize> {
    range.start.saturating_sub(1)..side.min(range.end + 1)
}

impl<A: Stages> Pass<'_, A> {
    pub fn run(&self, scratch: &mut Scratch<A::Value>, strip: Strip<'_, A>) {
        let Strip { rows, approximations, sums } = strip;
        let Extent { height, rows: ref scored_rows, .. } = *self.extent;
        let scored = rows.start.max(scored_rows.start)..rows.end.min(scored_rows.end);
        let weighed = match self.scored && !scored.is_empty() {
            true => with_neighbours(&scored, height),
            false => 0..0,
        };
        let mut outputs = approximations.chunks_exact_mut(scratch.discarded.stride());
        for y in with_neighbours(&rows, height) {
            if !rows.contains(&y) && !weighed.contains(&y) {
                continue;
            }
            for picture in 0..2 {
                let output = if rows.contains(&y) { outputs.next() } else { None };
                self.transform(scratch, picture, y, output);
            }
            if !weighed.contains(&y) {
                continue;
            }
            self.weigh(scratch, y);
            // This row completes the neighbourhood of the one above, and the last row its own.
            let complete = y.saturating_sub(1)..if y + 1 == height { height } else { y };
            for y in complete.filter(|y| scored.contains(y)) {
                sums[y - rows.start] = self.pool(scratch, y);
            }
        }
    }

    fn transform(
        &self,
        scratch: &mut Scratch<A::Value>,
        picture: usize,
        y: usize,
        output: Option<&mut [A::Value]>,
    ) {
        let Scratch { phases, discarded, signals, .. } = scratch;
        match self.source {
            Source::Frames(frames) if frames[picture].format().depth() == 8 => {
                self.filter_frame::<u8>(frames[picture], y, phases);
            }
            Source::Frames(frames) => self.filter_frame::<u16>(frames[picture], y, phases),
            Source::Approximations(planes, finer) => {
                let rows = tap_rows(y, finer.height)
                    .map(|y| &planes.row(2 * y + picture)[cells(&(0..finer.width))]);
                self.stages.filter_approximation(rows, &self.columns, phases);
            }
        }
        let approximation = output.unwrap_or(discarded.row_mut(0));
        let first = [REFERENCE, DISTORTED][picture];
        let [h, v, d] = signals.several_mut(first);
        self.stages.filter_row(phases, &self.columns, [approximation, h, v, d]);
        self.observe(|capture| capture.bands(picture, y, approximation, signals.three(first)));
    }

    fn filter_frame<T: Sample>(&self, frame: &Frame, y: usize, phases: &mut Rows<A::Value>) {
        let luma = frame.plane::<T>(0);
        let rows = tap_rows(y, luma.height).map(|y| luma.row(y));
        self.stages.filter_samples(rows, &self.columns, phases);
    }

    fn weigh(&self, scratch: &mut Scratch<A::Value>, y: usize) {
        let width = self.extent.width;
        let columns = with_neighbours(&self.extent.columns, width);
        let weighted = &mut scratch.ring[y % 3];
        self.stages.weigh(&mut scratch.signals, &columns, weighted);
        for row in 0..Weighted::<A::Value>::MASK_ROWS {
            let row = weighted.masks.row_mut(row);
            for outside in [-1, width as isize] {
                row[MARGIN.wrapping_add_signed(outside)] = row[MARGIN + mirror(outside, width)];
            }
        }
        self.observe(|capture| capture.restored(y, scratch.signals.three(RESTORED)));
    }

    fn pool(&self, scratch: &mut Scratch<A::Value>, y: usize) -> Sums<A::Sum> {
        let Scratch { ring, thresholds, .. } = scratch;
        let columns = &self.extent.columns;
        let slots = [-1, 0, 1].map(|dy| mirror(y as isize + dy, self.extent.height) % 3);
        let sums = self.stages.pool(ring, slots, columns, thresholds, self.capture.is_some());
        self.observe(|capture| capture.thresholds(y, [NUM, AIM].map(|part| thresholds.row(part))));
        sums
    }

    fn observe(&self, record: impl FnOnce(&mut Capture<A::Value>)) {
        if let Some(capture) = self.capture {
            record(&mut capture.lock().expect("another strip panicked"));
        }
    }
}

/// The input rows of output row `y`.
fn tap_rows(y: usize, height: usize) -> [usize; 4] {
    [-1, 0, 1, 2].map(|tap| mirror(2 * y as isize + tap, height))
}
