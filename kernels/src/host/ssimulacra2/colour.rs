//! Y′CbCr to R′G′B′, to linear RGB, to XYB. Every operation is binary32, and none is fused.

use bytemuck::{Pod, Zeroable};
use twinproof::{Format, Spec};

use crate::host::{greater, lesser, libm};

/// The encoding that `yuv_matrix` names, at a clip's depth.
#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct YuvMatrix {
    pub inverse_peak: f32,
    pub luma_offset: f32,
    pub luma_gain: f32,
    pub chroma_gain: f32,
    pub red_from_cr: f32,
    pub green_from_cb: f32,
    pub green_from_cr: f32,
    pub blue_from_cb: f32,
}

impl YuvMatrix {
    pub fn new(spec: &Spec, format: Format) -> Self {
        let choice = spec.integer("yuv_matrix");
        let [red, green, blue]: [f32; 3] =
            if choice % 2 == 0 { [0.2126, 0.7152, 0.0722] } else { [0.299, 0.587, 0.114] };
        let [luma_offset, luma_gain, chroma_gain]: [f32; 3] =
            if choice < 2 { [16.0 / 255.0, 255.0 / 219.0, 255.0 / 224.0] } else { [0.0, 1.0, 1.0] };
        Self {
            inverse_peak: 1.0 / f32::from(format.max_sample()),
            luma_offset,
            luma_gain,
            chroma_gain,
            red_from_cr: 2.0 * (1.0 - red),
            green_from_cb: -(2.0 * blue * (1.0 - blue)) / green,
            green_from_cr: -(2.0 * red * (1.0 - red)) / green,
            blue_from_cb: 2.0 * (1.0 - blue),
        }
    }

    /// R′G′B′ of three samples, clamped to 0..=1.
    #[inline(always)]
    pub fn rgb(&self, [y, cb, cr]: [f32; 3]) -> [f32; 3] {
        let y = (y * self.inverse_peak - self.luma_offset) * self.luma_gain;
        let cb = (cb * self.inverse_peak - 0.5) * self.chroma_gain;
        let cr = (cr * self.inverse_peak - 0.5) * self.chroma_gain;
        [
            saturate(y + self.red_from_cr * cr),
            saturate(y + self.green_from_cb * cb + self.green_from_cr * cr),
            saturate(y + self.blue_from_cb * cb),
        ]
    }
}

#[inline(always)]
fn saturate(value: f32) -> f32 {
    lesser(greater(value, 0.0), 1.0)
}

/// How many evenly spaced knots, from 0 to 1, the transfer function is interpolated between.
pub const KNOTS: usize = 1024;

/// The sRGB transfer function at each knot, and its rise to the next; the last knot's rise is 0.
///
/// Each value is the binary64 formula rounded once. No entry of the reference's table differs.
pub fn transfer_table() -> Box<[[f32; 2]; KNOTS]> {
    let at = |knot: usize| {
        let encoded = knot.min(KNOTS - 1) as f64 / (KNOTS - 1) as f64;
        match encoded <= 0.04045 {
            true => (encoded / 12.92) as f32,
            false => libm::pow((encoded + 0.055) / 1.055, 2.4) as f32,
        }
    };
    Box::new(std::array::from_fn(|knot| [at(knot), at(knot + 1) - at(knot)]))
}

/// The response of the L, M and S cones to linear R, G and B. Each row sums to 1.
pub const OPSIN: [[f32; 3]; 3] = [
    [0.3, 1.0 - 0.3 - 0.078, 0.078],
    [0.23, 1.0 - 0.23 - 0.078, 0.078],
    [0.243_422_69, 0.204_767_45, 1.0 - 0.243_422_69 - 0.204_767_45],
];
/// Each cone's response to black.
pub const OPSIN_BIAS: f32 = 0.003_793_073_4;

/// XYB of a linear colour, shifted and scaled to be positive.
#[inline(always)]
pub fn xyb(rgb: [f32; 3]) -> [f32; 3] {
    let (long, medium, short) = (cone(OPSIN[0], rgb), cone(OPSIN[1], rgb), cone(OPSIN[2], rgb));
    let (x, y) = (0.5 * (long - medium), 0.5 * (long + medium));
    [x * 14.0 + 0.42, y + 0.01, (short - y) + 0.55]
}

/// No weight or component is negative, so the reference's clamp of the response at 0 never acts.
#[inline(always)]
fn cone(weights: [f32; 3], [r, g, b]: [f32; 3]) -> f32 {
    let response = weights[0] * r + weights[1] * g + weights[2] * b + OPSIN_BIAS;
    cube_root(response) - const { cube_root(OPSIN_BIAS) }
}

/// The reference's own root of a positive number: a third of the bits, then two Newton steps.
#[inline(always)]
const fn cube_root(x: f32) -> f32 {
    let seed = f32::from_bits(x.to_bits() / 3 + 0x2a51_37a0);
    newton_step(x, newton_step(x, seed))
}

#[inline(always)]
const fn newton_step(x: f32, root: f32) -> f32 {
    (2.0 * root + x / (root * root)) * (1.0 / 3.0)
}
