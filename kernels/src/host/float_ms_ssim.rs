//! `float_ms_ssim`: `float_ssim`'s terms at five scales (Wang, Simoncelli and Bovik, 2003).
//!
//! Each scale is the one before, low-passed and halved. The score is a product of powers of each
//! scale's mean contrast and structure, and of the last scale's mean luminance. It is NaN when a
//! mean structure is negative.

use std::fmt;

use twinproof::trace::Trace;
use twinproof::{Format, Spec, Values};

use super::float_ssim::{ScoreUnit, Sums};
use super::scores::Scores;
use super::{PLANE_NAMES, libm};

pub const SCALES: usize = 5;

/// The side of the low-pass filter.
pub const LOW_PASS: usize = 9;

const EXPONENTS: [f32; SCALES] = [0.0448, 0.2856, 0.3001, 0.2363, 0.1333];

/// The outer product of a 9/7 wavelet's low-pass taps, to six decimals. The filter is not applied
/// separably: its 81 binary32 products are added in binary64, in raster order.
pub fn low_pass_taps() -> [[f32; LOW_PASS]; LOW_PASS] {
    const MILLIONTHS: [f64; 5] = [602_914.0, 266_846.0, -78_201.0, -16_828.0, 26_727.0];
    let tap = |row: usize, column: usize| {
        let [a, b] = [row, column].map(|index| index.abs_diff(LOW_PASS / 2));
        let millionths = match (a.min(b), a.max(b)) {
            // The reference's table is one millionth from the formula at these distances.
            (0, 2) => -47_149.0,
            (1, 2) => -20_867.0,
            _ => (MILLIONTHS[a] * MILLIONTHS[b] / 1e6).round(),
        };
        millionths as f32 / 1e6
    };
    std::array::from_fn(|row| std::array::from_fn(|column| tap(row, column)))
}

/// One scale of one plane. It prints as the end of a term's name: `_y_scale0`.
#[derive(Clone, Copy)]
pub struct Layer {
    pub plane: usize,
    pub scale: usize,
}

impl Layer {
    /// Halving rounds up.
    pub fn size(self, format: Format) -> (usize, usize) {
        let (width, height) = format.plane_size(self.plane);
        (width.div_ceil(1 << self.scale), height.div_ceil(1 << self.scale))
    }
}

impl fmt::Display for Layer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "_{}_scale{}", PLANE_NAMES[self.plane], self.scale)
    }
}

pub struct Closing {
    scores: Scores,
    format: Format,
    units: Vec<ScoreUnit>,
    with_lcs: bool,
}

impl Closing {
    pub fn new(spec: &Spec, format: Format) -> Self {
        let planes = if spec.flag("enable_chroma") { 3 } else { 1 };
        Self {
            scores: Scores::new(spec, format),
            format,
            units: (0..planes).map(|plane| ScoreUnit::new(spec, format, plane)).collect(),
            with_lcs: spec.flag("enable_lcs"),
        }
    }

    /// How many planes are scored.
    pub fn planes(&self) -> usize {
        self.units.len()
    }

    /// Takes the sums of one plane. Each frame gives its planes in order.
    pub fn push(&mut self, plane: usize, sums: &[Sums; SCALES], mut trace: Option<&mut Trace>) {
        let means: [_; SCALES] = std::array::from_fn(|scale| {
            let layer = Layer { plane, scale };
            let trace = trace.as_deref_mut().map(|trace| (trace, layer));
            sums[scale].means(layer.size(self.format), trace)
        });
        let mut score = 1.0;
        for (scale, [luminance, contrast, structure]) in means.into_iter().enumerate() {
            let power = |mean| libm::pow(mean, EXPONENTS[scale].into());
            let luminance = if scale == SCALES - 1 { power(luminance) } else { 1.0 };
            score *= luminance * power(contrast) * power(structure);
        }
        self.scores.push([self.units[plane].express(score)]);
        if self.with_lcs && plane == 0 {
            self.scores.push((0..3).flat_map(|term| means.map(|means| means[term])));
        }
    }

    pub fn finish(self) -> Values {
        self.scores.finish()
    }
}
