//! A cell: one backend's runs on one feature and pair of clips, and their verdict.

use twinproof::{Error, Feature, Result};
use twinproof_oracles::{Flags, Replay};

use super::oracle::error_of;
use super::outcome::Outcome;
use super::replays::{Replayed, Replays};
use super::{Findings, Settings};
use crate::backend::{Backend, Scores, debug_terms, departure};
use crate::explain::Explanation;
use crate::ledger::Ledger;
use crate::record::Reading;
use crate::verdict::{
    Answer, Baseline, Contract, Judgement, Reference, Site, Standing, Verdict, judge, judge_shared,
};

#[derive(Debug)]
pub struct Cell {
    pub backend: String,
    pub judgement: Judgement,
    /// The least verdict that would pass.
    pub required: Option<Verdict>,
    pub standing: Standing,
    /// What the backend gave, if it ran.
    pub scores: Option<Scores>,
    /// Every output of the reference, and the intermediate terms that the backend shows.
    pub readings: Ledger<Reading>,
    /// The exceptions at each site, from a backend that records them.
    pub flags: Vec<(&'static str, Flags)>,
    /// Why it differs, if it does and the time allowed a search.
    pub explanation: Option<Result<Explanation>>,
}

/// The cell of each backend, in their order.
pub(super) fn run_all(
    backends: &[Backend],
    replays: &mut Replays,
    findings: &Result<Findings>,
    settings: &Settings,
) -> Vec<Cell> {
    let outcomes: Vec<_> =
        backends.iter().map(|backend| Outcome::of(backend, replays, settings)).collect();
    let (spec, format) = (replays.spec, replays.clips.format());
    let debug_terms = debug_terms(spec, format);
    let reference = findings.as_ref().ok().and_then(|found| {
        let replayed = replays.get(&Replay::default()).ok()?;
        Some((found, replayed))
    });
    let cell = |(index, (backend, outcome)): (usize, (&Backend, &Result<Outcome>))| {
        let other = settings.baseline.filter(|baseline| baseline.index != index);
        let other = other.map(|other| (&backends[other.index], &outcomes[other.index]));
        let mut judgement = judge_cell(backend, outcome, other, findings, spec.feature());
        let is_outside = backend.outside().is_some();
        let is_at_fault = matches!(judgement.verdict, Verdict::Diverged | Verdict::Error);
        if let Some(why) = departure(spec, format).filter(|_| is_outside && is_at_fault) {
            judgement.reason += &format!("; a known departure: {why}");
        }
        let only_has_to_run =
            settings.baseline.is_some_and(|own| own.index == index && !own.is_under_contract);
        // An outside build need not have every feature, unless a gate asks for this one by name.
        let is_demanded = settings.required.is_some()
            && !settings.features_by_default
            && departure(spec, format).is_none();
        let contract = Contract {
            required: settings.required.filter(|_| !only_has_to_run),
            is_probe: backend.is_probe() || only_has_to_run,
            may_refuse: matches!(findings, Err(Error::Refused(_)))
                || backend.declines(spec)
                || (is_outside && !is_demanded)
                // It ran, so a refusal is the baseline's.
                || (outcome.is_ok() && !is_demanded),
        };
        let outcome = outcome.as_ref().ok();
        let readings = match (&reference, outcome.and_then(|own| own.replayed.as_deref())) {
            (Some((findings, reference)), Some(own)) => read_terms(findings, reference, own),
            (Some((findings, _)), None) => {
                read_outputs(findings, outcome.map(|own| &own.scores), &debug_terms)
            }
            (None, _) => Ledger::default(),
        };
        Cell::new(backend, outcome, readings, judgement, contract)
    };
    backends.iter().zip(&outcomes).enumerate().map(cell).collect()
}

impl Cell {
    fn new(
        backend: &Backend,
        outcome: Option<&Outcome>,
        readings: Ledger<Reading>,
        judgement: Judgement,
        contract: Contract,
    ) -> Self {
        let replayed = outcome.and_then(|outcome| outcome.replayed.as_deref());
        let sites = replayed.iter().flat_map(|replayed| &replayed.evaluation.sites);
        Self {
            backend: backend.name.clone(),
            required: contract.least(&judgement),
            standing: contract.standing(&judgement),
            judgement,
            scores: outcome.map(|outcome| outcome.scores.clone()),
            readings,
            flags: sites.filter_map(|site| Some((site.name, site.flags?))).collect(),
            explanation: None,
        }
    }
}

fn judge_cell(
    backend: &Backend,
    outcome: &Result<Outcome>,
    baseline: Option<(&Backend, &Result<Outcome>)>,
    findings: &Result<Findings>,
    feature: Feature,
) -> Judgement {
    let answer = outcome.as_ref().map(|outcome| Answer {
        values: outcome.scores.values.clone(),
        claim: outcome.claim.clone(),
        repeatable: outcome.scores.repeatable,
    });
    let answer = answer.as_ref().map_err(|error| *error);
    let findings = match findings {
        Ok(Findings { fault: Some(fault), .. }) => {
            return judge(answer, Err(&Error::Failed(fault.clone())));
        }
        Ok(findings) => findings,
        Err(error) => return judge(answer, Err(error)),
    };
    let sites: Vec<Site> = findings.sites.iter().map(Site::from).collect();
    let reference = Reference {
        values: &findings.values,
        frames: findings.frames,
        sites: &sites,
        vacuous: findings.vacuous,
        place: &|key, frame, value| findings.place(key, frame, value),
    };
    let asserted = backend.outside().and_then(|own| own.asserted_claim(feature));
    match (outcome, baseline) {
        (Ok(own), Some((other, Ok(theirs)))) => {
            let baseline = Baseline { name: &other.name, scores: &theirs.scores };
            judge_shared(&own.scores, asserted, Some(baseline), &reference)
        }
        (Ok(_), Some((other, Err(error)))) => {
            judge(Err(&of_baseline(other, error)), Ok(&reference))
        }
        (Ok(own), None) if backend.outside().is_some() => {
            judge_shared(&own.scores, asserted, None, &reference)
        }
        _ => judge(answer, Ok(&reference)),
    }
}

/// The baseline's failure, as that of a cell which then has nothing to be compared with.
fn of_baseline(baseline: &Backend, error: &Error) -> Error {
    let reason = format!("nothing to compare with: {}: {error}", baseline.name);
    match error {
        Error::Refused(_) => Error::Refused(reason),
        Error::Unavailable(_) => Error::Unavailable(reason),
        _ => Error::Failed(reason),
    }
}

fn read_terms(findings: &Findings, reference: &Replayed, own: &Replayed) -> Ledger<Reading> {
    let enclosure = findings.enclosures();
    let shared = own.terms.items().iter().filter_map(|term| {
        let at = reference.terms.position(&term.name, term.frame)?;
        let error = enclosure(&term.name, term.frame).and_then(|found| error_of(&term, &found));
        Some(Reading { term: at, value: Some(term.value), error })
    });
    shared.collect()
}

/// Every output, and each intermediate that the backend gave as a debug output.
fn read_outputs(
    findings: &Findings,
    scores: Option<&Scores>,
    debug_terms: &[(String, String)],
) -> Ledger<Reading> {
    let enclosure = findings.enclosures();
    let readings = findings.terms.iter().enumerate().filter_map(|(at, term)| {
        let debug_key = debug_terms.iter().find(|(name, _)| *name == term.name).map(|(_, key)| key);
        let key = if term.is_output { &term.name } else { debug_key? };
        let value = scores.and_then(|scores| scores.get(key, term.frame));
        let error = value.and_then(|value| enclosure(&term.name, term.frame)?.error(value));
        (term.is_output || value.is_some()).then_some(Reading { term: at, value, error })
    });
    readings.collect()
}
