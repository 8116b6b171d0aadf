//! `float_ms_ssim`: pending.
