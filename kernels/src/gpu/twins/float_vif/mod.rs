//! `float_vif`: at each scale, two planes of terms, summed along each row and then down.

mod scale;

use bytemuck::{Pod, Zeroable};
use twinproof::trace::Trace;
use twinproof::{Error, Format, Result, Spec, Values};

use super::prescale::{PRESCALE, Prescaler};
use crate::gpu::toolkit::{Buffer, ByValue, Context, Element, Kernel, ROW_SUMS_F32, RowSums};
use crate::gpu::toolkit::{Source, device_files};
use crate::gpu::twin::{Entry, Inputs, Libm, Results, Step, Twin};
use crate::host::float_vif::{Closing, EPSILON, LOG2_COEFFICIENTS, Parameters, SCALES, Sums};
use scale::Scale;

const SOURCE: Source = Source {
    name: "float_vif",
    files: device_files!["twins/float_vif/filters.h", "twins/float_vif/information.h"],
    switches: &[],
    binary64: true,
};

pub(super) const ENTRY: Entry =
    Entry { sources: &[&SOURCE, &PRESCALE, &ROW_SUMS_F32], create, device_libm: |_, _| &[] };

/// As in `filters.h`. It is the radius of the widest window that the catalogue admits.
const MOST_RADIUS: usize = 32;

const MOMENTS: [&str; 5] = ["mu_ref", "mu_dis", "ref_sq", "dis_sq", "ref_dis"];
const TERMS: [&str; 2] = ["num_terms", "den_terms"];

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Channel {
    noise: f64,
    noise_ceiling: f32,
    gain_limit: f32,
    flat_penalty: f32,
    epsilon: f32,
    log2_coefficients: [f32; 8],
}

impl Element for Channel {
    const NAME: &'static str = "Channel";
}

struct FloatVif {
    prescaler: Prescaler,
    halve: Kernel,
    information_terms: Kernel,
    row_sums: RowSums<f32, f32>,
    channel: ByValue<Channel>,
    is_prescaled: bool,
    first_scale: usize,
    scales: Vec<Scale>,
    terms: Buffer<f32>,
    rows: Buffer<f32>,
    /// For each scale: the numerator, then the denominator.
    sums: Buffer<f32>,
    closing: Closing,
}

fn create(context: &Context, spec: &Spec, format: Format, _: Libm) -> Result<Box<dyn Twin>> {
    let parameters = Parameters::new(spec, format);
    let Parameters { prescale, windows, channel, .. } = &parameters;
    if windows[0].len() / 2 > MOST_RADIUS {
        return Err(Error::Refused(format!("the window of {spec} is too wide for a GPU twin")));
    }
    let (program, (width, height)) = (context.load(&SOURCE, &[])?, parameters.size(0));
    let source = (format.width(), format.depth());
    let scale = |index| Scale::new(context, parameters.size(index), &windows[index]);
    Ok(Box::new(FloatVif {
        prescaler: Prescaler::new(context, prescale.as_ref(), source, (width, height))?,
        halve: program.kernel("halve")?,
        information_terms: program.kernel("information_terms")?,
        row_sums: RowSums::new(context)?,
        channel: ByValue(Channel {
            noise: channel.noise,
            noise_ceiling: channel.noise_ceiling,
            gain_limit: channel.gain_limit,
            flat_penalty: channel.flat_penalty,
            epsilon: EPSILON,
            log2_coefficients: LOG2_COEFFICIENTS,
        }),
        is_prescaled: prescale.is_some(),
        first_scale: parameters.skip_scale0.into(),
        scales: (0..SCALES).map(scale).collect::<Result<_>>()?,
        terms: context.zeros(2 * width * height)?,
        rows: context.zeros(2 * height)?,
        sums: context.zeros(2 * SCALES)?,
        closing: Closing::new(spec, format),
    }))
}

impl FloatVif {
    fn score(&self, index: usize, step: &mut Step<'_>) -> Result<()> {
        let scale = &self.scales[index];
        let terms = self.terms.slice(0..2 * scale.area());
        let rows = self.rows.slice(0..2 * scale.height);
        let moments = step.if_traced::<f32>(MOMENTS.len() * scale.area())?;
        scale.measure(&self.information_terms, &self.channel, &terms, &moments)?;
        self.row_sums.run(&terms, &rows)?;
        self.row_sums.run(&rows, &self.sums.slice(2 * index..2 * index + 2))?;
        let Some(moments) = &moments else { return Ok(()) };
        for (names, planes) in [(&MOMENTS[..], moments), (&TERMS, &terms)] {
            for (plane, name) in names.iter().enumerate() {
                let plane = scale.plane(planes, plane);
                step.trace_reals(format_args!("{name}_scale{index}"), scale.width, &plane)?;
            }
        }
        Ok(())
    }
}

impl Twin for FloatVif {
    fn inputs(&self) -> Inputs {
        Inputs::both(0..1)
    }

    fn enqueue(&mut self, step: &mut Step<'_>) -> Result<()> {
        let lumas = [step.now().reference(0), step.now().distorted(0)];
        for (luma, (_, picture)) in lumas.into_iter().zip(self.scales[0].pictures()) {
            self.prescaler.run(luma, None, &picture)?;
        }
        for (index, scale) in self.scales.iter().enumerate() {
            if index > 0 {
                scale.fill(&self.halve, &self.scales[index - 1])?;
            }
            for (name, picture) in
                scale.pictures().iter().filter(|_| index > 0 || self.is_prescaled)
            {
                step.trace_reals(format_args!("{name}_scale{index}"), scale.width, picture)?;
            }
            if index >= self.first_scale {
                self.score(index, step)?;
            }
        }
        step.read_back(&self.sums)
    }

    fn collect(&mut self, results: &mut Results<'_>, trace: Option<&mut Trace>) -> Result<()> {
        let totals = results.take::<f32>()?;
        let sums: [Sums; SCALES] = std::array::from_fn(|index| Sums {
            num: totals[2 * index],
            den: totals[2 * index + 1],
        });
        if let Some(trace) = trace {
            (self.first_scale..SCALES).for_each(|index| sums[index].record(index, trace));
        }
        self.closing.push(sums);
        Ok(())
    }

    fn finish(self: Box<Self>) -> Values {
        self.closing.finish()
    }
}
