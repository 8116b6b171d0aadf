//! The antialias filter, evaluated only at the rows and columns that the decimation keeps.

use crate::cpu::level::{Isa, vectorized};
use crate::cpu::separable::{Resampler, Rows, add_scaled};
use crate::host::gaussian::mirror;
use crate::host::speed::{DECIMATION, Parameters};

pub struct Decimator {
    resampler: Option<Resampler>,
    row: Vec<f32>,
    /// One row of the vertical pass, with a mirrored margin at each end.
    column_sums: Vec<f32>,
}

impl Decimator {
    pub fn new(parameters: &Parameters, source_width: usize) -> Self {
        let (prescale, width) = (parameters.prescale.as_ref(), parameters.scaled_size.0);
        Self {
            resampler: prescale.map(|prescale| Resampler::new(prescale, source_width)),
            row: vec![0.0; width],
            column_sums: vec![0.0; width + parameters.antialias.len() - 1],
        }
    }

    pub fn run(&mut self, isa: Isa, parameters: &Parameters, source: &dyn Rows, out: &mut [f32]) {
        let (taps, width) = (&parameters.antialias, parameters.scaled_size.0);
        let (margin, sums) = (taps.len() / 2, &mut self.column_sums[..]);
        self.resampler.iter_mut().for_each(Resampler::restart);
        for (kept, out) in out.chunks_exact_mut(parameters.decimated_size().0).enumerate() {
            sums.fill(0.0);
            for (&tap, y) in taps.iter().zip(window_rows(parameters, kept)) {
                match self.resampler.as_mut().zip(parameters.prescale.as_ref()) {
                    Some((resampler, prescale)) => {
                        resampler.row(isa, prescale, source, y, &mut self.row)
                    }
                    None => source.read(isa, 0, y, &mut self.row),
                }
                vectorized!(isa, _ => add_scaled(&self.row, tap, &mut sums[margin..]));
            }
            for x in (0..margin).chain(margin + width..sums.len()) {
                sums[x] = sums[margin + mirror(x as isize - margin as isize, width)];
            }
            out.fill(0.0);
            for (index, tap) in taps.iter().enumerate() {
                let kept_sums = sums[index..].iter().step_by(DECIMATION);
                out.iter_mut().zip(kept_sums).for_each(|(out, sum)| *out += tap * sum);
            }
        }
    }
}

/// The scaled image's rows under the window of decimated row `kept`.
fn window_rows(parameters: &Parameters, kept: usize) -> impl Iterator<Item = usize> {
    let (centre, radius) =
        ((kept * DECIMATION) as isize, (parameters.antialias.len() / 2) as isize);
    (centre - radius..=centre + radius).map(|y| mirror(y, parameters.scaled_size.1))
}

/// The rows of the source that the decimation reads, in order.
pub fn rows_read(parameters: &Parameters) -> Vec<usize> {
    let scaled = (0..parameters.decimated_size().1).flat_map(|kept| window_rows(parameters, kept));
    let mut rows: Vec<_> = match &parameters.prescale {
        None => scaled.collect(),
        Some(prescale) => {
            let sources = |y| prescale.rows.sources.iter().skip(y).step_by(prescale.rows.length);
            scaled.flat_map(sources).map(|&y| y as usize).collect()
        }
    };
    rows.sort_unstable();
    rows.dedup();
    rows
}
