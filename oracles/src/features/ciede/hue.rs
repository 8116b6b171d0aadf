//! Hue angles, and the parts of CIEDE2000 that depend on the mean hue.

use std::f64::consts::{PI, TAU};

use super::lab::constants;
use super::ranges::confined;
use crate::number::{Arithmetic, Arms, F32, F64};
use crate::run::Run;

/// 25⁷.
pub const PIVOT: f64 = 6_103_515_625.0;

/// h′, from 0 to 2π. Grey has hue 0.
pub fn angle<A: Arithmetic>(run: &Run, a: F32<A>, b: F32<A>) -> F32<A> {
    run.branch("hue.grey", a.equals(0.0) & b.equals(0.0), F32::zero, || {
        let signed = run.store("hue.store", run.atan2("hue.atan2", b.wide(), a.wide()));
        let lifted = || run.store("hue.store", signed.wide() + TAU);
        run.branch("hue.sign", signed.lt(0.0), lifted, || signed)
    })
}

/// Calls `rest` with Δh′ and the mean hue, both taken the short way round.
///
/// For opposite hues either way may be the short one. Both quantities then jump by far more than
/// ΔE does, so the arms are joined only after `rest`.
pub fn along_shorter_arc<A: Arithmetic, T: Arms>(
    run: &Run,
    hues: [F32<A>; 2],
    rest: impl Fn(F32<A>, F32<A>) -> T,
) -> T {
    if A::HAS_LANES {
        // No lane keeps both arms, so `rest` need run only once.
        let (turn, mean) = either_arc(run, hues, |turn, mean| (turn, mean));
        rest(turn, mean)
    } else {
        either_arc(run, hues, rest)
    }
}

fn either_arc<A: Arithmetic, T: Arms>(
    run: &Run,
    [first, second]: [F32<A>; 2],
    rest: impl Fn(F32<A>, F32<A>) -> T,
) -> T {
    let (turn, total) = (second - first, first + second);
    let through_zero = |lap: f64| {
        let mean = run.store("arc.store", (total.wide() + TAU) * 0.5);
        rest(run.store("arc.store", turn.wide() + lap), mean)
    };
    let wrapped =
        || run.branch("arc.sense", second.le(first), || through_zero(TAU), || through_zero(-TAU));
    run.branch("arc.wrap", turn.abs().wide().le(PI), || rest(turn, total * 0.5), wrapped)
}

pub struct Harmonics {
    amplitudes: [f64; 4],
    phases: [f64; 4],
}

impl Harmonics {
    pub fn new(run: &Run) -> Self {
        let phases = [-PI / 6.0, 0.0, PI / 30.0, -7.0 * PI / 20.0];
        Self {
            amplitudes: constants(run, "hue_weight.amplitudes", [-0.17, 0.24, 0.32, -0.20]),
            phases: constants(run, "hue_weight.phases", phases),
        }
    }

    /// T: one, plus four harmonics of the mean hue. It is within their amplitudes of one.
    pub fn weight<A: Arithmetic>(&self, run: &Run, mean_hue: F32<A>) -> F32<A> {
        let harmonics = (0..4).map(|k| {
            let multiple = (k + 1) as f64;
            let angle =
                run.mul_then_add("hue_weight.madd", mean_hue.wide(), multiple, self.phases[k]);
            (run.cos("hue_weight.cos", angle), self.amplitudes[k])
        });
        let weight =
            run.dot("hue_weight.dot", [(F64::from(1.0), 1.0)].into_iter().chain(harmonics));
        let swing: f64 = self.amplitudes.iter().map(|amplitude| amplitude.abs()).sum();
        run.store("hue_weight.store", confined(weight, 1.0 - swing, 1.0 + swing))
    }
}

/// R_T, which tilts the tolerance ellipses of saturated blues.
pub fn rotation<A: Arithmetic>(run: &Run, mean_chroma: F32<A>, mean_hue: F32<A>) -> F32<A> {
    let degrees = run.store("rotation.angle_store", mean_hue.wide() * (180.0 / PI));
    let from_blue = run.store("rotation.angle_store", (degrees.wide() - 275.0) * (1.0 / 25.0));
    // The exponent is never positive.
    let bell = confined(run.exp("rotation.exp", -from_blue.square().wide()), 0.0, 1.0);
    let tilt = run.store("rotation.tilt_store", 60.0 * bell);
    let tilt = run.store("rotation.tilt_store", tilt.wide() * (PI / 180.0));

    let seventh = run.pow("rotation.powf", mean_chroma, 7.0);
    let saturation = run.div("rotation.div", seventh, seventh + PIVOT as f32);
    let strength = -2.0 * run.sqrt("rotation.sqrt", saturation.wide());
    run.store("rotation.store", strength * run.sin("rotation.sin", tilt.wide()))
}
