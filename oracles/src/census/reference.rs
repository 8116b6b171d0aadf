//! The true values on one run of binary32 inputs, and the comparison of results with them.

use super::expansion::{ERROR, Expansion, correct};
use super::truth::Truth;
use super::{Function, Tally, Worst};
use crate::number::Precision;

/// The relative error of a reference value is at most this, 2⁻⁴⁴, which is 2⁻²⁰ ulp.
const ACCURACY: f64 = 256.0 * f64::EPSILON;
/// Results are compared this many at a time, without a branch.
const CHUNK: usize = 128;

/// The true values on one run.
pub(super) struct Reference {
    function: Function,
    /// To within [`ACCURACY`].
    values: Vec<f64>,
    /// Correctly rounded.
    rounded: Vec<f32>,
}

impl Reference {
    pub fn new(function: Function) -> Self {
        Self { function, values: Vec::new(), rounded: Vec::new() }
    }

    #[inline(always)]
    pub fn compute(&mut self, expansion: Expansion, [p, q]: [&[f64]; 2], x: &[f32]) {
        self.values.resize(x.len(), 0.0);
        self.rounded.resize(x.len(), 0.0);
        match expansion {
            Expansion::Constant(value) => {
                self.values.fill(value);
                return self.rounded.fill(value as f32);
            }
            Expansion::Direct => self.rounded.fill(f32::NAN),
            // NaN marks the values in doubt, so that this loop has no branch.
            Expansion::Factors(a, b) => {
                let outputs = self.values.iter_mut().zip(&mut self.rounded);
                for ((value, rounded), (p, q)) in outputs.zip(p.iter().zip(q)) {
                    *value = a * p + b * q;
                    let is_accurate =
                        (a * p).abs() + (b * q).abs() <= ACCURACY / ERROR * value.abs();
                    let [low, high] = roundings(*value, ACCURACY);
                    *rounded = if is_accurate & (low == high) { low } else { f32::NAN };
                }
            }
        }
        if self.rounded.iter().fold(false, |any, value| any | value.is_nan()) {
            x.iter().enumerate().for_each(|(k, &x)| self.settle(k, x));
        }
    }

    /// Resolves a doubt: by a correctly rounded binary64 value, or if that is too close by MPFR.
    #[inline]
    fn settle(&mut self, k: usize, x: f32) {
        if self.rounded[k].is_nan() {
            self.values[k] = correct(self.function, x.into());
            let [low, high] = roundings(self.values[k], 2.0 * f64::EPSILON);
            self.rounded[k] = match same(low, high) {
                true => low,
                false => Truth::new(self.function, [x.into(), 0.0]).rounded::<f32>() as f32,
            };
        }
    }

    #[inline(always)]
    pub fn count(&self, x: &[f32], results: &[f32], tally: &mut Tally) {
        tally.inputs += x.len() as u64;
        let worst = |k: usize, ulps| Worst {
            ulps,
            arguments: [x[k].into(), 0.0],
            result: results[k].into(),
        };
        for (chunk, (got, wanted)) in
            results.chunks(CHUNK).zip(self.rounded.chunks(CHUNK)).enumerate()
        {
            if !got.iter().zip(wanted).fold(true, |all, (&a, &b)| all & same(a, b)) {
                for k in
                    (0..got.len()).filter(|&k| !same(got[k], wanted[k])).map(|k| CHUNK * chunk + k)
                {
                    tally.note_misrounded(worst(k, self.error(k, x[k], results[k])));
                }
            }
        }
        // A correctly rounded result errs by at most half an ulp, and any other by at least that.
        if tally.worst.is_none() {
            tally.note(worst(0, 0.0));
        }
        let largest = tally.largest();
        let could_lead = |(&value, &result): (&f64, &f32)| {
            (f64::from(result) - value).abs() > largest * ulp(value)
        };
        let pairs = self.values.iter().zip(results);
        if largest < 0.5 && pairs.clone().fold(false, |any, pair| any | could_lead(pair)) {
            for (k, (&value, &result)) in pairs.enumerate().filter(|(_, pair)| could_lead(*pair)) {
                if result.is_finite() {
                    tally.note(worst(k, (f64::from(result) - value).abs() / ulp(value)));
                }
            }
        }
    }

    /// The error of a misrounded result.
    #[inline]
    fn error(&self, k: usize, x: f32, result: f32) -> f64 {
        let value = self.values[k];
        if !(result.is_finite() && self.rounded[k].is_finite()) {
            return f64::INFINITY;
        }
        let [below, above] = [1.0 - ACCURACY, 1.0 + ACCURACY].map(|factor| ulp(value * factor));
        // Beside a power of two the binade is in doubt. It is known where many values crowd at 1.
        let is_tiny = x != 0.0 && x.abs() < 0.5;
        let unit = match self.function {
            _ if below == above => below,
            Function::Exp if is_tiny => {
                if x < 0.0 {
                    below
                } else {
                    above
                }
            }
            Function::Cos if is_tiny => below,
            _ => return Truth::new(self.function, [x.into(), 0.0]).error::<f32>(result.into()),
        };
        (f64::from(result) - value).abs() / unit
    }
}

/// What the ends of an interval around `value` round to.
#[inline(always)]
fn roundings(value: f64, relative: f64) -> [f32; 2] {
    [(value * (1.0 - relative)) as f32, (value * (1.0 + relative)) as f32]
}

#[inline(always)]
fn same(a: f32, b: f32) -> bool {
    (a.to_bits() == b.to_bits()) | (a.is_nan() & b.is_nan())
}

/// The spacing of binary32 numbers at `value`.
#[inline(always)]
fn ulp(value: f64) -> f64 {
    let (magnitude, least) = (value.abs(), f64::from(f32::MIN_POSITIVE));
    let normal = if magnitude < least { least } else { magnitude };
    f64::from_bits(normal.to_bits() >> 52 << 52) * (2.0 * f32::UNIT)
}
