//! One strip of one scale, tile by tile: its sums, and its rows of the next scale.

use std::ops::Range;

use fearless_simd::prelude::*;
use twinproof::{Plane, Sample};

use super::information::{Information, Keys};
use super::ring::{Ring, RowPairs};
use super::rows::mirror;
use super::taps::{ROWS, radius};
use super::tile::{TILE_WIDTH, Tile, Variances, position};
use crate::cpu::level::{Isa, vectorized};
use crate::cpu::prefetch::prefetch_all;
use crate::cpu::workers::strips;
use crate::host::vif::Sums;

/// The reference and the distorted picture at one scale.
#[derive(Clone, Copy)]
pub enum Pictures<'a> {
    Bytes([Plane<'a, u8>; 2]),
    Words { planes: [Plane<'a, u16>; 2], depth: u32 },
}

/// What the strips of a scale share.
pub struct Pass<'a> {
    pub isa: Isa,
    pub pictures: Pictures<'a>,
    /// `None` for a scale that only leads to the next.
    pub information: Option<&'a Information>,
}

pub struct Strip<'a> {
    /// These start on a multiple of [`ROWS`].
    pub rows: Range<usize>,
    /// The next scale's rows of each picture, if it has any here.
    pub halved: Option<[&'a mut [u16]; 2]>,
    /// Where to record each pixel's variances.
    pub variances: Option<&'a mut [[i32; 3]]>,
}

pub struct Scratch {
    ring: Ring,
    tile: Box<Tile>,
    variances: Box<Variances>,
    keys: Box<Keys>,
    pub sums: Sums,
}

impl Scratch {
    pub fn new() -> Self {
        Self {
            ring: Ring::new(),
            tile: Box::new(Tile::new()),
            variances: Box::new(Variances([[0; TILE_WIDTH]; 3])),
            keys: Box::new(Keys::EMPTY),
            sums: Sums::default(),
        }
    }
}

impl Pass<'_> {
    pub fn run<const SCALE: usize>(&self, own: &mut Scratch, strip: Strip<'_>) {
        match self.pictures {
            Pictures::Bytes(planes) => self.tiles::<_, 0>(own, strip, planes, 8),
            Pictures::Words { planes, depth } => self.tiles::<_, SCALE>(own, strip, planes, depth),
        }
    }

    fn tiles<T: Sample, const SCALE: usize>(
        &self,
        own: &mut Scratch,
        mut strip: Strip<'_>,
        planes: [Plane<'_, T>; 2],
        depth: u32,
    ) {
        let (width, margin) = (planes[0].width, radius(SCALE));
        let pair = |y: usize| -> RowPairs<'_, T> {
            planes.map(|plane| [y, y + 1].map(|y| plane.row(mirror(y, margin, plane.height))))
        };
        for columns in strips(width, TILE_WIDTH) {
            vectorized!(self.isa, simd => {
                own.ring.start(simd, &columns, margin, width);
                for y in (strip.rows.start..).step_by(2).take(margin) {
                    own.ring.take::<_, T, SCALE>(simd, &[pair(y)], depth, |_, _| {});
                }
            });
            for first in (0..strip.rows.len()).step_by(ROWS) {
                let y = strip.rows.start + first + 2 * margin;
                self.filter_down::<T, SCALE>(
                    own,
                    &std::array::from_fn(|index| pair(y + 2 * index)),
                    depth,
                );
                self.decimate::<SCALE>(&own.tile, &mut strip, first, &columns, width);
                let Some(information) = self.information else { continue };
                for row in first..strip.rows.len().min(first + ROWS) {
                    let recorded = strip
                        .variances
                        .as_mut()
                        .map(|all| &mut all[row * width..][columns.clone()]);
                    self.add_row::<SCALE>(information, own, row - first, columns.len(), recorded);
                }
            }
        }
    }

    fn filter_down<T: Sample, const SCALE: usize>(
        &self,
        Scratch { ring, tile, .. }: &mut Scratch,
        rows: &[RowPairs<'_, T>; ROWS / 2],
        depth: u32,
    ) {
        let (tile, is_scored) = (&mut **tile, self.information.is_some());
        vectorized!(self.isa, simd => ring.take::<_, T, SCALE>(simd, rows, depth, #[inline(always)] |x, window| {
            tile.filter_samples::<_, SCALE>(simd, x, &window);
            if is_scored {
                tile.filter_products::<_, T, SCALE>(simd, x, &window);
            }
        }));
    }

    /// Writes what the tile's rows, from the strip's `first` on, give of the next scale.
    fn decimate<const SCALE: usize>(
        &self,
        tile: &Tile,
        strip: &mut Strip<'_>,
        first: usize,
        columns: &Range<usize>,
        width: usize,
    ) {
        vectorized!(self.isa, simd => for (picture, halved) in strip.halved.iter_mut().flatten().enumerate() {
            let rows = halved.chunks_exact_mut(width / 2).skip(first / 2);
            for (pair, row) in rows.take(ROWS / 2).enumerate() {
                let out = &mut row[columns.start / 2..columns.end / 2];
                prefetch_all(out, ROWS / 2 * (width / 2)..ROWS / 2 * (width / 2) + out.len());
                tile.decimate::<_, SCALE>(simd, pair, picture, out);
            }
        });
    }

    fn add_row<const SCALE: usize>(
        &self,
        information: &Information,
        Scratch { tile, variances, keys, sums, .. }: &mut Scratch,
        row: usize,
        width: usize,
        recorded: Option<&mut [[i32; 3]]>,
    ) {
        vectorized!(self.isa, simd => tile.variances::<_, SCALE>(simd, row, width, variances));
        *sums = sums
            .plus(vectorized!(self.isa, simd => information.of_row(simd, variances, width, keys)));
        if let Some(recorded) = recorded {
            vectorized!(self.isa, simd => record(simd, variances, recorded));
        }
    }
}

fn record<S: Simd>(_: S, variances: &Variances, out: &mut [[i32; 3]]) {
    for (x, out) in out.iter_mut().enumerate() {
        let [sigma1_sq, sigma2_sq, sigma12] =
            variances.0.each_ref().map(|row| row[position::<S>(x)]);
        *out = [sigma1_sq, sigma2_sq.max(0), sigma12];
    }
}
