//! `float_vif`: its windows and constants, and the scores from each scale's two sums.

use twinproof::trace::Trace;
use twinproof::{Format, Spec, Values};

use super::prescale::{Prescale, scaled_size};
use super::scores::Scores;
use super::{gaussian, greater};

pub const SCALES: usize = 4;

/// The variance below which a window counts as flat.
pub const EPSILON: f32 = 1e-10;

/// The reference's polynomial for log2(1 + x) on [0, 1), from x⁸ down to x. It has no constant
/// term. The literals are binary64, narrowed to binary32.
pub const LOG2_COEFFICIENTS: [f32; 8] = [
    -0.012671635276421_f64 as f32,
    0.064841182402670_f64 as f32,
    -0.157048836463065_f64 as f32,
    0.257167726303123_f64 as f32,
    -0.353800560300520_f64 as f32,
    0.480131410397451_f64 as f32,
    -0.721314327952201_f64 as f32,
    1.442694803896991_f64 as f32,
];

pub struct Parameters {
    /// The size of scale 0. Each later scale halves it, rounding down.
    size: (usize, usize),
    pub prescale: Option<Prescale>,
    /// A scale's window takes its moments, and first smooths the scale above for decimation.
    pub windows: [Vec<f32>; SCALES],
    pub skip_scale0: bool,
    pub channel: Channel,
}

/// The constants of the per-pixel information terms.
#[derive(Debug, Clone, Copy)]
pub struct Channel {
    pub gain_limit: f32,
    /// The neural noise's variance.
    pub noise: f64,
    /// The least binary32 value that is not below `noise`: a variance is below both or neither.
    pub noise_ceiling: f32,
    /// noise² / 255²: what each unit of distorted variance costs where the reference is flat.
    pub flat_penalty: f32,
}

impl Parameters {
    pub fn new(spec: &Spec, format: Format) -> Self {
        let size = scaled_size(format.plane_size(0), spec.number("vif_prescale"));
        let kernel_scale = spec.number("vif_kernelscale") as f32;
        Self {
            size,
            prescale: Prescale::new(spec.text("vif_prescale_method"), format.plane_size(0), size),
            windows: std::array::from_fn(|scale| gaussian::window(scale, kernel_scale)),
            skip_scale0: spec.flag("vif_skip_scale0"),
            channel: Channel::new(spec.number("vif_enhn_gain_limit"), spec.number("vif_sigma_nsq")),
        }
    }

    pub fn size(&self, scale: usize) -> (usize, usize) {
        (self.size.0 >> scale, self.size.1 >> scale)
    }
}

impl Channel {
    fn new(gain_limit: f64, noise: f64) -> Self {
        let narrow = noise as f32;
        Self {
            gain_limit: gain_limit as f32,
            noise,
            noise_ceiling: if f64::from(narrow) < noise { narrow.next_up() } else { narrow },
            flat_penalty: (f64::from(narrow * narrow) / (255.0 * 255.0)) as f32,
        }
    }
}

/// One scale's binary32 sums, each taken along the rows and then down them.
#[derive(Debug, Clone, Copy, Default)]
pub struct Sums {
    pub num: f32,
    pub den: f32,
}

impl Sums {
    pub fn record(self, scale: usize, trace: &mut Trace) {
        trace.real(format!("num_scale{scale}"), self.num);
        trace.real(format!("den_scale{scale}"), self.den);
    }
}

pub struct Closing {
    scores: Scores,
    /// The least scores of scales 1 to 3.
    floors: [f64; SCALES - 1],
    skip_scale0: bool,
    debug: bool,
}

impl Closing {
    pub fn new(spec: &Spec, format: Format) -> Self {
        Self {
            scores: Scores::new(spec, format),
            floors: [1, 2, 3].map(|scale| spec.number(&format!("vif_scale{scale}_min_val"))),
            skip_scale0: spec.flag("vif_skip_scale0"),
            debug: spec.flag("debug"),
        }
    }

    /// Takes a frame's sums. Those of a skipped scale are not read.
    pub fn push(&mut self, sums: [Sums; SCALES]) {
        let mut sums = sums.map(|sums| [sums.num, sums.den].map(f64::from));
        let ratios = sums.map(|[num, den]| num / den);
        self.scores.push([if self.skip_scale0 { 0.0 } else { ratios[0] }]);
        self.scores.push(ratios[1..].iter().zip(self.floors).map(|(&r, floor)| greater(r, floor)));
        if self.debug {
            let scored = &sums[usize::from(self.skip_scale0)..];
            let [num, den] = [0, 1].map(|part| scored.iter().fold(0.0, |sum, s| sum + s[part]));
            self.scores.push([if den == 0.0 { 1.0 } else { num / den }, num, den]);
            if self.skip_scale0 {
                sums[0] = [0.0, -1.0];
            }
            self.scores.push(sums.into_iter().flatten());
        }
    }

    pub fn finish(self) -> Values {
        self.scores.finish()
    }
}
