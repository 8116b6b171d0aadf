//! Explains one backend against another. Replays start from the reference, so each of the two is
//! first explained against that, and the causes are those that they do not share.

use twinproof::{Error, Result, Series, Values};
use twinproof_oracles::Replay;

use super::explanation::Gap;
use super::probe::Probe;
use super::{Cause, Explanation, Meter, Status, Subject, of_scores, scores_of};
use crate::backend::{Backend, Precision, Scores, evaluate};

pub fn explain(
    subject: Subject,
    (backend, scores): (&Backend, &Scores),
    baseline: &Backend,
    meter: &Meter,
) -> Result<Explanation> {
    let Subject { spec, clips, oracle, .. } = subject;
    let theirs = scores_of(baseline, subject)?;
    let reference = evaluate(spec, clips, &Replay::default())?.values;
    let mut points = Probe::new((spec, clips), scores, &reference, meter).points;
    points.retain_mut(|point| {
        let Some(other) = theirs.get(&point.key, point.frame) else { return false };
        let agree = scores.agrees(point.twin, other) || theirs.agrees(other, point.twin);
        point.reference = if agree { point.twin } else { other };
        true
    });
    if points.is_empty() {
        return Err(Error::Refused(format!("no key of {spec} is shared with {}", baseline.name)));
    }

    let gap = Gap::largest(&points, oracle);
    let precision = scores.precision.max(theirs.precision);
    let mut explanation = if !scores.repeatable || !theirs.repeatable {
        let mut explanation =
            of_scores(subject, &Scores { repeatable: false, ..scores.clone() }, None, meter)?;
        explanation
            .notes
            .extend((!theirs.repeatable).then(|| format!("{} is not repeatable", baseline.name)));
        explanation
    } else if gap.is_none() {
        of_scores(subject, &Scores { precision, ..reference.into() }, None, meter)?
    } else {
        let known = of_scores(subject, &theirs, Some(baseline), meter)?;
        match known.status {
            Status::Identical => of_scores(subject, scores, Some(backend), meter)?,
            Status::Reproduced => match of_scores(subject, scores, Some(backend), meter)? {
                own if matches!(own.status, Status::Identical | Status::Reproduced) => {
                    unshared(own, &known, &baseline.name)
                }
                _ => of_difference(subject, scores, &theirs, reference, meter)?,
            },
            _ => of_difference(subject, scores, &theirs, reference, meter)?,
        }
    };
    if precision == Precision::SixDecimals && explanation.status == Status::Reproduced {
        explanation.status = Status::Partial;
    }
    (explanation.gap, explanation.against) = (gap, Some(baseline.name.clone()));
    Ok(explanation)
}

/// The causes that only one of two reproduced backends has.
fn unshared(mut own: Explanation, known: &Explanation, baseline: &str) -> Explanation {
    let only = |of: &Explanation, not: &Explanation| -> Vec<Cause> {
        let size = of.gap.as_ref().map_or(0.0, |gap| gap.size.min(f64::MAX / 4.0));
        let is_own =
            |cause: &&Cause| not.causes.iter().all(|other| other.spelled() != cause.spelled());
        of.causes
            .iter()
            .filter(is_own)
            .map(|c| Cause { share: c.share * size, ..c.clone() })
            .collect()
    };
    let of_baseline = only(known, &own).into_iter().map(|cause| Cause {
        description: format!("in {baseline}, {}", cause.description),
        remedy: format!("in {baseline}, {}", cause.remedy),
        ..cause
    });
    own.causes = only(&own, known).into_iter().chain(of_baseline).collect();
    let total: f64 = own.causes.iter().map(|cause| cause.share).sum();
    own.causes.iter_mut().for_each(|cause| cause.share /= total.max(f64::MIN_POSITIVE));
    own.causes.sort_by(|a, b| b.share.total_cmp(&a.share));
    own.status = if own.causes.is_empty() { Status::Unexplained } else { Status::Reproduced };
    (own.alternatives, own.told_apart_by, own.first_difference) = (Vec::new(), None, None);
    own.evidence_bits =
        [own.evidence_bits, known.evidence_bits].into_iter().flatten().reduce(f64::min);
    own
}

/// Moves the reference by the difference between the two, and explains that. Causes add up only
/// roughly, so it is never more than `partial`.
fn of_difference(
    subject: Subject,
    scores: &Scores,
    theirs: &Scores,
    reference: Values,
    meter: &Meter,
) -> Result<Explanation> {
    let moved = reference.iter().filter_map(|(key, series)| {
        let moved = series.iter().map(|(frame, value)| {
            match (scores.get(key, frame), theirs.get(key, frame)) {
                (Some(own), Some(other)) if !Values::same_bits(own, other) => value + (own - other),
                _ => value,
            }
        });
        let mut moved = scores.values.get(key).and(theirs.values.get(key)).map(|_| moved)?;
        Some(match series {
            Series::WholeClip(_) => (key, Series::WholeClip(moved.next()?)),
            Series::PerFrame(_) => (key, Series::PerFrame(moved.collect())),
        })
    });
    let (precision, stride) =
        (scores.precision.max(theirs.precision), scores.stride.max(theirs.stride));
    let moved = Scores { precision, stride, ..Scores::from(moved.collect::<Values>()) };
    let mut explanation = of_scores(subject, &moved, None, meter)?;
    explanation.status =
        if explanation.causes.is_empty() { Status::Unexplained } else { Status::Partial };
    explanation
        .notes
        .push("one of the two was not reproduced, so only their difference was fitted".to_owned());
    Ok(explanation)
}
