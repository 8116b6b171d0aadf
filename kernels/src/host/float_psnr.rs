//! `float_psnr` from the sum of squared luma differences, on the 8-bit scale.

use twinproof::trace::Trace;
use twinproof::{Format, Spec, Values};

use super::scores::Scores;
use super::{greater, lesser, libm};

pub struct Closing {
    scores: Scores,
    area: f64,
    peak: f64,
    cap_db: f64,
}

impl Closing {
    pub fn new(spec: &Spec, format: Format) -> Self {
        Self {
            scores: Scores::new(spec, format),
            area: format.plane_area(0) as f64,
            peak: f64::from(format.max_sample()) / f64::from(1 << (format.depth() - 8)),
            cap_db: f64::from(6 * format.depth() + 12),
        }
    }

    /// Takes a frame's binary64 sum, in raster order, of the binary32 squares.
    pub fn push(&mut self, noise_sum: f64, trace: Option<&mut Trace>) {
        let noise = greater(noise_sum / self.area, 1e-10);
        self.scores.push([lesser(10.0 * libm::log10(self.peak * self.peak / noise), self.cap_db)]);
        if let Some(trace) = trace {
            trace.real("noise_sum", noise_sum);
        }
    }

    pub fn finish(self) -> Values {
        self.scores.finish()
    }
}
