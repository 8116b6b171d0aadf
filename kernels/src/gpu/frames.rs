//! The way from host frames to the device: pinned staging, and a ring of uploaded planes.

#![expect(unsafe_code, reason = "planes are copied while the host goes on")]

use std::sync::Arc;
use std::time::Instant;

use rayon::prelude::*;
use twinproof::{Error, Format, Frame, Result, Samples};

use super::toolkit::{Buffer, Event, Pinned, Queue};
use super::twin::Inputs;

/// Frames between being pushed and being collected: one staged, one uploading, one computing.
pub(super) const IN_FLIGHT: usize = 3;

/// One thread copies far slower than the bus, so threads share a plane in pieces of this size.
const PIECE_BYTES: usize = 1 << 19;

/// The reference's three planes, then the distorted frame's.
type Six<T> = [Option<T>; 6];

/// A pair of frames on the device. A plane is its rows of samples, with no padding.
pub(super) struct Planes(Six<Buffer<u8>>);

impl Planes {
    pub fn reference(&self, plane: usize) -> &Buffer<u8> {
        self.0[plane].as_ref().expect("a twin reads only its inputs")
    }

    pub fn distorted(&self, plane: usize) -> &Buffer<u8> {
        self.0[3 + plane].as_ref().expect("a twin reads only its inputs")
    }
}

/// The planes that a batch needs of a pair of frames, in pinned memory.
#[derive(Clone)]
pub struct PinnedPair {
    planes: Arc<Six<Pinned>>,
    /// Identifies the uploader that it was made for.
    owner: Arc<()>,
}

/// Uploads frames on a queue of its own, so that copies overlap the kernels.
///
/// Before it is given frame n, all work on frame n − [`IN_FLIGHT`] must have ended.
pub(super) struct Uploader {
    format: Format,
    needed: [bool; 6],
    history: usize,
    identity: Arc<()>,
    pub queue: Queue,
    /// Stands for the latest upload.
    pub uploaded: Event,
    /// The sources of the uploads that may still be running, by frame modulo `IN_FLIGHT`.
    sources: [Option<PinnedPair>; IN_FLIGHT],
    /// By frame modulo `IN_FLIGHT + history`. It grows as the frames come.
    ring: Vec<Planes>,
}

impl Uploader {
    pub fn new(queue: Queue, format: Format, inputs: &[Inputs]) -> Result<Self> {
        let needed = std::array::from_fn(|index| {
            let reads = |i: &Inputs| i.planes.contains(&(index % 3)) && (index < 3 || i.distorted);
            inputs.iter().any(reads)
        });
        Ok(Self {
            format,
            needed,
            history: inputs.iter().map(|inputs| inputs.history).max().unwrap_or(0),
            identity: Arc::new(()),
            uploaded: queue.event()?,
            queue,
            sources: Default::default(),
            ring: Vec::new(),
        })
    }

    /// Copies frames of the uploader's format to pinned memory. For frame `number`, it reuses the
    /// memory of the last frame in that place, unless someone else still holds it.
    pub fn stage(&mut self, frames: [&Frame; 2], number: Option<usize>) -> Result<PinnedPair> {
        let spent = number.and_then(|number| self.sources[number % IN_FLIGHT].take());
        let mut planes = match spent.and_then(|pair| Arc::into_inner(pair.planes)) {
            Some(planes) => planes,
            None => self.for_each_plane(|bytes| Pinned::new(&self.queue, bytes))?,
        };
        let mut pieces = Vec::new();
        for (index, pinned) in planes.iter_mut().enumerate() {
            if let Some(pinned) = pinned {
                let from = plane_bytes(frames[index / 3], index % 3).chunks(PIECE_BYTES);
                pieces.extend(pinned.bytes_mut().chunks_mut(PIECE_BYTES).zip(from));
            }
        }
        if self.format.bytes() < 2 * PIECE_BYTES {
            pieces.into_iter().for_each(|(to, from)| to.copy_from_slice(from));
        } else {
            pieces.into_par_iter().for_each(|(to, from)| to.copy_from_slice(from));
        }
        Ok(PinnedPair { planes: Arc::new(planes), owner: self.identity.clone() })
    }

    pub fn check_owner(&self, pair: &PinnedPair) -> Result<()> {
        match Arc::ptr_eq(&pair.owner, &self.identity) {
            true => Ok(()),
            false => Err(Error::Input("these frames were pinned for another batch".to_owned())),
        }
    }

    /// Queues the upload of frame `number`.
    pub fn upload(&mut self, pair: PinnedPair, number: usize) -> Result<()> {
        let place = number % (IN_FLIGHT + self.history);
        if place == self.ring.len() {
            let planes = self.for_each_plane(|bytes| Buffer::uninitialised(&self.queue, bytes))?;
            self.ring.push(Planes(planes));
        }
        let pair = self.sources[number % IN_FLIGHT].insert(pair);
        for (from, to) in pair.planes.iter().flatten().zip(self.ring[place].0.iter().flatten()) {
            // SAFETY: `sources` keeps the pair unchanged until this frame's work has ended, and
            // dropping it waits for this queue.
            unsafe { from.start_upload(to) }?;
        }
        self.queue.record(&self.uploaded)
    }

    /// Frame `number`, then the earlier frames that are kept.
    pub fn recent(&self, number: usize) -> Vec<&Planes> {
        let numbers = (number.saturating_sub(self.history)..=number).rev();
        numbers.map(|number| &self.ring[number % (IN_FLIGHT + self.history)]).collect()
    }

    /// The place among six, and the bytes, of each plane that is uploaded.
    pub fn planes(&self) -> impl Iterator<Item = (usize, usize)> {
        let sample_bytes = self.format.bytes() / self.format.samples();
        let needed = (0..6).filter(|&index| self.needed[index]);
        needed.map(move |index| (index, self.format.plane_area(index % 3) * sample_bytes))
    }

    fn for_each_plane<T>(&self, make: impl Fn(usize) -> Result<T>) -> Result<Six<T>> {
        let mut planes = Six::default();
        for (index, bytes) in self.planes() {
            planes[index] = Some(make(bytes)?);
        }
        Ok(planes)
    }
}

/// Bytes a second from pinned memory to the device: the fastest of a few large copies.
pub(super) fn upload_bandwidth(queue: &Queue) -> Result<f64> {
    const BYTES: usize = 64 << 20;
    const COPIES: usize = 8;
    let (from, to) = (Pinned::new(queue, BYTES)?, Buffer::<u8>::uninitialised(queue, BYTES)?);
    (0..COPIES).try_fold(0.0, |best: f64, _| {
        let start = Instant::now();
        // SAFETY: `from` is never changed, and dropping it waits for this queue.
        unsafe { from.start_upload(&to) }?;
        queue.finish()?;
        Ok(best.max(BYTES as f64 / start.elapsed().as_secs_f64()))
    })
}

fn plane_bytes(frame: &Frame, plane: usize) -> &[u8] {
    match frame.samples() {
        Samples::U8(_) => frame.plane::<u8>(plane).samples,
        Samples::U16(_) => bytemuck::cast_slice(frame.plane::<u16>(plane).samples),
    }
}
