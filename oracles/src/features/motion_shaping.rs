//! How the three motion features weight, blend and cap a score, in binary64.

use twinproof::Spec;

use crate::number::{Arithmetic, F64};
use crate::run::Run;

pub struct Shaping {
    is_forced_to_zero: bool,
    weight: f64,
    cap: f64,
    blend_factor: f64,
    blend_offset: f64,
}

impl Shaping {
    pub fn new(spec: &Spec) -> Self {
        Self {
            is_forced_to_zero: spec.flag("motion_force_zero"),
            weight: spec.number("motion_fps_weight"),
            cap: spec.number("motion_max_val"),
            blend_factor: spec.number("motion_blend_factor"),
            blend_offset: spec.number("motion_blend_offset"),
        }
    }

    pub fn is_forced_to_zero(&self) -> bool {
        self.is_forced_to_zero
    }

    pub fn weighted<A: Arithmetic>(&self, score: F64<A>) -> F64<A> {
        score * self.weight
    }

    pub fn capped<A: Arithmetic>(&self, score: F64<A>) -> F64<A> {
        score.min(self.cap)
    }

    /// The score up to the offset, and a slope of the blend factor from there; then capped.
    pub fn blended<A: Arithmetic>(&self, run: &Run, score: F64<A>) -> F64<A> {
        let below_offset = F64::from(self.blend_offset).min(score);
        let rest = (1.0 - F64::from(self.blend_factor)) * below_offset;
        self.capped(match self.blend_factor {
            // Both products are exact, so there is nothing that a twin could round otherwise.
            1.0 => score + rest,
            factor => run.mul_then_add("blend.madd", score, factor, rest),
        })
    }

    /// Flags the current frame if its weighted score, if it has one, says nothing of the pixels.
    pub fn flag_vacuous<A: Arithmetic>(&self, run: &Run, weighted: Option<F64<A>>) {
        let reason = match weighted {
            _ if self.is_forced_to_zero || self.weight == 0.0 => "the options force motion to zero",
            None => "there is no earlier frame to subtract",
            Some(score) if score.ge(self.cap).surely() => "every score is at its cap",
            Some(_) => return,
        };
        run.vacuous(run.frame(), reason);
    }
}
