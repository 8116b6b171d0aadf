//! The census of a function with too many inputs to try: random ones, then ones near the worst.

use rayon::prelude::*;
use twinproof::{Result, Values};

use super::truth::Truth;
use super::{Function, Routine, Tally, Worst, call};
use crate::number::Precision;

/// The least and greatest value of each argument.
pub type Region = [[f64; 2]; 2];

/// The relative distances from the worst arguments at which the later rounds look.
const NEIGHBOURHOODS: [f64; 4] = [1e-1, 1e-2, 1e-3, 1e-4];

/// A search, which its seed makes repeatable.
pub struct Search<'a> {
    /// The function.
    pub function: Function,
    /// Where to look. There is at least one, and their ends are finite.
    pub regions: &'a [Region],
    /// How many inputs to try: half of them across the regions, and half near the largest errors.
    pub inputs: usize,
    /// The seed of the inputs.
    pub seed: u64,
}

impl Search<'_> {
    /// Tries each routine on the same inputs.
    pub fn binary32(&self, routines: &[Routine<f32>]) -> Result<Vec<Tally>> {
        self.run(routines)
    }

    /// Tries each routine on the same inputs.
    pub fn binary64(&self, routines: &[Routine<f64>]) -> Result<Vec<Tally>> {
        self.run(routines)
    }

    fn run<P: Precision>(&self, routines: &[Routine<P>]) -> Result<Vec<Tally>> {
        let mut tallies = vec![Tally::default(); routines.len()];
        let mut random = Random(self.seed);
        let later = self.inputs / 2 / NEIGHBOURHOODS.len();
        let first = self.inputs - later * NEIGHBOURHOODS.len();
        self.round(self.regions, first, &mut random, routines, &mut tallies)?;
        for distance in NEIGHBOURHOODS {
            let worst = tallies.iter().flat_map(|tally| tally.worst);
            let regions: Vec<_> =
                worst.map(|worst| self.around::<P>(worst.arguments, distance)).collect();
            self.round(&regions, later, &mut random, routines, &mut tallies)?;
        }
        Ok(tallies)
    }

    /// The neighbourhood of `point`, inside the first region that holds it.
    fn around<P: Precision>(&self, point: [f64; 2], distance: f64) -> Region {
        let rounded = |region: &Region| region.map(|ends| ends.map(|end| P::from_f64(end).into()));
        let holds = |region: &Region| {
            region.iter().zip(point).all(|(ends, x)| ends[0] <= x && x <= ends[1])
        };
        let home = self.regions.iter().map(rounded).find(holds).unwrap_or(point.map(|x| [x; 2]));
        [0, 1].map(|axis| {
            let (x, [least, greatest]) = (point[axis], home[axis]);
            [(x - x.abs() * distance).max(least), (x + x.abs() * distance).min(greatest)]
        })
    }

    fn round<P: Precision>(
        &self,
        regions: &[Region],
        count: usize,
        random: &mut Random,
        routines: &[Routine<P>],
        tallies: &mut [Tally],
    ) -> Result<()> {
        const BATCH: usize = 1 << 16;
        let mut regions = regions.iter().cycle();
        let mut results = Vec::new();
        for start in (0..count).step_by(BATCH) {
            let points = regions.by_ref().take(BATCH.min(count - start));
            let points =
                points.map(|region| region.map(|ends| P::from_f64(random.between::<P>(ends))));
            let (x, y): (Vec<P>, Vec<P>) = points.map(|[x, y]| (x, y)).unzip();
            let arguments = |k: usize| [x[k].into(), y[k].into()];
            let truths: Vec<_> = (0..x.len())
                .into_par_iter()
                .map(|k| Truth::new(self.function, arguments(k)))
                .collect();
            let y = if self.function.is_binary() { &y[..] } else { &[] };
            for (routine, tally) in routines.iter().zip(&mut *tallies) {
                call(routine, self.function, [&x, y], &mut results)?;
                tally.inputs += x.len() as u64;
                for (k, (truth, &result)) in truths.iter().zip(&results).enumerate() {
                    let result = result.into();
                    let error =
                        Worst { ulps: truth.error::<P>(result), arguments: arguments(k), result };
                    match Values::same_bits(truth.rounded::<P>(), result) {
                        true => tally.note(error),
                        false => tally.note_misrounded(error),
                    }
                }
            }
        }
        Ok(())
    }
}

/// SplitMix64.
struct Random(u64);

impl Random {
    fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ (mixed >> 31)
    }

    /// Uniform in value half of the time, and otherwise over the binades that `P` has there.
    fn between<P: Precision>(&mut self, [least, greatest]: [f64; 2]) -> f64 {
        let choice = self.next();
        let fraction = (self.next() >> 11) as f64 * f64::UNIT;
        let uniform = least * (1.0 - fraction) + greatest * fraction;
        let value = if choice & 1 == 0 {
            uniform
        } else {
            let smallest =
                if P::IS_BINARY32 { f32::from_bits(1).into() } else { f64::from_bits(1) };
            let [near, far] = if uniform < 0.0 { [-greatest, -least] } else { [least, greatest] };
            let [near, far] = [near, far].map(|end| end.max(smallest).to_bits());
            f64::from_bits(near + self.next() % (far - near + 1)).copysign(uniform)
        };
        value.clamp(least, greatest)
    }
}
