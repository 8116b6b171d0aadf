//! The banding value of each pixel.
//!
//! With p pixels of its own level in its window, and q of the commoner level one step up or down,
//! a step scores weight·p·q / (p + q). The value is the best visible step's. The product is an
//! integer rounded to binary32, and the division a product with a stored reciprocal.

use std::ops::{Range, RangeInclusive};

use fearless_simd::prelude::*;

use super::histogram::Histogram;
use super::layer::Layer;
use crate::host::cambi::{Step, reciprocal};

/// How many steps are held in registers together.
const GROUP: usize = 4;
/// A power of two above the largest window's area.
const RECIPROCALS: usize = 1 << 13;

pub struct Contrast {
    /// The last group is filled with steps that are never visible.
    groups: Vec<[Step; GROUP]>,
    reciprocals: Box<[f32; RECIPROCALS]>,
    /// The levels that a visible step starts or ends at.
    pub counted: RangeInclusive<i16>,
}

/// The values of a strip, less the vectors that are all 0.
pub struct Sparse {
    /// Each vector's first pixel, in raster order. Its lanes past the end of the row are 0.
    pub positions: Vec<u32>,
    pub values: Vec<f32>,
    /// How many values are not 0.
    pub nonzero: usize,
}

impl Contrast {
    pub fn new(mut steps: Vec<Step>) -> Self {
        let sized = || (1..).zip(&steps);
        let darkest = sized().fold(i16::MAX, |least, (size, step)| least.min(step.darkest - size));
        let brightest = sized().fold(0, |most, (size, step)| most.max(step.brightest + size));
        let invisible = Step { weight: 0, darkest: 1, brightest: 0 };
        steps.resize(steps.len().next_multiple_of(GROUP), invisible);
        Self {
            groups: steps.as_chunks().0.to_vec(),
            reciprocals: Box::new(std::array::from_fn(reciprocal)),
            counted: darkest..=brightest,
        }
    }

    /// `blank` is a padded row with no counted pixel.
    #[inline(always)]
    pub fn of_strip<S: Simd>(
        &self,
        simd: S,
        layer: &Layer,
        rows: Range<usize>,
        (histogram, blank): (&mut Histogram, &[i16]),
        out: &mut Sparse,
    ) {
        out.positions.clear();
        out.values.clear();
        out.nonzero = 0;
        let reach = histogram.reach();
        let covered = rows.start.saturating_sub(reach)..layer.height.min(rows.end + reach);
        let row = |y: usize| (covered.contains(&y) && layer.occupied[y]).then(|| layer.row(y));
        // The window slides right through the covered rows, which leaves the histogram empty.
        for lowest in covered.start..=covered.end + 2 * reach {
            let (entering, leaving) =
                (row(lowest), lowest.checked_sub(2 * reach + 1).and_then(row));
            if entering.or(leaving).is_some() {
                let (entering, leaving) = (entering.unwrap_or(blank), leaving.unwrap_or(blank));
                histogram.slide(simd, entering, leaving, layer.width);
            }
            let y = lowest.wrapping_sub(reach);
            if rows.contains(&y) && layer.occupied[y] {
                self.of_row(simd, layer, y, histogram, out);
            }
        }
    }

    #[inline(always)]
    fn of_row<S: Simd>(
        &self,
        simd: S,
        layer: &Layer,
        y: usize,
        histogram: &Histogram,
        out: &mut Sparse,
    ) {
        let lanes = S::i16s::LEN;
        let vectors = layer.row(y).chunks_exact(lanes).take(layer.width.div_ceil(lanes));
        for (index, pixels) in vectors.enumerate() {
            if !S::i16s::from_slice(simd, pixels).simd_gt(-1).any_true() {
                continue;
            }
            let values = self.of_vector(simd, pixels, index * lanes, histogram);
            let nonzero = values[0].simd_gt(0.0).to_bitmask().count_ones()
                + values[1].simd_gt(0.0).to_bitmask().count_ones();
            if nonzero > 0 {
                out.nonzero += nonzero as usize;
                out.positions.push((y * layer.width + index * lanes) as u32);
                out.values.extend_from_slice(values[0].as_slice());
                out.values.extend_from_slice(values[1].as_slice());
            }
        }
    }

    #[inline(always)]
    fn of_vector<S: Simd>(
        &self,
        simd: S,
        pixels: &[i16],
        x: usize,
        histogram: &Histogram,
    ) -> [S::f32s; 2] {
        let (levels, zero) = (S::i16s::from_slice(simd, pixels), S::i16s::splat(simd, 0));
        let mut best = [S::f32s::splat(simd, 0.0); 2];
        for (group, steps) in self.groups.iter().enumerate() {
            // A vector holds few distinct levels, so a load for each is cheaper than gathers.
            let (mut own, mut others) = (zero, [zero; GROUP]);
            let mut pending = levels.simd_gt(-1).to_bitmask();
            while pending != 0 {
                let level = pixels[pending.trailing_zeros() as usize];
                let here = levels.simd_eq(level);
                pending &= !here.to_bitmask();
                let level = isize::from(level);
                own = here.select(histogram.counts(simd, level, x), own);
                for (index, other) in others.iter_mut().enumerate() {
                    let size = (group * GROUP + index + 1) as isize;
                    let above = histogram.counts(simd, level + size, x);
                    *other =
                        here.select(above.max(histogram.counts(simd, level - size, x)), *other);
                }
            }
            for (step, &other) in steps.iter().zip(&others) {
                let hidden = levels.simd_lt(step.darkest) | levels.simd_gt(step.brightest);
                let other = hidden.select(zero, other);
                if other.simd_gt(0).any_true() {
                    self.raise(simd, &mut best, step.weight, own, other);
                }
            }
        }
        best
    }

    /// Raises `best` to one step's scores. As p + q is at most 65², p·q is under 2²³ and exact in
    /// binary32, and its product with the weight rounds once, as the reference's integer does.
    #[inline(always)]
    fn raise<S: Simd>(
        &self,
        simd: S,
        best: &mut [S::f32s; 2],
        weight: u16,
        p: S::i16s,
        q: S::i16s,
    ) {
        let (low, high) = p.widening_mul(q);
        let totals = p + q;
        let halves = totals.as_slice().chunks_exact(S::f32s::LEN);
        for ((best, product), totals) in best.iter_mut().zip([low, high]).zip(halves) {
            let mut reciprocals = S::f32s::splat(simd, 0.0);
            for (out, &total) in reciprocals.as_mut_slice().iter_mut().zip(totals) {
                *out = self.reciprocals[total as usize % RECIPROCALS];
            }
            *best = best.max(product.to_float::<S::f32s>() * f32::from(weight) * reciprocals);
        }
    }
}

impl Sparse {
    /// With room for this many values.
    pub fn new(room: usize) -> Self {
        // The narrowest vector has eight 16-bit lanes.
        Self {
            positions: Vec::with_capacity(room / 8),
            values: Vec::with_capacity(room),
            nonzero: 0,
        }
    }

    /// Writes the values into a plane of zeros.
    pub fn scatter(&self, plane: &mut [f32]) {
        let Some(lanes) = self.values.len().checked_div(self.positions.len()) else { return };
        // Lanes that run into the next row are 0, and are written before that row is.
        for (&position, values) in self.positions.iter().zip(self.values.chunks(lanes)) {
            for (out, &value) in plane[position as usize..].iter_mut().zip(values) {
                *out = value;
            }
        }
    }
}
