//! The sRGB transfer function, as straight lines between 1,024 stored knots.

use crate::number::{Arithmetic, F32, F64, Point, Precision, SLACK, Spread};
use crate::run::Run;

const SEGMENTS: usize = 1023;

pub struct Transfer {
    knots: Vec<f32>,
    /// For each segment, the largest rise of it and its two neighbours.
    steepest: Vec<f64>,
}

impl Transfer {
    pub fn new<S: Point>(run: &Run) -> Self {
        let knot = |run: &Run, index: usize| {
            let encoded = F64::<S>::from_count(index) / SEGMENTS as f64;
            let linear = match encoded.get() <= 0.04045 {
                true => encoded / 12.92,
                false => run.pow("transfer.table", (encoded + 0.055) / 1.055, 2.4),
            };
            linear.cast::<f32>().get()
        };
        let knots = run.rounded_from_library(|run| -> Vec<_> {
            (0..=SEGMENTS).map(|index| knot(run, index).to_bits()).collect()
        });
        let knots = run.table("transfer.knots", knots.into_iter().map(f32::from_bits));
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
        let start = of_segment(position, |segment| self.knots[segment]);
        let end = of_segment(position, |segment| self.knots[segment + 1]);
        let fraction = position - of_segment(position, |segment| segment as u16 as f32);
        let light = run.mul_then_add("transfer.madd", end - start, fraction, start);

        // The true and the evaluated position may lie on other segments than the midpoint. The
        // lines join up, so the light moves by at most the steepest rise within reach; no rise is
        // above 1. The ball so far encloses this segment's line, which leaves the curve only where
        // the true position has passed one of its ends.
        light.refined([position, fraction], |line, [position, along]| {
            let is_near = position.radius + position.error < 0.5;
            let rise = if is_near { self.steepest[segment(position)] } else { 1.0 };
            let radius = line.radius + rise * (along.radius + (-along.centre).max(0.0));
            // The evaluated fraction is exact. The rise and its product each round by u of the rise.
            let moved = rise * (position.error + 3.0 * f32::UNIT);
            let error = moved + f32::half_ulp((line.centre + radius + moved) * SLACK);
            // The knots start at 0, and rise.
            Spread { radius: radius * SLACK, error: error * SLACK, nonnegative: true, ..line }
        })
    }
}

/// Position 1023 is the far end of the last segment, whose rise is exact.
#[inline(always)]
fn segment(position: Spread) -> usize {
    (position.centre as u32 as usize).min(SEGMENTS - 1)
}

/// A constant of the segment that the position's centre is on.
#[inline(always)]
fn of_segment<A: Arithmetic>(position: F32<A>, constant: impl Fn(usize) -> f32) -> F32<A> {
    if A::HAS_LANES {
        F32::closed_form([position], |[position]| Spread::point(constant(segment(position)).into()))
    } else {
        constant(segment(position.spread())).into()
    }
}
