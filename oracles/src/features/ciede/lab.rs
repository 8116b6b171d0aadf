//! From limited-range Y′CbCr to CIE L\*a\*b\*, through sRGB's transfer function and the D65 white.
//! Nothing is clamped, so components can be negative or above 1.

use std::array::from_fn;

use crate::number::{Arithmetic, F32, F64};
use crate::run::Run;

pub type Lab<A> = [F32<A>; 3];

pub struct Converter {
    zero_levels: [f64; 3],
    gains: [f64; 3],
    /// Cr in red, Cb and Cr in green, and Cb in blue.
    chroma_weights: [f64; 4],
    /// The knee, the offset and gain above it, and the slope below it.
    transfer: [f64; 4],
    primaries: [f64; 9],
    inverse_white: [f64; 3],
    /// The standard's ε and κ, and the exponent above ε.
    compression: [f64; 3],
}

/// A group of constants, through its site.
pub fn constants<T: Copy + 'static, const N: usize>(
    run: &Run,
    site: &'static str,
    values: [T; N],
) -> [T; N] {
    let stored = run.table(site, values);
    from_fn(|index| stored[index])
}

impl Converter {
    pub fn new(run: &Run, depth: u32) -> Self {
        let step = f64::from(1u16 << (depth - 8));
        let primaries = [
            [0.4124564390896921, 0.357576077643909, 0.18043748326639894],
            [0.21267285140562248, 0.715152155287818, 0.07217499330655958],
            [0.019333895582329317, 0.119192025881303, 0.9503040785363677],
        ];
        let transfer = [10.0 / 255.0, 0.055, 1.0 / 1.055, 1.0 / 12.92];
        let compression = [216.0 / 24389.0, 24389.0 / 27.0, 1.0 / 3.0];
        Self {
            zero_levels: constants(run, "rgb.levels", [16.0, 128.0, 128.0].map(|n| n * step)),
            gains: constants(run, "rgb.gains", [219.0, 224.0, 224.0].map(|n| 1.0 / (n * step))),
            chroma_weights: constants(run, "rgb.weights", [1.28033, -0.21482, -0.38059, 2.12798]),
            transfer: constants(run, "linear.constants", transfer),
            primaries: constants(run, "xyz.primaries", from_fn(|k| primaries[k / 3][k % 3])),
            inverse_white: constants(run, "xyz.white", [1.0 / 0.95047, 1.0, 1.0 / 1.08883]),
            compression: constants(run, "lab.constants", compression),
        }
    }

    pub fn lab<A: Arithmetic>(&self, run: &Run, pixel: [F64<A>; 3]) -> Lab<A> {
        let light = self.rgb(run, pixel).map(|encoded| self.linear(run, encoded));
        let [x, y, z] = from_fn(|axis| {
            let weights = self.primaries[3 * axis..].iter().copied();
            let tristimulus = run.dot("xyz.dot", light.into_iter().zip(weights));
            self.compress(run, tristimulus * self.inverse_white[axis]).wide()
        });
        let lab = [run.mul_then_add("lab.madd", y, 116.0, -16.0), 500.0 * (x - y), 200.0 * (y - z)];
        lab.map(|axis| run.store("lab.store", axis))
    }

    fn rgb<A: Arithmetic>(&self, run: &Run, pixel: [F64<A>; 3]) -> [F64<A>; 3] {
        let [y, cb, cr] = from_fn(|k| (pixel[k] - self.zero_levels[k]) * self.gains[k]);
        let [red_cr, green_cb, green_cr, blue_cb] = self.chroma_weights;
        let plus =
            |sum: F64<A>, chroma, weight: f64| run.mul_then_add("rgb.madd", chroma, weight, sum);
        [plus(y, cr, red_cr), plus(plus(y, cb, green_cb), cr, green_cr), plus(y, cb, blue_cb)]
    }

    fn linear<A: Arithmetic>(&self, run: &Run, encoded: F64<A>) -> F64<A> {
        let [knee, offset, gain, slope] = self.transfer;
        let curve = || run.pow("linear.pow", (encoded + offset) * gain, 2.4);
        run.branch("linear.knee", encoded.gt(knee), curve, || encoded * slope)
    }

    /// The cube root of a ratio to white, and near black its tangent.
    fn compress<A: Arithmetic>(&self, run: &Run, ratio: F64<A>) -> F32<A> {
        let [epsilon, kappa, third] = self.compression;
        let root = || run.pow("lab.pow", ratio, third);
        let tangent = || run.mul_then_add("lab.tangent", ratio, kappa, 16.0) * (1.0 / 116.0);
        run.store("lab.root_store", run.branch("lab.knee", ratio.gt(epsilon), root, tangent))
    }
}
