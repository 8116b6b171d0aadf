//! Writes a pair of clips as Y4M files.

use std::io;
use std::path::Path;

use twinproof::{ClipPair, Error, Y4mWriter};

use super::write_atomically;

pub fn write_pair(clips: &dyn ClipPair, reference: &Path, distorted: &Path) -> io::Result<()> {
    write_atomically(reference, |reference| {
        write_atomically(distorted, |distorted| {
            let mut references = Y4mWriter::new(reference, clips.format())?;
            let mut distorteds = Y4mWriter::new(distorted, clips.format())?;
            let played = clips.play(&mut |reference, distorted| {
                let written =
                    references.write(reference).and_then(|()| distorteds.write(distorted));
                written.map_err(|error| Error::Failed(error.to_string()))
            });
            played.map_err(io::Error::other)?;
            references.finish().and(distorteds.finish()).map(drop)
        })
    })
}
