//! Production extractors that return the bits of libvmaf's scalar path, at every instruction
//! set and thread count.
//!
//! ```
//! use twinproof::{Format, Frame, Layout};
//! use twinproof_kernels::Cpu;
//!
//! let format = Format::new(64, 64, Layout::Yuv420, 8)?;
//! let reference = Frame::from_fn(format, |_, x, y| (x + y) as u16)?;
//! let distorted = Frame::from_fn(format, |_, x, y| (x + y + 3) as u16)?;
//!
//! let mut psnr = Cpu::best()?.extractor(&"psnr=enable_mse=true".parse()?, format)?;
//! psnr.push(&reference, &distorted)?;
//! assert_eq!(psnr.finish()?.get("mse_y").unwrap().as_slice(), [9.0]);
//! # Ok::<(), twinproof::Error>(())
//! ```

mod cpu;
mod host;

// Plumbing for the sweep and for tests. Only what is exported below is stable.
#[doc(hidden)]
pub mod gpu;
#[doc(hidden)]
pub mod sizes {
    pub use crate::host::adm::{band_sides as adm_band_sides, crop as adm_crop};
    pub use crate::host::float_ssim::automatic_factor as automatic_ssim_scale;
}

pub use cpu::{Cpu, Level};
pub use gpu::{Api, Gpu};
