//! The names of the GPU programming interfaces.

use std::fmt;
use std::str::FromStr;

use twinproof::{Error, Result, suggest};

/// A way to reach a GPU. All of them run the same kernel sources.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Api {
    /// NVIDIA's driver, with kernels compiled by NVRTC.
    Cuda,
    /// Any SYCL device, the CPU included, with kernels compiled by oneAPI DPC++.
    Sycl,
    /// AMD's HIP runtime, with kernels compiled by hipRTC. It has never run on a device.
    Hip,
}

impl Api {
    /// Every API.
    pub const ALL: &'static [Api] = &[Self::Cuda, Self::Sycl, Self::Hip];

    /// `cuda`, `sycl` or `hip`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Cuda => "cuda",
            Self::Sycl => "sycl",
            Self::Hip => "hip",
        }
    }

    /// What this API needs and how far it has been tested, in a line.
    #[doc(hidden)]
    pub fn note(self) -> &'static str {
        match self {
            Self::Cuda => "NVIDIA GPUs; needs the driver and NVRTC",
            Self::Sycl => "any SYCL device, the CPU included; needs the oneAPI DPC++ compiler",
            Self::Hip => "AMD GPUs; needs ROCm; compiled and audited, but never run on a device",
        }
    }
}

impl fmt::Display for Api {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl FromStr for Api {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let all = Self::ALL.iter().copied();
        all.clone()
            .find(|api| api.name() == name)
            .ok_or_else(|| suggest::unknown("GPU API", name, all.map(Self::name)))
    }
}
