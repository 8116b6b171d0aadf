//! `psnr_hvs`: PSNR with contrast sensitivity and masking (Ponomarenko and others, 2007), in the
//! form that Xiph's Daala gave it.
//!
//! Blocks of 8x8 samples start every 7. Each DCT coefficient's error is reduced by what the block's
//! texture masks, weighted by the eye's sensitivity, and squared. All of a plane's squares are added
//! into one binary32 sum, block after block.

use twinproof::trace::Trace;
use twinproof::{Format, Spec, Values};

use super::scores::Scores;
use super::{PLANE_NAMES, libm};

/// The side of a block.
pub const BLOCK: usize = 8;

/// The distance between blocks, which overlap by a sample.
pub const STEP: usize = 7;

/// Samples, and coefficients, in a block.
pub const BLOCK_AREA: usize = BLOCK * BLOCK;

// Contrast sensitivity by frequency. The matrices are symmetric, and these are their lower halves.
#[rustfmt::skip]
const SENSITIVITY_Y: [f32; 36] = [
    1.6193873,
    2.2901595, 1.9432181,
    2.0850976, 2.0479307, 1.3432902,
    1.4836609, 1.687311, 1.0920564, 0.7728198,
    1.0022751, 1.2305667, 0.8757488, 0.60563636, 0.44899625,
    0.678297, 0.8689203, 0.67088294, 0.48309407, 0.35288927, 0.27032074,
    0.4662249, 0.6128099, 0.50173193, 0.38042945, 0.283007, 0.21501774, 0.16886954,
    0.32650915, 0.4364058, 0.37250426, 0.29577404, 0.22695135, 0.17408067, 0.13615394, 0.109083846,
];

#[rustfmt::skip]
const SENSITIVITY_CB: [f32; 36] = [
    1.911131,
    2.460742, 1.585293,
    1.1828419, 1.2136325, 0.97871244,
    1.1498257, 1.3819003, 1.0262451, 0.8613175,
    1.0501708, 1.3310019, 1.0314515, 0.8018211, 0.67655545,
    0.89801884, 1.1742855, 0.96006036, 0.7514376, 0.6055032, 0.5146744,
    0.7472539, 0.99640435, 0.8498234, 0.6853985, 0.55002016, 0.45435348, 0.3892349,
    0.61510557, 0.8308904, 0.73122126, 0.60869473, 0.49580455, 0.4070503, 0.342354, 0.29553062,
];

#[rustfmt::skip]
const SENSITIVITY_CR: [f32; 36] = [
    2.03872,
    2.6250234, 1.6911286,
    1.2618095, 1.1718057, 0.94498193,
    1.1101979, 1.3342743, 0.9908764, 0.8316329,
    1.0139775, 1.28513, 0.9959034, 0.7741871, 0.65323853,
    0.86706936, 1.1338147, 0.92697275, 0.7255399, 0.584635, 0.49693665,
    0.72150046, 0.96206415, 0.820535, 0.66177684, 0.53106415, 0.43869457, 0.37582025,
    0.5939065, 0.8022545, 0.7060203, 0.58771664, 0.47871706, 0.39302167, 0.33055505, 0.2853454,
];

/// A plane's weights, for each coefficient in raster order.
pub struct Weights {
    pub sensitivity: [f32; BLOCK_AREA],
    pub masking: [f32; BLOCK_AREA],
}

impl Weights {
    pub fn new(plane: usize) -> Self {
        let triangle = [&SENSITIVITY_Y, &SENSITIVITY_CB, &SENSITIVITY_CR][plane];
        let sensitivity = std::array::from_fn(|index| {
            let (row, column) = (index / BLOCK, index % BLOCK);
            let (row, column) = (row.max(column), row.min(column));
            triangle[row * (row + 1) / 2 + column]
        });
        let masking = sensitivity.map(|sensitivity| {
            let root = f64::from(sensitivity) * 0.388_574_622_590_100_3;
            (root * root) as f32
        });
        Self { sensitivity, masking }
    }
}

/// How many blocks a plane has, across and down.
pub fn block_counts(format: Format, plane: usize) -> (usize, usize) {
    let (width, height) = format.plane_size(plane);
    ((width - BLOCK) / STEP + 1, (height - BLOCK) / STEP + 1)
}

pub struct Closing {
    scores: Scores,
    format: Format,
}

impl Closing {
    pub fn new(spec: &Spec, format: Format) -> Self {
        Self { scores: Scores::new(spec, format), format }
    }

    /// Takes a frame's sums of weighted squared errors, one for each plane.
    pub fn push(&mut self, sums: [f32; 3], mut trace: Option<&mut Trace>) {
        let peak_squared = u32::from(self.format.max_sample()).pow(2) as f32;
        let [y, cb, cr] = [0, 1, 2].map(|plane| {
            let (across, down) = block_counts(self.format, plane);
            let mse = sums[plane] / (across * down * BLOCK_AREA) as f32 / peak_squared;
            if let Some(trace) = &mut trace {
                trace.real(format!("error_sum_{}", PLANE_NAMES[plane]), sums[plane]);
                trace.real(format!("mse_{}", PLANE_NAMES[plane]), mse);
            }
            f64::from(mse)
        });
        let pooled = y * 0.8 + 0.1 * (cb + cr);
        self.scores.push([y, cb, cr, pooled].map(|mse| 10.0 * -libm::log10(mse)));
    }

    pub fn finish(self) -> Values {
        self.scores.finish()
    }
}
