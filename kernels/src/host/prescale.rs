//! The tables of the prescale that `float_vif` and SpEED apply first.
//!
//! Under every method an output sample is Σ sample · (row weight · column weight) in binary32,
//! over a square of taps in raster order. Lanczos then divides by the sum of those weights.

use std::f64::consts::PI;

use super::gaussian::mirror;
use super::libm;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Method {
    Nearest,
    Bilinear,
    Bicubic,
    Lanczos4,
}

/// The taps of every output position along one side. Entry `tap * length + position` of each
/// table belongs to that tap of that position.
pub struct Axis {
    pub length: usize,
    /// Already mirrored into the source.
    pub sources: Vec<u32>,
    pub weights: Vec<f32>,
}

pub struct Prescale {
    pub method: Method,
    pub columns: Axis,
    pub rows: Axis,
}

/// Both sides times `factor`, to the nearest integer.
pub fn scaled_size((width, height): (usize, usize), factor: f64) -> (usize, usize) {
    [width, height].map(|side| (side as f64 * factor + 0.5) as usize).into()
}

impl Prescale {
    /// `method` is a catalogue choice. Equal sizes need no tables, as the plane is used as it is.
    pub fn new(method: &str, from: (usize, usize), to: (usize, usize)) -> Option<Self> {
        let method = match method {
            "nearest" => Method::Nearest,
            "bilinear" => Method::Bilinear,
            "bicubic" => Method::Bicubic,
            "lanczos4" => Method::Lanczos4,
            _ => unreachable!("the catalogue has no prescale method `{method}`"),
        };
        (from != to).then(|| Self {
            method,
            columns: Axis::new(method, from.0, to.0),
            rows: Axis::new(method, from.1, to.1),
        })
    }
}

impl Method {
    /// Taps along each side.
    pub fn taps(self) -> usize {
        match self {
            Self::Nearest => 1,
            Self::Bilinear => 2,
            Self::Bicubic => 4,
            Self::Lanczos4 => 9,
        }
    }

    /// The source index and the weight of one tap of an output position.
    fn tap(self, tap: usize, position: usize, ratio: f32, from: usize) -> (usize, f32) {
        let centre = ((position as f64 + 0.5) * f64::from(ratio) - 0.5) as f32;
        let floor = centre.floor();
        let sample_kernel = |taps_before: isize, kernel: fn(f32) -> f32| {
            let offset = tap as isize - taps_before;
            (mirror(floor as isize + offset, from), kernel(offset as f32 - (centre - floor)))
        };
        match self {
            Self::Nearest => ((position as f32 * ratio) as usize, 1.0),
            Self::Bilinear => {
                // The fraction is measured from the mirrored index, so the first edge extrapolates.
                let below = mirror(floor as isize, from);
                let fraction = centre - below as f32;
                [(below, 1.0 - fraction), (mirror(centre.ceil() as isize, from), fraction)][tap]
            }
            Self::Bicubic => sample_kernel(1, cubic),
            Self::Lanczos4 => sample_kernel(4, lanczos),
        }
    }
}

impl Axis {
    fn new(method: Method, from: usize, length: usize) -> Self {
        let ratio = from as f32 / length as f32;
        let (sources, weights) = (0..method.taps() * length)
            .map(|entry| method.tap(entry / length, entry % length, ratio, from))
            .map(|(source, weight)| (source as u32, weight))
            .unzip();
        Self { length, sources, weights }
    }

    /// One tap's source indices and weights, for every position.
    #[inline(always)]
    pub fn tap(&self, tap: usize) -> (&[u32], &[f32]) {
        let entries = tap * self.length..(tap + 1) * self.length;
        (&self.sources[entries.clone()], &self.weights[entries])
    }
}

/// Keys' cubic with a = −0.75.
fn cubic(distance: f32) -> f32 {
    match distance.abs() {
        t @ ..1.0 => (1.25 * t - 2.25) * t * t + 1.0,
        t @ ..2.0 => (((t - 5.0) * t + 8.0) * t - 4.0) * -0.75,
        _ => 0.0,
    }
}

/// sinc(x) · sinc(x/4) inside (−4, 4), evaluated in binary64.
fn lanczos(distance: f32) -> f32 {
    let x = f64::from(distance);
    match x.abs() {
        0.0 => 1.0,
        ..4.0 => (4.0 * libm::sin(PI * x) * libm::sin(PI * x / 4.0) / (PI * PI * x * x)) as f32,
        _ => 0.0,
    }
}
