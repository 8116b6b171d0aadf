//! Splits a distorted coefficient t into the part that restores the original o, and the rest.

use twinproof::Spec;

use super::scale::Scale;
use super::sensitivity::cos_squared_of_one_degree;
use crate::number::{F32, F64, Point};
use crate::run::Run;

const ONE_Q15: i64 = 1 << 15;

pub struct Decoupler {
    /// ⌊2³⁰ / n⌋ for n from 1 to 2¹⁵.
    reciprocals_q30: Vec<i64>,
    cos_squared: f32,
    gain_limit: f64,
}

impl Decoupler {
    pub fn new(run: &Run, spec: &Spec) -> Self {
        Self {
            reciprocals_q30: run.table("ratio.reciprocals", (1..=ONE_Q15).map(|n| (1 << 30) / n)),
            cos_squared: cos_squared_of_one_degree(run),
            gain_limit: spec.number("adm_enhn_gain_limit"),
        }
    }

    /// The restored and the additive part of each band.
    pub fn split<S: Point>(
        &self,
        run: &Run,
        scale: &Scale,
        position: (usize, usize),
        original: [i64; 3],
        target: [i64; 3],
    ) -> [[i64; 3]; 2] {
        let is_aligned = self.is_aligned::<S>(run, original, target);
        let mut parts = [[0; 3]; 2];
        for (band, (o, t)) in original.into_iter().zip(target).enumerate() {
            let ratio_q15 = self.ratio_q15(run, o, t);
            let mut restored = run.round_shift("restored.shift", ratio_q15 * o, 15);
            if is_aligned && ratio_q15 * o != 0 {
                restored = self.enhanced::<S>(run, restored, o, t);
            }
            let at = scale.at(band, position);
            let restored = scale.hold(run, ["restored.i16", "restored.i32"], restored, at);
            parts[0][band] = restored;
            parts[1][band] = scale.hold(run, ["additive.i16", "additive.i32"], t - restored, at);
        }
        parts
    }

    /// t / o, clamped to [0, 1]. The divisor is rounded to 15 significant bits for the table.
    #[inline]
    fn ratio_q15(&self, run: &Run, o: i64, t: i64) -> i64 {
        if o == 0 {
            return ONE_Q15;
        }
        let dropped = (o.abs().ilog2() + 1).saturating_sub(15);
        let divisor = run.round_shift("ratio.divisor_shift", o.abs(), dropped);
        let reciprocal = o.signum() * self.reciprocals_q30[divisor as usize - 1];
        run.round_shift("ratio.shift", reciprocal * t, 15 + dropped).clamp(0, ONE_Q15)
    }

    /// Whether the (h, v) vectors are within a degree of each other: a change of contrast alone.
    /// Their exact products are rounded to binary32, and compared in binary64.
    #[inline]
    fn is_aligned<S: Point>(&self, run: &Run, o: [i64; 3], t: [i64; 3]) -> bool {
        let inner = |a: [i64; 3], b: [i64; 3]| {
            run.store("angle.store", F32::<S>::from_integer(a[0] * b[0] + a[1] * b[1])).wide()
        };
        let cos_squared = F32::from(self.cos_squared).wide();
        let least = run.product("angle.product", [cos_squared, inner(o, o), inner(t, t)]);
        let dot = inner(o, t);
        (dot.ge(0.0) & dot.square().ge(least)).surely()
    }

    /// `restored` amplified towards t, by at most the gain limit, and truncated.
    #[inline]
    fn enhanced<S: Point>(&self, run: &Run, restored: i64, o: i64, t: i64) -> i64 {
        let amplified =
            run.dot("gain.product", [(F64::<S>::from_integer(restored), self.gain_limit)]);
        let t = F64::from_integer(t);
        (if o > 0 { amplified.min(t) } else { amplified.max(t) }).get() as i64
    }
}
