//! Options, keys and domain of `ssimulacra2`.
//!
//! Scales with a side under 8 are left out, so a frame that small scores 100 whatever it holds.

use crate::catalogue::{Entry, Key, OptionInfo, need_chroma};

pub const ENTRY: Entry = Entry {
    options: &[OptionInfo::integer(
        "yuv_matrix",
        0,
        [0, 3],
        "1",
        "the clips' colour encoding: 0 is BT.709 and 1 BT.601 in limited range, 2 and 3 in full",
    )],
    keys: |_, _| vec![Key::per_frame("ssimulacra2")],
    domain: |_, format| need_chroma(format),
};
