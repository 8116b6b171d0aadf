//! AMD's HIP runtime, with kernels compiled by hipRTC.
//!
//! It follows AMD's documented interface, and has only been run against stand-in libraries. Every
//! thread starts on device 0, which is the one used. Code is not cached on disk, since the device's
//! architecture is only known through a structure whose layout changes between releases.

use std::ffi::{c_char, c_int, c_uint, c_void};
use std::ptr::null_mut;

use twinproof::{Error, Result};

use super::library::{self, Library, functions, text};
use super::{Command, Driver, Facts, Handle, Kind, Request, Rtc, addresses};
use crate::gpu::Setup;

/// Clang fuses products and sums unless told not to. The last two are its defaults.
pub(in crate::gpu) const FLAGS: &[&str] = &[
    "-std=c++17",
    "-O3",
    "-ffp-contract=off",
    "-fhip-fp32-correctly-rounded-divide-sqrt",
    "-fno-gpu-flush-denormals-to-zero",
];

const STREAM_NON_BLOCKING: c_uint = 1;
const EVENT_DISABLE_TIMING: c_uint = 2;
const HOST_TO_DEVICE: c_int = 1;
const DEVICE_TO_HOST: c_int = 2;

type Pointers = *mut *mut c_void;

functions! {
    struct Functions {
        describe = "GetErrorString"(c_int) -> *const c_char;
        init = "Init"(c_uint) -> c_int;
        device_get = "DeviceGet"(*mut c_int, c_int) -> c_int;
        device_get_name = "DeviceGetName"(*mut c_char, c_int, c_int) -> c_int;
        runtime_get_version = "RuntimeGetVersion"(*mut c_int) -> c_int;
        malloc = "Malloc"(*mut Handle, usize) -> c_int;
        free = "Free"(Handle) -> c_int;
        host_malloc = "HostMalloc"(*mut Handle, usize, c_uint) -> c_int;
        host_free = "HostFree"(Handle) -> c_int;
        stream_create = "StreamCreateWithFlags"(*mut Handle, c_uint) -> c_int;
        stream_destroy = "StreamDestroy"(Handle) -> c_int;
        stream_wait_event = "StreamWaitEvent"(Handle, Handle, c_uint) -> c_int;
        stream_synchronize = "StreamSynchronize"(Handle) -> c_int;
        event_create = "EventCreateWithFlags"(*mut Handle, c_uint) -> c_int;
        event_destroy = "EventDestroy"(Handle) -> c_int;
        event_record = "EventRecord"(Handle, Handle) -> c_int;
        event_synchronize = "EventSynchronize"(Handle) -> c_int;
        module_load = "ModuleLoadData"(*mut Handle, *const u8) -> c_int;
        module_unload = "ModuleUnload"(Handle) -> c_int;
        module_get_function = "ModuleGetFunction"(*mut Handle, Handle, *const c_char) -> c_int;
        memcpy = "MemcpyAsync"(Handle, Handle, usize, c_int, Handle) -> c_int;
        memset = "MemsetAsync"(Handle, c_int, usize, Handle) -> c_int;
        launch = "ModuleLaunchKernel"(
            Handle, c_uint, c_uint, c_uint, c_uint, c_uint, c_uint, c_uint, Handle, Pointers, Pointers
        ) -> c_int;
    }
}

/// Calls a runtime function, and turns its status into a result that names it.
macro_rules! call {
    ($functions:expr, $function:ident($($argument:expr),*)) => {
        $functions.check(stringify!($function), ($functions.$function)($($argument),*))
    };
}

impl Functions {
    fn check(&self, function: &str, status: c_int) -> Result<()> {
        if status == 0 {
            return Ok(());
        }
        // SAFETY: the library returns a static string.
        let reason = unsafe { text((self.describe)(status)) };
        Err(Error::Failed(format!("HIP's {function} failed: {reason}")))
    }
}

pub(super) struct Hip {
    functions: Functions,
    hiprtc: Rtc,
    /// Each module's code: some releases read it until the module is unloaded.
    images: std::sync::Mutex<Vec<Vec<u8>>>,
    facts: Facts,
}

fn find(chosen: Option<&std::path::Path>, stem: &str) -> Result<Library> {
    let names = [".7", ".6", ".5", ""].map(|version| format!("{stem}.so{version}"));
    let roots = (&["ROCM_PATH", "HIP_PATH"][..], "/opt/rocm");
    let all = library::candidates(chosen, &names.each_ref().map(String::as_str), roots);
    library::first_of(&all)
        .map(|(library, _)| library)
        .map_err(|reason| Error::Unavailable(format!("hip needs {stem} ({reason}): install ROCm")))
}

/// It needs no device, if it is told the architecture.
pub(in crate::gpu) fn open_hiprtc(setup: &Setup) -> Result<Rtc> {
    super::sycl::load_cpp_library(setup);
    match find(setup.hiprtc.as_deref(), "libhiprtc") {
        Ok(library) => Rtc::new(library, "hiprtc"),
        // Early releases have hipRTC inside the runtime.
        Err(missing) if setup.hiprtc.is_none() => find(setup.hip_runtime.as_deref(), "libamdhip64")
            .and_then(|runtime| Rtc::new(runtime, "hiprtc"))
            .map_err(|_| missing),
        Err(missing) => Err(missing),
    }
}

impl Hip {
    pub fn open(setup: &Setup) -> Result<Self> {
        super::sycl::load_cpp_library(setup);
        let runtime = find(setup.hip_runtime.as_deref(), "libamdhip64")?;
        let functions = Functions::load(runtime, "hip")?;
        let (mut device, mut version, mut name) = (0, 0, [0; 256]);
        // SAFETY: each pointer is to a live value of the size given.
        let name = unsafe {
            let found = call!(functions, init(0));
            found.and_then(|()| call!(functions, device_get(&mut device, 0))).map_err(|error| {
                Error::Unavailable(format!(
                    "hip found no usable AMD GPU ({error}): install the amdgpu driver and ROCm"
                ))
            })?;
            call!(functions, runtime_get_version(&mut version))?;
            call!(functions, device_get_name(name.as_mut_ptr(), name.len() as c_int - 1, device))?;
            text(name.as_ptr())
        };
        let hiprtc = open_hiprtc(setup)?;
        let (major, minor) = hiprtc.version()?;
        let facts = Facts {
            device: name,
            driver: format!("HIP {version}"),
            compiler: format!("hipRTC {major}.{minor}"),
            flags: FLAGS.join(" "),
            binary64: true,
        };
        Ok(Self { functions, hiprtc, images: Default::default(), facts })
    }
}

impl Driver for Hip {
    fn facts(&self) -> &Facts {
        &self.facts
    }

    unsafe fn create(&self, request: Request<'_>) -> Result<Handle> {
        let (hip, mut handle) = (&self.functions, Handle::NULL);
        let out = &raw mut handle;
        // SAFETY: the trait's contract. A module's code lasts as long as the driver.
        unsafe {
            match request {
                Request::Memory(bytes) => call!(hip, malloc(out, bytes)),
                Request::Pinned(bytes) => call!(hip, host_malloc(out, bytes, 0)),
                Request::Queue { .. } => call!(hip, stream_create(out, STREAM_NON_BLOCKING)),
                Request::Event => call!(hip, event_create(out, EVENT_DISABLE_TIMING)),
                Request::Module(source) => {
                    // Given no architecture, hipRTC compiles for the current device.
                    let image = self.hiprtc.compile(source, FLAGS, "Code")?;
                    let code = image.as_ptr();
                    self.images.lock().unwrap_or_else(|held| held.into_inner()).push(image);
                    call!(hip, module_load(out, code))
                }
                Request::Kernel(module, name) => {
                    call!(hip, module_get_function(out, module, name.as_ptr()))
                }
            }?;
        }
        Ok(handle)
    }

    unsafe fn destroy(&self, kind: Kind, handle: Handle) -> Result<()> {
        let hip = &self.functions;
        // SAFETY: the trait's contract.
        unsafe {
            match kind {
                Kind::Memory => call!(hip, free(handle)),
                Kind::Pinned => call!(hip, host_free(handle)),
                Kind::Queue => call!(hip, stream_destroy(handle)),
                Kind::Event => call!(hip, event_destroy(handle)),
                Kind::Module => call!(hip, module_unload(handle)),
                Kind::Kernel => Ok(()),
            }
        }
    }

    unsafe fn submit(&self, queue: Handle, command: Command<'_>) -> Result<()> {
        let hip = &self.functions;
        // SAFETY: the trait's contract. A launch copies its arguments before it returns.
        unsafe {
            match command {
                Command::Upload { to, from, bytes } => {
                    call!(hip, memcpy(to, from, bytes, HOST_TO_DEVICE, queue))
                }
                Command::Download { to, from, bytes } => {
                    call!(hip, memcpy(to, from, bytes, DEVICE_TO_HOST, queue))
                }
                Command::Clear { memory, bytes } => call!(hip, memset(memory, 0, bytes, queue)),
                Command::Launch { kernel, blocks: [x, y, z], threads, arguments } => {
                    let mut addresses = addresses(arguments);
                    let list = addresses.as_mut_ptr();
                    call!(hip, launch(kernel, x, y, z, threads, 1, 1, 0, queue, list, null_mut()))
                }
                Command::Record(event) => call!(hip, event_record(event, queue)),
                Command::WaitFor(event) => call!(hip, stream_wait_event(queue, event, 0)),
            }
        }
    }

    unsafe fn finish_queue(&self, queue: Handle) -> Result<()> {
        // SAFETY: the trait's contract.
        unsafe { call!(self.functions, stream_synchronize(queue)) }
    }

    unsafe fn finish_event(&self, event: Handle) -> Result<()> {
        // SAFETY: the trait's contract.
        unsafe { call!(self.functions, event_synchronize(event)) }
    }
}
