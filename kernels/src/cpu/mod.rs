//! The CPU extractors: vectorised through run-time dispatch, and threaded.

mod aligned;
#[cfg(target_arch = "x86_64")]
mod avx512;
mod dots;
mod doubles;
mod full_row;
mod kernel;
mod level;
mod prefetch;
mod squares;
mod widths;
mod workers;

mod adm;
mod cambi;
mod ciede;
mod float_adm;
mod float_moment;
mod float_motion;
mod float_ms_ssim;
mod float_psnr;
mod float_ssim;
mod float_vif;
mod motion;
mod psnr;
mod psnr_hvs;
mod separable;
mod speed;
mod speed_chroma;
mod speed_temporal;
mod ssim;
mod ssimulacra2;
mod vif;

use twinproof::claim::Claim;
use twinproof::{Error, Extractor, Format, Result, Spec, by_feature};

use kernel::{Checked, Create};
use level::Isa;
pub use level::Level;
use motion as motion_v2;
use workers::Workers;

/// A level and a pool of threads, which its extractors share. Neither changes a value.
#[derive(Debug, Clone)]
pub struct Cpu {
    level: Level,
    isa: Isa,
    workers: Workers,
}

impl Cpu {
    /// The best level, with a thread for each core.
    pub fn best() -> Result<Self> {
        Self::new(Level::best(), std::thread::available_parallelism().map_or(1, usize::from))
    }

    /// Exactly this level, or [`Error::Unavailable`] if the processor lacks it.
    pub fn new(level: Level, threads: usize) -> Result<Self> {
        let isa = Isa::detect(level)
            .ok_or_else(|| Error::Unavailable(format!("this processor does not have {level}")))?;
        Ok(Self { level, isa, workers: Workers::new(threads)? })
    }

    /// The level that the extractors run at.
    pub fn level(&self) -> Level {
        self.level
    }

    /// An extractor for clips of `format`, or [`Error::Refused`] outside the feature's domain and in
    /// a dialect that computes the feature otherwise than `upstream`.
    pub fn extractor(&self, spec: &Spec, format: Format) -> Result<Box<dyn Extractor>> {
        crate::host::check_served(spec, format)?;
        let create: Create = by_feature!(spec.feature(), module => module::create);
        let kernel = create(self, spec, format);
        Ok(Box::new(Checked { format, workers: self.workers.clone(), kernel }))
    }

    /// Why the extractor for `spec` returns the reference's bits.
    #[doc(hidden)]
    pub fn claim(&self, spec: &Spec) -> Result<Claim> {
        Ok(spec.claim())
    }
}
