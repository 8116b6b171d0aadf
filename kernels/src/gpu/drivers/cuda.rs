//! NVIDIA's driver API through cudarc, with kernels compiled by NVRTC.
//!
//! cudarc panics on a missing library or symbol. So the library's presence is checked first, and
//! only functions that every CUDA 11 driver has are called.

use std::path::Path;
use std::ptr::null_mut;

use cudarc::driver::sys::{self, CUdevice_attribute as Attribute, CUresult};
use twinproof::{Error, Result};

use super::library::{self, Library};
use super::{Command, Driver, Facts, Handle, Kind, Request, Rtc, addresses};
use crate::gpu::Setup;
use crate::gpu::cache::Cache;

/// NVRTC fuses products and sums unless told not to. The other three are its defaults.
pub(in crate::gpu) const FLAGS: &[&str] =
    &["--std=c++17", "--fmad=false", "--prec-div=true", "--prec-sqrt=true", "--ftz=false"];

/// Calls a driver function, and turns its status into a result that names it.
macro_rules! call {
    ($function:ident($($argument:expr),* $(,)?)) => {
        check(stringify!($function), sys::$function($($argument),*))
    };
}

fn check(function: &str, status: CUresult) -> Result<()> {
    match status {
        CUresult::CUDA_SUCCESS => Ok(()),
        _ => Err(Error::Failed(format!("{function} failed: {status:?}"))),
    }
}

pub(super) struct Cuda {
    device: sys::CUdevice,
    context: Handle,
    nvrtc: Rtc,
    /// The flags that choose the output, and its name.
    target: (Vec<String>, &'static str),
    cache: Cache,
    facts: Facts,
}

impl Cuda {
    pub fn open(setup: &Setup) -> Result<Self> {
        // SAFETY: this only tries to load NVIDIA's driver library.
        if !unsafe { sys::is_culib_present() } {
            return Err(Error::Unavailable(
                "cuda needs an NVIDIA GPU and its driver, and libcuda.so.1 was not found: install \
                 the NVIDIA driver"
                    .to_owned(),
            ));
        }
        let (mut device, mut version, mut major, mut minor) = (0, 0, 0, 0);
        let mut name = [0; 256];
        // SAFETY: the library is present, and each pointer is to a live value of the size given.
        let name = unsafe {
            call!(cuInit(0)).and_then(|()| call!(cuDeviceGet(&mut device, 0))).map_err(|error| {
                Error::Unavailable(format!(
                    "cuda found no usable GPU ({error}): check the NVIDIA driver with nvidia-smi"
                ))
            })?;
            call!(cuDriverGetVersion(&mut version))?;
            for (value, attribute) in [
                (&mut major, Attribute::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR),
                (&mut minor, Attribute::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR),
            ] {
                call!(cuDeviceGetAttribute(value, attribute, device))?;
            }
            call!(cuDeviceGetName(name.as_mut_ptr(), name.len() as i32 - 1, device))?;
            library::text(name.as_ptr())
        };
        let nvrtc = open_nvrtc(setup, version / 1000)?;
        let target = target(&nvrtc, major * 10 + minor, setup.needs_ptx)?;
        let (nvrtc_major, nvrtc_minor) = nvrtc.version()?;
        let facts = Facts {
            device: name,
            driver: format!("CUDA {}.{}", version / 1000, version % 1000 / 10),
            compiler: format!("NVRTC {nvrtc_major}.{nvrtc_minor}"),
            flags: format!("{} {}", FLAGS.join(" "), target.0.join(" ")),
            binary64: true,
        };
        let mut context = null_mut();
        // SAFETY: the device is valid, and `drop` releases the context.
        unsafe { call!(cuDevicePrimaryCtxRetain(&mut context, device)) }?;
        let cache = Cache { folder: setup.cache.clone() };
        Ok(Self { device, context: Handle::of(context), nvrtc, target, cache, facts })
    }

    /// The driver keeps a current context for each thread.
    fn enter(&self) -> Result<()> {
        // SAFETY: the context is retained until `self` is dropped.
        unsafe { call!(cuCtxSetCurrent(self.context.pointer())) }
    }

    fn compile(&self, source: &str) -> Result<Vec<u8>> {
        let (own, output) = &self.target;
        let flags: Vec<_> = FLAGS.iter().copied().chain(own.iter().map(String::as_str)).collect();
        self.cache.get(&[&self.facts.compiler, &self.facts.flags, source], || {
            self.nvrtc.compile(source, &flags, output)
        })
    }
}

/// An NVRTC whose code a driver of CUDA `driver_major` can load.
pub(in crate::gpu) fn open_nvrtc(setup: &Setup, driver_major: i32) -> Result<Rtc> {
    let missing = |reason: String| {
        Error::Unavailable(format!(
            "cuda needs NVRTC ({reason}): install the CUDA toolkit, or the Python package \
             nvidia-cuda-nvrtc with TWINPROOF_NVRTC set to its libnvrtc.so"
        ))
    };
    let versioned = (12..=driver_major).rev().map(|major| format!("libnvrtc.so.{major}"));
    let names: Vec<_> = versioned.chain(["libnvrtc.so".to_owned()]).collect();
    let names: Vec<_> = names.iter().map(String::as_str).collect();
    let roots = (&["CUDA_PATH", "CUDA_HOME"][..], "/usr/local/cuda");
    let candidates = library::candidates(setup.nvrtc.as_deref(), &names, roots);
    super::sycl::load_cpp_library(setup);
    let (library, path) = library::first_of(&candidates).map_err(missing)?;
    let nvrtc = Rtc::new(library, "nvrtc")?;
    let (major, minor) = nvrtc.version()?;
    if major > driver_major {
        return Err(missing(format!(
            "version {major} is too new for a CUDA {driver_major} driver"
        )));
    }
    // NVRTC asks the loader for its built-ins by name alone, which finds a loaded library. If they
    // are not beside it they may be on the loader's path, and a compilation will say if not.
    let folder = path.parent().unwrap_or(Path::new(""));
    let _ = Library::open(&folder.join(format!("libnvrtc-builtins.so.{major}.{minor}")));
    Ok(nvrtc)
}

/// Machine code if NVRTC knows the device, and otherwise PTX for the driver to finish. That has
/// source lines, which the emulated device quotes.
fn target(nvrtc: &Rtc, capability: i32, needs_ptx: bool) -> Result<(Vec<String>, &'static str)> {
    match nvrtc.architectures()?.into_iter().filter(|&known| known <= capability).max() {
        Some(known) if known == capability && !needs_ptx => {
            Ok((vec![format!("--gpu-architecture=sm_{known}")], "CUBIN"))
        }
        Some(known) => {
            Ok((vec![format!("--gpu-architecture=compute_{known}"), "-lineinfo".into()], "PTX"))
        }
        None => Err(Error::Unavailable(format!(
            "this NVRTC no longer compiles for sm_{capability}: install an older CUDA toolkit"
        ))),
    }
}

impl Driver for Cuda {
    fn facts(&self) -> &Facts {
        &self.facts
    }

    unsafe fn create(&self, request: Request<'_>) -> Result<Handle> {
        self.enter()?;
        let mut handle = Handle::NULL;
        let out = &raw mut handle;
        // SAFETY: the trait's contract. Every CUDA handle and address is the size of `Handle`.
        unsafe {
            match request {
                Request::Memory(bytes) => call!(cuMemAlloc_v2(out.cast(), bytes)),
                // Not write-combined, since the host reads results from it.
                Request::Pinned(bytes) => call!(cuMemHostAlloc(out.cast(), bytes, 0)),
                Request::Queue { is_urgent } => {
                    let flags = sys::CUstream_flags::CU_STREAM_NON_BLOCKING;
                    // A lower number goes first.
                    let priority = -i32::from(is_urgent);
                    call!(cuStreamCreateWithPriority(out.cast(), flags as u32, priority))
                }
                Request::Event => {
                    let flags = sys::CUevent_flags::CU_EVENT_DISABLE_TIMING;
                    call!(cuEventCreate(out.cast(), flags as u32))
                }
                Request::Module(source) => {
                    let image = self.compile(source)?;
                    call!(cuModuleLoadData(out.cast(), image.as_ptr().cast()))
                }
                Request::Kernel(module, name) => {
                    call!(cuModuleGetFunction(out.cast(), module.pointer(), name.as_ptr()))
                }
            }?;
        }
        Ok(handle)
    }

    unsafe fn destroy(&self, kind: Kind, handle: Handle) -> Result<()> {
        self.enter()?;
        // SAFETY: the trait's contract.
        unsafe {
            match kind {
                Kind::Memory => call!(cuMemFree_v2(handle.0 as u64)),
                Kind::Pinned => call!(cuMemFreeHost(handle.pointer())),
                Kind::Queue => call!(cuStreamDestroy_v2(handle.pointer())),
                Kind::Event => call!(cuEventDestroy_v2(handle.pointer())),
                Kind::Module => call!(cuModuleUnload(handle.pointer())),
                Kind::Kernel => Ok(()),
            }
        }
    }

    unsafe fn submit(&self, queue: Handle, command: Command<'_>) -> Result<()> {
        self.enter()?;
        let stream = queue.pointer();
        // SAFETY: the trait's contract. A launch copies its arguments before it returns.
        unsafe {
            match command {
                Command::Upload { to, from, bytes } => {
                    call!(cuMemcpyHtoDAsync_v2(to.0 as u64, from.pointer(), bytes, stream))
                }
                Command::Download { to, from, bytes } => {
                    call!(cuMemcpyDtoHAsync_v2(to.pointer(), from.0 as u64, bytes, stream))
                }
                Command::Clear { memory, bytes } => {
                    call!(cuMemsetD8Async(memory.0 as u64, 0, bytes, stream))
                }
                Command::Launch { kernel, blocks: [x, y, z], threads, arguments } => {
                    let (kernel, mut addresses) = (kernel.pointer(), addresses(arguments));
                    let (list, extra) = (addresses.as_mut_ptr(), null_mut());
                    call!(cuLaunchKernel(kernel, x, y, z, threads, 1, 1, 0, stream, list, extra))
                }
                Command::Record(event) => call!(cuEventRecord(event.pointer(), stream)),
                Command::WaitFor(event) => call!(cuStreamWaitEvent(stream, event.pointer(), 0)),
            }
        }
    }

    unsafe fn finish_queue(&self, queue: Handle) -> Result<()> {
        self.enter()?;
        // SAFETY: the trait's contract.
        unsafe { call!(cuStreamSynchronize(queue.pointer())) }
    }

    unsafe fn finish_event(&self, event: Handle) -> Result<()> {
        self.enter()?;
        // SAFETY: the trait's contract.
        unsafe { call!(cuEventSynchronize(event.pointer())) }
    }
}

impl Drop for Cuda {
    fn drop(&mut self) {
        // SAFETY: `open` retained the context, and all that was made in it is gone.
        let _ = unsafe { call!(cuDevicePrimaryCtxRelease_v2(self.device)) };
    }
}
