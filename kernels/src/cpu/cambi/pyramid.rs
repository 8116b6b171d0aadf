//! The strips of each scale's picture and mask.
//!
//! The frame is resampled to 10 bits and perhaps averaged over 2x2 pixels. A pixel is *flat* if it
//! equals those to its right and below, and is in the mask if enough of the 7x7 around it are.
//! Each scale takes the even rows and columns of the last, and then the mode of three pixels
//! along the rows and down the columns.

use std::ops::{Range, RangeInclusive};

use fearless_simd::prelude::*;
use twinproof::{Frame, Sample};

use super::layer::{LEVEL, Layer, UNCOUNTED, UNMASKED};
use crate::host::cambi::{MASK_SIDE, View};

pub const STRIP_ROWS: usize = 48;
const REACH: usize = MASK_SIDE / 2;

/// Some rows of a layer, to be written.
pub struct Strip<'a> {
    pub rows: Range<usize>,
    pub pixels: &'a mut [i16],
    pub occupied: &'a mut [bool],
    pub stride: usize,
    pub size: (usize, usize),
}

/// Rows of levels that end with a copy of their last pixel, from row `first` of a picture.
struct Levels {
    first: usize,
    stride: usize,
    values: Vec<i16>,
}

impl Levels {
    #[inline(always)]
    fn row(&self, y: usize) -> &[i16] {
        &self.values[(y - self.first) * self.stride..][..self.stride]
    }

    #[inline(always)]
    fn row_mut(&mut self, y: usize) -> &mut [i16] {
        &mut self.values[(y - self.first) * self.stride..][..self.stride]
    }
}

pub struct Scratch {
    levels: Levels,
    /// Rows on their way through a filter.
    ring: [Vec<i16>; 3],
    /// The flat pixels of the last rows, and their count down each column, with a margin of zeros.
    flat: Vec<u8>,
    flat_counts: Vec<u8>,
    resamples_rows: bool,
}

impl Scratch {
    pub fn new(view: &View, frame_width: usize) -> Self {
        let width = view.columns.len();
        let stride = width + 1;
        Self {
            levels: Levels { first: 0, stride, values: vec![0; stride * (STRIP_ROWS + MASK_SIDE)] },
            ring: std::array::from_fn(|_| vec![0; stride]),
            flat: vec![0; width * MASK_SIDE],
            flat_counts: vec![0; width + 2 * REACH],
            resamples_rows: width != frame_width,
        }
    }

    /// The full-size picture and its mask. With `counted`, it is a scale, and so is filtered.
    #[inline(always)]
    pub fn full_size(
        &mut self,
        view: &View,
        frame: &Frame,
        counted: Option<&RangeInclusive<i16>>,
        mut strip: Strip<'_>,
    ) {
        let (width, height) = strip.size;
        let needed = strip.rows.start.saturating_sub(REACH)..height.min(strip.rows.end + REACH + 1);
        self.load(view, frame, needed);
        self.mask(view.mask_threshold(), &mut strip);
        match counted {
            Some(counted) => self.filter(counted, strip),
            None => {
                for (y, out) in strip.rows.zip(strip.pixels.chunks_mut(strip.stride)) {
                    for (out, level) in out[..width].iter_mut().zip(self.levels.row(y)) {
                        *out |= level;
                    }
                }
            }
        }
    }

    /// The scale after `finer`.
    #[inline(always)]
    pub fn halved<S: Simd>(
        &mut self,
        simd: S,
        finer: &Layer,
        counted: &RangeInclusive<i16>,
        strip: Strip<'_>,
    ) {
        let (width, height) = strip.size;
        self.levels.first = strip.rows.start.saturating_sub(1);
        for y in self.levels.first..height.min(strip.rows.end + 1) {
            even_columns(simd, finer.row(2 * y), LEVEL, &mut self.levels.row_mut(y)[..width]);
        }
        for (y, out) in strip.rows.clone().zip(strip.pixels.chunks_mut(strip.stride)) {
            even_columns(simd, finer.row(2 * y), UNMASKED, &mut out[..width]);
        }
        self.filter(counted, strip);
    }

    #[inline(always)]
    fn load(&mut self, view: &View, frame: &Frame, rows: Range<usize>) {
        let (width, last) = (view.columns.len(), view.rows.len() - 1);
        let columns = self.resamples_rows.then_some(&view.columns[..]);
        let [upper, lower, _] = &mut self.ring;
        self.levels.first = rows.start;
        if view.undither {
            read(frame, view.rows[rows.start], columns, lower);
        }
        for y in rows {
            let out = self.levels.row_mut(y);
            if !view.undither {
                read(frame, view.rows[y], columns, out);
                continue;
            }
            // The reference averages two pixels on the last row and column, as repeating them does.
            std::mem::swap(upper, lower);
            read(frame, view.rows[last.min(y + 1)], columns, lower);
            let (upper, lower) = (&upper[..width + 1], &lower[..width + 1]);
            for (x, out) in out[..width].iter_mut().enumerate() {
                *out = (upper[x] + upper[x + 1] + lower[x] + lower[x + 1]) >> 2;
            }
            out[width] = out[width - 1];
        }
    }

    /// Sets each pixel of the strip to 0 or [`UNMASKED`].
    #[inline(always)]
    fn mask(&mut self, threshold: u8, strip: &mut Strip<'_>) {
        let (width, height) = strip.size;
        self.flat.fill(0);
        self.flat_counts.fill(0);
        for y in self.levels.first..strip.rows.end + REACH {
            // Row y takes the place of the one that leaves the square.
            let flat = &mut self.flat[y % MASK_SIDE * width..][..width];
            let counts = &mut self.flat_counts[REACH..][..width];
            if y < height {
                let (row, below) = (self.levels.row(y), self.levels.row((height - 1).min(y + 1)));
                count_flat(&row[..width], &row[1..], below, flat, counts);
            } else {
                counts
                    .iter_mut()
                    .zip(flat)
                    .for_each(|(count, flat)| *count -= std::mem::take(flat));
            }
            if let Some(row) = y.checked_sub(strip.rows.start + REACH) {
                let out = &mut strip.pixels[row * strip.stride..][..width];
                for (out, square) in out.iter_mut().zip(self.flat_counts.array_windows()) {
                    let [a, b, c, d, e, f, g]: [u8; MASK_SIDE] = *square;
                    *out = if a + b + c + d + e + f + g > threshold { 0 } else { UNMASKED };
                }
            }
        }
    }

    /// Adds the filtered levels to a strip that holds its mask. The first and last rows are not
    /// filtered at all, and the first and last columns only downwards.
    #[inline(always)]
    fn filter(&mut self, counted: &RangeInclusive<i16>, strip: Strip<'_>) {
        let (width, height) = strip.size;
        let (darkest, brightest) = (*counted.start(), *counted.end());
        for y in strip.rows.start.saturating_sub(1)..=strip.rows.end {
            self.ring.rotate_left(1);
            if y < height {
                modes_along(&self.levels.row(y)[..width], &mut self.ring[2][..width]);
            }
            let Some(row) = y.checked_sub(strip.rows.start + 1) else { continue };
            let [above, centre, below] = match y == 1 || y == height {
                true => [self.levels.row(y - 1); 3],
                false => [&self.ring[0][..], &self.ring[1], &self.ring[2]],
            };
            let out = &mut strip.pixels[row * strip.stride..][..width];
            let mut signs = UNCOUNTED;
            for (((out, &a), &b), &c) in out.iter_mut().zip(above).zip(centre).zip(below) {
                let pixel = mode(a, b, c) | *out;
                // An unmasked pixel is above every level.
                *out = pixel | if (pixel < darkest) | (pixel > brightest) { UNCOUNTED } else { 0 };
                signs &= *out;
            }
            strip.occupied[row] = signs == 0;
        }
    }
}

/// Row `y` of the frame at 10 bits, and a copy of its last pixel.
#[inline(always)]
fn read(frame: &Frame, y: usize, columns: Option<&[usize]>, out: &mut [i16]) {
    let (last, levels) = out.split_last_mut().expect("a row has a pixel and its copy");
    match frame.format().depth() {
        8 => convert(frame.plane::<u8>(0).row(y), columns, levels, |sample| sample << 2),
        10 => convert(frame.plane::<u16>(0).row(y), columns, levels, |sample| sample),
        // Rounds half up, without the carry that adding first would lose at 16 bits.
        depth => convert(frame.plane::<u16>(0).row(y), columns, levels, |sample| {
            ((sample >> (depth - 11)) + 1) >> 1
        }),
    }
    *last = levels[levels.len() - 1];
}

#[inline(always)]
fn convert<T: Sample>(
    row: &[T],
    columns: Option<&[usize]>,
    out: &mut [i16],
    to_level: impl Fn(u16) -> u16,
) {
    if let Some(columns) = columns {
        for (out, &x) in out.iter_mut().zip(columns) {
            *out = to_level(row[x].into()) as i16;
        }
    } else {
        for (out, &sample) in out.iter_mut().zip(row) {
            *out = to_level(sample.into()) as i16;
        }
    }
}

#[inline(always)]
fn count_flat(row: &[i16], right: &[i16], below: &[i16], flat: &mut [u8], counts: &mut [u8]) {
    let neighbours = row.iter().zip(right).zip(below);
    for ((flat, count), ((level, right), below)) in flat.iter_mut().zip(counts).zip(neighbours) {
        let is_flat = u8::from((level == right) & (level == below));
        *count = *count + is_flat - *flat;
        *flat = is_flat;
    }
}

#[inline(always)]
fn even_columns<S: Simd>(simd: S, row: &[i16], bits: i16, out: &mut [i16]) {
    let lanes = S::i16s::LEN;
    for (out, pixels) in out.chunks_exact_mut(lanes).zip(row.chunks_exact(2 * lanes)) {
        let (first, second) = pixels.split_at(lanes);
        let even = S::i16s::from_slice(simd, first).unzip_low(S::i16s::from_slice(simd, second));
        (even & bits).store_slice(out);
    }
    let done = out.len() / lanes * lanes;
    for (out, pixel) in out[done..].iter_mut().zip(row[2 * done..].iter().step_by(2)) {
        *out = pixel & bits;
    }
}

#[inline(always)]
fn modes_along(row: &[i16], out: &mut [i16]) {
    for (out, &[a, b, c]) in out[1..].iter_mut().zip(row.array_windows()) {
        *out = mode(a, b, c);
    }
    (out[0], out[row.len() - 1]) = (row[0], row[row.len() - 1]);
}

/// The level that occurs twice, or else the least.
#[inline(always)]
fn mode(a: i16, b: i16, c: i16) -> i16 {
    let without_a = if b == c { b } else { a.min(b).min(c) };
    if (a == b) | (a == c) { a } else { without_a }
}
