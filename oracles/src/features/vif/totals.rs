//! What `debug` adds to `vif` and `float_vif`: the ratio over all scales, and every ratio's sides.

use crate::number::{Arithmetic, F32};
use crate::run::Run;

/// `fractions` holds each scale's numerator and denominator, unless the scale is skipped.
pub fn record<A: Arithmetic>(run: &Run, stem: &str, fractions: &[Option<[F32<A>; 2]>]) {
    let [num, den] = [0, 1].map(|side| {
        let mut total = run.sum::<A, f64>("scales.sum");
        total.add_all(fractions.iter().flatten().map(|fraction| fraction[side].wide()));
        total.finish()
    });
    // Every pixel adds about 1 or more to the denominator.
    run.term(stem, run.div("scales.div", num, den));
    run.term(format_args!("{stem}_num"), num);
    run.term(format_args!("{stem}_den"), den);
    for (scale, fraction) in fractions.iter().enumerate() {
        let [num, den] = fraction.unwrap_or([0.0, -1.0].map(F32::from));
        run.term(format_args!("{stem}_num_scale{scale}"), num);
        run.term(format_args!("{stem}_den_scale{scale}"), den);
    }
}
