//! A reference clip and its distorted partner, which can be played any number of times.

use crate::{Error, Format, Frame, Result};

/// Called with each reference frame and its distorted frame. An error stops the play.
pub type PairVisitor<'a> = dyn FnMut(&Frame, &Frame) -> Result<()> + 'a;

/// Two clips of one format and length, with at least one frame.
pub trait ClipPair: Send + Sync {
    /// The format of every frame.
    fn format(&self) -> Format;

    /// Visits the frames in order, holding only one pair at a time.
    fn play(&self, visit: &mut PairVisitor<'_>) -> Result<()>;
}

/// A pair of clips held in memory.
#[derive(Debug, Clone)]
pub struct MemoryPair {
    frames: Vec<(Frame, Frame)>,
}

impl MemoryPair {
    /// From (reference, distorted) frames, which must share one format.
    pub fn new(frames: Vec<(Frame, Frame)>) -> Result<Self> {
        let Some((first, _)) = frames.first() else {
            return Err(Error::Input("a clip needs at least one frame".to_owned()));
        };
        let format = first.format();
        match frames.iter().flat_map(|(a, b)| [a.format(), b.format()]).find(|f| *f != format) {
            Some(other) => Err(Error::Input(format!("a {format} clip holds a {other} frame"))),
            None => Ok(Self { frames }),
        }
    }

    /// Plays `clips` once and keeps every frame.
    pub fn load(clips: &dyn ClipPair) -> Result<Self> {
        let mut frames = Vec::new();
        clips.play(&mut |reference, distorted| {
            frames.push((reference.clone(), distorted.clone()));
            Ok(())
        })?;
        Self::new(frames)
    }

    /// The (reference, distorted) frames.
    pub fn frames(&self) -> &[(Frame, Frame)] {
        &self.frames
    }
}

impl ClipPair for MemoryPair {
    fn format(&self) -> Format {
        self.frames[0].0.format()
    }

    fn play(&self, visit: &mut PairVisitor<'_>) -> Result<()> {
        self.frames.iter().try_for_each(|(reference, distorted)| visit(reference, distorted))
    }
}
