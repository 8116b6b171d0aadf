//! 64-bit products of 32-bit lanes, taken as even and odd lanes so that none has to move.

use fearless_simd::prelude::*;

const LOW_HALF: u64 = 0xffff_ffff;

/// The even lanes, then the odd ones, each in the low half of a 64-bit lane. The high halves are
/// unspecified.
#[inline(always)]
pub fn spread<S: Simd>(x: S::i32s) -> [S::u64s; 2] {
    let even: S::u64s = x.bitcast();
    [even, even >> 32]
}

/// The inverse of [`spread`], which drops the high halves.
#[inline(always)]
pub fn gather<S: Simd>([even, odd]: [S::u64s; 2]) -> S::i32s {
    ((even & LOW_HALF) | (odd << 32)).bitcast()
}

/// The signed product of the low halves, in two's complement.
#[inline(always)]
pub fn multiply<S: Simd>(simd: S, a: S::u64s, b: S::u64s) -> S::u64s {
    #[cfg(target_arch = "x86_64")]
    if let fearless_simd::Level::Avx2(avx2) = simd.level() {
        return S::u64s::from_slice(simd, &multiply_avx2(avx2, a.as_slice(), b.as_slice()));
    }
    let extend = |x: u64| i64::from(x as i32);
    S::u64s::from_fn(simd, |lane| (extend(a[lane]) * extend(b[lane])) as u64)
}

#[cfg(target_arch = "x86_64")]
fearless_simd::kernel!(
    #[inline(always)]
    fn multiply_avx2(avx2: Avx2, a: &[u64], b: &[u64]) -> [u64; 4] {
        use fearless_simd::u64x4;
        let (a, b) = (u64x4::from_slice(avx2, a), u64x4::from_slice(avx2, b));
        let product = std::arch::x86_64::_mm256_mul_epi32(a.into(), b.into());
        u64x4::simd_from(avx2, product).into()
    }
);

/// The low 32 bits of (`x` · `factor` + `add`) >> `shift`, for a shift of at most 32.
#[inline(always)]
pub fn scale<S: Simd>(simd: S, x: S::i32s, factor: i32, add: i64, shift: u32) -> S::i32s {
    let factor: S::u64s = S::i32s::splat(simd, factor).bitcast();
    let [even, odd] = spread::<S>(x);
    gather::<S>([
        (multiply(simd, even, factor) + add as u64) >> shift,
        (multiply(simd, odd, factor) + add as u64) >> shift,
    ])
}
