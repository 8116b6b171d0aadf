//! The limits that most domains are made of.

use crate::Format;

/// Both sides of `plane` must reach `least`.
pub(crate) fn need_side(format: Format, plane: usize, least: usize) -> Result<(), String> {
    let (width, height) = format.plane_size(plane);
    if width.min(height) >= least {
        return Ok(());
    }
    let planes = if plane == 0 { "frames" } else { "chroma planes" };
    Err(format!("needs {planes} of at least {least}x{least}, and these are {width}x{height}"))
}

/// The format must not be 4:0:0.
pub(crate) fn need_chroma(format: Format) -> Result<(), String> {
    match format.planes() {
        1 => Err("needs chroma, and this clip is 4:0:0".to_owned()),
        _ => Ok(()),
    }
}
