//! One run of a definition: the sites that it passes through, and the terms that it records.
//!
//! A site is named by a string such as `"gain.div"`, without scale or plane numbers. The name stands
//! for one kind of operation, however many times and places it is used.

mod altered;
mod border;
mod drain;
mod filter;
mod floats;
mod integers;
mod library;
mod outputs;
mod plane;
mod record;
mod recurrence;
mod row_sites;
mod site_log;
mod sum;
mod wide;

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use twinproof::{ClipPair, Frame, Key, Result};

pub use border::{Border, Edge};
pub use drain::{Draining, Sink};
pub use integers::At;
pub use outputs::Outputs;
pub use plane::{Plane, each_row};
pub use record::{Record, Recorded, Rows, Scalar};
pub use recurrence::RecursiveFilter;
pub use row_sites::RowSites;
pub use site_log::SiteLogs;
pub use sum::Sum;

use crate::{Library, Replay};

pub struct Run {
    replay: Replay,
    keys: Vec<Key>,
    frame: AtomicUsize,
    /// Cleared by the first library call that a correctly rounded library would answer otherwise.
    agrees_with_correct_library: AtomicBool,
    sites: SiteLogs,
    record: Mutex<Record>,
}

impl Run {
    pub fn new(keys: Vec<Key>, replay: Replay) -> Self {
        // Other replays do not pay for the check.
        let is_reference =
            replay.library == Library::Host && !replay.softfloat && !replay.is_altered();
        Self {
            keys,
            frame: AtomicUsize::new(0),
            agrees_with_correct_library: is_reference.into(),
            sites: SiteLogs::new(&replay),
            replay,
            record: Mutex::default(),
        }
    }

    /// Visits each (reference, distorted) pair. Terms recorded meanwhile belong to that frame.
    pub fn each_frame(
        &self,
        clips: &dyn ClipPair,
        mut visit: impl FnMut(&Frame, &Frame),
    ) -> Result<()> {
        clips.play(&mut |reference, distorted| {
            self.record().frames += 1;
            visit(reference, distorted);
            self.frame.fetch_add(1, Relaxed);
            Ok(())
        })
    }

    /// The index of the current frame, or after [`Self::each_frame`] the number of frames.
    pub fn frame(&self) -> usize {
        self.frame.load(Relaxed)
    }

    pub fn into_parts(self) -> (Record, SiteLogs) {
        let agrees_with_correct_library = self.agrees_with_correct_library();
        let record = self.record.into_inner().expect("a definition panicked");
        (Record { agrees_with_correct_library, ..record }, self.sites)
    }
}
