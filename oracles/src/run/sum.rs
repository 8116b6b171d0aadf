//! Floating-point reductions, in the reference's order.

use super::Run;
use super::floats::pass;
use super::site_log::SiteLog;
use crate::number::{Arithmetic, Precision, Real, System, Total};
use crate::{ExactSum, SiteKind};

/// An accumulator of format `P` that starts at zero.
pub struct Sum<'run, A: Arithmetic, P: Precision> {
    run: &'run Run,
    log: &'run SiteLog,
    total: Total<A::Value<P>>,
    /// In machine arithmetic: the evidence on whether any order could have rounded.
    exactness: ExactSum,
}

impl Run {
    pub fn sum<A: Arithmetic, P: Precision>(&self, site: &'static str) -> Sum<'_, A, P> {
        Sum::new(self, self.sites.get(site, SiteKind::FloatSum))
    }
}

impl<'run, A: Arithmetic, P: Precision> Sum<'run, A, P> {
    fn new(run: &'run Run, log: &'run SiteLog) -> Self {
        Self {
            run,
            log,
            total: Total::of(Real::<A, P>::zero()),
            exactness: ExactSum::empty(P::BITS),
        }
    }

    #[inline]
    pub fn add(&mut self, term: Real<A, P>) {
        A::accumulate(&mut self.total, Total::of(term));
        if !A::ENCLOSES {
            let value = term.spread().centre;
            // Below the limit this total is exact too, and past it rounding cannot bring it back.
            self.exactness.magnitude += value.abs();
            let unit = lowest_bit(value);
            if unit < self.exactness.unit {
                self.exactness.unit = unit;
            }
        }
    }

    /// Adds the terms one after another. A sum over a plane calls this once for each row.
    #[inline]
    pub fn add_all(&mut self, terms: impl IntoIterator<Item = Real<A, P>>) {
        terms.into_iter().for_each(|term| self.add(term));
    }

    /// Sums the terms from zero, then adds that subtotal: a row of a sum by rows.
    pub fn add_row(&mut self, terms: impl IntoIterator<Item = Real<A, P>>) {
        let mut row = Self::new(self.run, self.log);
        row.add_all(terms);
        A::accumulate(&mut self.total, row.total);
        self.exactness.magnitude += row.exactness.magnitude;
        self.exactness.unit = self.exactness.unit.min(row.exactness.unit);
    }

    /// The total, for more work in the same arithmetic.
    pub fn finish(self) -> Real<A, P> {
        self.note_exactness();
        if !A::TAGGED {
            self.log.note_pixel_work();
        }
        pass(self.log, Real(A::settle(self.total)))
    }

    /// The total, for the closing steps.
    pub fn close(self) -> Real<A::Closing, P>
    where
        A: System,
    {
        self.note_exactness();
        self.run.after_pixel_work(pass(self.log, Real(A::close(self.total))))
    }

    fn note_exactness(&self) {
        if A::ENCLOSES {
            return;
        }
        // A sum that can round outranks one that cannot; the rest only makes the choice repeatable.
        let rank = |sum: &ExactSum| (!sum.holds(), sum.bits_needed(), sum.magnitude);
        let fullest = &mut self.log.details().fullest_sum;
        if fullest.is_none_or(|known| rank(&self.exactness) > rank(&known)) {
            *fullest = Some(self.exactness);
        }
    }
}

/// The value of the lowest set bit: the largest power of two that divides `value`. Zero has none.
#[inline(always)]
fn lowest_bit(value: f64) -> f64 {
    let (magnitude, bits) = (value.abs(), value.abs().to_bits());
    match (bits, bits << 12) {
        (0, _) => f64::INFINITY,
        (_, 0) => magnitude,
        _ => magnitude - f64::from_bits(bits & (bits - 1)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Replay;
    use crate::number::Hardware;

    fn holds(sums: &[&[f32]]) -> bool {
        let run = Run::new(Vec::new(), Replay::default());
        for terms in sums {
            let mut sum = run.sum::<Hardware, f32>("test.sum");
            sum.add_row(terms.iter().map(|&term| term.into()));
            sum.close();
        }
        run.into_parts().1.reports(false)[0].exact_sum.unwrap().holds()
    }

    #[test]
    fn a_sum_is_exact_only_if_no_order_could_round() {
        let big = 2f32.powi(22);
        assert!(holds(&[&[big - 1.0, 0.25, 0.5], &[0.0], &[]]));
        assert!(!holds(&[&[big, 0.25]]));
        // This order does not round, but another would.
        assert!(!holds(&[&[big, -big, 0.25]]));
        assert!(!holds(&[&[1.0], &[big, 0.25], &[2.0]]));
        assert!(!holds(&[&[1.0], &[f32::NAN]]) && !holds(&[&[f32::INFINITY], &[1.0]]));
    }
}
