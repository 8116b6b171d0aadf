//! The work on one node: further steps are listed, ordered and tried.

use std::rc::Rc;

use twinproof_oracles::SiteKind;
use twinproof_oracles::alter::{Alteration, Cause, Change, Survey, Traits};

use super::{Search, Stage, constants, miniature, pairs};
use crate::explain::probe::Outcome;
use crate::explain::step::{Step, Tier, Trial, alterations};
use crate::explain::{candidates, orders};

/// With fewer values than this, different changes agree by chance, and a line has no direction.
const FEW_POINTS: usize = 3;

impl Search<'_> {
    pub(super) fn work(&mut self, at: usize, stage: Stage) -> Option<()> {
        let (probe, base) = (self.probe_for(at), alterations(&self.nodes[at].steps));
        let known = self.nodes[at].trials.len();
        match stage {
            Stage::Steps(tier) => {
                let survey = self.predict_orders(at, tier)?;
                let mut steps = candidates::steps(probe.spec, &survey, &base);
                steps.retain(|step| step.tier == tier && self.is_worth_trying(at, step));
                let is_structural = |step: &Step| step.alterations[0].cause() >= Cause::Overflow;
                steps.sort_by_key(|step| self.hints.is_gross && !is_structural(step));
                if let Some(small) = self.probes.miniature {
                    let unlike =
                        miniature::order(small, self.wide_probe_for(at), &base, &mut steps);
                    self.nodes[at].deferred.extend(unlike.unwrap_or_default());
                }
                self.try_steps(at, steps);
            }
            _ if !self.matches.is_empty() && (self.is_decided || stage == Stage::Pairs) => {}
            Stage::Deferred => {
                let steps = std::mem::take(&mut self.nodes[at].deferred);
                self.try_steps(at, steps);
            }
            Stage::Constants if self.found_at.is_some() => {}
            Stage::Constants => {
                let survey = self.nodes[at].survey.clone()?;
                let telling =
                    if probe.points.len() < FEW_POINTS { self.wide_probe_for(at) } else { probe };
                let (steps, entries) = constants::solve(telling, &survey.sites, &base);
                if at == 0 {
                    *self.tried.entry(Cause::Constant).or_default() += entries;
                }
                self.try_steps(at, steps);
            }
            Stage::Pairs => {
                let pairs = pairs::promising(probe, &base, &self.nodes[at].trials)?;
                let sets: Vec<_> =
                    pairs.iter().map(|pair| [base.clone(), alterations(pair)].concat()).collect();
                let tried = pairs.into_iter().zip(probe.outcomes(&sets));
                let tried: Vec<_> =
                    tried.filter_map(|(pair, o)| Some((pair.to_vec(), o?))).collect();
                for (pair, _) in tried.iter().filter(|(_, outcome)| probe.is_twin(outcome)) {
                    self.check([&self.nodes[at].steps[..], pair].concat());
                }
                return self.promote(at, tried);
            }
        }
        let fresh = self.nodes[at].trials[known..].iter().filter(|trial| !trial.is_repeat);
        let fresh = fresh.map(|trial| (vec![trial.step.clone()], trial.outcome.clone()));
        self.promote(at, fresh.collect())
    }

    fn is_worth_trying(&self, at: usize, step: &Step) -> bool {
        let steps = &self.nodes[at].steps;
        // What moves none of several values will hardly do so beside a change elsewhere.
        let is_inert = self.probes.narrow.points.len() > FEW_POINTS
            && steps.iter().all(|step| step.tier != Tier::Likely)
            && self.trials().iter().any(|trial| trial.effect == 0.0 && trial.step == *step);
        !is_inert
            && self.could_rival(step)
            && !steps.iter().any(|taken| taken.overlaps(step))
            && !self.hints.idle_sites.contains(&step.alterations[0].target.as_str())
    }

    /// Surveys a node, which gives a trial for each way to sum without a replay of its own.
    fn predict_orders(&mut self, at: usize, tier: Tier) -> Option<Rc<Survey>> {
        let (surveyed, probe) = (self.wide_probe_for(at), self.probe_for(at));
        if let Some(survey) = &self.nodes[at].survey {
            let mut usual = survey.predictions.iter();
            let could_matter =
                usual.any(|known| self.could_rival(&step_of(&known.alterations, tier)));
            if tier == Tier::Plain || !could_matter {
                return Some(survey.clone());
            }
        }
        let mut ways = orders::ways(tier.max(Tier::Plain));
        ways.retain(|way| (way.1 == Tier::Rare) == (tier == Tier::Rare));
        let (changes, tiers): (Vec<_>, Vec<_>) = ways.into_iter().unzip();
        let survey = Rc::new(surveyed.survey(&alterations(&self.nodes[at].steps), &changes).ok()?);
        self.nodes[at].survey = Some(survey.clone());
        let places = probe.points.iter().map(|point| surveyed.place_of(point));
        let places: Vec<usize> = places.collect::<Option<_>>()?;
        for prediction in &survey.predictions {
            let step = step_of(&prediction.alterations, tiers[prediction.way]);
            let is_new = !step.alterations.iter().any(|each| keeps_own_format(each, &survey))
                && !self.nodes[at].steps.iter().any(|taken| taken.overlaps(&step));
            if let Some(all) = surveyed.outcome_in(&prediction.values).filter(|_| is_new) {
                let outcome = places.iter().map(|&place| all[place]).collect();
                self.note(at, step.clone(), outcome, ("", &all));
                if surveyed.is_twin(&all) && !self.is_over() {
                    self.check([&self.nodes[at].steps[..], &[step]].concat());
                }
            }
        }
        Some(survey)
    }

    fn try_steps(&mut self, at: usize, mut steps: Vec<Step>) {
        let (probe, base) = (self.probe_for(at), alterations(&self.nodes[at].steps));
        while !steps.is_empty() && !self.is_over() {
            let batch: Vec<_> = steps.drain(..steps.len().min(2 * self.meter.workers)).collect();
            let sets: Vec<_> =
                batch.iter().map(|step| [&base[..], &step.alterations].concat()).collect();
            for (step, outcome) in batch.into_iter().zip(probe.outcomes(&sets)) {
                let Some(outcome) = outcome else { continue };
                let site =
                    if probe.points.len() < FEW_POINTS { &step.alterations[0].target } else { "" };
                self.note(at, step.clone(), outcome.clone(), (site, &outcome));
                if probe.is_twin(&outcome) {
                    self.check([&self.nodes[at].steps[..], &[step]].concat());
                }
            }
            steps.retain(|step| self.could_rival(step));
        }
    }

    /// Keeps a trial. It is a repeat if an earlier one had the same `identity`.
    fn note(&mut self, at: usize, step: Step, outcome: Outcome, identity: (&str, &[f64])) {
        let (probe, base) = (self.probe_for(at), alterations(&self.nodes[at].steps));
        let effect = probe.outcome(&base).map_or(0.0, |start| probe.apart(&start, &outcome));
        let bits = identity.1.iter().map(|value| value.to_bits()).collect();
        let is_repeat = !self.nodes[at].seen.insert((identity.0.to_owned(), bits));
        if at == 0 && step.fitted_bits == 0.0 {
            *self.tried.entry(step.alterations[0].cause()).or_default() += 1;
        }
        self.nodes[at].trials.push(Trial { step, outcome, effect, is_repeat });
    }
}

fn step_of(alterations: &[Alteration], tier: Tier) -> Step {
    Step { alterations: alterations.to_vec(), tier, fitted_bits: 0.0 }
}

/// Whether it keeps a total in binary64 where the definition does anyway.
fn keeps_own_format(alteration: &Alteration, survey: &Survey) -> bool {
    let mut sums = survey.sites.iter().filter(|site| {
        alteration.reaches(site.name, SiteKind::FloatSum) && site.kind == SiteKind::FloatSum
    });
    matches!(alteration.change, Change::Partials(1..))
        && !sums.any(|site| site.traits.has(Traits::BINARY32))
}
