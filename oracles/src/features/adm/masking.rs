//! Contrast sensitivity and contrast masking in fixed point.
//!
//! A position's threshold is the masker's weighted magnitude over all three bands: 1/30 of each of
//! its eight neighbours, and 1/15 of its own.

use twinproof::Spec;

use super::scale::{NO_BAND, Scale, masking_border};
use super::sensitivity::{Model, viewing_distance};
use crate::run::{At, Plane, Run};

/// Fractional bits of each band's weight at scale 0.
pub const FINEST_WEIGHT_BITS: [u32; 3] = [21, 21, 23];
/// Fractional bits that weighting adds to a coefficient at the other scales.
pub const COARSER_GAINED_BITS: u32 = 4;

/// One part's three bands at one position.
#[derive(Clone, Copy, Default)]
pub struct Weighted {
    /// As they are pooled. At scale 0 that is before the rounding shift.
    pub magnitudes: [i64; 3],
    /// As they mask.
    rounded: [i64; 3],
    /// What they add to a neighbour's threshold.
    neighbour_share: i64,
}

pub struct Masking {
    weights: [i64; 3],
    /// 1/30 and 1/15: Q17 at scale 0, and Q32 at the others.
    shares: Vec<i64>,
    share_shift: u32,
    /// How far the rounding term of a share is from a half.
    share_bias: i64,
}

impl Masking {
    pub fn new(run: &Run, spec: &Spec, scale: &Scale, model: Model, weights: [f32; 3]) -> Self {
        let at = |band| scale.at(band, (0, 0));
        // Barten's weights overflow their formats unless the options scale them down.
        let truncated =
            |band: usize, bits: u32| (f64::from(weights[band]) * (1u64 << bits) as f64) as i64;
        if scale.index > 0 {
            // The reference keeps the half, 2³¹, in a signed variable.
            let half = run.hold::<i32>("threshold.half_i32", 1 << 31, at(NO_BAND));
            return Self {
                weights: [0, 1, 2]
                    .map(|b| run.hold::<u32>("csf.weight_u32", truncated(b, 32), at(b))),
                shares: run.table("threshold.shares_q32", [143_165_577, 286_331_153]),
                share_shift: 32,
                share_bias: half - (1 << 31),
            };
        }
        let weights = if model == Model::Watson && (viewing_distance(spec) - 3240.0).abs() < 1e-8 {
            let stored = run.table("csf.default_weights", [36453, 49417]);
            [stored[0], stored[0], stored[1]]
        } else {
            let weight = |b: usize| truncated(b, FINEST_WEIGHT_BITS[b]);
            [0, 1, 2].map(|b| run.hold::<u16>("csf.weight_u16", weight(b), at(b)))
        };
        let shares = run.table("threshold.shares_q17", [4369, 8738]);
        Self { weights, shares, share_shift: 12, share_bias: 0 }
    }

    pub fn weigh(
        &self,
        run: &Run,
        scale: &Scale,
        position: (usize, usize),
        bands: [i64; 3],
    ) -> Weighted {
        let mut weighted = Weighted::default();
        for (band, coefficient) in bands.into_iter().enumerate() {
            let (product, at) = (coefficient * self.weights[band], scale.at(band, position));
            let (bias, bits) = match (scale.index, band) {
                // The diagonal band's rounding term is one short of a half.
                (0, 2) => (-1, 17),
                (0, _) => (0, 15),
                _ => (0, 32 - COARSER_GAINED_BITS),
            };
            let rounded = run.round_shift("weighted.shift", product + bias, bits);
            let rounded = scale.hold(run, ["weighted.i16", "weighted.i32"], rounded, at).abs();
            weighted.magnitudes[band] = if scale.index == 0 { product.abs() } else { rounded };
            weighted.rounded[band] = rounded;
            weighted.neighbour_share += self.neighbour_share(run, scale, rounded, at);
        }
        weighted
    }

    #[inline]
    fn neighbour_share(&self, run: &Run, scale: &Scale, magnitude: i64, at: At) -> i64 {
        let product = self.shares[0] * magnitude + self.share_bias;
        let share = run.round_shift("threshold.neighbour_shift", product, self.share_shift);
        scale.hold(run, ["threshold.neighbour_i16", "threshold.neighbour_i32"], share, at)
    }

    /// At scale 0 this is over twice the magnitude, and on noise it wraps its 16 bits.
    #[inline]
    fn centre_share(&self, run: &Run, scale: &Scale, magnitude: i64, at: At) -> i64 {
        let product = self.shares[1] * magnitude + self.share_bias;
        let share = run.round_shift("threshold.centre_shift", product, self.share_shift);
        // Vector code leaves the first and last columns of a band to the scalar code.
        let scored = &scale.columns.scored;
        let inner = scored.start.max(1)..scored.end.min(scale.columns.length - 1);
        match scale.index {
            0 => run.hold_in_row::<i16>("threshold.centre_i16", share, at, &inner),
            _ => run.hold::<i32>("threshold.centre_i32", share, at),
        }
    }

    /// The thresholds that part `masker` sets along the scored columns of band row `y`.
    pub fn thresholds(
        &self,
        run: &Run,
        scale: &Scale,
        y: usize,
        parts: &Plane<[Weighted; 2]>,
        masker: usize,
    ) -> Vec<i64> {
        let border = masking_border(run);
        let [above, level, below] = scale.rows.around(y, border).map(|row| parts.row(row));
        let threshold = |x: usize| {
            let [left, own, right] = scale.columns.around(x, border.across());
            let share = |row: &[[Weighted; 2]], column: usize| row[column][masker].neighbour_share;
            let three = |row| share(row, left) + share(row, own) + share(row, right);
            let mut sum = three(above) + share(level, left) + share(level, right) + three(below);
            for (band, magnitude) in level[own][masker].rounded.into_iter().enumerate() {
                sum += self.centre_share(run, scale, magnitude, scale.at(band, (x, y)));
            }
            i64::from(run.integer_sum::<i32>("threshold.sum", [sum], scale.at(NO_BAND, (x, y))))
        };
        scale.columns.scored.clone().map(threshold).collect()
    }
}
