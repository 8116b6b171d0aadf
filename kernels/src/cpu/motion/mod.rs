//! `motion` and `motion_v2`: the sum of the absolute blurred differences between two frames.
//!
//! The difference, earlier frame minus current, is blurred down the columns and rounded to Q8 of
//! the 8-bit scale, then blurred along the rows and rounded again.

mod strip;
pub(super) mod window;

use twinproof::claim::Ground;
use twinproof::trace::Trace;
use twinproof::{Format, Frame, Plane, Sample, Spec, Values};

use super::Cpu;
use super::kernel::{Entry, Kernel};
use super::level::vectorized;
use super::workers::strips;
use crate::host::PLANE_NAMES;
use crate::host::motion::Closing;
use strip::{Difference, Scratch, Strip};

pub(super) const ENTRY: Entry = Entry { create, claim: &[("sad.sum", Ground::IntegerSum)] };

const STRIP_ROWS: usize = 64;

/// `T` stores a sample, and `D` a difference of two.
struct Motion<T, D> {
    cpu: Cpu,
    /// For each scored plane, the last `lag` frames and room for this one, by frame number modulo
    /// `lag + 1`. A strip cannot overwrite the earlier frame, whose rows its neighbours read.
    histories: Vec<Vec<Vec<T>>>,
    frames: usize,
    scratch: Vec<Scratch<D>>,
    closing: Closing,
}

fn create(cpu: &Cpu, spec: &Spec, format: Format) -> Box<dyn Kernel> {
    match format.depth() {
        8 => Box::new(Motion::<u8, i16>::new(cpu, spec, format)),
        16 => Box::new(Motion::<u16, i32>::new(cpu, spec, format)),
        _ => Box::new(Motion::<u16, i16>::new(cpu, spec, format)),
    }
}

impl<T: Sample, D: Difference> Motion<T, D> {
    fn new(cpu: &Cpu, spec: &Spec, format: Format) -> Self {
        let closing = Closing::new(spec, format);
        let history = |plane| vec![vec![T::default(); format.plane_area(plane)]; closing.lag() + 1];
        Self {
            cpu: cpu.clone(),
            histories: (0..closing.planes()).map(history).collect(),
            frames: 0,
            scratch: cpu.workers.scratch(|| Scratch::new(format.width())),
            closing,
        }
    }

    /// Keeps the plane, and gives its SAD if there is an earlier frame.
    fn plane_sad(&mut self, frame: &Frame, plane: usize, trace: Option<&mut Trace>) -> Option<u64> {
        let (current, lag) = (frame.plane::<T>(plane), self.closing.lag());
        let Plane { width, height, .. } = current;
        let [kept, earlier] = self.histories[plane]
            .get_disjoint_mut([self.frames % (lag + 1), (self.frames + 1) % (lag + 1)])
            .expect("the lag is at least 1");
        if self.frames < lag {
            kept.copy_from_slice(current.samples);
            return None;
        }
        let (earlier, depth) = (Plane { samples: earlier, ..current }, frame.format().depth());
        let mut blurred = vec![0; if trace.is_some() { width * height } else { 0 }];
        let mut traced = blurred.chunks_mut(STRIP_ROWS * width);
        let jobs = strips(height, STRIP_ROWS).zip(kept.chunks_mut(STRIP_ROWS * width)).map(
            |(rows, kept)| Strip { earlier, current, depth, rows, kept, traced: traced.next() },
        );
        self.cpu.workers.run(&mut self.scratch, jobs, |scratch, strip| {
            vectorized!(self.cpu.isa, _ => strip.add_sad(scratch));
        });
        if let Some(trace) = trace {
            trace.integers(format!("blur_{}", PLANE_NAMES[plane]), width, blurred);
        }
        Some(self.scratch.iter_mut().map(Scratch::take_sad).sum())
    }
}

impl<T: Sample, D: Difference> Kernel for Motion<T, D> {
    fn frame(&mut self, reference: &Frame, _: &Frame, mut trace: Option<&mut Trace>) {
        let (mut sads, mut scored) = ([0; 3], 0);
        for plane in 0..self.closing.planes() {
            if let Some(sad) = self.plane_sad(reference, plane, trace.as_deref_mut()) {
                sads[scored] = sad;
                scored += 1;
            }
        }
        self.closing.push(&sads[..scored], trace);
        self.frames += 1;
    }

    fn finish(self: Box<Self>) -> Values {
        self.closing.finish()
    }
}
