//! SpEED, as `speed_chroma` and `speed_temporal` share it.
//!
//! An image is smoothed and decimated by 16, and loses its local mean. Its 5x5 patches, at every
//! offset, give a 25x25 covariance K with eigenvalues λ. Each whole block y then has the variance
//! s = yᵀK⁻¹y / 25 and the entropy Σ log2(2πe·(λ·s + σ)). The score is the mean difference between
//! two images' entropies, each weighted by log2(1 + s). Values are stored in binary32.

mod eigenvalues;
mod estimate;
mod qr;

use twinproof::{Format, Spec};

use super::gaussian;
use super::prescale::{Prescale, scaled_size};
pub use estimate::{Estimate, Scorer};
pub use qr::Factors;

/// The side of a block.
pub const BLOCK: usize = 5;

/// The samples in a block, and so the order of the covariance.
pub const ORDER: usize = BLOCK * BLOCK;

pub const DECIMATION: usize = 16;

/// The reference's threshold for a negligible eigenvalue, pivot or coupling.
const NEGLIGIBLE: f64 = 1e-6;

pub type Vector = [f32; ORDER];
pub type Matrix = [Vector; ORDER];

pub struct Parameters {
    /// The size that the antialias filter sees. Without a prescale it crops the plane.
    pub scaled_size: (usize, usize),
    pub prescale: Option<Prescale>,
    pub antialias: Vec<f32>,
    /// The window of the local mean.
    pub local_mean: Vec<f32>,
    pub sigma_nn: f32,
}

impl Parameters {
    pub fn new(spec: &Spec, format: Format, plane: usize) -> Self {
        let (size, factor) = (format.plane_size(plane), spec.number("speed_prescale"));
        let scaled_size = scaled_size(size, factor);
        let resampled_size = if (factor - 1.0).abs() < 1e-3 { size } else { scaled_size };
        let kernel_scale = spec.number("speed_kernelscale") as f32;
        // One window stands for four halvings: it has the length of the first, and √4 its deviation.
        let length = gaussian::window_length(1, kernel_scale);
        Self {
            scaled_size,
            prescale: Prescale::new(spec.text("speed_prescale_method"), size, resampled_size),
            antialias: gaussian::taps(length, (2.0 * length as f64 / 5.0) as f32),
            local_mean: gaussian::window(4, kernel_scale),
            sigma_nn: spec.number("speed_sigma_nn") as f32,
        }
    }

    pub fn decimated_size(&self) -> (usize, usize) {
        (self.scaled_size.0 / DECIMATION, self.scaled_size.1 / DECIMATION)
    }

    /// Whole blocks, across and down.
    pub fn blocks(&self) -> (usize, usize) {
        let (width, height) = self.decimated_size();
        (width / BLOCK, height / BLOCK)
    }

    /// The offsets, across and down, at which a patch lies inside the whole blocks.
    pub fn patches(&self) -> (usize, usize) {
        let (across, down) = self.blocks();
        ((across - 1) * BLOCK + 1, (down - 1) * BLOCK + 1)
    }
}

/// Σ aᵢ·bᵢ, from the first term to the last.
fn dot(a: &[f32], b: &[f32]) -> f32 {
    a.iter().zip(b).fold(0.0, |sum, (a, b)| sum + a * b)
}

/// `magnitude` with the sign of `x`, where both zeros count as positive.
fn with_sign_of(x: f32, magnitude: f32) -> f32 {
    if x >= 0.0 { magnitude } else { -magnitude }
}
