//! What passes between the sweep and the child that loads a library. Both are this program, and
//! the files last for one call. Frames go to the child's standard input, as in a raw file.

use std::fs;
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use twinproof::{Error, Format, Result, Spec};

use super::Level;
use crate::backend::outside::process::scratch_error;

/// The hidden subcommand. Its one argument is the folder that holds these files.
pub const SUBCOMMAND: &str = "--run-libvmaf";
pub const REQUEST: &str = "request";
pub const REPLY: &str = "reply";
pub const LOG: &str = "log.xml";

#[derive(Serialize, Deserialize)]
pub struct Request {
    pub library: PathBuf,
    pub level: Level,
    pub task: Task,
}

#[derive(Serialize, Deserialize)]
pub enum Task {
    /// Checks that the level can run. The reply is the library's version.
    Probe,
    /// The reply is [`Scored`].
    Score(Work),
    /// The reply is milliseconds a frame.
    Time { work: Work, threads: usize },
}

#[derive(Serialize, Deserialize)]
pub struct Work {
    pub specs: Vec<String>,
    pub frames: usize,
    format: (usize, usize, String, u32),
}

#[derive(Serialize, Deserialize)]
pub struct Scored {
    /// Each frame's values, under the keys of a log.
    pub frames: Vec<Vec<(String, f64)>>,
    /// The library wrote [`LOG`], and printed every bit in it.
    pub log_is_full: bool,
}

#[derive(Serialize, Deserialize)]
pub enum Failure {
    Input(String),
    Refused(String),
    Unavailable(String),
    Failed(String),
}

impl Work {
    pub fn new(specs: &[Spec], format: Format, frames: usize) -> Self {
        let layout = format.layout().name().to_owned();
        let specs = specs.iter().map(Spec::to_string).collect();
        Self { specs, frames, format: (format.width(), format.height(), layout, format.depth()) }
    }

    pub fn format(&self) -> Result<Format> {
        let (width, height, layout, depth) = &self.format;
        Format::new(*width, *height, layout.parse()?, *depth)
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        match error {
            Error::Input(why) => Self::Input(why),
            Error::Refused(why) => Self::Refused(why),
            Error::Unavailable(why) => Self::Unavailable(why),
            other => Self::Failed(other.to_string()),
        }
    }
}

pub fn write(path: &Path, message: &impl Serialize) -> Result<()> {
    let bytes = postcard::to_stdvec(message).map_err(std::io::Error::other);
    bytes.and_then(|bytes| fs::write(path, bytes)).map_err(scratch_error)
}

pub fn read<T: DeserializeOwned>(path: &Path) -> Option<T> {
    postcard::from_bytes(&fs::read(path).ok()?).ok()
}
