//! Other people's builds of libvmaf. Each way to reach one ends in a [`Log`], from which a spec's
//! keys are picked.

mod command;
mod departures;
mod hosted;
mod keys;
mod library;
mod loads;
mod log;
mod name;

use std::path::Path;
use std::sync::Arc;

use twinproof::claim::Claim;
use twinproof::{ClipPair, Error, Feature, Format, Key, Layout, MemoryPair, Result, Spec};
use twinproof_emulator::{Choices, Session};
use twinproof_fixtures::sketch::Sketch;
use twinproof_oracles::Freedom;

pub use departures::departure;
pub use keys::{debug_terms, with_debug};
pub use library::{SUBCOMMAND as CHILD_SUBCOMMAND, serve as serve_as_child};
pub use log::Log;
pub use name::{FORMS, OutsideName, declaration, parts as outside_parts};

use super::errand::count_frames;
use super::process::Conditions;
use super::{Failure, Scores, emulated};
use crate::base::text;
use command::{AnyCommand, Ffmpeg, Stage, Vmaf};
use hosted::Hosted;
use library::Library;
use name::Target;

/// One for each fill of the heap.
const DEFAULT_RUNS: usize = 2;
/// The least multiple of 32 that is inside every feature's domain.
const ORDINARY_SIDE: usize = 224;

pub struct Outside {
    name: OutsideName,
    source: Source,
    /// For `run.json`.
    facts: Vec<(&'static str, String)>,
    /// Those of `sweep bench`, and of an emulated device.
    threads: usize,
    /// What a plan says of this build's twins. Nothing but the premises can be checked.
    asserted: Vec<(Feature, Claim)>,
}

enum Source {
    Library(Library),
    Vmaf(Vmaf),
    Ffmpeg(Ffmpeg),
    Any(AnyCommand),
    Hosted(Hosted),
    Log(Arc<Log>),
}

impl Outside {
    pub(super) fn open(name: &OutsideName, threads: usize) -> Result<Self> {
        let mut facts = name.build_facts().unwrap_or_default();
        let source = match name.target.clone() {
            Target::Library(library) => {
                let library = Library::open(library, name.is_emulated().then_some(threads))?;
                facts.extend(library.contents.version.clone().map(|version| ("version", version)));
                Source::Library(library)
            }
            Target::Vmaf(program, backend) => Source::Vmaf(Vmaf::new(program, backend)),
            Target::Ffmpeg(program) => Source::Ffmpeg(Ffmpeg::open(program.unless_old_ffmpeg()?)?),
            Target::Any(command) => Source::Any(command),
            Target::Hosted => Source::Hosted(Hosted::open()?),
            Target::Log(log) => {
                facts = log.facts();
                Source::Log(log)
            }
        };
        Ok(Self { name: name.clone(), source, facts, threads, asserted: Vec::new() })
    }

    pub(super) fn open_levels(&self) -> Option<Vec<OutsideName>> {
        self.name.open_levels()
    }

    /// Whether its files are no longer those that it was opened with.
    pub fn was_rebuilt(&self) -> bool {
        let now = self.name.build_facts();
        now.is_some_and(|now| now.is_empty() || !self.facts.starts_with(&now))
    }

    /// The names of all the extractors of a library.
    pub fn extractors(&self) -> &[String] {
        self.library().map_or(&[], |library| &library.contents.extractors)
    }

    /// The one of them that runs `feature`.
    pub fn extractor(&self, feature: Feature) -> Option<String> {
        self.library().map(|library| library.extractor(feature))
    }

    fn library(&self) -> Option<&Library> {
        match &self.source {
            Source::Library(library) => Some(library),
            _ => None,
        }
    }

    /// Takes `claim` on trust for this build's twin of `feature`.
    pub fn assert_claim(&mut self, feature: Feature, claim: Claim) {
        self.asserted.insert(0, (feature, claim));
    }

    pub fn asserted_claim(&self, feature: Feature) -> Option<&Claim> {
        self.asserted.iter().find(|(known, _)| *known == feature).map(|(_, claim)| claim)
    }

    pub(super) fn freedom(&self) -> Freedom {
        self.name.freedom
    }

    /// The folder of `trace=`, or of the planes that a function last returned.
    pub fn dumps(&self) -> Option<&Path> {
        match &self.source {
            Source::Hosted(function) => function.dumps(),
            _ => self.name.dumps.as_deref(),
        }
    }

    /// Whether `explain` may give it other clips. It would write their dumps over the user's.
    pub fn may_run_again(&self) -> bool {
        self.log().is_none() && self.dumps().is_none()
    }

    pub(super) fn is_emulated(&self) -> bool {
        self.name.is_emulated()
    }

    /// The log, if this is one. It cannot be run on other clips.
    pub fn log(&self) -> Option<&Log> {
        match &self.source {
            Source::Log(log) => Some(log),
            _ => None,
        }
    }

    /// The version that the build states. A command is run for it.
    pub fn version(&self) -> Result<Option<String>> {
        match &self.source {
            Source::Vmaf(vmaf) => vmaf.version(),
            Source::Ffmpeg(ffmpeg) => ffmpeg.version(),
            _ => Ok(self.facts.iter().find(|fact| fact.0 == "version").map(|fact| fact.1.clone())),
        }
    }

    /// Milliseconds a frame, for the features together.
    pub fn time(&self, specs: &[Spec], clips: &dyn ClipPair, pageable: bool) -> Result<f64> {
        let Some(library) = self.library() else {
            return Err(Error::Refused(
                "a command or a log cannot be timed apart from its files: use libvmaf:PATH"
                    .to_owned(),
            ));
        };
        // A time means nothing if the library ignored an option.
        for spec in specs.iter().filter(|spec| **spec != spec.plain()) {
            self.run(spec, clips, Some(1), Choices::default())?;
        }
        Ok(library.time(specs, clips, count_frames(clips)?, self.threads, pageable)?)
    }

    pub(super) fn describe(&self) -> Vec<(String, String)> {
        let fact = |(label, fact): &(&str, String)| (label.to_string(), format!("{fact:.200}"));
        let device = self.name.is_emulated().then(|| ("device", emulated::LABEL.to_owned()));
        self.facts.iter().chain(&device).map(fact).collect()
    }

    pub(super) fn run(
        &self,
        spec: &Spec,
        clips: &dyn ClipPair,
        runs: Option<usize>,
        choices: Choices,
    ) -> Result<Scores, Failure> {
        spec.check(clips.format()).map_err(|limit| Failure::OutsideDomain(limit.to_string()))?;
        match self.name.is_emulated() {
            true => emulated::watch(choices, self.threads, |device| {
                self.run_on(spec, clips, runs, Some(device))
            }),
            false => self.run_on(spec, clips, runs, None),
        }
    }

    fn run_on(
        &self,
        spec: &Spec,
        clips: &dyn ClipPair,
        runs: Option<usize>,
        device: Option<&Session>,
    ) -> Result<Scores, Failure> {
        let (format, frames) = (clips.format(), count_frames(clips)?);
        let repeat = |once: &dyn Fn(Conditions) -> Result<Log, Failure>| {
            let once = |run| once(Conditions { run, device });
            let first = once(0)?;
            check_options_were_used(&first, spec, format)?;
            let mut scores = first.scores(spec, format, frames)?;
            for run in 1..runs.unwrap_or(DEFAULT_RUNS) {
                // What took these frames once has no excuse for a later run.
                let again = once(run).map_err(|failure| {
                    let (reason, varied) = (failure.reason(), self.what_runs_vary());
                    Failure::Failed(format!("{reason}; only in run {}: {varied}", run + 1))
                })?;
                if scores.repeatable && !scores.is_repeated_by(&again.scores(spec, format, frames)?)
                {
                    scores.repeatable = false;
                    let cause = "it reads memory that it never wrote, or has a race";
                    scores.remarks.insert(0, format!("{cause}: {}", self.what_runs_vary()));
                }
            }
            if self.library().is_some_and(|library| library.contents.is_level_unconfirmed) {
                scores.labels.push("unconfirmed");
                let doubt = "unconfirmed: the library names no code for this level";
                scores.remarks.push(doubt.to_owned());
            }
            Ok(scores)
        };
        match &self.source {
            Source::Library(library) => repeat(&|run| library.log(spec, clips, frames, run)),
            Source::Vmaf(vmaf) => {
                let stage = Stage::new(spec, clips, frames)?;
                repeat(&|run| vmaf.log(spec, &stage, run))
            }
            Source::Ffmpeg(ffmpeg) => {
                let stage = Stage::new(spec, clips, frames)?;
                repeat(&|run| ffmpeg.log(spec, &stage, run))
            }
            Source::Any(command) => {
                let stage = AnyCommand::stage(clips, frames)?;
                repeat(&|run| command.log(spec, &stage, run))
            }
            Source::Hosted(function) => {
                let stage = AnyCommand::stage(clips, frames)?;
                repeat(&|_| function.log(spec, (&stage, format)))
            }
            Source::Log(log) => Ok(log.scores(spec, format, frames)?),
        }
    }

    fn what_runs_vary(&self) -> &'static str {
        match self.library().is_some_and(Library::varies_threads) {
            true => {
                "the runs had different heap fills, and every second one had worker threads, \
                 which threads=0 turns off"
            }
            false if matches!(self.source, Source::Hosted(_)) => {
                "the runs were alike, but for any state that it keeps"
            }
            false => "the runs had different heap fills",
        }
    }

    /// Runs a library again with `debug=true`. That may be other code than people ship, so its
    /// outputs count only if the rest stay the same.
    pub(super) fn add_debug_outputs(&self, spec: &Spec, clips: &dyn ClipPair, scores: &mut Scores) {
        let (format, debug) = (clips.format(), keys::with_debug(spec));
        let Some(library) = self.library().filter(|_| debug != *spec) else { return };
        let in_detail = || {
            let frames = count_frames(clips).ok()?;
            let device = self.name.is_emulated().then(|| emulated::plain_session(self.threads));
            let device = device.transpose().ok()?;
            let conditions = Conditions { run: 0, device: device.as_ref() };
            library.log(&debug, clips, frames, conditions).ok()?.scores(spec, format, frames).ok()
        };
        if let Some(detailed) = in_detail().filter(|detailed| detailed.values == scores.values) {
            scores.extra = detailed.extra;
        }
    }
}

/// libvmaf passes over an option that it does not know. That shows where the option should have
/// added or renamed keys, and only the default ones came.
fn check_options_were_used(log: &Log, spec: &Spec, format: Format) -> Result<(), Failure> {
    let plain = keys::with_debug(&spec.plain()).keys(format);
    let is_added = |key: &Key| !key.whole_clip && !plain.contains(key);
    let added: Vec<Key> = spec.keys(format).into_iter().filter(is_added).collect();
    if added.is_empty()
        || added.iter().any(|key| log.names(key))
        || !plain.iter().any(|key| log.names(key))
    {
        return Ok(());
    }
    let added = text::list(added.iter().map(|key| &key.name));
    Err(Failure::Rejected(format!(
        "this build ignores an option of {spec}: it gave none of {added}"
    )))
}

/// Clips on which to find out what a build has, whatever the user's are like.
fn ordinary_clips() -> Result<MemoryPair> {
    Sketch::ordinary(Format::new(ORDINARY_SIDE, ORDINARY_SIDE, Layout::Yuv420, 8)?, 2).paint()
}
