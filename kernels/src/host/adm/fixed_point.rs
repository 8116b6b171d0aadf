//! The number formats of `adm` at each scale, and the way from integer sums back to binary32.
//!
//! In units of an 8-bit sample, the bands are Q6 in 16 bits at scale 0, and Q21, Q19 and Q18 in 32
//! bits at the coarser scales.

use twinproof::trace::Trace;
use twinproof::{Format, Spec};

use super::sensitivity::viewing_distance_in_pixels;
use super::{DEN, Extent, Model, Norms, Sums, norms, sum_name};
use crate::host::libm;

pub const LOW_PASS_Q15: [i16; 4] = [15826, 27411, 7345, -4240];
pub const HIGH_PASS_Q15: [i16; 4] = [-4240, -7345, 27411, -15826];

const BAND_FRACTION_BITS: [i32; 4] = [6, 21, 19, 18];

/// `(x + add) >> shift`.
#[derive(Debug, Clone, Copy)]
pub struct Rounding {
    pub add: i64,
    pub shift: u32,
}

impl Rounding {
    /// To nearest, with ties upward.
    pub const fn nearest(shift: u32) -> Self {
        Self { add: (1 << shift) >> 1, shift }
    }

    pub fn apply(self, x: i64) -> i64 {
        x.wrapping_add(self.add) >> self.shift
    }
}

/// How a band's magnitudes become a sum of cubes. With x = max(magnitude − (threshold <<
/// `threshold_shift`), 0) in 32 bits, a term is `cube`(x · `square`(x²)), where the rounded square
/// wraps to 32 signed bits. Each row's sum is rounded by `row`.
#[derive(Debug, Clone, Copy)]
pub struct Pooling {
    pub threshold_shift: u32,
    pub square: Rounding,
    pub cube: Rounding,
    pub row: Rounding,
    magnitude_fraction_bits: i32,
}

impl Pooling {
    /// For the reference's coefficients, which are weighted only after they are summed.
    fn unweighted(extent: &Extent, scale: usize) -> Self {
        let (square, cube_shift, row_shift) = match scale {
            0 => (Rounding::nearest(0), 0, ceil_log2(extent.area()).saturating_sub(20)),
            _ => {
                // libvmaf adds a whole unit here, rather than a half.
                let shift = if scale == 2 { 30 } else { 31 };
                let square = Rounding { add: 1 << shift, shift };
                (square, ceil_log2(extent.columns.len()), ceil_log2(extent.rows.len()))
            }
        };
        Self {
            threshold_shift: 0,
            square,
            cube: Rounding::nearest(cube_shift),
            row: Rounding::nearest(row_shift),
            magnitude_fraction_bits: BAND_FRACTION_BITS[scale],
        }
    }

    fn weighted(extent: &Extent, scale: usize, diagonal: bool) -> Self {
        let (gained_bits, threshold_shift, square_shift, spare_bits) = match (scale, diagonal) {
            (0, false) => (21, 10, 29, 4),
            (0, true) => (23, 12, 30, 3),
            _ => (4, 0, 30, 0),
        };
        Self {
            threshold_shift,
            square: Rounding::nearest(square_shift),
            cube: Rounding::nearest(ceil_log2(extent.width) - spare_bits),
            row: Rounding::nearest(ceil_log2(extent.height)),
            magnitude_fraction_bits: BAND_FRACTION_BITS[scale] + gained_bits,
        }
    }

    /// The value of one unit of the band's total: a power of two.
    fn unit(&self) -> f64 {
        let shifted = (self.square.shift + self.cube.shift + self.row.shift) as i32;
        f64::from_bits(((1023 + shifted - 3 * self.magnitude_fraction_bits) as u64) << 52)
    }
}

fn ceil_log2(n: usize) -> u32 {
    n.next_power_of_two().ilog2()
}

/// Everything that one scale's arithmetic takes from the options and the format.
#[derive(Debug, Clone)]
pub struct ScalePlan {
    pub scale: usize,
    /// The wavelet's rounding shifts: after the vertical pass, and after the horizontal one.
    pub wavelet_shifts: [u32; 2],
    pub gain_limit: f64,
    /// At scale 0, 16 bits of Q21, Q21 and Q23. At the others, Q32.
    pub weights: [u32; 3],
    pub pooling: Sums<Pooling>,
    /// Without it, the sums of `aim` are left at zero.
    pub with_aim: bool,
    weights_cubed: [f64; 3],
    noise_floor: f32,
}

impl ScalePlan {
    pub fn new(spec: &Spec, format: Format, scale: usize) -> Self {
        let extent = Extent::new(format, scale);
        let model = [Model::Watson, Model::Barten, Model::Blend, Model::BlendRefitted]
            [spec.integer("adm_csf_mode") as usize];
        let [straight, diagonal] = model.weights(spec, scale);
        let real = [straight, straight, diagonal].map(f64::from);

        // Barten's weights overflow these formats unless the options scale them down, and libvmaf
        // on x86-64 then keeps their low bits.
        let truncated = |band: usize, bits: u32| (real[band] * (1_u64 << bits) as f64) as u64;
        let usual =
            model == Model::Watson && (viewing_distance_in_pixels(spec) - 3240.0).abs() < 1e-8;
        let weights = match scale {
            // libvmaf has literals for this case, which are not quite the formula's values.
            0 if usual => [36453, 36453, 49417],
            0 => [(0, 21), (1, 21), (2, 23)].map(|(band, q)| (truncated(band, q) as u16).into()),
            _ => [0, 1, 2].map(|band| truncated(band, 32) as u32),
        };
        let weighted = [false, false, true].map(|d| Pooling::weighted(&extent, scale, d));
        let noise = extent.area() as f64 * spec.number("adm_noise_weight");
        Self {
            scale,
            wavelet_shifts: [[format.depth(), 16], [0, 15], [16, 16], [16, 15]][scale],
            gain_limit: spec.number("adm_enhn_gain_limit"),
            weights,
            pooling: [[Pooling::unweighted(&extent, scale); 3], weighted, weighted],
            with_aim: !spec.flag("adm_skip_aim"),
            weights_cubed: real.map(|weight| libm::pow(weight, 3.0)),
            noise_floor: cube_root(noise as f32),
        }
    }

    /// The scale's norms, from the unrounded sums of its rows.
    pub fn close(&self, rows: &[Sums<i64>], mut trace: Option<&mut Trace>) -> Norms {
        norms(self.noise_floor, |part, band| {
            let pooling = &self.pooling[part][band];
            let rounded = rows.iter().map(|row| pooling.row.apply(row[part][band]));
            let total = rounded.fold(0, i64::wrapping_add);
            if let Some(trace) = &mut trace {
                let total = if part == DEN { i128::from(total as u64) } else { total.into() };
                trace.integer(sum_name(part, band, self.scale), total);
            }
            cube_root(match (part, self.scale) {
                (DEN, _) => {
                    (total as u64 as f64 * pooling.unit() * self.weights_cubed[band]) as f32
                }
                (_, 0) => (total as f64 * pooling.unit()) as f32,
                _ => total as f32 * pooling.unit() as f32,
            })
        })
    }
}

fn cube_root(x: f32) -> f32 {
    libm::powf(x, 1.0 / 3.0)
}
