//! A row of any plane at luma resolution, for the features that work on whole colours.

use twinproof::{Frame, Sample};

use super::level::{Isa, vectorized};

/// Starts `out` with the samples of `plane` that cover each pixel of luma row `y`.
pub(super) fn load_full_row(isa: Isa, frame: &Frame, plane: usize, y: usize, out: &mut [f32]) {
    let format = frame.format();
    let (across, down) = if plane == 0 { (0, 0) } else { format.layout().chroma_shifts() };
    let (y, doubled, out) = (y >> down, across == 1, &mut out[..format.width()]);
    vectorized!(isa, _ => match format.depth() {
        8 => spread(frame.plane::<u8>(plane).row(y), doubled, out),
        _ => spread(frame.plane::<u16>(plane).row(y), doubled, out),
    });
}

#[inline(always)]
fn spread<T: Sample>(row: &[T], doubled: bool, out: &mut [f32]) {
    if !doubled {
        for (out, &sample) in out.iter_mut().zip(row) {
            *out = f32::from(sample.into());
        }
        return;
    }
    let (pairs, odd) = out.as_chunks_mut::<2>();
    for (pair, &sample) in pairs.iter_mut().zip(row) {
        *pair = [f32::from(sample.into()); 2];
    }
    odd.fill(f32::from(row[row.len() - 1].into()));
}
