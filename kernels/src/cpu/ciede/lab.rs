//! L\*a\*b\* of a block of pixels.
//!
//! R′G′B′ is the reference's, operation for operation, and lies in −1.3..2.4. Linear RGB is then
//! in −0.11..7.2, with a relative error ε = `ROOT_ERROR` (the library's fits in its slack).

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, f64x8};

use super::approximations::{RESIDUAL_LIMIT, ROOT_ERROR, cube_root, guess_inverse_root, power_2_4};
use super::doubt::Doubt;
use super::{BLOCK, Block, LANES, VECTORS};
use crate::cpu::widths::{narrow, widen};
use crate::host::ciede::{
    BLUE_FROM_CB, GREEN_FROM_CB, GREEN_FROM_CR, INVERSE_WHITE, LAB_KNEE, LAB_SLOPE, Levels,
    RED_FROM_CR, TRANSFER_KNEE, XYZ_FROM_RGB,
};

/// How far the compressed value f(t) of a ratio t to white is from the reference's.
///
/// The weights of t are positive and total 1, so its terms' magnitudes total at most t + 0.22, and
/// it is off by ε times that. The slope of f is at most 7.79, and t·f′(t) ≤ 2/3, so f moves by under
/// 2.4ε. The root, below 2, adds 2ε. The two arms are tangent at the knee, so taking the other one
/// there costs only roundings, and those total under 0.1ε.
const COMPRESSED_ERROR: f64 = 4.5 * ROOT_ERROR;

/// Working space, by component.
pub(super) struct Converter<S: Simd> {
    simd: S,
    /// R′G′B′, then linear RGB, then the ratios to white.
    values: [Block<f64x8<S>>; 3],
    /// The guess at each value's root, then the compressed ratios.
    roots: [Block<f32x8<S>>; 3],
}

impl<S: Simd> Converter<S> {
    #[inline(always)]
    pub fn new(simd: S) -> Self {
        let values = [[f64x8::splat(simd, 0.0); VECTORS]; 3];
        Self { simd, values, roots: [[f32x8::splat(simd, 0.0); VECTORS]; 3] }
    }

    /// Converts the block of `planes` that begins at `start`.
    #[inline(always)]
    pub fn convert(
        &mut self,
        levels: &Levels,
        planes: &[Vec<f32>; 3],
        start: usize,
        lab: &mut [Block<f32x8<S>>; 3],
        doubts: &mut Block<Doubt<S>>,
    ) {
        self.decode(levels, planes, start);
        let transfer_residual = self.linearise();
        self.mix();
        let root_residual = self.compress(doubts);
        if transfer_residual.max(root_residual).reduce_max() > RESIDUAL_LIMIT * RESIDUAL_LIMIT {
            *doubts = [Doubt::all(self.simd); VECTORS];
        }
        let [x, y, z] = &self.roots;
        for i in 0..VECTORS {
            let (x, y, z) = (widen(x[i]), widen(y[i]), widen(z[i]));
            lab[0][i] = narrow(y * 116.0 - 16.0);
            lab[1][i] = narrow((x - y) * 500.0);
            lab[2][i] = narrow((y - z) * 200.0);
        }
    }

    #[inline(always)]
    fn decode(&mut self, levels: &Levels, planes: &[Vec<f32>; 3], start: usize) {
        for i in 0..VECTORS {
            let mut colour = [f64x8::splat(self.simd, 0.0); 3];
            for (plane, value) in colour.iter_mut().enumerate() {
                let samples = &planes[plane][start..][..BLOCK][i * LANES..][..LANES];
                let samples = widen(f32x8::from_slice(self.simd, samples));
                *value = (samples - levels.offset[plane]) * levels.gain[plane];
            }
            let [y, cb, cr] = colour;
            self.values[0][i] = y + cr * RED_FROM_CR;
            self.values[1][i] = y - cb * GREEN_FROM_CB - cr * GREEN_FROM_CR;
            self.values[2][i] = y + cb * BLUE_FROM_CB;
        }
    }

    /// Returns the largest squared residuals.
    #[inline(always)]
    fn linearise(&mut self) -> f64x8<S> {
        let (values, guesses) = (self.values.as_flattened_mut(), self.roots.as_flattened_mut());
        for (&value, guess) in values.iter().zip(&mut *guesses) {
            *guess = guess_inverse_root::<S, 5>(transfer_base(value));
        }
        let mut worst = f64x8::splat(self.simd, 0.0);
        for (value, &guess) in values.iter_mut().zip(&*guesses) {
            let (power, residual) = power_2_4(transfer_base(*value), guess);
            worst = worst.max(residual * residual);
            *value = value.simd_gt(TRANSFER_KNEE).select(power, *value * (1.0 / 12.92));
        }
        worst
    }

    #[inline(always)]
    fn mix(&mut self) {
        for i in 0..VECTORS {
            let (r, g, b) = (self.values[0][i], self.values[1][i], self.values[2][i]);
            for (axis, [from_r, from_g, from_b]) in XYZ_FROM_RGB.into_iter().enumerate() {
                let white = INVERSE_WHITE[axis];
                self.values[axis][i] =
                    b.mul_add(from_b * white, g.mul_add(from_g * white, r * (from_r * white)));
            }
        }
    }

    /// Returns the largest squared residuals.
    #[inline(always)]
    fn compress(&mut self, doubts: &mut Block<Doubt<S>>) -> f64x8<S> {
        let (ratios, roots) = (self.values.as_flattened(), self.roots.as_flattened_mut());
        for (ratio, guess) in ratios.iter().zip(&mut *roots) {
            *guess = guess_inverse_root::<S, 3>(ratio.max(LAB_KNEE));
        }
        let mut worst = f64x8::splat(self.simd, 0.0);
        for (i, (ratio, stored)) in ratios.iter().zip(roots).enumerate() {
            let (root, residual) = cube_root(ratio.max(LAB_KNEE), *stored);
            worst = worst.max(residual * residual);
            // Below the knee, follow the tangent from it.
            let compressed = (ratio.min(LAB_KNEE) - LAB_KNEE).mul_add(LAB_SLOPE / 116.0, root);
            *stored = doubts[i % VECTORS].round_absolute(compressed, COMPRESSED_ERROR);
        }
        worst
    }
}

/// What the transfer function raises to 2.4; lanes on its linear arm take the knee's.
#[inline(always)]
fn transfer_base<S: Simd>(encoded: f64x8<S>) -> f64x8<S> {
    (encoded.max(TRANSFER_KNEE) + 0.055) * (1.0 / 1.055)
}
