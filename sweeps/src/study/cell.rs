//! A cell: one backend's runs on one feature and pair of clips, and their verdict.

use std::rc::Rc;

use twinproof::{Error, Result, Values};
use twinproof_oracles::{Evaluation, Flags};

use super::oracle::error_of;
use super::replays::Replays;
use super::{Findings, Settings};
use crate::backend::{Backend, Engine, evaluate};
use crate::guard::guarded;
use crate::verdict::{
    Answer, Contract, Judgement, Reference, Site, Standing, Verdict, claim_of_definition, judge,
};

#[derive(Debug)]
pub struct Cell {
    pub backend: String,
    pub judgement: Judgement,
    /// The least verdict that would pass.
    pub required: Option<Verdict>,
    pub standing: Standing,
    /// Every output of the reference, and the intermediate terms that the backend shows.
    pub readings: Vec<Reading>,
    /// The exceptions at each site, from a backend that records them.
    pub flags: Vec<(&'static str, Flags)>,
}

/// A backend's value for one of the reference's terms.
#[derive(Debug)]
pub struct Reading {
    /// The position in [`Findings::terms`].
    pub term: usize,
    pub value: Option<f64>,
    pub error: Option<f64>,
}

/// What a backend gave. A definition also shows its terms and sites.
struct Outcome {
    answer: Answer,
    evaluation: Option<Rc<Evaluation>>,
}

impl Cell {
    pub(super) fn run(
        backend: &Backend,
        replays: &mut Replays,
        findings: &Result<Findings>,
        settings: &Settings,
    ) -> Self {
        let outcome = run_backend(backend, replays, settings.repeats);
        let judgement = judge_against(outcome.as_ref().map(|outcome| &outcome.answer), findings);
        let contract = Contract {
            required: settings.required,
            is_probe: backend.is_probe(),
            may_refuse: matches!(findings, Err(Error::Refused(_)))
                || backend.is_pending(replays.spec.feature()),
        };
        let values = outcome.as_ref().ok().map(|outcome| &outcome.answer.values);
        let evaluation = outcome.as_ref().ok().and_then(|outcome| outcome.evaluation.as_deref());
        let sites = evaluation.iter().flat_map(|evaluation| &evaluation.sites);
        Self {
            backend: backend.name.clone(),
            required: contract.least(&judgement),
            standing: contract.standing(&judgement),
            judgement,
            readings: match (findings, evaluation) {
                (Ok(findings), Some(evaluation)) => read_terms(findings, evaluation),
                (Ok(findings), None) => read_outputs(findings, values),
                (Err(_), _) => Vec::new(),
            },
            flags: sites.filter_map(|site| Some((site.name, site.flags?))).collect(),
        }
    }
}

fn run_backend(backend: &Backend, replays: &mut Replays, runs: Option<usize>) -> Result<Outcome> {
    let (spec, clips) = (replays.spec, replays.clips);
    let answer = |values: Values, claim, runs, again: &dyn Fn() -> Result<Values>| {
        let mut repeatable = true;
        for _ in 1..runs {
            repeatable &= again()? == values;
        }
        Ok::<_, Error>(Answer { values, claim, repeatable })
    };
    match backend.engine.as_ref().map_err(Error::clone)? {
        Engine::Definition(replay) => {
            let first = replays.get(replay)?;
            let claim = claim_of_definition(&first.sites, replay.library);
            let again = || Ok(evaluate(spec, clips, replay)?.values);
            let answer = answer(first.values.clone(), claim, runs.unwrap_or(1), &again)?;
            Ok(Outcome { answer, evaluation: Some(first) })
        }
        Engine::Twins(twins) => guarded(|| {
            let run = || twins.extractor(spec, clips.format())?.score(clips);
            let runs = runs.unwrap_or(twins.default_runs());
            Ok(Outcome {
                answer: answer(run()?, twins.claim(spec)?, runs, &run)?,
                evaluation: None,
            })
        }),
    }
}

fn judge_against(answer: Result<&Answer, &Error>, findings: &Result<Findings>) -> Judgement {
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
    judge(answer, Ok(&reference))
}

fn read_terms(findings: &Findings, evaluation: &Evaluation) -> Vec<Reading> {
    let shared = evaluation.terms.iter().filter_map(|term| {
        let at = findings.position(&term.name, term.frame)?;
        let error = findings.terms[at].enclosure.and_then(|enclosure| error_of(term, &enclosure));
        Some(Reading { term: at, value: Some(term.to_f64()), error })
    });
    shared.collect()
}

fn read_outputs(findings: &Findings, values: Option<&Values>) -> Vec<Reading> {
    let outputs = findings.terms.iter().enumerate().filter(|(_, term)| term.is_output);
    outputs
        .map(|(at, term)| {
            let series = values.and_then(|values| values.get(&term.name));
            let value = series.and_then(|all| all.as_slice().get(term.frame.unwrap_or(0)).copied());
            let error = value.and_then(|value| term.enclosure?.error(value));
            Reading { term: at, value, error }
        })
        .collect()
}
