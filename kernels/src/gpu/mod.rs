//! The GPU twins.

mod api;
mod twins {
    pub fn entry(feature: twinproof::Feature) -> Option<()> {
        use twinproof::Feature::*;
        matches!(feature, Psnr | FloatPsnr | FloatMoment | Motion | MotionV2 | FloatMotion)
            .then_some(())
    }
}

use twinproof::claim::Claim;
use twinproof::{Error, Extractor, Format, Result, Spec};

pub use api::Api;

/// An open device and its compiler, which its extractors share.
#[derive(Debug, Clone)]
pub struct Gpu {
    api: Api,
}

impl Gpu {
    /// The first device of `api`, or [`Error::Unavailable`] with what to install.
    pub fn open(api: Api) -> Result<Self> {
        Err(Error::Unavailable(format!("this build has no {api} driver")))
    }

    /// As [`Self::open`], with `pattern` replaced in every kernel source, to plant a fault. It is
    /// [`Error::Usage`] if no source holds the pattern.
    #[doc(hidden)]
    pub fn open_patched(api: Api, _pattern: &str, _replacement: &str) -> Result<Self> {
        Self::open(api)
    }

    /// The same device, with the libm sites that a twin can evaluate there moved onto it.
    #[doc(hidden)]
    pub fn with_device_libm(self) -> Self {
        self
    }

    /// The API that the device was opened through.
    pub fn api(&self) -> Api {
        self.api
    }

    /// A twin for clips of `format`, or [`Error::Refused`] outside the feature's domain.
    pub fn extractor(&self, spec: &Spec, format: Format) -> Result<Box<dyn Extractor>> {
        spec.check(format)?;
        Err(Error::Refused(format!("{} has no GPU twin", spec.feature())))
    }

    /// Why the twin for `spec` returns the reference's bits.
    #[doc(hidden)]
    pub fn claim(&self, spec: &Spec) -> Result<Claim> {
        Err(Error::Refused(format!("{} has no GPU twin", spec.feature())))
    }

    /// The `device`, `driver`, `compiler` and `flags`, for a report.
    #[doc(hidden)]
    pub fn describe(&self) -> Vec<(String, String)> {
        Vec::new()
    }
}
