//! The names of the features.

use std::fmt;
use std::str::FromStr;

use super::{Entry, OptionInfo};
use crate::{Error, Result, features, suggest};

/// Declares each feature once: its summary, its variant, and the module that bears its name.
macro_rules! catalogue {
    ($(#[doc = $summary:literal] $variant:ident => $module:ident,)*) => {
        /// A feature extractor of libvmaf.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
        #[non_exhaustive]
        pub enum Feature {
            $(#[doc = $summary] $variant,)*
        }

        impl Feature {
            /// Every feature.
            pub const ALL: &'static [Feature] = &[$(Self::$variant),*];

            /// The name, as libvmaf spells it.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => stringify!($module),)*
                }
            }

            /// What the feature measures, in a line.
            pub fn summary(self) -> &'static str {
                match self {
                    $(Self::$variant => $summary.trim_ascii(),)*
                }
            }

            pub(super) fn entry(self) -> &'static Entry {
                match self {
                    $(Self::$variant => &features::$module::ENTRY,)*
                }
            }
        }
    };
}

catalogue! {
    /// Peak signal-to-noise ratio of each plane, from integer squared errors.
    Psnr => psnr,
    /// Luma PSNR on the 8-bit scale.
    FloatPsnr => float_psnr,
    /// First and second moments of luma.
    FloatMoment => float_moment,
    /// Blurred frame difference, in fixed point.
    Motion => motion,
    /// `motion` under the VMAFx fork's keys.
    MotionV2 => motion_v2,
    /// Difference of blurred frames, in binary32.
    FloatMotion => float_motion,
    /// Visual information fidelity, in fixed point.
    Vif => vif,
    /// Visual information fidelity, in binary32.
    FloatVif => float_vif,
    /// Detail loss and additive impairment, in fixed point.
    Adm => adm,
    /// Detail loss and additive impairment, in binary32.
    FloatAdm => float_adm,
    /// Structural similarity from integer moments.
    Ssim => ssim,
    /// Structural similarity, in binary32.
    FloatSsim => float_ssim,
    /// Multi-scale structural similarity.
    FloatMsSsim => float_ms_ssim,
    /// PSNR with contrast sensitivity and masking in the DCT domain.
    PsnrHvs => psnr_hvs,
    /// CIEDE2000 colour difference.
    Ciede => ciede,
    /// Contrast-aware multiscale banding index.
    Cambi => cambi,
    /// SSIMULACRA 2.
    Ssimulacra2 => ssimulacra2,
    /// Entropic differences (SpEED) of chroma.
    SpeedChroma => speed_chroma,
    /// Entropic differences (SpEED) of frame differences.
    SpeedTemporal => speed_temporal,
}

impl Feature {
    /// The feature's options.
    pub fn options(self) -> &'static [OptionInfo] {
        self.entry().options
    }
}

impl fmt::Display for Feature {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl FromStr for Feature {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let all = Self::ALL.iter().copied();
        all.clone()
            .find(|feature| feature.name() == name)
            .ok_or_else(|| suggest::unknown("feature", name, all.map(Self::name)))
    }
}
