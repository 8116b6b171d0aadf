//! The interface of every backend: frames in, keyed values out.

use crate::trace::Trace;
use crate::{ClipPair, Error, Frame, Result, Values};

/// Computes one feature over one pair of clips.
pub trait Extractor: Send {
    /// Takes the next pair of frames.
    fn push(&mut self, reference: &Frame, distorted: &Frame) -> Result<()>;

    /// As [`Self::push`], and also returns this frame's intermediate terms. It changes no value.
    #[doc(hidden)]
    fn push_traced(&mut self, _reference: &Frame, _distorted: &Frame) -> Result<Trace> {
        Err(Error::Refused("this backend shows no intermediate terms".to_owned()))
    }

    /// Ends the clip and returns every value. Temporal features look ahead, so none is final earlier.
    fn finish(self: Box<Self>) -> Result<Values>;

    /// Pushes every frame of `clips`, then finishes.
    fn score(mut self: Box<Self>, clips: &dyn ClipPair) -> Result<Values> {
        clips.play(&mut |reference, distorted| self.push(reference, distorted))?;
        self.finish()
    }
}
