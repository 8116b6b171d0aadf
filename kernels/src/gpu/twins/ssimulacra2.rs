//! `ssimulacra2`: for each scale, XYB, its blurred moments, the error maps and their ordered sums.
//!
//! The coarser scales are too small to fill a device, so they take turns on a second queue while the
//! first works on the finest.

use bytemuck::{Pod, Zeroable};
use twinproof::trace::Trace;
use twinproof::{Format, Result, Spec, Values};

use crate::gpu::frames::Planes;
use crate::gpu::toolkit::{Adds, Argument, Buffer, ByValue, Context, Element, Event, Kernel};
use crate::gpu::toolkit::{OrderedSum, Queue, Source, Switch, device_files, ordered_sum_files};
use crate::gpu::twin::{Entry, Inputs, Libm, Results, Step, Twin};
use crate::host::ssimulacra2::colour::{OPSIN, OPSIN_BIAS, YuvMatrix, transfer_table};
use crate::host::ssimulacra2::gaussian::Gaussian;
use crate::host::ssimulacra2::{CHANNEL_NAMES, Closing, MOMENT_NAMES, SSIM_C2, Sums, scale_sizes};

const SOURCE: Source = Source {
    name: "ssimulacra2",
    files: device_files![
        "shared/frame_samples.h",
        "twins/ssimulacra2/pyramid.h",
        "twins/ssimulacra2/blur.h",
        "twins/ssimulacra2/errors.h",
        "twins/ssimulacra2/maps.h",
    ],
    switches: &[],
    binary64: true,
};

const ERROR_SUMS: Source = Source {
    name: "ssimulacra2_sums",
    files: ordered_sum_files!("twins/ssimulacra2/errors.h"),
    switches: &[Switch { name: "SUM_BYTES", values: &[8] }],
    binary64: true,
};

pub(super) const ENTRY: Entry =
    Entry { sources: &[&SOURCE, &ERROR_SUMS], create, device_libm: |_, _| &[] };

const CHANNELS: usize = CHANNEL_NAMES.len();
const MOMENTS: usize = MOMENT_NAMES.len();
const CHANNEL_SUMS: usize = size_of::<Sums>() / size_of::<f64>();
const SCALE_SUMS: usize = CHANNELS * CHANNEL_SUMS;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Opsin {
    weights: [[f32; CHANNELS]; 3],
    bias: f32,
}

impl Element for Opsin {
    const NAME: &'static str = "Opsin";
}

impl Element for YuvMatrix {
    const NAME: &'static str = "YuvMatrix";
}

impl Element for Gaussian {
    const NAME: &'static str = "Gaussian";
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Errors {
    ssim: f64,
    edge: f64,
}

impl Element for Errors {
    const NAME: &'static str = "Errors";
}

impl Adds<Errors> for f64 {
    const SUMS_PER_TERM: usize = CHANNEL_SUMS;
    const MAY_BE_NEGATIVE: bool = false;
}

struct Scale {
    index: usize,
    size: (usize, usize),
    /// Each picture's linear RGB at the next scale.
    halved: [Buffer<f32>; 2],
    sums: Buffer<f64>,
}

/// A queue, and buffers whose planes lie back to back at the size of the scale in hand.
struct Workspace {
    queue: Queue,
    convert_linear: Kernel,
    blur_rows: Kernel,
    map_errors: Kernel,
    ordered_sum: OrderedSum<Errors, f64>,
    gaussian: ByValue<Gaussian>,
    /// By picture and channel.
    xyb: Buffer<f32>,
    /// By channel and moment.
    moments: Buffer<f32>,
    /// By channel.
    errors: Buffer<Errors>,
}

struct Ssimulacra2 {
    format: Format,
    convert_frame: Kernel,
    matrix: ByValue<YuvMatrix>,
    transfer: Buffer<f32>,
    finest: Workspace,
    /// It works on a second queue, and so is dropped before the scales.
    coarser: Workspace,
    /// Where one queue takes over from the other.
    handover: Event,
    scales: Vec<Scale>,
    sums: Buffer<f64>,
    closing: Closing,
}

fn create(context: &Context, spec: &Spec, format: Format, _: Libm) -> Result<Box<dyn Twin>> {
    let half_area = |(width, height): (usize, usize)| width.div_ceil(2) * height.div_ceil(2);
    let sums = context.zeros(scale_sizes(format).count() * SCALE_SUMS)?;
    let scale = |(index, size)| {
        let halved = || context.zeros(CHANNELS * half_area(size));
        let sums = part(&sums, index, SCALE_SUMS);
        Ok(Scale { index, size, halved: [halved()?, halved()?], sums })
    };
    Ok(Box::new(Ssimulacra2 {
        format,
        convert_frame: context.load(&SOURCE, &[])?.kernel("convert_frame")?,
        matrix: ByValue(YuvMatrix::new(spec, format)),
        transfer: context.table(transfer_table().as_flattened())?,
        finest: Workspace::new(context, format.plane_area(0))?,
        coarser: Workspace::new(&context.with_new_queue()?, half_area(format.plane_size(0)))?,
        handover: context.queue.event()?,
        scales: scale_sizes(format).enumerate().map(scale).collect::<Result<_>>()?,
        sums,
        closing: Closing::new(spec, format),
    }))
}

/// Part number `index` of a buffer whose parts each have `len` values.
fn part<T: Element>(buffer: &Buffer<T>, index: usize, len: usize) -> Buffer<T> {
    buffer.slice(index * len..(index + 1) * len)
}

impl Workspace {
    fn new(context: &Context, area: usize) -> Result<Self> {
        let program = context.load(&SOURCE, &[])?;
        let sums = context.load(&ERROR_SUMS, &[("SUM_BYTES", 8)])?;
        Ok(Self {
            queue: context.queue.clone(),
            convert_linear: program.kernel("convert_linear")?,
            blur_rows: program.kernel("blur_rows")?,
            map_errors: program.kernel("map_errors")?,
            ordered_sum: OrderedSum::with_program(context, &sums, area, SCALE_SUMS)?,
            gaussian: ByValue(Gaussian::derive()),
            xyb: context.zeros(2 * CHANNELS * area)?,
            moments: context.zeros(CHANNELS * MOMENTS * area)?,
            errors: context.zeros(CHANNELS * area)?,
        })
    }

    /// Queues `kernel` with `source` for a picture's XYB at `scale`, and its linear RGB at the next.
    fn convert(
        &self,
        kernel: &Kernel,
        source: &[&dyn Argument],
        scale: &Scale,
        picture: usize,
    ) -> Result<()> {
        let Scale { size: (width, height), halved, .. } = scale;
        let xyb = &part(&self.xyb, picture, CHANNELS * width * height);
        let opsin = &ByValue(Opsin { weights: OPSIN, bias: OPSIN_BIAS });
        let rest: [&dyn Argument; 5] = [width, height, opsin, xyb, &halved[picture]];
        kernel.launch([width.div_ceil(2), height.div_ceil(2)], &[source, &rest].concat())
    }

    /// Queues the way from XYB to the scale's sums.
    fn score(&self, step: &mut Step<'_>, scale: &Scale) -> Result<()> {
        let (Self { xyb, moments, gaussian, .. }, (width, height)) = (self, &scale.size);
        let errors = &self.errors.slice(0..CHANNELS * width * height);
        let traced = &step.if_traced::<f32>(CHANNELS * MOMENTS * width * height)?;
        if traced.is_some() {
            // The lane's queue is still clearing it.
            step.context.queue.finish()?;
        }
        self.blur_rows.launch([1, *height, CHANNELS], &[xyb, width, height, gaussian, moments])?;
        self.map_errors.launch(
            [*width, CHANNELS],
            &[xyb, moments, width, height, gaussian, &SSIM_C2, errors, traced],
        )?;
        if let (Some(trace), Some(moments)) = (&mut step.trace, traced) {
            self.queue.finish()?;
            self.record(trace, scale, moments)?;
        }
        self.ordered_sum.run(errors, &scale.sums)
    }

    fn record(&self, trace: &mut Trace, scale: &Scale, moments: &Buffer<f32>) -> Result<()> {
        let (width, height) = scale.size;
        let area = width * height;
        for (channel, name) in CHANNEL_NAMES.into_iter().enumerate() {
            let place = format!("{name}_scale{}", scale.index);
            for (picture, name) in ["xyb_ref", "xyb_dis"].into_iter().enumerate() {
                let plane = part(&self.xyb, picture * CHANNELS + channel, area);
                trace.reals(format!("{name}_{place}"), width, plane.read()?);
            }
            for (moment, name) in MOMENT_NAMES.into_iter().enumerate() {
                let plane = part(moments, channel * MOMENTS + moment, area);
                trace.reals(format!("{name}_{place}"), width, plane.read()?);
            }
            let errors = part(&self.errors, channel, area).read()?;
            trace.reals(format!("ssim_{place}"), width, errors.iter().map(|errors| errors.ssim));
            trace.reals(format!("edge_{place}"), width, errors.iter().map(|errors| errors.edge));
        }
        Ok(())
    }
}

impl Ssimulacra2 {
    fn convert_frames(&self, frames: &Planes, scale: &Scale) -> Result<()> {
        let (across, down) = self.format.layout().chroma_shifts();
        let [depth, across, down] = &[self.format.depth(), across, down].map(|bits| bits as i32);
        for (picture, plane) in [Planes::reference, Planes::distorted].into_iter().enumerate() {
            let [y, cb, cr] = [0, 1, 2].map(|index| plane(frames, index));
            let source: [&dyn Argument; 8] =
                [y, cb, cr, depth, across, down, &self.matrix, &self.transfer];
            self.finest.convert(&self.convert_frame, &source, scale, picture)?;
        }
        Ok(())
    }

    fn hand_over(&self, from: &Workspace, to: &Workspace) -> Result<()> {
        from.queue.record(&self.handover)?;
        to.queue.wait_for(&self.handover)
    }
}

impl Twin for Ssimulacra2 {
    fn inputs(&self) -> Inputs {
        Inputs::both(0..3)
    }

    fn enqueue(&mut self, step: &mut Step<'_>) -> Result<()> {
        let Self { finest, coarser, scales, .. } = &*self;
        if let Some(first) = scales.first() {
            self.convert_frames(step.now(), first)?;
            self.hand_over(finest, coarser)?;
            finest.score(step, first)?;
        }
        for [finer, scale] in scales.array_windows() {
            for (picture, linear) in finer.halved.iter().enumerate() {
                coarser.convert(&coarser.convert_linear, &[linear], scale, picture)?;
            }
            coarser.score(step, scale)?;
        }
        self.hand_over(coarser, finest)?;
        step.read_back(&self.sums)
    }

    fn collect(&mut self, results: &mut Results<'_>, trace: Option<&mut Trace>) -> Result<()> {
        self.closing.push(bytemuck::cast_slice(results.take::<f64>()?), trace);
        Ok(())
    }

    fn finish(self: Box<Self>) -> Values {
        self.closing.finish()
    }
}
