//! The child process: it loads the library, does one task, and writes its reply.

use std::path::Path;

use twinproof::{Feature, Format, Key, Result, Spec};

use super::api::{Api, Context, Picture, check};
use super::contents::Contents;
use super::protocol::{self, Request, Scored, Task, Workload};
use super::{Level, timing};
use crate::backend::Failure;
use crate::backend::errand::{self, next_pair, reply};
use crate::backend::outside::departures::ODD_CHROMA;
use crate::backend::outside::keys::with_debug;

/// What libvmaf returns for a name that it does not know, and what an extractor returns when it is
/// started on a format or options that it does not take.
const EINVAL: i32 = -22;

/// Does what the request in `folder` asks.
pub fn serve(folder: &Path) -> Result<()> {
    let Request { library, level, task } = errand::request(folder)?;
    let api = Api::load(&library).map_err(Failure::from);
    let job = |work| Ok::<_, Failure>(Scoring::new(api.clone()?, level, work)?);
    match &task {
        Task::Probe => {
            reply(folder, api.clone().and_then(|api| Contents::of(api, &library, level)))
        }
        Task::Identify(work) => reply(folder, job(work).and_then(|job| job.features_given())),
        Task::Score(work) => reply(folder, job(work).and_then(|job| job.score(folder))),
        Task::Time { work, pageable } => {
            reply(folder, job(work).and_then(|job| timing::per_frame(&job, *pageable)))
        }
    }
}

pub fn open(api: Api, level: Level, threads: usize) -> Result<Context> {
    let context = api.context(level.cpumask(), threads as u32)?;
    if level == Level::Cuda {
        context.use_cuda()?;
    }
    Ok(context)
}

/// Some extractors, on the frames that come to standard input.
pub struct Scoring {
    pub api: Api,
    pub level: Level,
    pub format: Format,
    pub frames: usize,
    pub threads: usize,
    extractors: Vec<(String, Spec)>,
}

impl Scoring {
    fn new(api: Api, level: Level, work: &Workload) -> Result<Self> {
        let parsed = work.extractors.iter().map(|(name, spec)| Ok((name.clone(), spec.get()?)));
        let extractors = parsed.collect::<Result<_>>()?;
        let (frames, threads) = (work.frames, work.threads);
        Ok(Self { api, level, format: work.format.get()?, frames, threads, extractors })
    }

    /// A context with each extractor.
    pub fn start(&self, threads: usize) -> Result<Context, Failure> {
        let context = open(self.api, self.level, threads)?;
        for (name, spec) in &self.extractors {
            let options: Vec<_> = spec.settings().collect();
            match context.use_feature(name, &options)? {
                EINVAL if options.is_empty() || context.use_feature(name, &[])? == EINVAL => {
                    return Err(Failure::Lacks(format!("the library has no extractor `{name}`")));
                }
                EINVAL => {
                    let reason = format!("the library's `{name}` does not take these options");
                    return Err(Failure::Rejected(reason));
                }
                status => check("vmaf_use_feature", status)?,
            }
        }
        Ok(context)
    }

    pub fn pictures(&self, pair: &[u8], pool: Option<&Context>) -> Result<[Picture; 2], Failure> {
        let needs_chroma =
            || self.extractors.iter().any(|(_, spec)| spec.reads_chroma(self.format));
        let picture = |frame| match self.api.picture(self.format, frame, pool)? {
            (_, false) if needs_chroma() => Err(Failure::OutsideDomain(ODD_CHROMA.to_owned())),
            (picture, _) => Ok(picture),
        };
        let (reference, distorted) = pair.split_at(self.format.bytes());
        Ok([picture(reference)?, picture(distorted)?])
    }

    pub fn feed(&self, context: &Context, pair: [Picture; 2], index: usize) -> Result<(), Failure> {
        match context.read(Some(pair), index)? {
            EINVAL if index == 0 => Err(Failure::Rejected(
                "the library does not take this format or these options".to_owned(),
            )),
            status => Ok(check("vmaf_read_pictures", status)?),
        }
    }

    pub fn flush(&self, context: &Context) -> Result<()> {
        check("the last vmaf_read_pictures", context.read(None, 0)?)
    }

    /// A context that has been given every frame.
    fn play(&self) -> Result<Context, Failure> {
        let (context, mut pair) = (self.start(self.threads)?, Vec::new());
        for index in 0..self.frames {
            next_pair(self.format, &mut pair)?;
            self.feed(&context, self.pictures(&pair, None)?, index)?;
        }
        self.flush(&context)?;
        Ok(context)
    }

    /// The names of the features that the extractors give a key of.
    fn features_given(self) -> Result<Vec<String>, Failure> {
        let (context, mut given) = (self.play()?, Vec::new());
        for &feature in Feature::ALL {
            for key in Spec::new(feature).keys(self.format) {
                if value(&context, &key, 0)?.is_some() {
                    given.push(feature.to_string());
                }
            }
        }
        Ok(given)
    }

    fn score(self, folder: &Path) -> Result<Scored, Failure> {
        let context = self.play()?;
        let mut frames = vec![Vec::new(); self.frames];
        // Some builds give their debug outputs unasked.
        for key in self.extractors.iter().flat_map(|(_, spec)| with_debug(spec).keys(self.format)) {
            for (index, values) in frames.iter_mut().enumerate() {
                values.extend(value(&context, &key, index)?.map(|it| (key.name.clone(), it)));
            }
        }
        let log_is_full = context.write_log(&folder.join(protocol::LOG)).unwrap_or(false);
        context.close();
        Ok(Scored { frames, log_is_full })
    }
}

fn value(context: &Context, key: &Key, frame: usize) -> Result<Option<f64>> {
    key.spellings().find_map(|name| context.score(name, frame).transpose()).transpose()
}
