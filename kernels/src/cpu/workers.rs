//! Shares a frame's strips among threads, in ways that cannot change a bit.
//!
//! Which thread takes a job is left to chance. So a job either writes its own part of the output,
//! adds to an integer total, or hands its terms to [`Workers::relay`], which folds them in order.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use rayon::prelude::*;
use twinproof::{Error, Result};

#[derive(Debug, Clone)]
pub(crate) struct Workers {
    /// One thread needs no pool: the work runs on the caller's.
    pool: Option<Arc<rayon::ThreadPool>>,
}

impl Workers {
    pub fn new(threads: usize) -> Result<Self> {
        let pool = match threads {
            0 => return Err(Error::Usage("the thread count must be at least 1".to_owned())),
            1 => None,
            _ => {
                let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
                Some(Arc::new(
                    pool.map_err(|e| Error::Failed(format!("cannot start threads: {e}")))?,
                ))
            }
        };
        Ok(Self { pool })
    }

    pub fn count(&self) -> usize {
        self.pool.as_ref().map_or(1, |pool| pool.current_num_threads())
    }

    /// One scratch space for each thread, to allocate once and pass to every run.
    pub fn scratch<W>(&self, new: impl FnMut() -> W) -> Vec<W> {
        std::iter::repeat_with(new).take(self.count()).collect()
    }

    /// Runs `frame` on one of the threads. Its runs then follow each other without a wait for the
    /// caller to wake, and mostly before the other threads have gone to sleep.
    pub fn enter(&self, frame: impl FnOnce() + Send) {
        match &self.pool {
            Some(pool) => pool.install(frame),
            None => frame(),
        }
    }

    /// Runs both, side by side if there are threads. Each may start runs of its own.
    pub fn join(&self, first: impl FnOnce() + Send, second: impl FnOnce() + Send) {
        match &self.pool {
            Some(pool) => pool.join(first, second),
            None => (first(), second()),
        };
    }

    /// Does every job, each with the scratch space of the thread that takes it.
    pub fn run<W: Send, J>(
        &self,
        scratch: &mut [W],
        jobs: impl Iterator<Item = J> + Send,
        work: impl Fn(&mut W, J) + Sync,
    ) {
        let Some(pool) = &self.pool else {
            return jobs.for_each(|job| work(&mut scratch[0], job));
        };
        let jobs = Mutex::new(jobs);
        let next = || jobs.lock().expect("a job iterator panicked").next();
        let drain = |own: &mut W| std::iter::from_fn(next).for_each(|job| work(own, job));
        pool.install(|| scratch.par_iter_mut().with_max_len(1).for_each(drain));
    }

    /// As [`Self::run`], and passes each job's result to `fold` in job order, while the job's
    /// scratch space is still warm. This is how a sequential float sum overlaps with other work.
    pub fn relay<W: Send, J, R>(
        &self,
        scratch: &mut [W],
        jobs: impl Iterator<Item = J> + Send,
        work: impl Fn(&mut W, J) -> R + Sync,
        fold: impl FnMut(&mut W, R) + Send,
    ) {
        let (turn, abandoned, fold) =
            (AtomicUsize::new(0), AtomicBool::new(false), Mutex::new(fold));
        self.run(scratch, jobs.enumerate(), |own, (index, job)| {
            let _guard = AbandonOnPanic(&abandoned);
            let result = work(own, job);
            // Every earlier job is on a running thread, so the wait is shorter than one job.
            while turn.load(Ordering::Acquire) != index {
                if abandoned.load(Ordering::Relaxed) {
                    return;
                }
                std::thread::yield_now();
            }
            fold.lock().expect("an earlier fold panicked")(own, result);
            turn.store(index + 1, Ordering::Release);
        });
    }
}

/// Releases the waiting threads when a job panics, so that the panic reaches the caller.
struct AbandonOnPanic<'a>(&'a AtomicBool);

impl Drop for AbandonOnPanic<'_> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            self.0.store(true, Ordering::Relaxed);
        }
    }
}

/// `0..total` in consecutive ranges of at most `size`.
pub(crate) fn strips(total: usize, size: usize) -> impl Iterator<Item = Range<usize>> + Send {
    (0..total).step_by(size).map(move |start| start..total.min(start + size))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn relay_folds_in_job_order() {
        for threads in [1, 2, 7] {
            let workers = Workers::new(threads).unwrap();
            let mut seen = Vec::new();
            workers.relay(
                &mut workers.scratch(|| ()),
                strips(1000, 7),
                |_, rows| rows,
                |_, rows| seen.extend(rows),
            );
            assert!(seen.into_iter().eq(0..1000));
        }
    }

    #[test]
    #[should_panic(expected = "job 3")]
    fn a_panic_in_a_relay_reaches_the_caller() {
        let workers = Workers::new(3).unwrap();
        workers.relay(
            &mut workers.scratch(|| ()),
            0..50,
            |_, job| assert!(job != 3, "job 3"),
            |_, ()| (),
        );
    }
}
