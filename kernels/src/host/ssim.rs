//! `ssim`: pending.
