//! The Gaussian window over a pair of planes, and the ordered sums of its terms.
//!
//! Widening each binary32 product is what costs most. The window is symmetric, so a filter that
//! walks along its input needs six products a step, not eleven. For the lanes to walk side by side
//! in the horizontal pass too, a tile's row is cut into one segment for each lane, and the segments
//! are interleaved. The values stay in that order until the sums read them.

use std::fmt::Display;
use std::ops::Range;

use twinproof::trace::Trace;

use super::picture::Picture;
use super::sums::{MAX_LANES, add_segments};
use super::tap::Tap;
use super::walk::{Factor, HALO, Taps, filter_across, filter_down};
use crate::cpu::Cpu;
use crate::cpu::aligned::Aligned;
use crate::cpu::doubles::Doubles;
use crate::cpu::level::{Isa, vectorized};
use crate::cpu::workers::strips;
use crate::host::float_ssim::{Sums, TERM_NAMES, window_taps, window_terms};

/// The most rows of windows in a strip.
const STRIP_ROWS: usize = 96;
/// The most windows in a segment.
const SEGMENT: usize = 64;

pub(in crate::cpu) struct Windows {
    cpu: Cpu,
    taps: Taps<f32>,
    /// Whether the sum of the terms' products is wanted.
    with_product: bool,
    scratch: Vec<Scratch>,
}

/// How a row of windows is cut. The last segments may run past its end.
#[derive(Clone, Copy)]
struct Tiling {
    windows: usize,
    lanes: usize,
    segment: usize,
    tiles: usize,
}

impl Tiling {
    fn new(width: usize, lanes: usize) -> Self {
        let windows = width - HALO;
        let tiles = windows.div_ceil(lanes * SEGMENT);
        // An odd segment spreads a column of the tile over all the cache's sets.
        Self { windows, lanes, segment: windows.div_ceil(lanes * tiles) | 1, tiles }
    }

    fn tile_width(self) -> usize {
        self.lanes * self.segment
    }
}

struct Scratch {
    row: Vec<f32>,
    /// One interleaved row of x, y, x², y² and xy.
    inputs: [Aligned<f32>; 5],
    /// A tile of their means: after the horizontal pass, and then after both.
    means: [Aligned<f32>; 5],
    /// The strip's terms: row after row, and tile after tile in a row.
    luminance: Vec<f64>,
    contrast: Vec<f64>,
    structure: Vec<f32>,
}

impl Windows {
    /// For planes of up to `size`.
    pub fn new(cpu: &Cpu, (width, height): (usize, usize), with_product: bool) -> Self {
        let rows = STRIP_ROWS.min(height - HALO);
        let tile_width = MAX_LANES * (SEGMENT + 1);
        // Each lane of a tile is padded by less than two windows.
        let terms = rows * (width + 2 * (width / SEGMENT + MAX_LANES));
        let scratch = cpu.workers.scratch(|| Scratch {
            row: vec![0.0; tile_width + HALO],
            inputs: std::array::from_fn(|_| Aligned::new(tile_width + MAX_LANES * HALO)),
            means: std::array::from_fn(|_| Aligned::new((rows + HALO) * tile_width)),
            luminance: vec![0.0; terms],
            contrast: vec![0.0; terms],
            structure: vec![0.0; terms],
        });
        Self { cpu: cpu.clone(), taps: window_taps(), with_product, scratch }
    }

    /// The names of the recorded planes of terms end in `suffix`.
    pub fn sum(&mut self, pair: [Picture; 2], trace: Option<(&mut Trace, impl Display)>) -> Sums {
        let mut planes = trace.is_some().then(<[Vec<f64>; 3]>::default);
        let sums = self.sum_and_collect(pair, planes.as_mut());
        if let (Some((trace, suffix)), Some(planes)) = (trace, planes) {
            for (name, plane) in TERM_NAMES.into_iter().zip(planes) {
                trace.reals(format!("{name}{suffix}"), pair[0].width - HALO, plane);
            }
        }
        sums
    }

    fn sum_and_collect(
        &mut self,
        pair: [Picture; 2],
        mut planes: Option<&mut [Vec<f64>; 3]>,
    ) -> Sums {
        let (isa, taps, height) = (self.cpu.isa, self.taps, pair[0].height - HALO);
        let tiling = Tiling::new(pair[0].width, vectorized!(isa, doubles: simd => lanes(simd)));
        // Equal strips, and as many for each thread, unless their halos would outweigh them.
        let count = height.div_ceil(STRIP_ROWS).next_multiple_of(self.cpu.workers.count());
        let (mut sums, with_product) = (Sums::default(), self.with_product);
        self.cpu.workers.relay(
            &mut self.scratch,
            strips(height, height.div_ceil(count).max(HALO)),
            |scratch, rows| {
                let count = rows.len();
                // A frame's samples are zero or at least 2⁻⁸, so nothing underflows.
                match tiling.lanes == MAX_LANES && pair[0].is_of_frame() {
                    true => scratch.strip(isa, taps.map(Tap::new), tiling, pair, rows),
                    false => scratch.strip(isa, taps, tiling, pair, rows),
                }
                count
            },
            |scratch, rows| {
                let mut running = sums;
                match with_product {
                    true => scratch.visit(rows, tiling, |l, c, s| running.add(l, c, s)),
                    false => vectorized!(isa, doubles: simd => scratch.add_terms(simd, rows, tiling, &mut running)),
                }
                sums = running;
                if let Some([luminance, contrast, structure]) = &mut planes {
                    scratch.visit(rows, tiling, |l, c, s| {
                        luminance.push(l);
                        contrast.push(c);
                        structure.push(s.into());
                    });
                }
            },
        );
        sums
    }
}

impl Scratch {
    /// Each stage is compiled apart, which leaves the filters the registers for their taps.
    fn strip(
        &mut self,
        isa: Isa,
        taps: Taps<impl Factor>,
        tiling: Tiling,
        pair: [Picture; 2],
        rows: Range<usize>,
    ) {
        let (lanes, stride) = (tiling.lanes, tiling.tile_width());
        for tile in 0..tiling.tiles {
            for (row, y) in (rows.start..rows.end + HALO).enumerate() {
                vectorized!(isa, doubles: simd => self.load_inputs(simd, pair, tile * stride, y, tiling.segment));
                for (input, means) in self.inputs.iter().zip(&mut self.means) {
                    let (input, means) =
                        (&input[..stride + HALO * lanes], &mut means[row * stride..][..stride]);
                    vectorized!(isa, doubles: simd => filter_across(simd, taps, input, means));
                }
            }
            for means in &mut self.means {
                let means = &mut means[..(rows.len() + HALO) * stride];
                vectorized!(isa, doubles: simd => filter_down(simd, taps, means, stride));
            }
            vectorized!(isa, _ => for row in 0..rows.len() {
                let start = (row * tiling.tiles + tile) * stride;
                row_terms(
                    &self.means,
                    (row + HALO) * stride,
                    &mut self.luminance[start..][..stride],
                    &mut self.contrast[start..][..stride],
                    &mut self.structure[start..][..stride],
                );
            });
        }
    }

    #[inline(always)]
    fn load_inputs<S: Doubles>(
        &mut self,
        _: S,
        pair: [Picture; 2],
        left: usize,
        y: usize,
        segment: usize,
    ) {
        let (lanes, steps) = (S::LANES, segment + HALO);
        let [a, b, aa, bb, ab] = &mut self.inputs;
        for (picture, input) in pair.iter().zip([&mut **a, &mut **b]) {
            // Past the picture's edge the row keeps older values, whose windows no sum reads.
            let left = left.min(picture.width);
            let inside = (lanes * segment + HALO).min(picture.width - left);
            picture.read(left, y, &mut self.row[..inside]);
            interleave::<S>(&self.row, segment, &mut input[..steps * lanes]);
        }
        multiply(&a[..steps * lanes], b, aa, bb, ab);
    }

    #[inline(always)]
    fn add_terms<S: Doubles>(&self, simd: S, rows: usize, tiling: Tiling, sums: &mut Sums) {
        let stride = tiling.tile_width();
        for index in 0..rows * tiling.tiles {
            let span = index * stride..(index + 1) * stride;
            let terms = (
                &self.luminance[span.clone()],
                &self.contrast[span.clone()],
                &self.structure[span],
            );
            let count = tiling.windows.saturating_sub(index % tiling.tiles * stride).min(stride);
            add_segments(simd, sums, terms, count);
        }
    }

    /// Passes the strip's terms to `take`, in raster order.
    #[inline(always)]
    fn visit(&self, rows: usize, tiling: Tiling, mut take: impl FnMut(f64, f64, f32)) {
        let stride = tiling.tile_width();
        for row in 0..rows {
            for (index, windows) in strips(tiling.windows, tiling.segment).enumerate() {
                let (tile, lane) = (index / tiling.lanes, index % tiling.lanes);
                let first = (row * tiling.tiles + tile) * stride + lane;
                let span = first..first + (windows.len() - 1) * tiling.lanes + 1;
                let (l, c) = (&self.luminance[span.clone()], &self.contrast[span.clone()]);
                let s = &self.structure[span];
                let mut at = 0;
                while at < l.len() {
                    take(l[at], c[at], s[at]);
                    at += tiling.lanes;
                }
            }
        }
    }
}

#[inline(always)]
fn lanes<S: Doubles>(_: S) -> usize {
    S::LANES
}

/// Gives each lane its segment of `row`, and the halo that follows it.
#[inline(always)]
fn interleave<S: Doubles>(row: &[f32], segment: usize, output: &mut [f32]) {
    let (lanes, steps) = (S::LANES, output.len() / S::LANES);
    let mut segments = [row; MAX_LANES];
    for (lane, values) in segments[..lanes].iter_mut().enumerate() {
        *values = &row[lane * segment..][..steps];
    }
    for (step, output) in (0..steps).zip(output.chunks_exact_mut(lanes)) {
        for lane in 0..lanes {
            output[lane] = segments[lane][step];
        }
    }
}

#[inline(always)]
fn multiply(a: &[f32], b: &[f32], aa: &mut [f32], bb: &mut [f32], ab: &mut [f32]) {
    for ((((&a, &b), aa), bb), ab) in a.iter().zip(b).zip(aa).zip(bb).zip(ab) {
        (*aa, *bb, *ab) = (a * a, b * b, a * b);
    }
}

#[inline(always)]
fn row_terms(means: &[Aligned<f32>; 5], start: usize, l: &mut [f64], c: &mut [f64], s: &mut [f32]) {
    let (count, [x, y, xx, yy, xy]) = (l.len(), means);
    let (x, y) = (&x[start..][..count], &y[start..][..count]);
    let (xx, yy, xy) = (&xx[start..][..count], &yy[start..][..count], &xy[start..][..count]);
    let (c, s) = (&mut c[..count], &mut s[..count]);
    for at in 0..count {
        (l[at], c[at], s[at]) = window_terms([x[at], y[at], xx[at], yy[at], xy[at]]);
    }
}
