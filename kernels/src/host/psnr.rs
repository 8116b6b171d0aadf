//! `psnr` from each plane's sum of squared errors.

use twinproof::trace::Trace;
use twinproof::{Format, Spec, Values};

use super::scores::Scores;
use super::{PLANE_NAMES, greater, lesser, libm};

pub struct Closing {
    scores: Scores,
    planes: Vec<PlaneState>,
    peak_squared: u32,
    with_mse: bool,
    frames: u64,
}

struct PlaneState {
    area: u64,
    cap_db: f64,
    clip_sse: u64,
}

impl Closing {
    pub fn new(spec: &Spec, format: Format) -> Self {
        let peak = match spec.flag("reduced_hbd_peak") {
            true => 255 << (format.depth() - 8),
            false => u32::from(format.max_sample()),
        };
        let peak_squared = peak * peak;
        let min_sse = spec.number("min_sse");
        let plane = |index| {
            let area = format.plane_area(index) as u64;
            let cap_db = match min_sse {
                0.0 => f64::from(6 * format.depth() + 12),
                _ => decibels(f64::from(peak_squared) / (min_sse / area as f64)).ceil(),
            };
            PlaneState { area, cap_db, clip_sse: 0 }
        };
        let scored = if spec.flag("enable_chroma") { format.planes() } else { 1 };
        Self {
            scores: Scores::new(spec, format),
            planes: (0..scored).map(plane).collect(),
            peak_squared,
            with_mse: spec.flag("enable_mse"),
            frames: 0,
        }
    }

    /// How many planes are scored.
    pub fn planes(&self) -> usize {
        self.planes.len()
    }

    /// Takes a frame's sums of squared errors, one for each scored plane.
    pub fn push(&mut self, sse: &[u64], mut trace: Option<&mut Trace>) {
        for ((plane, &sse), name) in self.planes.iter_mut().zip(sse).zip(PLANE_NAMES) {
            plane.clip_sse = plane.clip_sse.wrapping_add(sse);
            let mse = sse as f64 / plane.area as f64;
            let psnr = decibels(f64::from(self.peak_squared) / greater(mse, 1e-16));
            self.scores.push([lesser(psnr, plane.cap_db)]);
            self.scores.push(self.with_mse.then_some(mse));
            if let Some(trace) = &mut trace {
                trace.integer(format!("sse_{name}"), sse);
            }
        }
        self.frames += 1;
    }

    pub fn finish(self) -> Values {
        let apsnr = [0, 1, 2].map(|index| {
            let (sse, samples) =
                self.planes.get(index).map_or((0, 0), |p| (p.clip_sse, p.area * self.frames));
            let bels = libm::log10(self.peak_squared.into()) + libm::log10(samples as f64)
                - libm::log10(sse as f64);
            // The reference forms this product in 64 bits, where long 16-bit clips wrap it.
            let cap_ratio = u64::from(self.peak_squared).wrapping_mul(samples).wrapping_mul(2);
            lesser(10.0 * bels, decibels(cap_ratio as f64).ceil())
        });
        self.scores.finish_with(apsnr)
    }
}

fn decibels(ratio: f64) -> f64 {
    10.0 * libm::log10(ratio)
}
