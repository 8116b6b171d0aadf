//! The three truncated cosines that stand in for a Gaussian of σ = 1.5 (Charalampidis, 2016).
//! They are a table, so they are derived in the stored arithmetic `S`, in binary64.

use std::array::from_fn;
use std::f64::consts::PI;

use crate::number::{Cosine, F64, Point, SPAN};
use crate::run::Run;

const VARIANCE: f64 = 1.5 * 1.5;
/// The cosines' half-width N, which is 3.2795·σ + 0.2546, rounded.
const RADIUS: f64 = (SPAN / 2) as f64;

pub fn cosines<S: Point>(run: &Run) -> [Cosine; 3] {
    let cos = |angle: F64<S>| run.cos("gaussian.cos", angle);
    let sin = |angle: F64<S>| run.sin("gaussian.sin", angle);
    let over = |a: F64<S>, b: F64<S>| run.div("gaussian.div", a, b);
    let omega: [F64<S>; 3] = from_fn(|k| F64::from_count(2 * k + 1) * (PI / (2.0 * RADIUS)));

    // Amplitudes β give the window the area p·β = 1, and the variance N² − r·β = σ².
    let sign = |k: usize| if k == 1 { -1.0 } else { 1.0 };
    let p: [_; 3] = from_fn(|k| over(cos(omega[k] * 0.5), sin(omega[k] * 0.5)) * sign(k));
    let r: [_; 3] = from_fn(|k| over(p[k] * p[k], sin(omega[k])) * sign(k));
    // The β nearest to the Gaussian's spectrum ρ is ρ + a·p + b·r, with a and b set by those two.
    let rho = omega.map(|w| run.exp("gaussian.exp", w * w * (-0.5 * VARIANCE)) / RADIUS);
    let inner = |a: [F64<S>; 3], b: [F64<S>; 3]| a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
    let (area_gap, variance_gap) =
        (1.0 - inner(p, rho), RADIUS * RADIUS - VARIANCE - inner(r, rho));
    let (pp, pr, rr) = (inner(p, p), inner(p, r), inner(r, r));
    let determinant = pp * rr - pr * pr;
    let a = over(area_gap * rr - variance_gap * pr, determinant);
    let b = over(variance_gap * pp - area_gap * pr, determinant);

    let coefficients = (0..3).flat_map(|k| {
        let beta = rho[k] + a * p[k] + b * r[k];
        [-beta * cos(omega[k] * (RADIUS + 1.0)), cos(omega[k]) * 2.0]
    });
    let stored = run.table("blur.coefficients", coefficients.map(|c| c.cast::<f32>().get()));
    from_fn(|k| Cosine { gain: stored[2 * k], feedback: stored[2 * k + 1] })
}
