//! Judges one backend on one trial, by the sweep's rules but without the oracle where the bits decide.

use twinproof::claim::Claim;
use twinproof::{ClipPair, Error, Result};
use twinproof_oracles::{Evaluation, Replay};

use super::Trial;
use crate::backend::{Backend, Engine, Precision, Scores, departure, evaluate};
use crate::guard::guarded;
use crate::study::OracleChoice;
use crate::verdict::{
    Answer, Baseline, Contract, Judgement, Placement, Reference, Site, Standing, Verdict,
    claim_of_definition, judge, judge_shared,
};

#[derive(Clone, Copy)]
pub struct Referee<'a> {
    pub backend: &'a Backend,
    /// The backend that stands in for the reference.
    pub baseline: Option<&'a Backend>,
    pub required: Option<Verdict>,
}

pub enum Ruling {
    Held,
    /// The backend may refuse this trial and did, or its device is absent.
    Excused(Error),
    Broken(Breach),
}

#[derive(Clone)]
pub struct Breach {
    pub verdict: Verdict,
    pub reason: String,
    /// What a sweep must be told to require, to fail likewise.
    pub required: Option<Verdict>,
}

impl Breach {
    /// Whether the backend gave no values, rather than wrong ones.
    pub fn is_failure(&self) -> bool {
        matches!(self.verdict, Verdict::Error | Verdict::Refused)
    }
}

impl Referee<'_> {
    /// The breach, if there is one. With `in_full` the oracle grades any difference.
    pub fn breach(&self, trial: &Trial, in_full: bool) -> Option<Breach> {
        let reference = evaluate(&trial.spec, &trial.clips, &Replay::default());
        match self.rule(trial, &reference, in_full) {
            Ruling::Broken(breach) => Some(breach),
            _ => None,
        }
    }

    pub fn rule(&self, trial: &Trial, reference: &Result<Evaluation>, in_full: bool) -> Ruling {
        let Trial { spec, clips } = trial;
        let is_outside =
            [Some(self.backend), self.baseline].iter().flatten().any(|b| b.outside().is_some());
        if let Some(why) =
            departure(spec, clips.format()).filter(|_| is_outside && self.baseline.is_none())
        {
            return Ruling::Excused(Error::Refused(why.to_owned()));
        }
        let is_bound_to_run =
            matches!(self.backend.engine, Ok(Engine::Twins(_))) && !self.backend.declines(spec);
        let (verdict, reason) = match self.try_rule(trial, reference, in_full) {
            Ok(ruling) => return ruling,
            Err(Error::Refused(why)) if is_bound_to_run && reference.is_ok() => {
                (Verdict::Refused, why)
            }
            Err(excuse @ (Error::Refused(_) | Error::Unavailable(_))) => {
                return Ruling::Excused(excuse);
            }
            Err(failure) => (Verdict::Error, failure.to_string()),
        };
        Ruling::Broken(Breach { verdict, reason, required: None })
    }

    fn try_rule(
        &self,
        trial: &Trial,
        reference: &Result<Evaluation>,
        in_full: bool,
    ) -> Result<Ruling> {
        let Trial { spec, clips } = trial;
        let reference = reference.as_ref().map_err(|error| match error {
            Error::Refused(_) => error.clone(),
            _ => Error::Failed(format!("the reference failed: {error}")),
        })?;
        let scores = self.backend.run(spec, clips, None)?;
        let theirs = match self.baseline.map(|other| other.run(spec, clips, None)).transpose() {
            Err(excuse @ Error::Refused(_)) => return Ok(Ruling::Excused(excuse)),
            theirs => theirs?,
        };
        let claim = self.claim(trial, reference)?;
        let sites: Vec<Site> = reference.sites.iter().map(Site::from).collect();
        let judged = |place: &dyn Fn(&str, Option<usize>, f64) -> Placement| {
            let (values, frames) = (&reference.values, clips.frames().len());
            let reference =
                Reference { values, frames, sites: &sites, vacuous: reference.vacuous, place };
            let baseline = self.baseline.zip(theirs.as_ref());
            let baseline = baseline.map(|(other, scores)| Baseline { name: &other.name, scores });
            if baseline.is_some() || self.backend.outside().is_some() {
                return judge_shared(&scores, None, baseline, &reference);
            }
            let (values, claim) = (scores.values.clone(), claim.clone().unwrap_or_default());
            judge(Ok(&Answer { values, claim, repeatable: scores.repeatable }), Ok(&reference))
        };

        let mut judgement = judged(&|_, _, _| Placement::NoOracle);
        let unclaimed = claim.is_none().then(|| best_shown(&judgement, &scores, theirs.as_ref()));
        let required = self.required.or(unclaimed);
        let contract = Contract { required, ..Contract::default() };
        let admits_other_bits = contract.least(&judgement) >= Some(Verdict::Libm);
        if judgement.verdict == Verdict::Diverged && (in_full || admits_other_bits) {
            let oracle = OracleChoice::Auto.certify(spec, clips)?;
            judgement = judged(&|name, frame, value| {
                Placement::of(value, oracle.as_ref().and_then(|found| found.enclosure(name, frame)))
            });
        }
        Ok(match contract.standing(&judgement) {
            Standing::Broken => Ruling::Broken(Breach {
                verdict: judgement.verdict,
                reason: judgement.reason,
                required,
            }),
            _ => Ruling::Held,
        })
    }

    /// The claim that the backend makes about the reference's bits, if it makes one.
    fn claim(&self, trial: &Trial, reference: &Evaluation) -> Result<Option<Claim>> {
        Ok(match &self.backend.engine {
            _ if self.baseline.is_some() => None,
            Ok(Engine::Twins(twins)) => Some(guarded(|| twins.claim(&trial.spec))?),
            Ok(Engine::Definition(replay)) if replay.alterations.is_empty() => {
                Some(claim_of_definition(&reference.sites, replay.library))
            }
            _ => None,
        })
    }
}

/// A backend without a claim is held to the same bits, unless it shows no bits: only six decimals,
/// or only that its values are not finite.
fn best_shown(by_bits: &Judgement, scores: &Scores, baseline: Option<&Scores>) -> Verdict {
    let is_coarse =
        [Some(scores), baseline].iter().flatten().any(|s| s.precision != Precision::Full);
    if is_coarse || by_bits.verdict == Verdict::Bounded {
        Verdict::Bounded
    } else {
        Verdict::Identical
    }
}
