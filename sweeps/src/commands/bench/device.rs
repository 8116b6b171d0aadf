//! What only a GPU backend has: frames in pinned memory, and a floor that its uploads set.

use std::time::Instant;

use twinproof::{ClipPair, Format, Frame, MemoryPair, Result, Spec};
use twinproof_kernels::Gpu;
use twinproof_kernels::gpu::Batch;

use super::timing::{Contender, per_frame, repeat_clip};

/// A GPU, and the bytes a second that reached it from pinned memory in this run.
pub struct Link<'a> {
    gpu: &'a Gpu,
    bandwidth: f64,
}

impl<'a> Link<'a> {
    /// `None` without a working device, whose timings then say why.
    pub fn measure(contender: &'a Contender) -> Option<Self> {
        let gpu = contender.twins()?.gpu()?;
        Some(Self { gpu, bandwidth: gpu.upload_bandwidth().ok()? })
    }

    /// The milliseconds that uploading one frame for `specs` must take.
    pub fn floor(&self, specs: &[Spec], format: Format) -> Option<f64> {
        Some(self.gpu.batch(specs, format).ok()?.upload_bytes() as f64 / self.bandwidth * 1e3)
    }

    pub fn describe(&self, pageable: bool) -> String {
        let facts = self.gpu.describe();
        let device = facts.iter().find(|(name, _)| name == "device").map_or("", |fact| &fact.1);
        let memory = if pageable { "pageable" } else { "pinned" };
        let rate = self.bandwidth / 1e9;
        format!("{device}, from {memory} memory; a floor is the upload at {rate:.1} GB/s")
    }
}

/// Milliseconds a frame in the steady state, upload included.
pub fn time_batch(gpu: &Gpu, specs: &[Spec], clips: &MemoryPair, pageable: bool) -> Result<f64> {
    // A batch allocates as its first frames come: those in flight, and those that are kept.
    const WARM_UP_FRAMES: usize = 6;
    let mut batch = gpu.batch(specs, clips.format())?;
    let frames = clips.frames();
    let pin = |(reference, distorted): &(Frame, Frame)| batch.pin(reference, distorted);
    let pinned = frames.iter().filter(|_| !pageable).map(pin).collect::<Result<Vec<_>>>()?;
    let push = |batch: &mut Batch, number: usize| match pinned.get(number) {
        Some(pair) => batch.push_pinned(pair),
        None => batch.push(&frames[number].0, &frames[number].1),
    };
    (0..WARM_UP_FRAMES).try_for_each(|number| push(&mut batch, number % frames.len()))?;
    batch.flush()?;

    let start = Instant::now();
    let pushed = repeat_clip(clips, || (0..frames.len()).try_for_each(|n| push(&mut batch, n)))?;
    batch.flush()?;
    let time = per_frame(start, pushed);
    batch.finish().map(|_| time)
}
