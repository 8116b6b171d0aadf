//! `float_ms_ssim`: pending.

use crate::catalogue::Entry;

pub const ENTRY: Entry = Entry {
    options: &[],
    keys: |_, _| Vec::new(),
    domain: |_, _| Err("is not implemented yet".to_owned()),
};
