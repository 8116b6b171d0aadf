//! `speed_chroma` from the SpEED estimates of each chroma plane.

use twinproof::trace::Trace;
use twinproof::{Format, Spec, Values};

use super::lesser;
use super::scores::Scores;
use super::speed::{Estimate, Scorer};

pub struct Closing {
    scores: Scores,
    scorer: Scorer,
    cap: f64,
}

impl Closing {
    pub fn new(spec: &Spec, format: Format) -> Self {
        Self {
            scores: Scores::new(spec, format),
            scorer: Scorer::new(spec, spec.integer("speed_weight_var_mode")),
            cap: spec.number("speed_max_val"),
        }
    }

    pub fn scorer(&self) -> &Scorer {
        &self.scorer
    }

    /// Takes the reference and distorted estimates of Cb, and those of Cr.
    pub fn push(
        &mut self,
        planes: [[&Estimate; 2]; 2],
        mut log2: impl FnMut(f64) -> f64,
        trace: Option<&mut Trace>,
    ) {
        let [cb, cr] = planes.map(|pair| self.scorer.compare(pair, &mut log2));
        // A plane that is regular stands in for one that is singular.
        let both = match (cb.singular, cr.singular) {
            (true, false) => cr.score,
            (false, true) => cb.score,
            _ => (cb.score + cr.score) / 2.0,
        };
        self.scores.push([cb.score, cr.score, both].map(|score| lesser(score.into(), self.cap)));
        if let Some(trace) = trace {
            trace.real("score_cb", cb.score);
            trace.real("score_cr", cr.score);
        }
    }

    pub fn finish(self) -> Values {
        self.scores.finish()
    }
}
