//! Options, keys and domain of `motion`.

use super::motion_options as shared;
use crate::catalogue::{Entry, Key, OptionInfo};
use crate::{Format, Spec};

pub const ENTRY: Entry = Entry {
    options: &[
        OptionInfo::flag("debug", false, "add `integer_motion`, the score before pooling"),
        shared::FORCE_ZERO,
        shared::FPS_WEIGHT,
        shared::BLEND_FACTOR,
        shared::BLEND_OFFSET,
        shared::MAX_VAL,
        shared::FIVE_FRAME_WINDOW,
        shared::MOVING_AVERAGE,
        shared::ADD_UV,
    ],
    keys,
    domain: |spec, format| shared::domain(format, spec.flag("motion_add_uv")),
};

fn keys(spec: &Spec, _: Format) -> Vec<Key> {
    let mut stems =
        vec!["VMAF_integer_feature_motion_sad_score", "integer_motion2", "integer_motion3"];
    if spec.flag("debug") {
        stems.push("integer_motion");
    }
    stems.into_iter().map(|stem| spec.suffixed(stem)).collect()
}
