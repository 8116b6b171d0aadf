//! `vif`: at each scale, one kernel goes from the pictures to four integer sums.

use bytemuck::{Pod, Zeroable};
use twinproof::trace::Trace;
use twinproof::{Format, Result, Spec, Values};

use crate::gpu::toolkit::{Argument, Buffer, ByValue, Context, Element, Kernel};
use crate::gpu::toolkit::{SAMPLE, Source, device_files};
use crate::gpu::twin::{Entry, Inputs, Libm, Results, Step, Twin};
use crate::host::vif::{Closing, EPSILON_Q16, HALF_TAPS_Q16, NOISE_Q16, SCALES};
use crate::host::vif::{Sums, log2_table_q11};

const SOURCE: Source = Source {
    name: "vif",
    files: device_files!["twins/vif/filters.h", "twins/vif/information.h"],
    switches: &[SAMPLE],
    binary64: true,
};

pub(super) const ENTRY: Entry = Entry { sources: &[&SOURCE], create, device_libm: |_, _| &[] };

/// The fields of [`Sums`].
const SUMS: usize = 4;

/// As in `filters.h`.
const WIDE_RADIUS: usize = 8;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Window {
    taps_q16: [u32; WIDE_RADIUS + 1],
}

impl Element for Window {
    const NAME: &'static str = "Window";
}

impl Window {
    fn of(scale: usize) -> ByValue<Self> {
        let tap = |distance| HALF_TAPS_Q16[scale].get(distance).map_or(0, |&tap| u32::from(tap));
        ByValue(Self { taps_q16: std::array::from_fn(tap) })
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Channel {
    epsilon_q16: f64,
    gain_limit: f64,
    noise_q16: i32,
    padding: i32,
}

impl Element for Channel {
    const NAME: &'static str = "Channel";
}

struct Vif {
    halve: Kernel,
    add_information: Kernel,
    format: Format,
    channel: ByValue<Channel>,
    log2_table_q11: Buffer<u16>,
    /// The reference and the distorted picture at each scale but the finest, in 16 bits.
    halved: Vec<[Buffer<u16>; 2]>,
    sums: Buffer<i64>,
    closing: Closing,
}

fn create(context: &Context, spec: &Spec, format: Format, _: Libm) -> Result<Box<dyn Twin>> {
    let program = context.load(&SOURCE, &[])?;
    let pictures = |scale| {
        let (width, height) = size(format, scale);
        Ok([context.zeros(width * height)?, context.zeros(width * height)?])
    };
    Ok(Box::new(Vif {
        halve: program.kernel("halve")?,
        add_information: program.kernel("add_information")?,
        format,
        channel: ByValue(Channel {
            epsilon_q16: EPSILON_Q16,
            gain_limit: spec.number("vif_enhn_gain_limit"),
            noise_q16: NOISE_Q16,
            padding: 0,
        }),
        log2_table_q11: context.table(&log2_table_q11())?,
        halved: (1..SCALES).map(pictures).collect::<Result<_>>()?,
        sums: context.zeros(SCALES * SUMS)?,
        closing: Closing::new(spec, format),
    }))
}

fn size(format: Format, scale: usize) -> (usize, usize) {
    (format.width() >> scale, format.height() >> scale)
}

impl Vif {
    /// Queues a kernel that takes a scale's pictures, their depth and their size, and then `rest`.
    fn launch(
        &self,
        kernel: &Kernel,
        extent: [usize; 3],
        (step, scale): (&Step<'_>, usize),
        rest: &[&dyn Argument],
    ) -> Result<()> {
        let (width, height) = &size(self.format, scale);
        let depth = self.format.depth() as i32;
        let pictures: [&dyn Argument; 5] = match self.halved[..scale].last() {
            Some([reference, distorted]) => [reference, distorted, &16, width, height],
            None => [step.now().reference(0), step.now().distorted(0), &depth, width, height],
        };
        kernel.launch(extent, &[&pictures, rest].concat())
    }

    fn score(&self, scale: usize, step: &mut Step<'_>) -> Result<()> {
        let (width, height) = size(self.format, scale);
        let (area, sums) = (width * height, self.sums.slice(scale * SUMS..(scale + 1) * SUMS));
        let variances = step.if_traced::<i32>(3 * area)?;
        self.launch(
            &self.add_information,
            [width, height, 1],
            (step, scale),
            &[&Window::of(scale), &self.channel, &self.log2_table_q11, &sums, &variances],
        )?;
        let Some(variances) = &variances else { return Ok(()) };
        let pictures = self.halved[..scale].last().into_iter().flatten();
        for (picture, name) in pictures.zip(["ref", "dis"]) {
            step.trace_integers(format_args!("{name}_scale{scale}"), width, picture)?;
        }
        for (plane, name) in ["sigma1_sq", "sigma2_sq", "sigma12"].into_iter().enumerate() {
            let plane = variances.slice(plane * area..(plane + 1) * area);
            step.trace_integers(format_args!("{name}_scale{scale}"), width, &plane)?;
        }
        Ok(())
    }
}

impl Twin for Vif {
    fn inputs(&self) -> Inputs {
        Inputs::both(0..1)
    }

    fn enqueue(&mut self, step: &mut Step<'_>) -> Result<()> {
        self.sums.clear()?;
        for (finer, [reference, distorted]) in self.halved.iter().enumerate() {
            let ((width, height), window) = (size(self.format, finer + 1), &Window::of(finer + 1));
            let rest: [&dyn Argument; 3] = [window, reference, distorted];
            self.launch(&self.halve, [width, height, 2], (step, finer), &rest)?;
        }
        (self.closing.first_scale()..SCALES).try_for_each(|scale| self.score(scale, step))?;
        step.read_back(&self.sums)
    }

    fn collect(&mut self, results: &mut Results<'_>, trace: Option<&mut Trace>) -> Result<()> {
        let totals = results.take::<i64>()?.as_chunks::<SUMS>().0;
        let sums: [Sums; SCALES] = std::array::from_fn(|index| {
            let [num_log_q11, den_log_q11, flat_variance_q16, flat_count] = totals[index];
            Sums { num_log_q11, den_log_q11, flat_variance_q16, flat_count }
        });
        if let Some(trace) = trace {
            (self.closing.first_scale()..SCALES).for_each(|index| sums[index].record(index, trace));
        }
        self.closing.push(sums);
        Ok(())
    }

    fn finish(self: Box<Self>) -> Values {
        self.closing.finish()
    }
}
