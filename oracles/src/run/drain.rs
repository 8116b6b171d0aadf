//! Takes a run's scalars away after each frame, so that a long clip's do not pile up.

use std::mem;
use std::sync::Mutex;

use twinproof::{ClipPair, Format, PairVisitor, Result};

use super::{Run, Scalar, SiteLogs};

/// Is given each scalar in the order computed, with the sites as they stand after its frame.
pub type Sink<'a> = &'a mut (dyn FnMut(Scalar, &SiteLogs) + Send);

/// The clips that a definition is given, when its scalars go to a sink.
pub struct Draining<'a> {
    run: &'a Run,
    clips: &'a dyn ClipPair,
    sink: Mutex<Sink<'a>>,
}

impl<'a> Draining<'a> {
    pub fn new(run: &'a Run, clips: &'a dyn ClipPair, sink: Sink<'a>) -> Self {
        Self { run, clips, sink: Mutex::new(sink) }
    }

    pub fn drain(&self) {
        let scalars = mem::take(&mut self.run.record().scalars);
        let mut sink = self.sink.lock().expect("a sink panicked");
        scalars.into_iter().for_each(|scalar| sink(scalar, &self.run.sites));
    }
}

impl ClipPair for Draining<'_> {
    fn format(&self) -> Format {
        self.clips.format()
    }

    fn play(&self, visit: &mut PairVisitor<'_>) -> Result<()> {
        self.clips.play(&mut |reference, distorted| {
            visit(reference, distorted)?;
            self.drain();
            Ok(())
        })
    }
}
