//! Contrast sensitivity: the weight of each wavelet band, in binary32.
//!
//! The models mix binary32 and binary64, so every widening and narrowing is spelled out.

use std::f64::consts::PI;

use twinproof::Spec;

use crate::host::libm;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Model {
    /// The reciprocal of the luma quantisation step of Watson, Yang, Solomon and Villasenor (1997).
    Watson,
    /// Barten's function as simplified in HDR-VDP 2.2.1, at 100 cd/m².
    Barten,
    /// The Mannos–Sakrison form that the ADM paper uses (Li, Zhang, Ma and Ngan, 2011).
    Mannos,
    /// A tabulated blend of Barten's and Watson's.
    Blend,
    /// The blend, fitted for least absolute error.
    BlendRefitted,
}

impl Model {
    /// The weight of the horizontal and vertical bands at `scale`, then that of the diagonal one.
    pub fn weights(self, spec: &Spec, scale: usize) -> [f32; 2] {
        let distance = viewing_distance_in_pixels(spec);
        let pixels_per_degree = (distance * PI / 180.0) as f32;
        let frequency = pixels_per_degree / (2 << scale) as f32;
        match self {
            Self::Watson => [0, 1].map(|diagonal| watson(pixels_per_degree, scale, diagonal)),
            Self::Barten => ["adm_csf_scale", "adm_csf_diag_scale"]
                .map(|gain| (f64::from(barten(frequency)) * spec.number(gain)) as f32),
            Self::Mannos => [frequency, (f64::from(frequency) / 0.7) as f32].map(mannos),
            Self::Blend => BLEND.at(distance, scale),
            Self::BlendRefitted => BLEND_REFITTED.at(distance, scale),
        }
    }
}

pub fn viewing_distance_in_pixels(spec: &Spec) -> f64 {
    spec.number("adm_norm_view_dist") * spec.integer("adm_ref_display_height") as f64
}

fn watson(pixels_per_degree: f32, scale: usize, diagonal: usize) -> f32 {
    const LEAST_THRESHOLD: f32 = 0.495;
    const CURVATURE: f32 = 0.466;
    const BEST_FREQUENCY: f32 = 0.401;
    const ORIENTATION_GAIN: [f32; 2] = [1.0, 0.534];
    const BASIS_AMPLITUDE: [[f32; 2]; 4] =
        [[0.67234, 0.72709], [0.41317, 0.49428], [0.22727, 0.28688], [0.11792, 0.15214]];

    let best = f64::from(2 << scale) * f64::from(BEST_FREQUENCY);
    let ratio = best * f64::from(ORIENTATION_GAIN[diagonal]) / f64::from(pixels_per_degree);
    let decades = libm::log10(ratio) as f32;
    let elevation = libm::pow(10.0, f64::from(CURVATURE * decades * decades));
    let amplitude = f64::from(BASIS_AMPLITUDE[scale][diagonal]);
    1.0 / (2.0 * f64::from(LEAST_THRESHOLD) * elevation / amplitude) as f32
}

fn mannos(frequency: f32) -> f32 {
    let frequency = f64::from(frequency);
    ((0.31 + 0.69 * frequency) * libm::exp(-0.29 * frequency)) as f32
}

const LUMINANCE: f32 = 100.0;

fn barten(frequency: f32) -> f32 {
    neural_sensitivity(frequency) * optical_transfer(frequency) * receptor_sensitivity()
}

fn neural_sensitivity(frequency: f32) -> f32 {
    // Each parameter was measured at 20 and at 150 cd/m², and is interpolated in log luminance.
    const MEASURED: [[f32; 2]; 4] =
        [[0.334278, 0.394533], [3.79542, 2.7755], [1.07327, 1.16577], [6.4635, 7.45665]];
    let [dim, bright, here] = [20.0, 150.0, LUMINANCE].map(|l| libm::log10(l.into()) as f32);
    let [corner, high_slope, low_slope, peak] =
        MEASURED.map(|[from, to]| from + (to - from) / (bright - dim) * (here - dim));

    let high_cut = (1.0 + libm::pow((corner * frequency).into(), high_slope.into())) as f32;
    let relative = f64::from(frequency / 7.0);
    let inhibition = 1.0 - libm::exp(-(relative * relative));
    let low_cut = (1.0 / libm::pow(inhibition, low_slope.into())) as f32;
    (f64::from(peak) / libm::pow((high_cut * low_cut).into(), 0.5)) as f32
}

fn optical_transfer(frequency: f32) -> f32 {
    const TERMS: [(f32, f32); 4] = [
        (0.424_838_6, 0.028),
        (0.572_435_1, 0.37),
        (1.675_762_3e-4, 37.0),
        (2.558_723_6e-3, 360.0),
    ];
    TERMS.iter().fold(0.0, |sum, &(share, decay)| {
        (f64::from(sum) + f64::from(share) * libm::exp((-decay * frequency).into())) as f32
    })
}

fn receptor_sensitivity() -> f32 {
    let [peak, drop, transition, low_slope] =
        [30.162_f32, 4.0627 / LUMINANCE, 1.6596, 0.2712].map(f64::from);
    (peak * libm::pow(libm::pow(drop, transition) + 1.0, -low_slope)) as f32
}

/// Weights by octave. Doubling the pixels per degree moves every scale one octave finer.
struct Blend {
    /// For 2160 lines from the first entry, and for 1080 from the second.
    three_heights: [[f32; 2]; 5],
    five_heights: [[f32; 2]; 5],
    five_heights_of_720: [[f32; 2]; 4],
}

impl Blend {
    /// The domain admits only the tabulated distances.
    fn at(&self, distance_in_pixels: f64, scale: usize) -> [f32; 2] {
        match distance_in_pixels as u32 {
            3240 => self.three_heights[scale + 1],
            6480 => self.three_heights[scale],
            5400 => self.five_heights[scale + 1],
            10800 => self.five_heights[scale],
            3600 => self.five_heights_of_720[scale],
            other => unreachable!("no blend is tabulated at {other} pixels"),
        }
    }
}

const BLEND: Blend = Blend {
    three_heights: [
        [0.00226, 0.000479],
        [0.01183, 0.004302],
        [0.025026, 0.011778],
        [0.04295, 0.023918],
        [0.058621, 0.035901],
    ],
    five_heights: [
        [0.000092, 0.00005],
        [0.004212, 0.000984],
        [0.014809, 0.005852],
        [0.029642, 0.0146],
        [0.047464, 0.027574],
    ],
    five_heights_of_720: [
        [0.010144, 0.003463],
        [0.022561, 0.010282],
        [0.040309, 0.021839],
        [0.05672, 0.034641],
    ],
};

const BLEND_REFITTED: Blend = Blend {
    three_heights: [
        [0.002166, 0.000447],
        [0.011249, 0.004097],
        [0.022606, 0.010921],
        [0.03593, 0.02143],
        [0.045673, 0.031313],
    ],
    five_heights: [
        [0.000077, 0.000045],
        [0.004052, 0.000927],
        [0.013939, 0.005544],
        [0.026298, 0.013415],
        [0.038833, 0.024515],
    ],
    five_heights_of_720: [
        [0.009689, 0.003302],
        [0.020577, 0.009579],
        [0.034162, 0.019661],
        [0.044523, 0.030318],
    ],
};
