//! The options `enable_db` and `clip_db`.

use twinproof::{Format, Spec};

use crate::number::{Arithmetic, F64, Point};
use crate::run::Run;

#[derive(Clone, Copy)]
pub enum Unit {
    Plain,
    /// −10·log₁₀(1 − score), up to a cap that may be infinite.
    Decibels {
        cap: f64,
    },
}

impl Unit {
    /// The cap is the PSNR of a squared error of one half over the plane, rounded up. It ends in an
    /// integer, so the oracle takes it as the reference computes it.
    pub fn new<S: Point>(run: &Run, spec: &Spec, format: Format, plane: usize) -> Self {
        match (spec.flag("enable_db"), spec.flag("clip_db")) {
            (false, _) => Self::Plain,
            (true, false) => Self::Decibels { cap: f64::INFINITY },
            (true, true) => {
                let area = F64::<S>::from_count(format.plane_area(plane));
                let least_mse = run.div("cap.div", F64::from(0.5), area);
                let peak_squared = F64::from_integer(format.max_sample()).square();
                let bels = run.log10("cap.log10", run.div("cap.div", peak_squared, least_mse));
                Self::Decibels { cap: (10.0 * bels).get().ceil() }
            }
        }
    }

    /// A score that is NaN, or above 1, has no logarithm and becomes the cap.
    pub fn express<A: Arithmetic>(self, run: &Run, score: F64<A>) -> F64<A> {
        match self {
            Self::Plain => score,
            Self::Decibels { cap } => (-10.0 * run.log10("db.log10", 1.0 - score)).min(cap),
        }
    }

    /// Whether an expressed score is NaN or at its cap, and so says nothing of the pixel work.
    pub fn is_saturated<A: Arithmetic>(self, expressed: F64<A>) -> bool {
        match self {
            Self::Plain => expressed.spread().centre.is_nan(),
            Self::Decibels { cap } => expressed.ge(cap).surely(),
        }
    }
}
