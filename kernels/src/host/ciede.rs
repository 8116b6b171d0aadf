//! `ciede`: CIEDE2000 of one pixel through the host's math library, and the score from their sum.
//!
//! A pixel goes from limited-range Y′CbCr to sRGB, XYZ and L\*a\*b\* in binary64. From the cube
//! roots on, each named quantity is stored as binary32, though most are evaluated in binary64.
//! The score is 45 − 20·log₁₀ of the mean difference.

use std::f64::consts::{PI, TAU};

use twinproof::trace::Trace;
use twinproof::{Format, Spec, Values};

use super::libm;
use super::scores::Scores;

/// R′ = Y + `RED_FROM_CR`·Cr, and so on; the two green terms are subtracted, Cb's first.
pub const RED_FROM_CR: f64 = 1.28033;
pub const GREEN_FROM_CB: f64 = 0.21482;
pub const GREEN_FROM_CR: f64 = 0.38059;
pub const BLUE_FROM_CB: f64 = 2.12798;
/// The sRGB transfer function is a line up to here, and a power above.
pub const TRANSFER_KNEE: f64 = 10.0 / 255.0;
/// X, Y and Z from linear R, G and B.
pub const XYZ_FROM_RGB: [[f64; 3]; 3] = [
    [0.4124564390896921, 0.357576077643909, 0.18043748326639894],
    [0.21267285140562248, 0.715152155287818, 0.07217499330655958],
    [0.019333895582329317, 0.119192025881303, 0.9503040785363677],
];
/// The reciprocals of D65's X, Y and Z.
pub const INVERSE_WHITE: [f64; 3] = [1.0 / 0.95047, 1.0, 1.0 / 1.08883];
/// CIE's ε: below it, the cube root gives way to its tangent.
pub const LAB_KNEE: f64 = 216.0 / 24389.0;
/// CIE's κ: 116 times that tangent's slope.
pub const LAB_SLOPE: f64 = 24389.0 / 27.0;
/// 25⁷.
pub const CHROMA_PIVOT: f64 = 6_103_515_625.0;
/// The parametric factors k_L and k_H; k_C is 1.
pub const K_LIGHTNESS: f32 = 0.65;
pub const K_HUE: f32 = 4.0;

/// Y, Cb and Cr are `(sample − offset)·gain`.
#[derive(Debug, Clone, Copy)]
pub struct Levels {
    pub offset: [f64; 3],
    pub gain: [f64; 3],
}

impl Levels {
    pub fn new(depth: u32) -> Self {
        let unit = f64::from(1_u32 << (depth - 8));
        Self {
            offset: [16.0, 128.0, 128.0].map(|code| code * unit),
            gain: [219.0, 224.0, 224.0].map(|codes| 1.0 / (codes * unit)),
        }
    }

    /// ΔE₀₀ between two pixels' samples.
    pub fn difference(&self, pixels: [[f32; 3]; 2]) -> f32 {
        delta_e(pixels.map(|samples| self.lab(samples)))
    }

    fn lab(&self, samples: [f32; 3]) -> [f32; 3] {
        let [y, cb, cr] =
            [0, 1, 2].map(|i| (f64::from(samples[i]) - self.offset[i]) * self.gain[i]);
        let encoded = [
            y + RED_FROM_CR * cr,
            y - GREEN_FROM_CB * cb - GREEN_FROM_CR * cr,
            y + BLUE_FROM_CB * cb,
        ];
        let [r, g, b] = encoded.map(|value| match value > TRANSFER_KNEE {
            true => libm::pow((value + 0.055) * (1.0 / 1.055), 2.4),
            false => value * (1.0 / 12.92),
        });
        let [fx, fy, fz] = [0, 1, 2].map(|axis| {
            let [from_r, from_g, from_b] = XYZ_FROM_RGB[axis];
            let ratio = (r * from_r + g * from_g + b * from_b) * INVERSE_WHITE[axis];
            f64::from(match ratio > LAB_KNEE {
                true => libm::pow(ratio, 1.0 / 3.0) as f32,
                false => ((LAB_SLOPE * ratio + 16.0) * (1.0 / 116.0)) as f32,
            })
        });
        [116.0 * fy - 16.0, 500.0 * (fx - fy), 200.0 * (fy - fz)].map(|value| value as f32)
    }
}

fn delta_e(colours: [[f32; 3]; 2]) -> f32 {
    let plain_chroma = colours.map(|[_, a, b]| magnitude(a, b));
    let seventh = libm::pow(mean(plain_chroma).into(), 7.0);
    let stretch = 1.0 - (seventh / (seventh + CHROMA_PIVOT)).sqrt();
    let points = colours.map(|[_, a, b]| ((f64::from(a) + f64::from(a / 2.0) * stretch) as f32, b));
    let chroma = points.map(|(a, b)| magnitude(a, b));
    let mean_chroma = mean(chroma);
    let (turn, mean_hue) = turn_and_mean(points.map(|(a, b)| hue_angle(a, b)));
    let turn = if plain_chroma.contains(&0.0) { 0.0 } else { turn };
    let chord = 2.0 * f64::from(chroma[0] * chroma[1]).sqrt() * libm::sin(f64::from(turn) / 2.0);

    let lightness = colours.map(|[l, _, _]| l);
    let from_grey = square(mean(lightness) - 50.0);
    let scale_l = (1.0 + 0.015 * from_grey / (20.0 + from_grey).sqrt()) as f32;
    let scale_c = (1.0 + 0.045 * f64::from(mean_chroma)) as f32;
    let weight = hue_weight(mean_hue.into()) as f32;
    let scale_h = (1.0 + 0.015 * f64::from(mean_chroma) * f64::from(weight)) as f32;

    let l = (lightness[1] - lightness[0]) / (K_LIGHTNESS * scale_l);
    let c = (chroma[1] - chroma[0]) / scale_c;
    let h = chord as f32 / (K_HUE * scale_h);
    let cross = rotation(mean_chroma, mean_hue) * c * h;
    (square(l) + square(c) + square(h) + f64::from(cross)).sqrt() as f32
}

fn square(value: f32) -> f64 {
    f64::from(value) * f64::from(value)
}

fn mean([first, second]: [f32; 2]) -> f32 {
    (first + second) / 2.0
}

fn magnitude(a: f32, b: f32) -> f32 {
    (square(a) + square(b)).sqrt() as f32
}

/// From 0 to 2π. A zero here is never negative, so the origin's angle is 0.
fn hue_angle(a: f32, b: f32) -> f32 {
    let angle = libm::atan2(b.into(), a.into()) as f32;
    if angle < 0.0 { (f64::from(angle) + TAU) as f32 } else { angle }
}

/// The shorter turn from the first hue to the second, and the hue halfway along it.
fn turn_and_mean(hues: [f32; 2]) -> (f32, f32) {
    let (turn, total) = (f64::from(hues[1] - hues[0]), f64::from(hues[0] + hues[1]));
    match turn.abs() > PI {
        true => ((turn - TAU.copysign(turn)) as f32, ((total + TAU) / 2.0) as f32),
        false => (turn as f32, (total / 2.0) as f32),
    }
}

/// The standard's T, before it is stored.
pub fn hue_weight(hue: f64) -> f64 {
    1.0 - 0.17 * libm::cos(hue - PI / 6.0)
        + 0.24 * libm::cos(2.0 * hue)
        + 0.32 * libm::cos(3.0 * hue + PI / 30.0)
        - 0.20 * libm::cos(4.0 * hue - 7.0 * PI / 20.0)
}

/// The standard's R_T, which couples chroma and hue among the blues.
fn rotation(chroma: f32, hue: f32) -> f32 {
    let degrees = (f64::from(hue) * (180.0 / PI)) as f32;
    let from_blue = ((f64::from(degrees) - 275.0) * (1.0 / 25.0)) as f32;
    let tilt_degrees = (60.0 * libm::exp((-(from_blue * from_blue)).into())) as f32;
    let tilt = (f64::from(tilt_degrees) * (PI / 180.0)) as f32;
    let seventh = libm::powf(chroma, 7.0);
    let saturation = seventh / (seventh + CHROMA_PIVOT as f32);
    (-2.0 * f64::from(saturation).sqrt() * libm::sin(tilt.into())) as f32
}

pub struct Closing {
    scores: Scores,
    area: f64,
}

impl Closing {
    pub fn new(spec: &Spec, format: Format) -> Self {
        Self { scores: Scores::new(spec, format), area: format.plane_area(0) as f64 }
    }

    /// Takes the binary64 sum of a frame's differences, in raster order.
    pub fn push(&mut self, sum: f64, trace: Option<&mut Trace>) {
        self.scores.push([45.0 - 20.0 * libm::log10(sum / self.area)]);
        if let Some(trace) = trace {
            trace.real("delta_e_sum", sum);
        }
    }

    pub fn finish(self) -> Values {
        self.scores.finish()
    }
}
