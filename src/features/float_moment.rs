//! Keys and domain of `float_moment`.

use crate::catalogue::{Entry, Key};

const KEYS: [&str; 4] =
    ["float_moment_ref1st", "float_moment_dis1st", "float_moment_ref2nd", "float_moment_dis2nd"];

pub const ENTRY: Entry =
    Entry { options: &[], keys: |_, _| KEYS.map(Key::per_frame).into(), domain: |_, _| Ok(()) };
