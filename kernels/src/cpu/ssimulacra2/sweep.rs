//! Blurs, maps and sums one channel of one scale, a band of tiles at a time.
//!
//! Each pass of the blur lags its input, so the tile that reads from (x, y) yields the blurred
//! tile at (x − `LAG`, y − `LAG`). What falls outside the picture is computed and never summed.

use fearless_simd::f32x8;
use fearless_simd::prelude::*;
use twinproof::trace::Trace;

use super::blur::{Filter, LAG, MOMENTS, Moments, TILE, transpose};
use super::maps::{self, RunningSums};
use super::planes::{Planes, tiles};
use crate::cpu::level::{Isa, vectorized};
use crate::cpu::prefetch::prefetch;
use crate::host::greater;
use crate::host::ssimulacra2::gaussian::Gaussian;
use crate::host::ssimulacra2::{MOMENT_NAMES, Sums};

/// How far ahead the rows are fetched. A band reads more rows at once than processors track, and
/// two tiles share a cache line, so the pictures take turns.
const PREFETCH_PIXELS: usize = 6 * TILE;

/// One thread's working space.
pub(super) struct Sweep {
    gaussian: Gaussian,
    /// The pass down, for each column of tiles.
    down: Vec<Filter>,
    /// The rows of the current band's two maps.
    ssim: [Vec<[f64; TILE]>; TILE],
    edge: [Vec<[f64; TILE]>; TILE],
}

/// A band's blurred tiles, by column, row and moment.
type BlurredBand = Vec<[[[f32; TILE]; MOMENTS]; TILE]>;

/// The planes that a traced sweep keeps.
#[derive(Default)]
struct Kept {
    band: BlurredBand,
    blurred: [Vec<f32>; MOMENTS],
    ssim: Vec<f64>,
    edge: Vec<f64>,
}

impl Sweep {
    pub fn new(gaussian: Gaussian, width: usize) -> Self {
        let rows = || [(); TILE].map(|()| vec![[0.0; TILE]; tiles(width)]);
        Self { gaussian, down: vec![Filter::default(); tiles(width)], ssim: rows(), edge: rows() }
    }

    pub fn run(
        &mut self,
        isa: Isa,
        planes: &Planes,
        channel: usize,
        trace: Option<&mut Trace>,
    ) -> Sums {
        let mut sums = RunningSums::default();
        let mut kept = trace.is_some().then(Kept::default);
        self.down[..tiles(planes.width)].fill(Filter::default());
        for band in 0..tiles(planes.height) {
            let blurred = kept.as_mut().map(|kept| &mut kept.band);
            vectorized!(isa, simd => self.map_band(simd, planes, channel, band, blurred));
            let in_picture =
                |row: &usize| (LAG..LAG + planes.height).contains(&(band * TILE + row));
            for row in (0..TILE).filter(in_picture) {
                let [ssim, edge] = [&self.ssim, &self.edge]
                    .map(|map| &map[row].as_flattened()[LAG..][..planes.width]);
                vectorized!(isa, simd => sums.add_row(simd, ssim, edge));
                if let Some(kept) = &mut kept {
                    kept.add_row(row, ssim, edge);
                }
            }
        }
        if let Some((trace, kept)) = trace.zip(kept) {
            trace.reals("xyb_ref", planes.width, planes.pixels(0, channel));
            trace.reals("xyb_dis", planes.width, planes.pixels(1, channel));
            kept.record(planes.width, trace);
        }
        sums.finish()
    }

    #[inline(always)]
    fn map_band<S: Simd>(
        &mut self,
        simd: S,
        planes: &Planes,
        channel: usize,
        band: usize,
        mut blurred: Option<&mut BlurredBand>,
    ) {
        // Row r of a blurred tile belongs to line r here, and row r of its input is line LAG + r.
        let lines: [[&[f32]; LAG + TILE]; 2] = [0, 1].map(|picture| {
            std::array::from_fn(|line| planes.padded_row(picture, channel, band * TILE + line))
        });
        let gaussian = self.gaussian;
        let mut across = Filter::default();
        let mut tile = [[f32x8::splat(simd, 0.0); MOMENTS]; TILE];
        if let Some(blurred) = &mut blurred {
            blurred.clear();
        }
        for (column, down) in self.down[..tiles(planes.width)].iter_mut().enumerate() {
            let x = TILE + column * TILE;
            for line in &lines[column % 2] {
                prefetch(line.as_ptr(), x + PREFETCH_PIXELS);
            }
            let reference = load_columns(simd, &lines[0][LAG..], x);
            let distorted = load_columns(simd, &lines[1][LAG..], x);
            for (moments, (&a, &b)) in tile.iter_mut().zip(reference.iter().zip(&distorted)) {
                *moments = [a, b, a * a, b * b, a * b];
            }
            across.run(simd, &gaussian, column, &mut tile);
            transpose_moments(simd, &mut tile);
            down.run(simd, &gaussian, band, &mut tile);
            for (row, moments) in tile.iter().enumerate() {
                let pixels =
                    [load(simd, lines[0][row], x - LAG), load(simd, lines[1][row], x - LAG)];
                maps::ssim_error(simd, moments).store_array(&mut self.ssim[row][column]);
                maps::edge_change(pixels, moments).store_array(&mut self.edge[row][column]);
            }
            if let Some(blurred) = &mut blurred {
                blurred.push(tile.map(|moments| moments.map(Into::into)));
            }
        }
    }
}

#[inline(always)]
fn load<S: Simd>(simd: S, row: &[f32], x: usize) -> f32x8<S> {
    f32x8::from_slice(simd, &row[x..x + TILE])
}

#[inline(always)]
fn load_columns<S: Simd>(simd: S, rows: &[&[f32]], x: usize) -> [f32x8<S>; TILE] {
    let mut lines = [f32x8::splat(simd, 0.0); TILE];
    for (line, row) in lines.iter_mut().zip(rows) {
        *line = load(simd, row, x);
    }
    transpose(lines)
}

#[inline(always)]
fn transpose_moments<S: Simd>(simd: S, tile: &mut [Moments<S>; TILE]) {
    for moment in 0..MOMENTS {
        let mut lines = [f32x8::splat(simd, 0.0); TILE];
        for (line, moments) in lines.iter_mut().zip(&*tile) {
            *line = moments[moment];
        }
        for (moments, line) in tile.iter_mut().zip(&transpose(lines)) {
            moments[moment] = *line;
        }
    }
}

impl Kept {
    fn add_row(&mut self, row: usize, ssim: &[f64], edge: &[f64]) {
        for (moment, plane) in self.blurred.iter_mut().enumerate() {
            let padded = self.band.iter().flat_map(|tile| tile[row][moment]);
            plane.extend(padded.skip(LAG).take(ssim.len()));
        }
        self.ssim.extend(ssim.iter().map(|&error| greater(0.0, error)));
        self.edge.extend(edge);
    }

    fn record(self, width: usize, trace: &mut Trace) {
        for (name, plane) in MOMENT_NAMES.into_iter().zip(self.blurred) {
            trace.reals(name, width, plane);
        }
        trace.reals("ssim", width, self.ssim);
        trace.reals("edge", width, self.edge);
    }
}
