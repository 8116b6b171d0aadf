//! What a feature's trials have covered, as the reference saw it.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use twinproof::ClipPair;
use twinproof_oracles::{Evaluation, SiteKind};

use super::aims::Aim;
use super::{Trial, boundary, space};

#[derive(Debug, Default, Serialize)]
pub struct Coverage {
    pub trials: BTreeMap<Aim, usize>,
    pub vacuous_trials: usize,
    /// The least and the greatest.
    pub widths: Option<[usize; 2]>,
    pub heights: Option<[usize; 2]>,
    pub depths: BTreeSet<u32>,
    pub layouts: BTreeSet<&'static str>,
    /// The options that some trial changed.
    pub options: BTreeSet<&'static str>,
    /// How often each branch's condition failed, and how often it was met.
    pub branches: BTreeMap<&'static str, [u64; 2]>,
    /// Comparisons that rounding could have flipped, in the trials that aimed at them.
    pub near_ties: BTreeMap<String, u64>,
    /// The sites where an integer wrapped.
    pub wraps: BTreeSet<&'static str>,
    /// For each float sum, the greatest share of its exact limit that it reached.
    pub sums: BTreeMap<&'static str, f64>,
    /// How near a steered value came to a rounding boundary, in binary32 ulp.
    pub nearest_boundary: Option<f64>,
    #[serde(skip)]
    pub round_on_small_frames: BTreeSet<&'static str>,
    #[serde(skip)]
    pub has_closing_stores: bool,
}

impl Coverage {
    pub fn total(&self) -> usize {
        self.trials.values().sum()
    }

    /// Counts a trial. A vacuous one adds no size, depth, layout or option.
    pub fn note(&mut self, aim: Aim, trial: &Trial, reference: Option<&Evaluation>) {
        *self.trials.entry(aim).or_default() += 1;
        let Some(reference) = reference else { return };
        self.note_sites(aim, reference);
        if reference.vacuous.is_some() {
            self.vacuous_trials += 1;
            return;
        }
        let format = trial.clips.format();
        for (range, side) in
            [(&mut self.widths, format.width()), (&mut self.heights, format.height())]
        {
            let [least, greatest] = range.unwrap_or([side; 2]);
            *range = Some([least.min(side), greatest.max(side)]);
        }
        self.depths.insert(format.depth());
        self.layouts.insert(format.layout().name());
        let options = trial.spec.feature().options().iter();
        self.options
            .extend(options.filter(|o| space::is_changed(&trial.spec, o)).map(|o| o.name()));
    }

    fn note_sites(&mut self, aim: Aim, reference: &Evaluation) {
        for site in &reference.sites {
            if site.kind == SiteKind::Branch {
                let arms = self.branches.entry(site.name).or_default();
                *arms = [0, 1].map(|arm| arms[arm] + site.seen.arms[arm]);
            }
            if site.headroom.as_ref().is_some_and(|width| width.wrap_count > 0) {
                self.wraps.insert(site.name);
            }
            if let Some(sum) = site.exact_sum {
                let fullest = self.sums.entry(site.name).or_default();
                *fullest = fullest.max(sum.magnitude / sum.limit()).min(f64::MAX);
                if !sum.holds() && aim != Aim::Limit {
                    self.round_on_small_frames.insert(site.name);
                }
            }
            for &value in site.seen.narrowed.iter().filter(|&&value| boundary::is_steerable(value))
            {
                self.has_closing_stores = true;
                if aim == Aim::Boundary {
                    let nearest = self.nearest_boundary.get_or_insert(0.5);
                    *nearest = nearest.min(boundary::distance(value));
                }
            }
        }
    }
}
