//! A Gaussian of σ = 1.5 as three truncated cosines, each made by a two-term recurrence
//! (Charalampidis, "Recursive implementation of the Gaussian filter using truncated cosine
//! functions", 2016).
//!
//! With N the radius and zeros outside the line, cosine k is
//! `o[n] = (gain·(x[n−N−1] + x[n+N−1]) − feedback·o[n−1]) − o[n−2]`, and the blur is
//! `(o₀ + o₁) + o₂`. The poles lie on the unit circle, so a rounding error never fades: each line
//! must be run from its start.

use std::f64::consts::PI;

use bytemuck::{Pod, Zeroable};

use crate::host::libm;

const SIGMA: f64 = 1.5;
/// The paper's N for this σ.
pub const RADIUS: usize = (3.2795 * SIGMA + 0.2546 + 0.5) as usize;

/// The coefficients of the three recurrences, derived in binary64 and rounded once.
#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Gaussian {
    pub gain: [f32; 3],
    pub feedback: [f32; 3],
}

impl Gaussian {
    pub fn derive() -> Self {
        let radius = RADIUS as f64;
        let frequencies = [1.0, 3.0, 5.0].map(|harmonic| harmonic * (PI / (2.0 * radius)));
        let signs = [1.0, -1.0, 1.0];
        let cotangents = frequencies.map(|omega| libm::cos(0.5 * omega) / libm::sin(0.5 * omega));
        let p = [0, 1, 2].map(|k| signs[k] * cotangents[k]);
        let r = [0, 1, 2].map(|k| signs[k] * p[k] * p[k] / libm::sin(frequencies[k]));
        let spectrum = frequencies.map(|w| libm::exp(-0.5 * SIGMA * SIGMA * w * w) / radius);

        // The amplitudes β have unit area (p·β = 1) and variance σ² (r·β = N² − σ²). Along the
        // one direction that this leaves free, p × r, they equal the Gaussian's spectrum.
        let free = cross(p, r);
        let (area, variance) = (cross(r, free), cross(free, p));
        let along = dot(free, spectrum);
        let amplitudes = [0, 1, 2].map(|k| {
            (area[k] + (radius * radius - SIGMA * SIGMA) * variance[k] + along * free[k])
                / dot(free, free)
        });
        Self {
            gain: [0, 1, 2]
                .map(|k| (-amplitudes[k] * libm::cos(frequencies[k] * (radius + 1.0))) as f32),
            feedback: frequencies.map(|omega| (-2.0 * libm::cos(omega)) as f32),
        }
    }
}

fn cross(a: [f64; 3], b: [f64; 3]) -> [f64; 3] {
    [(1, 2), (2, 0), (0, 1)].map(|(i, j)| a[i] * b[j] - a[j] * b[i])
}

fn dot(a: [f64; 3], b: [f64; 3]) -> f64 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}
