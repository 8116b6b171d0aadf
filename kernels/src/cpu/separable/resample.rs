//! The prescale, a row at a time. Lanes are output columns, so each sample keeps its taps' order.

use super::Rows;
use crate::cpu::level::{Isa, vectorized};
use crate::host::prescale::{Method, Prescale};

/// One thread's scratch space. It keeps the source rows that it last read, already gathered for
/// each column tap, as neighbouring output rows share most of theirs.
pub struct Resampler {
    source_row: Vec<f32>,
    /// Source row y goes to slot y mod the tap count.
    slots: Vec<Gathered>,
    weight_sums: Vec<f32>,
}

#[derive(Clone)]
struct Gathered {
    y: Option<usize>,
    /// In the order of the column tables.
    samples: Vec<f32>,
}

impl Resampler {
    pub fn new(prescale: &Prescale, source_width: usize) -> Self {
        let slot = Gathered { y: None, samples: vec![0.0; prescale.columns.sources.len()] };
        Self {
            source_row: vec![0.0; source_width],
            slots: vec![slot; prescale.method.taps()],
            weight_sums: vec![0.0; prescale.columns.length],
        }
    }

    /// Forgets the kept rows. This must precede the first row of each source.
    pub fn restart(&mut self) {
        self.slots.iter_mut().for_each(|slot| slot.y = None);
    }

    /// Fills `out` with row `y` of the prescaled `source`.
    pub fn row(
        &mut self,
        isa: Isa,
        prescale: &Prescale,
        source: &dyn Rows,
        y: usize,
        out: &mut [f32],
    ) {
        let (taps, columns) = (prescale.method.taps(), &prescale.columns);
        let normalised = prescale.method == Method::Lanczos4;
        // A bilinear sum starts from its first term, and −0 is the zero that changes no term.
        out.fill(if prescale.method == Method::Bilinear { -0.0 } else { 0.0 });
        if normalised {
            self.weight_sums.fill(0.0);
        }
        for row_tap in 0..taps {
            let (sources, weights) = prescale.rows.tap(row_tap);
            let (source_y, row_weight) = (sources[y] as usize, weights[y]);
            let slot = &mut self.slots[source_y % taps];
            if slot.y.replace(source_y) != Some(source_y) {
                source.read(isa, 0, source_y, &mut self.source_row);
                gather(&self.source_row, &columns.sources, &mut slot.samples);
            }
            for (tap, samples) in slot.samples.chunks_exact(columns.length).enumerate() {
                let weights = columns.tap(tap).1;
                vectorized!(isa, _ => add_tap(samples, weights, row_weight, out));
                if normalised {
                    vectorized!(isa, _ => super::add_scaled(weights, row_weight, &mut self.weight_sums));
                }
            }
        }
        if normalised {
            out.iter_mut().zip(&self.weight_sums).for_each(|(value, sum)| *value /= sum);
        }
    }
}

fn gather(row: &[f32], sources: &[u32], samples: &mut [f32]) {
    samples.iter_mut().zip(sources).for_each(|(sample, &x)| *sample = row[x as usize]);
}

#[inline(always)]
fn add_tap(samples: &[f32], weights: &[f32], row_weight: f32, sums: &mut [f32]) {
    for ((sum, sample), weight) in sums.iter_mut().zip(samples).zip(weights) {
        *sum += sample * (weight * row_weight);
    }
}
