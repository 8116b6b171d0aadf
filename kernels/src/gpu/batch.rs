//! Streams frames through twins, with a few frames in flight.
//!
//! Each twin has its own queue, which waits for a frame's upload and ends with its read-backs. The
//! host only ever waits for the oldest frame, so staging, uploads and kernels all overlap.

use rayon::prelude::*;
use twinproof::trace::Trace;
use twinproof::{Error, Extractor, Format, Frame, Result, Spec, Values};

use super::Gpu;
use super::frames::{IN_FLIGHT, PinnedPair, Uploader};
use super::toolkit::{Context, Event, Queue};
use super::twin::{ReadBacks, Step, Twin};
use crate::host::check_frames;

/// Twins that share the upload of each frame. After any failure it gives that error, never a score.
pub struct Batch {
    format: Format,
    lanes: Vec<Lane>,
    uploader: Uploader,
    pushed: usize,
    collected: usize,
    failure: Option<Error>,
}

struct Lane {
    context: Context,
    twin: Box<dyn Twin>,
    /// By frame modulo `IN_FLIGHT`: the end of the frame's work, and its results.
    slots: Vec<(Event, ReadBacks)>,
}

impl Lane {
    fn collect(&mut self, slot: usize, trace: Option<&mut Trace>) -> Result<()> {
        let (ended, read_backs) = &mut self.slots[slot];
        ended.finish()?;
        self.twin.collect(&mut read_backs.take(slot), trace)
    }
}

impl Batch {
    pub(super) fn new(gpu: &Gpu, specs: &[Spec], format: Format) -> Result<Self> {
        if specs.is_empty() {
            return Err(Error::Usage("a batch needs at least one feature".to_owned()));
        }
        let lane = |spec| {
            let (context, twin) = gpu.twin(spec, format)?;
            let slot = |_| Ok((context.queue.event()?, ReadBacks::default()));
            let slots = (0..IN_FLIGHT).map(slot).collect::<Result<_>>()?;
            Ok(Lane { context, twin, slots })
        };
        let lanes = specs.iter().map(lane).collect::<Result<Vec<_>>>()?;
        let inputs: Vec<_> = lanes.iter().map(|lane| lane.twin.inputs()).collect();
        let uploader = Uploader::new(Queue::new(&gpu.device.driver)?, format, &inputs)?;
        Ok(Self { format, lanes, uploader, pushed: 0, collected: 0, failure: None })
    }

    /// Takes the next pair of frames. It returns once they are copied, before they are scored.
    pub fn push(&mut self, reference: &Frame, distorted: &Frame) -> Result<()> {
        self.push_frames([reference, distorted], None)
    }

    /// Copies frames to pinned memory, to be given to [`Self::push_pinned`] any number of times.
    pub fn pin(&mut self, reference: &Frame, distorted: &Frame) -> Result<PinnedPair> {
        check_frames(self.format, [reference, distorted])?;
        self.uploader.stage([reference, distorted], None)
    }

    /// As [`Self::push`], without the copy on the host.
    pub fn push_pinned(&mut self, pair: &PinnedPair) -> Result<()> {
        self.uploader.check_owner(pair)?;
        self.guarded(|batch| {
            batch.collect_until(IN_FLIGHT - 1, None)?;
            batch.enqueue(pair.clone(), None)
        })
    }

    /// The bytes that are uploaded for each pair of frames.
    pub fn upload_bytes(&self) -> usize {
        self.uploader.planes().map(|(_, bytes)| bytes).sum()
    }

    /// Waits until every frame so far has been scored.
    pub fn flush(&mut self) -> Result<()> {
        self.guarded(|batch| batch.collect_until(0, None))
    }

    /// Ends the clip, and returns each feature's values in the order of the specs.
    pub fn finish(mut self) -> Result<Vec<Values>> {
        self.flush()?;
        // Some runtimes report a kernel's failure only to its queue.
        self.lanes.iter().try_for_each(|lane| lane.context.queue.finish())?;
        self.uploader.queue.finish()?;
        Ok(self.lanes.drain(..).map(|lane| lane.twin.finish()).collect())
    }

    fn push_frames(&mut self, frames: [&Frame; 2], mut trace: Option<&mut Trace>) -> Result<()> {
        check_frames(self.format, frames)?;
        self.guarded(|batch| {
            // A traced frame goes through alone, and only ever through one twin.
            batch.collect_until(if trace.is_some() { 0 } else { IN_FLIGHT - 1 }, None)?;
            let pair = batch.uploader.stage(frames, Some(batch.pushed))?;
            batch.enqueue(pair, trace.as_deref_mut())?;
            trace.map_or(Ok(()), |trace| batch.collect_until(0, Some(trace)))
        })
    }

    fn guarded(&mut self, work: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        if self.failure.is_none() {
            self.failure = work(self).err();
        }
        self.failure.clone().map_or(Ok(()), Err)
    }

    fn enqueue(&mut self, pair: PinnedPair, mut trace: Option<&mut Trace>) -> Result<()> {
        self.uploader.upload(pair, self.pushed)?;
        let (frames, slot) = (&self.uploader.recent(self.pushed), self.pushed % IN_FLIGHT);
        for Lane { context, twin, slots } in &mut self.lanes {
            let (ended, read_backs) = &mut slots[slot];
            context.queue.wait_for(&self.uploader.uploaded)?;
            let trace = trace.as_deref_mut();
            twin.enqueue(&mut Step { context, frames, slot, read_backs, trace })?;
            context.queue.record(ended)?;
        }
        self.pushed += 1;
        Ok(())
    }

    /// Collects the oldest frames, until at most `in_flight` are left.
    fn collect_until(&mut self, in_flight: usize, mut trace: Option<&mut Trace>) -> Result<()> {
        while self.pushed - self.collected > in_flight {
            let slot = self.collected % IN_FLIGHT;
            match &mut self.lanes[..] {
                [lane] => lane.collect(slot, trace.as_deref_mut())?,
                // Several twins have work for the host, or wait for a second queue.
                lanes => lanes.par_iter_mut().try_for_each(|lane| lane.collect(slot, None))?,
            }
            self.collected += 1;
        }
        Ok(())
    }
}

impl Drop for Batch {
    fn drop(&mut self) {
        // The uploaded planes wait only for their own queue, but every lane reads them.
        for lane in &self.lanes {
            let _ = lane.context.queue.finish();
        }
    }
}

/// A batch of one twin.
pub(super) struct Single(pub Batch);

impl Extractor for Single {
    fn push(&mut self, reference: &Frame, distorted: &Frame) -> Result<()> {
        self.0.push(reference, distorted)
    }

    fn push_traced(&mut self, reference: &Frame, distorted: &Frame) -> Result<Trace> {
        let mut trace = Trace::default();
        self.0.push_frames([reference, distorted], Some(&mut trace))?;
        Ok(trace)
    }

    fn finish(self: Box<Self>) -> Result<Values> {
        Ok(self.0.finish()?.remove(0))
    }
}
