//! `float_ssim`: shrink both frames, then sum the window's terms.

pub(super) mod picture;
mod shrink;
mod sums;
pub(super) mod tap;
mod walk;
pub(super) mod window;

use twinproof::trace::Trace;
use twinproof::{Format, Frame, Spec, Values};

use super::Cpu;
use super::kernel::Kernel;
use super::level::vectorized;
use crate::host::float_ssim::{Closing, Shrink};
use picture::{Picture, Reduced};
use window::Windows;

const SHRINK_ROWS: usize = 16;

struct FloatSsim {
    cpu: Cpu,
    shrinking: Option<Shrinking>,
    windows: Windows,
    closing: Closing,
}

struct Shrinking {
    shrink: Shrink,
    scratch: Vec<shrink::Scratch>,
    shrunk: Reduced,
}

pub(super) fn create(cpu: &Cpu, spec: &Spec, format: Format) -> Box<dyn Kernel> {
    let closing = Closing::new(spec, format);
    Box::new(FloatSsim {
        cpu: cpu.clone(),
        shrinking: Shrink::new(spec, format).map(|shrink| Shrinking {
            shrink,
            scratch: cpu.workers.scratch(|| shrink::Scratch::new(shrink, format.width())),
            shrunk: Reduced::new(shrink.size),
        }),
        windows: Windows::new(cpu, closing.size(), true),
        closing,
    })
}

impl Kernel for FloatSsim {
    fn frame(&mut self, reference: &Frame, distorted: &Frame, mut trace: Option<&mut Trace>) {
        let mut pair = [reference, distorted].map(|frame| Picture::of_frame(frame, 0));
        if let Some(Shrinking { shrink, scratch, shrunk }) = &mut self.shrinking {
            let jobs = shrunk.jobs(pair, SHRINK_ROWS);
            self.cpu.workers.run(scratch, jobs, |scratch, (source, first_row, output)| {
                vectorized!(self.cpu.isa, _ => scratch.strip(*shrink, source, first_row, output));
            });
            if let Some(trace) = &mut trace {
                shrunk.record(trace, "_shrunk");
            }
            pair = shrunk.pictures();
        }
        let sums = self.windows.sum(pair, trace.as_deref_mut().map(|trace| (trace, "")));
        self.closing.push(&sums, trace);
    }

    fn finish(self: Box<Self>) -> Values {
        self.closing.finish()
    }
}
