//! The verdicts and contracts of our own backends.

use twinproof::claim::{Claim, Ground};
use twinproof::{Error, Series, Values};
use twinproof_oracles::SiteKind;

use super::*;

const TRUTH: f64 = 1.5;
const SOUND: [(&str, Ground); 2] = [("sum", Ground::OrderedSum), ("log", Ground::HostLibm)];

fn values(last: f64) -> Values {
    Values::from_iter([("key", Series::PerFrame(vec![f64::NAN, last]))])
}

fn answer(last: f64, claim: &[(&str, Ground)]) -> Answer {
    Answer { values: values(last), claim: Claim::new(claim), repeatable: true }
}

/// Against a reference that takes a logarithm of a float sum which can round.
fn judged(answer: Result<&Answer, &Error>, bound: f64) -> Judgement {
    let site = |name, kind| Site { name, kind, cannot_round: false };
    let reference = Reference {
        values: &values(TRUTH),
        frames: 2,
        sites: &[site("sum", SiteKind::FloatSum), site("log", SiteKind::Libm("log"))],
        vacuous: None,
        place: &|_, _, value| match (value - TRUTH).abs() {
            _ if bound.is_infinite() => Placement::Unbounded,
            error if error <= bound => Placement::Inside { bound },
            error => Placement::Outside { error, bound },
        },
    };
    judge(answer, Ok(&reference))
}

#[test]
fn exact_needs_every_bit_and_a_ground_that_held_at_every_site() {
    let [sum, log] = SOUND;
    for (last, claim, expected) in [
        (TRUTH, &SOUND[..], Verdict::Exact),
        (TRUTH, &[sum], Verdict::Identical),
        (TRUTH, &[("sum", Ground::IntegerSum), log], Verdict::Identical),
        (TRUTH, &[("sum", Ground::ExactSum), log], Verdict::Identical),
        (TRUTH, &[sum, ("log", Ground::OtherLibm)], Verdict::Libm),
        (TRUTH.next_up(), &SOUND, Verdict::Bounded),
        (TRUTH + 1e-5, &SOUND, Verdict::Diverged),
        (TRUTH + 1e-5, &[sum, ("log", Ground::OtherLibm)], Verdict::Diverged),
        (f64::NAN, &SOUND, Verdict::Diverged),
    ] {
        assert_eq!(judged(Ok(&answer(last, claim)), 1e-6).verdict, expected, "{last} {claim:?}");
    }
}

#[test]
fn a_race_a_missing_key_or_a_difference_without_a_bound_diverges() {
    let sound = answer(TRUTH, &SOUND);
    assert_eq!(judged(Ok(&sound), f64::INFINITY).verdict, Verdict::Exact);
    for faulty in [
        Answer { repeatable: false, ..sound.clone() },
        Answer { values: Values::default(), ..sound.clone() },
        answer(TRUTH.next_up(), &SOUND),
    ] {
        assert_eq!(judged(Ok(&faulty), f64::INFINITY).verdict, Verdict::Diverged, "{faulty:?}");
    }
}

#[test]
fn a_backend_that_gave_no_values_never_passes() {
    for (error, verdict, standing) in [
        (Error::Unavailable(String::new()), Verdict::Skipped, Standing::Untested),
        (Error::Refused(String::new()), Verdict::Refused, Standing::Broken),
        (Error::Failed(String::new()), Verdict::Error, Standing::Broken),
    ] {
        let judgement = judged(Err(&error), 1e-6);
        assert_eq!(
            (judgement.verdict, Contract::default().standing(&judgement)),
            (verdict, standing)
        );
    }
}

#[test]
fn a_weak_bound_passes_only_within_the_usual_gate() {
    let lenient = Contract { required: Some(Verdict::Bounded), ..Contract::default() };
    for (gap, standing) in [(5e-5, Standing::Held), (5e-4, Standing::Broken)] {
        let judgement = judged(Ok(&answer(TRUTH + gap, &SOUND)), 0.01);
        assert!(judgement.weak && judgement.verdict == Verdict::Bounded);
        assert_eq!(lenient.standing(&judgement), standing);
        assert_eq!(Contract::default().standing(&judgement), Standing::Broken);
    }
}
