//! Each feature's launches. Its kernels are in `device/twins/`, and its closing steps in `host`.

mod adm_stages;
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

use twinproof::{Feature, by_feature};

use super::twin::Entry;
use motion as motion_v2;

pub(super) fn entry(feature: Feature) -> &'static Entry {
    by_feature!(feature, module => &module::ENTRY)
}
