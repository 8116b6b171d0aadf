//! Options, keys and domain of `ssim`.

use crate::catalogue::{Entry, Key};

pub const ENTRY: Entry = Entry {
    options: &[],
    keys: |_, _| vec![Key::per_frame("ssim")],
    // The window is cut off at the borders, so one sample is enough.
    domain: |_, _| Ok(()),
};
