//! `libvmaf:PATH`: someone's shared library, through its C API, in a child process.

mod api;
mod child;
mod contents;
mod level;
mod protocol;
mod timing;

use std::path::{Path, PathBuf};
use std::process::Command;

use serde::de::DeserializeOwned;
use twinproof::{ClipPair, Error, Feature, Result, Spec};

pub use child::serve;
pub use level::Level;
pub use protocol::SUBCOMMAND;

use super::keys::twin_name;
use super::{Log, ordinary_clips};
use crate::backend::Failure;
use crate::backend::emulated;
use crate::backend::errand::{Errand, SentFormat, SentSpec};
use crate::backend::process::{Conditions, TimeLimit, scratch_folder};
use crate::base::text;
use contents::Contents;
use protocol::{Request, Scored, Task, Workload};

/// Unless `threads=` says otherwise, runs on the CPU take these in turn. People ship both.
const THREADS_IN_TURN: [usize; 2] = [0, 2];

/// A library as it was named.
#[derive(Debug, Clone)]
pub struct LibraryName {
    pub path: PathBuf,
    /// Without one, a gate judges each that the library has here, and all else takes the best.
    pub level: Option<Level>,
    pub threads: Option<usize>,
    /// What runs in place of the feature's usual extractor.
    pub extractor: Option<String>,
    pub limit: TimeLimit,
}

pub struct Library {
    name: LibraryName,
    /// The threads of its emulated device, if it has one.
    emulator: Option<usize>,
    pub contents: Contents,
    /// The features that `extractor=` gives.
    features_of_extractor: Vec<String>,
}

impl Library {
    /// Checks that the library loads, and has its level and any extractor that was named.
    pub fn open(name: LibraryName, emulator: Option<usize>) -> Result<Self> {
        let mut library = Self {
            name,
            emulator,
            contents: Contents::default(),
            features_of_extractor: Vec::new(),
        };
        if !library.level().runs_here() {
            let level = library.level().name();
            return Err(Error::Unavailable(format!("this processor has no {level}")));
        }
        library.contents = library.ask_aside(Task::Probe, None, |_| {})?;
        if let Some(extractor) = &library.name.extractor {
            library.features_of_extractor = library.identify(extractor)?;
        }
        Ok(library)
    }

    /// The features that `extractor` gives, as its keys show.
    fn identify(&self, extractor: &str) -> Result<Vec<String>> {
        let (clips, plain) = (ordinary_clips()?, Spec::new(Feature::Psnr));
        let frames = clips.frames().len();
        let task = Task::Identify(self.work(&[plain], &clips, frames, 0));
        match self.ask_aside(task, Some((&clips, frames)), |_| {}) {
            Err(Failure::Lacks(reason)) => Err(Error::Input(format!(
                "{reason}: it has {}",
                text::list(&self.contents.extractors)
            ))),
            Ok(features) if Vec::is_empty(&features) => Err(Error::Input(format!(
                "the extractor `{extractor}` gives no key of any feature in `sweep list features`"
            ))),
            answer => Ok(text::distinct(answer?)),
        }
    }

    pub fn level(&self) -> Level {
        self.name.level.unwrap_or(Level::Native)
    }

    /// A twin is asked for by its own name, so that no CPU extractor can stand in for it.
    pub fn extractor(&self, feature: Feature) -> String {
        let backend = if self.level() == Level::Cuda { "cuda" } else { "cpu" };
        self.name.extractor.clone().unwrap_or_else(|| twin_name(feature, backend))
    }

    /// Whether the runs of a cell differ in their threads.
    pub fn varies_threads(&self) -> bool {
        self.name.threads.is_none() && self.level() != Level::Cuda
    }

    /// The values of one run, with the heap filled and the threads chosen as its number says.
    pub fn log(
        &self,
        spec: &Spec,
        clips: &dyn ClipPair,
        frames: usize,
        conditions: Conditions,
    ) -> Result<Log, Failure> {
        self.check_feature(spec.feature())?;
        let in_turn =
            self.varies_threads().then(|| THREADS_IN_TURN[conditions.run % THREADS_IN_TURN.len()]);
        let threads = self.name.threads.or(in_turn).unwrap_or(0);
        let task = Task::Score(self.work(std::slice::from_ref(spec), clips, frames, threads));
        let (folder, fill) = (scratch_folder()?, |child: &mut _| conditions.apply(child));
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
        pageable: bool,
    ) -> Result<f64, Failure> {
        specs.iter().try_for_each(|spec| self.check_feature(spec.feature()))?;
        let threads = self.name.threads.unwrap_or(threads);
        let task = Task::Time { work: self.work(specs, clips, frames, threads), pageable };
        // With glibc's defaults the clock would also run while each freed picture is unmapped.
        let keep_memory = |command: &mut Command| {
            command
                .env("MALLOC_MMAP_MAX_", "0")
                .env("MALLOC_TRIM_THRESHOLD_", (1u64 << 40).to_string());
        };
        // Warming up takes frames of its own.
        let allowance = Some((clips, specs.len() * (2 * frames + 6 * threads)));
        self.ask_aside(task, allowance, keep_memory)
    }

    fn check_feature(&self, feature: Feature) -> Result<(), Failure> {
        let given = &self.features_of_extractor;
        match &self.name.extractor {
            Some(extractor) if !given.iter().any(|name| name == feature.name()) => {
                Err(Failure::Lacks(format!("`{extractor}` gives {}", text::list(given))))
            }
            _ => Ok(()),
        }
    }

    fn work(
        &self,
        specs: &[Spec],
        clips: &dyn ClipPair,
        frames: usize,
        threads: usize,
    ) -> Workload {
        let named = |spec: &Spec| (self.extractor(spec.feature()), SentSpec::new(spec));
        let (extractors, format) =
            (specs.iter().map(named).collect(), SentFormat::new(clips.format()));
        Workload { extractors, frames, threads, format }
    }

    /// Runs the child. `input` is the clips, with the number of frames to allow time for.
    fn ask<T: DeserializeOwned>(
        &self,
        folder: &Path,
        task: Task,
        input: Option<(&dyn ClipPair, usize)>,
        prepare: impl FnOnce(&mut Command),
    ) -> Result<T, Failure> {
        let request = Request { library: self.name.path.clone(), level: self.level(), task };
        let limit = match input {
            Some((clips, frames)) => self.name.limit.for_clips(clips.format(), frames),
            None => self.name.limit.to_start(),
        };
        let clips = input.map(|(clips, _)| clips);
        Errand { subcommand: SUBCOMMAND, folder, clips, limit }.ask(&request, prepare)
    }

    /// For work that judges nothing, and so needs only that the device is there.
    fn ask_aside<T: DeserializeOwned>(
        &self,
        task: Task,
        input: Option<(&dyn ClipPair, usize)>,
        prepare: impl FnOnce(&mut Command),
    ) -> Result<T, Failure> {
        let device = self.emulator.map(emulated::plain_session).transpose()?;
        self.ask(scratch_folder()?.path(), task, input, |command| {
            device.iter().for_each(|device| device.attach(command));
            prepare(command);
        })
    }
}
