//! The part of libvmaf's C API that we call. Only the child process loads a library.
//!
//! Every `unsafe` block here trusts that a symbol has the signature in libvmaf's headers, version
//! 2.3 or later. One that does not can only crash the child.
#![allow(unsafe_code)]

use std::ffi::{CStr, CString, c_char, c_int, c_uint, c_void};
use std::path::Path;
use std::ptr;

use libloading::Library;
use twinproof::{Error, Format, Layout, Result};

type Handle = *mut c_void;
type CText = *const c_char;

const LOG_ERRORS: c_int = 1;
const OUTPUT_XML: c_int = 1;
const HOST_PINNED: c_int = 3;

#[repr(C)]
struct Configuration {
    log_level: c_int,
    threads: c_uint,
    subsample: c_uint,
    cpumask: u64,
    gpumask: u64,
}

#[repr(C)]
struct Preallocation {
    width: c_uint,
    height: c_uint,
    depth: c_uint,
    layout: c_int,
    method: c_int,
}

#[repr(C)]
#[derive(Default)]
pub struct Picture {
    layout: c_int,
    depth: c_uint,
    widths: [c_uint; 3],
    heights: [c_uint; 3],
    strides: [isize; 3],
    planes: [*mut u8; 3],
    /// Two pointers today, and room for a build that has added fields.
    private: [usize; 16],
}

impl Preallocation {
    fn pinned(format: Format) -> Self {
        let layout = match format.layout() {
            Layout::Yuv420 => 1,
            Layout::Yuv422 => 2,
            Layout::Yuv444 => 3,
            _ => 4,
        };
        let [width, height] = [format.width(), format.height()].map(|side| side as c_uint);
        Self { width, height, depth: format.depth(), layout, method: HOST_PINNED }
    }
}

/// A loaded library. It is never unloaded, since its threads may outlive its contexts.
#[derive(Clone, Copy)]
pub struct Api(&'static Library);

/// Calls a function of the library, with each argument's C type written beside it.
macro_rules! call {
    ($api:expr, $name:ident($($argument:expr => $kind:ty),*) -> $result:ty) => {
        $api.0
            .get::<unsafe extern "C" fn($($kind),*) -> $result>(stringify!($name))
            .map(|function| function($($argument),*))
            .map_err(|_| Error::Failed(concat!("the library has no ", stringify!($name)).to_owned()))
    };
}

impl Api {
    pub fn load(path: &Path) -> Result<Self> {
        // SAFETY: the library's initialisers run in a process that exists only to run its code.
        let library = unsafe { Library::new(path) }.map_err(|error| {
            let cause = std::error::Error::source(&error).map(ToString::to_string);
            Error::Input(format!(
                "cannot load {}",
                cause.unwrap_or(format!("{}: {error}", path.display()))
            ))
        })?;
        let api = Self(Box::leak(Box::new(library)));
        match api.has("vmaf_init") {
            true => Ok(api),
            false => {
                Err(Error::Input(format!("{} is not libvmaf: it has no vmaf_init", path.display())))
            }
        }
    }

    pub fn has(self, symbol: &str) -> bool {
        // SAFETY: the address is not used.
        unsafe { self.0.get::<Handle>(symbol) }.is_ok()
    }

    pub fn version(self) -> Option<String> {
        // SAFETY: it takes nothing.
        let text =
            unsafe { call!(self, vmaf_version() -> CText) }.ok().filter(|at| !at.is_null())?;
        // SAFETY: it returns a static string that ends in a NUL.
        Some(unsafe { CStr::from_ptr(text) }.to_string_lossy().into_owned())
    }

    /// The instruction sets in use, from a build that exports its internals.
    pub fn cpu_flags(self) -> Option<c_uint> {
        // SAFETY: it takes nothing.
        unsafe { call!(self, vmaf_get_cpu_flags() -> c_uint) }.ok()
    }

    /// A context that may not use the instruction sets in `cpumask`. No threads means the caller's.
    pub fn context(self, cpumask: u64, threads: c_uint) -> Result<Context> {
        let settings =
            Configuration { log_level: LOG_ERRORS, threads, subsample: 0, cpumask, gpumask: 0 };
        let mut handle = ptr::null_mut();
        // SAFETY: `handle` is writable, and the settings are passed by value.
        let status = unsafe {
            call!(self, vmaf_init(&mut handle => *mut Handle, settings => Configuration) -> c_int)
        }?;
        check("vmaf_init", status).map(|()| Context { api: self, handle })
    }

    /// A picture of `frame`, which is laid out as in a raw file, and whether all of it fitted. It is
    /// in pinned memory if there is a `pool`, which [`Context::pin_pictures`] has prepared.
    pub fn picture(
        self,
        format: Format,
        frame: &[u8],
        pool: Option<&Context>,
    ) -> Result<(Picture, bool)> {
        let mut picture = Picture::default();
        let Preallocation { width, height, depth, layout, .. } = Preallocation::pinned(format);
        // SAFETY: `picture` is writable, and at least as large as the library's. The pool is live.
        let status = unsafe {
            match pool {
                Some(pool) => call!(self, vmaf_cuda_fetch_preallocated_picture(
                    pool.handle => Handle, &mut picture => *mut Picture) -> c_int),
                None => {
                    call!(self, vmaf_picture_alloc(&mut picture => *mut Picture, layout => c_int,
                    depth => c_uint, width => c_uint, height => c_uint) -> c_int)
                }
            }
        }?;
        check("the allocation of a picture", status)?;

        let (sample, mut is_whole) = (format.bytes() / format.samples(), true);
        for plane in 0..format.planes() {
            let (width, height) = format.plane_size(plane);
            let kept_width = width.min(picture.widths[plane] as usize);
            let kept_height = height.min(picture.heights[plane] as usize);
            is_whole &= (kept_width, kept_height) == (width, height);
            let rows = frame[format.plane_offset(plane) * sample..].chunks(width * sample);
            for (y, row) in rows.take(kept_height).enumerate() {
                let row = &row[..kept_width * sample];
                let start =
                    picture.planes[plane].wrapping_offset(y as isize * picture.strides[plane]);
                // SAFETY: the row is within the width and height that the library says it allocated.
                unsafe { ptr::copy_nonoverlapping(row.as_ptr(), start, row.len()) };
            }
        }
        Ok((picture, is_whole))
    }

    pub fn can_share(self) -> bool {
        self.has("vmaf_picture_ref")
    }

    /// Another reference to the same samples, from a build that exports its internals.
    pub fn share(self, picture: &mut Picture) -> Option<Picture> {
        let mut copy = Picture::default();
        // SAFETY: both are writable, and `picture` came from this library.
        let status = unsafe {
            call!(self, vmaf_picture_ref(&mut copy => *mut Picture, picture => *mut Picture) -> c_int)
        };
        (status == Ok(0)).then_some(copy)
    }
}

pub struct Context {
    api: Api,
    handle: Handle,
}

impl Context {
    /// Gives the context the first CUDA device.
    pub fn use_cuda(&self) -> Result<()> {
        let mut state: Handle = ptr::null_mut();
        // SAFETY: `state` is writable. The settings are one pointer, and null asks for a new context.
        let status = unsafe {
            call!(self.api, vmaf_cuda_state_init(&mut state => *mut Handle, ptr::null_mut() => Handle) -> c_int)
        };
        match status {
            Err(_) => {
                return Err(Error::Unavailable("the library was built without CUDA".to_owned()));
            }
            Ok(0) => {}
            Ok(_) => return Err(Error::Unavailable("the library found no CUDA device".to_owned())),
        }
        // SAFETY: both handles are live.
        let status = unsafe {
            call!(self.api, vmaf_cuda_import_state(self.handle => Handle, state => Handle) -> c_int)
        }?;
        check("vmaf_cuda_import_state", status)
    }

    /// Makes a context that has a CUDA device into a pool of pinned pictures.
    pub fn pin_pictures(&self, format: Format) -> Result<()> {
        // SAFETY: the context is live, and the settings are passed by value.
        let status = unsafe {
            call!(self.api, vmaf_cuda_preallocate_pictures(self.handle => Handle,
                Preallocation::pinned(format) => Preallocation) -> c_int)
        }?;
        check("vmaf_cuda_preallocate_pictures", status)
    }

    /// Adds an extractor with these options, and gives the library's status.
    pub fn use_feature(&self, name: &str, options: &[(&str, String)]) -> Result<c_int> {
        let mut dictionary: Handle = ptr::null_mut();
        for (option, value) in options {
            let (option, value) = (c_text(option)?, c_text(value)?);
            // SAFETY: `dictionary` is null or the library's, and the strings outlive the call.
            let status = unsafe {
                call!(self.api, vmaf_feature_dictionary_set(&mut dictionary => *mut Handle,
                    option.as_ptr() => CText, value.as_ptr() => CText) -> c_int)
            }?;
            check("vmaf_feature_dictionary_set", status)?;
        }
        let name = c_text(name)?;
        // SAFETY: the context is live. The library takes the dictionary, which is not used again.
        unsafe {
            call!(self.api, vmaf_use_feature(self.handle => Handle, name.as_ptr() => CText, dictionary => Handle) -> c_int)
        }
    }

    /// Hands over a reference and a distorted picture, or with `None` ends the clip. Gives the
    /// library's status.
    pub fn read(&self, mut pair: Option<[Picture; 2]>, index: usize) -> Result<c_int> {
        let [reference, distorted] = match &mut pair {
            Some(pair) => pair.each_mut().map(ptr::from_mut),
            None => [ptr::null_mut(); 2],
        };
        // SAFETY: the context is live. The library takes the pictures, which are not used again.
        unsafe {
            call!(self.api, vmaf_read_pictures(self.handle => Handle, reference => *mut Picture,
                distorted => *mut Picture, index as c_uint => c_uint) -> c_int)
        }
    }

    pub fn score(&self, name: &str, index: usize) -> Result<Option<f64>> {
        let (name, mut score) = (c_text(name)?, 0.0);
        // SAFETY: the context is live, `name` outlives the call, and `score` is writable.
        let status = unsafe {
            call!(self.api, vmaf_feature_score_at_index(self.handle => Handle, name.as_ptr() => CText,
                &mut score => *mut f64, index as c_uint => c_uint) -> c_int)
        }?;
        Ok((status == 0).then_some(score))
    }

    /// Writes an XML log, and says whether it has every bit, which only the fork can print.
    pub fn write_log(&self, path: &Path) -> Result<bool> {
        let path = c_text(path.as_os_str().as_encoded_bytes())?;
        let (handle, path) = (self.handle, path.as_ptr());
        // SAFETY: the context is live, the strings outlive the call, and the format takes a double.
        let full = unsafe {
            call!(self.api, vmaf_write_output_with_format(handle => Handle, path => CText,
                OUTPUT_XML => c_int, c"%.17g".as_ptr() => CText) -> c_int)
        };
        // SAFETY: as above.
        let plain = |_| unsafe {
            call!(self.api, vmaf_write_output(handle => Handle, path => CText, OUTPUT_XML => c_int) -> c_int)
        };
        let is_full = full.is_ok();
        check("vmaf_write_output", full.or_else(plain)?).map(|()| is_full)
    }

    /// A library that has damaged its heap often crashes only here.
    pub fn close(self) {
        // SAFETY: the context is live, and is consumed.
        let _ = unsafe { call!(self.api, vmaf_close(self.handle => Handle) -> c_int) };
    }
}

pub fn check(function: &str, status: c_int) -> Result<()> {
    match status {
        0 => Ok(()),
        _ => Err(Error::Failed(format!("{function} returned {status}"))),
    }
}

fn c_text(text: impl AsRef<[u8]>) -> Result<CString> {
    CString::new(text.as_ref())
        .map_err(|_| Error::Refused("libvmaf cannot take a NUL in a name".to_owned()))
}
