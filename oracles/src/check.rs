//! Holds the number systems to each other, on every term of a definition, planes included.
//! The tests and benchmarks of every crate use it; it is not part of the stable API.

use std::collections::BTreeMap;

use twinproof::{ClipPair, Error, Result, Spec, Values};

use crate::run::{Record, Recorded, Rows};
use crate::{Enclosure, Replay, Tier, certify, evaluate};

/// `quick` cases of a property test, times the multiplier in `TWINPROOF_TEST_DEPTH`.
pub fn cases(quick: u32) -> u32 {
    quick
        * std::env::var("TWINPROOF_TEST_DEPTH")
            .ok()
            .and_then(|depth| depth.parse().ok())
            .unwrap_or(1)
}

/// How near a term's bounds are to its errors, over all its values.
#[derive(Debug, Clone, Copy, Default)]
pub struct Tightness {
    /// Whether the term is an output.
    pub is_output: bool,
    /// Whether the term is a plane.
    pub is_plane: bool,
    /// How many values the term has.
    pub values: usize,
    /// How many of them have no finite bound.
    pub unbounded: usize,
    /// The largest error among the bounded values.
    pub largest_error: f64,
    /// The largest finite bound.
    pub largest_bound: f64,
}

/// Fails unless the reference is within every finite bound that `tier` gives. The planes are those
/// of `traced_frame`.
pub fn bounds_hold(
    spec: &Spec,
    clips: &dyn ClipPair,
    tier: Tier,
    traced_frame: Option<usize>,
) -> Result<BTreeMap<String, Tightness>> {
    let replay = Replay { traced_frame, ..Replay::default() };
    let reference = evaluate::run(spec, clips, &replay, None)?.0;
    let oracle = certify::run(spec, clips, tier, &replay, None)?.0;
    let mut terms: BTreeMap<String, Tightness> = BTreeMap::new();
    compare(spec, &reference, &oracle, |place, point, ball| {
        let term = terms.entry(place.name.to_owned()).or_default();
        *term = Tightness {
            is_output: place.is_output,
            is_plane: place.is_plane,
            values: term.values + 1,
            ..*term
        };
        let value = point.parts[0];
        if ball.bound() == f64::INFINITY {
            term.unbounded += 1;
            return true;
        }
        let error = ball.error(value).unwrap_or(f64::INFINITY);
        term.largest_error = term.largest_error.max(error);
        term.largest_bound = term.largest_bound.max(ball.bound());
        error <= ball.bound()
    })?;
    Ok(terms)
}

/// Fails unless every enclosure of each fast tier contains MPFR's value.
pub fn tiers_agree(spec: &Spec, clips: &dyn ClipPair, traced_frame: Option<usize>) -> Result<()> {
    let replay = Replay { traced_frame, ..Replay::default() };
    let finest = certify::run(spec, clips, Tier::Mpfr, &replay, None)?.0;
    [Tier::F64, Tier::DoubleDouble].into_iter().try_for_each(|tier| {
        let fast = certify::run(spec, clips, tier, &replay, None)?.0;
        compare(spec, &fast, &finest, |_, fast, finest| fast.meets(finest))
    })
}

/// Fails unless SoftFloat gives the hardware's bits.
pub fn softfloat_agrees(
    spec: &Spec,
    clips: &dyn ClipPair,
    traced_frame: Option<usize>,
) -> Result<()> {
    let run = |softfloat| {
        evaluate::run(spec, clips, &Replay { traced_frame, softfloat, ..Replay::default() }, None)
    };
    compare(spec, &run(false)?.0, &run(true)?.0, |_, hard, soft| {
        Values::same_bits(hard.parts[0], soft.parts[0])
    })
}

struct Place<'a> {
    name: &'a str,
    is_output: bool,
    is_plane: bool,
}

/// Calls `agree` on each pair of real values. The records must have the same terms, and the same
/// integers, since every system takes the integer stages as defined.
fn compare(
    spec: &Spec,
    a: &Record,
    b: &Record,
    mut agree: impl FnMut(&Place<'_>, &Enclosure, &Enclosure) -> bool,
) -> Result<()> {
    let fail = |what: String| Err(Error::Failed(format!("{spec}: {what}")));
    if a.scalars.len() != b.scalars.len() || a.planes.len() != b.planes.len() {
        return fail("two number systems recorded different terms".to_owned());
    }
    for (name, _, rows) in &a.planes {
        let place = Place { name, is_output: false, is_plane: true };
        match (rows, b.planes.iter().find(|(known, ..)| known == name).map(|(.., rows)| rows)) {
            (Rows::Integer(a), Some(Rows::Integer(b))) if a == b => {}
            (Rows::Real(a), Some(Rows::Real(b)))
                if a.iter().map(Vec::len).eq(b.iter().map(Vec::len)) =>
            {
                for (y, (a, b)) in a.iter().zip(b).enumerate() {
                    let pairs = a.iter().zip(b).map(|(a, b)| (a.enclosure(), b.enclosure()));
                    if let Some((x, (a, b))) =
                        pairs.enumerate().find(|(_, (a, b))| !agree(&place, a, b))
                    {
                        return fail(format!("{name} at row {y}, column {x}: {a:?} against {b:?}"));
                    }
                }
            }
            _ => return fail(format!("plane {name} differs between two number systems")),
        }
    }
    for (a, b) in a.scalars.iter().zip(&b.scalars) {
        let place = Place { name: &a.name, is_output: a.is_output, is_plane: false };
        let holds = (&a.name, a.frame) == (&b.name, b.frame)
            && match (a.value, b.value) {
                (Recorded::Integer(a), Recorded::Integer(b)) => a == b,
                (Recorded::Real(a), Recorded::Real(b)) => agree(&place, &a, &b),
                _ => false,
            };
        if !holds {
            let (first, second) = (a.value.enclosure(), b.value.enclosure());
            return fail(format!(
                "{} of frame {:?}: {first:?} against {second:?}",
                a.name, a.frame
            ));
        }
    }
    Ok(())
}
