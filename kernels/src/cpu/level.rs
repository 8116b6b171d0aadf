//! Instruction sets, and the dispatch of a kernel to one.

use std::fmt;
use std::str::FromStr;

use twinproof::{Error, Result, suggest};

#[cfg(target_arch = "x86_64")]
use super::avx512::Avx512Core;

/// An instruction set that the CPU extractors are compiled for. All give the same bits.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Level {
    /// What every processor of the target has: SSE2 on x86-64, plain code elsewhere.
    Baseline,
    /// x86-64-v3.
    Avx2,
    /// x86-64-v4. Before Ice Lake, some stages run the code of [`Level::Avx2`].
    Avx512,
    /// AArch64's vector unit.
    Neon,
}

impl Level {
    /// Every level, each after those that it improves on.
    pub const ALL: &'static [Level] = &[Self::Baseline, Self::Avx2, Self::Avx512, Self::Neon];

    /// The best level that this processor has.
    pub fn best() -> Self {
        Self::ALL.iter().copied().rfind(|level| level.is_present()).unwrap_or(Self::Baseline)
    }

    /// Whether this processor has the level.
    pub fn is_present(self) -> bool {
        Isa::detect(self).is_some()
    }

    /// `baseline`, `avx2`, `avx512` or `neon`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Baseline => "baseline",
            Self::Avx2 => "avx2",
            Self::Avx512 => "avx512",
            Self::Neon => "neon",
        }
    }
}

impl fmt::Display for Level {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl FromStr for Level {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let all = Self::ALL.iter().copied();
        all.clone()
            .find(|level| level.name() == name)
            .ok_or_else(|| suggest::unknown("CPU level", name, all.map(Self::name)))
    }
}

/// Proof that the processor has a level.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Isa {
    #[cfg(target_arch = "x86_64")]
    Baseline(fearless_simd::Sse2),
    #[cfg(not(target_arch = "x86_64"))]
    Baseline(fearless_simd::Fallback),
    #[cfg(target_arch = "x86_64")]
    Avx2(fearless_simd::Avx2),
    /// `fearless_simd`'s 512-bit vectors need Ice Lake's additions, so they may be missing.
    #[cfg(target_arch = "x86_64")]
    Avx512(Avx512Core, Option<fearless_simd::Avx512>),
    #[cfg(target_arch = "aarch64")]
    Neon(fearless_simd::Neon),
}

impl Isa {
    pub fn detect(level: Level) -> Option<Self> {
        match level {
            #[cfg(target_arch = "x86_64")]
            Level::Baseline => fearless_simd::Level::new().as_sse2().map(Self::Baseline),
            #[cfg(not(target_arch = "x86_64"))]
            Level::Baseline => Some(Self::Baseline(fearless_simd::Fallback::new())),
            #[cfg(target_arch = "x86_64")]
            Level::Avx2 => fearless_simd::Level::new().as_avx2().map(Self::Avx2),
            #[cfg(target_arch = "x86_64")]
            Level::Avx512 => Avx512Core::detect()
                .map(|core| Self::Avx512(core, fearless_simd::Level::new().as_avx512())),
            #[cfg(target_arch = "aarch64")]
            Level::Neon => fearless_simd::Level::new().as_neon().map(Self::Neon),
            _ => None,
        }
    }
}

/// Compiles `$body` once for each level, and runs the one that `$isa` proves.
///
/// What the body calls must be `#[inline(always)]`, or it is compiled for the baseline. Unlike
/// `fearless_simd::dispatch!`, this never moves to a better level than the one asked for.
///
/// A body that takes `simd` gets a [`fearless_simd::Simd`]. One that takes `_`, or only asks for
/// [`Doubles`](super::doubles::Doubles) with `doubles: name`, has 512 bits before Ice Lake too.
macro_rules! vectorized {
    ($isa:expr, _ => $body:expr) => {
        vectorized!($isa, doubles: _ => $body)
    };
    ($isa:expr, doubles: $doubles:pat => $body:expr) => {{
        use $crate::cpu::level::Isa;
        match $isa {
            Isa::Baseline(token) => vectorized!(@with token, $doubles => $body),
            #[cfg(target_arch = "x86_64")]
            Isa::Avx2(token) => vectorized!(@with token, $doubles => $body),
            #[cfg(target_arch = "x86_64")]
            Isa::Avx512(token, _) => token.vectorize(
                #[inline(always)]
                || {
                    let $doubles = token;
                    $body
                },
            ),
            #[cfg(target_arch = "aarch64")]
            Isa::Neon(token) => vectorized!(@with token, $doubles => $body),
        }
    }};
    ($isa:expr, $simd:ident => $body:expr) => {{
        use $crate::cpu::level::Isa;
        match $isa {
            Isa::Baseline(token) => vectorized!(@with token, $simd => $body),
            #[cfg(target_arch = "x86_64")]
            Isa::Avx2(token) | Isa::Avx512($crate::cpu::avx512::Avx512Core { avx2: token, .. }, None) => {
                vectorized!(@with token, $simd => $body)
            }
            #[cfg(target_arch = "x86_64")]
            Isa::Avx512(_, Some(token)) => vectorized!(@with token, $simd => $body),
            #[cfg(target_arch = "aarch64")]
            Isa::Neon(token) => vectorized!(@with token, $simd => $body),
        }
    }};
    (@with $token:ident, $simd:pat => $body:expr) => {
        fearless_simd::Simd::vectorize(
            $token,
            #[inline(always)]
            || {
                let $simd = $token;
                $body
            },
        )
    };
}
pub(crate) use vectorized;
