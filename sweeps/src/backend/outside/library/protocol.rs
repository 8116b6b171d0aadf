//! What passes between the sweep and the child that loads a library.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::Level;
use crate::backend::errand::{SentFormat, SentSpec};

pub const SUBCOMMAND: &str = "--run-libvmaf";
pub const LOG: &str = "log.xml";

#[derive(Serialize, Deserialize)]
pub struct Request {
    pub library: PathBuf,
    pub level: Level,
    pub task: Task,
}

#[derive(Serialize, Deserialize)]
pub enum Task {
    /// Checks that the level can run. The reply is the library's contents.
    Probe,
    /// The reply is the names of the features that an extractor gives.
    Identify(Workload),
    /// The reply is [`Scored`].
    Score(Workload),
    /// The reply is milliseconds a frame.
    Time { work: Workload, pageable: bool },
}

#[derive(Serialize, Deserialize)]
pub struct Workload {
    /// Each one's name, and what it is to compute.
    pub extractors: Vec<(String, SentSpec)>,
    pub frames: usize,
    /// The library's workers. With none it runs on the caller's thread.
    pub threads: usize,
    pub format: SentFormat,
}

#[derive(Serialize, Deserialize)]
pub struct Scored {
    /// Each frame's values, under the keys of a log.
    pub frames: Vec<Vec<(String, f64)>>,
    /// The library wrote [`LOG`], and printed every bit in it.
    pub log_is_full: bool,
}
