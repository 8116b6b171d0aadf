//! Dot products of 16-bit pairs, of which the integer filters are built.

use fearless_simd::prelude::*;

/// `sum` plus each lane's two products of `pairs` and `taps`. The result must fit.
#[inline(always)]
pub fn add_dot<S: Simd>(simd: S, sum: S::i32s, pairs: S::i16s, taps: u32) -> S::i32s {
    let taps = S::u32s::splat(simd, taps);
    #[cfg(target_arch = "x86_64")]
    if let fearless_simd::Level::Avx512(avx512) = simd.level() {
        let sum = add_dot_avx512(avx512, sum.as_slice(), pairs.as_slice(), taps.as_slice());
        return S::i32s::from_slice(simd, &sum);
    }
    sum + pairs.pairwise_dot_product(taps.bitcast::<S::i16s>())
}

// The saturating form, because the compiler splits the wrapping one into two instructions.
#[cfg(target_arch = "x86_64")]
fearless_simd::kernel!(
    #[inline(always)]
    fn add_dot_avx512(avx512: Avx512, sum: &[i32], pairs: &[i16], taps: &[u32]) -> [i32; 16] {
        use fearless_simd::{i16x32, i32x16, u32x16};
        let sum = std::arch::x86_64::_mm512_dpwssds_epi32(
            i32x16::from_slice(avx512, sum).into(),
            i16x32::from_slice(avx512, pairs).into(),
            u32x16::from_slice(avx512, taps).into(),
        );
        i32x16::simd_from(avx512, sum).into()
    }
);

/// Two taps, as [`add_dot`] takes them.
pub const fn tap_pair(first: i16, second: i16) -> u32 {
    first as u16 as u32 | (second as u32) << 16
}

/// In each lane, the low half of `first` and then that of `second`.
#[inline(always)]
pub fn low_halves<S: Simd>(first: S::i32s, second: S::i32s) -> S::i16s {
    ((first & 0xffff) | (second << 16)).bitcast()
}

/// In each lane, the high half of `first` and then that of `second`.
#[inline(always)]
pub fn high_halves<S: Simd>(first: S::i32s, second: S::i32s) -> S::i16s {
    ((first.cast_unsigned() >> 16) | (second.cast_unsigned() & 0xffff_0000)).bitcast()
}
