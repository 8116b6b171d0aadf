//! Binary32 products without conversions.

use crate::cpu::doubles::Doubles;

/// A tap k, for products that round to binary32 without leaving binary64.
///
/// For a binary32 x, p = x·k has 48 bits. So p·2²⁹ is exact, and is an even multiple of its own
/// last place, which is p's last place in binary32. Adding p to it therefore rounds p to nearest
/// even in binary32, and taking it away again is exact, fused or not. (If the sum reaches the next
/// binade, p is within 2⁻²⁹ of a power of two, and rounds to it either way.)
///
/// That ignores underflow, which its users must rule out.
#[derive(Clone, Copy)]
pub struct Tap {
    /// k·(2²⁹ + 1), which has 53 bits.
    raised: f64,
    /// −k·2²⁹.
    lowering: f64,
}

impl Tap {
    pub fn new(tap: f32) -> Self {
        let shifted = f64::from(tap) * f64::from(1u32 << 29);
        Self { raised: shifted + f64::from(tap), lowering: -shifted }
    }

    #[inline(always)]
    pub fn times<S: Doubles>(self, simd: S, samples: S::Vector) -> S::Vector {
        simd.add_exact_product(simd.product(samples, self.raised), samples, self.lowering)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Level;
    use crate::cpu::level::Isa;
    use crate::cpu::level::vectorized;
    use crate::host::float_ms_ssim::low_pass_taps;

    #[inline(always)]
    fn product<S: Doubles>(simd: S, tap: f32, sample: f32) -> f64 {
        let mut lanes = [0.0; 8];
        simd.store(Tap::new(tap).times(simd, simd.splat(sample.into())), &mut lanes[..S::LANES]);
        lanes[0]
    }

    #[test]
    fn a_product_rounds_as_in_binary32() {
        // One binade stands for all. 1.5 ties on every other sample, and 1 + 2⁻²³ comes close
        // enough to 2 for the raised product to cross it.
        let binade = || (1f32.to_bits()..2f32.to_bits()).map(f32::from_bits);
        for isa in Level::ALL.iter().filter_map(|&level| Isa::detect(level)) {
            for tap in [1.5, 1.0 + f32::EPSILON, low_pass_taps()[4][2]] {
                let wrong = vectorized!(isa, doubles: simd => {
                    let mut wrong = 0;
                    for x in binade() {
                        wrong += u32::from(product(simd, tap, x) != f64::from(x * tap));
                    }
                    wrong
                });
                assert_eq!(wrong, 0, "{isa:?}, tap {tap}");
            }
        }
    }
}
