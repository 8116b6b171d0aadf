//! Planes that give their rows in binary32, converting only what is asked for.
//!
//! A sample's level is sample / 2^(depth − 8) − 128. Levels and their differences are multiples
//! of 2⁻⁸ below 2⁸, so every step here is exact and its order is free.

use twinproof::{Plane, Sample};

use crate::cpu::level::{Isa, vectorized};

pub trait Rows: Sync {
    /// Width and height.
    fn size(&self) -> (usize, usize);

    /// Fills `out` from row `y`, starting at column `x`.
    fn read(&self, isa: Isa, x: usize, y: usize, out: &mut [f32]);
}

impl Rows for Plane<'_, f32> {
    fn size(&self) -> (usize, usize) {
        (self.width, self.height)
    }

    fn read(&self, _: Isa, x: usize, y: usize, out: &mut [f32]) {
        out.copy_from_slice(&self.row(y)[x..][..out.len()]);
    }
}

/// The levels of a plane's samples.
pub struct Levels<'a, T> {
    pub plane: Plane<'a, T>,
    pub depth: u32,
}

impl<T: Sample> Rows for Levels<'_, T> {
    fn size(&self) -> (usize, usize) {
        (self.plane.width, self.plane.height)
    }

    fn read(&self, isa: Isa, x: usize, y: usize, out: &mut [f32]) {
        let (samples, unit) = (&self.plane.row(y)[x..][..out.len()], sample_unit(self.depth));
        vectorized!(isa, _ => convert(samples, unit, out));
    }
}

#[inline(always)]
fn convert<T: Sample>(samples: &[T], unit: f32, out: &mut [f32]) {
    for (out, &sample) in out.iter_mut().zip(samples) {
        *out = f32::from(sample.into()) * unit - 128.0;
    }
}

/// The levels of `before` less those of `after`.
pub struct Difference<'a, T> {
    pub before: &'a [T],
    pub after: Plane<'a, T>,
    pub depth: u32,
}

impl<T: Sample> Rows for Difference<'_, T> {
    fn size(&self) -> (usize, usize) {
        (self.after.width, self.after.height)
    }

    fn read(&self, isa: Isa, x: usize, y: usize, out: &mut [f32]) {
        let start = y * self.after.width + x;
        let [before, after] =
            [self.before, self.after.samples].map(|samples| &samples[start..][..out.len()]);
        vectorized!(isa, _ => subtract(before, after, sample_unit(self.depth), out));
    }
}

#[inline(always)]
fn subtract<T: Sample>(before: &[T], after: &[T], unit: f32, out: &mut [f32]) {
    for ((out, &before), &after) in out.iter_mut().zip(before).zip(after) {
        *out = (i32::from(before.into()) - i32::from(after.into())) as f32 * unit;
    }
}

fn sample_unit(depth: u32) -> f32 {
    256.0 / (1 << depth) as f32
}
