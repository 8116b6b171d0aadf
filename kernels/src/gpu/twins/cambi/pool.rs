//! The sum of each scale's largest values: in integers, or by [`Finder`] if the reference's rounds.

use bytemuck::{Pod, Zeroable};
use twinproof::Result;

use super::find::Finder;
use super::pyramid::{Pyramid, Scale};
use crate::gpu::toolkit::{Buffer, Context, Element, Kernel, Program};
use crate::gpu::twin::{Results, Step};
use crate::host::cambi::{SCALES, sum_is_exact};

/// As in `pool.h`.
const DIGIT_BITS: usize = 9;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Selection {
    whole: u64,
    fraction: u64,
    key: u32,
    least: f32,
    above: u32,
    equal: u32,
    next_complement: u32,
    padding: u32,
}

impl Element for Selection {
    const NAME: &'static str = "Selection";
}

impl Selection {
    /// The sum, if no order rounds it. Each part is a multiple of the least term's last place.
    fn exact_sum(&self) -> Option<f64> {
        let above = self.whole as f64 + self.fraction as f64 / f64::from(1 << 24);
        let sum = above + f64::from(self.equal) * f64::from(self.least);
        // Where zeros are pooled, no value need be as small as `least`.
        let is_below_all = self.equal == 0 && self.above > 0;
        let least = if is_below_all { f32::from_bits(!self.next_complement) } else { self.least };
        sum_is_exact(sum, least).then_some(sum)
    }
}

pub struct Pool {
    context: Context,
    count_digits: Kernel,
    choose_digit: Kernel,
    add_above: Kernel,
    digit_counts: Buffer<u32>,
    selections: Buffer<Selection>,
    /// Made when a sum first passes its limit, which few clips do.
    finder: Option<Finder>,
}

impl Pool {
    pub fn new(context: &Context, program: &Program) -> Result<Self> {
        Ok(Self {
            context: context.clone(),
            count_digits: program.kernel("count_digits")?,
            choose_digit: program.kernel("choose_digit")?,
            add_above: program.kernel("add_above")?,
            digit_counts: context.zeros(SCALES << DIGIT_BITS)?,
            selections: context.zeros(SCALES)?,
            finder: None,
        })
    }

    pub fn enqueue(
        &self,
        step: &mut Step<'_>,
        pyramid: &Pyramid,
        values: &Buffer<f32>,
    ) -> Result<()> {
        let Self { digit_counts, selections, .. } = self;
        let (scales, extent) = (&pyramid.table, [pyramid.scales[0].range().len(), 1, SCALES]);
        selections.clear()?;
        for shift in [2 * DIGIT_BITS, DIGIT_BITS, 0] {
            self.count_digits
                .launch(extent, &[values, scales, selections, &shift, digit_counts])?;
            self.choose_digit
                .launch([1, 1, SCALES], &[scales, &shift, digit_counts, selections])?;
        }
        self.add_above.launch(extent, &[values, scales, selections])?;
        step.read_back(selections)
    }

    /// The sums of the frame whose `values` these still are. It may reorder them.
    pub fn collect(
        &mut self,
        results: &mut Results<'_>,
        scales: &[Scale; SCALES],
        values: &Buffer<f32>,
    ) -> Result<[f64; SCALES]> {
        let mut sums = [0.0; SCALES];
        for ((sum, selection), scale) in
            sums.iter_mut().zip(results.take::<Selection>()?).zip(scales)
        {
            if let Some(exact) = selection.exact_sum() {
                *sum = exact;
                continue;
            }
            let finder = match &mut self.finder {
                Some(finder) => finder,
                none => none.insert(Finder::new(&self.context, scales[0].range().len())?),
            };
            *sum = finder.top_sum(&values.slice(scale.range()), scale.pooled as usize)?;
        }
        Ok(sums)
    }
}
