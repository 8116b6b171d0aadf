//! Keys and domain of `float_psnr`.

use crate::catalogue::{Entry, Key};

pub const ENTRY: Entry =
    Entry { options: &[], keys: |_, _| vec![Key::per_frame("float_psnr")], domain: |_, _| Ok(()) };
