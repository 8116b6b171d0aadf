//! One strip of one scale, tile by tile: its sums, and its rows of the next scale.

use std::ops::Range;

use fearless_simd::prelude::*;
use twinproof::{Plane, Sample};

use super::information::{Information, Keys};
use super::taps::radius;
use super::tile::{SPAN, Staged, TILE_WIDTH, Tile, Variances, position};
use crate::cpu::level::{Isa, vectorized};
use crate::cpu::workers::strips;
use crate::host::vif::Sums;

/// The reference and the distorted picture at one scale.
#[derive(Clone, Copy)]
pub enum Pictures<'a> {
    Bytes([Plane<'a, u8>; 2]),
    Words { planes: [Plane<'a, u16>; 2], depth: u32 },
}

impl Pictures<'_> {
    pub fn size(self) -> (usize, usize) {
        match self {
            Self::Bytes([plane, _]) => (plane.width, plane.height),
            Self::Words { planes: [plane, _], .. } => (plane.width, plane.height),
        }
    }

    /// Row `y` around `columns`, with `margin` more on each side.
    fn stage(self, isa: Isa, y: usize, columns: &Range<usize>, margin: usize, out: &mut Staged) {
        vectorized!(isa, simd => for (picture, out) in out.iter_mut().enumerate() {
            match self {
                Self::Bytes(planes) => stage(simd, planes[picture], 8, y, columns, margin, out),
                Self::Words { planes, depth } => {
                    stage(simd, planes[picture], depth, y, columns, margin, out);
                }
            }
        });
    }
}

/// The index `margin` before `shifted`, mirrored about the end samples. A last row with no partner
/// reaches one further than the mirror does, for an output that is dropped.
#[inline(always)]
fn mirror(shifted: usize, margin: usize, length: usize) -> usize {
    let index = shifted.abs_diff(margin);
    index.min((2 * (length - 1)).saturating_sub(index))
}

#[inline(always)]
fn stage<S: Simd, T: Sample>(
    simd: S,
    plane: Plane<'_, T>,
    depth: u32,
    y: usize,
    columns: &Range<usize>,
    margin: usize,
    out: &mut [u16],
) {
    let row = plane.row(y);
    let inside = columns.start.saturating_sub(margin)..row.len().min(columns.end + margin);
    prefetch(simd, &plane.row((plane.height - 1).min(y + 2))[inside.clone()]);
    let first = inside.start + margin - columns.start;
    let scale = 1 << (16 - depth);
    for (out, &sample) in out[first..].iter_mut().zip(&row[inside.clone()]) {
        *out = sample.into() * scale;
    }
    for at in (0..first).chain(first + inside.len()..columns.len() + 2 * margin) {
        out[at] = row[mirror(columns.start + at, margin, row.len())].into() * scale;
    }
}

/// A tile's rows are too short for the processor to foresee the next, so it is told.
#[cfg(target_arch = "x86_64")]
#[inline(always)]
fn prefetch<S: Simd, T>(simd: S, samples: &[T]) {
    use std::arch::x86_64::{_MM_HINT_T1, _mm_prefetch};
    fearless_simd::kernel!(
        #[inline(always)]
        fn line(_token: Sse2, address: *const i8) {
            _mm_prefetch::<_MM_HINT_T1>(address);
        }
    );
    if let Some(token) = simd.level().as_sse2() {
        for samples in samples.chunks(64 / size_of::<T>()) {
            line(token, samples.as_ptr().cast());
        }
    }
}

#[cfg(not(target_arch = "x86_64"))]
fn prefetch<S: Simd, T>(_: S, _: &[T]) {}

/// What the strips of a scale share.
pub struct Pass<'a> {
    pub isa: Isa,
    pub pictures: Pictures<'a>,
    /// `None` for a scale that only leads to the next.
    pub information: Option<&'a Information>,
}

pub struct Strip<'a> {
    /// These start on an even row.
    pub rows: Range<usize>,
    /// The next scale's rows of each picture, if it has any here.
    pub halved: Option<[&'a mut [u16]; 2]>,
    /// Where to record each pixel's variances.
    pub variances: Option<&'a mut [[i32; 3]]>,
}

pub struct Scratch {
    tile: Tile,
    staged: Box<[Staged; 2]>,
    variances: Box<Variances>,
    keys: Box<Keys>,
    pub sums: Sums,
}

impl Scratch {
    pub fn new() -> Self {
        Self {
            tile: Tile::new(),
            staged: Box::new([[[0; SPAN]; 2]; 2]),
            variances: Box::new(Variances([[0; TILE_WIDTH]; 3])),
            keys: Box::new(Keys([[[0; 2]; TILE_WIDTH]; 2])),
            sums: Sums::default(),
        }
    }
}

impl Pass<'_> {
    pub fn run<const SCALE: usize>(&self, own: &mut Scratch, mut strip: Strip<'_>) {
        let ((width, height), margin) = (self.pictures.size(), radius(SCALE));
        let deep = SCALE > 0 || matches!(self.pictures, Pictures::Words { .. });
        for columns in strips(width, TILE_WIDTH) {
            let span = columns.len() + 2 * margin;
            for lowest in (strip.rows.start..strip.rows.end + 2 * margin).step_by(2) {
                for (y, out) in (lowest..).zip(&mut *own.staged) {
                    self.pictures.stage(self.isa, mirror(y, margin, height), &columns, margin, out);
                }
                vectorized!(self.isa, simd => own.tile.take::<_, SCALE>(simd, &own.staged, span, deep));
                if let Some(row) = (lowest - strip.rows.start).checked_sub(2 * margin) {
                    self.two_rows::<SCALE>(own, &mut strip, row, &columns, deep);
                }
            }
        }
    }

    /// Rows `first` and `first + 1` of the strip, once the tile holds their windows.
    fn two_rows<const SCALE: usize>(
        &self,
        own: &mut Scratch,
        strip: &mut Strip<'_>,
        first: usize,
        columns: &Range<usize>,
        deep: bool,
    ) {
        let (width, span) = (self.pictures.size().0, columns.len() + 2 * radius(SCALE));
        vectorized!(self.isa, simd => {
            own.tile.filter_samples::<_, SCALE>(simd, span);
            for (picture, halved) in strip.halved.iter_mut().flatten().enumerate() {
                if let Some(row) = halved.chunks_exact_mut(width / 2).nth(first / 2) {
                    let out = &mut row[columns.start / 2..columns.end / 2];
                    own.tile.decimate::<_, SCALE>(simd, picture, out);
                }
            }
        });
        let Some(information) = self.information else { return };
        vectorized!(self.isa, simd => own.tile.filter_products::<_, SCALE>(simd, span, deep));
        for row in first..strip.rows.len().min(first + 2) {
            vectorized!(self.isa, simd => {
                own.tile.variances::<_, SCALE>(simd, row - first, columns.len(), &mut own.variances);
            });
            let recorded =
                strip.variances.as_mut().map(|all| &mut all[row * width..][columns.clone()]);
            self.add_row(information, own, columns.len(), recorded);
        }
    }

    fn add_row(
        &self,
        information: &Information,
        own: &mut Scratch,
        width: usize,
        recorded: Option<&mut [[i32; 3]]>,
    ) {
        let sums = vectorized!(self.isa, simd => {
            if let Some(recorded) = recorded {
                record(simd, &own.variances, recorded);
            }
            information.of_row(simd, &mut own.variances, width, &mut own.keys)
        });
        own.sums = own.sums.plus(sums);
    }
}

fn record<S: Simd>(_: S, variances: &Variances, out: &mut [[i32; 3]]) {
    for (x, out) in out.iter_mut().enumerate() {
        let [sigma1_sq, sigma2_sq, sigma12] =
            variances.0.each_ref().map(|row| row[position::<S>(x)]);
        *out = [sigma1_sq, sigma2_sq.max(0), sigma12];
    }
}
