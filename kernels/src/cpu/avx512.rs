//! The core of AVX-512, which Skylake has too, and which `fearless_simd` has no level for.

#![expect(unsafe_code)]

use std::arch::x86_64::*;

use super::doubles::Doubles;

/// Proof that the processor has x86-64-v4.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Avx512Core {
    pub avx2: fearless_simd::Avx2,
    /// Only [`Self::detect`] can make the proof.
    _detected: (),
}

impl Avx512Core {
    pub fn detect() -> Option<Self> {
        let avx2 = fearless_simd::Level::new().as_avx2()?;
        let present = is_x86_feature_detected!("avx512f")
            && is_x86_feature_detected!("avx512bw")
            && is_x86_feature_detected!("avx512cd")
            && is_x86_feature_detected!("avx512dq")
            && is_x86_feature_detected!("avx512vl");
        present.then_some(Self { avx2, _detected: () })
    }

    /// Runs `body`, whose inlined code is compiled for this level.
    #[inline]
    pub fn vectorize<R>(self, body: impl FnOnce() -> R) -> R {
        #[inline]
        #[target_feature(enable = "avx512f,avx512bw,avx512cd,avx512dq,avx512vl")]
        #[target_feature(enable = "bmi1,bmi2,lzcnt,movbe,popcnt")]
        fn enabled<R>(body: impl FnOnce() -> R) -> R {
            body()
        }
        // SAFETY: `self` proves the first list of features, and its `avx2` the second.
        unsafe { enabled(body) }
    }
}

impl Doubles for Avx512Core {
    const LANES: usize = 8;
    type Vector = __m512d;

    #[inline(always)]
    fn splat(self, value: f64) -> __m512d {
        self.load(&[value; 8])
    }

    #[inline(always)]
    fn load(self, values: &[f64]) -> __m512d {
        assert_eq!(values.len(), 8);
        // SAFETY: `self` proves AVX-512F, and there are eight values to read.
        unsafe { _mm512_loadu_pd(values.as_ptr()) }
    }

    #[inline(always)]
    fn store(self, vector: __m512d, values: &mut [f64]) {
        assert_eq!(values.len(), 8);
        // SAFETY: `self` proves AVX-512F, and there is room for eight values.
        unsafe { _mm512_storeu_pd(values.as_mut_ptr(), vector) }
    }

    #[inline(always)]
    fn widened_products(self, values: &[f32], factor: f32) -> __m512d {
        assert_eq!(values.len(), 8);
        // SAFETY: `self` proves AVX-512F, and there are eight values to read.
        unsafe {
            _mm512_cvtps_pd(_mm256_mul_ps(_mm256_loadu_ps(values.as_ptr()), _mm256_set1_ps(factor)))
        }
    }

    #[inline(always)]
    fn store_narrowed(self, vector: __m512d, values: &mut [f32]) {
        assert_eq!(values.len(), 8);
        // SAFETY: `self` proves AVX-512F, and there is room for eight values.
        unsafe { _mm256_storeu_ps(values.as_mut_ptr(), _mm512_cvtpd_ps(vector)) }
    }

    #[inline(always)]
    fn sum(self, a: __m512d, b: __m512d) -> __m512d {
        // SAFETY: `self` proves AVX-512F.
        unsafe { _mm512_add_pd(a, b) }
    }

    #[inline(always)]
    fn product(self, a: __m512d, factor: f64) -> __m512d {
        // SAFETY: `self` proves AVX-512F.
        unsafe { _mm512_mul_pd(a, self.splat(factor)) }
    }

    #[inline(always)]
    fn add_exact_product(self, addend: __m512d, a: __m512d, factor: f64) -> __m512d {
        // SAFETY: `self` proves AVX-512F.
        unsafe { _mm512_fmadd_pd(a, self.splat(factor), addend) }
    }
}
