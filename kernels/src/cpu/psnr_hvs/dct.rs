//! Daala's reversible 8-point DCT-II in int32: butterflies, and rotations of three lifting steps.

use fearless_simd::prelude::*;

use crate::host::psnr_hvs::{BLOCK, BLOCK_AREA};

/// `value / 2`, rounded towards zero.
#[inline(always)]
fn half<S: Simd>(value: S::i32s) -> S::i32s {
    (value - (value >> 31)) >> 1
}

/// `value · factor / 2^bits`, with ties rounded up.
#[inline(always)]
fn lift<S: Simd>(value: S::i32s, (factor, bits): (i32, u32)) -> S::i32s {
    (value * factor + (1i32 << (bits - 1))) >> bits
}

/// A rotation by θ, as fixed-point factors and their fraction bits.
struct Rotation {
    tan_half: (i32, u32),
    sin: (i32, u32),
}

const SQRT_HALF: (i32, u32) = (11_585, 14);
const PI_4: Rotation = Rotation { tan_half: (13_573, 15), sin: SQRT_HALF };
const THREE_PI_8: Rotation = Rotation { tan_half: (21_895, 15), sin: (15_137, 14) };
const PI_16: Rotation = Rotation { tan_half: (3_227, 15), sin: (6_393, 15) };
const THREE_PI_16: Rotation = Rotation { tan_half: (2_485, 13), sin: (18_205, 15) };

impl Rotation {
    #[inline(always)]
    fn forward<S: Simd>(&self, x: S::i32s, y: S::i32s) -> (S::i32s, S::i32s) {
        let x = x - lift::<S>(y, self.tan_half);
        let y = y + lift::<S>(x, self.sin);
        (x - lift::<S>(y, self.tan_half), y)
    }

    #[inline(always)]
    fn backward<S: Simd>(&self, x: S::i32s, y: S::i32s) -> (S::i32s, S::i32s) {
        let x = x + lift::<S>(y, self.tan_half);
        let y = y - lift::<S>(x, self.sin);
        (x + lift::<S>(y, self.tan_half), y)
    }
}

#[inline(always)]
fn transform<S: Simd>(x: [S::i32s; BLOCK]) -> [S::i32s; BLOCK] {
    // Each mirrored pair gives its sum and its difference, one of them halved.
    let (difference07, sum16, difference25, sum34) =
        (x[0] - x[7], x[1] + x[6], x[2] - x[5], x[3] + x[4]);
    let (mean07, mean25) = (x[0] - half::<S>(difference07), x[2] - half::<S>(difference25));
    let (mean16, mean34) = (half::<S>(sum16), half::<S>(sum34));
    let (half_difference61, half_difference34) = (x[6] - mean16, mean34 - x[4]);

    // The sums give the even coefficients.
    let (outer, inner) = (mean07 + mean34, mean16 - mean25);
    let (y0, y4) = PI_4.forward::<S>(outer, inner - sum16);
    let (y6, y2) = THREE_PI_8.forward::<S>(outer - sum34, inner);

    // The differences give the odd ones. The first rotation also rescales, by 2 − √2 and √2 − ½.
    let a = difference25 + lift::<S>(half_difference61, (19_195, 15));
    let b = half_difference61 + lift::<S>(a, SQRT_HALF);
    let a = a - lift::<S>(b, (7_489, 13));
    let (c, d) = (half::<S>(b) - half_difference34, half::<S>(difference07) - a);
    let (y7, y1) = PI_16.backward::<S>(c, difference07 - d);
    let (y5, y3) = THREE_PI_16.backward::<S>(b - c, d);
    [y0, y1, y2, y3, y4, y5, y6, y7]
}

/// Transforms a block in each lane, in place: the columns, and then the rows.
#[inline(always)]
pub(super) fn transform_block<S: Simd>(block: &mut [S::i32s; BLOCK_AREA]) {
    for x in 0..BLOCK {
        let mut column = [block[x]; BLOCK];
        for (y, value) in column.iter_mut().enumerate() {
            *value = block[y * BLOCK + x];
        }
        for (y, &value) in transform::<S>(column).iter().enumerate() {
            block[y * BLOCK + x] = value;
        }
    }
    for row in block.as_chunks_mut().0 {
        *row = transform::<S>(*row);
    }
}
