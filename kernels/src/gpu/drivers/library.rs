//! Shared libraries that are loaded at run time.

use std::ffi::{CStr, c_char};
use std::path::{Path, PathBuf};

use twinproof::{Error, Result};

use crate::gpu::setup::path_in;

/// A library that stays loaded: GPU runtimes start threads that outlive their last call.
#[derive(Clone, Copy)]
pub(super) struct Library(&'static libloading::Library);

impl Library {
    pub fn open(path: &Path) -> Result<Self, String> {
        // SAFETY: loading runs the library's initialisers. It is a vendor's runtime, our own
        // interface to one, or a file that the user named as such.
        match unsafe { libloading::Library::new(path) } {
            Ok(library) => Ok(Self(Box::leak(Box::new(library)))),
            Err(error) => {
                Err(std::error::Error::source(&error).map_or(error.to_string(), |e| e.to_string()))
            }
        }
    }

    /// The function `name`.
    ///
    /// # Safety
    /// `F` must be the function's pointer type.
    pub unsafe fn function<F: Copy>(self, name: &str) -> Result<F> {
        // SAFETY: the caller gives the type, and the library is never unloaded.
        let found = unsafe { self.0.get::<F>(name) };
        found.map(|function| *function).map_err(|_| {
            Error::Unavailable(format!("the installed library lacks {name}: install a newer one"))
        })
    }
}

/// Where a library may be: only `chosen` if that is set, and otherwise each of `names` on the
/// loader's path and then in the toolkits that `roots` name.
pub(super) fn candidates(
    chosen: Option<&Path>,
    names: &[&str],
    (variables, usual_root): (&[&str], &str),
) -> Vec<PathBuf> {
    if let Some(chosen) = chosen {
        return vec![chosen.to_owned()];
    }
    let roots = variables.iter().filter_map(|name| path_in(name)).chain([usual_root.into()]);
    let folders = roots.flat_map(|root| [root.join("lib64"), root.join("lib")]);
    let folders = [PathBuf::new()].into_iter().chain(folders);
    folders.flat_map(|folder| names.iter().map(move |name| folder.join(name))).collect()
}

/// The first of `candidates` that loads, or why the first did not.
pub(super) fn first_of(candidates: &[PathBuf]) -> Result<(Library, &Path), String> {
    let mut first_reason = None;
    for path in candidates {
        match Library::open(path) {
            Ok(library) => return Ok((library, path)),
            Err(reason) => first_reason = first_reason.or(Some(reason)),
        }
    }
    Err(first_reason.unwrap_or_default())
}

/// A C string on one line.
///
/// # Safety
/// `pointer` must be null, or point to a string that ends with a zero.
pub(super) unsafe fn text(pointer: *const c_char) -> String {
    if pointer.is_null() {
        return "no description".to_owned();
    }
    // SAFETY: the caller's promise.
    let text = unsafe { CStr::from_ptr(pointer) }.to_string_lossy();
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Declares a table of C functions, with a `load` that finds them all under a common prefix.
macro_rules! functions {
    (struct $table:ident { $($field:ident = $name:literal($($argument:ty),*) -> $result:ty;)* }) => {
        #[derive(Clone, Copy)]
        struct $table {
            $($field: unsafe extern "C" fn($($argument),*) -> $result,)*
        }

        impl $table {
            fn load(library: Library, prefix: &str) -> Result<Self> {
                // SAFETY: each type is that of the function's declaration in its C header.
                unsafe { Ok(Self { $($field: library.function(&format!("{prefix}{}", $name))?,)* }) }
            }
        }
    };
}
pub(super) use functions;
