//! The steps that `cambi` looks for, and the 10-bit levels from which the eye can see each.
//!
//! These are tables: binary64 luminances, from the math library, that end in integer thresholds.

use std::ops::RangeInclusive;

use twinproof::Spec;

use crate::Library;
use crate::number::{F64, Function, Point};
use crate::run::Run;

const BLACK: usize = 16 << 2;
const WHITE: usize = 235 << 2;

/// How many steps, from 1 upwards, have each weight from 1 upwards.
const STEPS_OF_WEIGHT: [usize; 9] = [1, 1, 1, 2, 2, 4, 4, 7, 10];

/// A change of `size` levels, up or down.
pub struct Step {
    pub size: usize,
    pub weight: i64,
    pub visible_from: RangeInclusive<usize>,
}

pub fn steps<S: Point>(run: &Run, spec: &Spec) -> Vec<Step> {
    let is_pq = [spec.text("eotf"), spec.text("cambi_eotf")].contains(&"pq");
    let signal = |level: usize| {
        run.div("eotf.signal", F64::<S>::from_count(level - BLACK), (WHITE - BLACK) as f64)
    };
    let signals = (BLACK..=WHITE).map(signal);
    let luminances = if is_pq { pq(run, signals) } else { bt1886(run, signals) };
    let luminance = |level: usize| luminances[level.min(WHITE) - BLACK];

    let floor = spec.number("cambi_vis_lum_threshold");
    let first_lit = (BLACK..WHITE).find(|&level| luminance(level).get() >= floor).unwrap_or(WHITE);
    let first_lit = if first_lit == BLACK { 0 } else { first_lit };

    let (count, threshold) = (1 << spec.integer("max_log_contrast"), spec.number("tvi_threshold"));
    let weights =
        (1..).zip(STEPS_OF_WEIGHT).flat_map(|(weight, steps)| std::iter::repeat_n(weight, steps));
    let step = |(size, weight): (usize, i64)| {
        let is_visible = |level: usize| {
            let rise = luminance(level + size) - luminance(level);
            rise.gt(threshold * luminance(level)).surely()
        };
        // The reference tests the step's top against `first_lit` after raising it by `count`.
        let darkest = (first_lit + 1).saturating_sub(size + count);
        Step { size, weight, visible_from: darkest..=brightest(WHITE - size - 1, &is_visible) }
    };
    (1..=count).zip(run.table("contrast.weights", weights)).map(step).collect()
}

/// ITU-R BT.1886 in cd/m², for a white of 300 and a black of 0.01.
fn bt1886<S: Point>(run: &Run, signals: impl Iterator<Item = F64<S>>) -> Vec<F64<S>> {
    const GAMMA: f64 = 2.4;
    // The reference's compiler folds these powers, so they are correctly rounded everywhere.
    let folded = |x: f64, y: f64| Function::Pow.call(Library::Correct, x, y);
    let (white, black) = (folded(300.0, 1.0 / GAMMA), folded(0.01, 1.0 / GAMMA));
    let constants =
        run.table("eotf.constants", [folded(white - black, GAMMA), black / (white - black)]);
    signals.map(|signal| constants[0] * run.pow("eotf.pow", signal + constants[1], GAMMA)).collect()
}

/// SMPTE ST 2084 in cd/m².
fn pq<S: Point>(run: &Run, signals: impl Iterator<Item = F64<S>>) -> Vec<F64<S>> {
    let constants =
        run.table("eotf.constants", [0.1593017578125, 78.84375, 0.8359375, 18.8515625, 18.6875]);
    let [m1, m2, c1, c2, c3] = std::array::from_fn(|index| constants[index]);
    let luminance = |signal| {
        let root = run.pow("eotf.pow", signal, 1.0 / m2);
        let divisor = run.mul_then_add("eotf.madd", -root, c3, c2);
        10000.0 * run.pow("eotf.pow", run.div("eotf.div", (root - c1).max(0.0), divisor), 1.0 / m1)
    };
    signals.map(luminance).collect()
}

/// Bisects for a visible level under an invisible one, up to `top`. There can be several, and
/// these probes find the reference's. It is 0 if black is invisible, and 1023 if both ends are visible.
fn brightest(top: usize, is_visible: &dyn Fn(usize) -> bool) -> usize {
    let is_last = |level| is_visible(level) && !is_visible(level + 1);
    if !is_visible(BLACK) {
        return 0;
    }
    if let Some(end) = [BLACK, top].into_iter().find(|&end| is_last(end)) {
        return end;
    }
    if is_visible(top) {
        return 1023;
    }
    let mut between = [BLACK, top];
    loop {
        let middle = between[0].midpoint(between[1]);
        if is_last(middle) {
            return middle;
        }
        between[usize::from(!is_visible(middle))] = middle;
    }
}
