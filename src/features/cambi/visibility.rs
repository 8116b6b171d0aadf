//! The 10-bit luma levels at which `cambi` can see a step.
//!
//! A step of d from level v is visible while L(v + d) − L(v) > threshold · L(v), where L is the
//! display's luminance in cd/m², in binary64.

use crate::Spec;

const BLACK: usize = 64;
const WHITE: usize = 940;
const MAX_LEVEL: usize = 1023;

/// BT.1886 for a white of 300 and a black of 0.01 cd/m². With w and k their 2.4th roots, the gain
/// is (w − k)^2.4 and the lift k / (w − k); each operation is correctly rounded.
const BT1886_GAIN: f64 = 290.2790418528054;
const BT1886_LIFT: f64 = 0.013819536150532266;

type Pow = fn(f64, f64) -> f64;

/// The thresholds that the options imply.
#[derive(Debug)]
pub struct Visibility {
    /// For steps of 1, 2, …, the brightest level from which that step is visible.
    pub brightest: Vec<usize>,
    /// The first level to reach `cambi_vis_lum_threshold`, or 0 if black does.
    pub first_lit: usize,
}

impl Spec {
    /// The thresholds, computed with the given `pow`.
    #[doc(hidden)]
    pub fn cambi_visibility(&self, pow: Pow) -> Result<Visibility, String> {
        let is_pq = self.text("eotf") == "pq" || self.text("cambi_eotf") == "pq";
        let luminance = |level: usize| {
            let signal = (level.min(WHITE) - BLACK) as f64 / (WHITE - BLACK) as f64;
            if is_pq { pq(signal, pow) } else { BT1886_GAIN * pow(signal + BT1886_LIFT, 2.4) }
        };

        let (steps, ratio) = (1 << self.integer("max_log_contrast"), self.number("tvi_threshold"));
        let last_for = |step| {
            last_visible(WHITE - step - 1, |level| {
                luminance(level + step) - luminance(level) > ratio * luminance(level)
            })
        };
        let brightest: Vec<_> = (1..=steps).map(last_for).collect();

        let floor = self.number("cambi_vis_lum_threshold");
        // Past this level, libvmaf's histogram has a negative size and it writes outside it.
        let limit = (brightest[steps - 1] + 4 * steps).clamp(BLACK, WHITE);
        match (BLACK..=limit).find(|&level| luminance(level) >= floor) {
            Some(BLACK) => Ok(Visibility { brightest, first_lit: 0 }),
            Some(first_lit) => Ok(Visibility { brightest, first_lit }),
            None => Err(format!(
                "needs `cambi_vis_lum_threshold` of at most {}: it sees no brighter banding",
                luminance(limit)
            )),
        }
    }
}

/// SMPTE ST 2084.
fn pq(signal: f64, pow: Pow) -> f64 {
    let (m1, m2) = (2610.0 / 16384.0, 2523.0 / 32.0);
    let (c1, c2, c3) = (3424.0 / 4096.0, 2413.0 / 128.0, 2392.0 / 128.0);
    let root = pow(signal, 1.0 / m2);
    10_000.0 * pow((root - c1).max(0.0) / (c2 - c3 * root), 1.0 / m1)
}

/// A level up to `top` that is visible while the next is not: 0 if black is not visible, and
/// [`MAX_LEVEL`] if both ends are. PQ's contrast is not monotonic, so the order of probes matters.
fn last_visible(top: usize, visible: impl Fn(usize) -> bool) -> usize {
    match (visible(BLACK), visible(BLACK + 1), visible(top), visible(top + 1)) {
        (false, ..) => return 0,
        (_, false, ..) => return BLACK,
        (.., true, true) => return MAX_LEVEL,
        (.., true, false) => return top,
        _ => {}
    }
    let (mut low, mut high) = (BLACK, top);
    loop {
        let middle = low.midpoint(high);
        match (visible(middle), visible(middle + 1)) {
            (false, _) => high = middle,
            (true, true) => low = middle,
            (true, false) => return middle,
        }
    }
}
