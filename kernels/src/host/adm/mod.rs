//! The host's share of `adm`, and what `float_adm` has in common with it.
//!
//! At each of four Daubechies-2 scales, the distorted picture's three detail bands are split into a
//! *restored* part, which follows the reference's, and an *additive* rest. Both are weighted by
//! contrast sensitivity, and each is lowered by a threshold that the other's 3x3 neighbourhood
//! sets. A band's cubes are summed by rows, and their cube root is its norm. `den` is the norm of
//! the reference, `num` that of the restored part, and `aim` that of the additive part.

mod fixed_point;
mod geometry;
mod outputs;
mod sensitivity;

pub use fixed_point::{HIGH_PASS_Q15, LOW_PASS_Q15, Pooling, Rounding, ScalePlan};
pub use geometry::{Extent, SCALES, band_sides, crop, mirror};
pub use outputs::{Closing, Norms, SKIPPED_SCALE};
pub use sensitivity::Model;

/// The detail bands' names in terms.
pub const BANDS: [&str; 3] = ["h", "v", "d"];

/// The three sums of each band, by their names in terms.
pub const PARTS: [&str; 3] = ["den", "num", "aim"];
pub const DEN: usize = 0;
pub const NUM: usize = 1;
pub const AIM: usize = 2;

/// A value for each of [`PARTS`], and within it for each of [`BANDS`].
pub type Sums<T> = [[T; 3]; 3];

/// cos²(1°), bits `0x3f7f_ec0a`. Details less than a degree apart differ only in contrast.
pub const COS_SQUARED_1_DEGREE: f32 = 0.999_695_4;

/// Adds up a scale's bands, each as its `root` plus the noise floor, which `aim` does not have.
pub(super) fn norms(noise_floor: f32, mut root: impl FnMut(usize, usize) -> f32) -> Norms {
    [DEN, NUM, AIM].map(|part| {
        let floor = if part == AIM { 0.0 } else { noise_floor };
        let [h, v, d] = [0, 1, 2].map(|band| root(part, band) + floor);
        h + v + d
    })
}

/// The name of a band's total in a trace.
pub(super) fn sum_name(part: usize, band: usize, scale: usize) -> String {
    format!("{}_sum_{}_scale{scale}", PARTS[part], BANDS[band])
}
