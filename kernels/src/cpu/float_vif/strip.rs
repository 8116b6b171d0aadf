//! One strip of one scale, tile by tile: the next scale's rows, the moments, and each row's sums.

use std::ops::Range;
use std::sync::Mutex;

use twinproof::trace::Trace;

use super::information::moments_to_terms;
use crate::cpu::level::{Isa, vectorized};
use crate::cpu::separable::{Rows, Tile};
use crate::cpu::workers::strips;
use crate::host::float_vif::{Parameters, Sums};

/// Even, so that a strip holds whole rows of the next scale.
pub const STRIP_ROWS: usize = 32;

/// A tile's width with both margins. The 17 rows under a window then stay in the first-level
/// cache, and all five tiles in the second.
const TILE_SPAN: usize = 256;

/// Rows that are summed together, to hide the latency of their additions.
const ROW_GROUP: usize = 8;

/// The tiles of x, y, x², y² and xy, where x is the reference.
pub fn tiles(parameters: &Parameters) -> [Tile; 5] {
    let margin = parameters.windows[0].len() / 2;
    std::array::from_fn(|_| Tile::new(TILE_SPAN - 2 * margin, STRIP_ROWS, margin))
}

/// What the strips of a scale share.
pub struct Scale<'a> {
    pub isa: Isa,
    pub parameters: &'a Parameters,
    pub index: usize,
    pub images: [&'a dyn Rows; 2],
    /// Whether the moments and sums are wanted, and not only the next scale.
    pub scored: bool,
    pub recorder: Option<&'a Recorder>,
}

impl Scale<'_> {
    /// `halves` are this strip's rows of the next scale's images, and `sums` gets one entry a row.
    pub fn strip(
        &self,
        tiles: &mut [Tile; 5],
        rows: Range<usize>,
        mut halves: [Option<&mut [f32]>; 2],
        sums: &mut [Sums],
    ) {
        let (isa, windows) = (self.isa, &self.parameters.windows[self.index..]);
        let (width, margin) = (self.parameters.size(self.index).0, windows[0].len() / 2);
        let mut totals = [[0.0; STRIP_ROWS]; 2];
        for columns in strips(width, TILE_SPAN - 2 * margin) {
            let [x, y, xx, yy, xy] = tiles;
            for ((tile, image), half) in [&mut *x, y].into_iter().zip(self.images).zip(&mut halves)
            {
                tile.load(isa, image, (columns.clone(), rows.clone()), margin);
                if let Some(half) = half {
                    tile.halve(isa, &windows[1], xy, &mut half[columns.start / 2..], width / 2);
                }
            }
            if !self.scored {
                continue;
            }
            for (product, a, b) in [(xx, &*x, &*x), (yy, y, y), (xy, x, y)] {
                product.multiply(isa, a, b);
                product.filter(isa, &windows[0]);
            }
            x.filter(isa, &windows[0]);
            y.filter(isa, &windows[0]);
            let corner = (columns.start, rows.start);
            self.recorder.inspect(|recorder| recorder.copy(0, tiles, corner));
            vectorized!(isa, simd => moments_to_terms(simd, self.parameters.channel, tiles));
            self.recorder.inspect(|recorder| recorder.copy(tiles.len(), &tiles[..2], corner));
            tiles.iter().zip(&mut totals).for_each(|(terms, totals)| add_rows(terms, totals));
        }
        for (row, sums) in sums.iter_mut().enumerate() {
            *sums = Sums { num: totals[0][row], den: totals[1][row] };
        }
    }
}

/// Continues each row's total through the tile, from left to right.
fn add_rows(terms: &Tile, totals: &mut [f32; STRIP_ROWS]) {
    let (width, height) = terms.size();
    let groups = totals.as_chunks_mut::<ROW_GROUP>().0;
    for (first, totals) in (0..height).step_by(ROW_GROUP).zip(groups) {
        // A short last group repeats its last row, into totals that nothing reads.
        let rows: [_; ROW_GROUP] =
            std::array::from_fn(|row| &terms.row((first + row).min(height - 1))[..width]);
        let mut running = *totals;
        for x in 0..width {
            running.iter_mut().zip(rows).for_each(|(total, row)| *total += row[x]);
        }
        *totals = running;
    }
}

/// Assembles a scale's moments and terms from their tiles, for a trace.
pub struct Recorder {
    width: usize,
    planes: [Mutex<Vec<f32>>; Self::NAMES.len()],
}

impl Recorder {
    const NAMES: [&str; 7] =
        ["mu_ref", "mu_dis", "ref_sq", "dis_sq", "ref_dis", "num_terms", "den_terms"];

    pub fn new((width, height): (usize, usize)) -> Self {
        Self { width, planes: std::array::from_fn(|_| Mutex::new(vec![0.0; width * height])) }
    }

    fn copy(&self, first_plane: usize, tiles: &[Tile], (left, top): (usize, usize)) {
        for (plane, tile) in self.planes[first_plane..].iter().zip(tiles) {
            let (mut plane, (width, height)) =
                (plane.lock().expect("a strip panicked"), tile.size());
            for y in 0..height {
                plane[(top + y) * self.width + left..][..width].copy_from_slice(tile.row(y));
            }
        }
    }

    pub fn record(self, scale: usize, trace: &mut Trace) {
        for (name, plane) in Self::NAMES.into_iter().zip(self.planes) {
            let values = plane.into_inner().expect("a strip panicked");
            trace.reals(format!("{name}_scale{scale}"), self.width, values);
        }
    }
}
