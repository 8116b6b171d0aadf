//! `float_ssim`: pending.
