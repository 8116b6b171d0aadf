//! `run.json`: what ran, on which inputs, on which machine.

use std::collections::BTreeMap;

use serde::Serialize;
use twinproof_kernels::Level;

/// It rises when a file in `--out` loses a field or changes one's meaning.
pub const FORMAT_VERSION: u32 = 1;

#[derive(Debug, Serialize)]
pub struct Provenance {
    pub format_version: u32,
    pub version: &'static str,
    pub commit: Option<&'static str>,
    pub command: Vec<String>,
    pub inputs: Vec<InputRecord>,
    pub features: Vec<String>,
    pub backends: Vec<BackendRecord>,
    pub oracle: &'static str,
    pub threads: usize,
    pub cpu: String,
    pub cpu_level: &'static str,
    pub libm: String,
    pub compiler: Compiler,
    pub exit_status: u8,
}

#[derive(Debug, Serialize)]
pub struct InputRecord {
    pub name: String,
    pub width: usize,
    pub height: usize,
    pub layout: &'static str,
    pub depth: u32,
    pub frames: usize,
    pub reference: ClipRecord,
    pub distorted: ClipRecord,
}

#[derive(Debug, Serialize)]
pub struct ClipRecord {
    /// As it was typed. A fixture has none.
    pub path: Option<String>,
    /// Of the frames that were used, as a raw file stores them.
    pub sha256: String,
}

#[derive(Debug, Serialize)]
pub struct BackendRecord {
    pub name: String,
    /// `device`, `driver`, `compiler` and `flags`; `level`; or why it is `unavailable`.
    #[serde(flatten)]
    pub details: BTreeMap<String, String>,
}

/// How this program was built.
#[derive(Debug, Serialize)]
pub struct Compiler {
    pub rustc: &'static str,
    pub target: &'static str,
    pub profile: &'static str,
    pub flags: &'static str,
}

impl Provenance {
    /// This program on this machine, before it has run anything.
    pub fn new(command: Vec<String>, oracle: &'static str, threads: usize) -> Self {
        Self {
            format_version: FORMAT_VERSION,
            version: env!("CARGO_PKG_VERSION"),
            commit: Some(env!("TWINPROOF_BUILD_COMMIT")).filter(|commit| !commit.is_empty()),
            command,
            inputs: Vec::new(),
            features: Vec::new(),
            backends: Vec::new(),
            oracle,
            threads,
            cpu: cpu_model(),
            cpu_level: Level::best().name(),
            libm: libm_version(),
            compiler: Compiler {
                rustc: env!("TWINPROOF_BUILD_RUSTC"),
                target: env!("TWINPROOF_BUILD_TARGET"),
                profile: env!("TWINPROOF_BUILD_PROFILE"),
                flags: env!("TWINPROOF_BUILD_FLAGS"),
            },
            exit_status: 0,
        }
    }

    /// The command, quoted for a POSIX shell.
    pub fn command_line(&self) -> String {
        let is_plain = |c: char| c.is_ascii_alphanumeric() || "-_=:,./+@".contains(c);
        let quoted = |word: &String| match !word.is_empty() && word.chars().all(is_plain) {
            true => word.clone(),
            false => format!("'{}'", word.replace('\'', r"'\''")),
        };
        self.command.iter().map(quoted).collect::<Vec<_>>().join(" ")
    }
}

/// The processor's name, or its architecture where the system gives none.
pub fn cpu_model() -> String {
    let info = std::fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
    let model = info.lines().find_map(|line| line.strip_prefix("model name")?.split_once(':'));
    model.map_or(std::env::consts::ARCH, |(_, name)| name.trim()).to_owned()
}

/// The math library that this process runs with.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[allow(unsafe_code)]
pub fn libm_version() -> String {
    // SAFETY: glibc returns a pointer to a static string that ends in a NUL.
    let version = unsafe { std::ffi::CStr::from_ptr(libc::gnu_get_libc_version()) };
    format!("glibc {}", version.to_string_lossy())
}

/// The math library that this process runs with.
#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
pub fn libm_version() -> String {
    format!("the library of {}", env!("TWINPROOF_BUILD_TARGET"))
}
