//! Times the contenders on one group of features and one pair of clips in memory.

use std::time::{Duration, Instant};

use twinproof::{ClipPair, Error, Extractor, MemoryPair, Result, Spec};

use super::device::time_batch;
use crate::backend::{Backend, Engine, LEAST_TIMED_SPAN, Twins, evaluate};
use crate::base::guard::guarded;
use crate::cli::BenchArgs;
use crate::input::window;
use crate::record::Cell;
use crate::study::OracleChoice;

/// Cold caches are lost in a run this long, so such a warm-up counts as a timing.
const NEEDS_NO_WARM_UP: Duration = Duration::from_secs(2);
const COMPARED_FRAMES: usize = 4;
const COMPARED_TIMINGS: usize = 3;

pub enum Contender {
    Backend(Backend),
    Oracle(OracleChoice),
}

impl Contender {
    pub fn name(&self) -> String {
        match self {
            Self::Backend(backend) => backend.name.clone(),
            Self::Oracle(choice) => format!("oracle:{}", choice.name()),
        }
    }

    pub fn twins(&self) -> Option<&dyn Twins> {
        match self {
            Self::Backend(Backend { engine: Ok(Engine::Twins(twins)), .. }) => Some(&**twins),
            _ => None,
        }
    }

    /// One timing of a group of features. They share work only on a GPU or in a library.
    fn time_group(&self, specs: &[Spec], clips: &MemoryPair, pageable: bool) -> Result<f64> {
        if let Self::Backend(backend) = self
            && let Some(outside) = backend.outside()
        {
            return outside.time(specs, clips, pageable);
        }
        match self.twins().and_then(Twins::gpu) {
            Some(gpu) => guarded(|| time_batch(gpu, specs, clips, pageable)),
            None => specs.iter().map(|spec| self.time(spec, clips)).sum(),
        }
    }

    /// One timing, in milliseconds a frame.
    fn time(&self, spec: &Spec, clips: &MemoryPair) -> Result<f64> {
        match self {
            Self::Backend(backend) => time(backend, spec, clips),
            Self::Oracle(choice) => {
                let start = Instant::now();
                choice.certify(spec, clips).map(|_| per_frame(start, clips.frames().len()))
            }
        }
    }
}

fn time(backend: &Backend, spec: &Spec, clips: &MemoryPair) -> Result<f64> {
    let start = Instant::now();
    match backend.engine.as_ref().map_err(Error::clone)? {
        Engine::Definition(replay) => drop(evaluate(spec, clips, replay)?),
        Engine::Dialect(_) | Engine::Emulated(_) => drop(backend.attempt(spec, clips, None)?),
        Engine::Outside(outside) => return outside.time(std::slice::from_ref(spec), clips, false),
        Engine::Twins(twins) => {
            return guarded(|| time_stream(twins.extractor(spec, clips.format())?, clips));
        }
    }
    Ok(per_frame(start, clips.frames().len()))
}

/// Each backend's median on the first frames, for a sweep with a base. Only libraries and production
/// extractors on real devices have a speed to speak of.
pub fn side_by_side(
    backends: &[Backend],
    cells: &[Cell],
    spec: &Spec,
    clips: &dyn ClipPair,
) -> Vec<Option<f64>> {
    let has_speed = |(backend, cell): (&Backend, &Cell)| {
        let is_built = matches!(backend.engine, Ok(Engine::Twins(_) | Engine::Outside(_)));
        (is_built && !backend.is_emulated() && cell.gave_values()).then(Vec::new)
    };
    let mut timings: Vec<_> = backends.iter().zip(cells).map(has_speed).collect();
    let clips =
        window(clips, 0..COMPARED_FRAMES).ok().filter(|_| timings.iter().flatten().count() > 1);
    let Some(clips) = clips else { return Vec::new() };
    for _ in 0..COMPARED_TIMINGS {
        for (backend, times) in backends.iter().zip(&mut timings) {
            *times = times.take().and_then(|mut times| {
                times.push(time(backend, spec, &clips).ok()?);
                Some(times)
            });
        }
    }
    timings.into_iter().map(|times| times.map(median)).collect()
}

/// The steady state: without compilation, allocation and the first frame, which touches the
/// buffers and gives a temporal feature nothing to do.
fn time_stream(mut extractor: Box<dyn Extractor>, clips: &MemoryPair) -> Result<f64> {
    let frames = clips.frames();
    let (reference, distorted) = &frames[frames.len() - 1];
    extractor.push(reference, distorted)?;
    let start = Instant::now();
    let play = || clips.play(&mut |reference, distorted| extractor.push(reference, distorted));
    let pushed = repeat_clip(clips, play)?;
    extractor.finish()?;
    Ok(per_frame(start, pushed))
}

/// Calls `play` until it has been long enough to time, and returns the frames that this makes.
pub fn repeat_clip(clips: &MemoryPair, mut play: impl FnMut() -> Result<()>) -> Result<usize> {
    let (start, mut pushed) = (Instant::now(), 0);
    while pushed == 0 || start.elapsed() < LEAST_TIMED_SPAN {
        play()?;
        pushed += clips.frames().len();
    }
    Ok(pushed)
}

pub fn per_frame(start: Instant, frames: usize) -> f64 {
    start.elapsed().as_secs_f64() * 1e3 / frames as f64
}

/// Each contender's median. They take turns, so that a change in the machine's load meets them all.
pub fn medians(
    contenders: &[Contender],
    specs: &[Spec],
    clips: &MemoryPair,
    &BenchArgs { repeats, pageable, .. }: &BenchArgs,
) -> Vec<Result<f64>> {
    let warm_up = |contender: &Contender| {
        specs.iter().try_for_each(|spec| spec.check(clips.format()))?;
        let start = Instant::now();
        let time = contender.time_group(specs, clips, pageable)?;
        Ok(if start.elapsed() >= NEEDS_NO_WARM_UP { vec![time] } else { Vec::new() })
    };
    let mut timings: Vec<Result<Vec<f64>>> = contenders.iter().map(warm_up).collect();
    for _ in 0..repeats {
        for (contender, timings) in contenders.iter().zip(&mut timings) {
            let Some(times) = timings.as_mut().ok().filter(|times| times.len() < repeats) else {
                continue;
            };
            match contender.time_group(specs, clips, pageable) {
                Ok(time) => times.push(time),
                Err(error) => *timings = Err(error),
            }
        }
    }
    timings.into_iter().map(|times| times.map(median)).collect()
}

fn median(mut times: Vec<f64>) -> f64 {
    times.sort_by(f64::total_cmp);
    times[(times.len() - 1) / 2].midpoint(times[times.len() / 2])
}
