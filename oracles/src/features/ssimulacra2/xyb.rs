//! Linear RGB to XYB, shifted and scaled to be positive.

use std::array::from_fn;

use super::Row;
use super::cube_root::cube_root;
use crate::number::{Arithmetic, F32, Point};
use crate::run::Run;

pub struct Opsin {
    /// Red, green and blue in the long, the medium and the short cone.
    absorbance: Vec<f32>,
    /// A cone's response to black, and its cube root.
    bias: Vec<f32>,
    /// X's gain, then the offsets of X, Y and B.
    shifts: Vec<f32>,
}

impl Opsin {
    pub fn new<S: Point>(run: &Run) -> Self {
        let rest = |a: f32, b: f32| (1.0 - F32::<S>::from(a) - b).get();
        let [short_red, short_green] = [0.243_422_69, 0.204_767_45];
        let absorbance = [
            [0.3, rest(0.3, 0.078), 0.078],
            [0.23, rest(0.23, 0.078), 0.078],
            [short_red, short_green, rest(short_red, short_green)],
        ];
        let bias = 0.003_793_073_4;
        Self {
            absorbance: run.table("opsin.absorbance", absorbance.concat()),
            bias: run.table("opsin.bias", [bias, cube_root::<S>(run, bias.into()).get()]),
            shifts: run.table("xyb.shifts", [14.0, 0.42, 0.01, 0.55]),
        }
    }

    pub fn xyb_row<A: Arithmetic>(&self, run: &Run, rgb: &Row<A>) -> Row<A> {
        let [long, medium, short] = from_fn(|cone| self.cone_row(run, cone, rgb));
        let [x_gain, x_offset, y_offset, b_offset] = from_fn(|index| self.shifts[index]);
        let mut xyb: Row<A> = from_fn(|_| Vec::with_capacity(long.len()));
        for ((long, medium), short) in long.into_iter().zip(medium).zip(short) {
            let (x, y) = ((long - medium) * 0.5, (long + medium) * 0.5);
            xyb[0].push(run.mul_then_add("xyb.madd", x, x_gain, x_offset));
            xyb[1].push(y + y_offset);
            xyb[2].push(run.total("xyb.total", [short, -y, b_offset.into()]));
        }
        xyb
    }

    /// Light and absorbance are never negative, so a response is at least the bias, and the
    /// reference's clamp of it at zero never acts.
    fn cone_row<A: Arithmetic>(&self, run: &Run, cone: usize, rgb: &Row<A>) -> Vec<F32<A>> {
        let (weights, lines) =
            (&self.absorbance[3 * cone..][..3], rgb.each_ref().map(Vec::as_slice));
        let absorbed: Vec<F32<A>> = run.filter("opsin.mix", weights, &lines, 1, rgb[0].len());
        let (bias, root_of_bias) = (self.bias[0], self.bias[1]);
        absorbed.into_iter().map(|light| cube_root(run, light + bias) - root_of_bias).collect()
    }
}
