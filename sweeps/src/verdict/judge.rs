//! The verdict of one cell. The tests come in this order: skipped, error, refused, diverged, libm,
//! exact, identical, bounded.

use twinproof::claim::Claim;
use twinproof::{Error, Values};
use twinproof_oracles::Enclosure;

use super::claim::{Review, review};
use super::compare::{Comparison, Difference, compare};
use super::{Site, USUAL_TOLERANCE, Verdict};
use crate::text;

/// What a backend returned.
#[derive(Debug, Clone)]
pub struct Answer {
    pub values: Values,
    pub claim: Claim,
    /// Every run gave these bits.
    pub repeatable: bool,
}

/// What an answer is held against.
pub struct Reference<'a> {
    pub values: &'a Values,
    pub frames: usize,
    pub sites: &'a [Site],
    pub vacuous: Option<&'a str>,
    /// Places a value of some key and frame against that term's oracle.
    pub place: &'a dyn Fn(&str, Option<usize>, f64) -> Placement,
}

/// Where a value lies, seen from the oracle.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Placement {
    Inside { bound: f64 },
    Outside { error: f64, bound: f64 },
    Unbounded,
    NoOracle,
}

impl Placement {
    /// Places `value` against a term's oracle and bound, if it has them.
    pub fn of(value: f64, enclosure: Option<Enclosure>) -> Self {
        let Some(enclosure) = enclosure else { return Self::Unbounded };
        match (enclosure.error(value), enclosure.bound()) {
            (_, bound) if enclosure.admits(value) => Self::Inside { bound },
            (Some(error), bound) if bound.is_finite() => Self::Outside { error, bound },
            _ => Self::Unbounded,
        }
    }
}

/// A verdict, with its reason and its measurements.
#[derive(Debug, Clone, PartialEq)]
pub struct Judgement {
    /// The verdict.
    pub verdict: Verdict,
    /// Why, in a line.
    pub reason: String,
    /// The verdict that the backend's claim promises on these frames, if it gave values.
    pub promised: Option<Verdict>,
    /// Frames on which every value has the reference's bits.
    pub identical_frames: usize,
    /// The largest distance from the reference, if there were values to compare.
    pub max_abs_diff: Option<f64>,
    /// No value of this cell proves anything.
    pub vacuous: bool,
    /// It is `bounded`, by a bound that is wider than the usual gate.
    pub weak: bool,
}

/// Judges a cell. A reference that is [`Error::Refused`] means that it is outside the domain.
pub fn judge(answer: Result<&Answer, &Error>, reference: Result<&Reference, &Error>) -> Judgement {
    let (verdict, reason) = match (answer, reference) {
        (Ok(answer), Ok(reference)) => return judge_values(answer, reference),
        (Err(Error::Unavailable(reason)), _) => (Verdict::Skipped, reason.clone()),
        (Err(Error::Refused(reason)), Ok(_) | Err(Error::Refused(_))) => {
            (Verdict::Refused, reason.clone())
        }
        (Ok(_), Err(Error::Refused(limit))) => {
            (Verdict::Error, format!("gave values outside the domain: {limit}"))
        }
        (Ok(_) | Err(Error::Refused(_)), Err(failure)) | (Err(failure), _) => {
            (Verdict::Error, failure.to_string())
        }
    };
    Judgement {
        verdict,
        reason: text::one_line(&reason),
        promised: None,
        identical_frames: 0,
        max_abs_diff: None,
        vacuous: reference.is_ok_and(|reference| reference.vacuous.is_some()),
        weak: false,
    }
}

fn judge_values(answer: &Answer, reference: &Reference) -> Judgement {
    let comparison = compare(&answer.values, reference.values, reference.frames);
    let review = review(&answer.claim, reference.sites);
    let differences = &comparison.differences;
    let largest = differences.iter().map(Difference::size).fold(0.0, f64::max);
    let place = |found: &Difference| (reference.place)(found.key, found.frame, found.value);
    let within = format!(
        "within the bound, with {} off by at most {}",
        text::count(differences.len(), "value"),
        text::rounded(largest)
    );

    let (verdict, mut reason) = match (divergence(answer, &comparison, place), &review) {
        (Some(reason), _) => (Verdict::Diverged, reason),
        (None, Review::OtherLibm(sites)) if differences.is_empty() => {
            (Verdict::Libm, format!("{sites}; the bits agree"))
        }
        (None, Review::OtherLibm(sites)) => (Verdict::Libm, format!("{sites}; {within}")),
        (None, Review::Holds(claim)) if differences.is_empty() => (Verdict::Exact, claim.clone()),
        (None, Review::Faulty(gap) | Review::Lapsed(gap)) if differences.is_empty() => {
            (Verdict::Identical, format!("the bits agree, but {gap}"))
        }
        (None, Review::Lapsed(limit)) => (Verdict::Bounded, format!("{within}; {limit}")),
        (None, _) => (Verdict::Bounded, format!("{within}; {}", differences[0].describe())),
    };
    if let Some(why) = reference.vacuous {
        reason += &format!("; vacuous: {why}");
    }
    // A value with the reference's bits does not lean on its bound, however wide that is.
    let leans_on_weak_bound = |found: &Difference| is_weak(place(found), found.value);
    Judgement {
        verdict,
        reason: text::one_line(&reason),
        promised: Some(review.promise()),
        identical_frames: comparison.identical_frames,
        max_abs_diff: (comparison.mismatches.is_empty() || largest > 0.0).then_some(largest),
        vacuous: reference.vacuous.is_some(),
        weak: verdict == Verdict::Bounded && differences.iter().any(leans_on_weak_bound),
    }
}

/// The reason why the answer is `diverged`, if it is.
fn divergence(
    answer: &Answer,
    comparison: &Comparison,
    place: impl Fn(&Difference) -> Placement,
) -> Option<String> {
    if !answer.repeatable {
        return Some("not repeatable: two runs on the same frames gave different bits".to_owned());
    }
    if !comparison.mismatches.is_empty() {
        return Some(comparison.mismatches.join("; "));
    }
    let why =
        |found| Some(format!("{}: {}", Difference::describe(found), why_outside(place(found))?));
    comparison.differences.iter().find_map(why)
}

/// Why a value that differs and is placed so does not pass, if it does not.
pub(super) fn why_outside(placement: Placement) -> Option<String> {
    Some(match placement {
        Placement::Inside { .. } => return None,
        Placement::Outside { error, bound } => {
            let [error, bound] = [error, bound].map(text::rounded);
            format!("{error} from the oracle, where the bound is {bound}")
        }
        Placement::Unbounded => "the term has no finite bound".to_owned(),
        Placement::NoOracle => "without an oracle, only the same bits pass".to_owned(),
    })
}

/// Whether `value` is inside a bound that is wider than the usual gate.
pub(super) fn is_weak(placement: Placement, value: f64) -> bool {
    matches!(placement, Placement::Inside { bound } if bound > USUAL_TOLERANCE * value.abs().max(1.0))
}
