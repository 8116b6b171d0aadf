//! The 9x9 low-pass filter at every second sample: binary32 products, added in binary64 in raster
//! order.
//!
//! Each input row is added to the sums of the output rows that it lies under. The filter's rows are
//! symmetric, so two such sums share each product.

use crate::cpu::Cpu;
use crate::cpu::aligned::Aligned;
use crate::cpu::doubles::Doubles;
use crate::cpu::float_ssim::picture::{Picture, Reduced};
use crate::cpu::float_ssim::tap::Tap;
use crate::cpu::level::{Isa, vectorized};
use crate::host::float_ms_ssim::{LOW_PASS, low_pass_taps};
use crate::host::float_ssim::reflect;

const RADIUS: usize = LOW_PASS / 2;
/// How many output rows one input row can lie under.
const OPEN_ROWS: usize = RADIUS + 1;
const STRIP_ROWS: usize = 32;
/// Rows of sums are padded to whole vectors of any width.
const PADDING: usize = 16;

/// The filter's top left quarter, with its middle row and column.
///
/// No product underflows. Every tap is above 2⁻¹², so if a scale's samples are multiples of u, its
/// products are zero or above 2⁻¹²·u, and the next scale's samples are multiples of 2⁻³⁵·u. From
/// u = 2⁻⁸, the fourth halving's products are above 2⁻¹²⁵.
type Taps = [[Tap; RADIUS + 1]; RADIUS + 1];

pub(super) struct Halver {
    cpu: Cpu,
    taps: Taps,
    scratch: Vec<Scratch>,
}

struct Scratch {
    /// An input row, between its reflected borders.
    row: Vec<f32>,
    /// That row's even and odd samples.
    phases: [Aligned<f64>; 2],
    /// A ring of unfinished output rows. They are all zero between strips.
    sums: [Aligned<f64>; OPEN_ROWS],
}

impl Halver {
    /// For planes up to `width` wide.
    pub fn new(cpu: &Cpu, width: usize) -> Self {
        let (taps, padded) = (low_pass_taps(), width.div_ceil(2).next_multiple_of(PADDING));
        Self {
            cpu: cpu.clone(),
            taps: std::array::from_fn(|row| std::array::from_fn(|at| Tap::new(taps[row][at]))),
            scratch: cpu.workers.scratch(|| Scratch {
                row: vec![0.0; 2 * (padded + RADIUS)],
                phases: std::array::from_fn(|_| Aligned::new(padded + RADIUS)),
                sums: std::array::from_fn(|_| Aligned::new(padded)),
            }),
        }
    }

    pub fn halve(&mut self, pair: [Picture; 2], halved: &mut Reduced) {
        (halved.width, halved.height) = (pair[0].width.div_ceil(2), pair[0].height.div_ceil(2));
        let (isa, taps, jobs) = (self.cpu.isa, &self.taps, halved.jobs(pair, STRIP_ROWS));
        self.cpu.workers.run(&mut self.scratch, jobs, |scratch, (source, first_row, output)| {
            scratch.strip(isa, taps, source, first_row, output);
        });
    }
}

impl Scratch {
    fn strip(
        &mut self,
        isa: Isa,
        taps: &Taps,
        source: Picture,
        first_row: usize,
        output: &mut [f32],
    ) {
        let width = source.width.div_ceil(2);
        let (rows, padded) = (output.len() / width, width.next_multiple_of(PADDING));
        for line in 0..2 * (rows - 1) + LOW_PASS {
            let y = reflect((2 * first_row + line) as isize - RADIUS as isize, source.height);
            vectorized!(isa, _ => self.load_phases(source, y, padded));
            // The strip's output row that has this line under the filter's row `tap_row`.
            let row_at = |tap_row| line.checked_sub(tap_row).map(|d| d / 2).filter(|&r| r < rows);
            for tap_row in (line % 2..=RADIUS).step_by(2) {
                let (taps, phases) = (&taps[tap_row], &self.phases);
                let slots = [tap_row, LOW_PASS - 1 - tap_row]
                    .map(|tap_row| row_at(tap_row).map(|row| row % OPEN_ROWS));
                match slots {
                    [Some(a), Some(b)] if a != b => {
                        let [a, b] = self.sums.get_disjoint_mut([a, b]).expect("distinct slots");
                        vectorized!(isa, doubles: simd => add_line(simd, taps, phases, [&mut a[..padded], &mut b[..padded]]));
                    }
                    [Some(slot), _] | [_, Some(slot)] => {
                        vectorized!(isa, doubles: simd => add_line(simd, taps, phases, [&mut self.sums[slot][..padded]]));
                    }
                    [None, None] => {}
                }
            }
            if let Some(row) = row_at(LOW_PASS - 1).filter(|_| line % 2 == 0) {
                let sums = &mut self.sums[row % OPEN_ROWS][..padded];
                vectorized!(isa, _ => for (value, sum) in output[row * width..][..width].iter_mut().zip(&mut *sums) {
                    *value = std::mem::take(sum) as f32;
                });
                sums[width..].fill(0.0);
            }
        }
    }

    #[inline(always)]
    fn load_phases(&mut self, source: Picture, y: usize, padded: usize) {
        source.read(0, y, &mut self.row[RADIUS..][..source.width]);
        let end = RADIUS + source.width;
        for distance in 0..RADIUS {
            self.row[RADIUS - 1 - distance] = self.row[RADIUS + distance];
            self.row[end + distance] = self.row[end - 1 - distance];
        }
        let [even, odd] = &mut self.phases;
        let pairs = self.row[..2 * (padded + RADIUS)].as_chunks::<2>().0;
        for ((pair, even), odd) in pairs.iter().zip(&mut **even).zip(&mut **odd) {
            (*even, *odd) = (pair[0].into(), pair[1].into());
        }
    }
}

/// Adds the products of one filter row and one input row to each row of `sums`.
#[inline(always)]
fn add_line<S: Doubles, const ROWS: usize>(
    simd: S,
    taps: &[Tap; RADIUS + 1],
    phases: &[Aligned<f64>; 2],
    mut sums: [&mut [f64]; ROWS],
) {
    // Two vectors at a time, since each sum is one long chain of additions.
    let (lanes, taps) = (S::LANES, *taps);
    let (even, odd) = (&phases[0][..], &phases[1][..]);
    for start in (0..sums[0].len()).step_by(2 * lanes) {
        let phases = [&even[start..][..2 * lanes + RADIUS], &odd[start..][..2 * lanes + RADIUS]];
        let mut running = [[simd.splat(0.0); 2]; ROWS];
        for (running, sums) in running.iter_mut().zip(&sums) {
            let (low, high) = sums[start..][..2 * lanes].split_at(lanes);
            *running = [simd.load(low), simd.load(high)];
        }
        for column in 0..LOW_PASS {
            let tap = taps[column.min(LOW_PASS - 1 - column)];
            for half in 0..2 {
                let samples = &phases[column % 2][half * lanes + column / 2..][..lanes];
                let product = tap.times(simd, simd.load(samples));
                for running in &mut running {
                    running[half] = simd.sum(running[half], product);
                }
            }
        }
        for (running, sums) in running.iter().zip(&mut sums) {
            let (low, high) = sums[start..][..2 * lanes].split_at_mut(lanes);
            simd.store(running[0], low);
            simd.store(running[1], high);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_tap_is_small_enough_to_underflow() {
        assert!(low_pass_taps().as_flattened().iter().all(|tap| tap.abs() > 1.0 / 4096.0));
    }
}
