//! Solves for one changed entry of a table. Each entry is nudged once, which shows the direction
//! that it moves the outputs in; those that point at the twin are followed by the secant method.

use twinproof_oracles::alter::{Alteration, Change, SurveyedSite, Table};

use crate::explain::probe::{Outcome, Probe};
use crate::explain::step::{Step, Tier};

/// Longer tables are computed from a formula, and one entry of theirs moves almost nothing.
const LONGEST_TABLE: usize = 128;
/// The relative size of a nudge: far above the rounding noise, and still nearly linear.
const NUDGE: f64 = 1.0 / 512.0;
const NARROWING: [usize; 2] = [32, 16];
const FOLLOWED: usize = 6;
const SECANT_STEPS: usize = 5;

#[derive(Clone, Copy)]
struct Entry<'a> {
    site: &'a str,
    table: usize,
    index: usize,
    mirrored: bool,
    own: f64,
    precision: Option<u32>,
    /// The sign of its nudge.
    sense: f64,
}

impl Entry<'_> {
    fn stored(&self, value: f64) -> f64 {
        match self.precision {
            None => value.round(),
            Some(f32::MANTISSA_DIGITS) => f64::from(value as f32),
            Some(_) => value,
        }
    }

    fn nudged(&self) -> f64 {
        let least = if self.precision.is_none() { 1.0 } else { 0.0 };
        let size = if self.own == 0.0 { 1.0 } else { self.own.abs() };
        self.stored(self.own + self.sense * (size * NUDGE).max(least))
    }

    fn step(&self, value: f64, fitted_bits: f64) -> Step {
        let Self { table, index, mirrored, .. } = *self;
        // The shortest decimal that gives the same stored value.
        let shortest = (0..17).map(|digits| to_digits(value, digits));
        let value =
            shortest.into_iter().find(|&x| self.stored(x) == self.stored(value)).unwrap_or(value);
        let change = Change::Entry { table, index, mirrored, bits: value.to_bits() };
        Step { fitted_bits, ..Step::new(self.site, [change], Tier::Rare) }
    }

    /// The values near `estimate` that a person might have typed, or a formula given.
    fn plausible(&self, estimate: f64) -> Vec<Step> {
        let (change, digit_bits) = (estimate - self.own, 10f64.log2());
        let mut values: Vec<(f64, f64)> = Vec::new();
        if self.precision.is_none() {
            let whole = [0.0, -1.0, 1.0, -2.0, 2.0].map(|offset| estimate.round() + offset);
            values.extend(whole.map(|x| (x, (2.0 * (x - self.own).abs()).max(1.0).log2())));
        } else {
            let written = self.step(self.own, 0.0).value();
            for digits in 0..9 {
                // The digits that it shares with the definition's value are free.
                let shared = (self.own.abs() / change.abs()).log10().floor().max(0.0);
                let fresh = (digits as f64 + 1.0 - shared).max(1.0);
                values.push((to_digits(estimate, digits), fresh * digit_bits));
            }
            values.extend(
                (0..3).map(|n| (written + to_digits(change, n), (n + 1) as f64 * digit_bits)),
            );
            values.sort_by(|a, b| a.1.total_cmp(&b.1));
        }
        let mut seen = vec![self.own];
        values.retain(|&(value, _)| {
            seen.push(self.stored(value));
            value.is_finite() && !seen[..seen.len() - 1].contains(&self.stored(value))
        });
        values.into_iter().map(|(value, bits)| self.step(value, bits)).collect()
    }
}

impl Step {
    fn value(&self) -> f64 {
        match self.alterations[0].change {
            Change::Entry { bits, .. } => f64::from_bits(bits),
            _ => f64::NAN,
        }
    }
}

/// `value` with this many digits after its first.
fn to_digits(value: f64, digits: usize) -> f64 {
    format!("{value:.digits$e}").parse().unwrap_or(value)
}

fn entries(sites: &[SurveyedSite]) -> Vec<Entry<'_>> {
    let mut all = Vec::new();
    for site in sites {
        let short =
            site.tables.iter().enumerate().filter(|(_, t)| t.entries.len() <= LONGEST_TABLE);
        for (table, Table { entries, precision }) in short {
            let is_symmetric = entries.iter().eq(entries.iter().rev());
            for (index, &own) in entries.iter().enumerate() {
                let entry = Entry {
                    site: site.name,
                    table,
                    index,
                    mirrored: false,
                    own,
                    precision: *precision,
                    sense: 1.0,
                };
                all.push(entry);
                all.extend(
                    (is_symmetric && 2 * index + 1 < entries.len())
                        .then_some(Entry { mirrored: true, ..entry }),
                );
            }
        }
    }
    all
}

/// Steps that change one entry so as to bring `base` near the twin, and the number of entries.
pub fn solve<'a>(
    probe: &Probe,
    sites: &'a [SurveyedSite],
    base: &[Alteration],
) -> (Vec<Step>, usize) {
    let (entries, twin) = (entries(sites), probe.twin());
    let Some(start) = probe.outcome(base) else { return (Vec::new(), 0) };
    let with = |entry: &Entry, value| [base, &entry.step(value, 0.0).alterations].concat();
    let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
    // How far along the line from `start` to `outcome` the twin is, and the share that is off it.
    let project = |outcome: &Outcome| {
        let (gap, effect) = (probe.differences(&twin, &start), probe.differences(outcome, &start));
        let along = dot(&gap, &effect) / dot(&effect, &effect);
        along.is_finite().then(|| (along, 1.0 - along * dot(&gap, &effect) / dot(&gap, &gap)))
    };

    // Integer taps that no longer sum to one act very differently above and below.
    let integers = entries.iter().filter(|entry| entry.precision.is_none());
    let lowered = integers.clone().map(|entry| Entry { sense: -1.0, ..*entry });
    let both_ways: Vec<_> = entries.iter().copied().chain(lowered).collect();
    // Each entry with a better estimate than the one given, those that point at the twin first.
    let improved = |estimates: Vec<(Entry<'a>, f64)>| -> Vec<(Entry<'a>, f64)> {
        let sets: Vec<_> =
            estimates.iter().map(|(entry, x)| with(entry, entry.stored(*x))).collect();
        let fits =
            estimates.into_iter().zip(probe.outcomes(&sets)).filter_map(|((entry, x), outcome)| {
                let (along, misfit) = project(&outcome?)?;
                Some((misfit, entry, entry.own + along * (entry.stored(x) - entry.own)))
            });
        let mut fits: Vec<_> = fits.collect();
        fits.sort_by(|a, b| a.0.total_cmp(&b.0));
        fits.into_iter().map(|(_, entry, estimate)| (entry, estimate)).collect()
    };
    let mut estimates =
        improved(both_ways.into_iter().map(|entry| (entry, entry.nudged())).collect());
    // The taps of one filter all point much the same way, until they are tried at full size.
    for kept in NARROWING {
        estimates.truncate(kept);
        estimates = improved(estimates);
    }

    let mut steps = Vec::new();
    for (entry, mut estimate) in estimates.into_iter().take(FOLLOWED) {
        let mut earlier = (entry.own, start.clone());
        for _ in 0..SECANT_STEPS {
            let value = entry.stored(estimate);
            let Some(Some(outcome)) = probe.outcomes(&[with(&entry, value)]).pop() else { break };
            let effect = probe.differences(&outcome, &earlier.1);
            let along = dot(&probe.differences(&twin, &outcome), &effect) / dot(&effect, &effect);
            if !along.is_finite() {
                break;
            }
            estimate = value + along * (value - earlier.0);
            earlier = (value, outcome);
        }
        steps.extend(entry.plausible(estimate));
    }
    // An integer that is off by one moves the outputs by noise, which has no direction.
    steps.extend(integers.flat_map(|entry| [-1.0, 1.0].map(|by| entry.step(entry.own + by, 1.0))));
    let choice = (entries.len().max(1) as f64).log2();
    steps.iter_mut().for_each(|step| step.fitted_bits += choice);
    (steps, entries.len())
}
