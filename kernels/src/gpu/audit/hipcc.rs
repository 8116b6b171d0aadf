//! AMD's compiler, which needs no device, unlike hipRTC.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};

use tempfile::TempDir;
use twinproof::{Error, Result};

use crate::gpu::Setup;
use crate::gpu::drivers::Tool;
use crate::gpu::setup::path_in;

const MODE: &[&str] = &["-x", "hip", "--cuda-device-only", "-S"];
const LINTS: &[&str] = &["-Wall", "-Wextra", "-Werror", "-Wno-unused-command-line-argument"];

pub(super) struct Hipcc {
    tool: Tool,
    /// HIP's header, precompiled, by the flags. Parsing it takes longer than compiling a twin.
    headers: Mutex<HashMap<String, TempDir>>,
}

impl Hipcc {
    pub fn find(setup: &Setup) -> Result<Self> {
        let roots = [path_in("ROCM_PATH").unwrap_or_else(|| "/opt/rocm".into())];
        let tool = Tool::find("hipcc", setup.hipcc.as_deref(), &roots).ok_or_else(|| {
            Error::Unavailable("the audit of hip needs hipcc: install ROCm".to_owned())
        })?;
        Ok(Self { tool, headers: Mutex::default() })
    }

    pub fn assembly(&self, source: &str, architecture: &str, flags: &[&str]) -> Result<Vec<u8>> {
        let target = format!("--offload-arch={architecture}");
        let flags = [MODE, LINTS, &[&target], flags].concat();
        let header = self.header(&flags)?;
        let include = ["-Xclang", "-include-pch", "-Xclang", &header];
        self.tool.compile(source, &[&flags[..], &include].concat(), &[])
    }

    /// The path of the header for `flags`. It reads none of our macros.
    fn header(&self, flags: &[&str]) -> Result<String> {
        let flags: Vec<_> = flags.iter().copied().filter(|flag| !flag.starts_with("-D")).collect();
        let key = flags.join(" ");
        let mut headers = self.headers.lock().unwrap_or_else(PoisonError::into_inner);
        if !headers.contains_key(&key) {
            let flags = [&flags[..], &["-Xclang", "-emit-pch"]].concat();
            let folder =
                self.tool.compile_to_file("#include <hip/hip_runtime.h>\n", &flags, &[])?;
            headers.insert(key.clone(), folder);
        }
        Ok(headers[&key].path().join(Tool::OUTPUT).display().to_string())
    }
}
