//! The evaluations of one definition on one pair of clips, each done at most once.

use std::rc::Rc;

use twinproof::{ClipPair, Result, Spec};
use twinproof_oracles::{Evaluation, Replay};

use crate::backend::evaluate;

pub struct Replays<'a> {
    pub spec: &'a Spec,
    pub clips: &'a dyn ClipPair,
    done: Vec<(Replay, Result<Rc<Evaluation>>)>,
}

impl<'a> Replays<'a> {
    pub fn new(spec: &'a Spec, clips: &'a dyn ClipPair) -> Self {
        Self { spec, clips, done: Vec::new() }
    }

    pub fn get(&mut self, replay: &Replay) -> Result<Rc<Evaluation>> {
        if let Some((_, result)) = self.done.iter().find(|(known, _)| known == replay) {
            return result.clone();
        }
        let result = evaluate(self.spec, self.clips, replay).map(Rc::new);
        self.done.push((replay.clone(), result.clone()));
        result
    }
}
