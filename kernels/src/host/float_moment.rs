//! `float_moment` from the sums of luma and of its squares, on the 8-bit scale.

use twinproof::trace::Trace;
use twinproof::{Format, Spec, Values};

use super::scores::Scores;

const SUM_NAMES: [&str; 4] = ["sum_ref1st", "sum_dis1st", "sum_ref2nd", "sum_dis2nd"];

pub struct Closing {
    scores: Scores,
    area: f64,
}

impl Closing {
    pub fn new(spec: &Spec, format: Format) -> Self {
        Self { scores: Scores::new(spec, format), area: format.plane_area(0) as f64 }
    }

    /// Takes a frame's binary64 sums, in raster order: the reference's samples, the distorted
    /// samples, then the binary32 squares of each.
    pub fn push(&mut self, sums: [f64; 4], trace: Option<&mut Trace>) {
        self.scores.push(sums.map(|sum| sum / self.area));
        if let Some(trace) = trace {
            SUM_NAMES.into_iter().zip(sums).for_each(|(name, sum)| trace.real(name, sum));
        }
    }

    pub fn finish(self) -> Values {
        self.scores.finish()
    }
}
