//! The catalogue's entries, one module a feature.

pub mod adm;
pub mod adm_options;
pub mod cambi;
pub mod ciede;
pub mod float_adm;
pub mod float_moment;
pub mod float_motion;
pub mod float_ms_ssim;
pub mod float_psnr;
pub mod float_ssim;
pub mod float_vif;
pub mod motion;
pub mod motion_options;
pub mod motion_v2;
pub mod psnr;
pub mod psnr_hvs;
pub mod scaling;
pub mod speed_chroma;
pub mod speed_options;
pub mod speed_temporal;
pub mod ssim;
pub mod ssimulacra2;
pub mod vif;
