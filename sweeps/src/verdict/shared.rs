//! The verdict of a cell in which either side may show only some keys, frames or digits: an
//! outside backend, or any backend that is held against another.

use std::collections::BTreeSet;

use twinproof::Values;
use twinproof::claim::Claim;

use super::claim::{Review, review};
use super::compare::Difference;
use super::judge::{is_weak, why_outside};
use super::{Judgement, Placement, Reference, Verdict};
use crate::backend::{Precision, Scores};
use crate::text;

/// The backend whose values stand in for the reference's. The oracle stays the reference's.
#[derive(Clone, Copy)]
pub struct Baseline<'a> {
    pub name: &'a str,
    pub scores: &'a Scores,
}

/// The values that both sides show.
struct Overlap<'a> {
    precision: Precision,
    agreeing: Vec<Difference<'a>>,
    differing: Vec<Difference<'a>>,
    /// Agreeing values that one side shows only as not finite.
    nulls: usize,
    /// Keys that the baseline lacks.
    unmatched: Vec<&'a str>,
}

pub fn judge_shared(
    scores: &Scores,
    asserted: Option<&Claim>,
    baseline: Option<Baseline>,
    reference: &Reference,
) -> Judgement {
    let ours = Scores::from(reference.values.clone());
    let other = baseline.unwrap_or(Baseline { name: "the reference", scores: &ours });
    let overlap = Overlap::of(scores, other.scores);
    let review = asserted.map(|claim| review(claim, reference.sites));
    let place_at = |found: &Difference, value, precision: Precision| match (reference.place)(
        found.key,
        found.frame,
        value,
    ) {
        Placement::Outside { error, bound } if error <= bound + precision.slack(value) => {
            Placement::Inside { bound }
        }
        placement => placement,
    };
    let place = |found: &Difference| place_at(found, found.value, scores.precision);
    // Two values are a rounding apart only if both are within the bound.
    let baseline_outside = || {
        let Baseline { name, scores } = baseline?;
        overlap.differing.iter().find_map(|found| {
            let why = why_outside(place_at(found, found.reference, scores.precision))?;
            Some(format!("{}, and it is {name} that is {why}", found.describe()))
        })
    };
    let first_outside = |values: &[Difference]| {
        let why = |found| {
            Some(format!("{}: {}", Difference::describe(found), why_outside(place(found))?))
        };
        values.iter().find_map(why)
    };
    let against_ours = baseline.map(|_| Overlap::of(scores, &ours));
    // A claim speaks of the reference's run, and of all of it.
    let shows_the_reference = scores.stride == 1
        && overlap.nulls == 0
        && against_ours.as_ref().is_none_or(|ours| ours.differing.is_empty());

    let divergence = unsound(scores, other, &overlap)
        .or_else(|| first_outside(&overlap.differing))
        .or_else(baseline_outside);
    let finding = overlap.finding(other.name);
    let (verdict, headline) = match (divergence, &review) {
        (Some(reason), _) => (Verdict::Diverged, reason),
        (None, Some(Review::OtherLibm(sites))) if overlap.precision == Precision::Full => {
            (Verdict::Libm, format!("asserted: {sites}; {finding}"))
        }
        _ if !overlap.has_same_bits() => (Verdict::Bounded, finding),
        (None, Some(Review::Holds(claim))) if shows_the_reference => {
            (Verdict::Exact, format!("asserted: {claim}"))
        }
        (None, Some(Review::Faulty(gap) | Review::Lapsed(gap))) => {
            (Verdict::Identical, format!("{finding}, but as asserted, {gap}"))
        }
        (None, _) => (Verdict::Identical, finding),
    };

    let mut clauses = vec![headline];
    if let Some(ours) = &against_ours {
        clauses.push(match first_outside(&ours.differing) {
            Some(why) if verdict != Verdict::Diverged => {
                format!("both depart from the reference: {why}")
            }
            _ => format!("held against {}", other.name),
        });
    }
    clauses.extend(overlap.caveats(other.name));
    clauses.extend(scores.remarks.iter().cloned());
    clauses.extend(reference.vacuous.map(|why| format!("vacuous: {why}")));
    Judgement {
        verdict,
        reason: text::one_line(&clauses.join("; ")),
        promised: Some(review.as_ref().map_or(Verdict::Bounded, Review::promise)),
        identical_frames: if scores.holes.is_empty() { overlap.identical_frames() } else { 0 },
        max_abs_diff: overlap.largest(),
        vacuous: reference.vacuous.is_some(),
        weak: verdict == Verdict::Bounded
            && overlap.differing.iter().any(|found| is_weak(place(found), found.value)),
    }
}

/// Why the two sides cannot be compared value by value, if they cannot.
fn unsound(scores: &Scores, other: Baseline, overlap: &Overlap) -> Option<String> {
    if !scores.repeatable {
        Some("not repeatable: two runs on the same frames gave different values".to_owned())
    } else if !other.scores.repeatable {
        Some(format!("{} is not repeatable", other.name))
    } else if !scores.holes.is_empty() {
        Some(scores.holes.join("; "))
    } else {
        overlap.largest().is_none().then(|| format!("no key is shared with {}", other.name))
    }
}

impl<'a> Overlap<'a> {
    fn of(scores: &'a Scores, other: &Scores) -> Self {
        let precision = scores.precision.max(other.precision);
        let (mut agreeing, mut differing, mut nulls, mut unmatched) = (vec![], vec![], 0, vec![]);
        for (key, frame, value) in scores.shown() {
            let Some(expected) = other.get(key, frame) else {
                if other.values.get(key).is_none() && unmatched.last() != Some(&key) {
                    unmatched.push(key);
                }
                continue;
            };
            let found = Difference { key, frame, value, reference: expected };
            if !scores.agrees(value, expected) && !other.agrees(expected, value) {
                differing.push(found);
            } else if scores.is_null(value) || other.is_null(expected) {
                nulls += 1;
                agreeing.push(Difference { reference: value, ..found });
            } else {
                agreeing.push(found);
            }
        }
        Self { precision, agreeing, differing, nulls, unmatched }
    }

    /// Whether bits were seen, and all were the same.
    fn has_same_bits(&self) -> bool {
        self.precision == Precision::Full
            && self.differing.is_empty()
            && self.agreeing.len() > self.nulls
            && self.agreeing.iter().all(|found| Values::same_bits(found.value, found.reference))
    }

    fn largest(&self) -> Option<f64> {
        self.agreeing.iter().chain(&self.differing).map(Difference::size).reduce(f64::max)
    }

    fn identical_frames(&self) -> usize {
        let frames = |values: &[Difference]| -> BTreeSet<usize> {
            values.iter().filter_map(|found| found.frame).collect()
        };
        match self.precision {
            Precision::Full => frames(&self.agreeing).difference(&frames(&self.differing)).count(),
            Precision::SixDecimals => 0,
        }
    }

    /// What a comparison that did not diverge found.
    fn finding(&self, other: &str) -> String {
        match self.differing.first() {
            None if self.has_same_bits() => "the bits agree on every shared key".to_owned(),
            None => format!("every shared value prints as that of {other} does"),
            Some(first) => format!(
                "within the bound, with {} off by at most {}; {}",
                text::count(self.differing.len(), "value"),
                text::rounded(self.differing.iter().map(Difference::size).fold(0.0, f64::max)),
                first.describe()
            ),
        }
    }

    fn caveats(&self, other: &str) -> Vec<String> {
        let mut caveats = Vec::new();
        if self.precision == Precision::SixDecimals {
            caveats.push("compared at six decimals, which cannot show the same bits".to_owned());
        }
        if self.nulls > 0 {
            let nulls = text::count(self.nulls, "value");
            caveats.push(format!("{nulls} logged as null, and known only not to be finite"));
        }
        if !self.unmatched.is_empty() {
            caveats.push(format!("not given by {other}: {}", text::list(&self.unmatched)));
        }
        caveats
    }
}
