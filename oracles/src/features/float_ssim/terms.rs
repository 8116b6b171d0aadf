//! From one window's moments to its luminance, contrast and structure.

use crate::number::{Arithmetic, F32, F64, Precision, Real, SLACK, Spread};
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

/// What [`statistics`] gives.
pub const STATISTICS: [&str; 5] =
    ["mean_ref", "mean_dis", "variance_ref", "variance_dis", "covariance"];

/// The taps total a little over 1, so a variance can be negative before its clamp even with no
/// rounding.
#[inline]
pub fn statistics<A: Arithmetic>(run: &Run, [x, y, xx, yy, xy]: [F32<A>; 5]) -> [F32<A>; 5] {
    let central = |a: F32<A>, b: F32<A>, raw| run.mul_then_add("variance.madd", -a, b, raw);
    [
        x,
        y,
        F32::zero().max(central(x, x, xx)),
        F32::zero().max(central(y, y, yy)),
        central(x, y, xy),
    ]
}

pub struct Terms<A: Arithmetic> {
    /// Luminance, contrast and structure.
    factors: [F64<A>; 3],
    /// σₓᵧ + C₃.
    shared: F32<A>,
    /// σₓ² + σᵧ² + C₂.
    energy: F32<A>,
}

impl<A: Arithmetic> Terms<A> {
    /// The divisors are binary32, as is all of the structure term. The rest is binary64.
    pub fn new(
        run: &Run,
        [x, y, variance_x, variance_y, covariance]: [F32<A>; 5],
        Stabilisers([c1, c2]): Stabilisers,
    ) -> Self {
        let light = run.store("luminance.store", run.dot("luminance.dot", [(x, x), (y, y)]) + c1);
        let luminance =
            run.div("luminance.div", 2.0 * x.wide() * y.wide() + f64::from(c1), light.wide());

        let deviations = deviations(run, [variance_x, variance_y]);
        let energy = run.total("contrast.total", [variance_x, variance_y, c2.into()]);
        let contrast =
            run.div("contrast.div", 2.0 * deviations.wide() + f64::from(c2), energy.wide());

        let is_spurious = covariance.lt(0.0) & deviations.le(0.0);
        let covariance = run.branch("structure.flat", is_spurious, F32::zero, || covariance);
        let shared = covariance + c2 / 2.0;
        let structure = run.div("structure.div", shared, deviations + c2 / 2.0);
        Self { factors: [luminance, contrast, structure.wide()], shared, energy }
    }

    /// The first `N` of the three factors and their product.
    #[inline]
    pub fn first<const N: usize>(&self, run: &Run) -> [F64<A>; N] {
        let mut terms = [self.factors[0]; N];
        terms[..3].copy_from_slice(&self.factors);
        if N > 3 {
            terms[N - 1] = self.product(run);
        }
        terms
    }

    /// Luminance times contrast times structure.
    ///
    /// Contrast's dividend is twice structure's divisor, so the root d in both cancels, and with it
    /// the large error of a root near zero. Whatever d is, the true product is l·2·shared/energy.
    /// The evaluated product is that formula's evaluation but for two binary32 roundings (d + C₃
    /// and structure's quotient) and six binary64 ones, which total under three binary32 units.
    /// None underflows, since each sum with a stabiliser is zero or above 2⁻⁵³.
    fn product(&self, run: &Run) -> F64<A> {
        let product = run.product("ssim.product", self.factors);
        if !A::ENCLOSES {
            return product;
        }
        let ratio: F64<A> = Real(A::div((2.0 * self.shared.wide()).0, self.energy.wide().0));
        product.refined([self.factors[0] * ratio], |product, [rootless]| {
            let error = (rootless.error + 3.0 * f32::UNIT * rootless.reach()) * SLACK;
            product.within(product.radius, error)
        })
    }
}

/// σₓ·σᵧ. The reference takes the root in binary64 and stores it, which rounds as this does.
fn deviations<A: Arithmetic>(run: &Run, variances: [F32<A>; 2]) -> F32<A> {
    let product = run.store("deviations.store", variances[0] * variances[1]);
    // A true variance that is clamped makes the true product exactly zero. The product rule
    // would leave it a radius for underflow, and the test for a flat window undecided.
    let product = product.refined(variances, |product, [x, y]| {
        let is_clamped = |x: Spread| (x.centre == 0.0) & (x.radius == 0.0);
        if is_clamped(x) | is_clamped(y) { Spread { radius: 0.0, ..product } } else { product }
    });
    run.sqrt("deviations.sqrt", product)
}
