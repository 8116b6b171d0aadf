//! `run.json` and `studies.jsonl`, which are all that a run's other files are made from.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, BufReader};
use std::path::Path;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use twinproof::{Error, Result};

use super::{Run, Study};
use crate::model::Impact;
use crate::provenance::{FORMAT_VERSION, Provenance};

pub const MANIFEST: &str = "run.json";
pub const STUDIES: &str = "studies.jsonl";

#[derive(Serialize, Deserialize)]
pub struct Manifest {
    #[serde(flatten)]
    pub provenance: Provenance,
    /// The sweeps that were merged.
    pub runs: Vec<Provenance>,
    pub conclusions: Vec<String>,
    /// The lines of `studies.jsonl`, so that a file that was cut short cannot pass for the run.
    pub studies: usize,
    pub model: Option<Impact>,
    pub files: Vec<String>,
}

#[derive(Deserialize)]
struct Version {
    format_version: u32,
}

impl Manifest {
    pub fn read(folder: &Path) -> Result<Self> {
        let path = folder.join(MANIFEST);
        match parse::<Version>(&path)?.format_version {
            1..=FORMAT_VERSION => parse(&path),
            other => Err(unreadable(
                &path,
                format!(
                    "it has format version {other}, and this release reads up to {FORMAT_VERSION}"
                ),
            )),
        }
    }
}

impl Run {
    pub fn load(folder: &Path) -> Result<Self> {
        let Manifest { provenance, runs, studies: count, model, files, .. } =
            Manifest::read(folder)?;
        if !files.iter().any(|name| name == STUDIES) {
            return Err(unreadable(
                folder,
                format!("it was written with --brief, without {STUDIES}"),
            ));
        }
        let path = folder.join(STUDIES);
        let lines = serde_json::Deserializer::from_reader(open(&path)?).into_iter();
        let studies: Vec<Study> =
            lines.collect::<Result<_, _>>().map_err(|error| unreadable(&path, error))?;
        if studies.len() != count {
            return Err(unreadable(&path, format!("it has {} of {count} studies", studies.len())));
        }
        let run = Self::new(provenance, runs, studies, model);
        let is_known = |study: &Study| study.run < run.sweeps().len() && run.input(study).is_some();
        match run.studies.iter().all(is_known) {
            true => Ok(run),
            false => Err(unreadable(&path, format!("it does not belong with this {MANIFEST}"))),
        }
    }
}

/// Only a plain file is opened: a pipe would wait for ever.
pub(super) fn open(path: &Path) -> Result<BufReader<File>> {
    let file = path.metadata().and_then(|about| match about.is_file() {
        true => File::open(path),
        false => Err(io::Error::other("it is not a file")),
    });
    file.map(BufReader::new).map_err(|error| unreadable(path, error))
}

fn parse<T: DeserializeOwned>(path: &Path) -> Result<T> {
    serde_json::from_reader(open(path)?).map_err(|error| unreadable(path, error))
}

pub(super) fn unreadable(path: &Path, why: impl Display) -> Error {
    Error::Input(format!("cannot read {}: {why}", path.display()))
}
