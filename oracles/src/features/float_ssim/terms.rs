//! From one window's moments to its luminance, contrast and structure.

use super::PICTURES;
use crate::number::{Arithmetic, F32, F64, Precision, Real, SLACK};
use crate::run::Run;

/// C₁ and C₂. C₃ is half of C₂.
#[derive(Clone, Copy)]
pub struct Stabilisers([f32; 2]);

impl Stabilisers {
    pub fn new(run: &Run) -> Self {
        let squares = [0.01f32, 0.03].map(|share| share * 255.0).map(|level| level * level);
        let stored = run.table("terms.stabilisers", squares);
        Self([stored[0], stored[1]])
    }
}

pub struct Statistics<A: Arithmetic> {
    means: [F32<A>; 2],
    variances: [F32<A>; 2],
    covariance: F32<A>,
}

pub struct Terms<A: Arithmetic> {
    /// Luminance, contrast and structure.
    pub factors: [F64<A>; 3],
    /// σₓᵧ + C₃.
    shared: F32<A>,
    /// σₓ² + σᵧ² + C₂.
    energy: F32<A>,
}

impl<A: Arithmetic> Statistics<A> {
    /// The taps total a little over 1, so a variance can be negative before its clamp even with no
    /// rounding.
    pub fn new(run: &Run, [x, y, xx, yy, xy]: [F32<A>; 5]) -> Self {
        let central = |a: F32<A>, b: F32<A>, raw| run.mul_then_add("variance.madd", -a, b, raw);
        let variances = [F32::zero().max(central(x, x, xx)), F32::zero().max(central(y, y, yy))];
        Self { means: [x, y], variances, covariance: central(x, y, xy) }
    }

    pub fn record(run: &Run, row: &[Self], suffix: &str, y: usize) {
        for (k, name) in PICTURES.into_iter().enumerate() {
            run.row(format_args!("mean_{name}{suffix}"), y, row.iter().map(|s| s.means[k]));
        }
        for (k, name) in PICTURES.into_iter().enumerate() {
            run.row(format_args!("variance_{name}{suffix}"), y, row.iter().map(|s| s.variances[k]));
        }
        run.row(format_args!("covariance{suffix}"), y, row.iter().map(|s| s.covariance));
    }

    /// The divisors are binary32, as is all of the structure term. The rest is binary64.
    pub fn compare(&self, run: &Run, Stabilisers([c1, c2]): Stabilisers) -> Terms<A> {
        let ([x, y], [variance_x, variance_y]) = (self.means, self.variances);
        let light = run.store("luminance.store", run.dot("luminance.dot", [(x, x), (y, y)]) + c1);
        let luminance =
            run.div("luminance.div", 2.0 * x.wide() * y.wide() + f64::from(c1), light.wide());

        let deviations = self.deviations(run);
        let energy = run.total("contrast.total", [variance_x, variance_y, c2.into()]);
        let contrast =
            run.div("contrast.div", 2.0 * deviations.wide() + f64::from(c2), energy.wide());

        let is_spurious = self.covariance.lt(0.0) & deviations.le(0.0);
        let covariance = run.branch("structure.flat", is_spurious, F32::zero, || self.covariance);
        let shared = covariance + c2 / 2.0;
        let structure = run.div("structure.div", shared, deviations + c2 / 2.0);
        Terms { factors: [luminance, contrast, structure.wide()], shared, energy }
    }

    /// σₓ·σᵧ. The reference takes the root in binary64 and stores it, which rounds as this does.
    fn deviations(&self, run: &Run) -> F32<A> {
        let mut product = run.store("deviations.store", self.variances[0] * self.variances[1]);
        // A true variance that is clamped makes the true product exactly zero. The product rule
        // would leave it a radius for underflow, and the test for a flat window undecided.
        let is_clamped = |x: &F32<A>| x.spread().centre == 0.0 && x.spread().radius == 0.0;
        if A::ENCLOSES && self.variances.iter().any(is_clamped) {
            product = product.with_spread(0.0, product.spread().error);
        }
        run.sqrt("deviations.sqrt", product)
    }
}

impl<A: Arithmetic> Terms<A> {
    /// Luminance times contrast times structure.
    ///
    /// Contrast's dividend is twice structure's divisor, so the root d in both cancels, and with it
    /// the large error of a root near zero. Whatever d is, the true product is l·2·shared/energy.
    /// The evaluated product is that formula's evaluation but for two binary32 roundings (d + C₃
    /// and structure's quotient) and six binary64 ones, which total under three binary32 units.
    /// None underflows, since each sum with a stabiliser is zero or above 2⁻⁵³.
    pub fn product(&self, run: &Run) -> F64<A> {
        let product = run.product("ssim.product", self.factors);
        if !A::ENCLOSES {
            return product;
        }
        let ratio: F64<A> = Real(A::div((2.0 * self.shared.wide()).0, self.energy.wide().0));
        let rootless = (self.factors[0] * ratio).spread();
        let reach = rootless.centre.abs() + rootless.radius + rootless.error;
        let error = (rootless.error + 3.0 * f32::UNIT * reach) * SLACK;
        product.with_spread(product.spread().radius, product.spread().error.min(error))
    }
}
