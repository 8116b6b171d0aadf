//! `psnr`: an integer sum of squared errors for each plane.

use twinproof::claim::Ground;
use twinproof::trace::Trace;
use twinproof::{Format, Frame, Sample, Spec, Values};

use super::Cpu;
use super::kernel::{Entry, Kernel};
use super::level::vectorized;
use crate::host::psnr::Closing;

pub(super) const ENTRY: Entry = Entry {
    create,
    claim: &[
        ("sse.sum", Ground::IntegerSum),
        ("psnr.log10", Ground::HostLibm),
        ("cap.log10", Ground::HostLibm),
    ],
};

const STRIP_SAMPLES: usize = 1 << 16;

struct Psnr {
    cpu: Cpu,
    totals: Vec<u64>,
    closing: Closing,
}

fn create(cpu: &Cpu, spec: &Spec, format: Format) -> Box<dyn Kernel> {
    Box::new(Psnr {
        cpu: cpu.clone(),
        totals: cpu.workers.scratch(|| 0),
        closing: Closing::new(spec, format),
    })
}

impl Psnr {
    fn plane_sse<T: Sample>(&mut self, frames: [&Frame; 2], plane: usize) -> u64 {
        let [reference, distorted] =
            frames.map(|frame| frame.plane::<T>(plane).samples.chunks(STRIP_SAMPLES));
        self.cpu.workers.run(&mut self.totals, reference.zip(distorted), |total, (a, b)| {
            *total += vectorized!(self.cpu.isa, _ => strip_sse(a, b));
        });
        self.totals.iter_mut().map(std::mem::take).sum()
    }
}

#[inline(always)]
fn strip_sse<T: Sample>(reference: &[T], distorted: &[T]) -> u64 {
    let errors =
        reference.iter().zip(distorted).map(|(&a, &b)| u32::from(a.into().abs_diff(b.into())));
    errors.map(|error| u64::from(error * error)).sum()
}

impl Kernel for Psnr {
    fn frame(&mut self, reference: &Frame, distorted: &Frame, trace: Option<&mut Trace>) {
        let mut sse = [0; 3];
        let sse = &mut sse[..self.closing.planes()];
        for (plane, sse) in sse.iter_mut().enumerate() {
            *sse = match reference.format().depth() {
                8 => self.plane_sse::<u8>([reference, distorted], plane),
                _ => self.plane_sse::<u16>([reference, distorted], plane),
            };
        }
        self.closing.push(sse, trace);
    }

    fn finish(self: Box<Self>) -> Values {
        self.closing.finish()
    }
}
