//! Filters and sums, bounded as whole stages.

use std::array::from_fn;
use std::sync::LazyLock;

use statrs::distribution::{ContinuousCDF, Normal};

use super::{Ball, Balls, SLACK, lesser};
use crate::Enclosure;
use crate::number::arithmetic::filter_at;
use crate::number::precision::TINY;
use crate::number::tier::{Midpoint, Mpfr};
use crate::number::{Precision, Real, Total};

/// More taps would outrun [`SLACK`].
const MAX_TAPS: usize = 1000;

/// Each product errs by u_P of itself and each addition by u_Q of its partial sum. The partial
/// sums are known to within the final radius R and error E, so with n taps
/// E ≤ inherited + u_P·Σ|product| + u_Q·(Σ|partial| + n·(R + E)), which is solved for E.
pub(super) fn filter<T: Midpoint, const K: usize, P: Precision, Q: Precision>(
    taps: &[P],
    lines: &[&[Real<Balls<T, K>, P>]],
    step: usize,
    count: usize,
) -> Vec<Real<Balls<T, K>, Q>> {
    assert!(taps.len() <= MAX_TAPS);
    let n = taps.len() as f64;
    let mut sums = vec![FilterSums::<T, K>::new(); count];
    for (k, (&tap, line)) in taps.iter().zip(lines).enumerate() {
        let tap = (T::from_f64(tap.into()), tap.into());
        // The first addition is to zero, and exact.
        let rounds = if k == 0 { 0.0 } else { 1.0 };
        sums.iter_mut().enumerate().for_each(|(x, sum)| sum.add(tap, &line[x * step].0, rounds));
    }
    let feedback = SLACK / (1.0 - n * Q::UNIT);
    let finish = |(x, sum): (usize, &FilterSums<T, K>)| {
        let products = sum.products + sum.radius + sum.inherited[0];
        if products == 0.0 {
            return Real::zero();
        }
        let radius = (sum.radius + T::SLIP * (sum.products + sum.partials) + TINY) * SLACK;
        let rounding =
            P::UNIT * products + n * P::UNDERFLOW + Q::UNIT * (sum.partials + n * radius);
        let error = sum.inherited.map(|inherited| (inherited + rounding) * feedback);
        match (products + error[0]) * SLACK <= P::LARGEST {
            true => Real(Ball::new(sum.mid, radius, error, sum.signs >> 63 == 0)),
            false => filter_at(taps, lines, x * step),
        }
    };
    sums.iter().enumerate().map(finish).collect()
}

#[derive(Clone, Copy)]
struct FilterSums<T, const K: usize> {
    mid: T,
    radius: f64,
    inherited: [f64; K],
    products: f64,
    partials: f64,
    /// Its top bit is set if any product can be negative.
    signs: u64,
}

impl<T: Midpoint, const K: usize> FilterSums<T, K> {
    fn new() -> Self {
        Self {
            mid: T::from_f64(0.0),
            radius: 0.0,
            inherited: [0.0; K],
            products: 0.0,
            partials: 0.0,
            signs: 0,
        }
    }

    #[inline(always)]
    fn add(&mut self, (tap, weight): (T, f64), x: &Ball<T, K>, rounds: f64) {
        let product = tap.mul(x.mid).0;
        self.mid = self.mid.add(product).0;
        self.radius += weight.abs() * x.radius();
        self.inherited = from_fn(|k| self.inherited[k] + weight.abs() * x.error[k]);
        self.products += product.approximate().abs();
        self.partials += rounds * self.mid.approximate().abs();
        self.signs |= x.signed_radius.to_bits() | weight.to_bits();
    }
}

/// Each addition errs by at most half an ulp of the sum, and at most either operand. That stays
/// finite where γₙ does not.
#[inline]
pub(super) fn accumulate<T: Midpoint, const K: usize, P: Precision>(
    total: &mut Total<Ball<T, K>>,
    term: Total<Ball<T, K>>,
) {
    let (sum, addend) = (total.value, term.value);
    let cap = lesser(sum.reach() + total.low.abs(), addend.reach() + term.low.abs());
    let mut low = total.low + term.low;
    let low_slip = low.abs() * f64::UNIT;
    let (mid, slip) = sum.mid.accumulate(&mut low, addend.mid);
    let radius = sum.radius() + addend.radius() + slip + low_slip;
    let inherited = from_fn(|k| sum.error[k] + addend.error[k]);
    let nonnegative = sum.is_nonnegative() & addend.is_nonnegative();
    // The rounding is judged with `low` counted into the radius, and then `low` is kept apart.
    match Ball::rounded::<P>(mid, radius + low.abs(), inherited, cap, nonnegative) {
        Some(ball) => {
            let step = ball.error[0] - inherited[0];
            let value = Ball::new(mid, radius * SLACK, ball.error, ball.is_nonnegative());
            *total = Total { value, low, squares: total.squares + term.squares + step * step };
        }
        None => {
            *total = Total {
                value: settle(*total).plus::<P>(settle(term)),
                low: 0.0,
                squares: f64::INFINITY,
            }
        }
    }
}

pub(super) fn settle<T: Midpoint, const K: usize>(total: Total<Ball<T, K>>) -> Ball<T, K> {
    let ball = total.value;
    if total.low == 0.0 {
        return ball;
    }
    let (mid, slip) = ball.mid.add(T::from_f64(total.low));
    Ball::new(mid, (ball.radius() + slip) * SLACK, ball.error, ball.is_nonnegative())
}

/// Standard deviations that hold [`Enclosure::CONFIDENCE`] of a normal distribution.
static DEVIATIONS: LazyLock<f64> =
    LazyLock::new(|| Normal::standard().inverse_cdf(0.5 + Enclosure::CONFIDENCE / 2.0));

/// Hands a sum to the closing steps. Its probabilistic bound takes the error of each term and of
/// each addition as independent, with mean zero and a deviation of at most its proved bound.
pub(super) fn close<T: Midpoint>(total: Total<Ball<T, 1>>) -> Ball<Mpfr, 2> {
    let ball = total.value;
    let (mid, slip) = ball.mid.to_mpfr();
    let error = [ball.error[0], lesser(*DEVIATIONS * total.squares.sqrt(), ball.error[0])];
    let value = Ball::new(mid, ball.radius() + slip, error, ball.is_nonnegative());
    settle(Total { value, low: total.low, squares: 0.0 })
}
