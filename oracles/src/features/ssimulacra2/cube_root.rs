//! The reference's cube root: two Newton steps from a third of the argument's bits.
//!
//! Its true value takes both steps exactly, from the seed of the nearest binary32 number.
//! `docs/features/ssimulacra2.md` derives the figures of its bound.

use crate::SiteKind;
use crate::number::{Arithmetic, F32, Precision, Spread};
use crate::run::Run;

/// The bound holds for an argument that is known to within this share of itself.
const MOST_WIDTH: f64 = 1.0 / 1024.0;
/// The root's relative change for a relative change of its argument, from a fixed seed.
const ARGUMENT_SLOPE: f64 = 0.34;
/// The same for a relative change of the seed.
const SEED_SLOPE: f64 = 4e-4;
/// The relative error of both steps' roundings, in unit roundoffs.
const ROUNDINGS: f64 = 2.75;
const THIRD: f32 = 1.0 / 3.0;

/// Within 3.5% of the cube root of any positive normal number.
#[inline(always)]
fn seed(x: f32) -> f32 {
    f32::from_bits(x.to_bits() / 3 + 0x2a51_37a0)
}

/// For a positive `x` that is far from underflow and overflow.
#[inline]
pub fn cube_root<A: Arithmetic>(run: &Run, x: F32<A>) -> F32<A> {
    let root = if A::HAS_F64_MIDPOINTS {
        F32::closed_form(
            [x],
            #[inline(always)]
            |[argument]| {
                let step = |y: f64| (y + y + argument.centre / (y * y)) * f64::from(THIRD);
                let root = step(step(seed(argument.centre as f32).into()));
                let share =
                    ARGUMENT_SLOPE * argument.radius / argument.centre + ROUNDINGS * f64::UNIT;
                bounded(Spread { radius: share * root, ..Spread::point(root) }, argument)
            },
        )
    } else {
        // Doubling is exact, so fusing it would change nothing.
        let step = |y: F32<A>| (y + y + run.div("root.div", x, y * y)) * THIRD;
        let root = step(step(seed(x.spread().centre as f32).into()));
        root.refined([x], |root, [argument]| bounded(root, argument))
    };
    if root.is_unbounded() {
        run.lose_bound::<A>("root.div", SiteKind::Division);
    }
    root
}

/// `result` encloses both steps from the seed of the argument's centre.
#[inline(always)]
fn bounded(result: Spread, argument: Spread) -> Spread {
    let centre = argument.centre;
    if argument.radius + argument.error > MOST_WIDTH * centre {
        return Spread { radius: f64::INFINITY, error: f64::INFINITY, ..result };
    }
    // Arguments a share s apart round to numbers whose seeds are under s + 4u apart.
    let reseeding = |distance: f64| SEED_SLOPE * (distance / centre + 4.0 * f32::UNIT);
    let doubt = argument.radius + 4.0 * f64::EPSILON * centre;
    let radius = match (centre - doubt) as f32 == (centre + doubt) as f32 {
        true => result.radius,
        false => result.radius + result.centre * reseeding(doubt),
    };
    let share = ARGUMENT_SLOPE * argument.error / centre
        + reseeding(argument.error)
        + ROUNDINGS * f32::UNIT;
    Spread { radius, error: share * result.centre, ..result }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Eight times the argument gives exactly twice the seed, so three binades cover them all. Both
    /// the seed and the root rise, so the ends of an interval bound their ratio inside it.
    #[test]
    fn every_seed_is_as_near_as_the_bound_assumes() {
        const STRIDE: u32 = 1 << 10;
        for bits in (1f32.to_bits()..8f32.to_bits()).step_by(STRIDE as usize) {
            let [low, high] = [bits, bits + STRIDE].map(f32::from_bits);
            assert_eq!(seed(8.0 * low), 2.0 * seed(low));
            assert!(f64::from(seed(high)) < 1.035 * f64::from(low).cbrt(), "{low}");
            assert!(f64::from(seed(low)) > 0.965 * f64::from(high).cbrt(), "{low}");
        }
    }
}
