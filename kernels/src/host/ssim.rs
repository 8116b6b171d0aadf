//! `ssim`: the structural similarity of luma, from exact integer moments.
//!
//! Each pixel has a separable 9x9 Gaussian window with integer taps, cut off at the borders. Its
//! term is the window's SSIM times the window's weight, in binary64. The score is the sum of the
//! terms in raster order, over the sum of the weights.

use std::f64::consts::PI;

use bytemuck::{Pod, Zeroable};
use twinproof::trace::Trace;
use twinproof::{Format, Spec, Values};

use super::libm;
use super::scores::Scores;

/// Samples on each side of the window's centre.
pub const RADIUS: usize = 4;

/// The Gaussian of σ = 1.5, by distance from the centre, which takes up the slack so that the nine
/// taps total 2⁸.
pub fn taps_q8() -> [u32; RADIUS + 1] {
    const SIGMA: f64 = 1.5;
    let peak = 256.0 * (1.0 / ((2.0 * PI).sqrt() * SIGMA));
    let mut taps = std::array::from_fn(|distance| {
        let distance = distance as f64;
        (peak * libm::exp(-0.5 / (SIGMA * SIGMA) * distance * distance) + 0.5) as u32
    });
    taps[0] = 256 - 2 * taps[1..].iter().sum::<u32>();
    taps
}

/// For each position along a side, the total of the taps that fall inside it.
pub fn side_weights_q8(side: usize) -> Vec<f64> {
    let taps = taps_q8();
    let weight = |centre: usize| {
        let inside = centre.saturating_sub(RADIUS)..side.min(centre + RADIUS + 1);
        f64::from(inside.map(|at| taps[at.abs_diff(centre)]).sum::<u32>())
    };
    (0..side).map(weight).collect()
}

/// SSIM's two stabilising constants, for a window of weight 1.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Stabilisers {
    pub luminance: f64,
    pub contrast: f64,
}

impl Stabilisers {
    pub fn new(format: Format) -> Self {
        // The reference squares the peak in an int32, so at 16 bits both constants are negative.
        let peak = i32::from(format.max_sample());
        let peak_squared = f64::from(peak.wrapping_mul(peak));
        Self { luminance: peak_squared * (0.01 * 0.01), contrast: peak_squared * (0.03 * 0.03) }
    }

    /// A pixel's term, from its window's weight and weighted sums of x, y, x², y² and xy.
    #[inline(always)]
    pub fn term(self, weight: f64, [x, y, xx, yy, xy]: [f64; 5]) -> f64 {
        let (c1, c2) = (self.luminance * weight * weight, self.contrast * weight * weight);
        let (x_x, y_y, x_y) = (x * x, y * y, x * y);
        let numerator = weight * (2.0 * x_y + c1) * (c2 + 2.0 * (xy * weight - x_y));
        numerator / ((x_x + y_y + c1) * (xx * weight - x_x + yy * weight - y_y + c2))
    }
}

pub struct Closing {
    scores: Scores,
    weight_sum: f64,
}

impl Closing {
    pub fn new(spec: &Spec, format: Format) -> Self {
        // The weights are integers that total at most 2^(16 + 28), so their sum factorises exactly.
        let total = |side| side_weights_q8(side).iter().sum::<f64>();
        let weight_sum = total(format.width()) * total(format.height());
        Self { scores: Scores::new(spec, format), weight_sum }
    }

    /// Takes a frame's sum of terms.
    pub fn push(&mut self, ssim_sum: f64, trace: Option<&mut Trace>) {
        self.scores.push([ssim_sum / self.weight_sum]);
        if let Some(trace) = trace {
            trace.real("ssim_sum", ssim_sum);
            trace.real("weight_sum", self.weight_sum);
        }
    }

    pub fn finish(self) -> Values {
        self.scores.finish()
    }
}
