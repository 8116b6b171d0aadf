//! Bounds from a function's range, for where a hue is undetermined and slopes say nothing.
//! Neither changes a machine number.

use crate::number::{Arithmetic, F64, Precision, Real, SLACK};

/// For an `x` whose true and evaluated values are both in `low..=high`, to within 2⁻⁴⁴ of the
/// larger end. They are then no further apart than the ends, nor further from the midpoint.
#[inline]
pub fn confined<A: Arithmetic>(x: F64<A>, low: f64, high: f64) -> F64<A> {
    let margin = (SLACK - 1.0) * low.abs().max(high.abs());
    x.refined([], |x, []| {
        let farthest = ((x.centre - low).max(high - x.centre) + margin) * SLACK;
        x.within(farthest, high - low + margin)
    })
}

/// For an `x` whose true value is no larger in magnitude than `limit`'s, and whose evaluated value
/// is no larger than `limit`'s, to within 2⁻⁴⁴ of it. Its sign is left open.
#[inline]
pub fn no_larger_than<A: Arithmetic, P: Precision>(x: Real<A, P>, limit: Real<A, P>) -> Real<A, P> {
    x.refined([limit], |x, [limit]| {
        let size = limit.centre.abs() + limit.radius;
        x.within((x.centre.abs() + size) * SLACK, (2.0 * size + limit.error) * SLACK)
    })
}
