//! The first step of `float_vif` and SpEED: binary32 levels, resampled if an option asks.

use bytemuck::{Pod, Zeroable};
use twinproof::{Error, Result};

use crate::gpu::toolkit::device_files;
use crate::gpu::toolkit::{Buffer, ByValue, Context, Element, Kernel, SAMPLE, Source};
use crate::host::prescale::{Axis, Method, Prescale};

/// What a [`Prescaler`] loads.
pub(super) const PRESCALE: Source = Source {
    name: "prescale",
    files: device_files!["shared/prescale.h"],
    switches: &[SAMPLE],
    binary64: false,
};

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Tap {
    source: u32,
    weight: f32,
}

impl Element for Tap {
    const NAME: &'static str = "Tap";
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Resampling {
    source_width: i32,
    width: i32,
    height: i32,
    taps: i32,
    start: f32,
    normalised: i32,
}

impl Element for Resampling {
    const NAME: &'static str = "Resampling";
}

pub(super) struct Prescaler {
    kernel: Kernel,
    size: (usize, usize),
    unit: f32,
    plan: ByValue<Resampling>,
    columns: Option<Buffer<Tap>>,
    rows: Option<Buffer<Tap>>,
}

impl Prescaler {
    /// For planes of `source_width` and `depth`. Without a `prescale` they are cropped to `size`,
    /// and with one `size` is at most its own.
    pub fn new(
        context: &Context,
        prescale: Option<&Prescale>,
        (source_width, depth): (usize, u32),
        size: (usize, usize),
    ) -> Result<Self> {
        let (width, height) = size;
        if i32::try_from(width * height).is_err() {
            return Err(Error::Refused(format!("{width}x{height} is too large for a GPU twin")));
        }
        let method = prescale.map(|prescale| prescale.method);
        let taps = method.map_or(0, Method::taps);
        let table = |axis: &Axis, length: usize| {
            let entries = (0..taps).map(|tap| axis.tap(tap)).flat_map(|(sources, weights)| {
                sources[..length]
                    .iter()
                    .zip(weights)
                    .map(|(&source, &weight)| Tap { source, weight })
            });
            context.table(&entries.collect::<Vec<_>>())
        };
        Ok(Self {
            kernel: context.load(&PRESCALE, &[])?.kernel("prescale")?,
            size,
            unit: 1.0 / (1u32 << (depth - 8)) as f32,
            plan: ByValue(Resampling {
                source_width: source_width as i32,
                width: width as i32,
                height: height as i32,
                taps: taps as i32,
                // A bilinear sum starts from its first term, and −0 changes no term.
                start: if method == Some(Method::Bilinear) { -0.0 } else { 0.0 },
                normalised: (method == Some(Method::Lanczos4)).into(),
            }),
            columns: prescale.map(|prescale| table(&prescale.columns, width)).transpose()?,
            rows: prescale.map(|prescale| table(&prescale.rows, height)).transpose()?,
        })
    }

    /// Queues the levels of `samples`, less those of `subtracted`, into a plane of the output size.
    pub fn run(
        &self,
        samples: &Buffer<u8>,
        subtracted: Option<&Buffer<u8>>,
        levels: &Buffer<f32>,
    ) -> Result<()> {
        let Self { kernel, size: (width, height), unit, plan, columns, rows } = self;
        let levels = levels.slice(0..width * height);
        kernel.launch(
            [*width, *height],
            &[samples, &subtracted.cloned(), unit, plan, columns, rows, &levels],
        )
    }
}
