//! The maps at one pixel. Each formula is bounded as a whole, which sees what cancels in it. With
//! binary64 midpoints that needs no ball operations at all, which is several times quicker.

use std::array::from_fn;

use crate::SiteKind;
use crate::number::{Arithmetic, F32, F64, Precision, SLACK, Spread};
use crate::run::Run;

/// 1 − SSIM, from the two means, the two mean squares and the mean product.
#[inline]
pub fn dissimilarity<A: Arithmetic>(run: &Run, moments: [F32<A>; 5], steadier: f32) -> F64<A> {
    if !A::ENCLOSES {
        return dissimilarity_by_steps(run, moments, steadier);
    }
    if A::HAS_LANES {
        return F64::closed_form(
            moments,
            #[inline(always)]
            |moments| whole_dissimilarity(moments, steadier),
        );
    }
    let whole = whole_dissimilarity(moments.map(F32::spread), steadier);
    if whole.error.is_infinite() {
        run.lose_bound::<A>("ssim.div", SiteKind::Division);
    }
    if A::HAS_F64_MIDPOINTS && whole.radius.is_finite() {
        return F64::closed_form::<f32, 0>([], |[]| whole);
    }
    let ball = dissimilarity_by_steps(run, moments, steadier);
    ball.with_spread(ball.spread().radius, ball.spread().error.min(whole.error))
}

#[inline(always)]
fn whole_dissimilarity(spreads: [Spread; 5], steadier: f32) -> Spread {
    let at_centres = Similarity::new(from_fn(|index| spreads[index].centre), steadier.into());
    let radius = at_centres.movement(from_fn(|index| doubt(spreads[index])), f64::UNIT);
    let widths = from_fn(|index| doubt(spreads[index]) + spreads[index].error);
    let error = (at_centres.movement(widths, f32::UNIT) + radius) * SLACK;
    Spread {
        centre: 1.0 - at_centres.luminance * at_centres.ratio,
        radius,
        error,
        nonnegative: false,
    }
}

/// This metric's luminance term has no denominator.
#[inline]
fn dissimilarity_by_steps<A: Arithmetic>(run: &Run, moments: [F32<A>; 5], steadier: f32) -> F64<A> {
    let [mu_ref, mu_dis, ref_sq, dis_sq, ref_dis] = moments;
    let shift = mu_ref - mu_dis;
    let luminance = run.mul_then_add("ssim.luminance", -shift, shift, 1.0);
    let covariance = run.mul_then_add("ssim.moment", -mu_ref, mu_dis, ref_dis);
    let ref_variance = run.mul_then_add("ssim.moment", -mu_ref, mu_ref, ref_sq);
    let dis_variance = run.mul_then_add("ssim.moment", -mu_dis, mu_dis, dis_sq);
    let shared = run.store("ssim.store", covariance + covariance + steadier);
    let total = run.total("ssim.total", [ref_variance, dis_variance, steadier.into()]);
    1.0 - run.div("ssim.div", luminance.wide() * shared.wide(), total.wide())
}

/// How far the true value can be from the centre.
#[inline(always)]
fn doubt(spread: Spread) -> f64 {
    spread.radius + f64::EPSILON * spread.centre.abs()
}

/// The same steps in binary64, at the moments' centres.
struct Similarity {
    means: [f64; 2],
    luminance: f64,
    total: f64,
    ratio: f64,
    /// |1 − ratio|, without the cancellation.
    shortfall: f64,
    /// The sum of the sizes of the terms of `shared` and `total`.
    size: f64,
}

impl Similarity {
    #[inline(always)]
    fn new([a, b, aa, bb, ab]: [f64; 5], steadier: f64) -> Self {
        let (covariance, variances) = (ab - a * b, [aa - a * a, bb - b * b]);
        let (shared, total) = (2.0 * covariance + steadier, variances[0] + variances[1] + steadier);
        let inverse = 1.0 / total;
        Self {
            means: [a, b],
            luminance: 1.0 - (a - b) * (a - b),
            total: total.abs(),
            ratio: shared * inverse,
            shortfall: ((total - shared) * inverse).abs(),
            size: 2.0 * (covariance.abs() + steadier) + variances[0].abs() + variances[1].abs(),
        }
    }

    /// How far from this result the steps can end, if each moment moves by up to its distance and
    /// each binary32 step has the roundoff `unit`. Doubling `unit` covers the roundings here too.
    #[inline(always)]
    fn movement(&self, [da, db, daa, dbb, dab]: [f64; 5], unit: f64) -> f64 {
        let ([a, b], shift) = (self.means.map(f64::abs), (self.means[0] - self.means[1]).abs());
        let of_square = |x: f64, dx: f64| dx * (2.0 * x + dx);
        let of_total = daa + dbb + of_square(a, da) + of_square(b, db);
        let of_shared = 2.0 * (dab + da * (b + db) + db * a);
        // In total − shared, the means appear only as the square of their difference.
        let of_shift = of_square(shift, da + db);
        let of_gap = daa + dbb + 2.0 * dab + of_shift;

        // Each of the two rounds its products once, and its terms at most three times.
        let products = (a + da) * (a + da) + (b + db) * (b + db);
        let rounding = 2.01 * unit * (products + 3.0 * (self.size + of_total + of_shared));
        let (of_total, ratio) = (of_total + rounding, self.ratio.abs());
        let least_total = self.total - of_total * SLACK;
        let directly = of_shared + rounding + ratio * of_total;
        let by_gap = of_gap + 2.0 * rounding + self.shortfall * of_total;
        let of_ratio = if directly < by_gap { directly } else { by_gap } / least_total;

        let of_luminance = of_shift + 2.01 * unit * (1.0 + 4.0 * (shift * shift + of_shift));
        let moved = (self.luminance.abs() + of_luminance) * of_ratio + ratio * of_luminance;
        // The last three steps are binary64, and four here.
        let closing = 8.0 * f64::UNIT * (1.0 + self.luminance.abs() * ratio);
        if least_total > 0.0 { (moved + closing) * SLACK } else { f64::INFINITY }
    }
}

/// The relative change in a pixel's distance from its local mean.
#[inline]
pub fn edge_change<A: Arithmetic>(run: &Run, pixels: [F32<A>; 2], means: [F32<A>; 2]) -> F64<A> {
    if !A::HAS_F64_MIDPOINTS {
        let before = (pixels[0].wide() - means[0].wide()).abs();
        let after = (pixels[1].wide() - means[1].wide()).abs();
        return run.div("edge.div", after + 1.0, before + 1.0) - 1.0;
    }
    F64::closed_form([pixels[0], means[0], pixels[1], means[1]], whole_edge_change)
}

#[inline(always)]
fn whole_edge_change([p, m, q, n]: [Spread; 4]) -> Spread {
    let ratio = (1.0 + (q.centre - n.centre).abs()) / (1.0 + (p.centre - m.centre).abs());
    // Any divisor is at least 1. Five roundings go into the ratio, and one follows it.
    let rounding = |ratio: f64| 8.0 * f64::UNIT * (1.0 + ratio);
    let radius = q.radius + n.radius + ratio * (p.radius + m.radius) + rounding(ratio);
    let error =
        q.error + n.error + (ratio + radius) * (p.error + m.error) + rounding(ratio + radius);
    Spread { centre: ratio - 1.0, radius: radius * SLACK, error: error * SLACK, nonnegative: false }
}

/// The square of the square.
#[inline]
pub fn fourth_power<A: Arithmetic>(value: F64<A>) -> F64<A> {
    // Neither overflow nor a value that is not a number is handled below. A lane that overflows
    // gives up.
    let is_moderate = |x: Spread| x.centre.abs() + x.radius < 1e60;
    if A::HAS_LANES || (A::HAS_F64_MIDPOINTS && is_moderate(value.spread())) {
        F64::closed_form([value], whole_fourth_power)
    } else {
        value.square().square()
    }
}

#[inline(always)]
fn whole_fourth_power([Spread { centre, radius, error, .. }]: [Spread; 1]) -> Spread {
    let size = centre.abs();
    // (x + d)⁴ − x⁴, the three roundings' share of (x + d)⁴, and any underflow.
    let moved = |x: f64, d: f64| {
        let square = (x + d) * (x + d);
        let rounding = 4.0 * f64::UNIT * square * square + f64::UNDERFLOW;
        (d * (2.0 * x + d) * (square + x * x) + rounding) * SLACK
    };
    let square = size * size;
    let (radius, error) = (moved(size, radius), moved(size + radius, error));
    Spread { centre: square * square, radius, error, nonnegative: true }
}
