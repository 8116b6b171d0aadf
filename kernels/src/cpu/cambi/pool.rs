//! The sum of a scale's largest values, without moving most of them.
//!
//! A sample brackets the smallest value that is pooled. One pass then sums the values above the
//! bracket and sets aside those inside it, among which the rest are selected. The sample only
//! affects the time: a bracket that misses is replaced by one that holds everything.

use std::ops::Range;

use fearless_simd::prelude::*;

use super::contrast::Sparse;
use super::find::Plane;
use super::layer::MAX_LANES;
use crate::cpu::Cpu;
use crate::cpu::level::vectorized;
use crate::host::cambi::sum_is_exact;

const SAMPLES: usize = 4096;
/// Four standard deviations of a rank in the sample, at the widest.
const RANK_MARGIN: usize = 2 * SAMPLES.isqrt();

/// Every value that is not 0 is at least this.
const LEAST_VALUE: f32 = 0.5;

/// A strip of a scale, and what the pass found in it.
pub struct Part {
    pub rows: Range<usize>,
    pub sparse: Sparse,
    above_count: usize,
    above_sum: f64,
    inside: Vec<f32>,
}

impl Part {
    pub fn new(rows: Range<usize>, stride: usize) -> Self {
        let room = rows.len() * stride;
        let (sparse, inside) = (Sparse::new(room), Vec::with_capacity(room + MAX_LANES));
        Self { rows, sparse, above_count: 0, above_sum: 0.0, inside }
    }

    #[inline(always)]
    fn split<S: Simd>(&mut self, simd: S, [low, high]: [f32; 2]) {
        let (zero, mut sums) = (S::f32s::splat(simd, 0.0), [S::f64s::splat(simd, 0.0); 2]);
        let mut counts = S::i32s::splat(simd, 0);
        self.inside.clear();
        for values in self.sparse.values.chunks_exact(S::f32s::LEN) {
            let values = S::f32s::from_slice(simd, values);
            let above = values.simd_gt(high);
            let (first, second) = above.select(values, zero).widen();
            sums = [sums[0] + first, sums[1] + second];
            counts -= above.to_vector();
            let inside = values.simd_ge(low) & !above;
            if inside.any_true() {
                let kept = self.inside.len() + inside.to_bitmask().count_ones() as usize;
                self.inside.extend_from_slice(values.compress(inside).as_slice());
                self.inside.truncate(kept);
            }
        }
        self.above_count = counts.reduce_sum() as usize;
        self.above_sum = (sums[0] + sums[1]).reduce_sum();
    }
}

pub struct Pool {
    /// The sample, or the values inside the bracket.
    values: Vec<f32>,
    plane: Plane,
    idle: Vec<()>,
}

impl Pool {
    pub fn new(cpu: &Cpu, largest_area: usize) -> Self {
        Self {
            // A sample may take every stored value of a small plane, padding too.
            values: Vec::with_capacity(largest_area + 2 * SAMPLES),
            plane: Plane::new(largest_area),
            idle: cpu.workers.scratch(|| ()),
        }
    }

    /// The reference's sum of the `count` largest values of a plane of `area`.
    pub fn top_sum(&mut self, cpu: &Cpu, parts: &mut [Part], area: usize, count: usize) -> f64 {
        let (sum, least) = match parts.iter().map(|part| part.sparse.nonzero).sum() {
            0 => return 0.0,
            nonzero if nonzero <= count => {
                (self.split(cpu, parts, [LEAST_VALUE, 0.0]).1, LEAST_VALUE)
            }
            _ => {
                let bracket = self.bracket(parts, count);
                self.select(cpu, parts, bracket, count)
                    .or_else(|| self.select(cpu, parts, [LEAST_VALUE, f32::INFINITY], count))
                    .expect("more values are above 0 than are pooled")
            }
        };
        if sum_is_exact(sum, least) {
            return sum;
        }
        vectorized!(cpu.isa, simd => {
            for part in parts.iter() {
                self.plane.write(simd, &part.sparse);
            }
            self.plane.take_top_sum(simd, area, count)
        })
    }

    fn bracket(&mut self, parts: &[Part], count: usize) -> [f32; 2] {
        let stored: usize = parts.iter().map(|part| part.sparse.values.len()).sum();
        // An odd step visits every lane.
        let step = (stored / SAMPLES) | 1;
        self.values.clear();
        for part in parts {
            self.values.extend(part.sparse.values.iter().step_by(step));
        }
        let rank = count / step;
        let low = descending_nth(&mut self.values, rank + RANK_MARGIN).unwrap_or(0.0);
        let high = rank.checked_sub(RANK_MARGIN).and_then(|n| descending_nth(&mut self.values, n));
        [low.max(LEAST_VALUE), high.unwrap_or(f32::INFINITY)]
    }

    /// The count and the sum of the values above the bracket.
    fn split(&mut self, cpu: &Cpu, parts: &mut [Part], bracket: [f32; 2]) -> (usize, f64) {
        cpu.workers.run(&mut self.idle, parts.iter_mut(), |(), part| {
            vectorized!(cpu.isa, simd => part.split(simd, bracket));
        });
        let count = parts.iter().map(|part| part.above_count).sum();
        (count, parts.iter().map(|part| part.above_sum).sum())
    }

    /// The sum of the `count` largest values and the least of them, if that is in the bracket.
    fn select(
        &mut self,
        cpu: &Cpu,
        parts: &mut [Part],
        bracket: [f32; 2],
        count: usize,
    ) -> Option<(f64, f32)> {
        let (above_count, above_sum) = self.split(cpu, parts, bracket);
        let last = count.checked_sub(above_count + 1)?;
        self.values.clear();
        parts.iter().for_each(|part| self.values.extend_from_slice(&part.inside));
        let least = descending_nth(&mut self.values, last)?;
        let inside_sum: f64 = self.values[..=last].iter().map(|&value| f64::from(value)).sum();
        Some((above_sum + inside_sum, least))
    }
}

/// The value with `n` larger or equal ones, which are moved before it. None may be negative.
fn descending_nth(values: &mut [f32], n: usize) -> Option<f32> {
    (n < values.len()).then(|| *values.select_nth_unstable_by_key(n, |value| !value.to_bits()).1)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lanes<S: Simd>(_: S) -> usize {
        S::i16s::LEN
    }

    fn top_sum(values: &[f32], count: usize) -> f64 {
        let cpu = Cpu::best().unwrap();
        let mut part = Part::new(0..1, values.len());
        let lanes = vectorized!(cpu.isa, simd => lanes(simd));
        part.sparse.positions.extend((0..values.len() as u32).step_by(lanes));
        part.sparse.values.extend(values);
        part.sparse.nonzero = values.len();
        Pool::new(&cpu, values.len()).top_sum(&cpu, &mut [part], values.len(), count)
    }

    #[test]
    fn a_sample_that_misleads_changes_nothing() {
        // The sample takes every third value.
        for (sampled, rest, expected) in [(1.0, 2.0, 2 * SAMPLES), (2.0, 1.0, 3 * SAMPLES / 2)] {
            let values = [sampled, rest, rest].repeat(SAMPLES);
            assert_eq!(top_sum(&values, 2 * SAMPLES), 2.0 * expected as f64);
        }
    }

    #[test]
    fn a_sum_past_the_limit_rounds_in_the_references_order() {
        let small = 0.5f32.next_up();
        let mut values = vec![small; 1 << 17];
        values[..1 << 16].fill(8192.0);
        // After 2²⁹, each small term loses its last bit.
        assert_eq!(top_sum(&values, values.len()), f64::from((1 << 29) + (1 << 15)));
    }
}
