//! `unfinished.jsonl`: each study is added as it finishes, so that `--resume` loses at most one.
//! The first line says which sweep it is of, and the file goes when the run is published.

use std::collections::HashMap;
use std::fs::{self, File, TryLockError};
use std::io::{self, BufRead, BufReader, BufWriter, Read, Seek, Write};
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
        let mut kept = reader.read_until(b'\n', &mut line).map_err(failed)? as u64;
        let mut saved = HashMap::new();
        match serde_json::from_slice::<Header>(&line) {
            Err(_) if kept > 0 => return refuse(foreign),
            Ok(header) if resume && header.sweep != sweep => {
                return refuse(
                    "is of other arguments, another build or another machine: leave out --resume to start again",
                );
            }
            // A kill can tear the last line, which is dropped with anything after it.
            Ok(_) if resume && line.ends_with(b"\n") => {
                while let Some(entry) = read_entry(&mut reader).map_err(failed)? {
                    saved.insert(entry.study.index, entry);
                    kept = reader.stream_position().map_err(failed)?;
                }
            }
            _ => kept = 0,
        }
        file.set_len(kept).map_err(failed)?;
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
        let mut file = BufWriter::new(&self.file);
        let written = serde_json::to_writer(&mut file, entry).map_err(io::Error::from);
        let written = written.and_then(|()| writeln!(file)).and_then(|()| file.flush());
        written.map_err(|error| write_error(&self.path, error))
    }
}

/// The next line, if it is whole. It can be far larger than the study takes in memory.
fn read_entry(reader: &mut impl Read) -> io::Result<Option<Entry<InputRecord, Study>>> {
    let entry = match Entry::deserialize(&mut serde_json::Deserializer::from_reader(&mut *reader)) {
        Ok(entry) => entry,
        Err(error) if error.is_io() => return Err(error.into()),
        Err(_) => return Ok(None),
    };
    let mut end = [0];
    Ok((reader.read(&mut end)? == 1 && end == *b"\n").then_some(entry))
}
