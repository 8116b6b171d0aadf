//! Runs the four scales in turn, and shares each among the threads.
//!
//! Only the approximation bands are stored whole. Of each scale, only the window that is scored or
//! that a coarser scale reads is computed: about two thirds of the frame.

use std::ops::Range;
use std::sync::Mutex;

use twinproof::trace::Trace;
use twinproof::{Format, Frame, Spec, Values};

use super::capture::Capture;
use super::rows::Rows;
use super::stages::Stages;
use super::strip::{Pass, Scratch, Source, Strip, with_neighbours};
use super::wavelet::support;
use crate::cpu::Cpu;
use crate::cpu::kernel::Kernel;
use crate::cpu::workers::{Workers, strips};
use crate::host::adm::{Closing, Extent, Norms, SCALES, SKIPPED_SCALE, Sums};

/// A strip recomputes a row above and below itself, so it should be much taller than that.
const LEAST_STRIP_ROWS: usize = 16;

pub struct Pyramid<A: Stages> {
    workers: Workers,
    scales: Vec<Scale<A>>,
    closing: Closing,
}

struct Scale<A: Stages> {
    index: usize,
    stages: A,
    extent: Extent,
    /// The columns and the rows that a result depends on.
    window: [Range<usize>; 2],
    scored: bool,
    approximations: Rows<A::Value>,
    /// One for each row of the band.
    sums: Vec<Sums<A::Sum>>,
    scratch: Vec<Scratch<A::Value>>,
}

impl<A: Stages> Pyramid<A> {
    pub fn new(cpu: &Cpu, spec: &Spec, format: Format, stages: impl Fn(usize) -> A) -> Self {
        let mut scales: Vec<Scale<A>> = Vec::new();
        for index in (0..SCALES).rev() {
            let extent = Extent::new(format, index);
            let axes = [(&extent.columns, extent.width), (&extent.rows, extent.height)];
            let window = [0, 1].map(|axis| {
                let (scored, side) = axes[axis];
                let own = with_neighbours(scored, side);
                let read = scales.first().map_or(own.clone(), |s| support(&s.window[axis], side));
                own.start.min(read.start)..own.end.max(read.end)
            });
            let scale = Scale {
                index,
                stages: stages(index),
                window,
                scored: index > 0 || !spec.flag("adm_skip_scale0"),
                approximations: Rows::new(extent.width, 2 * extent.height),
                sums: vec![Default::default(); extent.height],
                scratch: cpu.workers.scratch(|| Scratch::new(extent.width)),
                extent,
            };
            scales.insert(0, scale);
        }
        Self { workers: cpu.workers.clone(), scales, closing: Closing::new(spec, format) }
    }
}

impl<A: Stages> Scale<A> {
    fn run(
        &mut self,
        workers: &Workers,
        source: Source<'_, A::Value>,
        mut trace: Option<&mut Trace>,
    ) -> Norms {
        let (stages, extent, scored) = (&self.stages, &self.extent, self.scored);
        let (capture, [columns, rows]) = match trace {
            Some(_) => {
                (Some(Mutex::new(Capture::new(extent))), [0..extent.width, 0..extent.height])
            }
            None => (None, self.window.clone()),
        };
        let pass = Pass { stages, source, extent, columns, scored, capture: capture.as_ref() };

        // Two strips a thread let the others take over from one that starts late.
        let height = rows.len().div_ceil(2 * workers.count()).max(LEAST_STRIP_ROWS);
        let cells = 2 * height * self.approximations.stride();
        let approximations = self.approximations.run_mut(2 * rows.start..2 * rows.end);
        let outputs =
            approximations.chunks_mut(cells).zip(self.sums[rows.clone()].chunks_mut(height));
        let jobs = strips(rows.len(), height).zip(outputs).map(|(own, (approximations, sums))| {
            Strip { rows: rows.start + own.start..rows.start + own.end, approximations, sums }
        });
        workers.run(&mut self.scratch, jobs, |scratch, strip| pass.run(scratch, strip));

        if let (Some(trace), Some(capture)) = (&mut trace, capture) {
            capture.into_inner().expect("a strip panicked").drain(scored, |name, width, plane| {
                A::record(trace, format!("{name}_scale{}", self.index), width, plane);
            });
        }
        if scored { stages.close(&self.sums[extent.rows.clone()], trace) } else { SKIPPED_SCALE }
    }
}

impl<A: Stages> Kernel for Pyramid<A> {
    fn frame(&mut self, reference: &Frame, distorted: &Frame, mut trace: Option<&mut Trace>) {
        let mut norms = [SKIPPED_SCALE; SCALES];
        let mut source = Source::Frames([reference, distorted]);
        for (scale, norms) in self.scales.iter_mut().zip(&mut norms) {
            *norms = scale.run(&self.workers, source, trace.as_deref_mut());
            source = Source::Approximations(&scale.approximations, &scale.extent);
        }
        self.closing.push(norms, trace);
    }

    fn finish(self: Box<Self>) -> Values {
        self.closing.finish()
    }
}
