//! The outputs of `adm` and `float_adm`, from the norms of their four scales.

use twinproof::trace::Trace;
use twinproof::{Feature, Format, Spec, Values};

use super::{AIM, DEN, NUM, PARTS, SCALES};
use crate::host::scores::Scores;
use crate::host::{greater, lesser};

/// One scale's denominator, numerator and additive impairment, in the order of [`PARTS`].
pub type Norms = [f32; 3];

/// What a scale that is not scored contributes.
pub const SKIPPED_SCALE: Norms = [1e-10, 0.0, 0.0];

pub struct Closing {
    scores: Scores,
    debug: bool,
    /// A total below this counts as zero.
    negligible: f64,
    dlm_weight: f64,
    least_adm3: f64,
    /// `float_adm` caps `aim` at 1, and has the next two options.
    caps_aim: bool,
    harmonic: bool,
    scale_without_aim: Option<usize>,
}

impl Closing {
    pub fn new(spec: &Spec, format: Format) -> Self {
        let float = spec.feature() == Feature::FloatAdm;
        Self {
            scores: Scores::new(spec, format),
            debug: spec.flag("debug"),
            negligible: 1e-10 * format.plane_area(0) as f64 / (1920.0 * 1080.0),
            dlm_weight: spec.number("adm_dlm_weight"),
            least_adm3: spec.number("adm_min_val"),
            caps_aim: float,
            harmonic: float && spec.flag("adm_adm3_apply_hm"),
            scale_without_aim: float
                .then(|| spec.integer("adm_skip_aim_scale"))
                .and_then(|scale| scale.try_into().ok()),
        }
    }

    pub fn push(&mut self, norms: [Norms; SCALES], trace: Option<&mut Trace>) {
        let norms = norms.map(|scale| scale.map(f64::from));
        let total = |part: usize, left_out: Option<usize>| {
            let scales = (0..SCALES).filter(|&scale| Some(scale) != left_out);
            scales.fold(0.0, |sum, scale| sum + norms[scale][part])
        };
        let [num, den] = [NUM, DEN]
            .map(|part| total(part, None))
            .map(|sum| if sum < self.negligible { 0.0 } else { sum });

        // With nothing to lose, libvmaf sets `adm2` to 1 and leaves `aim` uninitialised.
        let (adm2, aim) = if den == 0.0 {
            (1.0, 0.0)
        } else if self.caps_aim {
            let [aim, aim_den] = [AIM, DEN].map(|part| total(part, self.scale_without_aim));
            (num / den, lesser(aim / aim_den, 1.0))
        } else {
            (num / den, total(AIM, None) / den)
        };
        let adm3 = match self.harmonic {
            true => 2.0 * adm2 * aim / (adm2 + aim),
            false => adm2 * self.dlm_weight + (1.0 - aim) * (1.0 - self.dlm_weight),
        };

        self.scores.push([adm2, aim, greater(adm3, self.least_adm3)]);
        self.scores.push(norms.map(|scale| scale[NUM] / scale[DEN]));
        if self.debug {
            self.scores.push([adm2, num, den]);
            self.scores.push(norms.iter().flat_map(|scale| [scale[NUM], scale[DEN]]));
        }
        if let Some(trace) = trace {
            for (scale, norms) in norms.iter().enumerate() {
                for (part, &norm) in PARTS.iter().zip(norms) {
                    trace.real(format!("{part}_scale{scale}"), norm);
                }
            }
        }
    }

    pub fn finish(self) -> Values {
        self.scores.finish()
    }
}
