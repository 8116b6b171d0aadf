//! Other people's builds of libvmaf. Each way to reach one ends in a [`Log`], from which a spec's
//! keys are picked.

mod departures;
mod keys;
mod log;
mod name;

use std::sync::Arc;

use twinproof::claim::Claim;
use twinproof::{ClipPair, Feature, Result, Spec};

pub use departures::departure;
pub use log::Log;
pub use name::{FORMS, OutsideName};

use super::Scores;
use name::Target;

pub struct Outside {
    source: Source,
    /// What a plan says of this build's twins. Nothing but the premises can be checked.
    asserted: Vec<(Feature, Claim)>,
}

enum Source {
    Log(Arc<Log>),
}

impl Outside {
    pub(super) fn open(name: &OutsideName) -> Result<Self> {
        let source = match &name.target {
            Target::Log(log) => Source::Log(Arc::clone(log)),
        };
        Ok(Self { source, asserted: Vec::new() })
    }

    /// Takes `claim` on trust for this build's twin of `feature`.
    #[allow(dead_code)]
    pub fn assert_claim(&mut self, feature: Feature, claim: Claim) {
        self.asserted.insert(0, (feature, claim));
    }

    pub fn asserted_claim(&self, feature: Feature) -> Option<&Claim> {
        self.asserted.iter().find(|(known, _)| *known == feature).map(|(_, claim)| claim)
    }

    /// The log, if this is one. It cannot be run on other clips.
    pub fn log(&self) -> Option<&Log> {
        match &self.source {
            Source::Log(log) => Some(log),
        }
    }

    pub(super) fn describe(&self) -> Vec<(String, String)> {
        match &self.source {
            Source::Log(log) => log.describe(),
        }
    }

    pub(super) fn run(
        &self,
        spec: &Spec,
        clips: &dyn ClipPair,
        _: Option<usize>,
    ) -> Result<Scores> {
        spec.check(clips.format())?;
        match &self.source {
            Source::Log(log) => log.scores(spec, clips.format(), count_frames(clips)?),
        }
    }
}

fn count_frames(clips: &dyn ClipPair) -> Result<usize> {
    let mut frames = 0;
    clips.play(&mut |_, _| {
        frames += 1;
        Ok(())
    })?;
    Ok(frames)
}
