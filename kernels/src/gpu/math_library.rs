//! A device's math library, called on slices of arguments so that a census can measure it.

use twinproof::{Error, Result};

use super::Gpu;
use super::toolkit::{Buffer, Context, Element, Kernel, Source, device_files};

/// The program behind [`MathLibrary`].
pub static MATH_LIBRARY: Source = Source {
    name: "math_library",
    files: device_files!["shared/math_library.h"],
    switches: &[],
    binary64: true,
};

static SOURCES: [&Source; 1] = [&MATH_LIBRARY];

const FUNCTIONS: [&str; 8] = ["log", "log2", "log10", "exp", "sin", "cos", "pow", "atan2"];

/// One function of the device's library, in the form for `T`, which is `f32` or `f64`.
pub struct MathLibrary<T> {
    context: Context,
    kernel: Kernel,
    function: usize,
    /// Room for both arguments and the results.
    room: Buffer<T>,
}

impl<T: Element> MathLibrary<T> {
    /// `name` is the C name of the function's binary64 form.
    pub fn new(gpu: &Gpu, name: &str) -> Result<Self> {
        let function = FUNCTIONS.iter().position(|&known| known == name);
        let function = function.ok_or_else(|| Error::Refused(format!("no kernel calls {name}")))?;
        let context = gpu.context(&SOURCES, 8)?;
        let kernel = context.load(&MATH_LIBRARY, &[])?.kernel(&format!("calls_{}", T::NAME))?;
        Ok(Self { room: context.zeros(0)?, context, kernel, function })
    }

    /// The function's value at each `x`. `y` holds the second arguments, or is empty.
    pub fn call(&mut self, x: &[T], y: &[T]) -> Result<Vec<T>> {
        let count = x.len();
        if self.room.len() < 3 * count {
            self.room = self.context.zeros(3 * count)?;
        }
        let [first, second, results] =
            [0, count, 2 * count].map(|start| self.room.slice(start..start + count));
        first.write(x)?;
        let second = (!y.is_empty()).then(|| second.write(y).map(|()| second)).transpose()?;
        self.kernel.launch([count], &[&self.function, &count, &first, &second, &results])?;
        results.read()
    }
}
