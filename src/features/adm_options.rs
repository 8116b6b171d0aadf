//! The options and the outputs that `adm` and `float_adm` share.

use crate::Spec;
use crate::catalogue::OptionInfo;

pub const DEBUG: OptionInfo =
    OptionInfo::flag("debug", false, "add the numerators and denominators");

pub const GAIN_LIMIT: OptionInfo = OptionInfo::number(
    "adm_enhn_gain_limit",
    100.0,
    [1.0, 100.0],
    "1.2",
    "the most contrast gain that counts as restored detail; 1 allows none",
)
.with_suffix("egl");

pub const VIEW_DISTANCE: OptionInfo = OptionInfo::number(
    "adm_norm_view_dist",
    3.0,
    [0.75, 24.0],
    "5",
    "the viewing distance, in display heights",
)
.with_suffix("nvd");

/// The two features give this different suffixes.
pub const DISPLAY_HEIGHT: OptionInfo = OptionInfo::integer(
    "adm_ref_display_height",
    1080,
    [1, 4320],
    "2160",
    "the display's height, in pixels",
);

pub const CSF_SCALE: OptionInfo = OptionInfo::number(
    "adm_csf_scale",
    1.0,
    [0.0, 50.0],
    "0.003",
    "with adm_csf_mode=1, multiply the horizontal and vertical sensitivities by this",
)
.with_suffix("scf");

pub const CSF_DIAGONAL_SCALE: OptionInfo = OptionInfo::number(
    "adm_csf_diag_scale",
    1.0,
    [0.0, 50.0],
    "0.0015",
    "with adm_csf_mode=1, multiply the diagonal sensitivity by this",
)
.with_suffix("scfd");

pub const NOISE_WEIGHT: OptionInfo = OptionInfo::number(
    "adm_noise_weight",
    0.03125,
    [0.0, 1500.0],
    "0.02",
    "the energy per coefficient of the floor under each band",
)
.with_suffix("nw");

pub const DLM_WEIGHT: OptionInfo = OptionInfo::number(
    "adm_dlm_weight",
    0.5,
    [0.0, 1.0],
    "0.7",
    "detail loss's share of adm3; additive impairment has the rest",
)
.with_suffix("dlmw");

pub const MIN_VAL: OptionInfo =
    OptionInfo::number("adm_min_val", 0.0, [0.0, 1.0], "0.99", "raise adm3 to at least this")
        .with_suffix("min");

pub const SKIP_SCALE0: OptionInfo =
    OptionInfo::flag("adm_skip_scale0", false, "leave out the finest scale").with_suffix("ssz");

/// The outputs' names, without `adm`'s prefix or any suffix.
pub fn stems(spec: &Spec) -> Vec<String> {
    let mut stems = Vec::from(["adm2", "aim", "adm3"].map(String::from));
    stems.extend((0..4).map(|scale| format!("adm_scale{scale}")));
    if spec.flag("debug") {
        stems.extend(["adm", "adm_num", "adm_den"].map(String::from));
        for scale in 0..4 {
            stems.extend(["num", "den"].map(|part| format!("adm_{part}_scale{scale}")));
        }
    }
    stems
}
