//! Balls with a running error bound: the oracle and the bound, in one pass.
//!
//! Write X for a term's true value, with no rounding anywhere, and x̂ for what an evaluation in the
//! reference's formats gives. A ball proves |X − mid| ≤ radius and |x̂ − X| ≤ error. Every rule
//! uses only those two facts of its operands, never the reference's own intermediates, so the
//! bound is centred on the oracle.

mod branch;
mod elementary;
mod filter;
mod lanes;
mod operations;
mod recurrence;
mod special;
mod stages;
#[cfg(test)]
mod tests;

use std::marker::PhantomData;

pub use lanes::each_position;
pub(crate) use lanes::pointwise;

use super::tagged::Tagged;
use super::tier::{Midpoint, Mpfr};
use super::{
    Arithmetic, Condition, Function, Hardware, Precision, Real, SiteSet, Spread, System, Total,
};
use crate::{Enclosure, Library};

/// 1 + 2⁻⁴⁰. Radii and errors are computed in binary64, rounding to nearest, from magnitudes that
/// are good to 2⁻⁵². One factor of this outweighs 4,000 such roundings of non-negative terms.
pub const SLACK: f64 = 1.0 + 1.0 / (1u64 << 40) as f64;

/// The arithmetic of balls with midpoints `T`, and `K` error bounds. The first is the proved one.
/// The closing steps carry the probabilistic bound as a second.
pub struct Balls<T, const K: usize = 1>(PhantomData<T>);

#[derive(Clone, Copy)]
pub struct Ball<T, const K: usize> {
    /// NaN or infinite, with radius zero, where the true value surely is.
    mid: T,
    /// The radius; infinite if the oracle is undecided. Its sign bit is clear when neither X nor x̂
    /// can be negative, which keeps a plane of binary64 balls at 24 bytes a sample.
    signed_radius: f64,
    /// Infinite where no bound is known.
    error: [f64; K],
}

impl<T: Midpoint, const K: usize> Ball<T, K> {
    #[inline(always)]
    fn new(mid: T, radius: f64, error: [f64; K], nonnegative: bool) -> Self {
        let sign = u64::from(!nonnegative) << 63;
        Self { mid, signed_radius: f64::from_bits(radius.to_bits() | sign), error }
    }

    #[inline(always)]
    fn exact(value: f64) -> Self {
        Self::new(T::from_f64(value), 0.0, [0.0; K], value >= 0.0)
    }

    #[inline(always)]
    fn of_spread(spread: Spread) -> Self {
        Self::new(T::from_f64(spread.centre), spread.radius, [spread.error; K], spread.nonnegative)
    }

    #[inline(always)]
    fn spread(&self) -> Spread {
        Spread {
            centre: self.centre(),
            radius: self.radius(),
            error: self.error[0],
            nonnegative: self.is_nonnegative(),
        }
    }

    fn undecided() -> Self {
        Self::new(T::from_f64(0.0), f64::INFINITY, [f64::INFINITY; K], false)
    }

    #[inline(always)]
    fn centre(&self) -> f64 {
        self.mid.approximate()
    }

    #[inline(always)]
    fn radius(&self) -> f64 {
        self.signed_radius.abs()
    }

    #[inline(always)]
    fn is_nonnegative(&self) -> bool {
        self.signed_radius.is_sign_positive()
    }

    /// Bounds |x̂ − mid|.
    #[inline(always)]
    fn width(&self) -> f64 {
        self.radius() + self.error[0]
    }

    /// Bounds |X|.
    #[inline(always)]
    fn size(&self) -> f64 {
        self.centre().abs() + self.radius()
    }

    /// Bounds |x̂|.
    #[inline(always)]
    fn reach(&self) -> f64 {
        self.size() + self.error[0]
    }

    /// Rounds to `P` a result that carries the `inherited` errors. The rounding costs half an ulp
    /// of the largest possible result, at most `cap`, and nothing if the result is known to fit.
    /// `None` means that an operand or the result is not finite, or may overflow.
    #[inline(always)]
    fn rounded<P: Precision>(
        mid: T,
        radius: f64,
        inherited: [f64; K],
        cap: f64,
        nonnegative: bool,
    ) -> Option<Self> {
        let (ball, is_finite) = Self::rounding::<P>(mid, radius, inherited, cap, nonnegative);
        is_finite.then_some(ball)
    }

    /// [`Self::rounded`] without the `Option`, which keeps a loop from vectorising.
    #[inline(always)]
    fn rounding<P: Precision>(
        mid: T,
        radius: f64,
        inherited: [f64; K],
        cap: f64,
        nonnegative: bool,
    ) -> (Self, bool) {
        let (centre, width) = (mid.approximate(), radius + inherited[0]);
        let reach = (centre.abs() + width) * SLACK;
        let fits = (width == 0.0) & (P::from_f64(centre).into() == centre) && mid.is_f64();
        let half_ulp = P::half_ulp(reach);
        let step = if fits { 0.0 } else { lesser(cap, half_ulp) };
        let error = inherited.map(|error| (error + step) * SLACK);
        let nonnegative = nonnegative | (centre >= width * SLACK);
        (Self::new(mid, radius * SLACK, error, nonnegative), reach <= P::LARGEST)
    }

    fn enclosure(self) -> Enclosure {
        let (mid, slip) = self.mid.to_mpfr();
        let (parts, left_out) = mid.to_parts();
        let radius = (self.radius() + slip + left_out) * SLACK;
        // Measured from the midpoint, so that it can be compared with a value's distance from it.
        let [bound, probable_bound] =
            [self.error[0], self.error[K - 1]].map(|e| (e + radius) * SLACK);
        Enclosure { parts, radius, bound, probable_bound }
    }
}

/// `f64::min` without its cost of looking for NaN, which gives `b`.
#[inline(always)]
fn lesser(a: f64, b: f64) -> f64 {
    if a < b { a } else { b }
}

/// At most `magnitude − width`, whatever their own roundings.
#[inline(always)]
fn at_least(magnitude: f64, width: f64) -> f64 {
    magnitude * (2.0 - SLACK) - width * SLACK
}

/// Binary64 balls are twice as quick in registers. The other tiers gain nothing from inlining,
/// so each of their operations is compiled once.
macro_rules! inlined_if_fast {
    ($receiver:ident.$method:ident $(::<$format:ty>)? ($($argument:ident),*)) => {
        if size_of::<T>() == size_of::<f64>() {
            $receiver.$method $(::<$format>)? ($($argument),*)
        } else {
            out_of_line(move || $receiver.$method $(::<$format>)? ($($argument),*))
        }
    };
}

#[inline(never)]
fn out_of_line<R>(operation: impl FnOnce() -> R) -> R {
    operation()
}

impl<T: Midpoint, const K: usize> Arithmetic for Balls<T, K> {
    type Value<P: Precision> = Ball<T, K>;

    const ENCLOSES: bool = true;
    const HAS_F64_MIDPOINTS: bool = size_of::<T>() == size_of::<f64>();

    #[inline(always)]
    fn constant<P: Precision>(value: P) -> Ball<T, K> {
        Ball::exact(value.into())
    }

    #[inline(always)]
    fn integer<P: Precision>(value: i128) -> Ball<T, K> {
        Ball::integer::<P>(value)
    }

    #[inline(always)]
    fn convert<P: Precision, Q: Precision>(x: Ball<T, K>) -> Ball<T, K> {
        if Q::BITS >= P::BITS { x } else { inlined_if_fast!(x.narrowed::<Q>()) }
    }

    #[inline(always)]
    fn neg<P: Precision>(x: Ball<T, K>) -> Ball<T, K> {
        x.negated()
    }

    #[inline(always)]
    fn abs<P: Precision>(x: Ball<T, K>) -> Ball<T, K> {
        x.magnitude()
    }

    #[inline(always)]
    fn add<P: Precision>(a: Ball<T, K>, b: Ball<T, K>) -> Ball<T, K> {
        inlined_if_fast!(a.plus::<P>(b))
    }

    #[inline(always)]
    fn mul<P: Precision>(a: Ball<T, K>, b: Ball<T, K>) -> Ball<T, K> {
        inlined_if_fast!(a.times::<P>(b))
    }

    #[inline(always)]
    fn div<P: Precision>(a: Ball<T, K>, b: Ball<T, K>) -> Ball<T, K> {
        inlined_if_fast!(a.over::<P>(b))
    }

    #[inline(always)]
    fn sqrt<P: Precision>(x: Ball<T, K>) -> Ball<T, K> {
        x.root::<P>()
    }

    #[inline(always)]
    fn call<P: Precision>(f: Function, _: Library, x: Ball<T, K>, y: Ball<T, K>) -> Ball<T, K> {
        x.call::<P>(f, y)
    }

    #[inline(always)]
    fn less<P: Precision>(a: Ball<T, K>, b: Ball<T, K>, or_equal: bool) -> Condition {
        inlined_if_fast!(a.less(b, or_equal))
    }

    #[inline(always)]
    fn min<P: Precision>(a: Ball<T, K>, b: Ball<T, K>) -> Ball<T, K> {
        inlined_if_fast!(a.least(b))
    }

    #[inline(always)]
    fn max<P: Precision>(a: Ball<T, K>, b: Ball<T, K>) -> Ball<T, K> {
        inlined_if_fast!(a.greatest(b))
    }

    fn hull<P: Precision>(condition: Condition, yes: Ball<T, K>, no: Ball<T, K>) -> Ball<T, K> {
        Ball::hull(condition, yes, no)
    }

    #[inline(always)]
    fn spread<P: Precision>(x: Ball<T, K>) -> Spread {
        x.spread()
    }

    #[inline(always)]
    fn of_spread<P: Precision>(spread: Spread) -> Ball<T, K> {
        Ball::of_spread(spread)
    }

    #[inline(always)]
    fn respread<P: Precision>(x: Ball<T, K>, spread: Spread) -> Ball<T, K> {
        let is_wider = spread.error > x.error[0];
        let error =
            x.error.map(|old| if is_wider { spread.error } else { lesser(old, spread.error) });
        Ball::new(x.mid, spread.radius, error, spread.nonnegative)
    }

    fn enclosure<P: Precision>(x: Ball<T, K>) -> Enclosure {
        x.enclosure()
    }

    fn filter<P: Precision, Q: Precision>(
        taps: &[P],
        lines: &[&[Real<Self, P>]],
        step: usize,
        count: usize,
    ) -> Vec<Real<Self, Q>> {
        filter::filter(taps, lines, step, count)
    }

    fn bounded_recurrence(
        cosines: [super::Cosine; 3],
        lanes: usize,
        steps: usize,
    ) -> Option<Box<dyn super::Recurrence<Self>>> {
        Some(Box::new(recurrence::BallRecurrence::<T>::new(cosines, lanes, steps)))
    }

    #[inline(always)]
    fn accumulate<P: Precision>(total: &mut Total<Ball<T, K>>, term: Total<Ball<T, K>>) {
        stages::accumulate::<T, K, P>(total, term);
    }

    #[inline(always)]
    fn accumulate_block<P: Precision>(
        total: &mut Total<Ball<T, K>>,
        terms: &[Real<Self, P>],
    ) -> bool {
        stages::accumulate_block(total, terms)
    }

    fn settle<P: Precision>(total: Total<Ball<T, K>>) -> Ball<T, K> {
        stages::settle(total)
    }
}

impl<T: Midpoint> System for Balls<T> {
    type Closing = Tagged<Balls<Mpfr, 2>>;
    type Stored = Hardware;

    fn close<P: Precision>(total: Total<Ball<T, 1>>) -> (Ball<Mpfr, 2>, SiteSet) {
        (stages::close(total), 0)
    }
}
