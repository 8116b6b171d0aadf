//! `motion` and `motion_v2` from each plane's sum of absolute blurred differences (SAD).

use twinproof::trace::Trace;
use twinproof::{Feature, Format, Spec, Values};

use super::scores::Scores;
use super::{PLANE_NAMES, lesser};

/// The blur, in units of 2⁻¹⁶. The taps sum to 2¹⁶.
pub const TAPS_Q16: [u16; 5] = [3571, 16004, 26386, 16004, 3571];

/// The options that shape a score, in all three motion features.
pub struct Shaping {
    pub fps_weight: f64,
    max_val: f64,
    blend_factor: f64,
    blend_offset: f64,
}

impl Shaping {
    pub fn new(spec: &Spec) -> Self {
        Self {
            fps_weight: spec.number("motion_fps_weight"),
            max_val: spec.number("motion_max_val"),
            blend_factor: spec.number("motion_blend_factor"),
            blend_offset: spec.number("motion_blend_offset"),
        }
    }

    pub fn capped(&self, score: f64) -> f64 {
        lesser(score, self.max_val)
    }

    /// The score with its slope reduced above the offset, and capped.
    pub fn blended(&self, score: f64) -> f64 {
        let knee = lesser(self.blend_offset, score);
        self.capped(score * self.blend_factor + (1.0 - self.blend_factor) * knee)
    }
}

pub struct Closing {
    scores: Scores,
    shaping: Shaping,
    areas: Vec<f64>,
    lag: usize,
    moving_average: bool,
    debug: bool,
    sad_scores: Vec<f64>,
}

impl Closing {
    pub fn new(spec: &Spec, format: Format) -> Self {
        let is_motion = spec.feature() == Feature::Motion;
        let planes = match spec.flag("motion_force_zero") {
            true => 0,
            false if is_motion && spec.flag("motion_add_uv") => 3,
            false => 1,
        };
        Self {
            scores: Scores::new(spec, format),
            shaping: Shaping::new(spec),
            areas: (0..planes).map(|plane| format.plane_area(plane) as f64).collect(),
            lag: if spec.flag("motion_five_frame_window") { 2 } else { 1 },
            moving_average: spec.flag("motion_moving_average"),
            debug: is_motion && spec.flag("debug"),
            sad_scores: Vec::new(),
        }
    }

    /// How many planes are scored: none under `motion_force_zero`.
    pub fn planes(&self) -> usize {
        self.areas.len()
    }

    /// How many frames back the subtracted frame lies.
    pub fn lag(&self) -> usize {
        self.lag
    }

    /// Takes a frame's SADs, one for each scored plane, or none while there is no earlier frame.
    pub fn push(&mut self, sads: &[u64], trace: Option<&mut Trace>) {
        let means = sads.iter().zip(&self.areas).map(|(&sad, area)| sad as f64 / 256.0 / area);
        let score = means.reduce(|sum, mean| sum + mean);
        self.sad_scores
            .push(score.map_or(0.0, |sum| self.shaping.capped(sum * self.shaping.fps_weight)));
        if let Some(trace) = trace {
            for (name, &sad) in PLANE_NAMES.into_iter().zip(sads) {
                trace.integer(format!("sad_{name}"), sad);
            }
        }
    }

    pub fn finish(mut self) -> Values {
        let (sads, lag) = (&self.sad_scores, self.lag);
        // Frames before the first difference repeat its blended score.
        let mut last_blend = sads.get(lag).map_or(0.0, |&first| self.shaping.blended(first));
        for (frame, &sad) in sads.iter().enumerate() {
            let (mut motion2, mut motion3) = (0.0, last_blend);
            if frame >= lag {
                let behind = frame + 1 - lag;
                motion2 = match sads.get(frame + 1) {
                    None => sad,
                    Some(&ahead) if behind >= lag => lesser(sads[behind], ahead),
                    Some(&ahead) => ahead,
                };
                let blend = self.shaping.blended(motion2);
                motion3 = if self.moving_average { (blend + last_blend) / 2.0 } else { blend };
                last_blend = blend;
            }
            self.scores.push([sad, motion2, motion3]);
            self.scores.push(self.debug.then_some(sad));
        }
        self.scores.finish()
    }
}
