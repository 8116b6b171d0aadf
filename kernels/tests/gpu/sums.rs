//! The parallel sums against a sequential loop.

use std::ops::Add;

use proptest::prelude::*;
use proptest::test_runner::{Config, TestRunner};
use twinproof_kernels::Gpu;
use twinproof_kernels::gpu::toolkit::{Adds, Context, Element, OrderedSum, RowSums, SUMS};

use crate::compare::is_same;
use crate::devices::devices;

trait Float: Element + Add<Output = Self> + Into<f64> {
    const DIGITS: i32;
    const EXPONENTS: [i32; 2];
    fn nearest(value: f64) -> Self;
}

macro_rules! float {
    ($($float:ident)*) => {$(
        impl Float for $float {
            const DIGITS: i32 = $float::MANTISSA_DIGITS as i32;
            const EXPONENTS: [i32; 2] = [$float::MIN_EXP, $float::MAX_EXP];
            fn nearest(value: f64) -> Self {
                value as $float
            }
        }
    )*};
}
float!(f32 f64);

/// A way to choose terms, most of them from the sum so far.
#[derive(Debug, Clone, Copy, PartialEq)]
enum Kind {
    Positive,
    Negative,
    Signed,
    /// Magnitudes across 64 binades.
    Scattered,
    Zeros,
    /// Signed multiples of a quarter of the sum's ulp, of which many tie.
    Ties,
    /// Terms that mostly vanish, so that the sum falls behind its estimate.
    Vanishing,
    /// A jump to just beside a power of two, and then steps of about an ulp across it.
    Hovering,
    /// Terms that nearly, or exactly, undo the sum.
    Cancelling,
    /// One term among positive ones.
    Planted(f64),
}

fn kinds() -> impl Strategy<Value = Kind> {
    use Kind::*;
    let finite =
        [Positive, Negative, Signed, Scattered, Zeros, Ties, Vanishing, Hovering, Cancelling];
    let special = [f64::NAN, f64::INFINITY, f64::NEG_INFINITY].map(Planted);
    prop_oneof![30 => prop::sample::select(finite.to_vec()), 1 => prop::sample::select(special.to_vec())]
}

/// Stretches of terms: their kind, number and seed.
type Recipe = Vec<(Kind, usize, u64)>;

fn terms_of<Term: Float, Sum: Float>(recipe: &Recipe, scale: f64) -> Vec<Term> {
    let (mut terms, mut sum) = (Vec::new(), Sum::nearest(0.0));
    for &(kind, count, mut state) in recipe {
        for index in 0..count {
            state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
            let unit = (state >> 11) as f64 / (1u64 << 53) as f64;
            let now: f64 = sum.into();
            let power = f64::from_bits(now.to_bits() & 0xfff << 52);
            let ulp = power * 0.5f64.powi(Sum::DIGITS - 1);
            let quarters = |most: f64| ((2.0 * unit - 1.0) * most).round() * ulp / 4.0;
            let term = Term::nearest(match kind {
                Kind::Planted(term) if index == count / 2 => term,
                Kind::Negative => -unit * scale,
                Kind::Signed => (unit - 0.5) * scale,
                Kind::Scattered => (unit - 0.3) * scale * 0.5f64.powi((state >> 20) as i32 & 63),
                Kind::Zeros => 0.0f64.copysign(unit - 0.5),
                Kind::Ties if now.is_finite() => quarters(12.0),
                Kind::Vanishing if now.is_finite() => 0.52 * unit * ulp,
                Kind::Hovering if now.is_finite() && index == 0 => power + 9.0 * ulp - now,
                Kind::Hovering if now.is_finite() => quarters(3.0),
                Kind::Cancelling if now.is_finite() && index % 97 == 1 => quarters(6.0) - now,
                _ => unit * scale,
            });
            sum = sum + Sum::nearest(term.into());
            terms.push(term);
        }
    }
    terms
}

fn sequential<Term: Float, Sum: Float>(terms: &[Term]) -> f64 {
    terms.iter().fold(Sum::nearest(0.0), |sum, &term| sum + Sum::nearest(term.into())).into()
}

/// Sums the terms and their reverse at once, and fails unless both have the loop's bits.
fn both_ways<Term: Float, Sum: Float + Adds<Term>>(
    context: &Context,
    sum: &OrderedSum<Term, Sum>,
    terms: Vec<Term>,
) -> Result<(), TestCaseError> {
    let rows = [terms.iter().rev().copied().collect(), terms];
    let sums = context.zeros(2)?;
    sum.run(&context.table(&rows.concat())?, &sums)?;
    for (row, found) in rows.iter().zip(sums.read()?) {
        let (found, expected) = (found.into(), sequential::<Term, Sum>(row));
        prop_assert!(is_same(found, expected), "{found:e} is not {expected:e}");
    }
    Ok(())
}

fn ordered_sum_is_sequential<Term: Float, Sum: Float + Adds<Term>>() {
    // A tree gains a level at 2¹¹, 2¹⁶ and 2²¹ terms.
    const LONGEST: usize = (1 << 21) + 1;
    let counts = prop_oneof![6 => 0..200usize, 6 => 0..3000usize, 1 => 0..70_000usize];
    let recipes = prop::collection::vec((kinds(), counts, any::<u64>()), 1..6);
    // Sums also start among the subnormal numbers, and run over into infinity.
    let [least, most] = Term::EXPONENTS;
    let exponents = prop_oneof![6 => -20..20, 1 => least - 12..least, 1 => most - 12..most];
    for gpu in devices() {
        let context = gpu.context(SUMS, 8).unwrap();
        let sum = OrderedSum::<Term, Sum>::new(&context, LONGEST, 2).unwrap();
        let config = Config { failure_persistence: None, ..Config::default() };
        let outcome = TestRunner::new(config).run(&(&recipes, &exponents), |(recipe, exponent)| {
            both_ways(&context, &sum, terms_of::<Term, Sum>(&recipe, f64::from(exponent).exp2()))
        });
        assert_eq!(outcome, Ok(()), "{gpu:?}");
        for count in [0, 1, 64, 65, 1 << 11, (1 << 11) + 1, 1 << 16, (1 << 16) + 1, LONGEST] {
            let recipe = vec![(Kind::Positive, count - count / 4, 1), (Kind::Ties, count / 4, 2)];
            both_ways(&context, &sum, terms_of::<Term, Sum>(&recipe, 1.0))
                .unwrap_or_else(|why| panic!("{gpu:?}, {count} terms: {why}"));
        }
    }
}

#[test]
fn ordered_binary32() {
    ordered_sum_is_sequential::<f32, f32>();
}

#[test]
fn ordered_binary32_into_binary64() {
    ordered_sum_is_sequential::<f32, f64>();
}

#[test]
fn ordered_binary64() {
    ordered_sum_is_sequential::<f64, f64>();
}

/// Whether sums that wander about zero have the loop's bits. Every fifth family of runs ends just
/// beside zero, so that the next one starts many binades under its top.
fn wandering_sums_hold<F: Float + Adds<F>>(gpu: &Gpu) -> bool {
    const FAMILY: usize = 2048;
    let context = gpu.context(SUMS, 8).unwrap();
    let sum = OrderedSum::<F, F>::new(&context, 100 * FAMILY, 2).unwrap();
    (0..8).all(|seed| {
        let mut terms = terms_of::<F, F>(&vec![(Kind::Signed, 100 * FAMILY, seed)], 0.7);
        for last in (FAMILY - 1..terms.len()).step_by(5 * FAMILY) {
            terms[last] = F::nearest(0.01 - sequential::<F, F>(&terms[..last]));
        }
        both_ways(&context, &sum, terms).is_ok()
    })
}

#[test]
fn a_rehearsal_holds_within_its_reach_and_under_its_top_and_no_further() {
    for gpu in devices() {
        assert!(wandering_sums_hold::<f32>(gpu) && wandering_sums_hold::<f64>(gpu), "{gpu:?}");
        let without = |check| Gpu::open_patched(gpu.api(), check, "true").unwrap();
        assert!(!wandering_sums_hold::<f32>(&without("magnitude(shift) < reach")));
        assert!(!wandering_sums_hold::<f64>(&without(
            "top <= power_of(start) * (FAMILY_THREADS / 2)"
        )));
    }
}

fn row_sums_are_sequential<Term: Float, Sum: Float + Adds<Term>>() {
    for gpu in devices() {
        let context = gpu.context(SUMS, 8).unwrap();
        let row_sums = RowSums::<Term, Sum>::new(&context).unwrap();
        for (width, height) in [(1, 1), (127, 8), (128, 9), (129, 7), (1000, 17)] {
            let terms = terms_of::<Term, Sum>(&vec![(Kind::Scattered, width * height, 3)], 1.0);
            let sums = context.zeros::<Sum>(height).unwrap();
            row_sums.run(&context.table(&terms).unwrap(), &sums).unwrap();
            let found: Vec<f64> = sums.read().unwrap().into_iter().map(Into::into).collect();
            let expected: Vec<_> = terms.chunks(width).map(sequential::<Term, Sum>).collect();
            assert_eq!(found, expected, "{gpu:?}, {width}x{height}");
        }
    }
}

#[test]
fn rows() {
    row_sums_are_sequential::<f32, f32>();
    row_sums_are_sequential::<f32, f64>();
    row_sums_are_sequential::<f64, f64>();
}
