//! Kernel sources, and how they become one text for a compiler.

use std::fmt::Write;

use twinproof::{Error, Result};

use crate::gpu::Api;

/// A file of `device/`, embedded in the library.
#[derive(Debug, PartialEq, Eq)]
pub struct File {
    /// Its path under `device/`, for the compiler's messages.
    pub path: &'static str,
    /// Its content.
    pub text: &'static str,
}

/// Embeds files, by their paths under `device/`.
macro_rules! device_files {
    ($($path:literal),* $(,)?) => {
        &[$($crate::gpu::toolkit::File {
            path: $path,
            text: include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/device/", $path)),
        }),*]
    };
}
pub(in crate::gpu) use device_files;

/// A macro that a source is compiled with, and every value that it may take.
#[derive(Debug, PartialEq, Eq)]
pub struct Switch {
    /// The macro's name.
    pub name: &'static str,
    /// Its values. The audit covers them all, so no other is compiled.
    pub values: &'static [i32],
}

/// Gives a source the type `Sample`. Its value comes from the clip's depth.
pub const SAMPLE: Switch = Switch { name: "SAMPLE_BYTES", values: &[1, 2] };

/// A value for each of a source's switches.
pub type Variant = Vec<(&'static str, i32)>;

/// The source of a program.
#[derive(Debug, PartialEq, Eq)]
pub struct Source {
    /// A name for messages.
    pub name: &'static str,
    /// The files, in order. They follow the prelude and `shared/common.h`.
    pub files: &'static [File],
    /// The macros that select a variant.
    pub switches: &'static [Switch],
    /// Whether any kernel computes in binary64. A device that cannot is refused.
    pub binary64: bool,
}

const TYPES: &[File] = device_files!["shared/types.h"];
const COMMON: &[File] = device_files!["shared/common.h"];

fn prelude(api: Api) -> &'static [File] {
    match api {
        Api::Cuda => device_files!["preludes/cuda.h", "preludes/cuda_like.h"],
        Api::Hip => device_files!["preludes/hip.h", "preludes/cuda_like.h"],
        Api::Sycl => device_files!["preludes/sycl.h"],
    }
}

impl Source {
    /// Every combination of the switches' values.
    pub fn variants(&self) -> Vec<Variant> {
        self.switches.iter().fold(vec![Vec::new()], |variants, switch| {
            let extend = |variant: Variant| {
                switch.values.iter().map(move |&v| [&variant[..], &[(switch.name, v)]].concat())
            };
            variants.into_iter().flat_map(extend).collect()
        })
    }

    /// The variant with these values, which may name switches that the source lacks.
    pub(super) fn variant(&self, values: &[(&str, i32)]) -> Result<Variant> {
        let choose = |switch: &Switch| match values.iter().find(|(name, _)| *name == switch.name) {
            Some((_, value)) if switch.values.contains(value) => Ok((switch.name, *value)),
            _ => Err(Error::Failed(format!(
                "{} needs {} to be one of {:?}",
                self.name, switch.name, switch.values
            ))),
        };
        self.switches.iter().map(choose).collect()
    }

    pub(in crate::gpu) fn holds(&self, pattern: &str) -> bool {
        COMMON.iter().chain(self.files).any(|file| file.text.contains(pattern))
    }

    /// The part that is the same for every API.
    pub(in crate::gpu) fn body(&self, variant: &Variant) -> String {
        let defines = variant.iter().map(|(name, value)| format!("#define {name} {value}\n"));
        defines.collect::<String>() + &join(COMMON.iter().chain(self.files))
    }

    /// The complete text around a [`Self::body`].
    pub(in crate::gpu) fn with_prelude(api: Api, body: &str) -> String {
        join(TYPES.iter().chain(prelude(api))) + body
    }
}

fn join<'a>(files: impl Iterator<Item = &'a File>) -> String {
    files.fold(String::new(), |mut text, file| {
        let _ = write!(text, "#line 1 \"{}\"\n{}\n", file.path, file.text);
        text
    })
}
