//! `vif`: at four scales, the information that the distorted picture keeps of the reference.
//!
//! Each scale filters both pictures and their three products with a Gaussian, down the columns
//! and then along the rows, in fixed point. The local variances give each pixel's information,
//! which is summed as integers. The same pass smooths and halves the pictures for the next scale.

mod information;
mod logarithms;
mod ring;
mod rows;
mod strip;
mod taps;
mod tile;

use twinproof::trace::Trace;
use twinproof::{Format, Frame, Plane, Spec, Values};

use super::Cpu;
use super::kernel::Kernel;
use super::workers::strips;
use crate::host::vif::{Closing, SCALES, Sums};
use information::Information;
use strip::{Pass, Pictures, Scratch, Strip};

/// A strip takes its window's rows twice, so it should be tall beside each scale's window.
const LEAST_STRIP_ROWS: [usize; SCALES] = [68, 36, 20, 20];

struct Vif {
    cpu: Cpu,
    information: Information,
    /// Both pictures at each scale after the first, in Q8 on the 8-bit scale.
    halved: [[Vec<u16>; 2]; SCALES - 1],
    scratch: Vec<Scratch>,
    closing: Closing,
}

pub(super) fn create(cpu: &Cpu, spec: &Spec, format: Format) -> Box<dyn Kernel> {
    let plane = |scale: usize| vec![0; (format.width() >> scale) * (format.height() >> scale)];
    Box::new(Vif {
        cpu: cpu.clone(),
        information: Information::new(cpu.isa, spec.number("vif_enhn_gain_limit")),
        halved: std::array::from_fn(|index| [plane(index + 1), plane(index + 1)]),
        scratch: cpu.workers.scratch(Scratch::new),
        closing: Closing::new(spec, format),
    })
}

impl Vif {
    fn scale(&mut self, scale: usize, frames: [&Frame; 2], trace: Option<&mut Trace>) -> Sums {
        let format = frames[0].format();
        let (width, height) = (format.width() >> scale, format.height() >> scale);
        let (finer, coarser) = self.halved.split_at_mut(scale);
        let pictures = match (finer.last(), format.depth()) {
            (None, 8) => Pictures::Bytes(frames.map(|frame| frame.plane(0))),
            (None, depth) => Pictures::Words { planes: frames.map(|frame| frame.plane(0)), depth },
            (Some(both), _) => Pictures::Words {
                planes: both.each_ref().map(|samples| Plane { width, height, samples }),
                depth: 16,
            },
        };
        let information = (scale >= self.closing.first_scale()).then_some(&self.information);
        let pass = Pass { isa: self.cpu.isa, pictures, information };
        let trace = trace.filter(|_| information.is_some());
        let mut variances = vec![[0; 3]; if trace.is_some() { width * height } else { 0 }];

        let share = height.div_ceil(4 * self.cpu.workers.count());
        let strip_rows = share.max(LEAST_STRIP_ROWS[scale]).next_multiple_of(taps::ROWS);
        let mut halved = coarser.first_mut().into_iter().flat_map(|both| {
            let [a, b] = both.each_mut().map(|all| all.chunks_mut(strip_rows / 2 * (width / 2)));
            a.zip(b).map(<[_; 2]>::from)
        });
        let mut recorded = variances.chunks_mut(strip_rows * width);
        let jobs = strips(height, strip_rows).map(|rows| Strip {
            rows,
            halved: halved.next(),
            variances: recorded.next(),
        });
        let run = [Pass::run::<0>, Pass::run::<1>, Pass::run::<2>, Pass::run::<3>][scale];
        self.cpu.workers.run(&mut self.scratch, jobs, |own, strip| run(&pass, own, strip));
        let totals = self.scratch.iter_mut().map(|own| std::mem::take(&mut own.sums));
        let sums = totals.fold(Sums::default(), Sums::plus);

        if let Some(trace) = trace {
            for (name, samples) in ["ref", "dis"].iter().zip(finer.last().into_iter().flatten()) {
                trace.integers(format!("{name}_scale{scale}"), width, samples.iter().copied());
            }
            for (index, name) in ["sigma1_sq", "sigma2_sq", "sigma12"].iter().enumerate() {
                let values = variances.iter().map(|pixel| pixel[index]);
                trace.integers(format!("{name}_scale{scale}"), width, values);
            }
            sums.record(scale, trace);
        }
        sums
    }
}

impl Kernel for Vif {
    fn frame(&mut self, reference: &Frame, distorted: &Frame, mut trace: Option<&mut Trace>) {
        let frames = [reference, distorted];
        let sums = std::array::from_fn(|scale| self.scale(scale, frames, trace.as_deref_mut()));
        self.closing.push(sums);
    }

    fn finish(self: Box<Self>) -> Values {
        self.closing.finish()
    }
}
