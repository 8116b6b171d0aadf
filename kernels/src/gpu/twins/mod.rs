//! Each feature's launches. Its kernels are in `device/twins/`, and its closing steps in `host`.

mod adm_stages;
mod moments;
mod prescale;
mod speed;
mod squares;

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
mod speed_chroma;
mod speed_temporal;
mod ssim;
mod ssimulacra2;
mod vif;

use twinproof::Feature;

use super::twin::Entry;

pub(super) fn entry(feature: Feature) -> Option<&'static Entry> {
    Some(match feature {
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
        _ => return None,
    })
}
