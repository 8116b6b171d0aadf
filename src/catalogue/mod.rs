//! The one list of features, with each one's options, keys and domain.

mod domain;
mod feature;
mod option;
mod printf_g;
mod spec;

pub(crate) use domain::{need_chroma, need_side};
pub use feature::Feature;
pub use option::OptionInfo;
pub use spec::Spec;

use crate::Format;

/// What the catalogue knows about a feature.
pub(crate) struct Entry {
    pub options: &'static [OptionInfo],
    /// The outputs, in the order that the feature computes them.
    pub keys: fn(&Spec, Format) -> Vec<Key>,
    /// The reason why this format, with these options, is outside the domain.
    pub domain: fn(&Spec, Format) -> Result<(), String>,
}

/// One output of a feature.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Key {
    /// The name in libvmaf's log, with any option suffixes.
    pub name: String,
    /// One value for the clip, rather than one for each frame.
    pub whole_clip: bool,
    /// The name without option suffixes.
    #[doc(hidden)]
    pub stem: String,
}

impl Key {
    pub(crate) fn per_frame(name: impl Into<String>) -> Self {
        let name = name.into();
        Self { stem: name.clone(), name, whole_clip: false }
    }

    pub(crate) fn whole_clip(name: impl Into<String>) -> Self {
        Self { whole_clip: true, ..Self::per_frame(name) }
    }
}
