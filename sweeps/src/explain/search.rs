//! The search for steps that give the twin's bits.
//!
//! A node is a set of steps. Work on a node comes in stages, from the likeliest further steps to
//! the rarest, and the node's most promising trials become nodes too. One queue orders all that,
//! so that a single rare cause and several likely ones are both found early.

use std::collections::{BTreeMap, HashSet};
use std::rc::Rc;

use twinproof_oracles::alter::{Cause, Survey, Traits};

use super::evidence::{self, Surplus};
use super::probe::{Outcome, Probe};
use super::step::{Step, Tier, Trial, alterations, complexity};
use super::{Meter, candidates, constants, orders, pairs};

/// Each stage, with how long it waits in the queue.
const STAGES: [(Stage, u32); 6] = [
    (Stage::Steps(Tier::Likely), 0),
    (Stage::Steps(Tier::Plain), 10),
    (Stage::Pairs, 12),
    (Stage::Constants, 18),
    (Stage::Steps(Tier::Rare), 20),
    (Stage::Pairs, 22),
];
/// The wait of a node that brought the twin clearly nearer; of each one after the best; of one that
/// is only likely in itself; and of one that is neither.
const WAITS: [u32; 4] = [1, 4, 11, 16];
const LONGEST_WAIT: u32 = 45;
const MOST_STEPS: usize = 6;
/// The trials of a stage that are held against more frames, and those of them that become nodes.
const PROMOTED: usize = 6;
const CHILDREN: usize = 3;
/// The surplus of a step that has clearly brought the twin nearer.
pub const CLEAR_BITS: f64 = 8.0;
/// With this surplus, only another wording of the same change could give the same bits.
const DECISIVE_BITS: f64 = 24.0;
const MOST_MATCHES: usize = 24;
const BATCH: usize = 16;

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    Steps(Tier),
    Pairs,
    Constants,
}

/// The frames that candidates are tried on, those that the better ones are held to, and all.
#[derive(Clone, Copy)]
pub struct Probes<'a> {
    pub narrow: &'a Probe<'a>,
    pub wide: &'a Probe<'a>,
    pub whole: &'a Probe<'a>,
}

struct Node {
    steps: Vec<Step>,
    wait: u32,
    /// How many of [`STAGES`] are done.
    done: usize,
    survey: Option<Rc<Survey>>,
    trials: Vec<Trial>,
    /// The outcomes of its trials, to tell a repeat by.
    seen: HashSet<(String, Vec<u64>)>,
}

pub struct Search<'a> {
    probes: Probes<'a>,
    meter: &'a Meter,
    /// The first has no steps.
    nodes: Vec<Node>,
    /// The closing sites that no differing output depends on.
    idle_sites: &'a [&'a str],
    is_decided: bool,
    /// Sets that give the twin's value everywhere, from which no alteration can be taken.
    pub matches: Vec<Vec<Step>>,
    /// How many single changes of each class were tried.
    pub tried: BTreeMap<Cause, usize>,
}

impl<'a> Search<'a> {
    /// `is_gross` says that the twin is too far out for rounding errors, which are then tried last.
    pub fn run(
        probes: Probes<'a>,
        meter: &'a Meter,
        idle_sites: &'a [&'a str],
        is_gross: bool,
    ) -> Self {
        let (nodes, matches, tried) = Default::default();
        let mut search =
            Self { probes, meter, nodes, idle_sites, is_decided: false, matches, tried };
        search.add_node(Vec::new(), 0);
        while let Some(at) = search.next_node().filter(|_| !meter.is_spent()) {
            let stage = STAGES[search.nodes[at].done].0;
            search.nodes[at].done += 1;
            search.work(at, stage, is_gross);
        }
        search.matches.sort_by_cached_key(|steps| complexity(steps));
        search
    }

    /// The single steps that were tried on the definition itself.
    pub fn trials(&self) -> &[Trial] {
        &self.nodes[0].trials
    }

    /// The sets that brought the twin nearer.
    pub fn leads(&self) -> impl Iterator<Item = &[Step]> {
        self.nodes[1..].iter().map(|node| &node.steps[..])
    }

    /// After a match, only the single steps that might rival it are left to try.
    fn next_node(&self) -> Option<usize> {
        let waits = self.nodes.iter().enumerate().filter_map(|(at, node)| {
            let wait = node.wait + STAGES.get(node.done)?.1;
            let is_wanted =
                self.matches.is_empty() || (at == 0 && self.matches.len() < MOST_MATCHES);
            (is_wanted && wait <= LONGEST_WAIT).then_some((wait, at))
        });
        waits.min().map(|(_, at)| at)
    }

    fn add_node(&mut self, steps: Vec<Step>, wait: u32) {
        let outcome = |steps: &[Step]| self.probes.wide.outcome(&alterations(steps));
        if steps.len() < MOST_STEPS
            && self.nodes.iter().all(|n| outcome(&n.steps) != outcome(&steps))
        {
            let (trials, seen) = Default::default();
            self.nodes.push(Node { steps, wait, done: 0, survey: None, trials, seen });
        }
    }

    /// The fewest frames on which a node still differs from the twin.
    fn probe_for(&self, at: usize) -> &'a Probe<'a> {
        let (Probes { narrow, wide, whole }, base) =
            (self.probes, alterations(&self.nodes[at].steps));
        [narrow, wide].into_iter().find(|probe| !probe.reproduces(&base)).unwrap_or(whole)
    }

    fn work(&mut self, at: usize, stage: Stage, is_gross: bool) -> Option<()> {
        let (probe, base) = (self.probe_for(at), alterations(&self.nodes[at].steps));
        let known = self.nodes[at].trials.len();
        match stage {
            Stage::Steps(tier) => {
                let survey = self.predict_orders(at, tier)?;
                let mut steps = candidates::steps(probe.spec, &survey, &base);
                steps.retain(|step| step.tier == tier && self.is_worth_trying(at, step));
                steps.sort_by_key(|step| is_gross && !is_structural(step));
                self.try_steps(at, steps);
            }
            _ if !self.matches.is_empty() && (self.is_decided || stage == Stage::Pairs) => {}
            Stage::Constants => {
                let survey = self.nodes[at].survey.clone()?;
                let telling = if probe.points.len() < 3 { self.probes.wide } else { probe };
                let (steps, entries) = constants::solve(telling, &survey.sites, &base);
                *self.tried.entry(Cause::Constant).or_default() +=
                    if at == 0 { entries } else { 0 };
                self.try_steps(at, steps);
            }
            Stage::Pairs => {
                let node = &self.nodes[at];
                let pairs = pairs::promising(probe, &base, &node.trials)?;
                let sets: Vec<_> =
                    pairs.iter().map(|pair| [&node.steps[..], pair].concat()).collect();
                let outcomes =
                    probe.outcomes(&sets.iter().map(|set| alterations(set)).collect::<Vec<_>>());
                let tried = pairs
                    .into_iter()
                    .zip(outcomes)
                    .filter_map(|(pair, o)| Some((pair.to_vec(), o?)));
                let tried: Vec<_> = tried.collect();
                tried.iter().for_each(|(pair, outcome)| self.check(at, pair, outcome));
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
        let is_inert = self.probes.narrow.points.len() > 3
            && steps.iter().all(|step| step.tier != Tier::Likely)
            && self.trials().iter().any(|trial| trial.effect == 0.0 && trial.step == *step);
        !is_inert
            && !steps.iter().any(|taken| taken.overlaps(step))
            && !self.idle_sites.contains(&step.alterations[0].target.as_str())
    }

    /// Surveys a node, which gives a trial for each way to sum without a replay of its own.
    fn predict_orders(&mut self, at: usize, tier: Tier) -> Option<Rc<Survey>> {
        let (wide, probe) = (self.probes.wide, self.probe_for(at));
        let has_sums = |survey: &Survey| {
            let is_outer = |traits: Traits| !traits.has(Traits::INNER);
            survey
                .sites
                .iter()
                .any(|s| s.kind == twinproof_oracles::SiteKind::FloatSum && is_outer(s.traits))
        };
        if let Some(survey) = &self.nodes[at].survey
            && (tier == Tier::Plain
                || !has_sums(survey)
                || (self.is_decided && !self.matches_a_sum()))
        {
            return Some(survey.clone());
        }
        let mut ways = orders::ways(tier.max(Tier::Plain));
        ways.retain(|way| (way.1 == Tier::Rare) == (tier == Tier::Rare));
        let (changes, tiers): (Vec<_>, Vec<_>) = ways.into_iter().unzip();
        let surveyed = if probe.frames.len() > wide.frames.len() { probe } else { wide };
        let survey = Rc::new(surveyed.survey(&alterations(&self.nodes[at].steps), &changes).ok()?);
        self.nodes[at].survey = Some(survey.clone());
        let places = probe.points.iter().map(|point| surveyed.place_of(point));
        let places: Vec<usize> = places.collect::<Option<_>>()?;
        for prediction in &survey.predictions {
            let step = Step {
                alterations: prediction.alterations.clone(),
                tier: tiers[prediction.way],
                fitted_bits: 0.0,
            };
            let Some(all) = surveyed.outcome_in(&prediction.values) else { continue };
            if !self.nodes[at].steps.iter().any(|taken| taken.overlaps(&step)) {
                let outcome = places.iter().map(|&place| all[place]).collect();
                let is_promising = surveyed.is_twin(&all);
                self.note(at, step, outcome, (String::new(), &all), is_promising);
            }
        }
        Some(survey)
    }

    fn matches_a_sum(&self) -> bool {
        let sums = self.nodes[0].survey.iter().flat_map(|survey| &survey.predictions);
        sums.into_iter()
            .any(|sum| self.matches.iter().flatten().any(|s| s.alterations == sum.alterations))
    }

    fn try_steps(&mut self, at: usize, mut steps: Vec<Step>) {
        let (probe, base) = (self.probe_for(at), alterations(&self.nodes[at].steps));
        while !steps.is_empty() && !self.meter.is_spent() {
            if self.is_decided {
                steps.retain(|step| {
                    self.matches.iter().flatten().any(|found| are_akin(found, step))
                });
            }
            let batch: Vec<_> =
                steps.drain(..steps.len().min(BATCH.max(self.meter.workers))).collect();
            let sets: Vec<_> =
                batch.iter().map(|step| [&base[..], &step.alterations].concat()).collect();
            for (step, outcome) in batch.into_iter().zip(probe.outcomes(&sets)) {
                let Some(outcome) = outcome else { continue };
                // On few values, different changes agree by chance; those of one site seldom do.
                let wording =
                    if probe.points.len() < 3 { &step.alterations[0].target[..] } else { "" };
                let wording = wording.to_owned();
                self.note(at, step, outcome.clone(), (wording, &outcome), true);
            }
        }
    }

    fn note(
        &mut self,
        at: usize,
        step: Step,
        outcome: Outcome,
        identity: (String, &[f64]),
        checks: bool,
    ) {
        let (probe, base) = (self.probe_for(at), alterations(&self.nodes[at].steps));
        let effect = probe.outcome(&base).map_or(0.0, |start| probe.apart(&start, &outcome));
        let bits = identity.1.iter().map(|value| value.to_bits()).collect();
        let is_repeat = !self.nodes[at].seen.insert((identity.0, bits));
        if at == 0 && step.fitted_bits == 0.0 {
            *self.tried.entry(step.alterations[0].cause()).or_default() += 1;
        }
        self.nodes[at].trials.push(Trial {
            step: step.clone(),
            outcome: outcome.clone(),
            effect,
            is_repeat,
        });
        if checks {
            self.check(at, &[step], &outcome);
        }
    }

    /// Keeps a node with `more` steps as a match, if it is one on every frame.
    fn check(&mut self, at: usize, more: &[Step], outcome: &[f64]) {
        let Probes { wide, whole, .. } = self.probes;
        let matches =
            |steps: &[Step]| [wide, whole].iter().all(|p| p.reproduces(&alterations(steps)));
        let mut steps = [&self.nodes[at].steps[..], more].concat();
        if self.matches.len() >= MOST_MATCHES
            || !self.probe_for(at).is_twin(outcome)
            || !matches(&steps)
        {
            return;
        }
        for (index, part) in
            (0..steps.len()).rev().flat_map(|index| (0..3).rev().map(move |part| (index, part)))
        {
            let mut fewer = steps.clone();
            if part < fewer[index].alterations.len() && alterations(&fewer).len() > 1 {
                fewer[index].alterations.remove(part);
                steps = if matches(&fewer) { fewer } else { steps };
            }
        }
        steps.retain(|step| !step.alterations.is_empty());
        let spelled = |steps: &[Step]| alterations(steps).into_iter().collect::<HashSet<_>>();
        if self.matches.iter().all(|known| spelled(known) != spelled(&steps)) {
            if self.matches.is_empty() {
                let surplus = Surplus::of(wide, &steps, self.trials());
                self.is_decided = surplus.is_some_and(|surplus| surplus.whole >= DECISIVE_BITS);
            }
            self.matches.push(steps);
        }
    }

    /// Makes nodes of the best of `tried`, and of those that are likely in themselves.
    fn promote(&mut self, at: usize, mut tried: Vec<(Vec<Step>, Outcome)>) -> Option<()> {
        if !self.matches.is_empty() {
            return None;
        }
        let (probe, own) = (self.probe_for(at), self.nodes[at].steps.clone());
        let wide = if probe.frames.len() > self.probes.wide.frames.len() {
            probe
        } else {
            self.probes.wide
        };
        let base = alterations(&own);
        let gain = |probe: &Probe, outcome: &[f64]| {
            let (start, grains) = (probe.outcome(&base)?, probe.grains(&base)?);
            Some(evidence::bits(&probe.points, (&start, &grains), (outcome, &grains)))
        };
        let start = probe.outcome(&base)?;
        tried.retain(|(_, outcome)| *outcome != start);
        let price =
            |steps: &[Step]| steps.iter().map(|s| s.fitted_bits + s.tier as u8 as f64).sum::<f64>();
        tried.sort_by_cached_key(|(steps, o)| {
            gain(probe, o).map(|bits| ((price(steps) - bits) * 16.0) as i64)
        });

        let best: Vec<_> =
            tried.iter().take(PROMOTED).map(|(steps, _)| [&own[..], steps].concat()).collect();
        let outcomes =
            wide.outcomes(&best.iter().map(|steps| alterations(steps)).collect::<Vec<_>>());
        let gap = wide.apart(&wide.outcome(&base)?, &wide.twin());
        let rated = best.into_iter().zip(outcomes).filter_map(|(steps, outcome)| {
            let costs =
                steps[own.len()..].iter().map(|step| evidence::cost(step, gap, self.trials()));
            let bits = gain(wide, &outcome?)?;
            (bits > 0.0).then_some((bits - costs.sum::<f64>(), steps))
        });
        let mut rated: Vec<_> = rated.collect();
        rated.sort_by(|a, b| b.0.total_cmp(&a.0));
        let (wait, [clear, later, likely, vague]) = (self.nodes[at].wait, WAITS);
        let likely_ones =
            tried.into_iter().filter(|(steps, _)| steps.iter().all(|s| s.tier == Tier::Likely));
        let likely_ones =
            likely_ones.map(|(steps, _)| ([&own[..], &steps].concat(), wait + likely));
        let nearer = (0..).zip(rated.into_iter().take(CHILDREN)).map(|(rank, (surplus, steps))| {
            (steps, wait + later * rank + if surplus >= CLEAR_BITS { clear } else { vague })
        });
        let mut children: Vec<_> =
            nearer.chain(likely_ones).filter(|child| child.1 <= LONGEST_WAIT).collect();
        children.sort_by_key(|(_, wait)| *wait);
        for (steps, wait) in children.into_iter().take_while(|_| !self.meter.is_spent()) {
            self.add_node(steps, wait);
        }
        Some(())
    }
}

/// Whether a step changes what is computed, and not only how it is rounded.
fn is_structural(step: &Step) -> bool {
    step.alterations[0].cause() >= Cause::Overflow
}

/// Whether two steps could be one change in two wordings.
fn are_akin(found: &Step, other: &Step) -> bool {
    let stage = |step: &Step| step.alterations[0].target.split('.').next().map(str::to_owned);
    let (a, b) = (&found.alterations[0], &other.alterations[0]);
    a.target == b.target
        || a.change == b.change
        || (stage(found) == stage(other) && a.cause() == b.cause())
}
