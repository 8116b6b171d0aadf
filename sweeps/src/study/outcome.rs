//! Runs one backend for a study.

use std::rc::Rc;

use twinproof::claim::Claim;
use twinproof::{Error, Result};

use super::Settings;
use super::replays::{Replayed, Replays};
use crate::backend::{Backend, Engine, Scores, evaluate};
use crate::guard::guarded;
use crate::verdict::claim_of_definition;

/// What a backend gave. A definition also shows its terms and sites.
pub struct Outcome {
    pub scores: Scores,
    /// Empty for an outside backend.
    pub claim: Claim,
    pub replayed: Option<Rc<Replayed>>,
}

impl Outcome {
    pub fn of(backend: &Backend, replays: &mut Replays, settings: &Settings) -> Result<Self> {
        let (spec, clips) = (replays.spec, replays.clips);
        let run = || backend.run(spec, clips, settings.repeats);
        match backend.engine.as_ref().map_err(Error::clone)? {
            Engine::Definition(replay) => {
                let replayed = replays.get(replay)?;
                let first = &replayed.evaluation;
                let mut scores = Scores::from(first.values.clone());
                for _ in 1..settings.repeats.unwrap_or(1) {
                    scores.repeatable &= evaluate(spec, clips, replay)?.values == first.values;
                }
                let claim = match replay.alterations.is_empty() {
                    true => claim_of_definition(&first.sites, replay.library),
                    false => Claim::default(),
                };
                Ok(Self { scores, claim, replayed: Some(replayed) })
            }
            Engine::Twins(twins) => {
                Ok(Self { scores: run()?, claim: guarded(|| twins.claim(spec))?, replayed: None })
            }
            Engine::Outside(outside) => match outside.log() {
                Some(log) if settings.features_by_default && !log.offers(spec, clips.format()) => {
                    Err(Error::Refused("the log does not have this feature".to_owned()))
                }
                _ => Ok(Self { scores: run()?, claim: Claim::default(), replayed: None }),
            },
        }
    }
}
