//! SpEED's `log2`, from the host's library or the device's.

use twinproof::Result;

use crate::gpu::toolkit::{Buffer, Context, Kernel, Source, device_files};
use crate::gpu::twin::Libm;
use crate::host::libm;

pub const LOGARITHMS: Source = Source {
    name: "speed_logarithms",
    files: device_files!["twins/speed/logarithms.h"],
    switches: &[],
    binary64: true,
};

pub type Log2 = Box<dyn FnMut(f64) -> f64>;

pub enum Logarithms {
    Host,
    Device { take_log2: Kernel, values: Buffer<f64> },
}

impl Logarithms {
    /// With room for `most` calls at a time.
    pub fn new(context: &Context, libm: Libm, most: usize) -> Result<Self> {
        Ok(match libm {
            Libm::Host => Self::Host,
            Libm::Device => Self::Device {
                take_log2: context.load(&LOGARITHMS, &[])?.kernel("take_log2")?,
                values: context.zeros(most)?,
            },
        })
    }

    /// A `log2` for the calls that `rehearse` makes, in their order. The device takes them all at
    /// once, so none may depend on another's result. This waits for the queue.
    pub fn prepare(&self, rehearse: impl FnOnce(&mut dyn FnMut(f64) -> f64)) -> Result<Log2> {
        let Self::Device { take_log2, values } = self else { return Ok(Box::new(libm::log2)) };
        let mut arguments = Vec::new();
        rehearse(&mut |argument| {
            arguments.push(argument);
            0.0
        });
        let values = values.slice(0..arguments.len());
        values.write(&arguments)?;
        take_log2.launch([values.len()], &[&values, &values.len()])?;
        let mut results = values.read()?.into_iter();
        Ok(Box::new(move |_| results.next().expect("every call was rehearsed")))
    }
}
