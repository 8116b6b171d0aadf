//! Integer sites whose results stay in `i64`, so that later stages can take a value that the
//! declared type could not hold.

use super::integers::Declared;
use super::{At, Run};

impl Run {
    /// As [`Self::narrow`], for a type of fewer than 64 bits, with the result widened again.
    #[inline(always)]
    pub fn hold<T: Declared + Into<i64>>(&self, site: &'static str, exact: i64, at: At) -> i64 {
        self.narrow::<T>(site, exact, at).into()
    }

    /// One row's sum in `T`, under one rounding shift. A twin might round parts of the row instead.
    /// The sum must be below 2⁶³.
    pub fn shifted_sum<T: Declared>(
        &self,
        [sum_site, shift_site]: [&'static str; 2],
        terms: &[i64],
        bits: u32,
        at: At,
    ) -> i64 {
        let sum: T = self.integer_sum(sum_site, terms.iter().copied(), at);
        self.round_shift(shift_site, sum.into() as i64, bits)
    }
}
