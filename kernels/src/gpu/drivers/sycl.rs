//! SYCL, through the installed oneAPI compiler.
//!
//! SYCL has no C interface, so `device/runtime/sycl.cpp` provides one, and is compiled on first
//! use. Each program is compiled to SPIR-V. Both are cached.

use std::ffi::{CStr, c_char, c_int, c_uint};
use std::path::PathBuf;
use std::ptr::null;
use std::sync::{Mutex, PoisonError};

use twinproof::{Error, Result};

use super::library::{Library, functions, text};
use super::{Command, Driver, Facts, Handle, Kind, RawArgument, Request, Tool};
use crate::gpu::Setup;
use crate::gpu::cache::Cache;
use crate::gpu::setup::path_in;

const RUNTIME: &str = include_str!("../../../device/runtime/sycl.cpp");
const RUNTIME_FLAGS: &[&str] =
    &["-fsycl", "-std=c++17", "-O1", "-fp-model=precise", "-shared", "-fPIC"];

/// The precise model still fuses products and sums, so contraction is turned off after it.
const FLAGS: &[&str] = &[
    "-fsycl",
    "-fsycl-device-only",
    "-fsycl-device-obj=spirv",
    "-fno-sycl-instrument-device-code",
    "-fno-sycl-dead-args-optimization",
    "-std=c++17",
    "-O2",
    "-fp-model=precise",
    "-ffp-contract=off",
    "-foffload-fp32-prec-div",
    "-foffload-fp32-prec-sqrt",
];

/// For the device's own compiler, which turns SPIR-V into machine code.
const LOAD_FLAGS: &CStr = c"-cl-fp32-correctly-rounded-divide-sqrt";

/// Null, or why a call failed.
type Status = *const c_char;

#[repr(C)]
struct RawFacts {
    name: *const c_char,
    driver: *const c_char,
    binary64: c_int,
}

functions! {
    struct Functions {
        open = "open"(*mut Handle, *mut RawFacts) -> Status;
        close = "close"(Handle) -> Status;
        load = "load"(Handle, *const u8, usize, *const c_char, *mut Handle) -> Status;
        unload = "unload"(Handle) -> Status;
        find_kernel = "find_kernel"(Handle, *const c_char, *mut Handle) -> Status;
        release_kernel = "release_kernel"(Handle) -> Status;
        allocate = "allocate"(Handle, usize, c_int, *mut Handle) -> Status;
        free = "free"(Handle, Handle) -> Status;
        create_queue = "create_queue"(Handle, *mut Handle) -> Status;
        destroy_queue = "destroy_queue"(Handle) -> Status;
        create_event = "create_event"(*mut Handle) -> Status;
        destroy_event = "destroy_event"(Handle) -> Status;
        copy = "copy"(Handle, Handle, Handle, usize) -> Status;
        clear = "clear"(Handle, Handle, usize) -> Status;
        launch = "launch"(Handle, Handle, *const c_uint, c_uint, *const RawArgument, c_int) -> Status;
        record = "record"(Handle, Handle) -> Status;
        wait_for = "wait_for"(Handle, Handle) -> Status;
        finish_event = "finish_event"(Handle) -> Status;
        finish_queue = "finish_queue"(Handle) -> Status;
    }
}

/// Calls a runtime function, and turns its status into a result that names it.
macro_rules! call {
    ($functions:expr, $function:ident($($argument:expr),*)) => {
        match ($functions.$function)($($argument),*) {
            status if status.is_null() => Ok(()),
            status => {
                Err(Error::Failed(format!("SYCL's {} failed: {}", stringify!($function), text(status))))
            }
        }
    };
}

pub(super) struct Sycl {
    functions: Functions,
    device: Handle,
    compiler: Tool,
    cache: Cache,
    facts: Facts,
}

impl Sycl {
    pub fn open(setup: &Setup) -> Result<Self> {
        let missing = |reason: &str| {
            Error::Unavailable(format!(
                "sycl needs the oneAPI DPC++ compiler ({reason}): install it (dpcpp_linux-64 on \
                 conda-forge), and put icpx on PATH or in TWINPROOF_SYCL_COMPILER"
            ))
        };
        let compiler = find_compiler(setup).ok_or_else(|| missing("icpx was not found"))?;
        let version = compiler.version().map_err(|error| missing(&error.to_string()))?;
        let cache = Cache { folder: setup.cache.clone() };
        let functions = runtime(&compiler, &version, &cache)?;

        let mut device = Handle::NULL;
        let mut raw = RawFacts { name: null(), driver: null(), binary64: 0 };
        // SAFETY: both pointers are to live values, and the strings last as long as the device.
        let facts = unsafe {
            call!(functions, open(&mut device, &mut raw)).map_err(|error| {
                Error::Unavailable(format!(
                    "sycl found no usable device ({error}): install a GPU's compute runtime, or \
                     the OpenCL CPU runtime (intel-opencl-rt on conda-forge)"
                ))
            })?;
            Facts {
                device: text(raw.name),
                driver: text(raw.driver),
                compiler: version,
                flags: format!("{} {}", FLAGS.join(" "), LOAD_FLAGS.to_string_lossy()),
                binary64: raw.binary64 != 0,
            }
        };
        Ok(Self { functions, device, compiler, cache, facts })
    }

    fn compile(&self, source: &str) -> Result<Vec<u8>> {
        let key = [&self.facts.compiler, &self.facts.flags, source];
        self.cache.get(&key, || self.compiler.compile(source, FLAGS, &[]))
    }
}

fn find_compiler(setup: &Setup) -> Option<Tool> {
    let oneapi = path_in("ONEAPI_ROOT").unwrap_or_else(|| "/opt/intel/oneapi".into());
    let roots: Vec<_> =
        path_in("CMPLR_ROOT").into_iter().chain([oneapi.join("compiler/latest")]).collect();
    Tool::find("icpx", setup.sycl_compiler.as_deref(), &roots)
}

fn libraries(compiler: &Tool) -> PathBuf {
    let real_path = compiler.path.canonicalize().unwrap_or_else(|_| compiler.path.clone());
    real_path.with_file_name("../lib")
}

/// A process has one C++ library: the first that is loaded. Conda's SYCL runtime brings its own and
/// finds no device with an older one, so that goes before NVRTC or HIP can load the system's.
pub(super) fn load_cpp_library(setup: &Setup) {
    if let Some(compiler) = find_compiler(setup) {
        let _ = Library::open(&libraries(&compiler).join("libstdc++.so.6"));
    }
}

/// The C interface for `compiler`'s runtime, which a process builds and loads at most once.
fn runtime(compiler: &Tool, version: &str, cache: &Cache) -> Result<Functions> {
    static LOADED: Mutex<Vec<(PathBuf, Functions)>> = Mutex::new(Vec::new());
    let mut loaded = LOADED.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some((_, functions)) = loaded.iter().find(|(path, _)| *path == compiler.path) {
        return Ok(*functions);
    }
    // The old kind of search path also serves the libraries that the SYCL runtime needs.
    let search = format!("-Wl,--disable-new-dtags,-rpath,{}", libraries(compiler).display());
    let key = [version, &RUNTIME_FLAGS.join(" "), &search, RUNTIME];
    let code = cache.get(&key, || compiler.compile(RUNTIME, RUNTIME_FLAGS, &[&search]))?;
    let failed = |reason| Error::Failed(format!("the SYCL runtime did not load: {reason}"));
    let file = cache.temporary(&code).map_err(|error| failed(error.to_string()))?;
    let functions = Functions::load(Library::open(file.path()).map_err(failed)?, "twinproof_")?;
    loaded.push((compiler.path.clone(), functions));
    Ok(functions)
}

impl Driver for Sycl {
    fn facts(&self) -> &Facts {
        &self.facts
    }

    unsafe fn create(&self, request: Request<'_>) -> Result<Handle> {
        let (sycl, device, mut handle) = (&self.functions, self.device, Handle::NULL);
        let out = &raw mut handle;
        // SAFETY: the trait's contract.
        unsafe {
            match request {
                Request::Memory(bytes) => call!(sycl, allocate(device, bytes, 0, out)),
                Request::Pinned(bytes) => call!(sycl, allocate(device, bytes, 1, out)),
                Request::Queue { .. } => call!(sycl, create_queue(device, out)),
                Request::Event => call!(sycl, create_event(out)),
                Request::Module(source) => {
                    let spirv = self.compile(source)?;
                    call!(sycl, load(device, spirv.as_ptr(), spirv.len(), LOAD_FLAGS.as_ptr(), out))
                }
                Request::Kernel(module, name) => {
                    call!(sycl, find_kernel(module, name.as_ptr(), out))
                }
            }?;
        }
        Ok(handle)
    }

    unsafe fn destroy(&self, kind: Kind, handle: Handle) -> Result<()> {
        let sycl = &self.functions;
        // SAFETY: the trait's contract.
        unsafe {
            match kind {
                Kind::Memory | Kind::Pinned => call!(sycl, free(self.device, handle)),
                Kind::Queue => call!(sycl, destroy_queue(handle)),
                Kind::Event => call!(sycl, destroy_event(handle)),
                Kind::Module => call!(sycl, unload(handle)),
                Kind::Kernel => call!(sycl, release_kernel(handle)),
            }
        }
    }

    unsafe fn submit(&self, queue: Handle, command: Command<'_>) -> Result<()> {
        let sycl = &self.functions;
        // SAFETY: the trait's contract. A launch copies its arguments before it returns.
        unsafe {
            match command {
                Command::Upload { to, from, bytes } | Command::Download { to, from, bytes } => {
                    call!(sycl, copy(queue, to, from, bytes))
                }
                Command::Clear { memory, bytes } => call!(sycl, clear(queue, memory, bytes)),
                Command::Launch { kernel, blocks, threads, arguments } => {
                    let (list, count) = (arguments.as_ptr(), arguments.len() as c_int);
                    call!(sycl, launch(queue, kernel, blocks.as_ptr(), threads, list, count))
                }
                Command::Record(event) => call!(sycl, record(queue, event)),
                Command::WaitFor(event) => call!(sycl, wait_for(queue, event)),
            }
        }
    }

    unsafe fn finish_queue(&self, queue: Handle) -> Result<()> {
        // SAFETY: the trait's contract.
        unsafe { call!(self.functions, finish_queue(queue)) }
    }

    unsafe fn finish_event(&self, event: Handle) -> Result<()> {
        // SAFETY: the trait's contract.
        unsafe { call!(self.functions, finish_event(event)) }
    }
}

impl Drop for Sycl {
    fn drop(&mut self) {
        // SAFETY: the device is open, and all that was made on it is gone.
        let _ = unsafe { call!(self.functions, close(self.device)) };
    }
}
