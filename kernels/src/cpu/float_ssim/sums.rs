//! The sequential binary64 sums of a tile's row of terms, a segment at a time.
//!
//! While a sum stays in one binade, a segment's terms move its bit pattern by a count that depends
//! only on them and, through ties, on the pattern's parity. So they move it as they move a value in
//! mid-binade of the same parity. Those two trials run for all of a row's segments at once. A segment
//! that might leave the binade is added term by term.

use crate::cpu::doubles::Doubles;
use crate::host::float_ssim::Sums;

pub const MAX_LANES: usize = 8;

const BINADE_VALUES: u64 = 1 << 52;

/// Luminance, contrast and structure. Each holds a segment for each lane, interleaved.
pub type Terms<'a> = (&'a [f64], &'a [f64], &'a [f32]);

struct Trials {
    middle: f64,
    /// From an even and from an odd start.
    ends: [[f64; MAX_LANES]; 2],
    /// The totals of the terms' magnitudes.
    sizes: [f64; MAX_LANES],
}

impl Trials {
    #[inline(always)]
    fn near(sum: f64) -> Self {
        let middle = sum.to_bits() / BINADE_VALUES * BINADE_VALUES + BINADE_VALUES / 2;
        let ends = [[f64::from_bits(middle); MAX_LANES], [f64::from_bits(middle + 1); MAX_LANES]];
        Self { middle: f64::from_bits(middle), ends, sizes: [0.0; MAX_LANES] }
    }

    #[inline(always)]
    fn add(&mut self, step: &[impl Copy + Into<f64>]) {
        for (lane, &term) in step.iter().enumerate() {
            let term = term.into();
            self.ends[0][lane] += term;
            self.ends[1][lane] += term;
            self.sizes[lane] += term.abs();
        }
    }

    /// `sum` after the segment of `lane`, if that is proved.
    #[inline(always)]
    fn pass(&self, lane: usize, sum: f64) -> Option<f64> {
        // A rounded step is at most twice its term. The binade reaches a third of its middle each
        // way, and the rest of that covers the rounding here.
        let stays = (sum - self.middle).abs() + 2.0 * self.sizes[lane] < 0.3333 * self.middle.abs();
        let parity = sum.to_bits() % 2;
        let moved =
            self.ends[parity as usize][lane].to_bits().wrapping_sub(self.middle.to_bits() + parity);
        stays.then_some(f64::from_bits(sum.to_bits().wrapping_add(moved)))
    }
}

/// Adds the first `count` windows' terms, without their product.
#[inline(always)]
pub fn add_segments<S: Doubles>(_: S, sums: &mut Sums, (l, c, s): Terms<'_>, count: usize) {
    let (lanes, segment) = (S::LANES, l.len() / S::LANES);
    let mut trials =
        [Trials::near(sums.luminance), Trials::near(sums.contrast), Trials::near(sums.structure)];
    for ((l, c), s) in l.chunks_exact(lanes).zip(c.chunks_exact(lanes)).zip(s.chunks_exact(lanes)) {
        trials[0].add(l);
        trials[1].add(c);
        trials[2].add(s);
    }
    for lane in 0..count.div_ceil(segment) {
        let windows = segment.min(count - lane * segment);
        if windows == segment
            && let Some(luminance) = trials[0].pass(lane, sums.luminance)
            && let Some(contrast) = trials[1].pass(lane, sums.contrast)
            && let Some(structure) = trials[2].pass(lane, sums.structure)
        {
            *sums = Sums { luminance, contrast, structure, ..*sums };
            continue;
        }
        for at in (lane..).step_by(lanes).take(windows) {
            sums.add_terms(l[at], c[at], s[at]);
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::Level;
    use crate::cpu::level::{Isa, vectorized};

    const SEGMENT: usize = 5;

    /// The sums by trials, and by the plain loop.
    #[inline(always)]
    fn both_ways<S: Doubles>(simd: S, start: f64, all: &[f64], short: usize) -> [[u64; 3]; 2] {
        let l = &all[..SEGMENT * S::LANES];
        let c: Vec<f64> = l.iter().rev().copied().collect();
        let s: Vec<f32> = l.iter().map(|&term| term as f32).collect();
        let mut sums = [Sums { luminance: start, contrast: start, structure: start, ssim: 0.0 }; 2];
        add_segments(simd, &mut sums[0], (l, &c, &s), l.len() - short);
        for at in (0..l.len() - short).map(|x| x % SEGMENT * S::LANES + x / SEGMENT) {
            sums[1].add_terms(l[at], c[at], s[at]);
        }
        sums.map(|sums| [sums.luminance, sums.contrast, sums.structure].map(f64::to_bits))
    }

    proptest! {
        #![proptest_config(ProptestConfig { failure_persistence: None, rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        /// Terms are multiples of a quarter of an ulp near 1, so many tie, and large ones cross.
        #[test]
        fn segments_add_up_as_the_loop_does(
            start in prop_oneof![Just(0.0), -2.0..2.0, Just(1.0 + 9.0 * f64::EPSILON)],
            bits in 2..54,
            units in prop::collection::vec(-1.0..1.0_f64, SEGMENT * MAX_LANES),
            short in 0..SEGMENT + 2,
        ) {
            let terms: Vec<_> = units.iter().map(|unit| (unit * 2f64.powi(bits)).round() * f64::EPSILON / 4.0).collect();
            for isa in Level::ALL.iter().copied().filter_map(Isa::detect) {
                let [found, expected] = vectorized!(isa, doubles: simd => both_ways(simd, start, &terms, short));
                prop_assert_eq!(found, expected, "{:?}", isa);
            }
        }
    }
}
