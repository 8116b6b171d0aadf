//! `vif`'s filters and logarithm table, and its scores from each scale's four integer sums.

use twinproof::trace::Trace;
use twinproof::{Format, Spec, Values};

use super::libm;
use super::scores::Scores;

pub const SCALES: usize = 4;

/// Each scale's Gaussian window, from the centre outwards. A whole window sums to 2¹⁶.
pub const HALF_TAPS_Q16: [&[u16]; SCALES] = [
    &[7784, 7455, 6547, 5274, 3896, 2640, 1640, 935, 489],
    &[14692, 12590, 7925, 3663, 1244],
    &[26386, 16004, 3571],
    &[43728, 10904],
];

/// The variance of the eye's noise, 2 on the 8-bit scale.
pub const NOISE_Q16: i32 = 2 << 16;

/// Added to the reference's variance before it divides.
pub const EPSILON_Q16: f64 = 65536.0 * 1e-10;

/// The entries of [`log2_table_q11`].
pub const LOG_ENTRIES: usize = 1 << 15;

/// log₂ of 2¹⁵, 2¹⁵ + 1, …, 2¹⁶ − 1. A larger number is looked up by its leading 16 bits.
pub fn log2_table_q11() -> Vec<u16> {
    (LOG_ENTRIES..2 * LOG_ENTRIES)
        .map(|number| (libm::log2f(number as f32) * 2048.0).round() as u16)
        .collect()
}

/// One scale's totals. A pixel is textured if the reference's variance reaches [`NOISE_Q16`].
#[derive(Debug, Clone, Copy, Default)]
pub struct Sums {
    /// The information in the distorted picture, over textured pixels.
    pub num_log_q11: i64,
    /// The information in the reference, over textured pixels.
    pub den_log_q11: i64,
    /// The distorted picture's variance, over the other pixels.
    pub flat_variance_q16: i64,
    /// The number of those other pixels.
    pub flat_count: i64,
}

impl Sums {
    pub fn plus(self, other: Self) -> Self {
        Self {
            num_log_q11: self.num_log_q11 + other.num_log_q11,
            den_log_q11: self.den_log_q11 + other.den_log_q11,
            flat_variance_q16: self.flat_variance_q16 + other.flat_variance_q16,
            flat_count: self.flat_count + other.flat_count,
        }
    }

    /// The numerator and the denominator.
    fn ratio(self) -> [f32; 2] {
        let flat_count = self.flat_count as f64;
        let flat_loss = self.flat_variance_q16 as f64 / 16384.0 / (255.0 * 255.0);
        let num = self.num_log_q11 as f64 / 2048.0 + (flat_count - flat_loss);
        [num as f32, (self.den_log_q11 as f64 / 2048.0 + flat_count) as f32]
    }

    /// Records the sums, and the two sides of the scale's ratio.
    pub fn record(self, scale: usize, trace: &mut Trace) {
        trace.integer(format!("num_log_scale{scale}"), self.num_log_q11);
        trace.integer(format!("den_log_scale{scale}"), self.den_log_q11);
        trace.integer(format!("flat_variance_scale{scale}"), self.flat_variance_q16);
        trace.integer(format!("flat_count_scale{scale}"), self.flat_count);
        let [num, den] = self.ratio();
        trace.real(format!("num_scale{scale}"), num);
        trace.real(format!("den_scale{scale}"), den);
    }
}

pub struct Closing {
    scores: Scores,
    first_scale: usize,
    debug: bool,
}

impl Closing {
    pub fn new(spec: &Spec, format: Format) -> Self {
        Self {
            scores: Scores::new(spec, format),
            first_scale: spec.flag("vif_skip_scale0").into(),
            debug: spec.flag("debug"),
        }
    }

    /// The finest scale that is scored.
    pub fn first_scale(&self) -> usize {
        self.first_scale
    }

    /// Takes a frame's sums. Those of a skipped scale are not read.
    pub fn push(&mut self, sums: [Sums; SCALES]) {
        let ratios = sums.map(Sums::ratio);
        let scored = &ratios[self.first_scale..];
        let skipped = self.first_scale > 0;
        self.scores.push(skipped.then_some(0.0));
        self.scores.push(scored.iter().map(|[num, den]| f64::from(num / den)));
        if self.debug {
            let [num, den] =
                [0, 1].map(|side| scored.iter().fold(0.0, |sum, r| sum + f64::from(r[side])));
            self.scores.push([if den == 0.0 { 1.0 } else { num / den }, num, den]);
            self.scores.push(skipped.then_some([0.0, -1.0]).into_iter().flatten());
            self.scores.push(scored.as_flattened().iter().map(|&side| f64::from(side)));
        }
    }

    pub fn finish(self) -> Values {
        self.scores.finish()
    }
}
