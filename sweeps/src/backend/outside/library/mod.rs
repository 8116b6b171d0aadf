//! `libvmaf:PATH`: someone's shared library, through its C API, in a child process.

mod api;
mod child;
mod protocol;
mod timing;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use twinproof::{ClipPair, Error, Result, Spec};

pub use child::serve;
pub use protocol::SUBCOMMAND;

use super::Log;
use super::process::{self, TimeLimit, scratch_folder};
use protocol::{Failure, Request, Scored, Task, Work};

/// The code that the library may use.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Level {
    Scalar,
    Avx2,
    /// The best that the processor has.
    Native,
    Cuda,
}

impl Level {
    pub const NAMED: [(&str, Self); 4] = [
        ("scalar", Self::Scalar),
        ("avx2", Self::Avx2),
        ("native", Self::Native),
        ("cuda", Self::Cuda),
    ];
}

#[derive(Debug, Clone)]
pub struct Library {
    pub path: PathBuf,
    pub level: Level,
    pub limit: TimeLimit,
}

impl Library {
    /// Checks that the library loads and has its level here, and gives its version.
    pub fn probe(&self) -> Result<Option<String>> {
        if self.level == Level::Avx2 && !has_avx2() {
            return Err(Error::Unavailable("this processor has no AVX2".to_owned()));
        }
        let folder = scratch_folder()?;
        self.ask(folder.path(), Task::Probe, None, |_| {})
    }

    /// The values of one run, with the heap filled as its number says.
    pub fn log(&self, spec: &Spec, clips: &dyn ClipPair, frames: usize, run: usize) -> Result<Log> {
        let folder = scratch_folder()?;
        let task = Task::Score(Work::new(std::slice::from_ref(spec), clips.format(), frames));
        let fill = |command: &mut Command| process::fill_heap(command, run);
        let scored: Scored = self.ask(folder.path(), task, Some((clips, frames)), fill)?;

        let mut log = Log::default();
        for (frame, values) in scored.frames.into_iter().enumerate() {
            log.push(frame, values).map_err(Error::Failed)?;
        }
        // The API cannot list its keys, nor give a value for the whole clip.
        if let Ok(written) = Log::read(&folder.path().join(protocol::LOG), "of the library") {
            log.complete_from(written, scored.log_is_full);
        }
        Ok(log)
    }

    /// Milliseconds a frame inside the library, with all the features in one context.
    pub fn time(
        &self,
        specs: &[Spec],
        clips: &dyn ClipPair,
        frames: usize,
        threads: usize,
    ) -> Result<f64> {
        let work = Work::new(specs, clips.format(), frames);
        // With glibc's defaults the clock would also run while each freed picture is unmapped.
        let keep_memory = |command: &mut Command| {
            command
                .env("MALLOC_MMAP_MAX_", "0")
                .env("MALLOC_TRIM_THRESHOLD_", (1u64 << 40).to_string());
        };
        // Warming up takes frames of its own.
        let allowance = Some((clips, specs.len() * (2 * frames + 6 * threads)));
        self.ask(scratch_folder()?.path(), Task::Time { work, threads }, allowance, keep_memory)
    }

    /// Runs the child. `input` is the clips, with the number of frames to allow time for.
    fn ask<T: DeserializeOwned>(
        &self,
        folder: &Path,
        task: Task,
        input: Option<(&dyn ClipPair, usize)>,
        prepare: impl FnOnce(&mut Command),
    ) -> Result<T> {
        let request = Request { library: self.path.clone(), level: self.level, task };
        protocol::write(&folder.join(protocol::REQUEST), &request)?;
        let mut command = Command::new(this_program()?);
        prepare(command.arg(SUBCOMMAND).arg(folder));
        let limit = match input {
            Some((clips, frames)) => self.limit.for_clips(clips.format(), frames),
            None => self.limit.to_start(),
        };
        let ended = process::run(command, limit, |mut pipe| {
            // A child that stops reading has a reason of its own to give.
            let _ = input.map(|(clips, _)| {
                clips.play(&mut |reference, distorted| {
                    let mut send = |frame: &twinproof::Frame| pipe.write_all(&frame.to_bytes());
                    let sent = send(reference).and_then(|()| send(distorted));
                    sent.map_err(process::scratch_error)
                })
            });
        })?;
        match protocol::read(&folder.join(protocol::REPLY)).filter(|_| ended.status.success()) {
            Some(Ok(reply)) => Ok(reply),
            Some(Err(Failure::Input(why))) => Err(Error::Input(why)),
            Some(Err(Failure::Refused(why))) => Err(Error::Refused(ended.quoting(&why))),
            Some(Err(Failure::Unavailable(why))) => Err(Error::Unavailable(ended.quoting(&why))),
            Some(Err(Failure::Failed(why))) => Err(Error::Failed(ended.quoting(&why))),
            None => Err(ended.failure()),
        }
    }
}

fn this_program() -> Result<PathBuf> {
    std::env::current_exe()
        .map_err(|error| Error::Failed(format!("cannot find the sweep's own program: {error}")))
}

fn has_avx2() -> bool {
    #[cfg(target_arch = "x86_64")]
    return is_x86_feature_detected!("avx2");
    #[cfg(not(target_arch = "x86_64"))]
    false
}
