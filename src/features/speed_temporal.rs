//! Options, keys and domain of `speed_temporal`.

use super::{scaling, speed_options as shared};
use crate::catalogue::{Entry, OptionInfo};

pub const ENTRY: Entry = Entry {
    options: &[
        shared::KERNEL_SCALE,
        scaling::prescale_option("speed_prescale", "0.75"),
        shared::PRESCALE_METHOD,
        shared::SIGMA_NN,
        shared::NN_FLOOR,
        shared::MAX_VAL,
        OptionInfo::flag(
            "speed_use_ref_diff",
            false,
            "compare the previous distorted frame with the current reference frame",
        )
        .with_suffix("urd"),
    ],
    keys: |spec, _| vec![spec.suffixed("speed_temporal")],
    domain: |spec, format| shared::domain(spec, format, 0),
};
