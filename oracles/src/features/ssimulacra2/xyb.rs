//! Linear RGB to XYB, shifted and scaled to be positive.

use std::array::from_fn;

use super::cube_root::cube_root;
use super::{Row, channels};
use crate::number::{Arithmetic, F32, Point, pointwise};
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
        let lines = rgb.each_ref().map(Vec::as_slice);
        let [long, medium, short]: Row<A> = from_fn(|cone| {
            run.filter("opsin.mix", &self.absorbance[3 * cone..][..3], &lines, 1, rgb[0].len())
        });
        let absorbed = |x: usize| [long[x], medium[x], short[x]];
        channels(&pointwise!(long.len(), absorbed, |absorbed| self.xyb(run, absorbed)))
    }

    /// Light and absorbance are never negative, so a response is at least the bias, and the
    /// reference's clamp of it at zero never acts.
    #[inline]
    fn xyb<A: Arithmetic>(&self, run: &Run, absorbed: [F32<A>; 3]) -> [F32<A>; 3] {
        let (bias, root_of_bias) = (self.bias[0], self.bias[1]);
        let [long, medium, short] =
            absorbed.map(|light| cube_root(run, light + bias) - root_of_bias);
        let [x_gain, x_offset, y_offset, b_offset] = from_fn(|index| self.shifts[index]);
        let (x, y) = ((long - medium) * 0.5, (long + medium) * 0.5);
        [
            run.mul_then_add("xyb.madd", x, x_gain, x_offset),
            y + y_offset,
            run.total("xyb.total", [short, -y, b_offset.into()]),
        ]
    }
}
