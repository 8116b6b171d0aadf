//! What a number system provides. Definitions use it through [`Real`] and `Run`.

use super::{Condition, Function, Mode, Number, Precision, Real};
use crate::alter::{Change, Grouping};
use crate::{Enclosure, Library};

/// Sites, one bit each.
pub type SiteSet = u128;

/// What is known of a value, in binary64.
#[derive(Debug, Clone, Copy)]
pub struct Spread {
    /// The value, or a ball's midpoint to within 2⁻⁵² of itself.
    pub centre: f64,
    /// The true value is within this of the midpoint.
    pub radius: f64,
    /// The evaluated value is within this of the true value.
    pub error: f64,
    /// Neither the true nor the evaluated value can be negative.
    pub nonnegative: bool,
}

impl Spread {
    #[inline(always)]
    pub fn point(value: f64) -> Self {
        Self { centre: value, radius: 0.0, error: 0.0, nonnegative: value >= 0.0 }
    }

    /// The same centre and sign, with this radius and error where they are less.
    #[inline(always)]
    pub fn within(self, radius: f64, error: f64) -> Self {
        Self { radius: self.radius.min(radius), error: self.error.min(error), ..self }
    }

    /// Bounds the magnitudes of both the true and the evaluated value.
    #[inline(always)]
    pub fn reach(self) -> f64 {
        self.centre.abs() + self.radius + self.error
    }
}

/// A running sum.
#[derive(Clone, Copy)]
pub struct Total<V> {
    pub value: V,
    /// In balls: what the midpoint's additions dropped, so that long sums stay sharp.
    pub low: f64,
    /// In balls: the sum of the squared error bounds, for the probabilistic bound.
    pub squares: f64,
}

impl<V> Total<V> {
    /// A sum of one term.
    #[inline(always)]
    pub fn of<A: Arithmetic<Value<P> = V>, P: Precision>(term: Real<A, P>) -> Self {
        let error = term.spread().error;
        Self { value: term.0, low: 0.0, squares: error * error }
    }
}

/// Floating-point operations, each rounding to the format `P`.
pub trait Arithmetic: Sized + Send + Sync + 'static {
    type Value<P: Precision>: Copy + Send + Sync;

    /// Whether values are balls with error bounds, rather than machine numbers.
    const ENCLOSES: bool = false;
    /// Whether values are balls whose centre is their midpoint, so that a stage which has its own
    /// bound can compute its midpoint in plain binary64.
    const HAS_F64_MIDPOINTS: bool = false;
    /// Whether a value is several binary64 balls, which have no one spread.
    const HAS_LANES: bool = false;
    /// Whether values carry the sites that they passed through.
    const TAGGED: bool = false;
    /// Whether it honours alterations.
    const ALTERS: bool = false;

    fn constant<P: Precision>(value: P) -> Self::Value<P>;
    fn integer<P: Precision>(value: i128) -> Self::Value<P>;
    fn convert<P: Precision, Q: Precision>(x: Self::Value<P>) -> Self::Value<Q>;
    fn neg<P: Precision>(x: Self::Value<P>) -> Self::Value<P>;
    fn abs<P: Precision>(x: Self::Value<P>) -> Self::Value<P>;
    fn add<P: Precision>(a: Self::Value<P>, b: Self::Value<P>) -> Self::Value<P>;
    fn mul<P: Precision>(a: Self::Value<P>, b: Self::Value<P>) -> Self::Value<P>;
    fn div<P: Precision>(a: Self::Value<P>, b: Self::Value<P>) -> Self::Value<P>;
    fn sqrt<P: Precision>(x: Self::Value<P>) -> Self::Value<P>;
    fn call<P: Precision>(
        f: Function,
        library: Library,
        x: Self::Value<P>,
        y: Self::Value<P>,
    ) -> Self::Value<P>;
    fn less<P: Precision>(a: Self::Value<P>, b: Self::Value<P>, or_equal: bool) -> Condition;
    fn spread<P: Precision>(x: Self::Value<P>) -> Spread;

    /// `a < b ? a : b`.
    #[inline(always)]
    fn min<P: Precision>(a: Self::Value<P>, b: Self::Value<P>) -> Self::Value<P> {
        if Self::less(a, b, false).evaluation.yes { a } else { b }
    }

    /// `a > b ? a : b`.
    #[inline(always)]
    fn max<P: Precision>(a: Self::Value<P>, b: Self::Value<P>) -> Self::Value<P> {
        if Self::less(b, a, false).evaluation.yes { a } else { b }
    }

    /// Joins the arms of an undecided branch. Machine numbers decide every branch.
    fn hull<P: Precision>(
        _: Condition,
        _yes: Self::Value<P>,
        _no: Self::Value<P>,
    ) -> Self::Value<P> {
        unreachable!("only balls leave a branch undecided")
    }

    /// The same midpoint with another radius, error and sign.
    #[inline(always)]
    fn respread<P: Precision>(x: Self::Value<P>, _: Spread) -> Self::Value<P> {
        x
    }

    /// With binary64 midpoints: the ball that has this spread.
    fn of_spread<P: Precision>(_: Spread) -> Self::Value<P> {
        unreachable!("only binary64 balls are made from spreads")
    }

    /// See [`Real::refined`].
    #[inline(always)]
    fn refined<P: Precision, const N: usize>(
        x: Self::Value<P>,
        others: [Real<Self, P>; N],
        rule: impl Fn(Spread, [Spread; N]) -> Spread,
    ) -> Self::Value<P> {
        if !Self::ENCLOSES {
            return x;
        }
        Self::respread(x, rule(Self::spread(x), others.map(Real::spread)))
    }

    /// See [`Real::closed_form`].
    #[inline(always)]
    fn closed_form<P: Precision, Q: Precision, const N: usize>(
        operands: [Real<Self, P>; N],
        rule: impl Fn([Spread; N]) -> Spread,
    ) -> Self::Value<Q> {
        Self::of_spread(rule(operands.map(Real::spread)))
    }

    fn enclosure<P: Precision>(x: Self::Value<P>) -> Enclosure {
        Enclosure::point(Self::spread(x).centre)
    }

    /// `out[x] = Σ taps[k]·lines[k][x·step]` for `count` positions, from zero in the order of `k`.
    /// Products round to `P`, and sums to `Q`, which is at least as wide.
    fn filter<P: Precision, Q: Precision>(
        taps: &[P],
        lines: &[&[Real<Self, P>]],
        step: usize,
        count: usize,
    ) -> Vec<Real<Self, Q>> {
        (0..count).map(|x| filter_at(taps, lines, x * step)).collect()
    }

    /// In balls: a recursive filter on `lanes` lanes, bounded as a whole for `steps` steps.
    fn bounded_recurrence(
        _: [super::Cosine; 3],
        _lanes: usize,
        _steps: usize,
    ) -> Option<Box<dyn super::Recurrence<Self>>> {
        None
    }

    /// Adds a term, or a whole subtotal, to a running sum.
    #[inline(always)]
    fn accumulate<P: Precision>(total: &mut Total<Self::Value<P>>, term: Total<Self::Value<P>>) {
        total.value = Self::add(total.value, term.value);
    }

    /// In balls: adds the terms one after another under one bound, if it can, and says so.
    fn accumulate_block<P: Precision>(_: &mut Total<Self::Value<P>>, _: &[Real<Self, P>]) -> bool {
        false
    }

    /// A running sum as one value.
    #[inline(always)]
    fn settle<P: Precision>(total: Total<Self::Value<P>>) -> Self::Value<P> {
        total.value
    }

    #[inline(always)]
    fn tag<P: Precision>(x: Self::Value<P>, _: SiteSet) -> Self::Value<P> {
        x
    }

    #[inline(always)]
    fn tags<P: Precision>(_: Self::Value<P>) -> SiteSet {
        0
    }

    /// Takes the IEEE exceptions that the value has gathered since its last site.
    #[inline(always)]
    fn take_exceptions<P: Precision>(_: &mut Self::Value<P>) -> u8 {
        0
    }

    // The rest serves the arithmetic that alters, and does nothing in the others.

    /// Applies a site's changes to the operations that follow, and returns the mode before them.
    fn enter(_: &[Change]) -> Mode {
        Mode::PLAIN
    }

    /// The result of the site that was entered, as later operations see it.
    fn result<P: Precision>(x: Self::Value<P>) -> Self::Value<P> {
        x
    }

    fn restore(_: Mode) {}

    /// The result of a branch. A compiler fuses no product across one.
    #[inline(always)]
    fn merged<P: Precision>(x: Self::Value<P>) -> Self::Value<P> {
        x
    }

    fn regrouped_filter<P: Precision, Q: Precision>(
        _: Option<Grouping>,
        taps: &[P],
        lines: &[&[Real<Self, P>]],
        step: usize,
        count: usize,
    ) -> Vec<Real<Self, Q>> {
        Self::filter(taps, lines, step, count)
    }

    /// A value that was computed outside the arithmetic.
    fn of_number<P: Precision>(number: Number) -> Self::Value<P> {
        Self::constant(P::from_f64(number.value))
    }

    /// Marks a closing value as a result of the pixel work.
    #[inline(always)]
    fn from_pixels<P: Precision>(x: Self::Value<P>) -> Self::Value<P> {
        x
    }

    /// A closing value's place on the tape.
    fn step<P: Precision>(_: Self::Value<P>) -> Option<u32> {
        None
    }
}

/// One output of [`Arithmetic::filter`], an operation at a time.
#[inline]
pub(super) fn filter_at<A: Arithmetic, P: Precision, Q: Precision>(
    taps: &[P],
    lines: &[&[Real<A, P>]],
    index: usize,
) -> Real<A, Q> {
    taps.iter().zip(lines).fold(Real::zero(), |sum, (&tap, line)| sum + (line[index] * tap).cast())
}

/// An arithmetic whose values are single machine numbers.
pub trait Point: Arithmetic {}

/// The arithmetic of a definition's pixel work, with its two companions.
pub trait System: Arithmetic {
    /// For the scalar steps after the reductions. In every oracle tier it is MPFR.
    type Closing: Arithmetic;
    /// For what the oracle takes as defined: tables, and float steps that end in an integer.
    type Stored: Point;

    fn close<P: Precision>(total: Total<Self::Value<P>>)
    -> <Self::Closing as Arithmetic>::Value<P>;
}
