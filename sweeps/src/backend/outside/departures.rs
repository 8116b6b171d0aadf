//! Where the reference departs from upstream libvmaf on purpose, so that a difference there is
//! not taken for a fault of a twin.

use twinproof::{Feature, Format, Layout, Spec};

pub const ODD_CHROMA: &str =
    "upstream rounds odd chroma sizes down, and the reference rounds them up";

/// What upstream does otherwise for this feature on clips of `format`, if anything.
pub fn departure(spec: &Spec, format: Format) -> Option<&'static str> {
    Some(match spec.feature() {
        _ if reads_chroma(spec, format) && has_odd_chroma(format) => ODD_CHROMA,
        Feature::Ciede if format.layout() == Layout::Yuv422 => {
            "upstream swaps the subsampling of 4:2:2 in ciede, and the reference does not"
        }
        Feature::FloatMotion if spec.flag("motion_add_scale1") && spec.flag("motion_add_uv") => {
            "upstream reads half-size chroma with the wrong stride, and the reference does not"
        }
        Feature::SpeedTemporal if spec.number("speed_prescale") > 1.0 => {
            "upstream overruns a buffer with a prescale above 1, and the reference does not"
        }
        Feature::SpeedTemporal if spec.to_string().contains("speed_max_val") => {
            "upstream ignores speed_max_val here, and the reference honours it"
        }
        _ => return None,
    })
}

/// Whether halving a side for chroma leaves a remainder.
pub fn has_odd_chroma(format: Format) -> bool {
    let (across, down) = format.layout().chroma_shifts();
    format.planes() > 1 && (format.width() % (1 << across), format.height() % (1 << down)) != (0, 0)
}

pub fn reads_chroma(spec: &Spec, format: Format) -> bool {
    format.planes() > 1
        && match spec.feature() {
            Feature::Psnr | Feature::FloatMsSsim => spec.flag("enable_chroma"),
            Feature::Motion | Feature::FloatMotion => spec.flag("motion_add_uv"),
            Feature::PsnrHvs | Feature::Ciede | Feature::Ssimulacra2 | Feature::SpeedChroma => true,
            _ => false,
        }
}
