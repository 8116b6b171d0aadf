//! The large frames of a hunt: when one can be afforded, its size and its content.

use std::collections::BTreeSet;

use twinproof::{Result, Spec};
use twinproof_fixtures::sketch::{Dice, Sketch};
use twinproof_oracles::Evaluation;

use super::aims::Champion;
use super::space::{Shape, Space, fit};

/// The area of 3840x2160.
const LARGEST_AREA: usize = 3840 * 2160;
/// So many frames that should pass a limit are tried, whatever they cost.
const FREE_TRIALS: usize = 3;

#[derive(Default)]
pub struct Large {
    /// Samples that large frames may still take.
    pub allowance: isize,
    pub made: usize,
    free_made: usize,
    /// The sum that the latest frame should take past its limit.
    target: Option<String>,
    /// Sums of a window or a block, which do not grow with the frame.
    pub local_sums: BTreeSet<String>,
}

impl Large {
    /// The next frame, once it can be afforded. `fullest` is the exact sum that fills fastest, whose
    /// champion grows a quarter past the limit. Other frames double in area from one to the next.
    pub fn next(
        &mut self,
        space: &Space,
        fullest: Option<(&str, &Champion)>,
        dice: &mut Dice,
    ) -> Result<Option<(Spec, Sketch)>> {
        let needed = fullest.map_or(usize::MAX, |(_, champion)| (1.25 / champion.score) as usize);
        let is_free = needed <= LARGEST_AREA && self.free_made < FREE_TRIALS;
        self.target = fullest.filter(|_| is_free).map(|(site, _)| site.to_owned());
        // Some sums grow faster than the area, so one that seems out of reach is tried too.
        let (area, spec, mut sketch) = match fullest.filter(|_| needed / 64 <= LARGEST_AREA) {
            Some((_, champion)) if is_free || self.made % 7 == 2 => {
                (needed.min(LARGEST_AREA), champion.spec.clone(), champion.sketch)
            }
            _ => {
                let (spec, format, frames) = space.draw(Shape::Any, dice)?;
                let halvings = 5 - (self.made - self.free_made) % 6;
                (LARGEST_AREA >> halvings, spec, Sketch::any(format, frames, dice))
            }
        };
        let width = (area * 16 / 9).isqrt() + dice.below(16) + 1;
        let format = fit(
            &spec,
            [width, area.div_ceil(width)],
            sketch.format.layout(),
            sketch.format.depth(),
        );
        sketch.frames = space.pins.variation.frames.unwrap_or(if is_free { 1 } else { 2 });
        if !is_free && (area * sketch.frames) as isize > self.allowance {
            return Ok(None);
        }
        self.made += 1;
        self.free_made += usize::from(is_free);
        Ok(format.map(|format| {
            (sketch.format, sketch.seed) = (format, dice.bits());
            (spec, sketch)
        }))
    }

    /// Gives up on the target if the latest frame left it far from its limit.
    pub fn learn(&mut self, reference: &Evaluation) {
        let Some(target) = self.target.take() else { return };
        let sum =
            reference.sites.iter().find(|site| site.name == target).and_then(|site| site.exact_sum);
        if sum.is_none_or(|sum| 8.0 * sum.magnitude < sum.limit()) {
            self.local_sums.insert(target);
            self.free_made -= 1;
        }
    }
}
