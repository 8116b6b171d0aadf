//! One device interface, with a driver for each API.

#![expect(unsafe_code, reason = "the drivers call C libraries")]

mod cuda;
mod hip;
mod library;
mod rtc;
mod sycl;
mod tool;

use std::ffi::{CStr, c_void};

use twinproof::{Error, Result};

pub(super) use cuda::{FLAGS as CUDA_FLAGS, open_nvrtc};
pub(super) use hip::{FLAGS as HIP_FLAGS, open_hiprtc};
pub(super) use rtc::Rtc;
pub(super) use tool::Tool;

use super::{Api, Setup};

/// Something that a driver made, or an address in memory that it allocated.
#[derive(Debug, Clone, Copy)]
#[repr(transparent)]
pub(super) struct Handle(pub usize);

impl Handle {
    pub const NULL: Self = Self(0);

    pub fn of<T>(pointer: *const T) -> Self {
        Self(pointer.expose_provenance())
    }

    pub fn pointer<T>(self) -> *mut T {
        std::ptr::with_exposed_provenance_mut(self.0)
    }
}

/// What a driver can make.
#[derive(Debug, Clone, Copy)]
pub(super) enum Request<'a> {
    /// Device memory of this many bytes, not zero, aligned to 256.
    Memory(usize),
    /// Likewise in host memory that the device can copy from and to while the host works.
    Pinned(usize),
    /// An in-order queue. Urgency is a hint, which only CUDA's driver takes.
    Queue {
        is_urgent: bool,
    },
    Event,
    /// A compiled and loaded program, from its complete source.
    Module(&'a str),
    /// A module's kernel, by name.
    Kernel(Handle, &'a CStr),
}

/// What a handle refers to.
#[derive(Debug, Clone, Copy)]
pub(super) enum Kind {
    Memory,
    Pinned,
    Queue,
    Event,
    Module,
    Kernel,
}

impl Request<'_> {
    pub fn kind(self) -> Kind {
        match self {
            Self::Memory(_) => Kind::Memory,
            Self::Pinned(_) => Kind::Pinned,
            Self::Queue { .. } => Kind::Queue,
            Self::Event => Kind::Event,
            Self::Module(_) => Kind::Module,
            Self::Kernel(..) => Kind::Kernel,
        }
    }
}

/// The bytes of a kernel's argument. `Argument` in `device/runtime/sycl.cpp` mirrors it.
#[derive(Debug, Clone, Copy)]
#[repr(C)]
pub(super) struct RawArgument {
    pub bytes: *const c_void,
    pub size: usize,
    pub is_pointer: i32,
}

/// Work for a queue, which starts it after the work before it has ended.
#[derive(Debug, Clone, Copy)]
pub(super) enum Command<'a> {
    Upload {
        to: Handle,
        from: Handle,
        bytes: usize,
    },
    Download {
        to: Handle,
        from: Handle,
        bytes: usize,
    },
    Clear {
        memory: Handle,
        bytes: usize,
    },
    Launch {
        kernel: Handle,
        blocks: [u32; 3],
        threads: u32,
        arguments: &'a [RawArgument],
    },
    /// Makes an event stand for the work so far.
    Record(Handle),
    /// Holds later work until the event's present record has ended.
    WaitFor(Handle),
}

/// What a report says about a device.
pub(super) struct Facts {
    pub device: String,
    pub driver: String,
    pub compiler: String,
    pub flags: String,
    pub binary64: bool,
}

/// An open device. Any thread may call it.
///
/// # Safety
/// For every method: each handle must be live, of the right kind, and from this driver. The memory
/// that a command names must stay valid, and unused by the host, until the command has ended.
pub(super) trait Driver: Send + Sync {
    fn facts(&self) -> &Facts;
    unsafe fn create(&self, request: Request<'_>) -> Result<Handle>;
    unsafe fn destroy(&self, kind: Kind, handle: Handle) -> Result<()>;
    unsafe fn submit(&self, queue: Handle, command: Command<'_>) -> Result<()>;
    /// Blocks until a queue's work has ended.
    unsafe fn finish_queue(&self, queue: Handle) -> Result<()>;
    /// Blocks until the work that an event stands for has ended.
    unsafe fn finish_event(&self, event: Handle) -> Result<()>;
}

pub(super) fn open(api: Api, setup: &Setup) -> Result<Box<dyn Driver>> {
    Ok(match api {
        Api::Cuda => Box::new(cuda::Cuda::open(setup)?),
        Api::Sycl => Box::new(sycl::Sycl::open(setup)?),
        Api::Hip => Box::new(hip::Hip::open(setup)?),
    })
}

/// The array of addresses that CUDA and HIP take arguments as.
fn addresses(arguments: &[RawArgument]) -> Vec<*mut c_void> {
    arguments.iter().map(|argument| argument.bytes.cast_mut()).collect()
}

/// A failed compilation, with the log's first errors on one line.
fn compile_error(compiler: &str, log: &str) -> Error {
    let lines = || log.lines().map(str::trim).filter(|line| !line.is_empty());
    let mut shown: Vec<_> = lines().filter(|line| line.contains("error")).take(5).collect();
    if shown.is_empty() {
        shown.extend(lines().take(5));
    }
    Error::Failed(format!("{compiler} failed: {}", shown.join("; ")))
}
