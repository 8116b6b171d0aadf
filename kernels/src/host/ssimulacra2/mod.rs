//! `ssimulacra2`: its colour conversion, its blur's coefficients, and the score from its sums.
//!
//! Both pictures go to linear RGB, which is halved five times. At each scale, each channel of XYB
//! gives three error maps. The score is a weighted sum of the maps' 1-norms and 4-norms.

pub mod colour;
pub mod gaussian;
mod weights;

use twinproof::trace::Trace;
use twinproof::{Format, Spec, Values};

use super::libm;
use super::scores::Scores;
use weights::WEIGHTS;

/// The most scales that a frame has.
pub const SCALES: usize = 6;
/// The channels' names in terms.
pub const CHANNEL_NAMES: [&str; 3] = ["x", "y", "b"];
/// The blurred planes' names in terms.
pub const MOMENT_NAMES: [&str; 5] = ["mu_ref", "mu_dis", "ref_sq", "dis_sq", "ref_dis"];
/// The maps: 1 − SSIM, edges that the distorted picture gained, and edges that it lost.
const MAP_NAMES: [&str; 3] = ["ssim", "artifact", "detail"];
/// Keeps SSIM's ratio of covariance to variance steady on flat areas.
pub const SSIM_C2: f32 = 0.0009;

/// The sums of one channel at one scale: of each map, then of each map's fourth power.
pub type Sums = [[f64; 3]; 2];

/// Width and height of each scale that is scored: those with both sides of at least 8.
pub fn scale_sizes(format: Format) -> impl Iterator<Item = (usize, usize)> {
    (0..SCALES)
        .map(move |scale| {
            (format.width().div_ceil(1 << scale), format.height().div_ceil(1 << scale))
        })
        .take_while(|&(width, height)| width.min(height) >= 8)
}

pub struct Closing {
    scores: Scores,
    inverse_areas: Vec<f64>,
}

impl Closing {
    pub fn new(spec: &Spec, format: Format) -> Self {
        let inverse_areas = scale_sizes(format).map(|(w, h)| 1.0 / (w * h) as f64).collect();
        Self { scores: Scores::new(spec, format), inverse_areas }
    }

    /// Takes a frame's sums, by scale and channel.
    ///
    /// A sum of weight 0 is needed too: SSIM's denominator can be 0, and 0·∞ changes the score.
    pub fn push(&mut self, sums: &[[Sums; 3]], trace: Option<&mut Trace>) {
        let mut weighted = 0.0;
        for (channel, weights) in WEIGHTS.iter().enumerate() {
            for ((sums, weights), inverse_area) in sums.iter().zip(weights).zip(&self.inverse_areas)
            {
                let [first, fourth] = sums[channel];
                let norms = [
                    first.map(|sum| inverse_area * sum),
                    fourth.map(|sum| (inverse_area * sum).sqrt().sqrt()),
                ];
                for (weight, norm) in weights.as_flattened().iter().zip(norms.as_flattened()) {
                    weighted += weight * norm;
                }
            }
        }
        self.scores.push([score(weighted)]);
        if let Some(trace) = trace {
            record_sums(sums, trace);
            trace.real("weighted_sum", weighted);
        }
    }

    pub fn finish(self) -> Values {
        self.scores.finish()
    }
}

fn score(weighted: f64) -> f64 {
    let x = weighted * 0.9562382616834844;
    let cubic =
        2.326765642916932 * x - 0.020884521182843837 * x * x + 6.248496625763138e-5 * x * x * x;
    if cubic > 0.0 { 100.0 - 10.0 * libm::pow(cubic, 0.6276336467831387) } else { 100.0 }
}

fn record_sums(sums: &[[Sums; 3]], trace: &mut Trace) {
    for (scale, channels) in sums.iter().enumerate() {
        for ([first, fourth], channel) in channels.iter().zip(CHANNEL_NAMES) {
            for (index, map) in MAP_NAMES.iter().enumerate() {
                trace.real(format!("{map}_sum_{channel}_scale{scale}"), first[index]);
                trace.real(format!("{map}_sum4_{channel}_scale{scale}"), fourth[index]);
            }
        }
    }
}
