//! The CPU extractors: vectorised through run-time dispatch, and threaded.

#[cfg(target_arch = "x86_64")]
mod avx512;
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
use twinproof::{Error, Extractor, Feature, Format, Result, Spec};

use crate::host::grounds::with_host_grounds;
use kernel::{Checked, Entry};
use level::Isa;
pub use level::Level;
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

    /// An extractor for clips of `format`, or [`Error::Refused`] outside the feature's domain.
    pub fn extractor(&self, spec: &Spec, format: Format) -> Result<Box<dyn Extractor>> {
        spec.check(format)?;
        let kernel = (entry(spec.feature())?.create)(self, spec, format);
        Ok(Box::new(Checked { format, workers: self.workers.clone(), kernel }))
    }

    /// Why the extractor for `spec` returns the reference's bits.
    #[doc(hidden)]
    pub fn claim(&self, spec: &Spec) -> Result<Claim> {
        let feature = spec.feature();
        Ok(with_host_grounds(feature, Claim::new(entry(feature)?.claim)))
    }
}

fn entry(feature: Feature) -> Result<&'static Entry> {
    Ok(match feature {
        Feature::Psnr => &psnr::ENTRY,
        Feature::FloatPsnr => &float_psnr::ENTRY,
        Feature::FloatMoment => &float_moment::ENTRY,
        Feature::Motion | Feature::MotionV2 => &motion::ENTRY,
        Feature::FloatMotion => &float_motion::ENTRY,
        Feature::Vif => &vif::ENTRY,
        Feature::FloatVif => &float_vif::ENTRY,
        Feature::Adm => &adm::ENTRY,
        Feature::FloatAdm => &float_adm::ENTRY,
        Feature::Ssim => &ssim::ENTRY,
        Feature::FloatSsim => &float_ssim::ENTRY,
        Feature::FloatMsSsim => &float_ms_ssim::ENTRY,
        Feature::PsnrHvs => &psnr_hvs::ENTRY,
        Feature::Ciede => &ciede::ENTRY,
        Feature::Cambi => &cambi::ENTRY,
        Feature::Ssimulacra2 => &ssimulacra2::ENTRY,
        Feature::SpeedChroma => &speed_chroma::ENTRY,
        Feature::SpeedTemporal => &speed_temporal::ENTRY,
        _ => return Err(Error::Refused(format!("{feature} has no CPU extractor"))),
    })
}
