//! The kernel scale and the prescale, which `float_vif` and the SpEED features share.

use crate::catalogue::OptionInfo;
use crate::{Format, Spec};

/// libvmaf accepts a kernel scale only within 0.001 of one of these.
const KERNEL_SCALES: [f32; 21] = [
    1.0 / 2.25,
    0.5,
    2.0 / 3.0,
    0.711111,
    0.74074,
    1.0,
    1.06667,
    1.111111,
    3.5 / 3.0,
    1.25,
    4.0 / 3.0,
    4.25 / 3.0,
    1.4746,
    1.5,
    1.54,
    1.6,
    5.0 / 3.0,
    2.0,
    2.4,
    3.0,
    360.0 / 97.0,
];

pub const fn kernel_scale_option(name: &'static str) -> OptionInfo {
    let help = "widen the Gaussian windows by this factor, one of 21 that libvmaf lists";
    OptionInfo::number(name, 1.0, [0.1, 4.0], "1.5", help).with_suffix("ks")
}

pub const fn prescale_option(name: &'static str, example: &'static str) -> OptionInfo {
    OptionInfo::number(name, 1.0, [0.1, 4.0], example, "resize both sides by this factor first")
        .with_suffix("ps")
}

pub const fn method_option(name: &'static str) -> OptionInfo {
    let methods = &["nearest", "bilinear", "bicubic", "lanczos4"];
    OptionInfo::choice(name, methods, "how the prescale interpolates")
}

/// The value of the kernel scale `option`, if libvmaf lists it.
pub fn listed_kernel_scale(spec: &Spec, option: &str) -> Result<f32, String> {
    let scale = spec.number(option) as f32;
    if KERNEL_SCALES.iter().any(|listed| f64::from((scale - listed).abs()) < 1e-3) {
        return Ok(scale);
    }
    let listed = KERNEL_SCALES.map(|listed| ((listed * 1e4).round() / 1e4).to_string());
    Err(format!("needs a `{option}` within 0.001 of one of {}", listed.join(", ")))
}

/// The size of `plane` after a prescale by `factor`, if both sides then reach `least`.
pub fn prescaled_size(
    format: Format,
    plane: usize,
    factor: f64,
    least: usize,
) -> Result<(usize, usize), String> {
    let (width, height) = format.plane_size(plane);
    let [width, height] = [width, height].map(|side| (side as f64 * factor + 0.5) as usize);
    let limit = if width.min(height) < least {
        format!("at least {least}x{least}")
    } else if width.max(height) > Format::MAX_SIDE {
        format!("at most {0}x{0}", Format::MAX_SIDE)
    } else {
        return Ok((width, height));
    };
    let planes = if plane == 0 { "frames" } else { "chroma planes" };
    let when = if factor == 1.0 { "" } else { " after the prescale" };
    Err(format!("needs {planes} of {limit}{when}, and these are {width}x{height}"))
}
