//! How far the terms move when the math library is replaced by a correctly rounded one.

use std::collections::HashMap;

use twinproof::{Feature, Result, Spec};
use twinproof_oracles::{Evaluation, Library, SiteKind};

use super::findings::TermRecord;
use super::replays::Replays;
use crate::backend::replay_with;
use crate::verdict::distance;

/// Fills in each term's shifts. A feature without a libm site costs nothing, and gets none.
pub fn measure(
    replays: &mut Replays,
    reference: &Evaluation,
    terms: &mut [TermRecord],
) -> Result<()> {
    if !reference.sites.iter().any(|site| matches!(site.kind, SiteKind::Libm(_))) {
        return Ok(());
    }
    let correct = match reference.agrees_with_correct_library {
        true => None,
        false => Some(replays.get(&replay_with(Library::Correct))?),
    };
    let shifts = shifts_between(reference, correct.as_deref().unwrap_or(reference));
    for term in terms.iter_mut() {
        term.libm_shift = shifts.get(&(term.name.as_str(), term.frame)).copied();
    }

    let sites = binary32_sites(replays.spec, reference);
    if sites.is_empty() {
        return Ok(());
    }
    let mut narrowed = |library| {
        let mut replay = replay_with(library);
        replay.binary32_sites.clone_from(&sites);
        replays.get(&replay)
    };
    let (host, correct) = (narrowed(Library::Host)?, narrowed(Library::Correct)?);
    let shifts = shifts_between(&host, &correct);
    for term in terms {
        term.log2f_shift = shifts.get(&(term.name.as_str(), term.frame)).copied();
    }
    Ok(())
}

/// Upstream's SpEED calls log2 and stores a float, which hides the library. The fork calls log2f at
/// these sites.
pub fn binary32_sites(spec: &Spec, reference: &Evaluation) -> Vec<String> {
    let is_speed = matches!(spec.feature(), Feature::SpeedChroma | Feature::SpeedTemporal);
    let log2 =
        reference.sites.iter().filter(|site| is_speed && site.kind == SiteKind::Libm("log2"));
    log2.map(|site| site.name.to_owned()).collect()
}

type ByTerm<'a> = HashMap<(&'a str, Option<usize>), f64>;

fn shifts_between<'a>(host: &'a Evaluation, correct: &'a Evaluation) -> ByTerm<'a> {
    let values = |evaluation: &'a Evaluation| {
        evaluation.terms.iter().map(|term| ((term.name.as_str(), term.frame), term.to_f64()))
    };
    let moved: ByTerm = values(correct).collect();
    values(host).filter_map(|(id, value)| Some((id, distance(value, *moved.get(&id)?)))).collect()
}
