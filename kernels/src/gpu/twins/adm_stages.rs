//! The launches of `adm` and `float_adm`, for the kernels of `device/shared/adm_stages.h`.
//!
//! At each scale one kernel makes the wavelet bands, and one turns them into nine planes of terms.
//! The arithmetic sums each row of those, and the host closes the scale from its rows.

use std::fmt::Arguments;
use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use twinproof::trace::Trace;
use twinproof::{Format, Result, Spec, Values};

use crate::gpu::toolkit::{Buffer, ByValue, Context, Element, Kernel, Program};
use crate::gpu::twin::{Inputs, Results, Step, Twin};
use crate::host::adm::{self, BANDS, Closing, Norms, PARTS, SCALES, SKIPPED_SCALE, Sums};

/// The planes of terms: each band of each part.
pub(super) const PLANES: usize = PARTS.len() * BANDS.len();

const TRACED: [&str; 5] =
    ["restored_h", "restored_v", "restored_d", "num_threshold", "aim_threshold"];

/// What differs between fixed point and binary32.
pub(super) trait Arithmetic: Send + 'static {
    type Value: Element;
    type Sum: Element;
    type Plan: Element;

    fn plan(&self, scale: usize) -> Self::Plan;

    /// Queues a sum for each row of the [`PLANES`] of `terms`, which it may overwrite.
    fn pool(
        &self,
        scale: usize,
        terms: &Buffer<Self::Value>,
        rows: &Buffer<Self::Sum>,
    ) -> Result<()>;

    fn close(&self, scale: usize, rows: &[Sums<Self::Sum>], trace: Option<&mut Trace>) -> Norms;

    fn trace(
        step: &mut Step<'_>,
        name: Arguments<'_>,
        width: usize,
        plane: &Buffer<Self::Value>,
    ) -> Result<()>;
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Extent([i32; 6]);

impl Element for Extent {
    const NAME: &'static str = "Extent";
}

struct Scale<A: Arithmetic> {
    extent: adm::Extent,
    plan: ByValue<A::Plan>,
    bands: Buffer<A::Value>,
    /// Its part of the row sums.
    rows: Range<usize>,
}

pub(super) struct Stages<A: Arithmetic> {
    arithmetic: A,
    format: Format,
    transform_samples: Kernel,
    transform_approximations: Kernel,
    mask: Kernel,
    first_scale: usize,
    scales: Vec<Scale<A>>,
    terms: Buffer<A::Value>,
    rows: Buffer<A::Sum>,
    closing: Closing,
}

impl<A: Arithmetic> Stages<A> {
    pub fn create(
        context: &Context,
        program: &Program,
        spec: &Spec,
        format: Format,
        arithmetic: A,
    ) -> Result<Box<dyn Twin>> {
        let (mut scales, mut row_count) = (Vec::<Scale<A>>::new(), 0);
        for index in 0..SCALES {
            let extent = adm::Extent::new(format, index);
            let rows = row_count..row_count + PLANES * extent.rows.len();
            let bands = context.zeros(8 * extent.width * extent.height)?;
            row_count = rows.end;
            scales.push(Scale { extent, plan: ByValue(arithmetic.plan(index)), bands, rows });
        }
        Ok(Box::new(Self {
            arithmetic,
            format,
            transform_samples: program.kernel("transform_samples")?,
            transform_approximations: program.kernel("transform_approximations")?,
            mask: program.kernel("mask")?,
            first_scale: spec.flag("adm_skip_scale0").into(),
            terms: context.zeros(PLANES * scales[0].extent.area())?,
            rows: context.zeros(row_count)?,
            scales,
            closing: Closing::new(spec, format),
        }))
    }

    fn transform(&self, index: usize, step: &mut Step<'_>) -> Result<()> {
        let Scale { extent, plan, bands, .. } = &self.scales[index];
        let (cover, area) = ([extent.width, extent.height, 2], extent.width * extent.height);
        if let Some(Scale { extent, bands: finer, .. }) = self.scales[..index].last() {
            self.transform_approximations
                .launch(cover, &[finer, &extent.width, &extent.height, plan, bands])?;
        } else {
            let (reference, distorted) = (step.now().reference(0), step.now().distorted(0));
            let ((width, height), depth) = (self.format.plane_size(0), self.format.depth() as i32);
            self.transform_samples
                .launch(cover, &[reference, distorted, &width, &height, &depth, plan, bands])?;
        }
        let details = BANDS.into_iter().filter(|_| index >= self.first_scale);
        for (first, picture) in [(0, "ref"), (4, "dis")] {
            for (plane, band) in (first..).zip(["a"].into_iter().chain(details.clone())) {
                let plane = bands.slice(plane * area..(plane + 1) * area);
                A::trace(
                    step,
                    format_args!("dwt_{picture}_{band}_scale{index}"),
                    extent.width,
                    &plane,
                )?;
            }
        }
        Ok(())
    }

    fn score(&self, index: usize, step: &mut Step<'_>) -> Result<()> {
        let Scale { extent, plan, bands, rows: sums } = &self.scales[index];
        let (adm::Extent { width, height, columns, rows }, area) = (extent, extent.area());
        let fields = [*width, *height, columns.start, rows.start, columns.len(), rows.len()];
        let extent = ByValue(Extent(fields.map(|field| field as i32)));
        let terms = self.terms.slice(0..PLANES * area);
        let traced = step.if_traced::<A::Value>(TRACED.len() * area)?;
        self.mask.launch([columns.len(), rows.len()], &[bands, &extent, plan, &terms, &traced])?;
        if let Some(traced) = &traced {
            for (plane, name) in TRACED.into_iter().enumerate() {
                let plane = traced.slice(plane * area..(plane + 1) * area);
                A::trace(step, format_args!("{name}_scale{index}"), columns.len(), &plane)?;
            }
        }
        self.arithmetic.pool(index, &terms, &self.rows.slice(sums.clone()))
    }
}

impl<A: Arithmetic> Twin for Stages<A> {
    fn inputs(&self) -> Inputs {
        Inputs::both(0..1)
    }

    fn enqueue(&mut self, step: &mut Step<'_>) -> Result<()> {
        for index in 0..SCALES {
            self.transform(index, step)?;
            if index >= self.first_scale {
                self.score(index, step)?;
            }
        }
        step.read_back(&self.rows)
    }

    fn collect(&mut self, results: &mut Results<'_>, mut trace: Option<&mut Trace>) -> Result<()> {
        let (all, mut norms) = (results.take::<A::Sum>()?, [SKIPPED_SCALE; SCALES]);
        for (index, scale) in self.scales.iter().enumerate().skip(self.first_scale) {
            let (planes, height) = (&all[scale.rows.clone()], scale.extent.rows.len());
            let row =
                |y| [0, 3, 6].map(|part| [0, 1, 2].map(|band| planes[(part + band) * height + y]));
            let rows: Vec<_> = (0..height).map(row).collect();
            norms[index] = self.arithmetic.close(index, &rows, trace.as_deref_mut());
        }
        self.closing.push(norms, trace);
        Ok(())
    }

    fn finish(self: Box<Self>) -> Values {
        self.closing.finish()
    }
}
