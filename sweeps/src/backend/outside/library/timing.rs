//! Times a library as `sweep bench` times our extractors: in the steady state, on frames that are
//! already in its own pictures. The clock covers `vmaf_read_pictures` and the flush, and so a
//! GPU's uploads, but neither start-up nor the first frames.

use std::thread;
use std::time::{Duration, Instant};

use twinproof::Result;

use super::Level;
use super::api::Picture;
use super::child::{Scoring, open};
use crate::backend::errand::next_pair;
use crate::backend::{Failure, LEAST_TIMED_SPAN};

/// A library that cannot share a picture gets a copy for each frame, up to this much in all.
const MAX_COPIED_BYTES: usize = 1 << 30;
const MAX_TIMED_FRAMES: usize = 100_000;
/// For the kernels of the untimed frame, which the library has no call to wait for.
const GPU_SETTLING: Duration = Duration::from_millis(20);

/// Milliseconds a frame.
pub fn per_frame(job: &Scoring, pageable: bool) -> Result<f64, Failure> {
    // The library gives whole frames to its workers, and a GPU twin to none of them.
    let workers = if job.threads > 1 && job.level != Level::Cuda { job.threads } else { 0 };
    let mut supply = Supply::read(job, pageable)?;
    let warm_up = (2 * workers).max(1);
    let settling = match job.level {
        Level::Cuda => GPU_SETTLING,
        // Nor is there one to wait for the workers, so find out how long those frames take.
        _ if workers > 0 => supply.pass(workers, 0, Duration::ZERO, warm_up)?,
        _ => Duration::ZERO,
    };
    let whole_rounds = |frames: usize| frames.next_multiple_of(workers.max(1));
    let mut frames = whole_rounds(job.frames.max(warm_up));
    let most = supply.most_frames().max(frames);
    loop {
        let span = supply.pass(workers, warm_up, settling, frames)?;
        if span >= LEAST_TIMED_SPAN || frames >= most {
            return Ok(span.as_secs_f64() * 1e3 / frames as f64);
        }
        let shortfall = LEAST_TIMED_SPAN.div_duration_f64(span).ceil().max(2.0);
        frames = whole_rounds(frames.saturating_mul(shortfall as usize).min(most));
    }
}

/// The clip, again and again. The library frees each picture that it is given.
struct Supply<'a> {
    job: &'a Scoring,
    pairs: Vec<(Vec<u8>, [Picture; 2])>,
}

impl<'a> Supply<'a> {
    fn read(job: &'a Scoring, pageable: bool) -> Result<Self, Failure> {
        // Freeing a pinned picture stalls the device, so only those that are shared are pinned.
        let is_pinned = job.level == Level::Cuda && !pageable && job.api.can_share();
        let pool = is_pinned.then(|| open(job.api, job.level, 0)).transpose()?;
        pool.iter().try_for_each(|pool| pool.pin_pictures(job.format))?;
        let pairs = (0..job.frames).map(|_| {
            let mut bytes = Vec::new();
            next_pair(job.format, &mut bytes)?;
            let pictures = job.pictures(&bytes, pool.as_ref())?;
            Ok((bytes, pictures))
        });
        Ok(Self { job, pairs: pairs.collect::<Result<_, Failure>>()? })
    }

    fn most_frames(&self) -> usize {
        match self.job.api.can_share() {
            true => MAX_TIMED_FRAMES,
            false => MAX_TIMED_FRAMES.min(MAX_COPIED_BYTES / (2 * self.job.format.bytes())),
        }
    }

    fn pair(&mut self, index: usize) -> Result<[Picture; 2], Failure> {
        let (bytes, pictures) = &mut self.pairs[index % self.job.frames];
        match pictures.each_mut().map(|picture| self.job.api.share(picture)) {
            [Some(reference), Some(distorted)] => Ok([reference, distorted]),
            _ => self.job.pictures(bytes, None),
        }
    }

    /// The time for `timed` frames, after `untimed` ones and a pause, in a new context.
    fn pass(
        &mut self,
        workers: usize,
        untimed: usize,
        pause: Duration,
        timed: usize,
    ) -> Result<Duration, Failure> {
        let job = self.job;
        let pairs = (0..untimed + timed).map(|index| self.pair(index));
        let mut pairs = pairs.collect::<Result<Vec<_>, _>>()?.into_iter().enumerate();
        let context = job.start(workers)?;
        let feed = |(index, pair)| job.feed(&context, pair, index);
        pairs.by_ref().take(untimed).try_for_each(feed)?;
        thread::sleep(pause);
        let start = Instant::now();
        pairs.try_for_each(feed)?;
        job.flush(&context)?;
        let span = start.elapsed();
        context.close();
        Ok(span)
    }
}
