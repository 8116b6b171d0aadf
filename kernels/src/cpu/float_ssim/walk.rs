//! The Gaussian window as a filter that walks along its input, one line in each lane.

use super::tap::Tap;
use crate::cpu::doubles::Doubles;
use crate::host::float_ssim::WINDOW;

pub const HALO: usize = WINDOW - 1;
const RADIUS: usize = WINDOW / 2;

/// By distance from the centre.
pub type Taps<F> = [F; RADIUS + 1];

/// A tap. A [`Tap`] is the faster on the widest vectors, where conversions cost most.
pub trait Factor: Copy {
    /// The products, rounded to binary32.
    fn products<S: Doubles>(self, simd: S, values: &[f32]) -> S::Vector;
}

impl Factor for f32 {
    #[inline(always)]
    fn products<S: Doubles>(self, simd: S, values: &[f32]) -> S::Vector {
        simd.widened_products(values, self)
    }
}

impl Factor for Tap {
    #[inline(always)]
    fn products<S: Doubles>(self, simd: S, values: &[f32]) -> S::Vector {
        self.times(simd, simd.widened_products(values, 1.0))
    }
}

/// The window as a filter in transposed form: each sum takes its products in tap order.
struct Walk<S: Doubles, F> {
    simd: S,
    taps: Taps<F>,
    /// Entry n is the sum that has taken taps 0 to n.
    open: [S::Vector; HALO],
}

impl<S: Doubles, F: Factor> Walk<S, F> {
    #[inline(always)]
    fn new(simd: S, taps: Taps<F>) -> Self {
        Self { simd, taps, open: [simd.splat(0.0); HALO] }
    }

    /// Takes a value for each lane, and returns the sums of the windows that end there.
    #[inline(always)]
    fn step(&mut self, values: &[f32]) -> S::Vector {
        let mut products = [self.open[0]; RADIUS + 1];
        for (product, &tap) in products.iter_mut().zip(&self.taps) {
            *product = tap.products(self.simd, values);
        }
        let closed = self.simd.sum(self.open[HALO - 1], products[RADIUS]);
        for tap in (1..HALO).rev() {
            self.open[tap] = self.simd.sum(self.open[tap - 1], products[tap.abs_diff(RADIUS)]);
        }
        self.open[0] = products[RADIUS];
        closed
    }
}

#[inline(always)]
pub fn filter_across<S: Doubles>(
    simd: S,
    taps: Taps<impl Factor>,
    input: &[f32],
    output: &mut [f32],
) {
    let (lanes, mut walk) = (S::LANES, Walk::new(simd, taps));
    let (lead, input) = input.split_at(HALO * lanes);
    for step in 0..HALO {
        walk.step(&lead[step * lanes..][..lanes]);
    }
    for (input, output) in input.chunks_exact(lanes).zip(output.chunks_exact_mut(lanes)) {
        simd.store_narrowed(walk.step(input), output);
    }
}

/// In place: a window's mean replaces its last row.
#[inline(always)]
pub fn filter_down<S: Doubles>(simd: S, taps: Taps<impl Factor>, tile: &mut [f32], stride: usize) {
    let lanes = S::LANES;
    let (lead, rest) = tile.split_at_mut(HALO * stride);
    for column in (0..stride).step_by(lanes) {
        let mut walk = Walk::new(simd, taps);
        for step in 0..HALO {
            walk.step(&lead[step * stride + column..][..lanes]);
        }
        for row in rest.chunks_exact_mut(stride) {
            let values = &mut row[column..][..lanes];
            simd.store_narrowed(walk.step(values), values);
        }
    }
}
