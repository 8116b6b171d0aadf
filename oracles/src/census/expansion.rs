//! A cheap binary64 reference for the binary32 functions of one argument.
//!
//! The 2³² inputs form *runs* of consecutive bit patterns. On a run, the value at its k-th input is
//! a·p[k] + b·q[k], where a and b belong to the run, and the table (p, q) to a *group* of runs:
//!
//! - log(2ᵉ·m) = log m + e·log 2, where a group's runs share their significands;
//! - exp(c + kh) = exp c·exp kh, and the addition theorems of sine and cosine, where a group's runs
//!   share a binade and so its spacing h.
//!
//! Each factor is a correctly rounded binary64 value. Two factors, a product and the sum round, so
//! the result is within 4u·(|a·p| + |b·q|) to first order, with u = 2⁻⁵³.

use crate::Library;
use crate::number::Function;

/// Inputs in a run.
pub(super) const RUN: usize = 1 << 12;
/// Twice the error above, relative to |a·p| + |b·q|.
pub(super) const ERROR: f64 = 4.0 * f64::EPSILON;

const FRACTION_BITS: u32 = 23;
const BINADES: u32 = 1 << 9;
const RUNS_IN_BINADE: u32 = (1 << FRACTION_BITS) / RUN as u32;

/// How to get the values on a run.
pub(super) enum Expansion {
    /// The factors a and b.
    Factors(f64, f64),
    /// Every value rounds as this one, and is as far from any binary32 number, to within 2⁻³⁰ ulp.
    Constant(f64),
    /// There is no short cut.
    Direct,
}

pub(super) struct Group {
    function: Function,
    index: u32,
}

impl Group {
    /// Starting at 1, where a library misrounds soonest.
    pub fn all(function: Function) -> Vec<Self> {
        let count = if is_logarithm(function) { RUNS_IN_BINADE } else { BINADES };
        let first = if is_logarithm(function) { 0 } else { 1f32.to_bits() >> FRACTION_BITS };
        (first..count).chain(0..first).map(|index| Self { function, index }).collect()
    }

    /// The first bit pattern of each run.
    pub fn runs(&self) -> Vec<u32> {
        let start = |binade: u32, run: u32| (binade << FRACTION_BITS) + run * RUN as u32;
        match is_logarithm(self.function) {
            true => (0..BINADES).map(|binade| start(binade, self.index)).collect(),
            false => (0..RUNS_IN_BINADE).map(|run| start(self.index, run)).collect(),
        }
    }

    /// p and q.
    pub fn table(&self) -> [Vec<f64>; 2] {
        let column = |entry: &dyn Fn(u32) -> f64| (0..RUN as u32).map(entry).collect();
        if is_logarithm(self.function) {
            let first = 1f32.to_bits() + self.index * RUN as u32;
            let logarithm = |k| correct(self.function, split(first + k).0);
            return [column(&logarithm), vec![1.0; RUN]];
        }
        let first = self.index << FRACTION_BITS;
        let offset = |k| value(first + k) - value(first);
        match self.function {
            Function::Exp => [column(&|k| correct(Function::Exp, offset(k))), vec![0.0; RUN]],
            _ => [Function::Cos, Function::Sin].map(|f| column(&|k| correct(f, offset(k)))),
        }
    }

    pub fn expansion(&self, first: u32) -> Expansion {
        let x = value(first);
        let at = |function| correct(function, x);
        match self.function {
            _ if x.is_nan() => Expansion::Constant(f64::NAN),
            _ if x.is_infinite() || x == 0.0 => Expansion::Direct,
            Function::Exp if x >= 128.0 => Expansion::Constant(f64::INFINITY),
            Function::Exp if x <= -128.0 => Expansion::Constant(0.0),
            Function::Exp => Expansion::Factors(at(Function::Exp), 0.0),
            Function::Sin => Expansion::Factors(at(Function::Sin), at(Function::Cos)),
            Function::Cos => Expansion::Factors(at(Function::Cos), -at(Function::Sin)),
            _ if x < 0.0 => Expansion::Constant(f64::NAN),
            _ if x < f64::from(f32::MIN_POSITIVE) => Expansion::Direct,
            logarithm => Expansion::Factors(1.0, correct(logarithm, split(first).1)),
        }
    }
}

pub(super) fn correct(function: Function, x: f64) -> f64 {
    function.call(Library::Correct, x, 0.0)
}

fn is_logarithm(function: Function) -> bool {
    matches!(function, Function::Log | Function::Log2 | Function::Log10)
}

fn value(bits: u32) -> f64 {
    f32::from_bits(bits).into()
}

/// A positive normal number as m·2ᵉ with 0.75 ≤ m < 1.5, so that nothing cancels near 1.
fn split(bits: u32) -> (f64, f64) {
    let (x, binade) = (value(bits), value(bits >> FRACTION_BITS << FRACTION_BITS));
    let power = if x < 1.5 * binade { binade } else { 2.0 * binade };
    (x / power, power)
}
