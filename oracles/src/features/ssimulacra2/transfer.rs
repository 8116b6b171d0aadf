//! The sRGB transfer function, as straight lines between 1,024 stored knots.

use crate::number::{Arithmetic, F32, F64, Point, Precision, SLACK};
use crate::run::Run;

const SEGMENTS: usize = 1023;

pub struct Transfer {
    knots: Vec<f32>,
    /// For each segment, the largest rise of it and its two neighbours.
    steepest: Vec<f64>,
}

impl Transfer {
    pub fn new<S: Point>(run: &Run) -> Self {
        let knot = |index: usize| {
            let encoded = F64::<S>::from_count(index) / SEGMENTS as f64;
            let linear = match encoded.get() <= 0.04045 {
                true => encoded / 12.92,
                false => run.pow("transfer.table", (encoded + 0.055) / 1.055, 2.4),
            };
            linear.cast::<f32>().get()
        };
        let knots = run.table("transfer.knots", (0..=SEGMENTS).map(knot));
        let steepest = |segment: usize| {
            let around = &knots[segment.saturating_sub(1)..=SEGMENTS.min(segment + 2)];
            let rises = around.windows(2).map(|ends| f64::from(ends[1]) - f64::from(ends[0]));
            rises.fold(0.0, f64::max)
        };
        Self { steepest: (0..SEGMENTS).map(steepest).collect(), knots }
    }

    /// The light of an encoded value, which is first clamped to 0..=1.
    #[inline]
    pub fn linear<A: Arithmetic>(&self, run: &Run, encoded: F32<A>) -> F32<A> {
        let position = encoded.clamp(0.0, 1.0) * SEGMENTS as f32;
        let spread = position.spread();
        // Position 1023 is the far end of the last segment, whose rise is exact.
        let segment = (spread.centre as usize).min(SEGMENTS - 1);
        let (start, end) = (self.knots[segment], self.knots[segment + 1]);
        let fraction = position - segment as f32;
        let light = run.mul_then_add("transfer.madd", F32::from(end) - start, fraction, start);
        if !A::ENCLOSES {
            return light;
        }

        // The true and the evaluated position may lie on other segments than the midpoint. The
        // lines join up, so the light moves by at most the steepest rise within reach; no rise is
        // above 1. The ball so far encloses this segment's line, which leaves the curve only where
        // the true position has passed one of its ends.
        let is_near = spread.radius + spread.error < 0.5;
        let rise = if is_near { self.steepest[segment] } else { 1.0 };
        let (along, line) = (fraction.spread(), light.spread());
        let radius = line.radius + rise * (along.radius + (-along.centre).max(0.0));
        // The evaluated fraction is exact. The rise and its product each round by u of the rise.
        let moved = rise * (spread.error + 3.0 * f32::UNIT);
        let error = moved + f32::half_ulp((line.centre + radius + moved) * SLACK);
        // The knots start at 0, and rise.
        light.with_spread(radius * SLACK, error * SLACK).proved_nonnegative()
    }
}
