//! `unfinished.jsonl`: each study is added as it finishes, so that `--resume` loses at most one.
//! The first line says which sweep it is of, and the file goes when the run is published.

use std::collections::HashMap;
use std::fs::{self, File, TryLockError};
use std::io::{self, BufRead, BufReader, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use twinproof::{Error, Result};

use super::write_error;
use crate::provenance::{FORMAT_VERSION, InputRecord};
use crate::record::Study;

const NAME: &str = "unfinished.jsonl";

#[derive(Serialize, Deserialize)]
struct Header {
    format_version: u32,
    sweep: String,
}

#[derive(Serialize, Deserialize)]
struct Entry<I, S> {
    input: I,
    study: S,
}

pub struct Journal {
    path: PathBuf,
    file: File,
    saved: HashMap<usize, Entry<InputRecord, Study>>,
}

impl Journal {
    /// `sweep` is a hash of all that decides the cells, apart from the frames.
    pub fn open(folder: &Path, sweep: String, resume: bool) -> Result<Self> {
        let path = folder.join(NAME);
        let refuse = |why: &str| Err(Error::Usage(format!("{} {why}", path.display())));
        let failed = |error| write_error(&path, error);
        let foreign = "is not from an earlier sweep: move it, or choose another --out";
        if fs::symlink_metadata(&path).is_ok_and(|found| !found.is_file()) {
            return refuse(foreign);
        }
        let file =
            File::options().read(true).append(true).create(true).open(&path).map_err(failed)?;
        // A file system without locks is no reason not to run.
        if let Err(TryLockError::WouldBlock) = file.try_lock() {
            return refuse("is in use by another sweep: give each its own --out");
        }

        let (mut reader, mut line) = (BufReader::new(&file), Vec::new());
        let mut kept = reader.read_until(b'\n', &mut line).map_err(failed)?;
        let mut saved = HashMap::new();
        match serde_json::from_slice::<Header>(&line) {
            Err(_) if kept > 0 => return refuse(foreign),
            Ok(header) if resume && header.sweep != sweep => {
                return refuse(
                    "is of other arguments, another build or another machine: leave out --resume to start again",
                );
            }
            // A kill can tear the last line, which is dropped with anything after it.
            Ok(_) if resume && line.ends_with(b"\n") => loop {
                line.clear();
                reader.read_until(b'\n', &mut line).map_err(failed)?;
                match serde_json::from_slice::<Entry<InputRecord, Study>>(&line) {
                    Ok(entry) if line.ends_with(b"\n") => saved.insert(entry.study.index, entry),
                    _ => break,
                };
                kept += line.len();
            },
            _ => kept = 0,
        }
        file.set_len(kept as u64).map_err(failed)?;
        let mut journal = Self { path, file, saved };
        if kept == 0 {
            journal.append(&Header { format_version: FORMAT_VERSION, sweep })?;
        }
        Ok(journal)
    }

    pub fn saved_studies(&self) -> usize {
        self.saved.len()
    }

    /// The saved study at `index`, if it was of these frames.
    pub fn take(&mut self, index: usize, input: &InputRecord) -> Option<Study> {
        let entry = self.saved.remove(&index)?;
        (entry.input.content() == input.content()).then_some(entry.study)
    }

    pub fn save(&mut self, input: &InputRecord, study: &Study) -> Result<()> {
        self.append(&Entry { input, study })
    }

    pub fn finish(self) -> Result<()> {
        fs::remove_file(&self.path).map_err(|error| write_error(&self.path, error))
    }

    fn append(&mut self, entry: &impl Serialize) -> Result<()> {
        let line = serde_json::to_string(entry).map_err(io::Error::from);
        let written = line.and_then(|line| self.file.write_all((line + "\n").as_bytes()));
        written.map_err(|error| write_error(&self.path, error))
    }
}
