//! `float_motion` from each plane's sum of absolute differences (SAD) between blurred frames.

use twinproof::trace::Trace;
use twinproof::{Format, Spec, Values};

use super::motion::Shaping;
use super::scores::Scores;
use super::{PLANE_NAMES, lesser};

/// The blur's taps, as the reference stores them: binary64 literals narrowed to binary32.
pub fn taps(spec: &Spec) -> Vec<f32> {
    let literals: &[f64] = match spec.integer("motion_filter_size") {
        1 => &[1.0],
        3 => &[0.166378498, 0.667243004, 0.166378498],
        _ => &[0.054488685, 0.244201342, 0.402619947, 0.244201342, 0.054488685],
    };
    literals.iter().map(|&tap| tap as f32).collect()
}

/// One plane's binary32 SADs, each summed along its rows and then down them.
#[derive(Debug, Clone, Copy, Default)]
pub struct PlaneSad {
    pub full: f32,
    /// At half size, under `motion_add_scale1`.
    pub half: Option<f32>,
}

pub struct Closing {
    scores: Scores,
    shaping: Shaping,
    sizes: Vec<(usize, usize)>,
    debug: bool,
    /// Each frame's difference from the one before, unweighted.
    differences: Vec<f64>,
}

impl Closing {
    pub fn new(spec: &Spec, format: Format) -> Self {
        let planes = match spec.flag("motion_force_zero") {
            true => 0,
            false if spec.flag("motion_add_uv") => 3,
            false => 1,
        };
        Self {
            scores: Scores::new(spec, format),
            shaping: Shaping::new(spec),
            sizes: (0..planes).map(|plane| format.plane_size(plane)).collect(),
            debug: spec.flag("debug"),
            differences: Vec::new(),
        }
    }

    /// How many planes are scored: none under `motion_force_zero`.
    pub fn planes(&self) -> usize {
        self.sizes.len()
    }

    /// Takes a frame's SADs, one for each scored plane, or none for the first frame.
    pub fn push(&mut self, sads: &[PlaneSad], trace: Option<&mut Trace>) {
        let means = sads.iter().zip(&self.sizes).map(|(sad, &(width, height))| {
            let full = sad.full / (width * height) as f32;
            let half_area = (width.div_ceil(2) * height.div_ceil(2)) as f32;
            f64::from(sad.half.map_or(full, |half| full + half / half_area))
        });
        self.differences.push(means.reduce(|sum, mean| sum + mean).unwrap_or(0.0));
        if let Some(trace) = trace {
            for (name, sad) in PLANE_NAMES.into_iter().zip(sads) {
                trace.real(format!("sad_{name}"), sad.full);
                if let Some(half) = sad.half {
                    trace.real(format!("half_sad_{name}"), half);
                }
            }
        }
    }

    pub fn finish(mut self) -> Values {
        let (shaping, weight) = (&self.shaping, self.shaping.fps_weight);
        for (frame, &own) in self.differences.iter().enumerate() {
            let next = self.differences.get(frame + 1).copied();
            let [motion2, motion3, motion] = match (frame, next) {
                _ if self.sizes.is_empty() => [0.0; 3],
                (0, _) => [0.0, next.map_or(0.0, |next| shaping.blended(next * weight)), 0.0],
                _ => {
                    let least = next.map_or(own, |next| lesser(own, next)) * weight;
                    [shaping.capped(least), shaping.blended(least), shaping.capped(own * weight)]
                }
            };
            self.scores.push([motion2, motion3]);
            self.scores.push(self.debug.then_some(motion));
        }
        self.scores.finish()
    }
}
