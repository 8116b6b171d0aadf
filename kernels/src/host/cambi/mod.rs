//! `cambi`'s parameters and tables, and its scores from each scale's pooled sum.

mod pooling;

use twinproof::trace::Trace;
use twinproof::{Format, Spec, Values};

use super::scores::Scores;
use super::{greater, lesser, libm};
pub use pooling::{find_with, sum_is_exact};

pub const SCALES: usize = 5;

/// The side of the square in which the mask counts flat pixels.
pub const MASK_SIDE: usize = 7;

/// The smallest step that has each weight from 1 to 9.
const FIRST_STEP_OF_WEIGHT: [usize; 9] = [1, 2, 3, 4, 6, 8, 12, 16, 23];

const IN_DOMAIN: &str = "the format must be inside the spec's domain";

/// A contrast step, up or down, and the 10-bit levels from which it is looked for.
#[derive(Debug, Clone, Copy)]
pub struct Step {
    pub weight: u16,
    pub darkest: i16,
    pub brightest: i16,
}

/// The steps of 1, 2, … levels.
pub fn steps(spec: &Spec) -> Vec<Step> {
    let visibility = spec.cambi_visibility(libm::pow).expect(IN_DOMAIN);
    let count = visibility.brightest.len();
    let step = |(size, &brightest): (usize, &usize)| Step {
        weight: FIRST_STEP_OF_WEIGHT.partition_point(|&first| first <= size) as u16,
        // The reference compares a level that it has raised by the number of steps.
        darkest: (visibility.first_lit + 1).saturating_sub(count + size) as i16,
        brightest: brightest as i16,
    };
    (1..).zip(&visibility.brightest).map(step).collect()
}

/// Entry `count` of the reference's table: 1 / count, written with nine digits and read as
/// binary32. Rounding twice leaves 42 of its 4,226 entries one ulp from the quotient.
pub fn reciprocal(count: usize) -> f32 {
    const ABOVE: [usize; 14] =
        [82, 83, 244, 488, 564, 614, 664, 1419, 1699, 1906, 2443, 2740, 3812, 4130];
    const BELOW: [usize; 28] = [
        504, 510, 528, 749, 760, 892, 2040, 2071, 2112, 2223, 2555, 2927, 3285, 3515, 3525, 3705,
        3795, 3797, 3837, 3885, 4033, 4080, 4091, 4095, 4142, 4203, 4218, 4224,
    ];
    let quotient = 1.0 / count as f32;
    match count {
        0 => 0.0,
        _ if ABOVE.contains(&count) => quotient.next_up(),
        _ if BELOW.contains(&count) => quotient.next_down(),
        _ => quotient,
    }
}

/// How one clip is sampled and scored.
#[derive(Debug, Clone)]
pub struct View {
    /// The frame's column for each column of the picture.
    pub columns: Vec<usize>,
    /// The frame's row for each row of the picture.
    pub rows: Vec<usize>,
    /// The window's side, which is odd and at most 65.
    pub window: usize,
    /// The first scale is half the picture's size.
    pub starts_halved: bool,
    /// The picture is averaged over 2x2 pixels first.
    pub undither: bool,
    /// What the names of this clip's terms start with.
    pub term_prefix: &'static str,
    top_share: f64,
}

impl View {
    /// The distorted clip's and, with `full_ref`, the reference's.
    pub fn all(spec: &Spec, format: Format) -> Vec<Self> {
        let encode_depth = match spec.integer("enc_bitdepth") {
            0 => format.depth().into(),
            given => given,
        };
        let top_share = match spec.number("topk") {
            0.6 => spec.number("cambi_topk"),
            changed => changed,
        };
        let views = spec.cambi_views(format).expect(IN_DOMAIN).into_iter().zip(["", "source_"]);
        views
            .map(|(view, term_prefix)| Self {
                columns: view.columns,
                rows: view.rows,
                window: view.window,
                starts_halved: view.starts_halved,
                undither: encode_depth < 10,
                term_prefix,
                top_share,
            })
            .collect()
    }

    /// The picture's size after this many halvings.
    pub fn size(&self, halvings: usize) -> (usize, usize) {
        (self.columns.len().div_ceil(1 << halvings), self.rows.len().div_ceil(1 << halvings))
    }

    /// A pixel is in the mask if its square has more flat pixels than this: from 7 to 31.
    pub fn mask_threshold(&self) -> u8 {
        let blocks = (self.columns.len() / 64) * (self.rows.len() / 64);
        let log_blocks = blocks.next_power_of_two().ilog2() as usize;
        ((MASK_SIDE * MASK_SIDE + 3 * log_blocks - 34) / 2) as u8
    }

    /// How many of a scale's largest values are pooled.
    pub fn top_count(&self, scale: usize) -> usize {
        let (width, height) = self.size(scale + usize::from(self.starts_halved));
        ((self.top_share * (width * height) as f64) as usize).clamp(1, width * height)
    }

    /// The clip's score, from the sum of each scale's largest values.
    pub fn score(&self, top_sums: [f64; SCALES], mut trace: Option<&mut Trace>) -> f64 {
        let mut weighted = 0.0;
        for (scale, sum) in top_sums.into_iter().enumerate() {
            let mean = sum / self.top_count(scale) as f64;
            weighted += mean * f64::from(16 >> scale);
            if let Some(trace) = &mut trace {
                trace.real(format!("{}topk_sum_scale{scale}", self.term_prefix), sum);
                trace.real(format!("{}score_scale{scale}", self.term_prefix), mean);
            }
        }
        weighted / (self.window * self.window) as f64
    }
}

pub struct Closing {
    scores: Scores,
    cap: f64,
}

impl Closing {
    pub fn new(spec: &Spec, format: Format) -> Self {
        Self { scores: Scores::new(spec, format), cap: spec.number("cambi_max_val") }
    }

    /// Takes a frame's scores, one for each [`View`].
    pub fn push(&mut self, distorted: f64, source: Option<f64>) {
        let added = source.map(|source| greater(0.0, distorted - source));
        let scores = [Some(distorted), source, added].into_iter().flatten();
        self.scores.push(scores.map(|score| lesser(score, self.cap)));
    }

    pub fn finish(self) -> Values {
        self.scores.finish()
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn reciprocals_are_those_of_nine_digits() {
        for count in 1..=65 * 65 {
            let written = format!("{:.8e}", 1.0 / count as f64);
            assert_eq!(super::reciprocal(count), written.parse::<f32>().unwrap(), "{count}");
        }
    }
}
