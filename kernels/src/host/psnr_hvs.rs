//! `psnr_hvs`: pending.
