//! `float_ssim`: the structural similarity of luma on the 8-bit scale, after a box filter has
//! shrunk it.
//!
//! A separable 11x11 Gaussian window visits every position where it fits. Each pass of the window
//! adds binary32 products in binary64, in tap order, and stores binary32. The window's moments give
//! a luminance, a contrast and a structure term, which are summed in raster order in binary64.

use twinproof::trace::Trace;
use twinproof::{Format, Spec, Values};

use super::scores::Scores;
use super::{greater, lesser, libm};

/// The side of the window.
pub const WINDOW: usize = 11;

/// The stabilisers of luminance, contrast and structure.
pub const C1: f32 = (0.01 * 255.0) * (0.01 * 255.0);
pub const C2: f32 = (0.03 * 255.0) * (0.03 * 255.0);
pub const C3: f32 = C2 / 2.0;

/// The normalised Gaussian of σ = 1.5 to six decimals, by distance from the centre.
pub fn window_taps() -> [f32; WINDOW / 2 + 1] {
    let bell = std::array::from_fn(|distance| libm::exp(-((distance * distance) as f64) / 4.5));
    let total = 2.0 * bell.iter().sum::<f64>() - bell[0];
    bell.map(|height| (height / total * 1e6).round() as f32 / 1e6)
}

/// What a sample is multiplied by to reach the 8-bit scale. The product is exact.
pub fn sample_unit(format: Format) -> f32 {
    1.0 / (1u32 << (format.depth() - 8)) as f32
}

/// The index that a filter reads for `at`, along a side that is reflected with its ends repeated.
#[inline(always)]
pub fn reflect(at: isize, side: usize) -> usize {
    let at = if at < 0 { -1 - at } else { at } as usize;
    if at < side { at } else { 2 * side - 1 - at }
}

/// The factor that brings a frame's shorter side nearest to 256.
pub fn automatic_factor(shorter_side: usize) -> usize {
    ((shorter_side + 128) / 256).max(1)
}

/// The box filter that comes before the window.
#[derive(Clone, Copy)]
pub struct Shrink {
    /// The side of a box, and the step between boxes. Box n starts at n·factor − ⌊factor/2⌋.
    pub factor: usize,
    /// Every sample's weight.
    pub tap: f32,
    /// The width and height of the result.
    pub size: (usize, usize),
}

impl Shrink {
    /// `None` if the frames are used as they are.
    pub fn new(spec: &Spec, format: Format) -> Option<Self> {
        let factor = match spec.integer("scale") {
            0 => automatic_factor(format.width().min(format.height())),
            scale => scale as usize,
        };
        // An odd side gains a sample, whatever the factor.
        let shrunk = |side: usize| side / factor + side % 2;
        (factor > 1).then(|| Self {
            factor,
            tap: 1.0 / (factor * factor) as f32,
            size: (shrunk(format.width()), shrunk(format.height())),
        })
    }
}

/// A window's luminance, contrast and structure, from its means of x, y, x², y² and xy.
#[inline(always)]
pub fn window_terms([x, y, xx, yy, xy]: [f32; 5]) -> (f64, f64, f32) {
    let (variance_x, variance_y) = (greater(0.0, xx - x * x), greater(0.0, yy - y * y));
    let deviations = (variance_x * variance_y).sqrt();
    let covariance = xy - x * y;
    // Rounding can leave a flat window with a negative covariance.
    let covariance = if (covariance < 0.0) & (deviations <= 0.0) { 0.0 } else { covariance };
    (
        (2.0 * f64::from(x) * f64::from(y) + f64::from(C1)) / f64::from(x * x + y * y + C1),
        (2.0 * f64::from(deviations) + f64::from(C2)) / f64::from(variance_x + variance_y + C2),
        (covariance + C3) / (deviations + C3),
    )
}

/// The sums of a plane's terms.
#[derive(Clone, Copy, Default)]
pub struct Sums {
    pub luminance: f64,
    pub contrast: f64,
    pub structure: f64,
    /// Of the three terms' products.
    pub ssim: f64,
}

impl Sums {
    /// Adds the next window's terms.
    #[inline(always)]
    pub fn add(&mut self, luminance: f64, contrast: f64, structure: f32) {
        self.add_terms(luminance, contrast, structure);
        self.ssim += luminance * contrast * f64::from(structure);
    }

    /// As [`Self::add`], without their product.
    #[inline(always)]
    pub fn add_terms(&mut self, luminance: f64, contrast: f64, structure: f32) {
        self.luminance += luminance;
        self.contrast += contrast;
        self.structure += f64::from(structure);
    }

    /// The mean luminance, contrast and structure of a plane of `size`. The names of the recorded
    /// sums end in `suffix`.
    pub fn means(
        &self,
        size: (usize, usize),
        trace: Option<(&mut Trace, impl std::fmt::Display)>,
    ) -> [f64; 3] {
        let sums = [self.luminance, self.contrast, self.structure];
        if let Some((trace, suffix)) = trace {
            for (name, sum) in TERM_NAMES.into_iter().zip(sums) {
                trace.real(format!("{name}_sum{suffix}"), sum);
            }
        }
        sums.map(|sum| window_mean(sum, size))
    }
}

/// The three terms' names in a trace.
pub const TERM_NAMES: [&str; 3] = ["luminance", "contrast", "structure"];

/// A sum over the windows of a plane, as a mean that is narrowed to binary32.
fn window_mean(sum: f64, (width, height): (usize, usize)) -> f64 {
    let windows = (width + 1 - WINDOW) * (height + 1 - WINDOW);
    f64::from((sum / windows as f64) as f32)
}

/// How a plane's score is given: as it is, or in decibels under a cap.
#[derive(Clone, Copy)]
pub struct ScoreUnit {
    cap_db: Option<f64>,
}

impl ScoreUnit {
    pub fn new(spec: &Spec, format: Format, plane: usize) -> Self {
        let cap = || {
            let peak = f64::from(format.max_sample());
            let least_mse = 0.5 / format.plane_area(plane) as f64;
            (10.0 * libm::log10(peak * peak / least_mse)).ceil()
        };
        let cap_db = || if spec.flag("clip_db") { cap() } else { f64::INFINITY };
        Self { cap_db: spec.flag("enable_db").then(cap_db) }
    }

    /// In decibels, a score that is NaN or above 1 becomes the cap.
    pub fn express(self, score: f64) -> f64 {
        self.cap_db.map_or(score, |cap| lesser(-10.0 * libm::log10(1.0 - score), cap))
    }
}

pub struct Closing {
    scores: Scores,
    size: (usize, usize),
    unit: ScoreUnit,
    with_lcs: bool,
}

impl Closing {
    pub fn new(spec: &Spec, format: Format) -> Self {
        Self {
            scores: Scores::new(spec, format),
            size: Shrink::new(spec, format).map_or(format.plane_size(0), |shrink| shrink.size),
            unit: ScoreUnit::new(spec, format, 0),
            with_lcs: spec.flag("enable_lcs"),
        }
    }

    /// The size of the plane that the window visits.
    pub fn size(&self) -> (usize, usize) {
        self.size
    }

    /// Takes a frame's sums.
    pub fn push(&mut self, sums: &Sums, mut trace: Option<&mut Trace>) {
        let means = sums.means(self.size, trace.as_deref_mut().map(|trace| (trace, "")));
        if let Some(trace) = trace {
            trace.real("ssim_sum", sums.ssim);
        }
        self.scores.push([self.unit.express(window_mean(sums.ssim, self.size))]);
        if self.with_lcs {
            self.scores.push(means);
        }
    }

    pub fn finish(self) -> Values {
        self.scores.finish()
    }
}
