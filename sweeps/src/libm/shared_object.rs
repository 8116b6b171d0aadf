//! Someone's math library, loaded into this process.

#![expect(unsafe_code, reason = "it loads a library and trusts C's names for its functions")]

use std::path::{Path, PathBuf};

use libloading::os::unix::{Library, RTLD_LOCAL, RTLD_NOW};
use twinproof::{Error, Result};
use twinproof_oracles::census::Routine;

use super::Form;

/// Keeps the library's calls to its own functions from going to the host's.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
const OWN_SYMBOLS_FIRST: i32 = libc::RTLD_DEEPBIND;
#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
const OWN_SYMBOLS_FIRST: i32 = 0;

pub struct SharedObject {
    /// Never unloaded, so that its functions stay valid.
    library: &'static Library,
    path: PathBuf,
}

impl SharedObject {
    pub fn open(typed: &Path) -> Result<Self> {
        let unloadable =
            |why: String| Error::Input(format!("cannot load {}: {why}", typed.display()));
        let path = typed.canonicalize().map_err(|error| unloadable(error.to_string()))?;
        // SAFETY: the user named this library to have its code run.
        let library =
            unsafe { Library::open(Some(&path), RTLD_NOW | RTLD_LOCAL | OWN_SYMBOLS_FIRST) };
        let library = library.map_err(|error| {
            unloadable(
                std::error::Error::source(&error).map_or(error.to_string(), ToString::to_string),
            )
        })?;
        Ok(Self { library: Box::leak(Box::new(library)), path })
    }

    /// `P` is the format of `form`.
    pub fn routine<P>(&self, form: Form) -> Result<Routine<P>> {
        // SAFETY: C fixes the signature of a function with this name.
        let found = unsafe {
            match form.function.is_binary() {
                true => self.library.get(form.name()).map(|f| (Routine::Binary(*f), f.into_raw())),
                false => self.library.get(form.name()).map(|f| (Routine::Unary(*f), f.into_raw())),
            }
        };
        match found {
            Ok((routine, address)) if self.holds(address) => Ok(routine),
            _ => Err(Error::Refused(format!("it does not define {form}"))),
        }
    }

    /// A look-up also searches the library's dependencies, and the host's library may be one.
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    fn holds(&self, address: *mut std::ffi::c_void) -> bool {
        use std::os::unix::ffi::OsStrExt;
        // SAFETY: zeros are a valid `Dl_info`, and on success its file name is a C string.
        let file = unsafe {
            let mut info: libc::Dl_info = std::mem::zeroed();
            (libc::dladdr(address, &mut info) != 0)
                .then(|| std::ffi::CStr::from_ptr(info.dli_fname))
        };
        let file = file.map(|name| Path::new(std::ffi::OsStr::from_bytes(name.to_bytes())));
        file.and_then(|file| file.canonicalize().ok()).is_some_and(|file| file == self.path)
    }

    #[cfg(not(all(target_os = "linux", target_env = "gnu")))]
    fn holds(&self, _: *mut std::ffi::c_void) -> bool {
        self.path.exists()
    }
}
