//! `speed_temporal` from the SpEED estimates of two frame differences.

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
            scorer: Scorer::new(spec, 0),
            cap: spec.number("speed_max_val"),
        }
    }

    pub fn scorer(&self) -> &Scorer {
        &self.scorer
    }

    /// Takes the reference and distorted estimates. The first frame has none, and scores 0.
    pub fn push(
        &mut self,
        pair: Option<[&Estimate; 2]>,
        log2: impl FnMut(f64) -> f64,
        trace: Option<&mut Trace>,
    ) {
        let score = pair.map_or(0.0, |pair| self.scorer.compare(pair, log2).score);
        // libvmaf ignores the cap here. In this order a NaN score stays NaN, as it does there.
        self.scores.push([lesser(self.cap, score.into())]);
        if let Some(trace) = trace {
            trace.real("score_y", score);
        }
    }

    pub fn finish(self) -> Values {
        self.scores.finish()
    }
}
