//! `float_ms_ssim`: `float_ssim`'s window over each scale of each scored plane.

mod halve;

use twinproof::trace::Trace;
use twinproof::{Format, Frame, Spec, Values};

use super::Cpu;
use super::float_ssim::picture::{Picture, Reduced};
use super::float_ssim::window::Windows;
use super::kernel::Kernel;
use crate::host::float_ms_ssim::{Closing, Layer, SCALES};
use crate::host::float_ssim::Sums;
use halve::Halver;

struct FloatMsSsim {
    halver: Halver,
    windows: Windows,
    /// Scales 1 and up of the current plane. Luma is the largest.
    pyramid: [Reduced; SCALES - 1],
    closing: Closing,
}

pub(super) fn create(cpu: &Cpu, spec: &Spec, format: Format) -> Box<dyn Kernel> {
    let luma = |scale| Layer { plane: 0, scale }.size(format);
    Box::new(FloatMsSsim {
        halver: Halver::new(cpu, format.width()),
        windows: Windows::new(cpu, luma(0), false),
        pyramid: std::array::from_fn(|index| Reduced::new(luma(index + 1))),
        closing: Closing::new(spec, format),
    })
}

impl Kernel for FloatMsSsim {
    fn frame(&mut self, reference: &Frame, distorted: &Frame, mut trace: Option<&mut Trace>) {
        for plane in 0..self.closing.planes() {
            let mut pair = [reference, distorted].map(|frame| Picture::of_frame(frame, plane));
            let mut pyramid = self.pyramid.iter_mut();
            let mut sums = [Sums::default(); SCALES];
            for (scale, sums) in sums.iter_mut().enumerate() {
                let layer = Layer { plane, scale };
                *sums = self.windows.sum(pair, trace.as_deref_mut().map(|trace| (trace, layer)));
                let Some(halved) = pyramid.next() else { break };
                self.halver.halve(pair, halved);
                if let Some(trace) = &mut trace {
                    halved.record(trace, Layer { plane, scale: scale + 1 });
                }
                pair = halved.pictures();
            }
            self.closing.push(plane, &sums, trace.as_deref_mut());
        }
    }

    fn finish(self: Box<Self>) -> Values {
        self.closing.finish()
    }
}
