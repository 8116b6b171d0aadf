//! Options, keys and domain of `ciede`.
//!
//! On 4:2:2, libvmaf swaps the two subsampling flags and reads past each chroma row. Here each
//! pixel takes the chroma sample that covers it, in every layout.

use crate::catalogue::{Entry, Key, need_chroma};

pub const ENTRY: Entry = Entry {
    options: &[],
    keys: |_, _| vec![Key::per_frame("ciede2000")],
    domain: |_, format| need_chroma(format),
};
