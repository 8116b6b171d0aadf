//! Two files, read in step.

use std::path::PathBuf;

use super::Reader;
use crate::{ClipPair, Error, Format, Frame, PairVisitor, Result};

/// A reference and a distorted file, Y4M or raw, which are opened anew for each play.
#[derive(Debug, Clone)]
pub struct FilePair {
    reference: PathBuf,
    distorted: PathBuf,
    raw_format: Option<Format>,
    format: Format,
    frame_limit: Option<usize>,
}

impl FilePair {
    /// Checks that both files open and share a format. Raw files need `raw_format`.
    pub fn open(
        reference: impl Into<PathBuf>,
        distorted: impl Into<PathBuf>,
        raw_format: Option<Format>,
    ) -> Result<Self> {
        let (reference, distorted) = (reference.into(), distorted.into());
        let format = Reader::open(&reference, raw_format)?.format();
        let pair = Self { reference, distorted, raw_format, format, frame_limit: None };
        pair.readers()?;
        Ok(pair)
    }

    /// Plays at most the first `frames` frames, so that the clips may differ in length after them.
    pub fn with_frame_limit(self, frames: usize) -> Self {
        Self { frame_limit: Some(frames), ..self }
    }

    fn readers(&self) -> Result<[Reader; 2]> {
        let reference = Reader::open(&self.reference, self.raw_format)?;
        let distorted = Reader::open(&self.distorted, self.raw_format)?;
        if reference.format() != distorted.format() {
            return Err(Error::Input(format!(
                "the clips do not match: {} is {}, but {} is {}",
                self.reference.display(),
                reference.format(),
                self.distorted.display(),
                distorted.format()
            )));
        }
        Ok([reference, distorted])
    }
}

impl ClipPair for FilePair {
    fn format(&self) -> Format {
        self.format
    }

    fn play(&self, visit: &mut PairVisitor<'_>) -> Result<()> {
        let [mut references, mut distorteds] = self.readers()?;
        let (mut reference, mut distorted) = (Frame::default(), Frame::default());
        let mut played = 0;
        while self.frame_limit != Some(played) {
            let more =
                (references.read_into(&mut reference)?, distorteds.read_into(&mut distorted)?);
            let (shorter, longer) = match more {
                (true, true) => {
                    visit(&reference, &distorted)?;
                    played += 1;
                    continue;
                }
                (false, false) => break,
                (false, true) => (&self.reference, &self.distorted),
                (true, false) => (&self.distorted, &self.reference),
            };
            return Err(Error::Input(format!(
                "the clips differ in length: {} ends after {played} frames, and {} goes on; \
                 a frame limit (--frames) takes a common prefix",
                shorter.display(),
                longer.display()
            )));
        }
        if played == 0 {
            return Err(Error::Input(format!(
                "{}: the clip has no frames",
                self.reference.display()
            )));
        }
        Ok(())
    }
}
