//! The few binary64 operations of the SSIM filters, on the widest vectors of every level.

use fearless_simd::prelude::*;

/// Every slice holds exactly [`Self::LANES`] values.
pub(crate) trait Doubles: Copy {
    const LANES: usize;
    type Vector: Copy;

    fn splat(self, value: f64) -> Self::Vector;

    fn load(self, values: &[f64]) -> Self::Vector;

    fn store(self, vector: Self::Vector, values: &mut [f64]);

    /// The products, rounded to binary32.
    fn widened_products(self, values: &[f32], factor: f32) -> Self::Vector;

    /// Rounds to nearest.
    fn store_narrowed(self, vector: Self::Vector, values: &mut [f32]);

    fn sum(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;

    fn product(self, a: Self::Vector, factor: f64) -> Self::Vector;

    /// The product must be exact, since only some levels fuse it with the sum.
    fn add_exact_product(self, addend: Self::Vector, a: Self::Vector, factor: f64) -> Self::Vector;
}

impl<S: Simd> Doubles for S {
    const LANES: usize = S::f64s::LEN;
    type Vector = S::f64s;

    #[inline(always)]
    fn splat(self, value: f64) -> S::f64s {
        S::f64s::splat(self, value)
    }

    #[inline(always)]
    fn load(self, values: &[f64]) -> S::f64s {
        S::f64s::from_slice(self, values)
    }

    #[inline(always)]
    fn store(self, vector: S::f64s, values: &mut [f64]) {
        vector.store_slice(values);
    }

    #[inline(always)]
    fn widened_products(self, values: &[f32], factor: f32) -> S::f64s {
        S::f64s::from_fn(self, |lane| f64::from(values[lane] * factor))
    }

    #[inline(always)]
    fn store_narrowed(self, vector: S::f64s, values: &mut [f32]) {
        for (value, &lane) in values.iter_mut().zip(vector.as_slice()) {
            *value = lane as f32;
        }
    }

    #[inline(always)]
    fn sum(self, a: S::f64s, b: S::f64s) -> S::f64s {
        a + b
    }

    #[inline(always)]
    fn product(self, a: S::f64s, factor: f64) -> S::f64s {
        a * factor
    }

    #[inline(always)]
    fn add_exact_product(self, addend: S::f64s, a: S::f64s, factor: f64) -> S::f64s {
        a.mul_add(factor, addend)
    }
}
