//! True values, from MPFR.

use std::cmp::Ordering;

use rug::Float;
use rug::float::Round;
use rug::ops::PowAssignRound;
use twinproof::Values;

use crate::number::{Function, Precision};

const BITS: u32 = 127;

/// A function's value, rounded to odd: it has the true value's binade and rounds as that does.
pub(super) struct Truth(Float);

impl Truth {
    pub fn new(function: Function, [x, y]: [f64; 2]) -> Self {
        let mut value = Float::with_val(BITS, x);
        let second = || Float::with_val(f64::MANTISSA_DIGITS, y);
        let direction = match function {
            Function::Log => value.ln_round(Round::Zero),
            Function::Log2 => value.log2_round(Round::Zero),
            Function::Log10 => value.log10_round(Round::Zero),
            Function::Exp => value.exp_round(Round::Zero),
            Function::Sin => value.sin_round(Round::Zero),
            Function::Cos => value.cos_round(Round::Zero),
            Function::Pow => value.pow_assign_round(&second(), Round::Zero),
            Function::Atan2 => value.atan2_round(&second(), Round::Zero),
        };
        value.set_prec(BITS + 1);
        match direction {
            Ordering::Less => value.next_up(),
            Ordering::Greater => value.next_down(),
            Ordering::Equal => {}
        }
        Self(value)
    }

    /// The correctly rounded result.
    pub fn rounded<P: Precision>(&self) -> f64 {
        if P::IS_BINARY32 { self.0.to_f32().into() } else { self.0.to_f64() }
    }

    /// The error of `result`, in ulp.
    pub fn error<P: Precision>(&self, result: f64) -> f64 {
        let rounded = self.rounded::<P>();
        if !(rounded.is_finite() && result.is_finite()) {
            return if Values::same_bits(rounded, result) { 0.0 } else { f64::INFINITY };
        }
        let least = if P::IS_BINARY32 { f32::MIN_EXP } else { f64::MIN_EXP };
        let exponent = self.0.get_exp().unwrap_or(least).max(least);
        (Float::with_val(BITS, &self.0 - result).abs() << (P::BITS as i32 - exponent)).to_f64()
    }
}
